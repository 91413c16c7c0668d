"""The rules for moments, and the bias and variance of estimators that follow from them."""

lazy from workings.answer import Answer
lazy from workings.regression.estimators.model import StatisticalModel
lazy from workings.regression.estimators.moment_query import derive_rule


def moment_rule(moment: object, assume: object = ()) -> Answer:
    """Derive the rule for `moment`, such as "Var(a + bX)", from the definitions.

    `assume` lists LaTeX statements. A name with a moment among them is random, regardless of its spelling.
    """
    return derive_rule(moment, assume)


def Model(*assumptions: object, **variables: object) -> StatisticalModel:
    """Return a model of a sample or a population, whose methods derive the moments of estimators.

    `assumptions` are equations and moments in LaTeX, such as r"E(u_i) = 0". A keyword such as `Y=Poisson(rate)` gives
    the distribution of each Y_i.
    """
    return StatisticalModel(assumptions, variables)
