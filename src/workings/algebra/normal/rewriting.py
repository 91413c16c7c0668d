"""Substitution in normal forms, and the linear operators Σ and E.

They are mutually recursive: a substitution renormalizes each sum and expectation that it changes, and normalizing a sum
or an expectation substitutes for its index or its variable.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import count

from flint import fmpq

from workings.algebra.budget import UndecidedError
from workings.algebra.normal.atoms import (
    UNIT_DIMENSION,
    AggregateAtom,
    ExpectationAtom,
    FunctionAtom,
    GroupAtom,
    IndicatorAtom,
    InverseAtom,
    TraceAtom,
    TransposeAtom,
    UndefinedFunctionAtom,
    VariableAtom,
    VariableKind,
)
from workings.algebra.normal.factoring import factor_form
from workings.algebra.normal.forms import (
    ONE,
    ZERO,
    Atom,
    Monomial,
    NormalForm,
    make_monomial,
    multiply_forms,
    sum_forms,
)
from workings.algebra.normal.functions import apply_function, is_index_comparison, make_indicator
from workings.algebra.normal.matrices import (
    get_word_shape,
    invert_matrix,
    make_determinant,
    make_oriented_letter,
    make_trace,
    simplify_words,
    transpose_form,
    transpose_word,
    word_to_form,
)
from workings.algebra.normal.powers import make_exp, make_log, make_rational_power
from workings.syntax import Name

type FormTransform = Callable[[NormalForm], NormalForm]
type ConditioningVariables = tuple[VariableAtom, ...]

INDEX_KIND = VariableKind(integer=True, positive=True)
_index_counter = count()


def replace_atoms(form: NormalForm, get_value: Callable[[Atom], NormalForm | None]) -> NormalForm:
    """Return `form` with each top-level atom replaced by `get_value(atom)`, unless that is None."""
    values = {atom: value for atom in form.atoms if (value := get_value(atom)) is not None}
    if not values:
        return form
    # Terms with the same powers of the replaced atoms are grouped, so that each product is computed once.
    grouped_terms: dict[Monomial, dict[Monomial, fmpq]] = {}
    for term, coefficient in form:
        kept, changed = partition_term(term, values.__contains__)
        grouped_terms.setdefault(Monomial(changed.powers, term.word), {})[kept] = coefficient
    power_values = {
        pair: make_rational_power(values[pair[0]], pair[1])
        for pair in sorted({pair for term in grouped_terms for pair in term.powers})
    }
    products = (
        multiply_forms(
            [
                NormalForm(kept),
                *(power_values[pair] for pair in term.powers),
                *(values.get(letter, letter.form) for letter in term.word),
            ]
        )
        for term, kept in grouped_terms.items()
    )
    return simplify_words(sum_forms(products))


def map_atom_parts(atom: Atom, transform: FormTransform) -> NormalForm | None:
    """Return `atom` with `transform` applied to its parts, or None if no part changes."""
    if isinstance(atom, AggregateAtom):
        index = make_fresh_index()
        old = [substitute_atoms(atom.body, {atom.bound_index: index.form}), atom.lower_limit, atom.upper_limit]
        new = [*map(transform, old)]
        return None if new == old else make_aggregate(new[0], index, new[1], new[2], atom.operation)
    parts = tuple(map(transform, atom.parts))
    return None if parts == atom.parts else rebuild_atom(atom, parts)


def rebuild_atom(atom: Atom, parts: tuple[NormalForm, ...]) -> NormalForm:
    match atom:
        case VariableAtom():
            return VariableAtom(atom.name, atom.kind, *parts).form
        case GroupAtom():
            return parts[0]
        case FunctionAtom(function="det"):
            return make_determinant(parts[0])
        case FunctionAtom():
            return apply_function(atom.function, *parts)
        case UndefinedFunctionAtom():
            return UndefinedFunctionAtom(atom.name, atom.orders, *parts).form
        case IndicatorAtom():
            return make_indicator(parts[0], atom.relation)
        case ExpectationAtom():
            return make_expectation(parts[0], find_conditioning_variables(parts[1:]))
        case TraceAtom():
            return make_trace(parts[0], get_word_shape(atom.word)[0])
        case TransposeAtom():
            return transpose_form(parts[0])
    assert isinstance(atom, InverseAtom)
    return invert_matrix(parts[0])


def substitute_atoms(form: NormalForm, values: Mapping[Atom, NormalForm]) -> NormalForm:
    """Return `form` with `values` substituted simultaneously at every depth."""

    def get_value(atom: Atom) -> NormalForm | None:
        if atom in values:
            return values[atom]
        if atom.nested_atoms.isdisjoint(values):
            return None
        return map_atom_parts(atom, lambda part: substitute_atoms(part, values))

    return replace_atoms(form, get_value)


def partition_term(term: Monomial, predicate: Callable[[Atom], bool]) -> tuple[Monomial, Monomial]:
    """Return the powers of `term` that fail `predicate`, and those that satisfy it. Neither includes the word."""
    sides: tuple[list, list] = [], []
    for pair in term.powers:
        sides[predicate(pair[0])].append(pair)
    return Monomial(tuple(sides[0])), Monomial(tuple(sides[1]))


def substitute_variables(
    form: NormalForm, names: Collection[Name], get_value: Callable[[VariableAtom], NormalForm | None]
) -> NormalForm:
    """Return `form` with `get_value(variable)` substituted for each variable in `names`, at any indices."""

    def replace_atom(atom: Atom) -> NormalForm | None:
        if not any(isinstance(inner, VariableAtom) and inner.name in names for inner in atom.nested_atoms):
            return None
        if isinstance(atom, VariableAtom):
            return get_value(atom) if atom.name in names else None
        return map_atom_parts(atom, lambda part: replace_atoms(part, replace_atom))

    return replace_atoms(form, replace_atom)


def make_fresh_index() -> VariableAtom:
    """Return an index variable that occurs in no other form."""
    return VariableAtom(Name(f"@{next(_index_counter):012}"), INDEX_KIND)


def make_aggregate(
    body: NormalForm, index: VariableAtom, lower: NormalForm, upper: NormalForm, operation: str = "sum"
) -> NormalForm:
    """Return the `operation` of `body` over `index`. A sum is linear, so constant factors are extracted."""
    if operation != "sum":
        return _bind_index(body, index, lower, upper, operation) if index in body.nested_atoms else body
    terms = []
    for term, coefficient in body:
        outside, inside = partition_term(term, lambda atom: index in atom.nested_atoms)
        before, middle, after = partition_word(term.word, lambda letter: index in letter.nested_atoms)
        summed = _sum_term(Monomial(inside.powers, middle), index, lower, upper)
        terms.append(NormalForm({Monomial(outside.powers, before): coefficient}) * summed * word_to_form(after))
    return simplify_words(sum_forms(terms))


def partition_word(word: tuple[Atom, ...], predicate: Callable[[Atom], bool]) -> tuple[tuple[Atom, ...], ...]:
    """Split `word` into three parts. The middle one spans the first to the last letter that satisfies `predicate`."""
    positions = [position for position, letter in enumerate(word) if predicate(letter)] or [0, -1]
    return word[: positions[0]], word[positions[0] : positions[-1] + 1], word[positions[-1] + 1 :]


def _sum_term(term: Monomial, index: VariableAtom, lower: NormalForm, upper: NormalForm) -> NormalForm:
    if not term.atoms:
        return upper - lower + ONE
    for atom, _ in term.powers:
        if (
            is_index_comparison(atom)
            and lower == ONE
            and (other := _find_equal_index(atom.parts[0], index)) is not None
        ):
            excess = (other - upper).number
            return ZERO if excess is not None and excess > 0 else substitute_atoms(term.form, {index: other})
    return _bind_index(term.form, index, lower, upper, "sum")


def _find_equal_index(difference: NormalForm, index: VariableAtom) -> NormalForm | None:
    """Return j if `difference` is ±(`index` − j), or None. An explicit index is assumed to be in the sum's range."""
    other = next((form for form in (index.form - difference, index.form + difference) if len(form) == 1), None)
    return other if other is not None and index not in other.nested_atoms and (other.atom or other.integer) else None


