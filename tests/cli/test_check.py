import csv
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from workings.cli import main

RIGHT = "$$(a + b)^2 = a^2 + 2ab + b^2$$\n"
WRONG = "\\begin{align}\n(a + b)^2 &= (a + b)(a + b) \\\\\n&= a^2 + b^2\n\\end{align}\n"
UNCHECKED = "$$1 + 1 = \\foo$$\n"


@pytest.fixture
def run_check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run_check(*arguments, files=(), **options):
        for name, content in dict(files).items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return CliRunner().invoke(main, ["check", *arguments], **options)

    return run_check


def read_csv_report():
    with Path("marks/marks.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("content", "expected_status"),
    [(RIGHT, 0), (WRONG, 1), (b"\xff\xfe$\x00", 2), (UNCHECKED, 3), ("$a := 1$", 3), ("", 3), (WRONG + UNCHECKED, 1)],
)
def test_exit_status(run_check, content, expected_status):
    assert run_check("a.tex", files={"a.tex": content}).exit_code == expected_status


@pytest.mark.parametrize(("path", "reason"), [("absent.tex", "no file or directory"), ("empty", "holds no file")])
def test_invalid_path_exits_with_status_2(run_check, path, reason):
    result = run_check(path, files={"empty/plot.png": ""})
    assert (result.exit_code, reason in result.stderr) == (2, True)


def test_terminal_report_has_location_and_verdict_counts(run_check):
    lines = run_check("a.tex", files={"a.tex": WRONG}).stdout.splitlines()
    assert lines[:2] == ["a.tex:3: wrong", "    &= a^2 + b^2"]
    assert lines[-1] == "1 proved, 0 tested, 0 given, 1 wrong, 0 carried, 0 unchecked"
    assert not Path("marks").exists()


def test_json_output(run_check):
    (file,) = json.loads(run_check("a.tex", "--json", files={"a.tex": WRONG}).stdout)["files"]
    assert file["path"] == "a.tex"
    assert [(step["line"], step["verdict"]) for step in file["steps"]] == [(2, "proved"), (3, "wrong")]
    assert file["steps"][1]["reason"]


@pytest.mark.parametrize("arguments", [["-"], []])
def test_standard_input(run_check, arguments):
    assert run_check(*arguments, input="\ufeff" + WRONG).exit_code == 1


def test_preamble_supplies_macros(run_check):
    files = {"work/a.tex": "$1 + 1 = \\two$", "course/macros.tex": "\\newcommand{\\two}{2}"}
    assert run_check("work/a.tex", files=files).exit_code == 3
    assert run_check("work/a.tex", "--preamble", "course/macros.tex").exit_code == 0


def test_invalid_file_does_not_affect_other_submissions(run_check):
    files = {
        "class/s1.tex": RIGHT,
        "class/s1.pdf": "%PDF",
        "class/s2/answers.md": WRONG,
        "class/s2/figure.pdf": "%PDF",
        "class/s3.tex": b"\x80\x81",
        "class/s4.docx": "PK",
        "class/s10.Rmd": "```{r}\n" + RIGHT,
        "class/macros.tex": "\\newcommand{\\sumin}{\\sum_{i=1}^n}",
        "class/.hidden.tex": WRONG,
    }
    assert run_check("class", files=files).exit_code == 1
    rows = [(Path(row["file"]).name, row["outcome"], row["first wrong line"]) for row in read_csv_report()]
    unusable = [(name, "unusable", "") for name in ("s3.tex", "s4.docx", "s10.Rmd")]
    assert rows == [("s1.tex", "right", ""), ("answers.md", "wrong", "3"), *unusable]
    assert "UTF-8" in read_csv_report()[2]["note"]


@pytest.mark.parametrize(
    ("name", "content", "outcome"),
    [
        ("ada.tex", r"\newcommand{\E}{E} \[ 1 + 1 = 3 \]", "wrong"),
        ("ada.tex", r"\usepackage{amsmath}\def\two{2} $1 + 1 = \two$", "right"),
        ("ada.tex", r"\newcommand{\E}{E}", "nothing to check"),
        ("ada-macros.tex", r"\newcommand{\E}{E} \[ 1 + 1 = 3 \]", "wrong"),
        ("adams-macrory.md", "I could not do it.", "nothing to check"),
        ("ada.latex", "% $1 = 2$\n" + RIGHT, "right"),
        ("ada.jpg", b"\xff\xd8", "unusable"),
        ("ada.rtf", r"{\rtf1 1 + 1 = 2}", "unusable"),
        ("ada.tar.gz", b"\x1f\x8b", "unusable"),
        ("ada", RIGHT, "unusable"),
        ("ada/scans/page1.HEIC", b"\x00", "unusable"),
        ("ada/README.md", WRONG, "wrong"),
    ],
)
def test_every_student_has_a_row(run_check, name, content, outcome):
    run_check("class", files={f"class/{name}": content, "class/bo.tex": RIGHT})
    assert [(Path(row["file"]), row["outcome"]) for row in read_csv_report()] == [
        (Path("class", name), outcome),
        (Path("class/bo.tex"), "right"),
    ]


