import datetime as dt

import pytest
import xlsxwriter


@pytest.fixture
def write_file(tmp_path):
    def write_content(content, name="data [1].csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_content


@pytest.fixture
def write_workbook(tmp_path):
    """Each keyword is a worksheet's rows, which start at cell B2."""

    def write_sheets(hidden=(), **sheets):
        with xlsxwriter.Workbook(path := tmp_path / "data.xlsx") as book:
            date_format = book.add_format({"num_format": "yyyy-mm-dd"})
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for row_index, row in enumerate(rows, 1):
                    for column_index, cell in enumerate(row, 1):
                        cell_format = date_format if isinstance(cell, dt.date | dt.time) else None
                        sheet.write(row_index, column_index, cell, cell_format)
                if name in hidden:
                    sheet.hide()
                else:
                    sheet.activate()
        return path

    return write_sheets
