"""Generates model formulas from R's grammar, with small data sets to fit them to."""

from dataclasses import dataclass

TEXT_LEVELS = [
    ["a", "b", "c"],
    ["north", "South", "west"],
    ["Ávila", "Burgos", "Zaragoza"],
    ["2018/19", "2019/20", "2020/21"],
    ["a b", "ab", "a-c"],
    ["élan", "Ember", "eagle"],
    ["x10", "x2", "x1"],
]
FACTOR_LEVELS = [["u", "v"], ["low", "high"], ["no", "yes"], ["q", "p", "r"]]


@dataclass(frozen=True)
class FormulaCase:
    """`data` and `new_data` are dicts of lists, with None for NA. The column g is a factor with `factor_levels`."""

    model: str
    formula: str
    data: dict
    factor_levels: list
    new_data: dict


def generate_case(random):
    model = random.choices(["ols", "logit", "probit", "poisson"], [15, 2, 1, 2])[0]
    text_levels, used_levels = random.choice(TEXT_LEVELS), random.choice(FACTOR_LEVELS)
    factor_levels = list(used_levels)
    if random.random() < 0.3:
        factor_levels.insert(random.randrange(len(used_levels) + 1), "unused")
    # More than 250 rows are held in NumPy arrays, and more than 120 are fitted in them by the generalized models.
    row_count = random.choice([30, 50, 70, 90, 110, 260] if model == "ols" else [90, 110, 150, 260])
    data = generate_columns(random, row_count, text_levels, used_levels)
    data["y"] = [generate_response(random, model) for _ in range(row_count)]
    for name in random.sample(sorted(data), random.choice([0, 0, 1, 2, 4])):
        for row in random.sample(range(row_count), random.randint(1, 4)):
            data[name][row] = None
    grammar = FormulaGrammar(random, text_levels, used_levels, factor_levels)
    formula = f"{grammar.generate_response(model)} ~ {grammar.generate_right_side(3 if model == 'ols' else 2)}"
    new_data = generate_columns(random, random.choice([1, 1, 3]), text_levels, used_levels)
    return FormulaCase(model, formula, data, factor_levels, new_data)


def generate_columns(random, row_count, text_levels, factor_levels):
    generators = {
        "x": lambda: random.randint(-40, 60) / 8,
        "z": lambda: random.randint(1, 10),
        "w": lambda: random.randint(5, 400) / 100,
        "k": lambda: random.choice([0, 1, 2, 10]),
        "L": lambda: random.random() < 0.5,
        "M": lambda: random.random() < 0.4,
        "f": lambda: random.choice(text_levels),
        "g": lambda: random.choice(factor_levels),
    }
    return {name: [generate() for _ in range(row_count)] for name, generate in generators.items()}


def generate_response(random, model):
    if model == "ols":
        return random.randint(1, 9999) / 100
    return random.choice([0, 1, 1, 2, 3, 5]) if model == "poisson" else random.randint(0, 1)


