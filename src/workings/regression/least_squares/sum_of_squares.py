"""An objective in regression form: a weighted sum of squared residuals, with an optional penalty."""

from dataclasses import dataclass

import sympy as sp

from workings.regression.least_squares.arguments import find_sums, has_any_name
from workings.regression.least_squares.derivation import RegressionEquation
from workings.regression.least_squares.normal_equations import NormalEquations
from workings.regression.least_squares.objective import QuadraticObjective, make_no_minimum_error
from workings.regression.least_squares.scalar_converter import ScalarConverter
from workings.syntax import Name, Sum


@dataclass(frozen=True)
class SumOfSquares:
    """`scale` × Σ `weight` (`response` - Σ unknown × regressor)² + `penalty`, over the range of `summation`."""

    summation: Sum
    scale: sp.Expr
    weight: sp.Expr
    response: sp.Expr
    regressors: dict[sp.Symbol, sp.Expr]
    penalty: sp.Expr

    @property
    def intercept_index(self) -> int | None:
        """The index of the unpenalised unknown whose regressor is 1, or None."""
        indices = (j for j, (b, x) in enumerate(self.regressors.items()) if x == 1 and not self.penalty.has(b))
        return next(indices, None)

    def make_weighted_sum(self, converter: ScalarConverter, summand: sp.Expr) -> sp.Expr:
        return converter.make_summation(self.weight * summand, self.summation)

    def differentiate_penalty(self, unknown: sp.Symbol) -> sp.Expr:
        """Return the term that `penalty` adds to the normal equation of `unknown`."""
        return sp.expand(self.penalty.diff(unknown) / (2 * self.scale))

    def build_normal_equations(self, converter: ScalarConverter, estimates: list[sp.Symbol]) -> NormalEquations:
        """Return the normal equations in `estimates`."""
        pairs = self.regressors.items()
        origin = dict.fromkeys(self.regressors, 0)
        left = [
            [self.make_weighted_sum(converter, x * z) + self.differentiate_penalty(b).diff(c) for c, z in pairs]
            for b, x in pairs
        ]
        right = [
            self.make_weighted_sum(converter, x * self.response) - self.differentiate_penalty(b).subs(origin)
            for b, x in pairs
        ]
        return NormalEquations(estimates, sp.Matrix(left), sp.Matrix(right))

    def build_regression(self, converter: ScalarConverter, estimates: list[sp.Symbol]) -> RegressionEquation:
        weight, *regressors = (
            None if x == 1 else converter.sympy_to_node(x) for x in (self.weight, *self.regressors.values())
        )
        named = dict(zip(map(Name.from_symbol, estimates), regressors, strict=True))
        return RegressionEquation(
            self.summation, weight, converter.sympy_to_node(self.response), named, self.penalty.has(*self.regressors)
        )


def find_sum_of_squares(objective: QuadraticObjective, converter: ScalarConverter) -> SumOfSquares | None:
    """Return `objective` in regression form, or None if it is another quadratic."""
    unknowns = [unknown.symbol for unknown in objective.unknowns]
    value = converter.node_to_sympy(objective.formula)
    sum_symbols = [
        s
        for s in value.free_symbols
        if s in converter.opaque_nodes and has_any_name(converter.opaque_nodes[s], objective.unknowns)
    ]
    summation = converter.opaque_nodes[sum_symbols[0]] if len(sum_symbols) == 1 else None
    if not isinstance(summation, Sum) or any(
        has_any_name(inner_sum, objective.unknowns) for inner_sum in find_sums(summation.body)
    ):
        return None
    scale, penalty = value.diff(sum_symbols[0]), value.subs(sum_symbols[0], 0)
    weight, residual = _split_weighted_square(converter.node_to_sympy(summation.body), unknowns)
    if scale.has(*sum_symbols, *unknowns) or not converter.is_varying(residual, summation):
        return None
    scale, weight = converter.split_constant_factor(scale * weight, summation)
    if scale.could_extract_minus_sign():
        if not penalty.has(*unknowns) and converter.attach_signs(scale * weight).is_nonpositive:
            raise make_no_minimum_error("it is the negative of a sum of squares")
        return None
    regressors = {b: -residual.diff(b) for b in unknowns}
    return SumOfSquares(summation, scale, weight, residual.subs(dict.fromkeys(unknowns, 0)), regressors, penalty)


def _split_weighted_square(summand: sp.Expr, unknowns: list[sp.Symbol]) -> tuple[sp.Expr, sp.Expr]:
    """Split `summand` = w r² into w and r, where r subtracts its first unknown. Without a square, r is 1."""
    weight, square = summand.as_independent(*unknowns, as_Add=False)
    if not square.is_Pow:
        weight, square = sp.factor(summand).as_independent(*unknowns, as_Add=False)
    residual, exponent = square.as_base_exp()
    if exponent != 2:
        return summand, sp.S.One
    first = next(unknown for unknown in unknowns if residual.has(unknown))
    return weight, residual if residual.diff(first).could_extract_minus_sign() else -residual
