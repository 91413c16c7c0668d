"""Partition of a count's support into runs of consecutive values, and series over such runs."""

import itertools
from functools import cmp_to_key
from typing import Protocol

import sympy as sp

from workings.probability.calculus.antiderivatives import split_exponential_terms
from workings.probability.calculus.budget import try_within_budget
from workings.probability.calculus.convergence import require_absolute_convergence
from workings.probability.calculus.integrals import DivergenceError, NoClosedFormError
from workings.probability.calculus.regions import find_crossings
from workings.probability.calculus.roots import find_formula_boundaries
from workings.probability.model.conditions import (
    assume_condition,
    compare_values,
    find_sign,
    make_inequality,
    make_integer_condition,
    make_signed_symbols,
    use_conditions,
)
from workings.probability.model.pointwise import NONSMOOTH_FUNCTIONS, make_evaluator, select_branch
from workings.probability.model.symbols import RandomSymbol
from workings.probability.model.variables import Event

# The first and the last value of a run.
type ValueRun = tuple[sp.Expr, sp.Expr]


class CountDistribution(Protocol):
    """The members of a `Counting` family that a series uses."""

    symbol: RandomSymbol
    family: str
    step: sp.Expr

    @property
    def support(self) -> tuple[sp.Expr, sp.Expr]: ...
    def mass(self, x: sp.Expr) -> sp.Expr: ...
    def sum_masses(self, lower: sp.Expr, upper: sp.Expr) -> sp.Expr: ...
    def list_values(self, lower: sp.Expr, upper: sp.Expr) -> list[sp.Expr]: ...
    def moment(self, k: int) -> sp.Expr | None: ...
    def mgf(self, t: sp.Expr) -> sp.Expr | None: ...


def partition_runs(count: CountDistribution, event: Event) -> tuple[list[ValueRun], list[ValueRun]]:
    """Return the runs of `count` on which `event` occurs, and those on which it does not."""
    predicate = event.make_predicate()
    runs_by_outcome: dict[bool, list[ValueRun]] = {True: [], False: []}
    for truth, group in itertools.groupby(
        _split_support(count, event.differences), lambda run: predicate({count.symbol: run[0]})
    ):
        segments = list(group)
        runs_by_outcome[truth].append((segments[0][0], segments[-1][1]))
    return runs_by_outcome[True], runs_by_outcome[False]


def _split_support(count: CountDistribution, exprs: list[sp.Expr]) -> list[ValueRun]:
    """Split the support of `count` wherever one of `exprs` may change sign."""
    (minimum, maximum), step = count.support, count.step
    starts = [minimum]
    for crossing in find_crossings(exprs, count.symbol):
        steps = (crossing - minimum) / step
        if crossing.free_symbols:
            _assume_in_support(crossing, count)
            starts += [crossing, crossing + step]
        elif steps.is_number:
            starts += [minimum + step * sp.ceiling(steps), minimum + step * (sp.floor(steps) + 1)]
        else:
            starts += [sp.ceiling(crossing), sp.floor(crossing) + 1]
        if maximum.free_symbols and crossing.is_number and find_sign(maximum - sp.floor(crossing)) is None:
            assume_condition(make_inequality(maximum, sp.floor(crossing), strictly=False))
    valid_starts = [
        start
        for start in dict.fromkeys(starts)
        if compare_values(start, minimum, 1) >= 0 and find_sign(start - maximum) != 1
    ]
    ordered = sorted(valid_starts, key=cmp_to_key(compare_values))
    return list(zip(ordered, [start - step for start in ordered[1:]] + [maximum], strict=True))


