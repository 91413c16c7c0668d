"""The functions that latex2sympy2 defines for the reader, and latex2sympy2 as an independent reader."""

import math

import pytest
import sympy as sp
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from latex2sympy2 import LatexCalculator

from workings import check
from workings.errors import WorkingsError
from workings.notation.latex import format_latex
from workings.notation.reader import ReadingError, read
from workings.syntax import Name, ast_to_sympy


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"\sec 2", 1 / math.cos(2)),
        (r"\csc(2)^2", 1 / math.sin(2) ** 2),
        (r"\cot^2 2 \sec{2}", 1 / math.tan(2) ** 2 / math.cos(2)),
        (r"\operatorname{sech}(1 - 3)", 1 / math.cosh(-2)),
        (r"\csch 2", 1 / math.sinh(2)),
        (r"\coth 2", 1 / math.tanh(2)),
        (r"\sec^{-1}(-2)", math.acos(-1 / 2)),
        (r"\arccsc 2", math.asin(1 / 2)),
        (r"\operatorname{arccot} 2", math.atan(1 / 2)),
        (r"\sinh^{-1}(-2)", math.asinh(-2)),
        (r"\operatorname{arcosh} 2", math.acosh(2)),
        (r"\tanh^{-1} 0.5", math.atanh(0.5)),
        (r"\gcd(12, 18)", 6),
        (r"\operatorname{lcm}(4, 6, 10)", 60),
        (r"2^{10} \bmod 7", 2),
        (r"1 + ((3 - 10) \mod 5)", 4),
    ],
)
def test_elementary_function_has_the_standard_value(source, expected):
    assert float(ast_to_sympy(read(source))) == pytest.approx(expected)


def test_gcd_of_symbols_has_no_value():
    with pytest.raises(WorkingsError, match="gcd"):
        ast_to_sympy(read(r"\gcd(a, b)"))


def test_word_without_a_backslash_is_not_a_function():
    assert read(r"\mathrm{sec}\,x") == Name("sec") * Name("x")


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (r"a + b \bmod 5", "ambiguous"),
        (r"a \bmod 5 + b", "ambiguous"),
        (r"17 \equiv 2 \mod 5", "Congruences"),
        (r"17 = 2 \quad (\mod 5)", "operand on its left"),
        (r"\sec(a, b)", "one argument"),
    ],
)
def test_invalid_call_raises(source, reason):
    with pytest.raises(ReadingError, match=reason):
        read(source)


def test_nested_definitions_do_not_grow_exponentially():
    assert len(format_latex(read(r"\coth(" * 20 + "x" + ")" * 20))) < 5000


@pytest.mark.parametrize(
    "identity",
    [r"\sec^2 x = 1 + \tan^2 x", r"\tanh^{-1} r = \frac12 \ln\frac{1+r}{1-r}", r"\gcd(12, 18) = 6", r"2 = 17 \bmod 5"],
)
def test_checker_verifies_identity(identity):
    (step,) = check(f"$${identity}$$").steps
    assert step.verdict in ("proved", "tested")


@pytest.mark.parametrize(
    "document",
    [
        r"$$\sec 60 = 2$$",
        r"$$\sec(60)^2 + \sec(60)^2 + \sec(60)^2 = 12$$",
        r"$$\sqrt{1 + \tan^2\theta} = \sec\theta$$",
        r"$$\cot^{-1}(-1) = 3\pi/4$$",
        r"$$\operatorname{arccot} 0 = \pi/2$$",
        r"$$(-7) \bmod 5 = -2$$",
        r"$$17 = 2 \mod 5$$",
        r"Let $y = \sec 60$. Then $$y + 1 = 3$$",
        r"Let $x = 2 \mod 5$. Then $$2x = 14$$",
        r"Let $x = 2\sec\theta$. Then $$\sqrt{x^2 - 4} = 2\tan\theta$$",
    ],
)
def test_other_convention_is_not_reported_as_wrong(document):
    assert "wrong" not in [step.verdict for step in check(document).steps]


# Both readers agree on these forms. They differ by design on `1/2 x`, `\log` and transposes.
UNARY_TEMPLATES = ("(-@)", "(@)^{2}", r"\sin(@)", r"\sec(@)", r"\cot(@)", r"\sinh^{-1}(@)", r"\sqrt{1 + (@)^{2}}")
BINARY_TEMPLATES = ("@ + @", "@ - @", r"@ \cdot @", r"@ \times @", r"\frac{@}{@}", "(@ / (@))", "(@ + @)")
POINT = frozendict({sp.Symbol("a"): sp.Rational(13, 17), sp.Symbol("x"): sp.Rational(-29, 19)})


def fill_template(template, operands):
    for operand in operands:
        template = template.replace("@", operand, 1)
    return template


def extend_sources(operands):
    return st.one_of(
        st.builds(fill_template, st.sampled_from(UNARY_TEMPLATES), st.tuples(operands)),
        st.builds(fill_template, st.sampled_from(BINARY_TEMPLATES), st.tuples(operands, operands)),
    )


@settings(max_examples=100)
@given(st.recursive(st.sampled_from(["a", "x", "2", "7", "0.25", "3 x"]), extend_sources, max_leaves=5))
def test_reader_agrees_with_latex2sympy2(source):
    try:
        actual = ast_to_sympy(read(source)).subs(dict(POINT)).evalf(30)
    except ReadingError:
        raise
    except WorkingsError:  # A division by 0, or an opaque call.
        assume(False)
    assume(actual.is_finite)
    expected = LatexCalculator().parse(source, {}).doit().subs(dict(POINT)).evalf(30)
    assert complex(actual) == pytest.approx(complex(expected))
