"""Discovery, execution and watching of sheet files."""

import random
import runpy
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

lazy import watchfiles

from workings.errors import WorkingsError
from workings.sheets.sheet import Sheet

_WATCHED_SUFFIXES = (".py", ".csv", ".tsv", ".txt", ".xlsx", ".xls", ".dta")


def find_sheet_files(paths: Iterable[Path]) -> list[Path]:
    """Return the files in `paths`, and each directory's Python files whose names do not start with `_` or `.`."""
    files = {file.resolve(): file for path in paths for file in _expand_path(path)}
    file_by_stem: dict[str, Path] = {}
    for file in files.values():
        if (other_file := file_by_stem.setdefault(file.stem.casefold(), file)) != file:
            raise WorkingsError(f"{other_file} and {file} would write the same output. Rename one of them.")
    return list(files.values())


def load_sheet(path: Path, seed: str) -> Sheet:
    """Run the file at `path` in its own directory, with `random` seeded by `seed`, and return its one `Sheet`."""
    file = path.resolve()
    random.seed(seed)
    try:
        with _enter_sheet_directory(file):
            namespace = runpy.run_path(str(file), run_name="__main__")
    except (Exception, SystemExit) as error:
        raise WorkingsError(_format_sheet_error(error, file, path)) from error
    sheets = {value for value in namespace.values() if isinstance(value, Sheet)}
    if len(sheets) != 1:
        raise WorkingsError(
            f'{path} defines {len(sheets) or "no"} sheets. It must define one, as in: sheet = Sheet("Problem set 1"). '
            "If it is not a sheet file, start its name with an underscore."
        )
    return sheets.pop()


def _expand_path(path: Path) -> list[Path]:
    if not path.exists():
        raise WorkingsError(f"{path} does not exist. Pass a sheet file or a directory, or run: workings new NAME.")
    if not path.is_dir() and path.suffix != ".py":
        raise WorkingsError(f"{path} is not a sheet file. A sheet is a Python file, NAME.py.")
    files = sorted(path.glob("[!_.]*.py")) if path.is_dir() else [path]
    if not files:
        raise WorkingsError(f"{path} has no sheet files (NAME.py) in it. Create one with: workings new NAME.")
    return files


@contextmanager
def _enter_sheet_directory(file: Path) -> Iterator[None]:
    """Let `file` open and import the files in its directory. Unload those modules on exit, so each run reloads them."""
    previous_modules = set(sys.modules)
    sys.path.append(str(file.parent))
    try:
        with chdir(file.parent):
            yield
    finally:
        sys.path.remove(str(file.parent))
        for name in sys.modules.keys() - previous_modules:
            if Path(getattr(sys.modules[name], "__file__", None) or "").parent == file.parent:
                del sys.modules[name]


def _format_sheet_error(error: BaseException, file: Path, path: Path) -> str:
    """Return the message of `error`, with the innermost line of `file` in its traceback."""
    locations = [
        (frame.lineno, frame.line) for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)
    ]
    cause = str(error) if isinstance(error, WorkingsError) else f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError) and error.filename == str(file):
        locations, cause = [(error.lineno, error.text)], f"{type(error).__name__}: {error.msg}"
    if not locations:
        return f"{path}: {cause}"
    line_number, line = locations[-1]
    return f"{path}, line {line_number}: {cause}" + (f"\n    {line.strip()}" if line else "")


def watch_sheet_files(paths: Iterable[Path]) -> Iterator[None]:
    """Yield when watching starts, and after each change to a Python or data file in the directories of `paths`.

    Directories are watched instead of files, because many editors save by replacing the file.
    """
    directories = {path if path.is_dir() else path.parent for path in paths}
    changes = watchfiles.watch(
        *directories, watch_filter=_is_watched_file, recursive=False, rust_timeout=200, yield_on_timeout=True
    )
    return (None for index, changed in enumerate(changes) if changed or index == 0)


def _is_watched_file(change: watchfiles.Change, name: str) -> bool:
    return (
        name.endswith(_WATCHED_SUFFIXES) and not name.endswith("-answers.csv") and not Path(name).name.startswith(".")
    )
