"""A check of a printed identity in 256-bit ball arithmetic, for forms that the algebra has no rule for."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import sympy as sp
from flint import arb, ctx

from workings.exact.balls import PRECISION_LOCK
from workings.likelihood.model.problem import LikelihoodProblem
from workings.likelihood.model.support import generate_trial_points, make_grid
from workings.likelihood.model.trial_points import ColumnEvaluator, Point
from workings.syntax import Call, Chain, Derivative, Indicator, Name, Node, Product, Sum, ast_to_sympy

VERIFICATION_PRECISION_BITS = 256
MIN_AGREEING_BITS = 150
REQUIRED_TRIAL_COUNT = 3
MAX_VERIFICATION_SAMPLE_COUNT = 12
# A sample takes the nodes at these shares of the way through the grid on the support.
_SHARES = (0.5, 0.42, 0.56, 0.47, 0.61, 0.02, 0.99, 0.01)


def holds_on_trial_samples(problem: LikelihoodProblem, statement: Chain, definitions: list[Chain]) -> bool:
    """Whether the sides of `statement` agree on enough samples of different sizes, and differ on none."""
    agreement_count = 0
    with PRECISION_LOCK, ctx.workprec(VERIFICATION_PRECISION_BITS):
        for point, rows in itertools.islice(_generate_samples(problem), MAX_VERIFICATION_SAMPLE_COUNT):
            interpreter = _SampleInterpreter(problem, definitions, rows)
            values = [interpreter.evaluate_node(side, point) for side in statement.sides]
            if all(value.is_finite() and value.rad() < abs(value).max(1) * 2.0**-MIN_AGREEING_BITS for value in values):
                if not all(left.overlaps(right) for left, right in itertools.pairwise(values)):
                    return False
                if (agreement_count := agreement_count + 1) == REQUIRED_TRIAL_COUNT:
                    return True
    return False


def _generate_samples(problem: LikelihoodProblem) -> Iterator[tuple[Point, list[dict[sp.Symbol, sp.Expr]]]]:
    density, support = problem.density, problem.support
    trial_points = list(itertools.islice(generate_trial_points(density, support.conditions, problem.ranges), 40))
    for trial_index, point in enumerate(itertools.cycle(trial_points)):
        nodes = [_round_to_rational(node) for node, _ in make_grid(density, support.conditions, point)]
        shares = _SHARES[: len(_SHARES) if support.is_discrete else 5]
        rows = []
        for row_index in range(3 + trial_index % 5) if nodes else ():
            regressors = trial_points[(row_index * 7 + trial_index) % len(trial_points)]
            node = nodes[int(shares[(row_index + trial_index) % len(shares)] * len(nodes))]
            rows.append({problem.variable: node} | {r: _round_to_rational(regressors[r]) for r in density.regressors})
        yield point, rows


def _round_to_rational(value: arb) -> sp.Rational:
    return sp.Rational(f"{float(value):.4g}")


class _SampleInterpreter:
    """The value of a formula of the working on one sample, as a SymPy expression in the parameters."""

    def __init__(
        self, problem: LikelihoodProblem, definitions: list[Chain], rows: list[dict[sp.Symbol, sp.Expr]]
    ) -> None:
        self.problem, self.rows = problem, rows
        self.definitions = {chain.sides[0]: chain.sides[1] for chain in reversed(definitions)}
        statistics, density = problem.statistics, problem.density
        observed = sorted(row[problem.variable] for row in rows) or [sp.nan]
        known = {statistics.n: sp.Integer(len(rows)), statistics.minimum: observed[0], statistics.maximum: observed[-1]}
        known |= {mean: sp.Add(*(row[x] for row in rows)) / len(observed) for x, mean in statistics.means.items()}
        known |= {statistics.median: observed[len(observed) // 2]} | {symbol: symbol for symbol in density.constants}
        self.names: dict[Node, sp.Expr] = {Name.from_symbol(symbol): value for symbol, value in known.items()}
        self.powers = {node: name for name, node in density.power_nodes.items()}

    def evaluate_node(self, node: Node, point: Point) -> arb:
        """An estimator that has no definition takes the trial value of its parameter."""
        value = self._translate_node(node, {})
        for _ in self.problem.unknowns:
            value = value.xreplace(self._translate_estimators(value))
        hats = self.problem.statistics.estimator_symbols
        if value.has(sp.zoo, sp.nan, sp.I):
            return arb.nan()
        return ColumnEvaluator(point | {hats[p]: point[p] for p in hats}).evaluate_column(value, 1)[0]

    def _translate_estimators(self, value: sp.Expr) -> dict[sp.Symbol, sp.Expr]:
        nodes = self.problem.density.power_nodes
        names = {
            hat: Name.from_symbol(hat).substitute_nodes(nodes)
            for hat in self.problem.statistics.estimator_symbols.values()
            if value.has(hat)
        }
        return {
            hat: self._translate_node(self.definitions[name], {})
            for hat, name in names.items()
            if name in self.definitions
        }

    def _translate_node(self, node: Node, row: dict[Node, sp.Expr]) -> sp.Expr:
        return ast_to_sympy(node, lambda subnode: self._interpret_node(subnode, row))

    def _interpret_node(self, node: Node, row: dict[Node, sp.Expr]) -> sp.Expr | None:
        match node:
            case Sum(body) | Product(body):
                index = self.problem.statistics.index.name
                rows: Iterator[dict[Node, sp.Expr]]
                rows = (
                    {Name.from_symbol(symbol).with_subscripts(index): value for symbol, value in sample_row.items()}
                    for sample_row in self.rows
                )
                return (sp.Add if isinstance(node, Sum) else sp.Mul)(
                    *(self._translate_node(body, sample_row) for sample_row in rows)
                )
            case Indicator():
                cases, x = self.problem.density.cases, self.problem.variable
                indexed = Name.from_symbol(x).with_subscripts(self.problem.statistics.index.name)
                case = next(
                    s for s in cases if cases[s].event.substitute_nodes({Name.from_symbol(x): indexed}) == node.event
                )
                return sp.Integer(self.problem.density.is_in_case(case, {x: row[indexed]}))
            case Derivative(body, variables):
                pairs = self.definitions.items()
                calls = (value for key, value in pairs if isinstance(key, Call) and key.function == body)
                symbols = [self._translate_node(self.powers.get(variable, variable), row) for variable in variables]
                return self._translate_node(next(calls, body), row).diff(*symbols)
            case Name() if node in row or node in self.names:
                return (self.names | row)[node]
            case Name() if (value := self._get_parameter(node)) is not None:
                return value
            case _ if node in self.definitions and node not in self.powers:
                return self._translate_node(self.definitions[node], row)
        return None

    def _get_parameter(self, name: Name) -> sp.Expr | None:
        hats = self.problem.statistics.estimator_symbols
        for symbol in (*hats, *hats.values()):
            if Name.from_symbol(symbol) == name:
                return symbol
        for symbol, power in self.problem.density.powers.items():
            if Name.from_symbol(power.base) == replace(name, accent=""):
                return (hats[symbol] if name.accent else symbol) ** (1 / power.exp)
        return None
