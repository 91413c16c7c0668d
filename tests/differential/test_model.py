"""`Model` and `moment_rule` against the exact enumeration of small discrete models."""

from fractions import Fraction
from itertools import combinations

import sympy as sp
from differential.finite_models import (
    SCENARIO_FACTORIES,
    Space,
    Writer,
    draw_distribution,
    draw_estimator,
    format_number,
)
from differential.harness import Case, assert_cases_agree, make_generators

from workings import Model, moment_rule


def evaluate_answer(answer, parameters):
    """Evaluate `answer` at the `parameters` that occur in it."""
    columns = {base.name for base in answer.value.atoms(sp.IndexedBase)}
    values = {name: parameters[name] for name in columns}
    for symbol in answer.value.free_symbols.union(*(condition.free_symbols for condition in answer.conditions)):
        stem = symbol.name.partition("_")[0]
        if symbol.name in parameters:
            values[symbol.name] = parameters[symbol.name]
        elif (mean_stem := symbol.name.removesuffix("bar").rstrip(".")) in parameters:
            values[mean_stem] = parameters[mean_stem]
        elif isinstance(parameters.get(stem), list):
            values[stem] = parameters[stem]
    return answer.at(values).value if values else answer.value


def make_case(description, ask, parameters, compute_expected):
    def find_mismatch(actual):
        expected = sp.Rational(compute_expected())
        return None if sp.simplify(actual - expected) == 0 else f"{actual} is not {expected}"

    return Case(f"{description} at {parameters}", lambda: evaluate_answer(ask(), parameters), find_mismatch)


def make_estimator_case(rng):
    scenario = rng.choice(SCENARIO_FACTORIES)(rng)
    writer, space, target = scenario.writer, scenario.writer.space, rng.randint(-1, 2)
    rng.shuffle(writer.statements)
    latex, compute_estimate, is_linear = draw_estimator(rng, scenario)
    latex = rng.choice(["", "", "T = ", r"\hat\lambda = "]) + latex

    def estimate_from_draws(draws):
        return compute_estimate(scenario.observe(draws))

    oracles = {
        "expectation": lambda: space.compute_mean(estimate_from_draws),
        "bias": lambda: space.compute_mean(estimate_from_draws) - target,
        "variance": lambda: space.compute_variance(estimate_from_draws),
        "mse": lambda: space.compute_mean(lambda draws: (estimate_from_draws(draws) - target) ** 2),
    }
    has_variance = is_linear or scenario.has_fourth_moments or rng.random() < 0.1
    method = rng.choice(["expectation", "bias", *["variance", "variance", "variance", "mse"] * has_variance])
    options = {"of": str(target)} if method in ("bias", "mse") else {}
    return make_case(
        f"Model(*{writer.statements}).{method}({latex!r}, **{options})",
        lambda: getattr(Model(*writer.statements), method)(latex, **options),
        writer.parameters | {"n": scenario.size},
        oracles[method],
    )


def draw_joint_variables(rng, names):
    """A writer, and for each name a combination of three independent draws."""
    writer = Writer(rng, Space([draw_distribution(rng) for _ in range(3)]))

    def make_variable(position):
        weights = [rng.choice([1, 2, -1]) if index == position else rng.choice([0, 0, 1, -1]) for index in range(3)]
        return lambda draws: sum(weight * draw for weight, draw in zip(weights, draws, strict=True))

    return writer, {name: make_variable(position) for position, name in enumerate(names)}


