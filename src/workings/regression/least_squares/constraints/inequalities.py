"""Linear inequality constraints on scalar unknowns: construction of the quadratic program and choice of method."""

import sympy as sp

from workings.answer import Prose
from workings.regression.least_squares import scalar_form
from workings.regression.least_squares.assumption_set import ObjectiveAssumptions
from workings.regression.least_squares.constraints.active_sets import derive_by_cases
from workings.regression.least_squares.constraints.bounds import derive_clamped, derive_endpoint, find_interval
from workings.regression.least_squares.constraints.equalities import expand_constraint
from workings.regression.least_squares.constraints.optimum_steps import explain_optimum
from workings.regression.least_squares.derivation import InequalityStage, MinimizeDerivation, RequiredProperty
from workings.regression.least_squares.polynomials import expand_objective, write_polynomial
from workings.regression.least_squares.quadratic_program import QuadraticProgram, make_infeasible_error, solve_program
from workings.regression.least_squares.relations import get_operator
from workings.syntax import Name, Node, equation, get_terms, sympy_to_ast


def derive_with_inequalities(
    derivation: MinimizeDerivation, assumptions: ObjectiveAssumptions, eliminated: dict[Name, Node]
) -> None:
    """Box the estimates of the unknowns that the equalities left free. The caller tests <, > and ≠ on the result."""
    objective, converter = derivation.objective, assumptions.converter
    slacks = _find_slacks(derivation, assumptions)
    if not objective.unknowns:
        return
    if not slacks:
        scalar_form.minimize_over_scalars(derivation)
        return
    quadratic = expand_objective(objective, converter)
    program = _build_program(quadratic, slacks).map_entries(assumptions.evaluate_constants)
    derivation.inequality_stage = InequalityStage(
        objective, program, converter, tuple(derivation.preconditions), eliminated
    )
    if program.is_numeric:
        _derive_numeric(derivation, program, write_polynomial(quadratic, converter))
    elif len(objective.unknowns) == 1 and assumptions.implies_sign(program.hessian[0, 0], "≤"):
        derive_endpoint(derivation, assumptions, program)
    else:
        # A strictly convex objective has no minimum at which a strict inequality binds.
        program = _build_program(quadratic, {slack: False for slack, is_strict in slacks.items() if not is_strict})
        if not program.normals.rows:
            scalar_form.minimize_over_scalars(derivation)
        elif interval := find_interval(program, assumptions):
            derive_clamped(derivation, assumptions, program, interval)
        else:
            derive_by_cases(derivation, assumptions, program)


def _find_slacks(derivation: MinimizeDerivation, assumptions: ObjectiveAssumptions) -> dict[sp.Expr, bool]:
    """Map the nonnegative slack of each inequality on the unknowns to whether the inequality is strict."""
    objective = derivation.objective
    slacks: dict[sp.Expr, bool] = {}
    conditions = []
    for constraint in objective.constraints:
        operator = get_operator(constraint)
        difference = sp.expand(expand_constraint(constraint, assumptions))
        conditions.append((difference, operator))
        if operator == "≠":
            continue
        slack, is_strict = difference if operator in ">≥" else -difference, operator in "<>"
        if slack.has(*(unknown.symbol for unknown in objective.unknowns)):
            slacks[slack] = is_strict or slacks.get(slack, False)
        elif not is_strict and assumptions.allows_sign(slack, "<"):
            precondition = derivation.add_precondition(
                assumptions.converter.sympy_to_node(slack), RequiredProperty.NONNEGATIVE
            )
            derivation.add_step(Prose(t"The constraints are feasible only if {precondition}."))
    if not assumptions.is_possible(conditions):
        raise make_infeasible_error()
    return slacks


def _build_program(quadratic: sp.Poly, slacks: dict[sp.Expr, bool]) -> QuadraticProgram:
    unknowns, formula = quadratic.gens, quadratic.as_expr()
    origin = dict.fromkeys(unknowns, sp.S.Zero)
    return QuadraticProgram(
        hessian=sp.hessian(formula, unknowns),
        linear=sp.Matrix([formula.diff(unknown).xreplace(origin) for unknown in unknowns]),
        constant=formula.xreplace(origin),
        normals=sp.Matrix(len(slacks), len(unknowns), [slack.diff(x) for slack in slacks for x in unknowns]),
        offsets=sp.Matrix(len(slacks), 1, [slack.xreplace(origin) for slack in slacks]),
        strict_rows=frozenset(index for index, is_strict in enumerate(slacks.values()) if is_strict),
    )


def _derive_numeric(derivation: MinimizeDerivation, program: QuadraticProgram, expanded: Node) -> None:
    objective = derivation.objective
    optimum = solve_program(program)
    multiplied_out = equation(objective.definition.first, expanded)
    derivation.verify_statement(multiplied_out, [objective.definition])
    if set(get_terms(expanded)) != set(get_terms(objective.formula)):
        derivation.add_step(multiplied_out, "Multiply out:")
    derivation.steps += explain_optimum(program, optimum, objective)
    derivation.formulas |= zip(objective.estimates.values(), map(sympy_to_ast, optimum.solution.point), strict=True)
