"""Detection of linearly dependent regressors, and error messages that state the dependency."""

from collections.abc import Collection

from flint import fmpq

from workings.errors import WorkingsError
from workings.exact.decimals import round_decimal
from workings.exact.gram import GramMatrix
from workings.exact.rationals import count_bits, flint_to_rational
from workings.regression.fitting.coding import INTERCEPT
from workings.regression.fitting.design import Design
from workings.regression.fitting.vectors import TRANSFORM_DIGITS

# The square of the largest relative change that rounding to DIGITS can make, with a safety margin.
_SQUARED_ROUNDING_ERROR = fmpq(1, 100 ** (TRANSFORM_DIGITS - 1))
_MAX_COLLINEAR_TERMS = 8


def make_dependency_error(names: list[str], xx: GramMatrix) -> WorkingsError:
    """The error for a singular X′X. It names the first column that is a combination of those before it."""
    index, combination = xx.find_first_dependency()
    name, weights = names[index], {names[j]: weight for j, weight in enumerate(combination) if weight != 0}
    if not weights:
        return WorkingsError(f"The regressor {name} is constant: it is 0 in every row, so it has no slope. Drop it.")
    if list(weights) == [INTERCEPT]:
        return WorkingsError(
            f"The regressor {name} is constant ({_format_weight(weights[INTERCEPT])} in every row), so it is "
            "collinear with the Intercept and has no slope. Drop it, or use data in which it varies."
        )
    return WorkingsError(
        f"The regressors are collinear: {_format_equation(name, weights)} in every row, so their coefficients "
        f"are not identified. Drop {name}, or another of them."
    )


def validate_no_rounded_dependency(design: Design, xx: GramMatrix) -> None:
    """Reject a dependency that only rounding breaks, such as log(x*z) = log(x) + log(z)."""
    names = list(design.columns)
    if equation := _find_near_dependency(names, xx, list(filter(design.is_rounded, names))):
        raise WorkingsError(
            f"The regressors are collinear: {equation} in every row, but for rounding. Drop one of them."
        )


def find_suspected_dependency(design: Design, xx: GramMatrix) -> str | None:
    """An equation that holds to the last digits of columns that have a float's full precision."""
    inflated = [
        name
        for j, (name, column) in enumerate(design.columns.items())
        if column.scale.q >= 10**TRANSFORM_DIGITS and xx.inverse_diagonal[j] * xx[j, j] > 10**TRANSFORM_DIGITS
    ]
    return _find_near_dependency(list(design.columns), xx, inflated)


def _find_near_dependency(names: list[str], xx: GramMatrix, rounded_names: Collection[str]) -> str | None:
    """An equation among the columns that holds within the rounding error of `rounded_names`, or None."""
    indexes = [index for index, name in enumerate(names) if name in rounded_names]
    if not indexes:
        return None
    # X times column j of the inverse is proportional to the residual of regressor j; its squared norm is entry j.
    for index, weights in reversed(list(zip(indexes, xx.compute_inverse_columns(indexes), strict=True))):
        squared_norms = [weight**2 * xx[j, j] for j, weight in enumerate(weights)]
        if is_within_rounding(weights[index], [squared_norms[j] for j in indexes]):
            threshold = max(squared_norms) / 10**TRANSFORM_DIGITS
            others = {
                names[j]: -weight / weights[index]
                for j, weight in enumerate(weights)
                if j != index and squared_norms[j] > threshold
            }
            return _format_equation(names[index], others)
    return None


def is_within_rounding(square: fmpq, squared_norms: list[fmpq]) -> bool:
    """Whether the sum of squares `square` is within the rounding error of columns with these `squared_norms`."""
    return bool(square <= _SQUARED_ROUNDING_ERROR * sum(squared_norms))


def _format_equation(name: str, weights: dict[str, fmpq]) -> str:
    terms = [
        ("- " if weight < 0 else "+ ") + f"{_format_weight(abs(weight))}*".removeprefix("1*") + other
        for other, weight in weights.items()
    ]
    printed_terms = (
        terms if len(terms) <= _MAX_COLLINEAR_TERMS else [*terms[: _MAX_COLLINEAR_TERMS - 1], "...", terms[-1]]
    )
    return f"{name} = {' '.join(printed_terms).removeprefix('+ ')}"


def _format_weight(weight: fmpq) -> str:
    value = flint_to_rational(weight)
    return str(value) if count_bits(value) <= 20 else f"{float(round_decimal(value, 6)):g}"
