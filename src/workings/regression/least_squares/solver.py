"""The stages of `minimize`: use the assumptions, eliminate the equalities, minimize, and test the result."""

import sympy as sp

from workings.algebra.semantics.shapes import is_identity
from workings.answer import Prose
from workings.answer.steps import format_list
from workings.errors import WorkingsError
from workings.regression.least_squares import matrix_form, scalar_form
from workings.regression.least_squares.arguments import has_any_name
from workings.regression.least_squares.definitions import apply_definitions, substitute_values
from workings.regression.least_squares.derivation import MinimizeDerivation, Precondition, RequiredProperty
from workings.regression.least_squares.objective import QuadraticObjective, make_no_minimum_error, make_violation_error
from workings.regression.least_squares.polynomials import expand_objective, write_polynomial
from workings.regression.least_squares.relations import get_operator, subtract_sides
from workings.syntax import Moment, equation, find_names, find_nodes, sympy_to_ast
lazy from workings.regression.least_squares.assumption_set import ObjectiveAssumptions
lazy from workings.regression.least_squares.constraints.equalities import eliminate_equalities, substitute_back
lazy from workings.regression.least_squares.constraints.inequalities import derive_with_inequalities
lazy from workings.regression.least_squares.constraints.lagrange_multipliers import derive_with_multipliers


def derive_solution(objective: QuadraticObjective) -> MinimizeDerivation:
    derivation = MinimizeDerivation(objective)
    if not objective.assumptions and not objective.constraints:
        _state_conventions(derivation)
        minimize = matrix_form.minimize_over_vectors if objective.is_over_vectors else scalar_form.minimize_over_scalars
        minimize(derivation)
        return derivation
    _use_definitions(derivation)
    _state_conventions(derivation)
    assumptions = ObjectiveAssumptions(derivation.objective)
    _use_signs(derivation, assumptions)
    if objective.is_over_vectors:
        _derive_over_vectors(derivation, assumptions)
    else:
        _derive_over_scalars(derivation, assumptions)
    for precondition in derivation.preconditions:
        _validate_precondition(derivation, assumptions, precondition)
    regression = derivation.regression
    if regression and not regression.is_penalised and regression.summation.upper:
        degrees_of_freedom = assumptions.expand_node(regression.summation.upper) - len(regression.regressors)
        if not assumptions.allows_sign(degrees_of_freedom, "≥"):
            raise make_no_minimum_error("it has fewer observations than unknowns")
    return derivation


def _use_definitions(derivation: MinimizeDerivation) -> None:
    original = derivation.objective
    derivation.objective = derivation.defined = defined = apply_definitions(original)
    if defined.formula != original.formula:
        derivation.add_step(defined.definition, "With the assumed values, the objective is")
    if defined.constraints != original.constraints:
        derivation.add_constraints("With the assumed values, it is minimized subject to")


def _state_conventions(derivation: MinimizeDerivation) -> None:
    """State what the algebra infers from the letter of a name, where the solution depends on it."""
    objective = derivation.objective
    names = find_names(*find_nodes(Moment, objective.formula))
    conventional = [name for name in objective.unknowns if not objective.vocabulary.is_random(name)]
    excluded = (*conventional, *objective.indices, *objective.sample_sizes)
    if constants := [name for name in names if name not in excluded and not objective.is_random(name)]:
        derivation.add_step(
            Prose(t"Here {format_list(constants)} {'are constants' if constants[1:] else 'is a constant'}.")
        )
    if preconditions := [
        derivation.add_precondition(name, RequiredProperty.NONNEGATIVE) for name in objective.find_signed_scales()
    ]:
        derivation.add_step(
            Prose(t"By the convention for a scale or a count, assume that {format_list(preconditions)}.")
        )


def _use_signs(derivation: MinimizeDerivation, assumptions: ObjectiveAssumptions) -> None:
    """Record the sign that the assumptions imply for each scalar name, where there is one."""
    objective = derivation.objective
    for name in find_names(*objective.assumptions):
        if name not in objective.matrices:
            if assumptions.implies_sign(name.symbol, ">"):
                derivation.positive.add(name)
            elif assumptions.implies_sign(name.symbol, "≤"):
                derivation.nonpositive.add(name)
    assumptions.converter.positive |= derivation.positive


