"""Parse a document in LaTeX, Markdown or plain text into passages.

files → masking → macros → blocks → prose or rows → recovery → assembly → builder → records
"""

from pathlib import Path

from workings.notation.documents.assembly import assemble_passages
from workings.notation.documents.blocks import is_plain_text, scan_blocks
from workings.notation.documents.files import LATEX_SUFFIXES, DocumentFiles, read_document_text
from workings.notation.documents.macros import MacroExpander
from workings.notation.documents.records import (
    DocumentSentence,
    DocumentStatement,
    Passage,
    ProblemBoundary,
    UnparsedFormula,
)
from workings.notation.tokens import TexToken

__all__ = [
    "DocumentSentence",
    "DocumentStatement",
    "Passage",
    "ProblemBoundary",
    "UnparsedFormula",
    "parse_document",
    "read_document_text",
]


def parse_document(text: str, *, path: str | Path | None = None, preamble: str | Path | None = None) -> list[Passage]:
    """Return the passages of `text` in document order.

    `path` is the file that holds `text`. Its suffix selects LaTeX or Markdown, and included files are resolved in its
    directory. `preamble` is a file of macro definitions.
    """
    files = DocumentFiles([Path(file_path).parent for file_path in (path, preamble) if file_path])
    is_latex = Path(path or "").suffix.lower() in LATEX_SUFFIXES or r"\begin{document}" in text
    macros = MacroExpander(files)
    tokens = files.add_source(text, is_latex)
    if preamble:
        macros.expand_tokens(files.add_source(read_document_text(Path(preamble)), True, Path(preamble).name))
    tokens = _unify_epsilons(macros.expand_tokens(tokens))
    return assemble_passages(scan_blocks(tokens, is_latex), files, is_plain_text(tokens))


def _unify_epsilons(tokens: list[TexToken]) -> list[TexToken]:
    """Replace ϵ by ε if `tokens` has both, since an author who mixes them means one error term."""
    if not any(token.text in (r"\varepsilon", "ε") for token in tokens):
        return tokens
    return [token._replace(text=r"\varepsilon") if token.text in (r"\epsilon", "ϵ") else token for token in tokens]
