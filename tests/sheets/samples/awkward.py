"""A sheet of content that is hard to typeset: long lines, wide tables, unusual text, and each kind of figure."""

import math

import sympy as sp

from workings import Answer, Sheet
from workings.answer import Bars, Curve, Figure, Points, Prose, Segments, ShadedArea, Stems, Step
from workings.syntax import (
    Apply,
    Brackets,
    Chain,
    Matrix,
    Moment,
    Name,
    Probability,
    StatementList,
    Sum,
    TableNode,
    Transpose,
    concluded,
    equation,
    make_product,
    make_relation,
    make_sum,
    sympy_to_ast,
)


def make_answer(*steps):
    return Answer(sp.Rational(271, 828), lambda: steps)


def make_long_sum(count):
    return make_sum([sympy_to_ast(k) ** 2 * sympy_to_ast(sp.Rational(1, k + 1)) for k in range(1, count + 1)])


def make_pmf_table(count):
    values = range(1, count + 1)
    masses = (sympy_to_ast(sp.Rational(2 * k, count * (count + 1))) for k in values)
    return TableNode(((x, *map(sympy_to_ast, values)), (Probability(equation(X, x)), *masses)))


def make_matrix(rows, columns):
    return Matrix(tuple(tuple(sympy_to_ast(37 * r * c - 100) for c in range(columns)) for r in range(rows)))


X, Y, x, n, i = map(Name, "XYxni")
mean = Moment("E", (X,))
deviation = (X.with_subscripts("i") - X.with_accent("bar")) * (Y.with_subscripts("i") - Y.with_accent("bar"))
cross = Sum(deviation, i, sympy_to_ast(1), n)
design, beta = Name("X", bold=True), Name("beta", accent="hat", bold=True)

sheet = Sheet("Fees & taxes: 100% of #1_a <script>", "Zoë Åström’s café ~ {x} ^ \\input{secret}")
sheet.section("Long lines in $x^2$")
sheet.remark('A "fair" ticket costs $5 or $10, and pays $X$ with $P(X ≥ 2) = 5%$.\n\nRecall $$E(a + bX) = a + bE(X).$$')

sums = sheet.problem("Sums", "[The] table of $X$ is", make_pmf_table(4))
short = concluded(equation(mean, make_long_sum(2)), sp.Rational(11, 6))
sums.part(
    "A short chain.",
    make_answer(Step(make_pmf_table(4), "Again:"), Step(short, "Weight each value:", boxed=True)),
    points=1,
)
long = concluded(equation(mean, Sum(x * Probability(equation(X, x)), x), make_long_sum(20)), sp.Rational(19, 4))
sums.part("A long sum.", make_answer(Step(long, boxed=True)), "That is all.", points=2.5)
reasoned = (
    Chain(Moment("Var", (X,)))
    .with_equality(Moment("E", ((X - mean) ** 2,)), "by definition")
    .with_equality(Moment("E", (X**2,)) - mean**2, Prose(t"since {mean} is a constant"))
)
wordy = (
    Chain(cross).with_equality(cross + cross - cross, "a reason that runs on & on, " * 6).with_equality(cross, "cancel")
)
sums.part("Reasons.", make_answer(Step(reasoned, boxed=True), Step(wordy)))
sums.part(
    "Brackets, fractions and roots.",
    Step(
        equation(
            Y,
            sympy_to_ast(2) * make_long_sum(18),
            make_long_sum(18) / n,
            Apply("sqrt", (make_long_sum(14) / make_long_sum(15),)),
        )
    ),
    Step(equation(X, Brackets(tuple(map(sympy_to_ast, range(1000, 1040)))))),
    Step(equation(Y, make_product([Brackets((x - k,)) for k in range(1, 20)])), boxed=True),
    Step(StatementList(tuple(equation(X.with_subscripts(k), sympy_to_ast(k * 111)) for k in range(12)))),
    Step(
        StatementList((equation(beta, (Transpose(design) * design) ** -1), make_relation(n, ">", sympy_to_ast(2)))),
        boxed=True,
    ),
)

arrays = sheet.problem("", "Data, $a_1$:", {"X": [1, 2.5, 3], "wage_%": [4, 5, 6]}, list(range(100, 140)), points=4)
arrays.part(
    "Wide and long tables.",
    make_pmf_table(14),
    make_pmf_table(40),
    TableNode(tuple(zip(*make_pmf_table(45).rows, strict=True))),
    space=1,
)
arrays.part(
    "Matrices.",
    equation(design, make_matrix(3, 12)),
    equation(design, make_matrix(3, 7) * make_matrix(7, 7), make_matrix(40, 30)),
)

many = sheet.problem("Many parts", "See https://example.org/" + "a_long_path/" * 12)
for question in ("[3] Why?", "<2-> How?", "* When?", "$$x = 1$$", "", "{Who}?"):
    many.part(question, question, points=1)

bell = tuple((k / 10, math.exp(-(k**2) / 200)) for k in range(-35, 36))
cloud = ((1947, 1e6 + 2), (1950, 1e6 + 3), (1955, 1e6 + 3.5), (1962, 1e6 + 7))
figures = [
    Figure((Stems(((0, 0.25), (1, 0.5))), Stems(((2, 0.25),), highlighted=True)), x, mean, "a PMF", x_ticks=(0, 1, 2)),
    Figure((Bars(((0, 1), (10, 3), (20, 4), (30, 0))),), x, Y, 'bars "<b>"', x_ticks=(0, 10, 20, 30)),
    Figure(
        (ShadedArea(bell[25:46]), ShadedArea(bell[55:], highlighted=True), Curve(bell)), x, Y, "a bell", equation(n, x)
    ),
    Figure((Points(cloud), Curve((cloud[0], cloud[-1])), Segments((cloud[2], (1955, 1e6 + 4.67)))), X, Y, "a fit"),
]
sheet.problem(
    "Figures", "Draw them.", make_answer(Step(figures[0], "One:"), Step("Three:"), *map(Step, figures[1:])), points=3
)
sheet.remark("Two in a row:", *figures[2:], title="A remark")
