import subprocess
from base64 import b64decode

import nbclient
import nbformat
import pytest

from workings import check

CELLS = {
    "fit": "from workings import *\nols(y=[52, 53, 55, 56], x=[1, 2, 3, 4])",
    "moment": "Var(Discrete({-2: 0.25, 0: 0.5, 4: 0.25}))",
    "figure": "plot(Binomial(4, 0.5))",
    "wide matrix": "ols(y=[k * k % 7 for k in range(11)], x=[[k % 3, k % 2] for k in range(11)])",
    "markup": """ols("y ~ `<b>*$x`", {"y": [1, 3, 2], "<b>*$x": [1, 2, 3]})""",
}


@pytest.fixture(scope="module")
def outputs():
    cells = list(map(nbformat.v4.new_code_cell, CELLS.values()))
    nbclient.execute(nbformat.v4.new_notebook(cells=cells), timeout=120)
    return {name: [output.data for output in cell.outputs] for name, cell in zip(CELLS, cells, strict=True)}


def test_outputs_use_only_types_that_an_untrusted_notebook_keeps(outputs):
    mime_types = {mime_type for cell in outputs.values() for data in cell for mime_type in data}
    assert mime_types == {"text/markdown", "text/latex", "text/plain", "image/png"}


def test_fit_shows_its_table_working_and_figure(outputs):
    working, figure = outputs["fit"]
    assert r"\frac{7}{5} = 1.4" in working["text/markdown"]
    assert "p-value" in working["text/markdown"]
    assert b64decode(figure["image/png"]).startswith(b"\x89PNG")


def test_figure_alone_is_an_image(outputs):
    (data,) = outputs["figure"]
    assert b64decode(data["image/png"]).startswith(b"\x89PNG")


def test_markdown_output_passes_the_checker(outputs):
    (data,) = outputs["moment"]
    assert data["text/plain"] == "19/4 = 4.75"
    assert check(data["text/markdown"]).status == 0


def test_column_name_is_escaped(outputs):
    assert "<b>" not in outputs["markup"][0]["text/markdown"]


def test_latex_compiles_with_amsmath_alone(outputs, program, tmp_path):
    body = "\n".join(data.get("text/latex", "") for cell in outputs.values() for data in cell)
    source = rf"\documentclass{{article}}\usepackage{{amsmath,amssymb}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "notebook.tex").write_text(source, encoding="utf-8")
    command = [program("pdflatex"), "-interaction=nonstopmode", "notebook.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, check=False).returncode == 0
