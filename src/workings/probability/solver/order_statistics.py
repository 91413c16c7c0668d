"""The order statistics of a sample."""

from bisect import bisect_left
from collections.abc import Sized
from typing import Any

import sympy as sp
from flint import fmpq
lazy import numpy as np

from workings.errors import WorkingsError
from workings.exact.rationals import flint_to_rational
lazy from workings.inputs.frames import parse_sample


class SortedSample:
    """A sample with access to its order statistics."""

    def __init__(self, values: Any) -> None:
        if isinstance(values, Sized) and not len(values):
            raise WorkingsError("The sample is empty. Give a list of numbers.")
        self.column = parse_sample(values, "The sample")
        self._distinct, indices = self.column.integers.find_distinct()
        self._cumulative_counts = [0, *np.bincount(indices).cumsum().tolist()]

    def __len__(self) -> int:
        return len(self.column)

    def get_order_statistic(self, rank: int) -> sp.Rational:
        """Return the value at `rank`, where the smallest value has rank 1."""
        return flint_to_rational(self.column.scale * self._distinct[bisect_left(self._cumulative_counts, rank) - 1])

    def count_below(self, edge: sp.Rational) -> int:
        return self._cumulative_counts[
            bisect_left(self._distinct, int((fmpq(edge.p, edge.q) / self.column.scale).ceil()))
        ]

    def interpolate_rank(self, position: sp.Rational) -> sp.Rational:
        lower = self.get_order_statistic(int(position))
        return (
            lower
            if position.is_Integer
            else lower + position % 1 * (self.get_order_statistic(int(position) + 1) - lower)
        )
