"""Long columns of arbitrary-precision integers, stored as limbs in NumPy arrays."""

from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np

from workings.errors import LimitError
from workings.limits import MAX_LIMB_ARRAY_BYTES

# A limb is a digit in base 2^21, balanced: from -2^20 to 2^20.
LIMB_BITS = 21
HALF_BASE = 1 << (LIMB_BITS - 1)
# The sum of this many products of two limbs is at most 2^53, so every partial sum is exact in a float.
BLOCK_SIZE = 2**53 // HALF_BASE**2
# Integers below this bound are stored unsplit, and are split into limbs on demand.
SPLIT_THRESHOLD = 2**62


class LimbArray:
    """Integers of magnitude at most `bound`.

    `digits` has one row per limb, least significant first. If `bound` is below `SPLIT_THRESHOLD`, it has a single row
    of unsplit integers.
    """

    def __init__(self, digits: np.ndarray, bound: int) -> None:
        self.digits = digits
        self.bound = bound

    @staticmethod
    def from_integers(integers: Sequence[int] | np.ndarray) -> LimbArray:
        """Build a limb array from a sequence or a NumPy array of integers."""
        values = integers if isinstance(integers, np.ndarray) else np.array(integers, dtype=object)
        bound = max(int(values.max(initial=0)), -int(values.min(initial=0)))
        if bound < SPLIT_THRESHOLD:
            return LimbArray(values.astype(select_dtype(bound))[np.newaxis], bound)
        digits, remaining = _allocate_limbs(bound, len(values)), values.astype(object)
        for limb in digits:
            higher = (remaining + HALF_BASE) >> LIMB_BITS
            limb[:], remaining = remaining - (higher << LIMB_BITS), higher
        return LimbArray(digits, bound)

    def __len__(self) -> int:
        return self.digits.shape[1]

    def __mul__(self, other: LimbArray) -> LimbArray:
        bound = max(self.bound * other.bound, self.bound, other.bound)
        if bound < SPLIT_THRESHOLD:
            return LimbArray(np.multiply(self.digits, other.digits, dtype=select_dtype(bound), casting="unsafe"), bound)

        def multiply_rows(rows: slice) -> np.ndarray:
            shorter, longer = sorted((column.get_limbs(rows).astype(np.int64) for column in (self, other)), key=len)
            result = np.zeros((max(count_limbs(bound), len(shorter) + len(longer) - 1), longer.shape[1]), np.int64)
            for index, limb in enumerate(shorter):
                result[index : index + len(longer)] += limb * longer
            return result

        return _assemble_blocks(multiply_rows, bound, len(self))

    @staticmethod
    def combine_columns(columns: Sequence[LimbArray], weights: Sequence[int]) -> LimbArray:
        """Return the linear combination of `columns` with `weights`."""
        terms = list(zip(columns, weights, strict=True))
        bound = sum(max(1, column.bound) * max(1, abs(weight)) for column, weight in terms)
        if bound < SPLIT_THRESHOLD:
            return LimbArray(
                reduce(np.add, (weight * column.digits.astype(select_dtype(bound)) for column, weight in terms)), bound
            )
        # Each limb of a column is multiplied by the column's weight, shifted by the limb's bit offset.
        shifted = [
            weight << LIMB_BITS * index for column, weight in terms for index in range(count_limbs(column.bound))
        ]
        factors = LimbArray.from_integers([*shifted, bound]).digits[:, :-1].astype(float)

        def combine_rows(rows: slice) -> np.ndarray:
            limbs = np.concatenate([column.get_limbs(rows) for column in columns], dtype=float)
            return reduce(
                np.add,
                ((factors[:, block] @ limbs[block]).astype(np.int64) for block in split_into_blocks(len(shifted))),
            )

        return _assemble_blocks(combine_rows, bound, len(columns[0]))

    def get_limbs(self, rows: slice) -> np.ndarray:
        """Return the limbs of `rows`, splitting the integers if they are stored unsplit."""
        digits = self.digits[:, rows]
        if self.bound >= SPLIT_THRESHOLD or count_limbs(self.bound) == 1:
            return digits
        split = np.zeros((count_limbs(self.bound), digits.shape[1]), select_dtype(self.bound + HALF_BASE))
        split[0] = digits[0]
        return _propagate_carries(split)

    def make_constant(self, value: int) -> LimbArray:
        """Return a column of the same length with `value` in every row."""
        single_row = LimbArray.from_integers([value])
        return LimbArray(np.broadcast_to(single_row.digits, (len(single_row.digits), len(self))), single_row.bound)

    def take(self, rows: slice | list[int] | np.ndarray) -> LimbArray:
        return LimbArray(
            self.digits[:, rows] if isinstance(rows, slice) else self.digits.take(rows, axis=1), self.bound
        )

    def compute_signs(self) -> LimbArray:
        """Return the sign of each row, which for balanced limbs is that of the highest non-zero limb."""
        signs = np.sign(self.digits[0])
        for limb in self.digits[1:]:
            signs = np.where(limb == 0, signs, np.sign(limb))
        return LimbArray(signs.astype(np.int8)[np.newaxis], 1)

    def find_distinct(self) -> tuple[list[int], np.ndarray]:
        """Return the distinct values in increasing order, and each row's index into them."""
        values, indices = np.unique(self._join_values(), return_inverse=True)
        return values.tolist(), indices

    def tolist(self) -> list[int]:
        return self._join_values().tolist()

    def _join_values(self) -> np.ndarray:
        return self.digits[0] if self.bound < SPLIT_THRESHOLD else join_limbs(self.digits)


