"""Numbers for the letters of a step, chosen so that its probabilities are not just 0 or 1."""

import random
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise

import sympy as sp

from workings.algebra.budget import UndecidedError
from workings.checker.laws.forms import INDICES
from workings.checker.laws.functions import distribution_of
from workings.checker.laws.valuing import FAILURES, Valuer
from workings.notation.text import text
from workings.probability import Normal
from workings.probability.model.symbols import find_random_symbols, is_random
from workings.syntax import Chain, Name, Node, find_names, sympy_to_ast


def _numbers(spelled: str) -> tuple[sp.Rational, ...]:
    return tuple(map(sp.Rational, spelled.split()))


_WHOLE = _numbers("3 5 4 6 7")
_SHARES = _numbers("1/3 1/4 3/5 1/5 7/10 5/6 1/10 9/10")
_POSITIVE = _numbers("2 3 1/2 5 3/2 4 1/4 5/2")
_SIGNED = _numbers("2 3 1/2 5 -2 4 3/2 -3")
_SCORES = _numbers("1/2 -1 3/2 -1/2 2 -3/2 1/4")
_POOLS = {
    **dict.fromkeys(("n", "m", "k", "r", "N", "nu", "df", "j", "i"), _WHOLE),
    **dict.fromkeys(("p", "q", "rho", "t", "s", "alpha"), _SHARES),
    **dict.fromkeys(("a", "b", "mu"), _SIGNED),
}


class Trial:
    """A letter gets its number when it is first met. The same trial `number` gives the same numbers on every run."""

    def __init__(self, number: int, conditions: list[Node]) -> None:
        """The edges in `conditions` say which ranges are worth a visit."""
        self.number, self.conditions = number, conditions
        self.values: dict[Name, sp.Expr] = {}
        self.is_telling = True
        self._random = random.Random(number)
        self._near: sp.Expr | None = None

    def __str__(self) -> str:
        return ", ".join(f"{text(name)} = {text(sympy_to_ast(value))}" for name, value in self.values.items())

    @contextmanager
    def near(self, variable: sp.Expr) -> Iterator[None]:
        """Letters that are met now stand for a value of `variable`."""
        before, self._near = self._near, variable if is_random(variable) else None
        try:
            yield
        finally:
            self._near = before

    def saw(self, value: sp.Expr, trivial: tuple[int, ...]) -> None:
        self.is_telling &= value not in trivial

    def draw(self, name: Name, valuer: Valuer) -> sp.Expr:
        if set(name.subscripts) & set(INDICES):
            raise UndecidedError(f"{text(name)} has no value")
        if name not in self.values:
            variable, self._near = self._near, None
            try:
                self.values[name] = self._chosen(name, variable, valuer)
            finally:
                self._near = variable
        return self.values[name]

    def _chosen(self, name: Name, variable: sp.Expr | None, valuer: Valuer) -> sp.Expr:
        is_count = variable is not None and not all(
            symbol.source.continuous for symbol in find_random_symbols(variable)
        )
        is_parameter = valuer.ledger.is_parameter(name) and name.letter not in "xyzk"
        if self.number % 3 and not is_parameter and (places := self._between_edges(name, is_count, valuer)):
            return places[self.number // 3 % len(places)] if self.number % 3 == 1 else self._random.choice(places)
        if variable is not None:
            with suppress(*FAILURES):
                factor = 1 if self.number < 8 or is_count else self._random.choice((1, 2, 3, 10, sp.S.Half))
                return factor * self._typical(variable)
        is_large = name.letter == "alpha" and self.number % 2
        return self._random.choice(_WHOLE if is_count or is_large else _POOLS.get(name.letter, _POSITIVE))

    def _between_edges(self, name: Name, is_count: bool, valuer: Valuer) -> list[sp.Expr]:
        """A value in each of the ranges that the conditions mark out for the letter."""
        chains = [part for each in self.conditions for part in each.walk_tree() if isinstance(part, Chain)]
        sides = [side for chain in chains if name in chain.sides for side in chain.sides]
        edges = set()
        for side in [item for each in sides for item in getattr(each, "items", (each,))]:
            if all(
                each != name
                and (each in self.values or (valuer.ledger.is_parameter(each) and each.letter not in "xyz"))
                for each in find_names(side)
            ):
                with suppress(*FAILURES):
                    edges.add(valuer.space.closed(lambda: valuer.value(side)))  # noqa: B023
        ordered = sorted(edge for edge in edges if edge.is_number and edge.is_finite)
        if not ordered or is_count:
            return [*ordered, *(edge + 1 for edge in ordered[-1:])]
        share = self._random.choice(_SHARES)
        inner = [low + share * (high - low) for low, high in pairwise(ordered)]
        return [*inner, ordered[-1] + 3 * share, ordered[0] - 3 * share]

    def _typical(self, variable: sp.Expr) -> sp.Expr:
        law, choose = distribution_of(variable), self._random.choice
        if law.size and not hasattr(law, "mass"):
            return choose([value for (value,) in law.get_outcomes()])
        if isinstance(law, Normal):
            return law.mean + sp.ceiling(law.sd) * choose(_SCORES)
        least, greatest = law.support
        if not law.continuous:
            return least + law.step * self._random.randrange(min(law.size or 6, 6))  # type: ignore[attr-defined]
        if least.is_finite and greatest.is_finite:
            return least + choose(_SHARES) * (greatest - least)
        if least.is_finite or greatest.is_finite:
            return least + choose(_POSITIVE) if least.is_finite else greatest - choose(_POSITIVE)
        return choose(_SCORES)