class FormulaGrammar:
    """Operands are joined without added parentheses, so that the two parsers' precedence rules are compared too."""

    def __init__(self, random, text_levels, used_levels, factor_levels):
        self.random, self.factor_levels = random, factor_levels
        self.levels = {"f": text_levels, "g": used_levels}
        self.variables = []

    def generate_response(self, model):
        if model == "ols":
            choices = ["log(y)", "scale(y)", "I(y > 50)", "y > 50", "sqrt(y)", "y/2", "pmin(y, 80)", "log(y, 2)"]
        elif model == "poisson":
            choices = ["I(y + 1)", "pmin(y, 2)"]
        else:
            choices = ["factor(y)", "as.factor(y)", "I(y == 0)", "!y", "factor(y, levels=c(1, 0))", "factor(y + y*L)"]
            choices += ['factor(ifelse(y == 1, "died", "survived"))', 'relevel(factor(y), ref="1")']
        return self.random.choice(choices) if self.random.random() < 0.35 else "y"

    def generate_right_side(self, depth):
        random = self.random
        self.variables = [self.generate_variable() for _ in range(random.randint(0, 3))]
        self.variables += random.sample("xzwLMfgfg", random.randint(1, 4))
        terms = self.generate_terms(depth)
        if random.random() < 0.04:
            terms = random.choice([".", ". - z - f", ". + x:L", "(. - f - g - k - w)^2", f". - k + {terms}"])
        if random.random() < 0.2:
            terms += random.choice([" + offset(log(w))", " + offset(x/8)", " + offset(L) + offset(-z/10)"])
        prefix = random.choices(["", "0 + ", "-1 + ", "1 + "], [12, 2, 1, 1])[0]
        return prefix + terms + random.choices(["", " - 1", " + 0", " + 1", " - 0", " + (0)"], [14, 2, 1, 1, 1, 1])[0]

    def generate_terms(self, depth):
        random = self.random
        if depth == 0 or random.random() < 0.12:
            return random.choice(self.variables)
        left, right = self.generate_terms(depth - 1), self.generate_terms(depth - 1)
        patterns = {
            "{} + {}": 10,
            "{}:{}": 5,
            "{}*{}": 3,
            "{}/{}": 2,
            "{} %in% {}": 2,
            "({} + {})": 3,
            "({} + {})^2": 2,
            "({} + {})^3": 0.5,
            "({0}):({1})": 1,
            "({0})/({1})": 1,
            "({0})*({1}) - ({1})": 1,
            "{0} + {1} - {0}": 0.5,
            "({0} + {1} + -({1}))": 0.2,
            "({} + {} - 1)": 0.3,
            "({0} + {1} - ({1} - 1))": 0.2,
        }
        return random.choices(list(patterns), patterns.values())[0].format(left, right)

    def generate_variable(self):
        generators = [self.generate_numeric_call, self.generate_logical_variable, self.generate_category]
        return self.random.choice(generators)()

    def generate_numeric_call(self):
        random = self.random
        number = self.generate_number(1)
        column = random.choice("xzw")
        return random.choice(
            [
                *[f"I({self.generate_number(3)})"] * 5,
                f"poly({column}, {random.randint(1, 3)})",
                f"poly({number}, degree=2)",
                f"poly({column}, 2, raw={random.choice(['TRUE', 'T', 'F'])})",
                f"scale({number})",
                f"scale({column}, {random.choice(['scale=FALSE', 'center=F', '2, 4', 'center=1', 'TRUE, 3'])})",
                f"log({random.choice('zw')}, {random.choice(['2', 'base=10', '0.5'])})",
                f"I({column} - {random.choice(['mean', 'median', 'min', 'max'])}({column}, na.rm=TRUE))",
                f"I({column}/sd({column}, na.rm=TRUE))",
                f"as.numeric({random.choice(['g', 'L', 'factor(f)', 'factor(k)'])})",
            ]
        )

    def generate_number(self, depth):
        random = self.random
        if depth == 0 or random.random() < 0.15:
            return random.choice(["x", "z", "k", "x", "z", "log(w)", "sqrt(z)"])
        left, right = self.generate_number(depth - 1), self.generate_number(depth - 1)
        condition, divisor = self.generate_condition(depth - 1), random.choice([3, -2, 1.5])
        return random.choice(
            [
                f"{left} + {right}",
                f"{left} - {right}*2",
                f"{left}*{right}",
                f"{left}/z",
                f"-{left}",
                f"-({left})^2",
                f"2^-k*{left}",
                f"abs({left})",
                f"{left}*({condition})",
                f"ifelse({condition}, {left}, {right})",
                f"ifelse(x > 0, log(x), {left})",
                f"ifelse(k != 0, z/k, {random.choice(['0', 'NA'])})",
                f"ifelse(is.na(x), 0, x) + {left}",
                f"{random.choice(['pmin', 'pmax'])}({left}, {random.choice([right, '2', 'z, 3'])})",
                f"{random.choice(['x', '-x', 'z', '2*z'])} {random.choice(['%%', '%/%'])} {divisor}",
                f"{random.choice(['floor', 'ceiling', 'round', 'trunc', 'sign', 'as.integer'])}(x)",
            ]
        )

    def generate_logical_variable(self):
        condition = self.generate_condition(2)
        return self.random.choice([f"I({condition})"] * 4 + ["(z > 5)", "(!M)", f"ifelse({condition}, T, F)"])

    def generate_condition(self, depth):
        random = self.random
        name = random.choice("fg")
        first, second = random.sample(self.levels[name], 2)
        if depth == 0 or random.random() < 0.3:
            return random.choice(
                [
                    "L",
                    "M",
                    f"{random.choice('LM')} {random.choice(['==', '!='])} {random.choice(['TRUE', 'F', '1', 'M'])}",
                    f"{random.choice('xz')} {random.choice(['<', '<=', '>', '>='])} {random.choice([2, 5, 2.5, 'k'])}",
                    f"{name} {random.choice(['==', '!='])} '{first}'",
                    f'"{first}" == {name}',
                    f'f %in% c("{self.levels["f"][0]}", "{random.choice([*self.levels["f"], "absent"])}")',
                    f'{name} %in% "{second}"',
                    f"z %in% {random.choice(['2:6', 'c(1, 3, 10)', 'c(1:3, NA, 7)'])}",
                    "z %% 2 == 0",
                    "log(w) > 0.5",
                    'k == "10"',
                    "as.logical(k)",
                ]
            )
        left, right = self.generate_condition(depth - 1), self.generate_condition(depth - 1)
        return random.choice([f"!{left}", f"!({left})", f"{left} & {right}", f"{left} | {right}", f"({left}) == L"])

    def generate_category(self):
        random = self.random
        text_levels = random.sample(self.levels["f"], random.choice([2, 3, 3]))
        return random.choice(
            [
                f"{random.choice(['factor', 'as.factor'])}({random.choice(['k', 'f', 'g', 'L', 'z %% 3', 'x > 1'])})",
                f'relevel(g, ref="{random.choice(self.factor_levels)}")',
                f"relevel(factor(f), '{text_levels[0]}')",
                f"relevel(factor(k), ref={random.choice(['2', '3', '"2"', '"10"'])})",
                f"factor(f, levels=c({', '.join(map(repr, text_levels))}))",
                'factor(k, labels=c("none", "one", "few", "few"))',
                "factor(k, c(10, 0, 1), c('c', 'b', 'a'))",
                f'ifelse({self.generate_condition(1)}, "b", {random.choice(["f", "'A'", "'c'"])})',
                f"cut(x, {random.choice([2, 3])})",
                f"cut(z, c({random.choice(['0, 3, 10', '1, 5, 9', '-Inf, 4, 7, Inf'])})"
                f"{random.choice(['', ', right=FALSE', ', include.lowest=TRUE', ', right=F, include.lowest=T'])})",
                'cut(w, breaks=c(0, 1.25, 4), labels=c("small", "large"))',
            ]
        )
