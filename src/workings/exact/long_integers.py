"""A patch that lets SymPy print integers of any length.

Python refuses to convert an integer of over 4,300 digits to text. That limit also protects a host program that parses
untrusted numbers, so it is lifted only while a SymPy printer retries a call that exceeded it.
"""

import sys
import threading
from collections.abc import Callable
from functools import wraps

from sympy.printing.pretty.pretty import PrettyPrinter
from sympy.printing.printer import Printer

_LIMIT_LOCK = threading.RLock()


def allow_long_integers() -> None:
    """Make `str`, `repr`, `latex` and `pretty` of SymPy values succeed where they would exceed the digit limit."""
    for printer in (Printer, PrettyPrinter):
        printer.doprint = _retry_without_digit_limit(printer.doprint)


def _retry_without_digit_limit[**Arguments](print_value: Callable[Arguments, str]) -> Callable[Arguments, str]:
    @wraps(print_value)
    def print_with_retry(*arguments: Arguments.args, **options: Arguments.kwargs) -> str:
        try:
            return print_value(*arguments, **options)
        except ValueError as error:
            if "integer string conversion" not in str(error):
                raise
        with _LIMIT_LOCK:
            digit_limit = sys.get_int_max_str_digits()
            sys.set_int_max_str_digits(0)
            try:
                return print_value(*arguments, **options)
            finally:
                sys.set_int_max_str_digits(digit_limit)

    return print_with_retry
