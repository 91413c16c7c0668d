"""TeX tokens with source positions, a token stream that reads arguments, and macros."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from workings.notation.source import ReadingError

# Replaces each ignored character, such as a comment's, so that positions are preserved.
MASK_CHARACTER = "\0"
# Replaces a macro whose expansion does not terminate.
RECURSIVE_MACRO = r"\runaway "
# Precedes a run of letters that is the name of one variable, even if it spells a function.
VARIABLE = r"\variable "

_ACCENT = "[\u0300-\u036f]"
_TOKEN = re.compile(
    rf"""
      s\.[ed]\. | S\.[ED]\. | [pPtzF]-(?:value|statistic|stat|score|ratio)\b
    | [A-Za-z]+(?!{_ACCENT})
    | \s+
    | \\(?:begin|end)\s?\{{[A-Za-z*]+\}}
    | \\[A-Za-z]+
    | \\[^{MASK_CHARACTER}]
    | \d{{1,3}}(?:(?:\{{,\}}|\\,)\d{{3}})+(?:\.\d+)?(?!\d)
    | \d+(?:\.\d+)?[eE][-+]?\d{{1,4}}(?![\d.])
    | \d+(?:\.|\{{,\}})\d+ | \d+\.(?=\\(?:bar|overline)) | \d+ | \.\.\.+ | \.\d+
    | <=> | ==?> | <= | >= | :?=(?!:) | =: | (?<=\s)!= | -> | \*\* | \#\d
    | [⁰¹²³⁴-⁹⁺⁻ⁿᵀ]+ | [₀-₉ᵢⱼₖₙₜₓ]+
    | [^{MASK_CHARACTER}]{_ACCENT}*
    """,
    re.VERBOSE | re.ASCII,
)
_LENGTH = re.compile(r"\s*\[\s*-?[\d.]*\s*(pt|ex|em|mm|cm|in|\\[a-z]+skip|\\jot)\s*\]")


class TexToken(NamedTuple):
    """A command, a run of letters, a number, a run of whitespace or a sign."""

    text: str
    position: int


def tokenize_latex(text: str, offset: int = 0) -> list[TexToken]:
    return [TexToken(match[0], offset + match.start()) for match in _TOKEN.finditer(text)]


def synthesize_tokens(latex: str, position: int) -> list[TexToken]:
    """Tokenize `latex`, which is not in the source, and give every token the same `position`."""
    return [TexToken(text, position) for text in _TOKEN.findall(latex)]


def tokens_to_text(tokens: Iterable[TexToken]) -> str:
    return "".join(token.text for token in tokens)


def get_environment_name(text: str) -> str:
    r"""Return the name in \begin{name} or \end{name}, without a star."""
    return text.partition("{")[2].rstrip("*}")


class TokenStream:
    """Tokens that are consumed from the front. A macro expansion is pushed back onto the front."""

    def __init__(self, tokens: list[TexToken]) -> None:
        self._reversed_tokens = tokens[::-1]

    def __bool__(self) -> bool:
        return bool(self._reversed_tokens)

    @property
    def remaining_count(self) -> int:
        return len(self._reversed_tokens)

    def list_remaining(self) -> list[TexToken]:
        return self._reversed_tokens[::-1]

    def iterate_texts_before(self, closing: str) -> Iterator[str]:
        return takewhile(closing.__ne__, (token.text for token in reversed(self._reversed_tokens)))

    def is_at_length(self) -> bool:
        r"""Return whether a length in square brackets is next, as in \\[2pt]."""
        return bool(_LENGTH.match("".join(map(self.peek_text, range(7)))))

    def take_token(self) -> TexToken:
        return self._reversed_tokens.pop()

    def push_tokens(self, tokens: list[TexToken]) -> None:
        self._reversed_tokens += reversed(tokens)

    def peek_text(self, offset: int = 0) -> str:
        return self._reversed_tokens[-1 - offset].text if offset < len(self._reversed_tokens) else ""

    def peek_nonspace(self) -> str:
        """Return the text of the next token that is not whitespace."""
        return self.peek_text(self._count_spaces())

    def accept_token(self, text: str) -> bool:
        """Consume the next token that is not whitespace if it equals `text`, and return whether it did."""
        space_count = self._count_spaces()
        if self.peek_text(space_count) != text:
            return False
        del self._reversed_tokens[-1 - space_count :]
        return True

    def skip_spaces(self) -> None:
        del self._reversed_tokens[len(self._reversed_tokens) - self._count_spaces() :]

    def take_argument(self, command: TexToken) -> list[TexToken]:
        """Consume the argument of `command`: a braced group, or else one command or character."""
        self.skip_spaces()
        if self.peek_text() in ("", "}"):
            raise ReadingError(f"Expected an argument after {command.text}.", command.position)
        text, position = token = self.take_token()
        if text == "{":
            return self.take_until("}", token)
        if len(text) > 1 and text[0].isalnum() and text.isascii():
            self.push_tokens(tokenize_latex(text[1:], position + 1))
            return [TexToken(text[0], position)]
        return [token]

    def take_optional_argument(self) -> list[TexToken] | None:
        """Consume an argument in square brackets, or return None."""
        if self.peek_nonspace() != "[":
            return None
        self.skip_spaces()
        return self.take_until("]", self.take_token())

    def take_until(self, closing: str, opening: TexToken) -> list[TexToken]:
        """Consume through the `closing` that matches `opening`, and return the tokens between them."""
        depth = 1
        for index in range(len(self._reversed_tokens) - 1, -1, -1):
            text = self._reversed_tokens[index].text
            depth += -1 if text == closing else text == opening.text
            if depth == 0:
                enclosed_tokens = self._reversed_tokens[:index:-1]
                del self._reversed_tokens[index:]
                return enclosed_tokens
        raise ReadingError(f"This {opening.text} is never closed by {closing}.", opening.position)

    def _count_spaces(self) -> int:
        count = 0
        while self.peek_text(count).isspace():
            count += 1
        return count


class Macro(NamedTuple):
    """A macro definition. If `default` is not None, the first argument is optional."""

    body: list[TexToken]
    arity: int = 0
    default: list[TexToken] | None = None

    def expand_call(self, call: TexToken, stream: TokenStream) -> list[TexToken]:
        """Consume the arguments from `stream` and return the expanded body, at the position of `call`."""
        arguments = []
        if self.default is not None:
            optional_argument = stream.take_optional_argument()
            arguments.append(
                [TexToken(text, call.position) for text, _ in self.default]
                if optional_argument is None
                else optional_argument
            )
        while len(arguments) < self.arity:
            arguments.append(stream.take_argument(call))
        parameters = {f"#{number}": argument for number, argument in enumerate(arguments, 1)}
        return [token for text, _ in self.body for token in parameters.get(text, [TexToken(text, call.position)])]
