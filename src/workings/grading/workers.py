"""A process pool in which a job that hangs or crashes does not affect the results of other jobs.

The parent enforces each timeout by killing the worker, which needs no signals and so also works on Windows.
"""

import multiprocessing
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from enum import Enum, auto
from multiprocessing.connection import Connection, wait
from typing import Any, NamedTuple

# A forked worker has the checker loaded already. The command starts no thread, so forking is safe on Linux.
PROCESS_CONTEXT: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else None)


class WorkerJob(NamedTuple):
    arguments: tuple[Any, ...]
    timeout_seconds: float


class JobFailure(Enum):
    """Replaces the result of a job that timed out, or whose process exited."""

    TIMEOUT = auto()
    PROCESS_EXIT = auto()


def run_jobs[T](
    function: Callable[..., T], jobs: Sequence[WorkerJob], process_count: int
) -> Iterator[tuple[int, T | JobFailure]]:
    """Call `function` with the arguments of each job. Yield its index and result, in order of completion."""
    pending_jobs = deque(enumerate(jobs))
    busy_workers: list[_Worker[T]] = []
    try:
        while pending_jobs or busy_workers:
            while pending_jobs and len(busy_workers) < process_count:
                busy_workers.append(_Worker(function))
                busy_workers[-1].submit_job(*pending_jobs.popleft())
            wait(
                [worker.pipe for worker in busy_workers],
                min(worker.deadline for worker in busy_workers) - time.monotonic(),
            )
            for worker in [worker for worker in busy_workers if worker.is_ready()]:
                index, result = worker.job_index, worker.receive_result()
                if pending_jobs and not isinstance(result, JobFailure):
                    worker.submit_job(*pending_jobs.popleft())
                else:
                    worker.stop_process()
                    busy_workers.remove(worker)
                yield index, result
    finally:
        for worker in busy_workers:
            worker.stop_process()


class _Worker[T]:
    def __init__(self, function: Callable[..., T]) -> None:
        self.pipe, child_pipe = PROCESS_CONTEXT.Pipe()
        self.process = PROCESS_CONTEXT.Process(target=_serve_jobs, args=(function, child_pipe, self.pipe), daemon=True)
        with _defer_interrupt():
            self.process.start()
        child_pipe.close()

    def submit_job(self, index: int, job: WorkerJob) -> None:
        self.job_index, self.deadline = index, time.monotonic() + job.timeout_seconds
        with suppress(OSError):  # The process has exited, which `receive_result` reports.
            self.pipe.send(job.arguments)

    def is_ready(self) -> bool:
        """Whether the job has sent its result, its process has exited, or its deadline has passed."""
        return bool(wait([self.pipe], 0)) or time.monotonic() >= self.deadline

    def receive_result(self) -> T | JobFailure:
        try:
            return self.pipe.recv() if self.pipe.poll() else JobFailure.TIMEOUT
        except EOFError, OSError:
            return JobFailure.PROCESS_EXIT

    def stop_process(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


@contextmanager
def _defer_interrupt() -> Iterator[None]:
    """Block SIGINT, so that a new process inherits the mask and prints no traceback while it loads its modules."""
    if sys.platform == "win32":
        yield
        return
    previous_mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous_mask)


def _serve_jobs(function: Callable[..., object], pipe: Connection, parent_pipe: Connection) -> None:
    parent_pipe.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent process handles Ctrl-C.
    with suppress(EOFError, OSError):
        while True:
            pipe.send(function(*pipe.recv()))
