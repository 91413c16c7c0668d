"""The working that two variables are independent, or are not."""

from collections.abc import Iterator

from workings.answer.steps import Prose, Step
from workings.probability.calculus.simplification import simplify_value
from workings.probability.explanation import distributions
from workings.probability.explanation.context import MAX_WRITTEN_TERM_COUNT, ExplanationContext
from workings.probability.explanation.moments import explain_result
from workings.probability.solver.independence import JointCell
from workings.probability.solver.records import DistributionResult
from workings.syntax import Chain, Node, equation, make_relation


def explain_independence(
    context: ExplanationContext, solutions: list[DistributionResult], cells: list[JointCell]
) -> Iterator[Step]:
    for solution in solutions:
        yield from distributions.explain_distribution(context, explain_result, solution)
    names = [context.make_source_node(solution.subject) for solution in solutions]
    continuous = solutions[0].distribution.continuous
    if not cells[0].factorizes:
        (cell,) = cells
        joint, product = _make_comparison_sides(context, solutions, cell)
        yield Step(
            equation(joint, context.make_number(cell.joint)),
            "Compare the joint distribution with the product of the marginals at one point.",
        )
        yield Step(product)
        yield Step(
            make_relation(joint, "≠", product.first),
            Prose(t"So {names[0]} and {names[1]} are not independent:"),
            boxed=True,
        )
        return
    reason = "Compare the joint distribution with the product of the marginals."
    for cell in [] if continuous and cells[1:] else cells[:MAX_WRITTEN_TERM_COUNT]:
        joint, product = _make_comparison_sides(context, solutions, cell)
        chain = product.with_equality(joint)
        yield Step(chain, Prose(t"{reason} Inside the support,") if continuous else reason)
        reason = ""
    yield Step(Prose(t"They agree everywhere, so {names[0]} and {names[1]} are independent."))


def _make_comparison_sides(
    context: ExplanationContext, solutions: list[DistributionResult], cell: JointCell
) -> tuple[Node, Chain]:
    """The joint probability or density, and the product of the marginals with its value."""
    symbols = [solution.subject.form for solution in solutions]
    if solutions[0].distribution.continuous:
        at = dict(
            zip((solution.subject.expr for solution in solutions), map(context.make_formula, cell.point), strict=True)
        )
        declared = solutions[0].subject.expr.source.symbols
        joint = context.make_function_node("f", declared, *(at[symbol] for symbol in declared))
        first, second = (context.make_function_node("f", [symbol], x) for symbol, x in at.items())
    else:
        point = dict(zip(symbols, cell.point, strict=True))
        joint, first, second = (
            context.make_mass_node(symbols, point),
            context.make_mass_node(symbols[:1], point),
            context.make_mass_node(symbols[1:], point),
        )
    f, g = cell.marginals
    return joint, equation(
        first * second, context.make_formula(f) * context.make_formula(g), context.make_formula(simplify_value(f * g))
    )
