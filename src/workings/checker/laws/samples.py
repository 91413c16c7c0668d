"""The observations, totals, means and extremes of a sample, as random variables."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

import sympy as sp

from workings.algebra.budget import UndecidedError
from workings.checker.laws.declarations import Declaration
from workings.checker.laws.forms import INDICES, SIZE, has_dots, size_of, stem
from workings.probability import Continuous, iid_sum
from workings.probability.model.symbols import find_random_symbols, split_linear_terms
from workings.syntax import Add, Apply, Name, Node, Number, Sum, find_names

if TYPE_CHECKING:
    from workings.checker.laws.chance import Space

# Up to this size, a sum whose terms are also named one by one is written out.
MOST_WRITTEN_OUT = 6
_TERM = "term"


def variable(node: Node, space: Space) -> sp.Expr | None:
    """The variable that `node` is, if it is made from a sample whose law is known."""
    ledger = space.ledger
    match node:
        case Name() if node in ledger.equal and (node.accent != "bar" or ledger.is_random(ledger.equal[node][0])):
            return None
        case Name(accent="bar") if law := ledger.laws.get(stem(node)):
            size = _size(law, node)
            return _total(stem(node).with_subscripts("i"), law, size, space) / space.closed(
                lambda: space.valuer.value(size)
            )
        case Name(subscripts=(("(n)" | "(1)") as place,)) if law := ledger.laws.get(stem(node)):
            return _extreme(stem(node), place == "(n)", law, space)
        case Name(subscripts=(subscript,)) if law := ledger.laws.get(stem(node)):
            return _observation(node, subscript, law, space)
        case Sum(body, _, None | Number(1), upper) if law := _sampled(body, space):
            return _total(body, law, upper or _size(law), space)
        case Add((Name() as first, *_, Name() as last)) if has_dots(node.terms) and (law := _sampled(node, space)):
            if first.subscripts == ("1",) and {stem(name) for name in find_names(node)} == {stem(first)}:
                return _total(stem(first).with_subscripts("i"), law, _size(law, last), space)
        case Apply("max" | "min" | "maximum" | "minimum", arguments) if law := _sampled(node, space):
            observations = [each for each in arguments if isinstance(each, Name) and stem(each) in law.names]
            if has_dots(arguments) or (observations == list(arguments[:1]) and not _is_numbered(observations[0])):
                return _extreme(stem(observations[0]), node.function.startswith("max"), law, space)
    return None


def _sampled(node: Node, space: Space) -> Declaration | None:
    """The law of the one sample whose observations stand in `node`."""
    names = [part for part in space.ledger.outside_moments(node) if isinstance(part, Name) and part.subscripts]
    found = {space.ledger.laws.get(stem(name)) for name in names if name not in space.ledger.laws} - {None}
    return found.pop() if len(found) == 1 else None


def _is_numbered(name: Name) -> bool:
    return "".join(name.subscripts).isdigit()


def _size(law: Declaration, last: Name | None = None) -> Node:
    return (last and size_of(last)) or law.size or SIZE


def _observation(name: Name, subscript: str, law: Declaration, space: Space) -> sp.Expr:
    place = space.valuer.bound.get(Name(subscript))
    indexed = {each for parameter in getattr(law, "parameters", ()) for each in find_names(parameter)}
    if any(set(each.subscripts) & set(INDICES) for each in indexed) and (subscript not in INDICES or place is not None):
        raise UndecidedError("the observations have distributions of their own")
    copy = subscript if place is None else str(place)
    return space.drawn(stem(name) if law.is_sample else name, law, copy, member=stem(name))


def _total(body: Node, law: Declaration, size: Node, space: Space) -> sp.Expr:
    valuer = space.valuer
    count = space.closed(lambda: valuer.value(size))
    name = law.names[0]
    if law.is_sample:
        space.require_stated(name, name)
    indices = {Name(index) for each in find_names(body) for index in each.subscripts if index in INDICES}
    if count.is_Integer and count <= MOST_WRITTEN_OUT and valuer.reading.written_out:
        return sp.Add(*(_term(body, dict.fromkeys(indices, sp.Integer(k)), space) for k in range(1, count + 1)))
    term = _term(body, dict.fromkeys(indices, sp.Symbol(_TERM)), space)
    if any(space.owners[symbol][1:] != (law, _TERM) for symbol in find_random_symbols(term)) or any(
        set(Name.from_symbol(symbol).subscripts) & set(INDICES) for symbol in term.free_symbols
    ):
        valuer.remarks.add("entangled")
        raise UndecidedError("the terms of the sum are not independent draws of one variable")
    constant, terms = split_linear_terms(term)
    (part, scale), *others = terms.items()
    if others:
        constant, part, scale = sp.S.Zero, term, sp.S.One
    total = space.owned(iid_sum(part, count).form, name, law, ("total", part, count))
    return count * constant + scale * total


def _term(body: Node, indices: dict[Name, sp.Expr], space: Space) -> sp.Expr:
    with space.valuer.binding(indices):
        return space.random(body)


def _extreme(name: Name, largest: bool, law: Declaration, space: Space) -> sp.Expr:
    """The largest observation is below x when all n are, and the smallest is above x when all are."""
    from workings.checker.laws.functions import formula_of

    space.require_stated(name, name)
    one, x = space.drawn(name, law, _TERM), sp.Symbol("ξ")
    count = space.closed(lambda: space.valuer.value(_size(law)))
    if not find_random_symbols(one)[0].source.continuous:
        raise UndecidedError("the extremes of a discrete sample are not worked out")
    below = formula_of(one, "cdf", x)
    density = sp.piecewise_fold(
        count * (below if largest else 1 - below) ** (count - 1) * formula_of(one, "density", x)
    )
    return space.owned(Continuous(density, (-sp.oo, sp.oo), variable=x).form, name, law, ("extreme", largest))


def require_separate(copy: Hashable, other: Hashable, space: Space) -> None:
    """Observations are separate when their numbers differ. A total or an extreme depends on all of them."""
    if not all(isinstance(each, str) and each.isdigit() for each in (copy, other)):
        space.valuer.remarks.add("entangled")
        raise UndecidedError("it depends on how parts of one sample vary together")


def with_divisor(value: sp.Expr, operator: str, arguments: list[sp.Expr], space: Space) -> sp.Expr:
    """The variance of a column of data divides by n, or else by n - 1."""
    laws = {space.owners[symbol][1] for symbol in find_random_symbols(*arguments)}
    sizes = [len(law.rows) for law in laws if getattr(law, "is_data", False)]  # type: ignore[attr-defined]
    if not sizes or operator in ("E", "Corr") or not space.valuer.reading.unusual:
        return value
    factor = sp.Rational(sizes[0], sizes[0] - 1)
    return value * (sp.sqrt(factor) if operator == "SD" else factor)
