"""The Gamma, Beta and Gaussian integrals, which have no elementary antiderivative."""

from workings.algebra.budget import charge_operations
from workings.algebra.normal.atoms import GroupAtom, VariableAtom, is_function
from workings.algebra.normal.derivatives import compute_derivative
from workings.algebra.normal.factoring import cancel_common_factors
from workings.algebra.normal.forms import ONE, ZERO, Monomial, NormalForm, make_constant, make_monomial, sum_forms
from workings.algebra.normal.functions import apply_function
from workings.algebra.normal.powers import (
    HALF,
    PI,
    is_positive,
    make_exp,
    make_factorial,
    make_log,
    make_power,
    make_rational_power,
    make_reciprocal,
)
from workings.algebra.normal.rewriting import partition_term, substitute_atoms
from workings.algebra.normal.sympy_conversion import INFINITY


def match_special_integral(
    body: NormalForm, x: VariableAtom, lower: NormalForm, upper: NormalForm
) -> NormalForm | None:
    rule = {(ZERO, INFINITY): _integrate_gamma, (ZERO, ONE): _integrate_beta}.get((lower, upper), lambda term, x: None)
    if body.has_words:
        return None
    values = []
    for term, coefficient in body:
        outside, inside = partition_term(term, lambda atom: x in atom.nested_atoms)
        is_product = all(atom == x or is_function(atom, "exp") or isinstance(atom, GroupAtom) for atom in inside.atoms)
        if not is_product or (value := rule(inside, x) or _integrate_gaussian(inside, x, lower, upper)) is None:
            return None
        values.append(outside.form.scale_by(coefficient) * value)
    return sum_forms(values)


def _match_linear(form: NormalForm, x: VariableAtom) -> tuple[NormalForm, NormalForm] | None:
    """Return (a, b) if `form` is a + bx, and None otherwise."""
    form = cancel_common_factors(form)
    slope = compute_derivative(form, x)
    return None if x in slope.nested_atoms else (substitute_atoms(form, {x: ZERO}), slope)


def _is_divergent(exponent: NormalForm) -> bool:
    return exponent.number is not None and exponent.number <= -1


def _integrate_gamma(term: Monomial, x: VariableAtom) -> NormalForm | None:
    """Apply ∫ x^a e^{−bx} dx = a!/b^{a+1} over (0, ∞), or return None if `term` does not match."""
    coefficients = _match_linear(compute_derivative(make_log(term.form), x) * x.form, x)
    if coefficients is None or not coefficients[1] or is_positive(coefficients[1]) or _is_divergent(coefficients[0]):
        return None
    a, b = coefficients[0], -coefficients[1]
    matches = term.form == make_power(x.form, a) * make_exp(-b * x.form)
    return make_factorial(a) * make_power(b, -a - ONE) if matches else None


def _integrate_beta(term: Monomial, x: VariableAtom) -> NormalForm | None:
    """Apply ∫ x^a (1 − x)^b dx = a! b!/(a + b + 1)! over (0, 1), or return None if `term` does not match."""
    if (coefficients := _match_linear(compute_derivative(make_log(term.form), x) * x.form * (ONE - x.form), x)) is None:
        return None
    a, b = coefficients[0], -coefficients[0] - coefficients[1]
    if _is_divergent(a) or _is_divergent(b) or term.form != make_power(x.form, a) * make_power(ONE - x.form, b):
        return None
    return make_factorial(a) * make_factorial(b) * make_reciprocal(make_factorial(a + b + ONE))


def _integrate_gaussian(term: Monomial, x: VariableAtom, lower: NormalForm, upper: NormalForm) -> NormalForm | None:
    """Reduce ∫ x^k e^{ax − bx²/2} dx by parts to the CDF of N(a/b, 1/b), or return None if `term` does not match."""
    k = dict(term.powers).get(x, 0)
    exponential = make_monomial(pair for pair in term.powers if pair[0] != x)
    coefficients = _match_linear(compute_derivative(make_log(exponential), x), x)
    if coefficients is None or not coefficients[1] or is_positive(coefficients[1]) or not isinstance(k, int) or k < 0:
        return None
    charge_operations(k**3)
    variance = make_reciprocal(-coefficients[1])
    mean = coefficients[0] * variance

    def evaluate_between_limits(primitive: NormalForm, at_infinity: NormalForm) -> NormalForm:
        limit_values = {INFINITY: at_infinity, -INFINITY: ZERO}
        at_upper, at_lower = (
            limit_values[bound] if bound in limit_values else substitute_atoms(primitive, {x: bound})
            for bound in (upper, lower)
        )
        return at_upper - at_lower

    normalizer = make_rational_power(PI.scale_by(2) * variance, HALF) * make_exp(
        coefficients[0] * mean * make_constant(HALF)
    )
    integrals = [
        ZERO,
        normalizer
        * evaluate_between_limits(apply_function("Phi", (x.form - mean) * make_rational_power(variance, -HALF)), ONE),
    ]
    for order in range(k):
        by_parts = integrals[-2].scale_by(order) - evaluate_between_limits(x.form**order * exponential, ZERO)
        integrals.append(mean * integrals[-1] + variance * by_parts)
    return integrals[-1]
