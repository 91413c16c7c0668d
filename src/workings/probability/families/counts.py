"""Families on evenly spaced values, whose probabilities follow a formula."""

import math

import sympy as sp
from flint import fmpq
from sympy.functions.combinatorial.numbers import stirling

from workings.errors import LimitError, WorkingsError
from workings.exact.binomial import compute_binomial_probability
from workings.exact.rationals import flint_to_rational
from workings.limits import MAX_COUNT_VALUE_COUNT
from workings.probability.calculus.convergence import require_convergent_ratio
from workings.probability.families.declared import (
    NONNEGATIVE_INTEGER,
    POSITIVE,
    POSITIVE_INTEGER,
    POSITIVE_PROBABILITY,
    PROBABILITY,
    DeclaredVariable,
    Parameter,
)
from workings.probability.families.registry import Parameterization
from workings.probability.model.conditions import make_inequality
from workings.probability.model.names import choose_unused_name
from workings.syntax import Name
from workings.syntax.to_sympy import evaluate_function, evaluate_power


class Counting(DeclaredVariable):
    """A family on the integers of its `support`. A subclass must define `mass`."""

    step = sp.S.One
    # The name of the standard series from which the working derives the moments.
    series_name = ""

    @property
    def support(self) -> tuple[sp.Expr, sp.Expr]:
        return sp.S.Zero, sp.oo

    def mass(self, x: sp.Expr) -> sp.Expr:
        """P(X = x), for x in the support."""
        raise NotImplementedError

    def sum_masses(self, lower: sp.Expr, upper: sp.Expr) -> sp.Expr:
        """P(lower ≤ X ≤ upper), for finite bounds in the support."""
        if (upper - lower).is_Rational:
            return sp.Add(*map(self.mass, self.list_values(lower, upper)))
        taken = map(Name.from_symbol, self.get_parameter_symbols() | lower.free_symbols | upper.free_symbols)
        index = choose_unused_name("jkim", taken).symbol
        return sp.Sum(self.mass(index), (index, lower, upper))

    def list_values(self, lower: sp.Expr, upper: sp.Expr) -> list[sp.Expr]:
        count = int((upper - lower) / self.step) + 1
        if count > MAX_COUNT_VALUE_COUNT:
            raise LimitError(f"A sum over the values of a variable can have at most {MAX_COUNT_VALUE_COUNT:,} terms.")
        return [lower + index * self.step for index in range(count)]

    def compute_factorial_moment(self, k: int) -> sp.Expr | None:
        """E[X(X - 1)...(X - k + 1)]."""
        return None

    def make_factorial_moment_series(self, k: int, index: sp.Symbol) -> sp.Expr | None:
        """The series of the factorial moment of order `k`, reindexed by `index` to a standard series."""
        return None

    def moment(self, k: int) -> sp.Expr | None:
        if self.compute_factorial_moment(1) is None:
            return None
        return sp.Add(*(stirling(k, j) * self.compute_factorial_moment(j) for j in range(1, k + 1)))

    @property
    def size(self) -> int | None:
        steps = (self.support[1] - self.support[0]) / self.step
        return int(steps) + 1 if steps.is_Integer else None

    def get_outcomes(self) -> dict[tuple[sp.Expr, ...], sp.Expr]:
        return {(x,): self.sum_masses(x, x) for x in self.list_values(*self.support)}


class Binomial(Counting):
    """The number of successes in n independent trials."""

    family = "Binomial"
    parameterizations = (
        Parameterization(lambda n, p: Binomial(n, p)),
        Parameterization(lambda p: Bernoulli(p)),
    )
    has_quoted_moments = True
    n = Parameter("n", NONNEGATIVE_INTEGER)
    p = Parameter("p", PROBABILITY)

    def __init__(self, n: object, p: object, *, name: str | None = None) -> None:
        super().__init__(name, n=n, p=p)

    @property
    def support(self) -> tuple[sp.Expr, sp.Expr]:
        return self.n if self.p == 1 else sp.S.Zero, sp.S.Zero if self.p == 0 else self.n

    def mass(self, x: sp.Expr) -> sp.Expr:
        return (1 if x == self.n else sp.binomial(self.n, x)) * self.p**x * (1 - self.p) ** (self.n - x)

    def sum_masses(self, lower: sp.Expr, upper: sp.Expr) -> sp.Expr:
        if all(value.is_Rational for value in (self.n, self.p, lower, upper)):
            return compute_binomial_probability(int(self.n), self.p, int(lower), int(upper))
        return super().sum_masses(lower, upper)

    def compute_factorial_moment(self, k: int) -> sp.Expr:
        return _compute_falling_factorial(self.n, k) * self.p**k

    def compute_variance(self) -> sp.Expr:
        return self.n * self.p * (1 - self.p)

    def mgf(self, t: sp.Expr) -> sp.Expr:
        return evaluate_power(1 - self.p + self.p * sp.exp(t), self.n)

    def modes(self) -> list[sp.Expr]:
        return _find_modes((self.n + 1) * self.p, self.n)

    def plus(self, other: DeclaredVariable) -> DeclaredVariable | None:
        return Binomial(self.n + other.n, self.p) if isinstance(other, Binomial) and other.p == self.p else None

    def repeated(self, n: sp.Expr) -> DeclaredVariable:
        return Binomial(n * self.n, self.p)


