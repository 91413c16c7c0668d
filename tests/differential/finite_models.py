"""Small discrete models, their exact moments by enumeration, and those moments as LaTeX in varied spellings.

Nothing here imports the engine.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product
from math import isqrt, prod


def draw_distribution(rng, is_centred=False):
    """Two or three values with their probabilities."""
    values = rng.sample(range(-3, 5), rng.choice([2, 2, 2, 3]))
    weights = [rng.randint(1, 4) for _ in values] if rng.random() < 0.6 else [1] * len(values)
    probabilities = [Fraction(weight, sum(weights)) for weight in weights]
    mean = sum(map(prod, zip(values, probabilities, strict=True))) if is_centred else 0
    return [(Fraction(value) - mean, probability) for value, probability in zip(values, probabilities, strict=True)]


class Space:
    """Independent draws from `distributions`. A random variable is a function of the tuple of draws."""

    def __init__(self, distributions):
        self.outcomes = [
            (tuple(value for value, _ in draws), prod(probability for _, probability in draws))
            for draws in product(*distributions)
        ]

    def compute_mean(self, variable):
        return sum(variable(draws) * probability for draws, probability in self.outcomes)

    def compute_covariance(self, first, second):
        means = self.compute_mean(first) * self.compute_mean(second)
        return self.compute_mean(lambda draws: first(draws) * second(draws)) - means

    def compute_variance(self, variable):
        return self.compute_covariance(variable, variable)


def format_number(value):
    value = Fraction(value)
    magnitude = (
        str(abs(value)) if value.denominator == 1 else rf"\frac{{{abs(value.numerator)}}}{{{value.denominator}}}"
    )
    return f"-{magnitude}" if value < 0 else magnitude


def find_square_root(value):
    root = Fraction(isqrt(value.numerator), isqrt(value.denominator))
    return root if root**2 == value else None


@dataclass
class Writer:
    """Collects statements. A value is written as a number, or as a parameter whose value is in `parameters`."""

    rng: object
    space: Space
    condition: str = ""
    statements: list[str] = field(default_factory=list)
    parameters: dict[str, object] = field(default_factory=dict)

    def format_value(self, value, letter):
        if self.rng.random() < 0.5:
            return format_number(value)
        number = sum(key.startswith(letter) for key in self.parameters)
        self.parameters[f"{letter}_{number}" if number else letter] = value
        return rf"\{letter}_{number}" if number else f"\\{letter}"

    def format_moment(self, operator, argument):
        return f"{operator}({argument}{self.condition})"

    def add_equation(self, left, right, qualifier=""):
        self.statements.append((f"{left} = {right}" if self.rng.random() < 0.85 else f"{right} = {left}") + qualifier)

    def add_mean(self, name, variable):
        self.add_equation(self.format_moment("E", name), self.format_value(self.space.compute_mean(variable), "mu"))

    def add_mean_and_variance(self, name, variable):
        self.add_mean(name, variable)
        mean, variance = self.space.compute_mean(variable), self.space.compute_variance(variable)
        spelling, root = self.rng.randrange(7), find_square_root(variance)
        if spelling == 0:
            self.add_equation(self.format_moment("E", f"{name}^2"), format_number(variance + mean**2))
        elif spelling == 1:
            self.add_equation(self.format_moment("E", f"({name} - ({format_number(mean)}))^2"), format_number(variance))
        elif spelling == 2:
            self.add_equation(self.format_moment("Var", f"2 {name} + 1"), format_number(4 * variance))
        elif spelling < 5 and root is not None:
            deviation = self.format_value(root, "sigma")
            if spelling == 3:
                self.add_equation(self.format_moment("SD", name), deviation)
            else:
                self.add_equation(self.format_moment("Var", name), f"({deviation})^2")
        else:
            self.add_equation(self.format_moment("Var", name), self.format_value(variance, "omega"))

    def add_covariance(self, names, variables, qualifier=""):
        first, second = names if self.rng.random() < 0.7 else names[::-1]
        covariance = self.space.compute_covariance(*variables)
        root = find_square_root(prod(map(self.space.compute_variance, variables)))
        spelling = self.rng.randrange(6)
        if spelling == 0:
            left, value = ("E", rf"{first} \cdot {second}"), covariance + prod(map(self.space.compute_mean, variables))
        elif spelling == 1:
            spread = sum(map(self.space.compute_variance, variables)) - 2 * covariance
            left, value = ("Var", f"{first} - {second}"), spread
        elif spelling == 2 and root:
            left, value = ("Corr", f"{first}, {second}"), covariance / root
        else:
            left, value = ("Cov", f"{first}, {second}"), covariance
        self.add_equation(self.format_moment(*left), self.format_value(value, "rho"), qualifier)


@dataclass
class Scenario:
    """`observe` maps the draws to the lists of observations, by name. `size` is n."""

    writer: Writer
    size: int
    observe: Callable
    outcome: str
    regressor: str | None = None
    second_sample: str | None = None
    has_fourth_moments: bool = False


def choose_outcome_name(rng):
    return rng.choice(["Y", "Y", "X", "y", "z", "W", "r", "wage", "inc"])


def make_independent_sample(rng):
    name, size, distribution = choose_outcome_name(rng), rng.randint(2, 4), draw_distribution(rng)
    writer = Writer(rng, Space([distribution] * size))
    writer.add_mean_and_variance(f"{name}_i", lambda draws: draws[0])
    has_fourth_moments = rng.random() < 0.3
    for power in (3, 4) if has_fourth_moments else ():
        moment = sum(value**power * probability for value, probability in distribution)
        writer.add_equation(f"E({name}_i^{power})", format_number(moment))
    if rng.random() < 0.2:
        writer.statements.append(rng.choice([rf"{name}_i \perp {name}_j", f"Cov({name}_i, {name}_j) = 0"]))
    return Scenario(writer, size, lambda draws: {name: draws}, name, has_fourth_moments=has_fourth_moments)


def make_shared_effect(rng):
    name, size = choose_outcome_name(rng), rng.randint(2, 4)
    writer = Writer(rng, Space([draw_distribution(rng), *[draw_distribution(rng)] * size]))
    intercept = rng.randint(-2, 3)

    def make_observations(draws):
        return {name: [intercept + draws[0] + error for error in draws[1:]]}

    if rng.random() < 0.4:
        first, second = (lambda draws, row=row: make_observations(draws)[name][row] for row in (0, 1))
        writer.add_mean_and_variance(f"{name}_i", first)
        qualifier = rng.choice(["", r", i \ne j", r" \text{ for } i \neq j", r" \text{ for } i < j"])
        writer.add_covariance((f"{name}_i", f"{name}_j"), (first, second), qualifier)
        return Scenario(writer, size, make_observations, name)
    effect, error = rng.choice([r"\alpha", "a", "c", r"\eta", "A", "g"]), rng.choice(["u", "e", r"\varepsilon", "w"])
    writer.statements.append(f"{name}_i = {writer.format_value(intercept, 'beta')} + {effect} + {error}_i")
    writer.add_mean_and_variance(effect, lambda draws: draws[0])
    writer.add_mean_and_variance(f"{error}_i", lambda draws: draws[1])
    relation = rng.randrange(3)
    if relation == 0:
        writer.add_covariance((effect, f"{error}_i"), (lambda draws: draws[0], lambda draws: draws[1]))
    elif relation == 1:
        writer.statements.append(rf"{effect} \perp {error}_i")
    return Scenario(writer, size, make_observations, name)


def make_correlated_pair(rng):
    """One observation is a copy of another with probability 1/3, so all have the same distribution."""
    name, size = choose_outcome_name(rng), rng.randint(2, 4)
    switch = [(0, Fraction(2, 3)), (1, Fraction(1, 3))]
    writer = Writer(rng, Space([*[draw_distribution(rng)] * size, switch]))
    source, copy = rng.sample(range(size), 2)

    def make_observations(draws):
        return {name: [draws[source if row == copy and draws[-1] else row] for row in range(size)]}

    writer.add_mean_and_variance(f"{name}_i", lambda draws: draws[source])
    variables = lambda draws: draws[source], lambda draws: make_observations(draws)[name][copy]
    writer.add_covariance((f"{name}_{source + 1}", f"{name}_{copy + 1}"), variables)
    return Scenario(writer, size, make_observations, name)


def make_moving_average(rng):
    name, size, lag = choose_outcome_name(rng), rng.randint(2, 4), rng.choice([1, 1, 2])
    size, weight = max(size, lag + 1), rng.choice([-2, -1, 1, 2, Fraction(1, 2)])
    writer = Writer(rng, Space([draw_distribution(rng)[:3]] * (size + lag)))

    def make_observations(draws):
        return {name: [draws[row + lag] + weight * draws[row] for row in range(size)]}

    if rng.random() < 0.4:
        writer.statements.append(f"{name}_i = u_i + ({writer.format_value(weight, 'theta')}) u_{{i-{lag}}}")
        writer.add_mean_and_variance("u_i", lambda draws: draws[0])
        return Scenario(writer, size, make_observations, name)
    variables = [lambda draws, row=row: make_observations(draws)[name][row] for row in (0, lag)]
    writer.add_mean_and_variance(f"{name}_i", variables[0])
    other, qualifier = rng.choice([(f"i+{lag}", ""), (f"i-{lag}", ""), ("j", rf" \text{{ for }} |i - j| = {lag}")])
    writer.add_covariance((f"{name}_i", f"{name}_{{{other}}}"), variables, qualifier)
    if lag == 1 and rng.random() < 0.3:
        writer.statements.append(rf"Cov({name}_i, {name}_j) = 0 \text{{ for }} |i - j| > 1")
    return Scenario(writer, size, make_observations, name)


def make_unequal_variances(rng):
    name, size = choose_outcome_name(rng), rng.randint(2, 4)
    scales, mean = [rng.randint(0, 3) for _ in range(size)], rng.randint(-2, 3)
    writer = Writer(rng, Space([[(-1, Fraction(1, 2)), (1, Fraction(1, 2))]] * size))

    def make_observations(draws):
        return {name: [mean + scale * draw for scale, draw in zip(scales, draws, strict=True)]}

    if rng.random() < 0.5:
        writer.statements += [f"E({name}_i) = {mean}", rf"Var({name}_i) = \tau_i^2"]
        writer.parameters["tau"] = scales
    else:
        for row in range(size):
            writer.add_mean_and_variance(
                f"{name}_{row + 1}", lambda draws, row=row: make_observations(draws)[name][row]
            )
        writer.statements.append(f"n = {size}")
    return Scenario(writer, size, make_observations, name)


def make_regression(rng):
    """A fixed regressor, or a random one on whose values every moment is conditional."""
    name, regressor = rng.choice([("Y", "X"), ("y", "x"), ("wage", "educ"), ("sav", "inc")])
    size, error = rng.randint(2, 4), rng.choice(["u", "e", r"\epsilon"])
    data, omitted = rng.sample(range(-3, 6), size), [rng.randint(-2, 2) for _ in range(size)]
    coefficients = [rng.randint(-2, 3), rng.randint(-2, 3), rng.choice([0, 0, 2])]
    is_scaled, has_effect = rng.random() < 0.3, rng.random() < 0.2
    space = Space([draw_distribution(rng, is_centred=True)] * size + [draw_distribution(rng, is_centred=True)])
    conditions = [rf" \mid {regressor}_i", f" | {regressor}", rf" \mid {regressor}_1, \dots, {regressor}_n"]
    writer = Writer(rng, space, "" if has_effect else rng.choice(["", "", *conditions]))
    writer.parameters |= {regressor: data, "Z": omitted}
    terms = [
        writer.format_value(coefficients[0], "beta"),
        rf"({writer.format_value(coefficients[1], 'beta')}) \cdot {regressor}_i",
    ]
    terms += ["2 Z_i"] * bool(coefficients[2]) + [r"\alpha"] * has_effect
    writer.statements.append(f"{name}_i = {' + '.join(terms)} + {error}_i")
    if has_effect:
        writer.add_mean_and_variance(r"\alpha", lambda draws: draws[-1])
    if is_scaled:
        variance = format_number(space.compute_variance(lambda draws: draws[0]))
        writer.add_mean(f"{error}_i", lambda draws: draws[0])
        writer.add_equation(writer.format_moment("Var", f"{error}_i"), rf"{variance} \cdot {regressor}_i^2")
    else:
        writer.add_mean_and_variance(f"{error}_i", lambda draws: draws[0])

    def make_observations(draws):
        means = (
            coefficients[0] + coefficients[1] * x + coefficients[2] * z for x, z in zip(data, omitted, strict=True)
        )
        errors = (draws[row] * (data[row] if is_scaled else 1) + draws[-1] * has_effect for row in range(size))
        return {name: list(map(sum, zip(means, errors, strict=True))), regressor: data}

    return Scenario(writer, size, make_observations, name, regressor)


def make_two_samples(rng):
    first, second = rng.choice([("X", "Y"), ("x", "y"), ("pre", "post"), ("A", "B")])
    size, weight = rng.randint(2, 3), rng.choice([0, 0, 1, -2])
    writer = Writer(rng, Space([draw_distribution(rng)] * size + [draw_distribution(rng)] * size))

    def make_observations(draws):
        return {first: draws[:size], second: [draws[size + row] + weight * draws[row] for row in range(size)]}

    variables = lambda draws: draws[0], lambda draws: make_observations(draws)[second][0]
    writer.add_mean_and_variance(f"{first}_i", variables[0])
    writer.add_mean_and_variance(f"{second}_i", variables[1])
    if weight or rng.random() < 0.3:
        writer.add_covariance((f"{first}_i", f"{second}_i"), variables)
    return Scenario(writer, size, make_observations, first, second_sample=second)


SCENARIO_FACTORIES = (
    make_independent_sample,
    make_shared_effect,
    make_correlated_pair,
    make_moving_average,
    make_unequal_variances,
    make_regression,
    make_two_samples,
)


def compute_average(values):
    return Fraction(sum(values), len(values))


def compute_cross_product(first, second):
    """The sum of the products of the deviations from the means."""
    means = compute_average(first), compute_average(second)
    return sum((a - means[0]) * (b - means[1]) for a, b in zip(first, second, strict=True))


def draw_estimator(rng, scenario):
    """LaTeX for an estimator, its function of the observations by name, and whether it is linear."""
    size, y, x = scenario.size, scenario.outcome, scenario.regressor or scenario.second_sample
    row, other = rng.randrange(size), rng.randrange(size)
    linear = [
        (r"\bar{Y}", lambda ys, xs: compute_average(ys)),
        (r"\frac{1}{n + 1} \sum_{i=1}^n Y_i", lambda ys, xs: Fraction(sum(ys), size + 1)),
        (r"\frac{1}{n - 1} \sum_{i=2}^n Y_i", lambda ys, xs: compute_average(ys[1:])),
        (r"\sum_{i=1}^{n-1} Y_i", lambda ys, xs: sum(ys[:-1])),
        (r"\sum_{i=1}^{2} Y_i", lambda ys, xs: sum(ys[:2])),
        (r"\sum_{i=1}^n i \cdot Y_i", lambda ys, xs: sum(index * value for index, value in enumerate(ys, 1))),
        (f"Y_{row + 1}", lambda ys, xs: ys[row]),
        (f"(Y_{row + 1} + 3 Y_{other + 1})/4", lambda ys, xs: Fraction(ys[row] + 3 * ys[other], 4)),
        ("Y_n", lambda ys, xs: ys[-1]),
        ("Y_{n-1}", lambda ys, xs: ys[-2]),
    ]
    quadratic = [
        (r"\frac1n \sum (Y_i - \bar{Y})^2", lambda ys, xs: compute_cross_product(ys, ys) / size),
        (r"\frac{1}{n-1} \sum (Y_i - \bar{Y})^2", lambda ys, xs: compute_cross_product(ys, ys) / (size - 1)),
        (r"\bar{Y}^2", lambda ys, xs: compute_average(ys) ** 2),
        (rf"Y_{row + 1} \cdot Y_{other + 1}", lambda ys, xs: ys[row] * ys[other]),
    ]
    if scenario.regressor:
        centred = r"\frac{\sum (X_i - \bar{X}) (Y_i - \bar{Y})}{\sum (X_i - \bar{X})^2}"
        linear[2:] = 2 * [
            (centred, lambda ys, xs: compute_cross_product(xs, ys) / compute_cross_product(xs, xs)),
            (
                r"\frac{\sum X_i \cdot Y_i}{\sum X_i^2}",
                lambda ys, xs: Fraction(_compute_dot_product(xs, ys), _compute_dot_product(xs, xs)),
            ),
        ]
        quadratic = []
    if scenario.second_sample:
        linear += 3 * [(r"\bar{Y} - \bar{X}", lambda ys, xs: compute_average(ys) - compute_average(xs))]
        linear += [(r"Y_1 + \bar{X}", lambda ys, xs: ys[0] + compute_average(xs))]
        quadratic += 2 * [(r"\sum (X_i - \bar{X}) (Y_i - \bar{Y})", lambda ys, xs: compute_cross_product(xs, ys))]
    is_linear = not quadratic or rng.random() < (0.4 if scenario.has_fourth_moments else 0.8)
    terms = (
        rng.sample(linear, 1 if scenario.regressor else rng.choice([1, 2])) if is_linear else [rng.choice(quadratic)]
    )
    weights = [1, rng.choice([-2, 3])]
    latex = terms[0][0] + "".join(rf" {weights[1]:+} \left({term[0]}\right)" for term in terms[1:])
    latex = re.sub("[XY]", lambda match: y if match[0] == "Y" else x, latex)

    def compute_estimate(observations):
        pairs = zip(weights, terms, strict=False)
        return sum(weight * term[1](observations[y], observations.get(x)) for weight, term in pairs)

    return latex, compute_estimate, is_linear


def _compute_dot_product(first, second):
    return sum(a * b for a, b in zip(first, second, strict=True))
