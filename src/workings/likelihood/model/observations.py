"""Sample data: parsing, validation against the support, and evaluation of statistics."""

import copy
import operator
from collections import Counter
from collections.abc import Mapping
from functools import cache, cached_property
from typing import Any

import sympy as sp
from flint import arb, ctx, fmpq

from workings.answer.answer import format_summary
from workings.errors import WorkingsError
from workings.exact.balls import PRECISION_LOCK, CertifiedFunction, sympy_to_ball
from workings.exact.columns import RationalColumn
from workings.exact.rationals import flint_to_rational
from workings.inference.arguments import parse_constant
from workings.inputs.frames import parse_sample
from workings.inputs.keys import match_keys
from workings.inputs.numbers import number
from workings.likelihood.model.problem import LikelihoodProblem
from workings.likelihood.model.ranges import is_satisfied, write_range
from workings.likelihood.model.trial_points import ColumnEvaluator
from workings.notation.text import text
from workings.probability.model.conditions import use_conditions
from workings.regression.least_squares.evaluation.rows import evaluate_by_rows, sum_observations
from workings.syntax import Name, sympy_to_ast

# A non-polynomial sum with more distinct terms than this stays unexpanded.
MAX_SAMPLE_SUM_TERM_COUNT = 30


class LikelihoodData:
    """`known` maps the constants, n and each computed statistic to its value. `missing_constants` stay symbolic."""

    def __init__(self, problem: LikelihoodProblem, inputs: Mapping[Any, object]) -> None:
        self.problem, self.statistics, density = problem, problem.statistics, problem.density
        columns, n = [density.variable, *density.regressors], self.statistics.n
        values = match_keys(inputs, map(Name.from_symbol, [*columns, *density.constants, n]), ["i"])
        for x in columns:
            if Name.from_symbol(x) not in values:
                raise WorkingsError(
                    f'Give the observations of {density.format_expression(x)}, as in .at({{"{x}": [1, 2, 3]}}).'
                )
        self.columns = {x: parse_sample(values[Name.from_symbol(x)], density.format_expression(x)) for x in columns}
        self.missing_constants = [c for c in density.constants if Name.from_symbol(c) not in values]
        self.known = {
            c: parse_constant(values[Name.from_symbol(c)], density.format_expression(c))
            for c in density.constants
            if c not in self.missing_constants
        }
        self.n = len(self.columns[density.variable])
        if {*map(len, self.columns.values()), number(values.get(Name.from_symbol(n), self.n))} != {self.n}:
            raise WorkingsError(f"The column lengths and {n} must all equal {self.n}, the number of observations.")
        self.known[n] = sp.Integer(self.n)
        self._validate_support()
        self._validate_positivity()

    def evaluate_exactly(self, formula: sp.Basic) -> sp.Basic:
        """Evaluate `formula` exactly on the data. Parameters stay symbolic."""
        free_symbols = {*self.missing_constants, *self.problem.unknowns, *self.problem.density.observed}
        for symbol in formula.free_symbols - free_symbols - self.known.keys():
            self.known[symbol] = self._compute_statistic(symbol)
        return formula.xreplace(self.known)

    def bind_problem(self, problem: LikelihoodProblem) -> LikelihoodData:
        """The same data, for a problem that differs only in its parameters."""
        data = copy.copy(self)
        data.problem, data.statistics = problem, problem.statistics
        data.known = {symbol: self.known[symbol] for symbol in (*problem.density.constants, self.statistics.n)}
        return data

    def substitute_rows(self, formula: sp.Expr) -> list[sp.Expr]:
        """A formula in one observation, exactly, at each distinct row."""
        columns, formula = self.rows[0], self.evaluate_exactly(formula)
        rows = zip(*columns.values(), strict=True)
        return [formula.xreplace(dict(zip(columns, map(flint_to_rational, row), strict=True))) for row in rows]

    @cached_property
    def rows(self) -> tuple[dict[sp.Symbol, list[fmpq]], list[int]]:
        """The distinct rows, as a list for each observed symbol, and how often each row occurs."""
        counts = Counter(zip(*(column.integers.tolist() for column in self._columns_with_cases.values()), strict=True))
        pairs = zip(self._columns_with_cases.items(), zip(*counts, strict=True), strict=True)
        row_values = {x: [column.scale * value for value in values] for (x, column), values in pairs}
        return row_values, list(counts.values())

    def _compute_statistic(self, symbol: sp.Symbol) -> sp.Expr:
        statistics, x = self.statistics, self.columns[self.problem.variable]
        if symbol in statistics.summands:
            return self._compute_sum(self.evaluate_exactly(statistics.summands[symbol]))
        if symbol in statistics.means.values():
            return self.evaluate_exactly(statistics.means_to_sums(symbol))
        if symbol == statistics.median:
            ordered = sorted(x.integers.tolist())
            return flint_to_rational(x.scale * (ordered[self.n // 2] + ordered[(self.n - 1) // 2]) / 2)
        return self._extremes[symbol == statistics.maximum]

    @cached_property
    def _extremes(self) -> tuple[sp.Expr, sp.Expr]:
        x = self.columns[self.problem.variable]
        integers = x.integers.tolist()
        return flint_to_rational(x.scale * min(integers)), flint_to_rational(x.scale * max(integers))

    def _compute_sum(self, summand: sp.Expr) -> sp.Expr:
        unsigned = summand.replace(sp.Abs, sp.Id)
        if not unsigned.has(sp.Function, *self.missing_constants) and all(
            p.exp.is_Integer and p.exp > 0 for p in unsigned.atoms(sp.Pow)
        ):
            return sum_observations(evaluate_by_rows(summand, self._columns_with_cases))
        row_values, counts = self.rows
        if len(counts) > MAX_SAMPLE_SUM_TERM_COUNT and not summand.has(*self.missing_constants):
            return _make_unexpanded_sum(summand, row_values, counts)
        columns = {symbol: list(map(flint_to_rational, values)) for symbol, values in row_values.items()}
        if isinstance(summand, sp.log) and self.n <= MAX_SAMPLE_SUM_TERM_COUNT:
            return sp.log(sp.Mul(*map(sp.Pow, evaluate_by_rows(summand.args[0], columns), counts, strict=False)))
        return sp.Add(*map(sp.Mul, counts, evaluate_by_rows(summand, columns), strict=False))

    @cached_property
    def _columns_with_cases(self) -> dict[sp.Symbol, RationalColumn]:
        """The data columns, and an indicator column for each case of the formula."""
        density, columns = self.problem.density, dict(self.columns)
        for case in density.cases:
            values, indices = columns[density.variable].find_distinct()
            flags = (density.is_in_case(case, {density.variable: flint_to_rational(value)}) for value in values)
            columns[case] = RationalColumn.from_rationals(map(int, flags)).take(indices)
        return columns

    def _satisfies_conditions(self, conditions: list[sp.Basic], x: fmpq) -> bool:
        return all(
            is_satisfied(condition, {**self.known, self.problem.variable: flint_to_rational(x)})
            for condition in conditions
        )

    def _validate_support(self) -> None:
        problem, density = self.problem, self.problem.density
        for condition in (condition for condition in problem.ranges if not condition.has(*problem.unknowns)):
            regressors = [regressor for regressor in density.regressors if condition.has(regressor)]
            rows = {*zip(*(self.rows[0][regressor] for regressor in regressors), strict=True)} or {()}
            if not all(
                is_satisfied(condition, self.known | dict(zip(regressors, map(flint_to_rational, r), strict=True)))
                for r in rows
            ):
                description = self._describe_range(min(condition.free_symbols, key=str), [condition])
                raise WorkingsError(
                    f"The {'data' if regressors else 'constants'} must satisfy {description}. Give other values."
                )

        for x in self._select_observations(problem.fixed_support):
            if not self._satisfies_conditions(problem.fixed_support, x):
                support = self._describe_range(problem.variable, problem.support.conditions)
                raise self._make_observation_error(x, f"is outside the support, {support}")

    def _describe_range(self, symbol: sp.Symbol, conditions: list[sp.Basic]) -> str:
        nodes = self.problem.density.power_nodes
        with use_conditions([]):
            return ", ".join(
                map(text, write_range(symbol, conditions, lambda value: sympy_to_ast(value).substitute_nodes(nodes)))
            )

    def _validate_positivity(self) -> None:
        problem = self.problem
        domain_conditions = [
            n
            for n in problem.domain_conditions
            if n.has(*self.columns) and not n.has(*problem.unknowns, *self.missing_constants)
        ]
        if domain_conditions or problem.density.cases:
            row_values, counts = self.rows
            evaluator = ColumnEvaluator(
                {s: sympy_to_ball(v) for s, v in self.known.items()}
                | {s: list(map(arb, v)) for s, v in row_values.items()}
            )
            positives = [condition.gts for condition in domain_conditions] + [
                sp.Add(*(piece.weight for piece in problem.density.pieces))
            ]
            for formula in positives:
                for x, value in zip(
                    row_values[problem.variable], evaluator.evaluate_column(formula, len(counts)), strict=True
                ):
                    if not value > 0:
                        raise self._make_observation_error(x, "cannot occur: the formula is not positive there")

    def _select_observations(self, conditions: list[sp.Basic]) -> list[fmpq]:
        """The observations to test against `conditions`: only the minimum and maximum if those are linear."""
        x = self.problem.variable
        if all(isinstance(c, sp.Rel) and not (c.lhs - c.rhs).diff(x).has(x) for c in conditions):
            return [fmpq(end.p, end.q) for end in self._extremes] if conditions else []
        return self.columns[x].find_distinct()[0]

    def _make_observation_error(self, x: fmpq, reason: str) -> WorkingsError:
        name = self.problem.density.format_expression(self.problem.variable)
        return WorkingsError(
            f"The observation {name} = {format_summary(flint_to_rational(x))} {reason}. Check the data and the model."
        )


def _make_unexpanded_sum(summand: sp.Expr, columns: dict[sp.Symbol, list[fmpq]], counts: list[int]) -> sp.Expr:
    """A sum of more than `MAX_SAMPLE_SUM_TERM_COUNT` terms, as an exact number that evaluates to any precision."""

    @cache
    def enclose_sum(precision: int) -> arb:
        with PRECISION_LOCK, ctx.workprec(precision):
            evaluator = ColumnEvaluator({symbol: list(map(arb, values)) for symbol, values in columns.items()})
            return arb(sum(map(operator.mul, counts, evaluator.evaluate_column(summand, len(counts)), strict=True)))

    class SampleSum(CertifiedFunction):
        is_real = True

        @staticmethod
        def compute_ball(*arguments: arb) -> arb:
            return enclose_sum(max(256, 2 ** ctx.prec.bit_length()))

    return SampleSum()
