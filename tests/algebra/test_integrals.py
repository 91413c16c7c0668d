import math

import pytest
from scipy.integrate import quad

from workings.algebra.verify import Algebra
from workings.notation.reader import read

INTEGRALS = [
    (r"\int_1^3 x^3 e^{-2x} dx", lambda x: x**3 * math.exp(-2 * x), 1, 3),
    (r"\int_0^\infty x^{3/2} e^{-3x} dx", lambda x: x**1.5 * math.exp(-3 * x), 0, math.inf),
    (r"\int_0^1 \sqrt x (1 - x)^{3/2} dx", lambda x: x**0.5 * (1 - x) ** 1.5, 0, 1),
    (r"\int_{-1}^2 x^3 e^{-(x - 1)^2/8} dx", lambda x: x**3 * math.exp(-((x - 1) ** 2) / 8), -1, 2),
    (r"\int_0^\infty x^2 e^{-x^2} dx", lambda x: x**2 * math.exp(-(x**2)), 0, math.inf),
    (r"\int_{-\infty}^\infty x^4 e^{2x - x^2} dx", lambda x: x**4 * math.exp(2 * x - x**2), -math.inf, math.inf),
    (r"\int_1^\infty \frac{3}{x^4} dx", lambda x: 3 / x**4, 1, math.inf),
    (r"\int_0^1 \frac{x}{1 + x^2} dx", lambda x: x / (1 + x**2), 0, 1),
]


@pytest.mark.parametrize(("latex", "function", "lower", "upper"), INTEGRALS)
def test_an_integral_agrees_with_quadrature(latex, function, lower, upper):
    integral = read(latex)
    assert float(Algebra(integral).formula_to_sympy(integral)) == pytest.approx(quad(function, lower, upper)[0])
