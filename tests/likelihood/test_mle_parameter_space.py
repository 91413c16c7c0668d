"""The parameter space is where the formula is a density, and every assumption narrows it or is refused."""

from fractions import Fraction

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

from workings import WorkingsError, check, mle

NORMAL = r"\frac{1}{\sqrt{2\pi\sigma^2}} e^{-\frac{(x - \mu)^2}{2\sigma^2}}"
NORMAL_PARAMETERS = [r"\mu", r"\sigma^2"]
CURVED_NORMAL = r"\frac{1}{\sqrt{2\pi\theta^2}} e^{-(x - \theta)^2/(2\theta^2)}"
GAMMA = r"\frac{b^a}{\Gamma(a)} x^{a - 1} e^{-b x}"
LINEAR = r"(1 + \theta x)/2", r"\theta", r"-1 \le x \le 1"
MIXTURE = "p e^{-x} + (1-p) 2 e^{-2x}", "p", "x > 0"
UNIFORM = "1/c", "c", r"0 \le x \le c"
EXPONENTIAL = "a e^{-a x}", "a", r"x \ge 0"
JOINT_BERNOULLI = r"(a^x(1-a)^{1-x})^y (b^x(1-b)^{1-x})^{1-y} \phi^y (1-\phi)^{1-y}", ["a", "b", r"\phi"]


def get_estimates(arguments, data):
    return list(mle(*arguments).at({"x": data}).value.values())


@pytest.mark.parametrize(
    ("arguments", "data", "expected", "stated_range"),
    [
        (LINEAR, [0.5, 0.6, -0.1], 1, r"-1 \le \theta \le 1"),
        (LINEAR, [0.5, -0.4], Fraction(1, 4), r"-1 \le \theta \le 1"),
        (MIXTURE, [0.1, 0.2, 1.3], 0, r"0 \le p \le 2"),
        (LINEAR[:2], [0.5, 0.6, -0.1], 1, r"-1 \le \theta \le 1"),
        (MIXTURE, [3, 4], 2, r"0 \le p \le 2"),
        (("6 q x (1 - x) + 1 - q", "q", "0 < x < 1"), [0.01, 0.98], -2, r"-2 \le q \le 1"),
        ((r"\frac{1 + a (x - 1)}{3}", "a", r"x \in \{0, 1, 2\}"), [1, 2, 2], 1, r"-1 \le a \le 1"),
        ((r"(1 - a)^2 \ln(x) x^{-a}", "a", "x > 1"), [2, 2], 1 + 2 / sp.log(2), "a > 1"),
    ],
)
def test_estimate_keeps_the_density_nonnegative(arguments, data, expected, stated_range):
    estimates = mle(*arguments).at({"x": data})
    assert float(estimates.value[arguments[1]]) == pytest.approx(float(expected), rel=1e-14)
    assert stated_range in estimates.latex()


def test_parameter_of_either_sign_takes_the_higher_peak():
    estimator = mle(CURVED_NORMAL, r"\theta")
    assert estimator.at({"x": [-1, -2, -3]}).value == {r"\theta": 1 - sp.sqrt(51) / 3}
    assert estimator.at({"x": [1, 2, 3]}).value == {r"\theta": sp.sqrt(51) / 3 - 1}
    x, n = sp.IndexedBase("x"), sp.Symbol("n")
    formula = estimator.value[r"\theta"].subs(n, 3).doit().subs({x[1]: -1, x[2]: -2, x[3]: -3})
    assert float(formula) == pytest.approx(1 - 51**0.5 / 3)


def test_two_factors_may_be_negative_together():
    (rate,) = get_estimates((r"\frac{a e^{-a x}}{1 - e^{-a}}", "a", "0 < x < 1"), [0.7, 0.9])
    assert float(rate) == pytest.approx(optimize.brentq(lambda a: 1 / a - 1 / np.expm1(a) - 0.8, -20, -0.1))
    assert get_estimates((r"\frac{2 (x + a)}{1 + 2a}", "a", "0 < x < 1"), [0.1, 0.2]) == [-1]


def test_scale_that_appears_only_squared_is_positive():
    assert get_estimates((NORMAL, [r"\mu", r"\sigma"]), [-1, -5]) == [-3, 2]


def test_peak_where_the_density_is_negative_is_refused():
    with pytest.raises(WorkingsError, match="negative on part of its support"):
        get_estimates(
            ("(1 + a x + b (3x^2 - 1))/2", ["a", "b"], r"-1 \le x \le 1"), [-0.7, -0.1, 0, 0.1, 0.2, 0.3, 0.8]
        )


