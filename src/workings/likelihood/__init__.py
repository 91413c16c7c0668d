"""Maximum likelihood: derived in symbols, and found by Newton's method on data."""

from workings.likelihood.estimation import (
    gaussian_regression,
    logistic_regression,
    mle,
    poisson_regression,
    probit_regression,
)

__all__ = ["gaussian_regression", "logistic_regression", "mle", "poisson_regression", "probit_regression"]
