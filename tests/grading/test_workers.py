import multiprocessing
import operator
import os
import time

import pytest

from workings.grading import workers
from workings.grading.workers import JobFailure, WorkerJob, run_jobs


@pytest.mark.parametrize("start_method", multiprocessing.get_all_start_methods()[:2])
def test_timeout_or_crash_does_not_affect_other_jobs(start_method, monkeypatch):
    monkeypatch.setattr(workers, "PROCESS_CONTEXT", multiprocessing.get_context(start_method))
    jobs = [
        WorkerJob((time.sleep, 600), 0.2),
        WorkerJob((abs, -1), 120),
        WorkerJob((os._exit, 1), 120),
        WorkerJob((abs, -3), 120),
    ]
    results = dict(run_jobs(operator.call, jobs, process_count=2))
    assert results == {0: JobFailure.TIMEOUT, 1: 1, 2: JobFailure.PROCESS_EXIT, 3: 3}


def test_closing_the_iterator_stops_all_workers():
    previous_children = multiprocessing.active_children()
    results = run_jobs(operator.call, [WorkerJob((abs, -1), 120), WorkerJob((time.sleep, 600), 600)], process_count=2)
    assert next(results) == (0, 1)
    results.close()
    assert multiprocessing.active_children() == previous_children
