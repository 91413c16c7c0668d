"""Source text with line lookup, and the error that points into it."""

import re
from bisect import bisect_right
from functools import cached_property

from workings.errors import WorkingsError

# The number of characters that an excerpt shows on each side of its position.
_EXCERPT_RADIUS = 60


class SourceText:
    """The text of a formula or of a file. A file that a document includes has a `name`, and starts at `offset`."""

    def __init__(self, text: str, name: str = "", offset: int = 0) -> None:
        self.text = text
        self.name = name
        self.offset = offset

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(end.end() for end in re.finditer("\n", self.text)), len(self.text) + 1]

    def find_line_number(self, position: int) -> int:
        return bisect_right(self._line_starts, position - self.offset)

    def get_line(self, number: int) -> str:
        return self.text[self._line_starts[number - 1] : self._line_starts[number] - 1]

    def format_excerpt(self, position: int) -> str:
        """Return the text around `position`, with a caret under it."""
        number = self.find_line_number(position)
        line, column = self.get_line(number).replace("\t", " "), position - self.offset - self._line_starts[number - 1]
        start = max(0, column - _EXCERPT_RADIUS)
        return f"    {line[start : column + _EXCERPT_RADIUS]}\n    {' ' * (column - start)}^"


class ReadingError(WorkingsError):
    """A parse error, with its `reason` and its `position` in the source."""

    def __init__(self, reason: str, position: int = 0, excerpt: str = "") -> None:
        super().__init__(f"{reason}\n{excerpt}" if excerpt else reason)
        self.reason = reason
        self.position = position
