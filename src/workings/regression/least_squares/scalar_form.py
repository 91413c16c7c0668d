"""Least squares over scalars, in the order of the lecture.

The objective is differentiated, the first-order conditions are solved by substitution, and the second-order condition
shows that the solution is the minimum.
"""

import random

import sympy as sp

from workings.answer import Prose
from workings.answer.steps import format_list
from workings.notation.text import text
from workings.regression.least_squares.centring import solve_with_intercept
from workings.regression.least_squares.chain_rule import differentiate_objective
from workings.regression.least_squares.derivation import MinimizeDerivation, RequiredProperty
from workings.regression.least_squares.normal_equations import NormalEquations, solve_normal_equations
from workings.regression.least_squares.objective import QuadraticObjective, make_no_minimum_error
from workings.regression.least_squares.polynomials import expand_objective, write_polynomial
from workings.regression.least_squares.scalar_converter import ScalarConverter
from workings.regression.least_squares.sum_of_squares import SumOfSquares, find_sum_of_squares
from workings.syntax import Chain, Derivative, Node, StatementList, equation


def minimize_over_scalars(derivation: MinimizeDerivation) -> None:
    """Add the first-order conditions, their solution and the second-order condition to `derivation`."""
    objective = derivation.objective
    positive = [*objective.find_positive_nodes(), *derivation.positive]
    converter = ScalarConverter(positive, [*objective.unknowns, *objective.estimates.values()])
    quadratic, squares = _expand_quadratic(objective, converter), find_sum_of_squares(objective, converter)
    if squares:
        _require_positive_weights(derivation, converter, squares)

    conditions = _add_first_order_conditions(derivation, converter, quadratic)
    determinant = _solve_conditions(derivation, converter, conditions, quadratic, squares)
    _add_second_order_condition(derivation, converter, quadratic, determinant)


def _expand_quadratic(objective: QuadraticObjective, converter: ScalarConverter) -> sp.Poly:
    """Return the objective as a polynomial in the unknowns. Raise an error if it cannot have a unique minimum."""
    polynomial = expand_objective(objective, converter)
    hessian = sp.hessian(polynomial.as_expr(), polynomial.gens)
    for unknown, curvature in zip(objective.unknowns, hessian.diagonal(), strict=True):
        if converter.attach_signs(sp.factor(curvature)).is_nonpositive:
            raise make_no_minimum_error(f"it does not curve upwards in {text(unknown)}")
    rng = random.Random(0)
    point = {symbol: sp.Integer(rng.randrange(2, 10**6)) for symbol in sorted(hessian.free_symbols, key=str)}
    if hessian.xreplace(point).det(method="domain-ge") == 0:
        raise make_no_minimum_error("its first-order conditions do not fix the unknowns separately, whatever the data")
    return polynomial


def _require_positive_weights(
    derivation: MinimizeDerivation, converter: ScalarConverter, squares: SumOfSquares
) -> None:
    preconditions = []
    for factor in (*sp.Mul.make_args(squares.scale), *sp.Mul.make_args(squares.weight)):
        base, exponent = factor.as_base_exp()
        if not (converter.attach_signs(factor).is_positive or (exponent.is_even and exponent.is_negative)):
            subject = converter.sympy_to_node(base if exponent == -1 else factor)
            preconditions.append(derivation.add_precondition(subject, RequiredProperty.POSITIVE))
            converter.positive.add(subject)
        elif not factor.is_number and not converter.is_varying(factor, squares.summation):
            derivation.add_precondition(converter.sympy_to_node(factor), RequiredProperty.POSITIVE)
    if preconditions:
        derivation.add_step(
            Prose(t"Assume {format_list(preconditions)}, so that every squared residual adds to the total.")
        )


