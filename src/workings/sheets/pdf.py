"""Compilation of LaTeX to PDF with an installed TeX engine."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from workings.errors import LimitError, WorkingsError
from workings.limits import MAX_TEX_RUN_SECONDS
from workings.sheets.checksums import GENERATED_FILE_NOTICE, compute_checksum, is_generated_file
from workings.sheets.output_names import get_version_tag
lazy from workings.sheets.characters import CharacterError

ENGINES = ("pdflatex", "xelatex", "lualatex")
MISSING_ENGINE_MESSAGE = (
    "No PDF was made, because no TeX engine (pdflatex, xelatex or lualatex) is on the PATH. Install TeX Live "
    "(https://tug.org/texlive), MacTeX or MiKTeX, upload the .tex file to Overleaf, or print the HTML from a browser."
)
_FONT_REMEDY = "Install DejaVu Serif, Noto Serif or Noto Serif CJK SC"
# A fixed date makes the PDF reproducible. `openout_any=p` lets TeX write only inside its working directory.
_TEX_ENVIRONMENT = frozendict(SOURCE_DATE_EPOCH="0", openout_any="p", max_print_line="1000")


def find_installed_engines() -> tuple[str, ...]:
    return tuple(filter(shutil.which, ENGINES))


def make_pdf(source: bytes, engine: str, output_path: Path) -> bytes:
    """Return the PDF of `source`, with a checksum placeholder.

    If `engine` generated the file at `output_path` from the same `source`, return that file without running TeX.
    """
    provenance_comment = b"%% From %s by %s.%s\n" % (compute_checksum(source), engine.encode(), get_version_tag(source))
    if is_generated_file(output_path) and provenance_comment in (existing_pdf := output_path.read_bytes()):
        return existing_pdf
    body, keyword, trailer = _run_engine(source, engine, output_path.name).rpartition(b"startxref")
    return body + provenance_comment + f"% {GENERATED_FILE_NOTICE}\n".encode() + keyword + trailer


def _run_engine(source: bytes, engine: str, output_name: str) -> bytes:
    command = [engine, "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "sheet.tex"]
    try:
        with TemporaryDirectory(prefix="workings-") as build_directory:
            Path(build_directory, "sheet.tex").write_bytes(source)
            process = subprocess.run(
                command,
                cwd=build_directory,
                env={**os.environ, **_TEX_ENVIRONMENT},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=MAX_TEX_RUN_SECONDS,
            )
            log = (process.stdout + process.stderr).decode(errors="replace")
            if missing := re.search(r"Missing character: There is no .*?\(U\+([0-9A-F]+)\)", log):
                raise CharacterError(chr(int(missing[1], 16)), f"{engine} found no font for it. {_FONT_REMEDY}")
            if process.returncode == 0:
                return Path(build_directory, "sheet.pdf").read_bytes()
            cause = _extract_tex_error(log)
    except subprocess.TimeoutExpired:
        raise LimitError(
            f"{engine} timed out after {MAX_TEX_RUN_SECONDS} s on {output_name}. Split the sheet in two."
        ) from None
    except OSError as error:
        cause = str(error)
    raise WorkingsError(
        f"{engine} failed to compile {output_name}:\n{cause}\nTo build without TeX, add --format tex,html."
    )


def _extract_tex_error(log: str) -> str:
    """Return the first error in `log` and the source line that it quotes, or else the last two lines of `log`."""
    error = re.search(r"^! .*?(^l\.\d+ [^\n]*|\Z)", log, re.S | re.M)
    lines = error[0].splitlines() if error else log.splitlines()[-2:]
    return "\n".join(f"    {line}" for line in dict.fromkeys(lines[:1] + lines[-1:]))
