"""Model-written derivations. Each opens with `%% title`, and marks each line that is `% wrong` or `% unchecked`."""

import json
import re
from pathlib import Path

import pytest

from workings import check

FILES = sorted(Path(__file__).with_name("derivations").glob("*.tex"))
DERIVATIONS = {
    f"{file.stem}: {title}": body
    for file in FILES
    for title, body in re.findall(r"^%% (.*)\n((?:(?!%% ).*\n)*)", file.read_text(encoding="utf-8"), re.M)
}


def lines(report, verdict):
    return sorted({step.line for step in report.steps if step.verdict == verdict})


def marked(text, verdict):
    return [number for number, line in enumerate(text.splitlines(), 1) if line.endswith(f"% {verdict}")]


@pytest.mark.parametrize("title", DERIVATIONS)
def test_just_the_marked_lines_are_wrong_or_unchecked(title):
    text = DERIVATIONS[title]
    report = check(text)
    for verdict in ("wrong", "unchecked"):
        assert lines(report, verdict) == marked(text, verdict), report
    assert report.status == (1 if marked(text, "wrong") else 3 if marked(text, "unchecked") else 0)


def test_the_shared_cases(shared):
    folder = shared / "derivation-cases"
    for name, expected in json.loads((folder / "expected.json").read_text(encoding="utf-8")).items():
        report = check((folder / name).read_text(encoding="utf-8"))
        assert lines(report, "wrong") == [line for line in [expected["first_wrong_line"]] if line], name
        assert not lines(report, "unchecked"), name
