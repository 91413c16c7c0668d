"""Checking a whole document, one problem at a time."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from workings.checker.finding import Verdict
from workings.checker.problem import Problem
from workings.checker.results import CheckedStep, Report
from workings.notation.documents import Passage, ProblemBoundary, parse_document
from workings.syntax import Brackets, Chain, Mul, Node

# An item shares what its problem opens with. An example or a slide, which has a title in words, may not.
_TITLE = re.compile(r"\b(?!part|step|case)[a-z]{4}", re.I)
_CONFLICT = "It conflicts with an earlier part, which may not be meant to hold here."


def checked(text: str, path: Path | None, preamble: Path | None) -> Report:
    document = list(parse_document(text, path=path, preamble=preamble))
    problems = (document[span] for span in _spans(document, lambda boundary: boundary.certain))
    return Report(tuple(step for problem in problems for step in _steps(problem)))


def _spans(document: list[Passage], cuts: Callable[[ProblemBoundary], bool]) -> list[slice]:
    starts = [place for place, each in enumerate(document) if isinstance(each, ProblemBoundary) and cuts(each)]
    return [slice(*ends) for ends in pairwise([0, *starts, len(document)])]


def _steps(problem: list[Passage]) -> Iterator[CheckedStep]:
    """A later part may start afresh, so what is wrong in it has to be wrong without the earlier parts too."""
    steps = Problem(problem).steps()
    stem, *parts = _spans(problem, lambda boundary: not boundary.certain)
    yield from (step for each in steps[stem] for step in each)
    for part in parts:
        found, opening = steps[part], problem[part][0]
        shared = [] if isinstance(opening, ProblemBoundary) and _TITLE.search(opening.title) else problem[stem]
        if part.start > len(shared) and any(step.verdict == "wrong" for each in found for step in each):
            alone = Problem(shared + problem[part]).steps()[len(shared) :]
            found = list(map(_reconciled, found, alone, strict=False))
        yield from (step for each in found for step in each)


def _reconciled(together: list[CheckedStep], alone: list[CheckedStep]) -> list[CheckedStep]:
    """The steps of one passage. One that holds or defines a function in the part alone is what the writer meant."""
    if len(together) != len(alone):
        return alone
    return [
        first if first.verdict not in ("wrong", "carried") else _in_doubt(second) if _may_be_a_slip(second) else second
        for first, second in zip(together, alone, strict=True)
    ]


def _may_be_a_slip(step: CheckedStep) -> bool:
    """Whether the step gives a name or a quantity a value, which an earlier part may have fixed for this one."""
    return (
        step.verdict == "given"
        and isinstance(step.statement, Chain)
        and step.statement.links[0].relation in "=≈"
        and not _is_call(step.statement.first)
    )


def _is_call(node: Node) -> bool:
    return isinstance(node, Mul) and isinstance(node.factors[-1], Brackets)


def _in_doubt(step: CheckedStep) -> CheckedStep:
    return replace(step, verdict=Verdict.UNCHECKED, reason=_CONFLICT, summary=_CONFLICT)
