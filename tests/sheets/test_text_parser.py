import pytest

from workings import WorkingsError
from workings.answer.latex import render_latex
from workings.answer.page import PageLayout
from workings.sheets.text_parser import parse_paragraphs


@pytest.mark.parametrize(
    ("text", "expected_latex"),
    [
        ("Find $E(X)$.", "Find $E(X)$."),
        ("5% of A&B_1 #2", r"5\% of A\&B\_1 \#2"),
        (r"5\% of \$3", r"5\% of \$3"),
        ("It costs $5.", r"It costs \$5."),
        ("From $5 to $10, or $5-$10", r"From \$5 to \$10, or \$5-\$10"),
        ("Win $5 if $X > 2$, in US$", r"Win \$5 if $X > 2$, in US\$"),
        ("$2X$ and $ X + 1 = Y $", "$2X$ and $X + 1 = Y$"),
        (r"\(p = 5%\) and $a & b$", r"$p = 5\%$ and $a \& b$"),
        ("Zoë Nguyễn", r"Zo\"{e} Nguy\~{\^{e}}n"),
        ("$x̄ + β̂ + ŷ$", r"$\bar{x} + \hat{\beta } + \hat{y}$"),
        (r"$\text{β é}$", r"$\text{{\ensuremath{\beta}} \'{e}}$"),
        (r"$\mathbb 1_A + \mathbb{R} + \mathbf{x}$", r"$\mathbb{1}_A + \mathbb{R} + \mathbf{x}$"),
        (r"$\mathcal{N(0,1)}$", r"${{\mathcal{N}}(0,1)}$"),
        (r"$\mathcal{l}$", r"${{\text{𝓁}}}$"),
        (r"$\mathbf{X\beta\Sigma}$", r"$\mathbf{X{\boldsymbol{\beta}}\Sigma}$"),
        ("$β ≥ 2$", r"$\beta  \geq  2$"),
        (r"\input{secret}", r"\textbackslash{}input\{secret\}"),
        ("Name one,\ne.g. $X$.", "Name one, e.g. $X$."),
        ("One\n  line.\n\nTwo.", "One line.\n\nTwo."),
        ("So $$a = b$$ holds.", "So\n\\[ a = b \\]\nholds."),
        (r"\[\begin{align*} a &= b \end{align*}\]", r"\[ \begin{aligned} a &= b \end{aligned} \]"),
    ],
)
def test_text_is_escaped_and_formulas_are_preserved(text, expected_latex):
    assert render_latex(parse_paragraphs(text), PageLayout()) == expected_latex


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (r"$\input{secret}$", "may not read files"),
        (r"$\text{\immediate\write18{ls}}$", "may not read files"),
        (r"$\csname input\endcsname x$", "may not read files"),
        (r"$\begin{input}x\end{input}$", "may not read files"),
        (r"$\left\input x \right.$", "may not read files"),
        (r"$^^5cinput x$", "character code"),
        (r"$\farc{1}{2}$", r"has \\farc"),
        (r"$\frac{1}{2$", "never closes its {"),
        (r"$\mathbb{\Gamma}$", "has no Greek letters"),
        (r"$a}$", "with no {"),
        (r"$\left( a$", r"never closes its \\left"),
        ("$\beta$", r'\\beta as a control character. Write r"'),
        ("$\theta$", r"\\theta as a control character"),
        ("$X \ne 0$", r"\\ne as a control character"),
    ],
)
def test_unsafe_or_malformed_formula_is_rejected(text, message):
    with pytest.raises(WorkingsError, match=message):
        list(parse_paragraphs(text))
