"""A fitted logit, probit or Poisson regression."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import sympy as sp
from flint import arb

from workings.answer import Answer, Step
from workings.answer.answer import format_summary
from workings.errors import WorkingsError
from workings.exact.balls import get_midpoint
from workings.exact.decimals import round_decimal
from workings.exact.rationals import flint_to_rational
from workings.inference.arithmetic import make_given_step
from workings.inference.decisions import HypothesisTest
from workings.inference.estimates import Estimate
from workings.inference.intervals import ConfidenceInterval
from workings.likelihood.generalized.derivation import GlmDerivation
from workings.likelihood.generalized.links import GlmFamily
from workings.likelihood.generalized.newton import maximize_glm
from workings.likelihood.generalized.objective import GlmLogLikelihood
from workings.likelihood.generalized.report import GlmReport
from workings.likelihood.generalized.separation import validate_overlap
from workings.notation.text import text
from workings.regression.fitting.design import Design
from workings.regression.fitting.restrictions import CoefficientDict
from workings.regression.fitting.solution import OlsSolution
from workings.syntax import Call, Name

ESTIMATE_DIGITS = 20
PREDICTED_DIGITS = 15


class GeneralizedFit(Answer):
    """`value` is `coef`. The working concatenates those of `link`, `likelihood` and `estimates`."""

    _model: GlmFamily
    _design: Design
    _derivation: GlmDerivation
    _report: GlmReport
    _standard_errors: dict[str, sp.Float]

    def __init__(self, model: GlmFamily, design: Design) -> None:
        _validate_response(model, design)
        OlsSolution(design)  # Least squares refuses too few rows and collinear columns, which also prevent this fit.
        columns = list(design.columns.values())
        objective = GlmLogLikelihood(model, columns, design.response, design.offset)
        optimum = maximize_glm(
            objective,
            _compute_start(objective, design),
            lambda: validate_overlap(design, GlmLogLikelihood(model, columns, design.response)),
        )
        coefficients, errors = (dict(zip(design.columns, map(_to_float, balls), strict=True)) for balls in optimum[1:])
        derivation = GlmDerivation(model, design)
        report = GlmReport(derivation, design, optimum)

        def generate_steps() -> Iterator[Step]:
            for section in self.link, self.likelihood, self.estimates:
                yield from section.steps

        super().__init__(
            coefficients,
            generate_steps,
            _model=model,
            _design=design,
            _derivation=derivation,
            _report=report,
            _standard_errors=errors,
        )

    @property
    def coef(self) -> dict[str, sp.Float]:
        return CoefficientDict(self.value)

    @property
    def se(self) -> dict[str, sp.Float]:
        return CoefficientDict(self._standard_errors)

    @property
    def n(self) -> int:
        return self._design.n

    @property
    def log_likelihood(self) -> sp.Float:
        """Its value at the maximum, to 10 digits."""
        return sp.Float(get_midpoint(self._report.path[-1].approximation.value), 10)

    @cached_property
    def link(self) -> Answer:
        """The mean as a function of the index."""
        return Answer(self._derivation.inverse, self._derivation.explain_link)

    @cached_property
    def likelihood(self) -> Answer:
        """The likelihood, score and Hessian. Its value is the derivative of one row's term in the index."""
        return Answer(self._derivation.residual, self._derivation.explain_likelihood)

    @cached_property
    def estimates(self) -> Answer:
        """The Newton steps, the estimates and the fitted curve."""
        return Answer(self.coef, self._report.explain_estimates)

    def make_given_steps(self) -> Iterable[Step]:
        return self._report.explain_givens()

    def z_test(
        self, name: str, null: object = 0, alternative: str = "two-sided", alpha: object = 0.05
    ) -> HypothesisTest:
        """The large-sample (Wald) test of one coefficient."""
        return self._make_estimate(name).test_hypothesis(null, alternative, alpha)

    def interval(self, name: str, level: object = 0.95) -> ConfidenceInterval:
        """The large-sample (Wald) interval for one coefficient."""
        return self._make_estimate(name).compute_interval(level)

    def predict(self, at: Any) -> Answer:
        """The fitted probability or mean at a point, such as {"hours": 3}. For several rows, the value is a list."""
        columns, offset, _ = self._design.evaluate_at(at)
        rows = list(zip(*columns.values(), *([] if offset is None else [offset]), strict=True))
        exact = (self._report.evaluate_at_row(self._derivation.inverse, row) for row in rows)
        means = [sp.Float(round_decimal(mean, PREDICTED_DIGITS), PREDICTED_DIGITS) for mean in exact]
        return Answer(means if len(rows) > 1 else means[0], lambda: self._report.explain_predictions(rows))

    def _make_estimate(self, name: str) -> Estimate:
        parameter = CoefficientDict(zip(self.coef, self._derivation.coefficients, strict=True))[name]
        value, error = sp.Rational(self.coef[name]), sp.Rational(self.se[name])
        figures = {parameter.with_accent("hat"): value, Call(Name("SE"), (parameter.with_accent("hat"),)): error}
        reason = "In large samples the estimate is close to Normal. The fit gives"
        return Estimate(value, error, None, parameter=parameter, opening=lambda: [make_given_step(figures, reason)])

    def __repr__(self) -> str:
        title = f"{self._model.name.capitalize()} regression of {self._design.response_name}, n = {self.n:,}"
        dropped = f" (rows dropped for a missing value: {self._design.dropped:,})" * bool(self._design.dropped)
        return "\n".join([title + dropped, text(self._report.make_table()), *self._design.list_coding_notes()])


def _validate_response(model: GlmFamily, design: Design) -> None:
    values, _ = design.response.find_distinct()
    for value in values:
        if value.q != 1 or value < 0 or (model.is_binary and value > 1):
            expected = "0 or 1" if model.is_binary else "a count: 0, 1, 2 and so on"
            raise WorkingsError(
                f"In a {model.name} regression {design.response_name} must be {expected}, but it takes the value "
                f"{format_summary(flint_to_rational(value))}. Recode it."
            )


def _compute_start(objective: GlmLogLikelihood, design: Design) -> list[float]:
    """Every coefficient 0, except that a count's intercept starts from the logarithm of its mean.

    With an offset, the least-squares fit of the offset is subtracted, so that the first index is of moderate size.
    """
    start = [0.0] * len(design.columns)
    if design.intercept and (total := objective.slope[0, 0]):
        start[0] = float(arb(total / design.n).log())
    if design.offset is None:
        return start
    offset_fit = OlsSolution(design._replace(response=design.offset))
    return [value - float(arb(weight)) for value, weight in zip(start, offset_fit.coefficients, strict=True)]


def _to_float(value: arb) -> sp.Float:
    return sp.Float(get_midpoint(value), ESTIMATE_DIGITS)
