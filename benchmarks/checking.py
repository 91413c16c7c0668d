"""The checker beside Math-Verify (`pip install math-verify`), and on a document and a class ten times as large.

The steps are those of ../shared/derivation-cases. Each run gets them with other letters, so that no cache helps.
"""

import re
import sys
from collections.abc import Iterator
from itertools import count, pairwise, permutations
from pathlib import Path
from tempfile import TemporaryDirectory

from math_verify import parse, verify
from timing import Job, Workload, make_process_workload

from workings import check
from workings.notation.documents import DocumentStatement, parse_document
from workings.notation.latex import format_latex
from workings.syntax import Chain

CASES = [path.read_text() for path in sorted((Path(__file__).parents[2] / "shared/derivation-cases").glob("*.tex"))]
LETTERS = list(permutations("GHKRW", 2))
_runs = count()


def make_submissions() -> list[str]:
    """The cases, with other letters than in the last run for X and Y."""
    first, second = LETTERS[next(_runs) % len(LETTERS)]
    letters = {"X": first, "Y": second, "x": first.lower(), "y": second.lower()}

    def replace_letters(word: re.Match[str]) -> str:
        return word[0].translate(str.maketrans(letters))

    return [re.sub(r"(?<![\\A-Za-z])[A-Za-z]{1,3}(?![A-Za-z])", replace_letters, case) for case in CASES]


def iterate_steps(document: str) -> Iterator[tuple[str, str]]:
    """The two sides of each step, in clean LaTeX with the macros expanded."""
    statements = (passage.formula for passage in parse_document(document) if isinstance(passage, DocumentStatement))
    for chain in (formula for formula in statements if isinstance(formula, Chain)):
        sides = [f"${format_latex(side)}$" for side in chain.sides]
        yield from pairwise(sides)


def make_document(copies: int) -> str:
    cases = (case for _ in range(copies) for case in make_submissions())
    return "\n".join(f"\\section{{Problem {number}}}\n{case}" for number, case in enumerate(cases))


def make_marking_workload(directory: Path, copies: int) -> Workload:
    directory.mkdir()
    for number, case in enumerate(case for _ in range(copies) for case in make_submissions()):
        (directory / f"student{number}.tex").write_text(case)
    # A class with a wrong step exits with 1.
    command = "import sys; from workings.cli import main; main(sys.argv[1:], standalone_mode=False)"
    return make_process_workload(
        sys.executable, "-c", command, "check", directory, "--out", directory.with_suffix(".marks")
    )


def generate_jobs() -> Iterator[Job]:
    batches = iter([[step for case in make_submissions() for step in iterate_steps(case)] for _ in range(8)])
    size = sum(len(list(iterate_steps(case))) for case in CASES)
    # Each side first loads its libraries.
    check(make_document(1))
    verify(parse("$x + x$"), parse("$2x$"))
    yield Job(
        f"Check {len(CASES)} distinct submissions ({size} steps)",
        lambda: [check(case) for case in make_submissions()],
        "Math-Verify",
        lambda: [verify(parse(left), parse(right)) for left, right in next(batches)],
        target=2,
    )
    yield Job(
        f"A document of {10 * len(CASES)} problems",
        lambda: check(make_document(10)),
        "a tenth of it",
        lambda: check(make_document(1)),
        target=1 / 12,
    )
    with TemporaryDirectory() as directory:
        large, small = (make_marking_workload(Path(directory, f"class{copies}"), copies) for copies in (10, 1))
        yield Job(f"`workings check` on a class of {10 * len(CASES)}", large, "a tenth of it", small, target=1 / 12)
