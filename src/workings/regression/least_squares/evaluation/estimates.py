"""Evaluation of a derived solution on data."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import sympy as sp

from workings.algebra.semantics.shapes import is_inverse
from workings.answer import Answer, Step
from workings.errors import WorkingsError
from workings.inputs.keys import match_keys
from workings.notation.text import text
from workings.regression.fitting.sums import SAMPLE_SIZE
from workings.regression.fitting.supplied import find_supplied_matrices, verify_inverse
from workings.regression.least_squares.arguments import find_sums, is_observed
from workings.regression.least_squares.derivation import InequalityStage, MinimizeDerivation
from workings.regression.least_squares.evaluation import explanation
from workings.regression.least_squares.evaluation.matrix_evaluator import MatrixEvaluator
from workings.regression.least_squares.evaluation.rows import expand_fraction
from workings.regression.least_squares.evaluation.sample_evaluator import SampleEvaluator
from workings.regression.least_squares.evaluation.validation import (
    validate_assumptions,
    validate_defined,
    validate_precondition,
    validate_solution,
)
from workings.syntax import Name, Node, Power, StatementList, find_names, find_nodes, sympy_to_ast
lazy from workings.regression.least_squares.evaluation.bordered_system import solve_bordered
lazy from workings.regression.least_squares.quadratic_program import solve_program


class MinimizeEstimates(Answer):
    """The estimates on data. `.value` maps each item of `over` to its exact value."""

    _derivation: MinimizeDerivation
    _given: dict[Name, object]
    _sample: SampleEvaluator

    def __init__(self, derivation: MinimizeDerivation, inputs: dict[Name, object], using: object) -> None:
        objective = derivation.original
        sample = _make_sample(derivation, inputs)
        validate_assumptions(derivation, sample)
        validate_defined(derivation.defined, sample)
        program_steps = None
        if derivation.inequality_stage:
            program_steps = _solve_on_data(derivation.inequality_stage, sample)
        elif derivation.multiplier_stage and isinstance(sample, MatrixEvaluator):
            program_steps = solve_bordered(derivation, derivation.multiplier_stage, sample)
        if not program_steps:
            _evaluate_formulas(derivation, sample)
        validate_solution(derivation, sample, [] if program_steps else derivation.normal_equations)
        supplied = _verify_supplied_inverses({} if program_steps else derivation.formulas, sample, using)
        value = {key: sample.evaluate_node(objective.estimates[unknown]) for key, unknown in objective.keys.items()}
        for key in (key for key, unknown in objective.keys.items() if unknown in objective.matrices):
            value[key] = sp.ImmutableMatrix([value[key]]).applyfunc(expand_fraction)

        def build_steps() -> list[Step]:
            return list(
                program_steps() if program_steps else explanation.explain_evaluation(derivation, sample, supplied)
            )

        super().__init__(value, build_steps, _derivation=derivation, _given=inputs, _sample=sample)

    def make_given_steps(self) -> list[Step]:
        """Return the steps that list the data, for the statement of a problem."""
        return list(explanation.explain_data(self._sample))

    def at(self, values: Mapping[Any, object]) -> Answer:
        """Return the estimates with `values` for the constants that are still symbols."""
        symbols = {symbol for value in self._value.values() for symbol in value.free_symbols}
        return MinimizeEstimates(self._derivation, self._given | match_keys(values, map(Name.from_symbol, symbols)), ())


def _make_sample(derivation: MinimizeDerivation, inputs: dict[Name, object]) -> SampleEvaluator:
    """Return an evaluator for the data of the objective, the constraints and the assumptions."""
    objective = derivation.defined
    summations = find_sums(objective.original.problem)
    required = find_names(*find_sums(objective.problem))
    extra_sums = [
        replace(
            next((summation for summation in summations if name in summation.walk_tree()), summations[0]), body=name
        )
        for name in inputs
        if objective.is_observed(name) and name not in required
    ]
    context = StatementList(
        (objective.problem, *extra_sums, *(name for name in objective.used_names if name == SAMPLE_SIZE))
    )
    return (
        MatrixEvaluator(context, inputs, objective.matrices) if objective.matrices else SampleEvaluator(context, inputs)
    )


def _solve_on_data(stage: InequalityStage, sample: SampleEvaluator) -> Callable[[], Iterator[Step]] | None:
    """Solve the numeric program and return a generator function for its steps, or None if it still has symbols."""
    for precondition in stage.preconditions:
        validate_precondition(sample, precondition)
    program = stage.program.map_entries(lambda entry: sample.evaluate_node(stage.converter.sympy_to_node(entry)))
    if not program.is_numeric:
        return None
    optimum = solve_program(program)
    sample.values.update(zip(stage.objective.estimates.values(), optimum.solution.point, strict=True))
    estimates = stage.objective.original.estimates
    eliminated = {estimates[name]: value.substitute_nodes(dict(estimates)) for name, value in stage.eliminated.items()}
    for name, formula in eliminated.items():
        sample.values[name] = sample.evaluate_node(formula)
    return partial(explanation.explain_program, sample, stage, program, optimum, eliminated)


def _evaluate_formulas(derivation: MinimizeDerivation, sample: SampleEvaluator) -> None:
    """Evaluate each defined name and each estimate, and validate each precondition before its first use."""
    pending = list(derivation.preconditions)
    unevaluated = set(derivation.formulas)
    for name, formula in derivation.formulas.items():
        for precondition in [
            precondition
            for precondition in pending
            if unevaluated.isdisjoint(map(sample.get_observed_name, find_names(precondition.subject)))
        ]:
            validate_precondition(sample, precondition)
            pending.remove(precondition)
        summation = next(
            (summation for summation in find_sums(derivation.objective.formula) if is_observed(name, summation.index)),
            None,
        )
        if summation:
            sample.add_column(name, sample.evaluate_rows(formula, summation), summation)
        elif formula == sympy_to_ast(0) and name in derivation.vectors and isinstance(sample, MatrixEvaluator):
            unknown = next((b for b, estimate in derivation.original.estimates.items() if estimate == name), None)
            sample.values[name] = sp.zeros(sample.get_row_count(unknown), 1) if unknown else sp.S.Zero
        else:
            sample.values[name] = sample.evaluate_node(formula)
        unevaluated.remove(name)
    for precondition in pending:
        validate_precondition(sample, precondition)


def _verify_supplied_inverses(formulas: Mapping[Name, Node], sample: SampleEvaluator, using: object) -> bool:
    inverses = find_supplied_matrices(using)
    inverted = [node.base for formula in formulas.values() for node in find_nodes(Power, formula) if is_inverse(node)]
    for inverse in inverses:
        matrix = sample.evaluate_node(inverted[0]) if inverted else None
        if not isinstance(matrix, sp.MatrixBase):
            raise WorkingsError("using= can supply the inverse of a matrix, and this solution inverts none.")
        verify_inverse(inverse, matrix, text(inverted[0]))
    return bool(inverses)
