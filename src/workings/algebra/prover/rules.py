"""Converts an equation into a rewrite rule that eliminates one atom or one matrix word."""

from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from workings.algebra.budget import UndecidedError
from workings.algebra.normal.atoms import (
    AggregateAtom,
    ExpectationAtom,
    FunctionAtom,
    GroupAtom,
    InverseAtom,
    TraceAtom,
    TransposeAtom,
    UndefinedFunctionAtom,
    VariableAtom,
    find_stems,
    find_variables,
    is_function,
)
from workings.algebra.normal.factoring import cancel_common_factors, compute_numerator, factor_form
from workings.algebra.normal.forms import ZERO, Atom, Exponent, Monomial, NormalForm, sum_forms
from workings.algebra.normal.functions import is_index
from workings.algebra.normal.matrices import (
    get_word_shape,
    invert_matrix,
    simplify_words,
    transpose_form,
    transpose_word,
)
from workings.algebra.normal.powers import is_positive, make_exp, make_log, make_rational_power, make_reciprocal
from workings.algebra.semantics.indices import INDEX_LETTERS
from workings.algebra.semantics.samples import SECONDARY_INDEX_LETTERS


@dataclass(frozen=True)
class RewriteRule:
    """Rewrites `left`, an atom or a word, to `right`."""

    left: NormalForm
    right: NormalForm

    @cached_property
    def indices(self) -> list[VariableAtom]:
        """The index variables over which the rule is universally quantified."""
        subscripts = {
            index for variable in find_variables(self.left) for part in variable.parts for index in part.atoms
        }
        free = [variable for variable in find_variables(self.left) if variable in subscripts and is_index(variable)]
        return [variable for variable in free if variable.name.letter in (*INDEX_LETTERS, *SECONDARY_INDEX_LETTERS)]


def find_vanishing_factors(
    difference: NormalForm, unknowns: Collection[Atom], nonzero: Collection[Atom] = ()
) -> list[NormalForm]:
    """Return the factors of `difference` that can be 0, restricted to those with one of `unknowns` if there are any."""
    factors = [atom for atom, exponent in factor_form(difference)[1].items() if exponent > 0]
    factors = [atom for atom in factors if not is_positive(atom.form)]
    for predicate in (lambda atom: atom not in nonzero, lambda atom: not atom.nested_atoms.isdisjoint(unknowns)):
        factors = [atom for atom in factors if predicate(atom)] or factors
    return [atom.body if isinstance(atom, GroupAtom) else atom.form for atom in factors]


def solve_for_rule(difference: NormalForm, unknowns: Collection[Atom]) -> RewriteRule | None:
    """Return a rule equivalent to `difference` = 0, solved for one of `unknowns` if possible, or None."""
    if difference.has_words:
        return (
            _solve_matrix_equation(difference, unknowns)
            or _isolate_matrix(difference)
            or _isolate_leading_word(difference)
        )
    polynomial = compute_numerator(difference)
    candidates = sorted(polynomial.atoms, key=lambda atom: _rank_atom(atom, unknowns), reverse=True)
    if not polynomial.nested_atoms.isdisjoint(unknowns):
        candidates = [atom for atom in candidates if not atom.nested_atoms.isdisjoint(unknowns)]
    for atom in candidates:
        try:
            if rule := _isolate_atom(polynomial, atom, unknowns):
                return rule
        except UndecidedError:
            continue
    return None


def _rank_atom(atom: Atom, unknowns: Collection[Atom]) -> tuple[object, ...]:
    """Return the elimination priority: unknowns, then the highest moments, sums, other names, and sample sizes last."""
    degree = atom.parts[0].degree if atom.parts else 0
    if isinstance(atom, VariableAtom):
        return (
            9 if atom in unknowns else 0 if atom.kind.integer else 2 if atom.kind.positive else 3,
            atom.name.letter != "≈",
            bool(atom.parts),
            atom,
        )
    rank = (
        7
        if isinstance(atom, UndefinedFunctionAtom)
        else 6
        if isinstance(atom, ExpectationAtom)
        else 5
        if isinstance(atom, AggregateAtom | TraceAtom)
        else 1
    )
    return rank, isinstance(atom, ExpectationAtom) and bool(atom.given), degree + len(atom.nested_atoms) / 100, atom