class Bernoulli(Binomial):
    """1 with probability p, and otherwise 0."""

    family = "Bernoulli"
    has_quoted_moments = False
    n = sp.S.One

    def __init__(self, p: object, *, name: str | None = None) -> None:
        Counting.__init__(self, name, p=p)

    def mass(self, x: sp.Expr) -> sp.Expr:
        return self.p**x * (1 - self.p) ** (1 - x)


class Poisson(Counting):
    """The number of events in a period, at the mean `rate` per period."""

    family = "Poisson"
    series_name = "the exponential series"
    rate = Parameter("lambda", POSITIVE)

    def __init__(self, rate: object, *, name: str | None = None) -> None:
        super().__init__(name, rate=rate)

    def mass(self, x: sp.Expr) -> sp.Expr:
        return sp.exp(-self.rate) * self.rate**x / sp.factorial(x)

    def sum_masses(self, lower: sp.Expr, upper: sp.Expr) -> sp.Expr:
        if not all(value.is_Rational for value in (self.rate, lower, upper)):
            return super().sum_masses(lower, upper)
        rate = fmpq(self.rate.p, self.rate.q)
        total = fmpq(0)
        for x in reversed(self.list_values(sp.S.Zero, upper)):
            total = total * rate / (x.p + 1) + (x.p >= lower.p)
        return flint_to_rational(total) * sp.exp(-self.rate)

    def compute_factorial_moment(self, k: int) -> sp.Expr:
        return self.rate**k

    def make_factorial_moment_series(self, k: int, index: sp.Symbol) -> sp.Expr:
        return self.rate**k * sp.exp(-self.rate) * sp.Sum(self.rate**index / sp.factorial(index), (index, 0, sp.oo))

    def mgf(self, t: sp.Expr) -> sp.Expr:
        return sp.exp(self.rate * (sp.exp(t) - 1))

    def modes(self) -> list[sp.Expr]:
        return _find_modes(self.rate, sp.oo)

    def plus(self, other: DeclaredVariable) -> DeclaredVariable | None:
        return Poisson(self.rate + other.rate) if isinstance(other, Poisson) else None

    def repeated(self, n: sp.Expr) -> DeclaredVariable:
        return Poisson(n * self.rate)


class Geometric(Counting):
    """The number of trials up to and including the first success: 1, 2, 3, ..."""

    family = "Geometric"
    parameterizations = (
        Parameterization(lambda p: Geometric(p)),
        Parameterization(lambda p: Geometric(p) - 1, "the Geometric counts failures, from 0", ("failures",)),
    )
    convention_group = "waiting time"
    convention = "counts the trials up to and including the first success"
    series_name = "the geometric series and its derivatives"
    p = Parameter("p", POSITIVE_PROBABILITY)

    def __init__(self, p: object, *, name: str | None = None) -> None:
        super().__init__(name, p=p)

    @property
    def support(self) -> tuple[sp.Expr, sp.Expr]:
        return sp.S.One, sp.S.One if self.p == 1 else sp.oo

    def mass(self, x: sp.Expr) -> sp.Expr:
        return self.p * evaluate_power(1 - self.p, x - 1)

    def sum_masses(self, lower: sp.Expr, upper: sp.Expr) -> sp.Expr:
        return (
            self.mass(lower)
            if lower == upper
            else evaluate_power(1 - self.p, lower - 1) - evaluate_power(1 - self.p, upper)
        )

    def compute_factorial_moment(self, k: int) -> sp.Expr:
        return sp.factorial(k) * (1 - self.p) ** (k - 1) / self.p**k

    def mgf(self, t: sp.Expr) -> sp.Expr:
        require_convergent_ratio((1 - self.p) * sp.exp(t))
        return self.p * sp.exp(t) / (1 - (1 - self.p) * sp.exp(t))

    def modes(self) -> list[sp.Expr]:
        return [sp.S.One]

    def plus(self, other: DeclaredVariable) -> DeclaredVariable | None:
        return NegativeBinomial(1, self.p).plus(other)

    def repeated(self, n: sp.Expr) -> DeclaredVariable:
        return NegativeBinomial(n, self.p)

    def derive_minimum(self, other: DeclaredVariable) -> DeclaredVariable | None:
        return Geometric(1 - (1 - self.p) * (1 - other.p)) if isinstance(other, Geometric) else None


