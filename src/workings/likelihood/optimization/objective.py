"""The log-likelihood on data in ball arithmetic, and the record of its maximum."""

import copy
import operator
from typing import NamedTuple

import sympy as sp
from flint import arb

from workings.errors import WorkingsError
from workings.exact.balls import get_midpoint, sympy_to_ball
from workings.likelihood.model.observations import LikelihoodData
from workings.likelihood.model.trial_points import ColumnEvaluator, Point

type ParameterValues = dict[sp.Symbol, sp.Expr]

PRECISION_BITS = 256
ESTIMATE_DIGITS = 20
# Log-likelihoods that differ by less than this count as equal. `ESTIMATE_DIGITS` digits resolve no less.
TIE_TOLERANCE = 2.0**-100
# The relative error of an estimate that was rounded to a Float.
ROUNDING_TOLERANCE = sp.Rational(1, 10**18)
MAX_EXACT_BOUNDARY_ROW_COUNT = 1000


class NoMaximumError(WorkingsError):
    """The likelihood does not attain its supremum on these data."""

    def __init__(self, cause: str) -> None:
        super().__init__(
            f"On these data the likelihood has no maximum inside the parameters' range: {cause}. Check the data and "
            "the model, or give a closed range with assume=."
        )


class UnprovedMaximumError(WorkingsError):
    """A maximum may exist, but none was proved to be global."""

    def __init__(self, cause: str) -> None:
        super().__init__(
            f"The global maximum of the likelihood could not be established on these data: {cause}. Fix all but one "
            "parameter, and give that one a closed range with assume=."
        )


class MaximumCandidate(NamedTuple):
    """A point that may be the maximum. If it is not `is_attained`, it approximates a limit at an open boundary."""

    values: ParameterValues
    log_likelihood: arb
    is_attained: bool = True


class GlobalMaximum(NamedTuple):
    """The global maximum. `justification` says why, or is empty for a closed form. It is the best of `candidates`."""

    values: ParameterValues
    justification: str = ""
    candidates: tuple[MaximumCandidate, ...] = ()

    @property
    def is_unique(self) -> bool:
        return len(find_best_candidates(list(self.candidates))) < 2


def find_best_candidates(candidates: list[MaximumCandidate]) -> list[MaximumCandidate]:
    """Those that no other candidate exceeds."""
    highest = max((candidate.log_likelihood.mid() for candidate in candidates), default=None)
    return [candidate for candidate in candidates if not candidate.log_likelihood + TIE_TOLERANCE < highest]


def compute_rounding_error(condition: sp.Basic, values: ParameterValues) -> sp.Expr:
    """How far from 0 the margin of `condition` may be because some of `values` are Floats."""
    rounded = (value for parameter, value in values.items() if value.is_Float and condition.has(parameter))
    return sp.Add(*(abs(to_exact(value)) for value in rounded)) * ROUNDING_TOLERANCE


def to_balls(values: ParameterValues) -> Point:
    return {parameter: sympy_to_ball(to_exact(value)) for parameter, value in values.items()}


def to_exact(value: sp.Expr) -> sp.Expr:
    return sp.Rational(value) if value.is_Float else value


def to_float(value: arb) -> sp.Float:
    return sp.Float(get_midpoint(value), ESTIMATE_DIGITS)


class LogLikelihood:
    """The sums that contain a parameter use every `stride`-th distinct row."""

    def __init__(self, data: LikelihoodData, stride: int = 1) -> None:
        self.data, self.problem = data, data.problem
        self.statistics, self.limits = self.problem.statistics, self.problem.limits
        row_values, counts = data.rows
        scale = arb(data.n) / sum(counts[::stride])
        self.weights = [scale * count for count in counts[::stride]]
        self.columns = {symbol: list(map(arb, values[::stride])) for symbol, values in row_values.items()}
        self.formula = self.statistics.sum_over_sample(self.problem.log, extracted=self.problem.unknowns)
        self.constant_statistics: Point = {}

    def relax_constraints(self) -> LogLikelihood:
        """This log-likelihood, on all of the domain of its formula."""
        relaxed = copy.copy(self)
        relaxed.limits = [limit for limit in self.limits if limit not in self.problem.constraints]
        return relaxed

    def evaluate_formulas(self, formulas: list[sp.Expr], point: Point) -> list[arb]:
        evaluator = self._make_evaluator(formulas, point)
        return [evaluator.evaluate_column(formula, 1)[0] for formula in formulas]

    def evaluate_rows(self, formula: sp.Expr, point: Point) -> list[arb]:
        """A formula in one observation, at each distinct row."""
        return self._make_evaluator([formula], point).evaluate_column(formula, len(self.weights))

    def compute_value(self, point: Point) -> arb:
        """The log-likelihood, which is NaN outside the parameters' range."""
        *margins, value = self.evaluate_formulas([*(c.gts - c.lts for c in self.limits), self.formula], point)
        return arb.nan() if any(margin < 0 for margin in margins) else value

    def compute_boundary_value(self, values: ParameterValues) -> arb:
        """The log-likelihood, where a term such as 0 log 0 may have to drop out. NaN if it is not finite."""
        (value,) = self.evaluate_formulas([self.formula], to_balls(values))
        if value.is_finite():
            return value
        known = {parameter: to_exact(value) for parameter, value in values.items()}
        if not self.statistics.find_symbols(sp.Tuple(*self.statistics.find_sums(self.formula))) & {*values}:
            exact_value = self.data.evaluate_exactly(self.formula).xreplace(known)
        elif len(self.weights) <= MAX_EXACT_BOUNDARY_ROW_COUNT:
            terms = self.data.substitute_rows(self.problem.log)
            exact_value = sp.Add(*map(sp.Mul, self.data.rows[1], terms, strict=True)).xreplace(known)
        else:
            return arb.nan()
        return arb.nan() if exact_value.has(sp.zoo, sp.nan, sp.oo, -sp.oo, sp.I) else sympy_to_ball(exact_value)

    def _make_evaluator(self, formulas: list[sp.Expr], point: Point) -> ColumnEvaluator:
        evaluator = ColumnEvaluator({**self.columns, **self.constant_statistics, **point})
        for formula in formulas:
            self._find_statistics(formula, evaluator)
        return evaluator

    def _find_statistics(self, formula: sp.Expr, evaluator: ColumnEvaluator) -> None:
        for symbol in formula.free_symbols - evaluator.known.keys():
            if (summand := self.statistics.summands.get(symbol)) is None:
                evaluator.known[symbol] = sympy_to_ball(self.data.evaluate_exactly(symbol))
            else:
                self._find_statistics(summand, evaluator)
                terms = evaluator.evaluate_column(summand, len(self.weights))
                evaluator.known[symbol] = sum(map(operator.mul, self.weights, terms, strict=True))
            if not self.statistics.find_symbols(symbol) & {*self.problem.unknowns}:
                self.constant_statistics[symbol] = evaluator.known[symbol]
