"""Tasks, and the conversion of their items to steps."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any

import sympy as sp

from workings.answer import Answer, Figure, Prose, Step
from workings.answer.steps import Paragraph, get_prose_parts
from workings.errors import WorkingsError
from workings.inputs.numbers import numeral
from workings.sheets.arguments import TaskArguments
from workings.sheets.items import HasGivens, get_columns
from workings.sheets.text_parser import parse_paragraphs
from workings.sheets.variable_names import NameScope
from workings.syntax import (
    Chain,
    Hypothesis,
    Name,
    Node,
    RoundedNumber,
    StatementList,
    TableNode,
    TextNode,
    is_readable,
    make_relation,
    sympy_to_ast,
)


class Task:
    """The `question` and `solution` of a problem, a remark or a part. `space` is the answer space in centimetres."""

    def __init__(self, arguments: TaskArguments, points: object, space: object) -> None:
        self.arguments = arguments
        self.points = _parse_nonnegative_decimal(points, "points")
        self.space = None if space is None else _parse_nonnegative_decimal(space, "space")
        self.question: list[Step] = []
        self.solution: list[Step] = []
        self.answers: list[Answer] = []


def _parse_nonnegative_decimal(value: object, parameter_name: str) -> Decimal:
    if not isinstance(value, Real | Decimal) or not 0 <= float(value) < math.inf:
        raise WorkingsError(f"{parameter_name}= takes a finite number >= 0, not {value!r}.")
    return Decimal(f"{float(value):g}")


class TaskWriter:
    """Writes the steps of one problem's tasks. No question depends on a solution, so a handout cannot either."""

    def __init__(self) -> None:
        self._name_scope = NameScope()
        self._question_history, self._key_history = StatementHistory(), StatementHistory()

    def write_task(self, task: Task, statement: Sequence[object], solution: Sequence[object]) -> None:
        self._name_scope.bind_names(statement, solution)
        statement_steps = (step for item in statement for step in _make_statement_steps(item))
        task.question = list(self._question_history.filter_new_steps(statement_steps))
        for step in task.question:
            self._key_history.record_step(step)
        task.answers = [item for item in solution if isinstance(item, Answer)]
        workings = (item.steps if isinstance(item, Answer) else list(_make_statement_steps(item)) for item in solution)
        task.solution = [
            step for working in workings for step in self._key_history.filter_working(working, self._question_history)
        ]


def _make_statement_steps(item: object) -> Iterable[Step]:
    """Return the steps that show `item` in a statement. For an answer, these are its result and figures only."""
    if isinstance(item, HasGivens):
        return item.make_given_steps()
    if isinstance(item, Answer):
        result_steps = (step for step in item.steps if step.boxed or isinstance(step.statement, Figure))
        return [Step(_drop_intermediate_sides(step.statement)) for step in result_steps]
    return _item_to_steps(item)


def _drop_intermediate_sides(statement: Node | Figure | str) -> Node | Figure | str:
    """Reduce a chain of `=` and `≈` to its first and last sides. Return any other `statement` unchanged."""
    relations = {link.relation for link in statement.links} if isinstance(statement, Chain) else set()
    if isinstance(statement, Chain) and relations and relations <= {"=", "≈"}:
        return make_relation(statement.first, "≈" if "≈" in relations else "=", statement.last)
    return statement


def _item_to_steps(item: Any) -> Iterator[Step]:
    match item:
        case Step():
            yield item
        case Prose() | Node() | Figure():
            yield Step(item)
        case str():
            yield from parse_paragraphs(item)
        case sp.Basic() | sp.MatrixBase():
            yield Step(sympy_to_ast(item) if is_readable(item) else RoundedNumber(item))
        case Real() | Decimal():
            yield Step(numeral(item))
        case _ if (columns := get_columns(item)) is not None:
            yield Step(_columns_to_table(columns))
        case Iterable():
            yield from [Step(StatementList(cells))] if (cells := tuple(map(_make_cell, item))) else []
        case _:
            raise WorkingsError(
                f"A sheet cannot show {repr(item).splitlines()[0]:.60}. It takes text, answers, random variables, "
                "figures, numbers, and data as a list, a dict of columns or a frame."
            )


def _columns_to_table(columns: Mapping[object, Any]) -> TableNode:
    """Return a table with one row per variable in `columns`, which is the layout of the lecture notes."""
    if not columns or any(isinstance(values, str) or not isinstance(values, Iterable) for values in columns.values()):
        raise WorkingsError('Data on a sheet must be a dict of columns, such as {"X": [1, 2, 3], "Y": [2, 3, 5]}.')
    rows = [(_make_row_heading(str(name)), *map(_make_cell, values)) for name, values in columns.items()]
    if len(lengths := {len(row) - 1 for row in rows}) > 1:
        raise WorkingsError(f"The columns have from {min(lengths)} to {max(lengths)} values, but must be equally long.")
    return TableNode(((Name("i"), *map(sympy_to_ast, range(1, len(rows[0])))), *rows))


def _make_row_heading(name: str) -> Node:
    return Name(name, ("i",)) if len(name) == 1 and name.isascii() and name.isalpha() else TextNode(name)


def _make_cell(value: object) -> Node:
    is_label = isinstance(value, str) and not re.fullmatch(r"-?\d+([./]\d+)?", value)
    return TextNode(str(value)) if is_label else numeral(value, "A value in the data")


class StatementHistory:
    """The latest statement about each subject: X ~ N(0, 1) is current until another statement about X replaces it.

    Each working is self-contained, so the workings of one problem repeat statements, which this class filters out.
    """

    def __init__(self) -> None:
        self._statement_by_subject: dict[Node | str | None, Node | Figure | str] = {}

    def __contains__(self, step: Step) -> bool:
        is_always_shown = step.boxed or isinstance(step.statement, Figure | Paragraph)
        return not is_always_shown and all(
            self._statement_by_subject.get(subject) == step.statement for subject in _find_subjects(step)
        )

    def record_step(self, step: Step) -> None:
        self._statement_by_subject |= dict.fromkeys(_find_subjects(step), step.statement)

    def filter_new_steps(self, steps: Iterable[Step]) -> Iterator[Step]:
        """Yield and record the `steps` that are not in this history."""
        for step in steps:
            if step not in self:
                self.record_step(step)
                yield step

    def filter_working(self, working: Sequence[Step], question_history: StatementHistory) -> Iterator[Step]:
        """Yield and record the steps of `working`, except repeats that open it or are in `question_history`.

        Other repeats stay, because later steps may refer to them. The last step always stays.
        """
        is_opening = True
        for step_number, step in enumerate(working, 1):
            if not ((is_opening or step in question_history) and step_number < len(working) and step in self):
                is_opening = is_opening and isinstance(step.statement, str)
                self.record_step(step)
                yield step


def _find_subjects(step: Step) -> Iterator[Node | str | None]:
    """Yield the statement of `step`, and the left side of each relation in it."""
    statement = step.statement
    if isinstance(statement, Figure):
        return
    yield statement
    for segment in get_prose_parts(statement) if isinstance(statement, str) else [statement]:
        yield from _find_left_sides(segment) if isinstance(segment, Node) else ()


def _find_left_sides(node: Node) -> Iterator[Node | None]:
    match node:
        case Chain(first) | Hypothesis(first):
            yield first
        case TableNode(rows):
            yield from (row[0] for row in rows)
        case _:
            for child in node.iter_children():
                yield from _find_left_sides(child)
