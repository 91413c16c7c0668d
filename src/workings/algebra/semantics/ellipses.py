"""Converts sums and products that are written with an ellipsis into indexed form."""

from dataclasses import replace
from itertools import pairwise

import sympy as sp

from workings.algebra.budget import UndecidedError
from workings.algebra.semantics.indices import parse_subscripts
from workings.syntax import (
    EllipsisNode,
    Infinity,
    Name,
    Neg,
    Node,
    Number,
    Power,
    Product,
    Sum,
    find_names,
    make_product,
)

IMPLICIT_INDEX = Name("ι")
MAX_ELLIPSIS_TERM_COUNT = 200
_LETTERS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")


def is_ellipsis(node: Node) -> bool:
    return isinstance(node.body if isinstance(node, Neg) else node, EllipsisNode)


def expand_ellipsis(items: tuple[Node, ...], kind: type[Sum | Product], size: Node) -> list[Node]:
    """Rewrite x_1 + x_2 + … + x_n as x_1 + Σ x_i from 2 to n. Identical terms are repeated `size` times."""
    position = next(position for position, item in enumerate(items) if is_ellipsis(item))
    before, after = list(items[:position]), list(items[position + 1 :])
    if kind is Product and 1 < len(after) <= len(before) and _has_common_pattern(before[-len(after) :], after):
        before, after = [*before[: -len(after)], make_product(before[-len(after) :])], [make_product(after)]
    if before and after and before[-1] == after[0]:
        return [
            *(item for item in before + after if item != after[0]),
            kind(after[0], IMPLICIT_INDEX, Number(sp.S.One), size),
        ]
    step = _find_general_term(*before[-2:]) if len(before) > 1 and not _is_geometric_start(before, after) else None
    if step and _get_stride(step) != 1:
        return _enumerate_terms(before, after)
    if step and not after:
        return [*before[:-1], kind(step[0], IMPLICIT_INDEX, step[2], Infinity())]
    runs = [
        (last, run) for last, item in enumerate(after[:2]) if before and (run := _find_general_term(before[-1], item))
    ]
    if not runs:
        raise UndecidedError("the pattern that the ellipsis continues is ambiguous")
    last, (term, lower, upper) = next(candidate for candidate in reversed(runs) if candidate[1][0] == runs[0][1][0])
    return [*before[:-1], kind(term, IMPLICIT_INDEX, lower, upper), *after[last + 1 :]]


def _is_geometric_start(before: list[Node], after: list[Node]) -> bool:
    """Return whether the terms `before` and `after` the ellipsis are 1, q, …, qⁿ."""
    return (
        before[-2] == Number(sp.S.One) and bool(after) and isinstance(after[0], Power) and after[0].base == before[-1]
    )


def _get_stride(run: tuple[Node, Node, Node] | None) -> sp.Expr | None:
    return run[2].value - run[1].value if run and isinstance(run[1], Number) and isinstance(run[2], Number) else None


def _enumerate_terms(before: list[Node], after: list[Node]) -> list[Node]:
    """List all terms of 10 + 9 + … + 1 or 1 + 3 + 5 + … + 19. A stride above 1 needs 3 terms: 2, 4, … is ambiguous."""
    strides = {_get_stride(_find_general_term(*pair)) for pair in pairwise(before[-3:])}
    run = _find_general_term(before[-1], after[0]) if after else None
    stride, distance = strides.pop(), _get_stride(run)
    if run and stride and distance and not strides and (len(before) > 2 or stride == -1):
        term, start, _ = run
        count = distance / stride
        if isinstance(start, Number) and count.is_Integer and 0 < count <= MAX_ELLIPSIS_TERM_COUNT:
            values = (Number(start.value + position * stride) for position in range(1, count))
            if not any(IMPLICIT_INDEX.letter in name.subscripts for name in find_names(term)):
                return [*before, *(term.substitute_nodes({IMPLICIT_INDEX: value}) for value in values), *after]
    raise UndecidedError("the pattern that the ellipsis continues is ambiguous")


def _has_common_pattern(first: list[Node], last: list[Node]) -> bool:
    """Return whether `first` and `last` are instances of one multi-factor term, such as λe^{−λx_i}."""
    return _find_general_term(make_product(first), make_product(last)) is not None


def _find_general_term(first: Node, last: Node) -> tuple[Node, Node, Node] | None:
    """Return the general term and the index values at which it equals `first` and `last`, or None."""
    bounds: set[tuple[Node | None, Node | None]] = set()

    def generalize_nodes(a: Node, b: Node) -> Node:
        if a == b:
            return a
        if isinstance(b, Power) and b.base == a:
            return generalize_nodes(a**1, b)
        if (
            isinstance(a, Name)
            and isinstance(b, Name)
            and a.letter == b.letter
            and len(a.subscripts) == len(b.subscripts)
        ):
            pairs = list(zip(parse_subscripts(a, _LETTERS), parse_subscripts(b, _LETTERS), strict=True))
            bounds.update(pair for pair in pairs if pair[0] != pair[1])
            return replace(
                a,
                subscripts=tuple(
                    s if x == y else IMPLICIT_INDEX.letter for s, (x, y) in zip(a.subscripts, pairs, strict=True)
                ),
            )
        children = list(b.iter_children())
        if type(a) is not type(b) or not children or len(children) != len(list(a.iter_children())):
            bounds.add((a, b))
            return IMPLICIT_INDEX
        others = iter(children)
        return a.map_children(lambda child: generalize_nodes(child, next(others)))

    term = generalize_nodes(first, last)
    if len(bounds) != 1:
        return None
    ((lower, upper),) = bounds
    return (term, lower, upper) if isinstance(lower, Number) and lower.value.is_Integer and upper else None
