import errno
import os
import shutil
import subprocess
import sys
from itertools import takewhile
from pathlib import Path
from threading import Timer

import pytest

ORIGINAL_PROBLEM = 'sheet.problem("One", "Text.").part("Why?", "Because.")'
EDITED_PROBLEM = ORIGINAL_PROBLEM.replace("Text", "Other text")
BUILD_WITHOUT_PDF = ("build", "--format", "tex,html")


def test_build_writes_key_and_handout_for_each_sheet(run_command, write_sheet, read_outputs):
    write_sheet(ORIGINAL_PROBLEM)
    write_sheet("1 / 0", name="_draft")
    assert run_command(*BUILD_WITHOUT_PDF).exit_code == 0
    assert sorted(read_outputs()) == [
        "week-handout.html",
        "week-handout.tex",
        "week-solutions.html",
        "week-solutions.tex",
    ]


def test_output_is_independent_of_hash_seed(samples_directory, tmp_path):
    for seed in "12":
        command = [sys.executable, "-m", "workings", *BUILD_WITHOUT_PDF, samples_directory, "--out", tmp_path / seed]
        subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": seed}, check=True, capture_output=True)
    first, second = ({path.name: path.read_bytes() for path in (tmp_path / seed).iterdir()} for seed in "12")
    assert first == second


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("sheet.problem(", "SyntaxError"),
        ("sheet.problem(title)", "NameError: name 'title'"),
        ("raise SystemExit(0)", "SystemExit"),
        ('sheet.problem("A").part("B", points=-1)', "points= takes a finite number"),
        (r'sheet.problem("A", r"$\input{secret}$")', r"\input"),
        ("sheet.remark(Answer(1, lambda: [1 / 0]))", "ZeroDivisionError"),
    ],
)
def test_sheet_error_reports_line_and_preserves_output(run_command, write_sheet, read_outputs, line, cause):
    write_sheet(ORIGINAL_PROBLEM, name="early")
    run_command(*BUILD_WITHOUT_PDF)
    previous_outputs = read_outputs()
    write_sheet(EDITED_PROBLEM, name="early")
    write_sheet(line)
    result = run_command(*BUILD_WITHOUT_PDF)
    assert result.exit_code == 2
    assert "week.py, line 3: " in result.stderr
    assert cause in result.stderr
    assert read_outputs() == previous_outputs


@pytest.mark.parametrize(
    ("arguments", "message"),
    [([], "no sheet files"), (["absent.py"], "does not exist"), (["--format", "doc"], "'doc' is not one of")],
)
def test_invalid_arguments_exit_with_status_2(run_command, arguments, message):
    result = run_command("build", *arguments)
    assert result.exit_code == 2
    assert message in result.stderr


def test_file_with_two_sheets_is_rejected(run_command, write_sheet):
    write_sheet('other = Sheet("Other")')
    assert "defines 2 sheets" in run_command(*BUILD_WITHOUT_PDF).stderr


def test_duplicate_sheet_names_are_rejected(run_command, write_sheet):
    shutil.copy(write_sheet(ORIGINAL_PROBLEM), "week.py")
    assert "the same output" in run_command(*BUILD_WITHOUT_PDF, "derivations", "week.py").stderr


def test_sibling_files_are_reloaded_on_each_build(run_command, write_sheet, working_directory, read_outputs):
    write_sheet("from _course import NAME", 'sheet.remark(NAME, open("note.txt").read())')
    (working_directory / "derivations/note.txt").write_text("Beside")
    for name in ("Alpha", "Epsilon"):
        (working_directory / "derivations/_course.py").write_text(f"NAME = {name!r}")
        run_command(*BUILD_WITHOUT_PDF)
        assert f"{name}\n\nBeside".encode() in read_outputs()["week-handout.tex"]


@pytest.mark.parametrize(
    "edit_content", [lambda content: b"My own notes", lambda content: content + b"% and a note of mine\n"]
)
def test_edited_or_foreign_file_is_not_overwritten(
    run_command, write_sheet, working_directory, read_outputs, edit_content
):
    write_sheet(ORIGINAL_PROBLEM)
    run_command(*BUILD_WITHOUT_PDF)
    key = working_directory / "output/week-solutions.tex"
    key.write_bytes(edit_content(key.read_bytes()))
    previous_outputs = read_outputs()
    write_sheet(EDITED_PROBLEM)
    result = run_command(*BUILD_WITHOUT_PDF)
    assert result.exit_code == 2
    assert "week-solutions.tex cannot be overwritten" in result.stderr
    assert read_outputs() == previous_outputs


