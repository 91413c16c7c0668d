import pytest

from workings.errors import LimitError, WorkingsError
from workings.notation.documents import (
    DocumentSentence,
    DocumentStatement,
    ProblemBoundary,
    UnparsedFormula,
    parse_document,
    read_document_text,
)
from workings.notation.reader import read
from workings.notation.text import text
from workings.syntax import ErrorNode, Name, TableNode


def find_passages(kind, document, **options):
    return [passage for passage in parse_document(document, **options) if isinstance(passage, kind)]


def list_statements(document, **options):
    """Return each statement of `document` as plain text, and ! for each formula that failed to parse."""
    results = find_passages(DocumentStatement | UnparsedFormula, document, **options)
    return [text(passage.formula) if isinstance(passage, DocumentStatement) else "!" for passage in results]


@pytest.mark.parametrize(
    "document",
    [
        "$$a = b = c$$", "$a = b = c$", r"\(a = b = c\)", r"\[a = b\] \[= c\]",
        "$$a = b$$\n\nwhich is\n\n$$= c.$$", "$a = b$ $= c$",
        "a = b\n  = c", "```math\na = b = c\n```", "> $$a = b\n> = c$$",
        r"\begin{equation}\label{one} a = b = c \end{equation}",
        r"\begin{align*} a &= b \nonumber \\[2mm] &= c \tag{2} \end{align*}",
        r"\begin{eqnarray} a &=& b \\ & = & c \end{eqnarray}",
        r"\begin{alignat}{2} a &= b &&= c \end{alignat}",
        r"\begin{gather} a = b \\* = c \\ \end{gather}",
        r"\begin{multline} a = \\ b = \\ = c \end{multline}",
        r"\[\begin{aligned}[t] &a \\ &\quad = b \\ &= c \end{aligned}.\]",
        r"\[\boxed{\begin{split} a &= b \\ &= c \end{split}}\]",
        r"\[ a = \boxed{b = c} \]",
        r"$$\begin{array}{rcl} a & = & b \\ & = & c \end{array}$$",
        r"$$\begin{align} a ={}& b \\ \phantom{a} ={}& c \end{align}$$",
        r"\begin{align} a &= b \intertext{and so} &= c \end{align}",
        r"\begin{align} a &= b && \text{if $x$ is fixed} \\ &= c & \text{(why)} \end{align}",
        r"\[ a = b = c \qquad (1) \]", r"\[ a = b = c \cdots (1) \]", r"\[ a = b = c \quad \leftarrow \text{here} \]",
        r"\begin{align} a &= b \\ &\overset{(1)}{=} c \quad \text{by } (2) \end{align}",
        r"\[ \text{Step 1: } a = b = c \]",
        r"{\small\[ a = b \qquad = c \quad \square \]}",
    ],
)  # fmt: skip
def test_chain_is_independent_of_layout(document):
    assert list_statements(document) == ["a = b = c"]


@pytest.mark.parametrize(
    ("rows", "statements"),
    [
        (r"a &= b \\ &\qquad + c \\ &\qquad - d", ["a = b + c - d"]),
        (r"a &= b + \\ & + c", ["a = b + c"]),
        (r"a &= 2\left(b \right. \\ &\quad \left. - c\right) = d", ["a = 2(b - c) = d"]),
        (r"a &= b && \text{(why)} \\ &\quad - c", ["a = b - c"]),
        (r"a &= b \\ -c &= d", ["a = b", "-c = d"]),
        (r"&a = b \\ &-c = d", ["a = b", "-c = d"]),
        (r"a &= b & -c &= d", ["a = b,   -c = d"]),
        (r"a &= b, \quad c = 1 \\ &= d", ["a = b = d,   c = 1"]),
        (r"f &= x, \quad x > 0 \\ &= y", ["f = x = y  for x > 0"]),
        (r"a &= b^* \\ c &= d", ["a = b*", "c = d"]),
        (r"a &= b \quad \text{since } c = 0 \\ &= d", ["c = 0", "a = b = d"]),
        (r"\begin{cases} a = b \\ c = d \end{cases}", ["a = b", "c = d"]),
        (r"\left\{\begin{aligned} a &= b \\ c &= d \end{aligned}\right.", ["a = b", "c = d"]),
        (r"a &= \begin{pmatrix} 1 \\ 2 \end{pmatrix} \\ &= b", ["a = [1; 2] = b"]),
        (r"a &= b \quad \text{(using (1) and } c = 0) \\ &= d", ["c = 0", "a = b = d"]),
        (r"a &= b \quad (\text{since } c = 0\text{)}", ["c = 0", "a = b"]),
        (r"5 \text{ out of } 10 &= 0.5", ["? = 0.5"]),
        (r"a &= b \\ && \mbox{} + c", ["a = b + c"]),
        (r"\begin{multlined} a = b \\ - c = d \end{multlined}", ["a = b - c = d"]),
        (r"2x &= 4 && |:2 \\ 3x &= 6 && \div 3 \\ y &= x \quad |-x| < 1", ["2x = 4", "3x = 6", "y = x,   |-x| < 1"]),
        (r"y &= \underset{n \times k}{X} b", ["X ∈ ℝ^(n k)", "y = X b"]),
    ],
)
def test_only_continuation_rows_are_joined(rows, statements):
    assert list_statements(rf"\begin{{align}} {rows} \end{{align}}") == statements


