"""Candidate points at which an expression changes sign or formula. The candidates are a superset of the true points."""

import itertools
from collections.abc import Iterator

import sympy as sp

from workings.errors import LimitError, WorkingsError
from workings.limits import MAX_EVENT_DEGREE, MAX_EXPRESSION_BRANCH_COUNT
from workings.probability.model.conditions import resolve_sign
from workings.probability.model.pointwise import NONSMOOTH_FUNCTIONS
from workings.probability.model.symbols import is_random


class UnsolvedEquationError(WorkingsError):
    def __init__(self) -> None:
        super().__init__("The boundary of this event cannot be solved for exactly. Ask for a simpler event.")


def find_sign_boundaries(expr: sp.Expr) -> list[sp.Expr]:
    """Return smooth expressions, one of which is 0 wherever `expr` changes sign or formula."""
    bases = (power.base for power in sorted(expr.atoms(sp.Pow), key=sp.default_sort_key) if is_random(power.exp))
    if any(base.is_negative if is_random(base) else resolve_sign(base) < 0 for base in bases):
        raise UnsolvedEquationError
    return list(dict.fromkeys([*_list_branches(expr), *find_formula_boundaries(expr)]))


def find_formula_boundaries(expr: sp.Expr) -> list[sp.Expr]:
    """Return smooth expressions, one of which is 0 wherever `expr` is non-smooth or its domain ends."""
    edges = list(find_singularities(expr))
    # Where the base is 0, a power jumps from 1 to 0 as its exponent leaves 0.
    edges += [power.exp for power in expr.atoms(sp.Pow) if power.base == 0 or is_random(power.base)]
    for kink in expr.atoms(*NONSMOOTH_FUNCTIONS):
        edges += kink.args if isinstance(kink, sp.Abs) else [a - b for a, b in itertools.combinations(kink.args, 2)]
    return [
        smooth for edge in sorted(edges, key=sp.default_sort_key) if is_random(edge) for smooth in _list_branches(edge)
    ]


def find_singularities(expr: sp.Expr) -> Iterator[sp.Expr]:
    """Yield the denominators, radicands and logarithm arguments of `expr`."""
    for node in expr.atoms(sp.Pow, sp.log):
        if isinstance(node, sp.log) or not (node.exp.is_Integer and node.exp > 0):
            yield node.args[0]


def _list_branches(expr: sp.Expr) -> list[sp.Expr]:
    if not expr.has(*NONSMOOTH_FUNCTIONS) or not is_random(expr):
        return [expr]
    choices = list(
        itertools.islice(itertools.product(*map(_list_branches, expr.args)), MAX_EXPRESSION_BRANCH_COUNT + 1)
    )
    if len(choices) > MAX_EXPRESSION_BRANCH_COUNT:
        raise LimitError(
            f"An expression can have at most {MAX_EXPRESSION_BRANCH_COUNT:,} branches. Use fewer maxima and minima."
        )
    if isinstance(expr, sp.Abs):
        return [side * inner for (inner,) in choices for side in (1, -1)]
    if isinstance(expr, NONSMOOTH_FUNCTIONS):
        return list(dict.fromkeys(itertools.chain(*choices)))
    return [expr.func(*arguments) for arguments in choices]


def find_vanishing_factors(expr: sp.Expr) -> list[sp.Expr]:
    """Return the factors of the numerator and denominator of `expr` that can be 0."""
    if not is_random(expr) or isinstance(expr, sp.exp):
        return []
    if expr.is_Mul or expr.is_Pow:
        return [
            factor for node in (expr.args if expr.is_Mul else [expr.base]) for factor in find_vanishing_factors(node)
        ]
    if not expr.is_Add or all(term.as_coeff_Mul()[1].is_Atom for term in expr.args):
        return [expr]
    if any(abs(node.exp) > MAX_EVENT_DEGREE for node in expr.atoms(sp.Pow) if node.exp.is_Rational):
        raise LimitError(f"An event can have powers up to {MAX_EVENT_DEGREE}. Take a root of both sides.")
    if sum(map(is_random, expr.args)) == 1 and not any(
        term.is_Mul and sum(map(is_random, term.args)) > 1 for term in expr.args
    ):
        return [expr]
    product = sp.factor(expr)
    return [product] if product.is_Add else find_vanishing_factors(product)


