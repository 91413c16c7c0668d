"""Scan macro-expanded tokens into blocks: words, formulas, boundaries and paragraph breaks."""

import re
from collections.abc import Iterator

from workings.notation.documents import headings, plain_text, tables
from workings.notation.documents.macros import MISSING_FILE, PROBLEM
from workings.notation.documents.records import BlockKind, DocumentBlock
from workings.notation.documents.rows import DISPLAY_ENVIRONMENTS, LAYOUT_ENVIRONMENTS
from workings.notation.reader.vocabulary import TEXT_COMMANDS
from workings.notation.tokens import RECURSIVE_MACRO, TexToken, get_environment_name, tokens_to_text

_CLOSING = frozendict({r"\(": r"\)", r"\[": r"\]"})
# Commands whose arguments are not prose, and their argument counts.
_IGNORED_ARGUMENT_COUNTS = frozendict(
    {
        **dict.fromkeys((r"\label", r"\ref", r"\eqref", r"\cite", r"\includegraphics", r"\vspace", r"\hspace"), 1),
        **dict.fromkeys((r"\color", r"\textcolor", r"\pagestyle", r"\documentclass", r"\tikzset", r"\pgfplotsset"), 1),
        **dict.fromkeys((r"\setlength", r"\setcounter", r"\addtocounter", r"\rule"), 2),
    }
)
_BREAKS = frozenset({r"\par", r"\item", "\\\\", r"\newline", r"\part", r"\subpart", r"\newpage"})


def scan_blocks(tokens: list[TexToken], is_latex: bool) -> Iterator[DocumentBlock]:
    texts = [token.text for token in tokens]
    has_document_environment = r"\begin{document}" in texts
    scanner = _BlockScanner(tokens, is_latex, has_document_environment)
    scanner.index = texts.index(r"\begin{document}") if has_document_environment else 0
    return scanner.scan_all()


def is_plain_text(tokens: list[TexToken]) -> bool:
    """Return whether `tokens` has no math delimiter and no environment."""
    return not any(_is_math_opening(token.text) for token in tokens)


