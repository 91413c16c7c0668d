"""Densities for the differential test of `mle`, each with a log-density and a parameter space written for SciPy.

A formula names its parameters A and B, and its observation X. The generator replaces those letters.
"""

# ruff: noqa: E501

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy import exp, inf, log, pi
from scipy import special
from scipy.special import gammaln, xlog1py, xlogy


class ParameterRange(NamedTuple):
    lower: float
    upper: float
    brackets: str = "()"


@dataclass(frozen=True)
class ReferenceModel:
    """`ranges` enclose the parameter space. `log_density` is NaN or -inf at the points of them that lie outside it."""

    formula: str
    support: str | None
    ranges: tuple[ParameterRange, ...]
    log_density: Callable
    data_kind: str


REAL, POSITIVE, NONNEGATIVE, UNIT = (
    ParameterRange(-inf, inf),
    ParameterRange(0, inf),
    ParameterRange(0, inf, "[)"),
    ParameterRange(0, 1, "[]"),
)
COUNTS, POSITIVE_COUNTS, UNIT_SUPPORT = r"X = 0, 1, 2, \dots", r"X = 1, 2, \dots", "0 < X < 1"


def compute_normal(x, mean, variance):
    return -log(2 * pi * variance) / 2 - (x - mean) ** 2 / (2 * variance)


def compute_poisson(x, rate):
    return xlogy(x, rate) - rate - gammaln(x + 1)


def compute_gamma(x, shape, rate):
    return shape * log(rate) - gammaln(shape) + (shape - 1) * log(x) - rate * x


def compute_weibull(x, shape, scale):
    return log(shape / scale) + (shape - 1) * log(x / scale) - (x / scale) ** shape


def compute_logistic(x, location, scale):
    return special.log_expit((x - location) / scale) + special.log_expit((location - x) / scale) - log(scale)


def compute_cauchy(x, location, scale):
    return -log(pi * scale) - np.log1p(((x - location) / scale) ** 2)


def compute_negative_binomial(x, size, probability):
    coefficient = sum(np.where(x > index, log((size + index) / (index + 1)), 0) for index in range(int(x.max()) + 1))
    return coefficient + size * log(probability) + xlog1py(x, -probability)


def compute_categorical(x, *probabilities):
    is_valid = np.min(np.broadcast_arrays(*probabilities), axis=0) >= -1e-15
    terms = (np.where(x == index, log(np.maximum(value, 0)), 0) for index, value in enumerate(probabilities))
    return mask_infeasible(is_valid, sum(terms))


def mask_infeasible(condition, value):
    return np.where(condition, value, -inf)


def write_normal(mean, variance):
    return rf"\frac{{1}}{{\sqrt{{2\pi {variance}}}}} e^{{-(X - {mean})^2/(2 {variance})}}"


def write_cases(*probabilities):
    rows = r" \\ ".join(f"{probability} & X = {index}" for index, probability in enumerate(probabilities))
    return rf"\begin{{cases}} {rows} \end{{cases}}"


