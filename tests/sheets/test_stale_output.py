import errno
import hashlib
import re
from pathlib import Path

import pytest

RANDOM_PROBLEM = [
    "import random",
    'sheet.problem("Die", f"Up to {random.randint(1, 999)}.", solution=E(Uniform(0, 2)))',
]
CONSTANT_PROBLEM = 'sheet.problem("One", "Why?", solution="Because.")'
BUILD_WEEK = ("build", "derivations/week.py", "--format")


def remove_version_tags(output_directory):
    """Rewrite the outputs as releases without version tags wrote them, with the checksum of those releases."""
    for path in output_directory.iterdir():
        content = re.sub(rb" workings-version=\w+", b"", path.read_bytes())
        normalized_content = re.sub(rb"workings:[0-9a-f]{16}", b"", content).replace(b"\r\n", b"\n")
        checksum = hashlib.sha256(normalized_content).hexdigest()[:16].encode()
        path.write_bytes(re.sub(rb"workings:[0-9a-f]{16}", b"workings:" + checksum, content))


@pytest.mark.parametrize("is_tagged", [True, False])
@pytest.mark.parametrize(
    ("first_options", "second_options"),
    [
        ("tex,html --variants 6", "tex,html --variants 3"),
        ("tex --variants 100", "tex --variants 2"),
        ("tex --variants 3", "tex"),
        ("tex", "tex --variants 2"),
        ("tex,html --seed 2", "html"),
        ("tex --variants 4 --template fragment", "tex --variants 2"),
    ],
)
def test_rebuild_equals_a_build_in_an_empty_directory(
    run_command, write_sheet, working_directory, read_outputs, first_options, second_options, is_tagged
):
    write_sheet(*RANDOM_PROBLEM)
    run_command(*BUILD_WEEK, *first_options.split())
    if not is_tagged:
        remove_version_tags(working_directory / "output")
    result = run_command(*BUILD_WEEK, *second_options.split())
    run_command(*BUILD_WEEK, *second_options.split(), "--out", "empty")
    assert "Removed" in result.output
    assert read_outputs() == {path.name: path.read_bytes() for path in (working_directory / "empty").iterdir()}


def test_stale_pdfs_are_removed(run_command, write_sheet, read_outputs, program):
    program("pdflatex")
    write_sheet(*RANDOM_PROBLEM)
    run_command(*BUILD_WEEK, "pdf", "--variants", 2)
    assert run_command(*BUILD_WEEK, "tex").exit_code == 0
    assert sorted(read_outputs()) == ["week-handout.tex", "week-solutions.tex"]


def test_other_formats_are_retained_until_sheet_changes(run_command, write_sheet, read_outputs, program):
    program("pdflatex")
    write_sheet(CONSTANT_PROBLEM)
    for output_format in ("pdf", "html", "tex", "tex"):
        run_command(*BUILD_WEEK, output_format)
    assert len(read_outputs()) == 6
    write_sheet(CONSTANT_PROBLEM.replace("Why", "How"))
    run_command(*BUILD_WEEK, "tex")
    assert sorted(read_outputs()) == ["week-handout.tex", "week-solutions.tex"]


def test_user_compiled_pdf_is_retained(run_command, write_sheet, working_directory, read_outputs):
    write_sheet(CONSTANT_PROBLEM)
    run_command(*BUILD_WEEK, "tex")
    (working_directory / "output/week-handout.pdf").write_text("%PDF")
    assert (run_command(*BUILD_WEEK, "tex").exit_code, read_outputs()["week-handout.pdf"]) == (0, b"%PDF")


@pytest.mark.parametrize("name", ["week-03-solutions.tex", "week-04-handout.pdf"])
def test_edited_or_foreign_stale_file_stops_the_build(run_command, write_sheet, working_directory, read_outputs, name):
    write_sheet(*RANDOM_PROBLEM)
    run_command(*BUILD_WEEK, "tex", "--variants", 4)
    with (working_directory / "output" / name).open("a") as file:
        file.write("% my note")
    previous_outputs = read_outputs()
    result = run_command(*BUILD_WEEK, "tex", "--variants", 2)
    assert (result.exit_code, name in result.stderr, read_outputs()) == (2, True, previous_outputs)


@pytest.mark.parametrize("is_tagged", [True, False])
@pytest.mark.parametrize("other_name", ["week-05", "week-2", "week-2024", "week-solutions"])
def test_output_of_similarly_named_sheet_is_retained(
    run_command, write_sheet, working_directory, read_outputs, other_name, is_tagged
):
    other_sheet = write_sheet(CONSTANT_PROBLEM, name=other_name)
    run_command("build", other_sheet, "--format", "tex")
    other_sheet.unlink()
    if not is_tagged:
        remove_version_tags(working_directory / "output")
    (working_directory / "output/week-notes.tex").write_text("mine")
    previous_outputs = read_outputs()
    write_sheet(*RANDOM_PROBLEM)
    assert [run_command(*BUILD_WEEK, "html", "--variants", count).exit_code for count in (4, 2)] == [0, 0]
    assert previous_outputs.items() <= read_outputs().items()


def test_sheet_cannot_replace_a_version_of_another(run_command, write_sheet, read_outputs):
    write_sheet(*RANDOM_PROBLEM)
    run_command(*BUILD_WEEK, "tex", "--variants", 2)
    previous_outputs = read_outputs()
    other_sheet = write_sheet(CONSTANT_PROBLEM, name="week-01")
    assert "is output of week.py" in run_command("build", other_sheet, "--format", "tex").stderr
    assert "would both write" in run_command("build", "--format", "tex", "--variants", 2).stderr
    assert read_outputs() == previous_outputs


def test_failure_during_removal_restores_every_file(run_command, write_sheet, read_outputs, monkeypatch):
    write_sheet(*RANDOM_PROBLEM)
    run_command(*BUILD_WEEK, "tex", "--variants", 4)
    previous_outputs, replace = read_outputs(), Path.replace

    def replace_unless_locked(path, target):
        if path.name == "week-04-handout.tex":
            raise PermissionError(errno.EACCES, "Permission denied")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", replace_unless_locked)
    assert run_command(*BUILD_WEEK, "tex", "--variants", 2, "--seed", 5).exit_code == 2
    assert read_outputs() == previous_outputs
