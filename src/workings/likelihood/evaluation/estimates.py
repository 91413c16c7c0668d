"""The estimates on data, with their working."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import sympy as sp

from workings.answer import Answer, Step
from workings.inference.arithmetic import (
    OPERAND_DIGITS,
    append_computation,
    append_result,
    make_given_step,
    make_operand,
)
from workings.inference.samples import MAX_LISTED_OBSERVATION_COUNT
from workings.likelihood.evaluation.figure import MAX_PLOTTED_LIKELIHOOD_ROW_COUNT, plot_likelihood
from workings.likelihood.explanation.notation import LikelihoodNotation
from workings.likelihood.explanation.steps import introduce_steps
from workings.likelihood.model.observations import LikelihoodData
from workings.likelihood.optimization.closed_form import find_active_ranges
from workings.likelihood.optimization.maximum import find_maximum
from workings.likelihood.optimization.objective import GlobalMaximum, ParameterValues, to_exact, to_float
from workings.likelihood.solver.solution import MleSolution
from workings.notation.text import text
from workings.syntax import Chain, Node, RoundedNumber, TableNode, equation

MAX_SHOWN_PEAK_COUNT = 8


class MleEstimates(Answer):
    """Exact values, or Floats of 20 digits where there is no closed form."""

    _data: LikelihoodData

    def make_given_steps(self) -> Iterable[Step]:
        return _explain_data_table(self._data)

    def __repr__(self) -> str:
        write = LikelihoodNotation(self._data.problem)
        pairs = zip(self._data.problem.unknowns, self.value.values(), strict=True)
        return ",  ".join(text(append_result(Chain(write(p, hats=True)), to_exact(value), False)) for p, value in pairs)


def evaluate_estimator(
    solution: MleSolution, inputs: Mapping[Any, object], derivation: Callable[[], Iterable[Step]] | None
) -> Answer:
    data = LikelihoodData(solution.problem, inputs)
    maximum = find_maximum(solution, data)
    values = maximum.values

    def generate_steps() -> Iterator[Step]:
        is_on_boundary = bool(find_active_ranges(solution, data, values))
        yield from (Step(step.statement, step.reason) for step in (derivation() if derivation else ()))
        yield from _explain_data(solution, data)
        yield from (
            _explain_search(solution, maximum, is_on_boundary)
            if maximum.justification
            else _explain_closed_form(solution, data, values)
        )
        if is_on_boundary:
            yield Step(
                "That lies on the edge of the range, where the score need not be 0. The likelihood rises all the way "
                "to it, and is greatest there."
            )
        if len(values) == 1 and not data.missing_constants and len(data.rows[1]) <= MAX_PLOTTED_LIKELIHOOD_ROW_COUNT:
            yield Step(plot_likelihood(solution, data, values))

    export = solution.problem.statistics.export_expression
    value = {
        key: export(values[parameter]) if data.missing_constants else values[parameter]
        for key, parameter in solution.problem.density.parameters.items()
    }
    return MleEstimates(value, generate_steps, _data=data)


def _explain_data_table(data: LikelihoodData) -> Iterator[Step]:
    if data.n <= MAX_LISTED_OBSERVATION_COUNT:
        write = LikelihoodNotation(data.problem)
        yield Step(
            TableNode(tuple((write(x), *map(make_operand, column)) for x, column in data.columns.items()), row_rules=())
        )


def _explain_data(solution: MleSolution, data: LikelihoodData) -> Iterator[Step]:
    write, statistics = LikelihoodNotation(solution.problem), solution.problem.statistics
    yield from (Step(step.statement, "The data are") for step in _explain_data_table(data))
    used = set().union(
        *(formula.free_symbols for formula in solution.display_forms.values() if solution.has_closed_form)
    )
    statistic_symbols = [
        symbol for symbol in used if not statistics.find_symbols(symbol) & {*solution.problem.unknowns}
    ]
    symbols = [
        statistics.n,
        *solution.problem.density.constants,
        *sorted(statistic_symbols, key=lambda s: (s.is_Dummy, str(s))),
    ]
    yield make_given_step(
        {write(s): data.evaluate_exactly(s) for s in symbols if s not in data.missing_constants}, "For these data,"
    )


def _explain_closed_form(solution: MleSolution, data: LikelihoodData, values: ParameterValues) -> Iterator[Step]:
    write, statistics = LikelihoodNotation(solution.problem), solution.problem.statistics

    def write_estimate(parameter: sp.Symbol) -> Chain:
        formula = solution.display_forms[parameter]
        statistic_values = {
            write(s, hats=True): data.evaluate_exactly(statistics.substitute_values(s, values))
            for s in formula.free_symbols
        }
        chain = equation(write.write_estimator(parameter, parameter in solution.clipped), write(formula, hats=True))
        return append_computation(chain, statistic_values, values[parameter])

    in_order = sorted(values, key=lambda p: len(statistics.find_symbols(solution.display_forms[p]) & {*values}))
    return introduce_steps("Put these into the estimator:", map(write_estimate, in_order), boxed=True)


def _explain_search(solution: MleSolution, maximum: GlobalMaximum, is_on_boundary: bool) -> Iterator[Step]:
    """An estimate on the boundary is written θ̃, since θ̂ is the root of the score."""
    write, unknowns = LikelihoodNotation(solution.problem), solution.problem.unknowns
    yield Step(maximum.justification)
    reason = "The maximum is at"
    if len(maximum.candidates) > 1:
        ranked = sorted(maximum.candidates, key=lambda candidate: -candidate.log_likelihood.mid())
        rows = [
            (*(_write_cell(candidate.values[p]) for p in unknowns), _write_cell(to_float(candidate.log_likelihood)))
            for candidate in ranked[:MAX_SHOWN_PEAK_COUNT]
        ]
        subject = "them" if len(rows) == len(ranked) else "the highest of them"
        yield Step(TableNode(((*map(write, unknowns), write.log_likelihood), *rows)), f"Compare {subject}:")
        reason = "The highest is" if maximum.is_unique else "The maximum is not unique. One point that attains it is"
    chains = (
        append_result(Chain(write.write_estimator(p, is_on_boundary)), to_exact(maximum.values[p])) for p in unknowns
    )
    yield from introduce_steps(reason, chains, boxed=True)


def _write_cell(value: sp.Expr) -> Node:
    return RoundedNumber(to_exact(value), OPERAND_DIGITS) if value.is_Float else make_operand(value)
