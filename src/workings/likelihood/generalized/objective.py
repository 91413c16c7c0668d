"""The log-likelihood of a model on data, with its score and information, in interval arithmetic."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from flint import arb, arb_mat, fmpq_mat

from workings.exact.columns import RationalColumn, compute_cross_product
from workings.likelihood.generalized.links import GlmFamily


class QuadraticApproximation(NamedTuple):
    """The log-likelihood at a point, its gradient as a column, and minus its Hessian."""

    value: arb
    score: arb_mat
    information: arb_mat

    def add_affine(self, slope: arb_mat, constant: arb, point: arb_mat) -> QuadraticApproximation:
        """The approximation of this function plus `constant` + `slope`′`point`."""
        return QuadraticApproximation(
            self.value + constant + (slope.transpose() * point)[0, 0], self.score + slope, self.information
        )


class GlmLogLikelihood:
    """ℓ(β) = constant + slope′β + Σ G(a′β), summed over the rows a of `columns`.

    An `offset` is one more column, whose coefficient is fixed at 1 by `fix_offset`.
    """

    def __init__(
        self,
        model: GlmFamily,
        regressors: Sequence[RationalColumn],
        response: RationalColumn,
        offset: RationalColumn | None = None,
    ) -> None:
        self.model, self.response, self.coefficient_count = model, response, len(regressors)
        regressors = regressors if offset is None else [*regressors, offset]
        if model.is_binary:
            signs = response * 2 - 1
            self.columns = [column * signs for column in regressors]
            self.slope = fmpq_mat(len(regressors), 1)
        else:
            self.columns = list(regressors)
            self.slope = compute_cross_product(regressors, [response])

    @cached_property
    def constant(self) -> arb:
        if self.model.is_binary:
            return arb(0)
        counts = Counter(self.response.integers.tolist())
        return -sum(
            multiplicity * arb(self.response.scale * count + 1).lgamma() for count, multiplicity in counts.items()
        )

    @cached_property
    def rows(self) -> Counter[tuple[int, ...]]:
        """How often each row occurs. The entries are yet to be multiplied by their columns' scales."""
        return Counter(zip(*(column.integers.tolist() for column in self.columns), strict=True))

    def bound_index_change(self, step: arb_mat) -> arb:
        """An upper bound on the change that `step` makes to the index of any row."""
        sizes = (column.scale * column.integers.bound for column in self.columns[: self.coefficient_count])
        return arb(sum(size * abs(component) for size, component in zip(sizes, step.entries(), strict=True))).upper()

    def fix_offset(
        self, evaluate: Callable[[arb_mat], QuadraticApproximation]
    ) -> Callable[[arb_mat], QuadraticApproximation]:
        """`evaluate`, which takes a coefficient for every column, as a function of the free coefficients."""
        if (count := self.coefficient_count) == len(self.columns):
            return evaluate

        def evaluate_free_coefficients(point: arb_mat) -> QuadraticApproximation:
            value, score, information = evaluate(arb_mat([*point.tolist(), [1]]))
            information = arb_mat([row[:count] for row in information.tolist()[:count]])
            return QuadraticApproximation(value, arb_mat(score.tolist()[:count]), information)

        return evaluate_free_coefficients

    def evaluate_balls(self, point: arb_mat) -> QuadraticApproximation:
        """Evaluate row by row in ball arithmetic, at FLINT's current precision."""
        k = len(self.columns)
        scales = arb_mat([[column.scale * (i == j) for j in range(k)] for i, column in enumerate(self.columns)])
        integers = arb_mat(list(self.rows))
        total, weighted = arb(0), []
        for (row, multiplicity), index in zip(self.rows.items(), (integers * (scales * point)).entries(), strict=True):
            value, slope, second_derivative = self.model.evaluate_term(index)
            total += multiplicity * value
            weight = -multiplicity * second_derivative
            weighted.append([multiplicity * slope, *(weight * entry for entry in row)])
        sums = (scales * (integers.transpose() * arb_mat(weighted))).tolist()
        score, information = arb_mat([row[:1] for row in sums]), arb_mat([row[1:] for row in sums]) * scales
        return QuadraticApproximation(total, score, information).add_affine(arb_mat(self.slope), self.constant, point)
