"""The records of the solver: queries, results, and the method by which each result was computed."""

from typing import NamedTuple

import sympy as sp

from workings.probability.calculus.integrals import EvaluatedIntegral
from workings.probability.calculus.regions import Region
from workings.probability.calculus.series import ValueRun
from workings.probability.families.counts import Counting
from workings.probability.families.declared import DeclaredVariable
from workings.probability.families.density import Density, DensitySpan
from workings.probability.families.sums import SampleSum
from workings.probability.model.symbols import RandomSymbol, SamplePoint
from workings.probability.model.variables import Event, RandomVariable


class Query(NamedTuple):
    """P of an event, or E, Var, SD, Cov or Corr of variables. E with an event is E[g · 1{event}]."""

    operator: str
    variables: tuple[RandomVariable, ...] = ()
    event: Event | None = None
    given: Event | None = None

    @property
    def function(self) -> sp.Expr:
        """The function whose expectation is queried, which is 1 for P."""
        return self.variables[0].form if self.variables else sp.S.One

    @property
    def key(self) -> tuple[object, ...]:
        events = (None if event is None else event.key for event in (self.event, self.given))
        return self.operator, frozenset(variable.form for variable in self.variables), *events


class QueryResult(NamedTuple):
    query: Query
    value: sp.Expr
    method: object


class DistributionResult(NamedTuple):
    """The distribution of `subject`, represented by a declared variable that has it."""

    subject: RandomVariable
    distribution: DeclaredVariable
    method: object = None
    given: Event | None = None

    @property
    def key(self) -> tuple[object, ...]:
        return "law", self.subject.form, None if self.given is None else self.given.key


# Methods for a probability or a moment.


class ByInspection(NamedTuple):
    reason: str


class ByEnumeration(NamedTuple):
    """A sum over enumerated outcomes, each with its probability."""

    symbols: list[RandomSymbol]
    rows: list[tuple[SamplePoint, sp.Expr]]


class BySummation(NamedTuple):
    """A sum over `runs` of a count's values, or 1 minus that sum if `complement`."""

    distribution: Counting
    runs: list[ValueRun]
    complement: bool = False


class ByArea(NamedTuple):
    """The area under one density, over intervals."""

    distribution: Density
    intervals: list[tuple[sp.Expr, sp.Expr]]


class ByIntegration(NamedTuple):
    symbols: list[RandomSymbol]
    region_integrals: list[tuple[Region, list[EvaluatedIntegral]]]


class ByFamilyFormula(NamedTuple):
    """A formula that the family supplies."""

    distribution: DeclaredVariable


class ByEquivalentQuery(NamedTuple):
    """The value of the equivalent query in `other`."""

    other: QueryResult
    reason: str = ""


class ByDistribution(NamedTuple):
    """The value of `other`, a query about the variable whose distribution is `solution`."""

    solution: DistributionResult
    other: QueryResult


class ByLinearCombination(NamedTuple):
    """`constant` plus a sum of `terms`, each a coefficient and a result."""

    constant: sp.Expr
    terms: list[tuple[sp.Expr, QueryResult]]
    reason: str


class ByProduct(NamedTuple):
    """The product of the results for independent `factors`."""

    factors: list[QueryResult]


class ByQuotient(NamedTuple):
    """`numerator` divided by the product of `denominators`: a conditional probability or mean, or a correlation."""

    numerator: QueryResult
    denominators: list[QueryResult]


class ByProductMoment(NamedTuple):
    """E(XY) - E(X)E(Y)."""

    product: QueryResult
    means: list[QueryResult]


class BySquareRoot(NamedTuple):
    variance: QueryResult


class ConditionalCase(NamedTuple):
    """One outcome of the conditioning variable, its probability, and the result given that outcome."""

    event: Event
    probability: sp.Expr
    result: QueryResult


class ByCases(NamedTuple):
    """The law of total probability or expectation, over finitely many `cases`."""

    cases: list[ConditionalCase]


class BySeries(NamedTuple):
    """The law of total probability or expectation, over the infinite support of a count.

    From `start` on, `term` is the result when the count equals its symbol. `cases` are the values below `start`.
    """

    distribution: Counting
    term: sp.Expr
    start: sp.Expr
    cases: list[ConditionalCase]


class ByMonomials(NamedTuple):
    """A polynomial with too many terms to write out, averaged term by term."""

    term_count: int


class ByMomentConvolution(NamedTuple):
    """The moment of this `order` of a sum, from the moments of its independent `summands`."""

    summands: list[sp.Expr]
    order: int


class BySampleMoments(NamedTuple):
    """A moment of the sum of a sample, from those of one observation."""

    sample: SampleSum
    moments: list[QueryResult]


# Methods for a distribution.


class ByFamilyClosure(NamedTuple):
    """A family that is closed under the operation, with the distributions of the `components`."""

    components: list[DistributionResult]


class ByTabulation(NamedTuple):
    """The value and the probability of each outcome."""

    rows: list[tuple[sp.Expr, sp.Expr]]
    condition_result: QueryResult | None = None


class ByConvolution(NamedTuple):
    components: list[DistributionResult]


class ByCdf(NamedTuple):
    """The CDF method. Each of `ranges` has the bounds of `symbol`, the regions of the event, and the CDF."""

    symbol: RandomSymbol
    ranges: list[tuple[sp.Expr, sp.Expr, list[Region], sp.Expr]]
    slopes: list[sp.Expr]
    condition_result: QueryResult | None = None


class ByMarginalization(NamedTuple):
    """A joint density with the other variables integrated out, on each range of the remaining variable."""

    ranges: list[tuple[DensitySpan, ByIntegration]]


class ByConditionalDensity(NamedTuple):
    """A joint density at one `value` of a variable, divided by that variable's `marginal_density` there."""

    marginal: DistributionResult
    value: sp.Expr
    marginal_density: sp.Expr
    joint: list[sp.Expr]


class ByStages(NamedTuple):
    """The distributions of the `components`, and then the `final` distribution in terms of them."""

    components: list[DistributionResult]
    final: DistributionResult


class ByExtremum(NamedTuple):
    """The maximum or minimum of independent `components`, with its CDF if it is continuous."""

    components: list[DistributionResult]
    cdf_spans: list[DensitySpan]
