"""The global maximum on data, by the first method that proves one."""

import itertools
from collections.abc import Iterator
from contextlib import suppress

import sympy as sp
from flint import arb, arb_mat, ctx

from workings.errors import LimitError, WorkingsError
from workings.exact.balls import PRECISION_LOCK
from workings.likelihood.model.density import EmptyParameterSpaceError
from workings.likelihood.model.observations import LikelihoodData
from workings.likelihood.model.problem import LikelihoodProblem
from workings.likelihood.model.ranges import is_inequality
from workings.likelihood.optimization.closed_form import evaluate_closed_form, is_finite_real, is_violated
from workings.likelihood.optimization.invariants import validate_estimates, violates_limits
from workings.likelihood.optimization.newton import find_local_maximum
from workings.likelihood.optimization.objective import (
    PRECISION_BITS,
    GlobalMaximum,
    LogLikelihood,
    MaximumCandidate,
    NoMaximumError,
    ParameterValues,
    UnprovedMaximumError,
    find_best_candidates,
    to_balls,
    to_exact,
    to_float,
)
from workings.likelihood.optimization.profile import ProfileLikelihood, find_conditional_maxima
from workings.likelihood.optimization.rational import find_rational_candidates
from workings.likelihood.solver.concavity import ConcavityProof
from workings.likelihood.solver.solution import MleSolution, solve_problem
from workings.likelihood.solver.stages import StageKind
from workings.limits import MAX_DISTINCT_ROW_COUNT, MAX_FACE_COUNT
from workings.probability.model.conditions import make_inequality
lazy from workings.likelihood.optimization.branch_and_bound import find_interval_candidates

_BY_ROOTS = (
    "On these data the score is a rational function, so all of its real roots can be found. Its signs between them "
    "show where the likelihood peaks, at a root or at an end of the range."
)
_BY_INTERVALS = (
    "Interval arithmetic bounds the log-likelihood over the whole range, piece by piece. That finds each peak or end "
    "of the range that could be the highest point."
)
_BY_NEWTON = "Newton's method finds a root of the score. It is the global maximum, since"
_BY_FACES = (
    "On these data the score has no root inside the range, and the likelihood has no other peak, so the maximum is on "
    "the boundary. Each part of the boundary is held fixed in turn, and the likelihood is maximized along it."
)


def find_maximum(solution: MleSolution, data: LikelihoodData) -> GlobalMaximum:
    with PRECISION_LOCK, ctx.workprec(PRECISION_BITS):
        maximum = _maximize_likelihood(solution, data, itertools.count(1))
        validate_estimates(data, maximum.values)
        return maximum._replace(values={parameter: maximum.values[parameter] for parameter in data.problem.unknowns})


def _maximize_likelihood(solution: MleSolution, data: LikelihoodData, face_counter: Iterator[int]) -> GlobalMaximum:
    if not solution.has_closed_form:
        return _search_maximum(solution, data, face_counter)
    try:
        return GlobalMaximum(evaluate_closed_form(solution, data))
    except NoMaximumError as closed_form_error:
        if not solution.problem.constraints and (data.missing_constants or len(solution.stages) > 1):
            raise
        try:
            return _search_maximum(solution, data, face_counter)
        except NoMaximumError:
            raise closed_form_error from None
        except UnprovedMaximumError:
            if solution.problem.constraints:
                raise
            raise closed_form_error from None