def test_link_has_source_line_and_reason():
    document = "\\newcommand{\\is}{\n=}\n% a\n\\begin{align}\na &= b\n\n"
    document += "\\\\ &\\is c && \\text{(by $x$)} \\\\\n&\\quad\\text{(and more)}\\end{align}"
    (statement,) = find_passages(DocumentStatement, document.replace("\n", "\r\n"))
    assert [(statement.get_link_line(link), link.reason) for link in statement.formula.links] == [
        (5, ""),
        (7, "(by $x$) (and more)"),
    ]
    assert statement.source.get_line(5) == "a &= b"


def test_an_implication_is_two_statements():
    results = find_passages(DocumentStatement, r"\[ a = b \implies b = a \] \[ \Leftrightarrow \\ c = d \]")
    assert [statement.connective for statement in results] == ["", "implies", "iff"]


def test_statement_has_surrounding_prose():
    document = "Hm. Suppose that $X$ and $Y$ are i.i.d. with $E(X) = 1$ each. Then\n\\[a = b\\] by the theorem. Next."
    inline, display = find_passages(DocumentStatement, document)
    assert (inline.before, inline.after, inline.displayed) == (
        "Suppose that $X$ and $Y$ are i.i.d. with",
        "each.",
        False,
    )
    assert (display.before, display.after, display.displayed) == ("Then", "by the theorem.", True)
    assert find_passages(DocumentSentence, document)[1].parts[:4] == ("Suppose that ", Name("X"), " and ", Name("Y"))


def test_continuation_follows_intervening_statement():
    assert list_statements(r"\[ a = b \] Since $c = 0$, \[ = d \]") == ["a = b", "c = 0", "b = d"]


@pytest.mark.parametrize(
    ("source", "others"),
    [
        ("1/2 x", [r"\frac{1}{2x}"]),
        (r"\log a b", [r"\log(a) b"]),
        (r"2\frac12", [r"2 + \frac12"]),
        (r"\prod_i x_i a", [r"{\prod_i x_i}^{} \cdot a"]),
        ("z_{0.025}", ["z_{0.975}"]),
        (r"\frac{x}{2} y", []),
    ],
)
def test_ambiguous_notation_has_alternative_readings(source, others):
    (statement,) = find_passages(DocumentStatement, f"$$c = {source}$$")
    assert [other.last for other in statement.alternatives] == list(map(read, others))


@pytest.mark.parametrize(
    "definitions",
    [
        r"\newcommand{\f}[2]{#1 + #2}", r"\renewcommand*\f[2]{#1 + #2}", r"\def\f#1#2{#1 + #2}",
        r"\newcommand{\g}[2][+]{#1 #2} \newcommand{\f}[2]{#1 \g{#2}}", r"\NewDocumentCommand{\f}{m m}{#1 + #2}",
        r"\def\g#1#2{#1 + #2} \let\f\g \def\g{}", r"\newcommand{\f}[2]{\ensuremath{#1 + #2}}",
    ],
)  # fmt: skip
def test_macros(definitions):
    assert list_statements(definitions + r"$\f{a}b = c$") == ["a + b = c"]


def test_operators_delimiters_and_environments():
    assert list_statements(r"""
        \DeclareMathOperator*{\V}{Var} \DeclarePairedDelimiter{\size}{\lvert}{\rvert}
        \let\oldsum\sum \renewcommand{\sum}{\oldsum\limits} \newenvironment{eq}{\[}{\]} \def\be{\begin{align}}
        \begin{eq} \V(X) = \size*{a} \end{eq} \be \sum x = 1 \end{align}""") == ["Var(X) = |a|", "Σ x = 1"]  # fmt: skip


