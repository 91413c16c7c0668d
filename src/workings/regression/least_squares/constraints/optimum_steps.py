"""The working of a numeric quadratic program: the unconstrained optimum, the binding constraints and their signs."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import sympy as sp

from workings.answer import Prose, Step
from workings.answer.steps import format_list
from workings.exact.balls import compute_sign
from workings.inference.arithmetic import append_result
from workings.regression.fitting.number_format import (
    has_rounded_number,
    make_linear_sum,
    make_rounded_chain,
    make_value_chain,
    value_to_node,
)
from workings.regression.least_squares.arguments import choose_unused_letter
from workings.regression.least_squares.objective import QuadraticObjective
from workings.regression.least_squares.quadratic_program import ProgramOptimum, QuadraticProgram, StationaryPoint
from workings.syntax import (
    Brackets,
    Call,
    Chain,
    Derivative,
    Name,
    Neg,
    Node,
    StatementList,
    make_relation,
    make_sum,
    sympy_to_ast,
)

MAX_SHOWN_CANDIDATE_COUNT = 8

# A coefficient and its variable, which is None for the constant term.
type _LinearTerm = tuple[sp.Expr, Name | None]


def name_multipliers(count: int, used_names: Iterable[Name]) -> list[Name]:
    name = Name(choose_unused_letter(("lambda", "nu", "eta", "kappa"), used_names))
    return [name] if count == 1 else [name.with_subscripts(index + 1) for index in range(count)]


def explain_optimum(
    program: QuadraticProgram, optimum: ProgramOptimum, objective: QuadraticObjective
) -> Iterator[Step]:
    if optimum.candidates:
        yield from _explain_comparison(program, optimum, objective)
        return
    solution = optimum.solution
    if optimum.unconstrained:
        yield from _explain_gradient(program, objective)
    if not solution.active_set:
        noun = "gradient" if objective.unknowns[1:] else "derivative"
        yield from _state_solution(solution, objective, f"The {noun} is zero at")
        yield Step("The objective is strictly convex and this point is feasible, so it is the only minimum.")
        return
    if unconstrained := optimum.unconstrained:
        slacks = enumerate(program.evaluate_slacks(unconstrained.point))
        violated = [_write_constraint(program, index, objective.unknowns) for index, x in slacks if compute_sign(x) < 0]
        coordinates = tuple(map(value_to_node, unconstrained.point))
        yield Step(
            Prose(
                t"Without the inequalities, the minimum is where {'these are' if coordinates[1:] else 'this is'} "
                t"zero, {'near' if any(map(has_rounded_number, coordinates)) else 'at'} "
                t"{Brackets(coordinates) if coordinates[1:] else coordinates[0]}. That violates the "
                t"{'constraints' if violated[1:] else 'constraint'} {format_list(violated)}."
            )
        )
    yield from _explain_conditions(program, optimum, objective)


def _explain_gradient(program: QuadraticProgram, objective: QuadraticObjective) -> Iterator[Step]:
    for index, unknown in enumerate(objective.unknowns):
        derivative = Derivative(objective.name, (unknown,), partial=len(objective.unknowns) > 1)
        entry = make_linear_sum(_list_gradient_terms(program, index, objective))
        yield Step(make_rounded_chain(derivative, entry), "" if index else "Differentiate:")


def _explain_conditions(
    program: QuadraticProgram, optimum: ProgramOptimum, objective: QuadraticObjective
) -> Iterator[Step]:
    solution = optimum.solution
    rows, unknowns = solution.active_set, objective.unknowns
    multipliers = dict(zip(rows, name_multipliers(len(rows), objective.used_names), strict=True))
    slack_terms = {
        row: [
            (weight * _get_scale(program, row), unknown)
            for weight, unknown in (*zip(program.normals[row, :], unknowns, strict=True), (program.offsets[row], None))
        ]
        for row in rows
    }
    penalties = (Neg(multipliers[row] * _write_slack(slack_terms[row])) for row in rows)
    name = Name(choose_unused_letter("LMG", objective.used_names))
    lagrangian = make_rounded_chain(
        Call(name, (*unknowns, *multipliers.values())), make_sum([objective.definition.first, *penalties])
    )
    binding = format_list([_write_constraint(program, row, unknowns) for row in rows])
    yield Step(lagrangian, Prose(t"Let {binding} bind. The Lagrangian is"))
    derivatives = {
        unknown: make_linear_sum(
            [
                *_list_gradient_terms(program, index, objective),
                *((-slack_terms[row][index][0], multipliers[row]) for row in rows),
            ]
        )
        for index, unknown in enumerate(unknowns)
    }
    derivatives |= {multipliers[row]: _write_slack([(-weight, x) for weight, x in slack_terms[row]]) for row in rows}
    for index, (variable, formula) in enumerate(derivatives.items()):
        chain = make_rounded_chain(Derivative(name, (variable,)), formula)
        if optimum.unconstrained:
            yield Step(
                make_rounded_chain(*chain.sides, sympy_to_ast(0)), "" if index else "Its first-order conditions are"
            )
        else:
            yield Step(chain, "" if index else "Its partial derivatives are")
    yield from _state_solution(solution, objective, "They give" if optimum.unconstrained else "They are all zero at")
    signs = [
        make_value_chain(replace(multipliers[row], mark="*"), value / _get_scale(program, row)).with_link(
            "≥", sympy_to_ast(0)
        )
        for row, value in zip(rows, solution.multipliers, strict=True)
    ]
    yield Step(
        StatementList(tuple(signs)), "No multiplier is negative:" if signs[1:] else "The multiplier is not negative:"
    )
    yield Step(
        "The point is feasible, so the Karush-Kuhn-Tucker conditions hold. The objective is convex and rises in every "
        "feasible direction from the point, so it is the only minimum."
    )


def _explain_comparison(
    program: QuadraticProgram, optimum: ProgramOptimum, objective: QuadraticObjective
) -> Iterator[Step]:
    if program.hessian.rows == 1:
        reason = "The objective is concave, so its minimum is at an end of the interval:"
        points = [point for point in optimum.candidates if 0 in map(compute_sign, program.evaluate_slacks(point))]
    else:
        reason = (
            "The objective is not convex, but it has a minimum on the feasible set. That is at a vertex, or at a "
            "stationary point of a face. The lowest of these are"
        )
        points = list(optimum.candidates[:MAX_SHOWN_CANDIDATE_COUNT])
    for index, point in enumerate(points):
        call = Call(objective.name, tuple(map(value_to_node, point)))
        yield Step(make_rounded_chain(call, value_to_node(program.evaluate_objective(point))), "" if index else reason)
    yield from _state_solution(optimum.solution, objective, "For the lowest value, take", "Likewise, take")


def _state_solution(
    solution: StationaryPoint, objective: QuadraticObjective, reason: str, later_reason: str = ""
) -> Iterator[Step]:
    for index, (name, value) in enumerate(zip(objective.estimates.values(), solution.point, strict=True)):
        yield Step(append_result(Chain(name), value, decimals=False), later_reason if index else reason, boxed=True)


def _list_gradient_terms(program: QuadraticProgram, index: int, objective: QuadraticObjective) -> list[_LinearTerm]:
    return [*zip(program.hessian[index, :], objective.unknowns, strict=True), (program.linear[index], None)]


def _write_slack(terms: list[_LinearTerm]) -> Node:
    """Return the sum of `terms` with the positive ones first, as in 1 - w."""
    return make_linear_sum(sorted(terms, key=lambda term: compute_sign(term[0]) < 0))


def _get_scale(program: QuadraticProgram, row: int) -> sp.Expr:
    """Return the positive factor that makes the coefficient of a bound on one unknown 1 or -1."""
    nonzero = [entry for entry in program.normals[row, :] if entry != 0]
    return compute_sign(nonzero[0]) / nonzero[0] if len(nonzero) == 1 else sp.S.One


def _write_constraint(program: QuadraticProgram, row: int, names: Iterable[Name]) -> Chain:
    direction = next(compute_sign(entry) for entry in program.normals[row, :] if entry != 0)
    scale = direction * _get_scale(program, row)
    left = make_linear_sum(zip(program.normals[row, :] * scale, names, strict=True))
    right = value_to_node(-program.offsets[row] * scale)
    return make_relation(left, "≥" if direction > 0 else "≤", right)
