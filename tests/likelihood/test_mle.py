from fractions import Fraction

import numpy as np
import pytest
import sympy as sp
from scipy import optimize, stats

from workings import WorkingsError, check, mle

NORMAL = r"\frac{1}{\sqrt{2\pi\sigma^2}} e^{-\frac{(x - \mu)^2}{2\sigma^2}}"
POISSON = r"\frac{\lambda^x e^{-\lambda}}{x!}"
EXPONENTIAL = r"\lambda e^{-\lambda x}"
BERNOULLI = r"p^x (1 - p)^{1 - x}"
GAMMA = r"\frac{b^a}{\Gamma(a)} x^{a - 1} e^{-b x}"

# The formula, its parameters and its support; SciPy's distribution in those parameters; and values to draw data at.
REGULAR_FAMILIES = {
    "exponential": (EXPONENTIAL, [r"\lambda"], "x > 0", lambda a: stats.expon(scale=1 / a), [2]),
    "Bernoulli": (BERNOULLI, ["p"], r"x \in \{0, 1\}", stats.bernoulli, [0.4]),
    "binomial": (r"\binom{9}{k} q^k (1-q)^{9-k}", ["q"], r"k = 0, 1, \dots, 9", lambda q: stats.binom(9, q), [0.4]),
    "Poisson": (POISSON, [r"\lambda"], r"x \ge 0", stats.poisson, [3]),
    "geometric": ("p (1 - p)^{x - 1}", ["p"], None, stats.geom, [0.3]),
    "Normal": (NORMAL, [r"\mu", r"\sigma^2"], None, lambda m, v: stats.norm(m, v**0.5), [1, 4]),
    "curved Normal": (NORMAL.replace(r"\sigma", r"\mu"), [r"\mu"], None, lambda m: stats.norm(m, m), [2]),
    "lognormal": (
        r"\frac{1}{y s \sqrt{2\pi}} \exp\left(-\frac{(\ln y - m)^2}{2 s^2}\right)",
        ["m", "s"],
        "y > 0",
        lambda m, s: stats.lognorm(s, scale=np.exp(m)),
        [1, 0.5],
    ),
    "power": ("(c + 1) x^c", ["c"], "0 < x < 1", lambda c: stats.powerlaw(c + 1), [2]),
    "Rayleigh": (r"\frac{x}{s^2} e^{-x^2/(2s^2)}", ["s"], "x > 0", lambda s: stats.rayleigh(scale=s), [2]),
    "Lomax": (r"\frac{a}{(1 + t)^{a + 1}}", ["a"], "t > 0", stats.lomax, [2]),
    "Gumbel": ("e^{-(x - m) - e^{-(x - m)}}", ["m"], None, stats.gumbel_r, [1]),
    "inverse Gaussian": (
        r"\sqrt{\frac{l}{2\pi x^3}} e^{-l (x - m)^2 / (2 m^2 x)}",
        ["m", "l"],
        "x > 0",
        lambda m, shape: stats.invgauss(m / shape, scale=shape),
        [2, 3],
    ),
    "Gamma": (GAMMA, ["a", "b"], "x > 0", lambda a, b: stats.gamma(a, scale=1 / b), [3, 2]),
    "Weibull": (
        r"\frac{k}{s} (x/s)^{k - 1} e^{-(x/s)^k}",
        ["k", "s"],
        "x > 0",
        lambda k, s: stats.weibull_min(k, scale=s),
        [2, 3],
    ),
    "Beta": (r"\frac{x^{a - 1} (1 - x)^{b - 1}}{B(a, b)}", ["a", "b"], "0 < x < 1", stats.beta, [2, 3]),
    "logarithmic": (r"\frac{-p^x}{x \ln(1 - p)}", ["p"], r"x \ge 1", stats.logser, [0.6]),
    "Cauchy": (r"\frac{1}{\pi (1 + (x - m)^2)}", ["m"], None, stats.cauchy, [5]),
}
FAMILIES_WITHOUT_CLOSED_FORM = {"Gamma", "Weibull", "Beta", "logarithmic", "Cauchy"}


@pytest.mark.parametrize("family", REGULAR_FAMILIES)
def test_estimate_agrees_with_scipy(family):
    formula, over, support, make_distribution, true_parameters = REGULAR_FAMILIES[family]
    data = make_distribution(*true_parameters).rvs(25, random_state=7).round(4)
    estimator = mle(formula, over, support)
    letter = support[0] if support and support[0] in "kyt" else "x"
    estimates = [float(value) for value in estimator.at({letter: data}).value.values()]

    def compute_loss(parameters):
        fitted = make_distribution(*parameters)
        return np.nan_to_num(-getattr(fitted, "logpmf" if data.dtype.kind == "i" else "logpdf")(data).sum(), nan=1e9)

    best = optimize.minimize(
        compute_loss, true_parameters, method="Nelder-Mead", options={"xatol": 1e-7, "fatol": 1e-12}
    )
    assert estimates == pytest.approx(best.x, rel=1e-5)
    assert (
        estimator.closed_form
        == (family not in FAMILIES_WITHOUT_CLOSED_FORM)
        == ("No closed form" not in estimator.latex())
    )


