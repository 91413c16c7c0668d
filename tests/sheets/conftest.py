import pytest
from click.testing import CliRunner

from workings.cli import main


@pytest.fixture
def working_directory(tmp_path, monkeypatch):
    """The current directory, which contains only an empty derivations/."""
    (tmp_path / "derivations").mkdir()
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def run_command(working_directory):
    """A function that runs the `workings` command in `working_directory`."""
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def write_sheet(working_directory):
    """A function that writes derivations/`name`.py, with `lines` from line 3 on."""

    def write_sheet_file(*lines, name="week"):
        path = working_directory / "derivations" / f"{name}.py"
        path.write_text("\n".join(["from workings import *", 'sheet = Sheet("Week")', *lines]), encoding="utf-8")
        return path

    return write_sheet_file


@pytest.fixture
def read_outputs(working_directory):
    """A function that returns the content of each file in output/, by name."""
    return lambda: {path.name: path.read_bytes() for path in (working_directory / "output").glob("*")}


@pytest.fixture(scope="session")
def samples_directory(root):
    return root / "tests" / "sheets" / "samples"
