"""The ways in which a text gives a distribution. Each builds its variables once its letters have values."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

import sympy as sp

from workings.algebra.budget import UndecidedError
from workings.errors import WorkingsError
from workings.syntax import Name, Node

if TYPE_CHECKING:
    from workings.checker.laws.valuing import Valuer


class Declaration:
    # The variables that are declared together, and the function that was defined to give their distribution.
    names: tuple[Node, ...] = ()
    function: Name | None = None
    # The letter that stands for the value of each variable that is conditioned on.
    conditioning: tuple[tuple[Name, Node], ...] = ()
    # For a sample: its size, if it was stated, and whether its observations were said to be independent.
    is_sample = False
    size: Node | None = None
    # Whether it was only said to hold approximately.
    is_rough = False
    # The formulas that it is written with.
    parts: tuple[Node, ...] = ()

    def __init__(self, *names: Node) -> None:
        self.names = names
        self._built: dict[Hashable, tuple[sp.Expr, ...] | str] = {}

    def variables(self, valuer: Valuer, copy: Hashable = None) -> tuple[sp.Expr, ...]:
        """The variable behind each name. Each `copy` is an independent draw."""
        values = self.values(valuer)
        if (copy, values) not in self._built:
            try:
                self._built[copy, values] = self.build(*values)
            except WorkingsError as refusal:
                self._built[copy, values] = str(refusal)
        if isinstance(built := self._built[copy, values], str):
            raise UndecidedError(built)
        return built

    def values(self, valuer: Valuer) -> tuple[Hashable, ...]:
        """What the distribution depends on, as SymPy values."""
        raise NotImplementedError

    def build(self, *values: sp.Basic) -> tuple[sp.Expr, ...]:
        raise NotImplementedError
