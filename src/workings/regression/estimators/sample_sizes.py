"""Infers the sample size of a mean such as Ȳ."""

from collections.abc import Sequence

from workings.algebra.semantics.indices import SIZE_LETTERS
from workings.algebra.semantics.samples import get_sample_stem
from workings.errors import WorkingsError
from workings.notation.text import text
from workings.regression.estimators.premises import Premises
from workings.regression.estimators.statements import find_index_letters
from workings.regression.least_squares.arguments import find_sums
from workings.syntax import (
    Div,
    Mul,
    Name,
    Neg,
    Node,
    Number,
    Power,
    Sum,
    find_names,
    find_nodes,
    strip_brackets,
    sympy_to_ast,
)

_SIZE = Name("n")


def make_size_hints(premises: Premises, formulas: Sequence[Node]) -> list[Node]:
    """Return formulas from which the algebra infers that Ȳ is the mean of n observations.

    Without them it would use the length of a partial sum, or the number of observations that are named.
    """
    nodes = [*premises.nodes, *formulas]
    names = find_names(*nodes)
    hints: list[Node] = [_SIZE] if find_index_letters(*premises.nodes) and Name("N") not in names else []
    for mean in (name for name in names if name.accent == "bar" and not name.subscripts):
        totals = [
            total
            for total in find_sums(*nodes)
            if get_sample_stem(mean) in map(get_sample_stem, find_names(total.body))
        ]
        if any(_shows_size(total, mean, formulas, _SIZE in names) for total in totals):
            continue
        if not totals and all(_is_size_letter(total.upper) for total in find_sums(*nodes)):
            continue
        has_other_size = any(isinstance(total.upper, Name) and total.upper != _SIZE for total in totals)
        if has_other_size or (totals and _SIZE not in names):
            raise WorkingsError(
                f"It is unclear whether {text(mean)} is the mean of n observations or of those in {text(totals[0])}. "
                "Write the mean as a sum."
            )
        hints.append(Sum(get_sample_stem(mean).with_subscripts("i"), Name("i"), sympy_to_ast(1), _SIZE))
    return hints


def _is_size_letter(limit: Node | None) -> bool:
    return isinstance(limit, Name) and limit.letter in tuple(SIZE_LETTERS)


def _shows_size(total: Sum, mean: Name, formulas: Sequence[Node], has_size: bool) -> bool:
    """Return whether `total` is over the whole sample of `mean`, as in Σ(Y_i - Ȳ)² or in ΣY_i² - 5Ȳ² for 5 terms."""
    if total.upper is None or total.lower != sympy_to_ast(1):
        return False
    if _is_size_letter(total.upper):
        return True
    is_partial = any(isinstance(node, Neg | Div) for node in total.upper.walk_tree())
    if is_partial or (has_size and isinstance(total.upper, Number)):
        return False
    corrections = (product for product in find_nodes(Mul, *formulas) if product.factors[0] == total.upper)
    is_corrected = any(_has_product_of_means(product, mean) for product in corrections)
    return mean in total.walk_tree() or is_corrected


def _has_product_of_means(product: Mul, mean: Name) -> bool:
    """Return whether `product` has the factor Ȳ² or X̄Ȳ, where Ȳ is `mean`."""
    factors = list(map(strip_brackets, product.factors))
    means = [factor for factor in factors if isinstance(factor, Name) and factor.accent == "bar"]
    is_squared = any(isinstance(factor, Power) and strip_brackets(factor.base) == mean for factor in factors)
    return is_squared or (mean in means and len(means) > 1)
