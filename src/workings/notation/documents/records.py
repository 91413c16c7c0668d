"""The records of a parsed document: its passages, and the intermediate blocks that they are built from."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal, NamedTuple

from workings.notation.source import SourceText
from workings.notation.tokens import TexToken
from workings.syntax import Link, Node

type Connective = Literal["", "implies", "iff", "because"]


@dataclass(frozen=True)
class DocumentStatement:
    """A display, one row of a display, an inline formula with a relation, or a table.

    A chain that spans rows and displays is one statement. A ⇒ B is two, and B has the `connective`.
    """

    formula: Node
    line: int
    source: SourceText
    displayed: bool = True
    # The prose before the formula, and the rest of its sentence. Inline formulas appear as $...$.
    before: str = ""
    after: str = ""
    # The text beside the first row. Each link has the text of its own row as its `reason`.
    remark: str = ""
    connective: Connective = ""
    # Alternative readings, with the same links: `1/2 x` is (1/2)x, but may be 1/(2x).
    alternatives: tuple[Node, ...] = ()

    def get_link_line(self, link: Link) -> int:
        """Return the line number of the relation sign of `link`."""
        return self.line if link.position is None else self.source.find_line_number(link.position)


@dataclass(frozen=True)
class UnparsedFormula:
    """A formula that makes a claim but failed to parse."""

    reason: str
    line: int
    source: SourceText


@dataclass(frozen=True)
class DocumentSentence:
    """A sentence of prose. It precedes the statements that it contains.

    `parts` alternates text and inline formulas: ("Let ", X, " and ", Y, " be independent.").
    """

    parts: tuple[str | Node, ...]
    line: int


@dataclass(frozen=True)
class ProblemBoundary:
    """The start of a problem or section. `certain` is False for a list item, a subsection or a slide."""

    title: str
    line: int
    certain: bool


type Passage = DocumentStatement | UnparsedFormula | DocumentSentence | ProblemBoundary


class BlockKind(Enum):
    WORDS = auto()
    INLINE = auto()
    DISPLAY = auto()
    BREAK = auto()
    # A boundary that certainly starts a new problem, and one that may.
    CERTAIN_BOUNDARY = auto()
    POSSIBLE_BOUNDARY = auto()
    ERROR = auto()


class DocumentBlock(NamedTuple):
    """A unit of a document. `text` is the prose, the title of a boundary, or the reason of an error."""

    kind: BlockKind
    position: int
    text: str = ""
    tokens: tuple[TexToken, ...] = ()
