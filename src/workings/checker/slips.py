"""The likely slip: one small edit that mends a wrong step."""

from collections.abc import Callable, Iterator
from itertools import islice

from workings.algebra.budget import UndecidedError, limit_operations
from workings.notation.text import text
from workings.syntax import (
    Add,
    Brackets,
    Div,
    Moment,
    Mul,
    Name,
    Neg,
    Node,
    Number,
    Power,
    Prime,
    Sum,
    Transpose,
    get_factors,
    make_product,
    sympy_to_ast,
)

# This many edits are tried, within this many operations.
MOST_EDITS = 120
MOST_OPERATIONS = 30_000

# What kind of slip it is, the part as it was typed, and the part as it should be.
Edit = tuple[str, Node, Node]


def likely_slip(side: Node, mends: Callable[[Node], bool], size: Node, has_matrices: bool) -> str:
    try:
        with limit_operations(MOST_OPERATIONS):
            for (kind, old, new), edited in islice(_edited(side, size, has_matrices), MOST_EDITS):
                try:
                    if mends(edited):
                        return f"likely slip: {kind}. It holds with {text(new)} in place of {text(old)}"
                except UndecidedError:
                    continue
    except UndecidedError:
        pass
    return ""


def _edited(side: Node, size: Node, has_matrices: bool) -> Iterator[tuple[Edit, Node]]:
    """The side with each edit made, the commonest kinds of slip first."""
    terms = [side, *(term for part in side.walk_tree() if isinstance(part, Add) for term in part.terms)]
    for term in reversed(terms):
        yield from _made(side, [("a sign", term, term.body if isinstance(term, Neg) else Neg(term))])
    for part in side.walk_tree():
        yield from _made(side, list(_rearranged(part, has_matrices)))
    for term in reversed(terms):
        body = term.body if isinstance(term, Neg) else term
        factors = [(f"a dropped {text(size)}", size), ("a dropped factor 2", sympy_to_ast(2))]
        yield from _made(side, [(kind, body, factor * body) for kind, factor in factors])
        yield from _made(
            side, [(f"a factor {text(factor)} too many", body, Div(body, factor)) for _, factor in factors]
        )
    for part in side.walk_tree():
        for factor in (
            part.factors
            if isinstance(part, Mul)
            else tuple(part.iter_children())
            if isinstance(part, Div | Add)
            else ()
        ):
            if isinstance(factor, Name | Number | Brackets) and not has_matrices:
                yield from _made(side, [("a missing square", factor, factor**2)])


def _rearranged(part: Node, has_matrices: bool) -> Iterator[Edit]:
    match part:
        case Power(
            Brackets((Sum() | Moment("E", (_,)) as inner,)) | (Moment("E", (_,)) as inner), Number() as exponent
        ):
            body = inner.body if isinstance(inner, Sum) else inner.arguments[0]
            yield "the square belongs inside", part, inner.substitute_nodes({body: Power(body, exponent)})
        case Moment("E", (Power(base, exponent),)):
            yield "the square belongs outside", part, Power(part.substitute_nodes({part.arguments[0]: base}), exponent)
        case Transpose(body) | Prime(body):
            yield "a transpose too many", part, body
    if isinstance(part, Power) and part.exponent == Number(2):
        yield "a square too many", part, part.base
    factors = get_factors(part)
    for place in range(len(factors) - 1):
        before, (first, second), after = factors[:place], factors[place : place + 2], factors[place + 2 :]
        if has_matrices:
            yield "the order of the factors", part, make_product([*before, second, first, *after])
        first, second = (each.items[0] if isinstance(each, Brackets) else each for each in (first, second))
        if isinstance(first, Sum) and isinstance(second, Sum):
            yield (
                "a sum of products is split",
                part,
                make_product([*before, first.substitute_nodes({first.body: first.body * second.body}), *after]),
            )
        if isinstance(first, Moment) and isinstance(second, Moment) and first.operator == second.operator == "E":
            joined = Moment("E", (first.arguments[0] * second.arguments[0],))
            yield "the mean of a product is split", part, make_product([*before, joined, *after])


def _made(side: Node, edits: list[Edit]) -> Iterator[tuple[Edit, Node]]:
    for edit in edits:
        yield edit, _swapped(side, edit[1], edit[2])


def _swapped(node: Node, old: Node, new: Node) -> Node:
    """`node` with that very part replaced. The parts that do not hold it are kept, and so are their normal forms."""
    if node is old:
        return new
    return (
        node.map_children(lambda child: _swapped(child, old, new))
        if any(part is old for part in node.walk_tree())
        else node
    )
