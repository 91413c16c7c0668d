"""Stores known equations as rewrite rules, and reduces normal forms with them."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import permutations

from workings.algebra.budget import UndecidedError, charge_operations
from workings.algebra.normal.atoms import (
    AggregateAtom,
    ExpectationAtom,
    TraceAtom,
    TransposeAtom,
    VariableAtom,
    find_stems,
    find_variables,
)
from workings.algebra.normal.factoring import cancel_common_factors, compute_numerator, factor_form
from workings.algebra.normal.forms import (
    ONE,
    ZERO,
    Atom,
    NormalForm,
    make_constant,
    make_monomial,
    multiply_forms,
    sum_forms,
)
from workings.algebra.normal.functions import is_index_comparison, make_kronecker_delta
from workings.algebra.normal.matrices import (
    Word,
    get_word_shape,
    make_trace,
    map_words,
    simplify_words,
    transpose_form,
    transpose_word,
    word_to_form,
)
from workings.algebra.normal.rewriting import (
    is_measurable,
    make_expectation,
    make_fresh_index,
    map_atom_parts,
    replace_atoms,
    substitute_atoms,
)
from workings.algebra.normal.series import evaluate_series
from workings.algebra.prover.independence import DependenceStructure
from workings.algebra.prover.rules import RewriteRule, find_vanishing_factors, solve_for_rule
from workings.syntax import Name

# The maximum length of a sum that is expanded because its terms also occur individually.
MAX_SHORT_SUM_TERM_COUNT = 30


class ContradictionError(UndecidedError):
    """An equation is inconsistent with the facts."""


@dataclass(frozen=True)
class FactSet:
    """An immutable set of rewrite rules for atoms and words, and of the `unsolved` equations that gave no rule."""

    rules: tuple[RewriteRule, ...] = ()
    unsolved: tuple[NormalForm, ...] = ()
    # Forms that are assumed to be positive.
    positive: tuple[NormalForm, ...] = ()
    dependence: DependenceStructure = field(default_factory=DependenceStructure)

    @cached_property
    def _value_cache(self) -> dict[Atom, NormalForm | None]:
        return {}

    @property
    def is_empty(self) -> bool:
        """Whether reduction is the identity."""
        return not (self.rules or self.dependence.stems)

    @cached_property
    def word_equations(self) -> list[NormalForm]:
        """The rules for products of matrices. Reduction does not eliminate them, so an assignment must satisfy them."""
        return [rule.left - rule.right for rule in self.rules if rule.left.atom is None]

    @cached_property
    def averaged(self) -> set[Name]:
        """The stems of the random variables that occur in a moment that a rule fixes."""
        means = [atom for rule in self.rules for atom in rule.left.nested_atoms if isinstance(atom, ExpectationAtom)]
        return {variable.stem for atom in means for variable in find_variables(atom.body) if variable.random}

    @cached_property
    def summed(self) -> set[Name]:
        """The stems of the data that occur in a sum that a rule fixes."""
        sums = [rule.left for rule in self.rules if isinstance(rule.left.atom, AggregateAtom | TraceAtom)]
        return {variable.stem for form in sums for variable in find_variables(form) if variable.parts or variable.shape}

    def with_equation(
        self,
        difference: NormalForm,
        unknowns: Collection[Atom] = (),
        nonzero: Collection[Atom] = (),
        first: Atom | None = None,
    ) -> FactSet:
        """Return a copy with `difference` = 0 added, solved for `first` or for one of `unknowns` if possible."""
        if cases := [atom for atom in difference.atoms if is_index_comparison(atom) and len(atom.parts[0].atoms) == 2]:
            one, other = cases[0].parts[0].atoms
            equal = self.with_equation(substitute_atoms(difference, {other: one.form}), unknowns)
            return equal.with_equation(substitute_atoms(difference, {cases[0]: ZERO}), unknowns)
        difference = self.reduce_form(difference)
        if is_identically_zero(difference):
            return self
        factors = [difference] if difference.has_words else find_vanishing_factors(difference, unknowns, nonzero)
        if not any(map(find_variables, factors)):
            raise ContradictionError("it contradicts what was given")
        rule = None
        if len(factors) == 1:
            rule = (first in factors[0].nested_atoms and solve_for_rule(factors[0], [first])) or solve_for_rule(
                factors[0], unknowns
            )
        if rule is None:
            return replace(self, unsolved=(*self.unsolved, multiply_forms(factors)))
        facts = replace(self, rules=(*self.rules, rule), unsolved=())
        for earlier in self.unsolved:
            facts = facts.with_equation(earlier, unknowns, nonzero)
        return facts

    def proves_zero(self, difference: NormalForm) -> bool:
        reduced = self.reduce_form(difference)
        return is_identically_zero(reduced) or any(_is_divisor(equation, reduced) for equation in self.unsolved)

    def reduce_form(self, form: NormalForm) -> NormalForm:
        """Return `form` reduced by the rules. Indices with different letters are assumed to be unequal."""
        form = self._apply_rules(form)
        form = replace_atoms(form, lambda atom: ZERO if is_index_comparison(atom) else None)
        return self._apply_rules(expanded) if (expanded := _expand_short_sums(form, self)) != form else form

    def _apply_rules(self, form: NormalForm) -> NormalForm:
        if self.is_empty:
            return form
        form = evaluate_series(replace_atoms(form, self._reduce_atom))
        if self.word_equations and form.has_words:
            form = map_words(form, self._reduce_word)
        return form

    def _reduce_atom(self, atom: Atom) -> NormalForm | None:
        cache = self._value_cache
        if atom not in cache:
            charge_operations(1 + len(self.rules) // 20)
            step = self._match_rule(atom)
            step = map_atom_parts(atom, self._apply_rules) if step is None else step
            step = self._derive_value(atom) if step is None else step
            cache[atom] = None if step is None or step == atom.form else cancel_common_factors(self._apply_rules(step))
        return cache[atom]

    def _match_rule(self, atom: Atom) -> NormalForm | None:
        for rule in self.rules:
            pattern = rule.left.atom
            if pattern == atom and len(rule.indices) < 2:
                return rule.right
            if isinstance(pattern, TransposeAtom) and pattern.letter == atom and atom not in rule.right.nested_atoms:
                return transpose_form(rule.right)
            value = _instantiate_rule(rule, atom) if type(pattern) is type(atom) and rule.indices else None
            # If Cov(Y_i, Y_{i+1}) has a rule, the rule for Cov(Y_i, Y_j) covers only the remaining pairs.
            if value is not None and (len(rule.indices) < 2 or not self.has_rule_for_some_pairs(atom)):
                return value
        return None

    def has_rule_for_some_pairs(self, atom: Atom) -> bool:
        """Return whether a rule for specific pairs, such as Cov(Y_i, Y_{i+1}), covers the variables in `atom`."""
        moments = (
            rule.left for rule in self.rules if isinstance(rule.left.atom, ExpectationAtom) and len(rule.indices) < 2
        )
        names = {variable.name for variable in _find_observations(atom.form)}
        return any(
            len({variable.parts for variable in observations}) > 1
            and {variable.name for variable in observations} == names
            for observations in map(_find_observations, moments)
        )

    def _derive_value(self, atom: Atom) -> NormalForm | None:
        if isinstance(atom, TraceAtom):
            words = (
                [atom.word]
                if get_word_shape(atom.word)[0] == "1"
                else [atom.word[p:] + atom.word[:p] for p in range(len(atom.word))]
            )
            changed = (form for word in words if (form := self._reduce_word(word)) != word_to_form(word))
            return next((make_trace(form, get_word_shape(atom.word)[0]) for form in changed), None)
        if isinstance(atom, ExpectationAtom):
            simplified = self.dependence.factor_expectation(atom)
            return (
                self._apply_iterated_expectation(atom) if simplified is None or simplified == atom.form else simplified
            )
        return None

    def _apply_iterated_expectation(self, atom: ExpectationAtom) -> NormalForm | None:
        """Rewrite E[g(X) u] as E[g(X) E[u | X]] if a rule gives the inner expectation."""
        conditions = (rule.left.atom for rule in self.rules if atom not in rule.right.nested_atoms)
        for given in dict.fromkeys(
            inner_atom.given for inner_atom in conditions if isinstance(inner_atom, ExpectationAtom)
        ):
            if given != atom.given and given and all(is_measurable(inner_atom, given) for inner_atom in atom.given):
                inner = make_expectation(atom.body, given)
                if any(
                    isinstance(inner_atom, ExpectationAtom) and self._match_rule(inner_atom) is not None
                    for inner_atom in inner.nested_atoms
                ):
                    return make_expectation(self._apply_rules(inner), atom.given)
        return None

    def _reduce_word(self, word: Word) -> NormalForm:
        for rule in self.rules:
            pattern, right = next(iter(rule.left.terms)).word, rule.right
            for subword, value in ((pattern, right), (transpose_word(pattern), None)) if len(pattern) > 1 else ():
                for position in range(len(word) - len(subword) + 1):
                    if word[position : position + len(subword)] == subword:
                        charge_operations(len(word))
                        middle = transpose_form(right) if value is None else value
                        return self._apply_rules(
                            simplify_words(
                                word_to_form(word[:position]) * middle * word_to_form(word[position + len(subword) :])
                            )
                        )
        return word_to_form(word)


def _find_observations(form: NormalForm) -> list[VariableAtom]:
    return [variable for variable in find_variables(form) if variable.random and variable.parts]


def _instantiate_rule(rule: RewriteRule, atom: Atom) -> NormalForm | None:
    """Instantiate a rule for X_i at the indices of `atom`. A rule for X_i and X_j applies only where i ≠ j."""
    pattern, value, indices = rule.left, rule.right, rule.indices
    if find_stems(pattern) - {index.stem for index in indices} - find_stems(atom):
        return None
    subscripts = dict.fromkeys(part for variable in find_variables(atom) for part in variable.parts)
    for chosen in permutations(subscripts, len(indices)):
        values: dict[Atom, NormalForm] = dict(zip(indices, chosen, strict=True))
        if substitute_atoms(pattern, values) == atom.form:
            if len(chosen) != 2 or not (equal := make_kronecker_delta(*chosen)):
                return substitute_atoms(value, values)
            index, other = chosen if chosen[0].atom else chosen[::-1]
            return (ONE - equal) * substitute_atoms(value, values) + equal * substitute_atoms(
                atom.form, {index.atoms[0]: other}
            )
    return None


def _expand_short_sums(form: NormalForm, facts: FactSet) -> NormalForm:
    """Expand Σ x_i from 1 to 3 into x_1 + x_2 + x_3 if a term such as x_1 occurs in `form` or in `facts`."""
    short = [
        a
        for a in form.nested_atoms
        if isinstance(a, AggregateAtom) and a.operation == "sum" and a.upper_limit.integer and a.lower_limit == ONE
    ]
    if not short:
        return form
    mentioned = [form, *(rule.left for rule in facts.rules)]
    named = {
        item.name for part in mentioned for item in find_variables(part) if any(index.integer for index in item.parts)
    }
    values: dict[Atom, NormalForm] = {}
    for atom in short:
        count = atom.upper_limit.integer or 0
        if count <= MAX_SHORT_SUM_TERM_COUNT and any(item.name in named for item in find_variables(atom.body)):
            values[atom] = sum_forms(
                substitute_atoms(atom.body, {atom.bound_index: make_constant(item + 1)}) for item in range(count)
            )
    return substitute_atoms(form, values)


def is_identically_zero(form: NormalForm) -> bool:
    """Return whether `form` is 0 after clearing its denominators and merging its sums."""
    polynomial = compute_numerator(form)
    return not polynomial or _is_zero_termwise(polynomial)


def _is_zero_termwise(form: NormalForm) -> bool:
    """Merge sums over one range and test the summand: Σ e^x/(1 + e^x) + Σ 1/(1 + e^x) − n is 0."""
    sums = [
        a
        for a in form.atoms
        if isinstance(a, AggregateAtom) and a.operation == "sum" and compute_numerator(a.body) != a.body
    ]
    if not sums or form.has_words:
        return False
    lower, upper, index = sums[0].lower_limit, sums[0].upper_limit, make_fresh_index()
    count, summands = upper - lower + ONE, []
    for term, coefficient in form:
        linear = [
            a
            for a, e in term.powers
            if isinstance(a, AggregateAtom)
            and e == 1
            and (a.lower_limit, a.upper_limit, a.operation) == (lower, upper, "sum")
        ]
        if chosen := next((atom for atom in [*sums, *linear] if atom in linear), None):
            rest = make_monomial(pair for pair in term.powers if pair[0] != chosen)
            summands.append(
                (rest * count * substitute_atoms(chosen.body, {chosen.bound_index: index.form})).scale_by(coefficient)
            )
        else:
            summands.append(NormalForm({term: coefficient}))
    return not compute_numerator(sum_forms(summands))


def _is_divisor(known: NormalForm, form: NormalForm) -> bool:
    """Return whether every factor of `known`, which equals 0, is a factor of `form`."""
    if form.has_words:
        return False
    powers = factor_form(form)[1]
    return all(powers.get(atom, 0) > 0 for atom, exponent in factor_form(known)[1].items() if exponent > 0)
