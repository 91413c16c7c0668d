"""Queries on discrete variables whose sizes cross the solver's thresholds, compared with enumeration in Fractions.

Above 64 joint outcomes the solver convolves tables or multiplies their CDFs, above 12 values it sums a count as a
series, and it convolves a sparse table without the common grid that it uses for a dense one.
"""

import itertools
import math
import operator
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce
from types import SimpleNamespace
from typing import Any, NamedTuple

from differential.harness import Case, assert_cases_agree, make_generators

import workings

CASE_COUNT = 40
MAX_JOINT_OUTCOME_COUNT = 700
SIZES = [2, 3, 5, 6, 8, 9, 12, 13, 20, 33, 41, 65, 101]
QUERIES = ["P", "P", "P", "E", "E", "Var", "cdf", "quantile", "distribution", "distribution"]
RELATIONS = [operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt]
# The oracle's counterparts of the functions that an expression takes from `workings`.
ORACLE_FUNCTIONS = SimpleNamespace(maximum=max, minimum=min)
# Each expression is a function of a namespace and a list of either random variables or their values.
EXPRESSIONS = {
    "sum": lambda _, xs: sum(xs),
    "difference": lambda _, xs: xs[0] - sum(xs[1:]),
    "linear combination": lambda _, xs: 1 + sum(c * x for c, x in zip((2, -3, 1), xs, strict=False)) / 2,
    "maximum": lambda f, xs: f.maximum(*xs),
    "minimum": lambda f, xs: f.minimum(*xs),
    "maximum of linear functions": lambda f, xs: f.maximum(7 - 2 * xs[0], *xs[1:]),
    "minimum with a constant": lambda f, xs: f.minimum(*xs, 4),
    "minimum with a sum": lambda f, xs: f.minimum(xs[0], sum(xs[1:])),
    "nested extrema": lambda f, xs: f.maximum(f.minimum(xs[0], 5), *xs[1:]),
    "range": lambda f, xs: f.maximum(*xs) - f.minimum(*xs),
    "absolute difference": lambda _, xs: abs(xs[0] - sum(xs[1:])),
    "sum with a square": lambda _, xs: xs[0] ** 2 + sum(xs[1:]),
    "product": lambda _, xs: xs[0] * sum(xs[1:]),
}


class Variable(NamedTuple):
    description: str
    declare: Callable[[], Any]
    masses: dict[Fraction, Fraction]


def make_die(generator, size):
    faces = range(start := generator.choice([1, 1, 0, -4]), start + size)
    masses = dict.fromkeys(map(Fraction, faces), Fraction(1, size))
    return Variable(f"Discrete({faces})", partial(workings.Discrete, faces), masses)


def make_table(generator, size):
    """A table in random order, which may have fractional values, an outlier and probabilities of 0."""
    step = generator.choice([1, 1, 3, Fraction(1, 2), Fraction(2, 3)])
    values = [step * Fraction(index) for index in generator.sample(range(-size, size + 4), size)]
    if generator.random() < 0.2:
        values[0] = Fraction(10**6)
    weights = [1, *(generator.randrange(6) for _ in values[1:])]
    masses = {value: Fraction(weight, sum(weights)) for value, weight in zip(values, weights, strict=True)}
    rows = ", ".join(f"{value}: {mass}" for value, mass in masses.items())
    return Variable(f"Discrete({{{rows}}})", partial(workings.Discrete, masses), masses)


def make_binomial(generator, size):
    n, p = size - 1, generator.choice([Fraction(1, 2), Fraction(1, 3)])
    masses = {Fraction(k): math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(size)}
    return Variable(f"Binomial({n}, {p})", partial(workings.Binomial, n, p), masses)


