"""Conversion of the arguments of tests and intervals to exact values, with range validation."""

import sympy as sp

from workings.answer.answer import format_summary
from workings.errors import LimitError, WorkingsError
from workings.exact.balls import compute_sign
from workings.inputs.numbers import number
from workings.limits import MAX_SAMPLE_SIZE, MIN_SIZE_EXPONENT

# The relation of the alternative hypothesis, for each value of `alternative`.
ALTERNATIVES = frozendict({"two-sided": "≠", "greater": ">", "less": "<"})


def parse_constant(argument: object, description: str) -> sp.Expr:
    value = number(argument, description)
    if value.free_symbols:
        raise WorkingsError(
            f"{description} must be a number, but it is {format_summary(value)}. Substitute values for its symbols."
        )
    return value


def parse_positive(argument: object, description: str) -> sp.Expr:
    value = parse_constant(argument, description)
    if compute_sign(value) <= 0:
        raise WorkingsError(f"{description} must be above 0, but it is {format_summary(value)}.")
    return value


def parse_size(argument: object, description: str) -> sp.Expr:
    value = parse_positive(argument, description)
    if compute_sign(value - MAX_SAMPLE_SIZE) > 0:
        raise LimitError(f"{description} can be at most {MAX_SAMPLE_SIZE:,}. Beyond that, use the Normal distribution.")
    if compute_sign(value - sp.Integer(10) ** MIN_SIZE_EXPONENT) < 0:
        raise LimitError(f"{description} must be at least 1e{MIN_SIZE_EXPONENT}, but it is {format_summary(value)}.")
    return value


def parse_integer(argument: object, description: str, minimum: int) -> sp.Integer:
    value = parse_constant(argument, description)
    if not value.is_Integer or value < minimum:
        raise WorkingsError(
            f"{description} must be a whole number of at least {minimum}, but it is {format_summary(value)}."
        )
    return value and parse_size(value, description)


def parse_proportion(argument: object, description: str, example: str) -> sp.Expr:
    value = parse_constant(argument, description)
    if compute_sign(value) <= 0 or compute_sign(1 - value) <= 0:
        raise WorkingsError(
            f"{description} must lie between 0 and 1, such as {example}, but it is {format_summary(value)}."
        )
    return value


def parse_alpha(alpha: object) -> sp.Expr:
    return parse_proportion(alpha, "alpha", "0.05 for 5%")


def parse_confidence_level(level: object) -> sp.Expr:
    return parse_proportion(level, "The confidence level", "0.95 for 95%")


def parse_alternative(alternative: object) -> str:
    """Return the relation that `alternative` selects: ≠, > or <."""
    if not isinstance(alternative, str) or alternative not in ALTERNATIVES:
        raise WorkingsError(f'alternative must be "two-sided", "greater" or "less", not {alternative!r}.')
    return ALTERNATIVES[alternative]
