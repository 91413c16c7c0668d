"""t and z tests and intervals, from a sample or from summary statistics."""

from collections.abc import Iterator
from typing import Any

import sympy as sp

from workings.answer import Prose, Step
from workings.errors import WorkingsError
from workings.exact.rationals import compute_square_root
from workings.inference.arguments import parse_constant, parse_integer, parse_positive, parse_size
from workings.inference.arithmetic import append_computation, make_given_step
from workings.inference.decisions import HypothesisTest
from workings.inference.estimates import Estimate
from workings.inference.intervals import ConfidenceInterval, explain_interval_checks
from workings.inference.samples import MEAN, N, S, SampleStatistics
from workings.inputs.keys import parse_name
from workings.notation.text import text
from workings.syntax import Apply, Call, Name, equation
lazy from workings.inputs.frames import is_column

SIGMA = Name("sigma")


def t_test(
    estimate: object = None,
    se: object = None,
    df: object = None,
    *,
    null: object = 0,
    alternative: str = "two-sided",
    alpha: object = 0.05,
    **quantities: object,
) -> HypothesisTest:
    """Run a t-test from `estimate`, `se` and `df`, from `mean=`, `sd=` and `n=`, or from a sample.

    `parameter=r"\\beta_1"` names the tested parameter.
    """
    return _parse_estimate("t", estimate=estimate, se=se, df=df, **quantities).test_hypothesis(null, alternative, alpha)


def z_test(
    estimate: object = None,
    se: object = None,
    *,
    null: object = 0,
    alternative: str = "two-sided",
    alpha: object = 0.05,
    **quantities: object,
) -> HypothesisTest:
    """Run a z-test from `estimate` and `se`, or from a known `sd=` with a sample or with `mean=` and `n=`."""
    return _parse_estimate("z", estimate=estimate, se=se, **quantities).test_hypothesis(null, alternative, alpha)


def t_interval(
    estimate: object = None, se: object = None, df: object = None, *, level: object = 0.95, **quantities: object
) -> ConfidenceInterval:
    """Return a t confidence interval. The data arguments are those of `t_test`."""
    return _parse_estimate("t", estimate=estimate, se=se, df=df, **quantities).compute_interval(level)


def z_interval(
    estimate: object = None, se: object = None, *, level: object = 0.95, **quantities: object
) -> ConfidenceInterval:
    """Return a z confidence interval. The data arguments are those of `z_test`."""
    return _parse_estimate("z", estimate=estimate, se=se, **quantities).compute_interval(level)


class SampleMean(Estimate):
    """The mean of `n` observations. `variance` is the sample variance unless `is_variance_known`."""

    def __init__(
        self,
        mean: sp.Expr,
        variance: sp.Expr,
        n: sp.Integer,
        is_variance_known: bool,
        parameter: Name,
        sample: SampleStatistics | None = None,
    ) -> None:
        self.variance, self.n, self.is_variance_known, self.sample = variance, n, is_variance_known, sample
        self.sd_name = SIGMA if is_variance_known else S
        if parameter in (N, MEAN, self.sd_name):
            raise WorkingsError(
                f"parameter= cannot be {text(parameter)}, which names the size, mean or SD of the sample in this "
                'working. Choose another name, such as parameter="mu".'
            )
        se = compute_square_root(variance / n)
        super().__init__(
            mean,
            se,
            None if is_variance_known else n - 1,
            parameter=parameter,
            estimator=MEAN,
            opening=self._explain_standard_error,
        )

    def explain_checks(self, level: sp.Expr) -> Iterator[Step]:
        def compute_interval_at(n: sp.Integer) -> ConfidenceInterval:
            return SampleMean(self.value, self.variance, n, self.is_variance_known, self.parameter).compute_interval(
                level
            )

        return explain_interval_checks(
            self.parameter, [MEAN] if self.is_variance_known else [MEAN, S], self.n, compute_interval_at
        )

    def _explain_standard_error(self) -> Iterator[Step]:
        sd = compute_square_root(self.variance)
        model = Prose(t"Take the observations to be independent and Normal, with mean {self.parameter}.")
        if self.sample is None:
            yield make_given_step({N: self.n, MEAN: self.value, self.sd_name: sd}, Prose(t"{model} We are given"))
        else:
            yield from self.sample.explain_mean(model)
            yield (
                make_given_step({SIGMA: sd}, "Their SD is known:")
                if self.is_variance_known
                else self.sample.make_sd_step()
            )
        formula = equation(self.error, self.sd_name / Apply("sqrt", (N,)))
        df_clause = (
            ""
            if self.is_variance_known
            else Prose(t", on {equation(N - 1, *self.reference_distribution.parameters)} degrees of freedom,")
        )
        reason = Prose(t"The standard error of the mean{df_clause} is")
        yield Step(append_computation(formula, {self.sd_name: sd, N: self.n}, self.se), reason)


def _parse_estimate(kind: str, parameter: object = None, **arguments: Any) -> Estimate:
    quantities = {name: value for name, value in arguments.items() if value is not None}
    if is_column(quantities.get("estimate")) and "sample" not in quantities:
        quantities["sample"] = quantities.pop("estimate")
    is_variance_known = kind == "z"
    name = parse_name(parameter or ("beta" if "estimate" in quantities else "mu"))
    if quantities.keys() == {"estimate", "se"} | (set() if is_variance_known else {"df"}):
        return _make_reported_estimate(name, **quantities)
    if quantities.keys() == {"mean", "sd", "n"}:
        n = parse_integer(quantities["n"], "n", 1 if is_variance_known else 2)
        return SampleMean(
            parse_constant(quantities["mean"], "The mean"),
            parse_positive(quantities["sd"], "sd") ** 2,
            n,
            is_variance_known,
            name,
        )
    if quantities.keys() == {"sample"} | ({"sd"} if is_variance_known else set()):
        sample = SampleStatistics(quantities["sample"], 1 if is_variance_known else 2)
        variance = parse_positive(quantities["sd"], "sd") ** 2 if is_variance_known else sample.variance
        return SampleMean(sample.mean, variance, sample.n, is_variance_known, name, sample)
    alternatives = (
        "an estimate and its se; a sample and the known sd="
        if is_variance_known
        else "an estimate, its se and df; a sample"
    )
    raise WorkingsError(
        f"Give {alternatives}; or mean=, sd= and n=. What was given: {', '.join(quantities) or 'nothing'}."
    )


def _make_reported_estimate(parameter: Name, estimate: object, se: object, df: object = None) -> Estimate:
    value, error = parse_constant(estimate, "The estimate"), parse_positive(se, "The standard error")
    estimator = parameter.with_accent("hat")
    quantities = {estimator: value, Call(Name("SE"), (estimator,)): error}
    df_value = None if df is None else parse_size(df, "df")
    return Estimate(value, error, df_value, parameter=parameter, opening=lambda: [make_given_step(quantities)])
