"""Probabilities and moments by enumeration and adaptive quadrature, in floating point.

An expression is a number, a variable's name or a tuple (operator, *operands). An event evaluates to 1 or 0, and an
undefined value to NaN. Events use three-valued logic, so a false operand of "&" hides an undefined one.
"""

import itertools
import math
import operator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from differential.harness import InconclusiveOracleError
from scipy import integrate, special

RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
MAX_POINT_COUNT = 3_000_000
# Boole's rule on five points, and its difference from Simpson's rule as the error estimate.
NODES = np.linspace(0, 1, 5)
WEIGHTS = integrate.newton_cotes(4)[0] / 4
ERROR_WEIGHTS = np.array([1, -4, 6, -4, 1]) / 12


@dataclass(frozen=True)
class Resolution:
    tail_probability: float
    max_logit: float
    panel_count: int
    tolerance: float
    max_depth: int


COARSE = Resolution(1e-11, 20, 24, 3e-7, 20)
FINE = Resolution(1e-24, 34, 150, 1e-8, 32)
# For a series that converges only far in the tail, as E(25^N) does for a Poisson count.
LONG_TAIL = Resolution(1e-200, 34, 150, 1e-8, 32)


@dataclass
class SampleSpace:
    """Independent `tables`, `counts` and `densities`. `density_factor` makes the densities into a joint one."""

    tables: list[tuple[list[str], dict[tuple, Any]]] = field(default_factory=list)
    counts: dict[str, Any] = field(default_factory=dict)
    densities: dict[str, Any] = field(default_factory=dict)
    density_factor: Any = None


def add_exactly(left, right):
    """The sum, with a cancellation down to rounding error counted as 0, so that ties stay ties."""
    total = left + right
    return np.where(np.abs(total) < 1e-14 * np.abs(left), 0.0, total)


def divide_arrays(numerator, denominator):
    return np.where(denominator == 0, np.nan, numerator / denominator)


def raise_to_power(base, exponent):
    is_undefined = ((base == 0) & (exponent < 0)) | np.isnan(base + exponent)
    return np.where(is_undefined, np.nan, np.power(base, exponent))


OPERATIONS = {
    "+": add_exactly,
    "-": lambda left, right: add_exactly(left, -right),
    "*": np.multiply,
    "/": divide_arrays,
    "**": raise_to_power,
    "min": np.minimum,
    "max": np.maximum,
    "abs": np.abs,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "log": lambda value: np.where(value > 0, np.log(value), np.nan),
    "~": lambda event: 1 - event,
    "&": lambda left, right: np.where((left == 0) | (right == 0), 0.0, left * right),
    "|": lambda left, right: np.where((left == 1) | (right == 1), 1.0, left + right),
}


def evaluate_expression(expression, columns):
    if isinstance(expression, str):
        return columns[expression]
    if not isinstance(expression, tuple):
        return np.float64(expression)
    operands = [evaluate_expression(operand, columns) for operand in expression[1:]]
    if expression[0] not in RELATIONS:
        return OPERATIONS[expression[0]](*operands)
    difference = OPERATIONS["-"](*operands)
    return np.where(np.isnan(difference), np.nan, RELATIONS[expression[0]](difference, 0))


def enumerate_outcomes(space, resolution):
    """The columns of the discrete variables, and the probability of each row."""
    tables = list(space.tables)
    for name, distribution in space.counts.items():
        values = np.arange(400)
        masses = distribution.pmf(values)
        tables.append(
            ([name], {(x,): p for x, p in zip(values, masses, strict=True) if p > resolution.tail_probability})
        )
    rows = list(itertools.product(*([row for row in table.items() if row[1]] for _, table in tables)))
    names = [name for table_names, _ in tables for name in table_names]
    values = np.array([[float(value) for key, _ in row for value in key] for row in rows])
    return dict(zip(names, values.T, strict=True)), np.array([math.prod(float(p) for _, p in row) for row in rows])


def map_to_support(distribution, logit):
    """A smooth map of the real line onto the support, and the density with respect to `logit`."""
    lower, upper = distribution.support()
    if np.isfinite(upper):
        share = special.expit(logit)
        x, slope = lower + (upper - lower) * share, (upper - lower) * share * special.expit(-logit)
    elif np.isfinite(lower):
        x, slope = lower + np.exp(logit), np.exp(logit)
    else:
        x, slope = np.sinh(logit), np.cosh(logit)
    return x, np.nan_to_num(distribution.pdf(x) * slope, posinf=0)