def find_zeros(expr: sp.Expr, x: sp.Symbol) -> list[sp.Expr]:
    """Return every `x` at which the smooth `expr` is 0. A zero may be real for only some values of other symbols."""
    if not expr.has(x) or isinstance(expr, sp.exp):
        return []
    if expr.is_Mul or expr.is_Pow:
        return [zero for node in (expr.args if expr.is_Mul else [expr.base]) for zero in find_zeros(node, x)]
    constant, rest = expr.as_independent(x, as_Add=True)
    scale, inner = rest.as_independent(x, as_Add=False)
    candidates = (
        _find_sum_zeros(expr, x) if inner.is_Add or inner.is_Mul else _find_preimages(inner, -constant / scale, x)
    )
    return [zero for zero in candidates if not zero.has(sp.I, sp.zoo, sp.nan)]


def _find_preimages(function: sp.Expr, target: sp.Expr, x: sp.Symbol) -> list[sp.Expr]:
    """Every x at which `function` equals `target`."""
    if target.has(sp.I, sp.zoo, sp.nan):
        return []
    match function:
        case sp.Symbol():
            return [target]
        case sp.exp(args=(inner,)):
            values = [sp.log(target)]
        case sp.log(args=(inner,)):
            values = [sp.exp(target)]
        case sp.atan(args=(inner,)):
            values = [sp.tan(target)]
        case sp.Pow(args=(base, inner)) if not base.has(x):
            values = [sp.log(target) / sp.log(base)]
        case sp.Pow(args=(inner, exponent)) if not exponent.has(x):
            values = [target ** (1 / exponent)]
            if exponent.is_Integer and abs(exponent) > 1:
                values.append(-values[0] if exponent.is_even else -((-target) ** (1 / exponent)))
        case _:
            raise UnsolvedEquationError
    real = [value for value in values if value.free_symbols or value.is_real is not False]
    return [zero for value in real for zero in find_zeros(inner - value, x)]


def _find_sum_zeros(expr: sp.Expr, x: sp.Symbol) -> list[sp.Expr]:
    numerator = sp.expand(sp.together(expr).as_numer_denom()[0])
    if not numerator.has(x):
        return []
    polynomial = sp.Poly(numerator)
    unknowns = [node for node in polynomial.gens if node.has(x)]
    if len(unknowns) == 1:
        values = _find_polynomial_zeros(sp.Poly(numerator, unknowns[0]))
        return [zero for value in values for zero in _find_preimages(unknowns[0], value, x)]
    roots = [node for node in unknowns if node.is_Pow and node.exp == sp.S.Half]
    if not roots:
        raise UnsolvedEquationError

    def find_radicals(node: sp.Expr) -> list[sp.Expr]:
        return [power for power in node.atoms(sp.Pow) if power.base == roots[0].base and not power.exp.is_Integer]

    rational_terms, radical_terms = numerator.as_independent(*find_radicals(numerator), as_Add=True)
    if find_radicals(squared := sp.expand(rational_terms**2 - radical_terms**2)):
        raise UnsolvedEquationError
    return find_zeros(squared, x)


def _find_polynomial_zeros(polynomial: sp.Poly) -> list[sp.Expr]:
    candidates = []
    for factor, _ in polynomial.factor_list()[1] if polynomial.degree() > 1 else [(polynomial, 1)]:
        *leading, constant = factor.all_coeffs()
        if len(leading) == 1:
            candidates.append(-constant / leading[0])
        elif not any(leading[1:]):
            unknown = sp.Dummy(real=True)
            candidates += _find_preimages(unknown ** len(leading), -constant / leading[0], unknown)
        elif len(leading) == 2:
            a, b = leading
            candidates += [(-b + side * sp.sqrt(b**2 - 4 * a * constant)) / (2 * a) for side in (-1, 1)]
        elif factor.domain in (sp.ZZ, sp.QQ):
            candidates += sp.Poly(factor.all_coeffs(), sp.Symbol("x")).real_roots()
        else:
            raise UnsolvedEquationError
    return candidates
