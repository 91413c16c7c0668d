"""The result of checking one submission. Formulas are stored as LaTeX, which is cheap to pass between processes."""

from collections import Counter
from collections.abc import Iterable
from enum import IntEnum, StrEnum
from pathlib import Path
from typing import NamedTuple

from workings.checker.finding import Verdict
from workings.checker.results import CheckedStep, Report
from workings.notation.latex import format_latex


class ExitStatus(IntEnum):
    """The exit status of `workings check`, with the values of `Report.status`."""

    SUCCESS = 0
    WRONG = 1
    UNUSABLE = 2
    UNDECIDED = 3


class SubmissionOutcome(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    UNUSABLE = "unusable"
    PARTLY_CHECKED = "partly checked"
    NOTHING_TO_CHECK = "nothing to check"


class StepRecord(NamedTuple):
    """One checked step. `file` is empty unless the step is in a file that the submission includes."""

    line: int
    verdict: Verdict
    reason: str
    source: str
    file: str
    latex: str

    @staticmethod
    def from_step(step: CheckedStep) -> StepRecord:
        statement_latex = format_latex(step.statement) if step.statement else ""
        return StepRecord(step.line, step.verdict, str(step.reason), step.source, step.file, statement_latex)

    @property
    def needs_review(self) -> bool:
        """Whether the reports quote the source line of this step."""
        return self.verdict in (Verdict.WRONG, Verdict.UNCHECKED)


class Submission(NamedTuple):
    """A file with its checked `steps`, or with the `error` that prevented the check."""

    path: Path
    steps: tuple[StepRecord, ...] = ()
    status: ExitStatus = ExitStatus.UNUSABLE
    error: str = ""

    @staticmethod
    def from_report(path: Path, report: Report) -> Submission:
        return Submission(path, tuple(map(StepRecord.from_step, report.steps)), ExitStatus(report.status))

    @property
    def verdict_counts(self) -> Counter[Verdict]:
        return Counter(step.verdict for step in self.steps)

    @property
    def outcome(self) -> SubmissionOutcome:
        match self.status:
            case ExitStatus.SUCCESS:
                return SubmissionOutcome.RIGHT
            case ExitStatus.WRONG:
                return SubmissionOutcome.WRONG
            case ExitStatus.UNUSABLE:
                return SubmissionOutcome.UNUSABLE
            case ExitStatus.UNDECIDED:
                has_unchecked_step = self.verdict_counts[Verdict.UNCHECKED] > 0
                return SubmissionOutcome.PARTLY_CHECKED if has_unchecked_step else SubmissionOutcome.NOTHING_TO_CHECK

    def format_location(self, step: StepRecord) -> str:
        """Return the location of `step` as `path:line`, the form that editors link to."""
        return f"{self.path.parent / step.file if step.file else self.path}:{step.line}"


def combine_statuses(submissions: Iterable[Submission]) -> ExitStatus:
    """Return the lowest nonzero status of `submissions`, or `SUCCESS` if there is none."""
    return min((submission.status for submission in submissions if submission.status), default=ExitStatus.SUCCESS)
