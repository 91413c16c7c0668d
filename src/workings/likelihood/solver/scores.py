"""Solution of the score equations, one parameter at a time."""

from collections.abc import Callable, Collection

import sympy as sp

from workings.errors import WorkingsError
from workings.likelihood.model.problem import LikelihoodProblem
from workings.likelihood.solver.concavity import ConcavityProof
from workings.likelihood.solver.simplification import simplify_statistic
from workings.likelihood.solver.stages import (
    SolverStage,
    StageKind,
    make_no_maximum_error,
    make_unidentified_error,
    substitute_solutions,
)
from workings.likelihood.solver.unimodality import find_unimodal_root, is_in_natural_range
from workings.limits import MAX_SOLVER_CALL_COUNT
from workings.probability.calculus.budget import try_within_budget
from workings.probability.calculus.roots import find_zeros
from workings.probability.model.conditions import make_inequality


def _find_dependent_stages(
    problem: LikelihoodProblem, parameters: Collection[sp.Symbol], stages: list[SolverStage]
) -> list[SolverStage]:
    """The stages whose solutions depend on `parameters`, and so must be substituted."""
    return [
        s
        for s in stages
        if problem.statistics.find_symbols(substitute_solutions(problem, s.solution, stages)) & {*parameters}
    ]


def solve_simplest_score(
    problem: LikelihoodProblem,
    remaining: list[sp.Symbol],
    stages: list[SolverStage],
    get_concavity: Callable[[], ConcavityProof | None],
) -> SolverStage | None:
    """Solve the score equation whose solution depends least on the other `remaining` parameters.

    A root that is not proved to be the peak in its own parameter counts only if `get_concavity` gives a proof.
    """

    def rank_dependence(stage: SolverStage) -> tuple[bool, bool]:
        summand_symbols = set().union(
            *map(problem.statistics.find_symbols, problem.statistics.find_sums(stage.solution))
        )
        return bool(summand_symbols & {*remaining}), bool(stage.solution.free_symbols & {*remaining})

    best = None
    for parameter in remaining:
        if parameter not in problem.support_parameters and (
            stage := solve_score(problem, parameter, remaining, stages)
        ):
            if not stage.is_unimodal and not get_concavity():
                continue
            best = min(best or stage, stage, key=rank_dependence)
            if not any(rank_dependence(best)):
                break
    return best


def solve_score(
    problem: LikelihoodProblem, parameter: sp.Symbol, remaining: list[sp.Symbol], stages: list[SolverStage]
) -> SolverStage | None:
    statistics = problem.statistics
    dependent_stages = _find_dependent_stages(problem, remaining, stages)
    if any(factor.has(parameter) for factor in problem.unresolved_factors):
        return None
    term = substitute_solutions(problem, problem.differentiate_log(parameter), dependent_stages)
    score = try_within_budget(
        lambda: statistics.means_to_sums(statistics.sum_over_sample(term, extracted=[parameter])), MAX_SOLVER_CALL_COUNT
    )
    if score is None or any(parameter in statistics.find_symbols(total) for total in statistics.find_sums(score)):
        return None
    equation = try_within_budget(lambda: _clear_denominators(problem, score, parameter), MAX_SOLVER_CALL_COUNT)
    roots = (
        None if equation is None else try_within_budget(lambda: find_zeros(equation, parameter), MAX_SOLVER_CALL_COUNT)
    )
    if equation is None or roots is None:
        return None
    if equation == 0:
        raise make_unidentified_error(problem, parameter)
    roots = list(dict.fromkeys(roots))
    eliminated = tuple(
        stage.parameter for stage in dependent_stages if problem.differentiate_log(parameter).has(stage.parameter)
    )
    root = try_within_budget(
        lambda: find_unimodal_root(problem, parameter, score, equation, roots), MAX_SOLVER_CALL_COUNT
    )
    is_in_range = root is not None and bool(
        try_within_budget(lambda: is_in_natural_range(problem, parameter, root), MAX_SOLVER_CALL_COUNT)
    )
    has_closed_bound = any(c.has(parameter) and not problem.is_open(c) for c in problem.constraints)
    if not (is_in_range or has_closed_bound or problem.find_singular_factors(score)) and (
        slope := problem.find_sign(score)
    ):
        raise make_no_maximum_error(problem, parameter, slope)
    if root is not None:
        root = statistics.merge_sums(simplify_statistic(problem, root))
        is_unimodal = is_in_range or not statistics.find_symbols(root) & {*remaining}
        return SolverStage(StageKind.ROOT, parameter, root, equation, len(roots) > 1, eliminated, is_unimodal)
    if candidates := try_within_budget(
        lambda: _find_signed_peaks(problem, score, equation, roots), MAX_SOLVER_CALL_COUNT
    ):
        return SolverStage(StageKind.UNSOLVED, parameter, parameter, equation, candidates=candidates)
    if len(roots) != 1 or any(not power.exp.is_Integer for power in equation.atoms(sp.Pow) if power.has(parameter)):
        return None
    return SolverStage(
        StageKind.ROOT,
        parameter,
        simplify_statistic(problem, roots[0]),
        equation,
        eliminated=eliminated,
        is_unimodal=False,
    )


