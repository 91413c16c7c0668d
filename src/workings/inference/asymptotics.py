"""The central limit theorem: the limiting distribution, and the approximation for a finite n."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

import sympy as sp

from workings.answer import Answer, Prose, Step
from workings.answer.steps import format_list
from workings.errors import WorkingsError
from workings.inference.corrections import correct_comparison
from workings.notation.text import text
from workings.probability import (
    Binomial,
    ChiSquared,
    E,
    Gamma,
    NegativeBinomial,
    Normal,
    P,
    Poisson,
    Var,
    assign_distinct_names,
)
from workings.probability.families.sums import SampleSum
from workings.probability.model.names import choose_unused_name
from workings.probability.model.symbols import find_random_symbols, find_sources, is_random
from workings.probability.model.variables import Comparison, Event, RandomVariable, coerce_variable
from workings.probability.results import QueryContext
from workings.probability.solver.lattices import find_lattice
from workings.syntax import (
    Apply,
    Chain,
    DistributionNode,
    Infinity,
    Name,
    Node,
    Probability,
    QualifiedStatement,
    RoundedNumber,
    equation,
    make_relation,
    sympy_to_ast,
)

# Each of these is a sum of many independent, identically distributed terms.
_SUM_FAMILIES = (SampleSum, Binomial, Poisson, NegativeBinomial, Gamma, ChiSquared)


class NormalDistributionAnswer(Answer):
    """A limiting or approximate Normal distribution. Its value is the pair of mean and variance."""

    def __repr__(self) -> str:
        return text(next(step.statement for step in self.steps if step.boxed and isinstance(step.statement, Node)))


class NormalApproximation(Answer):
    """The Normal approximation to a probability."""

    _event: Event

    @cached_property
    def exact(self) -> Answer | None:
        """The exact probability, or None if the solver cannot compute it."""
        with suppress(WorkingsError):
            return P(self._event)
        return None


def central_limit(x: object, *, using: Collection[Answer] = ()) -> NormalDistributionAnswer:
    """Return the limiting distribution of the mean of n copies of `x`, centred and scaled by √n."""
    term = coerce_variable(x)
    mean, variance = _compute_moments(term, using)

    def generate_steps() -> Iterator[Step]:
        assign_distinct_names([term])
        context = QueryContext(term).make_explanation_context()
        taken = [*map(context.names.get_name, context.symbols), *map(Name.from_symbol, context.parameters)]
        name, n = context.make_source_node(term), choose_unused_name("nmk", taken)
        if not isinstance(name, Name) or (average := name.with_accent("bar")) in taken:
            average = choose_unused_name("YWVU", (other.with_accent("") for other in taken)).with_accent("bar")
        centred = sympy_to_ast(average.symbol - mean.value)
        yield from _explain_moments(mean, variance, using)
        limit = make_relation(
            Apply("sqrt", (n,)) * centred, "→d", DistributionNode("N", (sympy_to_ast(0), sympy_to_ast(variance.value)))
        )
        reason = Prose(t"Let {average} be the mean of {n} independent copies of {name}. By the central limit theorem,")
        yield Step(QualifiedStatement(limit, (make_relation(n, "→", Infinity()),)), reason, boxed=True)
        spread = sympy_to_ast(variance.value / n.symbol)
        reason = Prose(
            t"A limit in {n} has no {n} left in it. The approximation for one large {n} is another statement, and "
            t"keeps it. By the central limit theorem, roughly,"
        )
        yield Step(make_relation(average, "~approx", DistributionNode("N", (sympy_to_ast(mean.value), spread))), reason)

    return NormalDistributionAnswer((sp.S.Zero, variance.value), generate_steps)


def normal_approximation(target: object, *, correction: bool = False, using: Collection[Answer] = ()) -> Answer:
    """Return the approximate distribution of a sum or mean, or the approximate probability of an event about one.

    With `correction`, each value is replaced by the interval of one lattice step around it: k - ½ to k + ½ for a count.
    """
    subject = target if isinstance(target, Event) else coerce_variable(target)
    total = _extract_sum(subject)
    mean, variance = _compute_moments(total, using)

    def explain_distribution(*others: RandomVariable) -> Iterator[Step]:
        assign_distinct_names([subject, *others])
        context = QueryContext(subject).make_explanation_context()
        yield from _explain_moments(mean, variance, using)
        distribution = DistributionNode("N", (context.make_number(mean.value), context.make_number(variance.value)))
        reason = Prose(
            t"{context.make_source_node(total)} adds up many independent terms. So, by the central limit theorem, "
            t"roughly,"
        )
        yield Step(
            make_relation(context.make_source_node(total), "~approx", distribution), reason, boxed=subject is total
        )

    if not isinstance(subject, Event):
        return NormalDistributionAnswer((mean.value, variance.value), explain_distribution)
    normal = Normal(mean.value, var=variance.value)
    normal.symbol.name_request.letters, normal.decimals = "WVU", any(side.decimals for side in subject.sides)
    lattice = find_lattice(total.expr)
    normal_event = subject.map_comparisons(
        lambda comparison: (
            correct_comparison(comparison, total.form, lattice, normal)
            if correction
            else _substitute_normal(comparison, total, normal)
        )
    )
    approximate = P(normal_event)

    def generate_steps() -> Iterator[Step]:
        opening = list(explain_distribution(normal))
        yield from opening
        label = Probability(QueryContext(subject).make_explanation_context().make_source_node(subject))
        qualifier = (
            ", with a continuity correction" if correction else ", without a continuity correction" * bool(lattice)
        )
        yield Step(f"Put a variable with exactly that distribution in its place{qualifier}.")
        if correction and lattice and lattice.step != 1:
            step, half_step = (
                sympy_to_ast(size, decimals=size.is_Rational) for size in (lattice.step, lattice.step / 2)
            )
            yield Step(Prose(t"The possible values are {step} apart, so each one extends {half_step} on either side."))
        yield from _deduplicate_steps(approximate.steps, boxes=False)
        chain = Chain(label).with_link("≈", approximate.label or label, "by the central limit theorem")
        value = approximate.value
        yield Step(
            chain.with_link("≈", RoundedNumber(value)) if value.is_number else chain.with_equality(sympy_to_ast(value)),
            "So",
            boxed=True,
        )
        if (exact := answer.exact) is not None:
            yield Step("For comparison, the exact probability can be found too.")
            yield from _deduplicate_steps(exact.steps, previous_steps=opening)

    conditions = dict.fromkeys((*mean.conditions, *variance.conditions, *approximate.conditions))
    answer = NormalApproximation(approximate.value, generate_steps, None, conditions, _event=subject)
    return answer


def _compute_moments(x: RandomVariable, using: Collection[Answer]) -> tuple[Answer, Answer]:
    mean = E(x, using=using)
    variance = Var(x, using=using)
    if variance.value == 0:
        raise WorkingsError("The central limit theorem needs a variance above 0, and this variable is constant.")
    return mean, variance


def _explain_moments(mean: Any, variance: Any, using: Collection[Answer]) -> Iterator[Step]:
    """Yield the workings of `mean` and `variance`, or only their values if `using` contains both."""
    earlier = [getattr(answer, "key", None) for answer in using]
    if all(moment.key in earlier for moment in (mean, variance)):
        values = [equation(moment.label, sympy_to_ast(moment.value)) for moment in (mean, variance)]
        yield Step(Prose(t"From before, {format_list(values)}."))
    else:
        yield from _deduplicate_steps(mean.steps, variance.steps, boxes=False)


def _extract_sum(subject: RandomVariable | Event) -> RandomVariable:
    """Return the single variable of `subject`, which must be linear in sums of many terms."""
    if isinstance(subject, Event):
        symbols = find_random_symbols(*(side.form for side in subject.sides))
        if len(symbols) != 1:
            raise WorkingsError('The event must be about one variable. Name the expression: (X - Y).named("D").')
        subject = RandomVariable(symbols[0])
    linear = not any(is_random(subject.expr.diff(symbol)) for symbol in find_random_symbols(subject.expr))
    if not linear or not all(type(source) in (*_SUM_FAMILIES, Normal) for source in find_sources(subject.form)):
        raise WorkingsError(
            "The central limit theorem is about a sum of many terms. Ask about iid_sum(X, n), sample_mean(X, n), "
            "or a Binomial, Poisson or Gamma variable."
        )
    return subject


def _substitute_normal(comparison: Comparison, total: RandomVariable, normal: RandomVariable) -> Event:
    if comparison.relation in "=≠":
        raise WorkingsError("Each value of a Normal variable has probability 0. For a count, pass correction=True.")
    left, right = (
        RandomVariable(side.form.xreplace({total.form: normal.form}), decimals=side.decimals)
        for side in (comparison.left, comparison.right)
    )
    return Comparison(left, comparison.relation, right)


def _deduplicate_steps(
    *workings: Iterable[Step], previous_steps: Iterable[Step] = (), boxes: bool = True
) -> Iterator[Step]:
    """Yield the steps of `workings`, skipping each statement that was yielded or is in `previous_steps`."""
    seen = {step.statement for step in previous_steps}
    for step in (step for working in workings for step in working):
        if step.statement not in seen:
            seen.add(step.statement)
            yield Step(step.statement, step.reason, boxes and step.boxed)
