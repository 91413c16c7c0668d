from fractions import Fraction

import pytest
import sympy as sp
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from workings import WorkingsError, minimize
from workings.algebra.verify import NotProvedError
from workings.notation.text import text
from workings.regression.least_squares import chain_rule, scalar_form
from workings.syntax import Node

LINE = r"\sum_{i=1}^n (Y_i - b_0 - b_1 X_i)^2"
MATRIX = r"(\mathbf y - \mathbf X\mathbf b)'(\mathbf y - \mathbf X\mathbf b)"
HOURS = {"X": [1, 2, 3, 4], "Y": [52, 53, 55, 56]}
DESIGN = {"X": [[1, 1], [1, 2], [1, 3]], "y": [2, 3, 5]}


def list_statements(answer):
    return [text(step.statement) for step in answer.steps if isinstance(step.statement, Node)]


def collect_prose(answer):
    return " ".join(
        f"{step.reason} {step.statement if isinstance(step.statement, str) else ''}" for step in answer.steps
    )


def test_simple_regression_is_derived_in_centred_form():
    line = minimize(LINE, over=["b_0", "b_1"])
    assert "∂S/∂b₁ = -2 Σ Xᵢ(Yᵢ - b₀ - b₁ Xᵢ) = 0" in list_statements(line)
    assert [text(step.statement) for step in line.steps if step.boxed] == [
        "β̂₁ = (Σ (Xᵢ - X̄)(Yᵢ - Ȳ))/(Σ (Xᵢ - X̄)^2)",
        "β̂₀ = Ȳ - β̂₁ X̄",
    ]
    assert "Σ (Xᵢ - X̄)^2 > 0" in collect_prose(line)
    assert "minimum" in collect_prose(line)


def test_estimates_match_the_lecture():
    assert minimize(LINE, over=["b_0", "b_1"]).at(HOURS).value == {"b_0": Fraction(101, 2), "b_1": Fraction(7, 5)}
    slope = minimize(r"\sum_{i=1}^n (Y_i - b X_i)^2", over="b")
    assert "Σ Xᵢ^2 > 0" in collect_prose(slope)
    assert slope.at({"X": [1, 2, 3], "Y": [2, 3, 5]}).value == {"b": Fraction(23, 14)}
    fit = minimize(MATRIX, over=r"\mathbf b").at(DESIGN)
    assert fit.value[r"\mathbf b"] == sp.Matrix(["1/3", "3/2"])
    assert {"[3, 6; 6, 14]", "[10; 23]", "(1/6)[14, -6; -6, 3]"} <= {
        line.split(" = ")[-1] for line in list_statements(fit)
    }


def test_matrix_form_merges_cross_terms_and_cites_derivative_rules():
    solution = minimize(MATRIX, over=r"\mathbf b")
    assert list_statements(solution)[1].endswith("= y′y - 2b′X′y + b′X′X b")
    assert "X′X β̂ = X′y" in list_statements(solution)
    assert "(A + A′) b" in list_statements(solution)[2]
    assert "X′X is invertible" in collect_prose(solution)


def test_the_value_is_a_sympy_formula_in_a_symbolic_n_without_the_unknowns():
    value = minimize(LINE, over=["b_0", "b_1"]).value["b_0"]
    assert {symbol.name for symbol in value.atoms(sp.Symbol)} == {"X", "Y", "i", "n"}
    data = {sp.IndexedBase(name)[row]: x for name, column in HOURS.items() for row, x in enumerate(column, 1)}
    assert value.subs(sp.Symbol("n"), 4).doit().subs(data) == sp.Rational(101, 2)


def test_a_sympy_objective_gives_the_same_estimates():
    a, b, i, n = sp.symbols("a b i n")
    x, y = sp.IndexedBase("X"), sp.IndexedBase("Y")
    estimates = minimize(sp.Sum((y[i] - a - b * x[i]) ** 2, (i, 1, n)), over=[a, b]).at(HOURS)
    assert estimates.value == {a: Fraction(101, 2), b: Fraction(7, 5)}


a, b, c, d = unknowns = sp.symbols("a b c d")

