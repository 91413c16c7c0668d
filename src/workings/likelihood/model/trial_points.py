"""Trial points, and evaluation of formulas at them in ball arithmetic."""

import itertools
import operator
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

import sympy as sp
from flint import arb

from workings.errors import WorkingsError
from workings.exact.balls import ARB_FUNCTIONS, CertifiedFunction, sympy_to_ball
from workings.likelihood.model.ranges import find_finite_sets, is_inequality

type BallValues = Mapping[sp.Expr, arb | list[arb]]
type Point = dict[sp.Expr, arb]

FRACTIONAL_TRIAL_VALUES = [sp.Rational(tenths, 10) for tenths in (13, 3, 27, 7, -4, 57, -23, 253)]
# These are tried first for many symbols, which may be probabilities that add up to less than 1.
SMALL_TRIAL_VALUES = [sp.Rational(hundredths, 100) for hundredths in (13, 11, 7)]
INTEGER_TRIAL_VALUES = [sp.Rational(value) for value in (3, 5, 2, "1/2", 1, -1, 11)]
MAX_TRIAL_COMBINATION_COUNT = 5000

_OPERATIONS = frozendict({sp.Add: operator.add, sp.Mul: operator.mul, sp.Pow: operator.pow})


class ColumnEvaluator:
    """Evaluates formulas in which a symbol may stand for a column. Subexpressions are cached."""

    def __init__(self, known: BallValues) -> None:
        self.known = dict(known)

    def __call__(self, formula: sp.Expr) -> arb | list[arb]:
        if formula not in self.known:
            self.known[formula] = self._compute_value(formula)
        return self.known[formula]

    def evaluate_column(self, formula: sp.Expr, length: int) -> list[arb]:
        value = self(formula)
        return value if isinstance(value, list) else [value] * length

    def satisfies_conditions(self, conditions: Collection[sp.Basic]) -> bool:
        """Whether all inequalities in `conditions` hold strictly."""
        return all(x > 0 for c in filter(is_inequality, conditions) for x in self.evaluate_column(c.gts - c.lts, 1))

    def _compute_value(self, formula: sp.Expr) -> arb | list[arb]:
        if not formula.free_symbols:
            return sympy_to_ball(formula)
        if formula.is_Pow and formula.exp == 2:
            return _apply_elementwise(operator.mul, *[self(formula.base)] * 2)
        if formula.is_Pow and formula.exp == -1 and isinstance(formula.base, sp.factorial):
            return _apply_elementwise(arb.rgamma, self(formula.base.args[0] + 1))
        first, *others = map(self, formula.args)
        if type(formula) in _OPERATIONS:
            for other in others:
                first = _apply_elementwise(_OPERATIONS[type(formula)], first, other)
            return first
        function = formula.compute_ball if isinstance(formula, CertifiedFunction) else ARB_FUNCTIONS.get(type(formula))
        if function is None:
            raise WorkingsError(
                f"The function {type(formula).__name__} is not supported in a density. Rewrite the formula."
            )
        return _apply_elementwise(function, first, *others)


def _apply_elementwise(function: Callable[..., arb], *arguments: arb | list[arb]) -> arb | list[arb]:
    if not any(isinstance(argument, list) for argument in arguments):
        return function(*arguments)
    columns = (argument if isinstance(argument, list) else itertools.repeat(argument) for argument in arguments)
    return list(map(function, *columns, strict=False))


def generate_points(
    symbols: Sequence[sp.Symbol], conditions: Collection[sp.Basic], integer_symbols: Collection[sp.Symbol] = ()
) -> Iterator[dict[sp.Expr, arb]]:
    """Points of moderate magnitude that satisfy the conditions on `symbols`. `integer_symbols` try integers first."""
    relevant = [condition for condition in conditions if condition.free_symbols <= set(symbols)]
    choices = [
        [sympy_to_ball(value) for value in _get_trial_values(symbol, relevant, symbol in integer_symbols)]
        for symbol in symbols
    ]
    for value in SMALL_TRIAL_VALUES if len(set(symbols) - set(integer_symbols)) > 3 else ():
        point = {
            symbol: values[0] if symbol in integer_symbols else sympy_to_ball(value)
            for symbol, values in zip(symbols, choices, strict=True)
        }
        if all(map(is_inequality, relevant)) and ColumnEvaluator(point).satisfies_conditions(relevant):
            yield point
    for indices in itertools.islice(
        _generate_index_tuples(len(symbols), len(INTEGER_TRIAL_VALUES)), MAX_TRIAL_COMBINATION_COUNT
    ):
        point = {symbol: values[index] for symbol, values, index in zip(symbols, choices, indices, strict=True)}
        if ColumnEvaluator(point).satisfies_conditions(relevant):
            yield point


def _get_trial_values(symbol: sp.Symbol, conditions: list[sp.Basic], prefers_integers: bool) -> list[sp.Expr]:
    memberships = [c for c in conditions if isinstance(c, sp.Contains) and c.args[0] == symbol]
    for members in find_finite_sets(memberships):
        if not members.free_symbols:
            return list(itertools.islice(itertools.cycle(reversed(members.args)), len(INTEGER_TRIAL_VALUES)))
    values = INTEGER_TRIAL_VALUES if prefers_integers or memberships else FRACTIONAL_TRIAL_VALUES
    margins = [c.gts - c.lts for c in filter(is_inequality, conditions) if c.free_symbols == {symbol}]
    lines = [margin.as_independent(symbol, as_Add=True) for margin in margins]
    endpoints = [(-offset / slope, slope > 0) for offset, term in lines if (slope := term / symbol).is_Rational]
    lower = max((endpoint for endpoint, is_lower in endpoints if is_lower), default=-sp.oo)
    upper = min((endpoint for endpoint, is_lower in endpoints if not is_lower), default=sp.oo)
    if sum(bool(lower < value < upper) for value in values[: len(INTEGER_TRIAL_VALUES)]) >= 2:
        return values
    if lower.is_finite and upper.is_finite:
        return [lower + (upper - lower) * abs(value) / (1 + abs(value)) for value in values]
    return [lower + abs(value) if lower.is_finite else upper - abs(value) for value in values]


def _generate_index_tuples(length: int, size: int) -> Iterator[tuple[int, ...]]:
    """All tuples of `length` indices below `size`, in order of their maximum index."""
    for largest in range(size):
        tuples = itertools.product(range(largest + 1), repeat=length)
        yield from (indices for indices in tuples if max(indices, default=0) == largest)
