"""`minimize` against exact brute force. Refusing a problem that has no unique minimum counts as right."""

from dataclasses import dataclass, field
from fractions import Fraction

import sympy as sp
from differential.harness import Case, assert_cases_agree, make_generators
from differential.quadratic_oracle import COMPARISONS, compute_dot_product, find_minimizer, is_strictly_convex

from workings import WorkingsError, minimize

UNKNOWN_NAMES = [["a", "b", "c"], ["b_0", "b_1", "b_2"], [r"\alpha", r"\beta", r"\gamma"], ["w_1", "w_2", "w_3"]]
CONSTANT_NAMES = ["p", "q", "m", "h"]
RELATIONS = ["="] * 4 + [r"\le", r"\ge"] * 4 + ["<", ">", r"\ne"]


@dataclass
class Problem:
    """The arguments of `minimize` and `.at`, beside the same problem as Python functions of a point."""

    unknowns: list
    size: int
    objective: str = ""
    function: object = None
    assume: list = field(default_factory=list)
    constraints: list = field(default_factory=list)
    values: dict = field(default_factory=dict)
    violates_assumptions: bool = False


def draw_number(rng):
    return rng.choice([Fraction(rng.randint(-3, 3)), Fraction(rng.randint(-2, 5)), Fraction(rng.randint(-9, 9), 4)])


def draw_column(rng, length):
    style = rng.choices(["any", "constant", "centred", "binary"], [12, 1, 2, 2])[0]
    column = [Fraction(rng.randint(0, 1)) if style == "binary" else draw_number(rng) for _ in range(length)]
    if style == "centred":
        column[-1] -= sum(column)
    return column[:1] * length if style == "constant" else column


def draw_coefficient(rng, problem, symbol_share, value=None):
    """The LaTeX and the value of a number, or of a constant that `assume` or `.at` gives a value."""
    value = draw_number(rng) if value is None else value
    unused = [name for name in CONSTANT_NAMES if name not in problem.values]
    if not unused or rng.random() >= symbol_share:
        return f"({float(value):g})" if value < 0 else f"{float(value):g}", value
    name = unused[0]
    problem.values[name] = value
    if rng.random() < 0.4:
        relation, bound = rng.choice(list(COMPARISONS)), rng.choice([Fraction(0), value, draw_number(rng)])
        if COMPARISONS[relation](value, bound) or rng.random() < 0.1:
            problem.assume.append(f"{name} {relation} {float(bound):g}")
            problem.violates_assumptions |= not COMPARISONS[relation](value, bound)
    return name, value


def draw_affine(rng, problem, symbol_share):
    """The LaTeX and the function of a combination of the unknowns."""
    indices = sorted(rng.sample(range(problem.size), rng.randint(1, problem.size)))
    pairs = [("", 1) if rng.random() < 0.5 else draw_coefficient(rng, problem, symbol_share) for _ in indices]
    latex = " + ".join(rf"{factor} {problem.unknowns[i]}" for i, (factor, _) in zip(indices, pairs, strict=True))
    return latex, lambda x: sum(weight * x[i] for i, (_, weight) in zip(indices, pairs, strict=True))


def add_scalar_constraints(rng, problem, symbol_share):
    for _ in range(rng.choice([0, 1, 1, 1, 2, 2, 3])):
        style, index = rng.choice(["general", "general", "interval", "nonnegative"]), rng.randrange(problem.size)
        if style == "general":
            left, side = draw_affine(rng, problem, symbol_share / 2)
            (right, bound), relation = draw_coefficient(rng, problem, symbol_share), rng.choice(RELATIONS)
            problem.assume.append(f"{left} {relation} {right}")
            problem.constraints.append((lambda x, side=side, bound=bound: side(x) - bound, relation))
        elif style == "interval":
            low_latex, low = draw_coefficient(rng, problem, symbol_share / 2)
            high_latex, high = draw_coefficient(
                rng, problem, symbol_share / 2, low + rng.choice([-1, 0, 1, 1, 2, 2, 3, 5])
            )
            name = problem.unknowns[index]
            forms = [rf"{low_latex} \le {name} \le {high_latex}", rf"{name} \in [{low_latex}, {high_latex}]"]
            problem.assume.append(rng.choice(forms))
            problem.constraints.append((lambda x, i=index, low=low: x[i] - low, r"\ge"))
            problem.constraints.append((lambda x, i=index, high=high: x[i] - high, r"\le"))
        else:
            problem.assume.append(", ".join(problem.unknowns[index:]) + r" \ge 0")
            problem.constraints += [(lambda x, i=i: x[i], r"\ge") for i in range(index, problem.size)]


