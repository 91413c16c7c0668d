import json
import re
import runpy
import subprocess

import pytest

from workings.answer.latex import render_latex
from workings.answer.page import PageLayout
from workings.notation.escaping import escape_text

BROWSER_OPTIONS = [
    "--headless", "--no-sandbox", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND",
]  # fmt: skip
INSPECTION_SCRIPT = """<script>
const all = selector => [...document.querySelectorAll(selector)];
addEventListener("load", () => document.title = JSON.stringify({
  heading: all("h1")[0].textContent,
  scripts: all("script").length,
  fetched: performance.getEntriesByType("resource").length + all("[src], [href]:not([href^='data:'])").length,
  untypeset: all("code").length,
  stacked: all("mfrac").every(f => f.children[0].getBoundingClientRect().y < f.children[1].getBoundingClientRect().y),
  figures: all("svg").filter(figure => figure.getBoundingClientRect().height > 100).length,
  overflowing: all(".display").filter(display => display.scrollWidth > 1.1 * display.clientWidth).length,
}));
</script>"""


def find_tex_problems(engine, source):
    """Compile `source` with `engine`, and return the errors, overfull boxes and missing characters in its log."""
    command = [engine, "-interaction=nonstopmode", "-no-shell-escape", source.name]
    subprocess.run(command, cwd=source.parent, capture_output=True, timeout=300)
    assert source.with_suffix(".pdf").exists()
    return re.findall(r"^(?:!|Overfull|Missing character).*", source.with_suffix(".log").read_text("latin-1"), re.M)


def write_host_document(path, body):
    path.write_text(
        rf"\documentclass{{article}}\usepackage{{amsmath, amssymb, pgfplots}}\begin{{document}}{body}\end{{document}}"
    )
    return path


@pytest.mark.parametrize(
    ("template", "engine", "kind"),
    [
        ("article", "pdflatex", "solutions"),
        ("article", "xelatex", "solutions"),
        ("article", "lualatex", "solutions"),
        ("article", "pdflatex", "handout"),
        ("exam", "pdflatex", "solutions"),
        ("exam", "pdflatex", "handout"),
        ("beamer", "pdflatex", "solutions"),
        ("beamer", "pdflatex", "handout"),
    ],
)
def test_every_template_compiles_within_its_margins(
    run_command, working_directory, samples_directory, program, template, engine, kind
):
    run_command("build", samples_directory / "awkward.py", "--format", "tex", "--template", template)
    assert find_tex_problems(program(engine), working_directory / f"output/awkward-{kind}.tex") == []


def test_fragment_compiles_in_plain_article(run_command, working_directory, samples_directory, program):
    run_command("build", samples_directory / "awkward.py", "--format", "tex", "--template", "fragment")
    host = write_host_document(
        working_directory / "host.tex", r"\input{output/awkward-solutions}\input{output/awkward-handout}"
    )
    assert find_tex_problems(program("pdflatex"), host) == []


def test_working_and_ascii_escapes_compile_in_plain_article(working_directory, samples_directory, program):
    problems = runpy.run_path(str(samples_directory / "awkward.py"))["sheet"].problems
    steps = [step for problem in problems for task in problem.tasks for step in task.solution]
    spellings = (escape_text(chr(code)) for code in [*range(0x500), *range(0x1D00, 0x2300), 0xFB01, 0x1D53C])
    characters = "\n\n".join(filter(str.isascii, spellings))
    host = write_host_document(working_directory / "host.tex", f"{render_latex(steps, PageLayout())}\n\n{characters}")
    assert find_tex_problems(program("pdflatex"), host) == []


def test_html_renders_in_browser_without_network(run_command, working_directory, samples_directory, program):
    run_command("build", samples_directory / "awkward.py", "--format", "html")
    page = working_directory / "page.html"
    page.write_bytes((working_directory / "output/awkward-solutions.html").read_bytes() + INSPECTION_SCRIPT.encode())
    command = [
        program("chromium"),
        *BROWSER_OPTIONS,
        f"--user-data-dir={working_directory / 'profile'}",
        "--dump-dom",
        page.as_uri(),
    ]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120).stdout
    assert json.loads(re.search("<title>(.*?)</title>", dom)[1]) == {
        "heading": "Fees &amp; taxes: 100% of #1_a &lt;script&gt;",
        "scripts": 1,
        "fetched": 0,
        "untypeset": 0,
        "stacked": True,
        "figures": 6,
        "overflowing": 0,
    }
