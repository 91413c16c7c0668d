"""The law of total probability or expectation, over the values of a discrete variable."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import sympy as sp

from workings.errors import LimitError, WorkingsError
from workings.exact.balls import compute_sign
from workings.limits import MAX_CASE_COUNT, MAX_LEADING_CASE_COUNT, MAX_SIGN_COUNT
from workings.probability.calculus.integrals import DivergenceError, NoClosedFormError
from workings.probability.calculus.regions import find_crossings
from workings.probability.calculus.series import sum_series
from workings.probability.calculus.simplification import simplify_value
from workings.probability.families.counts import Counting
from workings.probability.model.conditions import (
    SeriesIndex,
    UndecidedSignError,
    assume_condition,
    assume_nonzero,
    extend_conditions,
    find_sign,
    make_inequality,
)
from workings.probability.model.domains import find_violations
from workings.probability.model.pointwise import UndefinedExpressionError
from workings.probability.model.symbols import RandomSource, SamplePoint
from workings.probability.model.variables import RandomVariable, join_events
from workings.probability.solver.definedness import substitute_case
from workings.probability.solver.enumeration import count_outcomes, enumerate_outcomes
from workings.probability.solver.records import ByCases, BySeries, ConditionalCase, Query, QueryResult

type QuerySolver = Callable[[Query], QueryResult]

_leading_case_counter: ContextVar[Iterator[int]] = ContextVar("leading case counter")


@contextmanager
def _share_case_counter() -> Iterator[Iterator[int]]:
    """The counter of leading cases, which nested conditionings share with the outermost one."""
    with _leading_case_counter.set(_leading_case_counter.get(itertools.count(1))):
        yield _leading_case_counter.get()


def condition_on_table(query: Query, sources: list[RandomSource], solve: QuerySolver) -> QueryResult | None:
    """The sum over the outcomes of the first finite source, or None if there is no such source."""
    if not (finite_sources := [source for source in sources if source.size]):
        return None
    if (count_outcomes(finite_sources) or 0) > MAX_CASE_COUNT:
        raise LimitError(
            f"With a variable of infinite support, the others can have at most {MAX_CASE_COUNT:,} outcomes."
        )
    with _share_case_counter():
        cases = [_solve_case(query, point, p, solve) for point, p in enumerate_outcomes(finite_sources[:1], None).rows]
    return QueryResult(query, simplify_value(_sum_cases(cases)), ByCases(cases))


def condition_on_count(query: Query, sources: list[RandomSource], solve: QuerySolver) -> QueryResult | None:
    """The series over the values of a count, or None if no count gives one with a closed form."""
    for count in (source for source in sources if isinstance(source, Counting)):
        try:
            return _sum_over_count(query, count, solve)
        except UndefinedExpressionError, DivergenceError, LimitError:
            raise
        except WorkingsError:
            continue
    return None


def _sum_over_count(query: Query, count: Counting, solve: QuerySolver) -> QueryResult:
    """The general term holds above a threshold. Each value up to the threshold is solved separately."""
    minimum, maximum = count.support
    term, threshold = _find_general_term(query, count, solve)
    if threshold != minimum and find_sign(maximum - threshold) is None:
        assume_condition(make_inequality(maximum, threshold, strictly=False))
    values = count.list_values(minimum, threshold)
    with _share_case_counter() as counter:
        # The first value of every series is checked, and does not count.
        _validate_leading_case_count(max((next(counter) for _ in values[1:]), default=0))
        cases = [_solve_case(query, {count.symbol: value}, count.mass(value), solve) for value in values]
    while cases and sp.expand(term.xreplace({count.symbol: values[len(cases) - 1]}) - cases[-1].result.value) == 0:
        cases.pop()
    start = minimum + len(cases)
    tail = sp.S.Zero if term == 0 else sum_series(count, term, (start, maximum))
    return QueryResult(query, simplify_value(_sum_cases(cases) + tail), BySeries(count, term, start, cases))


def _find_general_term(query: Query, count: Counting, solve: QuerySolver) -> tuple[sp.Expr, sp.Expr]:
    """The result as a formula in the symbol of `count`, and the threshold above which that formula holds."""
    index = SeriesIndex("k", integer=True)
    threshold = count.support[0]
    signs: list[sp.Basic] = []
    while True:
        try:
            with extend_conditions([make_inequality(index, threshold), *signs]):
                term = _solve_case(query, {count.symbol: index}, sp.S.One, solve).result.value
                for violation in find_violations(term):
                    assume_nonzero(violation.operand)
        except UndecidedSignError as error:
            if error.value.free_symbols != {index} or not threshold.is_Integer or len(signs) >= MAX_SIGN_COUNT:
                raise
            threshold, side = _find_eventual_sign(error.value.xreplace({index: count.symbol}), count, threshold)
            if (condition := make_inequality(side * error.value, 0)) in signs or not side:
                raise
            signs.append(condition)
        else:
            if term.has(sp.Sum):
                raise NoClosedFormError("series")
            return term.xreplace({index: count.symbol}), threshold


def _find_eventual_sign(value: sp.Expr, count: Counting, threshold: sp.Expr) -> tuple[sp.Expr, int]:
    """A threshold of at least `threshold` above which `value` keeps one sign, and that sign, or 0 if it is not real."""
    threshold = max([threshold, *map(sp.ceiling, find_crossings([value], count.symbol))])
    _validate_leading_case_count(int(threshold - count.support[0]))
    sample = value.xreplace({count.symbol: threshold + 1})
    return threshold, compute_sign(sample) if sample.is_real else 0


def _validate_leading_case_count(case_count: int) -> None:
    if case_count > MAX_LEADING_CASE_COUNT:
        raise LimitError(
            f"At most {MAX_LEADING_CASE_COUNT} values of a count can be treated one by one before its series has a "
            "general term. Use smaller thresholds, or normal_approximation."
        )


def _solve_case(query: Query, point: SamplePoint, probability: sp.Expr, solve: QuerySolver) -> ConditionalCase:
    event = join_events("and", [RandomVariable(symbol) == RandomVariable(value) for symbol, value in point.items()])
    return ConditionalCase(
        event, probability, solve(substitute_case(query, point, lambda case_event: solve(Query("P", event=case_event))))
    )


def _sum_cases(cases: list[ConditionalCase]) -> sp.Expr:
    return sp.Add(*(case.probability * case.result.value for case in cases))
