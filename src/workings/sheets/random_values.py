"""Random numbers for a sheet's variants, constrained so that the answers can be computed by hand.

They come from Python's `random`, which `workings build` seeds for each version.
"""

import random
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import pairwise

from workings.errors import LimitError, WorkingsError
from workings.limits import MAX_RANDOM_VALUE_COUNT, MAX_REJECTION_SAMPLING_ATTEMPTS


def random_pmf(size: int = 3, values: Iterable[int] = range(-3, 9), denominator: int = 10) -> dict[int, Fraction]:
    """Return a table for `Discrete` on `size` of the `values`, with an integer mean and a single mode.

    Each probability is a positive multiple of 1/`denominator`.
    """
    choices = _parse_choices(values, _validate_size(size, 2))
    if not isinstance(denominator, int) or denominator <= size:
        raise WorkingsError(f"denominator= takes an integer greater than size={size}, not {denominator!r}.")

    def draw_pmf() -> dict[int, Fraction] | None:
        cumulative_weights = [0, *sorted(random.sample(range(1, denominator), size - 1)), denominator]
        weights = [high - low for low, high in pairwise(cumulative_weights)]
        support = sorted(random.sample(choices, size))
        if _compute_dot_product(support, weights) % denominator or weights.count(max(weights)) > 1:
            return None
        return {value: Fraction(weight, denominator) for value, weight in zip(support, weights, strict=True)}

    return _draw_until_accepted(draw_pmf, "table with an integer mean and a single mode")


def random_data(size: int = 5, values: Iterable[int] = range(1, 10)) -> dict[str, list[int]]:
    """Return columns "x" and "y" of `size` rows for `ols(**data)`, with x drawn from `values`.

    Every y is positive, the means and the intercept are integers, the slope is a nonzero multiple of 1/2, and the fit
    is imperfect.
    """
    choices = _parse_choices(values, 2)
    _validate_size(size, 3)

    def draw_regressor() -> list[int] | None:
        x = sorted(random.sample(choices, size) if size <= len(choices) else random.choices(choices, k=size))
        return x if sum(x) % size == 0 and x[0] < x[-1] else None

    def draw_columns() -> dict[str, list[int]] | None:
        """Return the columns, or None to reject the draw. The slope, fitted values and residuals are doubled."""
        x = _draw_until_accepted(draw_regressor, "x with an integer mean")
        mean, slope = sum(x) // size, random.choice([-4, -3, -2, -1, 1, 2, 3, 4, 5, 6])
        fitted_values = [slope * (value - mean) for value in x]
        residuals = [
            random.choice((-3, -1, 1, 3) if fitted_value % 2 else (-4, -2, 0, 2, 4))
            for fitted_value in fitted_values[1:]
        ]
        residuals.insert(0, -sum(residuals))
        if slope * mean % 2 or _compute_dot_product(x, residuals) or not any(residuals) or abs(residuals[0]) > 6:
            return None
        y = [(fitted_value + residual) // 2 for fitted_value, residual in zip(fitted_values, residuals, strict=True)]
        offset = random.randint(1, 9) - min(y)
        return {"x": x, "y": [value + offset for value in y]}

    return _draw_until_accepted(draw_columns, "data set with an integer intercept and a half-integer slope")


def _draw_until_accepted[T](draw: Callable[[], T | None], description: str) -> T:
    for _ in range(MAX_REJECTION_SAMPLING_ATTEMPTS):
        if (sample := draw()) is not None:
            return sample
    raise WorkingsError(
        f"No {description} was found in {MAX_REJECTION_SAMPLING_ATTEMPTS:,} draws. Change values= or size=."
    )


def _validate_size(size: int, min_size: int) -> int:
    if not isinstance(size, int) or size < min_size:
        raise WorkingsError(f"size= takes an integer >= {min_size}, not {size!r}.")
    if size > MAX_RANDOM_VALUE_COUNT:
        raise LimitError(
            f"size={size} exceeds {MAX_RANDOM_VALUE_COUNT}, the limit for a problem that is solved by hand."
        )
    return size


def _parse_choices(values: Iterable[int], min_count: int) -> Sequence[int]:
    if not isinstance(values, range):
        values = list(dict.fromkeys(values)) if isinstance(values, Iterable) else []
    if len(values) < min_count or not (isinstance(values, range) or all(isinstance(value, int) for value in values)):
        raise WorkingsError(f"values= takes at least {min_count} distinct integers, such as range(1, 10).")
    return values


def _compute_dot_product(left: Sequence[int], right: Sequence[int]) -> int:
    return sum(a * b for a, b in zip(left, right, strict=True))
