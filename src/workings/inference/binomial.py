"""The exact binomial test of a success probability."""

import math
from bisect import bisect_left
from collections.abc import Iterator

import sympy as sp
from flint import arb, ctx, fmpq, fmpz

from workings.answer import Prose, Step
from workings.answer.answer import format_summary
from workings.errors import WorkingsError
from workings.exact.balls import PRECISION_LOCK
from workings.exact.binomial import compute_binomial_probability
from workings.inference.arguments import parse_alpha, parse_alternative, parse_constant, parse_integer
from workings.inference.arithmetic import append_result
from workings.inference.decisions import NULL, HypothesisTest, make_hypotheses_step
from workings.inputs.numbers import is_decimal, numeral
from workings.probability import Binomial, plot
from workings.syntax import (
    Apply,
    Chain,
    LogicalOperation,
    Name,
    Node,
    Probability,
    Sum,
    make_relation,
    make_sum,
    sympy_to_ast,
)

X = Name("X")
# The working expands a tail term by term only if the term count, numerators and trial count are within these limits.
MAX_TAIL_TERM_COUNT = 6
MAX_TAIL_TERM_NUMERATOR = 10**9
MAX_EXPANDED_TRIAL_COUNT = 1000


def binomial_test(
    successes: object, n: object, p: object = 0.5, alternative: str = "two-sided", alpha: object = 0.05
) -> HypothesisTest:
    """Test whether `successes` in `n` trials are consistent with the success probability `p`.

    The statistic is `successes`. The two-sided p-value sums the probabilities of all outcomes that are no more probable
    than the observed one, as R and SciPy do.
    """
    count, trials = parse_integer(successes, "The number of successes", 0), parse_integer(n, "The number of trials", 1)
    probability, relation, level = parse_constant(p, "p"), parse_alternative(alternative), parse_alpha(alpha)
    if count > trials:
        raise WorkingsError(f"There cannot be {count} successes in {trials} trials. Pass successes before n.")
    if not probability.is_Rational or not 0 <= probability <= 1:
        raise WorkingsError(
            f"p must be a fraction or a decimal between 0 and 1, but it is {format_summary(probability)}."
        )
    below, above = _find_tail_bounds(int(count), int(trials), probability, relation)
    p_value = 1 - compute_binomial_probability(int(trials), probability, below + 1, above - 1)

    def generate_steps() -> Iterator[Step]:
        variable = Binomial(trials, p, name="X")
        lower, upper = variable <= below, variable >= above
        event = upper if below < 0 else lower if above > trials else lower | upper
        yield make_hypotheses_step(Name("p"), relation, numeral(p))
        (declaration,) = variable.make_given_steps()
        yield Step(
            declaration.statement, Prose(t"Under {NULL}, the number of successes has the reference distribution")
        )
        reason = Prose(t"The observed number is {sympy_to_ast(count)}. {_TAIL_REASONS[relation]}")
        chain = _make_tail_sum(int(trials), probability, is_decimal(p), below, above)
        yield Step(append_result(chain, p_value, decimals=False), reason, boxed=True)
        yield Step(plot(variable, shade=event))

    return HypothesisTest(X, count, p_value, level, generate_steps)


_TAIL_REASONS = frozendict(
    {
        ">": "The p-value is the probability of at least as many:",
        "<": "The p-value is the probability of at most as many:",
        "≠": "The two-sided p-value adds up every outcome that is no likelier than that one:",
    }
)


def _make_tail_sum(n: int, p: sp.Rational, decimals: bool, below: int, above: int) -> Chain:
    """Return the probability of X ≤ `below` or X ≥ `above` as a sum, expanded term by term if it is short."""
    x, success, failure = Name("x"), sympy_to_ast(p, decimals), sympy_to_ast(1 - p, decimals)
    powers = success**n if p == sp.S.Half else success**x * failure ** (n - x)
    tails = [
        (make_relation(X, "≤", sympy_to_ast(below)), range(below + 1)),
        (make_relation(X, "≥", sympy_to_ast(above)), range(above, n + 1)),
    ]
    events, outcomes = zip(*(tail for tail in tails if tail[1]), strict=True)
    mass = Apply("binomial", (sympy_to_ast(n), x)) * powers
    sums: list[Node] = [
        Sum(mass, x, sympy_to_ast(tail_outcomes[0]), sympy_to_ast(tail_outcomes[-1])) for tail_outcomes in outcomes
    ]
    chain = Chain(Probability(LogicalOperation("or", events) if len(events) > 1 else events[0])).with_equality(
        make_sum(sums)
    )
    if sum(map(len, outcomes)) > MAX_TAIL_TERM_COUNT or n > MAX_EXPANDED_TRIAL_COUNT:
        return chain
    weights = [math.comb(n, k) * p.p**k * (p.q - p.p) ** (n - k) for tail_outcomes in outcomes for k in tail_outcomes]
    if max(weights) > MAX_TAIL_TERM_NUMERATOR:
        return chain
    total = sympy_to_ast(p.q) ** n
    return chain.with_equality(make_sum(list(map(sympy_to_ast, weights))) / total).with_equality(
        sympy_to_ast(sum(weights)) / total
    )


def _find_tail_bounds(count: int, n: int, p: sp.Rational, relation: str) -> tuple[int, int]:
    """Return (below, above): the outcomes at least as extreme as `count` are X ≤ below and X ≥ above."""
    if relation != "≠":
        return (-1, count) if relation == ">" else (count, n + 1)
    if p in (0, 1):
        return (-1, 0) if count == n * p else _find_tail_bounds(count, n, p, "<" if p else ">")
    mode = (n + 1) * p.p // p.q

    def is_more_probable(outcome: int) -> bool:
        return _is_more_probable(outcome, count, n, fmpq(p.p, p.q - p.p))

    if not is_more_probable(mode):
        return -1, 0
    rising = bisect_left(range(mode), True, key=is_more_probable)
    falling = bisect_left(range(n + 1), True, lo=mode, key=lambda outcome: not is_more_probable(outcome))
    return rising - 1, falling


def _is_more_probable(outcome: int, reference: int, n: int, odds: fmpq) -> bool:
    """Whether P(X = outcome) > P(X = reference). Compares logarithms, or integers if the logarithms' balls overlap."""
    if outcome == reference or (odds == 1 and outcome + reference == n):
        return False
    with PRECISION_LOCK, ctx.workprec(128):
        first, second = (
            k * arb(odds).log() - arb(k + 1).lgamma() - arb(n - k + 1).lgamma() for k in (outcome, reference)
        )
        if not first.overlaps(second):
            return bool(first > second)
    return bool(fmpz.bin_uiui(n, outcome) * odds ** (outcome - reference) > fmpz.bin_uiui(n, reference))