def list_regular_models(c):
    """Families with a fixed support, in several parameterizations. `c` is an integer of at least 2."""
    return [
        ReferenceModel("A e^{-A X}", r"X \ge 0", (POSITIVE,), lambda x, a: log(a) - a * x, "nonnegative"),
        ReferenceModel(r"e^{-X/A}/A", "X > 0", (POSITIVE,), lambda x, a: -log(a) - x / a, "positive"),
        ReferenceModel(r"e^{A - e^A X}", "X > 0", (REAL,), lambda x, a: a - exp(a) * x, "positive"),
        ReferenceModel(f"(A - {c})^2 X e^{{-({c} - A) X}}", "X > 0", (ParameterRange(-inf, c),), lambda x, a: compute_gamma(x, 2, c - a), "positive"),
        ReferenceModel(r"\frac{A^2}{1 + A} (1 + X) e^{-A X}", "X > 0", (POSITIVE,), lambda x, a: log(a**2 / (1 + a)) - a * x, "positive"),
        ReferenceModel("A (A + 1) X^{A - 1} (1 - X)", UNIT_SUPPORT, (POSITIVE,), lambda x, a: log(a * (a + 1)) + a * log(x), "unit"),
        ReferenceModel("(A + 1) X^A", UNIT_SUPPORT, (ParameterRange(-1, inf),), lambda x, a: log(a + 1) + a * log(x), "unit"),
        ReferenceModel(r"\frac{A e^{-A X}}{1 - e^{-A}}", UNIT_SUPPORT, (REAL,), lambda x, a: mask_infeasible(a != 0, -log(special.exprel(-a)) - a * x), "unit"),
        ReferenceModel(r"\frac{X}{A^2} e^{-X^2/(2 A^2)}", "X > 0", (POSITIVE,), lambda x, a: -2 * log(a) - x**2 / (2 * a**2), "positive"),
        ReferenceModel(write_normal("A", "B"), None, (REAL, POSITIVE), compute_normal, "real"),
        ReferenceModel(write_normal("A", "A^2"), None, (REAL,), lambda x, a: compute_normal(x, a, a**2), "real"),
        ReferenceModel(write_normal("A", rf"\cdot {c} A^2"), None, (REAL,), lambda x, a: compute_normal(x, a, c * a**2), "real"),
        ReferenceModel(write_normal("A", "A"), None, (POSITIVE,), lambda x, a: compute_normal(x, a, a), "real"),
        ReferenceModel(write_normal("A^2", r"\cdot 1"), None, (REAL,), lambda x, a: compute_normal(x, a**2, 1), "real"),
        ReferenceModel(write_normal("e^A", r"\cdot 1"), None, (REAL,), lambda x, a: compute_normal(x, exp(a), 1), "real"),
        ReferenceModel(write_normal("1/A", r"\cdot 1"), None, (REAL,), lambda x, a: mask_infeasible(a != 0, compute_normal(x, 1 / a, 1)), "real"),
        ReferenceModel(write_normal(r"\sqrt{A}", r"\cdot 1"), None, (NONNEGATIVE,), lambda x, a: compute_normal(x, a**0.5, 1), "real"),
        ReferenceModel(write_normal(f"A^3 + {c} A", r"\cdot 1"), None, (REAL,), lambda x, a: compute_normal(x, a**3 - c * a, 1), "real"),
        ReferenceModel(r"\frac{e^{-|X - A|/B}}{2 B}", None, (REAL, POSITIVE), lambda x, a, b: -log(b) - abs(x - a) / b, "real"),
        ReferenceModel(r"\sqrt{\frac{B}{2\pi X^3}} e^{-B (X - A)^2/(2 A^2 X)}", "X > 0", (POSITIVE, POSITIVE), lambda x, a, b: log(b) / 2 - b * (x - a) ** 2 / (2 * a**2 * x), "positive"),
        ReferenceModel(r"\frac{B^A}{\Gamma(A)} X^{A - 1} e^{-B X}", "X > 0", (POSITIVE, POSITIVE), compute_gamma, "positive"),
        ReferenceModel(r"\frac{X^{A - 1} e^{-X/B}}{\Gamma(A) B^A}", "X > 0", (POSITIVE, POSITIVE), lambda x, a, b: compute_gamma(x, a, 1 / b), "positive"),
        ReferenceModel(r"\frac{X^{A - 1} e^{-X}}{\Gamma(A)}", "X > 0", (POSITIVE,), lambda x, a: compute_gamma(x, a, 1), "positive"),
        ReferenceModel(r"\frac{\Gamma(A + B)}{\Gamma(A) \Gamma(B)} X^{A - 1} (1 - X)^{B - 1}", UNIT_SUPPORT, (POSITIVE, POSITIVE), lambda x, a, b: a * log(x) + b * log(1 - x) - special.betaln(a, b), "unit"),
        ReferenceModel(r"\frac{A}{B} (X/B)^{A - 1} e^{-(X/B)^A}", "X > 0", (POSITIVE, POSITIVE), compute_weibull, "positive"),
        ReferenceModel("A B X^{A - 1} e^{-B X^A}", "X > 0", (POSITIVE, POSITIVE), lambda x, a, b: log(a * b) + a * log(x) - b * x**a, "positive"),
        ReferenceModel("A X^{A - 1} e^{-X^A}", "X > 0", (POSITIVE,), lambda x, a: compute_weibull(x, a, 1), "positive"),
        ReferenceModel(r"\frac{e^{-(X - A)/B}}{B (1 + e^{-(X - A)/B})^2}", None, (REAL, POSITIVE), compute_logistic, "real"),
        ReferenceModel(r"\frac{1}{B} e^{-(X - A)/B - e^{-(X - A)/B}}", None, (REAL, POSITIVE), lambda x, a, b: -log(b) - (x - a) / b - exp((a - x) / b), "real"),
        ReferenceModel(r"\frac{1}{\pi (1 + (X - A)^2)}", None, (REAL,), lambda x, a: compute_cauchy(x, a, 1), "real"),
        ReferenceModel(r"\frac{A}{\pi (A^2 + X^2)}", None, (POSITIVE,), lambda x, a: compute_cauchy(x, 0, a), "real"),
        ReferenceModel(r"\frac{B}{\pi (B^2 + (X - A)^2)}", None, (REAL, POSITIVE), compute_cauchy, "real"),
        ReferenceModel(r"\frac{A B^A}{(X + B)^{A + 1}}", "X > 0", (POSITIVE, POSITIVE), lambda x, a, b: log(a / b) - (a + 1) * np.log1p(x / b), "positive"),
        ReferenceModel("A B X^{A - 1} (1 - X^A)^{B - 1}", UNIT_SUPPORT, (POSITIVE, POSITIVE), lambda x, a, b: log(a * b) + a * log(x) + (b - 1) * np.log1p(-(x**a)), "unit"),
    ]  # fmt: skip


