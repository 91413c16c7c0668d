"""The verdicts on a derivation."""

import re
from collections import Counter
from dataclasses import dataclass

from workings.checker.finding import Finding, Verdict
from workings.notation.source import SourceText
from workings.syntax import Chain, Node, Number, strip_brackets


@dataclass(frozen=True)
class CheckedStep:
    """One step and its verdict. `reason` is the whole explanation, of which the last three fields are the parts.

    `file` is empty unless the step stands in a file that the document includes.
    """

    line: int
    verdict: Verdict
    reason: str
    source: str
    file: str
    statement: Node | None
    summary: str
    counterexample: str
    slip: str

    @staticmethod
    def of(finding: Finding, line: int, source: SourceText, statement: Node | None) -> CheckedStep:
        line = finding.line or line
        summary, example, slip = map(_sentence, (finding.reason, finding.counterexample, finding.slip))
        reason = " ".join(filter(None, (summary, example, slip)))
        return CheckedStep(
            line, finding.verdict, reason, source.get_line(line).strip(), source.name, statement, summary, example, slip
        )


def _sentence(clause: str) -> str:
    first = clause.split(" ")[0]
    opening = (
        first.capitalize()
        if first.isalpha()
        and first.isascii()
        and first.islower()
        and (len(first) > 1 or re.match("a (?!is |does )[a-z]{3}", clause))
        else first
    )
    return clause and opening + clause[len(first) :] + "." * (clause[-1] not in ".?!")


def _is_tautology(statement: Node | None) -> bool:
    """Whether `statement` derives nothing, since it repeats one side or only compares numerals: `x = x`, `1 < 2`."""
    if not isinstance(statement, Chain):
        return False
    sides = set(map(strip_brackets, statement.sides))
    return len(sides) == 1 or all(isinstance(side, Number) for side in sides)


@dataclass(frozen=True)
class Report:
    steps: tuple[CheckedStep, ...]

    @property
    def counts(self) -> dict[Verdict, int]:
        """How many steps have each verdict."""
        found = Counter(step.verdict for step in self.steps)
        return {verdict: found[verdict] for verdict in Verdict}

    @property
    def status(self) -> int:
        """0 if all is well, 1 if a step is wrong, and 3 if one is unchecked or nothing was derived."""
        counts = self.counts
        if counts[Verdict.WRONG] or counts[Verdict.CARRIED]:
            return 1
        verified = (step.statement for step in self.steps if step.verdict in (Verdict.PROVED, Verdict.TESTED))
        return 3 if counts[Verdict.UNCHECKED] or all(map(_is_tautology, verified)) else 0

    def __repr__(self) -> str:
        doubtful = [step for step in self.steps if step.verdict in (Verdict.WRONG, Verdict.CARRIED, Verdict.UNCHECKED)]
        tally = ", ".join(f"{count} {verdict}" for verdict, count in self.counts.items() if count)
        return "\n".join(
            [*(f"line {step.line}: {step.verdict}. {step.reason}" for step in doubtful), tally or "no steps"]
        )
