"""Recognising what is written: calls such as f_X(x), masses such as P(X = x), and lists of numbers."""

from collections.abc import Container
from dataclasses import replace

import sympy as sp

from workings.algebra.semantics.calls import resolve_calls, strip_primes
from workings.notation.reader import ReadingError, read
from workings.syntax import (
    Add,
    Apply,
    Brackets,
    Call,
    Chain,
    Div,
    EllipsisNode,
    Link,
    LogicalOperation,
    Matrix,
    Mul,
    Name,
    Neg,
    Node,
    Number,
    Power,
    Prime,
    Probability,
    Product,
    RoundedNumber,
    StatementList,
    Sum,
    Transpose,
    find_names,
    get_factors,
    sympy_to_ast,
)
from workings.syntax.names import COMBINING_ACCENTS, GREEK_LETTERS

EQUALS = ("=", ":=", "≡", "≝")
ORDERS = ("<", "≤", ">", "≥")
INDICES = ("i", "j", "t", "k")
SIZE = Name("n")
# What the letter of a function says about a distribution.
ROLES = {"f": "density", "p": "mass", "P": "mass", "F": "cdf", "M": "mgf", "m": "mgf"}
_ARITHMETIC = (Add, Neg, Mul, Div, Power, Brackets, Apply)


def tidied(node: Node, functions: Container[Name]) -> Node:
    """`node` with its calls told from its products, and without brackets that only group."""
    called = {name for name in find_names(node) if name in functions or _is_function(name)}
    return _ungrouped(resolve_calls(node, called) if called else node)


def _is_function(name: Name) -> bool:
    is_word = len(name.letter) > 1 and name.letter not in GREEK_LETTERS and name.letter[:2].lower() == "se"
    return is_word or name.letter in ("f", "phi", "varphi") or (name.letter in ROLES and bool(subjects_of(name)[0]))


def _ungrouped(node: Node) -> Node:
    match node:
        case Name() | Number():
            return node
        case Brackets((inner,), "()" | "[]", ()) if not isinstance(inner, StatementList):
            return _ungrouped(inner)
        case Mul((Power(Name() as name, Neg(Number(1)) as power), Brackets(items))) if name.letter == "F":
            return Call(Power(name, power), tuple(map(_ungrouped, items)))
        case Call(function, arguments, given):
            return Call(function, tuple(map(_ungrouped, arguments)), tuple(map(_ungrouped, given)))
        case Prime(body):
            return Transpose(_ungrouped(body))
    return node.map_children(_ungrouped)


def key_of(node: Node) -> Node:
    """What the spellings of one quantity have in common: Σx_i is Σ from 1 to n of x_i."""
    match node:
        case Name() | Number():
            return node
        case Sum(body, index, lower, _) if not index or (index.letter in INDICES and lower in (None, Number(1))):
            return Sum(key_of(body))
    return node.map_children(key_of)


def is_name(node: Node) -> bool:
    """Whether this is one thing that can be defined: b, s² or SE(b)."""
    return isinstance(node, Name | Call) or (
        isinstance(node, Power) and isinstance(node.base, Name) and is_numeric(node.exponent)
    )


def is_fitted(node: Node) -> bool:
    return isinstance(node, Name) and node.accent == "hat" and node.letter in "yY"


def is_written_matrix(node: Node) -> bool:
    """Whether this is a matrix, perhaps with a number in front of it."""
    *numbers, last = get_factors(node)
    return isinstance(last, Matrix) and all(map(is_numeric, numbers))


def is_arithmetic(node: Node) -> bool:
    return isinstance(node, _ARITHMETIC)


def is_numeric(node: Node | None) -> bool:
    """Whether this is plain arithmetic on numbers."""
    if node is None or isinstance(node, Brackets):
        return False
    if isinstance(node, Number | RoundedNumber) or node in (Name("e"), Name("pi")):
        return True
    return is_arithmetic(node) and all(map(is_numeric, node.iter_children()))


def is_capital(name: Node) -> bool:
    return isinstance(name, Name) and len(name.letter) == 1 and name.letter.isupper()