def list_count_models(c):
    return [
        ReferenceModel("A^X (1 - A)^{1 - X}", r"X \in \{0, 1\}", (UNIT,), lambda x, a: compute_categorical(x, 1 - a, a), "binary"),
        ReferenceModel(r"\frac{e^{A X}}{1 + e^A}", r"X \in \{0, 1\}", (REAL,), lambda x, a: special.log_expit(a * (2 * x - 1)), "binary"),
        ReferenceModel("A (1 - A)^{X - 1}", POSITIVE_COUNTS, (ParameterRange(0, 1, "(]"),), lambda x, a: log(a) + xlog1py(x - 1, -a), "positive count"),
        ReferenceModel(r"\frac{A^X e^{-A}}{X!}", COUNTS, (NONNEGATIVE,), compute_poisson, "count"),
        ReferenceModel(rf"\frac{{(A + {c})^X e^{{-A - {c}}}}}{{X!}}", COUNTS, (ParameterRange(-c, inf, "[)"),), lambda x, a: compute_poisson(x, a + c), "count"),
        ReferenceModel(r"\frac{A^X}{X! (e^A - 1)}", POSITIVE_COUNTS, (POSITIVE,), lambda x, a: x * log(a) - a - log(-np.expm1(-a)), "positive count"),
        ReferenceModel(r"\frac{-A^X}{X \ln(1 - A)}", POSITIVE_COUNTS, (ParameterRange(0, 1),), lambda x, a: x * log(a) - log(-np.log1p(-a)), "positive count"),
        ReferenceModel(r"\frac{\Gamma(X + A)}{\Gamma(A) X!} B^A (1 - B)^X", COUNTS, (POSITIVE, ParameterRange(0, 1, "(]")), compute_negative_binomial, "count"),
        ReferenceModel(r"\binom{X + A - 1}{X} B^A (1 - B)^X", COUNTS, (POSITIVE, ParameterRange(0, 1, "(]")), compute_negative_binomial, "count"),
        ReferenceModel(write_cases("A^2", "2 A (1 - A)", "(1 - A)^2"), None, (UNIT,), lambda x, a: compute_categorical(x, a**2, 2 * a * (1 - a), (1 - a) ** 2), "ternary"),
        ReferenceModel(write_cases("(2 + A)/4", "(1 - A)/2", "A/4"), None, (UNIT,), lambda x, a: compute_categorical(x, (2 + a) / 4, (1 - a) / 2, a / 4), "ternary"),
        ReferenceModel(write_cases("A", f"{c} A", f"1 - {c + 1} A"), None, (ParameterRange(0, 1 / (c + 1), "[]"),), lambda x, a: compute_categorical(x, a, c * a, 1 - (c + 1) * a), "ternary"),
        ReferenceModel(write_cases("A", "B", "1 - A - B"), None, (UNIT, UNIT), lambda x, a, b: compute_categorical(x, a, b, 1 - a - b), "ternary"),
        ReferenceModel(r"\frac{1 + A (X - 1)}{3}", r"X \in \{0, 1, 2\}", (ParameterRange(-1, 1, "[]"),), lambda x, a: log(1 + a * (x - 1)), "ternary"),
    ]  # fmt: skip


