"""Load the files of a document. Only the directories of the document and of its preamble are accessible."""

from bisect import bisect_right
from pathlib import Path

from workings.errors import LimitError, WorkingsError
from workings.limits import MAX_DOCUMENT_CHARACTERS, MAX_INCLUDED_FILE_COUNT
from workings.notation.documents.masking import mask_source
from workings.notation.source import SourceText
from workings.notation.tokens import TexToken, tokenize_latex

LATEX_SUFFIXES = (".tex", ".latex", ".ltx", ".sty", ".rnw")


def read_document_text(path: Path) -> str:
    """Return the contents of the UTF-8 file `path`, or raise WorkingsError."""
    try:
        if path.stat().st_size > 4 * MAX_DOCUMENT_CHARACTERS:
            raise _make_length_error()
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise WorkingsError(f"Cannot read {path.name}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise WorkingsError(f"{path.name} is not UTF-8 text. Pass the source file, saved as UTF-8.") from None


def _make_length_error() -> LimitError:
    return LimitError(f"A document may have {MAX_DOCUMENT_CHARACTERS:,} characters at most. Split it into several.")


class DocumentFiles:
    """The sources of a document at consecutive offsets, so that a token's position identifies its file."""

    def __init__(self, directories: list[Path]) -> None:
        self.directories = [directory.resolve() for directory in directories]
        self.sources: list[SourceText] = []
        self.length = 0

    def add_source(self, text: str, is_latex: bool, name: str = "") -> list[TexToken]:
        source = SourceText(text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), name, self.length)
        self.sources.append(source)
        self.length += len(source.text) + 1
        if self.length > MAX_DOCUMENT_CHARACTERS:
            raise _make_length_error()
        if len(self.sources) > MAX_INCLUDED_FILE_COUNT:
            raise LimitError(
                f"A document may include {MAX_INCLUDED_FILE_COUNT} files at most. Does {name} include itself?"
            )
        if "\0" in text:
            raise WorkingsError(f"{name or 'The input'} is not UTF-8 text. Pass the source file, saved as UTF-8.")
        return tokenize_latex(mask_source(source, is_latex), source.offset)

    def include_file(self, name: str, suffix: str) -> list[TexToken] | None:
        """Return the tokens of the file `name`, or None if it is not in `directories`. `suffix` is the default."""
        name = name.strip()
        name += "" if name.lower().endswith(LATEX_SUFFIXES) else suffix
        for directory in self.directories:
            try:
                path = (directory / name).resolve()
                is_allowed_file = any(map(path.is_relative_to, self.directories)) and path.is_file()
            except OSError, RuntimeError:
                is_allowed_file = False
            if is_allowed_file:
                return self.add_source(read_document_text(path), True, name)
        return None

    def find_source(self, position: int) -> SourceText:
        return self.sources[bisect_right(self.sources, position, key=lambda source: source.offset) - 1]
