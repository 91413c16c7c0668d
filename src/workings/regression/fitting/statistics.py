"""The functions whose value in a row depends on the whole training column: summaries, scale() and poly()."""

from flint import fmpq

from workings.errors import LimitError
from workings.exact.columns import RationalColumn, compute_cross_product
from workings.exact.rationals import compute_square_root, flint_to_rational
from workings.limits import MAX_FORMULA_EXPONENT
from workings.regression.fitting.evaluator import FormulaEvaluator
from workings.regression.fitting.expressions import FormulaNode
from workings.regression.fitting.signatures import SUMMARY_FUNCTIONS, get_option
from workings.regression.fitting.vectors import FormulaVector, list_other_rows, round_value, validate_size


def evaluate_summary(evaluator: FormulaEvaluator, call: FormulaNode) -> FormulaVector:
    """mean(), sd() and the like, over the rows in which the argument is not missing."""
    if not _depends_on_row(call.operands[0]):
        raise call.make_error(f"{call.word}() of a single number is not supported. Give it a column.")
    if not evaluator.evaluate_flag(call, "na.rm", True) and evaluator.evaluate_operand(call.operands[0]).missing:
        raise call.make_error("The argument has missing values, so the result is missing. Write na.rm=TRUE.")
    value = evaluator.compute_statistic(call, lambda training: _compute_summary(training, call))
    if call.word == "sd":
        value = _round_square_root(value, call, evaluator.rounded)
    return FormulaVector(evaluator.ones * value)


def evaluate_scale(evaluator: FormulaEvaluator, call: FormulaNode) -> FormulaVector:
    column, missing = evaluator.evaluate_numbers(call.operands[0])
    center, divisor = evaluator.compute_statistic(call, lambda training: _compute_scaling(training, call))
    return FormulaVector((column - center) * (1 / divisor), missing)


def evaluate_poly(evaluator: FormulaEvaluator, call: FormulaNode) -> FormulaVector:
    """The powers of a column if `raw`, or else the polynomials that are orthonormal on the training data."""
    column, missing = evaluator.evaluate_numbers(call.operands[0])
    degree = _get_degree(evaluator, call)
    validate_size(column, call.source_text, degree)
    if evaluator.evaluate_flag(call, "raw", False):
        columns = [column**power for power in range(1, degree + 1)]
    else:
        recurrence = evaluator.compute_statistic(call, lambda training: _compute_recurrence(training, call, degree))
        columns, previous, current = [], evaluator.ones * 0, evaluator.ones
        for shift, weight, norm in recurrence:
            previous, current = current, (column - shift) * current - previous * weight
            columns.append(current * (1 / norm))
    return FormulaVector(columns[0], missing, tuple(columns[1:]))


def get_observed_numbers(training: FormulaEvaluator, node: FormulaNode) -> RationalColumn:
    """The value of `node` in the rows where it is not missing."""
    column, missing = training.evaluate_numbers(node)
    if len(missing) == len(column):
        raise node.make_error("This is missing in every row. Leave it out.")
    return column.take(list_other_rows(len(column), missing)) if missing else column


def _depends_on_row(node: FormulaNode) -> bool:
    is_summary = node.kind == "call" and node.word in SUMMARY_FUNCTIONS
    return node.kind == "name" or (not is_summary and any(map(_depends_on_row, node.operands)))


def _compute_summary(training: FormulaEvaluator, call: FormulaNode) -> fmpq:
    """For sd(), this is the variance."""
    column = get_observed_numbers(training, call.operands[0])
    count = len(column)
    match call.word:
        case "sum" | "mean":
            return _compute_sum(column) / (count if call.word == "mean" else 1)
        case "var" | "sd":
            if count < 2:
                raise call.make_error(f"{call.word}() needs at least two values. Add rows.")
            return _compute_sum((column - _compute_sum(column) / count) ** 2) / (count - 1)
        case "median":
            integers = sorted(column.integers.tolist())
            return column.scale * (integers[count // 2] + integers[(count - 1) // 2]) / 2
    return column.find_distinct()[0][0 if call.word == "min" else -1]


def _compute_scaling(training: FormulaEvaluator, call: FormulaNode) -> tuple[fmpq, fmpq]:
    """The center and the divisor. As in R, the default divisor is the root mean square about the center."""
    column = get_observed_numbers(training, call.operands[0])
    center = _get_scaling_option(training, call, "center", disabled_value=0)
    center = _compute_sum(column) / len(column) if center is None else center
    divisor = _get_scaling_option(training, call, "scale", disabled_value=1)
    if divisor is None:
        mean_square = _compute_sum((column - center) ** 2) / max(1, len(column) - 1)
        divisor = _round_square_root(mean_square, call, training.rounded_divisors)
    if divisor == 0:
        raise call.make_error("The divisor of scale() is 0, as it is for a constant. Leave this term out.")
    return center, divisor


def _get_scaling_option(training: FormulaEvaluator, call: FormulaNode, name: str, disabled_value: int) -> fmpq | None:
    """None for TRUE, which is the default, `disabled_value` for FALSE, or else the number that is given."""
    if (option := get_option(call, name)) is None:
        return None
    value = training.evaluate_scalar(option)
    if training.evaluate_operand(option).is_logical:
        return None if value else fmpq(disabled_value)
    return value


def _get_degree(evaluator: FormulaEvaluator, call: FormulaNode) -> int:
    if (option := get_option(call, "degree")) is None:
        return 1
    if option.kind == "name":
        raise option.make_error("poly() of several variables is not supported. Give one and a degree: poly(x, 2).")
    degree = evaluator.evaluate_scalar(option)
    if degree.q != 1 or degree < 1:
        raise option.make_error("The degree of poly() must be a positive integer, such as 2.")
    if degree > MAX_FORMULA_EXPONENT:
        raise LimitError(f"The degree of {call.source_text} is beyond the limit of {MAX_FORMULA_EXPONENT}.")
    return int(degree)


def _compute_recurrence(training: FormulaEvaluator, call: FormulaNode, degree: int) -> list[tuple[fmpq, fmpq, fmpq]]:
    """The shift, weight and norm of each orthogonal polynomial p[k + 1] = (x - shift) p[k] - weight p[k - 1]."""
    column = get_observed_numbers(training, call.operands[0])
    previous, current = column.make_constant(0), column.make_constant(1)
    previous_square, square = fmpq(1), fmpq(len(column))
    recurrence = []
    for distinct_count in range(1, degree + 1):
        shift, weight = _compute_dot(column * current, current) / square, square / previous_square
        previous, current = current, validate_size((column - shift) * current - previous * weight, call.source_text)
        previous_square, square = square, _compute_dot(current, current)
        if square == 0:
            raise call.make_error(
                f"The degree of poly() must be less than the number of distinct values, which is {distinct_count}."
            )
        recurrence.append((shift, weight, _round_square_root(square, call, training.rounded_divisors)))
    return recurrence


def _round_square_root(square: fmpq, call: FormulaNode, rounded_calls: list[str]) -> fmpq:
    """The root. An irrational one is rounded to `TRANSFORM_DIGITS` digits, and adds `call` to `rounded_calls`."""
    root = compute_square_root(flint_to_rational(square))
    if root.is_Rational:
        return fmpq(root.p, root.q)
    rounded_calls.append(call.source_text)
    return round_value(root)


def _compute_sum(column: RationalColumn) -> fmpq:
    return _compute_dot(column, column.make_constant(1))


def _compute_dot(left: RationalColumn, right: RationalColumn) -> fmpq:
    return compute_cross_product([left], [right])[0, 0]
