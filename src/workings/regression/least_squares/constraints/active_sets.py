"""Inequalities in a problem that has symbols: one case for each set of constraints that may bind."""

from dataclasses import replace

import sympy as sp

from workings.answer import Prose
from workings.answer.steps import format_list
from workings.errors import LimitError, WorkingsError
from workings.limits import MAX_SYMBOLIC_CASE_COUNT, MAX_SYMBOLIC_CASE_UNKNOWN_COUNT
from workings.regression.least_squares.arguments import choose_unused_letter
from workings.regression.least_squares.assumption_set import ObjectiveAssumptions
from workings.regression.least_squares.constraints.optimum_steps import name_multipliers
from workings.regression.least_squares.derivation import MinimizeDerivation, RequiredProperty
from workings.regression.least_squares.quadratic_program import (
    QuadraticProgram,
    StationaryPoint,
    compute_determinant,
    find_stationary_points,
    make_infeasible_error,
)
from workings.syntax import (
    Call,
    Cases,
    Derivative,
    LogicalOperation,
    Name,
    Neg,
    Node,
    StatementList,
    equation,
    make_relation,
    make_sum,
    sympy_to_ast,
)


def derive_by_cases(
    derivation: MinimizeDerivation, assumptions: ObjectiveAssumptions, program: QuadraticProgram
) -> None:
    objective, converter = derivation.objective, assumptions.converter
    if len(objective.unknowns) > MAX_SYMBOLIC_CASE_UNKNOWN_COUNT:
        raise LimitError(
            f"With symbols or data, inequalities on several unknowns take up to {MAX_SYMBOLIC_CASE_UNKNOWN_COUNT} "
            "free unknowns. Write the objective with numeric coefficients."
        )
    program = _name_coefficients(derivation, assumptions, program)
    _require_strict_convexity(derivation, assumptions, program)
    _state_conditions(derivation, assumptions, program)
    cases: list[tuple[sp.Matrix, list[sp.Expr]]] = []
    provisos = []
    for stationary in find_stationary_points(program, MAX_SYMBOLIC_CASE_COUNT):
        conditions = _find_conditions(program, stationary, assumptions)
        if conditions is None:
            continue
        _verify_stationary(derivation, assumptions, program, stationary)
        normals = program.normals.extract(list(stationary.active_set), range(program.normals.cols))
        if normals.free_symbols and assumptions.allows_sign(gram := sp.factor((normals * normals.T).det()), "="):
            provisos.append(derivation.add_precondition(converter.sympy_to_node(gram), RequiredProperty.POSITIVE))
        cases.append((stationary.point.applyfunc(_reduce_fraction), conditions))
        if not conditions:
            cases = cases[-1:]
            break
    if not cases:
        raise make_infeasible_error()
    reason = Prose(
        t"Solve these for each set of binding constraints. A solution is the minimum where it is feasible and its "
        t"multipliers are not negative"
        t"{Prose(t', provided that {format_list(list(dict.fromkeys(provisos)))}') if provisos else ''}. So take"
    )
    for index, estimate in enumerate(objective.estimates.values()):
        branches = tuple(
            (converter.sympy_to_node(point[index]), _write_conditions(conditions, assumptions))
            for point, conditions in cases
        )
        formula = Cases(branches) if cases[0][1] else branches[0][0]
        derivation.state_estimate(equation(estimate, formula), "Likewise, take" if index else reason)


def _reduce_fraction(value: sp.Expr) -> sp.Expr:
    numerator, denominator = sp.fraction(sp.cancel(value))
    return numerator / denominator


def _name_coefficients(
    derivation: MinimizeDerivation, assumptions: ObjectiveAssumptions, program: QuadraticProgram
) -> QuadraticProgram:
    """Return `program` with S₁₂ for each compound entry of half the Hessian, and S₁y for each linear coefficient."""
    converter, letter = assumptions.converter, choose_unused_letter("STUVW", derivation.used_names)
    names: dict[sp.Expr, Name] = {}

    def name_entry(entry: sp.Expr, *subscripts: object) -> sp.Expr:
        if not entry.has(*converter.opaque_nodes) or isinstance(converter.opaque_nodes.get(entry), Name):
            return entry
        return names.setdefault(entry, Name(letter, tuple(map(str, subscripts)))).symbol

    size = program.hessian.rows
    hessian = sp.Matrix(size, size, lambda j, k: 2 * name_entry(sp.expand(program.hessian[j, k] / 2), j + 1, k + 1))
    linear = sp.Matrix([-2 * name_entry(sp.expand(-program.linear[j] / 2), j + 1, "y") for j in range(size)])
    derivation.add_definitions(
        {name: converter.sympy_to_node(entry) for entry, name in names.items()}, "Name the coefficients:"
    )
    return replace(program, hessian=hessian, linear=linear)


