"""Conversion of a formula to SymPy's Sum, Indexed and MatrixSymbol, for the `.value` of an answer."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import sympy as sp

from workings.algebra.semantics.shapes import is_identity
from workings.regression.fitting.sums import ROW_INDEX, make_mean_name
from workings.regression.least_squares.arguments import find_sums, is_observed
from workings.syntax import Add, Apply, Moment, Mul, Name, Node, Product, Sum, Transpose, ast_to_sympy, find_names


def export_to_sympy(
    node: Node,
    context: Node,
    formulas: Mapping[Name, Node] = frozendict(),
    shapes: Mapping[Name, sp.Basic] = frozendict(),
) -> sp.Basic:
    """Convert `node` with `formulas` substituted. The sums in `context` identify the observations and their means."""
    indices = {summation.index for summation in find_sums(context)}
    defined = {**_build_mean_formulas(context, [*find_names(context), *formulas]), **formulas}
    converted: dict[Name, sp.Basic] = dict(shapes)

    def convert_special_node(subtree: Node) -> sp.Basic | None:
        match subtree:
            case Name() if shapes and is_identity(subtree) and subtree not in shapes:
                return sp.Identity(next(iter(shapes.values())).rows)
            case Name() if subtree in converted or subtree in defined:
                return (
                    converted[subtree]
                    if subtree in converted
                    else converted.setdefault(subtree, convert_node(defined[subtree]))
                )
            case Name() if subtree not in indices and any(is_observed(subtree, index) for index in indices):
                subscripts = (sp.Integer(s) if s.isdigit() else sp.Symbol(s) for s in subtree.subscripts)
                return sp.IndexedBase(replace(subtree, subscripts=()).symbol)[tuple(subscripts)]
            case Sum(body, Name() as index, Node() as lower, Node() as upper) | Product(
                body, Name() as index, Node() as lower, Node() as upper
            ):
                constructor = sp.Sum if isinstance(subtree, Sum) else sp.Product
                return constructor(convert_node(body), (index.symbol, convert_node(lower), convert_node(upper)))
            case Moment(operator, arguments, ()):
                return sp.Function(operator)(*map(convert_node, arguments))
            case Transpose(body):
                return sp.transpose(convert_node(body))
            case Apply("norm", (body,)):
                return sp.sqrt(convert_node(Transpose(body) * body))
            case Mul(factors) if shapes:
                product = sp.prod(map(convert_node, factors))
                return sp.Trace(product) if product.is_Matrix and product.shape == (1, 1) else product
            case Add(terms) if shapes:
                return sum(map(convert_node, terms[1:]), convert_node(terms[0]))
        return None

    def convert_node(subtree: Node) -> sp.Basic:
        return ast_to_sympy(subtree, convert_special_node)

    return convert_node(node)


def get_mean_name(name: Name, summation: Sum) -> Name:
    """Return the name X̄ for the X_i of `summation`."""
    return make_mean_name(name, summation.index or ROW_INDEX)


def expand_defined_means(node: Node, context: Node, formulas: Mapping[Name, Node]) -> Node:
    """Expand the means of the names that `formulas` define, which are undefined outside the derivation."""
    return node.substitute_nodes(
        {
            mean_name: mean.substitute_nodes(dict(formulas))
            for mean_name, mean in _build_mean_formulas(context, formulas).items()
        }
    )


def _build_mean_formulas(context: Node, names: Iterable[Name]) -> dict[Name, Node]:
    return {
        get_mean_name(name, summation): replace(summation, body=name) / summation.upper
        for name in names
        for summation in find_sums(context)
        if is_observed(name, summation.index)
        and summation.upper
        and (name in summation.walk_tree() or name not in context.walk_tree())
    }
