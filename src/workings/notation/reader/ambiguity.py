"""Notation that has two readings, and the enumeration of a formula's readings."""

from collections.abc import Iterator
from itertools import cycle, product

from workings.syntax import Chain, Name, Node, find_names
from workings.syntax.node import define_node

# Ambiguities vary independently in consecutive groups of this size, which bounds the number of readings.
_MAX_INDEPENDENT_AMBIGUITIES = 3
_CONSTANTS = frozenset({Name("e"), Name("pi")})


@define_node
class AmbiguousNode(Node):
    """Two readings of one subexpression. `list_readings` removes it before a formula leaves the package."""

    preferred: Node
    alternative: Node

    def _get_comparison_key(self) -> tuple[object, ...]:
        return (id(self),)

    def iter_children(self) -> Iterator[Node]:
        yield self.preferred


class ElementaryCall(AmbiguousNode):
    """A call of an elementary function: `preferred` is its definition, and `alternative` an opaque function."""


def list_readings(formula: Node, expand_definitions: bool = True) -> list[Node]:
    """Return the readings of `formula`, the preferred one first.

    Without `expand_definitions`, every ElementaryCall is opaque in every reading.
    """
    ambiguities = [node for node in formula.walk_tree() if isinstance(node, AmbiguousNode)]
    count = min(len(ambiguities), _MAX_INDEPENDENT_AMBIGUITIES)
    choices = (
        {ambiguity for ambiguity, is_switched in zip(ambiguities, cycle(switches)) if is_switched}
        for switches in product((False, True), repeat=count)
    )
    readings = [_select_reading(formula, switched, expand_definitions) for switched in choices]
    if any(isinstance(ambiguity, ElementaryCall) for ambiguity in ambiguities):
        readings.append(_select_reading(formula, set(), expand_definitions=False))
    return list(dict.fromkeys(readings))


def list_document_readings(formula: Node) -> list[Node]:
    """Return the readings of a `formula` in a document.

    The checker takes the first reading of a given as true, and the definition in `x = 2 sec θ` or `y = sec 60` would
    make later steps wrong. So definitions are expanded only in a chain whose sides all have the same variables.
    """
    sides = formula.sides if isinstance(formula, Chain) else ()
    return list_readings(formula, len({frozenset(find_names(side)) - _CONSTANTS for side in sides}) == 1)


def _select_reading(node: Node, switched: set[AmbiguousNode], expand_definitions: bool) -> Node:
    if isinstance(node, AmbiguousNode):
        is_switched = node in switched or (isinstance(node, ElementaryCall) and not expand_definitions)
        return _select_reading(node.alternative if is_switched else node.preferred, switched, expand_definitions)
    return node.map_children(lambda child: _select_reading(child, switched, expand_definitions))
