"""The `ols` function, and the conversion of `ols(y=..., x=...)` to a formula and named columns."""

from collections.abc import Mapping
from typing import Any

from workings.errors import WorkingsError
lazy from workings.inputs.frames import SourceFrame
lazy from workings.inputs.sources import attach_file_options
lazy from workings.regression.fitting.design import Design, build_design
lazy from workings.regression.fitting.fit import Fit, fit_design


def ols(
    formula: str | None = None,
    data: Any = None,
    *,
    y: Any = None,
    x: Any = None,
    intercept: bool = True,
    using: object = (),
    sheet: str | None = None,
    decimal: str | None = None,
) -> Fit:
    """The least-squares fit of an R formula to a dict of columns, a data frame or a file, or of `y` to `x`.

    `x` is one regressor, a list of rows, or named columns. `using` may supply the inverse of X′X, which is verified.
    `sheet` chooses among an Excel file's sheets, and `decimal` is a file's decimal mark where that is ambiguous.
    """
    if formula is None and data is None:
        return fit_design(*_build_array_design(y, x, intercept), using)
    if y is not None or x is not None or not isinstance(formula, str):
        raise WorkingsError('Give a formula and data, as in ols("y ~ x", data), or name the lists: ols(y=..., x=...).')
    if not intercept:
        raise WorkingsError('To drop the intercept from a formula, end it with - 1, as in "y ~ x - 1".')
    return fit_design(build_design(formula, attach_file_options(data, sheet, decimal)), False, using)


def _build_array_design(y: Any, x: Any, intercept: bool) -> tuple[Design, bool]:
    """The design, and whether `x` came as a matrix. A first column of ones in a matrix is the intercept."""
    if y is None or x is None:
        raise WorkingsError('Give a formula and data, as in ols("y ~ x", data), or both y=[...] and x=[...].')
    if isinstance(x, Mapping) or hasattr(x, "columns"):
        columns, is_matrix = {str(name): x[name] for name in (x if isinstance(x, Mapping) else x.columns)}, False
    else:
        x = list(x) if hasattr(x, "__next__") else x
        is_matrix = _is_matrix(x)
        regressors = _split_columns(x) if is_matrix else [x]
        if len(regressors) > 1 and all(value == 1 for value in regressors[0]):
            regressors, intercept = regressors[1:], True
        columns = {"x" if len(regressors) == 1 else f"x{j}": column for j, column in enumerate(regressors, 1)}
    if "y" in columns:
        raise WorkingsError("A regressor is named y, which is the response's name. Rename it.")
    frame = SourceFrame(["y", *columns], [y, *columns.values()].__getitem__, is_numeric=True)
    return build_design("y ~ ." if intercept else "y ~ . - 1", frame), is_matrix


def _is_matrix(x: Any) -> bool:
    if hasattr(x, "shape"):
        return len(x.shape) == 2
    return isinstance(x, list | tuple) and len(x) > 0 and _is_row(x[0])


def _is_row(row: Any) -> bool:
    return isinstance(row, list | tuple) or len(getattr(row, "shape", ())) == 1


def _split_columns(matrix: Any) -> list[Any]:
    if hasattr(matrix, "shape"):
        return [matrix[:, j] for j in range(matrix.shape[1])]
    for number, row in enumerate(matrix, 1):
        if not _is_row(row) or len(row) != len(matrix[0]):
            raise WorkingsError(f"Row {number} of x must have {len(matrix[0])} values, as its first row has.")
    return list(zip(*matrix, strict=True))
