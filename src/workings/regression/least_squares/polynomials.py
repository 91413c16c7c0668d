"""Scalar formulas as polynomials in the unknowns, with sums, moments and inner products as coefficients."""

from collections.abc import Iterable

import sympy as sp

from workings.algebra.verify import Algebra
from workings.regression.least_squares.arguments import find_sums, has_any_name, unify_sum_indices
from workings.regression.least_squares.objective import QuadraticObjective, make_not_quadratic_error
from workings.regression.least_squares.scalar_converter import ScalarConverter
from workings.regression.least_squares.scalar_simplifier import ScalarSimplifier
from workings.syntax import Moment, Name, Node


def expand_formula(
    node: Node, objective: QuadraticObjective, converter: ScalarConverter, facts: Iterable[Node] = ()
) -> sp.Expr:
    """Return the normal form of `node` under `facts`, in the symbols of `converter`."""
    algebra = Algebra(
        node,
        objective.formula,
        objective.original.coefficients,
        given=facts,
        matrices=objective.matrices,
        **objective.declarations,
    )
    normal = algebra.formula_to_sympy(node)
    atoms = {atom: algebra.atoms[atom] for atom in sorted(normal.free_symbols & algebra.atoms.keys(), key=str)}
    for summation in find_sums(objective.formula)[:1]:
        atoms = {
            atom: unify_sum_indices(opaque_node, summation.index or Name("i")) for atom, opaque_node in atoms.items()
        }
    normal = normal.xreplace({atom: converter.make_opaque_symbol(opaque_node) for atom, opaque_node in atoms.items()})
    if any(isinstance(opaque_node, Moment) for opaque_node in atoms.values()):
        return sp.expand(ScalarSimplifier(algebra, converter).centre_moments(normal))
    return normal


def find_polynomial(
    value: sp.Expr, objective: QuadraticObjective, converter: ScalarConverter, max_degree: int
) -> sp.Poly | None:
    """Return `value` as a polynomial in the unknowns, or None if it is not one of at most `max_degree`."""
    polynomial = value.as_poly(*(unknown.symbol for unknown in objective.unknowns))
    opaque_nodes = [converter.opaque_nodes[symbol] for symbol in value.free_symbols & converter.opaque_nodes.keys()]
    if polynomial is None or any(has_any_name(opaque_node, objective.unknowns) for opaque_node in opaque_nodes):
        return None
    return polynomial if polynomial.total_degree() <= max_degree else None


def expand_objective(objective: QuadraticObjective, converter: ScalarConverter, facts: Iterable[Node] = ()) -> sp.Poly:
    quadratic = find_polynomial(expand_formula(objective.formula, objective, converter, facts), objective, converter, 2)
    if quadratic is None:
        raise make_not_quadratic_error(objective)
    return quadratic


def write_polynomial(polynomial: sp.Poly, converter: ScalarConverter) -> Node:
    """Convert `polynomial` to a formula in ascending powers of the unknowns."""
    terms = sorted(polynomial.terms(), key=lambda term: sum(term[0]))
    return converter.write_sum(
        coefficient * sp.prod(unknown**power for unknown, power in zip(polynomial.gens, powers, strict=True))
        for powers, coefficient in terms
    )
