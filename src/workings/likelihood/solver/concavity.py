"""Structures of a density under which a root of the score is the global maximum, whatever the data."""

import itertools
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import sympy as sp

from workings.likelihood.model.problem import LikelihoodProblem
from workings.likelihood.model.ranges import find_bounds, is_inequality
from workings.likelihood.model.separability import separate_variables
from workings.likelihood.solver.unimodality import find_product_sign
from workings.limits import MAX_SOLVER_CALL_COUNT
from workings.probability.calculus.budget import try_within_budget
from workings.probability.model.conditions import find_sign, make_signed_symbols


class ConcavityProof(NamedTuple):
    """A root of the score is the global maximum if the Jacobian of `coordinates` has full row rank there.

    `reason` says why, as a clause. With `has_connected_level_sets`, the parameters at which the likelihood exceeds any
    value form a connected set, so a boundary point that the likelihood rises through can be the constrained maximum.
    """

    reason: str
    coordinates: list[sp.Expr]
    has_connected_level_sets: bool


def prove_concavity(problem: LikelihoodProblem) -> ConcavityProof | None:
    if problem.moving_support or any(kink.has(*problem.unknowns) for kink in problem.log.atoms(sp.Abs)):
        return None
    provers = _prove_concave_terms, _prove_exponential_family, _prove_location_scale, _prove_negative_binomial
    return next(
        filter(None, (try_within_budget(partial(prove, problem), 2 * MAX_SOLVER_CALL_COUNT) for prove in provers)), None
    )


def _prove_concave_terms(problem: LikelihoodProblem) -> ConcavityProof | None:
    """Each term has a Hessian of rank 1 or 0 with a nonpositive diagonal, and the parameter space is convex."""
    unknowns = problem.unknowns
    if problem.nonzero_factors or problem.find_singular_factors(problem.log) or not _has_convex_space(problem):
        return None
    log = problem.log.replace(sp.log, lambda argument: _split_logarithm(argument, unknowns))
    expanded = sp.Add(*(sp.expand_mul(term, deep=False) for term in sp.Add.make_args(log)))
    for term, coefficient in expanded.as_coefficients_dict(*unknowns).items():
        if isinstance(term, sp.log) and _is_linear(term.args[0], unknowns) and problem.find_sign(coefficient) == 1:
            continue
        hessian = sp.Matrix([coefficient * term]).jacobian(unknowns).jacobian(unknowns).applyfunc(sp.factor)
        for row, column in itertools.combinations_with_replacement(range(len(unknowns)), 2):
            if row == column and find_product_sign(problem, hessian[row, row]) not in (0, -1):
                return None
            if sp.cancel(hessian[row, row] * hessian[column, column] - hessian[row, column] ** 2) != 0:
                return None
    return ConcavityProof("each term of the log-likelihood is concave", unknowns, True)


def _split_logarithm(argument: sp.Expr, unknowns: list[sp.Symbol]) -> sp.Expr:
    """An expression with the derivatives of log(`argument`), with one logarithm for each polynomial factor."""
    if not argument.has(*unknowns) or not argument.is_polynomial(*unknowns) or _is_linear(argument, unknowns):
        return sp.log(argument)
    return sp.Add(*(power * sp.log(base) for base, power in sp.factor_list(argument, *unknowns)[1]))


def _is_linear(expression: sp.Expr, unknowns: list[sp.Symbol]) -> bool:
    return not any(expression.diff(parameter).has(*unknowns) for parameter in unknowns)


def _has_convex_space(problem: LikelihoodProblem) -> bool:
    """Whether the conditions on the parameters are linear, or are products of linear factors with one unknown sign."""
    margins = [condition.gts - condition.lts for condition in filter(is_inequality, problem.ranges)]
    for margin in margins:
        if not _is_linear(margin, problem.unknowns):
            powers = [factor.as_base_exp() for factor in sp.Mul.make_args(sp.factor(margin))]
            exponents = [exponent for base, exponent in powers if not problem.find_sign(base)]
            if exponents not in ([], [1]) or not all(_is_linear(base, problem.unknowns) for base, _ in powers):
                return False
    return True


def _prove_exponential_family(problem: LikelihoodProblem) -> ConcavityProof | None:
    """log f = η(θ)·T(x) - A(θ) + h(x) with a constant total, where A is convex in η as the log of that total."""
    reason = "the density is an exponential family, whose log-likelihood is concave in the natural parameters"
    return _make_proof(problem, reason, find_natural_parameters(problem))


def find_natural_parameters(problem: LikelihoodProblem) -> list[sp.Expr]:
    """The entries of η in log f = η(θ)·T(x) - A(θ) + h(x), or none if the density is no exponential family."""
    density, log = problem.density, problem.log
    if (
        problem.moving_support
        or not problem.support.total
        or (density.regressors and not problem.support.joint_conditions)
    ):
        return []
    if len(density.cases) == len(density.pieces):
        *others, last = density.cases
        log = log.xreplace({last: 1 - sp.Add(*others)})
    terms = separate_variables(log, problem.unknowns, density.observed) or []
    return _drop_affine_duplicates(problem, [eta for eta, statistic in terms if statistic.has(*density.observed)])


def _drop_affine_duplicates(problem: LikelihoodProblem, coordinates: list[sp.Expr]) -> list[sp.Expr]:
    """`coordinates` without those that are constant, or are a constant plus a multiple of an earlier one."""
    unknowns = problem.unknowns
    directions: dict[tuple[sp.Expr, ...], sp.Expr] = {}
    for coordinate in coordinates:
        gradient = [sp.cancel(coordinate.diff(parameter)) for parameter in unknowns]
        if pivot := next((entry for entry in gradient if entry != 0), None):
            scale = sp.factor(pivot).as_independent(*unknowns, as_Add=False)[0]
            directions.setdefault(tuple(sp.cancel(entry / scale) for entry in gradient), coordinate)
    return list(directions.values())


