"""Converts a moment equation into a rewrite rule by solving it for its highest moment."""

from dataclasses import replace

from workings.algebra.normal.atoms import ExpectationAtom, VariableAtom, find_variables
from workings.algebra.normal.factoring import cancel_common_factors, compute_numerator
from workings.algebra.normal.forms import ONE, ZERO, Atom, NormalForm
from workings.algebra.normal.powers import make_reciprocal
from workings.algebra.normal.rewriting import is_measurable, make_expectation, substitute_atoms
from workings.algebra.prover.index_ranges import find_free_indices, get_offset
from workings.algebra.prover.rules import RewriteRule
from workings.algebra.prover.sample_facts import CovarianceRule, SampleFacts, SampleStructure


def add_moment_rule(facts: SampleFacts, difference: NormalForm, min_lag: int | None) -> SampleFacts | None:
    """Return `facts` with `difference` = 0 added, or None if no rule can express that equation."""
    polynomial, structure = compute_numerator(difference), facts.structure
    candidates = [atom for atom in polynomial.atoms if isinstance(atom, ExpectationAtom)]
    for atom in sorted(candidates, key=lambda atom: _rank_moment(atom, structure), reverse=True):
        value = _solve_linear(polynomial, atom)
        if value is None or not find_free_indices(value) <= find_free_indices(atom):
            continue
        if not all(is_measurable(part, atom.given) for part in value.atoms) or relates_observations(value, structure):
            continue
        if relates_observations(atom.form, structure):
            return _add_covariance_rule(facts, atom, value, min_lag)
        indices = filter(None, structure.find_indices(atom.body))
        if not any(find_free_indices(index) and index.atom is None for index in indices):
            return replace(facts, rules=(*facts.rules, RewriteRule(atom.form, value)))
    return None


def find_means(form: NormalForm) -> list[ExpectationAtom]:
    return [atom for atom in form.nested_atoms if isinstance(atom, ExpectationAtom)]


def relates_observations(form: NormalForm, structure: SampleStructure) -> bool:
    """Return whether a moment in `form` contains two different observations."""
    return any(len(structure.find_indices(atom.body, atom.given) - {None}) > 1 for atom in find_means(form))


def relates_variables(form: NormalForm, structure: SampleStructure) -> bool:
    """Return whether a moment in `form` contains two different variables."""
    return any(
        len(
            {
                structure.get_series(variable)
                for variable in find_variables(atom.body)
                if not is_measurable(variable, atom.given)
            }
        )
        > 1
        for atom in find_means(form)
    )


def _rank_moment(atom: ExpectationAtom, structure: SampleStructure) -> tuple[object, ...]:
    is_cross_moment = relates_observations(atom.form, structure)
    return is_cross_moment, len(atom.given), atom.body.degree, len(find_variables(atom.body)), atom


def _solve_linear(polynomial: NormalForm, atom: Atom) -> NormalForm | None:
    """Solve `polynomial` = 0 for `atom`. Return None unless it is linear in `atom` with a moment-free coefficient."""
    if any(atom in other.nested_atoms for other in polynomial.atoms if other != atom):
        return None
    if any(dict(term.powers).get(atom, 1) != 1 for term in polynomial.terms):
        return None
    rest = substitute_atoms(polynomial, {atom: ZERO})
    coefficient = substitute_atoms(polynomial, {atom: ONE}) - rest
    return None if find_means(coefficient) else cancel_common_factors(-rest * make_reciprocal(coefficient))


def _add_covariance_rule(
    facts: SampleFacts, atom: ExpectationAtom, product: NormalForm, min_lag: int | None
) -> SampleFacts | None:
    """Return `facts` with the rule `atom` = `product`, where `atom` is the expected product of two observations."""
    structure = facts.structure
    match atom.body.atoms:
        case (VariableAtom() as first, VariableAtom() as second) if (
            atom.body.degree == 2 and atom.given == structure.given
        ):
            indices = [structure.get_index(first) or ZERO, structure.get_index(second) or ZERO]
        case _:
            return None
    letters = sorted(find_free_indices(first) | find_free_indices(second))
    covariance = facts.reduce_form(
        product - make_expectation(first.form, atom.given) * make_expectation(second.form, atom.given)
    )
    if letters and not all(map(find_free_indices, indices)):
        return None
    if len(letters) == 2:
        if any(map(get_offset, indices)):
            return None
        if structure.get_series(first) == structure.get_series(second):
            if not _is_symmetric(covariance, letters):
                return None
        elif min_lag is None:
            # Cov(X_i, u_j) = 0 without "i ≠ j" includes i = j, unless that case has its own statement.
            merged: dict[Atom, NormalForm] = {letters[1]: letters[0].form}
            same_index = substitute_atoms(atom.form, merged)
            if facts.reduce_form(same_index) == same_index:
                facts = replace(facts, rules=(*facts.rules, RewriteRule(same_index, substitute_atoms(product, merged))))
    rule = CovarianceRule(first, second, covariance, min_lag or 1)
    return replace(facts, structure=replace(structure, covariance_rules=(*structure.covariance_rules, rule)))


def _is_symmetric(covariance: NormalForm, letters: list[VariableAtom]) -> bool:
    """Return whether `covariance` is symmetric in the two `letters`. A name such as σ_ij is assumed to be."""
    first, second = letters
    has_both = any(find_free_indices(variable) == set(letters) for variable in find_variables(covariance))
    return has_both or substitute_atoms(covariance, {first: second.form, second: first.form}) == covariance
