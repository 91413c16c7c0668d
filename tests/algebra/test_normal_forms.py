"""Normal forms, tested without the parser or the prover.

The reference is a direct evaluation in fractions: sums by loops, expectations over a finite sample space, derivatives
by dual numbers, and matrix words by SymPy's matrices.
"""

import math
import operator
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

import pytest
import sympy as sp
from hypothesis import assume, given
from hypothesis import strategies as st

from workings.algebra.budget import UndecidedError, limit_operations
from workings.algebra.normal.atoms import (
    AggregateAtom,
    ExpectationAtom,
    FunctionAtom,
    GroupAtom,
    InverseAtom,
    TraceAtom,
    TransposeAtom,
    VariableAtom,
    VariableKind,
)
from workings.algebra.normal.derivatives import compute_derivative
from workings.algebra.normal.factoring import cancel_common_factors, compute_numerator
from workings.algebra.normal.forms import ONE, ZERO, make_constant
from workings.algebra.normal.matrices import invert_matrix, make_determinant, make_trace, simplify_words, transpose_form
from workings.algebra.normal.powers import (
    make_absolute_value,
    make_exp,
    make_factorial,
    make_log,
    make_power,
    make_rational_power,
    make_reciprocal,
)
from workings.algebra.normal.rewriting import (
    make_aggregate,
    make_covariance,
    make_expectation,
    make_fresh_index,
    substitute_atoms,
)
from workings.syntax import Name


def make_variable(letter, *indices, **properties):
    name = Name(letter, ("·",) * len(indices))
    return VariableAtom(name, VariableKind(**properties), *indices).form


x, y = map(make_variable, "xy")
p = make_variable("p", positive=True)
n = make_variable("n", positive=True, integer=True)
U, V = (make_variable(letter, random=True) for letter in "UV")
A, B = (make_variable(letter, shape=("k", "k")) for letter in "AB")
S = make_variable("S", shape=("k", "k"), symmetric=True)
X = make_variable("X", shape=("n", "k"))
b = make_variable("b", shape=("k", "1"))
TWO = make_constant(2)


def make_sum(make_term):
    """Return the sum of `make_term(index)` from 1 to n."""
    index = make_fresh_index()
    return make_aggregate(make_term(index.form), index, ONE, n)


def make_observation(index):
    return make_variable("z", index)


def make_sqrt(form):
    return make_rational_power(form, Fraction(1, 2))


def multiply_matrices(*forms):
    return simplify_words(reduce(operator.mul, forms))


OBSERVATION_SUM = make_sum(make_observation)
GRAM = multiply_matrices(transpose_form(X), X)
PROJECTION = multiply_matrices(X, invert_matrix(GRAM), transpose_form(X))
QUADRATIC_FORM = multiply_matrices(transpose_form(b), A, b)

