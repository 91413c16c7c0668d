"""Symbolic bounds on one unknown: the unconstrained minimizer clamped to the interval, or an endpoint."""

from dataclasses import dataclass, replace

import sympy as sp

from workings.algebra.verify import Algebra
from workings.answer import Prose
from workings.answer.steps import Paragraph
from workings.errors import WorkingsError
from workings.regression.least_squares import scalar_form
from workings.regression.least_squares.arguments import find_sums
from workings.regression.least_squares.assumption_set import ObjectiveAssumptions
from workings.regression.least_squares.derivation import MinimizeDerivation, RequiredProperty
from workings.regression.least_squares.objective import make_no_minimum_error
from workings.regression.least_squares.quadratic_program import QuadraticProgram, solve_linear_system
from workings.regression.least_squares.scalar_simplifier import ScalarSimplifier
from workings.syntax import (
    Apply,
    Brackets,
    Call,
    Cases,
    Derivative,
    Node,
    StatementList,
    equation,
    make_relation,
    sympy_to_ast,
)


@dataclass(frozen=True)
class FeasibleInterval:
    """The bounds of the unknown at `index`. None means unbounded on that side."""

    index: int
    lower: sp.Expr | None
    upper: sp.Expr | None


def find_interval(program: QuadraticProgram, assumptions: ObjectiveAssumptions) -> FeasibleInterval | None:
    """Return the feasible interval, or None unless one unknown is bounded and its tightest bounds are decidable."""
    indices = {column for _, column in program.normals.todok()}
    if len(indices) != 1:
        return None
    (index,) = indices
    bounds: dict[int, sp.Expr] = {}
    for slope, offset in zip(program.normals[:, index], program.offsets, strict=True):
        direction, *other_signs = assumptions.find_signs(slope)
        bound = sp.cancel(-offset / slope)
        excess = direction * (bound - bounds.get(direction, bound))
        if (
            other_signs
            or not direction
            or (assumptions.allows_sign(excess, ">") and assumptions.allows_sign(excess, "<"))
        ):
            return None
        if assumptions.implies_sign(excess, "≥"):
            bounds[direction] = bound
    return FeasibleInterval(index, bounds.get(1), bounds.get(-1))


def derive_clamped(
    derivation: MinimizeDerivation,
    assumptions: ObjectiveAssumptions,
    program: QuadraticProgram,
    interval: FeasibleInterval,
) -> None:
    """Clamp the unconstrained minimizer to `interval`. The profile of a strictly convex objective is a parabola."""
    objective, converter = derivation.objective, assumptions.converter
    _require_nonempty(derivation, assumptions, interval)
    unconstrained = objective.name_unconstrained_estimates()
    derivation.add_step(Paragraph(t"First ignore the inequalities."))
    derivation.objective = replace(objective, estimate_names=unconstrained)
    scalar_form.minimize_over_scalars(derivation)
    derivation.objective, derivation.regression = objective, None
    derivation.remove_boxes(unconstrained.values())

    unknown = objective.unknowns[interval.index]
    vertex, estimate = unconstrained[unknown], objective.estimates[unknown]
    vertex_value = assumptions.expand_node(derivation.expand_definitions(vertex))
    clamped: Node = vertex
    for bound, direction, function in ((interval.lower, 1, "max"), (interval.upper, -1, "min")):
        if bound is not None and assumptions.implies_sign(direction * (vertex_value - bound), "≤"):
            clamped = converter.sympy_to_node(bound)
            break
        if bound is not None and assumptions.allows_sign(direction * (vertex_value - bound), "<"):
            clamped = Apply(function, (converter.sympy_to_node(bound), clamped))
    subject = "With the other unknowns at their best values, the" if objective.unknowns[1:] else "The"
    reason = Prose(
        t"{subject} objective is a parabola in {unknown}, which rises on both sides of {vertex}. The nearest "
        t"feasible value is best, so take"
    )
    derivation.state_estimate(
        equation(estimate, clamped, derivation.formulas[vertex] if clamped == vertex else clamped), reason
    )
    _derive_other_unknowns(derivation, assumptions, program, interval.index)


