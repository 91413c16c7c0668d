"""Page dimensions, and the rows and displays that layout produces."""

from typing import NamedTuple

from workings.answer.metrics import estimate_width
from workings.notation.style import DEFAULT_STYLE, Style

# LaTeX's font sizes, each with an upper bound on a formula's width relative to \normalsize.
FONT_SCALES = frozendict({"normalsize": 1.0, "small": 0.93, "footnotesize": 0.86, "scriptsize": 0.8, "tiny": 0.69})
# The gap in ems between a row and its reason.
REASON_GAP = 2.0


class PageLayout(NamedTuple):
    """The style, and the maximum size of a display in ems. The default size is that of the narrowest article class."""

    style: Style = DEFAULT_STYLE
    width: float = 32.0
    height: float = 42.0


class DisplayRow(NamedTuple):
    """A row of a display, in LaTeX. Rows align at the end of `left`, and `reason` goes in a separate column."""

    left: str
    right: str = ""
    reason: str = ""


class Display(NamedTuple):
    """A displayed formula of one or more rows. If no row has a `right`, the rows are centred."""

    rows: tuple[DisplayRow, ...]
    boxed: bool = False
    size: str = "normalsize"

    @property
    def is_aligned(self) -> bool:
        return any(row.right for row in self.rows)

    @property
    def width(self) -> float:
        left, right, reason = (max(map(estimate_width, column)) for column in zip(*self.rows, strict=True))
        return left + right + (reason + REASON_GAP if reason else 0.0) + 0.7 * self.boxed
