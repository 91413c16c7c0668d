import unicodedata
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workings.answer.mathml import latex_to_mathml
from workings.answer.spreadsheet import format_csv
from workings.notation.latex import format_latex
from workings.syntax import TextNode

FRAGMENTS = [
    r"\text{", "}", "{", "<img>", "</math>", "&", '"', "$", r"\href{javascript:go()}", r"\style{color:red}", "x", "^",
    r"\class{a\" onclick=b}", r"\unicode{x3C}", r"\begin{aligned}", r"\end{aligned}", r"\\", r"\def\a{\a\a}\a", "&#60;",
]  # fmt: skip


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=8).map("".join))
def test_formula_cannot_inject_markup(formula):
    for element in ElementTree.fromstring(latex_to_mathml(formula)).iter():
        assert element.tag == "code" or element.tag.startswith("m")
        assert not {"href", "style", "onclick"} & set(element.attrib)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (r"a < b", "a<b"),
        (r"\text{5\% of $x$ \& <b> \'e}", "5% of x & <b> é"),
        (r"\begin{aligned} a &= b \\[2pt] &= c \end{aligned}", "a=b=c"),
        (r"3 ex + 2 mu", "3ex+2mu"),
        (r"a \not= b \not{=} c \not < d", "a≠b≠c≮d"),
        (r"\not\in \not\equiv \not\sim \not\le \not| \not\subset", "∉≢≁≰∤⊄"),
        (r"X \not\perp Y \not\!\perp\!\!\!\perp Z", "X⟂\u0338Y⟂⟂\u0338Z"),
        (r"\not\implies \not\propto", "⟹\u0338∝\u0338"),
        (r"\mathbb{1} \mathbb R \mathbb{RP} \mathcal{AB} \mathfrak C", "𝟙ℝℝℙ𝒜ℬℭ"),
        (r"\bigl\{ \arg z \bigr\} \left< a \right>", "{argz}⟨a⟩"),
        (r"\text{m\textsuperscript{4} Київ}", "m⁴ Київ"),
        (r"\frac{a}{", r"\frac{a}{"),
    ],
)
def test_mathml_text_has_exactly_the_expected_symbols(formula, expected):
    assert "".join(ElementTree.fromstring(latex_to_mathml(formula)).itertext()).replace("\xa0", " ") == expected


@pytest.mark.parametrize(
    ("formula", "tag", "operands"),
    [
        (r"\binom52", "mfrac", ["5", "2"]),
        (r"\frac a12", "mfrac", ["a", "1"]),
        (r"\frac{1}23", "mfrac", ["1", "2"]),
        (r"\sqrt23", "msqrt", ["2"]),
        (r"\sqrt[3]27", "mroot", ["2", "3"]),
        (r"x^ 12", "msup", ["x", "1"]),
    ],
)
def test_an_argument_without_braces_is_one_digit_as_in_tex(formula, tag, operands):
    element = ElementTree.fromstring(latex_to_mathml(formula)).find(f".//{tag}")
    assert ["".join(operand.itertext()) for operand in element] == operands


@given(st.text("aZ5 %&_{}\\~^<éñąưễßжЙїβά²₁⁻½⅓€₹≠∉中", max_size=12))
def test_text_in_a_formula_keeps_every_character(text):
    element = ElementTree.fromstring(latex_to_mathml(format_latex(TextNode(f"({text})"))))
    assert unicodedata.normalize("NFC", "".join(element.itertext()).replace("\xa0", " ")) == f"({text})"


def test_csv_escapes_spreadsheet_formulas():
    assert format_csv([["=1+1", "@a", "-1/2", -0.5, 'a,"b"']]) == '\'=1+1,\'@a,\'-1/2,-0.5,"a,""b"""\n'
