"""Opening a `data` argument as a `SourceFrame`: a dict, a data frame, a file, or the points of a prediction."""

import os
from collections.abc import Collection, Mapping
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

from workings.errors import LimitError, WorkingsError
from workings.inputs.frames import SourceFrame, is_column
from workings.inputs.numbers import number
from workings.limits import MAX_DATA_FILE_BYTES
lazy from workings.inputs.delimited import read_delimited
lazy from workings.inputs.readstat import STATISTICAL_FORMATS, read_statistical_file
lazy from workings.inputs.workbooks import read_workbook

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


class DataFile(NamedTuple):
    """A file's `path`, with the worksheet and the decimal mark ("." or ",") if the user specified them."""

    path: str | os.PathLike[str]
    sheet: str | None = None
    decimal: str | None = None


def attach_file_options(data: Any, sheet: str | None, decimal: str | None) -> Any:
    if sheet is None and decimal is None:
        return data
    if not isinstance(data, str | os.PathLike):
        raise WorkingsError("sheet= and decimal= apply only to a file, and data is not a path. Remove them.")
    return DataFile(data, sheet, decimal)


def open_frame(data: Any, used_names: Collection[str] = ()) -> SourceFrame:
    """The columns of a dict, a frame, an array with named fields, or a file, whose header has `used_names`.

    `used_names` has every name in the formula, with "." and the names after a minus sign. If it is not empty, the
    data are observations for a fit, and the first read raises an error for a row of totals.
    """
    frame = _make_frame(data, used_names)
    frame.validate_unnamed_columns(used_names)
    frame.rejects_summary_rows = bool(used_names) and not frame.is_numeric
    return frame


def _make_frame(data: Any, used_names: Collection[str]) -> SourceFrame:
    if isinstance(data, SourceFrame):
        return data
    if isinstance(data, str | os.PathLike | DataFile):
        return read_file(data if isinstance(data, DataFile) else DataFile(data), used_names)
    if hasattr(data, "collect_schema") and hasattr(data, "collect"):
        data = data.collect()
    if isinstance(data, list | tuple) and data and all(isinstance(row, Mapping) for row in data):
        data = {key: [row.get(key) for row in data] for key in {key: None for row in data for key in row}}
    names = data if isinstance(data, Mapping) else getattr(data, "columns", None)
    names = getattr(getattr(data, "dtype", None), "names", None) if names is None else names
    if names is None:
        raise WorkingsError(
            'The data must have named columns: a dict such as {"y": [1, 2, 4], "x": [1, 2, 3]}, a data frame or '
            f"a file's path. They are of the type {type(data).__name__}. For bare arrays, use ols(y=..., x=...)."
        )
    keys = list(names)
    return SourceFrame(keys, lambda index: data[keys[index]])


def point_to_columns(point: Any, names: list[str]) -> Any:
    """A `point` such as {"educ": 12}, or several, as data with the columns `names`. One column needs no name."""
    if hasattr(point, "columns") or (
        is_column(point) and len(point) and all(isinstance(row, Mapping) for row in point)
    ):
        return point
    if hasattr(point, "keys") and all(name in point.keys() for name in names):  # noqa: SIM118 (a row of a frame)
        length = max((len(point[name]) for name in names if is_column(point[name])), default=1)
        return {
            name: point[name] if is_column(point[name]) else [_parse_scalar(point[name], name)] * length
            for name in names
        }
    if len(names) != 1 or isinstance(point, Mapping):
        raise WorkingsError(f"Give a value for each of {', '.join(names)} by name, as in {dict.fromkeys(names, 1)}.")
    return point_to_columns({names[0]: point}, names)


def _parse_scalar(value: object, name: str) -> object:
    """Outside a column of data, the float 1/3 is one third."""
    return number(value, name) if isinstance(value, Real) else value


def read_file(file: DataFile, used_names: Collection[str]) -> SourceFrame:
    """The table in a file. Its header is the first row that matches the most `used_names`."""
    path = Path(os.path.expanduser(file.path))  # noqa: PTH111 (Path.expanduser raises for an unknown user)
    if file.decimal not in (None, ".", ","):
        raise WorkingsError(f'decimal must be "." or ",", not {file.decimal!r}.')
    if file.sheet is not None and path.suffix.lower() not in WORKBOOK_SUFFIXES:
        raise WorkingsError(f"{path.name} is not a workbook, so it has no sheets. Remove sheet= (--sheet).")
    try:
        if not path.is_file():
            problem = "is not a regular file" if path.exists() else "does not exist"
            raise WorkingsError(f"{file.path} {problem}. Give the path of a CSV, TSV, Excel, Stata, SPSS or SAS file.")
        if path.stat().st_size > MAX_DATA_FILE_BYTES:
            raise LimitError(
                f"{path.name} is larger than the limit of {MAX_DATA_FILE_BYTES / 1e9:g} GB. Use a sample of it."
            )
        return _read_by_suffix(path.resolve(), file, used_names)
    except OSError as error:
        raise WorkingsError(f"{file.path} cannot be read: {error.strerror or error}.") from error


def _read_by_suffix(path: Path, file: DataFile, used_names: Collection[str]) -> SourceFrame:
    if path.suffix.lower() in STATISTICAL_FORMATS:
        return read_statistical_file(path, used_names)
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        return read_workbook(path, used_names, file.sheet, file.decimal)
    return read_delimited(path, used_names, file.decimal)
