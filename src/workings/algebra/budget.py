"""Computation limits. They count operations, not seconds, so that a verdict is deterministic."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType

from workings.errors import WorkingsError
from workings.limits import MAX_ALGEBRA_OPERATION_COUNT, MAX_SYMPY_CALL_COUNT

_remaining_operations: ContextVar[list[int] | None] = ContextVar("operations left", default=None)


class UndecidedError(WorkingsError):
    """The algebra can neither prove nor refute a claim. The message is a clause that gives the reason."""


class _CallLimitError(BaseException):
    """Derives from BaseException so that SymPy's `except Exception` handlers do not catch it."""


@contextmanager
def limit_operations(operation_count: int = MAX_ALGEBRA_OPERATION_COUNT) -> Iterator[None]:
    token = _remaining_operations.set([operation_count])
    try:
        yield
    except RecursionError:
        raise UndecidedError("it is nested too deeply") from None
    finally:
        _remaining_operations.reset(token)


def charge_operations(operation_count: int) -> None:
    if (remaining := _remaining_operations.get()) is not None:
        remaining[0] -= operation_count
        if remaining[0] < 0:
            raise UndecidedError("it exceeds the operation limit")


def run_with_call_limit[Result](compute: Callable[[], Result], max_call_count: int = MAX_SYMPY_CALL_COUNT) -> Result:
    """Return `compute()`, a SymPy computation. Raise UndecidedError if it fails or exceeds `max_call_count`."""
    call_count = 0

    def count_call(frame: FrameType, *event: object) -> None:
        nonlocal call_count
        call_count += 1
        # An exception in a generator that is being closed would be swallowed.
        if call_count > max_call_count and not frame.f_code.co_flags & inspect.CO_GENERATOR:
            raise _CallLimitError

    tracer = sys.gettrace()
    sys.settrace(count_call)
    try:
        return compute()
    except _CallLimitError:
        raise UndecidedError("it exceeds the operation limit") from None
    except ArithmeticError, NotImplementedError, TypeError, ValueError:
        raise UndecidedError("no closed form was found") from None
    finally:
        sys.settrace(tracer)
