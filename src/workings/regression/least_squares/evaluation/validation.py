"""Validation of the values before a solution is evaluated, and of the estimates after."""

import sympy as sp

from workings.algebra.semantics.shapes import is_identity
from workings.algebra.verify import NotProvedError
from workings.errors import WorkingsError
from workings.exact.balls import compute_sign
from workings.notation.text import text
from workings.regression.least_squares.arguments import has_any_name
from workings.regression.least_squares.derivation import MinimizeDerivation, Precondition
from workings.regression.least_squares.evaluation.matrix_evaluator import MatrixEvaluator
from workings.regression.least_squares.evaluation.sample_evaluator import SampleEvaluator
from workings.regression.least_squares.objective import QuadraticObjective, make_violation_error
from workings.regression.least_squares.quadratic_program import is_positive_definite
from workings.regression.least_squares.relations import ALLOWED_SIGNS, get_operator, subtract_sides
from workings.regression.least_squares.shapes import is_ones
from workings.syntax import Apply, Chain, Div, Node, Power, find_names, is_readable, make_relation, sympy_to_ast


def validate_assumptions(derivation: MinimizeDerivation, sample: SampleEvaluator) -> None:
    """Test every assumption on `sample`, except the definition of a series or matrix that has no values."""
    objective = derivation.original
    required = find_names(derivation.defined.problem)
    omitted = [
        name
        for name in find_names(*objective.assumptions)
        if name not in (*required, *sample.input_names, *objective.indices)
        and (objective.is_observed(name) or (name in objective.matrices and not (is_ones(name) or is_identity(name))))
    ]
    for relation in dict.fromkeys((*objective.assumptions, *derivation.defined.assumptions)):
        if not has_any_name(relation, omitted):
            _validate_relation(sample, relation, is_assumed=True)


def validate_defined(objective: QuadraticObjective, sample: SampleEvaluator) -> None:
    """Raise WorkingsError if a quotient, root or logarithm of constants has no real value on `sample`."""
    for node in objective.problem.walk_tree():
        match node:
            case Div(_, denominator):
                constant = 1 / denominator
            case Power() | Apply():
                constant = node
            case _:
                continue
        if not has_any_name(constant, [*objective.unknowns, *objective.matrices]) and not objective.find_observations(
            constant
        ):
            value = sample.evaluate_node(constant)
            if value.has(sp.nan, sp.zoo) or (value.is_number and value.is_extended_real is False):
                raise WorkingsError(f"{text(constant)} is not defined with these values. Correct them.")


def validate_precondition(sample: SampleEvaluator, precondition: Precondition) -> None:
    if precondition.operator:
        _validate_relation(
            sample, make_relation(precondition.subject, precondition.operator, sympy_to_ast(0)), is_assumed=False
        )
    elif isinstance(sample, MatrixEvaluator) and (
        violation := sample.find_violation(precondition.subject, precondition.required_property)
    ):
        raise WorkingsError(
            f"The solution needs {text(precondition.subject)} to be {precondition.required_property}, but {violation}."
        )


def validate_solution(derivation: MinimizeDerivation, sample: SampleEvaluator, normal_equations: list[Chain]) -> None:
    """Test the invariant that the estimates satisfy the constraints and `normal_equations`."""
    estimates: dict[Node, Node] = dict(derivation.original.estimates.items())
    for relation in (*derivation.defined.constraints, *normal_equations):
        operator = get_operator(relation)
        difference = subtract_sides(relation)
        value = sample.evaluate_node(
            difference if relation in normal_equations else difference.substitute_nodes(estimates)
        )
        for entry in value if value.is_Matrix else [value]:
            # Testing an irrational difference for 0 is expensive, and the derivation has verified the equality.
            is_decidable = entry.is_Rational or (entry.is_number and operator in "<>≠")
            if is_decidable and compute_sign(entry) not in ALLOWED_SIGNS[operator]:
                if operator in "<>≠":
                    raise make_violation_error(relation)
                raise NotProvedError(f"The estimates fail {text(relation)}, so they are withheld.")


def _validate_relation(sample: SampleEvaluator, relation: Chain, is_assumed: bool) -> None:
    """Raise WorkingsError if `relation` is false on `sample`. A relation that still has a symbol is accepted."""
    prefix = "You assumed" if is_assumed else "The solution needs"
    difference, allowed = subtract_sides(relation), ALLOWED_SIGNS[get_operator(relation)]
    if summation := sample.find_summation(difference):
        for row, value in enumerate(sample.evaluate_rows(difference, summation), 1):
            if not value.free_symbols and compute_sign(value) not in allowed:
                raise WorkingsError(f"{prefix} {text(relation)}, which fails for observation {row}. Correct the data.")
        return
    value = sample.evaluate_node(difference)
    if value.is_Matrix:
        if not value.free_symbols and not _is_matrix_relation_true(value, get_operator(relation)):
            raise WorkingsError(f"{prefix} {text(relation)}, which fails with these data. Correct them.")
    elif not value.free_symbols and compute_sign(value) not in allowed:
        left = sample.evaluate_node(relation.first)
        observation = f"it is {text(sympy_to_ast(left))}" if is_readable(left) else "that fails"
        cause = (
            " A regressor is constant, or a linear combination of the others: remove it."
            if not is_assumed and left == 0 and sample.columns and 0 not in allowed and -1 not in allowed
            else " Correct them."
        )
        raise WorkingsError(f"{prefix} {text(relation)}, but with these data {observation}.{cause}")


def _is_matrix_relation_true(difference: sp.Matrix, operator: str) -> bool:
    """Compare `difference` with 0: by definiteness if it is symmetric, and otherwise entry by entry."""
    if operator in "=≠":
        return all(compute_sign(entry) == 0 for entry in difference) == (operator == "=")
    if difference.is_symmetric():
        return is_positive_definite(difference if operator in ">≥" else -difference, allow_singular=operator in "≤≥")
    return all(compute_sign(entry) in ALLOWED_SIGNS[operator] for entry in difference)