# Each objective in LaTeX, beside the same one in Python for an independent solver. Each row has x, z, y, w and t.
SCALAR_CASES = [
    (r"\sum (y_i - a)^2", "y", lambda r: (r.y - a) ** 2, 0),
    (r"\sum_i (y_i - 2 - a x_i)^2", "xy", lambda r: (r.y - 2 - a * r.x) ** 2, 0),
    (r"\frac{1}{2N}\sum_{j=1}^N (a + b x_j - y_j)^2", "xy", lambda r: (a + b * r.x - r.y) ** 2, 0),
    (r"\sum_{i=1}^n [y_i - (b + a x_i)]^2", "xy", lambda r: (r.y - b - a * r.x) ** 2, 0),
    (r"\sum (y_i - a - b x_i - c z_i)^2", "xzy", lambda r: (r.y - a - b * r.x - c * r.z) ** 2, 0),
    (r"\sum (y_i - a x_i - b z_i)^2", "xzy", lambda r: (r.y - a * r.x - b * r.z) ** 2, 0),
    (r"\sum (y_i - a x_i - b z_i - c w_i)^2", "xzyw", lambda r: (r.y - a * r.x - b * r.z - c * r.w) ** 2, 0),
    (r"\sum (y_i - a - b x_i - c x_i^2)^2", "xy", lambda r: (r.y - a - b * r.x - c * r.x**2) ** 2, 0),
    (r"\sum (y_i - z_i - a + b/w_i)^2", "zyw", lambda r: (r.y - r.z - a + b / r.w) ** 2, 0),
    (r"\sum w_i (y_i - a - b x_i)^2", "xyw", lambda r: r.w * (r.y - a - b * r.x) ** 2, 0),
    (r"\sum \left(\frac{y_i - a x_i}{w_i}\right)^2", "xyw", lambda r: ((r.y - a * r.x) / r.w) ** 2, 0),
    (r"\sum (y_i - a - b x_i)^2 + 3b^2", "xy", lambda r: (r.y - a - b * r.x) ** 2, 3 * b**2),
    (r"\sum (y_i - a - b x_i)^2 + a^2 + (b - 1)^2", "xy", lambda r: (r.y - a - b * r.x) ** 2, a**2 + (b - 1) ** 2),
    (r"\sum (y_i^2 - 2a x_i y_i + a^2 x_i^2)", "xy", lambda r: (r.y - a * r.x) ** 2, 0),
    (r"\sum (y_i - a)^2 + \sum (z_i - a - b x_i)^2", "xzy", lambda r: (r.y - a) ** 2 + (r.z - a - b * r.x) ** 2, 0),
    (r"\sum_{t=1}^T (y_t - a - b t)^2", "y", lambda r: (r.y - a - b * r.t) ** 2, 0),
]
small_rationals = st.fractions(-9, 9, max_denominator=4).map(sp.Rational)
rows = st.lists(
    st.tuples(small_rationals, small_rationals, small_rationals, st.integers(1, 5).map(sp.Integer)),
    min_size=4,
    max_size=6,
)


class Observation:
    def __init__(self, t, values):
        self.t, (self.x, self.z, self.y, self.w) = t, values


def solve_gradient(objective, over):
    gradient = [sp.expand(objective.diff(unknown)) for unknown in over]
    left, right = sp.linear_eq_to_matrix(gradient, over)
    assume(left.det() != 0)
    return list(left.LUsolve(right))


@pytest.mark.parametrize(
    ("objective", "letters", "summand", "penalty"), SCALAR_CASES, ids=[case[0] for case in SCALAR_CASES]
)
def test_scalar_formulas_agree_with_a_direct_solution(objective, letters, summand, penalty):
    over = [unknown for unknown in unknowns if summand(Observation(1, sp.symbols("x z y w"))).has(unknown)]
    solution = minimize(objective, over=over)

    @settings(max_examples=8)
    @given(rows)
    def assert_agreement(values):
        table = [Observation(t, row) for t, row in enumerate(values, 1)]
        expected = solve_gradient(sum(map(summand, table)) + penalty, over)
        estimates = solution.at({letter: [getattr(row, letter) for row in table] for letter in letters})
        assert list(estimates.value.values()) == expected
        assert estimates.steps[-1].boxed

    assert_agreement()


beta = sp.Matrix([a, b])
VECTOR_CASES = [
    ("(y - Xb)'(y - Xb)", lambda e, W: e.dot(e)),
    ("(Xb - y)^T W (Xb - y)", lambda e, W: e.dot(W * e)),
    (r"(y - Xb)^\top W^{-1} (y - Xb)", lambda e, W: e.dot(W.inv() * e)),
    (r"\frac{1}{2}\|y - Xb\|^2 + 3\|b\|^2", lambda e, W: e.dot(e) / 2 + 3 * beta.dot(beta)),
    ("y'y - 2y'Xb + b'X'Xb", lambda e, W: e.dot(e)),
    (r"\|y - 2\mathbf 1 - Xb\|^2", lambda e, W: sum((x - 2) ** 2 for x in e)),
]


