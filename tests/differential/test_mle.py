"""`mle` against a dense grid and SciPy's optimizers, on a log-likelihood and a parameter space written separately."""

import operator
import re
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from differential.harness import Case, assert_cases_agree, make_generators
from differential.likelihood_models import list_models
from scipy import optimize

from workings import mle

MODEL_COUNT = 4
SAMPLES_PER_MODEL = 3
PARAMETER_LETTERS = [r"\theta", r"\alpha", r"\beta", r"\lambda", r"\mu", "a", "b", "p", "q", "r", "s", r"\theta_1"]
RELATIONS = {r"\le": operator.le, r"\ge": operator.ge, "<": operator.lt, ">": operator.gt}
# The log-densities lose too many digits to cancellation beyond this.
MAX_MAGNITUDE = 1e6


class LinearConstraint(NamedTuple):
    """The sum of the parameters, each times its coefficient, stands in `relation` to `bound`."""

    coefficients: tuple[int, ...]
    relation: str
    bound: float

    def to_latex(self, letters):
        terms = (f"{'-' if c < 0 else '+'} {letter}" for c, letter in zip(self.coefficients, letters, strict=True) if c)
        return f"{' '.join(terms).removeprefix('+ ')} {self.relation} {self.bound}"

    def contains_points(self, points):
        slack = {r"\le": 1e-13, r"\ge": -1e-13}.get(self.relation, 0)
        return RELATIONS[self.relation](points @ np.array(self.coefficients), self.bound + slack)


def generate_constraints(generator, model):
    constraints = []
    for _ in range(generator.choice([0, 0, 1, 1, 1, 2, 3])):
        index = generator.randrange(len(model.ranges))
        lower, upper, _ = model.ranges[index]
        bound = generator.choice([0, 1, *[round(generator.uniform(max(lower, -3), min(upper, 4)), 1)] * 6])
        coefficients = tuple(int(other == index) for other in range(len(model.ranges)))
        if len(model.ranges) > 1 and generator.random() < 0.2:
            coefficients = (1, generator.choice([1, -1]))
        constraints.append(LinearConstraint(coefficients, generator.choice([*RELATIONS, r"\le", r"\ge"]), bound))
    return constraints


def generate_sample(generator, kind):
    """Ordinary, skewed, clustered, symmetric and constant samples."""
    size, skew, scale = (
        generator.choice([1, 2, 3, 4, 6, 9, 20, 45]),
        generator.choice([0.3, 1, 3]),
        generator.choice([0.3, 1, 5]),
    )
    center = generator.choice([0, 0, 1, -2, 6])
    draw = {
        "real": lambda: round(center + scale * generator.gauss() + generator.choice([0, 0, 0, 7 * skew]), 2),
        "positive": lambda: round(scale * generator.gammavariate(2 * skew, 1) + 0.01, 2),
        "nonnegative": lambda: round(scale * generator.gammavariate(skew, 1), 1),
        "unit": lambda: round(0.01 + 0.98 * generator.random() ** skew, 2),
        "signed unit": lambda: round(2 * generator.random() ** skew - 1, 1),
        "binary": lambda: int(generator.random() ** skew > 0.5),
        "ternary": lambda: int(3 * generator.random() ** skew),
        "count": lambda: int(scale * generator.gammavariate(skew, 1)),
        "positive count": lambda: 1 + int(scale * generator.gammavariate(skew, 1)),
    }[kind]
    sample = [draw() for _ in range(size)]
    if generator.random() < 0.08:
        return sample[:1] * size
    return sample + [-value for value in sample] if kind == "real" and generator.random() < 0.1 else sample


