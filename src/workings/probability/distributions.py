"""Queries about a distribution: its family, table or density, CDF, quantiles, modes and generating function."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any

import sympy as sp

from workings.answer import Answer, Prose, Step
from workings.errors import WorkingsError
from workings.inputs.numbers import is_decimal
from workings.notation.text import text
from workings.probability.calculus.integrals import DivergenceError, NoClosedFormError
from workings.probability.families.counts import Counting
from workings.probability.families.declared import DeclaredVariable, parse_nonrandom, validate_conditions
from workings.probability.families.density import Density, DensitySpan
from workings.probability.invariants import NONNEGATIVE, UNIT_INTERVAL
from workings.probability.model.conditions import make_inequality, make_integer_condition
from workings.probability.model.names import NameRequest, choose_unused_name
from workings.probability.model.substitution import ParameterSubstitution
from workings.probability.model.symbols import RandomSymbol, is_random
from workings.probability.model.variables import RandomVariable, coerce_condition, coerce_variable, ensure_named
from workings.probability.moments import P, Using, answer_query
from workings.probability.parametric import ParametricAnswer, get_parametric_details
from workings.probability.results import ProbabilityAnswer, QueryContext
from workings.probability.solver.conditioning import derive_conditional_distribution
from workings.probability.solver.distribution_functions import compute_cdf_pieces, compute_quantile, find_modes
from workings.probability.solver.enumeration import get_masses
from workings.probability.solver.records import ByFamilyClosure, DistributionResult, Query
from workings.probability.solver.transforms import evaluate_density
from workings.probability.solver.variances import solve_mean, solve_standard_deviation
from workings.syntax import DistributionNode, Name, Node, make_relation, sympy_to_ast
lazy from workings.probability.explanation.context import ExplanationContext
lazy from workings.probability.explanation.distribution_functions import (
    explain_cdf,
    explain_density,
    explain_density_at,
    explain_mass_formula,
    explain_mode,
    explain_named_result,
    explain_quantile,
    explain_table,
)


class NamedDistribution(sp.Basic):
    """A named distribution as a value. Its `args` are its parameters: the mean and the variance for a Normal."""

    family: str


@cache
def _make_distribution_type(family: str) -> type[NamedDistribution]:
    return type(family, (NamedDistribution,), {"family": family})


class DistributionAnswer(ProbabilityAnswer):
    """An answer whose value is a `NamedDistribution`, a dict from values to probabilities, or a density."""

    solution: DistributionResult

    def at(self, values: Mapping[Any, object]) -> Answer:
        answer = super().at(values)
        if not isinstance(named := answer.value, NamedDistribution):
            return answer
        statement = make_relation(
            self.question.make_explanation_context().make_source_node(self.solution.subject),
            "~",
            _distribution_to_node(named),
        )

        def generate_steps() -> Iterator[Step]:
            *earlier, last = answer.steps
            return iter([*earlier, Step(statement, last.reason, boxed=True)])

        details = get_parametric_details(answer)
        return DistributionAnswer(
            named,
            generate_steps,
            None,
            answer.conditions,
            question=self.question,
            solution=self.solution,
            key=None,
            **details,
        )

    def __repr__(self) -> str:
        if isinstance(named := self.value, NamedDistribution):
            declared = self.solution.distribution
            return text(
                declared.make_distribution_node(self.question.make_explanation_context().decimals)
                if named.args == declared.canonical_parameters
                else _distribution_to_node(named)
            )
        return super().__repr__()


def _distribution_to_node(named: NamedDistribution) -> Node:
    return DistributionNode(named.family, tuple(map(sympy_to_ast, named.args)))


def prepare_distribution(
    x: object, given: object, using: Using = None, *other_variables: RandomVariable, needs_name: bool = True
) -> tuple[QueryContext, DistributionResult]:
    """Derive the distribution of `x`. An expression gets a name, unless it has a named family and not `needs_name`."""
    subject, event = coerce_variable(x), coerce_condition(given)
    if not is_random(subject.expr):
        raise WorkingsError(f"{subject!r} is a constant. Give a random variable, such as Normal(0, sd=1).")
    query_context = QueryContext(ensure_named(subject), event, *other_variables, using=using)
    try:
        with query_context.collect_assumptions():
            solution = derive_conditional_distribution(query_context.subjects[0], event)  # type: ignore[arg-type]
    except (DivergenceError, NoClosedFormError) as error:
        raise WorkingsError(f"The distribution cannot be found. {error}") from None
    if not needs_name and solution.distribution.family and isinstance(solution.method, ByFamilyClosure):
        query_context.subjects[0], solution = subject, solution._replace(subject=subject)
    return query_context, solution


def distribution(x: object, *, given: object = None, using: Using = None) -> Answer:
    """Return the distribution of `x`: its named family if it has one, and otherwise its table or density."""
    query_context, solution = prepare_distribution(x, given, using, needs_name=False)
    declared = solution.distribution
    value: object
    options: dict[str, Any]
    if declared.family:
        value, options = (
            _make_distribution_type(declared.family)(*declared.canonical_parameters),
            {"recompute": _bind_query(distribution, x, given)},
        )
    elif isinstance(declared, Density):
        letter = _get_value_symbol(query_context, solution)
        value, options = (
            _density_to_piecewise(declared, letter),
            {"bounds": NONNEGATIVE, "recompute": _bind_query(pdf, x, given, letter)},
        )
    else:
        value, options = get_masses(declared), {"bounds": UNIT_INTERVAL}
    return _make_distribution_answer(
        query_context, solution, value, lambda context: explain_named_result(context, solution), **options
    )


def _bind_query(
    query: Callable[..., Answer], x: object, given: object, *arguments: sp.Expr
) -> Callable[[ParameterSubstitution], Answer]:
    """A function that calls `query` again with a substitution applied to `x`, `given` and `arguments`."""
    return lambda substitution: query(
        substitution.apply_to_variable(coerce_variable(x)),
        *map(substitution.apply_to_value, arguments),
        given=substitution.apply_to_event(coerce_condition(given)),
    )


def _make_distribution_answer(
    query_context: QueryContext, solution: DistributionResult, value: object, steps: Any, **options: Any
) -> Answer:
    def make_citation(context: ExplanationContext) -> Node | None:
        return (
            make_relation(
                context.make_source_node(solution.subject),
                "~",
                solution.distribution.make_distribution_node(context.decimals),
            )
            if solution.distribution.family
            else None
        )

    return query_context.make_answer(
        value, steps, None, solution.key, DistributionAnswer, solution=solution, make_citation=make_citation, **options
    )


def pmf(x: object, at: object = None, *, given: object = None, using: Using = None) -> Answer:
    """Return the PMF of the discrete `x`: a table, or a formula if the support is infinite or symbolic."""
    if at is not None:
        return P(coerce_variable(x) == at, given=given, using=using)
    query_context, solution = prepare_distribution(x, given, using)
    declared = solution.distribution
    if isinstance(declared, Density):
        raise WorkingsError("A continuous variable has no PMF, as each of its values has probability 0. Use pdf.")
    if declared.size is not None:
        return _make_distribution_answer(
            query_context,
            solution,
            get_masses(declared),
            lambda context: explain_table(context, solution),
            bounds=UNIT_INTERVAL,
        )
    assert isinstance(declared, Counting)
    letter = _get_value_symbol(query_context, solution)
    query_context.conditions += [
        make_integer_condition(letter),
        make_inequality(letter, declared.support[0], strictly=False),
    ]
    query_context.conditions += [make_inequality(declared.support[1], letter, strictly=False)] * (
        declared.support[1] != sp.oo
    )
    query_context.points = {letter}
    label = lambda context: context.make_mass_node([solution.subject.form])  # noqa: E731
    return query_context.make_answer(
        declared.mass(letter),
        lambda context: explain_mass_formula(context, solution),
        label,
        bounds=UNIT_INTERVAL,
        recompute=_bind_query(pmf, x, given, letter),
    )


def pdf(x: object, at: object = None, *, given: object = None, using: Using = None) -> Answer:
    """Return the density of `x`, as a formula in its lowercase letter or at the point `at`."""
    point = _parse_point(at)
    query_context, solution = prepare_distribution(x, given, using)
    if not isinstance(declared := solution.distribution, Density):
        raise WorkingsError("A discrete variable has no density. Use pmf.")
    if point is None or point.free_symbols:
        letter = _get_value_symbol(query_context, solution) if point is None else point
        recompute = _bind_query(pdf, x, given, letter)
        value = _density_to_piecewise(declared, letter)
        return _make_function_answer(
            query_context, solution, "f", point, value, lambda context: explain_density(context, solution), recompute
        )
    with query_context.collect_assumptions():
        value = evaluate_density(declared, point)
    return _make_function_answer(
        query_context,
        solution,
        "f",
        point,
        value,
        lambda context: explain_density_at(context, solution, point, value),
        _bind_query(pdf, x, given, point),
    )


def cdf(x: object, at: object = None, *, given: object = None, using: Using = None) -> Answer:
    """Return the CDF of `x`, as a formula in its lowercase letter or at the point `at`."""
    point = _parse_point(at)
    if point is not None and not point.free_symbols:
        return P(coerce_variable(x) <= at, given=given, using=using)
    query_context, solution = prepare_distribution(x, given, using)
    if point is not None and isinstance(solution.distribution, Counting) and solution.distribution.size is None:
        return P(coerce_variable(x) <= at, given=given, using=using)
    with query_context.collect_assumptions():
        spans = compute_cdf_pieces(solution.distribution)
    letter = _get_value_symbol(query_context, solution) if point is None else point
    cases = [
        (
            below.xreplace({solution.distribution.symbol: letter}),
            _make_upper_condition(letter, upper, solution.distribution),
        )
        for below, _, upper in spans
    ]
    return _make_function_answer(
        query_context,
        solution,
        "F",
        point,
        sp.Piecewise(*cases),
        lambda context: explain_cdf(context, solution, spans),
        _bind_query(cdf, x, given, letter),
    )


def _make_upper_condition(letter: sp.Expr, upper: sp.Expr, declared: DeclaredVariable) -> sp.Basic:
    """Return the condition of the CDF piece that ends at `upper`.

    A continuous CDF's formula may be undefined at its lower bound, so that bound belongs to the previous piece.
    """
    return (
        sp.true
        if upper == sp.oo
        else letter <= upper
        if declared.continuous and upper != declared.support[1]
        else letter < upper
    )


def _make_function_answer(
    query_context: QueryContext,
    solution: DistributionResult,
    letter: str,
    point: sp.Expr | None,
    value: sp.Expr,
    steps: Any,
    recompute: Callable[[ParameterSubstitution], Answer],
) -> Answer:
    def make_label(context: ExplanationContext) -> Node:
        return context.make_function_node(
            letter,
            [solution.subject.form],
            *[] if point is None else [context.make_number(point)],
            given=solution.given,
        )

    return query_context.make_answer(
        value, steps, make_label, bounds=UNIT_INTERVAL if letter == "F" else NONNEGATIVE, recompute=recompute
    )


def _parse_point(at: object) -> sp.Expr | None:
    return None if at is None else parse_nonrandom(at, "The point")


def _get_value_symbol(query_context: QueryContext, solution: DistributionResult) -> sp.Symbol:
    return query_context.make_explanation_context().names.get_value_name(solution.subject.form).symbol


def _density_to_piecewise(declared: Density, x: sp.Expr) -> sp.Expr:
    """Return the density of `declared` as a Piecewise in `x`."""

    def make_span_condition(span: DensitySpan) -> sp.Basic:
        (_, lower, upper), (start, end) = span, declared.find_closed_bounds(span)
        above = sp.true if lower == -sp.oo else x >= lower if start else x > lower
        return above & (sp.true if upper == sp.oo else x <= upper if end else x < upper)

    return sp.Piecewise(
        *((span[0].xreplace({declared.symbol: x}), make_span_condition(span)) for span in declared.spans), (0, True)
    )


def quantile(x: object, p: object, *, given: object = None, using: Using = None) -> Answer:
    """Return the smallest value q with P(x ≤ q) ≥ `p`."""
    level = parse_nonrandom(p, "The level of a quantile")
    message = f"The level p of a quantile must be above 0 and below 1, such as 0.975, but it is {p}."
    query_context, solution = prepare_distribution(x, given, using, RandomVariable(level, decimals=is_decimal(p)))
    query_context.conditions += validate_conditions(
        [make_inequality(level, 0), sp.Lt(level, 1, evaluate=False)], message.__str__
    )
    with query_context.collect_assumptions():
        value, below = compute_quantile(solution.distribution, level)
    return query_context.make_answer(
        value,
        lambda context: explain_quantile(context, solution, level, value, below),
        bounds=solution.distribution.support,
        recompute=_bind_query(quantile, x, given, level),
    )


def median(x: object, *, given: object = None, using: Using = None) -> Answer:
    """The quantile at 1/2."""
    return quantile(x, sp.S.Half, given=given, using=using)


def mode(x: object, *, given: object = None, using: Using = None) -> Answer:
    """Return the value of `x` with the largest probability or density, or a list if several tie."""
    query_context, solution = prepare_distribution(x, given, using)
    with query_context.collect_assumptions():
        modes = find_modes(solution.distribution)
    return query_context.make_answer(
        modes if modes[1:] else modes[0],
        lambda context: explain_mode(context, solution, modes),
        recompute=_bind_query(mode, x, given),
    )


def mgf(x: object, at: object = None, *, using: Using = None) -> Answer:
    """Return the moment generating function E(e^(tX)) of `x`, as a formula in t or at the point `at`."""
    subject = coerce_variable(x)
    parameter_names = map(Name.from_symbol, QueryContext(subject).make_explanation_context().parameters)
    t = choose_unused_name("tsuv", parameter_names).symbol if at is None else parse_nonrandom(at, "The point")
    answer = answer_query(Query("E", ((RandomVariable(t) * subject).exp(),)), using)
    if not t.is_Symbol or not answer.value.xreplace({t: sp.S.Zero}).has(sp.nan, sp.zoo):
        return answer
    nonzero, zero = (make_relation(sympy_to_ast(t), relation, sympy_to_ast(0)) for relation in "≠=")
    remark = Step(Prose(t"The formula is for {nonzero}. At {zero} the function is 1."))
    value = sp.Piecewise((answer.value, sp.Ne(t, 0)), (1, True))
    details = get_parametric_details(answer)
    return ParametricAnswer(value, lambda: (*answer.steps, remark), answer.label, answer.conditions, **details)


def standardize(x: object, *, name: str | None = None) -> RandomVariable:
    """Return (x - E(x))/SD(x) as a named variable."""
    subject = coerce_variable(x)
    query_context = QueryContext(subject)
    with query_context.collect_assumptions():
        center, sd = solve_mean(subject).value, solve_standard_deviation(subject).value
    if sd == 0:
        raise WorkingsError("A constant has standard deviation 0, so it cannot be standardized.")
    decimals = query_context.make_explanation_context().decimals
    score = (subject - RandomVariable(center, decimals=decimals)) / RandomVariable(
        sd, decimals=decimals and sd.is_Rational
    )
    symbol = RandomSymbol.create_symbol(NameRequest(name, letters="ZWUV"), definition=score)
    symbol.conditions = tuple(query_context.conditions)
    return RandomVariable(symbol)
