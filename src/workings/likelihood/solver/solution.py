"""The estimators of a problem, with the conditions under which they are its maximum."""

import itertools
from collections.abc import Callable
from functools import cache, cached_property, partial

import sympy as sp

from workings.errors import WorkingsError
from workings.likelihood.model.problem import LikelihoodProblem
from workings.likelihood.model.ranges import find_bounds
from workings.likelihood.solver.concavity import ConcavityProof, find_natural_parameters, prove_concavity
from workings.likelihood.solver.hessian import LikelihoodHessian
from workings.likelihood.solver.nonregular import find_own_bounds, solve_joint_bounds, solve_median, solve_monotone
from workings.likelihood.solver.scores import make_unsolved_stage, solve_simplest_score
from workings.likelihood.solver.simplification import simplify_statistic
from workings.likelihood.solver.stages import SolverStage, StageKind, make_unidentified_error, substitute_solutions
from workings.probability.model.conditions import make_inequality


class MleSolution:
    """Score equations determine the `score_parameters`. `estimators` contain only the unsolved parameters.

    The `clipped` estimators differ from their roots: they are `bounded`, or depend on one that is. The estimators are
    the maximum only on data where they satisfy `conditions`. If `has_boundary_case`, other data have a maximum on the
    boundary of the parameter space, which no formula here gives.
    """

    def __init__(
        self,
        problem: LikelihoodProblem,
        stages: list[SolverStage],
        get_concavity: Callable[[], ConcavityProof | None] = lambda: None,
    ) -> None:
        self.problem, self.stages, self.get_concavity = problem, stages, get_concavity
        self.is_unimodal = all(stage.is_unimodal and stage.kind != StageKind.UNSOLVED for stage in stages)
        self.has_closed_form = all(stage.kind != StageKind.UNSOLVED for stage in self.stages)
        score_parameters = {
            stage.parameter for stage in self.stages if stage.kind in (StageKind.ROOT, StageKind.UNSOLVED)
        }
        self.score_parameters = [parameter for parameter in problem.unknowns if parameter in score_parameters]
        self.roots = {
            s.parameter: self._shorten_formula(substitute_solutions(problem, s.solution, self.stages))
            for s in self.stages
        }
        self.hessian = LikelihoodHessian(problem, self.score_parameters, self.roots) if self.score_parameters else None
        self.clipped: dict[sp.Symbol, sp.Expr] = {}
        self.bounded: list[sp.Symbol] = []
        self.conditions: list[sp.Basic] = []
        has_closed_bound = not all(map(problem.is_open, problem.constraints)) or bool(
            score_parameters & {*problem.support_parameters}
        )
        self.has_boundary_case = not self.has_closed_form and has_closed_bound
        if self.has_closed_form and problem.constraints:
            self._apply_constraints()
        self.estimators = self.roots | self.clipped

    @cached_property
    def display_forms(self) -> dict[sp.Symbol, sp.Expr]:
        """The shortest form of each estimator, which may refer to other estimators."""
        return {stage.parameter: self.list_forms(stage)[-1] for stage in self.stages} | self.clipped

    def list_forms(self, stage: SolverStage) -> list[sp.Expr]:
        """The solution of `stage`, then in means, then with earlier solutions substituted. Long forms are omitted."""
        statistics, shortened = self.problem.statistics, self._shorten_formula(stage.solution)
        earlier = self._shorten_formula(
            substitute_solutions(self.problem, shortened, self.stages[: self.stages.index(stage)])
        )
        is_nested = any(statistics.find_sums(statistics.summands[total]) for total in statistics.find_sums(earlier))
        forms = [stage.solution] + [shortened] * (
            statistics.count_operations(shortened) < statistics.count_operations(stage.solution)
        )
        return forms + [earlier] * (
            statistics.count_operations(earlier) <= statistics.count_operations(shortened) + 3 and not is_nested
        )

    def _shorten_formula(self, value: sp.Expr) -> sp.Expr:
        in_means = self.problem.statistics.sums_to_means(value)
        if self.problem.support.joint_conditions and self.problem.statistics.find_sums(in_means):
            return value  # A ratio of counts stays in sums.
        return min(
            simplify_statistic(self.problem, in_means), in_means, value, key=self.problem.statistics.count_operations
        )

    def _apply_constraints(self) -> None:
        """Clip the roots to their closed bounds where that gives the maximum, and else state when they are it."""
        problem, statistics = self.problem, self.problem.statistics
        active = [c for c in problem.constraints if not self._is_always_met(c)]
        closed = [condition for condition in active if not problem.is_open(condition)]
        if not (self._is_triangular() and all(map(self._is_bound, closed))):
            self.conditions, self.has_boundary_case = active, bool(closed)
            return
        self.conditions = [condition for condition in active if condition not in closed]
        estimators: dict[sp.Symbol, sp.Expr] = {}
        for stage in self.stages:
            value = root = self._shorten_formula(statistics.substitute_values(stage.solution, estimators))
            for bound in (
                find_own_bounds(problem, stage.parameter) if stage.kind in (StageKind.ROOT, StageKind.MEDIAN) else ()
            ):
                if not bound.is_strict and problem.find_sign(root - bound.value) != (1 if bound.is_lower else -1):
                    value = (sp.Max if bound.is_lower else sp.Min)(value, bound.value)
            estimators[stage.parameter] = value
            if value != root or statistics.find_symbols(stage.solution) & self.clipped.keys():
                self.clipped[stage.parameter] = value
            if value != root:
                self.bounded.append(stage.parameter)
                positive = [
                    e for p, e in estimators.items() if p in problem.support_parameters and problem.find_sign(p) == 1
                ]
                radicands = (radicand for radicand in _find_radicands(root) if radicand not in positive)
                undefined = [make_inequality(radicand, 0) for radicand in radicands if problem.find_sign(radicand) != 1]
                self.conditions += undefined
                self.has_boundary_case |= bool(undefined)

    def _is_always_met(self, condition: sp.Basic) -> bool:
        kinds = {stage.kind for stage in self.stages if condition.has(stage.parameter)}
        if (
            kinds <= {StageKind.INCREASING, StageKind.DECREASING, StageKind.FLAT}
            and self._is_bound(condition)
            and not self.problem.is_open(condition)
        ):
            return True
        return self.problem.find_sign((condition.gts - condition.lts).xreplace(self.roots)) == 1

    def _is_bound(self, condition: sp.Basic) -> bool:
        """Whether `condition` bounds one parameter, which is not settled jointly with another."""
        stage, *others = (stage for stage in self.stages if condition.has(stage.parameter))
        with self.problem.assume_ranges():
            return (
                not others
                and stage.kind != StageKind.JOINT_BOUNDS
                and bool(list(find_bounds(stage.parameter, [condition])))
            )

    def _is_triangular(self) -> bool:
        """Whether each parameter peaks at a value that does not depend on those that are solved for after it."""
        symbols = self.problem.statistics.find_symbols
        pairs = itertools.combinations(self.stages, 2)
        return self.is_unimodal and not any(later.parameter in symbols(stage.solution) for stage, later in pairs)


