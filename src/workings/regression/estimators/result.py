"""The answer to a moment query. Its `.at` accepts data for sums, and validates all values against the model."""

from collections.abc import Iterable, Mapping, Sized
from dataclasses import dataclass, replace
from typing import Any

import sympy as sp

from workings.algebra.prover.index_ranges import get_offset
from workings.algebra.semantics.samples import get_sample_stem
from workings.algebra.to_ast import form_to_ast
from workings.answer import Answer, Step
from workings.exact.rationals import flint_to_rational
from workings.inference.arithmetic import append_computation
from workings.inputs.keys import match_keys, parse_name
from workings.inputs.numbers import number
from workings.notation.text import text
from workings.regression.estimators.feasibility import Feasibility
from workings.regression.estimators.model_algebra import ModelAlgebra
from workings.regression.estimators.requirements import ParameterAssignment, Requirement, require_nonnegative
from workings.regression.least_squares.arguments import convert_algebra_errors, find_sums, is_observed
from workings.regression.least_squares.evaluation import explanation
from workings.regression.least_squares.evaluation.sample_evaluator import SampleEvaluator
from workings.regression.least_squares.sympy_export import export_to_sympy
from workings.syntax import (
    Chain,
    Moment,
    Name,
    Node,
    Number,
    Power,
    StatementList,
    Sum,
    ast_to_sympy,
    equation,
    find_names,
    find_nodes,
    make_relation,
    sympy_to_ast,
)


@dataclass(frozen=True)
class AnswerDomain:
    """The values for which an answer is valid. `sizes` are the names of the sample sizes."""

    feasibility: Feasibility
    requirements: tuple[Requirement, ...]
    sizes: tuple[Name, ...]

    def validate_assignment(self, assignment: ParameterAssignment) -> None:
        for name in self.sizes:
            assignment.validate_size(name, assignment.evaluate_formula(name))
        with convert_algebra_errors("The model"):
            self.feasibility.validate_assignment(assignment)
        assignment.validate_requirements(self.requirements)


class MomentAnswer(Answer):
    _result: Node
    _domain: AnswerDomain
    # The values of earlier calls of `.at`.
    _assignment: ParameterAssignment

    def at(self, values: Mapping[Any, object]) -> Answer:
        """Evaluate this answer at `values`: numbers for its parameters, and lists for its observed names."""
        if (totals := self._find_totals(values)) and self.label is not None:
            return self._evaluate_on_data(values, totals, self.label)
        symbols = self._value.free_symbols.union(*(condition.free_symbols for condition in self.conditions))
        named_values = match_keys(values, map(Name.from_symbol, symbols))
        assignment = self._extend_assignment({name: number(value, text(name)) for name, value in named_values.items()})
        self._domain.validate_assignment(assignment)
        return self._wrap_answer(super().at(values), assignment)

    def _find_totals(self, values: Mapping[Any, object]) -> list[Sum]:
        """Return the sums in the result, and one for each list in `values` whose name occurs only as X̄ or X_1."""
        totals = find_sums(self._result)
        keys = [key for key in values if _is_column(values[key])] if isinstance(values, Mapping) else []
        unsummed = set(map(get_sample_stem, find_names(self._result))) - set(map(get_sample_stem, find_names(*totals)))
        stems = [stem for stem in map(parse_name, keys) if stem in unsummed]
        return totals + [Sum(stem.with_subscripts("i"), Name("i"), sympy_to_ast(1), Name("n")) for stem in stems]

    def _evaluate_on_data(self, values: Mapping[Any, object], totals: list[Sum], label: Node) -> Answer:
        indices = [total.index.letter for total in totals if total.index]
        formula = StatementList((self._result, *totals))
        names = [name for name in find_names(formula) if name.accent != "bar" and name.letter not in indices]
        sample = SampleEvaluator(formula, match_keys(values, names, indices))

        def evaluate_total(node: Node) -> sp.Expr | None:
            index = node.index if isinstance(node, Sum) else None
            observed = [name for name in find_names(node) if name != index and is_observed(name, index)]
            has_data = bool(observed) and all(name in sample.columns for name in observed)
            return sample.evaluate_node(node) if has_data or node in sample.means else None

        scalars = {name: value for name in names if (value := sample.values.get(name)) is not None}
        assignment = ParameterAssignment({**self._assignment.values, **scalars}, sample.columns, evaluate_total)
        self._domain.validate_assignment(assignment)
        rows = {name: assignment.look_up_observation(name) for name in names if name not in scalars}
        sample.values |= {name: value for name, value in rows.items() if value is not None}
        value, chain = sample.evaluate_node(self._result), equation(label, self._result)

        def generate_steps() -> list[Step]:
            stated: set[Node] = {name for name in names if name in sample.values}
            steps = [Step(step.statement, step.reason) for step in self.steps]
            for step in explanation.explain_data(sample):
                steps.append(replace(step, reason="Now let") if isinstance(step.statement, StatementList) else step)
            steps += explanation.explain_sums(sample, [self._result], stated)
            return [
                *steps,
                Step(
                    append_computation(chain, {node: sample.evaluate_node(node) for node in stated}, value), boxed=True
                ),
            ]

        return self._wrap_answer(Answer(value, generate_steps, label), assignment)

    def _extend_assignment(self, values: Mapping[Name, sp.Expr]) -> ParameterAssignment:
        earlier = self._assignment
        return ParameterAssignment({**earlier.values, **values}, earlier.columns, earlier.evaluate_total)

    def _wrap_answer(self, answer: Answer, assignment: ParameterAssignment) -> Answer:
        """Wrap `answer` so that a further `.at` is validated against the same model and `assignment`."""
        details = {"_result": sympy_to_ast(0), "_domain": self._domain, "_assignment": assignment}
        return MomentAnswer(answer.value, lambda: answer.steps, answer.label, answer.conditions, **details)

    def __repr__(self) -> str:
        return text(self._result) if find_sums(self._result) else super().__repr__()


