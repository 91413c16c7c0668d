"""The sheets that the project ships: they are current, they compile, and their printed text holds."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from workings import check

ROOT = Path(__file__).parents[1]
SHEETS = sorted(ROOT.glob("derivations/*.py"))
parametrize_sheets = pytest.mark.parametrize("sheet", SHEETS, ids=lambda sheet: sheet.stem)


def get_key_path(sheet):
    return ROOT / "output" / f"{sheet.stem}-solutions.tex"


@parametrize_sheets
def test_output_is_current(sheet, tmp_path):
    subprocess.run([sys.executable, "-m", "workings", "build", sheet, "--out", tmp_path, "--format", "tex"], check=True)
    built = {path.name: path.read_text(encoding="utf-8") for path in tmp_path.iterdir()}
    kept = {name: (ROOT / "output" / name).read_text(encoding="utf-8") for name in built}
    assert get_key_path(sheet).name in built
    assert kept == built, "output/ is stale: run `workings build --format tex`"


def test_output_has_no_key_without_a_sheet():
    assert set(ROOT.glob("output/*-solutions.tex")) == set(map(get_key_path, SHEETS))


@parametrize_sheets
def test_the_printed_key_holds(sheet):
    steps = check(get_key_path(sheet).read_text(encoding="utf-8")).steps
    assert [(step.line, step.reason) for step in steps if step.verdict not in ("proved", "tested", "given")] == []
    assert sum(step.verdict == "proved" for step in steps) > 50


@parametrize_sheets
@pytest.mark.parametrize("engine", ["pdflatex", "xelatex", "lualatex"])
def test_the_key_compiles_within_its_margins(sheet, engine, program, tmp_path):
    source = Path(shutil.copy(get_key_path(sheet), tmp_path))
    command = [program(engine), "-interaction=nonstopmode", "-no-shell-escape", source.name]
    subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    assert re.findall(r"^(?:Overfull|Missing character).*", source.with_suffix(".log").read_text("latin-1"), re.M) == []
