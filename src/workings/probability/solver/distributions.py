"""Derivation of the distribution of an expression, represented by a declared variable."""

import itertools
from collections.abc import Callable, Iterable, Sequence

import sympy as sp

from workings.errors import LimitError, WorkingsError
from workings.limits import (
    MAX_CONVOLUTION_VALUE_COUNT,
    MAX_DENSITY_SUMMAND_COUNT,
    MAX_TABLE_OUTCOME_COUNT,
    MAX_UNIFORM_SUMMAND_COUNT,
)
from workings.probability.calculus.simplification import simplify_value
from workings.probability.families.declared import DeclaredVariable
from workings.probability.families.densities import Uniform
from workings.probability.families.density import Density
from workings.probability.families.formulas import Continuous
from workings.probability.families.normal import Normal
from workings.probability.families.sums import SampleSum, TableSum, UniformSum, find_common_grid
from workings.probability.families.tables import Discrete
from workings.probability.model.conditions import assume_nonzero
from workings.probability.model.pointwise import make_evaluator
from workings.probability.model.symbols import (
    RandomSymbol,
    are_independent,
    find_random_symbols,
    find_sources,
    split_linear_terms,
)
from workings.probability.model.variables import RandomVariable, ensure_named
from workings.probability.solver.enumeration import (
    MAX_DIRECTLY_ENUMERATED_OUTCOME_COUNT,
    count_outcomes,
    enumerate_outcomes,
    get_masses,
)
from workings.probability.solver.records import (
    ByConvolution,
    ByEnumeration,
    ByFamilyClosure,
    ByStages,
    ByTabulation,
    DistributionResult,
    QueryResult,
)
from workings.probability.solver.transforms import derive_by_cdf, derive_extremum_distribution, derive_marginal


def derive_distribution(subject: RandomVariable) -> DistributionResult:
    expr, sources = subject.expr, find_sources(subject.form)
    if isinstance(expr, RandomSymbol) and isinstance(expr.source, DeclaredVariable):
        if isinstance(expr.source, SampleSum):
            return derive_sample_distribution(expr.source)._replace(subject=subject)
        return DistributionResult(subject, expr.source)
    if solution := find_quotable_distribution(subject):
        return solution
    if samples := [derive_sample_distribution(source) for source in sources if isinstance(source, SampleSum)]:
        return _derive_in_stages(subject, samples)
    size = count_outcomes(sources)
    is_large = (
        size > MAX_DIRECTLY_ENUMERATED_OUTCOME_COUNT if size else len(sources) > 2 or isinstance(expr, sp.Max | sp.Min)
    )
    if is_large and (solution := derive_combined_distribution(subject)):
        return solution
    if size:
        return tabulate_distribution(subject, enumerate_outcomes(sources, None))
    if not all(source.continuous for source in sources):
        raise WorkingsError(
            "This expression has neither a table, a density nor a named distribution. Ask for its probabilities with P."
        )
    if expr.is_Symbol:
        return derive_marginal(subject)
    solution = derive_by_cdf(subject)
    return (
        solution._replace(distribution=family.distribution)
        if (family := _find_named_distribution(subject))
        else solution
    )


def _derive_in_stages(subject: RandomVariable, components: list[DistributionResult]) -> DistributionResult:
    """Derive the distribution of `subject` after replacing each of `components` by its declared variable."""
    inner = derive_distribution(
        RandomVariable(
            subject.expr.xreplace({component.subject.expr: component.distribution.symbol for component in components})
        )
    )
    return DistributionResult(subject, inner.distribution, ByStages(components, inner._replace(subject=subject)))


def tabulate_distribution(
    subject: RandomVariable, enumeration: ByEnumeration, condition_result: QueryResult | None = None
) -> DistributionResult:
    """Tabulate the discrete `subject`, given the event whose probability is `condition_result`."""
    given = condition_result.query.event if condition_result else None
    evaluate, total = make_evaluator(subject.expr), condition_result.value if condition_result else 1
    rows = [(simplify_value(evaluate(point)), p) for point, p in enumeration.rows]
    table = Discrete.from_rows(rows)
    table.table = {value: simplify_value(p / total) for value, p in table.table.items()}
    return DistributionResult(subject, table, ByTabulation(rows, condition_result), given)