@pytest.mark.parametrize(
    ("arguments", "data", "expected"),
    [
        ((NORMAL, NORMAL_PARAMETERS, None, r"\mu \ge 0"), [-1, -2, -3], [0, Fraction(14, 3)]),
        ((NORMAL, NORMAL_PARAMETERS, None, r"\mu \ge 0"), [1, 2, 3], [2, Fraction(2, 3)]),
        ((NORMAL, NORMAL_PARAMETERS, None, [r"\mu \le 1", r"\sigma^2 \le 1"]), [1, 2, 3], [1, 1]),
        ((NORMAL, NORMAL_PARAMETERS, None, r"\sigma^2 \ge 4"), [3, 3], [3, 4]),
        ((r"b e^{-b (x - a)}", ["a", "b"], r"x \ge a", r"a \le 0"), [1, 3], [0, Fraction(1, 2)]),
        ((r"\frac{1}{2b} e^{-|x - m|/b}", ["m", "b"], None, r"m \ge 5"), [1, 2, 9], [5, Fraction(11, 3)]),
        ((r"\frac{1}{2s}", ["m", "s"], r"m - s \le x \le m + s", r"m \le 0"), [1, 3], [0, 3]),
        ((GAMMA, ["a", "b"], "x > 0", r"a \le 2"), [1, 2, 3, 6], [2, Fraction(2, 3)]),
        ((GAMMA, ["a", "b"], "x > 0", r"a \le 2"), [4, 4], [2, Fraction(1, 2)]),
        ((*EXPONENTIAL, r"a \le 5"), [0, 0], [5]),
        ((*EXPONENTIAL, r"a^2 \ge 4"), [1, 2], [2]),
        ((r"\frac{2 (x + a)}{1 + 2a}", "a", "0 < x < 1", r"a \ge -1.9"), [0.1, 0.2], [-1]),
        ((CURVED_NORMAL, r"\theta", None, r"\theta \le 0"), [1, 1, -2], [-sp.sqrt(2)]),
        ((*UNIFORM, r"c \in \mathbb{Z}"), [2.1, 7.4], [8]),
        (("k a e^{-k a x}", "a", "x > 0", "k = 2"), [1, 2], [Fraction(1, 3)]),
    ],
)
def test_assumption_moves_the_estimate(arguments, data, expected):
    assert get_estimates(arguments, data) == expected


def test_relation_between_parameters_is_used():
    data = [1, 2, 3, 6]
    estimates = get_estimates((GAMMA, ["a", "b"], "x > 0", r"a + b \le 2"), data)
    reference = optimize.minimize_scalar(
        lambda a: -stats.gamma(a, scale=1 / (2 - a)).logpdf(data).sum(), bounds=(0.1, 1.9), options={"xatol": 1e-9}
    )
    assert [float(value) for value in estimates] == pytest.approx([reference.x, 2 - reference.x], rel=1e-6)


def test_closed_form_that_a_relation_can_break_is_stated_by_cases():
    estimator = mle(NORMAL, NORMAL_PARAMETERS, assume=r"\mu \ge \sigma^2")
    assert isinstance(estimator.value[r"\mu"], sp.Piecewise)
    assert "boundary" in repr(estimator)
    # On the face μ = σ² the score equation is μ² + μ = Σx²/n.
    assert list(estimator.at({"x": [-2, 2, 4, 0]}).value.values()) == [2, 2]


@pytest.mark.parametrize("relation", [r"\ge", ">"])
def test_assumption_narrows_the_interval_of_a_flat_likelihood(relation):
    estimator = mle("1", "c", r"c \le x \le c + 1", f"c {relation} 0.15")
    assert estimator.at({"x": [0.2, 0.9]}).value == {"c": Fraction(7, 40)}
    assert r"every allowed value from $\max\left(\frac{3}{20}, x_{(n)} - 1\right)$" in estimator.latex()


def test_maximum_at_a_support_bound_is_not_called_a_root_of_the_score():
    estimator = mle("a e^{-a (x - a)}", "a", r"x \ge a")
    assert "unless the maximum is on the boundary" in repr(estimator)
    assert r"\tilde{a} = 0.1" in estimator.at({"x": [0.1, 0.2, 5]}).latex()


def test_clipped_pareto_shape_has_no_redundant_condition():
    estimator = mle(r"\frac{a b^a}{x^{a + 1}}", ["a", "b"], r"x \ge b", r"a \ge 2")
    assert isinstance(estimator.value["a"], sp.Max)
    assert estimator.at({"x": [1, 2, 3, 6]}).value == {"a": 2, "b": 1}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (("lam e^{-lam x}", "lam", "x > 0", r"lam \ge 1"), [1]),
        ((r"\frac{1}{hi - lo}", ["lo", "hi"], r"lo \le x \le hi"), [1, 2]),
        (("kp e^{-kp x}", "p", "x > 0", "k = 2"), [Fraction(1, 3)]),
    ],
)
def test_short_word_is_read_alike_in_every_argument(arguments, expected):
    assert get_estimates(arguments, [1, 2]) == expected


