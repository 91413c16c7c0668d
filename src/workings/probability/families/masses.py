"""A user-defined PMF, given as a formula."""

from collections.abc import Mapping
from typing import Any

import sympy as sp

from workings.errors import WorkingsError
from workings.probability.calculus.integrals import DivergenceError, NoClosedFormError
from workings.probability.calculus.series import sum_series
from workings.probability.calculus.simplification import simplify_value
from workings.probability.families.counts import Counting
from workings.probability.families.declared import DeclaredVariable
from workings.probability.families.formulas import DensityFormula
from workings.probability.families.unit_total import require_unit_total
from workings.probability.model.conditions import find_sign, make_inequality, make_integer_condition, use_conditions
from workings.probability.model.pointwise import evaluate_at_point
from workings.probability.model.symbols import replace_symbols

# A support up to this size becomes a table. In a larger one, the signs of this many leading terms are validated.
MAX_TABULATED_FORMULA_VALUE_COUNT = 100


class FormulaCount(Counting):
    def __init__(self, formula: DensityFormula, name: str | None) -> None:
        super().__init__(name)
        ((_, self._bounds),) = formula.cases
        ((self._mass, _),) = formula.make_pieces(self.symbols)
        self.decimals = formula.decimals
        self.has_unproved_sign = bool(self.get_parameter_symbols() - {self.symbol})

    @property
    def support(self) -> tuple[sp.Expr, sp.Expr]:
        return self._bounds

    def mass(self, x: sp.Expr) -> sp.Expr:
        return evaluate_at_point(self._mass, {self.symbol: x}) if x.is_number else self._mass.xreplace({self.symbol: x})

    def get_parameter_symbols(self) -> set[sp.Symbol]:
        return sp.Tuple(self._mass, *self._bounds).free_symbols

    def substitute_parameters(self, replacements: Mapping[sp.Expr, sp.Expr]) -> None:
        super().substitute_parameters(replacements)
        self._mass, self._bounds = replace_symbols((self._mass, self._bounds), replacements)
        self.validate_sign()

    def list_first_values(self) -> list[sp.Expr]:
        return self.list_values(
            self._bounds[0],
            self._bounds[0]
            + min(self.size or MAX_TABULATED_FORMULA_VALUE_COUNT, MAX_TABULATED_FORMULA_VALUE_COUNT)
            - 1,
        )

    def validate_sign(self) -> None:
        for x in [] if self._bounds[1].free_symbols else self.list_first_values():
            if find_sign(self.mass(x)) == -1:
                raise WorkingsError(f"The probability of {x} is negative. Check the formula and its support.")


def declare_from_formula(
    mass: object, support: Any, variable: object, name: str | None
) -> DeclaredVariable | dict[sp.Expr, sp.Expr]:
    """Return the validated variable with the PMF `mass`, or its unvalidated table if `support` is small."""
    formula = DensityFormula(mass, support, None if variable is None else [variable], count=1)
    bounds = formula.cases[0][1]
    if (
        formula.cases[1:]
        or not isinstance(bounds, tuple)
        or not all(e.is_Integer or e.free_symbols for e in bounds if e != sp.oo)
    ):
        raise WorkingsError(
            "A PMF is one formula on a range of integers. Pass its bounds, such as support=(1, 4) or (0, oo)."
        )
    distribution = FormulaCount(formula, name)
    first = distribution.list_first_values()
    if distribution.size == len(first):
        return {x: distribution.mass(x) for x in first}
    integer_conditions = [make_integer_condition(end) for end in bounds if end.free_symbols]
    order_conditions = (
        [make_inequality(bounds[1], bounds[0], strictly=False)] if integer_conditions and bounds[1] != sp.oo else []
    )
    with use_conditions([*integer_conditions, *order_conditions]) as conditions:
        distribution.validate_sign()
        try:
            total = simplify_value(sum_series(distribution, sp.S.One, bounds))
        except (DivergenceError, NoClosedFormError) as error:
            raise WorkingsError(f"Cannot verify that the probabilities sum to 1. {error}") from None
    require_unit_total(total, "The probabilities sum to", "Divide the formula by that, or check its support.")
    distribution.conditions = tuple(conditions)
    return distribution
