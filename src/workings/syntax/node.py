"""The AST base class and the arithmetic nodes. No constructor reorders, cancels or evaluates its operands."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, dataclass_transform

import sympy as sp


class Node:
    """An AST node. Python's arithmetic operators build larger trees: `(x - mean) ** 2 / n`.

    Every subclass is a frozen dataclass whose fields hold nodes, tuples of nodes, or plain values.
    """

    def _get_comparison_key(self) -> tuple[object, ...]:
        """Return the fields that equality and hashing compare, for two nodes of the same type."""
        return tuple(vars(self).values())

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Node)
            and type(self) is type(other)
            and self._get_comparison_key() == other._get_comparison_key()
        )

    def __hash__(self) -> int:
        return hash(self._get_comparison_key())

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, vars(self).values()))})"

    def __add__(self, other: Operand) -> Node:
        return Add((*get_terms(self), *get_terms(_operand_to_node(other))))

    def __radd__(self, other: int) -> Node:
        return _operand_to_node(other) + self

    def __sub__(self, other: Operand) -> Node:
        return Add((*get_terms(self), Neg(_operand_to_node(other))))

    def __rsub__(self, other: int) -> Node:
        return _operand_to_node(other) - self

    def __neg__(self) -> Node:
        return Neg(self)

    def __mul__(self, other: Operand) -> Node:
        return Mul((*get_factors(self), *get_factors(_operand_to_node(other))))

    def __rmul__(self, other: int) -> Node:
        return _operand_to_node(other) * self

    def __truediv__(self, other: Operand) -> Node:
        return Div(self, _operand_to_node(other))

    def __rtruediv__(self, other: int) -> Node:
        return Div(_operand_to_node(other), self)

    def __pow__(self, other: Operand) -> Node:
        return Power(self, _operand_to_node(other))

    def iter_children(self) -> Iterator[Node]:
        return iter(_collect_nodes(vars(self).values(), []))

    def walk_tree(self) -> Iterator[Node]:
        """Yield this node and its descendants in pre-order."""
        stack = [self]
        while stack:
            yield (node := stack.pop())
            stack += reversed([*node.iter_children()])

    def map_children(self, transform: Callable[[Node], Node]) -> Node:
        """Return a copy of this node with `transform` applied to each child."""
        return type(self)(*[_map_field(value, transform) for value in vars(self).values()])

    def substitute_nodes(self, replacements: dict[Any, Node]) -> Node:
        """Return this tree with each subtree that is a key of `replacements` replaced by its value."""
        return (
            replacements[self]
            if self in replacements
            else self.map_children(lambda subtree: subtree.substitute_nodes(replacements))
        )


type Operand = Node | int


@dataclass_transform(frozen_default=True, eq_default=False)
def define_node[T: Node](node_type: type[T]) -> type[T]:
    """Make `node_type` a frozen dataclass that inherits `__eq__` and `__repr__`. Generating them slows the import."""
    return dataclass(frozen=True, eq=False, repr=False)(node_type)


@define_node
class Number(Node):
    """An exact rational. If `places` is set, it prints as a decimal: 2.50 is Number(5/2, places=2)."""

    value: sp.Rational
    places: int | None = None


@define_node
class RoundedNumber(Node):
    """An exact value that prints rounded to `digits` significant digits, or to the style's default if that is None."""

    value: sp.Expr
    digits: int | None = None


@define_node
class Add(Node):
    """An ordered sum. A subtracted term is a `Neg`."""

    terms: tuple[Node, ...]


@define_node
class Neg(Node):
    body: Node


@define_node
class Mul(Node):
    """An ordered product. The order is significant for matrices."""

    factors: tuple[Node, ...]


@define_node
class Div(Node):
    numerator: Node
    denominator: Node


@define_node
class Power(Node):
    """A power. A matrix inverse has the exponent -1."""

    base: Node
    exponent: Node


def find_nodes[T: Node](node_type: type[T], *nodes: Node) -> list[T]:
    """Return the distinct subtrees of `nodes` that are instances of `node_type`, in order of first occurrence."""
    return list(
        dict.fromkeys(subtree for node in nodes for subtree in node.walk_tree() if isinstance(subtree, node_type))
    )


def describe_node_type(node: Node) -> str:
    """Return the class name of `node` as words for an error message, such as "evaluation bar"."""
    return re.sub(r"(?<!^)(?=[A-Z])", " ", type(node).__name__.removesuffix("Node")).lower()


def get_terms(node: Node) -> tuple[Node, ...]:
    return node.terms if isinstance(node, Add) else (node,)


def get_factors(node: Node) -> tuple[Node, ...]:
    return node.factors if isinstance(node, Mul) else (node,)


def make_sum(terms: list[Node]) -> Node:
    """Return the sum of `terms`: 0 if there are none, and the term itself if there is one."""
    return Add(tuple(terms)) if len(terms) > 1 else terms[0] if terms else _operand_to_node(0)


def make_product(factors: list[Node]) -> Node:
    """Return the product of `factors`: 1 if there are none, and the factor itself if there is one."""
    return Mul(tuple(factors)) if len(factors) > 1 else factors[0] if factors else _operand_to_node(1)


def _operand_to_node(operand: Operand) -> Node:
    return operand if isinstance(operand, Node) else Number(sp.Rational(operand))


def _collect_nodes(values: Iterable[object], nodes: list[Node]) -> list[Node]:
    for value in values:
        if isinstance(value, Node):
            nodes.append(value)
        elif isinstance(value, tuple):
            _collect_nodes(value, nodes)
    return nodes


def _map_field(value: object, transform: Callable[[Node], Node]) -> object:
    if isinstance(value, tuple):
        return tuple(_map_field(item, transform) for item in value)
    return transform(value) if isinstance(value, Node) else value
