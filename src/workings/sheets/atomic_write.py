"""Atomic replacement of several files: either all of them change or none does."""

import signal
import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from workings.errors import WorkingsError


def write_files_atomically(contents: Mapping[Path, bytes], stale_paths: Collection[Path] = ()) -> None:
    """Stage all `contents`, then move them to their paths and remove `stale_paths`. Skip an unchanged file."""
    try:
        changed_paths = [
            path for path, content in contents.items() if not path.is_file() or path.read_bytes() != content
        ]
        with ExitStack() as stack:
            affected_paths = [*changed_paths, *stale_paths]
            directories = {path.parent for path in affected_paths}
            staging_directories = {
                directory: stack.enter_context(_create_staging_directory(directory)) for directory in directories
            }
            for path in changed_paths:
                (staging_directories[path.parent] / path.name).write_bytes(contents[path])
            with _ignore_interrupt():
                _commit_staged_files({path: staging_directories[path.parent] / path.name for path in affected_paths})
    except OSError as error:
        output_directory = next(iter(contents)).parent
        raise WorkingsError(
            f"Cannot write to output directory {output_directory}: {error.strerror}. No file was changed. "
            "Fix the cause, or pass another directory."
        ) from error


@contextmanager
def _create_staging_directory(parent_directory: Path) -> Iterator[Path]:
    parent_directory.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".workings-", dir=parent_directory) as name:
        yield Path(name)


def _commit_staged_files(staged_paths: dict[Path, Path]) -> None:
    """Replace each path with its staged file, or remove it if there is none. Roll back all paths on failure."""
    with ExitStack() as rollback:
        for path, staged_path in staged_paths.items():
            if path.is_file():
                backup_path = path.replace(staged_path.with_name(f"{staged_path.name}.old"))
                rollback.callback(backup_path.replace, path)
            if staged_path.exists():
                staged_path.replace(path)
                rollback.callback(path.unlink)
        rollback.pop_all()


@contextmanager
def _ignore_interrupt() -> Iterator[None]:
    """Ignore SIGINT. Only the main thread receives it and may set its handler."""
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            restore.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_IGN))
        yield
