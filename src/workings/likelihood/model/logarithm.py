"""Expansion of a log-density into a sum, with the positivity conditions that the expansion requires."""

from collections.abc import Collection, Iterator

import sympy as sp

from workings.errors import WorkingsError
from workings.probability.model.conditions import find_sign, make_inequality


def expand_logarithm(density: sp.Expr, observed: Collection[sp.Symbol]) -> tuple[sp.Expr, list[sp.Basic]]:
    """The expanded log of `density` and its conditions. Known signs apply: x - 1 is negated where x < 1."""
    if density == 0:
        raise WorkingsError("The formula is 0 everywhere, so it is no density.")
    constant = sp.S.One
    powers: dict[sp.Expr, sp.Expr] = {}
    for base, exponent in _generate_powers(density, sp.S.One, observed):
        if base.free_symbols and exponent.is_Integer and find_sign(base) == -1:
            base, constant = -base, constant * (-1) ** exponent
        if base.is_number and exponent.is_number and base != sp.E:
            constant *= base**exponent
        else:
            powers[base] = powers.get(base, 0) + exponent
    if constant.is_negative:
        negated_base = next((base for base, power in powers.items() if power in (1, -1) and not find_sign(base)), None)
        if negated_base is None:
            raise WorkingsError("The formula is negative on its support, so it is no density. Check it and assume=.")
        constant, powers[-negated_base] = -constant, powers.pop(negated_base)
    terms = [exponent * sp.log(base) for base, exponent in powers.items()]
    domain_conditions = [
        _make_positivity_condition(base) for base in powers if base.free_symbols and not base.is_positive
    ]
    domain_conditions += [
        make_inequality(inner.args[0], 0) for inner in sorted(density.atoms(sp.log), key=str) if inner.free_symbols
    ]
    return sp.Add(_make_constant_logarithm(constant), *terms), domain_conditions


def _make_positivity_condition(base: sp.Expr) -> sp.Basic:
    if isinstance(base, sp.factorial):
        return make_inequality(base.args[0] + 1, 0)
    return make_inequality(base.args[0] if isinstance(base, sp.gamma) else base, 0)


def _generate_powers(
    value: sp.Expr, outer_exponent: sp.Expr, observed: Collection[sp.Symbol]
) -> Iterator[tuple[sp.Expr, sp.Expr]]:
    for factor in sp.Mul.make_args(value):
        base, exponent = (factor, sp.S.One) if factor.is_Rational else factor.as_base_exp()
        has_observation = base.has(*observed)
        if isinstance(base, sp.Abs) and not has_observation:
            base = (find_sign(base.args[0]) or 1) * base.args[0]
        if has_observation and exponent.is_even and not find_sign(base):
            yield base**2, outer_exponent * exponent / 2
        elif (base.is_Mul or base.is_Pow or isinstance(base, sp.exp)) and not _is_product_of_negatives(base):
            yield from _generate_powers(base, outer_exponent * exponent, observed)
        else:
            yield base, outer_exponent * exponent


def _is_product_of_negatives(base: sp.Expr) -> bool:
    """Whether `base` has a negative factor, as in (-θ)^x, so that a power does not distribute over it."""
    return base.is_Mul and any(find_sign(factor) == -1 for factor in base.args)


def _make_constant_logarithm(constant: sp.Expr) -> sp.Expr:
    """The logarithm of `constant` in textbook form: -½ log(2π) for 1/√(2π)."""
    root = 2 if any(power.exp.is_Rational and power.exp.q == 2 for power in constant.atoms(sp.Pow)) else 1
    radicand = constant**root
    return -sp.log(1 / radicand) / root if radicand < 1 else sp.log(radicand) / root
