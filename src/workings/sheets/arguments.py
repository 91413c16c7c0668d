"""The arguments of a problem, a remark or a part, divided between the handout and the key."""

from collections.abc import Sequence
from typing import NamedTuple

from workings.sheets.call_sites import CallSite
from workings.sheets.items import ItemKind, classify_item, flatten_items, flatten_solution, is_numeric_data_answer


class PositionalItem(NamedTuple):
    """An item, with the index of the positional argument that holds it."""

    value: object
    kind: ItemKind
    argument_index: int

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else ""


class TaskArguments:
    """The positional items, `given=` and `solution=` of one call. `solution` is None if the call omits it."""

    def __init__(self, positional: Sequence[object], given: object, solution: object) -> None:
        self.call_site = CallSite()
        self.argument_count = len(positional)
        self.items = [
            PositionalItem(value, classify_item(value), argument_index)
            for argument_index, argument in enumerate(positional)
            for value in flatten_items([argument])
        ]
        self.given = flatten_items([given])
        self.solution = None if solution is None else flatten_solution(solution)

    @property
    def first_answer_index(self) -> int:
        return next((index for index, item in enumerate(self.items) if item.kind.is_answer), len(self.items))

    def split_statement(self, has_parts: bool) -> tuple[list[object], list[object]]:
        """Return the statement items and the solution items of a problem or a remark.

        Without `solution=` or parts, the solution starts at the first answer, and the statement also gets the data of
        its answers. It gets the data of a fit in `solution=` only if it is all text, and so has no data of its own.
        """
        if has_parts or self.solution is not None:
            stated_values, solution_values = self._split_explicit()
            if all(isinstance(value, str) for value in stated_values):
                stated_values += filter(is_numeric_data_answer, solution_values)
            return stated_values, solution_values
        statement, solution = self.items[: self.first_answer_index], self.items[self.first_answer_index :]
        statement += [item for item in solution if item.kind is ItemKind.DATA_ANSWER]
        return [item.value for item in statement] + self.given, [item.value for item in solution]

    def split_part(self) -> tuple[list[object], list[object]]:
        """Return the question items and the solution items of a part, which by default follow the first item."""
        if self.solution is not None:
            return self._split_explicit()
        question, *solution = (item.value for item in self.items)
        return [question, *self.given], solution

    def _split_explicit(self) -> tuple[list[object], list[object]]:
        return [item.value for item in self.items] + self.given, self.solution or []
