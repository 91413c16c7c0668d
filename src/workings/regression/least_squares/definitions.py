"""Assumptions that define a constant or a series, such as c = 3 or w_i = 1/X_i, substituted into the problem."""

from collections.abc import Mapping
from dataclasses import replace
from typing import cast

import sympy as sp

from workings.algebra.semantics.shapes import is_identity
from workings.errors import WorkingsError
from workings.exact.balls import compute_sign
from workings.notation.text import text
from workings.regression.least_squares.arguments import find_sums, has_any_name, validate_expansion_degree
from workings.regression.least_squares.objective import QuadraticObjective
from workings.regression.least_squares.relations import ALLOWED_SIGNS, get_operator, subtract_sides
from workings.regression.least_squares.shapes import is_ones
from workings.regression.least_squares.sympy_export import get_mean_name
from workings.syntax import (
    Add,
    Brackets,
    Chain,
    Moment,
    Mul,
    Name,
    Neg,
    Node,
    Number,
    Power,
    StatementList,
    Sum,
    ast_to_sympy,
    equation,
    find_names,
    get_factors,
    make_product,
    make_sum,
    sympy_to_ast,
)


def apply_definitions(objective: QuadraticObjective) -> QuadraticObjective:
    """Substitute the names that the assumptions define, and remove the assumptions that then hold."""
    formula, constraints = objective.formula, objective.constraints
    # Each assumption as stated, and as it stands after the substitutions so far.
    pending = {relation: relation for relation in objective.assumptions}
    while True:
        pending = {
            stated: relation for stated, relation in pending.items() if not _is_constant_relation(relation, stated)
        }
        definitions = ((stated, _find_definition(relation, objective)) for stated, relation in pending.items())
        source, values = next((pair for pair in definitions if pair[1]), (None, {}))
        if source is None:
            return objective.with_formula(formula, constraints=constraints, assumptions=tuple(pending.values()))
        del pending[source]
        formula = substitute_values(formula, values)
        constraints = tuple(substitute_values(relation, values) for relation in constraints)
        pending = {stated: substitute_values(relation, values) for stated, relation in pending.items()}
        validate_expansion_degree(StatementList((formula, *constraints, *pending.values())))


def substitute_values[NodeType: Node](node: NodeType, values: Mapping[Name, Node]) -> NodeType:
    """Substitute `values` in `node`, and fold the resulting 0 + x, 1·x and + -2."""

    def substitute_node(subtree: Node) -> Node:
        if isinstance(subtree, Name):
            return values.get(subtree, subtree)
        return _fold_constants(subtree.map_children(substitute_node)) if has_any_name(subtree, values) else subtree

    return cast(NodeType, substitute_node(node))


def _fold_constants(node: Node) -> Node:
    zero = sympy_to_ast(0)
    match node:
        case Neg(Number(0)) | Power(Number(0), Number(2)) | Sum(Number(0)):
            return zero
        case Brackets((Number() | Name() as body,), "()" | "[]"):
            return body
        case Neg(body) if (magnitude := _find_negated(body)) is not None:
            return magnitude
        case Add(terms):
            return make_sum([fold_sign(term) for term in terms if not _is_number(term, 0)])
        case Mul(factors):
            if any(_is_number(factor, 0) for factor in factors):
                return zero
            unsigned = [operand for factor in factors for operand in get_factors(_find_negated(factor) or factor)]
            ordered = sorted(unsigned, key=lambda factor: not isinstance(factor, Number))
            product = make_product([factor for factor in ordered if not _is_number(factor, 1)])
            return Neg(product) if sum(_find_negated(factor) is not None for factor in factors) % 2 else product
    return node


def _is_number(node: Node, value: int) -> bool:
    return isinstance(node, Number) and node.value == value


def _find_negated(node: Node) -> Node | None:
    """Return x if `node` is -x, and otherwise None."""
    if isinstance(node, Number) and node.value < 0:
        return replace(node, value=-node.value)
    return node.body if isinstance(node, Neg) else None


def fold_sign(term: Node) -> Node:
    """Return a negative number as the negation of its magnitude, and any other `term` unchanged."""
    magnitude = _find_negated(term)
    return term if magnitude is None else Neg(magnitude)


def _is_constant_relation(relation: Chain, stated: Chain) -> bool:
    """Return whether `relation` has no name or moment. Raise WorkingsError about `stated` if it is then false."""
    if any(isinstance(node, Name | Moment) for node in relation.walk_tree()):
        return False
    difference = ast_to_sympy(subtract_sides(relation))
    if not difference.is_real or compute_sign(difference) not in ALLOWED_SIGNS[get_operator(relation)]:
        raise WorkingsError(f"You assumed {text(stated)}, which fails with the other values given. Correct them.")
    return True


def _find_definition(relation: Chain, objective: QuadraticObjective) -> dict[Name, Node]:
    """Return the value that the equation `relation` gives to one name, and to its mean if the name is observed."""
    if get_operator(relation) != "=":
        return {}
    name, value = relation.first, relation.last
    if isinstance(name, Name) and _is_definable(name, value, objective):
        summations = [
            summation for summation in find_sums(objective.formula) if name in summation.walk_tree() and summation.upper
        ]
        means = {
            get_mean_name(name, summation): replace(summation, body=value) / (summation.upper or 1)
            for summation in summations
        }
        return {name: value} | (means if objective.is_observed(name) else {})
    if any(isinstance(node, Sum | Moment) for node in relation.walk_tree()) or has_any_name(
        relation, objective.matrices
    ):
        return {}
    if any(name.accent == "bar" for name in find_names(relation)):
        return {}
    difference = ast_to_sympy(subtract_sides(relation))
    for name in reversed(find_names(relation)):
        slope = difference.diff(name.symbol)
        if slope.is_number and slope != 0:
            value = sympy_to_ast(sp.expand(name.symbol - difference / slope))
            if _is_definable(name, value, objective):
                return _find_definition(equation(name, value), objective)
    return {}


def _is_definable(name: Name, value: Node, objective: QuadraticObjective) -> bool:
    if name in (*objective.sample_sizes, *objective.indices, *find_names(value)) or (
        name.accent == "bar" and objective.indices
    ):
        return False
    if name in objective.matrices:
        return not (is_identity(name) or is_ones(name)) and has_any_name(value, objective.matrices)
    return objective.is_observed(name) or not objective.find_observations(value)
