"""The content of a sheet's key and handout. Subclasses of `SheetDocument` supply the markup."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from decimal import Decimal
from string import ascii_lowercase
from typing import NamedTuple

from workings.answer import Prose, Step
from workings.answer.page import PageLayout
from workings.answer.steps import LatexSource
from workings.sheets.sheet import Sheet, SheetProblem, SheetRemark
from workings.sheets.tasks import Task

# The default answer space, for a task without `space`, is linear in its points.
_BASE_SPACE_CM = Decimal(3)
_SPACE_PER_POINT_CM = Decimal("0.7")
MAX_ANSWER_SPACE_CM = Decimal(18)


class TaskResponse(NamedTuple):
    """The content that follows a question: its `solution` in a key, or the height of the answer space in a handout."""

    solution: Sequence[Step] = ()
    space_cm: Decimal = Decimal(0)


class SheetDocument(ABC):
    """The key of `sheet` if `has_solutions`, or else its handout, whose content never depends on a solution."""

    width: float
    height: float = 42.0

    def __init__(self, sheet: Sheet, has_solutions: bool, version: int | None = None) -> None:
        for entry in sheet.entries:
            if isinstance(entry, SheetProblem):
                entry.validate_arguments()
        self.sheet, self.has_solutions = sheet, has_solutions
        self.page = PageLayout(sheet.style, self.width, self.height)
        total_points = sheet.points and f"{format_points(sheet.points)} in all"
        details = [sheet.subtitle, version and f"Version {version}", has_solutions and "Solutions", total_points]
        self.header_details = [detail for detail in details if isinstance(detail, str) and detail]

    @abstractmethod
    def render_source(self) -> str: ...

    def enumerate_entries(self) -> Iterator[tuple[int, str | SheetProblem]]:
        """Yield each entry of the sheet with its problem number, which is 0 for a section title or a remark."""
        number = 0
        for entry in self.sheet.entries:
            is_numbered = not isinstance(entry, str | SheetRemark)
            number += is_numbered
            yield number if is_numbered else 0, entry

    def get_remark_steps(self, remark: SheetProblem) -> list[Step]:
        return remark.opening.question + remark.opening.solution * self.has_solutions

    def get_response(self, task: Task) -> TaskResponse:
        if self.has_solutions:
            return TaskResponse(solution=task.solution)
        space_cm = _BASE_SPACE_CM + _SPACE_PER_POINT_CM * task.points if task.space is None else task.space
        return TaskResponse(space_cm=min(space_cm, MAX_ANSWER_SPACE_CM))

    def get_opening_response(self, problem: SheetProblem) -> TaskResponse:
        """Return the response to the statement of `problem`, which is empty if it only introduces parts."""
        return self.get_response(problem.opening) if problem.opening.solution or not problem.parts else TaskResponse()


def format_heading(number: int, problem: SheetProblem) -> str:
    return Prose(t"Problem {str(number)}. {problem.title}") if problem.title else f"Problem {number}"


def format_points(points: Decimal) -> str:
    return f"{points.normalize():f} point{'s' * (points != 1)}"


def enumerate_parts(parts: Sequence[Task]) -> Iterator[tuple[str, Task]]:
    return zip(ascii_lowercase, parts, strict=False)


def insert_points(part: Task) -> list[Step]:
    """Return the question of `part`, with its points after the first paragraph, or before an opening formula."""
    first_step, *other_steps = part.question or [Step("")]
    if not part.points:
        return part.question
    if isinstance(first_step.statement, str) and not isinstance(first_step.statement, LatexSource):
        return [Step(Prose(t"{first_step.statement} ({format_points(part.points)})")), *other_steps]
    return [Step(f"({format_points(part.points)})"), first_step, *other_steps]
