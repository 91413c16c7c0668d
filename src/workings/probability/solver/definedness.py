"""Validation that a query is defined with probability 1, where SymPy's automatic cancellation would hide otherwise."""

from collections.abc import Callable, Iterator

import sympy as sp

from workings.probability.model.conditions import SeriesIndex, assume_nonzero, find_sign
from workings.probability.model.domains import DomainViolation, find_violations
from workings.probability.model.pointwise import NONSMOOTH_FUNCTIONS, UndefinedExpressionError
from workings.probability.model.symbols import RandomSymbol, SamplePoint, find_sources, is_random, resolve_definitions
from workings.probability.model.variables import (
    Comparison,
    CompoundEvent,
    Event,
    RandomVariable,
    join_events,
    substitute_event,
)
from workings.probability.solver.records import Query, QueryResult
from workings.probability.solver.rewriting import list_expressions, substitute_query

type ProbabilitySolver = Callable[[Event], QueryResult]


def validate_cancelled_operations(query: Query, find_probability: ProbabilitySolver) -> None:
    """Raise `UndefinedExpressionError` for an undefined operation that has cancelled, such as the division in N/N.

    The operations that remain in the expressions are checked where they are evaluated.
    """
    events = [event for event in (query.event, query.given) if event is not None]
    if not any(side.violations for side in (*query.variables, *(side for event in events for side in event.sides))):
        return
    conditions = [] if query.given is None else [query.given]
    usages = [(variable.violations, variable.form, conditions) for variable in query.variables]
    for event in events:
        context = [] if event is query.given else conditions
        usages += [
            (c.left.violations + c.right.violations, c.difference, guards)
            for c, guards in _iterate_comparisons(event, context)
        ]
    for violations, form, context in usages:
        remaining = find_violations(resolve_definitions(form))
        for violation in (item._replace(operand=resolve_definitions(item.operand)) for item in violations):
            if violation not in remaining:
                _validate_violation(violation, context, find_probability)


def substitute_case(query: Query, point: SamplePoint, find_probability: ProbabilitySolver) -> Query:
    """Substitute `point` into `query`, or raise `UndefinedExpressionError` if the result is undefined.

    A comparison that is undefined at `point` is dropped if the rest of the event decides the outcome, as in (N > 0) &
    (X/N > 1). An undefined function is replaced by 0 if the event has probability 0.
    """
    replacements = {symbol: RandomVariable(value) for symbol, value in point.items()}
    if not any(map(find_violations, list_expressions(query))):
        return substitute_query(query, replacements)

    def is_undefined(form: sp.Basic, context: list[Event]) -> bool:
        return any(
            _validate_violation(
                violation._replace(operand=violation.operand.xreplace(point)),
                [substitute_event(event, replacements) for event in context],
                find_probability,
            )
            for violation in find_violations(form)
        )

    event = query.event
    if event is not None:
        undefined = {
            c
            for c, context in _iterate_comparisons(event, [])
            if is_undefined(sp.Tuple(c.left.form, c.right.form), context)
        }
        event = _drop_comparisons(event, undefined)
    if is_undefined(query.function, [] if event is None else [event]):
        query = query._replace(variables=(RandomVariable(sp.S.Zero),))
    return substitute_query(query._replace(event=event), replacements)


def _validate_violation(violation: DomainViolation, context: list[Event], find_probability: ProbabilitySolver) -> bool:
    """Raise if `violation` can occur together with `context`. Return whether it is certain outside `context`."""
    operand, relation, description = violation
    if any(not isinstance(symbol, RandomSymbol | SeriesIndex) for symbol in operand.free_symbols):
        assume_nonzero(operand)
        return False
    is_atomless = all(source.continuous for source in find_sources(operand)) and not operand.has(
        *NONSMOOTH_FUNCTIONS, sp.floor
    )
    if relation == "=" and is_random(operand) and is_atomless:
        return False
    event = Comparison(RandomVariable(operand), relation, RandomVariable(sp.S.Zero))
    if not is_random(operand) and not event.make_predicate()({}):
        return False
    if find_sign(find_probability(join_events("and", [*context, event])).value) != 0:
        raise UndefinedExpressionError(description)
    return not is_random(operand)


def _iterate_comparisons(event: Event, context: list[Event]) -> Iterator[tuple[Comparison, list[Event]]]:
    """Each comparison, with events that hold whenever it affects the outcome. Those events are defined everywhere."""
    if isinstance(event, Comparison):
        yield event, context
        return
    assert isinstance(event, CompoundEvent)
    operands = event.flatten_operands(event.connective)
    guards = [operand for operand in operands if not any(side.violations for side in operand.sides)]
    for operand in operands:
        siblings = [
            guard if event.connective == "and" else guard.make_complement() for guard in guards if guard is not operand
        ]
        yield from _iterate_comparisons(operand, [*context, *siblings])


def _drop_comparisons(event: Event, comparisons: set[Comparison]) -> Event | None:
    if not isinstance(event, CompoundEvent):
        return None if event in comparisons else event
    operands = [
        remaining for operand in event.operands if (remaining := _drop_comparisons(operand, comparisons)) is not None
    ]
    if not operands:
        return None
    return ~operands[0] if event.connective == "not" else join_events(event.connective, operands)
