"""A problem sheet: sections, remarks, and problems with their parts."""

from decimal import Decimal
from typing import Any, Literal, get_args, get_type_hints

from workings.errors import LimitError, WorkingsError
from workings.limits import MAX_PROBLEM_PART_COUNT
from workings.notation.style import Style
lazy from workings.sheets.ambiguity import CallKind, validate_arguments
lazy from workings.sheets.arguments import TaskArguments
lazy from workings.sheets.tasks import Task, TaskWriter
lazy from workings.sheets.text_parser import parse_title

type TemplateName = Literal["article", "exam", "beamer", "fragment"]
type PaperSize = Literal["letter", "a4"]

TEMPLATE_NAMES = get_args(TemplateName.__value__)


class SheetProblem:
    """A statement and its parts, as returned by `Sheet.problem`."""

    def __init__(self, title: str, arguments: TaskArguments, points: float = 0, space: float | None = None) -> None:
        self.title = parse_title(title)
        self.opening = Task(arguments, points, space)
        self.parts: list[Task] = []
        self._write_opening(has_parts=False)

    def part(
        self,
        question: str,
        *items: object,
        solution: object = None,
        given: object = (),
        points: float = 0,
        space: float | None = None,
    ) -> SheetProblem:
        """Add a part. The handout has `question` and `given`, and only the key has `solution`.

        Without `solution`, the `items` after the question are the solution. `space` is the answer space in centimetres.
        """
        if not isinstance(question, str):
            raise WorkingsError('question must be a string, as in .part("Find $E(X)$.", solution=E(X)).')
        if len(self.parts) == MAX_PROBLEM_PART_COUNT:
            raise LimitError(
                f"A problem has at most {MAX_PROBLEM_PART_COUNT} parts, (a) to (z). Start another problem."
            )
        part = Task(TaskArguments([question, *items], given, solution), points, space)
        if part.points and self.opening.points:
            raise WorkingsError("Pass points= either to the problem or to its parts, whose points are summed.")
        if not self.parts and self.opening.solution:
            self._write_opening(has_parts=True)
        self._writer.write_task(part, *part.arguments.split_part())
        self.parts.append(part)
        return self

    def validate_arguments(self) -> None:
        """Raise if a call is ambiguous. That depends on whether there are parts, so the problem must be complete."""
        validate_arguments(self.opening.arguments, self._get_call_kind(), self.title)
        for part in self.parts:
            validate_arguments(part.arguments, CallKind.PART)

    def _get_call_kind(self) -> CallKind:
        return CallKind.PROBLEM_WITH_PARTS if self.parts else CallKind.PROBLEM

    def _write_opening(self, has_parts: bool) -> None:
        self._writer = TaskWriter()
        self._writer.write_task(self.opening, *self.opening.arguments.split_statement(has_parts))

    @property
    def tasks(self) -> list[Task]:
        return [self.opening, *self.parts]

    @property
    def points(self) -> Decimal:
        return sum((task.points for task in self.tasks), Decimal(0))


class SheetRemark(SheetProblem):
    """Unnumbered content between problems."""

    def _get_call_kind(self) -> CallKind:
        return CallKind.REMARK


class Sheet:
    """A problem set, from which `workings build` generates the handout and the key.

    `notation` takes the keywords `transpose`, `expectation`, `numbers` and `digits`.
    """

    def __init__(
        self,
        title: str,
        subtitle: str = "",
        *,
        template: TemplateName = "article",
        paper: PaperSize = "letter",
        **notation: Any,
    ) -> None:
        self.title, self.subtitle = parse_title(title), parse_title(subtitle)
        self.template = _validate_choice("template", template, TEMPLATE_NAMES)
        self.paper = _validate_choice("paper", paper, get_args(PaperSize.__value__))
        self.style = _parse_style(notation)
        self.entries: list[str | SheetProblem] = []

    def section(self, title: str) -> None:
        """Start a section."""
        self.entries.append(parse_title(title))

    def remark(self, *items: object, solution: object = None, given: object = (), title: str = "") -> None:
        """Add text, tables or figures outside any problem. `solution` and `given` are those of `problem`."""
        self.entries.append(SheetRemark(title, TaskArguments(items, given, solution)))

    def problem(
        self,
        title: str,
        *statement: object,
        solution: object = None,
        given: object = (),
        points: float = 0,
        space: float | None = None,
    ) -> SheetProblem:
        """Add a problem. The handout has `statement` and `given`, and only the key has `solution`.

        Only `given` may put a result on the handout. Without `solution` or parts, the solution is every item from the
        first answer on, if that is unambiguous. `space` is the answer space in centimetres.
        """
        problem = SheetProblem(title, TaskArguments(statement, given, solution), points, space)
        self.entries.append(problem)
        return problem

    @property
    def problems(self) -> list[SheetProblem]:
        return [
            entry for entry in self.entries if isinstance(entry, SheetProblem) and not isinstance(entry, SheetRemark)
        ]

    @property
    def points(self) -> Decimal:
        return sum((problem.points for problem in self.problems), Decimal(0))


def _validate_choice[T](parameter_name: str, value: T, choices: tuple[str, ...]) -> T:
    if value not in choices:
        raise WorkingsError(f"{parameter_name}= takes one of {', '.join(map(repr, choices))}, not {value!r}.")
    return value


def _parse_style(notation: dict[str, Any]) -> Style:
    options = get_type_hints(Style)
    for name, value in notation.items():
        if name not in options:
            raise WorkingsError(f"A sheet has no option {name}=. Its notation is set by {', '.join(options)}.")
        if name != "digits":
            _validate_choice(name, value, get_args(options[name]))
        elif not isinstance(value, int) or not 1 <= value <= 20:
            raise WorkingsError(f"digits= takes an integer from 1 to 20, not {value!r}.")
    return Style(**notation)