@pytest.mark.parametrize(("objective", "direct"), VECTOR_CASES, ids=[case[0] for case in VECTOR_CASES])
def test_matrix_formulas_agree_with_a_direct_solution(objective, direct):
    solution = minimize(objective, over="b")

    @settings(max_examples=8)
    @given(rows)
    def assert_agreement(values):
        table = sp.Matrix(values)
        data = {"X": table[:, :2], "y": table[:, 2], "W": sp.diag(*table[:, 3])}
        expected = solve_gradient(direct(data["y"] - data["X"] * beta, data["W"]), [a, b])
        estimates = solution.at({name: value for name, value in data.items() if name in objective})
        assert list(estimates.value["b"]) == expected
        assert estimates.steps[-1].boxed

    assert_agreement()


def test_partitioned_regression_is_solved_in_matrices():
    blocks = minimize("(y - X_1 b_1 - X_2 b_2)'(y - X_1 b_1 - X_2 b_2)", over=["b_1", "b_2"])
    estimates = blocks.at({"X_1": [1, 1, 1], "X_2": [1, 2, 3], "y": [2, 3, 5]})
    assert [value[0] for value in estimates.value.values()] == [Fraction(1, 3), Fraction(3, 2)]
    mixed = minimize(r"\|y - a\mathbf 1 - Xb\|^2", over=["a", "b"]).at({"X": [1, 2, 3], "y": [2, 3, 5]})
    assert mixed.value == {"a": Fraction(1, 3), "b": sp.Matrix(["3/2"])}
    mean = minimize(r"(\mathbf y - b\mathbf 1)'(\mathbf y - b\mathbf 1)", over="b")
    assert mean.at({"y": [2, 3, 5]}).value == {"b": Fraction(10, 3)}


def test_a_transformed_regressor_stays_exact():
    solution = minimize(r"\sum (Y_i - a - b \log X_i)^2", over=["a", "b"])
    slope = solution.at({"X": [1, 2, 4], "Y": [1, 2, 3]}).value["b"]
    assert sp.simplify(slope - 1 / sp.log(2)) == 0


def test_constants_can_be_given_before_or_after_the_data():
    ridge = minimize(r"\sum (Y_i - b X_i)^2 + \lambda b^2", over="b")
    data = {"X": [1, 2, 3], "Y": [2, 3, 5]}
    assert ridge.at(data).value["b"] == 23 / (14 + sp.Symbol("lambda"))
    for estimates in (ridge.at(data).at({r"\lambda": 2}), ridge.at({"lambda": 2}).at(data)):
        assert estimates.value == {"b": Fraction(23, 16)}


def test_population_slope_is_covariance_over_variance():
    slope = minimize("E[(Y - a - bX)^2]", over=["a", "b"]).value["b"]
    assert str(slope) == "Cov(X, Y)/Var(X)"


@pytest.mark.parametrize(
    ("objective", "over"),
    [
        (r"\sum_{i=1}^4 (Y_i - a - b X_i)^2", ["a", "b"]),
        (r"\sum |Y_i - e - f X_i|^2", ["e", "f"]),
        (r"SSR(c, d) = \sum_{k=1}^m (Y_k - c - X_k d)(Y_k - c - X_k d)", ["c", "d"]),
        (r"\min_{a,b} \frac{1}{2\sigma^2} \sum [Y_i - (\hat a + \hat b X_i)]^2", [r"\hat a", r"\hat b"]),
    ],
)
def test_equivalent_notations_give_equal_estimates(objective, over):
    assert list(minimize(objective, over=over).at(HOURS).value.values()) == [Fraction(101, 2), Fraction(7, 5)]


@pytest.mark.parametrize(
    ("objective", "over", "message"),
    [
        (r"\sum |Y_i - b|", "b", "not quadratic"),
        (r"\sum (Y_i - b X_i)^4", "b", "not quadratic"),
        (r"\sum (Y_i - e^{b X_i})^2", "b", "not quadratic"),
        (r"\sum (Y_i - a b X_i)^2", ["a", "b"], "not quadratic"),
        (r"\sum (Y_i - b)^2 + 1/b", "b", "not quadratic"),
        (r"(b'b)(b'b)", "b", "not quadratic"),
        (r"\sum (Y_i - b X_i)", "b", "no unique minimum"),
        (r"-\sum (Y_i - b X_i)^2", "b", "no unique minimum"),
        (r"-\sum (Y_i - b(X_i - \bar X))^2", "b", "no unique minimum"),
        (r"\sum (Y_i - a - b)^2", ["a", "b"], "no unique minimum"),
        (r"a^2 + 4ab + b^2", ["a", "b"], "no unique minimum"),
        (r"-(y - Xb)'(y - Xb)", "b", "no unique minimum"),
        (r"c'b", "b", "no unique minimum"),
        (r"(y - Xb)(y - Xb)'", "b", "one number"),
        (LINE, ["b_0", "c"], "c does not occur"),
        (LINE, ["b_0", "b_0"], "twice"),
        (LINE, [], "must name the unknowns"),
        (r"\sum_{i=2}^n (Y_i - b)^2", "b", "must start at 1"),
        (r"\sum_i \sum_j (Y_{ij} - b)^2", "b", "double sum"),
        (r"\sum (Y - bX)^2", "b", "has an index"),
        (r"\sum_t (Y_t - b Y_{t-1})^2", "b", "shifted"),
        (r"\sum (Y_i - b", "b", r"\^"),
    ],
)
def test_invalid_objective_is_rejected_with_the_cause(objective, over, message):
    with pytest.raises(WorkingsError, match=message):
        minimize(objective, over=over)


