"""Exact least squares beside statsmodels and SymPy. Every job gives coefficients, standard errors and R²."""

import sys
import tempfile
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import statsmodels.api as sm
import statsmodels.formula.api as smf
import sympy as sp
from timing import Job, Workload, make_process_workload

from workings import ols

SCRIPT = """
import sys, pandas, statsmodels.api as sm
data = pandas.read_csv(sys.argv[1])
fit = sm.OLS(data["y"], sm.add_constant(data.drop(columns="y"))).fit()
print(fit.params, fit.bse, fit.rsquared)
"""


def generate_jobs() -> Iterator[Job]:
    yield _make_memory_job("10⁶ × 10 floats of 4 decimals", 10**6, 10, 4, target=4)
    yield _make_memory_job("10⁶ × 10 floats of full precision", 10**6, 10, None, target=1 / 4)
    yield _make_sympy_job(10**4, 10)
    with tempfile.TemporaryDirectory() as directory:
        yield _make_command_job("10⁶ × 10", Path(directory, "large.csv"), 10**6, 10, 4, target=2)
        yield _make_command_job("10⁶ × 10 of full precision", Path(directory, "full.csv"), 10**6, 10, None)
        yield _make_command_job("100 × 3", Path(directory, "small.csv"), 100, 3, 2)
    yield _make_memory_job("10⁶ × 10 floats of 4 decimals, in the tens of thousands", 10**6, 10, 4, spread=10**4)
    yield _make_memory_job("10⁷ × 2 floats of 2 decimals", 10**7, 2, 2)
    yield _make_memory_job("10⁴ × 100 floats of 2 decimals", 10**4, 100, 2)
    yield _make_formula_job("4 rows, one regressor", "y ~ x1", 4)
    yield _make_formula_job("500 rows, a logarithm and a square", "log(w) ~ x1 + x2 + I(x2**2)", 500)
    yield _make_formula_job("10⁶ rows, a logarithm and a square", "log(w) ~ x1 + x2 + I(x2**2)", 10**6)
    yield _make_formula_job("10⁵ rows, a category of 50 levels", "y ~ x1 * x2 + group", 10**5)
    yield _make_formula_job("10⁵ rows, robust errors", "y ~ x1 + x2 + w", 10**5, robust=True)


def _generate_sample(n: int, k: int, places: int | None, spread: float = 1) -> tuple[np.ndarray, np.ndarray]:
    """A response, and a matrix of regressors that is stored by rows."""
    random = np.random.default_rng(1)
    x = random.normal(0, spread, size=(n, k))
    y = 1 + x @ random.normal(size=k) + random.normal(size=n)
    return (y, x) if places is None else (y.round(places), x.round(places))


def _make_formula_and_columns(y: np.ndarray, x: np.ndarray) -> tuple[str, dict[str, np.ndarray]]:
    regressors = {f"x{j}": column for j, column in enumerate(x.T, 1)}
    return "y ~ " + " + ".join(regressors), {"y": y, **regressors}


def _make_ols_workload(formula: str, data: object, robust: bool = False) -> Workload:
    def fit_ols() -> object:
        fit = ols(formula, data)
        return fit.coef, fit.robust_se if robust else fit.se, fit.r2

    return fit_ols


def _get_results(fit: object) -> object:
    return fit.params, fit.bse, fit.rsquared


def _make_memory_job(
    name: str, n: int, k: int, places: int | None, target: float | None = None, spread: float = 1
) -> Job:
    y, x = _generate_sample(n, k, places, spread)
    workload, design = _make_ols_workload(*_make_formula_and_columns(y, x)), sm.add_constant(x)

    def run_peer() -> object:
        return _get_results(sm.OLS(y, design).fit())

    memory = f"peak memory {_measure_peak_megabytes(workload)} MB against {_measure_peak_megabytes(run_peer)} MB"
    return Job(f"`ols`, {name}", workload, "statsmodels `OLS`", run_peer, target, memory)


def _measure_peak_megabytes(work: Workload) -> int:
    """The most that Python and NumPy hold at once beyond the data. LAPACK's own workspace is not counted."""
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return round(peak / 1e6)


def _make_sympy_job(n: int, k: int) -> Job:
    y, x = _generate_sample(n, k, 4)
    design, response = (sp.Matrix(np.rint(part * 10**4).astype(int)) / 10**4 for part in (sm.add_constant(x), y))
    name = "`ols`, 10⁴ × 10 floats of 4 decimals"
    return Job(
        name,
        _make_ols_workload(*_make_formula_and_columns(y, x)),
        "SymPy `solve_least_squares`",
        lambda: design.solve_least_squares(response),
        300,
    )


def _make_command_job(name: str, path: Path, n: int, k: int, places: int | None, target: float | None = None) -> Job:
    formula, columns = _make_formula_and_columns(*_generate_sample(n, k, places))
    pl.DataFrame(columns).write_csv(path)
    workload, peer = (
        make_process_workload(sys.executable, "-m", "workings", "ols", path, formula),
        make_process_workload(sys.executable, "-c", SCRIPT, path),
    )
    return Job(f"`workings ols`, a CSV of {name}", workload, "pandas and statsmodels", peer, target)


def _make_formula_job(name: str, formula: str, n: int, robust: bool = False) -> Job:
    y, x = _generate_sample(n, 3, 2)
    groups = np.random.default_rng(2).choice([f"g{level}" for level in range(50)], n)
    data = pd.DataFrame({"y": y, "x1": x[:, 0], "x2": x[:, 1], "w": np.exp(x[:, 2] + 3).round(2), "group": groups})

    def run_peer() -> object:
        return _get_results(
            smf.ols(formula.replace("log", "np.log"), data).fit(cov_type="HC1" if robust else "nonrobust")
        )

    return Job(f"`ols`, {name}", _make_ols_workload(formula, data, robust), "statsmodels `ols`", run_peer)
