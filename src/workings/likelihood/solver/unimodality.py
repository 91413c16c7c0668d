"""Proofs that a score is positive below one of its roots and negative above it, whatever the data."""

import math

import sympy as sp

from workings.likelihood.model.problem import LikelihoodProblem
from workings.likelihood.model.ranges import find_bounds
from workings.likelihood.solver.simplification import simplify_statistic


def find_unimodal_root(
    problem: LikelihoodProblem, parameter: sp.Symbol, score: sp.Expr, equation: sp.Expr, roots: list[sp.Expr]
) -> sp.Expr | None:
    """The root at which the likelihood peaks in `parameter`. `equation` is `score` without its nonzero factors."""
    multiplier = sp.cancel(score / equation)
    if any(factor.has(parameter) for factor in problem.find_singular_factors(score)):
        return None
    if not (side := find_product_sign(problem, multiplier)):
        return None
    oriented = sp.expand(side * equation)
    if find_product_sign(problem, oriented.diff(parameter)) == -1:
        kept = roots if len(roots) == 1 else [root for root in roots if not _is_outside(problem, parameter, root)]
        if len(kept) == 1 and not _may_be_spurious(problem, parameter, equation, kept[0]):
            return kept[0]
    if oriented.is_polynomial(parameter) and sp.degree(oriented, parameter) == 2:
        return _find_quadratic_peak(problem, parameter, oriented, roots)
    return None


def find_product_sign(problem: LikelihoodProblem, value: sp.Expr) -> int | None:
    """The sign of a product, whose factors may be sums over the sample of terms of one sign."""

    def find_factor_sign(factor: sp.Expr) -> int:
        base, exponent = factor.as_base_exp()
        if side := exponent.is_even or problem.find_sign(factor):
            return int(side)
        return _find_sum_sign(problem, base) ** abs(int(exponent)) if exponent.is_Integer else 0

    factors = sp.Mul.make_args(sp.factor(value) if value.has(sp.Add) else value)
    return math.prod(map(find_factor_sign, factors)) or problem.find_sign(value)


def _find_sum_sign(problem: LikelihoodProblem, value: sp.Expr) -> int:
    """The sign of a linear combination of sums and n, from that of one observation's share in it. 0 if unknown."""
    statistics = problem.statistics
    summands = {total: statistics.summands[total] for total in statistics.find_sums(value)} | {statistics.n: sp.S.One}
    coefficients = {symbol: value.diff(symbol) for symbol in summands}
    if sp.Tuple(*coefficients.values()).has(*summands) or value.xreplace(dict.fromkeys(summands, sp.S.Zero)) != 0:
        return 0
    term = sp.Add(*(coefficients[symbol] * summand for symbol, summand in summands.items()))
    return problem.find_sign(term) or _find_logarithm_sign(problem, term) or 0


def _find_logarithm_sign(problem: LikelihoodProblem, term: sp.Expr) -> int | None:
    """log u has the sign of u - 1, and e^u - 1 has that of u."""
    coefficient, function = sp.logcombine(term, force=True).as_coeff_Mul()
    if isinstance(function, sp.log):
        return problem.find_sign(sp.together(coefficient * (function.args[0] - 1)))
    offset, rest = term.as_coeff_Add()
    if offset and isinstance(exponential := -rest / offset, sp.exp):
        return problem.find_sign(-offset * exponential.args[0])
    return None


def _is_outside(problem: LikelihoodProblem, parameter: sp.Symbol, root: sp.Expr) -> bool:
    margins = (condition.gts - condition.lts for condition in problem.limits if condition.has(parameter))
    return any(problem.find_sign(margin.xreplace({parameter: root})) == -1 for margin in margins)


def _may_be_spurious(problem: LikelihoodProblem, parameter: sp.Symbol, equation: sp.Expr, root: sp.Expr) -> bool:
    """Whether `root` came from raising a radical to a power, and is not shown to solve `equation`."""
    radicals = [p for p in equation.atoms(sp.Pow) if p.base.has(parameter) and p.exp.is_Rational and p.exp.q > 1]
    if not radicals and not equation.has(sp.atan):
        return False
    positive = {s: sp.Dummy(positive=True) for s in root.free_symbols if problem.find_sign(s) == 1}
    return simplify_statistic(problem, equation.xreplace({parameter: root}).xreplace(positive)) != 0


def _find_quadratic_peak(
    problem: LikelihoodProblem, parameter: sp.Symbol, quadratic: sp.Expr, roots: list[sp.Expr]
) -> sp.Expr | None:
    """A quadratic that is positive at a lower bound and negative at an upper one has one root between them."""
    a, b, c = sp.Poly(quadratic, parameter).all_coeffs()
    with problem.assume_ranges():
        parameter_bounds = list(find_bounds(parameter, problem.ranges))
    for is_lower, expected_sign in ((True, 1), (False, -1)):
        values = [
            quadratic.xreplace({parameter: bound.value}) for bound in parameter_bounds if bound.is_lower == is_lower
        ] or [a]
        if not any(find_product_sign(problem, value) == expected_sign for value in values):
            return None
    if not parameter_bounds:
        return None
    # The slope 2aθ + b is negative at this root, and positive at the other.
    peak = (-b - sp.sqrt(b**2 - 4 * a * c)) / (2 * a)
    return next((root for root in roots if sp.expand(root - peak) == 0), peak)


def is_in_natural_range(problem: LikelihoodProblem, parameter: sp.Symbol, root: sp.Expr) -> bool:
    """Whether the log-likelihood is defined at `root` for all data and all values of the other parameters."""
    margins = (requirement.gts for requirement in problem.natural_ranges if requirement.has(parameter))
    return all(find_product_sign(problem, margin.xreplace({parameter: root})) == 1 for margin in margins)