EQUAL_FORMS = {
    "difference of squares": ((x + y) * (x - y), x**2 - y**2),
    "common factor": (cancel_common_factors((x**2 - y**2) * make_reciprocal(x - y)), x + y),
    "sign of a denominator": (make_reciprocal(x - y), -make_reciprocal(y - x)),
    "root of an integer": (make_sqrt(make_constant(8)), TWO * make_sqrt(TWO)),
    "root of a square": (make_sqrt(x**2), make_absolute_value(x)),
    "root of a positive square": (make_sqrt(p**2), p),
    "square of a root": (make_sqrt(x + y) ** 2, x + y),
    "symbolic exponents": (make_power(p, x) * make_power(p, y), make_power(p, x + y)),
    "logarithm of a product": (make_log(p**2 * make_exp(x)), TWO * make_log(p) + x),
    "factorial": (make_factorial(n + ONE), (n + ONE) * make_factorial(n)),
    "bound index": (make_sum(make_observation), OBSERVATION_SUM),
    "linear sum": (make_sum(lambda i: x * make_observation(i) + y), x * OBSERVATION_SUM + n * y),
    "double sum": (
        make_sum(lambda i: make_sum(lambda j: make_observation(i) * make_observation(j))),
        OBSERVATION_SUM**2,
    ),
    "linear expectation": (make_expectation(x * U + y), x * make_expectation(U) + y),
    "iterated expectation": (make_expectation(V * make_expectation(U, V.atoms)), make_expectation(U * V)),
    "scaled variance": (make_covariance(x * U + y, x * U + y), x**2 * make_covariance(U, U)),
    "chain rule": (compute_derivative(make_exp(x**2), x.atom), TWO * x * make_exp(x**2)),
    "derivative of a logarithm": (compute_derivative(make_log(x + y), x.atom), make_reciprocal(x + y)),
    "gradient": (compute_derivative(QUADRATIC_FORM, b.atom), (A + transpose_form(A)) * b),
    "transposed product": (transpose_form(A * S), S * transpose_form(A)),
    "inverted product": (invert_matrix(A * B), invert_matrix(B) * invert_matrix(A)),
    "left inverse of a sum": (multiply_matrices(invert_matrix(A + B), A + B), ONE),
    "right inverse of a sum": (multiply_matrices(A + B, invert_matrix(A + B)), ONE),
    "idempotent projection": (multiply_matrices(PROJECTION, PROJECTION), PROJECTION),
    "trace of a projection": (make_trace(PROJECTION, "n"), make_variable("k")),
    "cyclic trace": (make_trace(A * B * S, "k"), make_trace(S * A * B, "k")),
    "determinant": (make_determinant(A * invert_matrix(B)) * make_determinant(B), make_determinant(A)),
}
UNEQUAL_FORMS = {
    "root of a square": (make_sqrt(x**2), x),
    "root of a sum": (make_sqrt(x + y), make_sqrt(x) + make_sqrt(y)),
    "logarithm of a sum": (make_log(x + y), make_log(x) + make_log(y)),
    "subscripts": (make_observation(ONE), make_observation(TWO)),
    "sum of squares": (make_sum(lambda i: make_observation(i) ** 2), OBSERVATION_SUM**2),
    "expectation of a product": (make_expectation(U * V), make_expectation(U) * make_expectation(V)),
    "expectation of a reciprocal": (make_expectation(make_reciprocal(U)), make_reciprocal(make_expectation(U))),
    "conditional expectation": (make_expectation(U, V.atoms), make_expectation(U)),
    "matrix order": (A * B, B * A),
    "asymmetric matrix": (transpose_form(A), A),
    "noncyclic trace": (make_trace(A * B * S, "k"), make_trace(B * A * S, "k")),
    "rectangular inverse": (PROJECTION, ONE),
}
UNDEFINED_OPERATIONS = {
    "divides by 0": lambda: make_reciprocal(x - x),
    "logarithm of 0": lambda: make_log(ZERO),
    "root or a logarithm of a negative": lambda: make_sqrt(-p),
    "factorial of a negative": lambda: make_factorial(-ONE),
    "power exceeds": lambda: make_rational_power(TWO, 10**9),
    "operation limit": lambda: (x + y + p) ** 1000,
}


@pytest.mark.parametrize(("left", "right"), EQUAL_FORMS.values(), ids=EQUAL_FORMS)
def test_equal_formulas_have_equal_forms(left, right):
    assert (left, hash(left)) == (right, hash(right))


@pytest.mark.parametrize(("left", "right"), UNEQUAL_FORMS.values(), ids=UNEQUAL_FORMS)
def test_unequal_formulas_have_unequal_forms(left, right):
    assert compute_numerator(left - right) != ZERO


@pytest.mark.parametrize(("message", "compute"), UNDEFINED_OPERATIONS.items(), ids=UNDEFINED_OPERATIONS)
def test_undefined_or_oversized_operation_is_undecided(message, compute):
    with pytest.raises(UndecidedError, match=message), limit_operations():
        compute()


# --- Formulas as trees: a leaf is an integer or a letter, and a branch is (operation, *operands) ---

