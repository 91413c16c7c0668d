"""Generated model formulas against R's lm and glm."""

import json
import math
import os
import re
import subprocess
from collections import defaultdict
from functools import partial
from itertools import batched
from pathlib import Path

import pandas as pd
import pytest
from differential.formula_generator import generate_case
from differential.harness import Case, InconclusiveOracleError, assert_cases_agree, make_generators

from workings import WorkingsError, logistic_regression, ols, poisson_regression, probit_regression

REGRESSIONS = {"ols": ols, "logit": logistic_regression, "probit": probit_regression, "poisson": poisson_regression}
CASE_COUNT = 100
BATCH_SIZE = 500
# Past these, R's floating-point results are not reliable to the tolerance.
MAX_CONDITION_NUMBER = 1e8
MAX_LINEAR_PREDICTOR = 15


def format_r_frame(columns, factor_levels):
    def format_vector(values):
        return "c(" + json.dumps(values, ensure_ascii=False)[1:-1] + ")"

    vectors = {name: format_vector(values) for name, values in columns.items()}
    vectors["g"] = f"factor({vectors['g']}, {format_vector(factor_levels)})"
    source = ", ".join(f"{name} = {vector}" for name, vector in vectors.items())
    return f"data.frame({source})".replace("null", "NA").replace("true", "TRUE").replace("false", "FALSE")


def run_oracle(rscript, cases, directory):
    """For each case, R's results by key, as lists of strings."""
    calls = [
        f"run_case({index}, '{case.model}', {json.dumps(case.formula, ensure_ascii=False)}, "
        f"{format_r_frame(case.data, case.factor_levels)}, {format_r_frame(case.new_data, case.factor_levels)})"
        for index, case in enumerate(cases)
    ]
    (directory / "cases.R").write_text("\n".join(calls))
    command = [rscript, "--vanilla", Path(__file__).with_name("formula_oracle.R"), directory / "cases.R"]
    output = subprocess.check_output(command, env=os.environ | {"LC_ALL": "C.UTF-8"}, encoding="utf-8")
    results = defaultdict(dict)
    for line in output.splitlines():
        index, key, *values = line.rstrip("\t").split("\t")
        results[int(index)][key] = values
    return [results[index] for index in range(len(cases))]


def fit_case(case, expected):
    data = case.data | {"g": pd.Categorical(case.data["g"], case.factor_levels)}
    try:
        return REGRESSIONS[case.model](case.formula, data)
    except WorkingsError as error:
        is_full_rank = expected.get("aliased") == []
        assert not (is_full_rank and re.search("collinear|is constant|Too few rows", str(error))), error
        raise


def parse_floats(texts):
    return [math.nan if text == "NA" else float(text) for text in texts]


def find_mismatch(case, expected, fit):
    if "error" in expected:
        raise InconclusiveOracleError(expected["error"][0])
    if float(expected["condition"][0]) > MAX_CONDITION_NUMBER:
        raise InconclusiveOracleError("The design is ill-conditioned.")
    if case.model != "ols" and float(expected["max_index"][0]) > MAX_LINEAR_PREDICTOR:
        raise InconclusiveOracleError("glm truncates a linear predictor of this size.")
    names = expected["names"]
    if len(fit.coef) != len(names):
        return f"the coefficients are {list(fit.coef)}, and R's are {names}"
    try:
        actual = {"coef": [fit.coef[name] for name in names]}
    except WorkingsError as error:
        return f"{error} R's coefficients are {names}"
    if case.model != "ols":
        actual |= {"log_likelihood": [fit.log_likelihood], "se": [fit.se[name] for name in names]}
    else:
        actual |= {"fitted": fit.fitted, "df": [fit.df], "r2": [fit.r2]}
        if fit.df:
            variances = fit.compute_variances()
            actual["se"] = [math.sqrt(variances[name]) for name in names]
    # R recomputes a summary such as mean(x) or as.numeric(factor(x)) on the new rows. The engine keeps the fit's.
    is_comparable = not re.search(r"na\.rm|as\.numeric\(factor", case.formula)
    points = {"last_fitted": {name: [values[int(expected["rows"][-1]) - 1]] for name, values in case.data.items()}}
    expected = expected | {"last_fitted": expected["fitted"][-1:]}
    if is_comparable and all(map(math.isfinite, parse_floats(expected["prediction"]))):
        points["prediction"] = case.new_data
    for key, point in points.items():
        try:
            prediction = fit.predict(point).value
        except WorkingsError as error:
            return f"the prediction at {point} is refused: {error}"
        actual[key] = prediction if isinstance(prediction, list) else [prediction]
    for key, values in actual.items():
        expected_values = parse_floats(expected[key])
        tolerance = 1e-9 + 1e-7 * max(map(abs, expected_values)) * (1 if case.model == "ols" else 100)
        if list(map(float, values)) != pytest.approx(expected_values, abs=tolerance):
            return f"{key} is {list(map(float, values))[:8]}, and R's is {expected_values[:8]}"
    return None


def generate_cases(rscript, directory):
    for generators in batched(make_generators("formulas", CASE_COUNT), BATCH_SIZE, strict=False):
        cases = list(map(generate_case, generators))
        for case, expected in zip(cases, run_oracle(rscript, cases, directory), strict=True):
            yield Case(
                f"{case.model}: {case.formula}",
                partial(fit_case, case, expected),
                partial(find_mismatch, case, expected),
            )


def test_formulas_agree_with_r(program, tmp_path):
    assert_cases_agree("formulas", generate_cases(program("Rscript"), tmp_path), min_right_share=0.6)