def generate_plain(rng):
    size = rng.choice([1, 1, 2, 2, 3])
    problem = Problem(rng.choice(UNKNOWN_NAMES)[:size], size)
    symbol_share, terms = rng.choice([0, 0, 0.3]), []
    for index, name in enumerate(problem.unknowns):
        weight_latex, weight = draw_coefficient(
            rng, problem, symbol_share, Fraction(rng.choice([1, 1, 2, 3, 4, 0, -1]))
        )
        centre_latex, centre = draw_coefficient(rng, problem, symbol_share)
        terms.append(
            (
                rf"{weight_latex} \cdot ({name} - {centre_latex})^2",
                lambda x, i=index, w=weight, c=centre: w * (x[i] - c) ** 2,
            )
        )
    for _ in range(rng.randint(0, 2)):
        (first_latex, first), (second_latex, second) = (draw_affine(rng, problem, 0) for _ in range(2))
        options = [
            (f"({first_latex})^2", lambda x, f=first: f(x) ** 2),
            (f"({first_latex})({second_latex})", lambda x, f=first, g=second: f(x) * g(x)),
            (first_latex, first),
        ]
        terms.append(rng.choice(options))
    problem.objective = " + ".join(latex for latex, _ in terms)
    problem.function = lambda x: sum(term(x) for _, term in terms)
    add_scalar_constraints(rng, problem, symbol_share)
    return problem


def generate_regression(rng):
    size, length = rng.choice([1, 2, 2, 2, 3]), rng.choice([1, 2, 3, 4, 4, 5, 6])
    problem = Problem(rng.choice(UNKNOWN_NAMES)[:size], size)
    letters = ["", "X", "Z"][:size] if rng.random() < 0.6 else ["X", "Z", "V"][:size]
    problem.values |= {letter: draw_column(rng, length) for letter in [*filter(None, letters), "Y"]}
    rows = list(zip(*(problem.values.get(letter, [1] * length) for letter in letters), strict=True))
    weights, weight_latex, penalty, penalty_latex = [1] * length, "", 0, ""
    if rng.random() < 0.25:
        weights = problem.values["g"] = [Fraction(rng.choice([1, 1, 2, 2, 3, 3, 4, 5, 0, -1])) for _ in range(length)]
        weight_latex = "g_i"
    if rng.random() < 0.25:
        factor, penalty = draw_coefficient(rng, problem, 0.6)
        penalty_latex = rf" + {factor} \cdot {problem.unknowns[-1]}^2"
    fitted = " - ".join(
        f"{name} {letter and letter + '_i'}" for name, letter in zip(problem.unknowns, letters, strict=True)
    )
    problem.objective = rf"\sum_i {weight_latex} (Y_i - {fitted})^2{penalty_latex}"
    observations = list(zip(weights, problem.values["Y"], rows, strict=True))
    problem.function = lambda x: (
        sum(w * (y - compute_dot_product(row, x)) ** 2 for w, y, row in observations) + penalty * x[-1] ** 2
    )
    if "X" in problem.values and rng.random() < 0.3:
        column = problem.values["X"]
        options = [
            (r"\sum X_i", sum(column)),
            (r"\bar X", sum(column) / length),
            (r"\sum X_i^2", compute_dot_product(column, column)),
            ("n", length),
        ]
        (statistic, value), error = rng.choice(options), int(rng.random() < 0.2)
        problem.assume.append(f"{statistic} = {value + error}")
        problem.violates_assumptions |= bool(error)
    add_scalar_constraints(rng, problem, 0.2)
    return problem


def generate_population(rng):
    """The variance of a portfolio, with stated moments that may belong to no distribution."""
    problem = Problem(rng.choice(UNKNOWN_NAMES[:2])[:2], 2)
    first, second, covariance = rng.randint(0, 6), rng.randint(1, 9), Fraction(rng.randint(-8, 8), 2)
    problem.objective = "Var({} X + {} Y)".format(*problem.unknowns)
    problem.function = lambda x: first * x[0] ** 2 + second * x[1] ** 2 + 2 * covariance * x[0] * x[1]
    problem.assume += [f"Var(X) = {first}", f"Var(Y) = {second}", f"Cov(X, Y) = {float(covariance)}"]
    problem.violates_assumptions = covariance**2 > first * second
    problem.assume.append("{} + {} = 1".format(*problem.unknowns))
    problem.constraints.append((lambda x: sum(x) - 1, "="))
    add_scalar_constraints(rng, problem, 0.2)
    return problem


