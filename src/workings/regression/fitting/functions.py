"""The table of a formula's functions and operators, and the piecewise numeric ones."""

from fractions import Fraction

from flint import fmpq

from workings.exact.columns import RationalColumn
from workings.regression.fitting import factors, logic, statistics
from workings.regression.fitting.evaluator import FormulaEvaluator, Handler
from workings.regression.fitting.expressions import COMPARISONS, FormulaNode
from workings.regression.fitting.signatures import FACTOR_FUNCTIONS, ROUNDING_FUNCTIONS, SUMMARY_FUNCTIONS
from workings.regression.fitting.vectors import FormulaVector, find_nonzero_rows, map_column

_ROUNDING_RULES = frozendict(
    {
        "floor": fmpq.floor,
        "ceiling": fmpq.ceil,
        "round": lambda value: round(Fraction(int(value.p), int(value.q))),  # Half to even, as in R.
        "trunc": int,
        "sign": lambda value: (value > 0) - (value < 0),
    }
)


def _evaluate_rounding(evaluator: FormulaEvaluator, call: FormulaNode) -> FormulaVector:
    column, missing = evaluator.evaluate_numbers(call.operands[0])
    return FormulaVector(map_column(column, _ROUNDING_RULES[call.word]), missing)


def _evaluate_extreme(evaluator: FormulaEvaluator, call: FormulaNode) -> FormulaVector:
    """pmin() and pmax(), by min(a, b) = (a + b - |a - b|)/2."""
    (result, *columns), missing_sets = zip(*map(evaluator.evaluate_numbers, call.operands), strict=True)
    for column in columns:
        difference = result - column
        distance = difference * difference.compute_signs()
        result = (result + column + (distance if call.word == "pmax" else -distance)) * fmpq(1, 2)
    return FormulaVector(result, frozenset().union(*missing_sets))


def _evaluate_division(evaluator: FormulaEvaluator, node: FormulaNode) -> FormulaVector:
    """a %/% b rounds the quotient down, so a %% b has the sign of b."""
    (dividend, divisor), missing_sets = zip(*map(evaluator.evaluate_numbers, node.operands), strict=True)
    missing = frozenset().union(*missing_sets)
    if zero_rows := find_nonzero_rows(divisor.compute_signs() ** 2 - 1) - missing - evaluator.skipped_rows:
        location = evaluator.describe_row(min(zero_rows))
        raise node.operands[1].make_error(
            f"This is 0 in {location}, so nothing can be divided by it. Leave such rows out."
        )
    ratio = dividend.scale / divisor.scale
    numerator, denominator = int(ratio.p), int(ratio.q)
    pairs = zip(dividend.integers.tolist(), divisor.integers.tolist(), strict=True)
    quotient = RationalColumn.from_rationals(left * numerator // (right * denominator or 1) for left, right in pairs)
    return FormulaVector(quotient if node.kind == "%/%" else dividend - divisor * quotient, missing)


HANDLERS: frozendict[str, Handler] = frozendict(
    dict.fromkeys(COMPARISONS, logic.evaluate_comparison)
    | dict.fromkeys(("&", "|"), logic.evaluate_connective)
    | dict.fromkeys(("%%", "%/%"), _evaluate_division)
    | dict.fromkeys(("pmin", "pmax"), _evaluate_extreme)
    | dict.fromkeys(("as.numeric", "as.integer"), factors.evaluate_as_numeric)
    | dict.fromkeys(ROUNDING_FUNCTIONS, _evaluate_rounding)
    | dict.fromkeys(FACTOR_FUNCTIONS, factors.evaluate_factor)
    | dict.fromkeys(SUMMARY_FUNCTIONS, statistics.evaluate_summary)
    | {
        "!": logic.evaluate_not,
        "%in%": logic.evaluate_membership,
        "as.logical": logic.evaluate_as_logical,
        "cut": factors.evaluate_cut,
        "ifelse": logic.evaluate_ifelse,
        "is.na": logic.evaluate_is_na,
        "poly": statistics.evaluate_poly,
        "scale": statistics.evaluate_scale,
    }
)