def find_quotable_distribution(subject: RandomVariable) -> DistributionResult | None:
    """Return the named distribution of `subject` if a course would quote it: a sum, or a + bX for a Normal X."""
    symbols = find_random_symbols(subject.expr)
    if len(symbols) != 1 or isinstance(symbols[0].source, SampleSum):
        return _find_named_distribution(subject)
    linear = isinstance(symbols[0].source, Normal) and list(split_linear_terms(subject.expr)[1]) == symbols
    return _find_named_distribution(subject) if linear else None


def _find_named_distribution(subject: RandomVariable) -> DistributionResult | None:
    expr = subject.expr
    constant, terms = split_linear_terms(expr)
    if not terms or not are_independent(*terms):
        return None
    if isinstance(expr, sp.Min) and are_independent(*expr.args):
        operand_solutions = [_find_named_distribution(RandomVariable(component)) for component in expr.args]
        minimum_distribution = _fold_distributions(
            (None if component is None else component.distribution for component in operand_solutions),
            lambda a, b: a.derive_minimum(b),
        )
        return (
            None
            if minimum_distribution is None
            else DistributionResult(subject, minimum_distribution, ByFamilyClosure([]))
        )
    candidates = [_find_term_distribution(term) for term in terms]
    if not all(candidates):
        return None
    components = [component for component in candidates if component]
    for coefficient in terms.values():
        assume_nonzero(coefficient)
    scaled = (
        component.distribution if c == 1 else component.distribution.affine(sp.S.Zero, c)
        for component, c in zip(components, terms.values(), strict=True)
    )
    distribution = _fold_distributions(scaled, lambda a, b: a.plus(b))
    if len(components) == 1 and (constant != 0 or distribution is None):
        distribution = components[0].distribution.affine(constant, *terms.values())
    elif distribution is not None and constant != 0:
        distribution = distribution.affine(constant, sp.S.One)
    return None if distribution is None else DistributionResult(subject, distribution, ByFamilyClosure(components))


def _find_term_distribution(term: sp.Expr) -> DistributionResult | None:
    if term.is_Pow and term.exp == 2 and (base := _find_named_distribution(RandomVariable(term.base))):
        distribution = base.distribution.derive_square()
        return (
            None
            if distribution is None
            else DistributionResult(
                RandomVariable(term), distribution, ByFamilyClosure([] if term.base.is_Symbol else [base])
            )
        )
    if not isinstance(term, RandomSymbol) or not isinstance(term.source, DeclaredVariable):
        return None
    if not isinstance(sample := term.source, SampleSum):
        return DistributionResult(RandomVariable(term), term.source) if term.source.family else None
    term_solution = _find_named_distribution(sample.term)
    distribution = None if term_solution is None else term_solution.distribution.repeated(sample.n)
    return (
        None
        if term_solution is None or distribution is None
        else DistributionResult(
            sample, distribution, ByFamilyClosure([] if sample.term.expr.is_Symbol else [term_solution])
        )
    )


def _fold_distributions(
    distributions: Iterable[DeclaredVariable | None],
    rule: Callable[[DeclaredVariable, DeclaredVariable], DeclaredVariable | None],
) -> DeclaredVariable | None:
    total, *others = distributions
    for distribution in others:
        total = None if total is None or distribution is None else rule(total, distribution)
    return total