@pytest.mark.parametrize(
    ("formula", "over", "support", "expected"),
    [
        (r"\frac{1}{\theta}", [r"\theta"], r"0 \le x \le \theta", [6]),
        (r"\frac{2x}{\theta^2} \mathbf 1\{0 < x < \theta\}", [r"\theta"], None, [6]),
        (
            r"\begin{cases} 1/c & c \le x \le 4c \\ 0 & \text{otherwise} \end{cases} / 3",
            ["c"],
            r"c \le x \le 4c",
            [1.5],
        ),
        (r"\frac{1}{b - a}", ["a", "b"], r"x \in [a, b]", [2, 6]),
        (r"\frac{1}{2a}", ["a"], r"|x - 5| \le a", [3]),
        (r"\frac{1}{2s}", ["m", "s"], r"m - s \le x \le m + s", [4, 2]),
        ("c", ["c"], "0 < x < 1/c", [Fraction(1, 6)]),
        (r"\frac{1}{N}", ["N"], r"x \in \mathbb Z, 0 \le x < N", [7]),
        (r"\frac{1}{N}", ["N"], r"x \in \{1, \dots, N\}", [6]),
        (r"e^{-(x - \theta)}", [r"\theta"], r"x \ge \theta", [2]),
        (r"r e^{-r (x - s)}", ["r", "s"], "x > s", [Fraction(2, 3), 2]),
        (r"\frac{a m^a}{x^{a + 1}}", ["a", "m"], r"x \ge m", [4 / sp.log(sp.Rational(27, 4)), 2]),
    ],
)
def test_parameter_dependent_support(formula, over, support, expected):
    estimator = mle(formula, over, support)
    estimates = estimator.at({"x": [3, 6, 2, 3]}).value.values()
    assert [float(value) for value in estimates] == pytest.approx([float(value) for value in expected], rel=1e-14)
    assert r"\mathbf{1}" in estimator.latex()
    assert estimator.information is None


def test_flat_likelihood_reports_non_unique_maximum():
    estimator = mle("1", r"\theta", r"\theta \le x \le \theta + 1")
    assert estimator.at({"x": [0.2, 0.9]}).value == {r"\theta": Fraction(1, 20)}
    assert "not unique" in estimator.latex()


def test_laplace_location_is_the_median():
    estimator = mle(r"\frac{1}{2b} e^{-|x - m|/b}", ["m", "b"])
    assert estimator.at({"x": [1, 9, 2]}).value == {"m": 2, "b": Fraction(8, 3)}


def test_piecewise_mass_function():
    estimator = mle(r"\begin{cases} p^2 & x = 0 \\ 2p(1 - p) & x = 1 \\ (1 - p)^2 & x = 2 \end{cases}", "p")
    n, p = sp.symbols("n p")
    assert estimator.at({"x": [0, 1, 1, 2, 2]}).value == {"p": Fraction(2, 5)}
    assert sp.cancel(estimator.information - 2 * n / (p * (1 - p))) == 0


def test_value_uses_sympy_sums():
    x, (i, n) = sp.IndexedBase("x"), sp.symbols("i n")
    assert mle(EXPONENTIAL, r"\lambda", "x > 0").value == {r"\lambda": n / sp.Sum(x[i], (i, 1, n))}
    variance = mle(NORMAL, [r"\mu", r"\sigma^2"]).value[r"\sigma^2"]
    assert variance.subs(n, 3).doit().subs({x[1]: 1, x[2]: 2, x[3]: 6}) == Fraction(14, 3)


def test_sympy_density():
    x, rate = sp.symbols("x lambda", positive=True)
    assert mle(rate * sp.exp(-rate * x), rate, x > 0).at({x: [1, 2, 3]}).value == {rate: Fraction(1, 2)}
    assert mle(1 / rate, rate, (0, rate)).at({"x": [1, 2, 3]}).value == {rate: 3}


def test_fisher_information():
    n, p, mu, sigma = sp.symbols("n p mu sigma")
    assert mle(BERNOULLI, "p").information == n / (p * (1 - p))
    assert mle(NORMAL, [r"\mu", r"\sigma^2"]).information == sp.diag(n / sigma**2, n / (2 * sigma**4))
    assert mle(NORMAL.replace(r"\sigma", r"\mu"), r"\mu").information == 3 * n / mu**2


def test_constant_named_n_is_distinct_from_sample_size():
    estimator = mle(r"\binom{n}{x} p^x (1 - p)^{n - x}", "p")
    assert estimator.at({"x": [2, 4], "n": 10}).value == {"p": Fraction(3, 10)}
    assert estimator.at({"n": 10}).at({"x": [2, 4]}).value == {"p": Fraction(3, 10)}
    with pytest.raises(WorkingsError, match="x = 11"):
        estimator.at({"x": [2, 11], "n": 10})