def _find_radicands(root: sp.Expr) -> list[sp.Expr]:
    """What must be positive for `root` to be real."""
    radicals = [radical for radical in root.atoms(sp.log, sp.Pow) if not (radical.is_Pow and radical.exp.is_Integer)]
    return [radical.args[0] for radical in sorted(radicals, key=str) if radical.args[0].free_symbols]


def solve_problem(problem: LikelihoodProblem) -> MleSolution:
    get_concavity = cache(partial(prove_concavity, problem))
    stages = solve_joint_bounds(problem)
    while remaining := [p for p in problem.unknowns if p not in (stage.parameter for stage in stages)]:
        nonregular_stages = (solve_monotone(problem, p, remaining) or solve_median(problem, p) for p in remaining)
        stage = next(filter(None, nonregular_stages), None) or solve_simplest_score(
            problem, remaining, stages, get_concavity
        )
        if not stage and remaining[1:] and 0 < len(find_natural_parameters(problem)) < len(problem.unknowns):
            raise make_unidentified_error(problem, remaining[-1])
        stages += [stage] if stage else [make_unsolved_stage(problem, parameter, stages) for parameter in remaining]
    if any(
        stage.kind in (StageKind.JOINT_BOUNDS, StageKind.UNSOLVED) and stage.parameter in problem.integer_parameters
        for stage in stages
    ):
        raise WorkingsError(
            "An integer parameter can be estimated only where the likelihood is monotone in it. Remove that assumption."
        )
    return MleSolution(problem, stages, get_concavity)