def _require_strict_convexity(
    derivation: MinimizeDerivation, assumptions: ObjectiveAssumptions, program: QuadraticProgram
) -> None:
    provisos = []
    for order in range(1, program.hessian.rows + 1):
        minor = sp.expand(compute_determinant(program.hessian[:order, :order] / 2))
        value = assumptions.expand_node(derivation.expand_definitions(assumptions.converter.sympy_to_node(minor)))
        if not assumptions.allows_sign(value, ">"):
            raise WorkingsError(
                "The objective is not strictly convex, and such a problem with inequalities on several unknowns is "
                "solved only for numeric coefficients. State the values of its constants in assume."
            )
        precondition = derivation.add_precondition(
            assumptions.converter.sympy_to_node(minor), RequiredProperty.POSITIVE
        )
        provisos += [precondition] * assumptions.allows_sign(value, "≤")
    if provisos:
        derivation.add_step(Prose(t"Provided that {format_list(provisos)}, the objective is strictly convex."))
    else:
        derivation.add_step("The leading minors of the Hessian are positive, so the objective is strictly convex.")


def _state_conditions(
    derivation: MinimizeDerivation, assumptions: ObjectiveAssumptions, program: QuadraticProgram
) -> None:
    objective, converter = derivation.objective, assumptions.converter
    unknowns = sp.Matrix([unknown.symbol for unknown in objective.unknowns])
    definitions = [equation(*item) for item in derivation.formulas.items()]
    for index, (unknown, entry) in enumerate(zip(objective.unknowns, program.evaluate_gradient(unknowns), strict=True)):
        slope = equation(
            Derivative(objective.name, (unknown,), partial=unknowns.rows > 1), converter.sympy_to_node(entry)
        )
        derivation.add_deduction(slope, [objective.definition, *definitions], "" if index else "Differentiate:")
    multipliers = name_multipliers(program.normals.rows, derivation.used_names)
    slacks = [converter.sympy_to_node(slack) for slack in program.evaluate_slacks(unknowns)]
    terms = [Neg(multiplier * slack) for multiplier, slack in zip(multipliers, slacks, strict=True)]
    name = Name(choose_unused_letter("LMG", derivation.used_names))
    lagrangian = equation(Call(name, objective.unknowns), make_sum([objective.definition.first, *terms]))
    derivation.add_step(lagrangian, "With a multiplier for each inequality, the Lagrangian is")
    products = format_list([term.body for term in terms])
    derivation.add_step(
        Prose(
            t"The Karush-Kuhn-Tucker conditions are that its gradient is zero, that no multiplier is negative, "
            t"and that {products} {'are' if terms[1:] else 'is'} zero."
        )
    )


def _find_conditions(
    program: QuadraticProgram, stationary: StationaryPoint, assumptions: ObjectiveAssumptions
) -> list[sp.Expr] | None:
    """Return the expressions that must be nonnegative for `stationary` to be the minimum, or None if it cannot be."""
    slacks = program.normals * stationary.point_numerators + program.offsets * stationary.determinant
    conditions = []
    for value in (*slacks, *stationary.multiplier_numerators):
        value = sp.expand(value).as_content_primitive()[1]
        if not assumptions.allows_sign(value, "≥"):
            return None
        if assumptions.allows_sign(value, "<") and value not in conditions:
            conditions.append(value)
    return conditions if assumptions.is_possible([(value, "≥") for value in conditions]) else None


def _verify_stationary(
    derivation: MinimizeDerivation,
    assumptions: ObjectiveAssumptions,
    program: QuadraticProgram,
    stationary: StationaryPoint,
) -> None:
    """Prove the Karush–Kuhn–Tucker equations of one case, multiplied through by its determinant."""
    rows, point, scale = list(stationary.active_set), stationary.point_numerators, stationary.determinant
    normals = program.normals.extract(rows, range(program.normals.cols))
    residuals = [
        *(program.hessian * point + program.linear * scale - normals.T * stationary.multiplier_numerators),
        *(normals * point + program.offsets.extract(rows, [0]) * scale),
    ]
    derivation.verify_statement(
        StatementList(
            tuple(equation(assumptions.converter.sympy_to_node(value), sympy_to_ast(0)) for value in residuals)
        )
    )


def _write_conditions(conditions: list[sp.Expr], assumptions: ObjectiveAssumptions) -> Node:
    relations = []
    for value in conditions:
        negative = sp.Add(*(term for term in sp.Add.make_args(value) if term.could_extract_minus_sign()))
        greater, smaller = value - negative, -negative
        sides = (smaller, "≤", greater) if greater.is_number else (greater, "≥", smaller)
        relations.append(
            make_relation(
                assumptions.converter.sympy_to_node(sides[0]), sides[1], assumptions.converter.sympy_to_node(sides[2])
            )
        )
    return relations[0] if len(relations) == 1 else LogicalOperation("and", tuple(relations))