def _bind_index(
    body: NormalForm, index: VariableAtom, lower: NormalForm, upper: NormalForm, operation: str
) -> NormalForm:
    """Return the aggregate atom, with `index` renamed by nesting depth so that equivalent sums compare equal."""
    inner = [
        atom.bound_index.name.letter
        for atom in body.nested_atoms
        if isinstance(atom, AggregateAtom) and index in atom.nested_atoms
    ]
    bound = VariableAtom(Name(max(inner, default="") + "#"), INDEX_KIND)
    atom = AggregateAtom(substitute_atoms(body, {index: bound.form}), bound, lower, upper, operation)
    if body.has_words:
        word = next(iter(body.terms)).word
        atom.shape = word[0].shape and word[-1].shape and (word[0].shape[0], word[-1].shape[1])
    return atom.form


def unbind_index(atom: AggregateAtom) -> tuple[NormalForm, VariableAtom]:
    """Return the body of `atom` with a fresh variable in place of its bound index, and that variable."""
    index = make_fresh_index()
    return substitute_atoms(atom.body, {atom.bound_index: index.form}), index


def make_indexed_product(body: NormalForm, index: VariableAtom, lower: NormalForm, upper: NormalForm) -> NormalForm:
    """Return Π `body` as the exponential of a sum of logarithms, times the indicator that all its indicators are 1."""
    coefficient, powers = factor_form(body)
    indicators = [make_monomial([(atom, 1)]) for atom in powers if _is_indicator(atom)]
    rest = make_monomial((atom, e) for atom, e in powers.items() if not _is_indicator(atom)).scale_by(coefficient)
    failures = (make_aggregate(ONE - indicator, index, lower, upper) for indicator in indicators)
    return multiply_forms(
        [
            make_exp(make_aggregate(make_log(rest), index, lower, upper)),
            *(make_indicator(failure_count, "=") for failure_count in failures),
        ]
    )


