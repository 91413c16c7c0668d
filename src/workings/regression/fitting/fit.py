"""A fitted regression: its exact results, and its tests, intervals and predictions."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import sympy as sp

from workings.answer import Answer, Step
from workings.errors import WorkingsError
from workings.exact.rationals import compute_square_root, flint_to_rational
from workings.inference.decisions import HypothesisTest
from workings.inference.estimates import Estimate
from workings.inference.intervals import ConfidenceInterval
from workings.regression.fitting import report
from workings.regression.fitting.design import Design
from workings.regression.fitting.hypotheses import LinearHypothesis, make_estimate
from workings.regression.fitting.matrix_working import MatrixWorking, make_gram_matrix
from workings.regression.fitting.predictions import Predictor
from workings.regression.fitting.restrictions import CoefficientDict, parse_restrictions, parse_weights
from workings.regression.fitting.scalar_working import ScalarWorking
from workings.regression.fitting.solution import OlsSolution
from workings.regression.fitting.stages import StageAnswer, StageBuilder
from workings.regression.fitting.supplied import find_supplied_matrices, verify_inverse
from workings.regression.fitting.working import FitWorking


class Fit(StageAnswer):
    """A least-squares fit. Its value is `coef`, and its working goes from the data to the fitted line.

    Attributes are plain exact values. Methods return answers with workings, and cite the earlier answers in `using`.
    A coefficient's `name` may be a combination, such as "educ - exper", and may be left out if there is one slope.
    """

    _working: FitWorking

    def __init__(self, working: FitWorking) -> None:
        solution = working.solution
        coefficients = dict(zip(solution.names, map(flint_to_rational, solution.coefficients), strict=True))
        super().__init__(
            coefficients, working.generate_steps, _solution=solution, _reached={(None, sp.S.Zero)}, _working=working
        )

    @property
    def coef(self) -> dict[str, sp.Rational]:
        return CoefficientDict(self._value)

    @property
    def se(self) -> dict[str, sp.Expr]:
        """The classical standard errors."""
        return self._get_standard_errors(robust=False)

    @property
    def robust_se(self) -> dict[str, sp.Expr]:
        """The standard errors that allow for unequal variances (HC1)."""
        return self._get_standard_errors(robust=True)

    @property
    def n(self) -> int:
        return self._solution.n

    @property
    def df(self) -> int:
        """The residual degrees of freedom, n - k."""
        return self._solution.df

    @property
    def dropped(self) -> int:
        """The number of rows that had missing values."""
        return self._solution.design.dropped

    @property
    def ssr(self) -> sp.Rational:
        """The sum of squared residuals."""
        return flint_to_rational(self._solution.ssr)

    @property
    def sse(self) -> sp.Rational:
        """The explained sum of squares."""
        return flint_to_rational(self._solution.sst - self._solution.ssr)

    @property
    def sst(self) -> sp.Rational:
        """The total sum of squares, which is uncentred in a model without an intercept, as R² then is."""
        return flint_to_rational(self._solution.sst)

    @property
    def r2(self) -> sp.Rational:
        return flint_to_rational(self._solution.r2)

    @property
    def adjusted_r2(self) -> sp.Rational:
        return flint_to_rational(self._solution.adjusted_r2)

    @property
    def sigma(self) -> sp.Expr:
        """The residual standard error, √(SSR/(n - k))."""
        return compute_square_root(flint_to_rational(self._solution.s2))

    @property
    def fitted(self) -> list[sp.Rational]:
        return list(self._fitted)

    @property
    def residuals(self) -> list[sp.Rational]:
        return list(self._residuals)

    @cached_property
    def _fitted(self) -> tuple[sp.Rational, ...]:
        values, offset = self._solution.compute_fitted_values(), self._solution.design.offset
        return tuple(values if offset is None else values + offset)

    @cached_property
    def _residuals(self) -> tuple[sp.Rational, ...]:
        return tuple(self._solution.compute_residuals())

    @property
    def has_intercept(self) -> bool:
        return self._solution.design.intercept

    @property
    def notes(self) -> list[str]:
        """The remarks under the table, on dropped rows, rounded transforms or a perfect fit."""
        return list(report.generate_fit_notes(self._working))

    def compute_variances(self, *, robust: bool = False) -> dict[str, sp.Rational]:
        """The squares of the standard errors."""
        return CoefficientDict(
            zip(self._value, map(flint_to_rational, self._solution.compute_variances(robust)), strict=True)
        )

    def make_given_steps(self) -> Iterable[Step]:
        """The data, as a problem states them."""
        return self._working.generate_givens()

    def coefficient(self, name: str | None = None, *, using: object = ()) -> Answer:
        stages = self._make_stage_builder(using)
        return stages.make_answer(stages.make_linear_estimate(self._parse_weights(name)).stage)

    def sum_of_squares(self, kind: str = "residual", *, using: object = ()) -> Answer:
        """The "residual" (SSR), "explained" (SSE) or "total" (SST) sum of squares."""
        stages = self._make_stage_builder(using)
        kinds = {"residual": stages.make_ssr_stage, "explained": stages.make_sse_stage, "total": stages.make_sst_stage}
        if not isinstance(kind, str) or kind not in kinds:
            raise WorkingsError(f'A sum of squares is "residual", "explained" or "total", not {kind!r}.')
        return stages.make_answer(kinds[kind]())

    def r_squared(self, *, adjusted: bool = False, using: object = ()) -> Answer:
        stages = self._make_stage_builder(using)
        return stages.make_answer(stages.make_adjusted_r2_stage() if adjusted else stages.make_r2_stage())

    def error_variance(self, *, using: object = ()) -> Answer:
        """s² = SSR/(n - k)."""
        stages = self._make_stage_builder(using)
        return stages.make_answer(stages.make_variance_stage())

    def standard_error(self, name: str | None = None, *, robust: bool = False, using: object = ()) -> Answer:
        stages = self._make_stage_builder(using)
        point = stages.make_linear_estimate(self._parse_weights(name))
        return stages.make_answer(
            stages.make_robust_error_stage(point) if robust else stages.make_standard_error_stage(point)
        )

    def t_test(
        self,
        name: str | None = None,
        null: object = 0,
        alternative: str = "two-sided",
        alpha: object = 0.05,
        *,
        robust: bool = False,
        using: object = (),
    ) -> HypothesisTest:
        return self._make_estimate(name, robust, using).test_hypothesis(null, alternative, alpha)

    def interval(
        self, name: str | None = None, level: object = 0.95, *, robust: bool = False, using: object = ()
    ) -> ConfidenceInterval:
        return self._make_estimate(name, robust, using).compute_interval(level)

    def f_test(
        self, *restrictions: Any, alpha: object = 0.05, robust: bool = False, using: object = ()
    ) -> HypothesisTest:
        """The test of linear restrictions such as "x1 = 0" and "x2 + x3 = 1", or by default that all slopes are 0."""
        null = LinearHypothesis(
            self._make_stage_builder(using), parse_restrictions(restrictions or self._slopes, self._solution.names)
        )
        return null.run_robust_test(alpha) if robust else null.run_classical_test(alpha)

    def predict(self, at: Any = None, /, *, using: object = (), **values: object) -> Answer:
        """The fitted value at a point, such as {"educ": 12}. For several rows, the value is a list."""
        return Predictor(self._make_stage_builder(using), values if at is None else at).make_answer()

    def predict_interval(
        self, at: Any, level: object = 0.95, *, mean: bool = False, using: object = ()
    ) -> ConfidenceInterval:
        """The interval for a new observation at a point, or for the `mean` response there."""
        return Predictor(self._make_stage_builder(using), at).estimate_response(mean).compute_interval(level)

    def table(self, *, robust: bool = False) -> Answer:
        """The regression table. Its value is `coef`."""
        return report.RegressionTable(self._working, robust)

    def __repr__(self) -> str:
        return repr(self.table())

    def _get_notebook_steps(self) -> list[Step]:
        return [*self.table().steps, *self.steps]

    def _get_standard_errors(self, robust: bool) -> dict[str, sp.Expr]:
        return CoefficientDict(zip(self._value, self._solution.compute_standard_errors(robust), strict=True))

    @property
    def _slopes(self) -> list[str]:
        return self._solution.names[self._solution.design.intercept :]

    def _parse_weights(self, name: str | None) -> list[Any]:
        candidates = self._slopes or self._solution.names
        if name is None and len(candidates) > 1:
            raise WorkingsError(f"Name the coefficient, such as {candidates[0]!r}: the fit has several slopes.")
        return parse_weights(candidates[0] if name is None else name, self._solution.names)

    def _make_estimate(self, name: str | None, robust: bool, using: object) -> Estimate:
        stages = self._make_stage_builder(using)
        return make_estimate(stages, stages.make_linear_estimate(self._parse_weights(name)), robust)

    def _make_stage_builder(self, using: object) -> StageBuilder:
        _verify_inverses(using, self._solution)
        return StageBuilder(self._working, using)


def fit_design(design: Design, in_matrices: bool, using: object) -> Fit:
    """The fit of `design`. Its working is scalar only for one slope, without `in_matrices` or a supplied inverse."""
    solution = OlsSolution(design.subtract_offset())
    supplied = _verify_inverses(using, solution)
    if in_matrices or supplied or solution.k - design.intercept != 1:
        return Fit(MatrixWorking(solution, supplied))
    return Fit(ScalarWorking(solution))


def _verify_inverses(using: object, solution: OlsSolution) -> bool:
    """Verify that each matrix in `using` is the inverse of X′X, and return whether there is one."""
    for inverse in (inverses := find_supplied_matrices(using)):
        verify_inverse(inverse, make_gram_matrix(solution), "X′X")
    return bool(inverses)