RING_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul}
VALUES = {"x": Fraction(-7, 3), "y": Fraction(11, 5), "p": Fraction(13, 7), "n": Fraction(3)}
OBSERVATIONS = {1: Fraction(5, 11), 2: Fraction(-17, 2), 3: Fraction(19, 13)}


class Outcome(NamedTuple):
    probability: Fraction
    values: dict[str, Fraction]


OUTCOMES = [
    Outcome(Fraction(weight, 11), {"U": Fraction(u, 17), "V": Fraction(v, 19)})
    for weight, u, v in [(1, 23, 29), (2, -31, 29), (3, 37, -41), (5, 43, -41)]
]


def generate_trees(leaves, unary_operations="", exponents=(), depth=3):
    """Return a strategy for trees of at most `depth` levels of operations."""
    leaf = st.sampled_from(leaves)
    if not depth:
        return leaf
    operand = generate_trees(leaves, unary_operations, exponents, depth - 1)
    branches = [st.tuples(st.sampled_from("*+-"), operand, operand)]
    if unary_operations:
        branches.append(st.tuples(st.sampled_from(unary_operations.split()), operand))
    if exponents:
        branches.append(st.tuples(st.just("^"), operand, st.sampled_from(exponents)))
    return st.one_of(leaf, *branches) if depth == 1 else st.one_of(branches)


def tree_to_form(tree, index=ONE):
    """Normalize `tree`. The leaf "z" is the observation at the innermost `index`."""
    match tree:
        case int():
            return make_constant(tree)
        case "z":
            return make_observation(index)
        case str():
            return {"x": x, "y": y, "p": p, "U": U, "V": V, "A": A, "B": B, "S": S}[tree]
        case "^", base, exponent:
            return make_rational_power(tree_to_form(base, index), exponent)
        case "sum", body:
            return make_sum(lambda inner_index: tree_to_form(body, inner_index))
        case operation, left, right:
            return simplify_words(RING_OPERATIONS[operation](tree_to_form(left, index), tree_to_form(right, index)))
        case operation, operand:
            return {
                "abs": make_absolute_value,
                "norm": lambda form: make_sqrt(form**2),
                "E": make_expectation,
                "E|V": lambda form: make_expectation(form, V.atoms),
                "transpose": transpose_form,
                "inverse": invert_matrix,
                "trace": lambda form: make_trace(form, "k"),
            }[operation](tree_to_form(operand, index))


def compute_mean(evaluate, outcome, given_letters):
    """Return the mean of `evaluate` over the outcomes that agree with `outcome` on `given_letters`."""
    event = [other for other in OUTCOMES if all(other.values[key] == outcome.values[key] for key in given_letters)]
    return sum(other.probability * evaluate(other) for other in event) / sum(other.probability for other in event)


def evaluate_tree(tree, outcome=OUTCOMES[0], index=1):
    match tree:
        case int():
            return Fraction(tree)
        case "z":
            return OBSERVATIONS[index]
        case str():
            return (VALUES | outcome.values)[tree]
        case "^", base, exponent:
            return evaluate_tree(base, outcome, index) ** exponent
        case "sum", body:
            return sum(evaluate_tree(body, outcome, inner_index) for inner_index in OBSERVATIONS)
        case "abs" | "norm", operand:
            return abs(evaluate_tree(operand, outcome, index))
        case ("E" | "E|V") as operation, operand:
            return compute_mean(lambda other: evaluate_tree(operand, other, index), outcome, operation[2:])
        case operation, left, right:
            return RING_OPERATIONS[operation](evaluate_tree(left, outcome, index), evaluate_tree(right, outcome, index))


def evaluate_form(form, outcome=OUTCOMES[0], values=VALUES):
    return sum(
        Fraction(str(coefficient))
        * math.prod(evaluate_atom(atom, outcome, values) ** exponent for atom, exponent in term.powers)
        for term, coefficient in form
    )


