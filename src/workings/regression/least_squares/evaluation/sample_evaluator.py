"""Exact evaluation of a formula in sums on data."""

from collections.abc import Mapping
from dataclasses import replace

import sympy as sp

from workings.errors import WorkingsError
from workings.exact.columns import RationalColumn
from workings.inputs.numbers import number
from workings.notation.text import text
from workings.regression.least_squares.arguments import find_sums, is_observed
from workings.regression.least_squares.evaluation.rows import (
    ObservedValues,
    evaluate_by_rows,
    expand_fraction,
    parse_observations,
    sum_observations,
)
from workings.regression.least_squares.sympy_export import get_mean_name
from workings.syntax import EllipsisNode, Name, Node, Sum, ast_to_sympy, find_names


class SampleEvaluator:
    """An evaluator that holds the values of observed names (X_i) and constants. Other names remain symbols."""

    def __init__(self, formula: Node, inputs: Mapping[Name, object]) -> None:
        """The sums in `formula` determine which names of `inputs` are observed, and the size of each sample."""
        self.input_names = list(inputs)
        self.columns: dict[Name, ObservedValues] = {}
        self.means: dict[Name, tuple[Name, Sum]] = {}
        self.values: dict[Node, sp.Expr] = {}
        summations = find_sums(formula)
        for summation in summations:
            names = [
                name
                for name in find_names(summation.body)
                if is_observed(name, summation.index) and name != summation.index
            ]
            for name in names:
                if name not in inputs:
                    raise WorkingsError(f"There are no data for {text(name)}. Give .at a list for it.")
                self.add_column(name, self.columns.get(name) or parse_observations(inputs[name], text(name)), summation)
            self._record_size(summation, names)
        for name in inputs.keys() - self.columns.keys():
            value = number(inputs[name], text(name))
            if self.values.setdefault(name, value) != value:
                raise WorkingsError(f"{text(name)} is given as {value}, but the data make it {self.values[name]}.")

    def add_column(self, name: Name, values: ObservedValues, summation: Sum) -> None:
        self.columns[name] = values
        self.means[get_mean_name(name, summation)] = name, summation

    def get_observed_name(self, name: Name) -> Name:
        """Return the observed name whose mean is `name`, or else `name`."""
        return self.means[name][0] if name in self.means else name

    def group_by_sample(self) -> dict[Sum, list[Name]]:
        """Map a sum over each sample to the observed names of that sample."""
        groups: dict[Sum, list[Name]] = {}
        order = {name: index for index, name in enumerate(self.input_names)}
        for name, summation in sorted(self.means.values(), key=lambda pair: order.get(pair[0], len(order))):
            groups.setdefault(replace(summation, body=EllipsisNode()), []).append(name)
        return groups

    def find_summation(self, node: Node) -> Sum | None:
        """Return a sum over the sample whose observations occur in `node` outside sums, or None."""
        outside_sums = node.substitute_nodes(dict.fromkeys(find_sums(node), EllipsisNode()))
        return next((summation for name, summation in self.means.values() if name in outside_sums.walk_tree()), None)

    def evaluate_node(self, node: Node) -> sp.Expr:
        return expand_fraction(ast_to_sympy(node, self._evaluate_special_node))

    def evaluate_rows(self, node: Node, summation: Sum) -> ObservedValues:
        """Evaluate `node` at each index of `summation`."""
        if not (length := self.evaluate_node(summation.upper or summation)).is_Integer or length < 1:
            raise WorkingsError(f"The sum {text(summation)} needs its number of terms. Give .at an integer for it.")
        columns = {name.symbol: self.columns[name] for name in find_names(node) if name in self.columns}
        formula = ast_to_sympy(node, self._evaluate_special_node)
        if summation.index and (formula.has(summation.index.symbol) or not columns):
            columns[summation.index.symbol] = RationalColumn.from_rationals(range(1, length + 1))
        values = evaluate_by_rows(formula, columns)
        for row, value in enumerate(() if isinstance(values, RationalColumn) else values, 1):
            if not value.is_Rational and (value.has(sp.nan, sp.zoo) or value.is_extended_real is False):
                raise WorkingsError(f"{text(node)} is not defined for observation {row}. Correct or remove that row.")
        return values

    def _evaluate_special_node(self, node: Node) -> sp.Expr | None:
        if node not in self.values and isinstance(node, Sum):
            self.values[node] = sum_observations(self.evaluate_rows(node.body, node))
        elif node not in self.values and isinstance(node, Name) and node in self.means:
            name, summation = self.means[node]
            self.values[node] = self.evaluate_node(replace(summation, body=name)) / len(self.columns[name])
        return self.values.get(node)

    def _record_size(self, summation: Sum, names: list[Name]) -> None:
        for name in names:
            length = sp.Integer(len(self.columns[name]))
            size = (
                self.values.setdefault(summation.upper, length)
                if isinstance(summation.upper, Name)
                else self.evaluate_node(summation.upper or summation)
            )
            if size != length:
                reference = f"{text(names[0])} has" if name != names[0] else f"{text(summation)} runs over"
                raise WorkingsError(
                    f"The lengths differ: {reference} {size} values, and {text(name)} has {length}. "
                    "Give one of each for every observation."
                )
