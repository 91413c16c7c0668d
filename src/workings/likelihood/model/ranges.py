"""Supports and assumptions, as lists of SymPy conditions, and the bounds that they put on one symbol."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

import sympy as sp

from workings.errors import WorkingsError
from workings.exact.balls import compute_sign
from workings.notation.text import text
from workings.probability.calculus.budget import try_within_budget
from workings.probability.calculus.roots import find_singularities, find_zeros
from workings.probability.model.conditions import find_sign, make_inequality
from workings.syntax import (
    Brackets,
    Chain,
    EllipsisNode,
    Link,
    LogicalOperation,
    Name,
    Node,
    StatementList,
    make_relation,
)

type NodeConverter = Callable[[Node], sp.Expr]


class SymbolBound(NamedTuple):
    value: sp.Expr
    is_lower: bool
    is_strict: bool


def find_bounds(symbol: sp.Symbol, conditions: Iterable[sp.Basic]) -> Iterator[SymbolBound]:
    """The bounds on `symbol` from those inequalities in `conditions` that are monotone in it."""
    for condition in filter(is_inequality, conditions):
        margin = condition.gts - condition.lts
        slope = margin.diff(symbol)
        if slope == 0 or not (side := find_sign(slope)):
            continue
        if slope.has(symbol):
            if not all(find_sign(operand) for operand in find_singularities(margin) if operand.has(symbol)):
                continue
            roots = [
                root
                for root in try_within_budget(partial(find_zeros, margin, symbol)) or ()
                if find_sign(root) != -(find_sign(symbol) or 0)
            ]
        else:
            roots = [-margin.xreplace({symbol: sp.S.Zero}) / slope]
        if len(roots) == 1:
            yield SymbolBound(roots[0], side > 0, is_strict(condition))


def is_inequality(condition: sp.Basic) -> bool:
    return isinstance(condition, sp.Gt | sp.Ge | sp.Lt | sp.Le)


def is_strict(condition: sp.Basic) -> bool:
    return isinstance(condition, sp.Gt | sp.Lt)


def is_satisfied(condition: sp.Basic, values: Mapping[sp.Symbol, sp.Expr]) -> bool:
    """Whether `condition` holds at `values`. True if it has a symbol that `values` lacks."""
    if condition.free_symbols - values.keys():
        return True
    if isinstance(condition, sp.Contains):
        member, members = (operand.xreplace(values) for operand in condition.args)
        return bool(member.is_Integer if members == sp.Integers else member in members.args)
    return compute_sign((condition.gts - condition.lts).xreplace(values)) >= is_strict(condition)


def find_finite_sets(conditions: Iterable[sp.Basic]) -> list[sp.FiniteSet]:
    return [c.args[1] for c in conditions if isinstance(c, sp.Contains) and c.args[1].is_FiniteSet]


def make_membership(value: sp.Expr, members: sp.Set) -> sp.Basic:
    return sp.Contains(value, members, evaluate=False)


def parse_conditions(node: Node, convert: NodeConverter) -> list[sp.Basic]:
    """Convert `node` to inequalities, and to memberships of the integers or of a finite set."""
    match node:
        case StatementList(operands) | LogicalOperation("and", operands):
            return [condition for operand in operands for condition in parse_conditions(operand, convert)]
        case Chain(StatementList(subjects), links):
            return parse_conditions(StatementList(tuple(Chain(subject, links) for subject in subjects)), convert)
        case Chain(subject, (Link("=" | "∈", StatementList(items) | Brackets(items, "{}")),)):
            return _parse_listing(convert(subject), items, convert)
        case Chain(subject, (Link("=", only),)):
            return _parse_listing(convert(subject), (only,), convert)
        case Chain(subject, (Link("∈", Brackets((lower, upper), shape)),)):
            return make_interval_conditions(convert(lower), convert(subject), convert(upper), shape)
        case Chain(subject, (Link("∈", Name("Reals" | "Integers" | "Naturals") as numbers),)):
            return _parse_number_set(convert(subject), numbers)
        case Chain(_, links) if links and all(link.relation in ("<", "≤", ">", "≥") for link in links):
            pairs = zip(node.sides, links, strict=False)
            return [
                operand
                for left, link in pairs
                for operand in _parse_comparison(convert(left), link.relation, convert(link.right))
            ]
    raise WorkingsError(
        rf'{text(node)} is not a range that can be used. Write one like "x > 0", r"0 \le x \le \theta" or '
        r'r"x = 0, 1, 2, \dots".'
    )


def make_interval_conditions(lower: sp.Expr, middle: sp.Expr, upper: sp.Expr, shape: str = "[]") -> list[sp.Basic]:
    return _make_inequalities(middle, lower, shape[0] != "[") + _make_inequalities(upper, middle, shape[1] != "]")


def _parse_comparison(left: sp.Expr, relation: str, right: sp.Expr) -> list[sp.Basic]:
    larger, smaller = (left, right) if relation in ">≥" else (right, left)
    return _make_inequalities(larger, smaller, relation in "<>")


def _make_inequalities(larger: sp.Expr, smaller: sp.Expr, strictly: bool) -> list[sp.Basic]:
    if larger.is_infinite or smaller.is_infinite:
        return []
    if isinstance(smaller, sp.Abs):
        return make_interval_conditions(-larger, smaller.args[0], larger, "()" if strictly else "[]")
    return [make_inequality(larger, smaller, strictly)]


def _parse_listing(subject: sp.Expr, items: tuple[Node, ...], convert: NodeConverter) -> list[sp.Basic]:
    if EllipsisNode() not in items:
        return [make_membership(subject, sp.FiniteSet(*map(convert, items)))]
    leading_values = [convert(item) for item in items[: items.index(EllipsisNode())]]
    if any(item - leading_values[0] != index for index, item in enumerate(leading_values)):
        raise WorkingsError(r"Values that are listed with dots must go up by 1, as in x = 0, 1, 2, \dots")
    upper = sp.oo if items[-1] == EllipsisNode() else convert(items[-1])
    return [
        make_membership(subject, sp.Integers),
        *make_interval_conditions(leading_values[0] if leading_values else -sp.oo, subject, upper),
    ]


def _parse_number_set(subject: sp.Expr, numbers: Name) -> list[sp.Basic]:
    """Conditions for ℝ, ℤ or ℕ, optionally marked with + or 0. Conventions differ, so ℕ and ℤ⁺ include 0."""
    is_nonnegative = numbers.mark or numbers.subscripts or numbers.letter == "Naturals"
    return [make_membership(subject, sp.Integers)] * (numbers.letter != "Reals") + [
        make_inequality(subject, 0, False)
    ] * bool(is_nonnegative)


def _drop_weaker_bounds(same_side: list[SymbolBound]) -> list[SymbolBound]:
    """Of several numbers that bound a symbol on one side, only the tightest."""
    if len(same_side) < 2 or any(bound.value.free_symbols for bound in same_side):
        return same_side
    return [max(same_side, key=lambda bound: (bound.value if bound.is_lower else -bound.value, bound.is_strict))]


def write_range(symbol: sp.Symbol, conditions: list[sp.Basic], write: Callable[[sp.Basic], Node]) -> list[Node]:
    """The conditions on `symbol` as a textbook writes them: 0 ≤ x ≤ θ, or x = 0, 1, 2, ..."""
    name, sets = write(symbol), [c.args[1] for c in conditions if isinstance(c, sp.Contains)]
    symbol_bounds = list(dict.fromkeys(find_bounds(symbol, conditions)))
    lowers, uppers = (
        _drop_weaker_bounds([bound for bound in symbol_bounds if bound.is_lower == side]) for side in (True, False)
    )
    inequalities = list(dict.fromkeys(filter(is_inequality, conditions)))
    is_solved = len(list(find_bounds(symbol, inequalities))) == len(inequalities)
    if finite := find_finite_sets(conditions):
        return [make_relation(name, "∈", Brackets(tuple(map(write, finite[0])), "{}"))]
    if not is_solved or len(lowers) > 1 or len(uppers) > 1 or (sets and not lowers):
        return [*map(write, inequalities), *[make_relation(name, "∈", Name("Integers"))] * len(sets)]
    if sets:
        first = lowers[0].value + int(lowers[0].is_strict)
        last = [write(bound.value - int(bound.is_strict)) for bound in uppers]
        items = (write(first), write(first + 1), EllipsisNode(), *last)
        return [make_relation(name, "∈", Brackets((items[0], *last) if last == [items[1]] else items, "{}"))]
    if not uppers:
        return [make_relation(name, ">" if bound.is_strict else "≥", write(bound.value)) for bound in lowers]
    chain = make_relation(write(lowers[0].value), "<" if lowers[0].is_strict else "≤", name) if lowers else Chain(name)
    return [chain.with_link("<" if uppers[0].is_strict else "≤", write(uppers[0].value))]