def _derive_other_unknowns(
    derivation: MinimizeDerivation, assumptions: ObjectiveAssumptions, program: QuadraticProgram, bounded_index: int
) -> None:
    objective, converter = derivation.objective, assumptions.converter
    others = [index for index in range(program.hessian.rows) if index != bounded_index]
    if not others:
        return
    estimates, vertex = list(objective.estimates.values()), list(objective.name_unconstrained_estimates().values())
    slopes = solve_linear_system(
        program.hessian.extract(others, others), program.hessian.extract(others, [bounded_index])
    )
    simplifier, shift = ScalarSimplifier(Algebra(), converter), vertex[bounded_index] - estimates[bounded_index]
    values: dict[Node, Node] = {}
    for index, slope in zip(others, slopes, strict=True):
        correction = (
            simplifier.find_shortest_factorization(slope) if find_sums(objective.formula) else sp.factor(slope)
        ) * converter.make_opaque_symbol(Brackets((shift,)))
        values[estimates[index]] = converter.write_sum([vertex[index].symbol, correction])
    # Each of their first-order conditions has the same value here as at the unconstrained minimum, where it is 0.
    displacement = sp.Matrix([estimate.symbol - free.symbol for estimate, free in zip(estimates, vertex, strict=True)])
    changes = (
        equation(converter.sympy_to_node((program.hessian * displacement)[index]), sympy_to_ast(0)) for index in others
    )
    derivation.verify_statement(StatementList(tuple(changes)).substitute_nodes(values))
    for index, (estimate, value) in enumerate(values.items()):
        reason = "Likewise, take" if index else "For the other first-order conditions to hold there, take"
        derivation.state_estimate(equation(estimate, value), reason)


def derive_endpoint(
    derivation: MinimizeDerivation, assumptions: ObjectiveAssumptions, program: QuadraticProgram
) -> None:
    """Minimize a linear or concave objective of one unknown by comparing the endpoints of its interval."""
    objective, converter = derivation.objective, assumptions.converter
    (unknown,), (estimate,) = objective.unknowns, objective.estimates.values()
    if not (interval := find_interval(program, assumptions)):
        raise WorkingsError(
            "The objective is not strictly convex, and the ends of the feasible interval depend on the signs of "
            "constants. State their values or signs in assume."
        )
    lower, upper = interval.lower, interval.upper
    if lower is None or upper is None:
        direction = 1 if upper is None else -1
        if program.hessian[0, 0] != 0 or not assumptions.allows_sign(direction * program.linear[0], ">"):
            raise make_no_minimum_error("it does not rise in the direction that the constraints leave unbounded")
        derivative = equation(
            Derivative(objective.name, (unknown,), partial=False), converter.sympy_to_node(program.linear[0])
        )
        derivation.add_deduction(derivative, [objective.definition], "The objective is linear, with the slope")
        precondition = derivation.add_precondition(
            converter.sympy_to_node(direction * program.linear[0]), RequiredProperty.POSITIVE
        )
        reason = Prose(t"Provided that {precondition}, the objective rises away from the bound, so take")
        derivation.state_estimate(
            equation(estimate, converter.sympy_to_node(lower if upper is None else upper)), reason
        )
        return
    _require_nonempty(derivation, assumptions, interval)
    endpoint_difference = sp.factor(
        program.evaluate_objective(sp.Matrix([upper])) - program.evaluate_objective(sp.Matrix([lower]))
    )
    at_upper, at_lower = (Call(objective.name, (converter.sympy_to_node(bound),)) for bound in (upper, lower))
    derivation.add_deduction(
        equation(at_upper - at_lower, converter.sympy_to_node(endpoint_difference)),
        [objective.definition],
        "The objective is linear or concave, so its minimum is at an end of the interval. Compare the two:",
    )
    signs = assumptions.find_signs(endpoint_difference)
    branches = [
        (
            converter.sympy_to_node(bound),
            make_relation(converter.sympy_to_node(endpoint_difference), operator, sympy_to_ast(0)),
        )
        for bound, operator, direction in ((lower, ">", 1), (upper, "<", -1))
        if direction in signs
    ]
    if not branches:
        raise make_no_minimum_error("it has the same value at both ends of the interval")
    precondition = derivation.add_precondition(converter.sympy_to_node(endpoint_difference), RequiredProperty.NONZERO)
    reason = (
        Prose(t"The ends differ where {precondition}. For the lower one, take") if 0 in signs else Prose(t"So take")
    )
    derivation.state_estimate(equation(estimate, Cases(tuple(branches)) if branches[1:] else branches[0][0]), reason)


def _require_nonempty(
    derivation: MinimizeDerivation, assumptions: ObjectiveAssumptions, interval: FeasibleInterval
) -> None:
    if interval.lower is not None and interval.upper is not None:
        width = interval.upper - interval.lower
        if assumptions.allows_sign(width, "<"):
            precondition = derivation.add_precondition(
                assumptions.converter.sympy_to_node(width), RequiredProperty.NONNEGATIVE
            )
            derivation.add_step(Prose(t"The constraints are feasible only if {precondition}."))
