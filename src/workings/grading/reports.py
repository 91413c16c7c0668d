"""The reports in JSON, CSV and HTML, and the two files of the output directory."""

import json
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

lazy from markupsafe import Markup

from workings.answer.spreadsheet import format_csv
from workings.checker.finding import Verdict
from workings.errors import WorkingsError
from workings.grading import CSV_REPORT_NAME, HTML_REPORT_NAME
from workings.grading.submissions import StepRecord, Submission
lazy from workings.answer.mathml import CSS, latex_to_mathml
lazy from workings.sheets.atomic_write import write_files_atomically
lazy from workings.sheets.checksums import CHECKSUM_PLACEHOLDER, compute_checksum, insert_checksum, is_generated_file
lazy from workings.sheets.html_templates import render_html_template


def render_json_report(submissions: Sequence[Submission]) -> str:
    """Return JSON with every step of every submission."""
    return json.dumps({"files": list(map(_submission_to_dict, submissions))}, indent=2)


def render_csv_report(submissions: Sequence[Submission]) -> str:
    """Return CSV with one row per submission."""
    header = ("file", "outcome", "steps", *Verdict, "first wrong line", "note")
    return format_csv([header, *map(_submission_to_row, submissions)])


def render_html_report(submissions: Sequence[Submission]) -> str:
    """Return a page that needs no network, with each step typeset beside its verdict."""
    return render_html_template(
        "grading/report.html.jinja",
        submissions=submissions,
        outcome_counts=Counter(submission.outcome for submission in submissions).most_common(),
        verdicts=list(Verdict),
        formula_css=Markup(CSS),
        render_formula=lambda source: Markup(latex_to_mathml(source, display=True)),
        format_counts=_format_counts,
    )


def validate_output_directory(output_directory: Path) -> None:
    """Raise if `write_reports` would replace a file that it did not write or that has been edited.

    A grader may have typed marks into the CSV file. The HTML file holds the checksums of both files.
    """
    csv_path, html_path = output_directory / CSV_REPORT_NAME, output_directory / HTML_REPORT_NAME
    is_html_generated = is_generated_file(html_path)
    is_csv_generated = (
        is_html_generated and csv_path.is_file() and compute_checksum(csv_path.read_bytes()) in html_path.read_bytes()
    )
    for path, is_generated in (html_path, is_html_generated), (csv_path, is_csv_generated):
        if os.path.lexists(path) and not is_generated:
            raise WorkingsError(
                f"Cannot overwrite {path}: check did not write it, or it has been edited since. "
                "Move or delete that file, or pass another directory with --out."
            )


def write_reports(submissions: Sequence[Submission], output_directory: Path) -> None:
    """Write the CSV and HTML reports atomically."""
    csv_content = render_csv_report(submissions).encode("utf-8-sig", "replace")
    checksum_comment = b"<!-- %s table:%s -->\n" % (CHECKSUM_PLACEHOLDER.encode(), compute_checksum(csv_content))
    html_content = insert_checksum(render_html_report(submissions).encode(errors="replace") + checksum_comment)
    write_files_atomically(
        {output_directory / CSV_REPORT_NAME: csv_content, output_directory / HTML_REPORT_NAME: html_content}
    )


def _submission_to_dict(submission: Submission) -> dict[str, object]:
    steps = list(map(_step_to_dict, submission.steps))
    fields: dict[str, object] = {"path": str(submission.path), "outcome": submission.outcome, "steps": steps}
    return fields | ({"error": submission.error} if submission.error else {})


def _step_to_dict(step: StepRecord) -> dict[str, int | str]:
    fields: dict[str, int | str] = {
        "line": step.line,
        "verdict": step.verdict,
        "reason": step.reason,
        "source": step.source,
    }
    return fields | ({"file": step.file} if step.file else {})


def _submission_to_row(submission: Submission) -> tuple[Path | int | str, ...]:
    counts = submission.verdict_counts
    wrong_step = next((step for step in submission.steps if step.verdict is Verdict.WRONG), None)
    return (
        submission.path,
        submission.outcome,
        len(submission.steps),
        *(counts[verdict] for verdict in Verdict),
        wrong_step.line if wrong_step else "",
        wrong_step.reason if wrong_step else submission.error,
    )


def _format_counts(submission: Submission) -> str:
    counts = submission.verdict_counts
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict])
