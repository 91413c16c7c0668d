"""Antiderivatives: by rule for powers times exponentials, and by SymPy otherwise."""

from typing import NamedTuple

import sympy as sp

from workings.errors import LimitError
from workings.exact.normal import Phi
from workings.limits import MAX_INTEGRAND_DEGREE
from workings.probability.calculus.budget import try_within_budget
from workings.probability.model.conditions import find_sign, make_signed_symbols, resolve_sign, simplify_square_root

# The functions allowed in an antiderivative: a student can evaluate them, and Arb can certify them.
_ELEMENTARY = (sp.exp, sp.log, sp.sin, sp.cos, sp.tan, sp.asin, sp.acos, sp.atan, Phi)


class ExponentialTerm(NamedTuple):
    """coefficient · x^power · e^exponent."""

    coefficient: sp.Expr
    power: sp.Expr
    exponent: sp.Expr


def split_exponential_terms(body: sp.Expr, x: sp.Symbol) -> tuple[list[ExponentialTerm], sp.Expr]:
    """Return the terms of `body` that are a power of `x` times an exponential, and the remainder."""
    if sum(abs(node.exp) for node in body.atoms(sp.Pow) if node.exp.is_Rational and node.has(x)) > MAX_INTEGRAND_DEGREE:
        raise LimitError(f"An integrand can have degree at most {MAX_INTEGRAND_DEGREE}. Use a named distribution.")
    terms, rest = dict[tuple[sp.Expr, sp.Expr], sp.Expr](), []
    for summand in _expand_summands(body, x):
        coefficient, power, exponent = sp.S.One, sp.S.Zero, sp.S.Zero
        for factor in sp.Mul.make_args(summand):
            base, factor_exponent = factor.as_base_exp()
            if not factor.has(x):
                coefficient *= factor
            elif base == x and not factor_exponent.has(x):
                power += factor_exponent
            elif not base.has(x):
                exponent += factor_exponent * sp.log(base)
            else:
                rest.append(summand)
                break
        else:
            key = (power, sp.expand(exponent))
            terms[key] = terms.get(key, 0) + coefficient
    return [ExponentialTerm(coefficient, *key) for key, coefficient in terms.items() if coefficient != 0], sp.Add(*rest)


def _expand_summands(body: sp.Expr, x: sp.Symbol) -> list[sp.Expr]:
    """Expand `body` into summands, distributing only over numerator sums that contain `x`."""
    if not body.has(x):
        return [body]
    if body.is_Add:
        return [summand for term in body.args for summand in _expand_summands(term, x)]
    if body.is_Pow and body.base.is_Add and body.exp.is_Integer and body.exp > 0:
        return list(
            sp.Add.make_args(sp.expand_multinomial(sp.Add(*_expand_summands(body.base, x)) ** body.exp, deep=False))
        )
    products = [sp.S.One] if body.is_Mul else [body]
    for factor in body.args if body.is_Mul else ():
        factor_terms = _expand_summands(factor, x)
        products = list(
            sp.Add.make_args(sp.Add(*(product * factor_term for product in products for factor_term in factor_terms)))
        )
    return products


def integrate_by_rule(body: sp.Expr, x: sp.Symbol) -> sp.Expr | None:
    """Return an antiderivative that is continuous wherever `body` is, or None if no rule applies."""
    if (shifted := _integrate_linear_power(body, x)) is not None:
        return shifted
    terms, rest = split_exponential_terms(body, x)
    antiderivatives = [_integrate_term(term, x) for term in terms] + [
        _integrate_linear_power(term, x) for term in sp.Add.make_args(rest)
    ]
    return None if any(antiderivative is None for antiderivative in antiderivatives) else sp.Add(*antiderivatives)


def _integrate_linear_power(body: sp.Expr, x: sp.Symbol) -> sp.Expr | None:
    """∫ c (ax + b)^k dx."""
    coefficient, rest = body.as_independent(x, as_Add=False)
    base, power = rest.as_base_exp()
    if body == 0:
        return body
    if not base.is_Add or power == 1 or power.has(x) or (slope := base.diff(x)).has(x):
        return None
    return coefficient * _integrate_power(base, power) / slope


