"""The source location of the call that added a problem, a part or a remark to a sheet."""

import ast
import linecache
import sys
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from types import CodeType


@dataclass(frozen=True)
class CallSource:
    """The source text of a call: its function, its positional arguments and its keyword arguments."""

    function: str
    arguments: list[str]
    keywords: dict[str | None, str]


class CallSite:
    """The innermost call from outside this package. Its source is read only when an error has to quote it."""

    def __init__(self) -> None:
        frame = sys._getframe()
        while frame.f_back and frame.f_globals.get("__package__") == __package__:
            frame = frame.f_back
        self._code: CodeType = frame.f_code
        self._instruction_offset, self._line_number = frame.f_lasti, frame.f_lineno

    def __str__(self) -> str:
        return format_location(Path(self._code.co_filename), self._line_number)

    def read_source(self) -> CallSource | None:
        """Return the source of the call, or None if it is in no file or unpacks its positional arguments."""
        linecache.checkcache(self._code.co_filename)
        source = "".join(linecache.getlines(self._code.co_filename))
        _, *call_end = next(islice(self._code.co_positions(), self._instruction_offset // 2, None))
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Call) and [node.end_lineno, node.end_col_offset] == call_end[::2]:
                if any(isinstance(argument, ast.Starred) for argument in node.args):
                    return None
                return CallSource(
                    _get_segment(source, node.func),
                    [_get_segment(source, argument) for argument in node.args],
                    {keyword.arg: _get_segment(source, keyword.value) for keyword in node.keywords},
                )
        return None


def format_location(path: Path, line_number: int) -> str:
    return f"{path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path}, line {line_number}"


def _get_segment(source: str, node: ast.expr) -> str:
    return ast.get_source_segment(source, node) or "..."
