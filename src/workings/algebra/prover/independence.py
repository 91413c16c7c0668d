"""Moments of variables that are independent, uncorrelated or identically distributed."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations

from workings.algebra.budget import charge_operations
from workings.algebra.normal.atoms import AggregateAtom, ExpectationAtom, VariableAtom, find_variables
from workings.algebra.normal.forms import Atom, NormalForm, make_monomial, multiply_forms, sum_forms
from workings.algebra.normal.functions import make_kronecker_delta
from workings.algebra.normal.matrices import simplify_words, word_to_form
from workings.algebra.normal.rewriting import make_expectation, substitute_atoms
from workings.syntax import Name


@dataclass(frozen=True)
class DependenceStructure:
    """The known relations between variables, each identified by its stem: X for X_i."""

    # Unordered pairs of stems. The singleton {X} relates different observations of X.
    independent: frozenset[frozenset[Name]] = frozenset()
    uncorrelated: frozenset[frozenset[Name]] = frozenset()
    identical: frozenset[Name] = frozenset()

    def with_relation(self, names: list[Name], relation: str) -> DependenceStructure:
        """Return a copy in which `names` are "independent" or "uncorrelated". A single name denotes a sample."""
        stems = [replace(name, subscripts=()) for name in names]
        pairs = {frozenset(pair) for pair in combinations(stems, 2)}
        pairs |= {frozenset([stem]) for stem, name in zip(stems, names, strict=True) if len(names) == 1}
        return replace(self, **{relation: getattr(self, relation) | pairs})

    def with_iid(self, names: list[Name]) -> DependenceStructure:
        """Return a copy in which the observations of `names` are independent draws from one joint distribution."""
        stems = {replace(name, subscripts=()) for name in names}
        return replace(
            self, independent=self.independent | {frozenset([stem]) for stem in stems}, identical=self.identical | stems
        )

    @property
    def stems(self) -> set[Name]:
        return set(self.identical).union(*self.independent, *self.uncorrelated)

    def factor_expectation(self, atom: ExpectationAtom) -> NormalForm | None:
        """Factor `atom` over independent variables, or drop the index of identical ones. Return None otherwise."""
        if not (self.independent or self.uncorrelated or self.identical):
            return None
        ((term, _),) = atom.body
        random = find_random_variables(atom.body)
        if atom.given and all(
            self.is_unrelated(variable, other, self.independent) for variable in random for other in atom.given
        ):
            return make_expectation(atom.body)
        factors = [make_monomial([pair]) for pair in term.powers] + [letter.form for letter in term.word]
        is_product = len(factors) == 2 and all(
            isinstance(factor.atom, VariableAtom) or factor.has_words for factor in factors
        )
        pairs = self.independent | (self.uncorrelated if is_product else frozenset())
        for split_index in range(1, len(term.word)) if term.word and not term.powers else ():
            left, right = word_to_form(term.word[:split_index]), word_to_form(term.word[split_index:])
            if all(
                self.is_unrelated(a, b, pairs)
                for a in find_random_variables(left)
                for b in find_random_variables(right)
            ):
                return simplify_words(make_expectation(left, atom.given) * make_expectation(right, atom.given))
        if term.word:
            return None
        if len(blocks := group_factors(factors, lambda a, b: self.is_unrelated(a, b, pairs))) > 1:
            return multiply_forms(make_expectation(block, atom.given) for block in blocks)
        if any(isinstance(variable, AggregateAtom) and variable.random for variable in atom.body.nested_atoms):
            return None
        if len(blocks := group_factors(factors, lambda a, b: _is_independent_pair(a, b, pairs))) > 1:
            return _expand_observation_product(blocks, lambda form: make_expectation(form, atom.given))
        indices = {variable.parts for variable in random}
        if len(indices) == 1 and all(
            variable.stem in self.identical and len(variable.parts) == 1 for variable in random
        ):
            common = make_expectation(
                substitute_atoms(
                    atom.body, {variable: VariableAtom(variable.stem, variable.kind).form for variable in random}
                ),
                atom.given,
            )
            return common if not atom.given else None
        return None

    @staticmethod
    def is_unrelated(first: VariableAtom, second: VariableAtom, pairs: frozenset[frozenset[Name]]) -> bool:
        return first.stem != second.stem and frozenset([first.stem, second.stem]) in pairs


def find_random_variables(form: NormalForm) -> list[VariableAtom]:
    return [variable for variable in find_variables(form) if variable.random]


def _is_independent_pair(first: VariableAtom, second: VariableAtom, pairs: frozenset[frozenset[Name]]) -> bool:
    """Return whether `first` and `second` are observations that are independent unless their indices are equal."""
    in_sample = all(frozenset([variable.stem]) in pairs for variable in (first, second))
    labelled = first.stem == second.stem and not first.parts and first != second
    return in_sample and (labelled or (len(first.parts) == len(second.parts) == 1 and first.parts != second.parts))


def group_factors(
    factors: list[NormalForm], is_unrelated: Callable[[VariableAtom, VariableAtom], bool]
) -> list[NormalForm]:
    """Multiply `factors` into blocks such that `is_unrelated` holds between the variables of different blocks."""
    blocks: list[NormalForm] = []
    for factor in factors:
        dependent_blocks = [
            b
            for b in blocks
            if not all(is_unrelated(x, y) for x in find_random_variables(factor) for y in find_random_variables(b))
        ]
        blocks = [
            *(block for block in blocks if block not in dependent_blocks),
            multiply_forms([factor, *dependent_blocks]),
        ]
    return blocks


def _expand_observation_product(
    blocks: list[NormalForm], compute_expectation: Callable[[NormalForm], NormalForm]
) -> NormalForm:
    """Return E of the product of `blocks`. A joint cumulant of observations is 0 unless their indices are equal."""
    indices = [{variable.parts for variable in find_random_variables(block)} for block in blocks]
    if any(len(variable) > 1 for variable in indices):
        return ExpectationAtom(multiply_forms(blocks)).form
    if not all(next(iter(variable)) for variable in indices):
        return multiply_forms(map(compute_expectation, blocks))

    def move_to_index(block: NormalForm, index: NormalForm) -> NormalForm:
        moved: dict[Atom, NormalForm] = {
            variable: VariableAtom(variable.name, variable.kind, index).form
            for variable in find_random_variables(block)
        }
        return substitute_atoms(block, moved)

    return expand_in_cumulants(
        blocks,
        compute_expectation,
        lambda block: find_random_variables(block)[0].parts[0],
        move_to_index,
        make_kronecker_delta,
    )


def expand_in_cumulants(
    blocks: list[NormalForm],
    compute_expectation: Callable[[NormalForm], NormalForm],
    get_index: Callable[[NormalForm], NormalForm],
    move_to_index: Callable[[NormalForm, NormalForm], NormalForm],
    make_equality: Callable[[NormalForm, NormalForm], NormalForm],
) -> NormalForm:
    """Return E of the product of `blocks`, each a function of one independent observation. Indices may be equal."""

    def compute_cumulant(subset: list[NormalForm]) -> NormalForm:
        index = get_index(subset[0])
        equal = multiply_forms(make_equality(index, get_index(block)) for block in subset[1:])
        if not equal:
            return equal
        return equal * sum_forms(
            multiply_forms(compute_expectation(multiply_forms(cell)) for cell in partition).scale_by(
                (-1) ** (len(partition) - 1) * math.factorial(len(partition) - 1)
            )
            for partition in _generate_partitions([move_to_index(block, index) for block in subset])
        )

    return sum_forms(multiply_forms(map(compute_cumulant, partition)) for partition in _generate_partitions(blocks))


def _generate_partitions(items: list[NormalForm]) -> Iterator[list[list[NormalForm]]]:
    if not items:
        yield []
        return
    for rest in _generate_partitions(items[1:]):
        charge_operations(len(items))
        yield [items[:1], *rest]
        yield from (
            [*rest[:position], [items[0], *subset], *rest[position + 1 :]] for position, subset in enumerate(rest)
        )
