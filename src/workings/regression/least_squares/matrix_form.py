"""Least squares in matrices: expand the objective, differentiate, solve the normal equations, test the Hessian."""

import sympy as sp

from workings.algebra.verify import verify
from workings.answer import Prose
from workings.answer.steps import format_list
from workings.errors import WorkingsError
from workings.notation.text import text
from workings.regression.least_squares.arguments import choose_unused_letter, find_sums, has_any_name
from workings.regression.least_squares.block_elimination import BlockSystem, solve_block_system
from workings.regression.least_squares.definitions import fold_sign
from workings.regression.least_squares.derivation import MinimizeDerivation, RequiredProperty
from workings.regression.least_squares.matrix_terms import MatrixExpander, MatrixTerm, collect_terms, scale_terms
from workings.regression.least_squares.objective import (
    QuadraticObjective,
    make_no_minimum_error,
    make_not_quadratic_error,
)
from workings.syntax import (
    Add,
    Call,
    Chain,
    Derivative,
    Name,
    Node,
    Power,
    StatementList,
    Transpose,
    equation,
    find_names,
    make_sum,
    strip_brackets,
    sympy_to_ast,
)


def expand_quadratic(derivation: MinimizeDerivation) -> tuple[MatrixExpander, list[MatrixTerm], bool]:
    """Return the expander, the terms of the objective, and whether each term of degree 2 is a weighted square."""
    objective = derivation.objective
    if find_sums(objective.formula):
        raise WorkingsError(
            "An unknown vector cannot stand inside a sum. Stack the observations as the rows of X, and write "
            "(y - Xb)′(y - Xb), or list the unknowns one by one."
        )
    terms = MatrixExpander(objective.matrices).expand_node(objective.formula)
    squares = [term for term in terms if term.scalar != 0 and _compute_degree(objective, term) == 2]
    is_convex = _require_convexity(derivation, squares)
    expander = MatrixExpander({*objective.matrices, *derivation.vectors}, derivation.symmetric)
    return expander, _expand_objective(derivation, expander), is_convex


def minimize_over_vectors(derivation: MinimizeDerivation) -> None:
    objective = derivation.objective
    expander, terms, is_convex = expand_quadratic(derivation)
    # Vectors are substituted first, so that what remains for a scalar is an equation in numbers.
    in_order = sorted(objective.unknowns, key=lambda unknown: unknown not in objective.matrices)
    gradients = {unknown: differentiate_terms(expander, terms, unknown) for unknown in in_order}
    _cite_rules(derivation)
    conditions: list[Chain] = []
    for unknown, gradient in gradients.items():
        derivative = equation(Derivative(objective.name, (unknown,)), expander.terms_to_node(gradient))
        reason = "" if conditions else "Differentiate term by term, and set the result to zero:"
        conditions.append(derivation.add_first_order_condition(derivative, reason))
    system = _build_normal_equations(objective, expander, gradients)
    reason = Prose(t"At the solution {format_list([*objective.estimates.values()])}, this gives the normal equations:")
    derivation.add_deductions(system.write_equations(expander), conditions, [], reason)
    solve_block_system(
        derivation, expander, system, RequiredProperty.INVERTIBLE if is_convex else RequiredProperty.POSITIVE_DEFINITE
    )
    _add_second_order_condition(derivation, expander, gradients, is_convex)


def _compute_degree(objective: QuadraticObjective, term: MatrixTerm) -> int:
    """Return the degree of `term` in the unknowns, which may occur only at the ends of its word."""
    scalars = [unknown.symbol for unknown in objective.unknowns]
    outer_degree = sum(letter in objective.unknowns for letter in term.word[-1:])
    outer_degree += sum(isinstance(letter, Transpose) and letter.body in objective.unknowns for letter in term.word[:1])
    polynomial = term.scalar.as_poly(*scalars)
    inner_degree = sum(has_any_name(letter, objective.unknowns) for letter in term.word) - outer_degree
    if inner_degree or polynomial is None or outer_degree + polynomial.total_degree() > 2:
        raise make_not_quadratic_error(objective)
    return int(outer_degree + polynomial.total_degree())


