"""A density with its logarithm, its support and its parameter space."""

import copy
import itertools
from contextlib import AbstractContextManager
from functools import cached_property, partial, reduce

import sympy as sp

from workings.errors import LimitError, WorkingsError
from workings.exact.balls import compute_sign
from workings.likelihood.model.density import DensityModel, EmptyParameterSpaceError
from workings.likelihood.model.logarithm import expand_logarithm
from workings.likelihood.model.nonnegativity import derive_constraints, infer_positive_parameters
from workings.likelihood.model.ranges import find_bounds, is_inequality, is_strict, make_interval_conditions
from workings.likelihood.model.signs import resolve_signs
from workings.likelihood.model.statistics import SampleStatistics
from workings.limits import MAX_LOG_DENSITY_DEGREE
from workings.probability.calculus.budget import try_within_budget
from workings.probability.calculus.roots import find_singularities
from workings.probability.model.conditions import extend_conditions, find_sign, make_inequality, use_conditions

# A formula with more operations than this is simplified, and its sign sought, within a budget of calls.
MAX_UNBUDGETED_OPERATION_COUNT = 20
_MOVING_SUPPORT_MESSAGE = (
    r'A support that depends on a parameter must bound the observation itself, as r"0 \le x \le \theta" does.'
)


class LikelihoodProblem:
    """The log-density of `density`, and the conditions on its symbols.

    `domain_conditions` make the expanded logarithm real, and `ranges` are the conditions on the parameters. The support
    consists of `fixed_support` and of `moving_support`, which depends on the `support_parameters`.

    `constraints` are the ranges that the log-likelihood does not enforce by itself: the assumed ones, and the
    `derived_constraints` that keep the formula nonnegative. `unresolved_factors` must be nonnegative too, but gave no
    constraint on the parameters alone.
    """

    def __init__(self, density: DensityModel) -> None:
        self.density, self.statistics = density, SampleStatistics(density)
        self.unknowns, self.variable = density.unknowns, density.variable
        log, domain_conditions, case_factors = _expand_pieces(density)
        self.log, self.domain_conditions, self.nonzero_factors, self.support = resolve_signs(
            density, log, domain_conditions
        )
        self.natural_ranges = [
            requirement for requirement in self.domain_conditions if not requirement.has(*density.observed)
        ]
        self.ranges = [*density.assumed, *self.natural_ranges, *self.support.joint_conditions]
        self.fixed_support = [condition for condition in self.support.conditions if not condition.has(*self.unknowns)]
        self.moving_support = [
            self._close_bound(condition) for condition in self.support.conditions if condition not in self.fixed_support
        ]
        self.support_parameters = [
            parameter
            for parameter in self.unknowns
            if any(support_bound.has(parameter) for support_bound in self.moving_support)
        ]
        self.integer_parameters = self._find_integer_parameters()
        self.derived_constraints: list[sp.Basic] = []
        self.unresolved_factors: list[sp.Expr] = []
        self._derive_constraints(case_factors)
        self.ranges += self.derived_constraints
        self.constraints = [*filter(self._is_constraint, density.assumed), *self.derived_constraints]
        self._validate_bounds()

    def assume_ranges(self) -> AbstractContextManager[list[sp.Basic]]:
        """A context in which signs are decided inside the parameter space and the support."""
        x, statistics, fixed = self.variable, self.statistics, _to_inequalities(self.fixed_support)
        sample_points = statistics.means[x], statistics.minimum, statistics.maximum
        inherited = [
            make_inequality(c.gts.xreplace({x: point}), c.lts.xreplace({x: point}))
            for point in sample_points
            for c in fixed
        ]
        cases = [bound for case in self.density.cases for bound in make_interval_conditions(sp.S.Zero, case, sp.S.One)]
        ranges = sorted(_to_inequalities(self.ranges), key=lambda c: (c.has(sp.Pow), len(c.free_symbols)))
        return use_conditions(
            [
                make_inequality(statistics.n, 0),
                *ranges,
                *fixed,
                *self.moving_support,
                *self.domain_conditions,
                *inherited,
                *cases,
            ]
        )

    def _find_integer_parameters(self) -> list[sp.Symbol]:
        """Those assumed to be integers. Any other membership or equality on a parameter is refused."""
        memberships = [c for c in self.density.assumed if not is_inequality(c) and c.has(*self.unknowns)]
        if any(c.args[0] not in self.support_parameters or c.args[1] != sp.Integers for c in memberships):
            raise WorkingsError(
                "A score needs a parameter that ranges over an interval. Assume inequalities only: substitute an "
                "equality into the formula. Only a parameter that bounds the support can be assumed an integer."
            )
        return [condition.args[0] for condition in memberships]

    def _derive_constraints(self, case_factors: list[sp.Expr]) -> None:
        density, x = self.density, self.variable
        domain_conditions = [
            requirement for requirement in self.domain_conditions if requirement.has(*density.observed)
        ]
        factors = [requirement.gts for requirement in domain_conditions if requirement.has(*self.unknowns)]
        parameter_free = [requirement for requirement in domain_conditions if not requirement.has(*self.unknowns)]
        radicands = {p.base for p in self.log.atoms(sp.Pow) if p.exp.is_Rational and not p.exp.is_Integer}
        factors += [radicand for radicand in sorted(radicands, key=str) if radicand.has(*self.unknowns)]
        known = [*_to_inequalities([*self.ranges, *self.fixed_support]), *self.moving_support, *parameter_free]
        for factor in [*factors, *case_factors]:
            with use_conditions([*known, *self.derived_constraints]):
                if find_sign(factor) == 1:
                    continue
                if factor.has(x) and not (self.support.conditions or self.support.total):
                    raise WorkingsError(
                        "The range of the parameters depends on the support, which was not inferred. Give support=."
                    )
                if factor in case_factors:
                    conditions = None
                elif not factor.has(x):
                    conditions = [make_inequality(factor, 0, strictly=False)]
                elif (conditions := derive_constraints(density, self.support, factor)) is None:
                    conditions = infer_positive_parameters(density, self.support, self.ranges, factor) or None
            if conditions is None:
                self.unresolved_factors.append(factor)
            for condition in conditions or ():
                if condition.has(*density.observed):
                    self.unresolved_factors.append(condition.gts)
                elif condition.has(*self.unknowns):
                    self.derived_constraints.append(condition)
                elif condition.free_symbols:
                    self.ranges.append(condition)
                else:
                    raise WorkingsError("The formula is negative on part of its support. Check it and support=.")

    def _validate_bounds(self) -> None:
        """Refuse numeric bounds that leave a parameter no value."""
        for parameter in self.unknowns if self.density.assumed else ():
            own_conditions = [condition for condition in self.ranges if condition.free_symbols == {parameter}]
            with use_conditions([]):
                symbol_bounds = [
                    (bound, self.is_open(condition))
                    for condition in own_conditions
                    for bound in find_bounds(parameter, [condition])
                ]
            for (lower, is_lower_open), (upper, is_upper_open) in itertools.permutations(symbol_bounds, 2):
                is_open = is_lower_open or is_upper_open
                if lower.is_lower and not upper.is_lower and compute_sign(upper.value - lower.value) < is_open:
                    raise EmptyParameterSpaceError(
                        f"The conditions on {self.density.format_expression(parameter)} contradict one another, or the "
                        "range over which the formula is a density. Correct assume=."
                    )

    def _is_constraint(self, condition: sp.Basic) -> bool:
        """Whether an assumption restricts the parameters more than the logarithm does."""
        if not is_inequality(condition) or not condition.has(*self.unknowns):
            return False
        with use_conditions(self.natural_ranges):
            return find_sign(condition.gts - condition.lts) != 1

    def is_open(self, condition: sp.Basic) -> bool:
        """Whether the parameter space excludes the points where `condition` holds with equality."""
        return is_strict(condition) and condition in (*self.density.assumed, *self.derived_constraints)

    def add_condition(self, condition: sp.Basic) -> LikelihoodProblem:
        """This problem on the part of its parameter space where `condition` holds."""
        restricted = copy.copy(self)
        restricted.ranges = [*self.ranges, condition]
        return restricted

    def find_singular_factors(self, expression: sp.Expr) -> list[sp.Expr]:
        """The factors with a parameter, of the denominators and logarithms in `expression`, that may change sign."""
        positive = {requirement.gts for requirement in self.domain_conditions}
        bases = (
            factor.as_base_exp()[0]
            for singularity in sorted(set(find_singularities(expression)), key=str)
            if singularity.has(*self.unknowns) and (singularity not in positive or not singularity.is_Add)
            for factor in sp.Mul.make_args(
                singularity
                if singularity.is_Atom or singularity.is_positive or self._is_sum_of_positives(singularity)
                else sp.factor(singularity)
            )
        )
        return [
            base
            for base in dict.fromkeys(bases)
            if base.has(*self.unknowns) and not {base, -base} & positive and not self.find_sign(base)
        ]

    def _is_sum_of_positives(self, value: sp.Expr) -> bool:
        """Whether every term is nonnegative and one is a positive parameter, or a power of one, as in s² + (x - m)²."""
        terms = sp.Add.make_args(value)
        bases = {term.as_coeff_Mul()[1].as_base_exp()[0] for term in terms}
        return any(requirement.gts in bases for requirement in self.natural_ranges) and all(
            self.find_sign(term) == 1 for term in terms
        )

    def differentiate_log(self, *parameters: sp.Symbol) -> sp.Expr:
        """Differentiate the log-density. SymPy keeps the terms separate if it takes one parameter at a time."""
        return reduce(sp.diff, parameters, self.log)

    def find_sign(self, value: sp.Expr) -> int | None:
        """The sign of `value`, if the signs of the summands of its sample sums determine it."""
        with self.assume_ranges(), extend_conditions(self.statistics.find_sign_conditions(value)):
            if self.constraints:
                value = self._mask_exponentials(value)
            return (
                try_within_budget(partial(find_sign, value))
                if sp.count_ops(value) > MAX_UNBUDGETED_OPERATION_COUNT
                else find_sign(value)
            )

    def _mask_exponentials(self, value: sp.Expr) -> sp.Expr:
        """With a positive symbol for each exponential of a parameter. A bound of 0.01 would give it degree 100."""
        powers = (power for power in value.atoms(sp.Pow, sp.exp) if power.exp.has(*self.unknowns))
        return value.xreplace({power: sp.Dummy(positive=True) for power in powers if find_sign(power.base) == 1})

    def _close_bound(self, support_bound: sp.Basic) -> sp.Basic:
        """Make a support bound non-strict. That does not change a density, and shifts a discrete bound by 1."""
        if not is_inequality(support_bound):
            raise WorkingsError(_MOVING_SUPPORT_MESSAGE)
        return make_inequality(
            support_bound.gts,
            support_bound.lts + int(is_strict(support_bound) and self.support.is_discrete),
            strictly=False,
        )

    @property
    def limits(self) -> list[sp.Basic]:
        """All inequalities on the parameters, including those in the sample minimum and maximum."""
        return [
            condition
            for condition in filter(is_inequality, self.ranges + self.sample_bounds)
            if condition.has(*self.unknowns)
        ]

    @cached_property
    def sample_bounds(self) -> list[sp.Basic]:
        """`moving_support` as conditions on the sample minimum and maximum."""
        with use_conditions(self.ranges):
            symbol_bounds = list(find_bounds(self.variable, self.moving_support))
        if len(symbol_bounds) < len(self.moving_support):
            raise WorkingsError(_MOVING_SUPPORT_MESSAGE)
        minimum, maximum = self.statistics.minimum, self.statistics.maximum
        return [
            make_inequality(minimum, e.value, False) if e.is_lower else make_inequality(e.value, maximum, False)
            for e in symbol_bounds
        ]


