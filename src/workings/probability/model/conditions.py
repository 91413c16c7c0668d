"""The conditions on symbolic parameters that are active while a query is solved, and the signs that they imply."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, partial
from itertools import islice

import sympy as sp

from workings.algebra.budget import UndecidedError, run_with_call_limit
from workings.errors import WorkingsError
from workings.exact.balls import compute_sign
from workings.exact.rationals import compute_square_root
from workings.probability.model.symbols import is_random

# Counting calls is slow, so smaller expressions are rewritten without a limit.
_MAX_UNBUDGETED_NODE_COUNT = 60
_active_conditions: ContextVar[list[sp.Basic]] = ContextVar("known")
_guards: ContextVar[set[sp.Expr]] = ContextVar("guards")


class SeriesIndex(sp.Dummy):
    """The index of a series. It takes every value of its range, so no condition on it may be assumed."""


class UndecidedSignError(WorkingsError):
    """The active conditions do not determine the sign of `value`, and the form of the answer depends on it."""

    def __init__(self, value: sp.Expr) -> None:
        names = " and ".join(sorted(str(symbol) for symbol in value.free_symbols if not is_random(symbol)))
        super().__init__(
            f"The answer takes a different form for different {names}. Give numbers instead."
            if names
            else "The boundaries of this region cannot be ordered. Ask for a simpler event."
        )
        self.value = value


@contextmanager
def collect_guards(guards: set[sp.Expr]) -> Iterator[None]:
    """Add to `guards` each expression in the parameters that the work treats as nonzero without proof."""
    token = _guards.set(guards)
    try:
        yield
    finally:
        _guards.reset(token)


def assume_nonzero(value: sp.Expr) -> None:
    """Record `value` as a guard, unless it is provably nonzero. An expression in a series index needs that proof."""
    if value.free_symbols and find_sign(value) is None and value.has(SeriesIndex):
        raise UndecidedSignError(value)


@contextmanager
def use_conditions(conditions: Iterable[sp.Basic]) -> Iterator[list[sp.Basic]]:
    """Replace the active conditions by `conditions`. The yielded list collects the block's assumptions."""
    token = _active_conditions.set(list(dict.fromkeys(conditions)))
    try:
        yield _active_conditions.get()
    finally:
        _active_conditions.reset(token)


@contextmanager
def extend_conditions(conditions: Iterable[sp.Basic]) -> Iterator[None]:
    """Add `conditions` for the duration of the block, such as the range of an outer variable of integration."""
    active = _active_conditions.get([])
    extra = [condition for condition in dict.fromkeys(conditions) if condition not in active]
    token, start = _active_conditions.set(active), len(active)
    active += extra
    try:
        yield
    finally:
        del active[start : start + len(extra)]
        _active_conditions.reset(token)


def assume_condition(condition: sp.Basic) -> None:
    """Add `condition` to the answer. The working states it, and `.at` validates values against it."""
    if is_random(condition) or condition.has(SeriesIndex):
        raise UndecidedSignError(condition.lhs - condition.rhs)
    if condition not in (active := _active_conditions.get([])):
        active.append(condition)


def make_inequality(larger: sp.Expr, smaller: sp.Expr | int, strictly: bool = True) -> sp.Basic:
    """Return the unevaluated relation larger > smaller, or larger ≥ smaller if not `strictly`."""
    return (sp.Gt if strictly else sp.Ge)(larger, smaller, evaluate=False)


def make_integer_condition(value: sp.Expr) -> sp.Basic:
    return sp.Eq(value, sp.floor(value, evaluate=False), evaluate=False)


def find_sign(value: sp.Expr) -> int | None:
    """Return the sign of `value` under the active conditions, or None if they do not determine it.

    The sign is generic: `value` can be 0 on the boundary of a range and at the zeros of a guard. In a series index,
    which takes every value of its range, the sign is strict.
    """
    if value.is_Rational or not value.free_symbols:
        return compute_sign(value)
    if value.has(sp.oo, -sp.oo):
        return -1 if value.has(-sp.oo) else 1
    active, has_index = _active_conditions.get([]), value.has(SeriesIndex)
    for side in (1, -1) if has_index else ():
        if make_inequality(side * value, 0) in active:
            return side
    rewritten = value.xreplace(_parametrize_conditions(tuple(active)))
    result = None
    for rewrite in (lambda same: same, sp.expand, sp.factor):
        if (rewritten := _rewrite_within_budget(rewrite, rewritten)) is None:
            break
        if not rewritten.free_symbols:
            return compute_sign(rewritten)
        if rewritten.is_nonnegative or rewritten.is_nonpositive:
            side = 1 if rewritten.is_nonnegative else -1
            if rewritten.is_positive if side > 0 else rewritten.is_negative:
                return side
            if not has_index:
                result = side
                break
    if not has_index and not is_random(value):
        _guards.get(set()).add(value)
    return result


