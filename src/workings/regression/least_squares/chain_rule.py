"""The derivative of an objective by the chain rule, term by term and with squared brackets unexpanded."""

from dataclasses import replace

import sympy as sp

from workings.regression.least_squares.arguments import has_any_name
from workings.regression.least_squares.objective import QuadraticObjective
from workings.regression.least_squares.scalar_converter import ScalarConverter
from workings.syntax import Add, Brackets, Moment, Name, Neg, Node, Power, Sum, get_terms, strip_brackets


class _UnsupportedNodeError(Exception):
    """The chain rule is not implemented for a node that contains the unknown."""


def differentiate_objective(objective: QuadraticObjective, unknown: Name, converter: ScalarConverter) -> Node | None:
    """Return the derivative with respect to `unknown`, or None if the objective must be expanded first."""

    def is_squared_bracket(node: Node) -> bool:
        return node in squared_brackets and has_any_name(node, objective.unknowns)

    def differentiate_node(node: Node) -> sp.Expr:
        if isinstance(node, Neg) and (derivative := differentiate_node(node.body)).is_Add:
            return -converter.make_opaque_symbol(Brackets((converter.sympy_to_node(derivative),)))
        value = converter.node_to_sympy(node, is_squared_bracket)
        dependent_symbols = [
            symbol
            for symbol in value.free_symbols
            if has_any_name(converter.opaque_nodes.get(symbol, objective.name), [unknown])
        ]
        return value.diff(unknown.symbol) + sum(
            value.diff(symbol) * differentiate_opaque_node(converter.opaque_nodes[symbol])
            for symbol in dependent_symbols
        )

    def differentiate_opaque_node(node: Node) -> sp.Expr:
        match node:
            case Brackets() | Add():
                return sum(map(differentiate_node, get_terms(strip_brackets(node))))
            case Sum(body):
                return converter.make_summation(sp.factor_terms(differentiate_node(strip_brackets(body))), node)
            case Moment("E", (body,)):
                factor, remainder = differentiate_node(body).as_coeff_Mul()
                return factor * converter.make_opaque_symbol(
                    replace(node, arguments=(strip_brackets(converter.sympy_to_node(remainder)),))
                )
        raise _UnsupportedNodeError

    squared_brackets = {
        node.base
        for node in objective.formula.walk_tree()
        if isinstance(node, Power) and isinstance(strip_brackets(node.base), Add)
    }
    try:
        return converter.write_sum(map(differentiate_node, get_terms(strip_brackets(objective.formula))))
    except _UnsupportedNodeError:
        return None
