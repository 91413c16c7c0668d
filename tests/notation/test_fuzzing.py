"""Seeded random notation either parses completely or raises WorkingsError."""

import random
import re

import pytest

from workings.errors import WorkingsError
from workings.notation.documents import DocumentSentence, DocumentStatement, UnparsedFormula, parse_document
from workings.notation.latex import format_latex
from workings.notation.reader import read
from workings.notation.text import text

MATHEMATICS = r"""
    @ @ @ @ @ @ @ x x X i n d e E P N t z C I T Var SSR 0 1 2 0.5 + + - - * / = = = < \le \sim \to \in , , ; : . ! ' %
    | | ( ) ( ) (@) (@) {@} {@} [@] (@,@) ^ _ ^@ _@ ^{@} _{@} _{i=@} [ ] { } \{ \} \| \mid \left( \right) \left. \right.
    \right| \left| \big \frac \frac{@}{@} \sqrt \sum \prod \int dx \partial \nabla \lim \max \arg \log \exp \Phi \chi
    \Sigma \hat \bar \mathbf \mathrm \mathbb \text \text{if} \text{and} \text{or} \text{since} \text{word} \quad \;
    \dots \infty \pm \cap \cup \not \neg \over \choose \binom \implies \iff \because \forall \boxed \overset & \\
    \begin{pmatrix} \end{pmatrix} \begin{cases} \end{cases} \begin{array}{cc} \end{array}
    \begin{pmatrix}@&@\end{pmatrix} \hline ² ₁ x̄ √ é
"""
STRUCTURE = r"""
    \begin{align} \end{align} \begin{aligned} \end{aligned} \begin{tabular}{c|c} \end{tabular} \newcommand \def \let
    \a \a [1] #1 \input \section \item \intertext \tag \label \multicolumn \begin{document} \newenvironment \ensuremath
    \usepackage \underbrace \underset \substack \begin \end \DeclareMathOperator
"""
BREAKS = ["$", "$$", r"\[", r"\]", r"\(", r"\)", "\n", "\n\n", "Let", "so", "\n# ", "\n|a|b|\n|-|-|\n", "`", "\n```\n"]
FORMULA = MATHEMATICS.split()
DOCUMENT = FORMULA + STRUCTURE.split() + BREAKS * 4


def generate_notation(generator, words, max_token_count):
    """Return up to `max_token_count` random `words`, with each @ replaced by a unique number."""
    numbers = iter(range(7001, 8000))
    source = "".join(
        generator.choice(words) + generator.choice(["", " ", " "]) for _ in range(generator.randint(1, max_token_count))
    )
    return re.sub("@", lambda _: f" {next(numbers)} ", source)


@pytest.mark.parametrize("seed", range(4))
def test_random_formula_parses_completely_or_raises(seed):
    generator = random.Random(seed)
    parsed_count = 0
    for _ in range(3000):
        source = generate_notation(generator, FORMULA, 7)
        try:
            formula = read(source)
        except WorkingsError:
            continue
        parsed_count += 1
        assert format_latex(formula), source
        assert text(formula), source
        # TeX gives a command just one digit of a number without braces. A label is not part of a formula.
        if not re.search(r"\\(frac|binom|hat|bar|math..m?|text|boxed)(?!\{)|overset|:", source):
            assert set(re.findall(r"7\d{3}", source)) <= set(re.findall(r"7\d{3}", repr(formula))), source
    assert parsed_count > 150


@pytest.mark.parametrize("seed", range(4))
def test_random_document_parses_or_raises(seed):
    generator = random.Random(seed)
    for _ in range(600):
        source = (
            generator.choice(["", "$", "$$", r"\begin{align}"])
            + generate_notation(generator, DOCUMENT, 20)
            + generator.choice(["", "$", "$$", r"\end{align}"])
        )
        try:
            parsed_passages = parse_document(source)
        except WorkingsError:
            continue
        for passage in parsed_passages:
            assert 1 <= passage.line <= source.count("\n") + 1, source
            if isinstance(passage, DocumentStatement):
                assert all(format_latex(formula) for formula in (passage.formula, *passage.alternatives)), source
            elif isinstance(passage, DocumentSentence | UnparsedFormula):
                assert "Either" not in repr(passage), source
