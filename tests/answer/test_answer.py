import math
import operator
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

from workings import Answer, WorkingsError
from workings.answer import Step
from workings.errors import LimitError
from workings.syntax import Moment, Name, equation, sympy_to_ast

p, n = sp.symbols("p n")
VARIANCE = Moment("Var", (Name("X"),))


def make_answer(value, conditions=()):
    return Answer(
        value, lambda: [Step(equation(VARIANCE, sympy_to_ast(value)), "So", boxed=True)], VARIANCE, conditions
    )


A = make_answer(sp.Rational(19, 4))
fractions = st.fractions(min_value=-50, max_value=50, max_denominator=60)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (sp.Rational(19, 4), "19/4 = 4.75"),
        (sp.Integer(5), "5"),
        (sp.Rational(1, 3), "1/3 ≈ 0.3333"),
        (sp.sqrt(19) / 2, "√19/2 ≈ 2.179"),
        (sp.Rational(319, 2**48), "319/281474976710656 ≈ 1.133e-12"),
        ({"b_0": sp.Rational(101, 2), "b_1": sp.Rational(7, 5)}, "b_0 = 101/2 = 50.5,  b_1 = 7/5 = 1.4"),
    ],
)
def test_repr_is_the_exact_value_and_its_decimal(value, expected):
    assert repr(make_answer(value)) == expected


def test_a_huge_fraction_is_abbreviated():
    output = repr(make_answer(sp.Rational(3**20_000, 2**31_700)))
    assert len(output) < 80
    assert "9,543 digits" in output
    assert output.endswith(f"≈ {float(Fraction(3**20_000, 2**31_700)):.4f}")


@pytest.mark.parametrize(
    "equal_value", [Fraction(19, 4), 4.75, Decimal("4.75"), np.float64(4.75), sp.Rational(19, 4), A]
)
def test_answer_equals_its_value_in_any_numeric_type(equal_value):
    assert equal_value == A
    assert operator.eq(A, equal_value)
    assert hash(A) == hash(Fraction(19, 4))


@pytest.mark.parametrize("other", [4.7500001, None, [1], float("nan"), make_answer({"b": sp.S.One})])
def test_answer_differs_from_other_values(other):
    assert operator.ne(A, other)


@pytest.mark.parametrize(
    "operation", [operator.add, operator.sub, operator.mul, operator.truediv, operator.lt, operator.ge]
)
@given(fractions.filter(bool), fractions.filter(bool))
def test_arithmetic_agrees_with_fractions(operation, left, right):
    a, b = make_answer(sp.Rational(left)), make_answer(sp.Rational(right))
    assert operation(a, right) == operation(left, b) == operation(a, b) == operation(left, right)


@given(fractions)
def test_conversions_agree_with_fractions(value):
    for convert in (int, float, math.floor, math.ceil, abs, bool, operator.neg):
        assert convert(make_answer(sp.Rational(value))) == convert(value)


def test_arithmetic_with_floats_and_sympy_is_exact():
    assert sp.Rational(97, 20) == A + 0.1
    assert sp.sqrt(A) == sp.sqrt(19) / 2
    assert p * A == 19 * p / 4
    assert (A**2, f"{A:.1f}", round(A, 1)) == (sp.Rational(361, 16), "4.8", sp.Rational(24, 5))


def test_decimal_has_the_requested_digit_count():
    assert Decimal(make_answer(sp.sqrt(2)).decimal(20)) == Decimal("1.4142135623730950488")


@pytest.mark.parametrize("operation", [float, operator.neg, lambda a: a + 1, lambda a: a.decimal(3)])
def test_numeric_operation_on_dict_answer_raises(operation):
    with pytest.raises(WorkingsError, match=r"not a single number.*\.value"):
        operation(make_answer({"b": sp.S.One}))


def test_float_of_symbolic_answer_raises():
    with pytest.raises(WorkingsError, match=r"depends on p.*\.at"):
        float(make_answer(p))


def test_at_substitutes_by_name_and_adds_a_step():
    substituted = make_answer(n * p * (1 - p)).at({"p": 0.3}).at({"n": 10})
    assert substituted.value == sp.Rational(21, 10)
    assert [step.boxed for step in substituted.steps] == [False, False, True]


@pytest.mark.parametrize(
    ("values", "message"),
    [({"q": 1}, "names nothing"), ({"p": 2}, "needs p ≤ 1"), ({"p": 0}, "not defined"), ([0.3], "takes a dict")],
)
def test_at_rejects_invalid_values(values, message):
    with pytest.raises(WorkingsError, match=message):
        make_answer(1 / p, [p <= 1]).at(values)


@pytest.mark.parametrize("formula", [3**n, sp.factorial(n), 1 + 2 ** (2**n)])
def test_at_raises_limit_error_for_oversized_result(formula):
    with pytest.raises(LimitError):
        make_answer(formula).at({"n": 10**12})


def test_answer_is_immutable():
    dict_answer = make_answer({"b": sp.S.One})
    dict_answer.value["b"] = 2
    assert dict_answer.value == {"b": 1}
    with pytest.raises(AttributeError):
        A.value = 1
    with pytest.raises(AttributeError):
        del A.label


def test_steps_are_lazy_and_cached():
    calls = []
    lazy = Answer(sp.S.One, lambda: calls.append(1) or [Step("Plainly.")])
    assert (repr(lazy), lazy + 1, calls) == ("1", 2, [])
    assert lazy.steps == lazy.steps == (Step("Plainly."),)
    assert calls == [1]