def test_empty_student_directory_has_a_row(run_check):
    Path("class/ada").mkdir(parents=True)
    run_check("class", files={"class/bo/main.tex": RIGHT})
    assert [row["outcome"] for row in read_csv_report()] == ["unusable", "right"]


@pytest.mark.parametrize(
    "names",
    [
        ["monday/ada/work.tex", "monday/bo/photo.jpg", "tuesday/cy/work.pdf", "tuesday/di/work.md"],
        ["archive/ada.tex", "archive/bo.jpg", "archive/cy.md"],
        ["archive/week1/ada/work.tex", "archive/week1/bo/photo.jpg"],
        ["ada/README.md"],
    ],
)
def test_students_in_nested_directories_have_a_row(run_check, names):
    run_check("class", files={f"class/{name}": RIGHT for name in names})
    assert [Path(row["file"]) for row in read_csv_report()] == [Path("class", name) for name in names]


def test_support_files_have_no_row(run_check):
    files = {
        "class/ada.tex": "\\input{setup}\n\\includegraphics[width=3cm]{figures/plot}\n" + RIGHT,
        "class/bo.md": "![A sketch](sketch.png)\n\n" + RIGHT,
        "class/setup.tex": "\\newcommand{\\half}{\n  \\frac{1}{2}\n}",
        "class/README.md": WRONG,
    } | dict.fromkeys(["class/figures/plot.pdf", "class/sketch.png", "class/ada.synctex.gz", "class/course.sty"], "")
    assert run_check("class", files=files).exit_code == 0
    assert [Path(row["file"]).name for row in read_csv_report()] == ["ada.tex", "bo.md"]


def test_output_directory_is_excluded_from_submissions(run_check):
    assert [run_check(".", files={"a.tex": RIGHT}).exit_code for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("content", ["$1 = 1$", "$$x = x = (x)$$", "$E(X) = E(X)$ and $2 = 2.0$", "$0 < 1$"])
def test_tautology_is_nothing_to_check(run_check, content):
    assert run_check("class", files={"class/a.tex": content}).exit_code == 3
    assert read_csv_report()[0]["outcome"] == "nothing to check"


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege there")
def test_symlink_out_of_directory_is_not_followed(run_check):
    run_check("key.tex", files={"key.tex": WRONG, "class/a.tex": RIGHT})
    Path("class/b.tex").symlink_to(Path("key.tex").resolve())
    assert run_check("class").exit_code == 0


def test_timeout_makes_file_unusable(run_check):
    result = run_check("a.tex", "--time-limit", "0.001", files={"a.tex": RIGHT * 500})
    assert (result.exit_code, "--time-limit" in result.stderr) == (2, True)


def test_submission_text_is_escaped_in_every_report(run_check):
    markup_source = "$$1 = 2 \\text{<script>alert(1)</script> \x1b[2J}$$"
    result = run_check(
        "=1+1.tex", "b.tex", "--out", "marks", files={"=1+1.tex": markup_source, "b.tex": RIGHT}, color=True
    )
    assert read_csv_report()[0]["file"] == "'=1+1.tex"
    assert "<script" not in Path("marks/report.html").read_text(encoding="utf-8")
    assert "\x1b[2J" not in result.stdout


def test_html_report_escapes_file_names(run_check):
    run_check("class", files={"class/o'neil & co.tex": RIGHT})
    assert Path("marks/report.html").read_text(encoding="utf-8").count("o&#x27;neil &amp; co.tex") == 2


def test_edited_csv_report_is_not_overwritten(run_check):
    assert run_check("class", files={"class/a.tex": RIGHT}).exit_code == 0
    assert run_check("class", files={"class/b.tex": WRONG}).exit_code == 1
    edited = Path("marks/marks.csv").read_bytes() + b"late,0\n"
    result = run_check("class", files={"marks/marks.csv": edited})
    assert (result.exit_code, "edited" in result.stderr) == (2, True)
    assert Path("marks/marks.csv").read_bytes() == edited


def test_html_report_renders_in_browser(run_check, program, tmp_path):
    run_check("class", files={"class/a.tex": WRONG})
    options = "--headless --no-sandbox --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    options += " --disable-component-update --disable-sync --dump-dom"
    page = (tmp_path / "marks/report.html").as_uri()
    command = [program("chromium"), *options.split(), f"--user-data-dir={tmp_path / 'profile'}", page]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True).stdout
    assert re.search(r'<tr class="wrong"><td>3</td><td><div><math.*<msup>', dom)
    assert not re.search(r"https?:|src=", dom)