def make_slope_case(rng):
    """The moments of the omitted variable are not stated half of the time, and are then put into the result."""
    outcome, regressor = rng.choice([("Y", "X"), ("y", "x"), ("wage", "educ"), ("q", "p"), ("y", "x_1")])
    omitted, error = rng.choice(["Z", "z", "abil", "w", "IQ", "x_2", "a", "s"]), rng.choice(["u", "e", r"\varepsilon"])
    writer, variables = draw_joint_variables(rng, [regressor, omitted, error])
    space, x = writer.space, variables[regressor]
    slope, weight = rng.randint(-2, 3), rng.choice([-1, 2, 3])
    writer.parameters |= {"gamma_1": slope, "gamma_2": weight}
    writer.statements.append(rf"{outcome} = \gamma_0 + \gamma_1 {regressor} + \gamma_2 {omitted} + {error}")
    is_complete = rng.random() < 0.5
    if is_complete:
        for name, variable in variables.items():
            writer.add_mean_and_variance(name, variable)
        for name in (omitted, error):
            writer.add_covariance((regressor, name), (x, variables[name]))
    else:
        writer.add_equation(f"Cov({regressor}, {error})", format_number(space.compute_covariance(x, variables[error])))
    rng.shuffle(writer.statements)
    by_symbol = {sp.Symbol(name): variable for name, variable in variables.items()}

    def compute_slope():
        value = evaluate_answer(Model(*writer.statements).slope(outcome, on=regressor), writer.parameters)
        calls = value.atoms(sp.core.function.AppliedUndef)
        moments = {call: space.compute_covariance(by_symbol[call.args[0]], by_symbol[call.args[-1]]) for call in calls}
        return value.xreplace({call: sp.Rational(moment) for call, moment in moments.items()})

    def find_mismatch(actual):
        def compute_outcome(draws):
            return slope * x(draws) + weight * variables[omitted](draws) + variables[error](draws)

        expected = sp.Rational(space.compute_covariance(x, compute_outcome) / space.compute_variance(x))
        return None if actual == expected else f"{actual} is not {expected}"

    description = f"Model(*{writer.statements}).slope({outcome!r}, on={regressor!r}) at {writer.parameters}"
    return Case(description, compute_slope, find_mismatch)


def make_rule_case(rng):
    pool = rng.choice([["X", "Y", "Z"], ["x", "y", "z"], ["educ", "abil", "u"], ["X_1", "X_2", "X_3"]])
    pool = rng.choice([pool, [r"\alpha", r"\varepsilon", "w"], ["r", "s", "e"], ["a", "b", "X"]])
    writer, variables = draw_joint_variables(rng, pool[: rng.randint(1, 3)])
    space = writer.space
    for name, variable in variables.items():
        writer.add_mean_and_variance(name, variable)
    for pair in combinations(variables, 2):
        writer.add_covariance(pair, [variables[name] for name in pair])
    rng.shuffle(writer.statements)

    def draw_combination():
        weights, shift = {name: rng.choice([-3, -1, 2, Fraction(1, 2)]) for name in variables}, rng.randint(-2, 2)
        terms = [rf"({writer.format_value(weight, 'gamma')}) \cdot {name}" for name, weight in weights.items()]
        latex = " + ".join(terms) + f" {shift:+}"
        return latex, lambda draws: shift + sum(weight * variables[name](draws) for name, weight in weights.items())

    (first, f), (second, g) = draw_combination(), draw_combination()
    moment, compute_expected = rng.choice([
        (f"E({first})", lambda: space.compute_mean(f)),
        (f"E[({first})^2]", lambda: space.compute_mean(lambda draws: f(draws) ** 2)),
        (f"Var({first})", lambda: space.compute_variance(f)),
        (f"Cov({first}, {second})", lambda: space.compute_covariance(f, g)),
    ])  # fmt: skip
    description = f"moment_rule({moment!r}, assume={writer.statements})"
    return make_case(description, lambda: moment_rule(moment, writer.statements), writer.parameters, compute_expected)


def test_estimator_moments_agree_with_enumeration():
    assert_cases_agree("Model", map(make_estimator_case, make_generators("Model", 16)), min_right_share=0.7)


def test_population_slopes_agree_with_enumeration():
    assert_cases_agree("Model.slope", map(make_slope_case, make_generators("slope", 6)), min_right_share=0.7)


def test_moment_rules_agree_with_enumeration():
    assert_cases_agree("moment_rule", map(make_rule_case, make_generators("moment_rule", 6)), min_right_share=0.7)