def test_constant_that_only_bounds_a_parameter_is_taken_by_at():
    assert mle(*EXPONENTIAL, r"a \ge c").at({"x": [1, 3], "c": 2}).value == {"a": 2}


def test_sign_of_a_sympy_symbol_is_an_assumption():
    x, mean = sp.Symbol("x"), sp.Symbol("m", nonpositive=True)
    assert mle(sp.exp(-((x - mean) ** 2) / 2) / sp.sqrt(2 * sp.pi), mean).at({x: [1, 2]}).value == {mean: 0}


@pytest.mark.parametrize(
    ("arguments", "data", "message"),
    [
        ((NORMAL, NORMAL_PARAMETERS, None, r"\mu > 0"), {"x": [-1, -2]}, "no maximum"),
        ((*LINEAR, r"\theta < 1"), {"x": [0.5, 0.6]}, "no maximum"),
        ((*UNIFORM, r"c \le 5"), {"x": [2, 7]}, "no maximum"),
        ((*EXPONENTIAL, [r"a \ge 3", r"a \le 2"]), {"x": [1]}, "no maximum|contradict"),
        ((NORMAL, NORMAL_PARAMETERS, None, r"\mu + \sigma^2 = 1"), {"x": [1, 2]}, "substitute an equality"),
        ((*EXPONENTIAL, r"a \in \mathbb{Z}"), {"x": [1]}, "assumed an integer"),
        ((*EXPONENTIAL, "a > c"), {"x": [1]}, "give a number"),
        ((*EXPONENTIAL, "b > 3"), {"x": [1]}, "b has a condition"),
        (("k a e^{-k a x}", "a", "x > 0", "k > 3"), {"x": [1], "k": 2}, "must satisfy k > 3"),
        (("k a e^{-k a x}", "a", "x > 0", "k > 3"), {"k": 2}, "is false"),
        ((r"\frac{(a t_i)^y e^{-a t_i}}{y!}", "a", None, "t > 2"), {"y": [1, 2], "t": [3, 1]}, "must satisfy t > 2"),
        (("1/N", "N", r"x = 1, \dots, N", r"N \ge 7.5"), {"x": [3]}, "whole number"),
    ],
)
def test_assumption_that_cannot_be_met_or_used_is_refused(arguments, data, message):
    with pytest.raises(WorkingsError, match=message):
        mle(*arguments).at(data)


def test_joint_mass_function_of_two_binary_variables():
    estimator = mle(*JOINT_BERNOULLI)
    estimates = estimator.at({"x": [1, 0, 1, 1, 0], "y": [1, 1, 1, 0, 0]})
    assert list(estimates.value.values()) == [Fraction(2, 3), Fraction(1, 2), Fraction(3, 5)]
    assert "(Σ xᵢ yᵢ)/(Σ yᵢ)," in repr(estimator) and "/(n - Σ yᵢ)," in repr(estimator)
    n, a, b, phi = sp.symbols("n a b phi")
    expected = n * sp.diag(phi / (a * (1 - a)), (1 - phi) / (b * (1 - b)), 1 / (phi * (1 - phi)))
    assert (estimator.information - expected).applyfunc(sp.cancel).is_zero_matrix
    with pytest.raises(WorkingsError, match="must satisfy"):
        estimator.at({"x": [1, 2], "y": [1, 0]})


@pytest.mark.parametrize(
    ("arguments", "data"),
    [
        (LINEAR, [0.5, 0.6, -0.1]),
        (MIXTURE, [0.1, 0.2, 1.3]),
        ((NORMAL, NORMAL_PARAMETERS, None, r"\mu \ge 0"), [-1, -2, -3]),
        ((CURVED_NORMAL, r"\theta"), [-1, -2, -3]),
        ((GAMMA, ["a", "b"], "x > 0", r"b \le 0.5"), [1, 2, 3, 6]),
    ],
)
def test_checker_finds_no_wrong_step(arguments, data):
    assert check(mle(*arguments).at({"x": data}).latex()).status != 1


@pytest.fixture(scope="module")
def linear_estimator():
    return mle(*LINEAR)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.integers(-9, 9).filter(bool), min_size=1, max_size=6))
def test_no_feasible_value_has_a_greater_likelihood(linear_estimator, tenths):
    estimate = float(linear_estimator.at({"x": [Fraction(value, 10) for value in tenths]}).value[r"\theta"])
    likelihoods = np.prod(1 + np.outer([estimate, *np.linspace(-1, 1, 201)], tenths) / 10, axis=1)
    assert -1 <= estimate <= 1
    assert likelihoods[0] >= likelihoods.max() - 1e-12