class NegativeBinomial(Counting):
    """The number of trials up to and including success number r."""

    family = "NegativeBinomial"
    parameterizations = (
        Parameterization(lambda r, p: NegativeBinomial(r, p)),
        Parameterization(
            lambda r, p: NegativeBinomial(r, p) - r, "the negative Binomial counts failures, from 0", ("failures",)
        ),
    )
    convention_group = "waiting time"
    convention = "counts all the trials, successes included"
    has_quoted_moments = True
    r = Parameter("r", POSITIVE_INTEGER)
    p = Parameter("p", POSITIVE_PROBABILITY)

    def __init__(self, r: object, p: object, *, name: str | None = None) -> None:
        super().__init__(name, r=r, p=p)

    @property
    def support(self) -> tuple[sp.Expr, sp.Expr]:
        return self.r, self.r if self.p == 1 else sp.oo

    def mass(self, x: sp.Expr) -> sp.Expr:
        return sp.binomial(x - 1, self.r - 1) * self.p**self.r * evaluate_power(1 - self.p, x - self.r)

    def moment(self, k: int) -> sp.Expr:
        rising = (stirling(k, j) * (-1) ** (k - j) * sp.rf(self.r, j) / self.p**j for j in range(1, k + 1))
        return sp.Add(*rising)

    def compute_variance(self) -> sp.Expr:
        return self.r * (1 - self.p) / self.p**2

    def mgf(self, t: sp.Expr) -> sp.Expr:
        return Geometric(self.p).mgf(t) ** self.r

    def modes(self) -> list[sp.Expr]:
        return [self.r + failures for failures in _find_modes((self.r - 1) * (1 - self.p) / self.p, sp.oo)]

    def plus(self, other: DeclaredVariable) -> DeclaredVariable | None:
        if isinstance(other, Geometric | NegativeBinomial) and other.p == self.p:
            return NegativeBinomial(self.r + other.support[0], self.p)
        return None

    def repeated(self, n: sp.Expr) -> DeclaredVariable:
        return NegativeBinomial(n * self.r, self.p)


class Hypergeometric(Counting):
    """The number of successes in `draws` taken without replacement from a `population` that holds `successes`."""

    family = "Hypergeometric"
    # The distribution is symmetric in successes and draws, so each order also covers the one that swaps them.
    parameterizations = (
        Parameterization(lambda population, successes, draws: _create_hypergeometric(population, successes, draws)),
        Parameterization(lambda draws, successes, population: _create_hypergeometric(population, successes, draws)),
        Parameterization(lambda draws, population, successes: _create_hypergeometric(population, successes, draws)),
        Parameterization(
            lambda successes, failures, draws: _create_hypergeometric(successes + failures, successes, draws)
        ),
        Parameterization(
            lambda draws, successes, failures: _create_hypergeometric(successes + failures, successes, draws)
        ),
        Parameterization(
            lambda population, draws, p: _create_hypergeometric(population, _count_successes(population, p), draws)
        ),
        Parameterization(
            lambda draws, p, population: _create_hypergeometric(population, _count_successes(population, p), draws)
        ),
    )
    convention = "is given by the size of the population, the successes in it and the number of draws"
    has_quoted_moments = True
    population = Parameter("N", POSITIVE_INTEGER)
    successes = Parameter("K", NONNEGATIVE_INTEGER)
    draws = Parameter("n", NONNEGATIVE_INTEGER)

    def __init__(self, *, population: object, successes: object, draws: object, name: str | None = None) -> None:
        super().__init__(name, population=population, successes=successes, draws=draws)
        for key in ("successes", "draws"):
            self.add_conditions(
                [make_inequality(self.population, self.parameters[key], strictly=False)], key, "at most the population"
            )

    @property
    def support(self) -> tuple[sp.Expr, sp.Expr]:
        return sp.Max(0, self.draws + self.successes - self.population), sp.Min(self.draws, self.successes)

    def mass(self, x: sp.Expr) -> sp.Expr:
        combination_count = sp.binomial(self.successes, x) * sp.binomial(
            self.population - self.successes, self.draws - x
        )
        return combination_count / evaluate_function("binomial", self.population, self.draws)

    def compute_factorial_moment(self, k: int) -> sp.Expr:
        if (k > self.population) == sp.true:
            return sp.S.Zero
        draws, successes, population = (
            _compute_falling_factorial(n, k) for n in (self.draws, self.successes, self.population)
        )
        return draws * successes / population

    def compute_variance(self) -> sp.Expr:
        size, proportion = self.population, self.successes / self.population
        return self.draws * proportion * (1 - proportion) * (size - self.draws) / (size - 1) if size != 1 else sp.S.Zero


def _create_hypergeometric(population: sp.Expr, successes: sp.Expr, draws: sp.Expr) -> Hypergeometric:
    return Hypergeometric(population=population, successes=successes, draws=draws)


def _count_successes(population: sp.Expr, proportion: sp.Expr) -> sp.Expr:
    if proportion.is_Integer:
        raise WorkingsError(f"The proportion of successes must be above 0 and below 1, but it is {proportion}.")
    return population * proportion


def _compute_falling_factorial(n: sp.Expr, k: int) -> sp.Expr:
    return sp.Integer(math.perm(n, k)) if n.is_Integer else sp.Mul(*(n - j for j in range(k)))


def _find_modes(turning_point: sp.Expr, maximum: sp.Expr) -> list[sp.Expr]:
    """Return the modes, given that P(X = x) > P(X = x - 1) exactly for x < `turning_point`."""
    return (
        [x for x in (turning_point - 1, turning_point) if 0 <= x <= maximum]
        if turning_point.is_Integer
        else [sp.floor(turning_point)]
    )