def _is_indicator(atom: Atom) -> bool:
    body = make_monomial([(atom, 1)])
    return all(isinstance(part, IndicatorAtom) for part in body.atoms) and bool(body.atoms) and body * body == body


def make_expectation(body: NormalForm, given: ConditioningVariables = ()) -> NormalForm:
    """Return E[`body` | `given`], expanded by linearity, with the measurable factors extracted."""

    def is_unknown(atom: Atom) -> bool:
        return not is_measurable(atom, given)

    terms = []
    for term, coefficient in body:
        outside, inside = partition_term(term, is_unknown)
        before, middle, after = partition_word(term.word, is_unknown)
        expectation = _make_term_expectation(Monomial(inside.powers, middle), given, is_unknown)
        terms.append(NormalForm({Monomial(outside.powers, before): coefficient}) * expectation * word_to_form(after))
    return simplify_words(sum_forms(terms))


def make_covariance(first: NormalForm, second: NormalForm, given: ConditioningVariables = ()) -> NormalForm:
    return make_expectation(simplify_words(first * transpose_form(second)), given) - simplify_words(
        make_expectation(first, given) * transpose_form(make_expectation(second, given))
    )


def find_conditioning_variables(forms: Iterable[NormalForm]) -> ConditioningVariables:
    """Return the random variables among `forms`. Conditioning on a general X_i conditions on every observation of X."""
    given = set()
    for form in forms:
        if form.random:
            if not isinstance(variable := form.atom, VariableAtom):
                raise UndecidedError("it conditions on a function of random variables")
            indexed = any(index.number is None for index in variable.parts)
            given.add(VariableAtom(variable.stem, variable.kind) if indexed else variable)
    return tuple(sorted(given))


def is_measurable(atom: Atom, given: ConditioningVariables) -> bool:
    """Return whether `atom` is a function of the variables in `given` alone."""
    if not atom.random:
        return True
    if isinstance(atom, VariableAtom):
        return any(atom == variable or atom.stem == variable.name for variable in given)
    parts = atom.given if isinstance(atom, ExpectationAtom) else [inner for part in atom.parts for inner in part.atoms]
    return all(is_measurable(part, given) for part in parts)


