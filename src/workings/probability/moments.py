"""Probabilities and moments: P, E, Var, SD, Cov and Corr."""

from collections.abc import Iterable, Iterator

import sympy as sp

from workings.answer import Answer, Step
from workings.errors import LimitError, WorkingsError
from workings.limits import MAX_CONDITION_VALUE_COUNT
from workings.notation.text import text
from workings.probability.calculus.integrals import DivergenceError, NoClosedFormError
from workings.probability.families.formulas import JointDensity
from workings.probability.invariants import OPERATOR_BOUNDS
from workings.probability.model import variables
from workings.probability.model.substitution import ParameterSubstitution
from workings.probability.model.variables import RandomVariable, coerce_variable, ensure_named
from workings.probability.results import QueryContext
from workings.probability.solver.distributions import derive_distribution
from workings.probability.solver.enumeration import get_masses
from workings.probability.solver.queries import solve_query
from workings.probability.solver.records import Query
from workings.syntax import Chain, Node
lazy from workings.probability.explanation.context import ExplanationContext
lazy from workings.probability.explanation.moments import explain_result

type Using = Iterable[object] | None


def P(event: object, *, given: object = None, using: Using = None) -> Answer:
    """The probability of an event."""
    return _answer_operator("P", (), event, given, using)


def E(x: object, *, given: object = None, using: Using = None) -> Answer:
    """The expectation. If `given` is a variable rather than an event, it is a function of that variable's value."""
    return _answer_operator("E", (x,), None, given, using)


def Var(x: object, *, given: object = None, using: Using = None) -> Answer:
    """The variance."""
    return _answer_operator("Var", (x,), None, given, using)


def SD(x: object, *, given: object = None, using: Using = None) -> Answer:
    """The standard deviation."""
    return _answer_operator("SD", (x,), None, given, using)


def Cov(x: object, y: object, *, given: object = None, using: Using = None) -> Answer:
    """The covariance."""
    return _answer_operator("Cov", (x, y), None, given, using)


def Corr(x: object, y: object, *, given: object = None, using: Using = None) -> Answer:
    """The correlation."""
    return _answer_operator("Corr", (x, y), None, given, using)


def _answer_operator(
    operator: str, arguments: tuple[object, ...], event: object, given: object, using: Using
) -> Answer:
    query = Query(
        operator, tuple(map(coerce_variable, arguments)), variables.coerce_event(event) if operator == "P" else None
    )
    if isinstance(given, RandomVariable):
        return _answer_by_value(query, given, using)
    return answer_query(query._replace(given=variables.coerce_condition(given)), using)


def answer_query(query: Query, using: Using = None, points: Iterable[sp.Symbol] = ()) -> Answer:
    query_context = QueryContext(*query.variables, query.event, query.given, using=using)
    query_context.points = set(points)
    try:
        with query_context.collect_assumptions():
            result = solve_query(query)
    except (DivergenceError, NoClosedFormError) as error:
        verdict = "does not exist" if isinstance(error, DivergenceError) else "cannot be found"
        raise WorkingsError(
            f"{text(query_context.make_explanation_context().make_label(query))} {verdict}. {error}"
        ) from None

    def generate_steps(context: ExplanationContext) -> Iterator[Step]:
        return explain_result(context, result, boxed=True)

    def make_citation(context: ExplanationContext) -> Node:
        chain = context.conclude_chain(Chain(context.make_label(query)), result.value)
        return Chain(chain.first, chain.links[:1])

    def recompute_answer(substitution: ParameterSubstitution) -> Answer:
        events = map(substitution.apply_to_event, (query.event, query.given))
        return answer_query(Query(query.operator, tuple(map(substitution.apply_to_variable, query.variables)), *events))

    return query_context.make_answer(
        result.value,
        generate_steps,
        lambda context: context.make_label(query),
        query.key,
        bounds=OPERATOR_BOUNDS[query.operator],
        recompute=recompute_answer,
        make_citation=make_citation,
    )


def _answer_by_value(query: Query, given: RandomVariable, using: Using) -> Answer:
    """Answer `query` for each value of `given`: as a formula in that value for a density, and otherwise as a dict."""
    query_context = QueryContext(*query.variables, query.event, given, using=using)
    if given.expr.is_Symbol and isinstance(given.expr.source, JointDensity):
        letter = query_context.make_explanation_context().names.get_value_name(given.expr).symbol
        return answer_query(query._replace(given=given == letter), using, points={letter})
    with query_context.collect_assumptions():
        distribution = derive_distribution(ensure_named(given)).distribution
        if distribution.size is None:
            raise WorkingsError("given= takes an event, or a variable that has a table or a joint density.")
        if distribution.size > MAX_CONDITION_VALUE_COUNT:
            raise LimitError(
                f"A variable in given= can have at most {MAX_CONDITION_VALUE_COUNT} values. Give an event instead."
            )
        results = {x: solve_query(query._replace(given=given == RandomVariable(x))) for x in get_masses(distribution)}

    def generate_steps(context: ExplanationContext) -> Iterator[Step]:
        for result in results.values():
            yield from explain_result(context, result, boxed=True)

    return query_context.make_answer(
        {x: result.value for x, result in results.items()}, generate_steps, bounds=OPERATOR_BOUNDS[query.operator]
    )
