"""Validation that exact values are representable as the floating-point coordinates of a figure."""

import math
from collections.abc import Iterable

from workings.errors import LimitError
from workings.limits import MAX_COORDINATE, MIN_RELATIVE_WIDTH


def is_drawable(coordinates: Iterable[float]) -> bool:
    """Whether an axis can span `coordinates`, which come from at least two distinct exact values."""
    values = list(coordinates)
    magnitude, width = max(map(abs, values)), max(values) - min(values)
    return (
        all(map(math.isfinite, values))
        and 1 / MAX_COORDINATE <= magnitude <= MAX_COORDINATE
        and width >= MIN_RELATIVE_WIDTH * magnitude
    )


def validate_coordinates(coordinates: Iterable[float]) -> None:
    if not is_drawable(coordinates):
        raise LimitError(
            f"Cannot draw this figure: its values must have magnitudes from {1 / MAX_COORDINATE:g} to "
            f"{MAX_COORDINATE:g}, and span at least {MIN_RELATIVE_WIDTH:g} of their magnitude. "
            "Shift or rescale the variable, as in plot(standardize(X))."
        )
