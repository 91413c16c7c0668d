"""The Gram matrix X′X of exact columns, and integer linear algebra on it."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

from flint import fmpq, fmpq_mat, fmpz, fmpz_mat, nmod_mat

from workings.errors import LimitError
from workings.exact.columns import RationalColumn, compute_integer_cross_product
from workings.limits import MAX_INVERSE_BIT_OPERATIONS, MAX_SOLVE_BIT_OPERATIONS

# From this dimension on, the diagonal of the inverse is computed modulo primes, without the full inverse.
MIN_MODULAR_DIMENSION = 24


class GramMatrix:
    """The matrix whose entry (i, j) is scales[i] × integers[i, j] × scales[j]."""

    def __init__(self, integers: fmpz_mat, scales: Sequence[fmpq]) -> None:
        self.integers = integers
        self.scales = scales
        self.size = len(scales)
        # Hadamard's bound: each principal minor of a positive definite integer matrix is between 1 and this.
        self.bound = math.prod(integers[j, j] or fmpz(1) for j in range(self.size))
        self._validate_cost(self.size**2, MAX_SOLVE_BIT_OPERATIONS)

    @staticmethod
    def with_products(columns: Sequence[RationalColumn], last: RationalColumn) -> tuple[GramMatrix, list[fmpq]]:
        """Return X′X for `columns` and, from the same pass, the inner products of `last` with each and with itself."""
        all_columns = [*columns, last]
        *rows, products = compute_integer_cross_product(all_columns, all_columns)
        gram = GramMatrix(fmpz_mat([row[:-1] for row in rows]), [column.scale for column in columns])
        return gram, [
            last.scale * column.scale * product for column, product in zip(all_columns, products, strict=True)
        ]

    def __getitem__(self, index: tuple[int, int]) -> fmpq:
        return self.scales[index[0]] * self.integers[index] * self.scales[index[1]]

    def solve_systems(self, rights: Sequence[Sequence[fmpq | int]]) -> list[list[fmpq]]:
        """Return (X′X)⁻¹ v for each vector v in `rights`. Raise `ZeroDivisionError` if X′X is singular."""
        scaled = fmpq_mat([self._divide_by_scales(right) for right in rights]).transpose()
        return [self._divide_by_scales(row) for row in fmpq_mat(self.integers).solve(scaled).transpose().tolist()]

    def compute_inverse_columns(self, indices: Sequence[int]) -> list[list[fmpq]]:
        return self.solve_systems([[int(row == index) for row in range(self.size)] for index in indices])

    @cached_property
    def inverse(self) -> fmpq_mat:
        self._validate_cost(8 * self.size**3, MAX_INVERSE_BIT_OPERATIONS)
        return fmpq_mat(self.compute_inverse_columns(range(self.size)))

    @cached_property
    def inverse_diagonal(self) -> list[fmpq]:
        if self.size < MIN_MODULAR_DIMENSION:
            return [self.inverse[j, j] for j in range(self.size)]
        determinant, *minors = self._compute_principal_minors()
        return [fmpq(minor, determinant) / scale**2 for minor, scale in zip(minors, self.scales, strict=True)]

    def find_first_dependency(self) -> tuple[int, list[fmpq]]:
        """Return the index of the first column of a singular X that depends on earlier ones, and their weights."""
        reduced, denominator, rank = self.integers.rref()
        index = next(index for index in range(rank + 1) if reduced[index, index] == 0)
        return index, [fmpq(reduced[j, index], denominator) * self.scales[index] / self.scales[j] for j in range(index)]

    def _validate_cost(self, operation_count: int, limit: int) -> None:
        if operation_count * self.bound.bit_length() > limit:
            raise LimitError(
                f"Exact results for {self.size:,} coefficients on data with this many digits exceed the limit. "
                "Round the data, or use fewer columns."
            )

    def _divide_by_scales(self, vector: Sequence[fmpq | int]) -> list[fmpq]:
        return [entry / scale for entry, scale in zip(vector, self.scales, strict=True)]

    def _compute_principal_minors(self) -> list[fmpz]:
        """Return the determinant, then the minor of each diagonal entry, by the Chinese remainder theorem."""
        self._validate_cost(self.size**3, MAX_INVERSE_BIT_OPERATIONS)
        minors, modulus, primes = [fmpz(0)] * (self.size + 1), fmpz(1), _iter_primes()
        while modulus <= self.bound:
            reduced = nmod_mat(self.integers, prime := next(primes))
            if (determinant := reduced.det()) == 0:
                continue
            inverse = reduced.inv()
            residues = [determinant, *(determinant * inverse[j, j] for j in range(self.size))]
            minors = [
                minor + modulus * int((residue - minor) / modulus)
                for minor, residue in zip(minors, residues, strict=True)
            ]
            modulus *= prime
        return minors


def _iter_primes() -> Iterator[int]:
    """Yield the primes below 2^59 in decreasing order. `nmod_mat` is fastest with moduli of about this size."""
    return (candidate for candidate in range(2**59 - 1, 0, -2) if fmpz(candidate).is_prime())
