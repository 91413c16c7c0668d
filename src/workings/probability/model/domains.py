"""The values at which an expression is undefined."""

from typing import NamedTuple

import sympy as sp

from workings.probability.model.pointwise import DIVISION_BY_ZERO, NEGATIVE_RADICAND, NONPOSITIVE_LOGARITHM


class DomainViolation(NamedTuple):
    """An operation is undefined where `operand` has this `relation` to 0."""

    operand: sp.Expr
    relation: str
    description: str


def find_violations(expr: sp.Basic) -> tuple[DomainViolation, ...]:
    """The violations of every power and logarithm in `expr`, innermost first."""
    violations: list[DomainViolation] = []
    for node in () if expr.is_Atom else sp.postorder_traversal(expr):
        if isinstance(node, sp.log):
            violations += find_logarithm_violations(node.args[0])
        elif isinstance(node, sp.Pow):
            violations += find_power_violations(*node.args)
    return tuple(dict.fromkeys(violations))


def find_logarithm_violations(argument: sp.Expr) -> list[DomainViolation]:
    return [DomainViolation(argument, "≤", NONPOSITIVE_LOGARITHM)] if argument.free_symbols else []


def find_power_violations(base: sp.Expr, exponent: sp.Expr) -> list[DomainViolation]:
    """The violations of base^exponent. A symbolic or random `exponent` is checked only when it is evaluated."""
    if not base.free_symbols or not exponent.is_number:
        return []
    violations = [] if exponent.is_integer or base.is_nonnegative else [DomainViolation(base, "<", NEGATIVE_RADICAND)]
    if exponent.is_negative:
        operands = (factor.base if factor.is_Pow else factor for factor in sp.Mul.make_args(base))
        violations += [DomainViolation(operand, "=", DIVISION_BY_ZERO) for operand in operands if operand.free_symbols]
    return violations