def _assume_in_support(value: sp.Expr, count: CountDistribution) -> None:
    minimum, maximum = count.support
    if not value.is_integer:
        assume_condition(make_integer_condition(value - value.as_coeff_Add()[0] // 1))
    for larger, smaller in ((value, minimum), (maximum, value)):
        if find_sign(larger - smaller) is None:
            assume_condition(make_inequality(larger, smaller, strictly=False))


def count_run_values(count: CountDistribution, value_runs: list[ValueRun]) -> sp.Expr:
    """Return the number of values in `value_runs`. A run of symbolic length counts as 10⁶."""
    sizes = [(last - first) / count.step + 1 for first, last in value_runs]
    return sp.Add(
        *(10**6 if size.free_symbols and not size.has(sp.oo) else sp.oo if size.has(sp.oo) else size for size in sizes)
    )


def sum_series(count: CountDistribution, function: sp.Expr, run: ValueRun) -> sp.Expr:
    """Return Σ function(x) P(X = x) over `run`."""
    first, last = run
    x = count.symbol
    if (last - first).is_Rational:
        evaluate = make_evaluator(function)
        return sp.Add(
            *(evaluate({x: value}) * count.sum_masses(value, value) for value in count.list_values(first, last))
        )
    zero_powers = [power for power in function.atoms(sp.Pow) if power.base == 0]
    for start, _ in _split_support(count, [*find_formula_boundaries(function), *(power.exp for power in zero_powers)])[
        ::-1
    ]:
        if compare_values(start, first) > 0 and compare_values(start, last) <= 0:
            return sum_series(count, function, (first, start - 1)) + sum_series(count, function, (start, last))
    make_evaluator(function)({x: first})
    function = select_branch(function, {x: first}) if function.has(*NONSMOOTH_FUNCTIONS) else function
    function = function.xreplace({power: power.xreplace({x: first}) for power in zero_powers})
    minimum = count.support[0]
    if (
        last == count.support[1]
        and (first - minimum).is_Integer
        and (full_sum := _sum_by_mgf(count, function)) is not None
    ):
        return full_sum - sum_series(count, function, (minimum, first - 1))
    return _sum_by_sympy(function * count.mass(x), x, run)


def _sum_by_mgf(count: CountDistribution, function: sp.Expr) -> sp.Expr | None:
    """E[X^k e^(cX)] is the k-th derivative of the moment generating function at c."""
    x, t = count.symbol, sp.Dummy("t")
    terms, rest = split_exponential_terms(function, x)
    if rest != 0 or not all(k.is_Integer and k >= 0 and not exponent.diff(x).has(x) for _, k, exponent in terms):
        return None
    total = sp.S.Zero
    for coefficient, k, exponent in terms:
        rate = exponent.diff(x)
        if rate == 0:
            moment = count.moment(int(k)) if k else sp.S.One if count.family else None
        else:
            moment = count.mgf(rate)
            if moment is not None and k:
                with use_conditions(()):
                    moment = count.mgf(t).diff(t, k).xreplace({t: rate})  # type: ignore[union-attr]
        if moment is None:
            return None
        total += coefficient * sp.exp(exponent.xreplace({x: sp.S.Zero})) * moment
    return total


def _sum_by_sympy(term: sp.Expr, x: sp.Symbol, run: ValueRun) -> sp.Expr:
    signed_symbols, original_symbols = make_signed_symbols(term)
    j = sp.Dummy("j", integer=True, nonnegative=True)
    if run[1] == sp.oo:
        require_absolute_convergence(term.xreplace({x: j}), j)
    result = try_within_budget(
        lambda: sp.simplify(sp.summation(term.xreplace({**signed_symbols, x: j}), (j, *run))).xreplace(original_symbols)
    )
    if result in (sp.oo, -sp.oo):
        raise DivergenceError("series")
    if isinstance(result, sp.Piecewise) and isinstance(converges := result.args[0].cond, sp.Lt | sp.Le):
        for inner in converges.lts.args if isinstance(converges.lts, sp.Abs) else [converges.lts]:
            assume_condition(make_inequality(inner, 0))
            assume_condition(make_inequality(converges.gts, inner))
        result = result.args[0].expr
    if result is None or result.has(sp.Sum, sp.Piecewise, sp.hyper, sp.nan, sp.zoo, sp.oo, sp.I, sp.exp_polar):
        raise NoClosedFormError("series")
    return result
