import re

import pytest

from workings import Discrete, E, Sheet, Var, WorkingsError, binomial_test, ols
from workings.sheets.latex_templates import TEMPLATES
from workings.sheets.web import HtmlDocument

DOCUMENTS = [*TEMPLATES.values(), HtmlDocument]
X = Discrete({-2: 0.25, 0: 0.5, 4: 0.25}, name="X")


def render_key(sheet):
    return TEMPLATES["article"](sheet, has_solutions=True).render_source()


def render_handout(sheet):
    return TEMPLATES["article"](sheet, has_solutions=False).render_source()


@pytest.mark.parametrize("document", DOCUMENTS)
def test_handout_is_independent_of_solutions(document):
    def make_sheet(answer, remark):
        sheet = Sheet("Quiz")
        sheet.problem("With parts", "Given", X).part("Find it.", answer, remark, points=2)
        sheet.problem("Without", "Find it.", X, answer, remark, points=1)
        sheet.problem("In a list", "Find it.", [answer])
        sheet.problem("With arithmetic", "Find it.", answer - 1)
        sheet.remark("An example.", answer, remark)
        return sheet

    one, other = make_sheet(E(X), "Half."), make_sheet(Var(X), "Nearly five.")
    assert document(one, has_solutions=False).render_source() == document(other, has_solutions=False).render_source()
    assert document(other, has_solutions=True).render_source().count("Nearly five.") == 3


def test_fit_data_is_in_handout_and_coefficients_only_in_key():
    sheet = Sheet("Quiz")
    sheet.problem("Hours", "Fit a line.", ols(y=[52, 53, 55, 56], x=[1, 2, 3, 4]))
    assert ("52 & 53" in render_handout(sheet), "50.5" in render_handout(sheet), "50.5" in render_key(sheet)) == (
        True,
        False,
        True,
    )


def test_given_answer_shows_result_in_handout():
    sheet = Sheet("Quiz")
    sheet.problem("Payoff", X, "You may use", given=E(X)).part("Find the variance.", Var(X))
    assert r"\[ E(X) = 0.5 \]" in render_handout(sheet)


def test_statement_table_is_not_repeated_in_solutions():
    sheet = Sheet("Quiz")
    sheet.problem("Payoff", X).part("Mean?", E(X)).part("Variance?", Var(X))
    assert render_key(sheet).count(r"\begin{array}") == 1


def test_declaration_is_repeated_after_redeclaration():
    sheet = Sheet("Quiz")
    problem = sheet.problem("Coins")
    for tosses in (10, 10, 12, 10):
        problem.part("Is it fair?", binomial_test(9, tosses, p=0.5))
    assert re.findall(r"Binomial}\((\d+)", render_key(sheet)) == ["10", "12", "10"]
    assert render_key(sheet).count("reject") == 4


def test_variables_in_one_problem_get_distinct_names():
    first, second = (Discrete({0: 0.5, maximum: 0.5}) for maximum in (1, 2))
    sheet = Sheet("Quiz")
    sheet.problem("Two", first, second).part("Mean of the second?", E(second))
    assert ("P(X = x)" in render_key(sheet), "P(Y = y)" in render_key(sheet), "E(Y)" in render_key(sheet)) == (
        True,
        True,
        True,
    )


def test_points_are_summed():
    sheet = Sheet("Quiz")
    sheet.problem("A").part("a", points=0.1).part("b", points=0.2)
    sheet.problem("B", points=10)
    assert "(0.3 points)" in render_handout(sheet)
    assert "10.3 points in all" in render_handout(sheet)


def test_points_on_both_problem_and_part_are_rejected():
    with pytest.raises(WorkingsError, match="either to the problem or to its parts"):
        Sheet("Quiz").problem("A", points=5).part("a", points=2)


@pytest.mark.parametrize(
    ("notation", "present", "absent"),
    [
        ({}, r"\mathbf{X}'", r"\top"),
        ({"transpose": "top"}, r"\mathbf{X}^{\top}", r"\mathbf{X}'"),
        ({"expectation": "E[]"}, r"\mathbb{E}[X]", "E(X)"),
        ({"numbers": "fractions"}, r"\frac{1}{4}", "0.25"),
        ({"digits": 7}, "0.3333333", r"0.3333}"),
    ],
)
def test_notation_option_applies_to_workings(notation, present, absent):
    sheet = Sheet("Quiz", **notation)
    sheet.problem(
        "All", E(X), E(Discrete({0: "2/3", 1: "1/3"}, name="W")), ols(y=[2, 3, 5], x=[[1, 1], [1, 2], [1, 3]])
    )
    assert present in render_key(sheet)
    assert absent not in render_key(sheet)


@pytest.mark.parametrize(
    ("invalid_call", "message"),
    [
        (lambda: Sheet("A", template="slides"), "one of 'article'"),
        (lambda: Sheet("A", transpose="T"), "transpose= takes one of"),
        (lambda: Sheet("A", digits=0), "from 1 to 20"),
        (lambda: Sheet("A", colour="red"), "no option colour="),
        (lambda: Sheet(3), "title must be a string"),
        (lambda: Sheet("A").problem("B").part(E(X)), "question must be a string"),
        (lambda: Sheet("A").problem("B").part("C", None), "cannot show None"),
        (lambda: Sheet("A").problem("B").part("C", X >= 0), "cannot show"),
        (lambda: Sheet("A").problem("B", {"X": [1, 2], "Y": [3]}), "from 1 to 2 values"),
    ],
)
def test_invalid_call_raises_descriptive_error(invalid_call, message):
    with pytest.raises(WorkingsError, match=message):
        invalid_call()
