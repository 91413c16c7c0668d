"""Definite and iterated integrals, with their antiderivatives and endpoint values."""

from typing import NamedTuple

import sympy as sp

from workings.errors import WorkingsError
from workings.exact.tails import compute_tail
from workings.probability.calculus.antiderivatives import (
    ExponentialTerm,
    erf_to_phi,
    integrate_by_rule,
    integrate_by_sympy,
    make_logarithms_real,
    split_exponential_terms,
)
from workings.probability.calculus.budget import try_within_budget
from workings.probability.calculus.regions import IntegrationLimit, pick_interior_point
from workings.probability.calculus.simplification import simplify_value
from workings.probability.model.conditions import (
    extend_conditions,
    find_sign,
    make_inequality,
    make_signed_symbols,
    resolve_sign,
)
from workings.probability.model.symbols import RandomSymbol


class DivergenceError(WorkingsError):
    def __init__(self, kind: str = "integral") -> None:
        super().__init__(f"Its {kind} diverges.")


class NoClosedFormError(WorkingsError):
    def __init__(self, kind: str = "integral") -> None:
        super().__init__(f"No closed form was found for its {kind}, so there is no exact answer to give.")


class EvaluatedIntegral(NamedTuple):
    """A definite integral. `endpoint_values` are those of `antiderivative` at the upper and the lower limit."""

    body: sp.Expr
    limit: IntegrationLimit
    value: sp.Expr
    antiderivative: sp.Expr | None = None
    endpoint_values: tuple[sp.Expr, ...] = ()


def integrate_iterated(body: sp.Expr, limits: tuple[IntegrationLimit, ...]) -> list[EvaluatedIntegral]:
    """Integrate `body` over each of `limits`, and return the integrals from the innermost to the outermost."""
    if not limits:
        return []
    with extend_conditions(limits_to_conditions(limits[:-1])):
        inner = integrate_definite(body, limits[-1])
    return [inner, *integrate_iterated(inner.value, limits[:-1])]


def limits_to_conditions(limits: tuple[IntegrationLimit, ...]) -> list[sp.Basic]:
    """Return the inequalities that `limits` impose on the variables of integration."""
    pairs = [pair for x, lower, upper in limits for pair in ((x, lower), (upper, x))]
    return [make_inequality(larger, smaller) for larger, smaller in pairs if larger != sp.oo and smaller != -sp.oo]


def integrate_definite(body: sp.Expr, limit: IntegrationLimit) -> EvaluatedIntegral:
    """Integrate `body`, which must be smooth in the interior of `limit`."""
    x, lower, upper = limit
    with extend_conditions(limits_to_conditions((limit,))):
        antiderivative = integrate_by_rule(body, x)
        is_from_rule = antiderivative is not None
        if antiderivative is None:
            if (value := _integrate_as_gamma(body, limit)) is not None:
                return EvaluatedIntegral(body, limit, simplify_value(value))
            if _has_pole_at_zero(body, limit):
                raise DivergenceError
            antiderivative = integrate_by_sympy(body, x)
    if antiderivative is not None:
        antiderivative = make_logarithms_real(antiderivative, x, pick_interior_point(lower, upper))
        at_upper, at_lower = (
            evaluate_endpoint(antiderivative, x, upper, "-"),
            evaluate_endpoint(antiderivative, x, lower, "+"),
        )
        if at_upper is not None and at_lower is not None:
            difference = at_upper - at_lower
            if is_from_rule or _is_plausible(difference, body, limit):
                return EvaluatedIntegral(body, limit, simplify_value(difference), antiderivative, (at_upper, at_lower))
    return EvaluatedIntegral(body, limit, simplify_value(_integrate_definite_by_sympy(body, limit)))


def evaluate_endpoint(function: sp.Expr, x: RandomSymbol, end: sp.Expr, side: str) -> sp.Expr | None:
    """Return the one-sided limit of `function` as `x` tends to `end`, or None if it cannot be computed."""
    terms, rest = split_exponential_terms(function, x) if end.is_infinite or end == 0 else ([], function)
    limits = [_find_term_limit(term, x, end) for term in terms] + [_evaluate_if_continuous(rest, x, end)]
    if any(limit is None for limit in limits):
        signed_symbols, original_symbols = make_signed_symbols(function + (0 if end.is_infinite else end * x))
        signed_symbols.pop(x, None)
        result = try_within_budget(
            lambda: erf_to_phi(
                sp.limit(function.rewrite(sp.erf).xreplace(signed_symbols), x, end.xreplace(signed_symbols), side)
            )
        )
        if result is None or result.has(sp.Limit, sp.AccumBounds, sp.nan):
            return None
        limits = [result.xreplace(original_symbols)]
    if any(limit is not None and limit.has(sp.oo, -sp.oo, sp.zoo) for limit in limits):
        raise DivergenceError
    value = sp.Add(*limits)
    return None if value.has(sp.I) else simplify_value(value)


