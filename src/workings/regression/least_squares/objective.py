"""The problem that `minimize` solves: an objective with its unknowns, constraints and assumptions."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import sympy as sp

from workings.algebra.semantics.calls import find_function_names
from workings.algebra.semantics.samples import get_sample_stem
from workings.algebra.semantics.symbol_table import Declarations, SymbolTable
from workings.errors import WorkingsError
from workings.inputs.numbers import numeral
from workings.notation.text import text
from workings.regression.least_squares.arguments import find_sums, has_any_name, is_observed
from workings.regression.least_squares.shapes import has_scalar_shape, infer_shapes, make_matrix_symbols
from workings.regression.least_squares.sympy_export import get_mean_name
from workings.syntax import (
    Apply,
    Brackets,
    Call,
    Chain,
    EllipsisNode,
    Link,
    Moment,
    Name,
    Neg,
    Node,
    Number,
    Power,
    StatementList,
    equation,
    find_names,
    find_nodes,
    make_relation,
    sympy_to_ast,
)
from workings.syntax.names import GREEK_LETTERS


@dataclass(frozen=True)
class QuadraticObjective:
    """The function `name`(unknowns) = `formula`. `keys` maps each item of `over` to its unknown.

    `constraints` are the relations that contain an unknown, and `assumptions` are the others. A restated objective has
    the original as its `source`, and keeps its shapes and the names of its estimates.
    """

    name: Name
    formula: Node
    keys: dict[object, Name]
    assumptions: tuple[Chain, ...] = ()
    constraints: tuple[Chain, ...] = ()
    source: QuadraticObjective | None = None
    estimate_names: dict[Name, Name] | None = None

    @property
    def original(self) -> QuadraticObjective:
        return self.source or self

    @property
    def problem(self) -> StatementList:
        return StatementList((self.formula, *self.constraints, *self.assumptions))

    @cached_property
    def used_names(self) -> list[Name]:
        return [self.original.name, self.name, *find_names(self.original.problem)]

    @cached_property
    def indices(self) -> list[Name]:
        return list(dict.fromkeys(summation.index for summation in find_sums(self.original.problem) if summation.index))

    @cached_property
    def sample_sizes(self) -> list[Name]:
        return find_names(*(summation.upper for summation in find_sums(self.original.problem) if summation.upper))

    @property
    def unknowns(self) -> tuple[Name, ...]:
        return tuple(self.keys.values())

    @property
    def definition(self) -> Chain:
        return equation(Call(self.name, self.unknowns), self.formula)

    @cached_property
    def coefficients(self) -> StatementList:
        """The names that multiply a bracket although their letter suggests a function, as in Σ fᵢ(xᵢ - m)².

        The algebra parses them as factors if it is also given them without a bracket.
        """
        problem = self.original.problem
        functions = find_function_names(problem.items)
        names = [
            name
            for name in find_names(problem)
            if find_function_names([name * Brackets((EllipsisNode(),))])
            and (name not in functions or self.is_observed(name) or name.letter == "p")
        ]
        means = [
            get_mean_name(name, summation)
            for summation in find_sums(problem)
            for name in names
            if is_observed(name, summation.index)
        ]
        return StatementList((*names, *means))

    @cached_property
    def declarations(self) -> dict[str, list[Name]]:
        """The names under a moment that are random, and those that are fixed.

        Besides the conventional letters, a word such as `inc` is random, and so is a name whose moment is assumed.
        An unknown is fixed.
        """
        if self.source:
            return self.source.declarations
        moments = find_nodes(Moment, self.problem)
        names = [name for name in find_names(*moments) if name not in self.unknowns]
        arguments = [argument for moment in find_nodes(Moment, *self.assumptions) for argument in moment.arguments]
        unknowns = [
            name for name in self.unknowns if moments and get_sample_stem(name) not in map(get_sample_stem, names)
        ]
        word_names = [name for name in names if name.letter[1:] and name.letter not in GREEK_LETTERS]
        return {
            "random": [name for name in names if name in (*arguments, *word_names) or self.vocabulary.is_random(name)],
            "fixed": [*unknowns, *(self.estimates[name] for name in unknowns)],
        }

    @cached_property
    def vocabulary(self) -> SymbolTable:
        return self.source.vocabulary if self.source else infer_shapes(self.formula, self.problem.items[1:])

    @cached_property
    def matrices(self) -> dict[Name, sp.Basic]:
        return make_matrix_symbols(self.vocabulary, self.original.problem)

    @property
    def is_over_vectors(self) -> bool:
        return not self.matrices.keys().isdisjoint(self.unknowns)

    @cached_property
    def estimates(self) -> dict[Name, Name]:
        """The name of each unknown's minimizer: β̂₁ for b₁ as in the lecture, and otherwise â for a."""
        if self.source or self.estimate_names:
            return {b: (self.estimate_names or self.original.estimates)[b] for b in self.unknowns}
        is_bounded = any(constraint.links[0].relation in "≤≥" for constraint in self.constraints)
        # A population minimizer is not an estimate. Under bounds, the hat denotes the unconstrained minimizer.
        return self._decorate_unknowns(is_starred=is_bounded or bool(find_nodes(Moment, self.formula)))

    def _decorate_unknowns(self, is_starred: bool) -> dict[Name, Name]:
        choices: list[dict[str, Any]] = [{"accent": "hat"}, {"mark": "*"}]
        if all(unknown.letter == "b" for unknown in self.unknowns):
            choices.insert(0, {"letter": "beta", "accent": "hat"})
        for decoration in choices[-1:] if is_starred else choices:
            keeps_hat = not (is_starred and self.constraints)
            estimates = {b: b if b.accent == "hat" and keeps_hat else replace(b, **decoration) for b in self.unknowns}
            if all(estimate == b or estimate not in self.used_names for b, estimate in estimates.items()):
                break
        return estimates

    def name_unconstrained_estimates(self) -> dict[Name, Name]:
        """Return β̂ beside b*, β̃ beside β̂, and the subscript "min" in a population."""
        if find_nodes(Moment, self.original.formula):
            # The algebra takes an accented name in an expectation for a random variable.
            return {b: estimate.with_subscripts("min") for b, estimate in self.estimates.items()}
        names = self._decorate_unknowns(is_starred=False)
        if set(names.values()).isdisjoint(self.estimates.values()) and self.estimates[self.unknowns[0]].mark:
            return names
        names = {b: replace(estimate, accent="tilde", mark="") for b, estimate in self.estimates.items()}
        return {b: name.with_subscripts("u") if name in self.used_names else name for b, name in names.items()}

    def is_observed(self, name: Name) -> bool:
        return any(is_observed(name, index) for index in self.indices)

    def is_random(self, name: Name) -> bool:
        """Return whether `name` is a random variable under a moment."""
        return name in self.declarations["random"]

    def find_positive_nodes(self) -> list[Node]:
        """Return the sample sizes, and each formula that an assumption states to be greater than 0."""
        summations = find_sums(self.original.formula)
        nodes: list[Node] = [summation.upper for summation in summations if summation.upper]
        if summations or self.matrices:
            nodes.append(Name("n"))
        for assumption in self.assumptions:
            match assumption:
                case Chain(node, (Link(">", Number(0)),)) | Chain(Number(0), (Link("<", node),)):
                    nodes.append(node)
        return nodes

    def find_signed_scales(self) -> list[Name]:
        """Return the names such as σ, s and λ that the algebra takes as positive, where that can change the solution.

        It can under an absolute value, a root or a logarithm, and in an equation such as s² = 4.
        """
        nodes = list(self.problem.walk_tree())
        operands: list[Node] = [node for node in nodes if isinstance(node, Apply) and node.function != "norm"]
        operands += [node.base for node in nodes if isinstance(node, Power) and not _is_integer(node.exponent)]
        squares = [node for node in nodes if isinstance(node, Power) and node.exponent == sympy_to_ast(2)]
        even: dict[Node, Node] = {square: EllipsisNode() for square in squares if isinstance(square.base, Name)}
        odd_names = find_names(StatementList((self.formula, *self.constraints)).substitute_nodes(even))
        equations = [relation for relation in self.assumptions if relation.links[0].relation == "="]
        excluded = (*self.original.unknowns, *self.indices, *self.sample_sizes, *self.matrices)
        return [
            name
            for name in dict.fromkeys([*find_names(*operands), *(x for x in find_names(*equations) if x in odd_names)])
            if name not in excluded
            and SymbolTable([name], Declarations()).get_kind(name).positive
            and make_relation(name, ">", sympy_to_ast(0)) not in self.assumptions
        ]

    def find_sample_counts(self) -> dict[Name, Node]:
        """Map each sample size to the number that an assumption gives it."""
        return {
            size: relation.last
            for size in self.sample_sizes
            for relation in self.assumptions
            if relation == equation(size, relation.last) and isinstance(relation.last, Number)
        }

    def find_observations(self, node: Node) -> list[Name]:
        """Return the observed names that occur in `node` outside its sums."""
        return list(
            filter(self.is_observed, find_names(node.substitute_nodes(dict.fromkeys(find_sums(node), EllipsisNode()))))
        )

    def is_scalar(self, node: Node) -> bool:
        return not has_any_name(node, self.matrices) or has_scalar_shape(self.vocabulary, node)

    def with_formula(self, formula: Node, **changes: Any) -> QuadraticObjective:
        return replace(self, formula=formula, source=self.original, **changes)

    def with_constants(self, values: Mapping[Name, object]) -> QuadraticObjective:
        """Return this objective with an assumption for each constant in `values`."""
        equations = (make_relation(name, "=", numeral(value, text(name))) for name, value in values.items())
        return replace(self, assumptions=tuple(dict.fromkeys((*equations, *self.assumptions))))


def _is_integer(node: Node) -> bool:
    return _is_integer(node.body) if isinstance(node, Neg) else isinstance(node, Number) and node.value % 1 == 0


def make_not_quadratic_error(objective: QuadraticObjective) -> WorkingsError:
    unknowns = ", ".join(map(text, objective.unknowns))
    return WorkingsError(
        f"The objective is not quadratic in {unknowns}, so its first-order conditions are not linear. "
        "minimize takes sums of squares of terms that are linear in the unknowns; for a likelihood, use mle."
    )


def make_no_minimum_error(reason: str) -> WorkingsError:
    return WorkingsError(f"The objective has no unique minimum: {reason}. Check its signs and squares.")


def make_violation_error(constraint: Chain) -> WorkingsError:
    """Return the error for a minimizer that violates `constraint`, whose operator is <, > or ≠."""
    return WorkingsError(
        f"The minimum is not attained: the objective is lowest at a point that {text(constraint)} excludes. "
        "Allow equality in that constraint, or remove it."
    )