def find_size_bounds(algebra: ModelAlgebra) -> list[Chain]:
    """Return the lower bounds above 1 on sample sizes that `algebra` has assumed."""
    minima: dict[Node, sp.Rational] = {}
    for form in algebra.facts.index_solver.size_bounds:
        offset = get_offset(form)
        subject, minimum = form_to_ast(form - offset), -flint_to_rational(offset.number)
        if minimum > minima.get(subject, 1 if isinstance(subject, Name) else -sp.oo):
            minima[subject] = minimum
    return [make_relation(subject, "≥", sympy_to_ast(minimum)) for subject, minimum in minima.items()]


def make_result(
    chain: Chain,
    steps: list[Step],
    algebra: ModelAlgebra,
    formula: Node,
    bounds: Iterable[Chain] = (),
    matrices: Mapping[Name, sp.Basic] = frozendict(),
) -> Answer:
    """Return the last side of `chain` as an answer about `formula`, valid within `bounds`."""
    context = StatementList((formula, *algebra.premises.nodes))
    requirements = [Requirement(bound, text(bound)) for bound in bounds]
    if not matrices and _is_nonnegative(chain.first) and not find_nodes(Moment, chain.last):
        requirements.append(require_nonnegative(chain.last, chain.first))
    limits = [limit for total in find_sums(context) for limit in (total.lower, total.upper) if limit]
    domain = AnswerDomain(Feasibility(algebra), tuple(requirements), (Name("n"), *find_names(*limits)))
    ParameterAssignment().validate_requirements(requirements)
    value = export_to_sympy(chain.last, Chain(context, chain.links), shapes=matrices)
    if not algebra.symbol_table.has_pi_constant:
        value = value.xreplace({sp.pi: Name("pi").symbol})
    if not algebra.symbol_table.has_euler_constant and Name("e") in find_names(chain.last):
        value = value.xreplace({sp.E: Name("e").symbol})
    conditions = map(ast_to_sympy, find_size_bounds(algebra))
    details = {"_result": chain.last, "_domain": domain, "_assignment": ParameterAssignment()}
    return MomentAnswer(value, lambda: steps, chain.first, conditions, **details)


def _is_column(value: object) -> bool:
    return isinstance(value, Sized) and not isinstance(value, str)


def _is_nonnegative(label: Node) -> bool:
    match label:
        case Moment("Var" | "SD") | Moment("E", (Power(_, Number(2)),)):
            return True
    return False
