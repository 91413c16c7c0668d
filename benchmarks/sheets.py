"""`workings build`, as a whole process: the first lecture, a sheet ten times as large, and a quiz's variants."""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import Job, Workload, make_process_workload

ROOT = Path(__file__).parents[1]
LECTURE = ROOT / "derivations" / "probability-and-regression.py"
QUIZ = ROOT / "docs" / "examples" / "quiz.py"
TENFOLD = f"""
import runpy
from workings import Sheet

sheet = Sheet("Ten lectures")
for _ in range(10):
    sheet.entries += runpy.run_path({str(LECTURE)!r})["sheet"].entries
"""


def generate_jobs() -> Iterator[Job]:
    with TemporaryDirectory() as directory:

        def make_build_workload(sheet: Path, formats: str = "tex", *options: object) -> Workload:
            return make_process_workload(
                sys.executable, "-m", "workings", "build", sheet, "--out", directory, "--format", formats, *options
            )

        tenfold = Path(directory, "tenfold.py")
        tenfold.write_text(TENFOLD, encoding="utf-8")
        sympy = make_process_workload(sys.executable, "-c", "import sympy")
        yield Job(
            "`build --format tex`, the first lecture", make_build_workload(LECTURE), "`import sympy`", sympy, 1 / 6
        )
        yield Job(
            "`build --format tex,html`, the first lecture",
            make_build_workload(LECTURE, "tex,html"),
            "`import sympy`",
            sympy,
        )
        yield Job(
            "`build --format tex`, that lecture ten times",
            make_build_workload(tenfold),
            "once",
            make_build_workload(LECTURE),
            1 / 12,
        )
        many, few = (make_build_workload(QUIZ, "tex", "--variants", count) for count in (30, 3))
        yield Job("`build --format tex`, 30 variants of a quiz", many, "3 variants", few, 1 / 12)
