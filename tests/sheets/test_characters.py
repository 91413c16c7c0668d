import subprocess

import pytest

from workings.notation.escaping import escape_text


@pytest.fixture
def read_pdf(program):
    command = [program("pdftotext"), "output/week-solutions.pdf", "-"]
    return lambda: "".join(subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout.split())


@pytest.mark.parametrize("options", [(), ("--engine", "lualatex", "--template", "beamer")])
def test_unicode_engine_typesets_text_titles_tables_and_formulas(run_command, write_sheet, program, read_pdf, options):
    program("xelatex")
    write_sheet('sheet.problem("Цена", "Pay ₹5 to Hương, $x_ж$ or 1⅓.", {"город": ["Київ"]}, solution="Ответ")')
    assert run_command("build", "--format", "pdf", *options).exit_code == 0
    pdf_text = read_pdf()
    assert [word for word in ("Цена", "₹5", "Hương", "ж", "1⅓", "город", "Київ", "Ответ") if word not in pdf_text] == []


def test_pdflatex_typesets_european_letters_and_indicator(run_command, write_sheet, program, read_pdf):
    program("pdflatex")
    write_sheet(r'sheet.remark(r"«Þór» „Đ‚ ‹Ŋŋ› ðÐþđ ĄąĘęĮįŲųȘșȚț $\mathbb{1}_A$")')
    assert run_command("build", "--format", "pdf", "--engine", "pdflatex").exit_code == 0
    pdf_text = read_pdf()
    assert ("«Þór»" in pdf_text, "1A" in pdf_text) == (True, True)


@pytest.mark.parametrize(
    ("text", "options", "code_point"),
    [
        ("₹5", ("--engine", "pdflatex"), "U+20B9"),
        (r"$\\mathcal{l}$", ("--engine", "pdflatex"), "U+1D4C1"),
        (r"\U00013000", (), "U+13000"),
        ("שלום", ("--format", "tex"), "U+05E9"),
    ],
)
def test_unsupported_character_error_reports_code_point_and_line(
    run_command, write_sheet, read_outputs, program, text, options, code_point
):
    program("xelatex")
    write_sheet('sheet.remark("Plain.")', f'sheet.remark("{text}")')
    result = run_command("build", *options)
    assert (result.exit_code, read_outputs()) == (2, {})
    assert "week.py, line 4: " in result.stderr
    assert code_point in result.stderr


def test_html_keeps_every_character(run_command, write_sheet, read_outputs):
    write_sheet('sheet.remark("שלום", {"m² ₹": ["中", "Hương"]})')
    assert run_command("build", "--format", "html").exit_code == 0
    page = read_outputs()["week-handout.html"].decode()
    assert [word for word in ("שלום", "m²", "₹", "中", "ươ") if word not in page] == []


@pytest.mark.parametrize("text", ["й", "ά", "ư", "ą", "Đ", "1⅓", "0.3\u0305", "≢", "𝟙"])
def test_character_is_not_replaced_by_homoglyph(text):
    assert escape_text(text) == text
