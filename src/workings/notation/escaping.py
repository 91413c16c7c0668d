"""Plain text in LaTeX.

A character is spelled in ASCII where the standard fonts of every engine have it. Any other stays as it is, for a
Unicode engine to set: none is replaced by a lookalike or loses an accent.
"""

import re
import unicodedata
from functools import cache

lazy from pylatexenc.latex2text import LatexNodes2Text
lazy from pylatexenc.latexencode import get_builtin_uni2latex_dict

_SPELLINGS = frozendict({sign: "\\" + sign for sign in "#$%&_{}"} | {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", "×": r"\ensuremath{\times}", "·": r"\ensuremath{\cdot}",
    "±": r"\ensuremath{\pm}", "⁄": "/", "ℙ": r"\ensuremath{\mathbb{P}}", "𝔼": r"\ensuremath{\mathbb{E}}",
})  # fmt: skip
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
                    "`'^~=u.\"rHvdc", strict=True))  # fmt: skip
_GREEK_ACCENTS = frozendict({"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar"})
# The characters whose commands in pylatexenc's table need no package and no particular font encoding.
_PORTABLE = re.compile(
    "(?![«»ÐðÞþ])[\xa0-\xff]|[ıŁłŒœΑ-ΡΣ-Ωα-ωϑϕϵ‐-‒–—‘’“”†‡•…‰′€™ℓℕℚℝℤ←-↕↦⇐-⇕∀-∞∠∣∥∧-∫∴∵∼≃≅≈≠≡≤≥≪≫⊂⊃⊆⊇⊕⊗⊤⊥⋅⋮⋯✓]"
)
# Control and format characters, and variation selectors.
_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff]")


def escape_text(text: str) -> str:
    return "".join(map(_escape_cluster, re.findall("(?s).[\u0300-\u036f]*", unicodedata.normalize("NFD", text))))


def unescape_text(source: str) -> str:
    """Return the characters that the text-mode LaTeX `source` prints. It inverts `escaped`."""
    if not re.search(r"[\\{~`']", source):
        return source
    spelling_pattern, characters = _index_spellings()
    pieces = spelling_pattern.split(source)
    # Each known spelling passes through the converter as a placeholder, since it would print x for x².
    placeholders = "\ufffc".join(pieces[::2])
    known_characters = (characters[spelling] for spelling in pieces[1::2])
    return re.sub("\ufffc", lambda _: next(known_characters, ""), LatexNodes2Text().latex_to_text(placeholders))


@cache
def _index_spellings() -> tuple[re.Pattern[str], dict[str, str]]:
    """Return a pattern for the commands that `escaped` writes, and the character that each stands for."""
    greek_letters = map(chr, range(ord("Α"), ord("ω") + 1))
    accented_greek = (letter + mark for letter in greek_letters for mark in _GREEK_ACCENTS)
    candidates = [*_SPELLINGS, *map(chr, [*range(0xA1, 0x400), *range(0x1D00, 0x2300)]), *accented_greek]
    characters: dict[str, str] = {}
    for character in candidates:
        if "\\" in (spelling := escape_text(character)) and not re.match(r"\\.\{", spelling):
            characters.setdefault(spelling, character)
    return re.compile(f"({'|'.join(map(re.escape, sorted(characters, key=len, reverse=True)))})"), characters


@cache
def _escape_cluster(cluster: str) -> str:
    """Escape a character with the combining marks on it."""
    base, marks = cluster[0], cluster[1:]
    spelling = _escape_character(base)
    if base.isascii() and base.isalpha() and _ACCENTS.keys() >= set(marks):
        for mark in marks:
            spelling = f"\\{_ACCENTS[mark]}{{{spelling}}}"
        return spelling
    if base.isalpha() and spelling.isascii() and marks in _GREEK_ACCENTS:
        return rf"\ensuremath{{\{_GREEK_ACCENTS[marks]}{{\text{{{spelling}}}}}}}"
    return "".join(map(_escape_character, unicodedata.normalize("NFC", cluster)))


def _escape_character(character: str) -> str:
    if character.isspace() or _INVISIBLE.match(character):
        return " " * character.isspace()
    if character.isascii() or character in _SPELLINGS:
        return _SPELLINGS.get(character, character)
    if _PORTABLE.fullmatch(character) and (command := get_builtin_uni2latex_dict().get(ord(character))):
        return f"{{{command}}}"
    plain_form = unicodedata.normalize("NFKC", character)
    match unicodedata.decomposition(character).partition(" ")[0]:
        case "<sub>":
            return rf"\textsubscript{{{escape_text(plain_form)}}}"
        case "<super>":
            return rf"\textsuperscript{{{escape_text(plain_form)}}}"
        case "<compat>" if plain_form.isascii():
            return escape_text(plain_form)
    return character
