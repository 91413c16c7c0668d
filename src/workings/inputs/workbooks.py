"""Excel and OpenDocument workbooks."""

import struct
from collections.abc import Collection
from pathlib import Path

import fastexcel
import polars as pl

from workings.errors import WorkingsError
from workings.inputs.cells import ColumnSpec
from workings.inputs.decimal_marks import MARK_SAMPLE_ROWS, infer_decimal_mark, normalize_numbers
from workings.inputs.frames import SourceFrame, format_suggestion
from workings.inputs.grids import MAX_TITLE_ROWS, HeaderRow, extract_body, select_header, validate_header

# The record that starts the global section of an Excel 97-2003 (BIFF8) file.
_BIFF8_START = bytes.fromhex("0908100000060500")
_CODEPAGE_RECORD = 0x42
_UTF16_CODEPAGE = 1200
_MAX_RECORDS_BEFORE_CODEPAGE = 32


def read_workbook(path: Path, used_names: Collection[str], sheet: str | None, decimal: str | None) -> SourceFrame:
    """The table on the named sheet, or else on the one visible sheet that has the columns in `used_names`."""
    try:
        book = fastexcel.read_excel(_declare_utf16(path.read_bytes()) if path.suffix.lower() == ".xls" else path)
        sheet, texts, header = _select_sheet(book, path, used_names, sheet)
        floats, booleans = (_load_sheet(book, sheet, dtype).to_polars() for dtype in ("float", "boolean"))
    except fastexcel.FastExcelError as error:
        cause = str(error).splitlines()[0]
        raise WorkingsError(f"{path.name} cannot be read as a workbook ({cause}). Save it again.") from error
    # fastexcel converts numeric and logical cells to booleans, but not text or dates.
    is_numeric = pl.DataFrame(
        column.is_not_null() & ~texts[column.name].is_in(["true", "false"]).fill_null(False) for column in booleans
    )
    merged = pl.DataFrame(_merge_cells(texts[key], floats[key], is_numeric[key]) for key in texts.columns)
    names, cells, describe_row, line_numbers = extract_body(
        merged.slice(header.row + 1), header, "row", f"the sheet {sheet} in {path.name}"
    )
    is_numeric = is_numeric[line_numbers - 1]

    mark = decimal or infer_decimal_mark(_mask_decimals(column, is_numeric) for column in cells.head(MARK_SAMPLE_ROWS))

    def get_column(index: int) -> pl.Series:
        column, spec = cells.to_series(index), ColumnSpec(frame.names[index], describe_row)
        normalized = normalize_numbers(_mask_decimals(column, is_numeric), mark, None, spec)
        return column.zip_with(is_numeric[column.name], normalized)

    frame = SourceFrame(names, get_column, describe_row, get_raw_column=cells.to_series)
    return frame


def _select_sheet(
    book: fastexcel.ExcelReader, path: Path, used_names: Collection[str], requested: str | None
) -> tuple[str, pl.DataFrame, HeaderRow]:
    """The name of the sheet that has the data, its cells as text, and its header."""
    if requested is not None and requested not in book.sheet_names:
        hint = format_suggestion(str(requested), book.sheet_names, "sheets")
        raise WorkingsError(f"{path.name} has no sheet {requested}. {hint}")
    sheets = {name: _load_sheet(book, name, "string") for name in ([requested] if requested else book.sheet_names)}
    texts = {name: sheet.to_polars() for name, sheet in sheets.items()}
    headers = {
        name: select_header(enumerate(cells.head(MAX_TITLE_ROWS).rows()), used_names) for name, cells in texts.items()
    }
    visible = [name for name, sheet in sheets.items() if requested or sheet.visible == "visible"]
    matching = [name for name, header in headers.items() if header.rank[0] == len(set(used_names) - {"."})]
    visible_matching = [name for name in matching if name in visible]
    if len(visible_matching) > 1:
        raise WorkingsError(
            f"The sheets {', '.join(visible_matching)} of {path.name} all have these columns. "
            "Choose one with sheet= (--sheet)."
        )
    if not visible or (matching and not visible_matching):
        raise WorkingsError(
            f"No visible sheet of {path.name} has these columns. To read a hidden sheet "
            f"({', '.join(matching or sheets)}), name it with sheet= (--sheet)."
        )
    selected = max(visible, key=lambda name: headers[name].rank[:2])
    if any("\0" in name for name in headers[selected].names):
        raise WorkingsError(f"The text in {path.name} has NUL characters, so its encoding is wrong. Save it as .xlsx.")
    validate_header(headers[selected], path.name)
    return selected, texts[selected], headers[selected]


def _declare_utf16(content: bytes) -> bytes:
    """An .xls file with its code page set to UTF-16.

    BIFF8 text is always Unicode, but fastexcel decodes it in the code page that the file declares.
    """
    offset = content.find(_BIFF8_START)
    for _ in range(_MAX_RECORDS_BEFORE_CODEPAGE):
        if not 0 <= offset <= len(content) - 6:
            break
        record_type, length = struct.unpack_from("<HH", content, offset)
        if (record_type, length) == (_CODEPAGE_RECORD, 2):
            return content[: offset + 4] + struct.pack("<H", _UTF16_CODEPAGE) + content[offset + 6 :]
        offset += 4 + length
    return content


def _load_sheet(book: fastexcel.ExcelReader, name: str, dtype: fastexcel.DType) -> fastexcel.ExcelSheet:
    return book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype)


def _mask_decimals(column: pl.Series, is_numeric: pl.DataFrame) -> pl.Series:
    """`column` without the numeric cells that have a decimal point, which is no evidence of the mark in text cells."""
    has_point = column.str.contains(".", literal=True).fill_null(False)
    return column.set(is_numeric[column.name].head(len(column)) & has_point, None)


def _merge_cells(texts: pl.Series, floats: pl.Series, is_numeric: pl.Series) -> pl.Series:
    """The cells as a CSV file would hold them. Numbers come from `floats`, since `texts` rounds them to 9 places."""
    without_padding = texts.str.strip_prefix("1899-12-31 ").str.strip_suffix(" 00:00:00")
    return floats.cast(pl.String).str.strip_suffix(".0").zip_with(is_numeric, without_padding)
