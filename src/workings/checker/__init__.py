"""Checks a typed derivation, step by step."""

from pathlib import Path

from workings.answer import Answer
from workings.errors import WorkingsError
lazy from workings.checker.against import checked_against
lazy from workings.checker.checking import checked
lazy from workings.checker.results import Report

__all__ = ["check"]


def check(
    text: str, *, against: Answer | None = None, path: Path | None = None, preamble: Path | None = None
) -> Report:
    """A verdict on every step of a derivation in LaTeX, Markdown or plain text.

    With `against`, the text is a final formula, which is tested against that answer of the engine's.
    `path` is where the text was read from, and `preamble` a file of macros.
    """
    if not isinstance(text, str):
        raise WorkingsError(f"check takes the text of a derivation, not a {type(text).__name__}. Read a file first.")
    return checked(text, path, preamble) if against is None else checked_against(text, against)
