"""Converts a normal form to a syntax tree."""

from dataclasses import replace

import sympy as sp

from workings.algebra.normal.atoms import (
    INDEX_PLACEHOLDER,
    AggregateAtom,
    ConstantAtom,
    ExpectationAtom,
    FunctionAtom,
    GroupAtom,
    IndicatorAtom,
    InverseAtom,
    TraceAtom,
    TransposeAtom,
    UndefinedFunctionAtom,
    VariableAtom,
    is_function,
)
from workings.algebra.normal.forms import Atom, Exponent, Monomial, NormalForm, make_constant
from workings.algebra.normal.matrices import get_word_shape
from workings.algebra.normal.rewriting import partition_term
from workings.exact.rationals import flint_to_rational
from workings.syntax import (
    Apply,
    Call,
    Div,
    Indicator,
    Infinity,
    Moment,
    Name,
    Neg,
    Node,
    Number,
    Power,
    Prime,
    RoundedNumber,
    Sum,
    Transpose,
    make_product,
    make_relation,
    make_sum,
    sympy_to_ast,
)

_BOUND_INDEX_LETTERS = frozendict({"#": "i", "##": "j", "###": "k", "####": "l"})
# The mark that distinguishes the solution β̂ from an unknown that is also written β̂. It is never displayed.
SOLUTION_MARK = "solved"


def form_to_ast(form: NormalForm, matrix: bool = False) -> Node:
    matrix = matrix or form.has_words
    terms = [
        _term_to_ast(term, flint_to_rational(value), matrix)
        for term, value in sorted(form, key=lambda pair: (pair[1] < 0, pair[0]))
    ]
    return make_sum(terms)


def _term_to_ast(term: Monomial, coefficient: sp.Rational, is_matrix: bool) -> Node:
    powers = sorted(
        term.powers,
        key=lambda pair: (
            not isinstance(pair[0], VariableAtom),
            bool(pair[0].parts),
            isinstance(pair[0], AggregateAtom),
        ),
    )
    numerator_factors = [sympy_to_ast(abs(coefficient.p))] * (abs(coefficient.p) != 1)
    denominator_factors = [sympy_to_ast(coefficient.q)] * (coefficient.q != 1)
    for atom, exponent in powers:
        if is_function(atom, "exp"):
            numerator_factors.append(_exponential_to_ast(atom.parts[0] * make_constant(exponent)))
        else:
            (numerator_factors if exponent > 0 else denominator_factors).append(
                _power_to_ast(atom, max(exponent, -exponent))
            )
    word = [*map(atom_to_ast, term.word)] or [Name("I")] * is_matrix
    product = make_product(
        [Div(make_product(numerator_factors), make_product(denominator_factors)), *word]
        if denominator_factors
        else numerator_factors + word
    )
    return Neg(product) if coefficient < 0 else product


def _power_to_ast(atom: Atom, exponent: Exponent) -> Node:
    base = atom_to_ast(atom)
    if exponent * 2 == 1:
        return Apply("sqrt", (base,))
    return base if exponent == 1 else Power(base, Number(sp.Rational(exponent)))


def _exponential_to_ast(argument: NormalForm) -> Node:
    """Return exp(`argument`), with exp(k log λ) written as λ^k."""
    ((term, coefficient),) = argument
    rest, logarithms = partition_term(term, lambda atom: is_function(atom, "log"))
    if logarithm := logarithms.form.atom:
        return Power(form_to_ast(logarithm.parts[0]), form_to_ast(rest.form.scale_by(coefficient)))
    return Apply("exp", (form_to_ast(argument),))


def atom_to_ast(atom: Atom) -> Node:
    parts = tuple(map(form_to_ast, atom.parts))
    match atom:
        case VariableAtom():
            return variable_to_name(atom)
        case FunctionAtom(function="pi" | "infinity"):
            return Name("pi") if atom.function == "pi" else Infinity()
        case FunctionAtom(function="power"):
            return Power(*parts)
        case FunctionAtom():
            return Apply(atom.function, parts)
        case ConstantAtom():
            return RoundedNumber(atom.value)
        case UndefinedFunctionAtom():
            function: Node = atom.name
            for _ in range(sum(atom.orders)):
                function = Prime(function)
            return Call(function, parts)
        case IndicatorAtom():
            rest = (
                NormalForm({term: value for term, value in atom.body if not term.form.random})
                if atom.random
                else make_constant(0)
            )
            return Indicator(make_relation(form_to_ast(atom.body - rest), atom.relation, form_to_ast(-rest)))
        case AggregateAtom(operation="sum"):
            return Sum(parts[0], variable_to_name(atom.bound_index), *parts[1:])
        case AggregateAtom():
            return Apply(atom.operation, parts[:1])
        case ExpectationAtom():
            return Moment("E", parts[:1], parts[1:])
        case TraceAtom():
            return parts[0] if get_word_shape(atom.word)[0] == "1" else Apply("tr", parts)
        case TransposeAtom():
            return Transpose(parts[0])
        case InverseAtom():
            return Power(parts[0], sympy_to_ast(-1))
    assert isinstance(atom, GroupAtom)
    return parts[0]


def variable_to_name(variable: VariableAtom) -> Name:
    name, indices = variable.name, map(_index_to_subscript, variable.parts)
    subscripts = tuple(next(indices) if subscript == INDEX_PLACEHOLDER else subscript for subscript in name.subscripts)
    letter = "size" if name.letter.startswith("?") else _BOUND_INDEX_LETTERS.get(name.letter, name.letter)
    return replace(name, letter=letter, subscripts=subscripts, mark=name.mark.replace(SOLUTION_MARK, ""))


def _index_to_subscript(index: NormalForm) -> str:
    """Format `index` as a subscript such as 2, i or n-1."""
    shift = index.terms.get(Monomial(), 0)
    letters = [
        _BOUND_INDEX_LETTERS.get(atom.name.letter, atom.name.letter)
        for atom in index.atoms
        if isinstance(atom, VariableAtom)
    ]
    return "+".join(letters) + (f"{int(shift):+}" if shift else "") if letters else str(shift)
