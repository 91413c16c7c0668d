"""Tests, intervals, maximum likelihood, and the logit, probit and Poisson regressions."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import mpmath
import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
import sympy as sp
import sympy.stats as st
from scipy import stats
from timing import Job

from workings import (
    Exponential,
    binomial_test,
    gaussian_regression,
    logistic_regression,
    mle,
    normal_approximation,
    poisson_regression,
    probit_regression,
    rate_interval,
    sample_mean,
    t_interval,
    t_test,
)

FORMULA = "y ~ a + b + c + d"
NORMAL = r"\frac{1}{\sqrt{2\pi\sigma^2}} e^{-(x - \mu)^2/(2\sigma^2)}"
GAMMA = r"\frac{b^a}{\Gamma(a)} x^{a - 1} e^{-b x}"
INEXACT = "the peer is in floats"


def generate_regressions(n: int) -> Iterator[tuple[Any, Any, pd.DataFrame]]:
    random = np.random.default_rng(n)
    data = pd.DataFrame(random.normal(size=(n, 4)).round(4), columns=list("abcd"))
    index = 0.3 + data.to_numpy() @ [0.5, -0.4, 0.2, 0.1]
    yield logistic_regression, smf.logit, data.assign(y=1 * (index > random.logistic(size=n)))
    yield probit_regression, smf.probit, data.assign(y=1 * (index > random.normal(size=n)))
    yield poisson_regression, smf.poisson, data.assign(y=random.poisson(np.exp(index)))


def compute_standard_errors(model: Any, data: pd.DataFrame) -> pd.Series:
    return model(FORMULA, data).fit(disp=0).bse


def compute_sympy_p_value(count: int, n: int, p: sp.Rational) -> sp.Expr:
    masses = st.density(st.Binomial("X", n, p)).dict
    return sum(mass for mass in masses.values() if mass <= masses[count])


def compute_mpmath_t_quantile(level: str, df: int) -> mpmath.mpf:
    with mpmath.workdps(30):
        beyond = 1 - mpmath.mpf(level)
        return mpmath.findroot(lambda t: mpmath.betainc(df / 2, 0.5, 0, df / (df + t * t), True) - beyond, 2)


def generate_jobs() -> Iterator[Job]:
    yield Job(
        "Two-sided binomial test, n = 1,000",
        lambda: binomial_test(320, 1000, 0.3).p_value,
        "sympy.stats",
        partial(compute_sympy_p_value, 320, 1000, sp.Rational(3, 10)),
        2,
    )
    for n in 10**5, 10**6:
        yield Job(f"Two-sided binomial test, n = {n:,}", partial(binomial_test, int(0.302 * n), n, 0.3))
    for n in 25, 10**5, 10**6:
        sample = np.random.default_rng(n).normal(size=n).round(4)
        peer = partial(stats.ttest_1samp, sample, 0)
        yield Job(f"t-test of {n:,} values", lambda x=sample: t_test(x).decimal(4), "SciPy", peer, note=INEXACT)
    levels = (f"0.9{k:02}" for k in range(100))
    yield Job(
        "t interval to 30 digits, 24 df",
        lambda: t_interval(1, 1, 24, level=next(levels)).upper.evalf(30),
        "mpmath, uncertified",
        partial(compute_mpmath_t_quantile, "0.95", 24),
    )
    yield Job("Interval for a Gamma rate, with its working", lambda: rate_interval(mean=4.5, n=12, shape=3).latex())
    yield Job(
        "Normal approximation beside the exact tail",
        lambda: normal_approximation(sample_mean(Exponential(rate=2), 50) > 0.6).latex(),
    )
    yield from generate_likelihood_jobs()


def generate_likelihood_jobs() -> Iterator[Job]:
    yield Job("mle, exponential", partial(mle, r"\lambda e^{-\lambda x}", r"\lambda", "x > 0"))
    yield Job("mle, Normal, with its verified working", lambda: mle(NORMAL, [r"\mu", r"\sigma^2"]).latex())
    yield Job("Gaussian regression, with its working", lambda: gaussian_regression("a + b X", ["a", "b"]).latex())
    normal, gamma = mle(NORMAL, [r"\mu", r"\sigma^2"]), mle(GAMMA, ["a", "b"], "x > 0")
    for n in 25, 10**4, 10**5:
        data = {"x": np.random.default_rng(n).gamma(3, size=n).round(4) + 1}
        yield Job(f"Normal estimates on {n:,} values", partial(normal.at, data))
        yield Job(f"Gamma estimates on {n:,} values, 20 digits", partial(gamma.at, data))
    for n in 30, 10**4, 10**5:
        for fit_regression, peer_model, data in generate_regressions(n):
            peer = partial(compute_standard_errors, peer_model, data)
            name = f"{fit_regression.__name__}, {n:,} × 5, 20 digits"
            yield Job(name, partial(fit_regression, FORMULA, data), "statsmodels", peer, 2, INEXACT)
