"""Which items of a call reach the handout, and which calls are too ambiguous to build."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workings import Binomial, E, Sheet, Var, WorkingsError, histogram, mle, ols, plot
from workings.sheets.latex_templates import TEMPLATES
from workings.sheets.web import HtmlDocument

DOCUMENTS = [*TEMPLATES.values(), HtmlDocument]
SETUP = ["X = Binomial(10, 0.37)", "fit = ols(y=[52, 53, 55, 56], x=[1, 2, 3, 4])"]
BUILD = ("build", "--format", "tex,html")
X = Binomial(10, 0.37, name="X")
FIT = ols(y=[52, 53, 55, 56], x=[1, 2, 3, 4])


def render_sheet(sheet, has_solutions=False, document=TEMPLATES["article"]):
    return document(sheet, has_solutions).render_source()


def render_problem(*items, has_solutions=False, **options):
    sheet = Sheet("Quiz")
    sheet.problem("Title", *items, **options)
    return render_sheet(sheet, has_solutions)


@pytest.mark.parametrize("document", DOCUMENTS)
def test_explicit_solution_is_only_in_the_key(document):
    def make_sheet(solution):
        sheet = Sheet("Quiz")
        sheet.problem("A", "Find it.", X, solution=solution, points=2)
        sheet.problem("B", "Find it.", X, solution=solution).part("And this?", solution=solution)
        sheet.remark("An example.", solution=solution)
        return sheet

    expected_handout = render_sheet(make_sheet("Other."), document=document)
    for solution in ("Secret $x$", ["Secret"], ["Secret", "two"], (plot(X), "Secret", E(X), {"a": [E(X)]})):
        assert render_sheet(make_sheet(solution), document=document) == expected_handout
        assert render_sheet(make_sheet(solution), True, document).count("Secret") == 4


def test_strings_in_a_list_are_text_unless_they_are_labels():
    key = render_problem("How many?", solution=[r"Choose: $$\binom{7}{3} = 35$$"], given=["H", "T"], has_solutions=True)
    assert r"\[ \binom{7}{3} = 35 \]" in key
    assert r"\text{H},\ \text{T}" in key


@pytest.mark.parametrize(
    ("answer", "data", "result"), [(FIT, "52 & 53", "50.5"), (histogram([4, 17], width=5), "17", "tikz")]
)
def test_handout_has_the_data_of_a_fit_or_histogram_and_nothing_else(answer, data, result):
    with_part = Sheet("Quiz")
    with_part.problem("Title", "Here are data.", answer).part("Why?", solution="Because.")
    handouts = [
        render_sheet(with_part),
        render_problem("Do it.", answer),
        render_problem("Do it.", solution=answer),
        render_problem("Do it.", given=answer),
        render_problem("Do it.", answer, solution=[answer]),
    ]
    assert [(handout.count(data), result in handout) for handout in handouts] == [(1, False)] * 5


def test_solution_adds_no_model_and_no_second_data_set_to_the_handout():
    estimator = mle(r"\lambda e^{-\lambda x}", over=r"\lambda", support="x > 0")
    assert "lambda" not in render_problem("Write down the density.", solution=estimator)
    assert "52" not in render_problem("Add 50, and fit.", {"Y": [2, 3, 5, 6]}, solution=FIT)


@pytest.mark.parametrize(
    "items",
    [
        ("Find the mean.", X, "Solution: it is np.", E(X)),
        ("Find the mean.", X, "It is np.", E(X)),
        ("Find the mean.", "It is np.", X, E(X)),
        ("Find the mean", X, "it is np", E(X)),
        ("Find the mean.", X, "Use linearity.", E(X)),
        ("Find the mean.", X, "Compute $np = 3.7$.", E(X)),
        ("Find the variance.", X, "First find the mean:", E(X), Var(X)),
        ("Find the mean.", X, "It is np. Can you see why?", E(X)),
        ("Is the coin fair?", "Test statistic is 2.1."),
        ("In how many ways?", r"Choose the three: $$\binom{7}{3} = 35$$"),
        ("In how many ways?", [r"There are $35$.", "That is all."]),
        ("What is 2 + 2?", 4),
        ("Find this mean.", X, float(E(X))),
        ("Find both.", X, [E(X).value, Var(X).value]),
        ("Find both.", X, {"moments": [E(X), Var(X)]}),
        ("Find the mean.", X, E(X).steps),
        ("Find the mean.", X, E(X).latex()),
        ("Draw the PMF.", X, plot(X)),
        ("Find the mean. Answer: 3.7",),
        ("Find the mean.\n\n**Solution.** It is np.",),
        ("What is the mean? The answer is np.",),
        ("Calcule la media.", X, "Es np.", E(X)),
        ("Найдите среднее.", X, "Это np."),
        ("Find the mean.", X, E(X), "Now find the variance.", Var(X)),
        ("Find the mean.", X, E(X), "The variance too.", Var(X)),
        ("Find the mean.", X, [E(X), "And the variance:", Var(X)]),
        ("Find the mean.", X, E(X), "Is it a possible value?"),
        ("Find the mean.", X, E(X), "The mean is not whole. Explain why."),
        ("Find the mean.", X, E(X), "(b) The variance."),
        ("Calcule la media.", X, E(X), "Ahora calcule la varianza."),
        ("Find the mean.", X, "Write $X$ as a sum of indicators.", E(X)),
        ("Find the mean.", X, "Find it by linearity: it is np.", E(X)),
        ("Fit a line.", "The slope is positive:", FIT),
        ("Find the mean.", X, E(X), "Also the variance."),
        ("Find the mean.", X, E(X), "Differentiate the MGF to check it."),
        ("Fit a line.", FIT, "Predict at 5.", FIT.predict(5)),
        ("Find the mean.", X, E(X), "The variance is left as an exercise."),
        ("Find the mean.", X, E(X), "On the same axes, superimpose the Normal density."),
        ("Find the mean and explain it.", X, E(X), "And the variance:", Var(X)),
        ("Find the mean.", X, "A calculator gives 3.7.", E(X)),
        ("Find the mean:", "$$np = 3.7$$"),
        ("Find the following mean.", "$$np = 3.7$$"),
        ("How many teams are there?", r"$$\binom{7}{3}$$"),
        ("True or false?", "False: a variance is never negative."),
        ("Find the mean.", X, E(X), "Students should also report the variance."),
        ("Find the mean and variance.", X, E(X), "Now the variance of $2X$.", Var(2 * X)),
        ("Jaka jest średnia?", X, E(X), "Oblicz teraz wariancję."),
        ("Find the mean.", "$$E(X) = np$$"),
        ("Which one is larger in (a) and in (b)?", "(a) The mean.", "(b) The mode."),
        ("What is the mean?", "It is np.", X, "Find the variance.", Var(X)),
        ("Berechnen Sie den Erwartungswert.", X, "Es gilt $E(X) = np$.", E(X)),
        ("Berechnen Sie den Erwartungswert.", X, E(X), "Im Anschluss: Skizzieren Sie die Verteilung."),
        ("Calcule la media.", X, E(X), "Por último, dibuje la distribución."),
    ],
)
def test_ambiguous_positional_call_is_rejected(items):
    with pytest.raises(WorkingsError, match=r"(?s)test_solutions.py, line \d+: .*solution=\["):
        render_problem(*items)


@pytest.mark.parametrize(
    ("statement", "solution"),
    [
        (("Find the mean.", X), [E(X)]),
        (("Ten shots are fired.", X, "Find the mean."), [E(X)]),
        (("Ten shots are fired.", X, "Each may miss.", "What is the mean?"), [E(X), "It is not a whole number."]),
        (("Let", X, "and find its mean."), [E(X)]),
        (("Find the mean of", X, "where the trials are independent."), [E(X)]),
        (("Find the mean.", "The count has this distribution.", X), [E(X)]),
        (("Find the mean.", X, "Hint: it is a sum.", "Give your answer to 2 decimals."), [E(X)]),
        (("Find the mean.", X, "Then find $P(X = 1)$."), [E(X), "So that is the centre.", Var(X)]),
        (("What is the mode of this PMF?", plot(X)), [E(X), plot(X)]),
        (("Test scores follow this law.", X, "The class is large. Find the mean.", "(2 marks)"), [E(X)]),
        (("Find the mean.", X), [E(X), "Means need not be whole, e.g. here. In general, $E(X) = np$."]),
        (("Sea la variable:", X, "Calcule la media."), [E(X)]),
        (("Find two moments.", X), [(E(X**order) for order in (1, 2))]),
        (("Explain the idea.", "Answer: ________"), []),
        (("Show that", r"$$\sum_i (x_i - \bar x) = 0.$$"), []),
        (("Prove the following identity.", "$$Var(X) = E(X^2) - E(X)^2$$"), []),
        (("Find the mean of the density", "$$f(x) = 1$$", "where $0 < x < 1$."), []),
        (("Compute", "$$E(X)$$", "for this variable.", X), [E(X)]),
        (("Discuss the following claim.", "Correlation implies causation."), []),
        (("Which of these is the mean?", X, "(a) 3", "(b) 3.7"), [E(X)]),
        (("1. What is the mean?", "2. What is the variance?", X), [E(X), Var(X)]),
        (("Does practice pay?", "An archer takes ten shots.", X, "Find the mean."), [E(X)]),
        (("Find the mean.", X, "Source: club records, 2019.", "(No calculators.)"), [E(X)]),
        (("Find the mean and the variance.", X), [E(X), "Next, the variance:", Var(X)]),
        (("Find the mean.", X), [E(X), "On average we see four hits. Students often round too early."]),
        (("Zehn Schüsse fallen.", X, "Berechnen Sie den Mittelwert.", "Hinweis: Summe."), [E(X), "Das ist $np$."]),
        (("Hay diez tiros.", X, "Calcule la media."), [E(X), "Por lo tanto, se esperan cuatro aciertos."]),
        (("A solution is diluted. Answer in litres.",), []),
    ],
)
def test_unambiguous_positional_call_equals_its_explicit_form(statement, solution):
    assert render_problem(*statement, *solution) == render_problem(*statement, solution=[])


def test_reply_to_a_question_in_the_title_is_rejected():
    sheet = Sheet("Quiz")
    sheet.problem("Is it fair?", "A coin shows 48 heads.", E(X))
    assert "48 heads" in render_sheet(sheet)
    sheet.problem("What is the mean?", "It is np.")
    with pytest.raises(WorkingsError, match="follows a complete question"):
        render_sheet(sheet)


SECRETS = st.sampled_from(["Solution: SECRET.", "It is SECRET.", "SECRET", "We get $3$, SECRET:", "Es SECRET."])
QUESTIONS = st.sampled_from(["Find the ASKED mean.", "What is ASKED?", "Let $n = 3$. Now compute ASKED."])


@given(
    QUESTIONS, st.lists(st.one_of(SECRETS, QUESTIONS, st.sampled_from([X, E(X), Var(X)])), max_size=4), st.booleans()
)
def test_accepted_call_shows_every_question_and_no_result(question, items, has_part):
    sheet = Sheet("Quiz")
    problem = sheet.problem("Title", question, X, *(item for item in items if item is not X))
    if has_part:
        problem.part("Why?", solution="Because.")
    try:
        handout = render_sheet(sheet)
    except WorkingsError as error:
        assert "solution=" in str(error)
    else:
        assert not re.search(r"SECRET|3\.7|2\.331", handout)
        assert handout.count("ASKED") == 1 + sum(isinstance(item, str) and "ASKED" in item for item in items)


@pytest.mark.parametrize(
    ("call", "ambiguous_text"),
    [
        ('sheet.problem("A", "Find the mean.", X, "Solution: it is np.", E(X), points=2)', "it is np"),
        ('sheet.problem("A", "Find the mean. Answer: it is np.", X)', "it is np"),
        ('sheet.problem("A", "Find the mean.", X, E(X), "Now find the variance.", Var(X))', "Now find"),
        ('sheet.problem("A", "Find the mean.", X, E(X), solution="Easy.")', "3.7"),
        ('sheet.problem("A", "Fit a line.", fit, "The slope is positive.").part("Why?")', "is positive"),
        ('sheet.problem("A").part("Find the mean.", E(X), "Now find the variance.", Var(X))', "Now find"),
        ('sheet.problem("A").part("Ten shots.", X, "Find the variance.", Var(X))', "Find the var"),
        ('sheet.problem("A").part("Find the mean.", "It is np.", solution=E(X))', "It is np"),
        ('sheet.problem("A", "Find the variance.", X, Var(X)).part("Mean?", E(X))', "2.331"),
        ('sheet.remark("It is np.", title="Solution")', "It is np"),
    ],
)
def test_ambiguity_error_reports_line_and_valid_call_for_each_interpretation(
    run_command, write_sheet, read_outputs, call, ambiguous_text
):
    write_sheet(*SETUP, call)
    result = run_command(*BUILD)
    assert (result.exit_code, read_outputs()) == (2, {})
    assert "week.py, line 5: " in result.stderr
    key_call, handout_call = re.findall(r"^    (.*)", result.stderr, re.MULTILINE)
    for suggestion, is_on_handout in (key_call, False), (handout_call, True):
        write_sheet(*SETUP, suggestion)
        assert run_command(*BUILD).exit_code == 0
        assert ambiguous_text.encode() in read_outputs()["week-solutions.tex"]
        assert (ambiguous_text.encode() in read_outputs()["week-handout.tex"]) == is_on_handout
