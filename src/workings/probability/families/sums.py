"""Sums of independent variables: of a sample, and of tables."""

import math
from collections.abc import Mapping
from functools import cached_property, reduce

import sympy as sp

from workings.errors import WorkingsError
from workings.exact.convolution import Convolution
from workings.probability.families.counts import Counting
from workings.probability.families.declared import POSITIVE_INTEGER, DeclaredVariable, Parameter
from workings.probability.families.density import Density, DensitySpan
from workings.probability.model.names import NameRequest
from workings.probability.model.symbols import DerivedNameRequest, RandomSource, RandomSymbol, find_sources, is_random
from workings.probability.model.variables import RandomVariable, coerce_variable, ensure_named, substitute_forms
from workings.syntax import sympy_to_ast


class SampleSum(DeclaredVariable):
    """The sum of n independent copies of `term`. The sample is independent of `term` itself."""

    n = Parameter("n", POSITIVE_INTEGER)

    def __init__(self, term: RandomVariable, n: object) -> None:
        super().__init__(n=n)
        self.term = term
        self.symbol.name_request.letters = "STUV"
        self.conditions += tuple(condition for source in self.get_parent_sources() for condition in source.conditions)
        self.has_unproved_sign = any(source.has_unproved_sign for source in self.get_parent_sources())

    def get_parent_sources(self) -> list[RandomSource]:
        return find_sources(self.term.form)

    def substitute_parameters(self, replacements: Mapping[sp.Expr, sp.Expr]) -> None:
        super().substitute_parameters(replacements)
        self.term = substitute_forms(self.term, replacements)

    @cached_property
    def mean(self) -> RandomVariable:
        definition = RandomVariable(self.symbol / self.n, self.node / sympy_to_ast(self.n))
        return RandomVariable(
            RandomSymbol.create_symbol(DerivedNameRequest(self.term.form, "bar"), definition=definition)
        )

    def _describe_parameter(self, key: str) -> str:
        return "The size of a sample"


def iid_sum(term: object, n: object, *, name: str | None = None) -> RandomVariable:
    """Return the sum of `n` independent copies of `term`."""
    total = _get_sample_sum(term, n)
    total.symbol.name_request.adopt_name(NameRequest(name, position=(0, 1)))
    return total


def sample_mean(term: object, n: object, *, name: str | None = None) -> RandomVariable:
    """Return the mean of `n` independent copies of `term`, from the same sample as `iid_sum(term, n)`."""
    mean = _get_sample_sum(term, n).mean
    return mean if name is None else mean.form.definition.named(name)


def _get_sample_sum(population: object, n: object) -> SampleSum:
    term = coerce_variable(population)
    if not is_random(term.expr):
        raise WorkingsError("A sample is drawn from a random variable, such as Discrete([1, 2, 3]), not a constant.")
    require_separate(find_sources(term.form))
    total = SampleSum(ensure_named(term), n)
    return vars(find_sources(term.expr)[0]).setdefault("samples", {}).setdefault((term.expr, total.n), total)


def require_separate(sources: list[RandomSource]) -> None:
    """Raise if two samples among `sources` are drawn from one variable. Both would start with X₁, so they overlap."""
    populations = [
        parent for source in sources if isinstance(source, SampleSum) for parent in source.get_parent_sources()
    ]
    if len(set(populations)) < len(populations):
        raise WorkingsError(
            "These samples come from the same variable, so it is not clear whether they are separate or overlap. "
            "For two independent groups, declare a variable for each, as in X, Y = Normal(0, sd=1), Normal(0, sd=1), "
            "and use sample_mean(X, 10) - sample_mean(Y, 20). For one sample, combine the terms first, as in "
            "iid_sum(X + X**2, n)."
        )


class TableSum(Counting):
    """The sum of independent draws from `tables`: pairs of a rational table and its number of draws."""

    def __init__(self, tables: list[tuple[dict[sp.Expr, sp.Expr], int]]) -> None:
        super().__init__()
        self.step, shifted = find_common_grid([table for table, _ in tables])
        self._minimum = sp.Add(*(min(table) * copies for table, copies in tables))
        self._sum = Convolution(zip(shifted, (copies for _, copies in tables), strict=True))

    @property
    def support(self) -> tuple[sp.Expr, sp.Expr]:
        return self._minimum, self._minimum + self.step * self._sum.greatest

    def mass(self, x: sp.Expr) -> sp.Expr:
        return self.sum_masses(x, x)

    def sum_masses(self, lower: sp.Expr, upper: sp.Expr) -> sp.Expr:
        if not (lower.is_Rational and upper.is_Rational):
            raise WorkingsError("The PMF of this sum has no closed form. Use numeric thresholds, not symbols.")
        return self._sum.compute_probability(*(int((end - self._minimum) / self.step) for end in (lower, upper)))


def find_common_grid(tables: list[dict[sp.Expr, sp.Expr]]) -> tuple[sp.Rational, list[dict[int, sp.Rational]]]:
    """Return the gcd of all gaps between values, and each table indexed by steps from its minimum."""
    gaps = [{value - minimum: p for value, p in table.items()} for table in tables for minimum in [min(table)]]
    all_gaps = [gap for table in gaps for gap in table]
    step = sp.Rational(math.gcd(*(gap.p for gap in all_gaps)) or 1, reduce(math.lcm, (gap.q for gap in all_gaps)))
    return step, [{int(gap / step): p for gap, p in table.items()} for table in gaps]


class UniformSum(Density):
    """The sum of n independent Uniform(a, b) variables, by Irwin and Hall's formula."""

    def __init__(self, n: int, a: sp.Expr, b: sp.Expr) -> None:
        super().__init__()
        self.n, self.start, self.width = n, n * a, b - a

    @property
    def support(self) -> tuple[sp.Expr, sp.Expr]:
        return self.start, self.start + self.n * self.width

    def below(self, x: sp.Expr) -> sp.Expr | None:
        steps = (x - self.start) / self.width
        return self._sum_alternating(steps, int(steps), self.n) if steps.is_number else None

    @cached_property
    def spans(self) -> list[DensitySpan]:
        steps = (self.symbol - self.start) / self.width
        bounds = [self.start + k * self.width for k in range(self.n + 1)]
        return [(self._sum_alternating(steps, k, self.n - 1) / self.width, *bounds[k : k + 2]) for k in range(self.n)]

    def _sum_alternating(self, steps: sp.Expr, last: int, power: int) -> sp.Expr:
        terms = ((-1) ** k * math.comb(self.n, k) * (steps - k) ** power for k in range(last + 1))
        return sp.Add(*terms) / math.factorial(power)
