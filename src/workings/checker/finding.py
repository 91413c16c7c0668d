"""What is found about one step."""

from enum import StrEnum, auto
from typing import NamedTuple, Self


class Verdict(StrEnum):
    """The result of checking one step. A member compares and prints as its string, also inside a list or a dict."""

    PROVED = auto()
    TESTED = auto()
    GIVEN = auto()
    WRONG = auto()
    CARRIED = auto()
    UNCHECKED = auto()

    def __repr__(self) -> str:
        return repr(self.value)


class _FindingFields(NamedTuple):
    verdict: Verdict
    reason: str
    counterexample: str
    slip: str
    line: int | None


class Finding(_FindingFields):
    """A verdict and its reason. A cell of a table has a `line` of its own.

    The constructor converts `verdict` to a `Verdict`, and raises `ValueError` for a string that is not one.
    """

    __slots__ = ()

    def __new__(
        cls, verdict: str, reason: str, counterexample: str = "", slip: str = "", line: int | None = None
    ) -> Self:
        return super().__new__(cls, Verdict(verdict), reason, counterexample, slip, line)

    @property
    def holds(self) -> bool:
        return self.verdict in (Verdict.PROVED, Verdict.TESTED)
