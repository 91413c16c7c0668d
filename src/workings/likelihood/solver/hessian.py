"""The second derivatives at the maximum, and the Fisher information."""

import itertools
import math
from functools import cached_property, partial

import sympy as sp

from workings.errors import WorkingsError
from workings.likelihood.model.problem import LikelihoodProblem
from workings.likelihood.model.ranges import find_bounds, find_finite_sets
from workings.likelihood.solver.simplification import factor_exponentials, simplify_statistic
from workings.limits import MAX_SOLVER_CALL_COUNT
from workings.probability import Continuous, E
from workings.probability.calculus.budget import try_within_budget
from workings.probability.model.conditions import make_inequality

MAX_MINOR_OPERATION_COUNT = 150


class LikelihoodHessian:
    """The Hessian in `parameters`, which are those that score equations determine."""

    def __init__(
        self, problem: LikelihoodProblem, parameters: list[sp.Symbol], roots: dict[sp.Symbol, sp.Expr]
    ) -> None:
        self.problem, self.statistics, self.parameters, self.roots = problem, problem.statistics, parameters, roots
        self.terms = sp.ImmutableMatrix([[problem.differentiate_log(a, b) for b in parameters] for a in parameters])
        self.matrix = self.terms.applyfunc(self.statistics.sum_over_sample)

    @cached_property
    def stationary_sums(self) -> dict[sp.Dummy, sp.Expr]:
        """The values of the sample sums where the scores are 0. The scores are linear in those sums."""
        scores = [self._sum_over_sample(self.problem.differentiate_log(parameter)) for parameter in self.parameters]
        totals = [total for total in self._find_random_sums(sp.Tuple(*scores)) if not self._has_parameter(total)]
        if not totals or any(map(self._has_parameter, self.statistics.find_sums(sp.Tuple(*scores)))):
            return {}
        (values,) = try_within_budget(lambda: list(sp.linsolve(scores, totals)), MAX_SOLVER_CALL_COUNT) or [totals]
        return {total: value for total, value in zip(totals, values, strict=True) if value != total}

    @cached_property
    def at_root(self) -> sp.ImmutableMatrix:
        return self.terms.applyfunc(lambda term: self._substitute_sums(term, self.stationary_sums))

    @cached_property
    def is_concave(self) -> bool:
        """Whether there is one parameter, and every term of the second derivative is negative everywhere."""
        terms = sp.Add.make_args(factor_exponentials(self.terms[0, 0]))
        return len(self.parameters) == 1 and all(self.problem.find_sign(term) == -1 for term in terms)

    @cached_property
    def unproved_minors(self) -> list[sp.Expr] | None:
        """The signed minors that must be positive and are not proved so. None if over the call budget.

        The leading principal minors of the Hessian at a maximum alternate in sign, starting below 0.
        """
        if self.is_concave:
            return []
        minors = []
        for size in range(1, len(self.parameters) + 1):
            minor = try_within_budget(
                partial(self.at_root[:size, :size].det, method="berkowitz"), MAX_SOLVER_CALL_COUNT
            )
            if minor is None or sp.count_ops(minor) > MAX_MINOR_OPERATION_COUNT:
                return None
            if self.find_sign_at_root(value := (-1) ** size * simplify_statistic(self.problem, minor)) != 1:
                minors.append(value)
        return minors

    def find_sign_at_root(self, value: sp.Expr) -> int | None:
        """The sign of `value`. The roots are substituted into each factor whose sign is otherwise unknown."""
        sides = [
            self.problem.find_sign(factor)
            or self.problem.find_sign(self.statistics.means_to_sums(factor.xreplace(self.roots)))
            for factor in sp.Mul.make_args(value)
        ]
        return math.prod(side or 0 for side in sides) or None

    @cached_property
    def means_by_score(self) -> dict[sp.Dummy, sp.Expr] | None:
        """The expected values of the sums in the Hessian, if they follow from the scores' having mean 0."""
        if all(
            total in self.stationary_sums and not self._find_random_sums(self.stationary_sums[total])
            for total in self._required_sums
        ):
            return {
                total: simplify_statistic(self.problem, self.stationary_sums[total]) for total in self._required_sums
            }
        return None

    @cached_property
    def means(self) -> dict[sp.Dummy, sp.Expr] | None:
        """`means_by_score`, or else the expected values by summation or integration."""
        if self.means_by_score is not None:
            return self.means_by_score
        expectations = {
            total: compute_expectation(self.problem, self.statistics.summands[total]) for total in self._required_sums
        }
        return (
            None
            if None in expectations.values()
            else {
                total: simplify_statistic(self.problem, self.statistics.n * mean)
                for total, mean in expectations.items()
            }
        )

    @cached_property
    def information(self) -> sp.ImmutableMatrix | None:
        """Minus the expected Hessian of the sample. It requires a normalizable density with a fixed support."""
        problem = self.problem
        if (
            problem.moving_support
            or self.parameters != problem.unknowns
            or not problem.support.total
            or self.means is None
        ):
            return None
        matrix = self.terms.applyfunc(lambda term: self._substitute_sums(-term, self.means or {}))
        if any(problem.find_sign(entry) == -1 for entry in matrix.diagonal()):
            raise WorkingsError("The Fisher information is negative, so the formula is no density. Check its support.")
        return matrix

    @cached_property
    def _required_sums(self) -> list[sp.Dummy]:
        return self._find_random_sums(self.terms.applyfunc(self._sum_over_sample))

    def _substitute_sums(self, term: sp.Expr, totals: dict[sp.Dummy, sp.Expr]) -> sp.Expr:
        return simplify_statistic(self.problem, self._sum_over_sample(factor_exponentials(term)).xreplace(totals))

    def _sum_over_sample(self, term: sp.Expr) -> sp.Expr:
        return self.statistics.sum_over_sample(term, extracted=self.parameters)

    def _find_random_sums(self, value: sp.Basic) -> list[sp.Dummy]:
        density = self.problem.density
        random = {*density.observed} if self.problem.support.joint_conditions else {density.variable, *density.cases}
        return [total for total in self.statistics.find_sums(value) if self.statistics.find_symbols(total) & random]

    def _has_parameter(self, total: sp.Dummy) -> bool:
        return bool(self.statistics.find_symbols(total) & {*self.parameters})


