"""Closed forms for sums without observations: Σ i², Σ k p^k and Σ λ^k/k!. They are assumed to converge."""

from flint import fmpq_poly

from workings.algebra.budget import charge_operations
from workings.algebra.normal.atoms import AggregateAtom, FunctionAtom, VariableAtom, VariableKind, find_variables
from workings.algebra.normal.calculus import match_power_exponential
from workings.algebra.normal.derivatives import evaluate_derivative
from workings.algebra.normal.forms import ONE, Atom, NormalForm, make_constant, sum_forms
from workings.algebra.normal.powers import make_exp, make_factorial, make_reciprocal
from workings.algebra.normal.rewriting import replace_atoms, substitute_atoms, unbind_index
from workings.algebra.normal.sympy_conversion import INFINITY
from workings.syntax import Name

# Σ k^m e^{kt} is the m-th derivative of Σ e^{kt} in t.
_RATE = VariableAtom(Name("@t"), VariableKind())


def evaluate_series(form: NormalForm) -> NormalForm:
    return replace_atoms(form, _find_closed_form)


def _find_closed_form(atom: Atom) -> NormalForm | None:
    if not isinstance(atom, AggregateAtom) or atom.operation != "sum" or atom.body.has_words:
        return None
    if any(atom.bound_index in item.nested_atoms for item in find_variables(atom.body) if item != atom.bound_index):
        return None
    body, k = unbind_index(atom)
    has_factorial_divisor = FunctionAtom("factorial", k.form) in body.atoms
    terms = list((body * make_factorial(k.form) if has_factorial_divisor else body).terms)
    growth = match_power_exponential(terms[0], k) if len(terms) == 1 else None
    if growth is None or (degree := growth[0].integer) is None or degree < 0:
        return None
    charge_operations(degree**3)
    rate, lower, upper, t = growth[1], atom.lower_limit, atom.upper_limit, _RATE.form
    if has_factorial_divisor:
        if upper != INFINITY or (first := lower.integer) is None or first < 0:
            return None
        charge_operations(first)
        skipped = sum_forms(substitute_atoms(body, {k: make_constant(item)}) for item in range(first))
        return evaluate_derivative(make_exp(make_exp(t)), _RATE, rate, degree) - skipped
    if not rate:
        return None if upper == INFINITY else _sum_powers_below(upper + ONE, degree) - _sum_powers_below(lower, degree)
    boundary_terms = make_exp(t * lower) if upper == INFINITY else make_exp(t * lower) - make_exp(t * (upper + ONE))
    return evaluate_derivative(boundary_terms * make_reciprocal(ONE - make_exp(t)), _RATE, rate, degree)


def _sum_powers_below(end: NormalForm, degree: int) -> NormalForm:
    """Return Σ k^`degree` over k < `end`, up to a constant, by Faulhaber's formula."""
    polynomial = fmpq_poly.bernoulli_poly(degree + 1) / (degree + 1)
    return sum_forms((end**power).scale_by(coefficient) for power, coefficient in enumerate(polynomial.coeffs()))
