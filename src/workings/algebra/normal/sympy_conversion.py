"""Converts normal forms to SymPy expressions and back, for the integrals, series and limits without a rule."""

from collections.abc import Callable

import sympy as sp
from flint import fmpq

from workings.algebra.budget import UndecidedError, run_with_call_limit
from workings.algebra.normal.atoms import FunctionAtom, GroupAtom, VariableAtom
from workings.algebra.normal.forms import Atom, NormalForm, make_constant, multiply_forms, sum_forms
from workings.algebra.normal.functions import apply_function
from workings.algebra.normal.matrices import require_scalar
from workings.algebra.normal.powers import HALF, PI, make_exp, make_power, make_rational_power
from workings.exact.rationals import flint_to_rational
from workings.syntax.to_sympy import SYMPY_FUNCTIONS

INFINITY = FunctionAtom("infinity").form
# The letter of a variable that represents a limit of integration.
INTEGRATION_LIMIT_LETTER = "@end"
_FUNCTION_NAMES = frozendict({"gamma": "Gamma", "Abs": "abs", "Max": "max", "Min": "min"})


def compute_with_sympy(
    compute: Callable[..., sp.Expr], variable: VariableAtom, symbol: sp.Symbol, *forms: NormalForm
) -> NormalForm:
    """Apply `compute` to `forms`, with `symbol` for `variable`. Parameters are assumed to give convergence."""
    symbols: dict[Atom, sp.Expr] = {variable: symbol}

    def get_symbol(atom: Atom) -> sp.Symbol:
        if atom != variable and variable in atom.nested_atoms:
            raise UndecidedError("no closed form was found")
        is_integer = isinstance(atom, VariableAtom) and atom.kind.integer
        is_signed = (
            isinstance(atom, VariableAtom)
            and atom.name.letter in ("mu", INTEGRATION_LIMIT_LETTER)
            and not atom.kind.positive
        )
        sign = "real" if is_signed else "positive"
        return symbols.setdefault(atom, sp.Symbol(f"a{len(symbols)}", integer=is_integer or None, **{sign: True}))

    arguments = [form_to_sympy(form, get_symbol) for form in forms]
    value = run_with_call_limit(lambda: compute(*map(sp.powsimp, arguments)))
    return _sympy_to_form(value, {atom_symbol: atom for atom, atom_symbol in symbols.items()})


def form_to_sympy(form: NormalForm, get_symbol: Callable[[Atom], sp.Symbol]) -> sp.Expr:
    """Convert the scalar `form` to SymPy. `get_symbol` supplies a symbol for each atom that is no SymPy function."""

    def convert_atom(atom: Atom) -> sp.Expr:
        if isinstance(atom, GroupAtom):
            return form_to_sympy(atom.body, get_symbol)
        if isinstance(atom, FunctionAtom) and atom.function in _SYMPY_BUILDERS:
            return _SYMPY_BUILDERS[atom.function](*(form_to_sympy(part, get_symbol) for part in atom.parts))
        return get_symbol(atom)

    terms = (
        [flint_to_rational(value), *(convert_atom(atom) ** sp.Rational(e) for atom, e in term.powers)]
        for term, value in require_scalar(form)
    )
    return sp.Add(*(sp.Mul(*factors) for factors in terms))


def _make_exponential(argument: sp.Expr) -> sp.Expr:
    """Return exp(`argument`), with exp(k log λ) written as λ^k."""
    logarithm = next((factor for factor in sp.Mul.make_args(argument) if isinstance(factor, sp.log)), None)
    return sp.exp(argument) if logarithm is None else logarithm.args[0] ** (argument / logarithm)


_SYMPY_BUILDERS = SYMPY_FUNCTIONS | {
    "exp": _make_exponential,
    "power": sp.Pow,
    "pi": lambda: sp.pi,
    "infinity": lambda: sp.oo,
}


def _sympy_to_form(value: sp.Expr, atoms: dict[sp.Expr, Atom]) -> NormalForm:
    if value in atoms:
        return atoms[value].form
    if value.is_Rational:
        return make_constant(fmpq(value.p, value.q))
    if isinstance(value, sp.Piecewise):
        return _sympy_to_form(
            next(branch for branch, condition in value.args if not isinstance(condition, sp.Eq)), atoms
        )
    constants = {sp.pi: PI, sp.E: make_exp(make_constant(1)), sp.oo: INFINITY, -sp.oo: -INFINITY}
    if value in constants:
        return constants[value]
    function = _FUNCTION_NAMES.get(type(value).__name__, type(value).__name__)
    if function not in ("Add", "Mul", "Pow", "erf", "erfc", *SYMPY_FUNCTIONS):
        raise UndecidedError("no closed form was found")
    arguments = [_sympy_to_form(argument, atoms) for argument in value.args]
    if function in ("erf", "erfc"):
        complement = apply_function("Phi", -arguments[0] * make_rational_power(make_constant(2), HALF)).scale_by(2)
        return complement if function == "erfc" else make_constant(1) - complement
    if function == "Pow":
        return make_power(*arguments)
    return (
        sum_forms(arguments)
        if function == "Add"
        else multiply_forms(arguments)
        if function == "Mul"
        else apply_function(function, *arguments)
    )
