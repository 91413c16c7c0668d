"""The atom types. The constructors of normal forms, not these classes, enforce the invariants of their parts."""

import math
from functools import cached_property
from typing import NamedTuple

import sympy as sp

from workings.algebra.normal.forms import Atom, Exponent, NormalForm, Shape, make_monomial
from workings.syntax import Name

# The dimension of a vector's single column.
UNIT_DIMENSION = "1"
# The subscript that replaces each index in the name of a variable.
INDEX_PLACEHOLDER = "·"


class VariableKind(NamedTuple):
    """The declared or conventional properties of a name."""

    random: bool = False
    positive: bool = False
    integer: bool = False
    event: bool = False
    symmetric: bool = False
    shape: Shape | None = None


class VariableAtom(Atom):
    """A name. `parts` holds its numeric and index subscripts, and `name` has a placeholder for each of them."""

    @staticmethod
    def format_key(name: Name, kind: VariableKind, *indices: NormalForm) -> str:
        return f"{name.letter}{name.subscripts}{name.accent}{name.bold:d}{name.mark}{indices}"

    def __init__(self, name: Name, kind: VariableKind, *indices: NormalForm) -> None:
        self.parts = indices
        self.name, self.kind, self.shape, self.random = name, kind, kind.shape, kind.random

    def simplify_power(self, exponent: Exponent) -> NormalForm | None:
        return self.form if self.kind.event and exponent > 1 else None

    @cached_property
    def stem(self) -> Name:
        return get_stem(self.name)


def get_stem(name: Name) -> Name:
    """Return the stem X of X, X_1 or X_i."""
    return Name(name.letter, (), name.accent, name.bold, name.mark) if name.subscripts else name


class GroupAtom(Atom):
    """An irreducible polynomial or a prime, which is not expanded in a denominator or under a root."""

    @staticmethod
    def format_key(body: NormalForm) -> str:
        return f"({body})"

    def __init__(self, body: NormalForm) -> None:
        self.parts = (body,)
        self.body = body

    def simplify_power(self, exponent: Exponent) -> NormalForm | None:
        integer_part = math.floor(exponent)
        if integer_part > 0:
            return self.body**integer_part * make_monomial([(self, exponent - integer_part)])
        if integer_part < 0 and (prime := self.body.number):
            return make_monomial([(self, exponent - integer_part)]).scale_by(prime**integer_part)
        return None


class FunctionAtom(Atom):
    """A built-in function applied to arguments. The argument of "exp" is one term, and that of "log" one factor."""

    @staticmethod
    def format_key(function: str, *arguments: NormalForm) -> str:
        return f"{function}{arguments}"

    def __init__(self, function: str, *arguments: NormalForm) -> None:
        self.parts = arguments
        self.function = function

    def simplify_power(self, exponent: Exponent) -> NormalForm | None:
        if self.function == "abs" and exponent >= 2:
            return self.parts[0] ** 2 * make_monomial([(self, exponent - 2)])
        if self.function == "abs" and exponent <= -2:
            return make_monomial([(self.parts[0].atom or GroupAtom(self.parts[0]), -2), (self, exponent + 2)])
        return None


class ConstantAtom(Atom):
    """An opaque number that Arb can enclose, such as a tail probability of the t distribution."""

    @staticmethod
    def format_key(value: sp.Expr) -> str:
        return f"constant {_format_constant_key(value)}"

    def __init__(self, value: sp.Expr) -> None:
        self.value = value


class UndefinedFunctionAtom(Atom):
    """A function that the document uses without a definition, differentiated `orders` times in each argument."""

    @staticmethod
    def format_key(name: Name, orders: tuple[int, ...], *arguments: NormalForm) -> str:
        return f"{name.symbol}{orders}{arguments}"

    def __init__(self, name: Name, orders: tuple[int, ...], *arguments: NormalForm) -> None:
        self.parts = arguments
        self.name, self.orders = name, orders


class IndicatorAtom(Atom):
    """The indicator of `body` `relation` 0, where `relation` is "=", ">" or "<"."""

    @staticmethod
    def format_key(body: NormalForm, relation: str) -> str:
        return f"[{body} {relation} 0]"

    def __init__(self, body: NormalForm, relation: str) -> None:
        self.parts = (body,)
        self.body, self.relation = body, relation

    def simplify_power(self, exponent: Exponent) -> NormalForm | None:
        return self.form if exponent > 0 and exponent != 1 else None


class AggregateAtom(Atom):
    """The "sum", "max" or "min" of `body` for `bound_index` from `lower_limit` to `upper_limit`.

    The body of a sum is one term.
    """

    @staticmethod
    def format_key(
        body: NormalForm, index: VariableAtom, lower: NormalForm, upper: NormalForm, operation: str = "sum"
    ) -> str:
        return f"{operation}({index}, {lower}, {upper}: {body})"

    def __init__(
        self, body: NormalForm, index: VariableAtom, lower: NormalForm, upper: NormalForm, operation: str = "sum"
    ) -> None:
        self.parts = (
            body,
            lower,
            upper,
        )
        self.body, self.bound_index, self.lower_limit, self.upper_limit, self.operation = (
            body,
            index,
            lower,
            upper,
            operation,
        )

    @cached_property
    def nested_atoms(self) -> frozenset[Atom]:
        return frozenset([self]).union(*(part.nested_atoms for part in self.parts)) - {self.bound_index}


class ExpectationAtom(Atom):
    """The expectation of one term, given the variables in `given`."""

    @staticmethod
    def format_key(body: NormalForm, given: tuple[VariableAtom, ...] = (), shape: Shape | None = None) -> str:
        return f"E[{body} | {given}]"

    def __init__(self, body: NormalForm, given: tuple[VariableAtom, ...] = (), shape: Shape | None = None) -> None:
        self.parts = (
            body,
            *(variable.form for variable in given),
        )
        self.body, self.given, self.shape, self.random = body, given, shape, bool(given)


class TraceAtom(Atom):
    """The trace of a word. A 1×1 word, such as y′Xb, is represented as a scalar by its trace."""

    @staticmethod
    def format_key(body: NormalForm) -> str:
        return f"tr({body})"

    def __init__(self, body: NormalForm) -> None:
        self.parts = (body,)
        self.word = next(iter(body.terms)).word


class TransposeAtom(Atom):
    @staticmethod
    def format_key(letter: Atom) -> str:
        return f"{letter}'"

    def __init__(self, letter: Atom) -> None:
        self.parts = (letter.form,)
        self.letter, self.shape = letter, letter.shape and letter.shape[::-1]


class InverseAtom(Atom):
    @staticmethod
    def format_key(body: NormalForm, shape: Shape) -> str:
        return f"inverse({body})"

    def __init__(self, body: NormalForm, shape: Shape) -> None:
        self.parts = (body,)
        self.body, self.shape = body, shape


def is_function(atom: Atom | None, function: str) -> bool:
    return isinstance(atom, FunctionAtom) and atom.function == function


def find_variables(form: NormalForm | Atom) -> list[VariableAtom]:
    return sorted(atom for atom in form.nested_atoms if isinstance(atom, VariableAtom))


def find_stems(form: NormalForm | Atom) -> set[Name]:
    return {atom.stem for atom in form.nested_atoms if isinstance(atom, VariableAtom)}


def _format_constant_key(value: sp.Basic) -> str:
    """Format `value` in hexadecimal, which is exempt from Python's limit on integer string conversion."""
    if value.is_Rational:
        return f"{value.p:x}/{value.q:x}"
    return f"{type(value).__name__}({', '.join(map(_format_constant_key, value.args))})"
