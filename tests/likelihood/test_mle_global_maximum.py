"""Without a closed form, an estimate is the global maximum or is refused, and every step shown is verified."""

from fractions import Fraction

import numpy as np
import pytest
import sympy as sp
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

from workings import WorkingsError, mle
from workings.likelihood.explanation import context
from workings.likelihood.explanation.likelihood_function import explain_likelihood
from workings.likelihood.model.density import DensityModel
from workings.likelihood.model.problem import LikelihoodProblem
from workings.likelihood.optimization import intervals
from workings.syntax import equation

CAUCHY = r"\frac{1}{\pi (1 + (x - m)^2)}", "m"
NORMAL_MIXTURE = r"\frac{e^{-x^2/2} + e^{-(x - m)^2/2}}{2\sqrt{2\pi}}", "m"
NEGATIVE_BINOMIAL = r"\binom{x + r - 1}{x} p^r (1 - p)^x", ["r", "p"], r"x = 0, 1, 2, \dots"
TRUNCATED_POISSON = r"\frac{a^x}{x! (e^a - 1)}", "a", r"x = 1, 2, \dots"


def get_estimates(arguments, data):
    return [float(value) for value in mle(*arguments).at({"x": data}).value.values()]


def find_grid_maximum(log_density, data):
    grid = np.arange(min(data) - 2, max(data) + 2, 0.002)
    return grid[log_density(np.array(data), grid[:, None]).sum(axis=1).argmax()]


@pytest.mark.parametrize("outlier_count", [8, 60])
def test_highest_of_many_cauchy_peaks_is_found(outlier_count):
    data = [*(7 * index for index in range(outlier_count)), 17.4, 17.5, 17.6]
    expected = find_grid_maximum(lambda x, m: stats.cauchy.logpdf(x - m), data)
    assert get_estimates(CAUCHY, data) == pytest.approx([expected], abs=0.002)


def test_peaks_of_a_transcendental_score_are_compared():
    data = [-6.2, -5.9, 0.1, 0.4, 6.1, 6.3]
    expected = find_grid_maximum(lambda x, m: np.logaddexp(-(x**2) / 2, -((x - m) ** 2) / 2), data)
    assert get_estimates(NORMAL_MIXTURE, data) == pytest.approx([expected], abs=0.002)


def test_periodic_likelihood_is_maximized_over_a_closed_range():
    data, grid = [1, 2, 3, 6, 0.5], np.arange(-np.pi, np.pi, 0.001)
    expected = grid[np.prod(1 - np.cos(np.array(data) - grid[:, None]), axis=1).argmax()]
    arguments = r"\frac{1 - \cos(x - m)}{2\pi}", "m", r"0 \le x \le 2\pi", r"-\pi \le m \le \pi"
    assert get_estimates(arguments, data) == pytest.approx([expected], abs=0.001)


def test_large_and_distant_samples_are_bounded_out_to_the_tails():
    data = stats.cauchy.rvs(size=400, random_state=1).round(4)
    reference = optimize.minimize_scalar(lambda m: -stats.cauchy.logpdf(data - m).sum(), bracket=(-0.2, 0.2))
    assert get_estimates(CAUCHY, data) == pytest.approx([reference.x], abs=1e-6)
    scale = optimize.brentq(lambda a: (a**2 / (a**2 + data**2)).mean() - 0.5, 0.1, 10)
    assert get_estimates((r"\frac{a}{\pi (a^2 + x^2)}", "a"), data) == pytest.approx([scale])
    assert get_estimates(CAUCHY, [10**9 - 1, 10**9, 10**9 + 1]) == [10**9]


def test_equal_peaks_are_reported_as_not_unique():
    estimates = mle(*CAUCHY).at({"x": [-3, 3]})
    assert estimates.value == {"m": sp.sqrt(8)}
    assert "not unique" in estimates.latex()


def test_peak_with_zero_curvature_is_found():
    assert get_estimates(CAUCHY, [-1, 1]) == [0]


@pytest.mark.parametrize(
    ("arguments", "make_distribution", "truth"),
    [
        ((r"\frac{e^{-(x - m)/s}}{s (1 + e^{-(x - m)/s})^2}", ["m", "s"]), stats.logistic, [1, 2]),
        ((r"\frac{s}{\pi (s^2 + (x - m)^2)}", ["m", "s"]), stats.cauchy, [1, 2]),
        (
            ("k b x^{k - 1} e^{-b x^k}", ["k", "b"], "x > 0"),
            lambda k, b: stats.weibull_min(k, 0, b ** (-1 / k)),
            [2, 3],
        ),
        (NEGATIVE_BINOMIAL, stats.nbinom, [2, 0.3]),
    ],
)
def test_unimodal_family_agrees_with_scipy(arguments, make_distribution, truth):
    data = make_distribution(*truth).rvs(25, random_state=3).round(3)
    method = "logpmf" if data.dtype.kind == "i" else "logpdf"
    reference = optimize.minimize(
        lambda point: -getattr(make_distribution(*point), method)(data).sum(),
        truth,
        method="Nelder-Mead",
        options={"xatol": 1e-7, "fatol": 1e-12},
    )
    assert get_estimates(arguments, data) == pytest.approx(reference.x, rel=1e-5)


