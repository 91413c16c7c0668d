"""Generates assignments that satisfy the facts, and checks that evaluating a form in them is sound."""

from collections.abc import Iterator
from typing import NamedTuple

from flint import arb, ctx, fmpq

from workings.algebra.budget import UndecidedError
from workings.algebra.normal.atoms import (
    AggregateAtom,
    ExpectationAtom,
    GroupAtom,
    IndicatorAtom,
    InverseAtom,
    TraceAtom,
    VariableAtom,
    find_stems,
    find_variables,
)
from workings.algebra.normal.factoring import factor_form
from workings.algebra.normal.forms import Atom, NormalForm
from workings.algebra.normal.rewriting import make_covariance
from workings.algebra.prover.assignment import (
    Assignment,
    UndefinedValueError,
    Value,
    differs_from_zero,
    get_entries,
    is_matrix,
)
from workings.algebra.prover.facts import FactSet
from workings.algebra.prover.index_ranges import has_bound_index
from workings.exact.balls import PRECISION_LOCK
from workings.syntax import Name

# The maximum number of assignments generated, and the number in which a step must hold to be `tested`.
MAX_TRIAL_COUNT = 96
REQUIRED_TRIAL_COUNT = 10
TRIAL_PRECISION_BITS = 256


class TrialResult(NamedTuple):
    assignment: Assignment
    value: Value


def generate_trials(form: NormalForm, facts: FactSet, *other_forms: NormalForm) -> Iterator[TrialResult]:
    """Yield the values of the reduced `form` in assignments that satisfy the facts that reduction did not eliminate."""
    stems = find_stems(form)
    equations = [item for item in (*facts.unsolved, *facts.word_equations) if find_stems(item) & stems]
    bounds = [item for item in map(facts.reduce_form, facts.positive) if find_stems(item) & stems]
    variances = [
        facts.reduce_form(make_covariance(x.form, x.form))
        for x in _find_random_scalars(form)
        if x.stem in facts.averaged
    ]
    if any(_is_universal(item, form) for item in equations):
        raise UndecidedError("no example that satisfies the givens was found")
    constrained_matrices = frozenset(
        item.name for equation in equations for item in find_variables(equation) if item.shape
    )
    for number in range(MAX_TRIAL_COUNT if stems else 1):
        assignment = Assignment(number, [form, *other_forms, *equations, *bounds, *variances], constrained_matrices)
        try:
            with PRECISION_LOCK, ctx.workprec(TRIAL_PRECISION_BITS):
                if not _satisfy_equations(assignment, equations) or not all(
                    assignment.evaluate_form(bound) > 0 for bound in bounds
                ):
                    continue
                if any(assignment.evaluate_form(variance) < 0 for variance in variances):
                    continue
                value = assignment.evaluate_form(form)
        except UndefinedValueError:
            continue
        if is_zero(value) or differs_from_zero(value):
            yield TrialResult(assignment, value)


def _is_universal(equation: NormalForm, form: NormalForm) -> bool:
    """Return whether `equation` constrains every observation or outcome. A trial can adjust only one of them."""
    averaged = {
        variable.stem
        for atom in form.nested_atoms
        if isinstance(atom, ExpectationAtom)
        for variable in find_variables(atom)
        if variable.random
    }
    variables = [atom for atom in equation.atoms if isinstance(atom, VariableAtom)]
    return any(
        variable.stem in averaged or any(index.number is None for index in variable.parts) for variable in variables
    )


def _find_random_scalars(form: NormalForm) -> list[VariableAtom]:
    means = [atom for atom in sorted(form.nested_atoms) if isinstance(atom, ExpectationAtom) and not atom.given]
    return [x for atom in means for x in find_variables(atom) if x.random and not x.shape and not x.parts]


def is_zero(value: Value) -> bool:
    """Return whether every entry of `value` is 0, or a ball that contains 0 and has a radius below 1e-40."""
    return not differs_from_zero(value) and all(
        not isinstance(entry, arb) or entry.rad() < 1e-40 for entry in get_entries(value)
    )


def _satisfy_equations(assignment: Assignment, equations: list[NormalForm]) -> bool:
    """Adjust one entry of `assignment` per equation, in which it must be linear. Return whether all were satisfied."""
    for position, equation in enumerate(equations):
        if not is_zero(assignment.evaluate_form(equation)) and not _solve_for_entry(
            assignment, _choose_factor(equation, assignment.trial), equations[:position]
        ):
            return False
    return True


def _choose_factor(equation: NormalForm, trial: int) -> NormalForm:
    """Return the factor of `equation` to set to 0. Successive trials cycle through the factors."""
    if equation.has_words:
        return equation
    factors = [atom for atom, exponent in factor_form(equation)[1].items() if exponent > 0]
    factor = factors[trial % len(factors)]
    return factor.body if isinstance(factor, GroupAtom) else factor.form


