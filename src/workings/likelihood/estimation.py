"""The public functions. Each loads its implementation on first call."""

from functools import partial
from typing import Any

lazy from workings.likelihood.estimator import MleEstimator
lazy from workings.likelihood.gaussian import GaussianRegression
lazy from workings.likelihood.generalized.fit import GeneralizedFit
lazy from workings.likelihood.generalized.links import LOGIT, POISSON, PROBIT, GlmFamily
lazy from workings.likelihood.model.density import DensityModel
lazy from workings.regression.fitting.design import build_design


def mle(
    density: object, over: object, support: object = None, assume: object = None, variable: object = None
) -> MleEstimator:
    r"""The estimator of the parameters `over`, from independent observations with this density or mass function.

    `mle(r"\lambda e^{-\lambda x}", over=r"\lambda", support="x > 0")`. The observation is x or y, or else `variable`.
    Other letters are known constants. `assume` restricts the parameters.
    """
    return MleEstimator(partial(DensityModel, density, over, support, assume, variable))


def gaussian_regression(mean: object, over: object) -> GaussianRegression:
    r"""Maximum likelihood where Y is Normal about `mean`, with a variance σ² that is unknown too.

    `gaussian_regression(r"\theta_0 + \theta_1 X", over=[r"\theta_0", r"\theta_1"])`.
    """
    return GaussianRegression(mean, over)


def logistic_regression(formula: str, data: Any) -> GeneralizedFit:
    """The logit model of a response of 0s and 1s, by maximum likelihood. It takes the formulas and data of `ols`."""
    return _fit_glm(LOGIT, formula, data)


def probit_regression(formula: str, data: Any) -> GeneralizedFit:
    """The probit model of a response of 0s and 1s. Its standard errors come from the observed information."""
    return _fit_glm(PROBIT, formula, data)


def poisson_regression(formula: str, data: Any) -> GeneralizedFit:
    """The Poisson model of a count, whose mean has a linear logarithm."""
    return _fit_glm(POISSON, formula, data)


def _fit_glm(model: GlmFamily, formula: str, data: Any) -> GeneralizedFit:
    return GeneralizedFit(model, build_design(formula, data, model.is_binary))
