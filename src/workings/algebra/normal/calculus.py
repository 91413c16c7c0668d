"""Integrals, series and limits. Parameters are assumed to be in the region of convergence."""

import math

import sympy as sp

from workings.algebra.budget import UndecidedError, charge_operations
from workings.algebra.normal.atoms import (
    ExpectationAtom,
    IndicatorAtom,
    UndefinedFunctionAtom,
    VariableAtom,
    VariableKind,
    find_variables,
    is_function,
)
from workings.algebra.normal.derivatives import compute_derivative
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
from workings.algebra.normal.functions import make_indicator
from workings.algebra.normal.integrals import match_special_integral
from workings.algebra.normal.powers import is_positive, make_log, make_rational_power, make_reciprocal
from workings.algebra.normal.rewriting import make_expectation, partition_term, replace_atoms, substitute_atoms
from workings.algebra.normal.sympy_conversion import INFINITY, INTEGRATION_LIMIT_LETTER, compute_with_sympy
from workings.syntax import Name

_REAL_SYMBOL = sp.Symbol("x", real=True)
# The additive constant of an indefinite integral.
INTEGRATION_CONSTANT = VariableAtom(Name("∫"), VariableKind())


def compute_integral(body: NormalForm, variable: VariableAtom, lower: NormalForm, upper: NormalForm) -> NormalForm:
    primitive = _find_elementary_antiderivative(body, variable)
    if primitive is not None and not _may_cross_pole(body, variable, lower, upper):
        return compute_limit(primitive, variable, upper) - compute_limit(primitive, variable, lower)
    if (value := match_special_integral(body, variable, lower, upper)) is not None:
        return value
    # SymPy receives a symbolic limit as an opaque symbol whose only assumption is its sign.
    bounds: dict[Atom, NormalForm] = {
        VariableAtom(Name(INTEGRATION_LIMIT_LETTER, (label,)), VariableKind(positive=is_positive(bound))): bound
        for label, bound in (("a", lower), ("b", upper))
    }
    limits = (name.form if find_variables(bound) else bound for name, bound in bounds.items())
    value = compute_with_sympy(
        lambda f, a, b: sp.integrate(f, (_REAL_SYMBOL, a, b), conds="none"), variable, _REAL_SYMBOL, body, *limits
    )
    return substitute_atoms(value, bounds)


def compute_antiderivative(body: NormalForm, variable: VariableAtom) -> NormalForm:
    primitive = _find_elementary_antiderivative(body, variable)
    return (
        compute_with_sympy(lambda f: sp.integrate(f, _REAL_SYMBOL), variable, _REAL_SYMBOL, body)
        if primitive is None
        else primitive
    )


def _may_cross_pole(body: NormalForm, variable: VariableAtom, lower: NormalForm, upper: NormalForm) -> bool:
    has_pole = any(atom == variable and exponent < 0 for term in body.terms for atom, exponent in term.powers)
    return has_pole and (is_positive(-lower) or lower == -INFINITY) and not is_positive(-upper)


def _find_elementary_antiderivative(body: NormalForm, x: VariableAtom) -> NormalForm | None:
    """Return an antiderivative of `body` if all its terms are x^a or x^k e^{bx}, and None otherwise."""
    primitives = []
    for term, coefficient in body:
        outside, inside = partition_term(term, lambda atom: x in atom.nested_atoms)
        growth = match_power_exponential(inside, x)
        if growth is None or term.word:
            return None
        degree, rate = growth
        if not rate:
            primitive = make_log(x.form) if degree == -ONE else inside.form * x.form * make_reciprocal(degree + ONE)
        elif (k := degree.integer) is not None and k >= 0:
            charge_operations(k * k)
            steps = (make_rational_power(x.form * rate, -j).scale_by((-1) ** j * math.perm(k, j)) for j in range(k + 1))
            primitive = inside.form * make_reciprocal(rate) * sum_forms(steps)
        else:
            return None
        primitives.append(outside.form.scale_by(coefficient) * primitive)
    return sum_forms(primitives)


