"""Least squares, fitted exactly to data."""

from workings.regression.fitting.api import ols

__all__ = ["ols"]