def make_sample(generator, size):
    """An `iid_sum` or a `sample_mean` that has roughly `size` values."""
    term_size = generator.choice([2, 3, 6])
    term = generator.choice([make_die, make_table, make_binomial])(generator, term_size)
    n = min(12, max(1, size // term_size))
    function, divisor = generator.choice([(workings.iid_sum, 1), (workings.iid_sum, 1), (workings.sample_mean, n)])
    totals = reduce(lambda left, right: tabulate_function(sum, [left, right]), [term.masses] * n)
    return Variable(
        f"{function.__name__}({term.description}, {n})",
        lambda: function(term.declare(), n),
        {total / divisor: mass for total, mass in totals.items()},
    )


def make_variables(generator):
    """Two or three independent variables with at most MAX_JOINT_OUTCOME_COUNT joint outcomes."""
    factories = [make_die, make_die, make_table, make_table, make_binomial, make_sample]
    while True:
        sizes = generator.choices(SIZES, k=generator.choice([2, 2, 3]))
        if 48 <= math.prod(sizes) <= MAX_JOINT_OUTCOME_COUNT:
            variables = [generator.choice(factories)(generator, size) for size in sizes]
            if math.prod(len(variable.masses) for variable in variables) <= MAX_JOINT_OUTCOME_COUNT:
                return variables


def tabulate_function(function, tables):
    """The positive masses of `function` of a list with one independent value from each of `tables`."""
    masses = Counter()
    for rows in itertools.product(*(table.items() for table in tables)):
        if mass := math.prod(mass for _, mass in rows):
            masses[function([value for value, _ in rows])] += mass
    return dict(sorted(masses.items()))


def compute_expected(query, masses, relation, argument):
    mean = sum(value * mass for value, mass in masses.items())
    match query:
        case "P" | "cdf":
            return sum(mass for value, mass in masses.items() if relation(value, argument))
        case "E":
            return mean
        case "Var":
            return sum((value - mean) ** 2 * mass for value, mass in masses.items())
        case "quantile":
            levels = itertools.accumulate(masses.values())
            return next(value for value, level in zip(masses, levels, strict=True) if level >= argument)
    return masses


def make_case(generator):
    variables = make_variables(generator)
    expression_name = generator.choice([*EXPRESSIONS, "sum", "maximum", "minimum"])
    expression = EXPRESSIONS[expression_name]
    tables = [variable.masses for variable in variables]
    masses = tabulate_function(partial(expression, ORACLE_FUNCTIONS), tables)
    query = generator.choice(QUERIES)
    relation = generator.choice(RELATIONS) if query == "P" else operator.le
    argument = generator.choice(list(masses)) + generator.choice([0, 0, 0, Fraction(1, 2), -1])
    if query == "quantile":
        argument = Fraction(generator.randint(1, 7), 8)

    # The condition is a lower bound on the expression or on the first variable, and has positive probability.
    condition_subject = generator.choice([None, None, None, None, "expression", "first variable"])
    lower_bound = None
    if condition_subject:
        bounded_masses = masses if condition_subject == "expression" else tables[0]
        lower_bound = generator.choice([value for value, mass in bounded_masses.items() if mass])
        masses = {value: mass for value, mass in bounded_masses.items() if value >= lower_bound}
        if condition_subject == "first variable":
            masses = tabulate_function(partial(expression, ORACLE_FUNCTIONS), [masses, *tables[1:]])
        total = sum(masses.values())
        masses = {value: mass / total for value, mass in masses.items()}

    def compute_actual():
        operands = [variable.declare() for variable in variables]
        subject = expression(workings, operands)
        given = condition_subject and (subject if condition_subject == "expression" else operands[0]) >= lower_bound
        arguments = [argument] if query in ("cdf", "quantile") else []
        function = getattr(workings, query)
        answer = function(relation(subject, argument) if query == "P" else subject, *arguments, given=given)
        answer.latex()
        if query == "distribution" and not isinstance(answer.value, dict):
            # The value is a named family, such as a sum of Binomials.
            return {value: workings.pmf(subject, value, given=given).value for value in masses}
        return answer.value

    def find_mismatch(actual):
        expected = compute_expected(query, masses, relation, argument)
        if isinstance(actual, dict):
            actual = {Fraction(value): mass for value, mass in actual.items() if mass != 0}
        return None if actual == expected else f"{actual}, but enumeration gives {expected}"

    declarations = ", ".join(variable.description for variable in variables)
    call = f"{query} of the {expression_name} of {declarations}; relation={relation.__name__}, argument={argument}"
    return Case(
        call + (f", given {condition_subject} >= {lower_bound}" if condition_subject else ""),
        compute_actual,
        find_mismatch,
    )


def test_queries_on_large_tables_agree_with_enumeration():
    cases = map(make_case, make_generators("large tables", CASE_COUNT))
    assert_cases_agree("large tables", cases, min_right_share=0.9)
