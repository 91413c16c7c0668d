"""Sparse polynomials with rational coefficients, over atoms that commute and matrix letters that do not."""

import math
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

from flint import fmpq

from workings.algebra.budget import charge_operations

type Exponent = int | Fraction
type Shape = tuple[str, str]


class Atom(str):
    """An indivisible factor of a term. `parts` holds the forms nested in it.

    The string value is a canonical key, so atoms are compared, ordered and hashed at the speed of strings. An atom with
    a `shape` is a matrix, and belongs to the word of a term.
    """

    parts: tuple[NormalForm, ...] = ()
    shape: Shape | None = None
    format_key: ClassVar[Callable[..., str]]

    def __new__(cls, *arguments: object) -> Self:
        key = cls.format_key(*arguments)
        charge_operations(1 + len(key) // 200)
        return super().__new__(cls, key)

    __repr__ = str.__str__

    @cached_property
    def nested_atoms(self) -> frozenset[Atom]:
        """This atom and the atoms nested in it at any depth."""
        return frozenset([self]).union(*(part.nested_atoms for part in self.parts))

    @cached_property
    def random(self) -> bool:
        return any(part.random for part in self.parts)

    def simplify_power(self, exponent: Exponent) -> NormalForm | None:
        """Return this atom to the power `exponent` if that simplifies, as (√x)² does to x, and None otherwise."""
        return None

    @cached_property
    def form(self) -> NormalForm:
        return NormalForm({Monomial((), (self,)) if self.shape else Monomial(((self, 1),)): fmpq(1)})


class Monomial(NamedTuple):
    """A product without its coefficient: powers of atoms in the order of their keys, then a word of matrices."""

    powers: tuple[tuple[Atom, Exponent], ...] = ()
    word: tuple[Atom, ...] = ()

    @property
    def atoms(self) -> tuple[Atom, ...]:
        return (*(atom for atom, _ in self.powers), *self.word)

    @property
    def form(self) -> NormalForm:
        return NormalForm({self: fmpq(1)})


class NormalForm:
    """A sum of terms. The identity matrix of any size is represented by the number 1."""

    def __init__(self, terms: dict[Monomial, fmpq]) -> None:
        self.terms = terms

    def __iter__(self) -> Iterator[tuple[Monomial, fmpq]]:
        return iter(self.terms.items())

    def __len__(self) -> int:
        return len(self.terms)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, NormalForm) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return self.key

    def __add__(self, other: NormalForm) -> NormalForm:
        return sum_forms((self, other))

    def __neg__(self) -> NormalForm:
        return self.scale_by(-1)

    def __sub__(self, other: NormalForm) -> NormalForm:
        return self + -other

    def __mul__(self, other: NormalForm) -> NormalForm:
        charge_operations(len(self) * len(other))
        terms: dict[Monomial, fmpq] = {}
        for left, a in self:
            for right, b in other:
                for term, c in _multiply_terms(left, right):
                    value = a * b if c is None else a * b * c
                    terms[term] = terms[term] + value if term in terms else value
        return NormalForm({term: coefficient for term, coefficient in terms.items() if coefficient})

    def __pow__(self, count: int) -> NormalForm:
        charge_operations(count + math.comb(len(self) + min(count, 1000) - 1, max(len(self) - 1, 0)) if self else count)
        return multiply_forms([self] * count)

    def scale_by(self, factor: fmpq | int) -> NormalForm:
        return NormalForm({term: coefficient * factor for term, coefficient in self} if factor else {})

    @cached_property
    def key(self) -> str:
        return " + ".join(sorted(f"{coefficient}{term.powers}{term.word}" for term, coefficient in self))

    @cached_property
    def atoms(self) -> tuple[Atom, ...]:
        """The top-level atoms of the terms, sorted."""
        return tuple(sorted({atom for term in self.terms for atom in term.atoms}))

    @cached_property
    def nested_atoms(self) -> frozenset[Atom]:
        return frozenset().union(*(atom.nested_atoms for atom in self.atoms))

    @property
    def random(self) -> bool:
        return any(atom.random for atom in self.atoms)

    @property
    def degree(self) -> float:
        """The sum of the absolute values of all exponents."""
        return sum(math.fabs(exponent) for term in self.terms for _, exponent in term.powers)

    @property
    def has_words(self) -> bool:
        return any(term.word for term in self.terms)

    @property
    def number(self) -> fmpq | None:
        """The rational value of this form, or None if it is not constant."""
        return self.terms.get(UNIT_MONOMIAL) if len(self) == 1 else None if self else fmpq(0)

    @property
    def integer(self) -> int | None:
        number = self.number
        return int(number.p) if number is not None and number.q == 1 else None

    @cached_property
    def atom(self) -> Atom | None:
        """The atom that equals this form, or None."""
        return self.atoms[0] if len(self.terms) == 1 == len(self.atoms) and self == self.atoms[0].form else None


UNIT_MONOMIAL = Monomial()


def make_constant(value: fmpq | Exponent) -> NormalForm:
    number = fmpq(value.numerator, value.denominator)
    return NormalForm({UNIT_MONOMIAL: number} if number else {})


ZERO, ONE = make_constant(0), make_constant(1)


def rational_to_exponent(number: fmpq) -> Exponent:
    return int(number.p) if number.q == 1 else Fraction(int(number.p), int(number.q))


def sum_forms(forms: Iterable[NormalForm]) -> NormalForm:
    terms: dict[Monomial, fmpq] = {}
    for form in forms:
        charge_operations(len(form))
        for term, coefficient in form:
            terms[term] = terms[term] + coefficient if term in terms else coefficient
    return NormalForm({term: coefficient for term, coefficient in terms.items() if coefficient})


def multiply_forms(forms: Iterable[NormalForm]) -> NormalForm:
    product = ONE
    for form in forms:
        product = form if product is ONE else product * form
    return product


def make_monomial(powers: Iterable[tuple[Atom, Exponent]], word: tuple[Atom, ...] = ()) -> NormalForm:
    """Return the product of `powers`, whose atoms must be distinct, and `word`."""
    kept_powers, simplified_factors = [], []
    for atom, exponent in sorted(powers):
        if exponent:
            exponent = exponent.numerator if exponent.denominator == 1 else exponent
            if (simplified := atom.simplify_power(exponent)) is None:
                kept_powers.append((atom, exponent))
            else:
                simplified_factors.append(simplified)
    remainder = Monomial(tuple(kept_powers), word).form
    return multiply_forms([remainder, *simplified_factors]) if simplified_factors else remainder


def _multiply_terms(left: Monomial, right: Monomial) -> Iterable[tuple[Monomial, fmpq | None]]:
    word = left.word + right.word
    if not left.powers or not right.powers:
        return [(Monomial(left.powers or right.powers, word), None)]
    powers = dict(left.powers)
    for atom, exponent in right.powers:
        powers[atom] = powers.get(atom, 0) + exponent
    if len(powers) == len(left.powers) + len(right.powers):
        return [(Monomial(tuple(sorted(powers.items())), word), None)]
    return make_monomial(powers.items(), word)