class _BlockScanner:
    def __init__(self, tokens: list[TexToken], is_latex: bool, has_document_environment: bool) -> None:
        self.tokens = tokens
        self.is_latex = is_latex
        self.has_document_environment = has_document_environment
        self.is_plain = is_plain_text(tokens)
        self.outline = headings.DocumentOutline()
        self.index = 0

    def get_text(self, index: int) -> str:
        return self.tokens[index].text if 0 <= index < len(self.tokens) else ""

    def scan_all(self) -> Iterator[DocumentBlock]:
        starts_line = True
        while self.index < len(self.tokens):
            text = self.get_text(self.index)
            if starts_line and not text.isspace():
                starts_line = False
                yield from self.scan_line_start()
            else:
                starts_line = text.isspace() and (starts_line or "\n" in text)
                yield from self.scan_block()

    def find_line_end(self, start: int) -> int:
        return next(
            (index for index in range(start, len(self.tokens)) if "\n" in self.get_text(index)), len(self.tokens)
        )

    def scan_line_start(self) -> Iterator[DocumentBlock]:
        """Scan what is valid only at the start of a line: a title, a Markdown table or undelimited mathematics."""
        end = self.find_line_end(self.index)
        line = self.tokens[self.index : end]
        position = line[0].position
        if start := self.classify_title(line, end) or self.outline.classify_line(
            tokens_to_text(line[:60]), self.is_latex
        ):
            yield DocumentBlock(start, position, _tokens_to_prose(line[:60]))
        if not self.is_latex and re.match(r"[-*•#] |\d+[.)] |#", tokens_to_text(line[:3])):
            yield DocumentBlock(BlockKind.BREAK, position)
            self.index += line[0].text == "-" and not self.is_plain
        if not self.is_latex and tables.is_delimiter_row(self.tokens[end + 1 : self.find_line_end(end + 1)]):
            yield self.scan_markdown_table()
        elif not self.has_document_environment and not any(_is_math_opening(token.text) for token in line):
            if formula := plain_text.extract_display(line):
                self.index = end
                yield DocumentBlock(BlockKind.DISPLAY, position, tokens=tuple(formula))
            elif self.is_plain:
                yield DocumentBlock(BlockKind.BREAK, position)

    def classify_title(self, line: list[TexToken], end: int) -> BlockKind | None:
        following = self.tokens[end + 1 : self.find_line_end(end + 1)]
        is_step = (
            _is_math_opening(self.get_text(end + 1))
            or self.get_text(end + 1).isdigit()
            or bool(following and plain_text.extract_display(following))
        )
        if self.is_latex or is_step:
            return None
        is_isolated = self.get_text(end).count("\n") > 1 and (
            not self.index or self.get_text(self.index - 1).count("\n") > 1
        )
        return self.outline.classify_title(tokens_to_text(line[:60]), is_isolated)

    def scan_markdown_table(self) -> DocumentBlock:
        rows = []
        while True:
            end = self.find_line_end(self.index)
            rows.append(self.tokens[self.index : end])
            following = self.tokens[end + 1 : self.find_line_end(end + 1)]
            if self.get_text(end).count("\n") != 1 or not any(token.text == "|" for token in following):
                self.index = end
                return DocumentBlock(
                    BlockKind.DISPLAY, rows[0][0].position, tokens=tuple(tables.markdown_to_array(rows))
                )
            self.index = end + 1

    def scan_block(self) -> Iterator[DocumentBlock]:
        token = self.tokens[self.index]
        text, position = token
        self.index += 1
        if text == "$":
            yield self.scan_dollars(token)
        elif text[0] != "\\":
            yield (
                DocumentBlock(BlockKind.BREAK, position)
                if text.count("\n") > 1
                else DocumentBlock(BlockKind.WORDS, position, _token_to_prose(text), (token,))
            )
        elif text in _CLOSING:
            yield self.scan_formula(BlockKind.INLINE if text == r"\(" else BlockKind.DISPLAY, token, _CLOSING[text])
        elif text.startswith(r"\begin") and get_environment_name(text) in (
            *DISPLAY_ENVIRONMENTS,
            *LAYOUT_ENVIRONMENTS,
            *tables.TABULARS,
            "array",
        ):
            yield self.scan_environment(token)
        elif text == r"\ensuremath":
            yield DocumentBlock(BlockKind.INLINE, position, tokens=tuple(self.take_argument()))
        elif text.startswith(MISSING_FILE):
            name = text.removeprefix(MISSING_FILE)
            yield DocumentBlock(
                BlockKind.ERROR, position, f"The file {name} is not in the document's directory, so it was skipped."
            )
        elif text == RECURSIVE_MACRO:
            yield DocumentBlock(BlockKind.INLINE, position, tokens=(token, TexToken("=", position)))
        else:
            yield self.scan_command(token)

    def scan_command(self, token: TexToken) -> DocumentBlock:
        text, position = token
        if text in headings.LEVELS:
            title = _tokens_to_prose(self.take_argument())
            return DocumentBlock(
                self.outline.classify_heading(headings.LEVELS[text], title) or BlockKind.BREAK, position, title
            )
        if kind := self.outline.classify_command(text):
            return DocumentBlock(kind, position, "Problem" if text == PROBLEM else "")
        for _ in range(_IGNORED_ARGUMENT_COUNTS.get(text, 0)):
            self.take_argument()
        return (
            DocumentBlock(BlockKind.BREAK, position)
            if text in _BREAKS
            else DocumentBlock(BlockKind.WORDS, position, _token_to_prose(text), (token,))
        )

    def take_argument(self) -> list[TexToken]:
        """Consume the next braced argument, skipping a star and options. Return [] if there is none."""
        nearby = range(self.index, self.index + 30)
        start = next((index for index in nearby if self.get_text(index) == "{"), None)
        if start is None or (start > self.index and self.get_text(self.index).strip() not in ("", "*", "[")):
            return []
        depth = 0
        for end in range(start, min(start + 500, len(self.tokens))):
            depth += (self.get_text(end) == "{") - (self.get_text(end) == "}")
            if not depth:
                self.index = end + 1
                return self.tokens[start + 1 : end]
        return []

    def scan_dollars(self, opening: TexToken) -> DocumentBlock:
        if self.get_text(self.index) == "$":
            self.index += 1
            block = self.scan_formula(BlockKind.DISPLAY, opening, "$")
            self.index += self.get_text(self.index) == "$"
            return block
        if not self.is_latex and self.get_text(self.index)[:1].isdigit():
            end = self.find_closing("$", is_inline=True)
            if self.get_text(end) != "$" or self.get_text(end + 1)[:1].isalnum() or self.is_price(end):
                return DocumentBlock(BlockKind.WORDS, opening.position, "$")
        return self.scan_formula(BlockKind.INLINE, opening, "$")

    def is_price(self, end: int) -> bool:
        return self.get_text(end - 1).isspace() and any(
            map(plain_text.is_english, map(self.get_text, range(self.index, end)))
        )

    def find_closing(self, closing: str, is_inline: bool) -> int:
        """Return the index of `closing`, or of the first token that shows that it is missing."""
        text_depth = 0
        for index in range(self.index, len(self.tokens)):
            text = self.tokens[index].text
            if text_depth or (
                text == "{" and self.get_text(index - 1 - (self.get_text(index - 1) == "*")) in _TEXT_ARGUMENT_COMMANDS
            ):
                text_depth += (text == "{") - (text == "}")
            if text == closing and not (text_depth and closing in ("$", r"\)")):
                return index
            if text.count("\n") > 1 and (is_inline or text_depth or (self.is_latex and closing == "$")):
                return index
            if text == r"\[" or (
                closing != "$" and text.startswith(r"\begin") and get_environment_name(text) in DISPLAY_ENVIRONMENTS
            ):
                return index
        return len(self.tokens)

    def scan_formula(self, kind: BlockKind, opening: TexToken, closing: str) -> DocumentBlock:
        start, end = self.index, self.find_closing(closing, kind == BlockKind.INLINE)
        if self.get_text(end) == closing:
            self.index = end + 1
            return DocumentBlock(kind, opening.position, tokens=tuple(self.tokens[start:end]))
        self.index = end
        return DocumentBlock(BlockKind.ERROR, opening.position, f"This {opening.text} is never closed by {closing}.")

    def scan_environment(self, begin: TexToken) -> DocumentBlock:
        block = self.scan_formula(BlockKind.DISPLAY, begin, begin.text.replace("begin", "end", 1))
        if block.kind == BlockKind.ERROR:
            return block
        if get_environment_name(begin.text) in tables.TABULARS:
            return block._replace(tokens=tuple(tables.tabular_to_array(begin, list(block.tokens))))
        return block._replace(tokens=(begin, *block.tokens, self.tokens[self.index - 1]))


_TEXT_ARGUMENT_COMMANDS = frozenset({*TEXT_COMMANDS, r"\intertext", r"\shortintertext", r"\tag", r"\fbox"})


def _is_math_opening(text: str) -> bool:
    return text in ("$", r"\(", r"\[") or (text.startswith(r"\begin") and text != r"\begin")


def _token_to_prose(text: str) -> str:
    """Return the characters that the token `text` prints in prose."""
    if text[0] == "\\":
        return text[1] if text[1:] in ("%", "&", "$", "#", "_") else " " * (text[1:] in (" ", ",", ";", "quad"))
    return "" if text in ("{", "}", "*", "**", "#", "`") else " " if text == "~" else text


def _tokens_to_prose(tokens: list[TexToken]) -> str:
    return " ".join("".join(_token_to_prose(token.text) for token in tokens).split())