def capital(name: Name) -> Name:
    """The variable whose values the letter stands for: X for x."""
    return Name(name.letter.upper(), () if set(name.subscripts) & set(INDICES) else name.subscripts)


def stem(name: Name) -> Name:
    """The variable that X_i, X_1 and X̄ are about."""
    return replace(name, subscripts=(), accent="" if name.accent == "bar" else name.accent)


def listed(node: Node) -> tuple[Node, ...] | None:
    """The items of 1, 2, 3 or of (1, 2, 3)."""
    return node.items if isinstance(node, StatementList | Brackets) and len(node.items) > 1 else None


def has_dots(items: tuple[Node | None, ...]) -> bool:
    return any(isinstance(item.body if isinstance(item, Neg) else item, EllipsisNode) for item in items)


def subjects_of(function: Name) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
    """The variables that a function's subscript names, and those it conditions on: Y and X for f_{Y|X}."""
    labels = function.subscripts
    if len(labels) > 1 and (labels[0].isdigit() or labels[-1].isdigit()):
        labels = (labels[0] + ("" if labels[0].isdigit() else "_") + labels[1],)
    text = ",".join(labels)
    for accent, mark in COMBINING_ACCENTS.items():
        text = rf"\{accent} {text.replace(mark, '')}" if text[1:2] == mark else text
    if not any(map(str.isupper, text)):
        return (), ()
    try:
        first, _, given = text.partition("|")
        return tuple(map(read, first.split(","))), tuple(map(read, given.split(","))) if given else ()
    except ReadingError:
        return (), ()


def role_of(call: Node) -> str:
    """Whether a call is that of a "density", "mass", "cdf" or "mgf", by its letter."""
    name = strip_primes(call.function)[0] if isinstance(call, Call) else None
    name = name.base if isinstance(name, Power) else name
    return ROLES.get(name.letter, "") if isinstance(name, Name) and not name.accent else ""


def outcome_of(node: Node | None) -> dict[Name, Node] | None:
    """The value of each variable, if this is the probability of one outcome: P(X = 1, Y = y), p_X(1) or p(x)."""
    match node:
        case Probability(Name() as letter, ()) if letter.letter in "xyzk":
            return {capital(letter): letter}
        case Probability(event, ()):
            parts = event.operands if isinstance(event, LogicalOperation) and event.connective == "and" else (event,)
            pairs = [pair for part in parts if (pair := equated(part)) and is_capital(pair[0])]
            return dict(pairs) if len(pairs) == len(parts) else None
        case Call(Name() as function, arguments, _) if role_of(node) in ("mass", "density"):
            subjects, given = subjects_of(function)
            subjects = subjects or tuple(capital(each) for each in arguments if isinstance(each, Name))
            names = [each for each in subjects if isinstance(each, Name)]
            return dict(zip(names, arguments, strict=True)) if len(names) == len(arguments) and not given else None
    return None


def equated(node: Node | None) -> tuple[Name, Node] | None:
    """The name and the value in X = 2."""
    match node:
        case Chain(Name() as name, (Link("=", value),)):
            return name, value
    return None


def carried(value: sp.Basic) -> Node:
    """A value as a formula that the algebra takes as exact."""
    if value.is_Rational:
        return Number(value)
    return sympy_to_ast(value) if value.free_symbols or value.is_infinite else RoundedNumber(value)


def exact(node: Node) -> Node:
    """A number that was worked out, in the form that the algebra never takes for a rounded one."""
    return RoundedNumber(node.value) if isinstance(node, Number) else node


def size_of(last: Name) -> Node | None:
    """The size of a sample, from its last observation: X_n or X_25."""
    if len(last.subscripts) != 1:
        return None
    (place,) = last.subscripts
    return Number(sp.Integer(place)) if place.isdigit() else Name(place)


def outside_sums(node: Node) -> list[Name]:
    if isinstance(node, Name | Sum | Product):
        return [node] if isinstance(node, Name) else []
    return [name for child in node.iter_children() for name in outside_sums(child)]
