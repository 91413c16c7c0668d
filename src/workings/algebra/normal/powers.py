"""Powers, roots, exponentials and logarithms. The argument of a root or a logarithm is assumed to be positive."""

import math
from fractions import Fraction

from flint import fmpq, fmpz

from workings.algebra.budget import UndecidedError, charge_operations
from workings.algebra.normal.atoms import (
    AggregateAtom,
    ExpectationAtom,
    FunctionAtom,
    GroupAtom,
    IndicatorAtom,
    TraceAtom,
    TransposeAtom,
    VariableAtom,
    is_function,
)
from workings.algebra.normal.factoring import factor_form
from workings.algebra.normal.forms import (
    ONE,
    UNIT_MONOMIAL,
    ZERO,
    Atom,
    Exponent,
    NormalForm,
    make_constant,
    make_monomial,
    multiply_forms,
    rational_to_exponent,
    sum_forms,
)
from workings.limits import MAX_ALGEBRA_NUMBER_BITS

MAX_FACTORED_INTEGER_BITS = 80
HALF = Fraction(1, 2)
PI = FunctionAtom("pi").form


def make_rational_power(base: NormalForm, exponent: Exponent) -> NormalForm:
    """Return the scalar `base` to the rational power `exponent`."""
    if exponent == 1:
        return base
    if not -MAX_ALGEBRA_NUMBER_BITS <= exponent <= MAX_ALGEBRA_NUMBER_BITS and base not in (ZERO, ONE):
        raise UndecidedError("a power exceeds the size limit")
    if len(base) > 1 and exponent.denominator == 1 and exponent >= 0:
        return base ** int(exponent)
    coefficient, powers = factor_form(base)
    if not coefficient:
        if exponent < 0:
            raise UndecidedError("it divides by 0")
        return ZERO if exponent else ONE
    if coefficient.height_bits() * abs(exponent) > 2 * MAX_ALGEBRA_NUMBER_BITS:
        raise UndecidedError("a power exceeds the size limit")
    if exponent.denominator == 1:
        return make_monomial((atom, e * exponent) for atom, e in powers.items()).scale_by(coefficient ** int(exponent))
    return multiply_forms(
        make_monomial([(atom, e * exponent)]) for atom, e in _find_positive_factors(coefficient, powers, exponent)
    )


def make_reciprocal(form: NormalForm) -> NormalForm:
    return make_rational_power(form, -1)


def make_power(base: NormalForm, exponent: NormalForm) -> NormalForm:
    """Return the scalar `base` to the power `exponent`, which may be symbolic."""
    if (number := exponent.number) is not None:
        return make_rational_power(base, rational_to_exponent(number))
    if (number := base.number) is not None and number <= 0:
        return FunctionAtom("power", base, exponent).form
    return make_exp(exponent * make_log(base))


def make_exp(form: NormalForm) -> NormalForm:
    factors = []
    for term, coefficient in form:
        if is_function(atom := term.form.atom, "log") and atom:
            factors.append(make_rational_power(atom.parts[0], rational_to_exponent(coefficient)))
        else:
            factors.append(make_monomial([(FunctionAtom("exp", term.form), rational_to_exponent(coefficient))]))
    return multiply_forms(factors)


def make_log(form: NormalForm) -> NormalForm:
    coefficient, powers = factor_form(form)
    if not coefficient:
        raise UndecidedError("it takes the logarithm of 0")
    return sum_forms(
        _make_atom_log(atom) * make_constant(e) for atom, e in _find_positive_factors(coefficient, powers, 0)
    )


def _make_atom_log(atom: Atom) -> NormalForm:
    if is_function(atom, "exp"):
        return atom.parts[0]
    return FunctionAtom("log", atom.body if isinstance(atom, GroupAtom) else atom.form).form


