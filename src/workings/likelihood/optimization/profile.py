"""The log-likelihood as a function of one parameter, with the others at their conditional maxima."""

import itertools
from functools import cached_property, partial

import sympy as sp
from flint import arb

from workings.exact.balls import compute_sign, sympy_to_ball
from workings.likelihood.model.ranges import find_bounds
from workings.likelihood.optimization.objective import (
    LogLikelihood,
    MaximumCandidate,
    ParameterValues,
    UnprovedMaximumError,
    to_exact,
    to_float,
)
from workings.likelihood.solver.solution import MleSolution
from workings.likelihood.solver.stages import substitute_solutions
from workings.limits import MAX_SOLVED_ROW_COUNT
from workings.probability.calculus.budget import try_within_budget
from workings.probability.calculus.roots import find_zeros
from workings.probability.model.conditions import make_inequality

# The limit at an open endpoint is approximated this near to it.
LIMIT_DISTANCE = sp.Rational(1, 2**110)


class ProfileLikelihood:
    """`value`, `score` and `curvature` are formulas in `parameter` and in sums over the sample.

    Constraints on the other parameters are relaxed, so the maximum of the profile must be checked against them.
    """

    def __init__(self, solution: MleSolution, objective: LogLikelihood) -> None:
        parameter = solution.stages[-1].parameter
        self.objective, self.parameter, self.problem = objective, parameter, solution.problem
        statistics, data = self.problem.statistics, objective.data
        self.others = find_conditional_maxima(solution)
        self.roots = self.others | {parameter: parameter}
        self.value = statistics.substitute_values(objective.formula, self.others)
        self.score = statistics.substitute_values(
            statistics.sum_over_sample(self.problem.differentiate_log(parameter)), self.others
        )
        limits = [limit for limit in self.problem.limits if not limit.has(*self.others)]
        self.margins = [(data.evaluate_exactly(limit.gts - limit.lts), self.problem.is_open(limit)) for limit in limits]
        factors = [factor for factor in self.problem.unresolved_factors if not factor.has(*self.others)]
        self.margins += [(margin, False) for factor in factors for margin in self._substitute_rows(factor)]

    @cached_property
    def curvature(self) -> sp.Expr:
        return self.problem.statistics.differentiate_sums(self.score, self.parameter)

    @cached_property
    def scaled_scores(self) -> list[tuple[sp.Expr, bool]]:
        """The score over the power of the parameter that dominates it near 0, and near ∞. Also whether that is odd.

        Intervals that reach 0 or ∞ can show the sign of these, where the terms of the score itself cancel.
        """
        statistics, symbol = self.problem.statistics, sp.Dummy(real=True)
        term = statistics.substitute_values(self.problem.differentiate_log(self.parameter), self.others)
        scaled = []
        for exponent in (1, -1):
            if product := try_within_budget(partial(sp.factor, term.xreplace({self.parameter: symbol**exponent}))):
                powers = [factor for factor in sp.Mul.make_args(product) if factor.as_base_exp()[0] == symbol]
                if len(powers) == 1 and (power := powers[0].as_base_exp()[1]).is_Rational:
                    body = (product / powers[0]).xreplace({symbol: self.parameter**exponent})
                    scaled.append((statistics.intern_sum(body), bool(power.is_odd)))
        return scaled

    @cached_property
    def breakpoints(self) -> list[sp.Expr]:
        """In order, -∞, every value at which a condition may change or the formula may be singular, and ∞."""
        singular = [f for f in self.problem.find_singular_factors(self.problem.log) if f.has(self.parameter)]
        if any(factor.has(*self.others) for factor in singular):
            raise UnprovedMaximumError("the log-likelihood has singularities that involve several parameters")
        expressions = [margin for margin, _ in self.margins]
        expressions += [row for factor in singular for row in self._substitute_rows(factor)]
        values = []
        for operand in {operand for expression in expressions for operand in sp.fraction(sp.together(expression))}:
            roots = try_within_budget(partial(self._find_roots, operand))
            if roots is None:
                raise UnprovedMaximumError("the boundary of the parameter space has no closed form")
            values += [root for root in roots if root.is_real is not False and sympy_to_ball(root).is_finite()]
        return [-sp.oo, *sort_distinct(values), sp.oo]

    def _find_roots(self, expression: sp.Expr) -> list[sp.Expr] | None:
        """The roots of `expression`. For a periodic one, only those between the bounds of the parameter."""
        if not expression.has(sp.sin, sp.cos):
            return find_zeros(sp.factor(expression), self.parameter)
        ends = list(find_bounds(self.parameter, [make_inequality(margin, 0) for margin, _ in self.margins]))
        lower = sp.Max(-sp.oo, *(end.value for end in ends if end.is_lower))
        upper = sp.Min(sp.oo, *(end.value for end in ends if not end.is_lower))
        roots = sp.solveset(expression, self.parameter, sp.Interval(lower, upper))
        return list(roots) if isinstance(roots, sp.FiniteSet) or roots is sp.EmptySet else None

    def find_intervals(self) -> list[tuple[sp.Expr, sp.Expr]]:
        """The open intervals of the parameter space on which the profile is smooth."""
        pairs = itertools.pairwise(self.breakpoints)
        return [pair for pair in pairs if self.is_feasible(pick_interior_point(*pair))]

    def is_feasible(self, value: sp.Expr) -> bool:
        for margin, is_open in self.margins:
            at_value = margin.xreplace({self.parameter: value})
            if at_value.has(sp.zoo, sp.nan, sp.I) or compute_sign(at_value) < is_open:
                return False
        return True

    def evaluate_formula(self, formula: sp.Expr, value: arb) -> arb:
        return self.objective.evaluate_formulas([formula], {self.parameter: value})[0]

    def make_candidate(self, value: sp.Expr | arb) -> MaximumCandidate | None:
        """The point where the parameter has `value`. None if it is infeasible, or the likelihood is 0 or ∞."""
        if isinstance(value, arb):
            estimates = self.objective.evaluate_formulas(list(self.roots.values()), {self.parameter: value})
            values = dict(zip(self.roots, map(to_float, estimates), strict=True)) | self._get_constant_roots()
            log_likelihood = self.evaluate_formula(self.value, value)
        elif value.is_finite and self.is_feasible(value):
            values = self._compute_exact_values(value)
            is_real = not sp.Tuple(*values.values()).has(sp.zoo, sp.nan, sp.I)
            log_likelihood = self.objective.compute_boundary_value(values) if is_real else arb.nan()
        else:
            return None
        return MaximumCandidate(values, log_likelihood) if log_likelihood.is_finite() else None

    def approximate_limit(self, endpoint: sp.Expr, side: int) -> MaximumCandidate:
        """The supremum towards an `endpoint` that is not attained, which is the upper one if `side` is 1."""
        near = side / LIMIT_DISTANCE if endpoint.is_infinite else endpoint - side * LIMIT_DISTANCE
        return MaximumCandidate(
            {self.parameter: endpoint}, self.evaluate_formula(self.value, sympy_to_ball(near)), is_attained=False
        )

    def _compute_exact_values(self, value: sp.Expr) -> ParameterValues:
        substituted = self.problem.statistics.substitute_values
        known = {self.parameter: to_exact(value)}
        return {
            symbol: self.objective.data.evaluate_exactly(substituted(root, known))
            for symbol, root in self.roots.items()
        }

    def _get_constant_roots(self) -> ParameterValues:
        symbols, data = self.problem.statistics.find_symbols, self.objective.data
        return {
            other: data.evaluate_exactly(root)
            for other, root in self.others.items()
            if self.parameter not in symbols(root)
        }

    def _substitute_rows(self, expression: sp.Expr) -> list[sp.Expr]:
        data = self.objective.data
        if not expression.has(*self.problem.density.observed):
            return [data.evaluate_exactly(expression)]
        if len(data.rows[1]) > MAX_SOLVED_ROW_COUNT:
            raise UnprovedMaximumError(
                f"the range of the parameter depends on each of more than {MAX_SOLVED_ROW_COUNT} distinct observations"
            )
        return data.substitute_rows(expression)


def find_conditional_maxima(solution: MleSolution) -> ParameterValues:
    """Each parameter but the one that is solved for last, as a function of that one."""
    stages = solution.stages[:-1]
    return {stage.parameter: substitute_solutions(solution.problem, stage.solution, stages) for stage in stages}


def sort_distinct(values: list[sp.Expr]) -> list[sp.Expr]:
    ordered = sorted(values, key=lambda value: (sympy_to_ball(value).mid(), sp.count_ops(value)))
    pairs = itertools.pairwise([None, *ordered])
    return [
        value
        for previous, value in pairs
        if previous is None or not sympy_to_ball(previous).overlaps(sympy_to_ball(value))
    ]


def pick_interior_point(lower: sp.Expr, upper: sp.Expr) -> sp.Expr:
    if lower.is_infinite:
        return sp.S.One if upper.is_infinite else upper - 1
    return lower + 1 if upper.is_infinite else (lower + upper) / 2
