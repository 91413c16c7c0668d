"""Parallel checking of submissions, with a timeout for each."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from workings.checker import check
from workings.errors import WorkingsError
from workings.grading.discovery import SubmissionFile
from workings.grading.submissions import Submission
from workings.grading.workers import JobFailure, WorkerJob, run_jobs
from workings.notation.documents import read_document_text

# The checker's budgets count operations, so the timeout is a last resort. It grows by 1 s per kilobyte of input.
BASE_TIMEOUT_SECONDS = 30
# Windows cannot wait on many more handles than this.
MAX_WORKER_PROCESS_COUNT = 60


def check_submissions(
    files: Sequence[SubmissionFile],
    preamble: Path | None = None,
    stdin_text: str | None = None,
    timeout_seconds: float | None = None,
) -> Iterator[tuple[int, Submission]]:
    """Yield the index and the result of each of `files`, in order of completion. The path "-" is `stdin_text`."""
    texts = [stdin_text if str(file.path) == "-" else None for file in files]
    jobs = [
        WorkerJob((file, preamble, text), timeout_seconds or _get_default_timeout(file.path, text))
        for file, text in zip(files, texts, strict=True)
    ]
    for index, result in run_jobs(_check_submission, jobs, min(os.cpu_count() or 1, MAX_WORKER_PROCESS_COUNT)):
        if isinstance(result, JobFailure):
            result = Submission(files[index].path, error=_describe_failure(jobs[index], result))
        yield index, result


def _get_default_timeout(path: Path, text: str | None) -> int:
    return BASE_TIMEOUT_SECONDS + (path.stat().st_size if text is None else len(text)) // 1000


def _check_submission(file: SubmissionFile, preamble: Path | None, text: str | None) -> Submission:
    """Check `text`, or `file` if `text` is None. Any exception is reported as the `error` of this submission only."""
    path = file.path
    if file.error:
        return Submission(path, error=file.error)
    try:
        report = (
            check(read_document_text(path), path=path, preamble=preamble)
            if text is None
            else check(text, preamble=preamble)
        )
        return Submission.from_report(path, report)
    except WorkingsError as error:
        return Submission(path, error=str(error))
    except Exception as error:
        return Submission(path, error=f"The checker failed on this file ({type(error).__name__}: {error!s:.200}).")


def _describe_failure(job: WorkerJob, failure: JobFailure) -> str:
    if failure is JobFailure.TIMEOUT:
        return f"The check timed out after {job.timeout_seconds:g} seconds. Raise --time-limit, or split the file."
    return "The worker process exited during the check, possibly because it ran out of memory."
