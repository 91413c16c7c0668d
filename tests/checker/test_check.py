import json
import os
import subprocess
import sys

import pytest
from checker.test_derivations import DERIVATIONS, lines
from hypothesis import given
from hypothesis import strategies as st

from workings import Discrete, Var, WorkingsError, check, minimize, mle
from workings.checker.finding import Verdict

LINE = r"\sum_{i=1}^n (Y_i - b_0 - b_1 X_i)^2"


def verdicts(text):
    return [step.verdict for step in check(text).steps]


def only_wrong(text):
    (step,) = [step for step in check(text).steps if step.verdict == "wrong"]
    return step


def test_a_chain_is_a_step_for_each_link():
    assert verdicts(r"$$(a+b)^2 = a^2 + b^2 = b^2 + a^2$$") == ["wrong", "proved"]


def test_a_counterexample_can_be_redone_by_hand():
    step = only_wrong(r"$$\sum (X_i - \bar X)^2 = \sum X_i^2 - \bar X^2$$")
    assert step.counterexample == "With X = (1, 2, 4) and n = 3, the left side is 14/3 and the right side 140/9."


@pytest.mark.parametrize(
    ("text", "slip"),
    [
        (r"(a - b)^2 = a^2 + 2ab + b^2", "a sign"),
        (r"\sum (x_i + c) = \sum x_i + c", "a dropped n"),
        (r"Var(aX) = a Var(X)", "a missing square"),
        (r"\sum x_i y_i = \sum x_i \sum y_i", "a sum of products is split"),
        (r"(AB)' = A'B'", "the order of the factors"),
    ],
)
def test_the_likely_slip_is_named(text, slip):
    assert slip in only_wrong(f"$${text}$$").slip


@pytest.mark.parametrize(
    ("title", "reason"),
    [
        ("moments: a probability as a density", "used as a density"),
        ("numbers: n is left after a limit", "after the limit"),
        ("optima: an unknown mean may not", "unknown parameter μ"),
        ("sums: a sum from an unbound index", "nothing binds"),
    ],
)
def test_category_errors_are_named(title, reason):
    assert reason in only_wrong(DERIVATIONS[title]).reason


def test_a_carried_step_names_the_slip_and_a_return_to_the_truth_is_proved():
    report = check("$$2x + 1 = 7$$\n$$2x = 8$$\n$$x = 4$$\n$$x = 3$$")
    assert [step.verdict for step in report.steps] == ["given", "wrong", "carried", "proved"]
    assert "line 2" in report.steps[2].reason


def test_only_the_link_to_zero_is_given():
    assert verdicts(r"$$S(b) = \sum (y_i - b)^2$$ $$S'(b) = -2\sum (y_i - b) = 0$$") == ["given", "proved", "given"]


def test_givens_alone_do_not_pass():
    assert check("$$a = 2$$").status == 3


def test_nothing_is_proved_from_givens_that_contradict_each_other():
    assert verdicts(r"$$a + b = 1, \quad 2a + 2b = 3 \quad \text{(given)}$$ $$0 = 1$$")[1:] == ["unchecked", "wrong"]


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (r"x(x-1) = x^2 - x", "proved"),
        (r"X_i(Y_i - b) = X_iY_i - bX_i", "proved"),
        (r"\sum_{i=1}^n X_i + 1 = 1 + n\bar X", "proved"),
        (r"\frac{1}{2^{99}} = \frac{1}{2^{98}}", "wrong"),
        (r"\sqrt{1/n} = \frac{1}{\sqrt n}", "proved"),
        (r"X + x = 2X", "wrong"),
        (r"\nabla_b (\|y - Xb\|^2 + \|b\|^2) = 2X'(Xb - y) + 2b", "proved"),
    ],
)
def test_pitfalls(text, verdict):
    assert verdicts(f"$${text}$$") == [verdict]


@pytest.mark.parametrize(
    "text",
    [
        r"9^{9^{9^9}} = 2",
        r"(10^{9})! = 2",
        r"\binom{10^{12}}{10^{11}} = 3",
        r"\sum_{k=1}^{10^{12}} \frac{1}{k} = 3",
        r"(x + y)^{100000} = x",
        r"e^{e^{e^{e^{e^{x}}}}} = e^{e^{e^{e^{e^{2x}}}}} + \frac{1}{0}",
    ],
)
def test_runaway_steps_are_unchecked_and_the_rest_goes_on(text):
    assert verdicts(f"$${text}$$\n$$1 + 1 = 2$$") == ["unchecked", "proved"]


