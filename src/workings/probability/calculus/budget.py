"""A call budget for SymPy's integration, summation and solving, which may raise any exception or not terminate."""

from collections.abc import Callable
from contextlib import suppress

from workings.algebra.budget import run_with_call_limit
from workings.limits import MAX_SYMPY_CALL_COUNT


def try_within_budget[Result](compute: Callable[[], Result], calls: int = MAX_SYMPY_CALL_COUNT) -> Result | None:
    """Return the result of `compute`, or None if it raises or makes more than `calls` function calls."""
    with suppress(Exception):
        return run_with_call_limit(compute, calls)
    return None
