r"""Rewriting of the font commands and non-ASCII characters in a typed formula, so that TeX prints the right symbols.

TeX's \mathbb and \mathcal fonts have capitals only, with unrelated symbols in the other slots: \mathbb{1} is ⊮ and
\mathcal{l} is ↕. \mathbf ignores lowercase Greek letters.
"""

import re
import unicodedata
from collections import deque

from workings.answer.metrics import split_tex_units
from workings.errors import WorkingsError
from workings.notation.alphabets import find_styled_character
from workings.notation.escaping import escape_text
from workings.syntax.names import COMBINING_ACCENTS, GREEK_LETTERS

_CAPITALS_ONLY_STYLES = frozendict({r"\mathbb": "double-struck", r"\mathcal": "script"})
_FONT_COMMANDS = (*_CAPITALS_ONLY_STYLES, r"\mathfrak", r"\mathbf")
# The argument of one of these has a font of its own.
_FONT_SCOPE = re.compile(r"\\(?:math(?:rm|it|sf|tt)|text[a-z]*|operatorname|mbox|emph|hspace)")
_BRACE_GROUP = re.compile(r"(\{)(.*)(\})")
_ENVIRONMENT = re.compile(r"(\\begin\{array\}\{.*?\}|\\begin\{\w+\})(.*)(\\end\{\w+\})")
_GREEK_COMMAND = re.compile(rf"\\(?:var)?({'|'.join(GREEK_LETTERS)})")

_TEXT_COMMAND = re.compile(r"\\(?:text[a-z]*|mbox|emph)\s*(?=\{)")
_NON_ASCII_CLUSTER = re.compile("[^\u0300-\u036f][\u0300-\u036f]+|[^\x00-\x7f]")
_ACCENT_COMMANDS = frozendict({mark: accent for accent, mark in COMBINING_ACCENTS.items()} | {"\u0305": "overline"})
_SYMBOL_SPELLINGS = frozendict({"𝟙": r"\mathbb{1}", "′": "'", "″": "''", "−": "-"})


def rewrite_font_commands(formula: str, font_command: str = "") -> str:
    """Return `formula` with each font command applied only to symbols that its font has.

    `font_command` is the enclosing command, of which `formula` is the argument.
    """
    if not font_command and not any(command in formula for command in _FONT_COMMANDS):
        return formula
    pending_units, pieces = deque(split_tex_units(formula)), []
    while pending_units:
        unit = pending_units.popleft()
        token = unit.rstrip()
        if token in _FONT_COMMANDS and pending_units:
            argument = pending_units.popleft()
            pieces.append(_rewrite_font_call(unit, argument))
        elif _FONT_SCOPE.fullmatch(token) and pending_units:
            pieces.append(unit + rewrite_font_commands(pending_units.popleft()))
        elif group := _BRACE_GROUP.fullmatch(token) or _ENVIRONMENT.fullmatch(token):
            opening, content, closing = group.groups()
            pieces.append(opening + rewrite_font_commands(content, font_command) + closing + unit[len(token) :])
        else:
            pieces.append(_apply_font(token, font_command) + unit[len(token) :])
    return "".join(pieces)


def _rewrite_font_call(command_unit: str, argument: str) -> str:
    font_command, trailing_space = command_unit.rstrip(), argument[len(argument.rstrip()) :]
    content = argument.strip()[1:-1].strip() if argument.startswith("{") else argument.strip()
    if font_command == r"\mathbf":
        return command_unit + rewrite_font_commands(argument, font_command)
    if re.fullmatch("[A-Z]+", content):
        return command_unit + argument
    if (font_command, content) == (r"\mathbb", "1"):
        return r"\mathbb{1}" + trailing_space
    return f"{{{rewrite_font_commands(content, font_command)}}}{trailing_space}"


def _apply_font(token: str, font_command: str) -> str:
    greek = _GREEK_COMMAND.fullmatch(token)
    if font_command == r"\mathbf":
        return rf"{{\boldsymbol{{{token}}}}}" if greek and greek[1].islower() else token
    if font_command and greek and not greek[1].islower():
        raise WorkingsError(f"{font_command} has no Greek letters, so TeX cannot set {token} in it. Use \\boldsymbol.")
    if not font_command or len(token) != 1 or not token.isalnum():
        return token
    if token.isupper() or font_command not in _CAPITALS_ONLY_STYLES or (font_command, token) == (r"\mathbb", "1"):
        return f"{{{font_command}{{{token}}}}}"
    if (font_command, token) == (r"\mathbb", "k"):
        return r"{\Bbbk}"
    styled_character = find_styled_character(token, _CAPITALS_ONLY_STYLES[font_command])
    return rf"{{\text{{{styled_character}}}}}" if styled_character else token


def spell_unicode(formula: str) -> str:
    r"""Return `formula` with β as \beta, x̄ as \bar{x}, and any character that is not a symbol as text."""
    if formula.isascii():
        return formula
    formula = unicodedata.normalize("NFC", formula)
    pieces = []
    while command := _TEXT_COMMAND.search(formula):
        argument = next(split_tex_units(formula[command.end() :]))
        pieces += [
            _NON_ASCII_CLUSTER.sub(_spell_symbol, formula[: command.end()]),
            _NON_ASCII_CLUSTER.sub(lambda cluster: escape_text(cluster[0]), argument),
        ]
        formula = formula[command.end() + len(argument) :]
    return "".join(pieces) + _NON_ASCII_CLUSTER.sub(_spell_symbol, formula)


def _spell_symbol(cluster: re.Match[str]) -> str:
    decomposed = unicodedata.normalize("NFD", cluster[0])
    base, marks = decomposed[0], decomposed[1:]
    is_symbol_letter = base.isalpha() and (base.isascii() or "Α" <= base <= "ω")
    if is_symbol_letter and marks in _ACCENT_COMMANDS:
        return rf"\{_ACCENT_COMMANDS[marks]}{{{_NON_ASCII_CLUSTER.sub(_spell_symbol, base)}}}"
    spelling = escape_text(cluster[0])
    symbol = re.fullmatch(r"\{?\\ensuremath\{([^{}]*|\\mathbb\{.\})\}\}?", spelling)
    return _SYMBOL_SPELLINGS.get(cluster[0]) or (f"{symbol[1]} " if symbol else rf"\text{{{spelling}}}")
