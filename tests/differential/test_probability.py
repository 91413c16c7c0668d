"""Generated events and moments, compared with enumeration and quadrature."""

import math

import sympy as sp
from differential.harness import Case, InconclusiveOracleError, assert_cases_agree, make_generators
from differential.probability_generator import Scenario, format_expression
from differential.probability_oracle import COARSE, FINE, LONG_TAIL, compute_statistic

import workings

CASE_COUNT = 100
QUERIES = ["P"] * 10 + ["E"] * 5 + ["Var", "Var", "Cov", "Corr", "cdf", "quantile"]
QUANTILE_LEVEL = 0.25


def is_close(left, right, tolerance):
    return left is not None and right is not None and abs(left - right) <= tolerance * (1 + abs(right))


def compare_with_oracle(actual, compute_expected, tolerance):
    """None if `actual` agrees with the oracle at any resolution, and otherwise the difference."""
    if is_close(actual, coarse := compute_expected(COARSE), tolerance):
        return None
    if is_close(actual, fine := compute_expected(FINE), tolerance):
        return None
    if fine is None or coarse is None:
        return f"{actual}, but the result is undefined"
    if abs(fine) > 1.3 * abs(coarse) > 1 and is_close(actual, compute_expected(LONG_TAIL), tolerance):
        return None
    if math.isfinite(fine) and (is_close(coarse, fine, tolerance) or abs(fine) > 1.3 * abs(coarse) > 1):
        return f"{actual}, but the oracle has {coarse} and then {fine}"
    raise InconclusiveOracleError(f"{actual} against {coarse} and then {fine}")


def make_case(generator):
    scenario = Scenario(generator)
    query = generator.choice(QUERIES)
    if query == "P":
        operands = [scenario.make_event(generator.choice([0, 0, 1, 1, 2]))]
    else:
        operands = [scenario.make_expression(generator.choice([0, 1, 1, 2])) for _ in range(1 + query.startswith("Co"))]
    condition = scenario.make_event(generator.choice([0, 0, 0, 1])) if generator.random() < 0.3 else None
    if query == "cdf":
        scenario.parameters["h"] = generator.choice([-1, 0, 0.5, 1, 2])
    arguments = {"cdf": [sp.Symbol("h")], "quantile": [QUANTILE_LEVEL]}.get(query, [])

    substituted_names = set()

    def compute_actual():
        given = condition and scenario.build_expression(condition)
        answer = getattr(workings, query)(*map(scenario.build_expression, operands), *arguments, given=given)
        if names := {symbol.name for symbol in sp.Tuple(answer.value, *answer.conditions).free_symbols}:
            substituted_names.update(names)
            answer = answer.at({name: scenario.parameters[name] for name in names})
        answer.latex()
        return float(answer)

    def find_mismatch(actual):
        numeric_operands = list(map(scenario.substitute_parameters, operands))
        given = scenario.substitute_parameters(condition)
        tolerance = 2e-4 if scenario.space.densities else 1e-7

        def compute_probability(relation, threshold, resolution):
            return compute_statistic(scenario.space, "P", [(relation, *numeric_operands, threshold)], given, resolution)

        def compute_expected(resolution):
            if query == "cdf":
                return compute_probability("<=", scenario.parameters["h"], resolution)
            if query != "quantile":
                return compute_statistic(scenario.space, query, numeric_operands, given, resolution)
            # The level nearest to QUANTILE_LEVEL of which `actual` is a quantile.
            lower, upper = (compute_probability(relation, actual, resolution) for relation in ("<", "<="))
            return None if lower is None else min(upper, max(lower, QUANTILE_LEVEL))

        # E(Z/a) is 0 wherever it is defined. That answer has no a, so the engine was never given a = 0.
        zero_names = {name for name, value in scenario.parameters.items() if value == 0} - substituted_names
        if any(f"/ {name})" in call for name in zero_names) and compute_expected(COARSE) is None:
            raise InconclusiveOracleError("the question divides by a parameter that the answer does not contain")
        return compare_with_oracle(QUANTILE_LEVEL if query == "quantile" else actual, compute_expected, tolerance)

    call = f"{query}({', '.join(map(format_expression, operands))}, given={format_expression(condition)})"
    values = ", ".join(f"{name}={value}" for name, value in scenario.parameters.items())
    return Case(f"{'; '.join(scenario.declarations)}; {call}.at({values})", compute_actual, find_mismatch)


def test_events_and_moments_agree_with_enumeration_and_quadrature():
    assert_cases_agree("probability", map(make_case, make_generators("probability", CASE_COUNT)), min_right_share=0.5)
