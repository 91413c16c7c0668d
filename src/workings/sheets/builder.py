"""The build of sheet files into documents in an output directory."""

import os
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from workings.errors import WorkingsError
from workings.sheets.atomic_write import write_files_atomically
from workings.sheets.characters import CharacterError, locate_character, select_engine, validate_scripts
from workings.sheets.checksums import (
    GENERATED_FILE_NOTICE,
    compute_checksum,
    insert_checksum,
    is_generated_file,
    read_content,
)
from workings.sheets.latex_templates import TEMPLATES
from workings.sheets.loader import load_sheet
from workings.sheets.output_names import (
    OUTPUT_FORMATS,
    find_sheet_stem,
    make_answers_name,
    make_document_prefix,
    make_version_tag,
)
from workings.sheets.pdf import make_pdf
from workings.sheets.sheet import Sheet
from workings.sheets.variants import ConstantSheetError, generate_variants, render_answers_csv
lazy from workings.sheets.web import HtmlDocument


class BuildResult(NamedTuple):
    """The files that a build wrote, and the stale outputs of the same sheets that it removed."""

    written_paths: list[Path]
    removed_paths: list[Path]


class OutputFile(NamedTuple):
    """One output of a sheet. The `source` of a PDF is its LaTeX. If not `is_requested`, `path` already exists."""

    path: Path
    source: str
    sheet_file: Path
    sheet: Sheet
    is_requested: bool = True

    def is_stale(self) -> bool:
        """Whether the file at `path` is an unedited output that was generated from a different `source`."""
        return is_generated_file(self.path) and compute_checksum(self.source.encode()) not in read_content(self.path)


@dataclass(frozen=True)
class SheetBuilder:
    """The options of a build. `template` overrides each sheet's. A PDF uses the first suitable one of `engines`."""

    output_directory: Path
    formats: Collection[str] = OUTPUT_FORMATS
    engines: tuple[str, ...] = ()
    template: str | None = None
    variant_count: int | None = None
    seed: int = 1

    def build_sheets(self, sheet_files: list[Path]) -> BuildResult:
        """Write the documents of `sheet_files` and remove their stale outputs. On failure, change no file."""
        outputs: dict[Path, OutputFile] = {}
        retained_paths = set()
        for output in self._generate_outputs(sheet_files):
            if not output.is_requested:
                retained_paths |= set() if output.is_stale() else {output.path}
            elif (other_output := outputs.setdefault(output.path, output)) is not output:
                raise WorkingsError(
                    f"{other_output.sheet_file} and {output.sheet_file} would both write {output.path}. "
                    "Rename one of them."
                )
        if not outputs:
            raise WorkingsError("The fragment template has no PDF output. Add tex or html to --format.")
        stale_paths = self._find_stale_paths(outputs, retained_paths)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            write_files_atomically(
                dict(zip(outputs, pool.map(self._render_output, outputs.values()), strict=True)), stale_paths
            )
        return BuildResult(list(outputs), stale_paths)

    def _find_stale_paths(self, outputs: dict[Path, OutputFile], retained_paths: set[Path]) -> list[Path]:
        """Return the obsolete outputs of these sheets. Raise if a file to replace or remove is not their output."""
        for path in outputs:
            if os.path.lexists(path) and not is_generated_file(path):
                raise _make_foreign_file_error(path, "cannot be overwritten")
        sheet_stems = {output.sheet_file.stem for output in outputs.values()}
        sheet_directories = {output.sheet_file.parent for output in outputs.values()}
        stale_paths = []
        for path in sorted(self.output_directory.glob("*")):
            stem = find_sheet_stem(path, sheet_directories)
            if path in outputs and stem not in sheet_stems:
                raise WorkingsError(
                    f"{path} is output of {stem}.py, and {outputs[path].sheet_file} would replace it. Nothing was "
                    "written. Rename one of the sheets, or pass another directory with --out."
                )
            if path not in outputs and path not in retained_paths and stem in sheet_stems:
                if not is_generated_file(path):
                    raise _make_foreign_file_error(path, f"would remain beside a newer build of {stem}.py")
                stale_paths.append(path)
        return stale_paths

    def _render_output(self, output: OutputFile) -> bytes:
        content = output.source.encode()
        try:
            if output.path.suffix in (".tex", ".pdf"):
                validate_scripts(output.source)
            if output.path.suffix == ".pdf":
                content = make_pdf(content, select_engine(output.source, self.engines), output.path)
        except CharacterError as error:
            location = locate_character(error.character, output.sheet_file, output.sheet)
            raise WorkingsError(f"{location}: {error}") from error
        return insert_checksum(content)

    def _generate_outputs(self, sheet_files: list[Path]) -> Iterator[OutputFile]:
        """Yield every output. With `variant_count`, a constant sheet is built once, unless all are constant."""
        constant_sheet_files = [] if self.variant_count else list(sheet_files)
        for sheet_file in sheet_files if self.variant_count else ():
            try:
                yield from self._generate_versions(
                    sheet_file, generate_variants(sheet_file, self.variant_count or 1, self.seed)
                )
            except ConstantSheetError:
                constant_sheet_files.append(sheet_file)
                if constant_sheet_files == sheet_files:
                    raise
        for sheet_file in constant_sheet_files:
            yield from self._generate_documents(sheet_file, load_sheet(sheet_file, f"{self.seed}"))

    def _generate_versions(self, sheet_file: Path, versions: list[Sheet]) -> Iterator[OutputFile]:
        for version, sheet in enumerate(versions, 1):
            yield from self._generate_documents(sheet_file, sheet, version)
        yield OutputFile(
            self.output_directory / make_answers_name(sheet_file.stem),
            render_answers_csv(versions),
            sheet_file,
            versions[0],
        )

    def _generate_documents(self, sheet_file: Path, sheet: Sheet, version: int | None = None) -> Iterator[OutputFile]:
        template = self.template or sheet.template
        can_compile = "pdf" in self.formats and self.engines and template != "fragment"
        requested_formats = {suffix for suffix in self.formats if suffix != "pdf" or can_compile}
        prefix = make_document_prefix(sheet_file.stem, version, self.variant_count)
        notice = GENERATED_FILE_NOTICE + make_version_tag(prefix, version)
        for document_name, has_solutions in ("solutions", True), ("handout", False):
            paths = {suffix: self.output_directory / f"{prefix}-{document_name}.{suffix}" for suffix in OUTPUT_FORMATS}
            suffixes = [
                suffix for suffix, path in paths.items() if suffix in requested_formats or os.path.lexists(path)
            ]
            sources: dict[str, str] = {}
            if {"tex", "pdf"} & {*suffixes}:
                sources["tex"] = sources["pdf"] = (
                    f"% {notice}\n{TEMPLATES[template](sheet, has_solutions, version).render_source()}"
                )
            if "html" in suffixes:
                sources["html"] = f"{HtmlDocument(sheet, has_solutions, version).render_source()}<!-- {notice} -->\n"
            for suffix in suffixes:
                yield OutputFile(paths[suffix], sources[suffix], sheet_file, sheet, suffix in requested_formats)


def _make_foreign_file_error(path: Path, conflict: str) -> WorkingsError:
    return WorkingsError(
        f"{path} {conflict}: build did not write it, or it has been edited since. Nothing was written. "
        "Move or delete that file, or pass another directory with --out."
    )
