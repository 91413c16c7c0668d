"""The independence query."""

from collections.abc import Iterator

from workings.answer import Answer, Step
from workings.probability.model.symbols import are_independent
from workings.probability.model.variables import coerce_variable, ensure_named
from workings.probability.results import QueryContext
from workings.probability.solver.independence import compare_with_marginals
lazy from workings.probability.explanation.context import ExplanationContext
lazy from workings.probability.explanation.independence import explain_independence


def independent(x: object, y: object) -> Answer:
    """Whether two variables are independent. The value is True or False."""
    first, second = ensure_named(coerce_variable(x)), ensure_named(coerce_variable(y))
    query_context = QueryContext(first, second)
    if are_independent(first.form, second.form):
        return query_context.make_answer(
            True, lambda context: [Step("They have no source of randomness in common, so they are independent.")]
        )
    with query_context.collect_assumptions():
        solutions, cells = compare_with_marginals(first, second)

    def generate_steps(context: ExplanationContext) -> Iterator[Step]:
        return explain_independence(context, solutions, cells)

    return query_context.make_answer(cells[0].factorizes, generate_steps)