def compute_log_likelihood(model, constraints, sample, points):
    """At each row of `points`. It is -inf outside the parameter space."""
    points = np.atleast_2d(points)
    is_feasible = np.ones(len(points), dtype=bool)
    for column, (lower, upper, brackets) in zip(points.T, model.ranges, strict=True):
        is_feasible &= column >= lower - 1e-15 if brackets[0] == "[" else column > lower
        is_feasible &= column <= upper + 1e-15 if brackets[1] == "]" else column < upper
    for constraint in constraints:
        is_feasible &= constraint.contains_points(points)
    with np.errstate(all="ignore"):
        values = model.log_density(np.array(sample, dtype=float), *points.T[:, :, None]).sum(axis=1)
    return np.where(is_feasible & ~np.isnan(values), values, -np.inf)


def make_axis(parameter_range, anchors, count):
    """Values of every magnitude, values spread over the range, and values at and near each anchor."""
    lower, upper = max(parameter_range.lower, -30), min(parameter_range.upper, 30)
    magnitudes = np.geomspace(1 / MAX_MAGNITUDE, MAX_MAGNITUDE, count)
    near = np.add.outer([lower, upper, *anchors], [0, 1e-7, -1e-7]).ravel()
    return np.unique([*np.linspace(lower, upper, 2 * count), *magnitudes, *-magnitudes, *near])


def search_maximum(model, constraints, sample, starts):
    """The highest point that the grid, and Nelder-Mead from its best points and from `starts`, can find."""
    objective = partial(compute_log_likelihood, model, constraints, sample)
    anchors = [min(sample), max(sample), np.median(sample), *(constraint.bound for constraint in constraints)]
    axes = [
        make_axis(parameter_range, anchors, 1500 if len(model.ranges) == 1 else 30) for parameter_range in model.ranges
    ]
    grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, len(axes))
    points = [*grid[np.argsort(-objective(grid))[:2]], *starts]

    def compute_loss(point):
        return min(-objective(point)[0], 1e300) if abs(point).max() <= MAX_MAGNITUDE else 1e300

    options = {"xatol": 1e-7, "fatol": 1e-10, "maxfev": 250}
    points += [optimize.minimize(compute_loss, point, method="Nelder-Mead", options=options).x for point in points]
    return max(points, key=lambda point: objective(point)[0])


def find_mismatch(model, constraints, sample, estimates):
    objective = partial(compute_log_likelihood, model, constraints, sample)
    estimate = np.array([float(value) for value in estimates.value.values()])
    (value,) = objective(estimate)
    if not np.isfinite(value):
        return f"{estimate} is outside the parameter space, or has log-likelihood {value}"
    best = search_maximum(model, constraints, sample, [estimate])
    if objective(best)[0] > value + 1e-7 * (1 + abs(value)):
        return f"{estimate} has log-likelihood {value}, but {best} has {objective(best)[0]}"
    return None


def compute_estimates(get_estimator, data):
    estimator = get_estimator()
    estimates = estimator.at(data)
    assert estimates.latex() and repr(estimator) and repr(estimates)
    return estimates


def rename_letters(text, letters):
    return text and re.sub(r"[ABX]", lambda match: f" {letters[match[0]]} ", re.sub(r"\^([AB])", r"^{\1}", text))


def generate_cases(generator):
    model = generator.choice(list_models(generator.randint(2, 4)))
    over, variable = generator.sample(PARAMETER_LETTERS, len(model.ranges)), generator.choice("xxytk")
    letters = dict(zip("AB", over, strict=False), X=variable)
    constraints = generate_constraints(generator, model)
    formula, support = (rename_letters(text, letters) for text in (model.formula, model.support))
    arguments = formula, over, support, [constraint.to_latex(over) for constraint in constraints]
    get_estimator = cache(partial(mle, *arguments))
    for sample in (generate_sample(generator, model.data_kind) for _ in range(SAMPLES_PER_MODEL)):
        yield Case(
            f"mle{arguments}.at({ {variable: sample} })",
            partial(compute_estimates, get_estimator, {variable: sample}),
            partial(find_mismatch, model, constraints, sample),
        )


def test_estimates_are_global_maxima():
    cases = (case for generator in make_generators("mle", MODEL_COUNT) for case in generate_cases(generator))
    assert_cases_agree("mle", cases, min_right_share=0.5)
