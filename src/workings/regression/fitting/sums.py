"""The steps that evaluate sums and means on data, with their tables."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

import sympy as sp

from workings.answer import Prose, Step
from workings.exact.columns import RationalColumn
from workings.inference.arithmetic import OPERAND_DIGITS
from workings.regression.fitting.number_format import (
    MAX_PRINTED_DATA_ROWS,
    ExactValue,
    make_rounded_chain,
    make_uniform_cells,
    make_value_chain,
    select_printed_rows,
    value_to_node,
)
from workings.syntax import (
    Add,
    EllipsisNode,
    Name,
    Node,
    RoundedNumber,
    StatementList,
    Sum,
    TableNode,
    ast_to_sympy,
    equation,
    make_sum,
    sympy_to_ast,
)

ROW_INDEX, SAMPLE_SIZE = Name("i"), Name("n")
# A mean is written as a sum of its terms if it has at most this many.
MAX_PRINTED_MEAN_TERMS = 6

# The values of each observed name, such as X_i.
type ObservedColumns = Mapping[Name, Sequence[sp.Expr] | RationalColumn]


def make_row_sum(summand: Node, index: Name = ROW_INDEX, size: Node = SAMPLE_SIZE) -> Sum:
    return Sum(summand, index, sympy_to_ast(1), size)


def make_mean_name(name: Name, index: Name = ROW_INDEX) -> Name:
    """X̄ for X_i."""
    return replace(name, accent="bar", subscripts=tuple(term for term in name.subscripts if term != index.letter))


def make_data_table(data: ObservedColumns, index: Name = ROW_INDEX) -> TableNode:
    """The table of `data`, with a row for each variable."""
    rows = select_printed_rows(_count_rows(data))
    lines = [(index, *(EllipsisNode() if row is None else sympy_to_ast(row + 1) for row in rows))]
    lines += [
        (name, *(EllipsisNode() if row is None else value_to_node(values[row]) for row in rows))
        for name, values in data.items()
    ]
    return TableNode(tuple(lines))


def make_given_sums_step(
    row_count: int, totals: Mapping[Node, ExactValue], index: Name = ROW_INDEX, size: Node = SAMPLE_SIZE
) -> Step:
    """The sums of data that are too long to print."""
    sums = tuple(make_value_chain(make_row_sum(summand, index, size), total) for summand, total in totals.items())
    return Step(StatementList(sums), Prose(t"Over all {equation(size, sympy_to_ast(row_count))} rows, the data give"))


def generate_mean_steps(
    data: ObservedColumns, means: Mapping[Name, sp.Expr], index: Name = ROW_INDEX, size: Node = SAMPLE_SIZE
) -> Iterator[Step]:
    """The means of the observed names that are the keys of `means`."""
    row_count = _count_rows(data)
    opening = Prose(
        t"First the {'mean' if len(means) == 1 else 'means'}, with {equation(size, sympy_to_ast(row_count))}:"
    )
    if row_count > MAX_PRINTED_DATA_ROWS:
        yield make_given_sums_step(row_count, {name: mean * row_count for name, mean in means.items()}, index, size)
        opening = Prose(t"Divide by {size}:")
    for position, (name, mean) in enumerate(means.items()):
        total = (
            make_sum(list(map(value_to_node, data[name])))
            if row_count <= MAX_PRINTED_MEAN_TERMS
            else value_to_node(mean * row_count)
        )
        chain = make_rounded_chain(
            make_mean_name(name, index), make_row_sum(name, index, size) / size, total / row_count, value_to_node(mean)
        )
        yield Step(chain, "" if position else opening)


def generate_sum_steps(
    data: ObservedColumns,
    totals: Mapping[Node, sp.Expr],
    constants: Mapping[Name, sp.Expr],
    index: Name = ROW_INDEX,
    reason: str = "Work out each term, and add up the columns.",
    size: Node = SAMPLE_SIZE,
) -> Iterator[Step]:
    """The table of the summands that are the keys of `totals`. `constants` are the other names in them, such as X̄.

    It has the data, then the differences within the summands, then the summands over their totals.
    """
    inner = (term for summand in totals for term in summand.walk_tree() if isinstance(term, Add) and term not in totals)
    differences = list(dict.fromkeys(term for term in inner if any(name in data for name in term.walk_tree())))
    headings = [*data, *differences, *(summand for summand in totals if summand not in data)]

    def evaluate_row(row: int) -> list[sp.Expr]:
        bindings: Mapping[Name, sp.Expr] = {**constants, **{name: column[row] for name, column in data.items()}}
        return [
            ast_to_sympy(heading, lambda term: bindings.get(term) if isinstance(term, Name) else None)
            for heading in headings
        ]

    table = make_totals_table(headings, evaluate_row, _count_rows(data), totals, index, len(data))
    yield Step(
        replace(table, column_rules=tuple({1: 0, 1 + len(data): 0, 1 + len(data) + len(differences): 0})), reason
    )
    if _count_rows(data) > MAX_PRINTED_DATA_ROWS:
        yield make_given_sums_step(_count_rows(data), totals, index, size)


def make_totals_table(
    headings: Sequence[Node],
    evaluate_row: Callable[[int], Sequence[sp.Expr]],
    row_count: int,
    totals: Mapping[Node, sp.Expr],
    index: Name = ROW_INDEX,
    operand_count: int = 0,
) -> TableNode:
    """A table with the line `evaluate_row(row)` for each observation, and the `totals` under their headings.

    The other columns are computed from the first `operand_count`, so those keep more digits where they are rounded.
    """
    rows = [row for row in select_printed_rows(row_count) if row is not None]
    cells = (
        RoundedNumber(cell.value, OPERAND_DIGITS)
        if isinstance(cell, RoundedNumber) and number % len(headings) < operand_count
        else cell
        for number, cell in enumerate(
            make_uniform_cells([value for row in rows for value in evaluate_row(row)], digits=None)
        )
    )
    lines: list[tuple[Node | None, ...]] = [(index, *headings)]
    for row in select_printed_rows(row_count):
        dots = (EllipsisNode(vertical=True),) * len(lines[0])
        lines.append(dots if row is None else (sympy_to_ast(row + 1), *islice(cells, len(headings))))
    lines.append((None, *(value_to_node(totals[heading]) if heading in totals else None for heading in headings)))
    return TableNode(tuple(lines), (1, len(lines) - 1))


def _count_rows(data: ObservedColumns) -> int:
    return len(next(iter(data.values())))
