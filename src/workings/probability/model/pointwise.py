"""Evaluation of an expression at a point, and selection of the branch that applies near that point."""

from collections.abc import Callable, Iterable
from functools import cmp_to_key, reduce
from operator import add, mul

import sympy as sp
from flint import fmpq

from workings.errors import WorkingsError
from workings.exact.rationals import flint_to_rational
from workings.probability.model.conditions import compare_values, resolve_sign
from workings.probability.model.symbols import SamplePoint, is_random
from workings.syntax.to_sympy import evaluate_power

NONSMOOTH_FUNCTIONS = (sp.Abs, sp.Max, sp.Min)
_SMALL_POWER = 16
DIVISION_BY_ZERO = "divides by 0"
NEGATIVE_RADICAND = "takes a root of a negative number"
NONPOSITIVE_LOGARITHM = "takes the logarithm of a number that is not positive"


class UndefinedExpressionError(WorkingsError):
    """A division by 0, or a root or logarithm of a number outside its domain."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"With positive probability the expression {cause}. Exclude those values with given=.")


def make_evaluator(expr: sp.Expr) -> Callable[[SamplePoint], sp.Expr]:
    """Compile `expr` to a function of the values of its random symbols."""
    if not is_random(expr):
        return lambda point: expr
    if expr.is_Symbol:
        return lambda point: point[expr]
    operation = _OPERATIONS.get(type(expr), expr.func)
    arguments = [make_evaluator(argument) for argument in expr.args]
    return lambda point: operation(*[argument(point) for argument in arguments])


def evaluate_at_point(expr: sp.Expr, point: SamplePoint) -> sp.Expr:
    return make_evaluator(expr)(point)


def sum_values(values: Iterable[sp.Expr]) -> sp.Expr:
    """Return the sum of `values`. Rationals are added in FLINT, which is many times faster than SymPy."""
    terms = list(values)
    if all(term.is_Rational for term in terms):
        return flint_to_rational(sum(fmpq(term.p, term.q) for term in terms))
    return sp.Add(*terms)


def select_branch(expr: sp.Expr, point: SamplePoint) -> sp.Expr:
    """`expr` with each absolute value, maximum and minimum replaced by the formula that it equals at `point`."""
    if not expr.has(*NONSMOOTH_FUNCTIONS) or not is_random(expr):
        return expr
    arguments = [select_branch(argument, point) for argument in expr.args]
    if not isinstance(expr, NONSMOOTH_FUNCTIONS):
        return expr.func(*arguments)
    choices = [arguments[0], -arguments[0]] if isinstance(expr, sp.Abs) else arguments
    choose = min if isinstance(expr, sp.Min) else max
    return choose(choices, key=lambda choice: _comparison_key(evaluate_at_point(choice, point)))


def _evaluate_power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    if base.is_Rational and exponent.is_Integer and 0 < exponent.p <= _SMALL_POWER:
        return sp.Rational(base.p**exponent.p, base.q**exponent.p)
    if base == 0 and exponent != 0:
        if resolve_sign(exponent) < 0:
            raise UndefinedExpressionError(DIVISION_BY_ZERO)
        return base
    if not exponent.is_integer and resolve_sign(base) < 0:
        raise UndefinedExpressionError(NEGATIVE_RADICAND)
    return evaluate_power(base, exponent)


def _evaluate_logarithm(value: sp.Expr) -> sp.Expr:
    if resolve_sign(value) <= 0:
        raise UndefinedExpressionError(NONPOSITIVE_LOGARITHM)
    return sp.log(value)


_comparison_key = cmp_to_key(compare_values)
_OPERATIONS: frozendict[type, Callable[..., sp.Expr]] = frozendict(
    {
        sp.Add: lambda *terms: reduce(add, terms),
        sp.Mul: lambda *factors: reduce(mul, factors),
        sp.Pow: _evaluate_power,
        sp.log: _evaluate_logarithm,
        sp.Max: lambda *values: max(values, key=_comparison_key),
        sp.Min: lambda *values: min(values, key=_comparison_key),
    }
)
