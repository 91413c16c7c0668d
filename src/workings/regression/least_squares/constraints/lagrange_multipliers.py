"""Linear constraints on an unknown vector, by Lagrange multipliers: Rb = r, or scalar ones such as 1′w = 1."""

from dataclasses import dataclass, replace

import sympy as sp

from workings.answer import Prose
from workings.answer.steps import format_list
from workings.errors import WorkingsError
from workings.notation.text import text
from workings.regression.least_squares import matrix_form
from workings.regression.least_squares.arguments import choose_unused_letter, has_any_name
from workings.regression.least_squares.block_elimination import invert_terms, multiply_inverse, multiply_unknown
from workings.regression.least_squares.constraints.equalities import make_nonlinear_error
from workings.regression.least_squares.constraints.optimum_steps import name_multipliers
from workings.regression.least_squares.definitions import substitute_values
from workings.regression.least_squares.derivation import MinimizeDerivation, MultiplierStage, RequiredProperty
from workings.regression.least_squares.matrix_terms import (
    MatrixExpander,
    MatrixTerm,
    collect_terms,
    multiply_terms,
    scale_terms,
)
from workings.regression.least_squares.normal_equations import NormalEquations, solve_normal_equations
from workings.regression.least_squares.objective import make_no_minimum_error
from workings.regression.least_squares.quadratic_program import compute_determinant
from workings.regression.least_squares.relations import get_operator, subtract_sides
from workings.regression.least_squares.scalar_converter import ScalarConverter
from workings.syntax import (
    Apply,
    Call,
    Chain,
    Derivative,
    Name,
    Node,
    StatementList,
    Transpose,
    equation,
    get_factors,
    get_terms,
    make_product,
    make_sum,
    sympy_to_ast,
)


@dataclass(frozen=True)
class _LinearConstraint:
    """The equation `coefficient` × unknown = `right`. The coefficient of a scalar constraint is a row."""

    coefficient: list[MatrixTerm]
    right: list[MatrixTerm]
    is_scalar: bool


def derive_with_multipliers(derivation: MinimizeDerivation) -> None:
    objective = derivation.objective
    _validate_supported(derivation)
    (unknown,), (estimate,) = objective.unknowns, objective.estimates.values()
    expander, terms, is_convex = matrix_form.expand_quadratic(derivation)
    constraints = [_read_constraint(derivation, expander, relation) for relation in objective.constraints]
    gradient = matrix_form.differentiate_terms(expander, terms, unknown)
    own_terms = matrix_form.find_coefficient(expander, gradient, unknown)
    if not own_terms:
        raise make_no_minimum_error(f"it does not curve upwards in {text(unknown)}")
    scale = abs(own_terms[0].scalar.as_coeff_Mul()[0])
    curvature = scale_terms(own_terms, 1 / scale)
    target = scale_terms([term for term in gradient if term.word[-1:] != (unknown,)], -1 / scale)
    sides = tuple(
        (expander.terms_to_node(x.coefficient), matrix_form.write_terms(expander, x.right)) for x in constraints
    )
    derivation.multiplier_stage = MultiplierStage(
        expander.terms_to_node(curvature), expander.terms_to_node(target), sides
    )
    multipliers = name_multipliers(len(constraints), derivation.used_names)
    if not constraints[0].is_scalar:
        multipliers = [replace(multipliers[0], bold=True)]
        derivation.vectors += multipliers
        expander = replace(expander, matrices={*expander.matrices, *multipliers})
    multiplier_terms, condition = _state_conditions(derivation, expander, gradient, constraints, multipliers, scale)

    normal_equations = equation(
        multiply_unknown(expander, curvature, estimate), expander.terms_to_node([*target, *multiplier_terms])
    )
    derivation.normal_equations.append(normal_equations)
    derivation.add_deduction(normal_equations, [condition], Prose(t"At the solution {estimate}, this is"))
    required_property = RequiredProperty.INVERTIBLE if is_convex else RequiredProperty.POSITIVE_DEFINITE
    inverse, reason = invert_terms(derivation, expander, curvature, required_property, "." if target else ":")
    unconstrained = _define_unconstrained(derivation, expander, inverse, target, reason)
    unconstrained_terms = [MatrixTerm(sp.S.One, (name,)) for name in unconstrained]
    definitions = [equation(name, derivation.formulas[name]) for name in unconstrained]
    expander = replace(expander, matrices={*expander.matrices, *unconstrained})
    solution = equation(
        estimate, expander.terms_to_node([*unconstrained_terms, *multiply_terms(inverse, multiplier_terms)])
    )
    derivation.add_deduction(solution, [*definitions, normal_equations], "Then" if unconstrained else reason)

    if constraints[0].is_scalar:
        _solve_scalar_multipliers(derivation, expander, constraints, multipliers, inverse, unconstrained_terms)
    else:
        _solve_vector_multiplier(derivation, expander, constraints[0], multipliers[0], inverse, unconstrained_terms)
    derivation.remove_boxes(multipliers)
    formula = substitute_values(solution.last, {multipliers[0]: derivation.formulas[multipliers[0]]})
    derivation.state_estimate(equation(estimate, solution.last if multipliers[1:] else formula), "So")
    # The invariant: the formula satisfies the constraints and the first-order condition.
    conditions = StatementList((*objective.constraints, normal_equations)).substitute_nodes({unknown: estimate})
    derivation.verify_statement(derivation.expand_definitions(conditions))
    derivation.add_step(
        Prose(
            t"The Hessian {expander.terms_to_node(own_terms)} is positive definite and the constraints are "
            t"linear, so this is the only minimum."
        )
    )


