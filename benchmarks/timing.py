"""What the benchmarks share: a job, its peer, and the ratio of their times in one run."""

import subprocess
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from sympy.core.cache import clear_cache

Workload = Callable[[], object]


@dataclass(frozen=True)
class Job:
    """`workload` beside `peer`. `target` is the minimum expected ratio of the time of `peer` to that of `workload`."""

    name: str
    workload: Workload
    peer_name: str = ""
    peer: Workload | None = None
    target: float | None = None
    note: str = ""


def measure_seconds(workload: Workload, budget_seconds: float = 2.0, max_run_count: int = 7) -> float:
    """The best of as many runs as fit in the budget, each with SymPy's cache empty."""
    times: list[float] = []
    while len(times) < max_run_count and sum(times) < budget_seconds:
        clear_cache()
        start = time.perf_counter()
        workload()
        times.append(time.perf_counter() - start)
    return min(times)


def make_process_workload(*command: object) -> Workload:
    """A whole process as the work to time."""
    return lambda: subprocess.run(list(map(str, command)), check=True, capture_output=True)


def print_report(jobs: Iterable[Job]) -> None:
    """Time the jobs and print a Markdown table."""
    print("| Job | Ours | Peer | Its time | Ratio | Target |\n| --- | --- | --- | --- | --- | --- |")
    for job in jobs:
        own_seconds = measure_seconds(job.workload)
        cells = [
            job.name + (f" ({job.note})" if job.note else ""),
            _format_duration(own_seconds),
            job.peer_name,
            "",
            "",
            "",
        ]
        if job.peer:
            peer_seconds = measure_seconds(job.peer)
            cells[3:5] = _format_duration(peer_seconds), _format_ratio(peer_seconds / own_seconds)
            if job.target:
                cells[5] = _format_ratio(job.target) + (
                    ": met" if peer_seconds / own_seconds >= job.target else ": **missed**"
                )
        print("| " + " | ".join(cells) + " |", flush=True)


def _format_duration(value: float) -> str:
    return f"{value:.3g} s" if value >= 0.9995 else f"{value * 1000:.3g} ms"


def _format_ratio(value: float) -> str:
    size = max(value, 1 / value)
    return (f"{size:,.0f}" if size >= 99.5 else f"{size:.3g}") + ("× faster" if value >= 1 else "× the time")