def _derive_over_scalars(derivation: MinimizeDerivation, assumptions: ObjectiveAssumptions) -> None:
    _use_facts(derivation, assumptions)
    constraints = derivation.objective.constraints
    if not constraints:
        scalar_form.minimize_over_scalars(derivation)
        return
    expand_objective(derivation.objective, assumptions.converter)
    eliminated = eliminate_equalities(derivation, assumptions)
    derive_with_inequalities(derivation, assumptions, eliminated)
    substitute_back(derivation, assumptions, eliminated)
    if eliminated:
        derivation.regression = None
    for constraint in constraints:
        operator = get_operator(constraint)
        at_solution = substitute_values(constraint, derivation.original.estimates)
        difference = assumptions.expand_node(derivation.expand_definitions(subtract_sides(at_solution)))
        if not assumptions.allows_sign(difference, operator):
            raise make_violation_error(constraint)
        if operator in "<>≠" and not assumptions.implies_sign(difference, operator):
            derivation.add_step(Prose(t"This holds provided that {at_solution}. Otherwise no minimum is attained."))


def _use_facts(derivation: MinimizeDerivation, assumptions: ObjectiveAssumptions) -> None:
    """Restate the objective with the assumed sums and moments, if they occur in a term that has an unknown."""
    if not assumptions.facts:
        return
    objective, converter = derivation.objective, assumptions.converter
    reduced = expand_objective(objective, converter, assumptions.facts)
    change = sp.expand(reduced.as_expr() - expand_objective(objective, converter).as_expr())
    if change.has(*reduced.gens):
        derivation.objective = objective.with_formula(write_polynomial(reduced, converter))
        chain = equation(objective.definition.first, derivation.objective.formula)
        derivation.verify_statement(chain, [*assumptions.facts, objective.definition])
        # A sum keeps the letter for its limit, so a sample size is substituted only in the coefficients.
        counts = {size.symbol: converter.node_to_sympy(count) for size, count in objective.find_sample_counts().items()}
        numeric = sp.Poly(reduced.as_expr().xreplace(counts), *reduced.gens)
        derivation.objective = objective.with_formula(write_polynomial(numeric, converter))
        chain = equation(chain.first, derivation.objective.formula)
        derivation.add_step(chain, "Multiply out, and use the assumptions:")


def _derive_over_vectors(derivation: MinimizeDerivation, assumptions: ObjectiveAssumptions) -> None:
    if derivation.objective.constraints:
        derive_with_multipliers(derivation)
    else:
        matrix_form.minimize_over_vectors(derivation)
    if not assumptions.facts and derivation.objective.formula == derivation.original.formula:
        return
    for estimate in derivation.objective.estimates.values():
        formula = derivation.expand_definitions(estimate)
        simplified = derivation.make_algebra(formula, assumptions.facts).expand_formula(formula)
        is_shorter = len(list(simplified.walk_tree())) < len(list(formula.walk_tree()))
        if is_shorter or simplified != derivation.make_algebra(formula).expand_formula(formula):
            derivation.verify_statement(equation(formula, simplified), assumptions.facts)
            derivation.remove_boxes([estimate])
            derivation.state_estimate(equation(estimate, simplified), "By the assumptions, this is")


def _validate_precondition(
    derivation: MinimizeDerivation, assumptions: ObjectiveAssumptions, precondition: Precondition
) -> None:
    """Raise WorkingsError if the assumptions exclude `precondition`."""
    subject = derivation.expand_definitions(precondition.subject)
    if precondition.operator:
        is_possible = assumptions.allows_sign(assumptions.expand_node(subject), precondition.operator)
    else:
        # Under the facts, a matrix may be a multiple of the identity.
        reduced = derivation.make_algebra(subject, assumptions.facts).expand_formula(subject)
        reduced = reduced.substitute_nodes({name: sympy_to_ast(1) for name in find_names(reduced) if is_identity(name)})
        operator = "≥" if precondition.required_property is RequiredProperty.POSITIVE_SEMIDEFINITE else ">"
        is_matrix = has_any_name(reduced, derivation.objective.matrices)
        is_possible = is_matrix or assumptions.allows_sign(assumptions.converter.node_to_sympy(reduced), operator)
    if not is_possible:
        raise WorkingsError(
            f"The solution needs that {precondition.sentence}, which the assumptions exclude, so minimize finds no "
            "unique minimum. Check the assumptions and the signs in the objective."
        )