def evaluate_atom(atom, outcome, values):
    match atom:
        case VariableAtom(parts=(index,)):
            return OBSERVATIONS[evaluate_form(index, outcome, values)]
        case VariableAtom():
            return (values | outcome.values)[atom.name.letter]
        case GroupAtom():
            return evaluate_form(atom.body, outcome, values)
        case FunctionAtom(function="abs"):
            return abs(evaluate_form(atom.parts[0], outcome, values))
        case AggregateAtom():
            letter = atom.bound_index.name.letter
            return sum(evaluate_form(atom.body, outcome, values | {letter: index}) for index in OBSERVATIONS)
        case ExpectationAtom():
            given_letters = [variable.name.letter for variable in atom.given]
            return compute_mean(lambda other: evaluate_form(atom.body, other, values), outcome, given_letters)
    raise AssertionError(f"Unexpected atom {atom}")


def require_value(evaluate, tree):
    """Return `evaluate(tree)`, or discard the example if it divides by 0."""
    try:
        return evaluate(tree)
    except ZeroDivisionError:
        assume(False)


POLYNOMIALS = generate_trees(["x", "y", "p", 2, -1], depth=2)
RATIONAL_FUNCTIONS = generate_trees(["x", "y", 3], exponents=(-1, 2, -2))
RING_ELEMENTS = generate_trees(["x", "A", "B", 2], depth=2).map(tree_to_form)


@given(RING_ELEMENTS, RING_ELEMENTS, RING_ELEMENTS)
def test_forms_obey_the_ring_laws(first, second, third):
    assert first + second == second + first
    assert (first + second) + third == first + (second + third)
    assert (first * second) * third == first * (second * third)
    assert first * (second + third) == first * second + first * third
    assert (second + third) * first == second * first + third * first
    assert (first + ZERO, first * ONE, first * ZERO, first - first) == (first, first, ZERO, ZERO)


@given(POLYNOMIALS.map(tree_to_form), POLYNOMIALS.map(tree_to_form))
def test_scalars_commute_and_common_factors_cancel(first, second):
    assert first * second == second * first
    assume(second)
    assert cancel_common_factors(first * second * make_reciprocal(second)) == first


@given(POLYNOMIALS, POLYNOMIALS)
def test_polynomial_forms_are_equal_exactly_when_sympy_expands_them_equally(left, right):
    def tree_to_sympy(tree):
        if isinstance(tree, tuple):
            return RING_OPERATIONS[tree[0]](*map(tree_to_sympy, tree[1:]))
        return sp.Symbol(tree) if isinstance(tree, str) else sp.Integer(tree)

    difference = tree_to_sympy(("-", left, right))
    terms = sp.Poly(difference, *sp.symbols("x y p")).as_dict()
    assert (tree_to_form(left) == tree_to_form(right)) == (not terms)
    assert len(tree_to_form(left) - tree_to_form(right)) == len(terms)


SCALAR_TREES = {
    "powers": generate_trees(["x", "y", "p", 2], "abs", (-1, 2, -2, 3, 0)),
    # The operand has no absolute values, so the root of its square simplifies and has a rational value.
    "roots of squares": generate_trees(["x", "y", "p", 2], exponents=(-1, 2), depth=2).map(lambda tree: ("norm", tree)),
    "sums": generate_trees(["z", "x", 2], "sum", (-1, 2)).map(lambda tree: ("sum", tree)),
    "expectations": generate_trees(["U", "V", "x"], "E E|V", (-1, 2)).map(lambda tree: ("E", tree)),
    "mixed": generate_trees(["U", "V", "z"], "E|V sum E abs", (2, -1)),
}


@pytest.mark.parametrize("trees", SCALAR_TREES.values(), ids=SCALAR_TREES)
@given(data=st.data())
def test_form_has_the_value_of_its_formula(trees, data):
    tree = data.draw(trees)
    expected = require_value(evaluate_tree, tree)
    assert evaluate_form(tree_to_form(tree)) == expected


