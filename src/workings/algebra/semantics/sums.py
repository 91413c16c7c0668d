"""Translates sums, products and extrema over an index into normal forms."""

from workings.algebra.budget import UndecidedError, charge_operations
from workings.algebra.normal import calculus
from workings.algebra.normal.atoms import VariableAtom, find_variables
from workings.algebra.normal.forms import ONE, UNIT_MONOMIAL, NormalForm, make_constant, multiply_forms, sum_forms
from workings.algebra.normal.functions import make_kronecker_delta
from workings.algebra.normal.powers import make_reciprocal
from workings.algebra.normal.rewriting import make_aggregate, make_fresh_index, make_indexed_product, substitute_atoms
from workings.algebra.normal.series import evaluate_series
from workings.algebra.semantics.context import TranslationContext
from workings.algebra.semantics.ellipses import IMPLICIT_INDEX, is_ellipsis
from workings.algebra.semantics.indices import find_summation_index, substitute_index
from workings.limits import MAX_EXPANDED_SUM_TERM_COUNT
from workings.syntax import (
    Apply,
    Brackets,
    Call,
    Chain,
    Infinity,
    Link,
    Name,
    Node,
    Number,
    Probability,
    Product,
    Sum,
    find_names,
    find_nodes,
)

# A sum whose limits are within this offset of 1 and n becomes the sum from 1 to n, plus or minus boundary terms.
MAX_SUM_LIMIT_OFFSET = 3


def translate_sum(translator: TranslationContext, node: Sum | Product) -> NormalForm:
    index = find_summation_index(node, frozenset(name.letter for name in translator.bound))
    if index is None:
        return translate_sum(
            translator, type(node)(_add_implicit_index(node.body), IMPLICIT_INDEX, node.lower, node.upper)
        )
    if index.letter in "ij" and (weighted := _rewrite_over_support(translator, node, index)):
        return translate_sum(translator, weighted)
    match node.lower:
        case Chain(start, (Link("≥", minimum),)) if start == index:
            return translate_sum(translator, type(node)(node.body, index, minimum, Infinity()))
        case Chain(minimum, (Link("≤", middle), Link("≤", maximum))) if middle == index:
            return translate_sum(translator, type(node)(node.body, index, minimum, maximum))
        case Chain():
            return _sum_over_pairs(translator, node, node.lower)
    if isinstance(node, Sum) and node.upper is None and index.letter not in translator.symbol_table.indices:
        value = translator.make_dummy_variable(index)
        return calculus.sum_over_support(translator.translate_with_bindings({index: value.form}, node.body), value)
    lower = translator.translate_node(node.lower) if node.lower else ONE
    upper = translator.translate_node(
        node.upper or translator.symbol_table.get_sample_size(node.body, index if index != IMPLICIT_INDEX else None)
    )
    first, last = lower.integer, upper.integer
    if (
        first is not None
        and last is not None
        and last - first < MAX_EXPANDED_SUM_TERM_COUNT
        and index in find_names(node.body)
    ):
        charge_operations(last - first)
        forms = (translator.translate_node(substitute_index(node.body, index, item)) for item in range(first, last + 1))
        return sum_forms(forms) if isinstance(node, Sum) else multiply_forms(forms)
    bound = make_fresh_index()
    body = translator.translate_with_bindings({index: bound.form}, node.body)
    if isinstance(node, Product):
        return _multiply_observations(body, bound, lower, upper)
    if any(bound in item.nested_atoms for item in find_variables(body) if item != bound):
        return evaluate_series(sum_observations(body, bound, lower, upper))
    return evaluate_series(make_aggregate(body, bound, lower, upper))


def _rewrite_over_support(translator: TranslationContext, node: Sum | Product, index: Name) -> Sum | None:
    """Rewrite Σ g(x_i) p_i as Σ_x g(x) p(x) if the document has a random variable X. Return None otherwise."""
    x, p = Name("x"), Name("p")
    value, weight = x.with_subscripts(index.letter), p.with_subscripts(index.letter)
    names = set(find_names(node.body))
    is_weighted = (
        weight in names or Call(p, (value,)) in find_nodes(Call, node.body) or find_nodes(Probability, node.body)
    )
    others = {name for name in names if index.letter in name.subscripts} - {value, weight}
    if not is_weighted or others or isinstance(node, Product) or Name("X") not in translator.symbol_table.names:
        return None
    if (
        isinstance(node.upper, Number)
        or translator.definitions.get_value(translator.make_variable(p.with_subscripts("i"))) is not None
    ):
        return None
    return Sum(node.body.substitute_nodes({value: x, weight: Call(p, (x,))}), x)


