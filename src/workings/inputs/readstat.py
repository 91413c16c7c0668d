"""Stata, SPSS and SAS files."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import polars as pl
lazy import pyreadstat

from workings.errors import WorkingsError
from workings.inputs.frames import SourceFrame
from workings.inputs.labelled import ValueLabelledColumn

# For each suffix, the program and the name of pyreadstat's function.
STATISTICAL_FORMATS = frozendict(
    {
        ".dta": ("Stata", "read_dta"),
        ".sav": ("SPSS", "read_sav"),
        ".zsav": ("SPSS", "read_sav"),
        ".por": ("SPSS", "read_por"),
        ".sas7bdat": ("SAS", "read_sas7bdat"),
        ".xpt": ("SAS", "read_xport"),
    }
)


def read_statistical_file(path: Path, used_names: Collection[str]) -> SourceFrame:
    """The file's columns, of which only those in `used_names` are loaded."""
    _, metadata = _call_reader(path, metadataonly=True)
    names = metadata.column_names
    loaded_names = [name for name in names if name in used_names or "." in used_names]
    columns, metadata = _call_reader(path, usecols=loaded_names or names[:1])

    def get_column(index: int) -> object:
        name = names[index]
        column = columns[name]
        if metadata.readstat_variable_types[name] == "float":  # pyreadstat widens single precision to double.
            column = column.cast(pl.Float32)
        labels = metadata.variable_value_labels.get(name, {})
        # The other keys are string values, and extended missing values such as Stata's .a.
        labels = {code: label for code, label in labels.items() if isinstance(code, int | float) and code == code}
        return ValueLabelledColumn(column, labels) if labels else column

    return SourceFrame(
        names,
        get_column,
        lambda row: f"row {row + 1} of {path.name}",
        get_raw_column=lambda index: columns.get_column(names[index], default=None),
    )


def _call_reader(path: Path, **options: Any) -> Any:
    program, function_name = STATISTICAL_FORMATS[path.suffix.lower()]
    try:
        read_data = getattr(pyreadstat, function_name)
    except ImportError:
        raise WorkingsError(f"Reading a {program} file needs pyreadstat: pip install 'workings[stata]'.") from None
    try:
        return read_data(path, output_format="polars", **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeDecodeError, OverflowError) as error:
        raise WorkingsError(f"{path.name} cannot be read as a {program} file ({error}). Save it again.") from error
