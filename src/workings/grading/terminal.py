"""The terminal report: the steps that need review, followed by the count of each verdict."""

import re
import shutil
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from click import style

from workings.checker.finding import Verdict
from workings.grading.submissions import StepRecord, Submission, SubmissionOutcome

MAX_QUOTED_SOURCE_CHARACTERS = 300

_VERDICT_COLORS = frozendict(
    {
        Verdict.PROVED: "green",
        Verdict.TESTED: "green",
        Verdict.GIVEN: "cyan",
        Verdict.WRONG: "red",
        Verdict.CARRIED: "magenta",
        Verdict.UNCHECKED: "yellow",
    }
)
_OUTCOME_COLORS = frozendict(
    {SubmissionOutcome.RIGHT: "green", SubmissionOutcome.WRONG: "red", SubmissionOutcome.UNUSABLE: "red"}
)


def render_terminal_report(submissions: Sequence[Submission], lists_all_steps: bool = False) -> Iterator[str]:
    """Yield the lines of the report.

    Unless `lists_all_steps`, a single file lists the steps that are neither proved nor tested, and several files list
    only their wrong steps.
    """
    is_single_file = len(submissions) == 1
    listed_verdicts = set(Verdict) - {Verdict.PROVED, Verdict.TESTED} if is_single_file else {Verdict.WRONG}
    for submission in submissions:
        if not is_single_file:
            yield _format_heading(submission)
        if submission.error:
            yield _wrap_text(submission.error)
        for step in submission.steps:
            if lists_all_steps or step.verdict in listed_verdicts:
                yield from _format_step(submission, step, indent="" if is_single_file else "  ")
    if is_single_file and submissions[0].outcome is SubmissionOutcome.NOTHING_TO_CHECK:
        yield "No step was found to check." + " Every statement is given." * bool(submissions[0].steps)
    counts = sum((submission.verdict_counts for submission in submissions), Counter())
    yield ("" if is_single_file else f"\n{len(submissions)} files: ") + _format_counts(counts, Verdict)


def _format_heading(submission: Submission) -> str:
    counts = submission.verdict_counts
    summary = _format_counts(counts, [verdict for verdict in Verdict if counts[verdict]])
    outcome = style(submission.outcome, fg=_OUTCOME_COLORS.get(submission.outcome, "yellow"), bold=True)
    return f"{style(_sanitize_text(str(submission.path)), bold=True)}: {outcome}" + f" ({summary})" * bool(summary)


def _format_step(submission: Submission, step: StepRecord, indent: str) -> Iterator[str]:
    verdict = style(step.verdict, fg=_VERDICT_COLORS[step.verdict], bold=step.verdict is Verdict.WRONG)
    if step.needs_review:
        yield f"{indent}{_sanitize_text(submission.format_location(step))}: {verdict}"
        source = step.source[:MAX_QUOTED_SOURCE_CHARACTERS] + "…" * (len(step.source) > MAX_QUOTED_SOURCE_CHARACTERS)
        yield style(f"    {_sanitize_text(source)}", dim=True)
        yield _wrap_text(step.reason)
    else:
        prefix = f"{_sanitize_text(step.file)}:" if step.file else "line "
        yield f"{indent}{prefix}{step.line}: {verdict}. {_sanitize_text(step.reason)}".rstrip()


def _format_counts(counts: Counter[Verdict], verdicts: Iterable[Verdict]) -> str:
    pairs = ((verdict, counts[verdict]) for verdict in verdicts)
    return ", ".join(
        style(f"{count} {verdict}", fg=_VERDICT_COLORS[verdict] if count else None, dim=not count)
        for verdict, count in pairs
    )


def _wrap_text(text: str) -> str:
    width = min(shutil.get_terminal_size((100, 24)).columns, 120)
    return textwrap.fill(
        _sanitize_text(text), width, initial_indent="    ", subsequent_indent="    ", break_on_hyphens=False
    )


def _sanitize_text(text: str) -> str:
    """Replace the control and bidirectional characters in `text`, which a terminal would interpret, with spaces."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", " ", text)