def _add_implicit_index(body: Node) -> Node:
    """Return `body`, a summand such as xy in Σxy, with the implicit index added to its data."""
    if isinstance(body, Name):
        observed = body.letter in "xyXYeudfw" and not body.subscripts and body.accent != "bar"
        return body.with_subscripts(IMPLICIT_INDEX.letter) if observed else body
    return body if isinstance(body, Sum | Product) else body.map_children(_add_implicit_index)


def _compare_range(
    lower: NormalForm, upper: NormalForm
) -> tuple[NormalForm, list[NormalForm], list[NormalForm]] | None:
    """Return n and the extra and missing indices of a range such as 2, ..., n + 1 relative to 1, ..., n, or None."""
    first = lower.integer
    shift = 0 if upper.number is not None else make_constant(upper.terms.get(UNIT_MONOMIAL, 0)).integer
    if first is None or shift is None or abs(first - 1) > MAX_SUM_LIMIT_OFFSET or abs(shift) > MAX_SUM_LIMIT_OFFSET:
        return None
    size = upper - make_constant(shift)
    extra_indices = [
        *map(make_constant, range(first, 1)),
        *(size + make_constant(step) for step in range(1, shift + 1)),
    ]
    return (
        size,
        extra_indices,
        [*map(make_constant, range(1, first)), *(size - make_constant(step) for step in range(-shift))],
    )


def sum_observations(body: NormalForm, index: VariableAtom, lower: NormalForm, upper: NormalForm) -> NormalForm:
    if (range_difference := _compare_range(lower, upper)) is None:
        return make_aggregate(body, index, lower, upper)
    extra, missing = (
        sum_forms(substitute_atoms(body, {index: index_value}) for index_value in indices)
        for indices in range_difference[1:]
    )
    return make_aggregate(body, index, ONE, range_difference[0]) + extra - missing


def _multiply_observations(body: NormalForm, index: VariableAtom, lower: NormalForm, upper: NormalForm) -> NormalForm:
    if body.has_words:
        raise UndecidedError("it takes a product of matrices over an index")
    if (range_difference := _compare_range(lower, upper)) is None:
        return make_indexed_product(body, index, lower, upper)
    extra, missing = (
        multiply_forms(substitute_atoms(body, {index: index_value}) for index_value in indices)
        for indices in range_difference[1:]
    )
    return make_indexed_product(body, index, ONE, range_difference[0]) * extra * make_reciprocal(missing)


def _sum_over_pairs(translator: TranslationContext, node: Sum | Product, condition: Chain) -> NormalForm:
    """Translate Σ over i ≠ j, or over i < j for a symmetric summand. Either index may already be bound."""
    names = [side for side in condition.sides if isinstance(side, Name) and side.letter not in "nN"]
    relations = {link.relation for link in condition.links} - {"≤"}
    if len(names) != 2 or isinstance(node, Product) or relations not in ({"≠"}, {"<"}, {">"}):
        raise UndecidedError("the range of a sum is not supported")
    fresh_indices = {name: make_fresh_index() for name in names if name not in translator.bound}
    forms = {name: index.form for name, index in fresh_indices.items()}
    inner = node.body.body if isinstance(node.body, Sum) and node.body.index is None else node.body
    body = translator.translate_with_bindings(forms, inner)
    i, j = (translator.translate_with_bindings(forms, name) for name in names)
    if relations != {"≠"}:
        if len(fresh_indices) < 2 or substitute_atoms(body, {i.atoms[0]: j, j.atoms[0]: i}) != body:
            raise UndecidedError("the range of a sum is not supported")
        body = body * make_reciprocal(make_constant(2))
    size = translator.translate_node(node.upper or translator.symbol_table.get_sample_size(node.body))
    body = body * (ONE - make_kronecker_delta(i, j))
    for index in fresh_indices.values():
        body = make_aggregate(body, index, ONE, size)
    return body


def translate_extremum(translator: TranslationContext, node: Apply) -> NormalForm | None:
    """Translate any notation for max_i x_i or min_i x_i. Return None for an extremum of listed values."""
    arguments = node.arguments[0].items if isinstance(node.arguments[0], Brackets) else node.arguments
    body = arguments[0]
    if any(map(is_ellipsis, arguments)) and isinstance(body, Name):
        body = Name(body.letter).with_subscripts("i")
    elif len(arguments) > 1 and node.function in ("max", "min"):
        return None
    index = find_summation_index(Sum(body))
    if index is None:
        return None
    bound = make_fresh_index()
    size = translator.translate_node(translator.symbol_table.get_sample_size(body))
    return make_aggregate(
        translator.translate_with_bindings({index: bound.form}, body), bound, ONE, size, node.function[:3]
    )