def test_zero_truncated_poisson():
    expected = optimize.brentq(lambda a: a / (1 - np.exp(-a)) - 2, 0.1, 5)
    assert get_estimates(TRUNCATED_POISSON, [1, 1, 2, 4]) == pytest.approx([expected])


@pytest.mark.parametrize(
    ("arguments", "data", "message"),
    [
        (TRUNCATED_POISSON, [1, 1], "no maximum"),
        (NEGATIVE_BINOMIAL, [2, 3, 2, 3], "no maximum"),
        ((r"\frac{a}{\pi (a^2 + x^2)}", "a"), [0, 0, 0, 1], "no maximum"),
        (
            (r"\frac{e^{-x^2/2} + e^{-(x - m)^2/(2s^2)}/s}{2\sqrt{2\pi}}", ["m", "s"]),
            [0, 1, 4, 5],
            "not be established",
        ),
    ],
)
def test_maximum_that_is_absent_or_unproved_is_refused(arguments, data, message):
    with pytest.raises(WorkingsError, match=message):
        get_estimates(arguments, data)


def test_root_from_squaring_is_not_stated_as_the_estimator():
    estimator = mle(r"\frac{1}{\sqrt{2\pi}} e^{-(x - \sqrt{a})^2/2}", "a")
    assert not estimator.closed_form
    assert [float(estimator.at({"x": data}).value["a"]) for data in ([-1, -3], [1, 3])] == pytest.approx([0, 4])


@pytest.fixture
def failing_algebra(monkeypatch):
    def fail_to_verify(*arguments, **options):
        raise WorkingsError("not proved")

    monkeypatch.setattr(context, "verify", fail_to_verify)


@pytest.mark.parametrize(
    "arguments",
    [
        (r"\frac{1}{\sqrt{2\pi\sigma^2}} e^{-(x - \mu)^2/(2\sigma^2)}", [r"\mu", r"\sigma^2"]),
        (r"\frac{b^a}{\Gamma(a)} x^{a - 1} e^{-b x}", ["a", "b"], "x > 0"),
        (r"\begin{cases} p^2 & x = 0 \\ 2p(1 - p) & x = 1 \\ (1 - p)^2 & x = 2 \end{cases}", "p"),
        (r"r e^{-r (x - s)}", ["r", "s"], "x > s"),
        (r"\frac{(a t_i)^y e^{-a t_i}}{y!}", "a"),
    ],
)
def test_ball_arithmetic_verifies_true_steps(arguments, request):
    expected = mle(*arguments).latex()
    request.getfixturevalue("failing_algebra")
    assert mle(*arguments).latex() == expected


def test_false_step_withholds_the_working():
    problem = LikelihoodProblem(DensityModel("a e^{-a x}", "a", "x > 0", None, None))
    derivation = context.DerivationContext(problem)
    list(explain_likelihood(derivation))
    score = problem.statistics.sum_over_sample(problem.differentiate_log(*problem.unknowns))
    with pytest.raises(WorkingsError, match="withheld"):
        derivation.verify_statement(
            equation(
                derivation.write.write_derivative(*problem.unknowns), derivation.write(score + sp.Rational(1, 10**30))
            )
        )


FINITE = st.floats(-1e200, 1e200)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(FINITE, min_size=3, max_size=3).map(sorted), FINITE, st.sampled_from([-3, -2, -1, 2, 3]))
@np.errstate(all="ignore")
def test_interval_operations_enclose_the_exact_result(ordered, other, exponent):
    lower, inner, upper = ordered
    left, right = (intervals.round_outward(np.array([a]), np.array([b])) for a, b in ((lower, upper), (other, other)))
    results = [
        (intervals.add_intervals(left, right), Fraction(inner) + Fraction(other)),
        (intervals.multiply_intervals(left, right), Fraction(inner) * Fraction(other)),
        (intervals.apply_exp(left), arb(inner).exp()),
    ]
    if inner:
        results.append((intervals.raise_to_integer(left, exponent), Fraction(inner) ** exponent))
    if lower > 0:
        results += [
            (intervals.apply_log(left), arb(inner).log()),
            (intervals.apply_log_gamma(left), arb(inner).lgamma()),
        ]
    for enclosure, exact in results:
        assert not exact < enclosure.lower.item()
        assert not exact > enclosure.upper.item()
