"""Random variables, expressions and events, described once for the engine and once for the oracle."""

import operator
from collections import Counter
from fractions import Fraction

import sympy as sp
from differential.probability_oracle import RELATIONS, SampleSpace
from scipy import stats

import workings

HALF, THIRD, QUARTER = Fraction(1, 2), Fraction(1, 3), Fraction(1, 4)
CONSTANTS = [0, 0, 0, 1, 1, 1, 2, 2, 3, 5, -1, -1, -2, -3, HALF, -HALF, 3 * HALF]
# The engine's own letters come first.
PARAMETER_NAMES = "xktnjqyiuzcsabmwv"
ENGINE_OPERATIONS = RELATIONS | {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": operator.pow,
    "min": workings.minimum,
    "max": workings.maximum,
    "abs": abs,
    "exp": operator.methodcaller("exp"),
    "sqrt": operator.methodcaller("sqrt"),
    "log": operator.methodcaller("log"),
    "~": operator.invert,
    "&": operator.and_,
    "|": operator.or_,
}


class Scenario:
    """Declared variables. `parameters` holds the value of each symbol that stands for a number in the engine."""

    def __init__(self, generator):
        self.generator = generator
        self.symbol_rate = generator.choice([0, 0, 0, 0.3, 0.6])
        self.parameters, self.variables, self.declarations = {}, {}, []
        self.space = SampleSpace()
        self.integer_names = []
        for kind in generator.choice(
            ["t", "c", "d", "d", "tt", "tc", "tc", "cc", "td", "td", "cd", "cd", "cd", "dd", "j", "tcd", "ttc"]
        ):
            declare = {"t": self.declare_table, "c": self.declare_count, "d": self.declare_density}
            declare.get(kind, self.declare_joint_density)()

    def choose_number(self, choices):
        """A value from `choices`, and what the engine gets for it: the same number, or a new symbol."""
        value = self.generator.choice(choices)
        if len(self.parameters) >= 3 or self.generator.random() >= self.symbol_rate:
            return value, sp.Rational(value)
        name = self.generator.choice([name for name in PARAMETER_NAMES if name not in self.parameters])
        self.parameters[name] = value
        return value, sp.Symbol(name)

    def add_variables(self, variables, description):
        names = ["ABCDGH"[len(self.variables) + index] for index in range(len(variables))]
        self.variables |= dict(zip(names, variables, strict=True))
        self.declarations.append(f"{', '.join(names)} = {description}")
        return names

    def declare_family(self, family, *arguments, **options):
        written = [*map(str, arguments), *(f"{key}={value}" for key, value in options.items())]
        return self.add_variables(
            [getattr(workings, family)(*arguments, **options)], f"{family}({', '.join(written)})"
        )[0]

    def replace_by_sample(self, name, size, is_mean=False):
        function = workings.sample_mean if is_mean else workings.iid_sum
        self.variables[name] = function(self.variables[name], size)
        self.declarations.append(f"{name} = {function.__name__}({name}, {size})")

    def declare_table(self):
        p, engine_p = self.choose_number([0, 1, HALF, THIRD, QUARTER])
        probabilities, engine_probabilities = ([q / 2, 1 - q, q / 2] for q in (Fraction(p), engine_p))
        match self.generator.choice(
            ["Binomial", "Bernoulli", "Hypergeometric", "Discrete", "Discrete", "Joint", "sample"]
        ):
            case "Binomial":
                n, engine_n = self.choose_number([0, 1, 2, 3, 4])
                names = [self.declare_family("Binomial", engine_n, engine_p)]
                table = {(k,): stats.binom.pmf(k, n, float(p)) for k in range(n + 1)}
                self.integer_names += names
            case "Bernoulli":
                names, table = [self.declare_family("Bernoulli", engine_p)], {(0,): 1 - p, (1,): p}
                self.integer_names += names
            case "Hypergeometric":
                size, engine_size = self.choose_number([2, 3, 6])
                (successes, engine_successes), draws = self.choose_number([0, 1, 2]), self.generator.choice([1, 2])
                names = [
                    self.declare_family(
                        "Hypergeometric", population=engine_size, successes=engine_successes, draws=draws
                    )
                ]
                table = {(k,): stats.hypergeom.pmf(k, size, successes, draws) for k in range(3)}
            case "Joint":
                keys = self.generator.sample([(x, y) for x in (-1, 0, 2) for y in (0, 1, 2)], 3)
                engine_table = dict(zip(keys, engine_probabilities, strict=True))
                names = self.add_variables(workings.Joint(engine_table), f"Joint({engine_table})")
                table = dict(zip(keys, probabilities, strict=True))
                self.integer_names += names
            case kind:
                values, engine_values = zip(*(self.choose_number(CONSTANTS) for _ in range(3)), strict=True)
                names = [self.declare_family("Discrete", list(engine_values), engine_probabilities)]
                size, engine_size = self.choose_number([1, 2, 3]) if kind == "sample" else (1, 1)
                is_mean = kind == "sample" and self.generator.random() < 0.5
                if kind == "sample":
                    self.replace_by_sample(names[0], engine_size, is_mean)
                table = convolve_table(list(zip(values, probabilities, strict=True)), size, size if is_mean else 1)
        self.space.tables.append((names, table))

    def declare_count(self):
        family = self.generator.choice(["Poisson", "Poisson", "Geometric", "Geometric", "NegativeBinomial", "sample"])
        if family in ("Poisson", "sample"):
            rate, engine_rate = self.choose_number([HALF, 1, 2])
            name, size = self.declare_family("Poisson", engine_rate), 1
            if family == "sample":
                size, engine_size = self.choose_number([1, 2])
                self.replace_by_sample(name, engine_size)
            distribution = stats.poisson(float(rate * size))
        else:
            p, engine_p = self.choose_number([HALF, HALF, 2 * THIRD, 1])
            r, engine_r = (1, 1) if family == "Geometric" else self.choose_number([1, 2])
            name = self.declare_family(family, *[engine_r] * (family != "Geometric"), engine_p)
            distribution = stats.nbinom(r, float(p), loc=r)
        self.space.counts[name] = distribution
        self.integer_names.append(name)

    def declare_density(self):
        scale, engine_scale = self.choose_number([HALF, 1, 1, 2])
        match self.generator.choice(
            ["Uniform"] * 4 + ["Exponential"] * 3 + ["Normal"] * 2 + ["Gamma", "Beta", "StudentT", "Pareto", "sample"]
        ):
            case "Uniform":
                lower, engine_lower = self.choose_number([0, 0, -1, 1])
                name = self.declare_family("Uniform", engine_lower, engine_lower + 2 * engine_scale)
                distribution = stats.uniform(lower, float(2 * scale))
            case "Normal":
                mean, engine_mean = self.choose_number([0, 0, 1])
                name, distribution = (
                    self.declare_family("Normal", engine_mean, sd=engine_scale),
                    stats.norm(mean, float(scale)),
                )
            case "Gamma":
                name, distribution = (
                    self.declare_family("Gamma", 2 * engine_scale, rate=1),
                    stats.gamma(float(2 * scale)),
                )
            case "Beta":
                name, distribution = self.declare_family("Beta", 2 * engine_scale, 2), stats.beta(float(2 * scale), 2)
            case "StudentT":
                name, distribution = self.declare_family("StudentT", 2 * engine_scale), stats.t(float(2 * scale))
            case "Pareto":
                density = 2 * engine_scale * sp.Symbol("r") ** (-2 * engine_scale - 1)
                name = self.declare_family("Continuous", density, support=(1, None), variable="r")
                distribution = stats.pareto(float(2 * scale))
            case kind:
                name = self.declare_family("Exponential", rate=engine_scale)
                size, engine_size = self.choose_number([1, 2]) if kind == "sample" else (1, 1)
                if kind == "sample":
                    self.replace_by_sample(name, engine_size)
                distribution = stats.gamma(size, scale=float(1 / scale))
        self.space.densities[name] = distribution

    def declare_joint_density(self):
        density, support, factor = self.generator.choice([
            ("8xy", "0 < x < y < 1", ("*", ("*", 8, ("*", "A", "B")), ("<", "A", "B"))),
            ("x + y", "0 < x < 1, 0 < y < 1", ("+", "A", "B")),
        ])  # fmt: skip
        names = self.add_variables(workings.Joint(density, support=support), f"Joint({density!r}, {support!r})")
        self.space.densities, self.space.density_factor = dict.fromkeys(names, stats.uniform()), factor

    def make_constant(self):
        value, engine_value = self.choose_number(CONSTANTS)
        return value if engine_value.is_number else engine_value.name

    def make_expression(self, depth):
        """An expression that holds at least one variable."""
        choose = self.generator.choice
        if depth == 0:
            return choose(list(self.variables))
        operand = self.make_expression(self.generator.randrange(depth))
        match name := choose(
            ["+", "+", "-", "-", "*", "*", "*", "/", "/", "min", "max", "abs", "**", "power", "function"]
        ):
            case "abs":
                return name, operand
            case "**":
                return name, operand, choose([2, 2, 2, 3, -1, -2])
            case "power" if self.integer_names:
                return "**", self.make_constant(), choose(self.integer_names)
            case "power":
                return "exp", ("*", self.make_constant(), operand)
            case "function":
                return choose(["exp", "sqrt", "log"]), operand
        other = (
            self.make_constant()
            if self.generator.random() < 0.3
            else self.make_expression(self.generator.randrange(depth))
        )
        return name, *self.generator.sample([operand, other], 2)

    def make_event(self, depth):
        choose = self.generator.choice
        if depth == 0:
            right = self.make_constant() if self.generator.random() < 0.7 else self.make_expression(choose([0, 0, 1]))
            return choose(list(RELATIONS)), self.make_expression(choose([0, 1, 1, 1, 2])), right
        name = choose("&&&||~")
        return name, *(self.make_event(self.generator.randrange(depth)) for _ in range(1 if name == "~" else 2))

    def build_expression(self, expression):
        """`expression` as the engine's variable or event."""
        if isinstance(expression, tuple):
            return ENGINE_OPERATIONS[expression[0]](*map(self.build_expression, expression[1:]))
        if isinstance(expression, str):
            return self.variables[expression] if expression in self.variables else sp.Symbol(expression)
        return expression

    def substitute_parameters(self, expression):
        if isinstance(expression, tuple):
            return expression[0], *map(self.substitute_parameters, expression[1:])
        return self.parameters.get(expression, expression)


def convolve_table(rows, size, divisor):
    """The table of the sum of `size` draws from `rows`, divided by `divisor`."""
    table = {0: Fraction(1)}
    for _ in range(size):
        totals = Counter()
        for total, probability in table.items():
            for value, value_probability in rows:
                totals[total + value] += probability * value_probability
        table = totals
    return {(Fraction(total) / divisor,): probability for total, probability in table.items()}


def format_expression(expression):
    if not isinstance(expression, tuple):
        return str(expression)
    name, *operands = expression[0], *map(format_expression, expression[1:])
    return f"{name}({', '.join(operands)})" if name.isalpha() or name == "~" else f"({f' {name} '.join(operands)})"