def integrate_rows(integrand, densities, columns, weights, resolution):
    """For each row, `weights` times the integral of the vector `integrand` over the variables in `densities`."""
    if not densities:
        return np.where(weights[:, None] > 0, integrand(columns, len(weights)) * weights[:, None], 0)
    (name, distribution), *inner_densities = densities
    # The irrational shift keeps the nodes off ties and poles.
    edges = np.linspace(-1, 1, resolution.panel_count + 1) + math.sqrt(len(densities) + 1) / 997
    edges = np.sinh(2.5 * edges) / math.sinh(2.5) * resolution.max_logit
    rows = np.repeat(np.arange(len(weights)), resolution.panel_count)
    starts, widths = np.tile(edges[:-1], len(weights)), np.tile(np.diff(edges), len(weights))
    totals = None
    for depth in range(resolution.max_depth + 1):
        if len(rows) * len(NODES) > MAX_POINT_COUNT:
            raise InconclusiveOracleError("the quadrature needs too many points")
        x, density = map_to_support(distribution, (starts[:, None] + widths[:, None] * NODES).ravel())
        point_rows = np.repeat(rows, len(NODES))
        point_columns = {key: column[point_rows] for key, column in columns.items()} | {name: x}
        values = integrate_rows(integrand, inner_densities, point_columns, weights[point_rows] * density, resolution)
        values = values.reshape(len(rows), len(NODES), -1)
        estimates, errors = (widths[:, None] * np.tensordot(values, rule, (1, 0)) for rule in (WEIGHTS, ERROR_WEIGHTS))
        tolerances = resolution.tolerance * (1 + 10 * np.abs(estimates)) * 3 ** len(inner_densities)
        is_open = (np.abs(errors) > tolerances).any(axis=1) & (depth < resolution.max_depth)
        totals = np.zeros((len(weights), values.shape[2])) if totals is None else totals
        np.add.at(totals, rows[~is_open], estimates[~is_open])
        if not is_open.any():
            break
        rows, widths = np.tile(rows[is_open], 2), np.tile(widths[is_open] / 2, 2)
        starts = np.concatenate([starts[is_open], starts[is_open] + widths[: len(widths) // 2]])
    return totals


def compute_expectations(space, expressions, condition, resolution):
    """The expectation of each expression given `condition`, or None if one is undefined or `condition` is null."""

    def evaluate_integrand(columns, row_count):
        def evaluate_column(expression):
            return np.broadcast_to(evaluate_expression(expression, columns), row_count)

        indicator = evaluate_column(1 if condition is None else condition)
        values = np.array(
            [np.where(indicator == 0, 0, evaluate_column(item) * indicator) for item in (1, *expressions)]
        )
        is_undefined = np.isnan(values).any(axis=0)
        return (
            np.vstack([is_undefined, np.where(is_undefined, 0, values)]) * evaluate_column(space.density_factor or 1)
        ).T

    with np.errstate(all="ignore"):
        columns, weights = enumerate_outcomes(space, resolution)
        totals = integrate_rows(evaluate_integrand, list(space.densities.items()), columns, weights, resolution)
        undefined_probability, probability, *moments = totals.sum(axis=0)
    if undefined_probability > 1e-9 or probability < 1e-13:
        return None
    if space.densities and probability < 1e4 * resolution.tolerance:
        return [math.nan] * len(moments)
    return [moment / probability for moment in moments]


def compute_statistic(space, statistic, operands, condition, resolution):
    """P, E, Var, Cov or Corr. None means that it does not exist, and NaN that `resolution` is too coarse."""
    first, last = operands[0], operands[-1]
    expressions = [first] if statistic in ("P", "E") else [first, last, ("*", first, last)]
    expressions += [("*", first, first), ("*", last, last)] * (statistic == "Corr")
    if (moments := compute_expectations(space, expressions, condition, resolution)) is None:
        return None
    if statistic in ("P", "E"):
        return moments[0]
    covariance = moments[2] - moments[0] * moments[1]
    if statistic != "Corr":
        return covariance
    variances = [moments[3] - moments[0] ** 2, moments[4] - moments[1] ** 2]
    return None if min(variances) < 1e-12 else covariance / math.sqrt(variances[0] * variances[1])
