"""Random variables, their probabilities and moments, and their distributions."""

from workings.probability.dependence import independent
from workings.probability.distributions import cdf, distribution, median, mgf, mode, pdf, pmf, quantile, standardize
from workings.probability.families.counts import (
    Bernoulli,
    Binomial,
    Geometric,
    Hypergeometric,
    NegativeBinomial,
    Poisson,
)
from workings.probability.families.densities import Beta, FDistribution, Logistic, StudentT, Uniform
from workings.probability.families.formulas import Continuous
from workings.probability.families.gamma import ChiSquared, Exponential, Gamma
from workings.probability.families.joint import Joint
from workings.probability.families.normal import Normal
from workings.probability.families.sums import iid_sum, sample_mean
from workings.probability.families.tables import Discrete
from workings.probability.figures import plot
from workings.probability.model.variables import DescriptionHooks, maximum, minimum
from workings.probability.moments import SD, Corr, Cov, E, P, Var
from workings.probability.normalization import normalizing_constant, total_probability
from workings.probability.results import assign_distinct_names as assign_distinct_names
from workings.probability.samples import histogram, summary
from workings.probability.scatter_plots import scatter
lazy from workings.probability.explanation.declarations import describe_subject, state_givens

# The lambdas defer the lazy import to the first call.
DescriptionHooks.describe_subject = lambda subject: describe_subject(subject)
DescriptionHooks.state_givens = lambda variable: state_givens(variable)

__all__ = [
    "SD", "Bernoulli", "Beta", "Binomial", "ChiSquared", "Continuous", "Corr", "Cov", "Discrete", "E", "Exponential",
    "FDistribution", "Gamma", "Geometric", "Hypergeometric", "Joint", "Logistic", "NegativeBinomial", "Normal", "P",
    "Poisson", "StudentT", "Uniform", "Var", "cdf", "distribution", "histogram", "iid_sum", "independent", "maximum",
    "median", "mgf", "minimum", "mode", "normalizing_constant", "pdf", "plot", "pmf", "quantile", "sample_mean",
    "scatter", "standardize", "summary", "total_probability",
]  # fmt: skip