def _isolate_atom(polynomial: NormalForm, atom: Atom, unknowns: Collection[Atom]) -> RewriteRule | None:
    """Solve a x^p + b x^q = 0 for x = `atom`, and invert x if it is a root, a logarithm or an exponential."""
    by_exponent: dict[Exponent, list[NormalForm]] = {}
    for term, coefficient in polynomial:
        powers = dict(term.powers)
        by_exponent.setdefault(powers.pop(atom, 0), []).append(
            NormalForm({Monomial(tuple(powers.items())): coefficient})
        )
    coefficients = {exponent: sum_forms(forms) for exponent, forms in by_exponent.items()}
    if (
        len(coefficients) > 2
        or any(atom in cofactor.nested_atoms for cofactor in coefficients.values())
        or not any(isinstance(a, VariableAtom) for a in atom.nested_atoms)
    ):
        return None
    high, low = max(coefficients), min(coefficients)
    if high == low:
        value = ZERO
    elif (high - low) % 2 == 0 and not is_positive(atom.form):
        return None
    else:
        value = make_rational_power(
            cancel_common_factors(-coefficients[low] * make_reciprocal(coefficients[high])), Fraction(1) / (high - low)
        )
    if (
        not isinstance(atom, VariableAtom)
        and not (atom.nested_atoms & value.nested_atoms).isdisjoint(unknowns or find_variables(atom))
        and isinstance(atom, GroupAtom | FunctionAtom)
    ):
        return None
    if isinstance(atom, GroupAtom):
        return solve_for_rule(atom.body - value, unknowns)
    if is_function(atom, "log") or is_function(atom, "exp"):
        return solve_for_rule(atom.parts[0] - (make_exp if is_function(atom, "log") else make_log)(value), unknowns)
    if isinstance(atom, FunctionAtom) and atom.function not in ("det", "abs"):
        return None
    if not isinstance(atom, VariableAtom) and not atom.nested_atoms.isdisjoint(unknowns):
        return None
    rule = RewriteRule(atom.form, value)
    free_indices = {
        variable for variable in find_variables(value) if is_index(variable) and variable.name.letter in "ijt"
    } - atom.nested_atoms
    return (
        None
        if free_indices or (rule.indices and any(_is_shifted(atom, other) for other in value.nested_atoms))
        else rule
    )


def _is_shifted(atom: Atom, other: Atom) -> bool:
    """Return whether `atom` and `other` may differ only in their indices, so that rewriting would not terminate."""
    is_alike = type(atom) is type(other) and find_stems(atom) == find_stems(other)
    return is_alike and (isinstance(atom, VariableAtom) or atom.parts[0].degree == other.parts[0].degree)


def _solve_matrix_equation(difference: NormalForm, unknowns: Collection[Atom]) -> RewriteRule | None:
    """Solve Mb = r as b = M⁻¹r, for an unknown vector b and a square matrix M."""
    for form in (difference, transpose_form(difference)):
        for unknown in sorted(atom for atom in form.nested_atoms if atom in unknowns and atom.shape):
            rearranged = sum_forms(_move_unknown_last(unknown, term).scale_by(value) for term, value in form)
            ending = NormalForm({term: value for term, value in rearranged if term.word[-1:] == (unknown,)})
            matrix = NormalForm({Monomial(term.powers, term.word[:-1]): value for term, value in ending})
            rest = ending - rearranged
            is_square = all(not term.word or len(set(get_word_shape(term.word))) == 1 for term in matrix.terms)
            if matrix and is_square and unknown not in matrix.nested_atoms | rest.nested_atoms:
                return RewriteRule(unknown.form, simplify_words(invert_matrix(matrix) * rest))
    return None


def _move_unknown_last(unknown: Atom, term: Monomial) -> NormalForm:
    """Rewrite (a′b) c as c a′b, where c is a column and b is `unknown`."""
    for atom, exponent in term.powers:
        if isinstance(atom, TraceAtom) and exponent == 1 and term.word and unknown in atom.nested_atoms:
            rest = tuple(pair for pair in term.powers if pair[0] != atom)
            return Monomial(
                rest, term.word + (atom.word if atom.word[-1] == unknown else transpose_word(atom.word))
            ).form
    return term.form


def _isolate_matrix(difference: NormalForm) -> RewriteRule | None:
    """Solve for a matrix that occurs once, as a whole term: C′C = V⁻¹ gives V = (C′C)⁻¹."""
    for term, coefficient in (
        difference if not any(isinstance(atom, ExpectationAtom) for atom in difference.nested_atoms) else ()
    ):
        letter = term.form.atom
        matrix = letter.body.atom if isinstance(letter, InverseAtom) else letter
        value = term.form - difference.scale_by(1 / coefficient)
        if isinstance(matrix, VariableAtom) and matrix.shape and value.has_words and matrix not in value.nested_atoms:
            return RewriteRule(matrix.form, value if matrix == letter else invert_matrix(value))
    return None


def _isolate_leading_word(difference: NormalForm) -> RewriteRule | None:
    def rank_term(term: Monomial) -> tuple[object, ...]:
        moments = [len(letter) for letter in term.word if isinstance(letter, ExpectationAtom)]
        return (
            max(moments, default=0),
            len(term.word),
            sum(isinstance(letter, TransposeAtom) for letter in term.word),
            term.word,
        )

    word = max(difference.terms, key=rank_term).word
    leading = NormalForm({term: value for term, value in difference if term.word == word})
    coefficient = NormalForm({Monomial(term.powers): value for term, value in leading})
    return RewriteRule(Monomial((), word).form, (leading - difference) * make_reciprocal(coefficient))