def test_constant_may_be_omitted_or_passed_as_square():
    assert mle(NORMAL, r"\mu").at({"x": [1, 2]}).value == {r"\mu": Fraction(3, 2)}
    assert mle(NORMAL, r"\mu").at({"x": [1, 2], r"\sigma^2": 4}).value == {r"\mu": Fraction(3, 2)}
    assert mle(GAMMA, "b", "x > 0").at({"x": [1, 3]}).value == {"b": sp.Symbol("a") / 2}


def test_root_with_highest_likelihood_is_selected():
    estimator = mle(r"\frac{1}{\sqrt{2\pi}} e^{-(x - c^2)^2/2}", "c")
    assert [abs(float(estimator.at({"x": x}).value["c"])) for x in ([-1, -2], [3, 5])] == [0, 2]


def test_indexed_symbol_is_a_regressor():
    estimator = mle(r"\frac{(\lambda t_i)^{y_i} e^{-\lambda t_i}}{y_i!}", r"\lambda")
    assert estimator.at({"y": [2, 5], "t": [1, 3]}).value == {r"\lambda": Fraction(7, 4)}


def test_estimate_is_clipped_to_assumed_range():
    estimator = mle(POISSON, r"\lambda", assume=[r"\lambda \ge 2"])
    assert [estimator.at({"x": x}).value[r"\lambda"] for x in ([0, 1], [3, 4])] == [2, Fraction(7, 2)]
    assert mle(r"\frac{1 + a x}{2}", "a", "-1 < x < 1", r"-1 \le a \le 1").at({"x": [0.5, 0.2]}).value == {"a": 1}


@pytest.mark.parametrize(
    ("formula", "over", "data", "expected"),
    [(BERNOULLI, "p", [1, 1], 1), (BERNOULLI, "p", [0], 0), (POISSON, r"\lambda", [0, 0], 0)],
)
def test_boundary_maximum_is_reported(formula, over, data, expected):
    estimates = mle(formula, over).at({"x": data})
    assert estimates.value == {over: expected}
    assert "edge of the range" in estimates.latex()


def test_numerical_root_has_twenty_digits():
    shape = mle(GAMMA, ["a", "b"], "x > 0").at({"x": [1, 2, 3, 6]}).value["a"]
    a = sp.Symbol("a")
    assert abs(shape - sp.nsolve(sp.log(a / 3) - sp.digamma(a) + sp.log(36) / 4, a, 2.6, prec=40)) < 1e-19


@pytest.mark.parametrize(
    ("arguments", "data", "message"),
    [
        ((EXPONENTIAL, r"\lambda", "x > 0"), [1, -2], "x = -2 is outside the support"),
        ((POISSON, r"\lambda", r"x \ge 0"), [1, 2.5], "outside the support"),
        ((BERNOULLI, "p"), [0, 2], "outside the support"),
        ((EXPONENTIAL, r"\lambda", r"x \ge 0"), [0, 0], "not a finite"),
        ((NORMAL, [r"\mu", r"\sigma^2"]), [3, 3], "without bound"),
        ((r"1/\theta", r"\theta", r"0 \le x \le \theta"), [0, 0], "without bound"),
        ((r"1/\theta", r"\theta", r"\theta \le x \le 2\theta"), [1, 5], "breaks"),
        ((BERNOULLI, "p", None, "p < 1/2"), [1, 1, 0], "breaks"),
        ((GAMMA, ["a", "b"], "x > 0"), [2, 2], "no maximum"),
        ((EXPONENTIAL, r"\lambda"), [], "no rows|no values"),
    ],
)
def test_data_without_an_estimate_are_refused(arguments, data, message):
    estimator = mle(*arguments)
    with pytest.raises(WorkingsError, match=message):
        estimator.at({"x": data})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((EXPONENTIAL, r"\theta"), "neither the formula nor the support"),
        ((r"1/\theta", r"\theta"), "Give its range"),
        ((r"\theta x^\theta", r"\theta", "0 < x < 1"), "total over the support is not 1"),
        ((r"2x/\theta^2", r"\theta"), "only falls"),
        ((r"a b e^{-a b x}", ["a", "b"], "x > 0"), "not identified"),
        ((r"(1/\theta)^{\mathbf 1\{x < \theta\}}", r"\theta"), "factor"),
        ((r"\prod_{i=1}^n a e^{-a x_i}", "a"), "one observation"),
        (("a e^{-a (x + a)^{300}}", "a"), "at most 8"),
        ((BERNOULLI, "p", None, r"p \in \{0.25, 0.75\}"), "ranges over an interval"),
        ((EXPONENTIAL, r"\lambda", "x + 1"), "not a range"),
    ],
)
def test_invalid_models_are_refused(arguments, message):
    with pytest.raises(WorkingsError, match=message):
        mle(*arguments)


@pytest.mark.parametrize(
    "arguments",
    [
        (EXPONENTIAL, r"\lambda", "x > 0"),
        (POISSON, r"\lambda"),
        (NORMAL, [r"\mu", r"\sigma^2"]),
        (r"r e^{-r (x - s)}", ["r", "s"], "x > s"),
    ],
)
def test_checker_accepts_working(arguments):
    assert check(mle(*arguments).at({"x": [1, 2, 3, 6]}).latex()).status == 0
