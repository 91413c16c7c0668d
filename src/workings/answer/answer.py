"""`Answer`: an exact value with the steps that derive it."""

import operator
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import sympy as sp
from flint import fmpz
lazy from IPython.display import display

from workings.answer.steps import Figure, Prose, Step, format_list
from workings.errors import WorkingsError
from workings.exact.balls import compute_sign
from workings.exact.decimals import round_decimal, round_to_places
from workings.inputs.keys import match_keys
from workings.inputs.numbers import is_decimal, number, numeral
from workings.notation.style import DEFAULT_STYLE, Style
from workings.notation.text import text
from workings.syntax import Chain, Name, Node, RoundedNumber, TextNode, concluded, equation, is_readable, sympy_to_ast
from workings.syntax.to_sympy import evaluate_function, evaluate_power
lazy from workings.answer.latex import render_latex
lazy from workings.answer.notebook import render_outputs
lazy from workings.answer.page import PageLayout
lazy from workings.answer.terminal import render_terminal


def _convert_operand(other: object) -> sp.Expr | None:
    """Convert `other` to a number, or return None to defer to its reflected operator, as for a random variable."""
    if hasattr(other, "_sympy_") and not isinstance(other, Answer | Fraction):
        return None
    try:
        return other._require_expression() if isinstance(other, Answer) else number(other)
    except WorkingsError:
        return None


def _make_binary_operator(operation: Callable[[Any, Any], Any], reflected: bool = False) -> Callable[..., Any]:
    def apply_operator(self: Answer, other: object) -> Any:
        if (operand := _convert_operand(other)) is None:
            return NotImplemented
        return (
            operation(operand, self._require_expression())
            if reflected
            else operation(self._require_expression(), operand)
        )

    return apply_operator


