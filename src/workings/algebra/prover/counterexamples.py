"""Converts an assignment into a counterexample that a reader can recompute by hand."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import sympy as sp
from flint import arb, ctx, fmpq

from workings.algebra.budget import UndecidedError
from workings.algebra.normal.atoms import (
    INDEX_PLACEHOLDER,
    AggregateAtom,
    ExpectationAtom,
    TraceAtom,
    UndefinedFunctionAtom,
    VariableAtom,
    find_stems,
    find_variables,
)
from workings.algebra.normal.forms import NormalForm, make_constant
from workings.algebra.prover.assignment import Assignment, UndefinedValueError, Value, is_matrix
from workings.algebra.prover.facts import FactSet
from workings.algebra.prover.trials import TRIAL_PRECISION_BITS
from workings.algebra.to_ast import atom_to_ast
from workings.exact.balls import PRECISION_LOCK
from workings.exact.rationals import flint_to_rational
from workings.syntax import Brackets, Call, Matrix, Name, Node, RoundedNumber, sympy_to_ast


class Counterexample(NamedTuple):
    """The assigned `values` and the resulting `left` and `right`. The `outcomes` of a variable are equally likely."""

    values: list[tuple[Node, Node]]
    outcomes: list[tuple[Node, Node]]
    left: Node
    right: Node


def make_counterexample(assignment: Assignment, left: NormalForm, right: NormalForm, facts: FactSet) -> Counterexample:
    """Describe `assignment`. If the sides cannot be evaluated separately, compare their difference with 0."""
    with PRECISION_LOCK, ctx.workprec(TRIAL_PRECISION_BITS):
        sides = [facts.reduce_form(left), facts.reduce_form(right)]
        try:
            values = [assignment.evaluate_form(side) for side in sides]
        except UndefinedValueError, UndecidedError:
            sides = [sides[0] - sides[1], make_constant(0)]
            values = [assignment.evaluate_form(side) for side in sides]
        digits = _count_distinguishing_digits(*values)
        atoms = sorted(sides[0].nested_atoms | sides[1].nested_atoms)
        constrained_stems = facts.averaged | facts.summed | facts.dependence.stems
        constrained_atoms = [
            a
            for a in atoms
            if isinstance(a, ExpectationAtom | AggregateAtom | TraceAtom)
            and find_stems(a) & constrained_stems
            and _is_closed(a)
        ]
        solved = [
            variable
            for variable in find_variables(left - right)
            if _is_closed(variable) and facts.reduce_form(variable.form) != variable.form
        ]
        derived_values = [
            (atom_to_ast(a), _value_to_ast(assignment.evaluate_form(facts.reduce_form(a.form)), digits))
            for a in [*constrained_atoms, *solved]
            if find_stems(sides[0] - sides[1])
        ]
        derived_values += [
            _describe_function(assignment, atom)
            for atom in {a.name: a for a in atoms if isinstance(a, UndefinedFunctionAtom)}.values()
        ]
        hidden = {
            variable.stem
            for atom in constrained_atoms
            for variable in find_variables(atom)
            if variable.random or variable.parts or variable.shape
        }
        named = list(_list_assigned_values(assignment, hidden, digits))
        return Counterexample(
            [(name, value) for name, value, is_random in named if not is_random] + derived_values,
            [(name, value) for name, value, is_random in named if is_random],
            *(_value_to_ast(value, digits) for value in values),
        )


def _is_closed(atom: VariableAtom | ExpectationAtom | AggregateAtom | TraceAtom) -> bool:
    return not any(isinstance(inner, VariableAtom) and inner.name.letter.startswith("#") for inner in atom.nested_atoms)


def _list_assigned_values(assignment: Assignment, hidden: set[Name], digits: int) -> Iterator[tuple[Node, Node, bool]]:
    """Yield each name, its value (a scalar, a data column or its outcomes), and whether that value lists outcomes."""
    groups: dict[tuple[Name, tuple[int, ...] | None], dict[tuple[int, ...], Value]] = {}
    for (name, indices, level), value in assignment.entries.items():
        is_data_column = level is None and name in assignment.observed and len(indices) == 1 and not is_matrix(value)
        groups.setdefault((name, None if is_data_column else indices), {})[indices] = value
    for (name, position), values in sorted(groups.items(), key=lambda pair: repr(pair[0])):
        variable = assignment.variables[name]
        if variable.stem in hidden:
            continue
        if position is None:
            label: Node = replace(name, subscripts=tuple(item for item in name.subscripts if item != INDEX_PLACEHOLDER))
            if len(values) > 1:
                yield (
                    label,
                    Brackets(tuple(_value_to_ast(values[indices], digits) for indices in sorted(values))),
                    False,
                )
                continue
            (position,) = values
        label = atom_to_ast(VariableAtom(name, variable.kind, *map(make_constant, position)))
        if variable.random and variable.stem in assignment.averaged:
            outcomes = (
                assignment.evaluate_variable(variable, position, item) for item in range(assignment.outcome_count)
            )
            yield label, Brackets(tuple(_value_to_ast(item, digits) for item in outcomes)), True
        else:
            yield label, _value_to_ast(values[position], digits), False


def _describe_function(assignment: Assignment, atom: UndefinedFunctionAtom) -> tuple[Node, Node]:
    plain = UndefinedFunctionAtom(atom.name, (0,), atom.parts[0])
    at_one, at_two = (
        flint_to_rational(assignment.evaluate_undefined_function(plain, [fmpq(argument)])) for argument in (1, 2)
    )
    degree = int(at_two / at_one).bit_length() - 1
    return Call(atom.name, (Name("t"),)), sympy_to_ast(at_one * sp.Symbol("t") ** degree)


def _count_distinguishing_digits(left: Value, right: Value) -> int:
    if is_matrix(left) or is_matrix(right) or left == 0 or right == 0:
        return 4
    closeness = abs(arb(left) / (arb(left) - arb(right))).log() / arb(10).log()
    return max(4, min(60, int(float(closeness.mid())) + 3)) if closeness.is_finite() else 4


def _value_to_ast(value: Value, digits: int) -> Node:
    if is_matrix(value):
        return Matrix(tuple(tuple(_value_to_ast(cell, digits) for cell in row) for row in value.tolist()))
    if isinstance(value, fmpq):
        return (
            sympy_to_ast(flint_to_rational(value), decimals=value.q > 4)
            if value.height_bits() < 24
            else RoundedNumber(flint_to_rational(value), digits)
        )
    if (integer := value.unique_fmpz()) is not None and integer.bit_length() < 40:
        return sympy_to_ast(int(integer))
    mantissa, exponent = value.mid().man_exp()
    if abs(exponent) > 100_000:
        raise UndecidedError("its values are too large or too small to show")
    return RoundedNumber(sp.Integer(int(mantissa)) * sp.Integer(2) ** int(exponent), digits)
