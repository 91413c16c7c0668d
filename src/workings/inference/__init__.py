"""Hypothesis tests, confidence intervals and the central limit theorem."""

from workings.inference.asymptotics import central_limit, normal_approximation
from workings.inference.binomial import binomial_test
from workings.inference.f_tests import f_test
from workings.inference.means import t_interval, t_test, z_interval, z_test
from workings.inference.pivots import rate_interval

__all__ = [
    "binomial_test",
    "central_limit",
    "f_test",
    "normal_approximation",
    "rate_interval",
    "t_interval",
    "t_test",
    "z_interval",
    "z_test",
]
