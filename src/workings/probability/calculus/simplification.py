"""Simplification of a result, without SymPy's `simplify`."""

import sympy as sp

from workings.probability.model.conditions import find_sign

# A formula that exceeds this node count or degree is not simplified.
MAX_SIMPLIFIED_NODE_COUNT = 400
MAX_SIMPLIFIED_DEGREE = 30
# The factored form is preferred, as in textbooks, even if it has this many more nodes.
_FACTORED_SIZE_TOLERANCE = 1


def simplify_value(value: sp.Expr) -> sp.Expr:
    """Return the shortest of `value`, its expansion and its factorization: p(1 - p) for p - p²."""
    if value.is_Atom or not _is_small(value):
        return value
    expanded = sp.expand(value, power_base=False, power_exp=False, log=False)
    if expanded.is_Atom:
        return expanded
    forms = [sp.powsimp(expanded, combine="exp"), value]
    if _is_small(expanded) and (value.free_symbols or value.has(sp.Pow)):
        factored = _factor_value(expanded)
        if value.free_symbols and _count_nodes(factored) <= min(map(_count_nodes, forms)) + _FACTORED_SIZE_TOLERANCE:
            return factored
        forms.append(factored)
    return min(forms, key=_count_nodes)


def _factor_value(value: sp.Expr) -> sp.Expr:
    """Factor `value`, making each factor of known sign positive. Functions and non-integer powers are opaque."""
    opaque_nodes = [
        node for node in value.atoms(sp.Function, sp.Pow, sp.Sum) if not (node.is_Pow and node.exp.is_Integer)
    ]
    dummies = {node: sp.Dummy() for node in sorted(opaque_nodes, key=sp.default_sort_key)}
    originals = {dummy: node for node, dummy in dummies.items()}
    (coefficient, factors), oriented_factors = sp.factor(value.xreplace(dummies)).as_coeff_mul(), []
    for factor in factors:
        base, exponent = factor.as_base_exp()
        base = base.xreplace(originals)
        is_negated = coefficient < 0 and exponent.is_odd if base.has(sp.Function) else find_sign(base) == -1
        if base.is_Add and is_negated:
            base, coefficient = -base, coefficient * (-1) ** exponent
        oriented_factors.append(base**exponent)
    return sp.powsimp(sp.Mul(coefficient, *oriented_factors), combine="exp")


def _count_nodes(value: sp.Expr) -> int:
    return sum(1 for node in sp.preorder_traversal(value) if node != -1)


def _is_small(value: sp.Expr) -> bool:
    powers = [node for node in value.atoms(sp.Pow) if node.exp.is_Rational and not node.base.is_Rational]
    sums = sum(abs(node.exp) * (len(node.base.args) - 1) for node in powers if node.base.is_Add)
    largest = max((abs(node.exp) for node in powers), default=0)
    return bool(max(sums, largest) <= MAX_SIMPLIFIED_DEGREE and _count_nodes(value) <= MAX_SIMPLIFIED_NODE_COUNT)
