"""The vectorized log-likelihood for large samples: in floats for early steps, and to 27 digits near the maximum.

The function G is evaluated from Taylor series at nearby nodes, which Arb computes. The radii here are estimates of the
rounding error. If they are too wide, the caller falls back to `GlmLogLikelihood.evaluate_balls`.
"""

import math
from functools import lru_cache, reduce
from operator import add

import numpy as np
from flint import arb, arb_mat, arb_series, ctx

from workings.exact.balls import PRECISION_LOCK
from workings.exact.columns import RationalColumn
from workings.exact.limbs import LIMB_BITS, LimbArray, split_into_blocks
from workings.likelihood.generalized.links import GlmFamily
from workings.likelihood.generalized.objective import GlmLogLikelihood, QuadraticApproximation
from workings.likelihood.generalized.triple_floats import BLOCK_SIZE, ROUNDING_ERROR, TripleFloatArray

# Nodes lie 1/16 apart, so each term of a series adds more than 6 bits. The first few terms need more than a float.
# In floats, G, G′ and G″ each take the number of terms in `FLOAT_TERM_COUNTS`.
NODES_PER_UNIT = 16
SERIES_TERM_COUNT = 15
TRIPLE_TERM_COUNT = 7
FLOAT_TERM_COUNTS = (6, 8, 5)
# No series is computed for a linear predictor of greater magnitude.
MAX_LINEAR_PREDICTOR_MAGNITUDE = 600
FLOAT_ROUNDING_ERROR = 2.0**-48
VALUE_ERROR_FACTOR = 2**12


