import pytest
import sympy as sp

from workings.errors import LimitError
from workings.notation.reader import ReadingError, read
from workings.syntax import (
    Apply,
    Brackets,
    Cases,
    Derivative,
    DistributionNode,
    EllipsisNode,
    EvaluationBar,
    Hypothesis,
    Indicator,
    Infinity,
    Integral,
    Limit,
    LogicalOperation,
    Matrix,
    Moment,
    Mul,
    Name,
    Number,
    Power,
    Prime,
    Probability,
    Product,
    QualifiedStatement,
    Quantile,
    StatementList,
    Sum,
    TableNode,
    TextNode,
    Transpose,
    ast_to_sympy,
    make_relation,
    sympy_to_ast,
)

A, B, X, Y, a, b, c, e, i, j, n, x = map(Name, "ABXYabceijnx")
ZERO, ONE, TWO = map(sympy_to_ast, range(3))
X_i, Y_i = X.with_subscripts("i"), Y.with_subscripts("i")


def make_brackets(*items):
    return Brackets(items)


def make_decimal(digits):
    return Number(sp.Rational(digits), len(digits.partition(".")[2]))


# Pairs of an expected formula and its spellings.
SPELLINGS = [
    (
        Name("beta", ("1",), "hat"),
        [r"\hat\beta_1", r"\hat{\beta_1}", r"\widehat{\beta}_{1}", r"{\hat\beta}_1", "β̂₁", "betahat_1"],
    ),
    (Name("x", accent="bar"), [r"\bar x", r"\overline{x}", "x̄", "xbar", "x_bar"]),
    (Name("y", accent="bar"), ["ȳ"]),
    (Name("b", bold=True), [r"\mathbf b", r"\boldsymbol{b}", r"\bm b", r"{\bf b}", r"\vec b", "𝐛", r"\textbf{b}"]),
    (Name("beta", accent="hat", bold=True), [r"\hat{\boldsymbol\beta}", r"\boldsymbol{\hat\beta}", r"\hat\bm\beta"]),
    (Name("SSR"), ["SSR", r"\mathrm{SSR}", r"\text{SSR}", r"\operatorname{SSR}", r"\mathit{SSR}"]),
    (Name("S", ("x", "y")), ["S_{xy}", "S_xy", "S_{x,y}"]),
    (Name("X", ("i", "k-1")), ["X_{i,k-1}"]),
    (
        Name("lambda", ("MLE",), "hat"),
        [r"\hat\lambda_{MLE}", r"\hat{\lambda}_\text{MLE}", r"\hat\lambda_{\mathrm{MLE}}"],
    ),
    (Name("b", mark="*"), ["b^*", r"b^{\ast}", r"b^\star"]),
    (Name("b", ("0",)), ["b0", "b₀"]),
    (Name("sigma", ("X",)) ** 2, [r"\sigma_X^2", r"\sigma^2_X"]),
    (Name("sigma", accent="hat") ** 2, [r"\hat\sigma^2", r"\hat{\sigma^2}"]),
    (Name("ℒ"), [r"\mathcal L", r"\mathscr{L}", "ℒ"]),
    (Name("wage") * x, ["wage\\,x", r"\text{wage} \cdot x"]),
    (make_decimal("0.50"), ["0.50", ".50", "0{,}50", "0,50", r"50\%", "50%"]),
    (sympy_to_ast(1000), ["1,000", "1{,}000", r"1\,000", r"\$1000"]),
    (sympy_to_ast(sp.Rational(1, 6)), [r"0.1\overline{6}"]),
    (make_brackets(*map(sympy_to_ast, (100, 200, 300))), ["(100,200,300)"]),
    (ONE / 2, [r"\dfrac12", r"\tfrac{1}{2}", "1/2", r"1 \div 2", r"{1 \over 2}", "½", r"\nicefrac{1}{2}"]),
    (
        a * b,
        [
            "ab",
            "a*b",
            r"a \cdot b",
            r"a \times b",
            "a·b",
            r"a\,b",
            r"\boxed{ab}",
            r"\cancel{a}b",
            r"\underbrace{a}_{=0}b",
        ],
    ),
    (
        a - 2 * x,
        [r"a \textcolor{red}{-2x}", r"a {\color{red} - 2x}", "a − 2x", r"a - 2x \label{eq:one} \tag{1}", "a-2x."],
    ),
    (x**10, ["x^10", "x**10", "x¹⁰", "x^(10)"]),
    (e**-x, ["e^-x", r"\mathrm{e}^{-x}"]),
    (x * make_brackets(x - 1), ["x(x-1)", r"x\left(x-1\right)", r"x\bigl(x-1\bigr)", r"x\Big(x-1\Big)"]),
    (Apply("sqrt", (n,)), [r"\sqrt n", r"\sqrt{n}", "√n"]),
    (Apply("log", (x,)), [r"\ln x", r"\log(x)", r"\ln{x}", r"\log_e x", "ln(x)", r"\text{ln}\,x"]),
    (Apply("log", (x,)) / Apply("log", (TWO,)), [r"\log_2 x"]),
    (Apply("log", (a,)) * Apply("log", (b,)), [r"\log a \log b", r"\log a \cdot \log b"]),
    (Apply("exp", (x,)), [r"\exp\{x\}", r"\exp\left[x\right]"]),
    (Apply("abs", (x,)), ["|x|", r"\left|x\right|", r"\lvert x \rvert", r"\abs{x}"]),
    (a * Apply("abs", (x,)) * Apply("abs", (b,)), ["a|x||b|"]),
    (Apply("norm", (b,)) ** 2, [r"\|b\|^2", "||b||^2", r"\lVert b\rVert_2^2"]),
    (Apply("factorial", (n,)), ["n!"]),
    (
        Apply("binomial", (sympy_to_ast(10), sympy_to_ast(3))),
        [r"\binom{10}{3}", r"{10 \choose 3}", "C(10,3)", "{}^{10}C_3", "{}_{10}C_3", "C_{10}^3"],
    ),
    (a + Apply("pm", (b,)), [r"a \pm b", "a ± b"]),
    (Apply("mean", (x * Y,)), [r"\overline{xY}"]),
    (Transpose(X), ["X^T", r"X^\top", r"X^{\intercal}", r"X^\mathsf{T}", r"X^{\text{T}}", "Xᵀ"]),
    (Prime(X), ["X'", r"X^{\prime}", r"X^\prime", "X′", "X’"]),
    (Prime(X_i), ["X_i'", "X'_i"]),
    (
        Sum(X_i, i, ONE, n),
        [r"\sum_{i=1}^n X_i", r"\sum\limits^{n}_{i = 1}{X_i}", r"\Sigma_{i=1}^n X_i", r"\sum_{1\le i\le n} X_i"],
    ),
    (Sum(X_i), [r"\sum X_i", "∑Xᵢ", "ΣXᵢ"]),
    (Sum(X_i, i), [r"\sum_i X_i"]),
    (Sum(X_i, None, ONE, n), [r"\sum_1^n X_i"]),
    (Sum(X_i, i, make_relation(i, "≠", j)), [r"\sum_{i \ne j} X_i"]),
    (Sum(X_i, i, ONE, n) + 1, [r"\sum_{i=1}^n X_i + 1"]),
    (Sum(X_i) * Sum(Y_i), [r"\sum X_i \sum Y_i", r"\sum X_i \cdot \sum Y_i"]),
    (Sum(X_i * Y_i) / Sum(X_i**2), [r"\sum X_iY_i / \sum X_i^2"]),
    (Sum(Sum(X_i * X.with_subscripts("j"), j), i), [r"\sum_i \sum_j X_i X_j", r"\sum_{i,j} X_i X_j"]),
    (Product(a * X_i, i), [r"\prod_i a X_i"]),
    (
        X.with_subscripts(1) + EllipsisNode() + X.with_subscripts("n"),
        [r"X_1 + \dots + X_n", "X_1 + ... + X_n", r"X_1 + \cdots + X_n"],
    ),
    (
        Integral(x + 1, x, ZERO, ONE),
        [r"\int_0^1 x + 1 \,\mathrm{d}x", r"\int\limits^1_0 x+1 dx", r"\int_0^1 x + 1\ \text{d}x"],
    ),
    (Integral(2 * x, x, ZERO, ONE), [r"\int_0^12x\,dx"]),
    (Integral(ONE / x, x), [r"\int \frac{dx}{x}"]),
    (
        EvaluationBar(x**2, None, ZERO, ONE),
        [r"\left. x^2 \right|_0^1", r"x^2 \Big|_0^1", r"\left[x^2\right]^1_0", r"x^2\bigg\rvert_{0}^{1}"],
    ),
    (EvaluationBar(x**2, x, ZERO), [r"\left.x^2\right|_{x=0}", "x^2|_{x=0}"]),
    (
        Derivative(Y, (b,)),
        [
            r"\frac{\partial Y}{\partial b}",
            r"\frac{\partial}{\partial b} Y",
            r"\partial Y/\partial b",
            r"\nabla_b Y",
            "∂Y/∂b",
            r"{\partial Y \over \partial b}",
            r"{\partial \over \partial b} Y",
            r"\frac{\delta Y}{\delta b}",
        ],
    ),
    (Derivative(Y, (x,), False), [r"\frac{dY}{dx}", r"\frac{\mathrm{d}Y}{\mathrm{d}x}", "dY/dx", "d/dx Y"]),
    (Derivative(Y, (b, b)), [r"\frac{\partial^2 Y}{\partial b^2}", r"\nabla_b^2 Y"]),
    (Derivative(Y, (b**2,)), [r"\frac{\partial Y}{\partial b^2}", r"\frac{\partial Y}{\partial (b^2)}"]),
    (Limit(ONE / n, n, Infinity()), [r"\lim_{n\to\infty} 1/n", r"\underset{n \rightarrow \infty}{\lim} \frac1n"]),
    (
        Apply("argmin", (b**2, b)),
        [r"\arg\min_b b^2", r"\underset{b}{\operatorname{argmin}}\, b^2", r"\operatorname*{arg\,min}_{b} b^2"],
    ),
    (
        Moment("E", (X,)),
        [
            "E(X)",
            "E[X]",
            r"\mathbb{E}\left\{X\right\}",
            r"\mathbf{E}[X]",
            r"\text{E}(X)",
            "EX",
            r"\mathbb E X",
            r"E_\theta[X]",
        ],
    ),
    (Moment("E", (X,)) ** 2, ["E(X)^2", "E^2[X]"]),
    (Moment("E", (make_brackets(X - c) ** 2,)), ["E(X-c)^2", "E[(X-c)^2]"]),
    (
        Moment("Var", (Y,), (X,)),
        [r"\operatorname{Var}(Y \mid X)", "var(Y|X)", r"\mathbb V[Y \vert X]", r"\Var\left(Y \middle| X\right)"],
    ),
    (a * Moment("Cov", (X, Y)), ["aCov(X,Y)", r"a\,\textrm{cov}[X, Y]"]),
    (
        Probability(B, (LogicalOperation("not", (A,)),)),
        ["P(B|A^c)", r"\Pr(B \mid \bar A)", r"\mathbb{P}[B | A']", r"P(B|\neg A)", r"P(B \mid \text{not } A)"],
    ),
    (Probability(LogicalOperation("and", (A, B))), [r"P(A \cap B)", "P(A, B)", r"P(A \text{ and } B)"]),
    (Probability(make_relation(Apply("abs", (X,)), ">", ONE), (Y,)), ["P(|X| > 1 | Y)"]),
    (Probability(Name("+"), (A,)), ["P(+|A)", r"P(+ \mid A)"]),
    (Probability(make_relation(-Apply("abs", (X,)), "<", ONE)), ["P(-|X| < 1)"]),
    (make_relation(Y, "=", StatementList((ONE, TWO))), ["Y = 1, 2", "Y: 1, 2"]),
    (Moment("Var", (X,)), [r"\mathbb{V}ar(X)", r"\mathbb{V}\text{ar}(X)", r"V\!ar(X)", r"{\rm Var}\,X"]),
    (Name("SE") * make_brackets(b), ["SE(b)", "s.e.(b)", r"\text{s.e.}(b)"]),
    (Sum(x * Y), [r"\Sigma xY"]),
    (Prime(x) * Name("Sigma") * x, [r"x'\Sigma x"]),
    (make_relation(x, "=", TWO), [r"x = 2\,\mathrm{kg}", r"x = 2 \text{ m}", r"x = 2\text{ hours}"]),
    (
        TableNode(((x, ONE, ZERO), (Probability(make_relation(X, "=", x)), a, b))),
        [r"X = \begin{cases} 1 & \text{with probability } a \\ 0 & \text{w.p. } b \end{cases}"],
    ),
    (Mul((a / b, c / x)), [r"a/b \cdot c/x"]),
    (a / (b * c), ["a/b/c"]),
    (Moment("E", (e**X,)), ["E e^X"]),
    (Name("Sxx") ** 2, ["Sxx^2"]),
    (Name("M", mark="0"), ["M^0"]),
    (Sum(X_i, i, ZERO, Infinity()), [r"\sum_{i \ge 0} X_i", r"\sum_{i=0}^\infty X_i"]),
    (Name("Delta", ("x", "i")) ** 2, [r"\Delta x_i^2"]),
    (make_relation(Name("p-value"), "=", a), ["p-value = a", r"p\text{-value} = a", r"\text{p-value} = a"]),
    (Derivative(Y, (Name("d"),)) * a, [r"\frac{\partial Y}{\partial d} a", r"\partial Y/\partial d \, a"]),
    (Name("P") * make_brackets(1 - Name("P")), ["P(1-P)"]),
    (
        Indicator(make_relation(x, ">", ZERO)),
        [r"\mathbb{1}\{x>0\}", r"\mathbf{1}_{\{x>0\}}", "I(x>0)", r"1_{x>0}", r"\mathds{1}[x>0]"],
    ),
    (
        make_relation(X, "~", DistributionNode("N", (a, b))),
        [r"X \sim N(a, b)", r"X\sim\mathcal{N}\left(a,b\right)", "X ~ N(a,b)", r"X \sim \text{Normal}(a,b)"],
    ),
    (
        make_relation(X, "~", DistributionNode("ChiSquared", (n - 1,))),
        [r"X \sim \chi^2_{n-1}", r"X \sim \chi_{n-1}^2", r"X \sim \chi^2(n-1)"],
    ),
    (
        make_relation(X, "~", DistributionNode("t", (n - 2,))),
        [r"X \sim t_{n-2}", r"X \sim t(n-2)", r"X \sim t_{(n-2)}"],
    ),
    (
        Quantile(DistributionNode("t", (sympy_to_ast(12),)), make_decimal("0.975")),
        ["t_{0.975}(12)", "t_{12, 0.975}", "t_{.975,12}"],
    ),
    (Quantile(DistributionNode("N", ()), make_decimal("0.975")), ["z_{0.975}", r"\Phi^{-1}(0.975)"]),
    (
        Matrix(((a, b), (c, x))),
        [
            r"\begin{pmatrix}a&b\\c&x\end{pmatrix}",
            r"\begin{bmatrix}a&b\\[2pt]c&x\\\end{bmatrix}_{2\times2}",
            r"\left[\begin{array}{cc}a&b\\c&x\end{array}\right]",
        ],
    ),
    (
        Cases(((x, make_relation(x, ">", ZERO)), (ZERO, None))),
        [
            r"\begin{cases} x, & x>0,\\ 0, & \text{otherwise}.\end{cases}",
            r"\left\{\begin{array}{ll} x & \text{if } x>0 \\ 0 & \text{o.w.}\end{array}\right.",
        ],
    ),
    (
        TableNode(((TextNode("Value"), ZERO), (X, ONE))),
        [r"\begin{array}{c|c} \text{Value} & 0\\ \hline X\text{ (hours)} & 1\end{array}"],
    ),
    (Hypothesis(Name("H", ("0",)), make_relation(b, "=", ZERO)), ["H_0: b = 0", r"H_0\colon b=0"]),
    (
        QualifiedStatement(make_relation(a, "=", x), (make_relation(x, ">", ZERO),)),
        [r"a = x, \quad x > 0", r"a = x \text{ for } x>0", r"a = x \ (x > 0)", r"a = x \quad \forall x > 0"],
    ),
    (
        StatementList((make_relation(a, "=", ONE), make_relation(b, "=", TWO))),
        ["a=1, b=2", r"a = 1 \quad\text{and}\quad b = 2", r"a = 1 \qquad b = 2", "a = 1; b = 2"],
    ),
    (make_relation(StatementList((a, b)), ">", ZERO), ["a, b > 0"]),
    (
        LogicalOperation("implies", (make_relation(a, "=", b), make_relation(b, "=", a))),
        [r"a=b \Rightarrow b=a", r"a=b \therefore b=a", r"a=b \to b=a", r"a=b, \text{ so } b=a"],
    ),
    (LogicalOperation("iff", (make_relation(a, "=", b), make_relation(b, "=", a))), [r"a=b \iff b=a", "a=b <=> b=a"]),
    *[
        (make_relation(a, sign, b), [f"a {spelling} b" for spelling in spellings])
        for sign, spellings in {
            ":=": [":=", r"\coloneqq", r"\overset{\text{def}}{=}", r"\triangleq"],
            "≝": [r"\overset{!}{=}", r"\stackrel{\text{set}}{=}"],
            "=": ["==", r"\overset{(1)}{=}", "{}={}"],
            "≠": [r"\neq", r"\not=", "!="],
            "≤": [r"\leqslant", "<="],
            "⊥": [r"\perp\!\!\!\perp"],
            "→d": [r"\xrightarrow{d}", r"\overset{\mathcal D}{\to}", r"\to_d", r"\xrightarrow[n\to\infty]{d}"],
            "~iid": [r"\overset{\text{i.i.d.}}{\sim}", r"\stackrel{iid}{\sim}", r"\sim \text{iid }"],
            "~approx": [r"\dot\sim", r"\overset{a}{\sim}", r"\overset{\cdot}{\sim}"],
        }.items()
    ],
]