def test_includes_are_restricted_to_document_directories(tmp_path):
    directory = tmp_path / "work"
    directory.mkdir()
    (directory / "macros.tex").write_text("\\def\\a{1}\n$x = 0$")
    (directory / "course.sty").write_text(r"\def\b{2} $y = 0$")
    (tmp_path / "secret.tex").write_text(r"\def\c{3}")
    document = r"\usepackage{amsmath,course} \input{macros} \input{../secret} $\a = \b$ $a = \c$"
    assert list_statements(document, path=directory / "main.tex") == ["x = 0", "!", "1 = 2", "a = ?"]
    included = find_passages(DocumentStatement, document, path=directory / "main.tex")[0]
    assert (included.source.name, included.line) == ("macros.tex", 2)
    assert list_statements(r"$a = \c$", preamble=tmp_path / "secret.tex") == ["a = 3"]
    assert list_statements(rf"\input{{{tmp_path / 'secret'}}} $a = \c$") == ["!", "a = ?"]


def test_recursive_include_raises(tmp_path):
    (tmp_path / "a.tex").write_text(r"\input{a}")
    with pytest.raises(LimitError, match="include itself"):
        parse_document(r"\input{a}", path=tmp_path / "a.tex")


@pytest.mark.parametrize("macro", [r"\def\a{\a}", r"\def\a{\a\a}", r"\def\a#1{\a{#1#1}}", r"\def\a{\b} \def\b{(\a}"])
def test_recursive_macro_does_not_affect_other_statements(macro):
    first, second = find_passages(DocumentStatement, macro + r"$x = \a x$ $y = 1$")
    assert "does not terminate" in first.formula.last.reason
    assert text(second.formula) == "y = 1"


def test_limits_on_size_and_expansion():
    with pytest.raises(LimitError, match="characters"):
        parse_document("x" * 5_000_001)
    with pytest.raises(LimitError, match="macros"):
        parse_document(r"\def\a{" + "1+" * 2000 + r"\a}" + r"\a" * 1000)


def test_parse_error_does_not_affect_other_statements():
    assert list_statements(r"\begin{align} a &= b \\ &= (c \\ &= d \\ \foo &= \foo \\ x &= 1 \end{align}") == [
        "a = b = ? = d",
        "!",
        "x = 1",
    ]
    assert list_statements("$a = b\n\n$c = d$ \\[ e = \n\\[ f = g \\]") == ["!", "c = d", "!", "f = g"]
    assert isinstance(find_passages(DocumentStatement, "$$= a$$")[0].formula.first, ErrorNode)


def test_latex_comments_and_verbatim_are_skipped():
    assert list_statements(r"""\documentclass{article} \title{$t = 1$}
        \begin{document} 100\% of $a = 1$ % $b = 1$
        \verb|$c = 1$| \url{http://x.test/%20} $d = 1$ \iffalse $e = 1$ \fi
        \begin{verbatim} $f = 1$ \end{verbatim} \begin{tikzpicture} \node {$g = 1$}; \end{tikzpicture}
        \end{document} $h = 1$""") == ["a = 1", "d = 1"]  # fmt: skip


def test_markdown_code_and_front_matter_are_skipped():
    document = (
        "---\ntitle: $t = 1$\nheader-includes:\n- \\newcommand{\\one}{1}\n---\n"
        "```{r}\nfit$x = d$y\n```\n<!-- $b = 1$ -->\nIt costs $5 or $6, and 95% of `d$x = d$y` has $a = \\one$.\n"
        "$c = `r 1 + 1`$ and $2 = 1 + 1$"
    )
    assert list_statements(document, path="notes.Rmd") == ["a = 1", "c = ?", "2 = 1 + 1"]


@pytest.mark.parametrize("opening", [r"\begin{verbatim}", "```", "<!--"])
def test_unclosed_skipped_region_raises(opening):
    with pytest.raises(WorkingsError, match="line 2 is never closed"):
        parse_document(f"$a = 1$\n{opening}\n$b = 2$")


@pytest.mark.parametrize(
    ("line", "statements"),
    [
        ("E(X) = 0.5*2 = 1", ["E(X) = 0.5(2) = 1"]),
        ("Let X ~ N(0, 4). Then Var(2X) = 16.", ["X ~ N(0, 4)", "Var(2X) = 16"]),
        ("1) x = 3 (given)", ["x = 3"]),
        ("wage = b0 + b1*educ", ["wage = b₀ + b₁ educ"]),
        ("(a) mean = 12/4 = 3 hours", ["mean = 12/4 = 3"]),
        ("H0: b = 0 vs H1: b != 0", ["H₀: b = 0", "H₁: b ≠ 0"]),
        ("y = 1.4 x 2", ["y = 1.4(2)"]),
        (r"So $\sigma$ = $\sqrt{4}$ = 2 (see above), and **E(Y) = 2*4** too.", ["σ = √4 = 2", "E(Y) = 2(4)"]),
        ("We get $x = 1$ + $2$.", ["x = 1 + 2"]),
        ("Let $X$ = the number of heads (1 = heads).", []),
        ("- $a = 1$\n- $b$ = -2", ["a = 1", "b = -2"]),
        ("![plot](a.png){width=50%}", []),
        ("- y = 2x\n- 2x = 4", ["y = 2x", "-2x = 4"]),
        ("so 2 times 3 = 6", ["!"]),
        ("No mathematics here.", []),
        ("Title\n=====", []),
    ],
)
def test_plain_text(line, statements):
    assert list_statements(line) == statements