def compute_expectation(problem: LikelihoodProblem, value: sp.Expr) -> sp.Expr | None:
    """The expectation of `value` for one observation: over a finite support, or of a polynomial. Else None."""
    density, x, support = problem.density, problem.variable, problem.support
    if support.joint_conditions:
        columns, sets = zip(*(c.args for c in (*support.conditions, *support.joint_conditions)), strict=True)
        outcomes = (dict(zip(columns, row, strict=True)) for row in itertools.product(*sets))
        return sp.Add(*((value * density.value).xreplace(outcome) for outcome in outcomes))
    if density.regressors or support.total != 1:
        return None
    if support_sets := find_finite_sets(support.conditions):
        cases = (
            {x: k} | {c: sp.Integer(density.is_in_case(c, {x: k})) for c in density.cases} for k in support_sets[0]
        )
        return sp.Add(*((value * density.value).xreplace(case) for case in cases))
    if support.is_discrete or not value.is_polynomial(x):
        return None

    def integrate_region(restricted: LikelihoodProblem) -> sp.Expr:
        endpoints = {bound.is_lower: bound.value for bound in find_bounds(x, support.conditions)}
        sides = {symbol: restricted.find_sign(symbol) for symbol in density.value.free_symbols - {x}}
        dummies = {symbol: sp.Dummy(positive=True) for symbol, side in sides.items() if side}
        signed = {symbol: sides[symbol] * dummy for symbol, dummy in dummies.items()}
        limits = endpoints.get(True, -sp.oo), endpoints.get(False, sp.oo)
        variable = Continuous(density.value.xreplace(signed), support=limits, variable=x)
        mean = E(value.xreplace({**signed, x: sp.sympify(variable)})).value
        return mean.xreplace({dummy: sides[symbol] * symbol for symbol, dummy in dummies.items()})

    regions = [problem]
    for factor in problem.nonzero_factors:
        regions = [region.add_condition(make_inequality(side * factor, 0)) for region in regions for side in (1, -1)]
    mean, *others = (
        try_within_budget(partial(integrate_region, region), 2 * MAX_SOLVER_CALL_COUNT) for region in regions
    )
    is_found = mean is not None and not mean.has(sp.Integral, sp.oo, -sp.oo) and all(o == mean for o in others)
    return mean if is_found else None
