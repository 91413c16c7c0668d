"""Evaluates normal forms under an assignment of small exact data, finite distributions and matrices."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from random import Random
from typing import Any

from flint import arb, arb_mat, fmpq, fmpq_mat

from workings.algebra.budget import UndecidedError, charge_operations
from workings.algebra.normal.atoms import (
    AggregateAtom,
    ConstantAtom,
    ExpectationAtom,
    FunctionAtom,
    GroupAtom,
    IndicatorAtom,
    InverseAtom,
    TraceAtom,
    TransposeAtom,
    UndefinedFunctionAtom,
    VariableAtom,
    find_variables,
)
from workings.algebra.normal.forms import Atom, Exponent, NormalForm
from workings.algebra.prover.sampling import choose_integer, draw_matrix, draw_scalar, make_identity
from workings.exact.balls import sympy_to_ball
from workings.exact.normal import Phi
from workings.limits import MAX_ALGEBRA_NUMBER_BITS, MAX_TRIAL_SUM_TERM_COUNT
from workings.syntax import Name

# An exact rational or a ball around a real number, or a matrix of either.
type Value = Any
# A name, the values of its indices, and the level of a random variable (None for a fixed value).
type Entry = tuple[Name, tuple[int, ...], int | None]

_FUNCTIONS: frozendict[str, Callable[..., arb]] = frozendict({
    "exp": arb.exp,
    "log": arb.log,
    "pi": arb.pi,
    "factorial": lambda x: (x + 1).gamma(),
    "digamma": arb.digamma,
    "Phi": Phi.compute_ball,
    "floor": arb.floor,
    "ceiling": arb.ceil,
    **{name: getattr(arb, name) for name in ("sin", "cos", "tan", "asin", "acos", "atan")},
})  # fmt: skip


class UndefinedValueError(Exception):
    """A formula is undefined under an assignment, for example because it divides by 0."""


def is_matrix(value: Value) -> bool:
    return isinstance(value, fmpq_mat | arb_mat)


def get_entries(value: Value) -> list[Value]:
    return value.entries() if is_matrix(value) else [value]


def differs_from_zero(value: Value) -> bool:
    return any(entry > 0 or entry < 0 for entry in get_entries(value))


class Assignment:
    """The values of one trial. Each is generated on first use and cached in `entries`.

    All outcomes are equally likely. A conditioning variable takes each of its values at more than one outcome.
    """

    def __init__(
        self, trial: int, forms: list[NormalForm], constrained_matrices: frozenset[Name] = frozenset()
    ) -> None:
        self.trial, self.constrained_matrices = trial, constrained_matrices
        atoms = sorted(frozenset().union(*(form.nested_atoms for form in forms)))
        variables = [atom for atom in atoms if isinstance(atom, VariableAtom)]
        means = [atom for atom in atoms if isinstance(atom, ExpectationAtom)]
        self.conditions = {variable.stem for atom in means for variable in atom.given}
        self.averaged = {variable.stem for atom in means for variable in find_variables(atom) if variable.random}
        needs_more_outcomes = any(variable.kind.event for variable in variables) or len(self.conditions) > 1
        self.outcome_count = (
            8 if needs_more_outcomes else (4 if trial < 2 else 7) if self.conditions else 3 + (trial > 3)
        )
        self.observed = {
            variable.name for variable in variables if any(index.number is None for index in variable.parts)
        }
        self.ordinals: dict[object, dict[object, int]] = {}
        self.entries: dict[Entry, Value] = {}
        self.variables: dict[Name, VariableAtom] = {}
        # A hook that replaces the value of an atom, for example with a rounded table value.
        self.adjust_value: Callable[[Atom, Value], Value] = lambda atom, value: value

    def evaluate_form(self, form: NormalForm, outcome: int = 0, indices: Mapping[Atom, int] = {}) -> Value:
        charge_operations(len(form))
        try:
            values = {atom: self.adjust_value(atom, self.evaluate_atom(atom, outcome, indices)) for atom in form.atoms}
            total: Value = fmpq(0)
            for term, coefficient in form:
                number = math.prod((_raise_value(values[atom], e) for atom, e in term.powers), start=coefficient)
                total = _add_values(total, reduce(_multiply_values, (values[letter] for letter in term.word), number))
        except ZeroDivisionError:
            raise UndefinedValueError from None
        except ValueError, IndexError:
            raise UndecidedError("the shapes of its matrices could not be inferred") from None
        if any(isinstance(entry, arb) and not entry.is_finite() for entry in get_entries(total)):
            raise UndefinedValueError
        return total

    def evaluate_atom(self, atom: Atom, outcome: int, indices: Mapping[Atom, int]) -> Value:
        if atom in indices:
            return fmpq(indices[atom])
        if isinstance(atom, AggregateAtom):
            return self.evaluate_aggregate(atom, outcome, indices)
        if isinstance(atom, ExpectationAtom):
            matching_outcomes = [
                other_outcome
                for other_outcome in range(self.outcome_count)
                if self.has_same_conditions(atom.given, other_outcome, outcome)
            ]
            return _multiply_values(
                fmpq(1, len(matching_outcomes)),
                reduce(
                    _add_values,
                    (self.evaluate_form(atom.body, other_outcome, indices) for other_outcome in matching_outcomes),
                ),
            )
        parts = [self.evaluate_form(part, outcome, indices) for part in atom.parts]
        match atom:
            case VariableAtom():
                return self.evaluate_variable(atom, tuple(map(_require_integer, parts)), outcome)
            case GroupAtom():
                return parts[0]
            case ConstantAtom():
                return sympy_to_ball(atom.value)
            case FunctionAtom():
                return _evaluate_function(atom.function, parts)
            case UndefinedFunctionAtom():
                return self.evaluate_undefined_function(atom, parts)
            case IndicatorAtom():
                if isinstance(parts[0], arb) and not differs_from_zero(parts[0]):
                    raise UndefinedValueError
                return fmpq(int({"=": parts[0] == 0, ">": parts[0] > 0, "<": parts[0] < 0}[atom.relation]))
            case TraceAtom():
                return sum(parts[0][position, position] for position in range(parts[0].nrows()))
            case TransposeAtom():
                return parts[0].transpose()
        assert isinstance(atom, InverseAtom)
        return parts[0].inv()

    def evaluate_aggregate(self, atom: AggregateAtom, outcome: int, indices: Mapping[Atom, int]) -> Value:
        lower, upper = (
            _require_integer(self.evaluate_form(bound, outcome, indices))
            for bound in (atom.lower_limit, atom.upper_limit)
        )
        if upper - lower > MAX_TRIAL_SUM_TERM_COUNT:
            raise UndecidedError("a sum exceeds the limit on the number of terms")
        if upper < lower:
            raise UndefinedValueError
        terms = [
            self.evaluate_form(atom.body, outcome, {**indices, atom.bound_index: index})
            for index in range(lower, upper + 1)
        ]
        return reduce(_add_values, terms) if atom.operation == "sum" else _evaluate_function(atom.operation, terms)

    def evaluate_variable(self, variable: VariableAtom, index_values: tuple[int, ...], outcome: int) -> Value:
        name, is_random = variable.name, variable.random and variable.stem in self.averaged
        entry = name, index_values, self.get_level(variable.stem, outcome) if is_random else None
        if entry not in self.entries:
            self.variables[name] = variable
            observed = name in self.observed
            positions = (*(index - 1 for index in index_values if observed), *([] if entry[2] is None else [entry[2]]))
            ordinal = self.get_ordinal(
                "whole" if variable.kind.integer else bool(positions), name if observed else (name, index_values)
            )
            if variable.shape:
                rows, columns = map(self.get_dimension_size, variable.shape)
                label = f"{ordinal} {positions}"
                self.entries[entry] = draw_matrix(
                    variable, self.trial, label, rows, columns, name in self.constrained_matrices
                )
            else:
                self.entries[entry] = draw_scalar(variable, self.trial, ordinal, positions)
        return self.entries[entry]

    def get_ordinal(self, category: object, name: object) -> int:
        """Return the position of `name` among the names of `category`, in order of first use."""
        ordinals = self.ordinals.setdefault(category, {})
        return ordinals.setdefault(name, len(ordinals))

    def get_dimension_size(self, dimension: str) -> int:
        return int(dimension) if dimension.isdigit() else choose_integer(dimension, self.trial)

    def get_level(self, stem: Name, outcome: int) -> int:
        """Return the index of the value that the random variable `stem` takes at `outcome`."""
        if stem not in self.conditions:
            return outcome
        return outcome // 2 if self.outcome_count == 4 else Random(f"{self.trial} {stem} {outcome}").randrange(3)

    def has_same_conditions(self, given: tuple[VariableAtom, ...], first: int, second: int) -> bool:
        def get_observed_value(variable: VariableAtom, outcome: int) -> Value:
            index_values = tuple(_require_integer(self.evaluate_form(index)) for index in variable.parts)
            observed = any(name.subscripts and name.letter == variable.name.letter for name in self.observed)
            return (
                self.get_level(variable.stem, outcome)
                if observed and not index_values
                else self.evaluate_variable(variable, index_values, outcome)
            )

        return all(get_observed_value(variable, first) == get_observed_value(variable, second) for variable in given)

    def evaluate_undefined_function(self, atom: UndefinedFunctionAtom, arguments: list[Value]) -> Value:
        """Evaluate an undefined function as a power of its argument, such that F′ = f."""
        if len(arguments) != 1 or is_matrix(arguments[0]):
            raise UndecidedError(f"nothing is stated about the function {atom.name.letter}")
        family = atom.name.letter.replace("f", "F"), atom.name.subscripts
        degree = 3 + self.get_ordinal("function", family) % 2 + self.trial % 2
        order = atom.orders[0] + (atom.name.letter == "f")
        return math.perm(degree, order) * arguments[0] ** max(degree - order, 0)


def _require_integer(value: Value) -> int:
    if not isinstance(value, fmpq) or value.q != 1:
        raise UndefinedValueError
    return int(value.p)


def _raise_value(base: Value, exponent: Exponent) -> Value:
    if isinstance(base, fmpq) and base.height_bits() * abs(exponent) > 4 * MAX_ALGEBRA_NUMBER_BITS:
        raise UndecidedError("a power exceeds the size limit")
    if isinstance(exponent, Fraction):
        return fmpq(0) if base == 0 and exponent > 0 else arb(base) ** (arb(exponent.numerator) / exponent.denominator)
    return base * base if exponent == 2 else base**exponent


def _multiply_values(left: Value, right: Value) -> Value:
    if isinstance(left, arb) and is_matrix(right):
        return arb_mat(right) * left
    return left * right


def _add_values(left: Value, right: Value) -> Value:
    """Return `left` + `right`. A scalar that is added to a matrix denotes that multiple of the identity."""
    if is_matrix(left) == is_matrix(right):
        return left + right
    matrix, number = (left, right) if is_matrix(left) else (right, left)
    return matrix if number == 0 else matrix + _multiply_values(number, make_identity(matrix.nrows()))


def _evaluate_function(function: str, arguments: list[Value]) -> Value:
    exact = all(isinstance(argument, fmpq) for argument in arguments)
    match function, arguments:
        case "abs", [x]:
            return abs(x)
        case "det", [x] if is_matrix(x):
            return x.det()
        case "power", [x, y]:
            return _raise_value(x, _require_integer(y))
        case "max" | "min", _:
            return (
                {"max": max, "min": min}[function](arguments)
                if exact
                else reduce(getattr(arb, function), map(arb, arguments))
            )
        case "factorial", [x] if exact and x.q == 1 and 0 <= x < MAX_TRIAL_SUM_TERM_COUNT:
            return fmpq(math.factorial(int(x.p)))
    if function not in _FUNCTIONS:
        raise UndecidedError(
            "it contains an infinite sum or value" if function == "infinity" else f"{function} has no value here"
        )
    return _FUNCTIONS[function](*map(arb, arguments))
