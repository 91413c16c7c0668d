"""Parses the subscripts that are indices, and finds the sums that bind them."""

import re
from collections.abc import Iterator
from dataclasses import replace

import sympy as sp

from workings.algebra.normal.atoms import INDEX_PLACEHOLDER
from workings.syntax import Apply, Name, Node, Number, Product, Sum, find_names

# In order of preference as the index of a sum that has no explicit index.
INDEX_LETTERS = "ijtkl"
SIZE_LETTERS = "nNT"
_INDEX_PATTERN = re.compile(r"\(?([A-Za-zι])([+-]\d{1,3})?\)?|-?\d{1,6}")


def parse_subscripts(name: Name, letters: frozenset[str]) -> list[Node | None]:
    """Return each subscript of `name` as a number or an index in `letters`, or None for a label."""
    return [_parse_index(subscript, letters) for subscript in name.subscripts]


def _parse_index(subscript: str, letters: frozenset[str]) -> Node | None:
    match = _INDEX_PATTERN.fullmatch(subscript)
    if match is None or subscript.startswith("(") or (match[1] and match[1] not in letters):
        return None
    if not match[1]:
        return Number(sp.Integer(subscript))
    return Name(match[1]) + int(match[2]) if match[2] else Name(match[1])


def make_name_pattern(name: Name, letters: frozenset[str]) -> Name:
    """Return `name` with a placeholder for each index or number. X_i and X_2 share a pattern, but X does not."""
    if not name.subscripts:
        return name
    return replace(
        name,
        subscripts=tuple(
            INDEX_PLACEHOLDER if _parse_index(subscript, letters) else subscript for subscript in name.subscripts
        ),
    )


def find_free_subscripts(node: Node, bound: frozenset[str] = frozenset()) -> Iterator[str]:
    """Yield the subscript letters in `node` that are neither in `bound` nor bound by a sum inside `node`."""
    if isinstance(node, Name):
        yield from (
            subscript[0]
            for subscript in node.subscripts
            if _INDEX_PATTERN.fullmatch(subscript) and subscript[0] not in bound
        )
        return
    if isinstance(node, Sum | Product) and (index := find_summation_index(node, bound)):
        bound |= {index.letter}
    if isinstance(node, Apply) and node.function[:3] in ("mea", "max", "min"):
        return
    for child in node.iter_children():
        yield from find_free_subscripts(child, bound)


def find_summation_index(node: Sum | Product, bound: frozenset[str] = frozenset()) -> Name | None:
    """Return the explicit index of `node`, or else the first index letter that is free in its body."""
    if node.index:
        return node.index
    free = set(find_free_subscripts(node.body, bound))
    letter = next((letter for letter in INDEX_LETTERS if letter in free), None)
    if letter is None and any(isinstance(child, Sum | Product) for child in node.body.walk_tree()):
        inner = {subscript for name in find_names(node.body) for subscript in name.subscripts} - bound
        letter = next((letter for letter in INDEX_LETTERS if letter in inner), None)
    return Name(letter) if letter else None


def substitute_index(node: Node, index: Name, value: int) -> Node:
    """Return `node` with `value` substituted for `index`, including in subscripts."""
    if node == index:
        return Number(sp.Integer(value))
    if isinstance(node, Name):
        return replace(
            node, subscripts=tuple(_substitute_in_subscript(subscript, index, value) for subscript in node.subscripts)
        )
    if isinstance(node, Sum | Product) and find_summation_index(node) == index:
        return node
    return node.map_children(lambda child: substitute_index(child, index, value))


def _substitute_in_subscript(subscript: str, index: Name, value: int) -> str:
    match = _INDEX_PATTERN.fullmatch(subscript)
    return str(value + int(match[2] or 0)) if match and match[1] == index.letter else subscript
