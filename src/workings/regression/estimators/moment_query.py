"""Implements `moment_rule`: infers the random names, derives the rule, and applies the assumptions."""

from workings.algebra.verify import Algebra
from workings.answer import Answer, Step
from workings.errors import WorkingsError
from workings.notation.text import text
from workings.regression.estimators.assumption_steps import describe_roles, make_assumption_steps
from workings.regression.estimators.feasibility import Feasibility
from workings.regression.estimators.model_algebra import ModelAlgebra, make_shorthand
from workings.regression.estimators.premises import ModelMode, Premises
from workings.regression.estimators.requirements import ParameterAssignment
from workings.regression.estimators.result import make_result
from workings.regression.estimators.roles import find_outer_names, make_role_error
from workings.regression.estimators.rules import MomentRules, match_covariance_order
from workings.regression.least_squares.arguments import (
    convert_algebra_errors,
    find_sums,
    parse_assumptions,
    parse_formula,
    validate_expansion_degree,
)
from workings.regression.least_squares.scalar_simplifier import ScalarSimplifier
from workings.syntax import Moment, Name, find_names


def derive_rule(moment: object, assume: object) -> Answer:
    query = validate_expansion_degree(parse_formula(moment, "The moment", [assume]))
    assumptions = parse_assumptions(assume, [moment])
    if not isinstance(query, Moment) or query.given or find_sums(query):
        raise WorkingsError('A rule starts from one E, Var, SD, Cov or Corr, as in "Var(a + bX)". For sums, use Model.')
    with convert_algebra_errors("The moment"):
        premises = Premises(assumptions, ModelMode.RULE, arguments=query.arguments)
        names = find_outer_names(*query.arguments)
        random = [name for name in names if premises.roles.is_random(name)]
        if not random:
            raise make_role_error(f"{text(query)} contains no random variable.", (names or [Name("X")])[-1])
        fixed = [name for name in names if name not in random]
        algebra = ModelAlgebra(premises, query)
        # The rule itself holds without the assumptions.
        all_random = filter(premises.roles.is_random, find_names(query))
        rules = MomentRules(Algebra(query, random=all_random, fixed=fixed) if assumptions else algebra)
        chain = rules.derive_moment(query)
        rules.algebra.verify_statement(chain)
        steps = describe_roles(random, fixed)
        if assumptions:
            Feasibility(algebra).validate_assignment(ParameterAssignment())
            textbook = ScalarSimplifier(algebra, make_shorthand(algebra, [Name("n")]))
            chain = chain.with_equality(
                match_covariance_order(textbook.simplify_node(chain.last), chain), "by assumption"
            )
            algebra.verify_statement(chain)
            steps = [*make_assumption_steps(algebra), *steps]
        return make_result(chain, [*steps, Step(chain, boxed=True)], algebra, query)