def _find_signed_peaks(
    problem: LikelihoodProblem, score: sp.Expr, equation: sp.Expr, roots: list[sp.Expr]
) -> tuple[sp.Expr, ...]:
    """The positive and the negative peak of a lone parameter whose only condition is that it is not 0."""
    parameter = problem.unknowns[0]
    if problem.unknowns[1:] or problem.nonzero_factors != [parameter] or len(problem.limits) > 1:
        return ()
    halves = (problem.add_condition(make_inequality(side * parameter, 0)) for side in (1, -1))
    peaks = [find_unimodal_root(half, parameter, score, equation, roots) for half in halves]
    return () if None in peaks or peaks[0] == peaks[1] else tuple(simplify_statistic(problem, peak) for peak in peaks)


def _clear_denominators(problem: LikelihoodProblem, score: sp.Expr, parameter: sp.Symbol) -> sp.Expr:
    """The score without its denominators, and without the factors that cannot be 0."""
    numerator = sp.factor_terms(sp.expand(sp.together(score).as_numer_denom()[0]))
    if not numerator.has(parameter):
        return numerator
    factors = [factor for factor in sp.Mul.make_args(sp.factor(numerator)) if factor.has(parameter)]
    return sp.Mul(*([factor for factor in factors if not problem.find_sign(factor.as_base_exp()[0])] or factors))


def make_unsolved_stage(problem: LikelihoodProblem, parameter: sp.Symbol, stages: list[SolverStage]) -> SolverStage:
    """The stage of an unsolved score equation. Earlier solutions are substituted unless that doubles its size."""
    statistics, term = problem.statistics, problem.differentiate_log(parameter)
    score = statistics.sum_over_sample(term)
    if parameter in problem.support_parameters and problem.unknowns[1:] and problem.find_sign(score) is not None:
        raise WorkingsError(
            f"The maximum in {problem.density.format_expression(parameter)} is at a bound of the support that could "
            "not be solved for. Use the bounds of the support as the parameters."
        )
    expanded_score = statistics.sum_over_sample(term, extracted=[stage.parameter for stage in stages])
    profile = try_within_budget(
        lambda: sp.expand(statistics.sums_to_means(substitute_solutions(problem, expanded_score, stages)), force=True),
        MAX_SOLVER_CALL_COUNT,
    )
    is_short = (
        stages and profile is not None and statistics.count_operations(profile) < 2 * statistics.count_operations(score)
    )
    return SolverStage(StageKind.UNSOLVED, parameter, parameter, profile if is_short else score, is_unimodal=False)