def _solve_for_entry(assignment: Assignment, equation: NormalForm, earlier: list[NormalForm]) -> bool:
    start = assignment.evaluate_form(equation)
    if is_matrix(start):
        return _solve_for_matrix(assignment, equation, earlier)
    for entry, old in reversed(list(assignment.entries.items())):
        variable = assignment.variables[entry[0]]
        if is_matrix(old) or variable.kind.integer or variable.kind.event:
            continue
        try:
            assignment.entries[entry] = old + 1
            assignment.entries[entry] = root = old - start / (assignment.evaluate_form(equation) - start)
            if (root > 0 or not variable.kind.positive) and _is_solution(assignment, equation, *earlier):
                return True
        except UndefinedValueError, ZeroDivisionError:
            pass
        assignment.entries[entry] = old
    return False


def _solve_for_matrix(assignment: Assignment, equation: NormalForm, earlier: list[NormalForm]) -> bool:
    """Apply the minimum-norm change that satisfies `equation` to one vector or matrix in which it is linear."""
    start = get_entries(assignment.evaluate_form(equation))
    if not all(isinstance(item, fmpq) for item in start):
        return False
    matrices = [(entry, old) for entry, old in assignment.entries.items() if is_matrix(old)]
    for entry, old in sorted(matrices, key=lambda pair: len(pair[1].entries())):
        matrix, shape, cells = type(old), (old.nrows(), old.ncols()), old.entries()
        try:
            slopes = []
            for position in range(len(cells)):
                assignment.entries[entry] = matrix(
                    *shape, [cell + (item == position) for item, cell in enumerate(cells)]
                )
                slopes.append(
                    [
                        moved - at
                        for moved, at in zip(get_entries(assignment.evaluate_form(equation)), start, strict=True)
                    ]
                )
            slope = matrix(slopes)
            step = slope * (slope.transpose() * slope).inv() * matrix(len(start), 1, start)
            assignment.entries[entry] = old - matrix(*shape, step.entries())
            if not assignment.variables[entry[0]].kind.symmetric and _is_solution(assignment, equation, *earlier):
                return True
        except UndefinedValueError, ZeroDivisionError:
            pass
        assignment.entries[entry] = old
    return False


def _is_solution(assignment: Assignment, *equations: NormalForm) -> bool:
    return all(is_zero(assignment.evaluate_form(equation)) for equation in equations)


def require_free_atoms(form: NormalForm, facts: FactSet) -> None:
    """Raise UndecidedError unless the sums and moments in `form` can be evaluated independently of `facts`.

    An assignment ignores the facts when it evaluates the sums and moments that remain after reduction. That is sound
    for sums and moments of monomials, which can vary independently of those that the facts fix, and for E[1/ΣX_i],
    which no moments of the X_i determine.
    """
    for atom in sorted(form.nested_atoms):
        if not isinstance(atom, ExpectationAtom | AggregateAtom | TraceAtom):
            continue
        if isinstance(atom, ExpectationAtom) and any(
            isinstance(inner, IndicatorAtom) and inner.random for inner in atom.nested_atoms
        ):
            raise UndecidedError("it depends on a distribution that is not stated")
        if isinstance(atom, ExpectationAtom) and len(atom.body.atoms) == 1 and _is_plain_sum(atom.body.atoms[0]):
            continue
        if isinstance(atom, ExpectationAtom) and _is_partially_constrained(atom, facts):
            raise UndecidedError("the givens fix only some of the moments of its observations")
        nonlinear_atoms = (
            inner
            for inner in atom.parts[0].nested_atoms
            if isinstance(inner, GroupAtom | IndicatorAtom | AggregateAtom | InverseAtom)
        )
        constrained_stems: set[Name] = (
            facts.averaged | facts.dependence.stems if isinstance(atom, ExpectationAtom) else facts.summed
        )
        if any(
            find_stems(inner) & constrained_stems and (inner.random or not isinstance(atom, ExpectationAtom))
            for inner in nonlinear_atoms
        ):
            raise UndecidedError("no example that satisfies the givens was found")


def _is_partially_constrained(atom: ExpectationAtom, facts: FactSet) -> bool:
    """Return whether `facts` constrain the summed moment `atom` in a way that reduction cannot apply.

    Examples are Cov(Y_1, Y_2) or Cov(Y_i, Y_{i+1}) in a double sum, and independent observations of Y_{1i}.
    """
    summed = [
        variable for variable in find_variables(atom) if variable.random and any(map(has_bound_index, variable.parts))
    ]
    if any(len(variable.parts) > 1 and variable.stem in facts.dependence.stems for variable in summed):
        return True
    return len({variable.parts for variable in summed}) > 1 and facts.has_rule_for_some_pairs(atom)


def _is_plain_sum(atom: Atom) -> bool:
    return isinstance(atom, AggregateAtom) and atom.operation == "sum" and isinstance(atom.body.atom, VariableAtom)