def _find_term_limit(term: ExponentialTerm, x: RandomSymbol, end: sp.Expr) -> sp.Expr | None:
    """Return the limit of `term` at 0 or ±∞. If it depends on a parameter, assume the range in which it is finite."""
    coefficient, power, exponent = term
    if not exponent.is_polynomial(x):
        return None
    if end.is_infinite and exponent.has(x):
        polynomial = sp.Poly(exponent, x)
        growth = polynomial.LC() * (1 if end == sp.oo else -1) ** polynomial.degree()
    else:
        growth = power if end.is_infinite else -power
    trend = find_sign(growth)
    if trend == 0:
        return coefficient * sp.exp(exponent.xreplace({x: sp.S.Zero}))
    return sp.S.Zero if (trend or resolve_sign_as_negative(growth)) < 0 else sp.oo


def resolve_sign_as_negative(value: sp.Expr) -> int:
    """Return the sign of `value`. If the active conditions do not determine it, assume that it is negative."""
    return resolve_sign(value, -1, positive_first=False)


def _evaluate_if_continuous(function: sp.Expr, x: RandomSymbol, end: sp.Expr) -> sp.Expr | None:
    """Evaluate `function` at x = `end`, or return None unless each subexpression is continuous there."""
    if not function.has(x):
        return function
    if function.is_Symbol:
        return end
    if end.is_infinite and function.is_polynomial(x):
        polynomial = sp.Poly(function, x)
        side = find_sign(polynomial.LC())
        return None if side is None else side * end ** polynomial.degree()
    arguments = [_evaluate_if_continuous(argument, x, end) for argument in function.args]
    if any(argument is None for argument in arguments):
        return None
    infinite_arguments = [argument for argument in arguments if argument is not None and argument.has(sp.oo, -sp.oo)]
    if infinite_arguments and function.is_Pow and arguments[0] == sp.oo and not function.exp.has(x):
        return sp.S.Zero if resolve_sign_as_negative(function.exp) < 0 else None
    if infinite_arguments and not isinstance(function, sp.Function):
        return None
    value = function.func(*arguments)
    if value.is_Pow and value.base == 0:
        return sp.S.Zero if resolve_sign_as_negative(-value.exp) < 0 else None
    return None if value.has(sp.nan, sp.zoo, sp.oo, -sp.oo, sp.AccumBounds) else value


def _has_pole_at_zero(body: sp.Expr, limit: IntegrationLimit) -> bool:
    x, *bounds = limit
    terms, rest = split_exponential_terms(body, x)
    is_single_term = rest == 0 and len(terms) == 1 and terms[0].exponent.is_polynomial(x)
    return bool(0 in bounds and is_single_term and find_sign(terms[0].power + 1) in (-1, 0))


def _integrate_as_gamma(body: sp.Expr, limit: IntegrationLimit) -> sp.Expr | None:
    """∫ x^k e^(-bx^m) dx over positive x, for any k > -1 and m > 0. With u = x^m it is a Gamma integral."""
    x, lower, upper = limit
    terms, rest = split_exponential_terms(body, x)
    if rest != 0 or find_sign(lower) not in (0, 1):
        return None
    total = sp.S.Zero
    for coefficient, power, exponent in terms:
        constant, varying = exponent.as_independent(x, as_Add=True)
        rate, monomial = (-varying).as_independent(x, as_Add=False)
        base, m = monomial.as_base_exp()
        if base != x or m.has(x) or any(resolve_sign_as_negative(-value) >= 0 for value in (rate, m, power + 1)):
            return None
        shape = (power + 1) / m
        start, end = (point if point in (0, sp.oo) else point**m for point in (lower, upper))
        interval_mass = compute_tail("Gamma", start, shape, rate) - compute_tail("Gamma", end, shape, rate)
        total += coefficient * sp.exp(constant) * sp.gamma(shape) / (m * rate**shape) * interval_mass
    return sp.gammasimp(total) if total.free_symbols else total


def _integrate_definite_by_sympy(body: sp.Expr, limit: IntegrationLimit) -> sp.Expr:
    """Return SymPy's value of the definite integral, for integrands without a usable antiderivative."""
    signed_symbols, original_symbols = make_signed_symbols(sp.Tuple(body, *limit[1:]))
    signed_symbols.pop(limit[0], None)
    unevaluated = sp.Integral(body.rewrite(sp.erf), limit).xreplace(signed_symbols)
    result = try_within_budget(lambda: erf_to_phi(unevaluated.doit()).xreplace(original_symbols))
    if result in (sp.oo, -sp.oo):
        raise DivergenceError
    unusable = (
        sp.Integral,
        sp.Piecewise,
        sp.hyper,
        sp.meijerg,
        sp.nan,
        sp.zoo,
        sp.oo,
        sp.I,
        sp.AccumBounds,
        sp.exp_polar,
    )
    if result is None or result.has(*unusable) or not _is_plausible(result, body, limit):
        raise NoClosedFormError
    return result


def _is_plausible(value: sp.Expr, body: sp.Expr, limit: IntegrationLimit) -> bool:
    """Whether quadrature confirms `value`. SymPy's antiderivative may be discontinuous or complex."""
    unevaluated = sp.Integral(body, limit)
    if unevaluated.free_symbols:
        return not body.has(sp.sin, sp.cos, sp.tan)
    error = try_within_budget(
        lambda: float(abs(unevaluated.evalf(8) - value.evalf(12)) / (abs(value.evalf(12)) + sp.Rational(1, 10**6)))
    )
    return error is not None and error < 1e-3