def generate_matrix(rng):
    size, length = rng.choice([1, 2, 2, 3]), rng.choice([2, 3, 4, 4])
    problem = Problem(["b"], size)
    design = [list(row) for row in zip(*(draw_column(rng, length) for _ in range(size)), strict=True)]
    response, penalty = draw_column(rng, length), 0
    weights = [[Fraction(i == j) for j in range(length)] for i in range(length)]
    problem.values |= {"X": design, "y": response}
    problem.objective = rng.choice(["(y - Xb)'(y - Xb)", r"\|y - Xb\|^2", r"\frac12 (Xb - y)^\top (Xb - y)"])
    scale = Fraction(1, 2) if "frac" in problem.objective else 1
    if rng.random() < 0.3:
        for index in range(length):
            weights[index][index] = Fraction(rng.choice([1, 2, 2, 3, 3, 4, 0, -1]))
        weights[0][1] = weights[1][0] = Fraction(rng.choice([0, 0, 1, -1, 3]))
        weights[0][1] += rng.random() < 0.1
        problem.objective, problem.values["W"], scale = "(y - Xb)'W(y - Xb)", weights, 1
    if rng.random() < 0.3:
        factor, penalty = draw_coefficient(rng, problem, 0.6)
        problem.objective += rf" + {factor.replace('p', chr(92) + 'lambda')} b'b"
        problem.assume = [statement.replace("p", r"\lambda") for statement in problem.assume]
        problem.values = {r"\lambda" if key == "p" else key: value for key, value in problem.values.items()}

    def evaluate_objective(x):
        errors = [y - compute_dot_product(row, x) for y, row in zip(response, design, strict=True)]
        weighted = [compute_dot_product(row, errors) for row in weights]
        return scale * compute_dot_product(errors, weighted) + penalty * compute_dot_product(x, x)

    problem.function = evaluate_objective
    style, rows, rights = rng.choice(["none", "matrix", "matrix", "ones", "vector", "both"]), [], []
    if style == "matrix":
        rows = [[draw_number(rng) for _ in range(size)] for _ in range(rng.randint(1, 2))]
        rows[-1] = [2 * x for x in rows[0]] if rng.random() < 0.2 else rows[-1]
        rights = [rng.choice([draw_number(rng), sum(row)]) for row in rows]
        problem.assume.append("R b = r")
        problem.values |= {"R": rows, "r": rights}
    if style in ("ones", "both"):
        problem.assume.append(rng.choice([r"\mathbf 1' b = 1", r"b' \iota = 1"]))
        rows, rights = [[1] * size], [1]
    if style in ("vector", "both"):
        problem.values |= {"d": draw_column(rng, size), "m": draw_number(rng)}
        problem.assume.append("d'b = m")
        rows, rights = [*rows, problem.values["d"]], [*rights, problem.values["m"]]
    for row, right in zip(rows, rights, strict=True):
        problem.constraints.append((lambda x, row=row, right=right: compute_dot_product(row, x) - right, "="))
    return problem


def flatten_point(value):
    return tuple(entry for part in value.values() for entry in (part if part.is_Matrix else [part]))


def evaluate_formulas(formulas, values):
    """The SymPy formulas of a scalar solution on the values, without the engine."""
    columns = {name: column for name, column in values.items() if isinstance(column, list)}
    constants = {sp.Symbol(name): sp.Rational(value) for name, value in values.items() if name not in columns}
    constants |= {sp.Symbol("n"): sp.Integer(len(column)) for column in columns.values()}
    cells = {
        sp.IndexedBase(name)[i]: sp.Rational(x) for name, column in columns.items() for i, x in enumerate(column, 1)
    }

    def evaluate_sum(total):
        ((index, _, upper),) = total.limits
        summand = evaluate_formula(total.function)
        terms = (summand.xreplace({index: sp.Integer(i)}) for i in range(1, upper.xreplace(constants) + 1))
        return evaluate_formula(sp.Add(*terms))

    def evaluate_formula(formula):
        return formula.xreplace({total: evaluate_sum(total) for total in formula.atoms(sp.Sum)} | cells | constants)

    return tuple(map(evaluate_formula, formulas.values()))


def make_case(rng):
    generate = rng.choices([generate_plain, generate_regression, generate_matrix, generate_population], [8, 7, 4, 1])[0]
    problem = generate(rng)
    expected = (
        None if problem.violates_assumptions else find_minimizer(problem.function, problem.constraints, problem.size)
    )

    def solve_problem():
        try:
            solution = minimize(problem.objective, over=problem.unknowns, assume=problem.assume)
            answer = solution.at(problem.values) if problem.values else solution
        except WorkingsError:
            if expected is None:
                return None
            raise
        solution.latex(), answer.latex()
        return solution, answer

    def find_mismatch(result):
        if result is None:
            return None
        solution, answer = result
        if (actual := flatten_point(answer.value)) != expected:
            return f"got {actual}, expected {expected}"
        # The formulas claim nothing where their provisos fail: at a zero coefficient, or without strict convexity.
        is_generic = 0 not in problem.values.values() and is_strictly_convex(problem.function, problem.size)
        if generate is not generate_matrix and is_generic:
            actual = evaluate_formulas(solution.value, problem.values)
            if actual != expected and all(entry.is_finite for entry in actual):
                return f"the formulas give {actual}, expected {expected}"
        return None

    return Case(
        f"{problem.objective} over {problem.unknowns}, {problem.assume}, at {problem.values}",
        solve_problem,
        find_mismatch,
    )


def test_minimize_agrees_with_brute_force():
    assert_cases_agree("minimize", map(make_case, make_generators("minimize", 20)), min_right_share=0.9)