def match_power_exponential(term: Monomial, x: VariableAtom) -> tuple[NormalForm, NormalForm] | None:
    """Return (a, b) if `term` is x^a e^{bx}, and None otherwise."""
    if not all(atom == x or is_function(atom, "exp") for atom in term.atoms):
        return None
    slope = compute_derivative(make_log(term.form), x)
    components = [
        NormalForm({slope_term: value for slope_term, value in slope if (x in slope_term.atoms) == flag})
        for flag in (True, False)
    ]
    degree, rate = components[0] * x.form, components[1]
    return None if x in degree.nested_atoms | rate.nested_atoms else (degree, rate)


def compute_limit(body: NormalForm, variable: VariableAtom, target: NormalForm) -> NormalForm:
    """Return the value of `body` at `variable` = `target`, or the limit if that value is undefined."""
    is_infinite_target = target in (INFINITY, -INFINITY)
    if not is_infinite_target:
        try:
            return substitute_atoms(body, {variable: target})
        except UndecidedError:
            pass
    outside = NormalForm({term: value for term, value in body if variable not in term.form.nested_atoms})
    if (is_infinite_target or not target) and all(
        _tends_to_zero(term, variable, target) for term in (body - outside).terms
    ):
        return outside
    return compute_with_sympy(lambda f, a: sp.limit(f, _REAL_SYMBOL, a), variable, _REAL_SYMBOL, body, target)


def _tends_to_zero(term: Monomial, x: VariableAtom, target: NormalForm) -> bool:
    """Return whether `term`, x^a e^{bx}, tends to 0 at `target`. If that depends on parameters, assume that it does."""
    growth = match_power_exponential(partition_term(term, lambda atom: x in atom.nested_atoms)[1], x)
    if growth is None:
        return False
    degree, rate = growth
    decay = -rate * (ONE if target == INFINITY else -ONE) if target and rate else -degree if target else degree
    return bool(decay) and (any(value > 0 for _, value in decay) or any(is_function(a, "log") for a in decay.atoms))


def sum_over_support(body: NormalForm, variable: VariableAtom) -> NormalForm:
    """Return Σ_x g(x) p(x) or ∫ g(x) f(x) dx as E[g(X)], where p or f is an undefined function."""
    terms = []
    for term, coefficient in replace_atoms(body, lambda atom: _density_to_probability(atom, variable)):
        weights = [
            atom
            for atom, e in term.powers
            if isinstance(atom, ExpectationAtom) and variable in atom.nested_atoms and e == 1
        ]
        points = [
            a for w in weights for a in w.parts[0].atoms if isinstance(a, IndicatorAtom) and variable in a.nested_atoms
        ]
        if len(weights) != 1 or len(points) != 1 or points[0].relation != "=":
            raise UndecidedError("the values that it sums or integrates over are not stated")
        value = substitute_atoms(points[0].body, {variable: ZERO})
        rest = make_monomial(pair for pair in term.powers if pair[0] != weights[0])
        others = substitute_atoms(weights[0].parts[0], {points[0]: ONE})
        terms.append(make_expectation(substitute_atoms(rest * others, {variable: value})).scale_by(coefficient))
    return sum_forms(terms)


def _density_to_probability(atom: Atom, variable: VariableAtom) -> NormalForm | None:
    """Rewrite f(x, y) as the probability weight of X = x and Y = y. Return None for another `atom`."""
    if not isinstance(atom, UndefinedFunctionAtom) or atom.name.letter not in "fpP" or variable.form not in atom.parts:
        return None
    points = [part.atom for part in atom.parts]
    letters = [point.name.letter.upper() for point in points if isinstance(point, VariableAtom)]
    subscript_letters = [letter for letter in "".join(atom.name.subscripts) if letter.isupper()]
    if len(letters) != len(points) or any(atom.orders) or "|" in "".join(atom.name.subscripts):
        return None
    pairs = zip(subscript_letters if len(subscript_letters) == len(letters) else letters, atom.parts, strict=True)
    return make_expectation(
        multiply_forms(
            make_indicator(VariableAtom(Name(random_letter), VariableKind(random=True)).form - point_value, "=")
            for random_letter, point_value in pairs
        )
    )


def is_infinite(form: NormalForm) -> bool:
    return INFINITY.atoms[0] in form.nested_atoms


def has_density(body: NormalForm, variable: VariableAtom) -> bool:
    return any(
        isinstance(atom, UndefinedFunctionAtom | ExpectationAtom) and variable in atom.nested_atoms
        for atom in body.atoms
    )
