"""Deriving least squares in symbols, which no peer does, and putting data into the result."""

import random
from collections.abc import Iterator

import sympy as sp
from timing import Job

from workings import Model, minimize, moment_rule

LINE = r"\sum_{i=1}^n (Y_i - b_0 - b_1 X_i)^2"
MATRIX = "(y - Xb)'(y - Xb)"


def solve_with_sympy(x: list[int], y: list[int]) -> object:
    """What SymPy can do: solve the first-order conditions once the data are in."""
    a, b = sp.symbols("a b")
    objective = sp.Add(*((v - a - b * u) ** 2 for u, v in zip(x, y, strict=True)))
    return sp.solve([objective.diff(a), objective.diff(b)], [a, b])


def generate_jobs() -> Iterator[Job]:
    line, matrix = minimize(LINE, over=["b_0", "b_1"]), minimize(MATRIX, over="b")
    model = Model(r"Y_i = \beta_0 + \beta_1 X_i + u_i", "E(u_i) = 0", r"Var(u_i) = \sigma^2")
    yield Job("`minimize`, a line", lambda: minimize(LINE, over=["b_0", "b_1"]))
    yield Job("`minimize`, in matrices", lambda: minimize(MATRIX, over="b"))
    yield Job("`moment_rule`, Var(aX + bY)", lambda: moment_rule("Var(aX + bY)"))
    yield Job("`Model.mse` of the slope", lambda: model.mse(line.estimator("b_1"), of=r"\beta_1"))
    generator = random.Random(1)
    for n in (4, 1_000, 10_000):
        x, y = ([generator.randrange(1000) for _ in range(n)] for _ in "xy")
        rows = [[1, value] for value in x]
        yield Job(
            f"`.at`, a line, n = {n:,}",
            lambda x=x, y=y: line.at({"X": x, "Y": y}),
            "SymPy's `solve`" if n < 100 else "",
            (lambda x=x, y=y: solve_with_sympy(x, y)) if n < 100 else None,
            2,
        )
        yield Job(
            f"`.at`, in matrices, n = {n:,}",
            lambda rows=rows, y=y: matrix.at({"X": rows, "y": y}),
            "SymPy's `solve_least_squares`",
            lambda rows=rows, y=y: sp.Matrix(rows).solve_least_squares(sp.Matrix(y)),
            2,
        )