def _add_first_order_conditions(
    derivation: MinimizeDerivation, converter: ScalarConverter, quadratic: sp.Poly
) -> list[Chain]:
    objective = derivation.objective
    is_partial = len(objective.unknowns) > 1
    reason = (
        "Differentiate with respect to each unknown, and set the derivatives to zero. The first-order conditions are"
        if is_partial
        else "Differentiate, and set the derivative to zero. The first-order condition is"
    )
    derivatives = [differentiate_objective(objective, unknown, converter) for unknown in objective.unknowns]
    if None in derivatives:
        expanded = write_polynomial(quadratic, converter)
        derivation.add_deduction(
            equation(objective.definition.first, expanded), [objective.definition], "Multiply out:"
        )
    conditions = []
    for index, unknown in enumerate(objective.unknowns):
        derivative = derivatives[index] or converter.sympy_to_node(quadratic.diff(unknown.symbol).as_expr())
        chain = equation(Derivative(objective.name, (unknown,), partial=is_partial), derivative)
        conditions.append(derivation.add_first_order_condition(chain, "" if index else reason))
    return conditions


def _solve_conditions(
    derivation: MinimizeDerivation,
    converter: ScalarConverter,
    conditions: list[Chain],
    quadratic: sp.Poly,
    squares: SumOfSquares | None,
) -> sp.Expr:
    """Solve the first-order `conditions`. For one or two unknowns, return the determinant of half the Hessian."""
    names = [*derivation.objective.estimates.values()]
    estimates = [name.symbol for name in names]
    if squares and squares.intercept_index is not None:
        determinant = solve_with_intercept(derivation, converter, squares, conditions)
    else:
        system = (
            squares.build_normal_equations(converter, estimates)
            if squares
            else _build_gradient_system(quadratic, estimates)
        )
        verb = "these are" if len(names) > 1 else "this is"
        reason = Prose(t"At the solution {format_list(names)}, with the terms collected, {verb}")
        derivation.add_deductions(system.write_equations(converter), conditions, [], reason)
        determinant = solve_normal_equations(derivation, converter, system)
    if squares:
        determinant *= squares.scale ** len(estimates)
        derivation.regression = squares.build_regression(converter, estimates)
    return determinant


def _build_gradient_system(quadratic: sp.Poly, estimates: list[sp.Symbol]) -> NormalEquations:
    """Return the equations that set half the gradient of `quadratic` to zero."""
    origin = dict.fromkeys(quadratic.gens, 0)
    right = sp.Matrix([-quadratic.diff(unknown).as_expr().subs(origin) / 2 for unknown in quadratic.gens])
    return NormalEquations(estimates, (sp.hessian(quadratic.as_expr(), quadratic.gens) / 2).expand(), right.expand())


def _add_second_order_condition(
    derivation: MinimizeDerivation, converter: ScalarConverter, quadratic: sp.Poly, determinant: sp.Expr
) -> None:
    """Show that the solution is the minimum. `determinant` is that of half the Hessian, for at most two unknowns."""
    objective = derivation.objective
    if len(objective.unknowns) > 2:
        derivation.add_step(
            "The numbers that we divided by are positive, and they have the signs of the pivots of the Hessian. "
            "So the Hessian is positive definite, and the solution is the only minimum."
        )
        return
    first, last = objective.unknowns[0], objective.unknowns[-1]

    def make_second_derivative(*unknowns: Node) -> Node:
        return Derivative(objective.name, unknowns, partial=first != last)

    if first == last:
        chains = [equation(make_second_derivative(first, first), converter.sympy_to_node(2 * determinant))]
        reason = "The solution is the only minimum, because the second derivative is positive everywhere:"
    else:
        curvature = quadratic.diff(first.symbol).diff(first.symbol).as_expr()
        minor = (
            make_second_derivative(first, first) * make_second_derivative(last, last)
            - make_second_derivative(first, last) ** 2
        )
        chains = [
            equation(make_second_derivative(first, first), converter.sympy_to_node(curvature)),
            equation(minor, converter.sympy_to_node(4 * determinant)),
        ]
        reason = "The solution is the only minimum, because both leading minors of the Hessian are positive everywhere:"
    definitions = [
        equation(*item) for item in derivation.formulas.items() if item[0] not in objective.estimates.values()
    ]
    derivation.add_deduction(StatementList(tuple(chains)), [objective.definition, *definitions], reason)