@pytest.mark.parametrize(
    ("objective", "over", "data", "message"),
    [
        (LINE, ["b_0", "b_1"], {"X": [2, 2, 2], "Y": [1, 2, 3]}, "constant"),
        (LINE, ["b_0", "b_1"], {"X": [1, 2, 3], "Y": [1, 2]}, "lengths differ"),
        (LINE, ["b_0", "b_1"], {"X": [1, float("nan")], "Y": [1, 2]}, "NaN"),
        (LINE, ["b_0", "b_1"], {"X": [1, 2]}, "no data for Y"),
        (LINE, ["b_0", "b_1"], {"X": [], "Y": []}, "no values"),
        (LINE, ["b_0", "b_1"], {"X": 1, "Y": [1]}, "takes a list"),
        (LINE, ["b_0", "b_1"], {**HOURS, "n": 3}, "the data make it 4"),
        (LINE, ["b_0", "b_1"], {**HOURS, "Z": [1]}, "names nothing"),
        (r"\sum w_i (Y_i - b)^2", "b", {"Y": [1, 2], "w": [3, -1]}, "wᵢ > 0, which fails for observation 2"),
        (r"\sum (Y_i - b\log X_i)^2", "b", {"Y": [1, 2], "X": [0, 2]}, "not defined for observation 1"),
        (r"\sum (Y_i - b)^2 + c b^2", "b", {"Y": [1, 2], "c": -5}, "needs"),
        (MATRIX, "b", {"X": [[1, 2], [2, 4], [3, 6]], "y": [1, 2, 3]}, "singular"),
        (MATRIX, "b", {"X": [[1, 2], [2, 5]], "y": [1, 2, 3]}, "shapes do not fit"),
        (MATRIX, "b", {"X": [[1, 2], [2]], "y": [1, 2]}, "Row 2"),
        ("(y-Xb)'W(y-Xb)", "b", {"X": [1, 2], "y": [1, 2], "W": [[1, 1], [0, 1]]}, "not symmetric"),
        ("(y-Xb)'W(y-Xb)", "b", {"X": [1, 2], "y": [1, 2], "W": [[-1, 0], [0, 1]]}, "negative eigenvalue"),
    ],
)
def test_data_that_violate_a_precondition_are_rejected(objective, over, data, message):
    with pytest.raises(WorkingsError, match=message):
        minimize(objective, over=over).at(data)


def test_data_that_violate_an_assumption_are_rejected():
    solution = minimize(r"\sum (Y_i - b X_i)^2", over="b", assume=["X_i > 0"])
    with pytest.raises(WorkingsError, match="You assumed"):
        solution.at({"X": [1, -1], "Y": [1, 2]})


def test_a_supplied_inverse_is_verified():
    solution = minimize(MATRIX, over="b")
    assert "given" in collect_prose(solution.at(DESIGN, using=[[["7/3", -1], [-1, "1/2"]]]))
    with pytest.raises(WorkingsError, match="not the inverse"):
        solution.at(DESIGN, using=[[[14, -6], [-6, 3]]])


def test_incorrect_derivative_fails_verification(monkeypatch):
    monkeypatch.setattr(
        scalar_form, "differentiate_objective", lambda *args: -chain_rule.differentiate_objective(*args)
    )
    with pytest.raises(NotProvedError):
        minimize(LINE, over=["b_0", "b_1"])


def test_residual_identities_are_derived():
    line = minimize(LINE, over=["b_0", "b_1"])
    assert list_statements(line.residuals())[-1] == "Σ ûᵢ = 0,   Σ Xᵢ ûᵢ = 0"
    assert list_statements(line.decomposition())[-1] == "SST = SSE + SSR"
    assert "SST := Σ Yᵢ^2" in " ".join(list_statements(minimize(r"\sum (Y_i - bX_i)^2", over="b").decomposition()))
    assert minimize(r"\sum w_i(Y_i - a - bX_i)^2", over=["a", "b"]).decomposition().value == line.decomposition().value
    with pytest.raises(WorkingsError, match="without a penalty"):
        minimize(r"\sum (Y_i - bX_i)^2 + b^2", over="b").residuals()
