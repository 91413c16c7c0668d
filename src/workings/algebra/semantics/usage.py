"""Infers properties of names from their usage. `nodes` is always the list of all nodes of a problem's formulas."""

from collections.abc import Iterator
from itertools import pairwise

from workings.algebra.semantics.shapes import is_inverse
from workings.syntax import (
    Add,
    Apply,
    Brackets,
    Call,
    Chain,
    Derivative,
    Div,
    Indicator,
    Integral,
    LogicalOperation,
    Moment,
    Mul,
    Name,
    Neg,
    Node,
    Number,
    Power,
    Prime,
    Probability,
    StatementList,
    Sum,
    Transpose,
    find_nodes,
    strip_brackets,
)

EULER, PI = Name("e"), Name("pi")
# The letters of the square factors of a decomposition, as in Ω = PP′.
_DECOMPOSITION_LETTERS = "CLPQRT"


def find_positive_names(nodes: list[Node]) -> Iterator[Name]:
    """Yield the names under a logarithm, and the parameters with a stated positive range: θ > 0, 0 < p < 1."""
    in_events = {
        id(descendant) for node in nodes if isinstance(node, Probability | Indicator) for descendant in node.walk_tree()
    }
    for node in nodes:
        if (
            isinstance(node, Apply)
            and node.function == "log"
            and isinstance(name := strip_brackets(node.arguments[0]), Name)
        ):
            yield name
        elif isinstance(node, Chain) and id(node) not in in_events:
            for sides, link in zip(pairwise(node.sides), node.links, strict=True):
                low, high = sides if link.relation == "<" else sides[::-1]
                if link.relation in "<>" and low == Number(0) and isinstance(high, Name) and high.letter not in "xyzt":
                    yield high


def find_symmetric_names(nodes: list[Node]) -> Iterator[Name]:
    """Yield the matrices that are equated to their transposes or to a variance, as Ω is in Var(u) = σ²Ω."""
    for sides in (node.sides[:2] for node in nodes if isinstance(node, Chain) and node.links):
        for pair in (sides, sides[::-1]):
            match pair:
                case (((Name() as name) | Mul((Power(), Name() as name))), Moment("Var" | "Cov", (Name(),))):
                    yield from [name] * name.is_capital
                case Name() as name, (Transpose(other) | Prime(other)) if other == name:
                    yield from [name] * name.is_capital


def find_design_matrices(nodes: list[Node]) -> Iterator[Name]:
    """Yield the matrices with more rows than columns: X in X′X or X′WX, and A in (A′A)⁻¹."""
    inverted = {strip_brackets(node.base) for node in nodes if isinstance(node, Power) and is_inverse(node)}
    for product in (node for node in nodes if isinstance(node, Mul)):
        for position, factor in enumerate(product.factors):
            name = factor.body if isinstance(factor, Transpose | Prime) else None
            if isinstance(name, Name) and name in product.factors[position + 1 : position + 3]:
                is_gram = (
                    product in inverted
                    and not position
                    and name.is_capital
                    and name.letter not in _DECOMPOSITION_LETTERS
                )
                yield from [name] * (is_gram or name.letter in "XZ")


def find_rooted_names(nodes: list[Node]) -> Iterator[Name]:
    """Yield the names with a fractional exponent, such as Ω in Ω^{1/2} or Ω^{−1/2}."""
    for node in nodes:
        if isinstance(node, Power) and isinstance(node.base, Name) and find_nodes(Div, node.exponent):
            yield node.base


def find_event_names(nodes: list[Node]) -> Iterator[Name]:
    def find_operand_names(node: Node) -> Iterator[Name]:
        if isinstance(node, Name):
            yield node
        elif isinstance(node, Probability | Indicator | LogicalOperation | StatementList | Brackets | Prime | Mul):
            for child in node.iter_children():
                yield from find_operand_names(child)

    return (name for node in nodes if isinstance(node, Probability | Indicator) for name in find_operand_names(node))


def find_outcome_names(nodes: list[Node]) -> Iterator[Name]:
    """Yield the random variables in the events of probabilities. Equating one to a number records an observation."""
    for event in (
        descendant for node in nodes if isinstance(node, Probability) for descendant in node.event.walk_tree()
    ):
        match event:
            case Chain(Name("X" | "Y" | "S", ()) as name):
                yield name


def has_euler(nodes: list[Node]) -> bool:
    """Return whether e denotes Euler's number rather than an error term."""
    if any(isinstance(node, Chain) and node.first == EULER for node in nodes):
        return False
    kinds = set(map(type, nodes))
    has_exponential = any(
        isinstance(node, Power) and node.base == EULER and node.exponent != Number(2) for node in nodes
    )
    return has_exponential or Integral in kinds or kinds.isdisjoint((Moment, Sum))


def has_pi(nodes: list[Node]) -> bool:
    """Return whether π is the constant. It is a proportion if it is estimated, a parameter, or subtracted from 1."""
    for node in nodes:
        match node:
            case Name("pi", _, "hat") | Add((Number(1), Neg(Name("pi", ())))):
                return False
            case Derivative(_, arguments) | Call(Name("L" | "l" | "ell"), arguments) if PI in arguments:
                return False
    return True