class VectorizedLogLikelihood:
    def __init__(self, objective: GlmLogLikelihood) -> None:
        self.objective = objective
        columns, scales = zip(*map(_scale_column, objective.columns), strict=True)
        self.triples = TripleFloatArray(
            *(np.array(components) for components in zip(*(column.components for column in columns), strict=True))
        )
        self.floats = self.triples.floats
        self.k, self.n = self.floats.shape
        self.scales = arb_mat([[scale * (i == j) for j in range(self.k)] for i, scale in enumerate(scales)])

    def evaluate_floats(self, point: arb_mat) -> QuadraticApproximation:
        index = np.array([float(component) for component in (self.scales * point).entries()]) @ self.floats
        if not np.abs(index).max() < MAX_LINEAR_PREDICTOR_MAGNITUDE:
            return QuadraticApproximation(arb.nan(), point * arb.nan(), self.scales * arb.nan())
        nodes = np.rint(index * NODES_PER_UNIT)
        series_indices, series = self._tabulate_series(nodes)
        offsets = 2 * (index * NODES_PER_UNIT - nodes)
        value, slope, second_derivative = (
            _evaluate_polynomial(series[0, j, :terms], series_indices, offsets)
            for j, terms in enumerate(FLOAT_TERM_COUNTS)
        )
        rounding_error = FLOAT_ROUNDING_ERROR * self.n * np.abs(series[0, :, 0]).max()
        sums = np.column_stack([self.floats @ slope, (self.floats * second_derivative) @ self.floats.T])
        return self._make_approximation(
            arb(value.sum(), rounding_error * VALUE_ERROR_FACTOR), arb_mat(sums.tolist()), rounding_error, point
        )

    def evaluate_triples(self, point: arb_mat) -> QuadraticApproximation:
        """Requires that `evaluate_floats` is finite at `point`. The log-likelihood itself is left NaN."""
        nodes, offsets = self._find_nearest_nodes(point)
        series_indices, series = self._tabulate_series(nodes)
        scale = 2.0 ** math.frexp(np.abs(series[0, 1:, 0]).max())[1]
        slopes, second_derivatives = (
            TripleFloatArray.from_floats(series[0, order] / scale, low=series[1, order] / scale) for order in (1, 2)
        )
        sums = arb_mat(self.k, self.k + 1)
        for rows in split_into_blocks(self.n, BLOCK_SIZE):
            block = self.triples[:, rows]
            slope, second_derivative = (
                _evaluate_triple_polynomial(derivative, series_indices[rows], offsets[rows])
                for derivative in (slopes, second_derivatives)
            )
            weighted = TripleFloatArray(
                *map(np.vstack, zip(slope.components, (block * second_derivative).components, strict=True))
            )
            for component in block.multiply_components(weighted, np.inner):
                sums += arb_mat(component.tolist())
        return self._make_approximation(arb.nan(), sums * scale, ROUNDING_ERROR * self.n * scale, point)

    def _find_nearest_nodes(self, point: arb_mat) -> tuple[np.ndarray, TripleFloatArray]:
        """The node nearest to each linear predictor, and the offset from it scaled to [-1, 1]."""
        weights = (self.scales * point * (2 * NODES_PER_UNIT)).entries()
        scale = 2.0 ** math.frexp(float(sum(map(abs, weights))))[1]
        leading, trailing = np.array([_split_into_floats(weight / scale) for weight in weights]).T
        high, middle, low = (
            scale * component
            for component in TripleFloatArray.from_floats(leading, low=trailing).multiply_components(
                self.triples, np.dot
            )
        )
        nodes = np.rint((high + middle) / 2)
        return nodes, TripleFloatArray.from_floats(high - 2 * nodes, middle, low)

    def _tabulate_series(self, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's index in a table of series, whose axes are float component, derivative, term and node."""
        first = int(nodes.min())
        steps = (nodes - first).astype(np.intp)
        used = np.bincount(steps) > 0
        series = [_compute_taylor_series(self.objective.model, first + step) for step in np.flatnonzero(used).tolist()]
        return (np.cumsum(used) - 1)[steps], np.stack(series, axis=-1)

    def _make_approximation(
        self, value: arb, sums: arb_mat, rounding_error: float, point: arb_mat
    ) -> QuadraticApproximation:
        """The columns of `sums` are the sums of each regressor times G′, and then times G″ and each regressor."""
        rows = [[entry + arb(0, rounding_error) for entry in row] for row in sums.tolist()]
        score, hessian = arb_mat([row[:1] for row in rows]), arb_mat([row[1:] for row in rows])
        approximation = QuadraticApproximation(value, self.scales * score, -self.scales * hessian * self.scales)
        return approximation.add_affine(arb_mat(self.objective.slope), self.objective.constant, point)


def _scale_column(column: RationalColumn) -> tuple[TripleFloatArray, arb]:
    """`column` scaled to [-1, 1], and the scale factor."""
    integers = (
        column.integers if isinstance(column.integers, LimbArray) else LimbArray.from_integers(column.integers.tolist())
    )
    bits = integers.bound.bit_length()
    limbs = enumerate(integers.get_limbs(slice(None)))
    components = (
        TripleFloatArray.from_floats(np.ldexp(limb.astype(float), LIMB_BITS * limb_index - bits))
        for limb_index, limb in limbs
    )
    return reduce(add, components), arb(column.scale * 2**bits)


@lru_cache(maxsize=2**15)
def _compute_taylor_series(model: GlmFamily, node: int) -> np.ndarray:
    """The series of G, G′ and G″ about `node`, in an offset scaled to [-1, 1]."""
    previous_cap, ctx.cap = ctx.cap, SERIES_TERM_COUNT
    try:
        with PRECISION_LOCK, ctx.workprec(192):
            derivatives = model.evaluate_term(
                arb_series([node / NODES_PER_UNIT, 1 / (2 * NODES_PER_UNIT)], prec=SERIES_TERM_COUNT)
            )
            return np.array(
                [list(map(_split_into_floats, derivative.coeffs())) for derivative in derivatives]
            ).transpose(2, 0, 1)
    finally:
        ctx.cap = previous_cap


def _split_into_floats(value: arb) -> tuple[float, float]:
    leading = float(value)
    return leading, float(value - leading)


def _evaluate_polynomial(coefficients: np.ndarray, series_indices: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    total, term = np.zeros_like(offsets), np.empty_like(offsets)
    for coefficient in coefficients[::-1]:
        total *= offsets
        total += coefficient.take(series_indices, out=term, mode="clip")
    return total


def _evaluate_triple_polynomial(
    coefficients: TripleFloatArray, series_indices: np.ndarray, offsets: TripleFloatArray
) -> TripleFloatArray:
    total = TripleFloatArray.from_floats(
        _evaluate_polynomial(coefficients[TRIPLE_TERM_COUNT:].floats, series_indices, offsets.floats)
    )
    for term in reversed(range(TRIPLE_TERM_COUNT)):
        product = total.multiply_components(offsets, np.multiply)
        total = TripleFloatArray.from_floats(
            *(
                component + coefficient.take(series_indices)
                for component, coefficient in zip(product, coefficients[term].components, strict=True)
            )
        )
    return total
