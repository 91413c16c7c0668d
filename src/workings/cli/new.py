"""`workings new`."""

import json
import os
import re
import shlex
from importlib.resources import files
from pathlib import Path

import click

from workings.errors import WorkingsError
lazy from workings.sheets.atomic_write import write_files_atomically


@click.command("new")
@click.argument("name")
def run_new(name: str) -> None:
    """Write a small sheet to edit, as derivations/NAME.py.

    A NAME with a directory in it, or one that ends in .py, is the file's own path.
    """
    stem = Path(name).name.removesuffix(".py")
    if not stem[:1].isalnum():
        raise WorkingsError(f"Invalid sheet NAME {name!r}. Start it with a letter or a digit, as in week1.")
    path = Path("derivations", f"{name}.py") if name == stem else Path(name).with_name(f"{stem}.py")
    if os.path.lexists(path):
        raise WorkingsError(f"{path} already exists and was not changed. Pass another NAME.")
    words = re.sub(r"[-_]|(?<=[a-z])(?=\d)", " ", stem)
    title = words[0].upper() + words[1:]
    starter = files("workings.sheets").joinpath("starter.txt").read_text(encoding="utf-8")
    write_files_atomically({path: starter.replace("TITLE", json.dumps(title, ensure_ascii=False)).encode()})
    click.echo(
        f"Wrote {path}\nEdit it, then make its handout and key with: workings build {shlex.quote(path.as_posix())}"
    )