@pytest.mark.parametrize(("latex", "formula"), [(latex, node) for node, spellings in SPELLINGS for latex in spellings])
def test_spelling_parses_to_expected_formula(latex, formula):
    assert read(latex) == formula


@pytest.mark.parametrize(
    ("latex", "value"),
    [
        (r"a/b \cdot c", "a*c/b"), ("a/b/c", "a/(b*c)"), (r"a \times -b", "-a*b"), ("-a^2", "-(a**2)"),
        ("a - -b", "a+b"),
        ("1/2 x", "x/2"), ("3/8x^2", "3*x**2/8"), (r"1/2\pi", "1/(2*pi)"), ("1/n(n-1)", "1/(n*(n-1))"),
        (r"\sqrt[3]{8}", "2"), ("1.2e-3", "12/10000"), (r"\log 2\pi", "log(2*pi)"), ("2(1,250 - 3)", "2494"),
        (r"x = 5 \text{ million}", "Eq(x, 5000000)"), ("5!=120", "True"),
    ],
)  # fmt: skip
def test_precedence(latex, value):
    assert ast_to_sympy(read(latex)) == sp.sympify(value)


def test_factors_keep_their_order():
    assert read(r"BA \cdot X") == Mul((B, A, X))
    assert read("X^{-1}") == Power(X, -ONE)


