"""Conversion of the expressions of one problem to AST nodes."""

import sympy as sp

from workings.likelihood.model.problem import LikelihoodProblem
from workings.likelihood.model.ranges import is_inequality, write_range
from workings.likelihood.solver.stages import SolverStage
from workings.probability.model.conditions import use_conditions
from workings.syntax import (
    Apply,
    Call,
    Chain,
    Derivative,
    Indicator,
    Mul,
    Name,
    Node,
    Number,
    Power,
    Product,
    QualifiedStatement,
    Sum,
    equation,
    make_relation,
    sympy_to_ast,
)


class LikelihoodNotation:
    def __init__(self, problem: LikelihoodProblem) -> None:
        self.problem, self.statistics = problem, problem.statistics
        events = (Indicator(self.index_names(case.event)) for case in problem.density.cases.values())
        n = Name.from_symbol(self.statistics.n)
        self.counts = {
            n.with_subscripts(index): self.write_over_sample(Sum, event) for index, event in enumerate(events, 1)
        }
        parameters = tuple(map(self.write_unindexed, problem.unknowns))
        self.likelihood = Call(Name(self.statistics.pick_unused_name("L", "Lik")), parameters)
        self.log_likelihood = Call(Name(self.statistics.pick_unused_name("ell", "l")), parameters)

    def __call__(self, value: sp.Expr, hats: bool = False) -> Node:
        """Write a formula in the sample. With `hats`, its parameters are written as their estimators."""
        statistics, cases = self.statistics, self.problem.density.cases
        indexed = statistics.to_indexed(
            statistics.substitute_values(value, statistics.estimator_symbols) if hats else value
        )
        indicators: dict[Node, Node] = {
            self.index_names(Name.from_symbol(symbol)): Indicator(self.index_names(case.event))
            for symbol, case in cases.items()
        }
        node = self.write_unindexed(_merge_square_roots(indexed)).substitute_nodes(indicators)
        return node.substitute_nodes({count: name for name, count in self.counts.items()})

    def write_score(self, value: sp.Expr, parameter: sp.Symbol, hats: bool = False) -> Node:
        """Write a derivative in `parameter`. A polygamma is written as a derivative of log Γ."""

        def rewrite_polygamma(node: Node) -> Node:
            if isinstance(node, Apply) and node.function == "polygamma":
                return Derivative(Apply("log", (Apply("Gamma", node.arguments[1:]),)), (self(parameter, hats),))
            return node.map_children(rewrite_polygamma)

        slopes = {
            operand: operand / operand.args[1].diff(parameter)
            for operand in value.atoms(sp.polygamma)
            if operand.has(parameter)
        }
        return rewrite_polygamma(self(value.xreplace(slopes), hats))

    def write_unsolved_equation(self, stage: SolverStage) -> Chain:
        return make_relation(self.write_score(stage.equation, stage.parameter, hats=True), "=", sympy_to_ast(0))

    def index_names(self, formula: Node) -> Node:
        """`formula` with the observation index on each observed name."""
        names = map(Name.from_symbol, self.problem.density.observed)
        return formula.substitute_nodes({name: name.with_subscripts(self.statistics.index.name) for name in names})

    def write_estimator(self, parameter: sp.Symbol, is_clipped: bool = False) -> Node:
        """θ̂, or θ̃ for an estimator that is held to a range, since θ̂ is then the root of the score."""
        tilde = Name.from_symbol(parameter).with_accent("tilde").substitute_nodes(self.problem.density.power_nodes)
        return tilde if is_clipped else self(parameter, hats=True)

    def write_unindexed(self, value: sp.Basic) -> Node:
        """A formula in one observation, without its index."""
        return self._normalize_node(sympy_to_ast(value).substitute_nodes(self.problem.density.power_nodes))

    def _normalize_node(self, node: Node) -> Node:
        """Rewrite (σ²)² as σ⁴, and λn as nλ."""
        match node := node.map_children(self._normalize_node):
            case Power(Power(base, Number(inner)), Number(outer)) if inner.is_Integer and outer.is_Integer:
                return Power(base, Number(inner * outer))
            case Mul(factors):
                n = Name.from_symbol(self.statistics.n)
                return Mul(tuple(sorted(factors, key=lambda operand: (not isinstance(operand, Number), operand != n))))
        return node

    def write_model(self) -> Node:
        x, density = self.problem.variable, self.problem.density
        name = Name(self.statistics.pick_unused_name("f", "g", "h"))
        statement = equation(Call(name, (Name.from_symbol(x),), self.likelihood.arguments), density.formula)
        support = self.write_symbol_range(x, self.problem.support.conditions)
        return QualifiedStatement(statement, tuple(support)) if support else statement

    def write_symbol_range(self, symbol: sp.Symbol, conditions: list[sp.Basic]) -> list[Node]:
        with use_conditions([]):
            return write_range(symbol, conditions, self.write_unindexed)

    def write_ranges(self) -> list[Node]:
        """The ranges of the parameters and the constants."""
        problem = self.problem
        squares = [factor**2 for factor in problem.nonzero_factors]
        conditions = [c for c in problem.ranges if is_inequality(c) and c.gts not in squares]
        nonzero = [
            make_relation(self.write_unindexed(factor), "≠", sympy_to_ast(0)) for factor in problem.nonzero_factors
        ]
        integers = [
            make_relation(self.write_unindexed(parameter), "∈", Name("Integers"))
            for parameter in problem.integer_parameters
        ]
        return [*self.write_conditions(conditions), *nonzero, *integers]

    def write_conditions(self, inequalities: list[sp.Basic]) -> list[Node]:
        """The inequalities, each under the last parameter or constant that it mentions."""
        nodes: list[Node] = []
        for symbol in reversed([*self.problem.density.constants, *self.problem.unknowns]):
            nodes[:0] = self.write_symbol_range(
                symbol, [condition for condition in inequalities if condition.has(symbol)]
            )
            inequalities = [condition for condition in inequalities if not condition.has(symbol)]
        return nodes

    def write_inequality(self, inequality: sp.Basic) -> Node:
        """An inequality between a statistic and the parameters, with the parameters on the left."""
        return self.write_unindexed(inequality if inequality.lhs.has(*self.problem.unknowns) else inequality.reversed)

    def write_over_sample(self, kind: type[Sum] | type[Product], body: Node) -> Node:
        return kind(body, Name.from_symbol(self.statistics.index), sympy_to_ast(1), Name.from_symbol(self.statistics.n))

    def write_extreme(self, statistic: sp.Symbol) -> Node:
        function = "minimum" if statistic == self.statistics.minimum else "maximum"
        return Apply(function, (self(self.problem.variable), Name.from_symbol(self.statistics.index)))

    def write_derivative(self, *parameters: sp.Symbol) -> Node:
        is_partial = len(self.problem.unknowns) > 1
        return Derivative(self.log_likelihood.function, tuple(map(self.write_unindexed, parameters)), is_partial)


def _merge_square_roots(value: sp.Expr) -> sp.Expr:
    """√(S/(2n)), which SymPy holds as √2 √(S/n)/2."""

    def is_root(factor: sp.Expr) -> bool:
        return bool(factor.is_Pow and abs(factor.exp) == sp.S.Half)

    if not value.is_Mul or value.could_extract_minus_sign():
        return value
    factors = [factor for factor in value.args if factor.free_symbols]
    return sp.Pow(value**2, sp.S.Half, evaluate=False) if factors and all(map(is_root, factors)) else value
