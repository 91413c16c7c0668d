"""The answers of this package. Their names and steps are generated lazily, on first access."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import sympy as sp

from workings.answer import Answer, Step
from workings.answer.answer import format_exact_value
from workings.answer.steps import Prose, format_list
from workings.errors import WorkingsError
from workings.probability.families.sums import require_separate
from workings.probability.invariants import UNBOUNDED, ResultBounds, validate_result
from workings.probability.model.conditions import collect_guards, use_conditions
from workings.probability.model.substitution import ParameterSubstitution
from workings.probability.model.symbols import find_sources
from workings.probability.model.variables import Event, RandomVariable, find_definitions
from workings.probability.parametric import ParameterAssignment, ParametricAnswer
from workings.syntax import Node
lazy from workings.probability.explanation.context import ExplanationContext, SuppliedFact, collect_described_symbols
lazy from workings.probability.explanation.declarations import describe_conditions, state_assumptions
lazy from workings.probability.explanation.facts import state_facts, verify_fact


class ProbabilityAnswer(ParametricAnswer):
    """An answer about random variables. `key` identifies its query, so that a later working can cite it."""

    question: QueryContext
    key: object
    _label: Callable[[ExplanationContext], Node] | None = None
    make_citation: Callable[[ExplanationContext], Node | None] | None = None

    @cached_property
    def label(self) -> Node | None:  # type: ignore[override]
        return None if self._label is None else self._label(self.question.make_explanation_context())

    def __repr__(self) -> str:
        if not isinstance(self.value, dict):
            return super().__repr__() + self._format_assumptions()
        rows = list(self.value.items())
        entries = [
            f"{format_exact_value(x)}: {format_exact_value(p)}"
            for x, p in (rows if len(rows) <= 12 else [rows[0], rows[-1]])
        ]
        return "{" + (", " if len(rows) <= 12 else ", …, ").join(entries) + "}"

    def _format_assumptions(self) -> str:
        """Format the conditions that were assumed in addition to the ranges of the parameters."""
        if not (assumed := [condition for condition in self.conditions if condition not in self.question.ranges]):
            return ""
        return f", if {describe_conditions(assumed)}"


class QueryContext:
    """The variables and events of a query, the conditions on their parameters, and the citable answers in `using`."""

    subjects: list[RandomVariable | Event]

    def __init__(self, *subjects: RandomVariable | Event | None, using: Iterable[object] | None = None) -> None:
        self.subjects = [subject for subject in subjects if subject is not None]
        sides = [
            side for subject in self.subjects for side in (subject.sides if isinstance(subject, Event) else [subject])
        ]
        sources = find_sources(*(side.form for side in sides))
        require_separate(sources)
        self.ranges = [condition for source in sources for condition in source.conditions]
        self.conditions = [*self.ranges, *_find_definition_conditions(sides)]
        self.guards: set[sp.Expr] = set()
        self._has_unproved_sign = any(source.has_unproved_sign for source in sources)
        self.points: set[Any] = set()
        self.using = [] if using is None else [using] if isinstance(using, str | Answer) else list(using)
        if invalid := [item for item in self.using if not isinstance(item, str | Answer)]:
            raise WorkingsError(
                rf'using= takes earlier answers and facts such as r"\Phi(1) = 0.8413", not {invalid[0]!r}.'
            )

    @contextmanager
    def collect_assumptions(self) -> Iterator[None]:
        """Activate `conditions` while the block solves the query, and add to them each assumption that it makes."""
        with use_conditions(self.conditions) as self.conditions, collect_guards(self.guards):
            yield

    def make_explanation_context(self) -> ExplanationContext:
        return ExplanationContext(self.subjects, self.conditions, self.points)

    def make_answer(
        self,
        value: object,
        steps: Callable[[ExplanationContext], Iterable[Step]],
        label: Callable[[ExplanationContext], Node] | None = None,
        key: object = None,
        answer_type: type[ProbabilityAnswer] = ProbabilityAnswer,
        *,
        bounds: ResultBounds = UNBOUNDED,
        recompute: Callable[[ParameterSubstitution], Answer] | None = None,
        **details: object,
    ) -> Any:
        """`value` must lie within `bounds`. `recompute` solves the query again, for `.at` at exceptional values."""
        validate_result(value, bounds)
        facts = self._verify_facts()

        def recompute_at(assignment: ParameterAssignment) -> Answer:
            assert recompute is not None
            return recompute(ParameterSubstitution(self.make_explanation_context().symbols, assignment))

        details |= {"bounds": bounds, "guards": frozenset(self.guards), "recompute": recompute and recompute_at}
        details["is_provisional"] = self._has_unproved_sign

        def generate_steps() -> list[Step]:
            context = self.make_explanation_context()
            with use_conditions(self.conditions):
                return [
                    *_explain_preamble(
                        context, [item for item in self.using if isinstance(item, ProbabilityAnswer)], facts
                    ),
                    *steps(context),
                ]

        result = answer_type(
            value, generate_steps, None, self.conditions, question=self, key=key, _label=label, **details
        )
        del vars(result)["label"]
        return result

    def _verify_facts(self) -> list[Any]:
        if not (supplied := [item for item in self.using if isinstance(item, str)]):
            return []
        with use_conditions(self.conditions):
            return [verify_fact(self.make_explanation_context(), fact) for fact in supplied]


def _find_definition_conditions(variables: Iterable[RandomVariable]) -> Iterator[sp.Basic]:
    for symbol, definition in find_definitions(*(variable.form for variable in variables)).items():
        yield from symbol.conditions
        yield from _find_definition_conditions([definition])


def assign_distinct_names(subjects: Iterable[object]) -> None:
    """Fix a distinct name for each variable in `subjects`, variables or answers, so that separate workings agree."""
    all_subjects = [
        member
        for subject in subjects
        for member in (subject.question.subjects if isinstance(subject, ProbabilityAnswer) else [subject])
    ]
    context = ExplanationContext(subject for subject in all_subjects if isinstance(subject, RandomVariable | Event))
    for symbol in context.symbols:
        symbol.name_request.name = context.names.get_name(symbol)


def _explain_preamble(
    context: ExplanationContext, earlier: list[ProbabilityAnswer], facts: list[SuppliedFact]
) -> Iterator[Step]:
    """Yield the assumptions, the supplied `facts`, and the citations of the `earlier` answers."""
    yield from state_assumptions(context)
    yield from state_facts(context, facts)
    relevant = [
        answer for answer in earlier if set(collect_described_symbols(answer.question.subjects)) <= set(context.symbols)
    ]
    cited: list[Node] = []
    for answer in relevant:
        if answer.make_citation is not None and (statement := answer.make_citation(context)) is not None:
            cited.append(statement)
            context.visit_once(answer.key)
    if cited:
        yield Step(Prose(t"From before, {format_list(cited)}."))
