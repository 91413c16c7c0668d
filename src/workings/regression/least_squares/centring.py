"""Regression with an intercept, whose first-order condition centres the other conditions on the means."""

from dataclasses import replace

import sympy as sp

from workings.algebra.verify import Algebra
from workings.answer import Prose
from workings.answer.steps import format_list
from workings.regression.fitting.sums import make_mean_name
from workings.regression.least_squares.arguments import choose_unused_letter
from workings.regression.least_squares.derivation import MinimizeDerivation
from workings.regression.least_squares.normal_equations import solve_normal_equations
from workings.regression.least_squares.scalar_converter import ScalarConverter
from workings.regression.least_squares.sum_of_squares import SumOfSquares
from workings.syntax import Brackets, Chain, Name, equation, sympy_to_ast


def solve_with_intercept(
    derivation: MinimizeDerivation, converter: ScalarConverter, squares: SumOfSquares, conditions: list[Chain]
) -> sp.Expr:
    """Solve for the intercept, substitute it, and solve for the slopes.

    Return the determinant of all the normal equations, if there are at most two slopes.
    """
    estimates = {b.symbol: estimate.symbol for b, estimate in derivation.objective.estimates.items()}
    intercept_index = squares.intercept_index or 0
    intercept = Name.from_symbol(list(estimates.values())[intercept_index])
    squares, means, premises = _define_means(derivation, converter, squares)
    slopes = {b: x for j, (b, x) in enumerate(squares.regressors.items()) if j != intercept_index}
    y, total_weight = squares.response, squares.make_weighted_sum(converter, sp.S.One)

    fitted = (-estimates[b] * squares.make_weighted_sum(converter, x) for b, x in squares.regressors.items())
    split = equation(converter.write_sum([squares.make_weighted_sum(converter, y), *fitted]), sympy_to_ast(0))
    condition_label = (
        Prose(t"the condition for {derivation.objective.unknowns[intercept_index]}") if slopes else "the sum"
    )
    names = format_list([*derivation.objective.estimates.values()])
    derivation.add_deduction(
        split,
        [*premises, conditions[intercept_index]],
        Prose(t"At the solution {names}, split {condition_label} into its terms:"),
    )
    formula = converter.write_sum([means[y], *(-estimates[b] * means[x] for b, x in slopes.items())])
    division_reason = Prose(t"Divide by {converter.sympy_to_node(total_weight)}:")
    if not slopes:
        derivation.deduce_estimate(
            equation(
                intercept, converter.sympy_to_node(squares.make_weighted_sum(converter, y) / total_weight), formula
            ),
            [*premises, split],
            division_reason,
        )
        return total_weight
    intercept_equation = equation(intercept, formula)
    derivation.add_deduction(intercept_equation, [*premises, split], division_reason)

    deviations = {
        x: converter.make_opaque_symbol(Brackets((converter.write_sum([x, -mean]),))) if mean else x
        for x, mean in means.items()
    }
    residual = converter.write_sum([deviations[y], *(-estimates[b] * deviations[x] for b, x in slopes.items())])
    substituted = [
        equation(
            converter.sympy_to_node(squares.make_weighted_sum(converter, x * converter.make_opaque_symbol(residual))),
            converter.sympy_to_node(squares.differentiate_penalty(b).subs(estimates)),
        )
        for b, x in slopes.items()
    ]
    noun = "conditions" if len(slopes) > 1 else "condition"
    reason = Prose(t"Substitute this for {intercept} in the other {noun}:")
    remaining = [condition for j, condition in enumerate(conditions) if j != intercept_index]
    derivation.add_deductions(substituted, remaining, [*premises, intercept_equation], reason)

    centred = replace(squares, response=deviations[y], regressors={b: deviations[x] for b, x in slopes.items()})
    system = centred.build_normal_equations(converter, [estimates[b] for b in slopes])
    derivation.add_deductions(
        system.write_equations(converter), substituted, premises, _explain_centring(converter, squares, slopes, means)
    )
    determinant = solve_normal_equations(derivation, converter, system)
    derivation.deduce_estimate(intercept_equation, [intercept_equation], "The intercept then follows:")
    return total_weight * determinant


def _define_means(
    derivation: MinimizeDerivation, converter: ScalarConverter, squares: SumOfSquares
) -> tuple[SumOfSquares, dict[sp.Expr, sp.Expr], list[Chain]]:
    """Return `squares` with one name for each variable, the mean of each variable, and the definitions added."""
    index = squares.summation.index or Name("i")
    used_names = derivation.used_names
    abbreviations: dict[sp.Expr, Name] = {}
    means: dict[sp.Expr, sp.Expr] = {}
    for variable in (*squares.regressors.values(), squares.response):
        variable_sum = converter.sympy_to_node(squares.make_weighted_sum(converter, variable))
        if not converter.is_varying(variable, squares.summation):
            means[variable] = variable
        elif not variable.is_Symbol and Algebra(variable_sum).is_provably_equal(variable_sum, sympy_to_ast(0)):
            means[variable] = sp.S.Zero
        elif not variable.is_Symbol or variable == index.symbol:
            abbreviations[variable] = Name(
                choose_unused_letter("ZVU", [*used_names, *abbreviations.values()]), (index.letter,)
            )
    premises = derivation.add_definitions(
        {name: converter.sympy_to_node(value) for value, name in abbreviations.items()},
        "To keep the formulas short, write",
    )

    def abbreviate_variable(variable: sp.Expr) -> sp.Expr:
        return abbreviations[variable].symbol if variable in abbreviations else variable

    regressors = {b: abbreviate_variable(x) for b, x in squares.regressors.items()}
    squares = replace(squares, response=abbreviate_variable(squares.response), regressors=regressors)
    mean_names = {
        x: make_mean_name(Name.from_symbol(x), index)
        for x in (*regressors.values(), squares.response)
        if x not in means
    }
    if squares.weight != 1:
        mean_names = {x: mean_name.with_subscripts("w") for x, mean_name in mean_names.items()}
        total_weight = squares.make_weighted_sum(converter, sp.S.One)
        weighted = {
            mean_name: converter.sympy_to_node(squares.make_weighted_sum(converter, x) / total_weight)
            for x, mean_name in mean_names.items()
        }
        premises += derivation.add_definitions(
            weighted, "The weighted means are" if len(mean_names) > 1 else "The weighted mean is"
        )
    return squares, means | {x: mean_name.symbol for x, mean_name in mean_names.items()}, premises


def _explain_centring(
    converter: ScalarConverter, squares: SumOfSquares, slopes: dict[sp.Symbol, sp.Expr], means: dict[sp.Expr, sp.Expr]
) -> Prose:
    centred_regressors = [x for x in slopes.values() if means[x] != 0]
    if not centred_regressors:
        return Prose(t"Collect the terms:")
    return Prose(
        t"{'Deviations' if squares.weight == 1 else 'Weighted deviations'} from a mean add up to zero, so "
        t"subtracting {format_list([converter.sympy_to_node(means[x]) for x in centred_regressors])} from the "
        t"{'factors' if len(centred_regressors) > 1 else 'factor'} "
        t"{format_list([converter.sympy_to_node(x) for x in centred_regressors])} changes nothing. Collect the "
        t"terms:"
    )
