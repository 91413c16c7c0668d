"""Steps that state the model, its likelihood and its log-likelihood."""

from collections.abc import Iterator

from workings.answer import Prose, Step
from workings.answer.steps import format_list
from workings.likelihood.explanation.context import DerivationContext
from workings.syntax import (
    Apply,
    Indicator,
    Node,
    Product,
    StatementList,
    Sum,
    equation,
    make_product,
    make_relation,
    make_sum,
    sympy_to_ast,
)


def explain_likelihood(context: DerivationContext) -> Iterator[Step]:
    support = context.problem.support
    yield Step(
        context.write.write_model(), f"Each observation has the {'mass function' if support.is_discrete else 'density'}"
    )
    if support.is_inferred and support.conditions:
        yield Step("No support was given. This is the usual one over which the formula totals 1.")
    if support.joint_conditions:
        ranges = [node for c in support.joint_conditions for node in context.write.write_symbol_range(c.args[0], [c])]
        yield Step(Prose(t"It is a joint mass function, in which also {format_list(ranges)}."))
    if support.total not in (1, None):
        yield Step("The formula lacks a constant factor that would make it total 1. That does not move the maximum.")
    yield from _explain_parameter_space(context)
    yield from _explain_counts(context)
    yield from _explain_moving_support(context) if context.problem.moving_support else _explain_fixed_support(context)


def _explain_parameter_space(context: DerivationContext) -> Iterator[Step]:
    write, problem = context.write, context.problem
    if problem.nonzero_factors:
        yield Step(
            Prose(
                t"It is a density for either sign of "
                t"{format_list([*map(write.write_unindexed, problem.nonzero_factors)])}."
            )
        )
    if problem.derived_constraints:
        ranges = format_list(write.write_conditions(problem.derived_constraints))
        yield Step(Prose(t"It must not be negative anywhere on its support, which requires {ranges}."))
    if problem.unresolved_factors:
        conditions = [
            make_relation(write.write_unindexed(factor), "≥", sympy_to_ast(0)) for factor in problem.unresolved_factors
        ]
        yield Step(Prose(t"The parameters must make {format_list(conditions)} for every possible observation."))


def _explain_counts(context: DerivationContext) -> Iterator[Step]:
    counts = context.write.counts
    if counts:
        definitions = tuple(context.add_definition(equation(name, count)) for name, count in counts.items())
        yield Step(StatementList(definitions), "Count the observations that fall under each case:")
    if len(counts) == len(context.problem.density.pieces):
        total_count = context.add_definition(equation(make_sum([*counts]), context.write(context.problem.statistics.n)))
        yield Step(total_count, "Each falls under just one case, so we may assume that")


def _explain_fixed_support(context: DerivationContext) -> Iterator[Step]:
    write, problem = context.write, context.problem
    product = context.add_definition(
        equation(write.likelihood, write.write_over_sample(Product, _write_factor(context)))
    )
    yield Step(product, "The observations are independent, so the likelihood is a product:")
    chain = context.add_definition(equation(write.log_likelihood, Apply("log", (write.likelihood,))))
    chain = chain.with_equality(write.write_over_sample(Sum, write(problem.log))).with_equality(
        write(problem.statistics.sum_over_sample(problem.log))
    )
    yield Step(
        context.verify_statement(chain),
        Prose(t"Take its logarithm, which peaks at the same place{_describe_ranges(context)}:"),
    )


def _explain_moving_support(context: DerivationContext) -> Iterator[Step]:
    write, problem, statistics = context.write, context.problem, context.problem.statistics
    indicators = (
        Indicator(write.index_names(event))
        for event in write.write_symbol_range(problem.variable, problem.moving_support)
    )
    yield Step(
        equation(
            write.likelihood, write.write_over_sample(Product, make_product([_write_factor(context), *indicators]))
        ),
        "The support moves with the parameter, so one observation outside it makes the likelihood 0. An indicator "
        "says so. It is a factor, never an exponent, and the ends of the support count as inside:",
    )
    used = [
        statistic
        for statistic in (statistics.minimum, statistics.maximum)
        if any(e.has(statistic) for e in problem.sample_bounds)
    ]
    conditions = format_list([write.write_inequality(sample_bound) for sample_bound in problem.sample_bounds])
    extremes = StatementList(tuple(equation(write(statistic), write.write_extreme(statistic)) for statistic in used))
    yield Step(extremes, Prose(t"Every indicator is 1 just when {conditions}, where"))
    chain = context.add_definition(
        equation(write.log_likelihood, write.write_over_sample(Sum, Apply("log", (_write_factor(context),))))
    )
    chain = chain.with_equality(write(statistics.sum_over_sample(problem.log)))
    yield Step(context.verify_statement(chain), Prose(t"Take the logarithm there{_describe_ranges(context)}:"))


def _write_factor(context: DerivationContext) -> Node:
    """The factor of the likelihood for observation i."""
    factors = [(context.write.index_names(formula), weight) for weight, formula, _ in context.problem.density.pieces]
    return make_product([factor if weight == 1 else factor ** context.write(weight) for factor, weight in factors])


def _describe_ranges(context: DerivationContext) -> str:
    ranges = context.write.write_ranges()
    return Prose(t", for {format_list(ranges)}") if ranges else ""
