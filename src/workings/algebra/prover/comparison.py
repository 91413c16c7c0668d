"""Compares two normal forms: proves the relation by reduction, refutes it, or tests it on several assignments."""

from itertools import islice
from typing import NamedTuple

from workings.algebra.budget import UndecidedError
from workings.algebra.normal.atoms import UndefinedFunctionAtom, find_stems
from workings.algebra.normal.factoring import factor_form
from workings.algebra.normal.forms import NormalForm, make_monomial
from workings.algebra.normal.powers import is_nonnegative, is_positive
from workings.algebra.normal.sympy_conversion import INFINITY
from workings.algebra.prover.assignment import UndefinedValueError, differs_from_zero, is_matrix
from workings.algebra.prover.counterexamples import Counterexample, make_counterexample
from workings.algebra.prover.facts import FactSet
from workings.algebra.prover.sampling import is_positive_trial
from workings.algebra.prover.trials import (
    REQUIRED_TRIAL_COUNT,
    TrialResult,
    generate_trials,
    is_zero,
    require_free_atoms,
)

_NO_EXAMPLE = "no example that satisfies the givens was found"


class ComparisonResult(NamedTuple):
    """`verdict` is "proved", "tested" or "wrong". `example` is the counterexample of a "wrong" verdict."""

    verdict: str
    example: Counterexample | None = None


def decide_equality(left: NormalForm, right: NormalForm, facts: FactSet, every_root: bool = False) -> ComparisonResult:
    """Decide `left` = `right` under `facts`, or raise UndecidedError.

    If an unsolved equation has several roots, some may be outside the domain. A claim that fails at only some of them
    is undecided, unless `every_root` is true.
    """
    if facts.proves_zero(left - right):
        return ComparisonResult("proved")
    difference = facts.reduce_form(left - right)
    if INFINITY.atoms[0] in difference.atoms:
        raise UndecidedError("it contains an infinite value")
    pass_count, has_multiple_roots = (
        0,
        not every_root and any(find_stems(equation) & find_stems(difference) for equation in facts.unsolved),
    )
    failed: TrialResult | None = None
    for trial in islice(generate_trials(difference, facts, left, right), REQUIRED_TRIAL_COUNT):
        pass_count += is_zero(trial.value)
        failed = failed or (trial if differs_from_zero(trial.value) else None)
        if failed and not has_multiple_roots:
            break
    if failed and pass_count and has_multiple_roots:
        raise UndecidedError("it holds for some solutions of an earlier equation, but not for all")
    if failed:
        return _make_refutation(failed, left, right, facts)
    if pass_count < (REQUIRED_TRIAL_COUNT if find_stems(difference) else 1):
        raise UndecidedError(_NO_EXAMPLE)
    if any(isinstance(atom, UndefinedFunctionAtom) for atom in difference.nested_atoms):
        raise UndecidedError("it depends on a function that is not defined")
    require_free_atoms(difference, facts)
    return ComparisonResult("tested")


def _make_refutation(trial: TrialResult, left: NormalForm, right: NormalForm, facts: FactSet) -> ComparisonResult:
    difference = facts.reduce_form(left - right)
    require_free_atoms(difference, facts)
    function_letters = [
        {atom.name.letter.lower() for atom in side.nested_atoms if isinstance(atom, UndefinedFunctionAtom)}
        for side in (left, right)
    ]
    if any(isinstance(atom, UndefinedFunctionAtom) for atom in difference.nested_atoms) and (
        function_letters[0] != function_letters[1]
        or not function_letters[0] <= set("fgh")
        or any(isinstance(r.left.atom, UndefinedFunctionAtom) for r in facts.rules)
    ):
        raise UndecidedError("it depends on a function that is not defined")
    try:
        return ComparisonResult("wrong", make_counterexample(trial.assignment, left, right, facts))
    except UndefinedValueError:
        raise UndecidedError(_NO_EXAMPLE) from None


def decide_inequality(
    left: NormalForm, relation: str, right: NormalForm, facts: FactSet, positive_data: bool = False
) -> ComparisonResult:
    """Decide `left` `relation` `right`. Raise UndecidedError if it holds for only some assignments."""
    difference, is_strict = facts.reduce_form(left - right if relation in ">≥" else right - left), relation in "<>"
    if difference.has_words:
        raise UndecidedError("it compares matrices")
    if _is_provably_positive(difference, facts, is_strict):
        return ComparisonResult("proved")
    evaluated = [
        trial
        for trial in islice(generate_trials(difference, facts, left, right), 2 * REQUIRED_TRIAL_COUNT)
        if not is_matrix(trial.value) and (is_positive_trial(trial.assignment.trial) or not positive_data)
    ]
    failed = [trial for trial in evaluated if trial.value < 0]
    passed = [trial for trial in evaluated if trial.value > 0 or (not is_strict and is_zero(trial.value))]
    if is_strict and not passed:
        failed = [trial for trial in evaluated if trial.value < 0 or is_zero(trial.value)]
    if failed and not any(trial.value > 0 for trial in evaluated):
        return _make_refutation(failed[0], left, right, facts)
    if failed:
        raise UndecidedError("it holds for some values and not for others")
    if passed and not find_stems(difference):
        return ComparisonResult("proved")
    if len(passed) < REQUIRED_TRIAL_COUNT // 2 or any(
        isinstance(atom, UndefinedFunctionAtom) for atom in difference.nested_atoms
    ):
        raise UndecidedError(_NO_EXAMPLE)
    return ComparisonResult("tested")


def _is_provably_positive(difference: NormalForm, facts: FactSet, is_strict: bool) -> bool:
    """Return whether `difference` is positive termwise, or is a positive multiple of a form in `facts.positive`."""
    if is_positive(difference) or (not is_strict and is_nonnegative(difference)):
        return True
    for known in map(facts.reduce_form, facts.positive):
        if known and difference and find_stems(known) & find_stems(difference):
            (coefficient, powers), (known_coefficient, known_powers) = factor_form(difference), factor_form(known)
            ratio = make_monomial(
                (atom, powers.get(atom, 0) - known_powers.get(atom, 0)) for atom in {*powers, *known_powers}
            )
            if is_positive(ratio.scale_by(coefficient / known_coefficient)):
                return True
    return False
