"""Indicators that compare observation indices, and the sums that contain them.

A comparison with a sample size is decided for a large sample, and the bound that this needs is recorded.
"""

from dataclasses import dataclass, field

from workings.algebra.budget import UndecidedError, charge_operations
from workings.algebra.normal.atoms import AggregateAtom, FunctionAtom, VariableAtom, find_variables
from workings.algebra.normal.forms import ONE, UNIT_MONOMIAL, ZERO, Atom, NormalForm, make_constant, sum_forms
from workings.algebra.normal.functions import is_index
from workings.algebra.normal.rewriting import partition_term, substitute_atoms, unbind_index
from workings.algebra.normal.series import evaluate_series
from workings.algebra.semantics.indices import INDEX_LETTERS
from workings.algebra.semantics.samples import SECONDARY_INDEX_LETTERS
from workings.algebra.semantics.sums import sum_observations
from workings.limits import MAX_EXPANDED_INDEX_RANGE_LENGTH
from workings.syntax import Name

_IS_ZERO, _IS_NONNEGATIVE = "index is zero", "index is nonnegative"


def make_delta(difference: NormalForm) -> NormalForm:
    """Return the indicator that `difference`, a difference of indices, is 0."""
    if difference.number is not None:
        return ZERO if difference else ONE
    return FunctionAtom(_IS_ZERO, difference if difference.terms[max(difference.terms)] > 0 else -difference).form


def is_index_indicator(atom: Atom) -> bool:
    return isinstance(atom, FunctionAtom) and atom.function in (_IS_ZERO, _IS_NONNEGATIVE)


def is_index_letter(name: Name) -> bool:
    return name.letter in (*INDEX_LETTERS, *SECONDARY_INDEX_LETTERS) and not name.subscripts


def find_free_indices(form: NormalForm | Atom) -> set[VariableAtom]:
    """Return the index variables in `form`, such as i in Y_i, that no sum binds."""
    return {variable for variable in find_variables(form) if is_index(variable) and is_index_letter(variable.name)}


def has_bound_index(form: NormalForm) -> bool:
    return any(variable.name.letter[0] in "@#" for variable in find_variables(form))


def get_offset(form: NormalForm) -> NormalForm:
    """Return the constant term of `form`."""
    return make_constant(form.terms.get(UNIT_MONOMIAL, 0))


@dataclass
class IndexSolver:
    """Evaluates index indicators. `nonnegative` lists forms assumed ≥ 0, and `size_bounds` collects those required."""

    nonnegative: list[NormalForm] = field(default_factory=list)
    # Whether the relation between two observations is independent of their indices.
    is_exchangeable: bool = True
    size_bounds: dict[NormalForm, None] = field(default_factory=dict)

    def evaluate_indicator(self, atom: Atom) -> NormalForm | None:
        """Return the value of the indicator `atom`, or None if it depends on the index of an enclosing sum."""
        assert isinstance(atom, FunctionAtom)
        (argument,) = atom.parts
        if has_bound_index(argument):
            return None
        if find_free_indices(argument):
            if not self.is_exchangeable:
                raise UndecidedError(
                    "the result differs between observations, so it needs a number in place of each index"
                )
            return ZERO if atom.function == _IS_ZERO else ONE
        is_true = self._is_nonnegative(argument) and (atom.function != _IS_ZERO or self._is_nonnegative(-argument))
        return ONE if is_true else ZERO

    def evaluate_sum(self, atom: AggregateAtom) -> NormalForm | None:
        """Convert the index indicators in `atom` into summation limits. Return None if it has no such indicator."""
        if atom.operation != "sum" or not any(map(is_index_indicator, atom.body.atoms)):
            return None
        body, index = unbind_index(atom)
        ((term, _),) = body
        rest, indicators = partition_term(term, is_index_indicator)
        lower_bounds, upper_bounds = [atom.lower_limit], [atom.upper_limit]
        for indicator, _ in indicators.powers:
            assert isinstance(indicator, FunctionAtom)
            (argument,) = indicator.parts
            sign = (substitute_atoms(argument, {index: index.form + ONE}) - argument).integer
            if sign not in (1, -1):
                raise UndecidedError("an index is multiplied by a constant")
            root = index.form - argument.scale_by(sign)
            if indicator.function == _IS_ZERO:
                in_range = FunctionAtom(_IS_NONNEGATIVE, root - atom.lower_limit).form
                return (
                    in_range
                    * FunctionAtom(_IS_NONNEGATIVE, atom.upper_limit - root).form
                    * substitute_atoms(body, {index: root})
                )
            (lower_bounds if sign == 1 else upper_bounds).append(root)
        if any(map(has_bound_index, (*lower_bounds, *upper_bounds))):
            raise UndecidedError("a limit of a sum depends on the index of another sum")
        lower, upper = self._find_maximum(lower_bounds), -self._find_maximum([-bound for bound in upper_bounds])
        if not self._is_nonnegative(upper - lower + ONE):
            return ZERO
        return _sum_over_range(rest.form, index, lower, upper)

    def _find_maximum(self, bounds: list[NormalForm]) -> NormalForm:
        maximum = bounds[0]
        for bound in bounds[1:]:
            maximum = maximum if self._is_at_least(maximum, bound) else bound
        return maximum

    def _is_at_least(self, first: NormalForm, second: NormalForm) -> bool:
        """Return whether `first` ≥ `second`. Either result is valid at equality, so the bound is not strict."""
        is_larger = self._get_sign(first - second) >= 0
        self._require_nonnegative(first - second if is_larger else second - first)
        return is_larger

    def _is_nonnegative(self, form: NormalForm) -> bool:
        is_nonnegative = self._get_sign(form) >= 0
        self._require_nonnegative(form if is_nonnegative else -form - ONE)
        return is_nonnegative

    def _require_nonnegative(self, form: NormalForm) -> None:
        if form.number is None:
            self.size_bounds[form] = None

    def _get_sign(self, form: NormalForm) -> int:
        if (number := form.number) is not None:
            return int(number > 0) - int(number < 0)
        varying = form - get_offset(form)
        for sign in (1, -1):
            is_stated = any((known - varying.scale_by(sign)).number is not None for known in self.nonnegative)
            if is_stated or all(coefficient * sign > 0 for _, coefficient in varying):
                return sign
        sizes = " and ".join(variable.name.letter for variable in find_variables(form))
        raise UndecidedError(f"it depends on which of {sizes} is larger, so the model needs an inequality between them")


def _sum_over_range(body: NormalForm, index: VariableAtom, lower: NormalForm, upper: NormalForm) -> NormalForm:
    observed = [variable for variable in find_variables(body) if variable != index and index in variable.nested_atoms]
    if all(part == index.form for variable in observed for part in variable.parts if index in part.nested_atoms):
        return evaluate_series(sum_observations(body, index, lower, upper))
    if (expanded := expand_sum(body, index, lower, upper)) is None:
        raise UndecidedError(
            "it multiplies the data of neighbouring observations, so the model needs a value for n, "
            f"of at most {MAX_EXPANDED_INDEX_RANGE_LENGTH} plus the lag"
        )
    return expanded


def expand_sum(body: NormalForm, index: VariableAtom, lower: NormalForm, upper: NormalForm) -> NormalForm | None:
    """Return the sum of `body` term by term, or None unless its term count is numeric and within the limit."""
    if (term_count := (upper - lower + ONE).integer) is None or term_count > MAX_EXPANDED_INDEX_RANGE_LENGTH:
        return None
    charge_operations(term_count)
    return sum_forms(substitute_atoms(body, {index: lower + make_constant(offset)}) for offset in range(term_count))
