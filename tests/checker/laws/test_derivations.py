"""Model-written derivations, as students type them. A line that must not hold ends in a comment with its verdict."""

import random
import re
from pathlib import Path

import pytest

from workings.checker import check

DERIVATIONS = {
    f"{path.stem}: {title}": text
    for path in sorted((Path(__file__).parent / "derivations").glob("*.tex"))
    for title, text in re.findall(r"% == (.*)\n((?:(?!% ==).*\n)*)", path.read_text(encoding="utf-8"))
}


def marked(text):
    lines = enumerate(text.splitlines(), 1)
    return {(number, found[1]) for number, line in lines if (found := re.search(r"% (\w+)$", line))}


def flagged(text):
    return {
        (step.line, step.verdict) for step in check(text).steps if step.verdict not in ("proved", "tested", "given")
    }


@pytest.mark.parametrize("title", DERIVATIONS)
def test_only_the_marked_lines_are_flagged(title):
    assert flagged(DERIVATIONS[title]) == marked(DERIVATIONS[title])


def mutants(text, chooser):
    """The text up to a proved line, with the last digit of a result on that line changed."""
    lines = text.splitlines()[: min((number - 1 for number, _ in marked(text)), default=None)]
    trusted = {step.line for step in check("\n".join(lines)).steps if step.verdict == "given"}
    results = [
        (number, found)
        for number, line in enumerate(lines, 1)
        if number not in trusted and (found := re.search(r"(?:=|\\approx) -?[\d.]*(\d) \\\]$", line))
    ]
    for number, found in chooser.sample(results, min(1, len(results))):
        line = found.string[: found.start(1)] + str((int(found[1]) + 5) % 10) + found.string[found.end(1) :]
        yield number, "\n".join([*lines[: number - 1], line])


@pytest.mark.parametrize("title", [title for title in DERIVATIONS if title.startswith(("tables", "events", "data"))])
def test_a_changed_result_is_wrong(title):
    for number, text in mutants(DERIVATIONS[title], random.Random(title)):
        assert (number, "wrong") in flagged(text), text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (r"$$X \sim Bin(10, 0.3)$$ $$E(X) = 4$$", "E(X) = 3"),
        (r"$$X \sim N(0, 1), Y \sim N(0, 1)$$ $$Var(X + Y) = 2$$", "does not say that X and Y are independent"),
        (r"$$X \sim N(50, 25)$$ $$2X \sim N(100, 50)$$", "variance"),
        (r"$$X \sim Geom(0.2)$$ $$E(X) = 4$$", "counts failures"),
        (r"$$\begin{array}{c|cc} x & 0 & 1 \\ p(x) & 0.5 & 0.6 \end{array}$$", "add up to 1.1"),
    ],
)
def test_the_reason_names_the_cause(text, words):
    assert words in check(text).steps[-1].reason
