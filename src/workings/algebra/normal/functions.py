"""Built-in functions, and indicators of relations."""

from collections.abc import Callable

from flint import fmpq

from workings.algebra.budget import UndecidedError
from workings.algebra.normal.atoms import FunctionAtom, IndicatorAtom, VariableAtom
from workings.algebra.normal.factoring import factor_form
from workings.algebra.normal.forms import ONE, UNIT_MONOMIAL, ZERO, Atom, NormalForm, make_constant, make_monomial
from workings.algebra.normal.powers import (
    HALF,
    PI,
    is_positive,
    make_absolute_value,
    make_binomial,
    make_exp,
    make_factorial,
    make_log,
    make_power,
    make_rational_power,
    make_reciprocal,
)


def _make_normal_cdf(z: NormalForm) -> NormalForm:
    if not z:
        return make_constant(HALF)
    return ONE - _make_normal_cdf(-z) if z.terms[max(z.terms)] < 0 else FunctionAtom("Phi", z).form


def make_normal_density(z: NormalForm) -> NormalForm:
    return make_exp((z * z).scale_by(fmpq(-1, 2))) * make_rational_power(PI.scale_by(2), -HALF)


def _make_beta(a: NormalForm, b: NormalForm) -> NormalForm:
    return make_factorial(a - ONE) * make_factorial(b - ONE) * make_reciprocal(make_factorial(a + b - ONE))


def _make_rational_builder(function: str, compute: Callable[..., fmpq]) -> Callable[..., NormalForm]:
    def build_form(*arguments: NormalForm) -> NormalForm:
        numbers = [argument.number for argument in arguments]
        if any(number is None for number in numbers):
            return FunctionAtom(function, *sorted(arguments, key=repr)).form
        return make_constant(fmpq(compute(*numbers)))

    return build_form


_BUILDERS: frozendict[str, Callable[..., NormalForm]] = frozendict({
    "exp": make_exp,
    "log": make_log,
    "sqrt": lambda x: make_rational_power(x, HALF),
    "power": make_power,
    "abs": make_absolute_value,
    "pi": lambda: PI,
    "factorial": make_factorial,
    "Gamma": lambda x: make_factorial(x - ONE),
    "Beta": _make_beta,
    "binomial": make_binomial,
    "Phi": _make_normal_cdf,
    "phi": make_normal_density,
    "logit": lambda p: make_log(p * make_reciprocal(ONE - p)),
    "expit": lambda x: make_reciprocal(ONE + make_exp(-x)),
    "max": _make_rational_builder("max", lambda *numbers: max(numbers)),
    "min": _make_rational_builder("min", lambda *numbers: min(numbers)),
    "floor": _make_rational_builder("floor", lambda x: x.floor()),
    "ceiling": _make_rational_builder("ceiling", lambda x: x.ceil()),
})  # fmt: skip
_ARGUMENT_COUNTS = frozendict({"power": 2, "binomial": 2, "Beta": 2, "pi": 0})


def apply_function(function: str, *arguments: NormalForm) -> NormalForm:
    if function not in _BUILDERS:
        return FunctionAtom(function, *arguments).form
    if function not in ("max", "min") and len(arguments) != _ARGUMENT_COUNTS.get(function, 1):
        raise UndecidedError(f"{function} has the wrong number of arguments")
    return _BUILDERS[function](*arguments)


def make_indicator(body: NormalForm, relation: str) -> NormalForm:
    """Return the indicator of `body` `relation` 0."""
    opposite = {"≠": "=", "≤": ">", "≥": "<"}
    if relation in opposite:
        return ONE - make_indicator(body, opposite[relation])
    coefficient, powers = factor_form(body)
    body = make_monomial((atom, e) for atom, e in powers.items() if not is_positive(atom.form)).scale_by(coefficient)
    if (number := body.number) is not None:
        return ONE if {"=": number == 0, ">": number > 0, "<": number < 0}[relation] else ZERO
    leading = body.terms[max(body.terms, key=lambda term: (term.form.random, term != UNIT_MONOMIAL, term))]
    if leading < 0:
        relation = {"=": "=", ">": "<", "<": ">"}[relation]
    return IndicatorAtom(body.scale_by(1 / leading), relation).form


def make_kronecker_delta(first: NormalForm, second: NormalForm) -> NormalForm:
    """Return the Kronecker delta of the indices `first` and `second`."""
    return make_indicator(first - second, "=")


def is_index_comparison(atom: Atom) -> bool:
    return isinstance(atom, IndicatorAtom) and atom.relation == "=" and all(map(is_index, atom.body.atoms))


def is_index(atom: Atom) -> bool:
    return isinstance(atom, VariableAtom) and atom.kind.integer and not atom.random and not atom.parts