def _rewrite_within_budget(rewrite: Callable[[sp.Expr], sp.Expr], value: sp.Expr) -> sp.Expr | None:
    """Return `rewrite(value)`, or None if `value` is large and the rewrite exceeds the call limit."""
    if next(islice(sp.preorder_traversal(value), _MAX_UNBUDGETED_NODE_COUNT, None), None) is None:
        return rewrite(value)
    try:
        return run_with_call_limit(partial(rewrite, value))
    except UndecidedError:
        return None


def resolve_sign(value: sp.Expr, default_sign: int = 0, positive_first: bool = True) -> int:
    """Return the sign of `value`, making an assumption if it is undetermined.

    With `positive_first`, try assuming that its symbols are positive. Otherwise assume `default_sign`, or raise
    `UndecidedSignError` if that is 0.
    """
    if (resolved_sign := find_sign(value)) is not None:
        return resolved_sign
    if positive_first and not (default_sign and value.as_coeff_Add()[0]):
        unsigned = sorted((s for s in value.free_symbols if not is_random(s) and find_sign(s) is None), key=str)
        positive = [make_inequality(symbol, 0) for symbol in unsigned]
        with extend_conditions(positive):
            resolved_sign = find_sign(value)
        if resolved_sign is not None:
            for condition in positive:
                assume_condition(condition)
            return resolved_sign
    if not default_sign:
        raise UndecidedSignError(value)
    terms = sp.Add.make_args(default_sign * value)
    negative_terms = [term for term in terms if term.could_extract_minus_sign()]
    assume_condition(
        make_inequality(sp.Add(*(term for term in terms if term not in negative_terms)), -sp.Add(*negative_terms))
    )
    return default_sign


def compare_values(left: sp.Expr, right: sp.Expr, default_sign: int = 0) -> int:
    """Return -1, 0 or 1 as `left` is less than, equal to or greater than `right`."""
    if left.is_Rational and right.is_Rational:
        difference = left.p * right.q - right.p * left.q
        return (difference > 0) - (difference < 0)
    if left == right:
        return 0
    for side, end in ((1, left), (-1, right)):
        if end in (sp.oo, -sp.oo):
            return side * compute_sign(end)
    return resolve_sign(left - right, default_sign)


def make_signed_symbols(value: sp.Expr) -> tuple[dict[sp.Expr, sp.Expr], dict[sp.Expr, sp.Expr]]:
    """Return a map from the positive symbols of `value` to SymPy dummies with that assumption, and its inverse."""
    signed_symbols = {s: sp.Dummy(s.name, positive=True) for s in value.free_symbols if find_sign(s) == 1}
    return signed_symbols, {dummy: symbol for symbol, dummy in signed_symbols.items()}


def simplify_square_root(value: sp.Expr) -> sp.Expr:
    """Return the square root of `value`, simplified with the known signs: σ from σ²."""
    if not value.free_symbols:
        return compute_square_root(value)
    signed_symbols = {s: sp.Dummy(s.name, real=True) for s in value.free_symbols} | make_signed_symbols(value)[0]
    return sp.sqrt(value.xreplace(signed_symbols)).xreplace({dummy: symbol for symbol, dummy in signed_symbols.items()})


@lru_cache(maxsize=256)
def _parametrize_conditions(conditions: tuple[sp.Basic, ...]) -> dict[sp.Expr, sp.Expr]:
    """Express the symbols through positive slack variables so that `conditions` hold: a < b gives b = a + u.

    A condition that cannot be expressed in this way is skipped, which only leaves more signs undetermined.
    """
    values: dict[sp.Expr, sp.Expr] = {}
    for condition in conditions:
        if isinstance(condition, sp.Gt | sp.Ge | sp.Lt | sp.Le):
            excess = sp.together((condition.gts - condition.lts).xreplace(values))
            numerator, denominator = excess.as_numer_denom()
            if (
                denominator.is_positive
                and not numerator.is_positive
                and (change := _substitute_slack(sp.expand(numerator)))
            ):
                values = change | {symbol: value.xreplace(change) for symbol, value in values.items()}
    return values


def _substitute_slack(excess: sp.Expr) -> dict[sp.Expr, sp.Expr]:
    slack = sp.Dummy(positive=True)
    symbols = sorted(excess.free_symbols, key=sp.default_sort_key, reverse=True)
    for symbol in sorted(symbols, key=lambda s: bool(s.is_positive)):
        slope = excess.diff(symbol)
        if not slope.has(symbol) and (slope.is_positive or slope.is_negative):
            bound = -excess.xreplace({symbol: sp.S.Zero}) / slope
            if slope.is_positive and (not symbol.is_positive or bound.is_nonnegative):
                return {symbol: bound + slack}
            if slope.is_negative:
                if not symbol.is_positive:
                    return {symbol: bound - slack}
                if bound.is_positive:
                    return {symbol: bound / (1 + slack)}
    return {}
