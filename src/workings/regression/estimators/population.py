"""Derives the population slope of one variable on another, including any omitted-variable bias."""

from workings.answer import Answer, Prose, Step
from workings.errors import WorkingsError
from workings.notation.text import text
from workings.regression.estimators.assumption_steps import describe_roles, make_assumption_steps
from workings.regression.estimators.model_algebra import ModelAlgebra, make_shorthand
from workings.regression.estimators.premises import Premises
from workings.regression.estimators.result import make_result
from workings.regression.estimators.rules import MomentRules, match_covariance_order
from workings.regression.least_squares.scalar_simplifier import ScalarSimplifier
from workings.syntax import Moment, Name, StatementList, equation, find_names, make_relation, sympy_to_ast


def derive_slope(premises: Premises, outcome: Name, regressor: Name) -> Answer:
    model = premises.equations.get(outcome)
    if model is None or regressor not in find_names(*premises.nodes):
        raise WorkingsError(f"The model needs an equation for {text(outcome)}, and must mention {text(regressor)}.")
    algebra = ModelAlgebra(premises, regressor)
    covariance, variance = Moment("Cov", (regressor, outcome)), Moment("Var", (regressor,))
    if not algebra.compute_normal_form(variance):
        raise WorkingsError(f"The model makes {text(variance)} 0, so there is no slope on {text(regressor)}.")
    substituted = Moment("Cov", (regressor, model))
    chain = equation(covariance).with_equality(substituted, "the model")
    chain = chain.with_equality(MomentRules(algebra).expand_bilinear(substituted), "covariance is linear")
    textbook = ScalarSimplifier(algebra, make_shorthand(algebra, [Name("n")]))
    ratio = equation(
        covariance / variance, match_covariance_order(textbook.simplify_node(covariance / variance), chain)
    )
    chain = chain.with_equality(match_covariance_order(textbook.simplify_node(covariance), chain), "by assumption")
    algebra.verify_statement(StatementList((chain, ratio)))
    random = list(filter(premises.roles.is_random, find_names(model)))
    steps = [
        *make_assumption_steps(algebra),
        *describe_roles(random, [name for name in find_names(model) if name not in random]),
        Step(chain, Prose(t"Take the covariance of {regressor} with {outcome}:")),
        Step(ratio, Prose(t"Provided that {make_relation(variance, '>', sympy_to_ast(0))}, divide by it:"), boxed=True),
    ]
    return make_result(
        ratio, steps, algebra, ratio, [make_relation(algebra.expand_formula(variance), ">", sympy_to_ast(0))]
    )