def _validate_supported(derivation: MinimizeDerivation) -> None:
    objective = derivation.objective
    if len(objective.unknowns) > 1:
        raise WorkingsError(
            "In matrix form, minimize takes constraints on one unknown vector. Stack the unknowns into one, as in "
            'over="b", assume=["R b = r"].'
        )
    for constraint in objective.constraints:
        if get_operator(constraint) != "=":
            raise WorkingsError(
                f"minimize takes only equations as constraints on a vector, not {text(constraint)}. List the unknowns "
                "one by one to bound them."
            )
        if objective.constraints[1:] and not objective.is_scalar(subtract_sides(constraint)):
            raise WorkingsError(
                f"The vector constraint {text(constraint)} must be the only one. Stack the others into its matrix."
            )


def _read_constraint(derivation: MinimizeDerivation, expander: MatrixExpander, relation: Chain) -> _LinearConstraint:
    objective, difference = derivation.objective, subtract_sides(relation)
    (unknown,) = objective.unknowns
    is_scalar = objective.is_scalar(difference)
    if any(isinstance(node, Apply) and has_any_name(node, [unknown]) for node in difference.walk_tree()):
        raise make_nonlinear_error(relation)
    coefficient, right = [], []
    for scalar, word in expander.expand_node(difference):
        if is_scalar and word[:1] == (Transpose(unknown),):
            word = expander.transpose_word(word)
        if word[-1:] == (unknown,):
            coefficient.append(MatrixTerm(scalar, word[:-1]))
        else:
            right.append(MatrixTerm(-scalar, word))
    if not collect_terms(coefficient) or any(
        has_any_name(x, [unknown]) for term in coefficient + right for x in term.word
    ):
        raise make_nonlinear_error(relation)
    if not is_scalar and not all(term.word for term in collect_terms(right)):
        raise WorkingsError(f"The constraint {text(relation)} equates a vector with a number. Name the right side r.")
    return _LinearConstraint(collect_terms(coefficient), collect_terms(right), is_scalar)


def _transpose_terms(expander: MatrixExpander, terms: list[MatrixTerm]) -> list[MatrixTerm]:
    return [MatrixTerm(scalar, expander.transpose_word(word)) for scalar, word in terms]