def test_link_has_position_and_reason():
    (link,) = read(r"a  = b \quad \text{(by symmetry)}").links
    assert (link.position, link.reason) == (3, "(by symmetry)")


@pytest.mark.parametrize(
    ("latex", "position", "reason"),
    [
        ("(3-9)(5-15", 5, "never closed"), ("a + b)", 5, "no opening"), ("(a]", 2, "does not match"),
        (r"\frac{a}", 0, "Expected an argument"),
        (r"\frac{a}{b", 8, "never closed"), ("a +", 2, "Expected an operand"),
        (r"a + \foo", 4, r"\newcommand"), ("2 3", 2, "adjacent"), ("x^2^3", 3, "Double superscript"),
        ("a * * b", 4, "Unexpected *"),
        (r"\int x", 0, "no dx"), ("|x", 0, "never closed"), ("Cov(X, Y, Z)", 0, "two arguments"),
        ("", 0, "no formula"),
        (r"x \text{ and some words}", 9, "not part of"), ("\frac12", 0, "raw string"), ("a @ b", 2, "Unknown symbol"),
        (r"\begin{pmatrix}1&2\\3\end{pmatrix}", 0, "differ in length"),
        (r"\begin{pmatrix}1&2\end{pmatrix}_{2\times1}", 31, "is 1 × 2"),
    ],
)  # fmt: skip
def test_error_reports_reason_and_position(latex, position, reason):
    with pytest.raises(ReadingError) as caught:
        read(latex)
    assert reason in caught.value.reason
    assert caught.value.position == position
    assert str(caught.value).endswith("\n    " + " " * position + "^")


@pytest.mark.parametrize(
    "latex",
    [
        *(start * 3000 + " x" for start in (r"\sqrt", r"\sum", "-", r"\log", r"\neg", r"\hat", r"\mathbf", "x/", "|-")),
        *("x" + end * 5000 for end in ("'", "^- ", r"=b \implies a")),
        "9" * 5000,
        *(start * 3000 + " x" + end * 3000 for start, end in ("()", "{}", ("x^{", "}"), (r"\int", " dx"))),
    ],
    ids=lambda latex: latex[:12],
)  # fmt: skip
def test_input_exceeding_a_limit_raises(latex):
    with pytest.raises(ReadingError):
        read(latex)


def test_long_sum_parses_up_to_the_length_limit():
    assert ast_to_sympy(read("+".join(map(str, range(5000))))) == 5000 * 4999 // 2
    with pytest.raises(LimitError):
        read("1+" * 100_000)
