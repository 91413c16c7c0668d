"""The statistics of a Normal sample that have a χ² or a t distribution."""

from collections.abc import Iterator
from typing import NamedTuple

from workings.checker.laws.forms import SIZE
from workings.checker.laws.ledger import Ledger
from workings.syntax import Apply, Name, Node, Number, Sum


class Pivot(NamedTuple):
    formula: Node
    # What S and S² stand for, unless the text defines them.
    spellings: dict[Node, Node]


def pivots(ledger: Ledger) -> Iterator[tuple[Pivot, str, Node]]:
    """Each pivot, with its family and its degrees of freedom."""
    for name, law in ledger.laws.items():
        if isinstance(name, Name) and getattr(law, "family", "") == "N" and ledger.are_independent(name, name):
            (mean, variance), n, bar = law.parts, law.size or SIZE, name.with_accent("bar")
            squares = Sum((name.with_subscripts("i") - bar) ** 2, Name("i"), Number(1), n)
            spellings: dict[Node, Node] = {}
            for letter in (Name("S"), Name("s")):
                square = ledger.equal.get(letter**2, [squares / (n - 1)])[0]
                spellings |= {} if letter in ledger.equal else {letter**2: square, letter: Apply("sqrt", (square,))}
            error = Apply("sqrt", (squares / (n - 1),)) / Apply("sqrt", (n,))
            yield Pivot(squares / variance, spellings), "ChiSquared", n - 1
            yield Pivot((bar - mean) / error, spellings), "t", n - 1