def _state_conditions(
    derivation: MinimizeDerivation,
    expander: MatrixExpander,
    gradient: list[MatrixTerm],
    constraints: list[_LinearConstraint],
    multipliers: list[Name],
    scale: sp.Expr,
) -> tuple[list[MatrixTerm], Chain]:
    """Add the Lagrangian. Return Σ coefficient′ × multiplier, and the first-order condition at the solution."""
    objective = derivation.objective
    (unknown,) = objective.unknowns
    prefix = [sympy_to_ast(scale)] * (scale != 1)
    multiplier_terms: list[MatrixTerm] = []
    penalties: list[Node] = []
    slacks: list[Node] = []
    for constraint, multiplier in zip(constraints, multipliers, strict=True):
        multiplier_terms += multiply_terms(
            _transpose_terms(expander, constraint.coefficient), expander.expand_node(multiplier)
        )
        terms = [
            *multiply_terms(constraint.coefficient, expander.expand_node(unknown)),
            *scale_terms(constraint.right, -sp.S.One),
        ]
        factor = multiplier if constraint.is_scalar else Transpose(multiplier)
        slacks.append(matrix_form.write_terms(expander, terms))
        penalties.append(-(make_product([*prefix, factor]) * slacks[-1]))
    name = Name(choose_unused_letter("LMG", derivation.used_names))
    lagrangian = equation(Call(name, (unknown, *multipliers)), make_sum([*get_terms(objective.formula), *penalties]))
    factors = format_list([make_product([*prefix, multiplier]) for multiplier in multipliers])
    noun = "multipliers" if multipliers[1:] else "multiplier"
    derivation.add_step(lagrangian, Prose(t"With the {noun} {factors}, the Lagrangian is"))
    derivative = equation(
        Derivative(name, (unknown,)), expander.terms_to_node([*gradient, *scale_terms(multiplier_terms, -scale)])
    )
    derivation.verify_statement(derivative, [lagrangian])
    derivation.add_step(
        derivative.with_link("=", sympy_to_ast(0)), "Differentiate term by term, and set the result to zero:"
    )
    for multiplier, slack in zip(multipliers, slacks, strict=True):
        restriction = equation(Derivative(name, (multiplier,)), -make_product([*prefix, *get_factors(slack)]))
        derivation.verify_statement(restriction, [lagrangian])
        derivation.add_step(restriction.with_link("=", sympy_to_ast(0)))
    return multiplier_terms, equation(derivative.last.substitute_nodes(dict(objective.estimates)), sympy_to_ast(0))


def _define_unconstrained(
    derivation: MinimizeDerivation,
    expander: MatrixExpander,
    inverse: list[MatrixTerm],
    target: list[MatrixTerm],
    reason: Prose,
) -> list[Name]:
    """Define the unconstrained minimizer and return its name in a list, which is empty for the zero vector."""
    if not target:
        return []
    (name,) = derivation.objective.name_unconstrained_estimates().values()
    derivation.vectors.append(name)
    derivation.add_definitions(
        {name: expander.terms_to_node(multiply_terms(inverse, target))},
        Prose(t"{reason} Without the constraints, that gives"),
    )
    return [name]


def _solve_vector_multiplier(
    derivation: MinimizeDerivation,
    expander: MatrixExpander,
    constraint: _LinearConstraint,
    multiplier: Name,
    inverse: list[MatrixTerm],
    unconstrained_terms: list[MatrixTerm],
) -> None:
    gram = multiply_terms(constraint.coefficient, inverse, _transpose_terms(expander, constraint.coefficient))
    residual = [*constraint.right, *scale_terms(multiply_terms(constraint.coefficient, unconstrained_terms), -sp.S.One)]
    derivation.add_step(
        equation(multiply_unknown(expander, gram, multiplier), expander.terms_to_node(residual)),
        "Put this into the constraint:",
    )
    gram_inverse, reason = invert_terms(derivation, expander, gram, RequiredProperty.INVERTIBLE)
    derivation.state_estimate(equation(multiplier, multiply_inverse(expander, gram_inverse, residual)), reason)


def _solve_scalar_multipliers(
    derivation: MinimizeDerivation,
    expander: MatrixExpander,
    constraints: list[_LinearConstraint],
    multipliers: list[Name],
    inverse: list[MatrixTerm],
    unconstrained_terms: list[MatrixTerm],
) -> None:
    converter = ScalarConverter(derivation.positive, multipliers)

    def convert_terms(terms: list[MatrixTerm]) -> sp.Expr:
        return sp.Add(
            *(scalar * (converter.make_opaque_symbol(make_product([*word])) if word else 1) for scalar, word in terms)
        )

    def compute_gram_entry(row: int, column: int) -> sp.Expr:
        first, second = (constraints[index].coefficient for index in sorted((row, column)))
        return convert_terms(multiply_terms(first, inverse, _transpose_terms(expander, second)))

    gram = sp.Matrix(len(constraints), len(constraints), compute_gram_entry)
    if sp.expand(compute_determinant(gram)) == 0:
        raise WorkingsError("One constraint repeats or contradicts the others. Remove it.")
    residuals = [
        convert_terms(x.right) - convert_terms(multiply_terms(x.coefficient, unconstrained_terms)) for x in constraints
    ]
    system = NormalEquations([name.symbol for name in multipliers], gram, sp.Matrix(residuals))
    noun = "constraints" if constraints[1:] else "constraint"
    derivation.add_step(StatementList(tuple(system.write_equations(converter))), f"Put this into the {noun}:")
    derivation.multipliers += multipliers
    solve_normal_equations(derivation, converter, system)