def _make_comparison(relation: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    def compare_values(left: sp.Expr, right: sp.Expr) -> Any:
        return relation(left, right) if (left - right).free_symbols else relation(compute_sign(left - right), 0)

    return _make_binary_operator(compare_values)


class Answer:
    """An immutable exact result with its working. A numeric answer supports arithmetic and comparison as its value.

    `generate_steps` is called on the first access to `steps`. `label` is the requested quantity, such as E(X).
    `conditions` are constraints on the symbols in the value, which `at` enforces.
    """

    _value: Any
    _generate_steps: Callable[[], Iterable[Step]]
    label: Node | None
    conditions: tuple[sp.Basic, ...]

    def __init__(
        self,
        value: object,
        generate_steps: Callable[[], Iterable[Step]],
        label: Node | None = None,
        conditions: Iterable[sp.Basic] = (),
        **details: object,
    ) -> None:
        """`details` holds the additional attributes of a subclass."""
        vars(self).update(
            details, _value=value, _generate_steps=generate_steps, label=label, conditions=tuple(conditions)
        )

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("An Answer is immutable. Compute a new one, or use .at({...}).")

    def __delattr__(self, name: str) -> None:
        self.__setattr__(name, None)

    @property
    def value(self) -> Any:
        """The exact result."""
        return self._value.copy() if isinstance(self._value, dict | list | sp.MutableDenseMatrix) else self._value

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """The steps of the working, computed on first access."""
        return tuple(self._generate_steps())

    def at(self, values: Mapping[Any, object]) -> Answer:
        """Return this answer with `values` substituted for its symbols, matched by name."""
        if not isinstance(self._value, sp.Basic):
            raise WorkingsError("This answer is not a formula, so .at has no symbols to substitute.")
        symbols = self._value.free_symbols.union(*(condition.free_symbols for condition in self.conditions))
        values_by_name = match_keys(values, map(Name.from_symbol, symbols))
        substitutions = {
            symbol: number(values_by_name[name], text(name))
            for symbol in symbols
            if (name := Name.from_symbol(symbol)) in values_by_name
        }
        numerals = {name: numeral(value) for name, value in values_by_name.items()}
        assignment_text = format_list([equation(name, value) for name, value in numerals.items()])
        remaining = [_enforce_condition(condition, substitutions, assignment_text) for condition in self.conditions]
        _validate_size(self._value, substitutions)
        value = self._value.subs(substitutions, simultaneous=True).doit(deep=self._value.has(sp.Sum))
        if value.has(sp.nan, sp.zoo, sp.I):
            raise WorkingsError(f"With {assignment_text} the answer is not defined. Choose other values.")

        def generate_steps() -> Iterable[Step]:
            yield from (Step(step.statement, step.reason) for step in self.steps)
            formula = sympy_to_ast(self._value)
            chain = equation(self.label or formula, formula.substitute_nodes(numerals))
            decimals = any(map(is_decimal, values_by_name.values()))
            yield Step(concluded(chain, value, decimals), Prose(t"Now let {assignment_text}."), boxed=True)

        return Answer(
            value, generate_steps, self.label, [condition for condition in remaining if condition.free_symbols]
        )

    def show(self) -> None:
        """Print the working to standard output."""
        encoding = sys.stdout.encoding or "utf-8"
        print(render_terminal(self.steps).encode(encoding, "backslashreplace").decode(encoding))

    def latex(self, style: Style = DEFAULT_STYLE) -> str:
        """Return the working as a LaTeX fragment for a document that loads amsmath, amssymb and pgfplots."""
        return render_latex(self.steps, PageLayout(style))

    def _get_notebook_steps(self) -> Sequence[Step]:
        return self.steps

    def _repr_mimebundle_(self, **options: object) -> dict[str, str]:
        steps = [step for step in self._get_notebook_steps() if not isinstance(step.statement, Figure)]
        return next((output.data for output in render_outputs(steps)), {})

    def _ipython_display_(self) -> None:
        """Show a working with figures as several outputs, since one output cannot hold both text and an image."""
        steps = self._get_notebook_steps()
        if not any(isinstance(step.statement, Figure) for step in steps):
            raise NotImplementedError  # IPython then uses _repr_mimebundle_.
        for index, (data, metadata) in enumerate(render_outputs(steps)):
            display(data | ({} if index else {"text/plain": repr(self)}), metadata=metadata, raw=True)

    def __repr__(self) -> str:
        return format_summary(self._value)

    def _sympy_(self) -> sp.Expr:
        if not isinstance(self.value, sp.Basic):
            raise sp.SympifyError("an answer that is not a single number; select a component of .value")
        return self.value

    def _require_expression(self) -> sp.Expr:
        if not isinstance(self.value, sp.Expr) or self.value.is_Matrix:
            raise WorkingsError("This answer is not a single number. Select a component of .value.")
        return self.value

    def _require_constant(self) -> sp.Expr:
        if names := sorted(map(str, self._require_expression().free_symbols)):
            raise WorkingsError(f"This answer depends on {', '.join(names)}. Give values with .at({{...}}) first.")
        return self.value

    def decimal(self, digits: int = 4) -> str:
        """Return the value, correctly rounded to `digits` significant digits."""
        return str(round_decimal(self._require_constant(), digits))

    def __eq__(self, other: object) -> bool:
        value, other_value = self.value, other.value if isinstance(other, Answer) else other
        if not isinstance(value, sp.Expr) or value.is_Matrix or value.is_infinite:
            return bool(value == other_value)
        if (operand := _convert_operand(other)) is None:
            return NotImplemented
        difference = value - operand
        return bool(sp.simplify(difference) == 0 if difference.free_symbols else compute_sign(difference) == 0)

    def __hash__(self) -> int:
        if isinstance(self.value, sp.Rational):
            return hash(Fraction(self.value.p, self.value.q))
        return 0

    def __bool__(self) -> bool:
        return self != 0

    def __float__(self) -> float:
        value = self._require_constant()
        return float(value) if value.is_Rational else float(round_decimal(value, 30))

    def __int__(self) -> int:
        return self.__ceil__() if self < 0 else self.__floor__()

    def __floor__(self) -> int:
        nearest = round(self)
        return nearest - bool(self < nearest)

    def __ceil__(self) -> int:
        nearest = round(self)
        return nearest + bool(self > nearest)

    def __round__(self, places: int | None = None) -> sp.Rational | int:
        nearest = round_to_places(self._require_constant(), places or 0)
        return int(nearest) if places is None else number(nearest)

    def __format__(self, specification: str) -> str:
        return format(round_decimal(self._require_constant(), 60), specification) if specification else repr(self)

    def __neg__(self) -> sp.Expr:
        return -self._require_expression()

    def __pos__(self) -> sp.Expr:
        return self._require_expression()

    def __abs__(self) -> sp.Expr:
        return abs(self._require_expression())

    __add__, __radd__ = _make_binary_operator(operator.add), _make_binary_operator(operator.add, reflected=True)
    __sub__, __rsub__ = _make_binary_operator(operator.sub), _make_binary_operator(operator.sub, reflected=True)
    __mul__, __rmul__ = _make_binary_operator(operator.mul), _make_binary_operator(operator.mul, reflected=True)
    __truediv__, __rtruediv__ = (
        _make_binary_operator(operator.truediv),
        _make_binary_operator(operator.truediv, reflected=True),
    )
    __pow__, __rpow__ = _make_binary_operator(operator.pow), _make_binary_operator(operator.pow, reflected=True)
    __lt__, __le__ = _make_comparison(operator.lt), _make_comparison(operator.le)
    __gt__, __ge__ = _make_comparison(operator.gt), _make_comparison(operator.ge)


def format_summary(value: object) -> str:
    """Format `value` on one short line, as its exact form and its decimal."""
    if isinstance(value, dict):
        return ",  ".join(f"{key} = {format_summary(entry)}" for key, entry in value.items())
    if not isinstance(value, sp.Basic):
        return str(value)
    chain = concluded(Chain(TextNode("")), value)
    first_link, *other_links = chain.links
    if isinstance(first_link.right, RoundedNumber):
        return f"{_abbreviate_value(value)} ≈ {text(first_link.right)}"
    return text(Chain(first_link.right, tuple(other_links)))


def format_exact_value(value: object) -> str:
    """Format the exact form of `value` as plain text, abbreviated if it exceeds the readability limits."""
    if not isinstance(value, sp.Basic | sp.MatrixBase):
        return str(value)
    return text(sympy_to_ast(value)) if is_readable(value) else _abbreviate_value(value)


def _abbreviate_value(value: sp.Expr) -> str:
    if not value.is_Rational:
        return "(a long exact form)"
    digit_strings = [str(fmpz(integer)) for integer in (value.p, value.q)[: 1 if value.q == 1 else 2]]
    return "/".join(
        integer if len(integer) <= 16 else f"{integer[:4]}…{integer[-4:]} ({len(integer):,} digits)"
        for integer in digit_strings
    )


def _validate_size(formula: sp.Basic, substitutions: dict[sp.Symbol, sp.Expr]) -> None:
    """Raise `LimitError` if `substitutions` would make a power or a factorial in `formula` too large to evaluate."""
    for subexpression in sp.postorder_traversal(formula):
        if isinstance(subexpression, sp.Pow) and subexpression.exp.free_symbols:
            evaluate_power(*(argument.subs(substitutions, simultaneous=True) for argument in subexpression.args))
        elif isinstance(subexpression, sp.factorial | sp.binomial):
            evaluate_function(
                type(subexpression).__name__,
                *(argument.subs(substitutions, simultaneous=True) for argument in subexpression.args),
            )


def _enforce_condition(condition: sp.Basic, substitutions: dict[sp.Symbol, sp.Expr], assignment_text: str) -> sp.Basic:
    """Apply `substitutions` to `condition`. Raise if it becomes false, citing `assignment_text`."""
    result = condition.subs(substitutions, simultaneous=True)
    if result == sp.false:
        raise WorkingsError(f"This answer needs {text(sympy_to_ast(condition))}, which fails with {assignment_text}.")
    return result