def test_the_lectures_have_no_right_line_accused(shared):
    first, second = (
        shared / "lectures" / name for name in ("probability-and-regression.txt", "regression-and-likelihood.txt")
    )
    assert not lines(check(first.read_text(encoding="utf-8"), path=first), "wrong")
    report = check(second.read_text(encoding="utf-8"), path=second)
    accused = [step.source for step in report.steps if step.verdict == "wrong"]
    assert sum("j = i" in source for source in accused) == 2
    assert all("j = i" in source or "P(Y = y)" in source for source in accused)


def test_verdicts_and_reasons_do_not_depend_on_the_hash_seed():
    texts = json.dumps([text for text in DERIVATIONS.values() if "% wrong" in text][::4])
    script = "import json, sys, workings; print(ascii([workings.check(text).steps for text in json.load(sys.stdin)]))"
    outputs = {
        subprocess.run(
            [sys.executable, "-c", script],
            input=texts,
            capture_output=True,
            text=True,
            check=True,
            env=os.environ | {"PYTHONHASHSEED": seed},
        ).stdout
        for seed in ("1", "2")
    }
    assert len(outputs) == 1


@pytest.mark.parametrize(
    ("formula", "verdict"),
    [
        (r"\hat\beta_1 = \frac{n\sum X_iY_i - \sum X_i\sum Y_i}{n\sum X_i^2 - (\sum X_i)^2}", "proved"),
        (r"\frac{\sum (X_i - \bar X) Y_i}{\sum (X_i - \bar X) X_i}", "proved"),
        (r"$b_0 = \bar Y - b_1\bar X$", "proved"),
        (r"\hat\beta_0 = \bar Y + \hat\beta_1\bar X", "wrong"),
        (r"b_1 = \frac{\sum X_iY_i}{\sum X_i^2}", "wrong"),
        (r"b_1 = \frac{S_{xy}}{S_{xx}}", "unchecked"),
    ],
)
def test_a_formula_against_least_squares(formula, verdict):
    (step,) = check(formula, against=minimize(LINE, over=["b_0", "b_1"])).steps
    assert step.verdict == verdict


def test_a_formula_against_other_answers():
    matrix = minimize(r"(\mathbf y - \mathbf X\mathbf b)'(\mathbf y - \mathbf X\mathbf b)", over=r"\mathbf b")
    rate = mle(r"\lambda e^{-\lambda x}", over=r"\lambda", support="x > 0")
    variance = Var(Discrete({-2: 0.25, 0: 0.5, 4: 0.25}))
    for answer, right, wrong in [
        (matrix, r"\hat\beta = (X^TX)^{-1}X^Ty", r"(XX')^{-1}X'y"),
        (rate, r"\hat\lambda_{MLE} = n/\sum x_i", r"\hat\lambda = \bar x"),
        (variance, r"5 - 0.5^2", "5"),
    ]:
        assert (check(right, against=answer).status, check(wrong, against=answer).status) == (0, 1)


def test_what_is_no_text_or_no_answer_is_refused():
    with pytest.raises(WorkingsError, match="text of a derivation"):
        check(None)
    with pytest.raises(WorkingsError, match="takes an Answer"):
        check("x", against="x")


def test_a_definition_that_cannot_be_read_is_not_given():
    assert verdicts(r"$$S = \frac{1}{(2$$ $$1 + 1 = 2$$") == ["unchecked", "proved"]


@given(st.sampled_from(sorted(DERIVATIONS)), st.data())
def test_a_derivation_with_a_stray_symbol_gets_verdicts_and_no_error(title, data):
    text = DERIVATIONS[title]
    place = data.draw(st.sampled_from([place for place, each in enumerate(text) if each in "=+-)$]"]))
    stray = data.draw(st.sampled_from(["'", "^{-1}", " X ", r" \bar x ", r" \sum ", r" + \dots ", r" \pm 1 ", " = 0 "]))
    assert {step.verdict for step in check(text[:place] + stray + text[place:]).steps} <= set(Verdict)
