"""The sorts of formula that the rules for givens tell apart."""

from workings.checker.rounding import lone_number
from workings.syntax import (
    Apply,
    Brackets,
    Call,
    Derivative,
    Div,
    Integral,
    Limit,
    Moment,
    Mul,
    Name,
    Neg,
    Node,
    Number,
    Power,
    Prime,
    Probability,
    Product,
    Sum,
    Transpose,
    find_names,
)


def is_quantity(node: Node) -> bool:
    """Whether the formula is one thing that can be given a value: a moment, a probability, a sum, a mean."""
    if isinstance(node, Apply):
        return node.function in ("mean", "tr", "det", "norm", "rank", "plim")
    return isinstance(node, Moment | Probability | Sum | Call) or (isinstance(node, Name) and node.accent == "bar")


def is_parametric(node: Node) -> bool:
    """Whether the formula is made of numbers and parameters alone."""
    return not any(
        isinstance(part, Product | Integral | Derivative | Limit) or (is_quantity(part) and not isinstance(part, Call))
        for part in node.walk_tree()
    )


def is_literal(node: Node) -> bool:
    """Whether the formula is one number, as data are written: 4, −0.5 or 3/8."""
    if isinstance(node, Neg):
        return is_literal(node.body)
    return bool(lone_number(node)) or (isinstance(node, Div) and all(map(lone_number, node.iter_children())))


def is_monomial(node: Node) -> bool:
    if isinstance(node, Mul | Transpose | Prime | Brackets):
        return all(map(is_monomial, node.iter_children()))
    return is_monomial(node.base) if isinstance(node, Power) else isinstance(node, Name)


def is_zero_or_one(node: Node) -> bool:
    return node in (Number(0), Number(1))


def letters_in(node: Node) -> set[str]:
    return {name.letter for name in find_names(node)}
