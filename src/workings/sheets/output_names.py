"""The names of output files, and the mapping from an output file to its sheet.

`quiz-01-handout.tex` could be version 1 of `quiz.py` or the handout of `quiz-01.py`, so a file with such a name embeds
a version tag.
"""

import re
from collections.abc import Collection
from pathlib import Path

from workings.sheets.checksums import read_content

OUTPUT_FORMATS = ("tex", "html", "pdf")

_DOCUMENT_NAME = re.compile(rf"(?P<prefix>.+)-(?:solutions|handout)\.(?:{'|'.join(OUTPUT_FORMATS)})", re.DOTALL)
_VERSIONED_PREFIX = re.compile(r"(?P<stem>.+)-(?P<version>[0-9]{2,4})", re.DOTALL)
_VERSION_TAG = re.compile(rb"workings-version=(none|[0-9]+)")
_ANSWERS_SUFFIX = "-answers.csv"
_HEADING_END = re.compile(rb"\\end\{center\}|\\end\{frame\}|</header>")


def make_document_prefix(stem: str, version: int | None, version_count: int | None) -> str:
    return stem if version is None else f"{stem}-{version:0{max(2, len(str(version_count)))}}"


def make_answers_name(stem: str) -> str:
    return stem + _ANSWERS_SUFFIX


def make_version_tag(prefix: str, version: int | None) -> str:
    """Return the text that a document named with `prefix` carries in a comment, or "" if its name is unambiguous."""
    return f" workings-version={version or 'none'}" if _VERSIONED_PREFIX.fullmatch(prefix) else ""


def get_version_tag(source: bytes) -> bytes:
    return b" " + match[0] if (match := _VERSION_TAG.search(source)) else b""


def find_sheet_stem(path: Path, sheet_directories: Collection[Path]) -> str | None:
    """Return the stem of the sheet file whose output `path` is, or None if no output has such a name."""
    if path.name.endswith(_ANSWERS_SUFFIX):
        return path.name.removesuffix(_ANSWERS_SUFFIX)
    if not (document := _DOCUMENT_NAME.fullmatch(path.name)):
        return None
    if not (versioned := _VERSIONED_PREFIX.fullmatch(prefix := document["prefix"])):
        return prefix
    if tag := _VERSION_TAG.search(read_content(path)):
        return prefix if tag[1] == b"none" else versioned["stem"]
    has_sheet_file = any((directory / f"{prefix}.py").exists() for directory in sheet_directories)
    is_version = not has_sheet_file and _is_untagged_version(path.parent, versioned["stem"], versioned["version"])
    return versioned["stem"] if is_version else prefix


def _is_untagged_version(output_directory: Path, stem: str, version: str) -> bool:
    """Whether the documents `stem-version-*`, which an earlier release wrote without a tag, are versions of `stem`.

    A version's heading has its number. A PDF or a fragment has no heading to read, so there it must be one of an
    unbroken series that has a table of answers.
    """
    for suffix in ("solutions.tex", "handout.tex", "solutions.html", "handout.html"):
        heading, *body = _HEADING_END.split(read_content(output_directory / f"{stem}-{version}-{suffix}"), maxsplit=1)
        if body:
            return bool(re.search(rb"Version %d\b" % int(version), heading))
    prefixes = {
        match["prefix"] for path in output_directory.iterdir() if (match := _DOCUMENT_NAME.fullmatch(path.name))
    }
    series = (f"{stem}-{number:0{len(version)}}" for number in range(1, int(version)))
    return (output_directory / make_answers_name(stem)).exists() and prefixes.issuperset(series)
