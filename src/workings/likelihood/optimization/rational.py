"""Every peak of a profile whose score is a rational function, from the real roots of its numerator."""

import itertools
import operator
from functools import reduce
from typing import NamedTuple

import sympy as sp
from flint import arb, fmpq, fmpq_poly

from workings.exact.balls import get_midpoint, sympy_to_ball
from workings.exact.rationals import flint_to_rational
from workings.likelihood.optimization.objective import MaximumCandidate, NoMaximumError
from workings.likelihood.optimization.profile import ProfileLikelihood, pick_interior_point, sort_distinct
from workings.limits import MAX_RATIONAL_SCORE_DEGREE


class NonRationalScoreError(Exception):
    """The score is no quotient of rational polynomials of degree at most `MAX_RATIONAL_SCORE_DEGREE`."""


class PolynomialQuotient(NamedTuple):
    numerator: fmpq_poly
    denominator: fmpq_poly


class RealRoot(NamedTuple):
    """A real root. If no closed form is known, `value` is the rational midpoint of `enclosure`."""

    value: sp.Expr
    enclosure: arb | None = None


def find_rational_candidates(profile: ProfileLikelihood) -> list[MaximumCandidate] | None:
    """The local maxima, and the limits at the open endpoints that the profile rises to. None for other scores."""
    try:
        score = _convert_expression(profile, profile.score, {})
    except NonRationalScoreError:
        return None
    name = profile.problem.density.format_expression(profile.parameter)
    if score.numerator == 0:
        raise NoMaximumError(f"it is the same for every {name}, so none is a unique maximum")
    roots, poles = (_find_real_roots(polynomial) for polynomial in score)
    enclosures = {root.value: root.enclosure for root in roots if root.enclosure is not None}
    finite = sort_distinct([*profile.breakpoints[1:-1], *(root.value for root in roots + poles)])
    # For each point, whether the profile rises towards it from below (1) and from above (-1), or falls towards it.
    rising: dict[sp.Expr, list[int]] = {value: [] for value in (-sp.oo, *finite, sp.oo)}
    falling = set()
    for lower, upper in itertools.pairwise(rising):
        interior = pick_interior_point(lower, upper)
        if (
            profile.is_feasible(interior)
            and profile.evaluate_formula(profile.value, sympy_to_ball(interior)).is_finite()
        ):
            point = get_midpoint(sympy_to_ball(interior))
            side = 1 if (score.numerator * score.denominator)(fmpq(point.p, point.q)) > 0 else -1
            rising[upper if side > 0 else lower].append(side)
            falling.add(lower if side > 0 else upper)
    candidates = []
    for value, sides in rising.items():
        if value.is_infinite:
            is_unbounded = score.numerator.degree() - score.denominator.degree() >= -1
        else:
            is_unbounded = any(sympy_to_ball(pole.value).overlaps(sympy_to_ball(value)) for pole in poles)
        if sides and is_unbounded:
            raise NoMaximumError(
                f"it grows without bound as {name} tends to {profile.problem.density.format_expression(value)}"
            )
        candidate = profile.make_candidate(enclosures.get(value, value)) if sides or value not in falling else None
        if candidate and (sides or value not in enclosures):
            candidates.append(candidate)
        else:
            candidates += [profile.approximate_limit(value, side) for side in sides]
    return candidates


def _find_real_roots(polynomial: fmpq_poly) -> list[RealRoot]:
    roots = []
    for factor, _ in polynomial.factor()[1]:
        if factor.degree() <= 2:
            exact_roots = sp.roots([flint_to_rational(coefficient) for coefficient in reversed(factor.coeffs())])
            roots += [RealRoot(root) for root in exact_roots if root.is_real]
        else:
            enclosures = (root.real for root, _ in factor.complex_roots() if root.imag == 0)
            roots += [RealRoot(get_midpoint(enclosure), enclosure) for enclosure in enclosures]
    return roots


def _convert_expression(
    profile: ProfileLikelihood, expression: sp.Expr, row: dict[sp.Symbol, fmpq]
) -> PolynomialQuotient:
    """`expression` on the data. `row` is the observation that the enclosing sum has reached."""
    statistics, data = profile.problem.statistics, profile.objective.data
    if expression == profile.parameter:
        return _reduce_fraction(fmpq_poly([0, 1]), fmpq_poly([1]))
    if expression in row:
        return _reduce_fraction(fmpq_poly([row[expression]]), fmpq_poly([1]))
    if expression in statistics.summands and profile.parameter in statistics.find_symbols(expression):
        columns, counts = data.rows
        rows = (dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True))
        terms = (_convert_expression(profile, statistics.summands[expression], assignment) for assignment in rows)
        weighted = (
            PolynomialQuotient(n * term.numerator, term.denominator) for n, term in zip(counts, terms, strict=True)
        )
        return reduce(_add_fractions, weighted)
    if expression.is_Atom and (value := data.evaluate_exactly(expression)).is_Rational:
        return _reduce_fraction(fmpq_poly([fmpq(value.p, value.q)]), fmpq_poly([1]))
    if expression.is_Add or expression.is_Mul:
        operands = (_convert_expression(profile, operand, row) for operand in expression.args)
        return reduce(_add_fractions if expression.is_Add else _multiply_fractions, operands)
    if expression.is_Pow and expression.exp.is_Integer and abs(expression.exp) <= MAX_RATIONAL_SCORE_DEGREE:
        base = _convert_expression(profile, expression.base, row)
        numerator, denominator = base if expression.exp > 0 else base[::-1]
        return _reduce_fraction(numerator ** abs(int(expression.exp)), denominator ** abs(int(expression.exp)))
    raise NonRationalScoreError


def _add_fractions(left: PolynomialQuotient, right: PolynomialQuotient) -> PolynomialQuotient:
    numerator = left.numerator * right.denominator + right.numerator * left.denominator
    return _reduce_fraction(numerator, left.denominator * right.denominator)


def _multiply_fractions(left: PolynomialQuotient, right: PolynomialQuotient) -> PolynomialQuotient:
    return _reduce_fraction(*map(operator.mul, left, right, strict=True))


def _reduce_fraction(numerator: fmpq_poly, denominator: fmpq_poly) -> PolynomialQuotient:
    if denominator == 0 or max(numerator.degree(), denominator.degree()) > MAX_RATIONAL_SCORE_DEGREE:
        raise NonRationalScoreError
    divisor = numerator.gcd(denominator)
    return PolynomialQuotient(numerator // divisor, denominator // divisor)