def test_generated_files_are_recognized_after_crlf_conversion(
    run_command, write_sheet, working_directory, read_outputs
):
    write_sheet(ORIGINAL_PROBLEM)
    run_command(*BUILD_WITHOUT_PDF, "--out", "elsewhere")
    (working_directory / "output").mkdir()
    for path in (working_directory / "elsewhere").glob("*.tex"):
        (working_directory / "output" / path.name).write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    write_sheet(EDITED_PROBLEM)
    assert run_command(*BUILD_WITHOUT_PDF).exit_code == 0
    assert b"Other text" in read_outputs()["week-solutions.tex"]


@pytest.mark.parametrize(
    ("method", "failure"),
    [
        ("write_bytes", OSError(errno.ENOSPC, "No space left on device")),
        ("write_bytes", KeyboardInterrupt()),
        ("replace", PermissionError(errno.EACCES, "Permission denied")),
    ],
)
def test_write_failure_preserves_output(run_command, write_sheet, read_outputs, monkeypatch, method, failure):
    write_sheet(ORIGINAL_PROBLEM)
    run_command(*BUILD_WITHOUT_PDF)
    previous_outputs, original_method, calls = read_outputs(), getattr(Path, method), []

    def fail_on_fourth_call(*arguments):
        calls.append(arguments)
        if len(calls) == 4:
            raise failure
        return original_method(*arguments)

    write_sheet(EDITED_PROBLEM)
    monkeypatch.setattr(Path, method, fail_on_fourth_call)
    assert run_command(*BUILD_WITHOUT_PDF).exit_code != 0
    assert read_outputs() == previous_outputs


def test_missing_engine_prints_installation_instructions(run_command, write_sheet, read_outputs, monkeypatch):
    write_sheet(ORIGINAL_PROBLEM)
    monkeypatch.setenv("PATH", "")
    result = run_command("build")
    assert (result.exit_code, len(read_outputs())) == (0, 4)
    assert "TeX Live" in result.output
    assert run_command("build", "--format", "pdf").exit_code == 2


def test_pdf_is_recompiled_only_when_source_changes(run_command, write_sheet, read_outputs, program, monkeypatch):
    program("pdflatex")
    write_sheet(ORIGINAL_PROBLEM)
    run_command("build")
    commands, run_process = [], subprocess.run
    monkeypatch.setattr(
        subprocess, "run", lambda command, **options: commands.append(command) or run_process(command, **options)
    )
    write_sheet(ORIGINAL_PROBLEM.replace("Because", "Since"))
    assert run_command("build").exit_code == 0
    assert ["-no-shell-escape" in command for command in commands] == [True]
    pdf_text = run_process([program("pdftotext"), "output/week-solutions.pdf", "-"], capture_output=True, text=True)
    assert ("Since" in pdf_text.stdout, pdf_text.stderr) == (True, "")


def test_tex_error_is_quoted_and_no_file_is_written(run_command, write_sheet, read_outputs, program):
    program("pdflatex")
    write_sheet('sheet.remark("$x^2^3$")')
    result = run_command("build")
    assert (result.exit_code, read_outputs()) == (2, {})
    assert "Double superscript" in result.stderr


def test_watch_rebuilds_on_save_and_continues_after_error(write_sheet, read_outputs):
    write_sheet(ORIGINAL_PROBLEM)
    command = [sys.executable, "-m", "workings", *BUILD_WITHOUT_PDF, "--watch"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as watcher:

        def read_build_report():
            lines = "".join(takewhile(lambda line: not line.startswith("Watching"), watcher.stdout))
            assert lines
            return lines

        (kill_timer := Timer(120, watcher.kill)).start()
        try:
            assert "Wrote" in read_build_report()
            write_sheet("1 / 0")
            assert "line 3" in read_build_report()
            write_sheet(EDITED_PROBLEM)
            while b"Other text" not in read_outputs()["week-handout.tex"]:
                read_build_report()
        finally:
            kill_timer.cancel()
            watcher.terminate()


def test_new_writes_valid_sheet_and_does_not_overwrite(run_command, working_directory, read_outputs):
    assert run_command("new", "week_1").exit_code == 0
    assert run_command(*BUILD_WITHOUT_PDF).exit_code == 0
    assert b"Week 1" in read_outputs()["week_1-solutions.tex"]
    (working_directory / "derivations/week_1.py").write_text("mine")
    assert run_command("new", "week_1").exit_code == 2
    assert (working_directory / "derivations/week_1.py").read_text() == "mine"