def _search_maximum(solution: MleSolution, data: LikelihoodData, face_counter: Iterator[int]) -> GlobalMaximum:
    problem = solution.problem
    for constant in data.missing_constants:
        raise WorkingsError(
            f"No closed form applies, so give a number for {problem.density.format_expression(constant)} too."
        )
    if len(data.rows[1]) > MAX_DISTINCT_ROW_COUNT:
        raise LimitError(
            f"Without a closed form, the data can have at most {MAX_DISTINCT_ROW_COUNT:,} distinct observations."
        )
    if problem.support.is_discrete and {*solution.score_parameters} & {*problem.support_parameters}:
        raise WorkingsError("A parameter that bounds a count is a whole number, which its score cannot locate.")
    objective = LogLikelihood(data)
    profile = _make_profile(solution, objective)
    candidates = find_rational_candidates(profile) if profile else None
    if candidates is not None and (maximum := _select_from_profile(objective, candidates, _BY_ROOTS)):
        return maximum
    if solution.is_unimodal and len(problem.unknowns) > 1:
        if _is_root_cut_off(solution, data) and (maximum := _maximize_on_boundary(objective, face_counter)):
            return maximum
    elif proof := solution.get_concavity():
        if maximum := _maximize_concave(solution, objective, proof, face_counter):
            return maximum
        if not profile or len(problem.unknowns) > 1:
            raise UnprovedMaximumError(
                "it may have no maximum, since Newton's method finds none inside the range or on a closed boundary"
            )
    if profile and candidates is None:
        candidates = find_interval_candidates(profile)
        if maximum := _select_from_profile(objective, candidates, _BY_INTERVALS):
            return maximum
    if solution.has_closed_form:
        raise NoMaximumError("no point of the range is the highest")
    raise UnprovedMaximumError("it is not known to be concave, and may have several peaks")


def _is_root_cut_off(solution: MleSolution, data: LikelihoodData) -> bool:
    """Whether the unconstrained maximum exists and violates a constraint, so that every ascent meets the boundary."""
    problem, roots = (
        solution.problem,
        {parameter: data.evaluate_exactly(root) for parameter, root in solution.roots.items()},
    )
    if not all(map(is_finite_real, roots.values())):
        return False
    violated = [limit for limit in problem.limits if is_violated(data, limit, roots)]
    return bool(violated) and all(limit in problem.density.assumed + problem.constraints for limit in violated)


def _make_profile(solution: MleSolution, objective: LogLikelihood) -> ProfileLikelihood | None:
    """The profile in the parameter that is solved for last, if each of the others has a unique conditional maximum."""
    *others, last = solution.stages
    if last.kind not in (StageKind.ROOT, StageKind.UNSOLVED) or not all(
        stage.is_unimodal and stage.kind != StageKind.UNSOLVED for stage in others
    ):
        return None
    roots = find_conditional_maxima(solution).values()
    constant_roots = (root for root in roots if last.parameter not in solution.problem.statistics.find_symbols(root))
    is_defined = all(is_finite_real(objective.data.evaluate_exactly(root)) for root in constant_roots)
    return ProfileLikelihood(solution, objective) if is_defined else None


def _select_from_profile(
    objective: LogLikelihood, candidates: list[MaximumCandidate], justification: str
) -> GlobalMaximum | None:
    """The best of `candidates`, or None if it violates a constraint that the profile relaxed."""
    problem, is_relaxed = objective.problem, len(objective.problem.unknowns) > 1
    if not all(candidate.log_likelihood.is_finite() for candidate in candidates):
        raise UnprovedMaximumError("its limit at an end of the range is not known")
    best = [candidate for candidate in find_best_candidates(candidates) if candidate.is_attained]
    feasible = [candidate for candidate in best if not violates_limits(objective, candidate.values)]
    if feasible:
        return GlobalMaximum(feasible[-1].values, justification, tuple(c for c in candidates if c.is_attained))
    if is_relaxed and (best or problem.constraints):
        return None
    raise NoMaximumError(
        "it keeps rising towards an end that the range excludes" if candidates else "it is 0 on the whole range"
    )


def _maximize_concave(
    solution: MleSolution, objective: LogLikelihood, proof: ConcavityProof, face_counter: Iterator[int]
) -> GlobalMaximum | None:
    problem = solution.problem
    if peak := find_local_maximum(solution, objective):
        jacobian = sp.Matrix(proof.coordinates).jacobian(problem.unknowns)
        size = len(problem.unknowns)
        if arb_mat(size, size, objective.evaluate_formulas(list(jacobian), peak)).det().contains(0):
            return None
        margins = objective.evaluate_formulas([limit.gts - limit.lts for limit in problem.limits], peak)
        if all(margin > 2.0**-80 for margin in margins):
            values = {parameter: to_float(peak[parameter]) for parameter in problem.unknowns}
            return GlobalMaximum(values, f"{_BY_NEWTON} {proof.reason}.")
    if not proof.has_connected_level_sets:
        return None
    maximum = _maximize_on_boundary(objective, face_counter)
    if not maximum or not _rises_outward(objective, maximum.values):
        return None
    return maximum._replace(justification=f"{maximum.justification} No point inside is higher, since {proof.reason}.")


