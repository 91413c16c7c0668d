"""The interface that grammar rules use: a cursor over items, and callbacks into the expression grammar."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Container
from dataclasses import dataclass, field

from workings.notation.reader.ambiguity import AmbiguousNode
from workings.notation.reader.items import END, NotationItem, NotationItemKind
from workings.notation.source import ReadingError
from workings.syntax import Node


@dataclass
class ParseContext:
    """The state that all parsers of one clause share."""

    # Letters that the document defines as matrices. An E, P or V among them is not an operator.
    matrices: Container[str] = ()
    is_ambiguous: bool = False
    # Set by a multiplication by 100, after which 25% may mean 25.
    is_scaled_to_percent: bool = False
    # Statements that the notation implies, such as the shape in the subscript of a matrix.
    declarations: list[Node] = field(default_factory=list)


class Parser(ABC):
    """A cursor over `items`. `owner` is their parent item, where an error about missing items points."""

    def __init__(self, items: list[NotationItem], owner: NotationItem, context: ParseContext, depth: int = 0) -> None:
        self.items = items
        self.owner = owner
        self.context = context
        self.depth = depth
        self.index = 0

    @abstractmethod
    def parse_items(self, items: list[NotationItem], owner: NotationItem) -> Node:
        """Parse all of `items` as one expression, without moving this cursor."""

    @abstractmethod
    def parse_term(self, is_end: Callable[[Parser], bool] = lambda parser: False) -> Node:
        """Parse leading signs, then factors up to the next plus or minus or until `is_end` returns True."""

    @abstractmethod
    def parse_factor(self) -> Node:
        """Parse an operand with its scripts."""

    def peek_item(self, offset: int = 0) -> NotationItem:
        return self.items[self.index + offset] if self.index + offset < len(self.items) else END

    def take_item(self) -> NotationItem:
        self.index += 1
        return self.items[self.index - 1]

    def take_scripts(self) -> tuple[NotationItem | None, NotationItem | None]:
        """Consume the next subscript and superscript, typed in either order, and return them in that order."""
        scripts: dict[str, NotationItem] = {}
        while self.peek_item().kind is NotationItemKind.SCRIPT and self.peek_item().text not in scripts:
            script = self.take_item()
            scripts[script.text] = script
        return scripts.get("_"), scripts.get("^")

    def peek_after_scripts(self) -> NotationItem:
        """Return the next item after at most two scripts."""
        return next(
            (item for item in map(self.peek_item, (0, 1)) if item.kind is not NotationItemKind.SCRIPT),
            self.peek_item(2),
        )

    @staticmethod
    def make_error(reason: str, item: NotationItem) -> ReadingError:
        return ReadingError(reason, item.position)

    def make_ambiguous(self, preferred: Node, alternative: Node) -> Node:
        self.context.is_ambiguous = True
        return AmbiguousNode(preferred, alternative)