@given(RATIONAL_FUNCTIONS)
def test_substitution_of_numbers_gives_the_value(tree):
    expected = require_value(evaluate_tree, tree)
    numbers = {x.atom: make_constant(VALUES["x"]), y.atom: make_constant(VALUES["y"])}
    assert substitute_atoms(tree_to_form(tree), numbers) == make_constant(expected)


def evaluate_dual_number(tree, index=1):
    """Return the value of `tree` and of its derivative in x."""
    match tree:
        case "^", base, exponent:
            value, slope = evaluate_dual_number(base, index)
            return value**exponent, exponent * value ** (exponent - 1) * slope
        case "sum", body:
            return tuple(map(sum, zip(*(evaluate_dual_number(body, inner) for inner in OBSERVATIONS), strict=True)))
        case operation, left, right:
            (u, du), (v, dv) = evaluate_dual_number(left, index), evaluate_dual_number(right, index)
            return RING_OPERATIONS[operation](u, v), {"+": du + dv, "-": du - dv, "*": du * v + u * dv}[operation]
    return evaluate_tree(tree, index=index), Fraction(tree == "x")


@given(generate_trees(["x", "z", 3], "sum", (-1, 2, 3, -2)))
def test_derivative_agrees_with_dual_numbers(tree):
    _, expected = require_value(evaluate_dual_number, tree)
    assert evaluate_form(compute_derivative(tree_to_form(tree), x.atom)) == expected


# --- Matrix words ---

IDENTITY = sp.eye(2)
MATRICES = {
    "A": sp.Matrix([[2, 7], [-3, 5]]),
    "B": sp.Matrix([[-11, 1], [4, 13]]),
    "S": sp.Matrix([[17, -6], [-6, 3]]),
    "x": VALUES["x"] * IDENTITY,
    "k": 2 * IDENTITY,
}


def apply_matrix_operation(operation, matrix):
    """A scalar, such as a trace, is represented by that multiple of the identity."""
    if operation == "inverse":
        (first, second), (third, fourth) = matrix.tolist()
        if not (determinant := first * fourth - second * third):
            raise ZeroDivisionError
        return sp.Matrix([[fourth, -second], [-third, first]]) / determinant
    return matrix.T if operation == "transpose" else matrix.trace() * IDENTITY


def evaluate_matrix_tree(tree):
    match tree:
        case operation, operand:
            return apply_matrix_operation(operation, evaluate_matrix_tree(operand))
        case operation, left, right:
            return RING_OPERATIONS[operation](evaluate_matrix_tree(left), evaluate_matrix_tree(right))
    return MATRICES[tree]


def evaluate_matrix_form(form):
    total = sp.zeros(2)
    for term, coefficient in form:
        scalar = math.prod(evaluate_matrix_atom(atom)[0] ** exponent for atom, exponent in term.powers)
        start = sp.Rational(str(coefficient)) * scalar * IDENTITY
        total += math.prod(map(evaluate_matrix_atom, term.word), start=start)
    return total


def evaluate_matrix_atom(atom):
    if isinstance(atom, VariableAtom):
        return MATRICES[atom.name.letter]
    operand = evaluate_matrix_form(atom.parts[0])
    if isinstance(atom, GroupAtom):
        return operand
    operations = {InverseAtom: "inverse", TransposeAtom: "transpose", TraceAtom: "trace"}
    return apply_matrix_operation(operations[type(atom)], operand)


MATRIX_TREES = generate_trees(["A", "B", "S", "x"], "inverse transpose trace")


@given(MATRIX_TREES)
def test_matrix_form_has_the_value_of_its_formula(tree):
    expected = require_value(evaluate_matrix_tree, tree)
    assert evaluate_matrix_form(tree_to_form(tree)) == expected


@given(generate_trees(["A", "B", "S", "x"], "inverse transpose", depth=2))
def test_transposition_is_an_involution_that_preserves_the_trace(tree):
    require_value(evaluate_matrix_tree, tree)
    form = tree_to_form(tree)
    assert transpose_form(transpose_form(form)) == form
    assert make_trace(transpose_form(form), "k") == make_trace(form, "k")