def _integrate_power(base: sp.Expr, power: sp.Expr) -> sp.Expr:
    return sp.log(base) if power == -1 else base ** (power + 1) / (power + 1)


def _integrate_term(term: ExponentialTerm, x: sp.Symbol) -> sp.Expr | None:
    coefficient, power, exponent = term
    if not exponent.has(x):
        return coefficient * sp.exp(exponent) * _integrate_power(x, power)
    if (ratio := sp.cancel(x**power / exponent.diff(x))).free_symbols.isdisjoint([x]):
        return coefficient * ratio * sp.exp(exponent)
    if not (power.is_Integer and power >= 0 and exponent.is_polynomial(x)):
        return None
    *leading, _ = sp.Poly(exponent, x).all_coeffs()
    if len(leading) == 1:
        by_parts = ((-1) ** j * sp.ff(power, j) * x ** (power - j) / leading[0] ** (j + 1) for j in range(power + 1))
        return sp.Add(*(coefficient * summand * sp.exp(exponent) for summand in by_parts))
    if len(leading) == 2 and resolve_sign(leading[0], -1) < 0:
        return sp.Add(
            *(coefficient * summand for summand in sp.Add.make_args(_integrate_gaussian(power, exponent, x, *leading)))
        )
    return None


def _integrate_gaussian(power: int, exponent: sp.Expr, x: sp.Symbol, a: sp.Expr, b: sp.Expr) -> sp.Expr:
    """Return ∫ x^power e^(ax² + bx + c) dx for a < 0, integrating by parts until only Φ remains."""
    mean, variance = -b / (2 * a), -1 / (2 * a)
    sd = simplify_square_root(variance)
    height = sp.exp(sp.expand(exponent.xreplace({x: mean})))
    before, last = sp.S.Zero, height * sp.sqrt(2 * sp.pi) * sd * Phi((x - mean) / sd)
    for k in range(power):
        following = (mean * last, variance * k * before, -variance * x**k * sp.exp(exponent))
        before, last = last, sp.Add(*(summand for addend in following for summand in _expand_summands(addend, x)))
    return last


def integrate_by_sympy(body: sp.Expr, x: sp.Symbol) -> sp.Expr | None:
    """Return an elementary antiderivative, or None if SymPy finds none within the budget.

    An exponential times a logarithm or Φ rarely has one, so that case is skipped.
    """
    kinds = {type(node) for node in body.atoms(sp.exp, sp.log, Phi) if node.has(x)}
    if sp.exp in kinds and len(kinds) > 1 and not body.is_Add:
        return None
    signed_symbols, original_symbols = make_signed_symbols(body)
    integrand, variable = body.rewrite(sp.erf).xreplace(signed_symbols), signed_symbols.get(x, x)
    result = try_within_budget(lambda: sp.integrate(integrand, variable, conds="none", meijerg=False))
    if result is None:
        return None
    result = erf_to_phi(result).xreplace(original_symbols)
    result = result.replace(sp.Piecewise, lambda *cases: cases[0][0] if isinstance(cases[0][1], sp.Ne) else sp.nan)
    unusable = result.has(sp.Integral, sp.nan, sp.I, sp.RootSum)
    return (
        None
        if unusable or not all(isinstance(f, _ELEMENTARY) for f in result.atoms(sp.Function) if f.has(x))
        else result
    )


def erf_to_phi(value: sp.Expr) -> sp.Expr:
    """Rewrite the error functions in `value` in terms of Φ."""
    return value.replace(sp.erf, lambda z: 2 * Phi(z * sp.sqrt(2)) - 1).replace(
        sp.erfc, lambda z: 2 * Phi(-z * sp.sqrt(2))
    )


def make_logarithms_real(antiderivative: sp.Expr, x: sp.Symbol, interior_point: sp.Expr) -> sp.Expr:
    """Replace log(u) by log(-u) in `antiderivative` wherever u is negative at x = `interior_point`."""
    negative = [
        log
        for log in antiderivative.atoms(sp.log)
        if log.has(x) and find_sign(log.args[0].subs(x, interior_point)) == -1
    ]
    return antiderivative.xreplace({log: sp.log(-log.args[0]) for log in negative})
