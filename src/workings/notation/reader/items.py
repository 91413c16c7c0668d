"""The lexer's output: items with one canonical text for each piece of notation."""

from collections.abc import Container
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto

from workings.limits import MAX_FORMULA_NESTING_DEPTH
from workings.notation.source import ReadingError

# The `note` of an operator that is typed as a word without a backslash.
PLAIN_WORD = "spelled"


class NotationItemKind(Enum):
    NAME = auto()
    NUMBER = auto()
    TEXT = auto()
    GROUP = auto()
    COMMAND = auto()
    SCRIPT = auto()
    SIGN = auto()
    RELATION = auto()


class Spacing(IntEnum):
    NONE = 0
    THIN = 1
    WIDE = 2


@dataclass(slots=True)
class NotationItem:
    """A name, number or sign, or a group, command or script with child items in `arguments`.

    `note` is the label of a relation sign, or the column specification of an array.
    """

    kind: NotationItemKind
    text: str
    position: int
    arguments: tuple[list[NotationItem], ...] = ()
    font: str = ""
    space: Spacing = Spacing.NONE
    note: str = ""
    # Equals `text`, but is empty for a NAME or TEXT item, whose text may coincide with a sign's.
    sign: str = field(init=False)

    def __post_init__(self) -> None:
        self.sign = "" if self.kind is NotationItemKind.NAME or self.kind is NotationItemKind.TEXT else self.text

    def set_text(self, text: str) -> None:
        self.text = text
        self.__post_init__()

    @property
    def children(self) -> list[NotationItem]:
        return self.arguments[0] if self.arguments else []

    @property
    def is_bracket(self) -> bool:
        """Whether this is a group that can hold the arguments of a function."""
        return self.kind is NotationItemKind.GROUP and self.text in ("()", "[]", "{}", "")

    @property
    def starts_operand(self) -> bool:
        return self.kind not in (NotationItemKind.SIGN, NotationItemKind.RELATION, NotationItemKind.SCRIPT)

    @property
    def ends_operand(self) -> bool:
        return self.kind not in (NotationItemKind.SIGN, NotationItemKind.RELATION) or self.text in ("'", "!", "%")


END = NotationItem(NotationItemKind.SIGN, "", 0)


def split_items(items: list[NotationItem], signs: Container[str]) -> list[list[NotationItem]]:
    groups: list[list[NotationItem]] = [[]]
    for item in items:
        if item.sign in signs:
            groups.append([])
        else:
            groups[-1].append(item)
    return groups


def has_relation(items: list[NotationItem]) -> bool:
    return any(item.kind is NotationItemKind.RELATION for item in items)


def has_sign(items: list[NotationItem], *signs: str) -> bool:
    return any(item.sign in signs for item in items)


def concatenate_text(items: list[NotationItem]) -> str:
    """Concatenate the texts of `items`, without their children."""
    return "".join(item.text for item in items)


def items_to_remark(items: list[NotationItem]) -> str:
    """Convert `items` and their children to the text of a remark, such as "(2)"."""
    return "".join(map(_item_to_remark, items))


def _item_to_remark(item: NotationItem) -> str:
    contents = " ".join(map(items_to_remark, item.arguments))
    return item.text[:1] + contents + item.text[1:] if item.kind is NotationItemKind.GROUP else item.text + contents


def make_error_item(reason: str, position: int) -> NotationItem:
    """Return an item that raises `reason` when it is parsed, so that only its own side of a chain fails."""
    return NotationItem(NotationItemKind.COMMAND, "error", position, note=reason)


def make_depth_error(position: int) -> ReadingError:
    return ReadingError(
        f"The nesting depth exceeds {MAX_FORMULA_NESTING_DEPTH}. Define names for some subexpressions.", position
    )