@pytest.mark.parametrize(
    "table",
    [
        "| $x$ | 0 | 1 |\n|---|:-:|---|\n| $P(X=x)$ | 1/4 | $\\frac34$ |",
        r"\begin{tabular}{|l|cc|} \hline $x$ & 0 & 1 \\ \hline $P(X=x)$ & 1/4 & \(\frac34\) \\ \hline \end{tabular}",
        r"\begin{tabular}{lcc} \toprule x (hours) & \textbf{0} & 1 \\ \midrule P(X=x) & 1/4 & $3/4$ \end{tabular}",
    ],
)
def test_tables(table):
    (statement,) = find_passages(DocumentStatement, table)
    assert isinstance(statement.formula, TableNode)
    assert statement.formula.rows == (tuple(map(read, "x01")), tuple(map(read, ["P(X=x)", "1/4", "3/4"])))


def test_matrix_named_e_shadows_expectation_within_its_problem():
    _, product, mean = find_passages(DocumentStatement, r"$E = XX'$ $a = E(I - E)$ \section{Next} $a = E(I - E)$")
    assert (product.formula.last, mean.formula.last) == (Name("E") * read("(I - E)"), read("E(I - E)"))


def test_the_two_epsilons_are_one_name():
    assert list_statements(r"$\epsilon = \varepsilon + 1$") == ["ε = ε + 1"]


def test_a_percentage_may_be_the_result_of_multiplying_by_100():
    (statement,) = find_passages(DocumentStatement, r"$\frac14 \times 100 = 25\%$")
    assert [text(formula.last) for formula in (statement.formula, *statement.alternatives)] == ["0.25", "25"]


def test_arithmetic_in_a_cell_is_a_statement():
    assert list_statements("| $X = 1$ | $2 + 2 = 5$ |\n|-|-|")[0] == "2 + 2 = 5"


def test_split_table_is_merged():
    template = r"\[ \begin{array}{c|cc} x & %d & %d \\ p & a & b \end{array} \]"
    (statement,) = find_passages(DocumentStatement, template % (0, 1) + "\n" + template % (2, 3))
    assert statement.formula.rows[0] == tuple(map(read, "x0123"))
    assert len(find_passages(DocumentStatement, template % (0, 1) + template % (0, 2))) == 2


@pytest.mark.parametrize(
    ("document", "certainties"),
    [
        (
            r"\section*{Moments} \subsection{More} \subsection*{Problem 2. Dice} \subsection{Part (a)}",
            [True, False, True],
        ),
        (r"\begin{problem} \begin{enumerate} \item \item \end{enumerate} \end{problem} \question[2]", [True, True]),
        (r"\begin{enumerate} \item \begin{enumerate} \item \end{enumerate} \item \end{enumerate}", [False, False]),
        ("\\noindent\\textbf{Exercise 3.} Text\nProblem 2 says more.\n\\textbf{(a)}", [True]),
        ("2. Regression: a line\nWhat is it?\n\nGamma CI\n\nSome words.\n\nThen we have\n\nmore.", [True, False]),
        ("1. Take the derivative\nof it.\n2. Second derivative\n$$a = b$$", [False, False]),
        ("# Homework\n### Question 1(a)\n### Question 1(b)\n**Q2.**", [True, True, True]),
    ],
)
def test_boundaries(document, certainties):
    assert [boundary.certain for boundary in find_passages(ProblemBoundary, document)] == certainties


def test_non_utf8_file_raises(tmp_path):
    (tmp_path / "a.tex").write_bytes("$a = 1$".encode("utf-16"))
    with pytest.raises(WorkingsError, match="UTF-8"):
        read_document_text(tmp_path / "a.tex")


def test_sample_derivations_parse_without_errors(shared):
    for path in [*(shared / "derivation-cases").glob("*.tex"), shared / "lectures" / "probability-and-regression.txt"]:
        results = list_statements(read_document_text(path), path=path)
        assert results
        assert not any("?" in statement or statement == "!" for statement in results), path.name
