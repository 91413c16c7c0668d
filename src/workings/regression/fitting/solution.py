"""The normal equations of a design, solved exactly. All values are FLINT rationals."""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations_with_replacement

import sympy as sp
from flint import fmpq, fmpq_mat

from workings.errors import LimitError, WorkingsError
from workings.exact.columns import RationalColumn, RowIndices, combine_columns, compute_cross_product
from workings.exact.gram import GramMatrix
from workings.exact.rationals import compute_square_root, flint_to_rational
from workings.limits import MAX_ROBUST_BIT_OPERATIONS
from workings.regression.fitting.collinearity import (
    is_within_rounding,
    make_dependency_error,
    validate_no_rounded_dependency,
)
from workings.regression.fitting.design import Design

# The pairwise products of regressors are computed in batches of about this many cells.
_BATCH_CELLS = 2**25
_PAIR_OVERHEAD_ROWS = 5000


class OlsSolution:
    def __init__(self, design: Design) -> None:
        self.design = design
        self._errors: dict[bool, list[sp.Expr]] = {}
        self.names = list(design.columns)
        self.n, self.k = design.n, len(self.names)
        self.df = self.n - self.k
        if self.df < 0:
            dropped = f" once the {design.dropped:,} with missing values are dropped" if design.dropped else ""
            raise WorkingsError(
                f"Too few rows: {self.k} coefficients need at least {self.k} observations, and the data have "
                f"{self.n}{dropped}. Add rows or drop regressors."
            )
        self.xx, (*self.xy, self.yy) = GramMatrix.with_products(list(design.columns.values()), design.response)
        try:
            [self.coefficients] = self.xx.solve_systems([self.xy])
        except ZeroDivisionError:
            raise make_dependency_error(self.names, self.xx) from None
        validate_no_rounded_dependency(design, self.xx)

    @cached_property
    def ssr(self) -> fmpq:
        """The sum of squared residuals, y′y - β̂′X′y."""
        return self.yy - compute_dot_product(self.coefficients, self.xy)

    @cached_property
    def sst(self) -> fmpq:
        """The total sum of squares: about the mean, or about 0 in a model without an intercept."""
        return self.yy - self.xy[0] ** 2 / self.n if self.design.intercept else self.yy

    @property
    def r2(self) -> fmpq:
        if self.sst == 0:
            raise WorkingsError(
                f"R² is not defined: {self.design.response_name} is the same in every row, so SST is 0."
            )
        return 1 - self.ssr / self.sst

    @property
    def adjusted_r2(self) -> fmpq:
        return 1 - (1 - self.r2) * (self.n - self.design.intercept) / self.positive_df

    @property
    def positive_df(self) -> int:
        """`df`, for a formula that divides by it. Raises an error if it is 0."""
        if self.df == 0:
            raise WorkingsError(
                f"Too few rows: {self.k} coefficients use up all {self.n} observations, which leaves no degrees of "
                "freedom for a standard error or a test. Add rows or drop regressors."
            )
        return self.df

    @cached_property
    def s2(self) -> fmpq:
        return self.ssr / self.positive_df

    @cached_property
    def is_perfect(self) -> bool:
        """Whether the residuals are 0, or come only from the rounding of a transform."""
        names, squares = [*self.names, self.design.response_name], [*(self.xx[j, j] for j in range(self.k)), self.yy]
        rounded = [size * b**2 for name, size, b in zip(names, squares, [*self.coefficients, 1], strict=True)
                   if self.design.is_rounded(name)]  # fmt: skip
        return is_within_rounding(self.ssr, rounded)

    def compute_variances(self, robust: bool = False) -> list[fmpq]:
        """The estimated variance of each coefficient."""
        if not robust:
            return [self.s2 * entry for entry in self.xx.inverse_diagonal]
        (bread, bread_denominator), (meat, meat_denominator) = (
            self.xx.inverse.numer_denom(),
            self.meat_matrix.numer_denom(),
        )
        rows = zip((bread * meat).tolist(), bread.tolist(), strict=True)
        return [compute_dot_product(*pair) / (bread_denominator**2 * meat_denominator) for pair in rows]

    def compute_standard_errors(self, robust: bool = False) -> list[sp.Expr]:
        """The standard error of each coefficient."""
        if robust not in self._errors:
            self._errors[robust] = [
                compute_square_root(flint_to_rational(variance)) for variance in self.compute_variances(robust)
            ]
        return self._errors[robust]

    def compute_robust_covariance(self, weights: Sequence[Sequence[fmpq]]) -> fmpq_mat:
        """The HC1 covariance matrix of some linear combinations of the coefficients."""
        bread = fmpq_mat(self.xx.solve_systems(weights))
        return bread * self.meat_matrix * bread.transpose()

    def compute_unscaled_covariance(self, weights: Sequence[Sequence[fmpq]]) -> fmpq_mat:
        """A (X′X)⁻¹ A′, which times s² is the classical covariance matrix of Aβ̂."""
        return fmpq_mat(self.xx.solve_systems(weights)) * fmpq_mat(weights).transpose()

    def compute_fitted_values(self, rows: RowIndices | slice = slice(None)) -> RationalColumn:
        return combine_columns([column.take(rows) for column in self.design.columns.values()], self.coefficients)

    def compute_residuals(self, rows: RowIndices | slice = slice(None)) -> RationalColumn:
        columns = [column.take(rows) for column in (self.design.response, *self.design.columns.values())]
        return combine_columns(columns, [1, *(-b for b in self.coefficients)])

    @cached_property
    def meat_matrix(self) -> fmpq_mat:
        """n/(n - k) Σ eᵢ² xᵢ xᵢ′, the middle factor of the HC1 sandwich (X′X)⁻¹ M (X′X)⁻¹."""
        correction = fmpq(self.n, self.positive_df)
        pairs = list(combinations_with_replacement(range(self.k), 2))
        if (
            len(pairs) * (self.n + _PAIR_OVERHEAD_ROWS) * max(b.height_bits() for b in self.coefficients)
            > MAX_ROBUST_BIT_OPERATIONS
        ):
            raise LimitError("Exact robust errors for this many rows and coefficients are past the limit. Use fewer.")
        meat, step = fmpq_mat(self.k, self.k), max(1000, _BATCH_CELLS // len(pairs))
        for rows in (slice(start, start + step) for start in range(0, self.n, step)):
            x = [column.take(rows) for column in self.design.columns.values()]
            sums = compute_cross_product([x[i] * x[j] for i, j in pairs], [self.compute_residuals(rows) ** 2]).entries()
            for (i, j), total in zip(pairs, sums, strict=True):
                meat[i, j] = meat[j, i] = meat[i, j] + total
        return meat * correction


def compute_dot_product(left: Sequence[fmpq], right: Sequence[fmpq]) -> fmpq:
    return sum((a * b for a, b in zip(left, right, strict=True)), fmpq(0))
