"""Simplification of formulas in the sample statistics."""

import sympy as sp

from workings.likelihood.model.problem import MAX_UNBUDGETED_OPERATION_COUNT, LikelihoodProblem
from workings.limits import MAX_SOLVER_CALL_COUNT
from workings.probability.calculus.budget import try_within_budget
from workings.probability.calculus.simplification import simplify_value
from workings.probability.model.conditions import extend_conditions, find_sign


def simplify_statistic(problem: LikelihoodProblem, value: sp.Expr) -> sp.Expr:
    """Simplify `value`. It is returned unchanged if that takes more than `MAX_SOLVER_CALL_COUNT` calls."""
    if sp.count_ops(value) <= MAX_UNBUDGETED_OPERATION_COUNT:
        return _simplify_formula(problem, value)
    simplified = try_within_budget(lambda: _simplify_formula(problem, value), MAX_SOLVER_CALL_COUNT)
    return value if simplified is None else simplified


def _simplify_formula(problem: LikelihoodProblem, value: sp.Expr) -> sp.Expr:
    with problem.assume_ranges(), extend_conditions(problem.statistics.find_sign_conditions(value)):
        with_simplified_logs = value.replace(sp.log, lambda argument: sp.log(simplify_value(argument)))
        return sp.bottom_up(factor_exponentials(simplify_value(with_simplified_logs)), _normalize_signs)


def factor_exponentials(value: sp.Expr) -> sp.Expr:
    """Factor a formula in exponentials if that shortens it by a third, as for e^x/(1 + e^x)²."""
    factored = try_within_budget(lambda: sp.factor(value), MAX_SOLVER_CALL_COUNT) if value.has(sp.exp) else None
    return factored if factored is not None and 3 * sp.count_ops(factored) < 2 * sp.count_ops(value) else value


def _normalize_signs(value: sp.Expr) -> sp.Expr:
    """1 - p for a negative p - 1, 1/(b - a) for -1/(a - b), and (S/n)^(1/k) for (n/S)^(-1/k)."""
    if value.is_Pow and value.base.is_Mul and value.exp.could_extract_minus_sign():
        return (1 / value.base) ** -value.exp
    for factor in value.args if value.is_Mul else ():
        base, exponent = factor.as_base_exp()
        if base.is_Add and exponent.is_Integer and any(term.could_extract_minus_sign() for term in base.args):
            side = find_sign(base)
            if side == -1 or (side is None and exponent.is_odd and value.could_extract_minus_sign()):
                value = sp.Mul((-1) ** exponent * value / factor, (-base) ** exponent)
    return value