def _make_proof(problem: LikelihoodProblem, reason: str, coordinates: list[sp.Expr]) -> ConcavityProof | None:
    if len(coordinates) != len(problem.unknowns):
        return None
    determinant = sp.factor(sp.Matrix(coordinates).jacobian(problem.unknowns).det(method="berkowitz"))
    is_invertible = bool(problem.find_sign(determinant)) and not problem.find_singular_factors(sp.Tuple(*coordinates))
    return None if determinant == 0 else ConcavityProof(reason, coordinates, is_invertible)


def _prove_location_scale(problem: LikelihoodProblem) -> ConcavityProof | None:
    """The density of t = x or t = log x is b g(z), with z = b t + a linear in the coordinates and log g concave.

    A Student's t with at least 1 degree of freedom is concave along the geodesics of the half-plane of (a/b, 1/b).
    """
    x, t, z = problem.variable, sp.Dummy("t", real=True), sp.Dummy("z", real=True)
    if problem.nonzero_factors or problem.support.is_discrete:
        return None
    with problem.assume_ranges():
        positive, restored = make_signed_symbols(problem.log.xreplace({x: t}))
    log = problem.log.xreplace(positive)
    unknowns = [parameter.xreplace(positive) for parameter in problem.unknowns]
    logs = [log.xreplace({x: t})] + [_to_exponentials(log.xreplace({x: sp.exp(t)}), t) + t] * (
        problem.find_sign(x) == 1
    )
    for log in logs:
        for standardized in _generate_standardizations(log, t):
            scale = standardized.diff(t)
            if scale.has(t, *problem.density.regressors) or not problem.find_sign(scale.xreplace(restored)):
                continue
            standard_log = log.xreplace({t: (z - standardized.xreplace({t: sp.S.Zero})) / scale}) - sp.log(scale)
            standard_log = standard_log.replace(
                lambda subexpression: isinstance(subexpression, sp.exp),
                lambda subexpression: sp.exp(sp.cancel(subexpression.args[0])),
            )
            if any(sp.cancel(sp.expand(standard_log.diff(parameter))) != 0 for parameter in unknowns):
                continue
            slope = sp.factor(sp.expand(standard_log.diff(z)))
            terms = separate_variables(standardized, unknowns, [t, *problem.density.regressors]) or []
            coordinates = _drop_affine_duplicates(problem, [eta.xreplace(restored) for eta, _ in terms])
            if find_sign(sp.factor(slope.diff(z))) == -1:
                reason = "the log-likelihood is concave in the reciprocal of the scale and the location over the scale"
                return _make_proof(problem, reason, coordinates)
            tail_exponent = sp.cancel(-slope * (1 + z**2) / z)
            if tail_exponent.is_number and tail_exponent >= 2 and len(unknowns) == 2 and not problem.density.regressors:
                reason = "the likelihood of a Cauchy or t distribution has one peak in location and scale together"
                return _make_proof(problem, reason, coordinates)
    return None


def _to_exponentials(log: sp.Expr, t: sp.Symbol) -> sp.Expr:
    """`log` with each power of e^t written as one exponential."""
    combined = log.replace(
        lambda subexpression: subexpression.is_Pow and subexpression.base.is_Mul and subexpression.base.has(t),
        lambda subexpression: sp.exp(sp.expand(subexpression.exp * sp.expand_log(sp.log(subexpression.base)))),
    )
    return sp.expand_log(combined)


def _generate_standardizations(log: sp.Expr, t: sp.Symbol) -> Iterator[sp.Expr]:
    """Candidates for z: the exponents, and the completed squares of the quadratics in `t`."""
    yield from (
        subexpression.args[0] for subexpression in sorted(log.atoms(sp.exp, sp.cosh), key=str) if subexpression.has(t)
    )
    for coefficient, function in (term.as_independent(t, as_Add=False) for term in sp.Add.make_args(log)):
        if isinstance(function, sp.exp) and coefficient.is_negative:
            yield function.args[0] + sp.expand_log(sp.log(-coefficient))
    for quadratic in (log, *(subexpression.args[0] for subexpression in sorted(log.atoms(sp.log), key=str))):
        if quadratic.is_polynomial(t) and sp.degree(quadratic, t) == 2:
            a, b, c = sp.Poly(quadratic, t).all_coeffs()
            square = -a if quadratic is log else sp.factor(4 * a**2 / (4 * a * c - b**2))
            yield sp.sqrt(square) * (t + sp.cancel(b / (2 * a)))


def _prove_negative_binomial(problem: LikelihoodProblem) -> ConcavityProof | None:
    """(x + 1) f(x + 1)/f(x) = α x + β on x = 0, 1, 2, ... with α > 0. The profile likelihood in β/α has one peak."""
    x, density, support = problem.variable, problem.density, problem.support
    ends = [(end.value, end.is_lower, end.is_strict) for end in find_bounds(x, support.conditions)]
    if not (support.is_discrete and support.total) or ends != [(0, True, False)] or density.regressors or density.cases:
        return None
    ratio = sp.cancel(sp.powsimp(sp.gammasimp((x + 1) * density.value.xreplace({x: x + 1}) / density.value)))
    slope, intercept = sp.cancel(ratio.diff(x)), sp.cancel(ratio.xreplace({x: sp.S.Zero}))
    if slope.has(x) or problem.find_sign(slope) != 1:
        return None
    coordinates = [coordinate for coordinate in (slope, intercept) if coordinate.has(*problem.unknowns)]
    return _make_proof(problem, "the likelihood of a negative binomial has at most one peak", coordinates)
