"""The display name that a variable requests, and the choice of an unused name."""

import dis
import itertools
import sys
from collections.abc import Iterable, Iterator
from functools import lru_cache
from types import CodeType

from workings.inputs.keys import parse_name
from workings.syntax import Name

DECLARED_LETTERS = "XYWUV"
DERIVED_LETTERS = "YWTUV"
# These letters denote operators and functions in a working.
_RESERVED_LETTERS = "EFMP"


class NameRequest:
    """The preferred name of a variable: its `name=`, else the capital it is assigned to, else one of `letters`."""

    def __init__(
        self, name: object = None, letters: str = DECLARED_LETTERS, position: tuple[int, int] | None = None
    ) -> None:
        """`position` is the variable's index among those that the user's call declares, and their count."""
        self.name = None if name is None else name if isinstance(name, Name) else parse_name(name)
        self.letters = letters
        self.excluded_letters = ""
        # The name bound by the current problem of a sheet, which overrides the others.
        self.bound_name: Name | None = None
        self._assignment = None if position is None else (*_find_calling_instruction(), *position)

    def release_name(self) -> None:
        """Drop the bound name. A letter that the engine chose stays the first of `letters`."""
        if self.bound_name and not self.name and not self.bound_name.accent:
            self.letters = self.bound_name.letter + self.letters.replace(self.bound_name.letter, "")
        self.bound_name = None

    def adopt_name(self, other: NameRequest) -> None:
        """Take the explicit name of `other` if it has one, and its assignment target if this has none."""
        self.name = other.name or self.name
        self._assignment = self._assignment if self.assigned_name else other._assignment

    @property
    def assigned_name(self) -> Name | None:
        if self._assignment is None:
            return None
        code, offset, position, count = self._assignment
        targets = _find_assignment_targets(code).get(offset, [])
        identifier = targets[position] if len(targets) == count else ""
        letter, index = identifier[:1], identifier[1:].removeprefix("_")
        is_usable = (
            letter.isascii()
            and letter.isupper()
            and letter not in _RESERVED_LETTERS + self.excluded_letters
            and (index.isdigit() or not index)
        )
        return Name(letter, (index,) if index else ()) if is_usable else None


def _find_calling_instruction() -> tuple[CodeType, int]:
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("workings.probability"):
        frame = frame.f_back
    return frame.f_code, frame.f_lasti


@lru_cache(maxsize=32)
def _find_assignment_targets(code: CodeType) -> dict[int, list[str]]:
    """Map the bytecode offsets of each call in `code` to the names that its result is stored in."""
    targets_by_offset: dict[int, list[str]] = {}
    targets: list[str] = []
    end = len(code.co_code)
    for instruction in reversed(list(dis.get_instructions(code))):
        operation, target = instruction.opname, instruction.argval
        if "CALL" in operation:
            targets_by_offset |= dict.fromkeys(range(instruction.offset, end, 2), targets)
        if operation in ("STORE_NAME", "STORE_FAST", "STORE_GLOBAL", "STORE_DEREF"):
            targets = [target, *targets]
        elif operation.startswith("STORE_FAST_"):
            targets = [*target, *targets] if operation.endswith("STORE_FAST") else [target[0]]
        elif operation not in ("UNPACK_SEQUENCE", "EXTENDED_ARG"):
            targets = []
        end = instruction.offset
    return targets_by_offset


def choose_unused_name(letters: str, taken: Iterable[Name]) -> Name:
    """The first of `letters` that is not in `taken`, or else the first letter with a numeric subscript."""
    used = set(taken)
    return next(
        name
        for name in itertools.chain(map(Name, letters), iterate_numbered_names(Name(letters[0])))
        if name not in used
    )


def iterate_numbered_names(name: Name) -> Iterator[Name]:
    return itertools.chain([name], (name.with_subscripts(index) for index in itertools.count(2)))
