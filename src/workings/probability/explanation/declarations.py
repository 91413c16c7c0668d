"""The declarations in a working: each variable's table, family or density, the definitions, and independence."""

from collections.abc import Iterable, Iterator, Sequence

import sympy as sp

from workings.answer.steps import Prose, Step, format_list
from workings.notation.text import text
from workings.probability.explanation.context import MAX_WRITTEN_TERM_COUNT, OPEN, ExplanationContext
from workings.probability.families.declared import DeclaredVariable
from workings.probability.families.density import Density
from workings.probability.families.formulas import JointDensity
from workings.probability.families.masses import FormulaCount
from workings.probability.families.sums import SampleSum
from workings.probability.families.tables import Discrete, JointTable, merge_rows
from workings.probability.model.symbols import RandomSource, RandomSymbol
from workings.probability.model.variables import Event, RandomVariable
from workings.syntax import (
    Brackets,
    Cases,
    EllipsisNode,
    LogicalOperation,
    Node,
    QualifiedStatement,
    RoundedNumber,
    StatementList,
    Sum,
    TableNode,
    TextNode,
    equation,
    is_readable,
    make_relation,
    sympy_to_ast,
)

# A table with more columns than this is elided in the middle.
MAX_DISTRIBUTION_COLUMN_COUNT = 40


def state_givens(variable: RandomVariable) -> Iterator[Step]:
    """Yield the declarations of `variable` without their reasons, for a problem whose text introduces them."""
    context = ExplanationContext([variable])
    for symbol in context.symbols:
        for step in introduce_symbol(context, symbol):
            yield Step(step.statement, step.reason if isinstance(symbol.source, SampleSum) else "")


def describe_subject(subject: RandomVariable | Event) -> str:
    context = ExplanationContext([subject])
    if isinstance(subject, DeclaredVariable):
        return "\n".join(text(step.statement) for step in state_givens(subject) if isinstance(step.statement, Node))
    if (
        isinstance(subject, RandomVariable)
        and isinstance(subject.form, RandomSymbol)
        and isinstance(subject.form.definition, RandomVariable)
    ):
        return text(equation(context.make_source_node(subject), context.make_source_node(subject.form.definition)))
    return text(context.make_source_node(subject))


def state_assumptions(context: ExplanationContext) -> Iterator[Step]:
    """Yield the conditions, declarations and independence assumptions of the working."""
    if context.conditions:
        yield Step(Prose(t"Assume that {describe_conditions(context.conditions)}."))
    for symbol in context.symbols:
        yield from introduce_symbol(context, symbol)
    if len(context.independent_sources) > 1:
        groups = [_make_group_node(context, source) for source in context.independent_sources]
        yield Step(Prose(t"Assume that {format_list(groups)} are independent, as they were declared separately."))


def _make_group_node(context: ExplanationContext, source: RandomSource) -> Node:
    names = tuple(map(context.names.get_name, source.symbols))
    return Brackets(names) if len(names) > 1 else names[0]


def describe_conditions(conditions: Iterable[sp.Basic]) -> Prose:
    """Format `conditions` with their symbols on the left, joining two bounds on one expression into one chain."""
    integer_clauses: list[Node | str] = []
    bounds: dict[sp.Expr, dict[bool, sp.Basic]] = {}
    for condition in conditions:
        if isinstance(condition, sp.Eq):
            integer_clauses.append(Prose(t"{sympy_to_ast(condition.lhs)} is a whole number"))
            continue
        oriented = condition.reversed if condition.lhs.is_number else condition
        key = oriented.lhs if oriented.rhs.is_number else oriented
        sides, low = bounds.setdefault(key, {}), oriented.gts == oriented.lhs
        if low not in sides or (oriented.rhs >= sides[low].rhs if low else oriented.rhs <= sides[low].rhs):
            sides[low] = oriented
    return format_list(
        integer_clauses + [_make_bounds_node(sides.get(True), sides.get(False)) for sides in bounds.values()]
    )


def _make_bounds_node(low: sp.Basic | None, high: sp.Basic | None) -> Node:
    if low is None or high is None:
        return sympy_to_ast(high if low is None else low)
    first, second = ("<" if isinstance(bound, sp.Gt | sp.Lt) else "≤" for bound in (low, high))
    return make_relation(sympy_to_ast(low.rhs), first, sympy_to_ast(low.lhs)).with_link(second, sympy_to_ast(high.rhs))


def introduce_symbol(context: ExplanationContext, symbol: RandomSymbol) -> Iterator[Step]:
    """Yield the declaration of `symbol`, on its first visit only."""
    source, name = symbol.source, context.names.get_name(symbol)
    if not context.visit_once(symbol if source is None else source):
        return
    if isinstance(symbol.definition, RandomVariable):
        yield Step(equation(name, context.make_source_node(symbol.definition)), "Let")
        return
    source_context = context.copy_for_source(source)
    match source:
        case SampleSum():
            yield from _state_sample(context, source)
        case Discrete() if source.experiment:
            yield from _state_experiment(source_context, source)
        case Discrete():
            yield Step(make_mass_table(source_context, symbol, source.table), Prose(t"The distribution of {name} is"))
        case JointTable():
            names = format_list(list(map(context.names.get_name, source.symbols)))
            yield Step(make_joint_table(source_context, source), Prose(t"The joint distribution of {names} is"))
        case JointDensity():
            yield Step(
                equation(
                    context.make_function_node("f", source.symbols), _make_joint_density_node(source_context, source)
                ),
                "The joint density is",
            )
        case DeclaredVariable() if source.family:
            reason = Prose(t"Here {name} {source.convention}:") if source.convention else "Let"
            yield Step(make_relation(name, "~", source.make_distribution_node(source.decimals)), reason)
        case FormulaCount():
            domain = source_context.make_interval(source_context.names.get_value_name(symbol), *source.support) or name
            formula = QualifiedStatement(
                equation(source_context.make_mass_node([symbol]), source_context.make_formula(source.mass(symbol))),
                (domain,),
            )
            yield Step(formula, Prose(t"On the whole numbers, the distribution of {name} is"))
        case Density():
            yield make_density_step(source_context, source)