def _rises_outward(objective: LogLikelihood, values: ParameterValues) -> bool:
    """Whether the gradient at `values` is 0 or leaves the parameter space."""
    problem, point = objective.problem, to_balls(values)
    scores = [
        problem.statistics.sum_over_sample(problem.differentiate_log(parameter)) for parameter in problem.unknowns
    ]
    gradient = objective.evaluate_formulas(scores, point)
    if all(abs(slope) < 2.0**-55 for slope in gradient):
        return True
    length = sum(map(abs, gradient), arb(0))
    displaced_point = {
        p: point[p] + slope / length * 2.0**-40 for p, slope in zip(problem.unknowns, gradient, strict=True)
    }
    return any(
        margin < 0
        for margin in objective.evaluate_formulas([c.gts - c.lts for c in problem.constraints], displaced_point)
    )


def _maximize_on_boundary(objective: LogLikelihood, face_counter: Iterator[int]) -> GlobalMaximum | None:
    """The highest point on the closure of the boundary that the constraints make. None if there is no such point."""
    problem, candidates = objective.problem, {}
    for constraint in problem.constraints:
        if next(face_counter) > MAX_FACE_COUNT:
            raise LimitError(f"A maximum is sought on at most {MAX_FACE_COUNT} faces of a range. Assume fewer bounds.")
        with suppress(EmptyParameterSpaceError):
            values = _maximize_on_face(objective.data, constraint, face_counter)
            if (value := objective.compute_boundary_value(values)).is_finite():
                candidates[tuple(f"{float(values[p]):.14g}" for p in problem.unknowns)] = MaximumCandidate(
                    values, value
                )
    best = find_best_candidates(list(candidates.values()))
    attained = [candidate for candidate in best if not violates_limits(objective, candidate.values)]
    if best and not attained and _rises_outward(objective, best[0].values):
        raise NoMaximumError("it keeps rising towards a boundary that the range excludes")
    return GlobalMaximum(attained[-1].values, _BY_FACES, tuple(candidates.values())) if attained else None


def _maximize_on_face(data: LikelihoodData, constraint: sp.Basic, face_counter: Iterator[int]) -> ParameterValues:
    """The maximum where `constraint` holds with equality, and the other constraints hold with or without it."""
    problem, margin = data.problem, constraint.gts - constraint.lts
    linear = [p for p in problem.unknowns if margin.has(p) and not margin.diff(p).has(*problem.unknowns)]
    if not linear:
        raise UnprovedMaximumError("it may lie on a boundary that is not linear in any parameter")
    parameter = linear[-1]
    bound = -margin.xreplace({parameter: sp.S.Zero}) / margin.diff(parameter)
    others = [make_inequality(c.gts, c.lts, strictly=False) for c in problem.constraints if c != constraint]
    others += [c for c in problem.density.assumed if not is_inequality(c) or not c.has(*problem.unknowns)]
    others += [
        make_inequality(requirement.gts, requirement.lts, strictly=False) for requirement in problem.natural_ranges
    ]
    density = problem.density.fix_parameter(parameter, bound, problem.support.conditions, others)
    values: ParameterValues = {}
    if density.unknowns:
        face = LikelihoodProblem(density)
        values = _maximize_likelihood(solve_problem(face), data.bind_problem(face), face_counter).values
    elif any(data.evaluate_exactly(c.gts - c.lts).is_negative for c in density.assumed if is_inequality(c)):
        raise EmptyParameterSpaceError
    value = data.evaluate_exactly(bound).xreplace({symbol: to_exact(estimate) for symbol, estimate in values.items()})
    is_rounded = any(estimate.is_Float for symbol, estimate in values.items() if bound.has(symbol))
    return values | {parameter: to_float(to_balls({parameter: value})[parameter]) if is_rounded else value}
