"""The checker reads a fit's printed workings, and finds nothing wrong and nothing that it cannot check."""

from itertools import product

import pytest

from workings import check, ols

FITS = {
    "the lecture's": lambda: ols(y=[52, 53, 55, 56], x=[1, 2, 3, 4]),
    "through the origin": lambda: ols(y=[2, 3, 5], x=[1, 2, 3], intercept=False),
    "decimals": lambda: ols(y=[3.21, 1.57, 4.11, 1.9, 5.3, 9.77, 2.2], x=[2.5, 7.13, 1, 8, 2.9, 8, 3]),
    "long": lambda: ols(y=[j * j % 17 / 10 + j for j in range(30)], x=[j % 11 + j for j in range(30)]),
    "matrices": lambda: ols(y=[3, 1.5, 4, 1, 5, 9], x=[[2, 1], [7, 4], [1, 1], [8, 4], [2, 2], [8, 1]]),
    "long matrices": lambda: ols(
        "log(y) ~ x1 + x2",
        {"y": range(1, 31), "x1": [j * j % 13 for j in range(30)], "x2": [j // 4 for j in range(30)]},
    ),
}
QUESTIONS = {
    "adjusted R²": lambda fit, slope: fit.r_squared(adjusted=True),
    "t-test": lambda fit, slope: fit.t_test(slope, null=1),
    "robust interval": lambda fit, slope: fit.interval(slope, robust=True),
    "F-test": lambda fit, slope: fit.f_test(),
    "prediction interval": lambda fit, slope: fit.predict_interval(dict.fromkeys(fit.coef, 5)),
}


@pytest.mark.parametrize(("name", "question"), list(product(FITS, QUESTIONS))[::2])
def test_a_working_holds_as_printed(name, question):
    fit = FITS[name]()
    report = check(QUESTIONS[question](fit, list(fit.coef)[-1]).latex())
    assert [
        (step.source, step.reason) for step in report.steps if step.verdict not in ("proved", "tested", "given")
    ] == []