def split_into_blocks(stop: int, size: int = BLOCK_SIZE, start: int = 0) -> list[slice]:
    return [slice(first, min(first + size, stop)) for first in range(start, stop, size)]


def select_dtype(bound: int) -> type[np.signedinteger]:
    return np.int8 if bound < 2**7 else np.int32 if bound < 2**31 else np.int64


def count_limbs(bound: int) -> int:
    """Return the number of limbs that an integer of magnitude `bound` needs."""
    return 1 if bound <= HALF_BASE else (bound.bit_length() + 1) // LIMB_BITS + 1


def _allocate_limbs(bound: int, length: int) -> np.ndarray:
    if 4 * count_limbs(bound) * length > MAX_LIMB_ARRAY_BYTES:
        raise LimitError(f"A column of {length:,} numbers of {bound.bit_length():,} bits is too large. Round them.")
    return np.empty((count_limbs(bound), length), np.int32)


def _assemble_blocks(compute_block: Callable[[slice], np.ndarray], bound: int, length: int) -> LimbArray:
    digits = _allocate_limbs(bound, length)
    for block in split_into_blocks(length):
        digits[:, block] = _propagate_carries(compute_block(block))[: len(digits)]
    return LimbArray(digits, bound)


def _propagate_carries(digits: np.ndarray) -> np.ndarray:
    for index in range(len(digits) - 1):
        carry = (digits[index] + HALF_BASE) >> LIMB_BITS
        digits[index + 1] += carry
        digits[index] -= carry << LIMB_BITS
    return digits


def join_limbs(limbs: np.ndarray) -> np.ndarray:
    """Return the Python integers that `limbs` represents, with one row per limb."""
    if len(limbs) == 1:
        return limbs[0].astype(object)
    if len(limbs) <= 3 and limbs.dtype == np.int32:  # Three balanced limbs fit 64 bits.
        return (limbs.astype(np.int64) << LIMB_BITS * np.arange(len(limbs))[:, np.newaxis]).sum(axis=0).astype(object)
    half = 3 * (len(limbs) // 6) or len(limbs) // 2
    return join_limbs(limbs[:half]) + (join_limbs(limbs[half:]) << LIMB_BITS * half)
