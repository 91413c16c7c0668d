"""Derivatives of forms, and gradients."""

from collections.abc import Callable

from workings.algebra.budget import UndecidedError
from workings.algebra.normal.atoms import (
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
)
from workings.algebra.normal.forms import (
    ONE,
    ZERO,
    Atom,
    Monomial,
    NormalForm,
    make_constant,
    make_monomial,
    multiply_forms,
    sum_forms,
)
from workings.algebra.normal.functions import apply_function, make_kronecker_delta, make_normal_density
from workings.algebra.normal.matrices import (
    get_word_shape,
    invert_matrix,
    make_trace,
    simplify_words,
    transpose_form,
    transpose_word,
    word_to_form,
)
from workings.algebra.normal.powers import make_reciprocal
from workings.algebra.normal.rewriting import make_aggregate, make_expectation, substitute_atoms, unbind_index
from workings.syntax import Name

_DERIVATIVE_RULES: frozendict[str, Callable[[NormalForm], NormalForm]] = frozendict({
    "exp": lambda x: apply_function("exp", x),
    "log": make_reciprocal,
    "abs": lambda x: x * make_reciprocal(apply_function("abs", x)),
    "Phi": make_normal_density,
    "factorial": lambda x: apply_function("factorial", x) * apply_function("digamma", x + ONE),
    "sin": lambda x: apply_function("cos", x),
    "cos": lambda x: -apply_function("sin", x),
    "tan": lambda x: ONE + apply_function("tan", x) ** 2,
    "atan": lambda x: make_reciprocal(ONE + x * x),
})  # fmt: skip


def compute_derivative(form: NormalForm, variable: VariableAtom) -> NormalForm:
    """Return ∂`form`/∂`variable`. The gradient of a scalar is a column, and that of a column has a row per entry."""
    if not variable.shape:
        return _Differential(variable, ONE).differentiate_form(form)
    direction = VariableAtom(Name("∂"), variable.kind._replace(random=False, symmetric=False))
    return _differential_to_gradient(_Differential(variable, direction.form).differentiate_form(form), direction)


def _differential_to_gradient(differential: NormalForm, direction: VariableAtom) -> NormalForm:
    """Return G from a `differential` tr(G′h) or Gh, where h is `direction`."""
    terms = []
    for term, coefficient in differential:
        dependent_atom = next((atom for atom, _ in term.powers if direction in atom.nested_atoms), None)
        rest = NormalForm({Monomial(tuple(pair for pair in term.powers if pair[0] != dependent_atom)): coefficient})
        if isinstance(dependent_atom, TraceAtom) and direction in (
            word := _orient_word(dependent_atom.word, direction)
        ):
            position = word.index(direction)
            row = word[position + 1 :] + word[:position]
            terms.append(rest * (word_to_form(term.word + row) if term.word else word_to_form(transpose_word(row))))
        elif isinstance(dependent_atom, AggregateAtom):
            body, index = unbind_index(dependent_atom)
            terms.append(
                rest
                * make_aggregate(
                    _differential_to_gradient(body * word_to_form(term.word), direction),
                    index,
                    dependent_atom.lower_limit,
                    dependent_atom.upper_limit,
                )
            )
        elif dependent_atom is None and (word := _orient_word(term.word, direction))[-1:] == (direction,):
            terms.append(rest * word_to_form(word[:-1]))
        else:
            raise UndecidedError("no rule applies to this matrix derivative")
    return simplify_words(sum_forms(terms))


def _orient_word(word: tuple[Atom, ...], letter: Atom) -> tuple[Atom, ...]:
    return word if letter in word else transpose_word(word)


class _Differential:
    """Computes the directional derivative of a form with respect to `variable` along `direction`."""

    def __init__(self, variable: VariableAtom, direction: NormalForm) -> None:
        self.variable, self.direction = variable, direction

    def differentiate_form(self, form: NormalForm) -> NormalForm:
        differentials = {atom: self.differentiate_atom(atom) for atom in form.atoms if self.depends_on_variable(atom)}
        terms = []
        for term, coefficient in form:
            for atom, exponent in term.powers:
                if atom in differentials:
                    lowered = make_monomial(((other, e - (other == atom)) for other, e in term.powers), term.word)
                    terms.append(lowered * differentials[atom] * make_constant(exponent).scale_by(coefficient))
            for position, letter in enumerate(term.word):
                if letter in differentials:
                    before = NormalForm({Monomial(term.powers, term.word[:position]): coefficient})
                    terms.append(before * differentials[letter] * word_to_form(term.word[position + 1 :]))
        return simplify_words(sum_forms(terms))

    def depends_on_variable(self, atom: Atom) -> bool:
        return any(isinstance(inner, VariableAtom) and inner.name == self.variable.name for inner in atom.nested_atoms)

    def differentiate_atom(self, atom: Atom) -> NormalForm:
        match atom:
            case VariableAtom() if atom.name == self.variable.name:
                return multiply_forms(
                    [self.direction, *map(make_kronecker_delta, atom.parts, self.variable.parts, strict=True)]
                )
            case VariableAtom() | IndicatorAtom():
                return ZERO
            case GroupAtom():
                return self.differentiate_form(atom.body)
            case FunctionAtom() if atom.function in _DERIVATIVE_RULES:
                return _DERIVATIVE_RULES[atom.function](atom.parts[0]) * self.differentiate_form(atom.parts[0])
            case FunctionAtom(function="det", parts=(matrix,)):
                return atom.form * make_trace(
                    simplify_words(invert_matrix(matrix) * self.differentiate_form(matrix)),
                    get_word_shape(matrix.atoms[:1])[0],
                )
            case UndefinedFunctionAtom():
                return sum_forms(
                    _make_partial_derivative(atom, position) * self.differentiate_form(part)
                    for position, part in enumerate(atom.parts)
                )
            case AggregateAtom(operation="sum") if self.variable not in atom.upper_limit.nested_atoms:
                body, index = unbind_index(atom)
                return make_aggregate(self.differentiate_form(body), index, atom.lower_limit, atom.upper_limit)
            case ExpectationAtom() if not self.variable.random:
                return make_expectation(self.differentiate_form(atom.body), atom.given)
            case TraceAtom():
                return make_trace(self.differentiate_form(word_to_form(atom.word)), get_word_shape(atom.word)[0])
            case TransposeAtom():
                return transpose_form(self.differentiate_form(atom.letter.form))
            case InverseAtom():
                return -atom.form * self.differentiate_form(atom.body) * atom.form
        raise UndecidedError("it differentiates something that has no known derivative")


def _make_partial_derivative(atom: UndefinedFunctionAtom, position: int) -> NormalForm:
    """Differentiate the undefined function `atom` in argument `position`. A CDF F gives its density f."""
    if atom.name.letter == "F" and atom.orders == (0,):
        return UndefinedFunctionAtom(Name("f", atom.name.subscripts), (0,), *atom.parts).form
    orders = tuple(order + (argument_index == position) for argument_index, order in enumerate(atom.orders))
    return UndefinedFunctionAtom(atom.name, orders, *atom.parts).form


def evaluate_derivative(form: NormalForm, variable: VariableAtom, point: NormalForm, order: int) -> NormalForm:
    for _ in range(order):
        form = compute_derivative(form, variable)
    return substitute_atoms(form, {variable: point})
