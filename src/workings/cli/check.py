"""`workings check`."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from workings.errors import WorkingsError
from workings.grading import CSV_REPORT_NAME, HTML_REPORT_NAME
from workings.limits import MAX_DOCUMENT_CHARACTERS
lazy from workings.grading.batch import check_submissions
lazy from workings.grading.discovery import SubmissionFile, find_submissions
lazy from workings.grading.reports import render_json_report, validate_output_directory, write_reports
lazy from workings.grading.submissions import Submission, combine_statuses
lazy from workings.grading.terminal import render_terminal_report

_STDIN_PATH = Path("-")


@click.command("check")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(allow_dash=True, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print every step as JSON.")
@click.option("--all", "lists_all_steps", is_flag=True, help="List every step, including the correct ones.")
@click.option(
    "--preamble",
    metavar="FILE",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A file of macros that the documents use.",
)
@click.option(
    "--out",
    "output_directory",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help=f"The output directory for {CSV_REPORT_NAME} and {HTML_REPORT_NAME}. "
    "The default is marks/ if a PATH is a directory and --json is not given.",
)
@click.option(
    "--time-limit",
    "timeout_seconds",
    metavar="SECONDS",
    type=click.FloatRange(0, 86_400, min_open=True),
    help="The timeout for each file. The default is 30, plus 1 per kilobyte.",
)
@click.pass_context
def run_check(
    context: click.Context,
    paths: Sequence[Path],
    as_json: bool,
    lists_all_steps: bool,
    preamble: Path | None,
    output_directory: Path | None,
    timeout_seconds: float | None,
) -> None:
    """Check derivations line by line: files, directories of them, or standard input.

    \b
    Exit status: 0 success, 1 a step is wrong, 2 the input is invalid,
    3 no step is wrong, but one is unchecked or there is nothing to check.
    """
    if not paths and sys.stdin.isatty():
        raise click.UsageError("Pass a file or a directory to check, or - for standard input.")
    if output_directory is None and not as_json and any(path.is_dir() for path in paths):
        output_directory = Path("marks")
    if output_directory:
        validate_output_directory(output_directory)
    submissions = _check_paths(paths or [_STDIN_PATH], preamble, output_directory, timeout_seconds)
    if as_json:
        click.echo(render_json_report(submissions))
    if len(submissions) == 1 and submissions[0].error and not output_directory:
        raise WorkingsError(f"{submissions[0].path}: {submissions[0].error}")
    if output_directory:
        write_reports(submissions, output_directory)
    if not as_json:
        report = "\n".join(render_terminal_report(submissions, lists_all_steps))
        click.echo(report, color=False if "NO_COLOR" in os.environ else None)
    if output_directory:
        click.echo(f"Wrote {output_directory / CSV_REPORT_NAME} and {output_directory / HTML_REPORT_NAME}.", err=True)
    context.exit(combine_statuses(submissions))


def _check_paths(
    paths: Sequence[Path], preamble: Path | None, output_directory: Path | None, timeout_seconds: float | None
) -> list[Submission]:
    """Return the checked submissions in the order of `paths`, with standard input last."""
    excluded_paths = [preamble] if preamble else []
    if output_directory:
        excluded_paths += [output_directory, output_directory / HTML_REPORT_NAME, output_directory / CSV_REPORT_NAME]
    files = find_submissions((path for path in paths if path != _STDIN_PATH), excluded_paths)
    stdin_text = _read_stdin() if _STDIN_PATH in paths else None
    if stdin_text is not None:
        files.append(SubmissionFile(_STDIN_PATH))
    results = check_submissions(files, preamble, stdin_text, timeout_seconds)
    is_hidden = len(files) == 1 or not sys.stderr.isatty()
    with click.progressbar(results, len(files), "Checking", hidden=is_hidden, show_pos=True, file=sys.stderr) as bar:
        return [submission for _, submission in sorted(bar, key=lambda result: result[0])]


def _read_stdin() -> str:
    """Read at most one character more than a document may have, at 4 bytes per character."""
    try:
        return sys.stdin.buffer.read(4 * MAX_DOCUMENT_CHARACTERS + 4).decode()
    except UnicodeDecodeError:
        raise WorkingsError("Standard input is not valid UTF-8. Convert it to that encoding.") from None
