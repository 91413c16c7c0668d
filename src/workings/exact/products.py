"""Exact inner products of long integer columns, by floating-point BLAS.

A float represents every integer up to 2^53. Products of limbs are therefore summed in floats only over runs of rows
that are too short to exceed that. Runs are summed in int64 over a chunk of rows, and chunks in Python integers.
"""

import math
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from workings.errors import LimitError
from workings.exact.limbs import BLOCK_SIZE, HALF_BASE, LimbArray, count_limbs, join_limbs, split_into_blocks
from workings.limits import MAX_LIMB_PRODUCT_COUNT

# Up to this many limbs, short runs cost no more than long ones, and BLAS starts no threads for them.
SHORT_RUN_LIMB_THRESHOLD = 64
SHORT_RUN_LENGTH = 64
# In a short run, integers up to this magnitude need not be split into limbs.
UNSPLIT_BOUND = math.isqrt(2**53 // SHORT_RUN_LENGTH)


class _BlasOperand:
    """One operand of the product, converted block by block to floats of magnitude at most `max_magnitude`."""

    def __init__(self, columns: Sequence[LimbArray], max_magnitude: int, run_length: int) -> None:
        self.columns, self.max_magnitude, self.run_length = columns, max_magnitude, run_length
        self.limb_counts = [1 if column.bound <= max_magnitude else count_limbs(column.bound) for column in columns]
        self.buffer = np.empty((sum(self.limb_counts), min(BLOCK_SIZE, -(-len(columns[0]) // run_length) * run_length)))

    def load_block(self, rows: slice) -> np.ndarray:
        """Return `rows` as a zero-padded float array, indexed by run, limb and row."""
        arrays = [
            column.digits[:, rows] if column.bound <= self.max_magnitude else column.get_limbs(rows)
            for column in self.columns
        ]
        np.concatenate(arrays, out=self.buffer[:, : rows.stop - rows.start])
        self.buffer[:, rows.stop - rows.start :] = 0
        return self.buffer.reshape(len(self.buffer), -1, self.run_length).swapaxes(0, 1)

    def join_columns(self, limbs: np.ndarray) -> np.ndarray:
        """Combine `limbs`, which has one row per limb, into an array with one row per column."""
        extents = zip(self.limb_counts, accumulate(self.limb_counts), strict=True)
        return np.array([join_limbs(limbs[stop - count : stop]) for count, stop in extents])


def compute_inner_products(lefts: Sequence[LimbArray], rights: Sequence[LimbArray]) -> list[list[int]]:
    """Return the inner product of each of `lefts` with each of `rights`."""
    length, widths = len(lefts[0]), [sum(count_limbs(column.bound) for column in side) for side in (lefts, rights)]
    if length * math.prod(widths) > MAX_LIMB_PRODUCT_COUNT:
        raise LimitError("The data's rows × columns × digits exceed the limit. Round them, or use fewer columns.")
    max_magnitude, run_length = (
        (UNSPLIT_BOUND, SHORT_RUN_LENGTH)
        if max(widths) <= SHORT_RUN_LIMB_THRESHOLD
        else (HALF_BASE, min(length, BLOCK_SIZE))
    )
    left = _BlasOperand(lefts, max_magnitude, run_length)
    right = left if rights is lefts else _BlasOperand(rights, max_magnitude, run_length)
    total = np.zeros((len(left.buffer), len(right.buffer)), object)
    for chunk in split_into_blocks(length, 2**62 // max_magnitude**2):
        subtotal = np.zeros(total.shape, np.int64)
        for block in split_into_blocks(chunk.stop, start=chunk.start):
            first = left.load_block(block)
            second = first if right is left else right.load_block(block)
            subtotal += (first @ second.swapaxes(1, 2)).sum(axis=0, dtype=np.int64)
        total += subtotal
    return left.join_columns(right.join_columns(total.T).T).tolist()
