"""Linear equality constraints on scalar unknowns, solved for some unknowns and substituted into the objective."""

import sympy as sp

from workings.algebra.verify import Algebra
from workings.answer import Prose
from workings.answer.steps import format_list
from workings.errors import WorkingsError
from workings.notation.text import text
from workings.regression.least_squares.arguments import choose_unused_letter, find_sums
from workings.regression.least_squares.assumption_set import ObjectiveAssumptions
from workings.regression.least_squares.definitions import substitute_values
from workings.regression.least_squares.derivation import MinimizeDerivation, RequiredProperty
from workings.regression.least_squares.polynomials import expand_objective, find_polynomial, write_polynomial
from workings.regression.least_squares.quadratic_program import make_infeasible_error
from workings.regression.least_squares.relations import get_operator, subtract_sides
from workings.regression.least_squares.scalar_simplifier import ScalarSimplifier
from workings.syntax import (
    Apply,
    Call,
    Cases,
    Chain,
    Moment,
    Name,
    Node,
    StatementList,
    Sum,
    Transpose,
    equation,
    find_nodes,
    is_readable,
)


def expand_constraint(constraint: Chain, assumptions: ObjectiveAssumptions) -> sp.Expr:
    """Return the left side minus the right side of `constraint`, which must be linear in the unknowns."""
    difference = assumptions.expand_node(subtract_sides(constraint))
    if find_polynomial(difference, assumptions.objective, assumptions.converter, 1) is None:
        raise make_nonlinear_error(constraint)
    return difference


def make_nonlinear_error(constraint: Chain) -> WorkingsError:
    return WorkingsError(
        f"The constraint {text(constraint)} is not linear in the unknowns. minimize takes linear equations and "
        "inequalities: rewrite it as those, or add it to the objective as a penalty."
    )


def eliminate_equalities(derivation: MinimizeDerivation, assumptions: ObjectiveAssumptions) -> dict[Name, Node]:
    """Restate the problem in the unknowns that the equalities leave free, and return the others in terms of those."""
    objective, converter = derivation.objective, assumptions.converter
    equalities = [constraint for constraint in objective.constraints if get_operator(constraint) == "="]
    solved: dict[sp.Symbol, sp.Expr] = {}
    provisos = []
    for constraint in equalities:
        difference = sp.cancel(expand_constraint(constraint, assumptions).xreplace(solved))
        slopes = {name.symbol: sp.cancel(difference.diff(name.symbol)) for name in reversed(objective.unknowns)}
        if not (slopes := {unknown: slope for unknown, slope in slopes.items() if slope != 0}):
            _validate_redundant(constraint, difference, assumptions)
            derivation.add_step(Prose(t"The constraint {constraint} restricts nothing further."))
            continue
        # The pivot is a coefficient that cannot be 0, then one of ±1, then the left side's own, then the last.
        ranks = {
            key: (assumptions.allows_sign(slope, "="), abs(slope) != 1, Name.from_symbol(key) != constraint.first)
            for key, slope in slopes.items()
        }
        unknown = min(ranks, key=ranks.__getitem__)
        if not slopes[unknown].is_number:
            proviso = derivation.add_precondition(converter.sympy_to_node(slopes[unknown]), RequiredProperty.NONZERO)
            provisos += [proviso] * assumptions.allows_sign(slopes[unknown], "=")
        value = sp.expand(-difference.xreplace({unknown: 0}) / slopes[unknown])
        solved = {key: sp.expand(formula.xreplace({unknown: value})) for key, formula in solved.items()}
        solved[unknown] = value
    simplifier = ScalarSimplifier(Algebra(), converter)
    values = {
        Name.from_symbol(unknown): converter.sympy_to_node(simplifier.substitute_means(value))
        for unknown, value in solved.items()
    }
    isolated = [equation(name, value) for name, value in values.items()]
    if not set(isolated) <= set(equalities):
        # Each form implies the other, so the substitution loses no feasible point and adds none.
        verify_constraints(derivation, assumptions, equalities, isolated)
        reason = Prose(t"Solve the {'constraints' if equalities[1:] else 'constraint'} for {format_list([*values])}")
        proviso = Prose(t", provided that {format_list(provisos)}") if provisos else Prose(t"")
        derivation.add_step(StatementList(tuple(isolated)), Prose(t"{reason}{proviso}:"))
    _substitute_into_objective(derivation, assumptions, values)
    return values


def verify_constraints(
    derivation: MinimizeDerivation, assumptions: ObjectiveAssumptions, equalities: list[Chain], values: list[Chain]
) -> None:
    """Verify that `equalities` hold after the substitution of `values`."""
    replacements = {value.first: value.last for value in values}
    derivation.verify_statement(StatementList(tuple(equalities)).substitute_nodes(replacements), assumptions.facts)


def _validate_redundant(constraint: Chain, difference: sp.Expr, assumptions: ObjectiveAssumptions) -> None:
    if not assumptions.allows_sign(difference, "="):
        raise make_infeasible_error()
    if difference != 0:
        residual = assumptions.converter.sympy_to_node(difference)
        raise WorkingsError(
            f"The constraint {text(constraint)} is infeasible unless {text(residual)} is 0, and is then redundant. "
            "Remove it."
        )


def _substitute_into_objective(
    derivation: MinimizeDerivation, assumptions: ObjectiveAssumptions, values: dict[Name, Node]
) -> None:
    objective = derivation.objective
    reduced = objective.with_formula(
        substitute_values(objective.formula, values),
        name=Name(choose_unused_letter("QJC", derivation.used_names)) if values else objective.name,
        keys={key: unknown for key, unknown in objective.keys.items() if unknown not in values},
        constraints=tuple(
            substitute_values(constraint, values)
            for constraint in objective.constraints
            if get_operator(constraint) != "="
        ),
    )
    if values and reduced.unknowns:
        chain = equation(Call(reduced.name, reduced.unknowns), reduced.formula)
        if not find_sums(reduced.formula) and not reduced.matrices and not find_nodes(Moment, reduced.formula):
            chain = chain.with_equality(
                write_polynomial(expand_objective(reduced, assumptions.converter), assumptions.converter)
            )
            derivation.verify_statement(chain, [reduced.definition])
            reduced = reduced.with_formula(chain.last)
        derivation.add_step(chain, Prose(t"Substitute for {format_list([*values])} in the objective:"))
    derivation.objective = reduced


def substitute_back(
    derivation: MinimizeDerivation, assumptions: ObjectiveAssumptions, values: dict[Name, Node]
) -> None:
    """Box the estimate of each eliminated unknown."""
    estimates = derivation.original.estimates
    reason = (
        "To satisfy the constraints, take" if derivation.objective.unknowns else "Only one point is feasible, so take"
    )
    for unknown, value in values.items():
        chain = equation(estimates[unknown], value.substitute_nodes(dict(estimates)))
        explicit = derivation.expand_definitions(chain.last)
        if not any(isinstance(node, Sum | Moment | Apply | Cases | Transpose) for node in explicit.walk_tree()):
            simplified = sp.factor(assumptions.converter.node_to_sympy(explicit))
            if explicit != chain.last and is_readable(simplified):
                chain = chain.with_equality(assumptions.converter.sympy_to_node(simplified))
                derivation.verify_statement(equation(explicit, chain.last))
        derivation.formulas[estimates[unknown]] = chain.last
        derivation.add_step(chain, reason, boxed=True)
        reason = "Likewise, take"
