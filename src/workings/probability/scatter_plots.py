"""Scatter plots of a given correlation."""

import math
import random

from workings.answer import Figure, Points
from workings.errors import WorkingsError
from workings.inputs.numbers import number, numeral
from workings.limits import MAX_SCATTER_POINT_COUNT
from workings.notation.text import text
from workings.syntax import Moment, Name, equation


def scatter(correlation: object, *, n: object = 40, seed: int = 1) -> Figure:
    """Return a scatter plot of `n` points with exactly this `correlation`. The points are deterministic."""
    rho, count = number(correlation, "A correlation"), number(n, "The number of points")
    if not rho.is_number or abs(rho) > 1:
        raise WorkingsError(f"correlation must be a number from -1 to 1, but it is {correlation}.")
    if not count.is_Integer or not 3 <= count <= MAX_SCATTER_POINT_COUNT:
        raise WorkingsError(f"The point count n must be an integer from 3 to {MAX_SCATTER_POINT_COUNT:,}, not {n}.")
    draw = random.Random(seed).random
    xs, noise = (_standardize_values([draw() + draw() + draw() for _ in range(count)]) for _ in range(2))
    slope = math.fsum(x * e for x, e in zip(xs, noise, strict=True)) / len(xs)
    noise = _standardize_values([e - slope * x for x, e in zip(xs, noise, strict=True)])
    r = float(rho)
    points = tuple((round(x, 6), round(r * x + math.sqrt(1 - r**2) * e, 6)) for x, e in zip(xs, noise, strict=True))
    x, y = Name("X"), Name("Y")
    title = equation(Moment("Corr", (x, y)), numeral(correlation))
    return Figure((Points(points),), x, y, f"A scatter plot with correlation {text(numeral(correlation))}", title)


def _standardize_values(values: list[float]) -> list[float]:
    center = math.fsum(values) / len(values)
    sd = math.sqrt(math.fsum((value - center) ** 2 for value in values) / len(values))
    return [(value - center) / sd for value in values]
