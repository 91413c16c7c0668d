"""Discovery of the submissions in files and directories. Every student gets at least one submission."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from workings.errors import WorkingsError
from workings.notation.documents import DocumentStatement, UnparsedFormula, parse_document, read_document_text

SOURCE_SUFFIXES = (".tex", ".latex", ".ltx", ".rnw", ".md", ".markdown", ".qmd", ".rmd", ".txt")
# A file that is named on the command line is read as text, unless it has one of these suffixes.
_FORMATTED_SUFFIXES = (".pdf", ".docx", ".doc", ".odt", ".rtf", ".pages", ".ipynb", ".html", ".zip")
_SUPPORT_FILE = re.compile(r"(readme|licen[cs]e)(\..*)?|makefile|thumbs\.db|desktop\.ini|.*\.(sty|cls|bib|bst)", re.I)
_MACRO_FILE_STEM = re.compile(r"(macros?|preamble|header|defs|definitions|commands|notation|shortcuts)[\W\d_]*$", re.I)
_INCLUDED_PATH = re.compile(
    r"\\(?:input|include|includegraphics|includepdf)\*?\s*(?:\[[^]\n]{0,200}\])?\s*\{([^}\n]{1,200})\}"
    r"|!\[[^]\n]{0,200}\]\(([^)\s]{1,200})"
)


class SubmissionFile(NamedTuple):
    """The `path` of a submission, and the `error` that prevents its check, if any."""

    path: Path
    error: str = ""


def find_submissions(paths: Iterable[Path], excluded: Iterable[Path] = ()) -> list[SubmissionFile]:
    """Return each file in `paths` and each submission in the directories in `paths`, without duplicates."""
    excluded_paths = {path.resolve() for path in excluded}
    submissions: dict[Path, SubmissionFile] = {}
    for path in paths:
        if not path.exists():
            raise WorkingsError(f"There is no file or directory {path}.")
        for submission in _scan_directory(path, excluded_paths) if path.is_dir() else [_make_named_submission(path)]:
            submissions.setdefault(submission.path.resolve(), submission)
    return list(submissions.values())


def _make_named_submission(file: Path) -> SubmissionFile:
    return _reject_entry(file) if file.suffix.lower() in _FORMATTED_SUFFIXES else SubmissionFile(file)


def _reject_entry(entry: Path) -> SubmissionFile:
    if entry.is_dir():
        return SubmissionFile(entry, "This directory holds no file to check. Give the LaTeX or Markdown source.")
    kind = f"A {entry.suffix} file" if entry.suffix else "A file without a suffix"
    return SubmissionFile(entry, f"{kind} cannot be checked. Give its LaTeX or Markdown source.")


def _scan_directory(directory: Path, excluded: set[Path]) -> list[SubmissionFile]:
    root = directory.resolve()
    entries = [
        entry
        for entry in sorted(directory.rglob("*"), key=_make_natural_key)
        if not any(name.startswith((".", "~$", "__MACOSX")) for name in entry.relative_to(directory).parts)
        and entry.resolve().is_relative_to(root)
        and entry.resolve() not in excluded
    ]
    included = {path for entry in entries if _is_source(entry) for path in _find_included_paths(entry)}
    submissions = list(_collect_submissions(entries, directory, included))
    if all(submission.error for submission in submissions):
        raise WorkingsError(f"{directory} holds no file to check. Supported suffixes: {', '.join(SOURCE_SUFFIXES)}.")
    return submissions


def _collect_submissions(entries: list[Path], directory: Path, included: set[Path]) -> Iterator[SubmissionFile]:
    """Yield the submissions of the students in `directory`, whose descendants are `entries`."""
    groups: dict[str, list[Path]] = defaultdict(list)
    for entry in entries:
        child = directory / entry.relative_to(directory).parts[0]
        groups[child.name if child.is_dir() else Path(child.name.removesuffix(".gz")).stem].append(entry)
    for group in groups.values():
        first_entry = group[0]
        descendants = [entry for entry in group if first_entry in entry.parents]
        if _has_several_students(first_entry, descendants, is_only_entry=len(groups) == 1):
            yield from _collect_submissions(descendants, first_entry, included)
            yield from (SubmissionFile(entry) for entry in group if entry.parent == directory and _is_source(entry))
        else:
            yield from _select_submissions(group, directory, included)


def _has_several_students(directory: Path, descendants: list[Path], is_only_entry: bool) -> bool:
    """Whether `directory` is a section with a subdirectory for each student, or an unpacked archive of a class."""
    sources = [entry for entry in descendants if _is_source(entry) and not _SUPPORT_FILE.fullmatch(entry.name)]
    if own_source_count := sum(source.parent == directory for source in sources):
        return is_only_entry and own_source_count > 1
    subdirectory_count = sum(entry.parent == directory and entry.is_dir() for entry in descendants)
    return bool(sources) and (is_only_entry or subdirectory_count > 1)


def _select_submissions(entries: list[Path], directory: Path, included: set[Path]) -> list[SubmissionFile]:
    """Return the submissions of one student, whose `entries` are a subdirectory or files that share a stem."""
    files = [entry for entry in entries if entry.is_file()]
    own_files = [file for file in files if not _is_support_file(file, included)]
    if sources := list(filter(_is_source, own_files)):
        return list(map(SubmissionFile, sources))
    readmes = [file for file in files if _is_source(file) and file.stem.lower() == "readme"]
    if readmes and readmes[0].parent != directory:
        return list(map(SubmissionFile, readmes))
    if own_files:
        return [_reject_entry(own_files[0])]
    is_shared = entries[0].is_file() or any(_is_included(file, included) for file in files)
    return [] if is_shared else [_reject_entry(entries[0])]


def _is_source(entry: Path) -> bool:
    return entry.suffix.lower() in SOURCE_SUFFIXES and entry.is_file()


def _is_support_file(file: Path, included: set[Path]) -> bool:
    """Whether `file` is a README, a style file, an included figure or a shared file of macros."""
    is_included = _is_included(file, included)
    if _SUPPORT_FILE.fullmatch(file.name):
        return True
    if not _is_source(file):
        return is_included
    return (is_included or bool(_MACRO_FILE_STEM.search(file.stem))) and _has_no_content(file)


def _is_included(file: Path, included: set[Path]) -> bool:
    return not included.isdisjoint({file.resolve(), file.resolve().with_suffix("")})


def _has_no_content(file: Path) -> bool:
    try:
        return not any(
            isinstance(passage, DocumentStatement | UnparsedFormula)
            for passage in parse_document(read_document_text(file), path=file)
        )
    except WorkingsError:
        return False


def _find_included_paths(source: Path) -> Iterator[Path]:
    try:
        text = read_document_text(source)
    except WorkingsError:
        return
    for latex_path, markdown_path in _INCLUDED_PATH.findall(text.replace("\0", "")):
        yield Path(os.path.normpath(source.resolve().parent / (latex_path or markdown_path).strip()))


def _make_natural_key(path: Path) -> list[int | str]:
    """Return a sort key that orders student2 before student10."""
    segments = re.split(r"(\d+)", str(path))
    return [int(segment) if index % 2 else segment.lower() for index, segment in enumerate(segments)]
