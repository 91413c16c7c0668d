"""Sign inference from the assumptions about constants and data."""

from dataclasses import replace
from itertools import combinations

import sympy as sp

from workings.errors import WorkingsError
from workings.exact.balls import compute_sign
from workings.notation.text import text
from workings.regression.least_squares.arguments import find_sums, has_any_name, is_observed
from workings.regression.least_squares.feasibility import is_feasible, split_monomials
from workings.regression.least_squares.objective import QuadraticObjective
from workings.regression.least_squares.polynomials import expand_formula
from workings.regression.least_squares.quadratic_program import compute_determinant
from workings.regression.least_squares.relations import ALLOWED_SIGNS, get_operator, subtract_sides
from workings.regression.least_squares.scalar_converter import ScalarConverter
from workings.syntax import Apply, Cases, Moment, Name, Node, StatementList, Sum, find_names, find_nodes, sympy_to_ast

# Second moments are tested for consistency among this many variables at a time, and this many in all.
MAX_GRAM_MINOR_ORDER = 4
MAX_GRAM_VARIABLE_COUNT = 6


class ObjectiveAssumptions:
    """The assumptions of an objective. The algebra applies the equations in `facts`; the others bound signs.

    The constructor raises WorkingsError if linear reasoning shows the assumptions to be inconsistent.
    """

    def __init__(self, objective: QuadraticObjective) -> None:
        self.objective = objective
        self.converter = ScalarConverter(
            objective.find_positive_nodes(), [*objective.unknowns, *objective.estimates.values()]
        )
        self.facts = [
            relation
            for relation in objective.assumptions
            if get_operator(relation) == "=" and relation.first not in objective.sample_sizes
        ]
        self._conditions = [
            (self.expand_node(subtract_sides(relation)), get_operator(relation))
            for relation in objective.assumptions
            if objective.is_scalar(subtract_sides(relation))
        ]
        self._conditions += [
            (self.evaluate_constants(expand_formula(subtract_sides(fact), objective, self.converter)), "=")
            for fact in self.facts
            if objective.is_scalar(subtract_sides(fact))
        ]
        if objective.assumptions and not (self.is_possible([]) and self._has_valid_second_moments()):
            scales = " and ".join(f"{text(name)} ≥ 0" for name in objective.find_signed_scales())
            convention = f" with the convention {scales}" if scales else ""
            raise WorkingsError(
                f"The assumptions {text(StatementList(objective.original.assumptions))} cannot all hold{convention}. "
                "Correct them."
            )

    def expand_node(self, node: Node) -> sp.Expr:
        """Return the normal form of the scalar `node` under `facts`, in the symbols of `converter`."""
        if not any(map(_is_piecewise, node.walk_tree())):
            return self.evaluate_constants(expand_formula(node, self.objective, self.converter, self.facts))
        return self.converter.node_to_sympy(node, _is_piecewise)

    def evaluate_constants(self, value: sp.Expr) -> sp.Expr:
        """Return `value` with the symbols e and π replaced by the constants."""
        return value.xreplace({name.symbol: self.converter.node_to_sympy(name) for name in (Name("e"), Name("pi"))})

    def find_signs(self, value: sp.Expr) -> set[int]:
        """Return the subset of {-1, 0, 1} that the assumptions allow as the sign of `value`."""
        if not value.free_symbols:
            return {compute_sign(value)}
        signs = {1}
        for factor in sp.Mul.make_args(sp.factor(value)):
            base, exponent = factor.args if factor.is_Pow and factor.exp.is_Integer else (factor, 1)
            base_signs = self._find_linear_signs(base) - ({0} if exponent < 0 else set())
            signs = {product * base_sign ** abs(int(exponent)) for product in signs for base_sign in base_signs}
        return signs & self._find_linear_signs(value)

    def implies_sign(self, value: sp.Expr, operator: str) -> bool:
        return self.find_signs(value) <= ALLOWED_SIGNS[operator]

    def allows_sign(self, value: sp.Expr, operator: str) -> bool:
        return not self.find_signs(value).isdisjoint(ALLOWED_SIGNS[operator])

    def _find_linear_signs(self, value: sp.Expr) -> set[int]:
        return {
            result for result, operator in zip((-1, 0, 1), "<=>", strict=True) if self.is_possible([(value, operator)])
        }

    def is_possible(self, extra_conditions: list[tuple[sp.Expr, str]]) -> bool:
        conditions = [*self._conditions, *extra_conditions]
        monomials = {monomial for value, _ in conditions for monomial in split_monomials(value) if monomial != 1}
        for monomial in monomials:
            signed = self.converter.attach_signs(monomial)
            if signed.is_nonnegative or self._is_variance(monomial):
                conditions.append((monomial, ">" if signed.is_positive else "≥"))
        return is_feasible(conditions)

    def _is_variance(self, monomial: sp.Expr) -> bool:
        node = self.converter.opaque_nodes.get(monomial)
        return isinstance(node, Moment) and node.operator == "Var"

    def _has_valid_second_moments(self) -> bool:
        """Return whether no principal minor of a Gram matrix of sums or expectations is negative under `facts`."""
        for gram in self._build_gram_matrices():
            for order in range(1, MAX_GRAM_MINOR_ORDER + 1):
                for indices in combinations(range(gram.rows), order):
                    minor = sp.cancel(compute_determinant(gram.extract(indices, indices)))
                    if self.converter.attach_signs(minor).is_negative:
                        return False
        return True

    def _build_gram_matrices(self) -> list[sp.Matrix]:
        operators: list[tuple[Sum | Moment, list[Name]]] = []
        if moments := find_nodes(Moment, *self.facts):
            variables = [argument for moment in moments for argument in moment.arguments]
            operators.append((Moment("E", ()), list(filter(self.objective.is_random, find_names(*variables)))))
        for summation in find_sums(*self.facts)[:1]:
            operators.append(
                (summation, [name for name in find_names(*self.facts) if is_observed(name, summation.index)])
            )
        matrices = []
        for operator, names in operators:
            factors = [sympy_to_ast(1), *(name for name in names if not has_any_name(name, self.objective.matrices))]
            factors = factors[:MAX_GRAM_VARIABLE_COUNT]
            entries = [[self.expand_node(_apply_operator(operator, x * y)) for y in factors] for x in factors]
            matrices.append(sp.Matrix(entries))
        return matrices


def _apply_operator(operator: Sum | Moment, body: Node) -> Node:
    return replace(operator, body=body) if isinstance(operator, Sum) else replace(operator, arguments=(body,))


def _is_piecewise(node: Node) -> bool:
    return isinstance(node, Cases) or (isinstance(node, Apply) and node.function in ("max", "min"))