def _find_positive_factors(
    coefficient: fmpq, powers: dict[Atom, Exponent], root: Exponent
) -> list[tuple[Atom, Exponent]]:
    """Return factors of a positive product that can each be assumed positive, so a root or a logarithm distributes."""
    factors = list(powers.items())
    if coefficient < 0:
        odd = [(atom, e) for atom, e in factors if e % 2 == 1 and not is_positive(atom.form)]
        if not odd:
            raise UndecidedError("it takes a root or a logarithm of a negative number")
        atom, exponent = max(odd, key=lambda factor: (isinstance(factor[0], GroupAtom), factor[0]))
        factors[factors.index((atom, exponent))] = GroupAtom(-_unwrap_group(atom)), exponent
    for position, (atom, exponent) in enumerate(factors):
        if exponent % 2 == 0 and exponent * root % 2 and not is_nonnegative(_unwrap_group(atom)):
            factors[position] = FunctionAtom("abs", _unwrap_group(atom)), exponent
    return [*_factor_integer(abs(coefficient.p), 1), *_factor_integer(coefficient.q, -1), *factors]


def _unwrap_group(atom: Atom) -> NormalForm:
    return atom.body if isinstance(atom, GroupAtom) else atom.form


def _factor_integer(number: fmpz, sign: int) -> list[tuple[Atom, Exponent]]:
    factors = number.factor() if number.bit_length() <= MAX_FACTORED_INTEGER_BITS else [(number, 1)]
    return [(GroupAtom(make_constant(fmpq(prime))), sign * int(multiplicity)) for prime, multiplicity in factors]


def make_absolute_value(form: NormalForm) -> NormalForm:
    coefficient, powers = factor_form(form)
    return multiply_forms(
        make_monomial(
            [
                (
                    atom
                    if e % 2 != 1 or is_nonnegative(_unwrap_group(atom))
                    else FunctionAtom("abs", _unwrap_group(atom)),
                    e,
                )
            ]
        )
        for atom, e in powers.items()
    ).scale_by(abs(coefficient))


def is_positive(form: NormalForm) -> bool:
    """Return whether every term of `form` is positive."""
    return bool(form) and all(
        value > 0 and not term.word and all(_is_positive_atom(atom) for atom, _ in term.powers) for term, value in form
    )


def _is_positive_atom(atom: Atom) -> bool:
    match atom:
        case VariableAtom():
            return atom.kind.positive
        case FunctionAtom():
            return atom.function in ("exp", "pi", "factorial", "Phi")
        case GroupAtom() | AggregateAtom() | ExpectationAtom():
            return is_positive(atom.body)
    return False


def is_nonnegative(form: NormalForm) -> bool:
    return all(
        value > 0 and not term.word and all(e % 2 != 1 or _is_nonnegative_atom(atom) for atom, e in term.powers)
        for term, value in form
    )


def _is_nonnegative_atom(atom: Atom) -> bool:
    match atom:
        case GroupAtom() | AggregateAtom() | ExpectationAtom():
            return is_nonnegative(atom.body)
        case TraceAtom(word=(TransposeAtom(letter=left), right)) | TraceAtom(word=(left, TransposeAtom(letter=right))):
            return left == right
    return isinstance(atom, IndicatorAtom) or is_function(atom, "abs") or _is_positive_atom(atom)


def make_factorial(form: NormalForm) -> NormalForm:
    """Return `form`!, with the integer part of its constant term extracted: (x + 1)! becomes (x + 1) x!."""
    shift = int(form.terms.get(UNIT_MONOMIAL, fmpq(0)).floor())
    if abs(shift) * math.log2(abs(shift) + 1) > MAX_ALGEBRA_NUMBER_BITS:
        raise UndecidedError("a factorial exceeds the size limit")
    rest = form - make_constant(shift)
    if not rest:
        if shift < 0:
            raise UndecidedError("it takes the factorial of a negative number")
        return make_constant(math.factorial(shift))
    charge_operations(abs(shift) ** 2)
    core = (
        make_rational_power(PI, HALF).scale_by(fmpq(1, 2))
        if rest == make_constant(HALF)
        else FunctionAtom("factorial", rest).form
    )
    numerator_factors = (rest + make_constant(step) for step in range(1, shift + 1))
    denominator_factors = (make_reciprocal(rest - make_constant(step)) for step in range(-shift))
    return multiply_forms([core, *numerator_factors, *denominator_factors])


def make_binomial(upper: NormalForm, lower: NormalForm) -> NormalForm:
    if (count := lower.integer) is not None and count >= 0:
        charge_operations(count)
        return multiply_forms(upper - make_constant(step) for step in range(count)) * make_reciprocal(
            make_factorial(lower)
        )
    return make_factorial(upper) * make_reciprocal(make_factorial(lower) * make_factorial(upper - lower))
