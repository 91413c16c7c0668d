import re

from workings import Cov, Discrete, E, Normal, Sheet, Var
from workings.sheets.latex_templates import TEMPLATES


def find_mean_labels(sheet):
    return re.findall(r"E\(([A-Z](?:_\{\d\})?)\) &?=", TEMPLATES["article"](sheet, has_solutions=True).render_source())


def test_parts_that_each_name_a_variable_y_keep_that_name():
    X = Normal(3, sd=2)
    sheet = Sheet("Quiz")
    problem = sheet.problem("Shifts", X)
    for shift in (1, 2, 3):
        problem.part(f"Let $Y = X + {shift}$. Find $E(Y)$.", solution=E((X + shift).named("Y")))
    key = TEMPLATES["article"](sheet, has_solutions=True).render_source()
    assert "Y_" not in key
    assert [key.count(f"Y = X + {shift}") for shift in (1, 2, 3)] == [2, 2, 2]


def test_reassigned_variable_keeps_its_name_in_each_part():
    sheet = Sheet("Quiz")
    problem = sheet.problem("Coins")
    for maximum in (1, 2):
        W = Discrete({0: 0.5, maximum: 0.5})
        problem.part("Find $E(W)$.", given=W, solution=E(W))
    assert find_mean_labels(sheet) == ["W", "W"]


def test_variable_is_declared_again_after_another_took_its_name():
    first, second = (Discrete({0: 0.5, maximum: 0.5}, name="Y") for maximum in (17, 19))
    sheet = Sheet("Quiz")
    problem = sheet.problem("Coins", first).part("Mean?", solution=E(second)).part("Variance?", solution=Var(first))
    assert problem.parts[1].solution[0].statement == problem.opening.question[0].statement


def test_two_variables_in_one_statement_or_working_are_numbered_only_there():
    first, second = (Discrete({0: 0.5, maximum: 0.5}, name="Y") for maximum in (1, 2))
    sheet = Sheet("Quiz")
    sheet.problem("Both", first, second).part("Mean of the second?", solution=E(second))
    sheet.problem("One", "Find the mean.", second, solution=E(second))
    assert find_mean_labels(sheet) == ["Y_{2}", "Y"]
    sheet.problem("Parts").part("A", solution=E(first)).part("B", solution=E(second)).part(
        "C", solution=Cov(first, second)
    )
    assert "(Y, Y_{2})" in TEMPLATES["article"](sheet, has_solutions=True).render_source()


def test_authored_name_overrides_letter_from_earlier_problem():
    coin = Discrete({0: 0.5, 1: 0.5})
    X = Discrete({0: 0.5, 7: 0.5})
    sheet = Sheet("Quiz")
    sheet.problem("Coin", "Find the mean.", coin, solution=E(coin))
    sheet.problem("Both", "Find $E(X)$.", coin, X, solution=E(X))
    assert find_mean_labels(sheet) == ["X", "X"]