def list_mixture_models(c):
    """Mixtures and polynomials, whose parameter space is where they are nonnegative."""
    return [
        ReferenceModel("(1 + A X)/2", r"-1 \le X \le 1", (ParameterRange(-1, 1, "[]"),), lambda x, a: log(1 + a * x), "signed unit"),
        ReferenceModel(f"(1 + {c} A X^3)/2", r"-1 \le X \le 1", (ParameterRange(-1 / c, 1 / c, "[]"),), lambda x, a: log(1 + c * a * x**3), "signed unit"),
        ReferenceModel("(1 + A (3 X^2 - 1))/2", r"-1 \le X \le 1", (ParameterRange(-0.5, 1, "[]"),), lambda x, a: log(1 + a * (3 * x**2 - 1)), "signed unit"),
        ReferenceModel("A + 2 (1 - A) X", UNIT_SUPPORT, (ParameterRange(0, 2, "[]"),), lambda x, a: log(a + 2 * (1 - a) * x), "unit"),
        ReferenceModel("6 A X (1 - X) + 1 - A", UNIT_SUPPORT, (ParameterRange(-2, 1, "[]"),), lambda x, a: log(6 * a * x * (1 - x) + 1 - a), "unit"),
        ReferenceModel(r"\frac{2 (X + A)}{1 + 2 A}", UNIT_SUPPORT, (REAL,), lambda x, a: mask_infeasible((a >= 0) | (a <= -1), log((x + a) / (1 + 2 * a))), "unit"),
        ReferenceModel(f"A e^{{-X}} + {c} (1 - A) e^{{-{c} X}}", "X > 0", (ParameterRange(0, c / (c - 1), "[]"),), lambda x, a: log(a + c * (1 - a) * exp((1 - c) * x)), "positive"),
        ReferenceModel(r"e^{-X}/2 + A e^{-A X}/2", "X > 0", (POSITIVE,), lambda x, a: np.logaddexp(-x, log(a) - a * x), "positive"),
        ReferenceModel(rf"\frac{{A e^{{-X^2/2}} + (1 - A) e^{{-(X - {c})^2/2}}}}{{\sqrt{{2\pi}}}}", None, (UNIT,), lambda x, a: np.logaddexp(log(a) - x**2 / 2, log(1 - a) - (x - c) ** 2 / 2), "real"),
        ReferenceModel(r"\frac{e^{-X^2/2} + e^{-(X - A)^2/2}}{2 \sqrt{2\pi}}", None, (REAL,), lambda x, a: np.logaddexp(-(x**2) / 2, -((x - a) ** 2) / 2), "real"),
        ReferenceModel(rf"A \frac{{e^{{-1}}}}{{X!}} + (1 - A) \frac{{{c}^X e^{{-{c}}}}}{{X!}}", COUNTS, (ParameterRange(1 / (1 - exp(c - 1.0)), 1, "[]"),), lambda x, a: log(a + (1 - a) * c**x * exp(1.0 - c)), "count"),
        ReferenceModel("(1 + A X + B (3 X^2 - 1))/2", r"-1 \le X \le 1", (ParameterRange(-2, 2, "[]"), ParameterRange(-1, 1, "[]")), compute_quadratic, "signed unit"),
    ]  # fmt: skip


def compute_quadratic(x, a, b):
    vertex = np.clip(np.where(b > 0, -a / (6 * b), 1), -1, 1)
    minimum = np.min([1 + a * t + b * (3 * t**2 - 1) for t in (-1, 1, vertex)], axis=0)
    return mask_infeasible(minimum >= -1e-15, log(1 + a * x + b * (3 * x**2 - 1)))


def list_moving_models(c):
    """Supports that depend on a parameter. Their ends count as inside."""
    models = [
        ("1/A", r"0 \le X \le A", (POSITIVE,), lambda x, a: mask_infeasible(x <= a, -log(a)), "nonnegative"),
        (r"\frac{1}{2 A}", r"-A \le X \le A", (POSITIVE,), lambda x, a: mask_infeasible(abs(x) <= a, -log(a)), "real"),
        (rf"\frac{{1}}{{{c} A}}", rf"A \le X \le {c + 1} A", (POSITIVE,), lambda x, a: mask_infeasible((a <= x) & (x <= (c + 1) * a * (1 + 1e-15)), -log(a)), "positive"),
        (f"1/{c}", rf"A \le X \le A + {c}", (REAL,), lambda x, a: mask_infeasible((a <= x) & (x <= a + c + 1e-12), 0.0), "real"),
        (r"\frac{1}{B - A}", r"A \le X \le B", (REAL, REAL), lambda x, a, b: mask_infeasible((a <= x) & (x <= b), -log(b - a)), "real"),
        (r"\frac{1}{2 B}", r"A - B \le X \le A + B", (REAL, POSITIVE), lambda x, a, b: mask_infeasible(abs(x - a) <= b * (1 + 1e-12), -log(b)), "real"),
        (r"\frac{2 (A - X)}{A^2}", r"0 \le X \le A", (POSITIVE,), lambda x, a: mask_infeasible(x <= a, log(a - x) - 2 * log(a)), "nonnegative"),
        ("B e^{-B (X - A)}", r"X \ge A", (REAL, POSITIVE), lambda x, a, b: mask_infeasible(x >= a, log(b) - b * (x - a)), "real"),
        (r"\frac{A B^A}{X^{A + 1}}", r"X \ge B", (POSITIVE, POSITIVE), lambda x, a, b: mask_infeasible(x >= b, log(a) + a * log(b / x)), "positive"),
        ("(X - A) e^{-(X - A)}", r"X \ge A", (REAL,), lambda x, a: mask_infeasible(x >= a, log(x - a) + a), "real"),
    ]  # fmt: skip
    return [ReferenceModel(*arguments) for arguments in models]


def list_models(c):
    return [*list_regular_models(c), *list_count_models(c), *list_mixture_models(c), *list_moving_models(c)]
