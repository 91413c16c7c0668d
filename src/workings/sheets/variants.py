"""Randomized versions of a sheet, and the CSV of their answers."""

from collections.abc import Iterator
from pathlib import Path

import sympy as sp

from workings.answer import Answer, Step
from workings.answer.answer import format_exact_value
from workings.answer.spreadsheet import format_csv
from workings.errors import WorkingsError
from workings.exact.decimals import round_decimal, round_to_places
from workings.exact.rationals import count_decimal_places
from workings.notation.text import text
from workings.sheets.checksums import CHECKSUM_PLACEHOLDER
from workings.sheets.document import enumerate_parts
from workings.sheets.loader import load_sheet
from workings.sheets.sheet import Sheet, SheetProblem
from workings.syntax.from_sympy import MAX_READABLE_DECIMAL_PLACES

# The limit on redraws of a version that duplicates an earlier one.
MAX_DRAWS_PER_VARIANT = 200
# A sheet is constant if this many draws of version 2 all duplicate version 1.
MAX_CONSTANT_SHEET_DRAWS = 12

type _Questions = tuple[tuple[Step, ...], ...]


class ConstantSheetError(WorkingsError):
    """A sheet has the same questions for every seed."""


def generate_variants(sheet_file: Path, variant_count: int, seed: int) -> list[Sheet]:
    """Return `variant_count` versions with distinct questions. A larger count does not change the earlier ones."""
    if _get_questions(_load_variant(sheet_file, seed, 1, 0)) != _get_questions(_load_variant(sheet_file, seed, 1, 0)):
        raise WorkingsError(
            f"{sheet_file} draws numbers that --seed does not control, so its versions are not reproducible. "
            "Use Python's random module, or seed your generator from it: "
            "numpy.random.default_rng(random.getrandbits(64))."
        )
    versions: dict[_Questions, Sheet] = {}
    for version in range(1, variant_count + 1):
        draws = (
            _load_variant(sheet_file, seed, version, draw_index)
            for draw_index in range(MAX_DRAWS_PER_VARIANT if version > 2 else MAX_CONSTANT_SHEET_DRAWS)
        )
        if not any(versions.setdefault(_get_questions(sheet), sheet) is sheet for sheet in draws):
            raise (ConstantSheetError if len(versions) == 1 else WorkingsError)(
                f"{sheet_file} does not give {variant_count} different versions, only {len(versions)}. "
                "Draw more of its numbers with random_pmf, random_data or Python's random module."
            )
    return list(versions.values())


def render_answers_csv(versions: list[Sheet]) -> str:
    """Return CSV with one row for each value of each answer in `versions`."""
    header = ("version", "problem", "part", "title", "points", "quantity", "exact", "decimal", "checksum")
    rows = [
        (version, number, letter, problem.title, task.points, *cells, CHECKSUM_PLACEHOLDER)
        for version, sheet in enumerate(versions, 1)
        for number, problem in enumerate(sheet.problems, 1)
        for letter, task in [("", problem.opening), *enumerate_parts(problem.parts)]
        for answer in task.answers
        for cells in _make_answer_cells(answer, sheet.style.digits)
    ]
    return "\ufeff" + format_csv([header, *rows])  # Excel reads a file as UTF-8 only if it has a BOM.


def _load_variant(sheet_file: Path, seed: int, version: int, draw_index: int) -> Sheet:
    try:
        return load_sheet(sheet_file, f"{seed}/{version}/{draw_index}")
    except WorkingsError as error:
        raise WorkingsError(f"In version {version}, {error}") from error


def _get_questions(sheet: Sheet) -> _Questions:
    return tuple(
        tuple(task.question) for entry in sheet.entries if isinstance(entry, SheetProblem) for task in entry.tasks
    )


def _make_answer_cells(answer: Answer, digits: int) -> Iterator[tuple[str, str, str]]:
    values = (
        answer.value if isinstance(answer.value, dict) else {text(answer.label) if answer.label else "": answer.value}
    )
    for name, value in values.items():
        yield str(name), format_exact_value(value), _format_decimal_cell(value, digits)


def _format_decimal_cell(value: object, digits: int) -> str:
    if not isinstance(value, sp.Expr) or value.is_Matrix or value.free_symbols:
        return ""
    decimal_count = count_decimal_places(value, MAX_READABLE_DECIMAL_PLACES)
    return str(round_decimal(value, digits) if decimal_count is None else round_to_places(value, decimal_count))
