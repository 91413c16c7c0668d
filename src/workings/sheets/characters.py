"""Characters that TeX's standard fonts lack. A Unicode engine takes them from a system font, or the build fails."""

import re
import unicodedata
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from workings.answer.latex import render_latex
from workings.answer.page import PageLayout
from workings.errors import WorkingsError
from workings.sheets.call_sites import format_location
from workings.sheets.sheet import Sheet, SheetProblem

UNICODE_ENGINES = ("xelatex", "lualatex")
# LaTeX escaping leaves these unchanged, and pdflatex typesets them in the T1 encoding.
_T1_CHARACTERS = frozenset("«»‹›„‚ÐðÞþĐđŊŋĄąĘęĮįŲųȘșȚț")
# Scripts that run from right to left, or whose letters join or reorder: Hebrew to Myanmar, Khmer, Mongolian.
_SHAPED_SCRIPT = re.compile("[\u0590-\u109f\u1780-\u18af\ufb1d-\ufdff\ufe70-\ufefc]")


class CharacterError(WorkingsError):
    """`character` cannot be typeset in a PDF."""

    def __init__(self, character: str, cause: str) -> None:
        name = unicodedata.name(character, "unnamed")
        super().__init__(
            f"Cannot typeset {character} (U+{ord(character):04X} {name}): {cause}, replace the character, or build "
            "with --format html, which has every character."
        )
        self.character = character


def find_unicode_characters(source: str) -> list[str]:
    """Return the characters of a LaTeX source that need a Unicode engine, in order of first use."""
    characters = () if source.isascii() else dict.fromkeys(source)
    return [character for character in characters if not character.isascii() and character not in _T1_CHARACTERS]


def make_font_preamble(source: str) -> str:
    """Return the preamble lines that find a font for each character of `source` that needs one."""
    if not (characters := find_unicode_characters(source)):
        return ""
    declarations = (
        rf"\DeclareFallbackCharacter{{{character}}}{{{ord(character):X}}}"
        + (r"{\allowbreak}" if unicodedata.east_asian_width(character) == "W" else "{}")
        for character in characters
    )
    macros = files("workings.sheets").joinpath("fallback_fonts.tex").read_text(encoding="utf-8")
    return macros + "\n".join(declarations)


def validate_scripts(source: str) -> None:
    """Raise if `source` has a script that needs shaping or right-to-left layout."""
    if match := _SHAPED_SCRIPT.search(source):
        raise CharacterError(match[0], "the LaTeX templates cannot lay out its script. Transliterate the text")


def select_engine(source: str, engines: Sequence[str]) -> str:
    """Return the first of `engines` that can typeset every character of `source`."""
    if not (characters := find_unicode_characters(source)):
        return engines[0]
    for engine in engines:
        if engine in UNICODE_ENGINES:
            return engine
    raise CharacterError(characters[0], "pdflatex has no font for it. Use xelatex or lualatex (see --engine)")


def locate_character(character: str, sheet_file: Path, sheet: Sheet) -> str:
    """Return the first line of `sheet_file` with `character`, or else the call whose data contain it."""
    lines = unicodedata.normalize("NFC", sheet_file.read_text(encoding="utf-8", errors="replace")).split("\n")
    for line_number, line in enumerate(lines, 1):
        if character in line and not line.lstrip().startswith("#"):
            return format_location(sheet_file, line_number)
    for task in (task for entry in sheet.entries if isinstance(entry, SheetProblem) for task in entry.tasks):
        if character in render_latex(task.question + task.solution, PageLayout()):
            return str(task.arguments.call_site)
    return str(sheet_file)
