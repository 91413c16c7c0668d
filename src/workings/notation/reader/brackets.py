"""Group items by brackets and bars, and distinguish commas in numbers from list separators."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

from workings.limits import MAX_FORMULA_NESTING_DEPTH
from workings.notation.reader.items import (
    END,
    NotationItem,
    NotationItemKind,
    Spacing,
    has_relation,
    has_sign,
    make_depth_error,
)
from workings.notation.source import ReadingError

_CLOSING = frozendict(
    {"(": ")", "[": "]", "{": "}", "⌊": "⌋", "⌈": "⌉", "⟨": "⟩", r"\lvert": r"\rvert", r"\lVert": r"\rVert"}
)
_CLOSERS = set(_CLOSING.values())
_BARS = frozendict({r"\lvert": "|", r"\rvert": "|", r"\lVert": "‖", r"\rVert": "‖"})
_INFIX = frozendict({"over": "frac", "choose": "binom"})
_NULL_DELIMITER = r"\left."
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


def group_brackets(items: list[NotationItem], is_list: bool = False) -> list[NotationItem]:
    """Replace each bracket pair in `items` by a group. If `is_list`, no top-level comma is part of a number."""
    stack: list[list[NotationItem]] = [[END]]
    for item in items:
        sign = item.sign
        if sign in _CLOSING or sign == _NULL_DELIMITER:
            if len(stack) > MAX_FORMULA_NESTING_DEPTH:
                raise make_depth_error(item.position)
            stack.append([item])
        elif sign in _CLOSERS or sign == r"\right.":
            _close_bracket(stack, item)
        else:
            stack[-1].append(item)
    _drop_null_delimiters(stack)
    if len(stack) == 2 and stack[1][-1].kind is NotationItemKind.TEXT and stack[1][-1].text.rstrip().endswith(")"):
        _pop_group(stack, "()")
    if len(stack) > 1:
        raise ReadingError("This bracket is never closed.", stack[-1][0].position)
    return _rewrite_infix(stack[0][1:] if is_list else _merge_numbers(stack[0][1:], _is_one_number))


def _rewrite_infix(items: list[NotationItem]) -> list[NotationItem]:
    r"""Rewrite a \over b as \frac{a}{b}, and a \choose b as \binom{a}{b}."""
    for index, item in enumerate(items):
        if item.sign in _INFIX:
            arguments = _group_bars(items[:index]), _group_bars(items[index + 1 :])
            return [NotationItem(NotationItemKind.COMMAND, _INFIX[item.sign], items[0].position, arguments)]
    return _group_bars(items)


def _close_bracket(stack: list[list[NotationItem]], closing: NotationItem) -> None:
    opening = stack[-1][0]
    if closing.text == r"\right.":
        if opening.text == "{" and [item.sign for item in stack[-1][1:]] in (["array"], ["matrix"]):
            cases = replace(stack.pop()[1], text="cases")
            stack[-1].append(cases)
    elif closing.text == r"\rvert" and opening.text != r"\lvert":
        if opening.text == _NULL_DELIMITER:
            _pop_group(stack, ".|")
        else:
            stack[-1].append(replace(closing, text="|"))
    elif not (closing.text == ")" and opening is END and _has_bracket_in_text(stack[0])):
        _drop_null_delimiters(stack)
        opening = stack[-1][0]
        is_interval = opening.text + closing.text in ("[)", "(]") and has_sign(stack[-1], ",")
        if _CLOSING.get(opening.text) != closing.text and not is_interval:
            reason = "has no opening bracket" if opening is END else f"does not match the {opening.text} before it"
            raise ReadingError(f"This bracket {reason}.", closing.position)
        _pop_group(stack, _BARS.get(opening.text, opening.text) + _BARS.get(closing.text, closing.text))


def _has_bracket_in_text(items: list[NotationItem]) -> bool:
    r"""Return whether `items` opens a bracket inside \text, as in `\text{(since } x = 0)`."""
    return any(
        item.kind is NotationItemKind.TEXT and item.text.count("(") > item.text.count(")") for item in items[-100:]
    )


def _pop_group(stack: list[list[NotationItem]], shape: str) -> None:
    opening, *children = stack.pop()
    is_spaced = any(item.space and before.sign == "," for before, item in pairwise(children))
    is_arithmetic = has_sign(children, "+", "-", "*", "/") and stack[-1][-1].kind not in (
        NotationItemKind.NAME,
        NotationItemKind.SCRIPT,
    )
    allows_thousands = is_spaced or is_arithmetic or has_relation(children)
    children = _merge_numbers(
        children, lambda text: bool(_THOUSANDS.fullmatch(text)) and (allows_thousands or ",0" in text)
    )
    stack[-1].append(
        NotationItem(NotationItemKind.GROUP, shape, opening.position, (_rewrite_infix(children),), space=opening.space)
    )


def _drop_null_delimiters(stack: list[list[NotationItem]]) -> None:
    r"""Pop each unmatched \left. from `stack`. It only balances a bracket from an earlier row."""
    while stack[-1][0].text == _NULL_DELIMITER:
        children = stack.pop()[1:]
        stack[-1] += children


def _is_one_number(text: str) -> bool:
    """Return whether the top-level `text` is a number such as 1,250 or 0,75, and not a list such as 0,1."""
    decimal = re.fullmatch(r"(\d{1,9}),(\d{1,9})", text)
    return bool(
        _THOUSANDS.fullmatch(text) or (decimal and (decimal[2][0] == "0" or int(decimal[2]) != int(decimal[1]) + 1))
    )


def _merge_numbers(items: list[NotationItem], is_number: Callable[[str], bool]) -> list[NotationItem]:
    if not has_sign(items, ","):
        return items
    result: list[NotationItem] = []
    start = 0
    while start < len(items):
        end = start + 1
        while items[start].kind is NotationItemKind.NUMBER and _is_number_continuation(items[end : end + 2]):
            end += 2
        text = "".join(item.text for item in items[start:end])
        is_in_list = has_sign(items[end : end + 1], ",") and not _THOUSANDS.fullmatch(text)
        if end > start + 1 and not is_in_list and is_number(text):
            result.append(replace(items[start], text=text.replace(",", "" if _THOUSANDS.fullmatch(text) else ".")))
        else:
            result += items[start:end]
        start = end
    return result


def _is_number_continuation(pair: list[NotationItem]) -> bool:
    return (
        len(pair) == 2
        and pair[0].sign == ","
        and pair[1].kind is NotationItemKind.NUMBER
        and pair[1].space is Spacing.NONE
    )


def _group_bars(items: list[NotationItem]) -> list[NotationItem]:
    """Group |x| and ‖v‖. An unpaired bar remains, as a condition separator or an evaluation bar."""
    if not has_sign(items, "|", "‖", "∣"):
        return items
    items = _merge_double_bars(items)
    stack: list[list[NotationItem]] = [[END]]
    for item, following_count in zip(items, _count_following_bars(items), strict=True):
        bar = "|" if item.sign == "∣" else item.sign
        after_operand = len(stack[-1]) > 1 and stack[-1][-1].ends_operand
        if bar not in ("|", "‖"):
            stack[-1].append(item)
        elif after_operand and stack[-1][0].text == bar:
            opening, *children = stack.pop()
            stack[-1].append(
                NotationItem(NotationItemKind.GROUP, bar * 2, opening.position, (children,), space=opening.space)
            )
        elif (following_count % 2 and item.sign != "∣") or not (after_operand or _is_outcome(stack[-1])):
            if len(stack) > MAX_FORMULA_NESTING_DEPTH:
                raise make_depth_error(item.position)
            stack.append([replace(item, text=bar)])
        else:
            stack[-1].append(replace(item, text=bar))
    if len(stack) > 1:
        raise ReadingError("This bar is never closed.", stack[-1][0].position)
    return stack[0][1:]


def _is_outcome(level: list[NotationItem]) -> bool:
    """Return whether the only item of `level` is a sign that names an outcome, as in P(+ | D)."""
    return len(level) == 2 and level[1].sign in ("+", "-")


def _count_following_bars(items: list[NotationItem]) -> list[int]:
    """Count, for each bar in `items`, the equal bars before the next relation sign. A bar with limits counts 0."""
    counts: dict[str, int] = {}
    following_counts = []
    for item, following in zip(reversed(items), [END, *reversed(items)], strict=False):
        if item.kind is NotationItemKind.RELATION or item.sign in (",", "&", "\\\\"):
            counts.clear()
        following_counts.append(0 if following.kind is NotationItemKind.SCRIPT else counts.get(item.sign, 0))
        counts[item.sign] = counts.get(item.sign, 0) + 1
    return following_counts[::-1]


def _merge_double_bars(items: list[NotationItem]) -> list[NotationItem]:
    """Rewrite ||v|| as ‖v‖ if all bars in `items` are doubled."""
    result: list[NotationItem] = []
    for item in items:
        if item.sign == "|" and result and result[-1].sign == "|":
            result[-1] = replace(result[-1], text="‖")
        else:
            result.append(item)
    return items if has_sign(result, "|") else result