def make_density_step(context: ExplanationContext, distribution: Density) -> Step:
    formula = equation(context.make_function_node("f", distribution.symbols), make_density_node(context, distribution))
    return Step(formula, Prose(t"The density of {context.names.get_name(distribution.symbol)} is"))


def make_density_node(context: ExplanationContext, distribution: Density) -> Node:
    """A density with its ranges."""
    x = context.names.get_value_name(distribution.symbol)
    return _make_cases(
        [
            (
                context.make_formula(span[0]),
                context.make_interval(x, span[1], span[2], distribution.find_closed_bounds(span)),
            )
            for span in distribution.spans
        ]
    )


def _make_cases(cases: Sequence[tuple[Node, Node | None]]) -> Node:
    return cases[0][0] if cases[0][1] is None else Cases((*cases, (sympy_to_ast(0), None)))


def _make_joint_density_node(context: ExplanationContext, source: JointDensity) -> Node:
    cases = []
    for region in source.regions:
        ranges = [
            context.make_interval(context.names.get_value_name(x), lower, upper, OPEN)
            for x, lower, upper in region.limits
        ]
        bounds = tuple(filter(None, ranges))
        cases.append(
            (
                context.make_formula(region.density),
                LogicalOperation("and", bounds) if bounds[1:] else bounds[0] if bounds else None,
            )
        )
    return _make_cases(cases)


def make_mass_table(
    context: ExplanationContext, x: RandomSymbol, masses: dict[sp.Expr, sp.Expr], given: Event | None = None
) -> Node:
    header = (context.names.get_value_name(x), context.make_mass_node([x], given=given))
    return make_column_table(header, list(masses.items()), context)


def make_column_table(
    header: tuple[Node, ...], columns: Sequence[Sequence[sp.Expr | Node]], context: ExplanationContext
) -> Node:
    """Return a table with the entries of `columns`, elided in the middle if there are too many."""

    def format_column(column: Sequence[sp.Expr | Node]) -> list[Node]:
        return [
            c if isinstance(c, Node) else context.make_number(c) if is_readable(c) else RoundedNumber(c) for c in column
        ]

    if len(columns) > MAX_DISTRIBUTION_COLUMN_COUNT:
        columns = [*columns[:3], [EllipsisNode()] * len(header), *columns[-2:]]
    return TableNode(tuple(zip(header, *map(format_column, columns), strict=True)), row_rules=(len(header) - 1,))


def make_joint_table(context: ExplanationContext, source: JointTable) -> Node:
    """Return a grid for a dense table of two variables, and otherwise a column for each outcome."""
    symbols, masses = source.symbols, source.table
    rows, columns = (list(merge_rows((key[k : k + 1], sp.S.Zero) for key in masses)) for k in (0, 1))
    if (
        len(symbols) > 2
        or 2 * len(masses) <= len(rows) * len(columns)
        or max(len(rows), len(columns)) > MAX_WRITTEN_TERM_COUNT
    ):
        header = (*map(context.names.get_value_name, symbols), context.make_mass_node(symbols))
        return make_column_table(header, [(*key, p) for key, p in masses.items()], context)
    x, y = map(context.names.get_name, symbols)
    header_row = (context.make_mass_node(symbols), *(equation(y, context.make_number(*column)) for column in columns))
    body = (
        (
            equation(x, context.make_number(*row)),
            *(context.make_number(masses.get(row + column, 0)) for column in columns),
        )
        for row in rows
    )
    return TableNode((header_row, *body))


def _state_experiment(context: ExplanationContext, source: Discrete) -> Iterator[Step]:
    name, probabilities = context.names.get_name(source.symbol), {p for _, _, p in source.experiment}
    if len(probabilities) == 1:
        outcomes = make_column_table(
            (TextNode("Outcome"), name), [(TextNode(w), x) for w, x, _ in source.experiment], context
        )
        yield Step(outcomes, f"The {len(source.experiment)} outcomes are equally likely.")
    else:
        header = (TextNode("Outcome"), name, TextNode("Probability"))
        yield Step(
            make_column_table(header, [(TextNode(w), x, p) for w, x, p in source.experiment], context),
            "The outcomes are",
        )


def _state_sample(context: ExplanationContext, sample: SampleSum) -> Iterator[Step]:
    term_name, n = context.names.get_name(sample.term.form), context.make_number(sample.n)
    is_small = sample.n in (1, 2, 3)
    copies = StatementList(
        tuple(map(term_name.with_subscripts, range(1, sample.n + 1)))
        if is_small
        else (term_name.with_subscripts(1), EllipsisNode(), term_name.with_subscripts(text(n)))
    )
    index = context.names.choose_auxiliary("ijk")
    total = equation(
        context.names.get_name(sample.symbol), Sum(term_name.with_subscripts(text(index)), index, sympy_to_ast(1), n)
    )
    yield Step(total, Prose(t"Let {copies} be independent copies of {term_name} (an iid sample), and let"))
