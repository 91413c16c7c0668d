"""Answers with symbolic parameters, whose formula is derived for generic values and may fail at exceptional ones."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import sympy as sp
from sympy.core.assumptions import check_assumptions

from workings.answer import Answer, Prose, Step
from workings.answer.steps import format_list
from workings.errors import WorkingsError
from workings.inputs.keys import match_keys
from workings.inputs.numbers import number, numeral
from workings.notation.text import text
from workings.probability.calculus.roots import find_singularities
from workings.probability.invariants import UNBOUNDED, ResultBounds, is_undefined, validate_result
from workings.syntax import Name, equation, sympy_to_ast

type ParameterAssignment = Mapping[sp.Symbol, sp.Expr]


class ParametricAnswer(Answer):
    """An answer whose `.at` checks `bounds`, and calls `recompute` where the formula need not hold.

    That is on the boundary of a condition, at a singularity of the formula, and at a zero of one of the `guards`.
    It is everywhere for an answer that `is_provisional`, whose density has to be checked at each parameter value.
    """

    bounds: ResultBounds = UNBOUNDED
    guards: frozenset[sp.Expr] = frozenset()
    is_provisional = False
    recompute: Callable[[ParameterAssignment], Answer] | None = None

    def at(self, values: Mapping[Any, object]) -> Answer:
        if not isinstance(self.value, sp.Basic):
            return super().at(values)
        symbols = sp.Tuple(self.value, *self.conditions).free_symbols
        values_by_name = match_keys(values, map(Name.from_symbol, symbols))
        assignment = {
            s: number(values_by_name[name], text(name))
            for s in symbols
            if (name := Name.from_symbol(s)) in values_by_name
        }
        choices = format_list([equation(name, numeral(value)) for name, value in values_by_name.items()])
        self._validate_assignment(assignment, choices)
        is_singular = _is_singular(self.value, assignment)
        if self.recompute is None or not (is_singular or self.is_provisional or self._is_degenerate(assignment)):
            return self._substitute_values(values, assignment)
        conditions = Answer(sp.Tuple(*symbols), tuple, conditions=self.conditions).at(values).conditions
        try:
            direct = self.recompute(assignment)
        except WorkingsError as error:
            raise WorkingsError(f"With {choices} there is no answer. {error}") from None
        if not is_singular and _is_same_value(self.value.subs(assignment, simultaneous=True), direct.value):
            return self._substitute_values(values, assignment)

        def generate_steps() -> Iterator[Step]:
            yield Step(Prose(t"Let {choices}. This is a special case, so work from these values."))
            yield from direct.steps

        details = get_parametric_details(direct)
        return ParametricAnswer(
            direct.value, generate_steps, direct.label, dict.fromkeys((*conditions, *direct.conditions)), **details
        )

    def _validate_assignment(self, assignment: ParameterAssignment, choices: str) -> None:
        for symbol, value in assignment.items():
            if check_assumptions(value, symbol) is False:
                raise WorkingsError(
                    f"This answer needs {symbol} to meet its SymPy assumptions, which fail with {choices}. "
                    "Choose another value, or create the symbol without assumptions."
                )
        for condition in self.conditions:
            if any(is_undefined(side.xreplace(assignment)) for side in condition.args):
                raise WorkingsError(
                    f"This answer needs {text(sympy_to_ast(condition))}, which is not defined with {choices}."
                )

    def _is_degenerate(self, assignment: ParameterAssignment) -> bool:
        margins = [
            condition.lhs - condition.rhs for condition in self.conditions if isinstance(condition, sp.Ge | sp.Le)
        ]
        return any(_is_zero(margin, assignment) for margin in (*margins, *self.guards))

    def _substitute_values(self, values: Mapping[Any, object], assignment: ParameterAssignment) -> Answer:
        """The formula at `values`, as an answer whose remaining symbols are checked in the same way."""
        answer, recompute = super().at(values), self.recompute

        def recompute_remaining(later: ParameterAssignment) -> Answer:
            assert recompute is not None
            return recompute({**later, **{symbol: value.xreplace(later) for symbol, value in assignment.items()}})

        bounds = self.bounds[0].xreplace(assignment), self.bounds[1].xreplace(assignment)
        validate_result(answer.value, bounds)
        return ParametricAnswer(
            answer.value,
            lambda: answer.steps,
            answer.label,
            answer.conditions,
            bounds=bounds,
            is_provisional=self.is_provisional,
            guards=frozenset(
                guard.xreplace(assignment) for guard in self.guards if guard.free_symbols - assignment.keys()
            ),
            recompute=recompute and recompute_remaining,
        )


def get_parametric_details(answer: Answer) -> dict[str, Any]:
    """The attributes of a `ParametricAnswer` that an answer with the same value inherits."""
    return {key: getattr(answer, key) for key in ("bounds", "guards", "is_provisional", "recompute")}


def _is_singular(formula: sp.Basic, assignment: ParameterAssignment) -> bool:
    """Whether `formula` has a zero denominator, a power of 0 or a pole of a Gamma function at `assignment`."""
    shapes = [function.args[0] for function in formula.atoms(sp.gamma, sp.lowergamma, sp.uppergamma)]
    shapes += [function.args[0] + 1 for function in formula.atoms(sp.factorial, sp.binomial)]
    values = (shape.xreplace(assignment) for shape in shapes)
    return any(value.is_Integer and value <= 0 for value in values) or any(
        _is_zero(operand, assignment) for operand in find_singularities(formula)
    )


def _is_zero(expr: sp.Expr, assignment: ParameterAssignment) -> bool:
    return not expr.free_symbols.isdisjoint(assignment) and bool(expr.xreplace(assignment).is_zero)


def _is_same_value(left: sp.Basic, right: object) -> bool:
    is_arithmetic = isinstance(left, sp.Expr) and isinstance(right, sp.Expr)
    return bool(left == right or (is_arithmetic and sp.expand((left - right).doit()) == 0))