def _make_term_expectation(
    term: Monomial, given: ConditioningVariables, is_unknown: Callable[[Atom], bool]
) -> NormalForm:
    if not term.atoms:
        return ONE
    for atom, exponent in term.powers:
        if exponent < 1 or exponent.denominator != 1:
            continue
        rest = make_monomial(((other, e - (other == atom)) for other, e in term.powers), term.word)
        if (
            isinstance(atom, IndicatorAtom)
            and atom.relation == "="
            and (known := _substitute_event_value(rest, atom)) != rest
        ):
            return make_expectation(known * atom.form, given)
        if isinstance(atom, AggregateAtom) and atom.operation == "sum":
            body, index = unbind_index(atom)
            return make_aggregate(make_expectation(body * rest, given), index, atom.lower_limit, atom.upper_limit)
        if isinstance(atom, ExpectationAtom) and all(is_measurable(part, atom.given) for part in (*given, *rest.atoms)):
            return make_expectation(atom.body * rest, given)
        if (
            isinstance(atom, TraceAtom)
            and (expectation := _make_trace_expectation(atom, rest, given, is_unknown)) is not None
        ):
            return expectation
    for position, letter in enumerate(term.word):
        others = (*given, *Monomial(term.powers, term.word[:position] + term.word[position + 1 :]).atoms)
        if isinstance(letter, ExpectationAtom) and all(is_measurable(part, letter.given) for part in others):
            before, after = Monomial(term.powers, term.word[:position]).form, word_to_form(term.word[position + 1 :])
            return make_expectation(simplify_words(before * letter.body * after), given)
    if term.word:
        return make_oriented_letter(
            term.form, lambda body: ExpectationAtom(body, given, get_word_shape(next(iter(body.terms)).word))
        )
    return ExpectationAtom(term.form, given).form


def _substitute_event_value(form: NormalForm, event: IndicatorAtom) -> NormalForm:
    """Substitute x for X in `form` if `event` is X = x."""
    random = [atom for atom in event.body.atoms if atom.random]
    if len(random) != 1 or not isinstance(random[0], VariableAtom) or (value := random[0].form - event.body).random:
        return form
    return substitute_atoms(form, {random[0]: value})


def _make_trace_expectation(
    atom: TraceAtom, rest: NormalForm, given: ConditioningVariables, is_unknown: Callable[[Atom], bool]
) -> NormalForm | None:
    """Apply E[a′u] = a′E[u], E[u′Au] = tr(A E[uu′]) or E[a′u b′v] = a′E[uv′]b, or return None."""
    word = atom.word
    if rest == ONE:
        rotations = [word[position:] + word[:position] for position in range(len(word))]
        before, middle, after = min(
            (partition_word(rotation, is_unknown) for rotation in rotations), key=lambda segments: len(segments[1])
        )
        if get_word_shape(middle) == (UNIT_DIMENSION, UNIT_DIMENSION) and len(middle) > 1:
            middle = middle[-1:] + middle[:-1]
        return make_trace(
            simplify_words(word_to_form(before) * make_expectation(word_to_form(middle), given) * word_to_form(after)),
            get_word_shape(word)[0],
        )
    other = rest.atom
    if (
        not isinstance(other, TraceAtom)
        or get_word_shape(word)[0] != UNIT_DIMENSION
        or get_word_shape(other.word)[0] != UNIT_DIMENSION
    ):
        return None
    left, right = (
        factor_word if is_unknown(factor_word[-1]) else transpose_word(factor_word)
        for factor_word in (word, other.word)
    )
    if any(map(is_unknown, left[:-1] + right[:-1])):
        return None
    outer = make_expectation(word_to_form((left[-1], *transpose_word(right[-1:]))), given)
    return simplify_words(word_to_form(left[:-1]) * outer * word_to_form(transpose_word(right[:-1])))
