"""The accepted notations for a density, its support and its parameters."""

from itertools import pairwise

import sympy as sp

from workings.errors import WorkingsError
from workings.likelihood.model.ranges import is_inequality
from workings.notation.reader import read
from workings.regression.least_squares.arguments import parse_formula
from workings.syntax import (
    Apply,
    Brackets,
    Cases,
    Chain,
    Indicator,
    Name,
    Node,
    Number,
    Power,
    QualifiedStatement,
    StatementList,
    ast_to_sympy,
    get_factors,
    make_product,
    sympy_to_ast,
)


def parse_power(key: object) -> tuple[Name, sp.Integer] | None:
    """The name and the power of a key such as σ²."""
    if isinstance(key, sp.Pow) or (isinstance(key, str) and "^" in key):
        match parse_formula(key, "A parameter"):
            case Power(Name() as name, Number(sp.Integer() as power)) if power > 1:
                return name, power
    return None


def split_support(node: Node) -> tuple[Node, list[Node]]:
    """Split `node` into the formula and its ranges, which follow "for" or are indicators or cases."""
    match node:
        case QualifiedStatement(statement, conditions):
            formula, ranges = split_support(statement)
            return formula, [*ranges, *conditions]
        case StatementList((first, *conditions)):
            return split_support(QualifiedStatement(first, tuple(conditions)))
        case Chain(StatementList((first, subject)), links):
            return split_support(QualifiedStatement(first, (Chain(subject, links),)))
        case Chain(_, (link,)) if link.relation in ("=", ":="):
            return split_support(link.right)
    node = _drop_zero_cases(node)
    indicators = [subnode for subnode in node.walk_tree() if isinstance(subnode, Indicator)]
    if not indicators:
        return node, []
    placeholders: dict[Node, Node] = {
        indicator: Name("indicator", (str(index),)) for index, indicator in enumerate(indicators)
    }
    expression = ast_to_sympy(node.substitute_nodes(placeholders))
    if any((expression / placeholder).has(placeholder) for placeholder in map(ast_to_sympy, placeholders.values())):
        raise WorkingsError("An indicator must be a factor of the whole formula. In an exponent it gives 0^0.")
    return _drop_indicators(node), [indicator.event for indicator in indicators]


def _drop_zero_cases(node: Node) -> Node:
    """Drop the cases that are 0. A single remaining case becomes its formula times an indicator."""
    if not isinstance(node, Cases):
        return node.map_children(_drop_zero_cases)
    match tuple(branch for branch in node.branches if branch[0] != sympy_to_ast(0)):
        case ((body, Node() as event),):
            return body * Indicator(event)
        case kept if len(kept) < len(node.branches) and not all(event for _, event in kept):
            raise WorkingsError("Give a condition for each nonzero case, and use the otherwise case for 0.")
    return Cases(kept)


def _drop_indicators(node: Node) -> Node:
    kept = [factor for factor in get_factors(node) if not isinstance(factor, Indicator)]
    return make_product([factor.map_children(_drop_indicators) for factor in kept])


def expand_beta(node: Node) -> Node:
    """Rewrite B(a, b) in terms of Γ."""
    node = node.map_children(expand_beta)
    factors = get_factors(node)
    for index, pair in enumerate(pairwise(factors)):
        match pair:
            case Name("B" | "Beta", ()), Brackets((a, b)):
                first, second, both = (Apply("Gamma", (argument,)) for argument in (a, b, a + b))
                return make_product([*factors[:index], first * second / both, *factors[index + 2 :]])
    return node


def is_endpoint_pair(support: object) -> bool:
    """Whether the support is given by its two ends, rather than by two conditions."""
    if not isinstance(support, tuple | list) or len(support) != 2:
        return False
    return not any(
        is_inequality(endpoint) or (isinstance(endpoint, str) and isinstance(read(endpoint), Chain))
        for endpoint in support
    )
