"""Common denominators and irreducible factors, computed with FLINT."""

import math
from fractions import Fraction

from flint import fmpq, fmpq_mpoly_ctx

from workings.algebra.budget import charge_operations
from workings.algebra.normal.atoms import (
    AggregateAtom,
    ExpectationAtom,
    FunctionAtom,
    GroupAtom,
    TraceAtom,
    VariableAtom,
)
from workings.algebra.normal.forms import Atom, Exponent, Monomial, NormalForm, make_monomial, sum_forms
from workings.limits import MAX_FACTORIZATION_DEGREE

type Factorization = tuple[fmpq, dict[Atom, Exponent]]


def clear_denominators(form: NormalForm) -> tuple[NormalForm, dict[Atom, Exponent]]:
    """Return `form` multiplied by the group powers that clear its denominators, and those powers."""
    multiplier: dict[Atom, Exponent] = {}
    while denominators := [(a, e) for term in form.terms for a, e in term.powers if e < 0 and isinstance(a, GroupAtom)]:
        group = max((atom for atom, _ in denominators), key=lambda atom: (len(atom), atom))
        multiplicity = -math.floor(min(exponent for atom, exponent in denominators if atom == group))
        multiplier[group] = multiplier.get(group, 0) + multiplicity
        by_exponent: dict[Exponent, dict[Monomial, fmpq]] = {}
        for term, coefficient in form:
            powers = dict(term.powers)
            exponent = powers.pop(group, 0)
            by_exponent.setdefault(exponent, {})[Monomial(tuple(powers.items()), term.word)] = coefficient
        form = sum_forms(
            NormalForm(terms) * make_monomial([(group, e + multiplicity)]) for e, terms in by_exponent.items()
        )
    return form, multiplier


def compute_numerator(form: NormalForm) -> NormalForm:
    return clear_denominators(form)[0]


def factor_form(form: NormalForm) -> Factorization:
    """Return the rational coefficient and the atom powers of the scalar `form`. Irreducible polynomials are groups."""
    if len(form) == 1:
        ((term, coefficient),) = form
        return coefficient, dict(term.powers)
    polynomial, denominator_powers = clear_denominators(form)
    if not polynomial:
        return fmpq(0), {}
    coefficient, factors = _factor_polynomial(polynomial)
    powers: dict[Atom, Exponent] = {group: -multiplicity for group, multiplicity in denominator_powers.items()}
    for atom, exponent in factors:
        powers[atom] = powers.get(atom, 0) + exponent
    return coefficient, {atom: exponent for atom, exponent in powers.items() if exponent}


def cancel_common_factors(form: NormalForm) -> NormalForm:
    """Return `form` in lowest terms."""
    if len(form) == 1 or form.has_words or not any(isinstance(atom, GroupAtom) for atom in form.atoms):
        return form
    coefficient, powers = factor_form(form)
    return make_monomial(powers.items()).scale_by(coefficient)


def _factor_polynomial(form: NormalForm) -> tuple[fmpq, list[tuple[Atom, Exponent]]]:
    atoms = form.atoms
    rows = [[powers.get(atom, 0) for atom in atoms] for powers in (dict(term.powers) for term in form.terms)]
    columns = list(zip(*rows, strict=True))
    min_exponents = [min(column) for column in columns]
    scales = [math.lcm(*(exponent.denominator for exponent in column)) for column in columns]
    degrees = [
        tuple(
            int((e - min_exponent) * scale) for e, min_exponent, scale in zip(row, min_exponents, scales, strict=True)
        )
        for row in rows
    ]
    degree = max((entry for row in degrees for entry in row), default=0)
    if degree > MAX_FACTORIZATION_DEGREE:
        return (fmpq(1), [(GroupAtom(form), 1)]) if _estimate_value(form) > 0 else (fmpq(-1), [(GroupAtom(-form), 1)])
    charge_operations(len(form) * (len(atoms) + degree))
    ring = fmpq_mpoly_ctx.get(("x", max(len(atoms), 1)), "lex")
    coefficient, polynomials = ring.from_dict(
        {row or (0,): value for row, value in zip(degrees, form.terms.values(), strict=True)}
    ).factor()
    factors = list(zip(atoms, min_exponents, strict=True))
    for polynomial, multiplicity in polynomials:
        body = sum_forms(
            make_monomial(
                (a, int(d) if s == 1 else Fraction(int(d), s)) for a, d, s in zip(atoms, row, scales, strict=True) if d
            ).scale_by(value)
            for row, value in polynomial.terms()
        )
        if _estimate_value(body) < 0:
            body, coefficient = -body, coefficient * (-1) ** multiplicity
        factors.append((GroupAtom(body), multiplicity))
    return coefficient, factors


def _estimate_value(form: NormalForm) -> float:
    """Estimate `form` at typical parameter values. The sign selects 1 − p over p − 1, and n − 1 over 1 − n."""
    return sum(
        (1 if value > 0 else -1)
        * math.exp(
            min(600, math.log(abs(int(value.p))) + sum(_estimate_log_magnitude(atom) * e for atom, e in term.powers))
        )
        for term, value in form
    )


def _estimate_log_magnitude(atom: Atom) -> float:
    match atom:
        case VariableAtom():
            return 5 if atom.kind.integer else 1 if atom.parts or atom.random else -1.5
        case ExpectationAtom() | AggregateAtom():
            degree = atom.body.degree
            return 5 * isinstance(atom, AggregateAtom) + min(degree, 8) ** 2 + (len(atom.body.atoms) == 1)
        case GroupAtom():
            return math.log(abs(_estimate_value(atom.body)) or 1)
        case FunctionAtom(function="exp"):
            return max(-9, min(9, _estimate_value(atom.parts[0])))
        case FunctionAtom(function="pi") | TraceAtom():
            return 1
    return -1
