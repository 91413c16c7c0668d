"""A right step with a sign, an exponent or a factor changed must not pass."""

from dataclasses import replace
from fractions import Fraction
from math import prod
from random import Random

import pytest
import sympy as sp
from checker.test_derivations import DERIVATIONS

from workings import check
from workings.checker.problem import Problem
from workings.notation.documents import parse_document
from workings.notation.latex import format_latex
from workings.notation.reader import read
from workings.syntax import (
    Add,
    Brackets,
    Chain,
    Div,
    Moment,
    Mul,
    Name,
    Neg,
    Number,
    Power,
    Prime,
    Sum,
    equation,
    sympy_to_ast,
)

PASSES = ("proved", "tested", "given")
IDENTITIES = [
    r"\sum (x_i - \bar x)^2 = \sum x_i^2 - n\bar x^2",
    r"\sum (x_i - \bar x)(y_i - \bar y) = \sum x_i(y_i - \bar y) - \bar x\sum (y_i - \bar y)",
    r"\sum (y_i - a - bx_i)^2 = \sum (y_i - a)^2 - 2b\sum x_i(y_i - a) + b^2\sum x_i^2",
    r"\frac{\sum cx_iy_i}{\sum (cx_i)^2} = \frac{\sum x_iy_i}{c\sum x_i^2}",
    r"Var(aX + bY) = a^2Var(X) + b^2Var(Y) + 2ab\,Cov(X, Y)",
    r"E[(X - c)^2] = Var(X) + (E(X) - c)^2",
    r"Cov(X + Y, X - Y) = E(X^2) - E(X)^2 - Var(Y)",
    r"(z - Aw)'(z - Aw) = z'z - 2w'A'z + w'A'Aw",
    r"(A + B)'(A - B) = A'A - A'B + B'A - B'B",
    r"\frac{3}{8} + \left(\frac12\right)^2 = 1 - \frac{3}{2^3}",
]
VALUES = {
    "a": 3, "b": -5, "c": Fraction(7, 2), "n": 4, "x": (2, -3, 7, 11), "y": (5, 1, -4, 13), "X": (1, 4, -6, 9),
    "Y": (8, -2, 3, 5), "A": sp.Matrix([[1, 2], [5, 3]]), "B": sp.Matrix([[4, -1], [2, 7]]), "w": sp.Matrix([2, 9]),
    "z": sp.Matrix([-3, 4]),
}  # fmt: skip


def value(node, at=None):
    """Brute force on four observations or outcomes, with none of the checker's algebra."""

    def mean(function):
        return sum(map(function, range(4))) / sp.Integer(4)

    match node:
        case Number(number):
            return number
        case Name(letter, _, "bar"):
            return mean(VALUES[letter].__getitem__)
        case Name(letter):
            return sp.sympify(VALUES[letter][at] if isinstance(VALUES[letter], tuple) else VALUES[letter])
        case Brackets((body,)):
            return value(body, at)
        case Neg(body):
            return -value(body, at)
        case Prime(body):
            return value(body, at).T
        case Add((first, *others)):
            return sum((value(term, at) for term in others), value(first, at))
        case Mul(factors):
            return prod(value(factor, at) for factor in factors)
        case Div(top, bottom):
            return value(top, at) / value(bottom, at)
        case Power(base, exponent):
            return value(base, at) ** value(exponent)
        case Sum(body):
            return 4 * mean(lambda each: value(body, each))
        case Moment("E", (body,)):
            return mean(lambda each: value(body, each))
        case Moment(_, arguments):
            first, last = arguments[0], arguments[-1]
            return value(Moment("E", (first * last,))) - value(Moment("E", (first,)) * Moment("E", (last,)))


def mutants(side):
    """The side with one sign, exponent or factor changed, in every way."""
    for part in side.walk_tree():
        if isinstance(part, Add):
            for place, term in enumerate(part.terms):
                body = term.body if isinstance(term, Neg) else term
                for changed in (body if body is not term else Neg(term), Add((term, term))):
                    terms = (*part.terms[:place], *getattr(changed, "terms", [changed]), *part.terms[place + 1 :])
                    yield side.substitute_nodes({part: Add(terms)})
        elif isinstance(part, Power) and isinstance(part.exponent, Number):
            yield side.substitute_nodes({part: Power(part.base, sympy_to_ast(part.exponent.value + 1))})
    yield Neg(Brackets((side,)))
    yield Mul((sympy_to_ast(2), Brackets((side,))))


@pytest.mark.parametrize("identity", IDENTITIES)
def test_a_mutant_is_wrong_just_when_its_value_differs(identity):
    left, right = read(identity).sides
    assert value(left) == value(right)
    for mutant in mutants(right):
        (step,) = check(f"$${format_latex(equation(left, mutant))}$$").steps
        assert step.verdict == ("proved" if value(mutant) == value(left) else "wrong"), format_latex(mutant)


def steps_of(document):
    return [step for steps in Problem(document).steps() for step in steps]


def mutated(document, place, link, side):
    chain = document[place].formula
    links = tuple(replace(each, right=side) if each is link else each for each in chain.links)
    return [
        *document[:place],
        replace(document[place], formula=Chain(chain.first, links), alternatives=()),
        *document[place + 1 :],
    ]


def proved_equalities(document):
    """Each link of a plain chain that is proved, with the place of its statement and the place of its step."""
    steps = {
        id(step.statement.last): (order, step)
        for order, step in enumerate(steps_of(document))
        if isinstance(step.statement, Chain)
    }
    for place, statement in enumerate(document):
        for link in statement.formula.links if isinstance(getattr(statement, "formula", None), Chain) else ():
            order, step = steps.get(id(link.right), (None, None))
            if step and step.verdict == "proved" and link.relation == "=":
                yield place, link, order


def test_no_step_of_a_right_derivation_passes_with_a_side_doubled_or_negated():
    chance, tried = Random(3), 0
    for title, text in list(DERIVATIONS.items())[::2]:
        document = list(parse_document(text))
        links = [] if " % " in text or "section" in text else list(proved_equalities(document))
        links = [each for each in links if Number(0) not in document[each[0]].formula.sides]
        for place, link, order in chance.sample(links, min(1, len(links))):
            side = chance.choice(list(mutants(link.right))[-2:])
            tried += 1
            assert steps_of(mutated(document, place, link, side))[order].verdict not in PASSES, title
    assert tried > 60