def derive_sample_distribution(sample: SampleSum) -> DistributionResult:
    if solution := _find_term_distribution(sample.symbol):
        return solution
    if not sample.n.is_Integer:
        raise WorkingsError(
            "The distribution of this sum has no formula in the sample size. Give a number for the size."
        )
    term_solution, n = derive_distribution(sample.term), int(sample.n)
    if term_solution.distribution.size:
        return DistributionResult(
            sample, _convolve_tables([(get_masses(term_solution.distribution), n)]), ByConvolution([term_solution])
        )
    if isinstance(term_solution.distribution, Uniform) and n <= MAX_UNIFORM_SUMMAND_COUNT:
        return DistributionResult(
            sample, UniformSum(n, *term_solution.distribution.support), ByConvolution([term_solution])
        )
    if not term_solution.distribution.continuous or n > MAX_DENSITY_SUMMAND_COUNT:
        raise LimitError(
            f"The exact distribution of a sum is found for at most {MAX_UNIFORM_SUMMAND_COUNT:,} Uniforms, or "
            f"{MAX_DENSITY_SUMMAND_COUNT} terms of another density without a rule of its own. "
            "Use a Normal approximation."
        )
    return DistributionResult(
        sample, _convolve_densities([term_solution.distribution] * n), ByConvolution([term_solution])
    )


def derive_combined_distribution(subject: RandomVariable) -> DistributionResult | None:
    """Derive the distribution of a sum, maximum or minimum of independent components, one component at a time."""
    expr = subject.expr
    if isinstance(expr, sp.Max | sp.Min) and are_independent(*expr.args) and all(map(find_random_symbols, expr.args)):
        return derive_extremum_distribution(
            subject,
            [derive_distribution(ensure_named(RandomVariable(component))) for component in sorted(expr.args, key=str)],
        )
    constant, terms = split_linear_terms(expr)
    if len(terms) < 2 or not are_independent(*terms):
        return None
    components = [derive_distribution(ensure_named(RandomVariable(term))) for term in terms]
    if all(component.distribution.size for component in components):
        scaled = [
            {c * x: p for x, p in get_masses(component.distribution).items()}
            for component, c in zip(components, terms.values(), strict=True)
        ]
        return DistributionResult(
            subject,
            _convolve_tables([(table, 1) for table in (*scaled, {constant: sp.S.One})]),
            ByConvolution(components),
        )
    if (
        not all(component.distribution.continuous for component in components)
        or len(components) > MAX_DENSITY_SUMMAND_COUNT
    ):
        return None
    first, *rest = (c * component.distribution for component, c in zip(components, terms.values(), strict=True))
    return DistributionResult(subject, _convolve_densities([first + constant, *rest]), ByConvolution(components))


def _convolve_densities(terms: Sequence[RandomVariable]) -> DeclaredVariable:
    """Return the density of the sum of `terms`, which are treated as independent even if they are the same variable."""
    total = derive_distribution(terms[0]).distribution
    for term in terms[1:]:
        assert isinstance(total, Density)
        total = derive_by_cdf(Continuous.from_spans(total.spans, total.symbol) + term).distribution
    return total


def _convolve_tables(tables: list[tuple[dict[sp.Expr, sp.Expr], int]]) -> DeclaredVariable:
    if all(entry.is_Rational for table, _ in tables for row in table.items() for entry in row):
        shifted = find_common_grid([table for table, _ in tables])[1]
        if max(map(max, shifted)) < min(MAX_CONVOLUTION_VALUE_COUNT, 1000 * max(map(len, shifted))):
            return TableSum(tables)
    total, product_count = {sp.S.Zero: sp.S.One}, 0
    for table in itertools.chain.from_iterable(itertools.repeat(*pair) for pair in tables):
        if (product_count := product_count + len(total) * len(table)) > MAX_TABLE_OUTCOME_COUNT // 10:
            raise LimitError(
                "This sum has too many terms for a table with symbols or irregular values. Use fewer terms."
            )
        sums = Discrete.from_rows((x + y, p * q) for x, p in total.items() for y, q in table.items())
        total = {value: sp.expand(p) for value, p in sums.table.items()}
    return Discrete.from_rows((value, simplify_value(p)) for value, p in total.items())
