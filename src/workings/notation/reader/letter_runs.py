"""Decide whether a run of letters in a question is one name (`inc`, `IQ`) or a product (`bx`, `XY`).

The evidence is the run's spelling, its position, and which of its letters the question also uses alone.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from workings.notation.reader import vocabulary
from workings.notation.source import ReadingError
from workings.notation.tokens import VARIABLE, TexToken, TokenStream, tokenize_latex, tokens_to_text
from workings.syntax.names import ACCENT_COMMANDS, FONT_COMMANDS, GREEK_LETTERS

# Coefficients followed by variables (`abx`, `cZ`, `XYZ`), and the letters of counting (`npq`).
_CONVENTIONAL_PRODUCT = re.compile(r"(a?b?c?|[dkmn])([uv]{0,2}|[w-z]*)|[mn]?[kpq]+|[u-z]{2}|.[xyz]|[xz].|n.", re.I)
_WORD_SPELLING = re.compile(r"[a-z]+|[A-Z]+|[a-z]{2,}[A-Z]{2,}|[a-z]*([A-Z][a-z]+)+[A-Z]*")
_TRANSPOSES = frozenset({"'", "′", r"\top", r"\intercal", r"\prime", r"\T"})
_OPERATORS = frozenset({*vocabulary.FUNCTIONS, *vocabulary.MOMENTS, *vocabulary.PROBABILITIES})
_OPENING_BRACKETS = ("(", "[", r"\left")
_SPACES = vocabulary.THIN_SPACES | vocabulary.WIDE_SPACES | {r"\left", r"\right", r"\cdot", r"\times", "*"}
_BRACED_COMMANDS = frozenset({*FONT_COMMANDS, *vocabulary.TEXT_COMMANDS})
_UNBRACED_COMMANDS = frozenset({"^", r"\frac", r"\sqrt", *ACCENT_COMMANDS})


@dataclass(frozen=True)
class _LetterRun:
    """A run of letters in its position. A response or the argument of a moment `is_operand`."""

    token: TexToken
    follows_coefficient: bool
    is_operand: bool
    is_called: bool
    lacks_argument: bool


def resolve_letter_runs(tokens: list[TexToken], context: Sequence[str]) -> list[TexToken]:
    """Insert VARIABLE before each name in `tokens`. `context` holds the question's other formulas and unknowns."""
    own_occurrences = list(_find_occurrences(tokens))
    other_formulas = list(map(tokenize_latex, context))
    formulas = [tokens, *(formula for formula in other_formulas if len(formula) > 1)]
    evidence = _NameEvidence(formulas, declared={formula[0].text for formula in other_formulas if len(formula) == 1})
    replacements = {}
    for occurrence in own_occurrences:
        text, position = token = occurrence.token
        if len(text) > 1 and evidence.is_name(occurrence):
            replacements[token] = [TexToken(VARIABLE, position), token]
    return [replacement for token in tokens for replacement in replacements.get(token, [token])]


class _NameEvidence:
    def __init__(self, formulas: list[list[TexToken]], declared: set[str]) -> None:
        occurrences = [occurrence for formula in formulas for occurrence in _find_occurrences(formula)]
        self.declared = declared
        self.regressors = {occurrence.token.text for occurrence in occurrences if occurrence.follows_coefficient}
        self.operands = {occurrence.token.text for occurrence in occurrences if occurrence.is_operand}
        self.single_letters = {occurrence.token.text for occurrence in occurrences if len(occurrence.token.text) == 1}
        self.has_matrices = any(
            re.search(r"\^\{?T", tokens_to_text(formula)) or not _TRANSPOSES.isdisjoint(token.text for token in formula)
            for formula in formulas
        )

    def is_name(self, occurrence: _LetterRun) -> bool:
        run = occurrence.token.text
        # The index i, the size n and the base e stand alone in most questions, whatever the words in them.
        separate = (self.single_letters | self.declared) - set("ine")
        unexplained_count = sum(letter not in separate for letter in run)
        if run in vocabulary.FUNCTIONS:
            return occurrence.lacks_argument
        if run in self.declared and unexplained_count:
            return True
        if not self._is_spelled_as_name(occurrence) or run[0] in self.declared - self.single_letters:
            return False
        if run not in self.regressors:
            return unexplained_count > 1 and (len(run) > 2 or run in self.operands)
        if (len(run), unexplained_count) in ((2, 1), (3, 0)):
            product = r"\,".join(run)
            message = rf"{run} may be one name or a product. Write \mathrm{{{run}}} or {product}."
            raise ReadingError(message, occurrence.token.position)
        return unexplained_count > 0

    def _is_spelled_as_name(self, occurrence: _LetterRun) -> bool:
        run = occurrence.token.text
        pieces = vocabulary.split_names(run)
        if len(pieces) == 1 or (occurrence.is_called and pieces[-1] in _OPERATORS):
            return False
        if not _WORD_SPELLING.fullmatch(run):
            return False
        if self.has_matrices and not run.islower() and len(run) <= 3:
            return False
        letters = "".join(piece for piece in pieces if len(piece) <= 2 and piece not in (*GREEK_LETTERS, "ln"))
        return len(letters) > 1 and not _CONVENTIONAL_PRODUCT.fullmatch(letters)


def _find_occurrences(tokens: list[TexToken]) -> Iterator[_LetterRun]:
    operands = list(_strip_scripts(tokens))
    texts = ["", "", *(token.text for token, _ in operands), "", ""]
    for index, (token, is_indexed) in enumerate(operands):
        if not (token.text.isascii() and token.text.isalpha()):
            continue
        operator, previous, _, following = texts[index : index + 4]
        is_letter = previous.isalpha() and len(previous) == 1 and previous not in _OPERATORS
        is_decimal = "." in previous and previous[-1].isdigit()
        follows_coefficient = (
            is_letter or is_decimal or previous[1:] in GREEK_LETTERS or previous in GREEK_LETTERS.values()
        )
        is_response = (not previous and following == "=") or (is_indexed and previous in ("", "(", "[", r"\sum"))
        opens_argument = previous in (",", "|", r"\mid") or operator.removeprefix("\\") in vocabulary.MOMENTS
        is_argument = opens_argument and following in (",", ")", "]", "|", r"\mid")
        is_called, lacks_argument = following in _OPENING_BRACKETS, is_indexed or following == "-"
        yield _LetterRun(token, follows_coefficient, is_response or is_argument, is_called, lacks_argument)


def _strip_scripts(tokens: list[TexToken]) -> Iterator[tuple[TexToken, bool]]:
    """Yield the `tokens` outside subscripts and fonts, except spaces, and whether each has an observation index."""
    stream = TokenStream(tokens)
    while stream:
        token = stream.take_token()
        if token.text.isspace() or token.text in _SPACES:
            continue
        if token.text in _BRACED_COMMANDS and token.text not in vocabulary.FONT_SWITCHES:
            stream.accept_token("*")
            token = TexToken("\\" + tokens_to_text(stream.take_argument(token)), token.position)
        elif token.text in _UNBRACED_COMMANDS and stream.peek_nonspace()[:1].isalnum():
            yield token, False
            token = stream.take_argument(token)[0]
        subscript = (
            tokens_to_text(stream.take_argument(TexToken("_", token.position))) if stream.accept_token("_") else ""
        )
        yield token, bool(re.search(r"[ijt]", subscript))
