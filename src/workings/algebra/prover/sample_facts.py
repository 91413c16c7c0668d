"""The facts of a fully specified model: the dependence between its variables and between their observations.

`DependenceStructure` stores only the independence that a document states. `SampleStructure` also stores covariances
between observations, and tracks the range of each index.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from workings.algebra.normal.atoms import (
    AggregateAtom,
    ExpectationAtom,
    VariableAtom,
    find_variables,
    get_stem,
    is_function,
)
from workings.algebra.normal.forms import ONE, Atom, NormalForm, make_constant, make_monomial, multiply_forms, sum_forms
from workings.algebra.normal.rewriting import (
    INDEX_KIND,
    ConditioningVariables,
    is_measurable,
    make_expectation,
    substitute_atoms,
)
from workings.algebra.prover.facts import FactSet
from workings.algebra.prover.independence import expand_in_cumulants, group_factors
from workings.algebra.prover.index_ranges import (
    IndexSolver,
    expand_sum,
    find_free_indices,
    get_offset,
    has_bound_index,
    is_index_indicator,
    make_delta,
)
from workings.syntax import Name

# A variable without its observation index: its name pattern, and its other indices.
type Series = tuple[Name, tuple[NormalForm, ...]]

_GENERIC_INDEX = VariableAtom(Name("i"), INDEX_KIND).form


class CovarianceRule(NamedTuple):
    """Cov(first, second) = value, for all values of their free indices that are at least `min_lag` apart."""

    first: VariableAtom
    second: VariableAtom
    value: NormalForm
    min_lag: int = 1


@dataclass(frozen=True)
class SampleStructure:
    # For each name pattern with observations, the position of the observation index among its indices.
    index_positions: Mapping[Name, int] = frozendict()
    # The variables on which the relations between observations are conditional.
    given: ConditioningVariables = ()
    # Pairs of groups of variables, where one group is independent of the other.
    independent_groups: tuple[tuple[frozenset[Series], frozenset[Series]], ...] = ()
    # Variables that are independent of all the others, given `given`.
    isolated: frozenset[Series] = frozenset()
    covariance_rules: tuple[CovarianceRule, ...] = ()
    has_independent_observations: bool = False
    has_identical_observations: bool = False
    # Whether two observations to which no rule applies are uncorrelated.
    has_zero_default: bool = False

    def get_series(self, variable: VariableAtom) -> Series:
        position = self.index_positions.get(variable.name)
        return variable.name, tuple(part for index, part in enumerate(variable.parts) if index != position)

    def get_index(self, variable: VariableAtom) -> NormalForm | None:
        position = self.index_positions.get(variable.name)
        return None if position is None else variable.parts[position]

    def find_indices(self, form: NormalForm, given: ConditioningVariables = ()) -> set[NormalForm | None]:
        """Return the observation index of each variable in `form` that `given` does not fix, None if unindexed."""
        return set(map(self.get_index, _find_unknown_variables(form, given)))

    def move_to_index(self, form: NormalForm, index: NormalForm, given: ConditioningVariables = ()) -> NormalForm:
        values: dict[Atom, NormalForm] = {}
        for variable in _find_unknown_variables(form, given):
            parts = list(variable.parts)
            parts[self.index_positions[variable.name]] = index
            values[variable] = VariableAtom(variable.name, variable.kind, *parts).form
        return substitute_atoms(form, values)

    def factor_mean(self, atom: ExpectationAtom, facts: FactSet) -> NormalForm | None:
        """Express `atom` in moments of single observations and of independent variables, or return None."""
        ((term, _),) = atom.body
        if any(
            isinstance(part, AggregateAtom) and not is_measurable(part, atom.given) for part in atom.body.nested_atoms
        ):
            return None
        factors = [make_monomial([pair]) for pair in term.powers]
        if (factored := self._split_independent_groups(atom, factors)) is not None:
            return factored
        if atom.given != self.given or term.word:
            return None

        def is_isolated(first: VariableAtom, second: VariableAtom) -> bool:
            pair = {self.get_series(first), self.get_series(second)}
            has_observations = self.get_index(first) is not None or self.get_index(second) is not None
            return len(pair) == 2 and pair <= self.isolated and has_observations

        if len(blocks := group_factors(factors, is_isolated)) > 1:
            return multiply_forms(make_expectation(block, atom.given) for block in blocks)
        indices = self.find_indices(atom.body, atom.given)
        if None in indices:
            return None
        if len(indices) > 1:
            return self._split_observations(factors, facts)
        if self.has_identical_observations and not atom.given and not _has_fixed_data(atom.body):
            return make_expectation(self.move_to_index(atom.body, _GENERIC_INDEX))
        return None

    def _split_independent_groups(self, atom: ExpectationAtom, factors: list[NormalForm]) -> NormalForm | None:
        unknown = _find_unknown_variables(atom.body, atom.given)
        if not self.independent_groups or len(set(map(self.get_index, unknown)) - {None}) > 1:
            return None
        for left, right in self.independent_groups:
            if atom.given:
                stems = {get_stem(name) for name, _ in right if name in self.index_positions}
                is_known_right = all(
                    self.get_series(variable) in right or variable.name in stems for variable in atom.given
                )
                is_left = all(
                    self.get_series(variable) in left for variable in find_variables(atom.body) if variable.random
                )
                if is_known_right and is_left:
                    return make_expectation(atom.body)
                continue
            sides = [
                [factor for factor in factors if set(map(self.get_series, _find_unknown_variables(factor))) <= group]
                for group in (left, right)
            ]
            if all(sides) and len(sides[0]) + len(sides[1]) == len(factors) and not atom.body.has_words:
                return multiply_forms(make_expectation(multiply_forms(side)) for side in sides)
        return None

    def _split_observations(self, factors: list[NormalForm], facts: FactSet) -> NormalForm | None:
        if any(len(self.find_indices(factor, self.given)) > 1 for factor in factors):
            return None
        if not self.has_independent_observations:
            variables = [factor.atom for factor in factors]
            match variables:
                case [VariableAtom() as first, VariableAtom() as second]:
                    return self._expand_pair(first, second, facts)
            return None

        def get_index(block: NormalForm) -> NormalForm:
            return self._get_indices(*_find_unknown_variables(block, self.given))[0]

        blocks: dict[NormalForm, NormalForm] = {}
        for factor in factors:
            blocks[get_index(factor)] = blocks.get(get_index(factor), ONE) * factor
        return expand_in_cumulants(
            list(blocks.values()),
            lambda form: make_expectation(form, self.given),
            get_index,
            lambda block, index: self.move_to_index(block, index, self.given),
            lambda first, second: make_delta(first - second),
        )

    def _expand_pair(self, first: VariableAtom, second: VariableAtom, facts: FactSet) -> NormalForm | None:
        """Return E(`first` `second`) as a sum of cases over their indices."""
        first_index, second_index = self._get_indices(first, second)
        moved = self.move_to_index(second.form, first_index, self.given)
        covariance = make_expectation(first.form * moved, self.given) - make_expectation(
            first.form, self.given
        ) * make_expectation(moved, self.given)
        cases = [(make_delta(first_index - second_index), covariance)]
        for rule in self.covariance_rules:
            orders = [(first, second), (second, first)]
            matches = [
                self._match_rule(rule, *pair)
                for pair in orders
                if list(map(self.get_series, pair)) == [self.get_series(rule.first), self.get_series(rule.second)]
            ]
            cases += matches[:1] if len(self._find_rule_indices(rule)) == 2 else matches
        if not self.has_zero_default:
            uncovered = ONE - sum_forms(indicator for indicator, _ in cases)
            if has_bound_index(uncovered) or facts.reduce_form(uncovered):
                return None
        means = make_expectation(first.form, self.given) * make_expectation(second.form, self.given)
        return means + sum_forms(indicator * value for indicator, value in cases)

    def _match_rule(
        self, rule: CovarianceRule, first: VariableAtom, second: VariableAtom
    ) -> tuple[NormalForm, NormalForm]:
        """Return the indicator that `rule` applies to `first` and `second`, and their covariance in that case."""
        patterns, indices = self._get_indices(rule.first, rule.second), self._get_indices(first, second)
        values: dict[Atom, NormalForm] = {}
        for pattern, index in zip(patterns, indices, strict=True):
            for letter in find_free_indices(pattern):
                values.setdefault(letter, index - get_offset(pattern))
        differences = [
            index - substitute_atoms(pattern, values) for pattern, index in zip(patterns, indices, strict=True)
        ]
        indicator = multiply_forms(map(make_delta, differences))
        if len(values) == 2:
            near_lags = range(1 - rule.min_lag, rule.min_lag)
            indicator = ONE - sum_forms(make_delta(indices[0] - indices[1] - make_constant(lag)) for lag in near_lags)
        return indicator, substitute_atoms(rule.value, values)

    def _find_rule_indices(self, rule: CovarianceRule) -> set[VariableAtom]:
        return find_free_indices(rule.first) | find_free_indices(rule.second)

    def _get_indices(self, *variables: VariableAtom) -> list[NormalForm]:
        return [variable.parts[self.index_positions[variable.name]] for variable in variables]


@dataclass(frozen=True)
class SampleFacts(FactSet):
    structure: SampleStructure = field(default_factory=SampleStructure)
    index_solver: IndexSolver = field(default_factory=IndexSolver)

    @property
    def is_empty(self) -> bool:
        return False

    def _derive_value(self, atom: Atom) -> NormalForm | None:
        if is_index_indicator(atom):
            return self.index_solver.evaluate_indicator(atom)
        if isinstance(atom, AggregateAtom):
            # Variables that the model lists one by one, as X_1 and X_2, have no moments for a general index.
            summed = (
                variable
                for variable in find_variables(atom.body)
                if variable.random and atom.bound_index in variable.nested_atoms
            )
            if atom.operation == "sum" and any(self.structure.get_index(variable) is None for variable in summed):
                return expand_sum(atom.body, atom.bound_index, atom.lower_limit, atom.upper_limit)
            return self.index_solver.evaluate_sum(atom)
        if is_function(atom, "abs"):
            return next((known for known in self.index_solver.nonnegative if atom.parts[0] in (known, -known)), None)
        factored = self.structure.factor_mean(atom, self) if isinstance(atom, ExpectationAtom) else None
        return super()._derive_value(atom) if factored is None or factored == atom.form else factored


def _find_unknown_variables(form: NormalForm, given: ConditioningVariables = ()) -> list[VariableAtom]:
    return [variable for variable in find_variables(form) if not is_measurable(variable, given)]


def _has_fixed_data(form: NormalForm) -> bool:
    """Return whether `form` contains a fixed value that varies by observation, such as X_i in exp(X_i u_i)."""
    return any(variable.parts and not variable.random for variable in find_variables(form))