def _require_convexity(derivation: MinimizeDerivation, squares: list[MatrixTerm]) -> bool:
    """Record the preconditions that make each term of `squares` a weighted square, and return whether all are."""
    objective = derivation.objective
    positive_nodes = [*objective.find_positive_nodes(), *derivation.positive]
    assumed = {node.symbol: sp.Dummy(positive=True) for node in positive_nodes if isinstance(node, Name)}
    assumed |= {node.symbol: sp.Dummy(nonpositive=True) for node in derivation.nonpositive if isinstance(node, Name)}
    expander = MatrixExpander(objective.matrices, derivation.symmetric)
    preconditions, signs = [], []
    for scalar, word in squares:
        if len({name for name in find_names(*word) if name in objective.unknowns}) != 1 or word[0] != Transpose(
            word[-1]
        ):
            continue
        middle = word[len(word) // 2]
        weight = middle.base if isinstance(middle, Power) else middle
        if len(word) % 2 and isinstance(weight, Name) and weight.is_capital and weight not in derivation.symmetric:
            derivation.symmetric.append(weight)
            preconditions.append(derivation.add_precondition(weight, RequiredProperty.POSITIVE_SEMIDEFINITE))
        symbolic_factor = scalar.as_coeff_Mul()[1]
        real = {symbol: sp.Dummy(real=True, zero=False) for symbol in symbolic_factor.free_symbols}
        signed = symbolic_factor.xreplace(real | assumed)
        if not signed.is_positive and not signed.is_nonpositive:
            preconditions.append(
                derivation.add_precondition(sympy_to_ast(symbolic_factor), RequiredProperty.NONNEGATIVE)
            )
        # The inverse of a sum of matrices can be symmetric and yet indefinite.
        is_square = expander.transpose_word(word) == word and not (
            len(word) % 2 and isinstance(strip_brackets(weight), Add)
        )
        signs.append(is_square and (-1 if scalar.could_extract_minus_sign() != bool(signed.is_nonpositive) else 1))
    if all(sign == -1 for sign in signs):
        raise make_no_minimum_error("it does not curve upwards")
    if preconditions:
        derivation.add_step(Prose(t"Assume that {format_list(list(dict.fromkeys(preconditions)))}."))
    return len(objective.unknowns) == 1 and len(signs) == len(squares) and all(sign == 1 for sign in signs)


def _expand_objective(derivation: MinimizeDerivation, expander: MatrixExpander) -> list[MatrixTerm]:
    objective = derivation.objective

    def get_sort_key(word: tuple[Node, ...]) -> tuple[int, str]:
        starts = [word[:1] == (Transpose(unknown),) for unknown in objective.unknowns]
        return [*starts, True].index(True), "".join(map(text, word))

    terms = expander.expand_node(objective.formula)
    merged = collect_terms(
        MatrixTerm(scalar, min(word, expander.transpose_word(word), key=get_sort_key)) for scalar, word in terms
    )
    chain = equation(Call(objective.name, objective.unknowns), write_terms(expander, terms))
    transposed_word = next(
        (
            word
            for _, word in terms
            if word not in {term.word for term in merged}
            and any(expander.transpose_word(word) == kept for _, kept in merged)
        ),
        None,
    )
    reason = "Multiply out." if len(terms) > 1 and chain.last != objective.formula else ""
    if transposed_word:
        transpose_identity = equation(
            expander.terms_to_node([MatrixTerm(sp.S.One, transposed_word)]),
            expander.terms_to_node([MatrixTerm(sp.S.One, expander.transpose_word(transposed_word))]),
        )
        derivation.verify_statement(transpose_identity, [objective.definition])
        merging = ", and the cross terms merge" if len(merged) < len(terms) else ""
        reason = Prose(t"{reason} A scalar equals its own transpose, so {transpose_identity}{merging}:")
    if reason:
        derivation.add_deduction(chain.with_equality(write_terms(expander, merged)), [objective.definition], reason)
    return merged


def write_terms(expander: MatrixExpander, terms: list[MatrixTerm]) -> Node:
    return make_sum(
        [expander.terms_to_node([term]) if term.word else fold_sign(sympy_to_ast(term.scalar)) for term in terms]
    )


def differentiate_terms(expander: MatrixExpander, terms: list[MatrixTerm], unknown: Name) -> list[MatrixTerm]:
    derivative_terms = []
    for scalar, word in terms:
        if unknown not in expander.matrices:
            # A word that starts with an unknown is transposed, so that the unknown is the last factor.
            derivative_terms.append(MatrixTerm(scalar.diff(unknown.symbol), expander.transpose_word(word)))
        for side in (word, expander.transpose_word(word)):
            derivative_terms += [MatrixTerm(scalar, side[1:])] if side[:1] == (Transpose(unknown),) else []
    return collect_terms(derivative_terms)


def _cite_rules(derivation: MinimizeDerivation) -> None:
    b = next(unknown for unknown in derivation.objective.unknowns if unknown in derivation.objective.matrices)
    used_names = derivation.used_names
    c, a = (
        Name(choose_unused_letter("cavd", used_names), bold=b.bold),
        Name(choose_unused_letter("AMC", used_names), bold=b.bold),
    )
    linear = equation(Derivative(Transpose(b) * c, (b,)), c)
    quadratic = equation(Derivative(Transpose(b) * a * b, (b,)), (a + Transpose(a)) * b)
    verify(StatementList((linear, quadratic)), matrices=[a, b, c])
    derivation.add_step(
        StatementList((linear, quadratic)), "Two rules of matrix calculus apply, for a linear and a quadratic form:"
    )
    derivation.add_step(Prose(t"For a symmetric matrix the second is {2 * a * b}."))


def _build_normal_equations(
    objective: QuadraticObjective, expander: MatrixExpander, gradients: dict[Name, list[MatrixTerm]]
) -> BlockSystem:
    """Return each gradient as A b - c, divided by the numeric factor of the first term of A."""
    left, right = [], []
    for unknown, gradient in gradients.items():
        diagonal_block = find_coefficient(expander, gradient, unknown)
        if not diagonal_block:
            raise make_no_minimum_error(f"it does not curve upwards in {text(unknown)}")
        first = diagonal_block[0].scalar
        gradient = scale_terms(gradient, 1 / abs(first.as_coeff_Mul()[0]))
        left.append([find_coefficient(expander, gradient, other) for other in gradients])
        constant = [
            t for t in gradient if not any(find_coefficient(expander, [t], other) for other in objective.unknowns)
        ]
        right.append(scale_terms(constant, sp.S.NegativeOne))
    return BlockSystem([objective.estimates[unknown] for unknown in gradients], left, right)


def find_coefficient(expander: MatrixExpander, terms: list[MatrixTerm], unknown: Name) -> list[MatrixTerm]:
    if unknown in expander.matrices:
        return [MatrixTerm(scalar, word[:-1]) for scalar, word in terms if word[-1:] == (unknown,)]
    return collect_terms(MatrixTerm(scalar.diff(unknown.symbol), word) for scalar, word in terms)


def _add_second_order_condition(
    derivation: MinimizeDerivation, expander: MatrixExpander, gradients: dict[Name, list[MatrixTerm]], is_convex: bool
) -> None:
    objective = derivation.objective
    if len(gradients) > 1:
        derivation.add_step(
            "The matrices that we inverted are the block pivots of the Hessian, up to positive factors. "
            "They are positive definite, so the solution is the only minimum."
        )
        return
    ((b, gradient),) = gradients.items()
    hessian = equation(
        Derivative(objective.name, (b, Transpose(b))), expander.terms_to_node(find_coefficient(expander, gradient, b))
    )
    derivation.add_deduction(hessian, [objective.definition], "The Hessian is")
    explanation = (
        "Its quadratic form is a sum of squares, so it is never negative, and the matrix is invertible. So it is"
        if is_convex
        else "It is"
    )
    derivation.add_step(f"{explanation} positive definite, and the solution is the only minimum.")