def _to_inequalities(conditions: list[sp.Basic]) -> list[sp.Basic]:
    """The inequalities among `conditions`, and the bounds of each finite set of numbers."""
    inequalities = list(filter(is_inequality, conditions))
    for subject, members in (condition.args for condition in conditions if isinstance(condition, sp.Contains)):
        if members.is_FiniteSet and not members.free_symbols:
            inequalities += make_interval_conditions(members.inf, subject, members.sup)
    return inequalities


def _expand_binomials(value: sp.Expr, density: DensityModel) -> dict[sp.Expr, sp.Expr]:
    """Each binomial coefficient with a parameter in it, in terms of Γ, which shows the parameter's range."""
    arguments = (binomial.args for binomial in value.atoms(sp.binomial) if binomial.has(*density.unknowns))
    return {sp.binomial(n, k): sp.gamma(n + 1) / (sp.gamma(k + 1) * sp.gamma(n - k + 1)) for n, k in arguments}


def _expand_pieces(density: DensityModel) -> tuple[sp.Expr, list[sp.Basic], list[sp.Expr]]:
    """The weighted sum of the logarithms of the pieces, its domain conditions, and the case factors.

    A condition that one case puts on the observation does not apply to the others. The case factors are those whose
    sign in their case depends on a parameter, each multiplied by the weight of that case.
    """
    terms, domain_conditions, case_factors = [], [], []
    for weight, _, value in density.pieces:
        with use_conditions([*density.assumed, *density.support]):
            log, positives = expand_logarithm(value.xreplace(_expand_binomials(value, density)), density.observed)
        terms += [weight * term for term in sp.Add.make_args(log)]
        domain_conditions += [
            requirement for requirement in positives if weight == 1 or not requirement.has(density.variable)
        ]
        case_factors += [
            weight * requirement.gts
            for requirement in positives
            if requirement not in domain_conditions and requirement.has(*density.unknowns)
        ]
    powers = [power for power in sp.Add(*terms).atoms(sp.Pow) if power.base.is_Add and power.exp.is_Number]
    if any(abs(power.exp) > MAX_LOG_DENSITY_DEGREE for power in powers):
        raise LimitError(f"The logarithm of a density can raise a sum to a power of at most {MAX_LOG_DENSITY_DEGREE}.")
    return sp.Add(*terms), list(dict.fromkeys(domain_conditions)), case_factors
