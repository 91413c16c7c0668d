"""Least squares: derived in symbols, and fitted exactly to data."""

from workings.regression.estimators import Model, moment_rule
from workings.regression.fitting import ols
from workings.regression.least_squares import minimize

__all__ = ["Model", "minimize", "moment_rule", "ols"]
