"""Classify headings and list items as problem boundaries."""

import re

from workings.notation.documents.macros import PROBLEM
from workings.notation.documents.records import BlockKind
from workings.notation.tokens import get_environment_name

LEVELS = frozendict({r"\chapter": 0, r"\section": 1, r"\subsection": 2, r"\subsubsection": 3, r"\paragraph": 4})

_FORMATTING = (
    r"(?:\\(?:noindent|textbf|textit|textsc|emph|underline|bf|bfseries|large|Large|item|\w+skip)\b|[\s{\[*_])*"
)
_PROBLEM = re.compile(
    rf"{_FORMATTING}(?:(?:Problem|Exercise|Question|Task)[ ~]*\\?#?\d+|Q\d+)(?:\.\d+)*"
    r"(?P<part>\.? ?\([a-z]\)|[a-z]\b)?(?!\d| [a-z])"
)
_PART = re.compile(
    r"(?i)part\b|step\b|solution|answer|proof|derivation|set-?up|given|data|\(?[a-z]\)|[a-z]\.|\(?[ivx]+\)"
)
_EXAMPLE = re.compile(rf"{_FORMATTING}(?:(?:Discrete |Continuous )?[Ee]xample(?! solution)[ \d]*[:.}}*]|\d+[.)][ }}*])")
_TITLE = re.compile(r"(?P<number>\d+\. +)?(?P<words>[A-Z][\w ,:’'-]{0,50}\w)")
# Numbered titles that name a step of a derivation, not a new problem.
_STEP = re.compile(
    r"(?i)^\w+ (?:the|a|an|both|for|with|it|this|each|to|in|out)\b"
    r"|find|comput|solv|deriv|differen|condition|substitut|simplif|expand|objective|likelihood|result|conclu|check"
)
_SENTENCE_WORDS = re.compile(
    r"\b(?:[Ww]e|[Ii]t|is|are|that|[Ss]o|Then|Thus|Hence|Therefore|Now|Let|By|Using|Since|Also|Next)\b"
)


class DocumentOutline:
    """The structural state of a document. List items inside a problem are its parts, not boundaries."""

    def __init__(self) -> None:
        self.list_depth = 0
        self.in_problem = False
        self.problem_number = ""

    def classify_heading(self, level: int, title: str) -> BlockKind | None:
        if _PROBLEM.match(title):
            return self._classify_problem(title)
        if _PART.match(title):
            return None
        self.in_problem &= level > 2
        return BlockKind.CERTAIN_BOUNDARY if level <= 1 else BlockKind.POSSIBLE_BOUNDARY

    def classify_line(self, line: str, is_latex: bool) -> BlockKind | None:
        if not is_latex and (heading := re.match(r"(#{1,6}) +(.*)", line)):
            return self.classify_heading(len(heading[1]) - 1, heading[2])
        if _PROBLEM.match(line):
            return self._classify_problem(line)
        example = _EXAMPLE.match(line)
        return BlockKind.POSSIBLE_BOUNDARY if example and not (self.in_problem and "xample" not in example[0]) else None

    def classify_title(self, line: str, is_isolated: bool) -> BlockKind | None:
        """Classify a `line` of plain words that precedes prose. A title is numbered or `is_isolated`."""
        title = _TITLE.fullmatch(line)
        if not title or _PROBLEM.match(line) or _PART.match(title["words"]) or _SENTENCE_WORDS.search(line):
            return None
        if title["number"] and not _STEP.search(title["words"]):
            return BlockKind.CERTAIN_BOUNDARY
        return BlockKind.POSSIBLE_BOUNDARY if is_isolated else None

    def classify_command(self, text: str) -> BlockKind | None:
        if text == PROBLEM:
            self.in_problem = True
            return BlockKind.CERTAIN_BOUNDARY
        if get_environment_name(text) == "enumerate":
            self.list_depth += 1 if text.startswith(r"\begin") else -1
        is_item = text == r"\item" and self.list_depth == 1 and not self.in_problem
        return (
            BlockKind.POSSIBLE_BOUNDARY
            if is_item or (text in (r"\begin{frame}", r"\begin{example}") and not self.in_problem)
            else None
        )

    def _classify_problem(self, title: str) -> BlockKind | None:
        """Classify the `title` of a problem. Problem 2(b) continues Problem 2(a), so it is not a boundary."""
        match = _PROBLEM.match(title)
        number = "".join(re.findall(r"\d+", match[0])) if match else ""
        is_continuation = bool(match and match["part"]) and number == self.problem_number
        self.in_problem, self.problem_number = True, number
        return None if is_continuation else BlockKind.CERTAIN_BOUNDARY
