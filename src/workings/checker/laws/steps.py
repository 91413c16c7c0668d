"""One step, and the algebra that compares its sides once they have values."""

from collections.abc import Callable
from typing import NamedTuple

from workings.checker.finding import Finding
from workings.errors import WorkingsError
from workings.syntax import Name, Node

# compare(left, relation, right, facts=())
type Compare = Callable[..., Finding]
# What is raised when a formula has no value of the kind that was asked for. SymPy has no error of its own for that.
FAILURES = (WorkingsError, ArithmeticError, AttributeError, LookupError, NotImplementedError, TypeError, ValueError)


class Step(NamedTuple):
    left: Node
    relation: str
    right: Node
    conditions: tuple[Node, ...] = ()
    # For a cell of a table: its row, and the values that letters have there.
    row: int | None = None
    letters: tuple[tuple[Name, Node], ...] = ()

    @property
    def sides(self) -> tuple[Node, Node]:
        return self.left, self.right


class Place(NamedTuple):
    """Where a step stands: the first side of its chain, unless it opens that, and the words around it."""

    first: Node | None
    stands_alone: bool
    words: frozenset[str]
    line: int


def believed(slips: set[int]) -> Finding:
    """The finding for a step that holds with the values that the writer found before."""
    if slips:
        return Finding("carried", f"it follows from line {min(slips)}, which is wrong")
    return Finding("proved", "it holds with the rounded values that were found before")


def weakest(findings: list[Finding]) -> Finding:
    """The finding that stands for several steps together."""
    order = ("wrong", "unchecked", "carried", "given", "tested", "proved")
    return min(findings, key=lambda finding: order.index(finding.verdict))


def reason_of(failure: Exception) -> str:
    return str(failure) if isinstance(failure, WorkingsError) else "no value was found for a part of it"
