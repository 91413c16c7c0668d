"""Split a line into segments at text, wide gaps and arrows, and unwrap trailing bracketed annotations."""

import re
from dataclasses import dataclass, field, replace
from itertools import pairwise

from workings.notation.reader.items import (
    END,
    NotationItem,
    NotationItemKind,
    Spacing,
    concatenate_text,
    has_relation,
    has_sign,
    items_to_remark,
    make_error_item,
)
from workings.notation.reader.vocabulary import PROBABILITIES

# For each connective, the words that select it at the end of a piece of text.
_CONNECTIVE_PATTERNS = frozendict(
    {
        connective: re.compile(rf"(?:^|\W)(?:{words})[\s,:]*$", re.IGNORECASE)
        for connective, words in {
            "iff": "iff|if and only if|equivalently",
            "because": "since|because|using|by|recall(?: that)?|as",
            "if": "if|for(?: all| each| every| any| some| large)?|when(?:ever)?"
            "|provided(?: that)?|given|on|under|assuming",
            "where": "where|with",
            "implies": "so(?: that)?|thus|hence|therefore|then|gives|giving|yields|implies"
            "|i[.]e[.]|that is|we get|we have",
            "or": "or",
            "and": "and",
        }.items()
    }
)
_SIGN_CONNECTIVES = frozendict({"implies": "implies", "iff": "iff", "because": "because", "for": "if", ";": ""})
_SCALES = frozendict(
    {"percent": "%", "per cent": "%", "thousand": "1000", "million": "1000000", "billion": "1000000000"}
)
# The number of items after a break that are inspected to classify it.
_LOOKAHEAD_ITEM_COUNT = 100
_OPERATORS = ("+", "-", "*", "/", "±", "∓")
_PUNCTUATION = (",", ".", ";", "gap", "?", ":")

_NUMBERING = re.compile(r"[1-9]\d?(\.\d\d?)?|\*+|[a-z]|i+v?")


@dataclass
class LineSegment:
    """The items between two breaks. `connective` relates them to the previous segment."""

    connective: str = ""
    remark: str = ""
    items: list[NotationItem] = field(default_factory=list)


def split_segments(items: list[NotationItem]) -> list[LineSegment]:
    items = _unwrap_annotations(items)
    segments = [LineSegment()]
    for index, item in enumerate(items):
        current = segments[-1]
        last = current.items[-1] if current.items else END
        if item.kind is NotationItemKind.TEXT and item.text.strip() in _SCALES and last.kind is NotationItemKind.NUMBER:
            current.items += _expand_scale_word(item)
        elif item.kind is NotationItemKind.TEXT and not _is_operand(
            item, last, _peek_past_gaps(items[index + 1 : index + 5])
        ):
            _add_remark(segments, item, items[index + 1 : index + _LOOKAHEAD_ITEM_COUNT])
        elif item.sign in _SIGN_CONNECTIVES or (
            item.sign == "→" and _is_implication_arrow(current, items[index + 1 : index + _LOOKAHEAD_ITEM_COUNT])
        ):
            segments.append(LineSegment(_SIGN_CONNECTIVES.get(item.sign, "implies")))
        elif item.sign == "gap":
            if _is_statement_separator(current, items[index + 1 : index + _LOOKAHEAD_ITEM_COUNT]):
                segments.append(LineSegment("if" if current.connective == "if" and last.sign == "," else ""))
        elif current.items or item.sign not in _PUNCTUATION:
            current.items.append(item)
    return _normalize_segments(segments)


def _peek_past_gaps(following: list[NotationItem]) -> NotationItem:
    """Return the first of `following`, or the relation sign after leading alignment marks."""
    next_item = next((item for item in following if item.sign != "gap"), END)
    return next_item if next_item.kind is NotationItemKind.RELATION or not following else following[0]


def _expand_scale_word(word: NotationItem) -> list[NotationItem]:
    scale = _SCALES[word.text.strip()]
    sign = replace(word, kind=NotationItemKind.SIGN, text=scale if scale == "%" else "*")
    return [sign] if scale == "%" else [sign, replace(word, kind=NotationItemKind.NUMBER, text=scale)]


def _match_connective(words: str) -> str | None:
    return next(
        (connective for connective, pattern in _CONNECTIVE_PATTERNS.items() if pattern.search(words[-40:])), None
    )


def _is_operand(text: NotationItem, last: NotationItem, following: NotationItem) -> bool:
    r"""Return whether `text` names a quantity, as \text{SSR} and \text{p-value} do."""
    words = text.text.strip()
    if words[0] in "([" or words[-1] in ":,." or _match_connective(words) or words == "iid":
        return False
    if last is not END and not last.ends_operand:
        return last.sign not in _PUNCTUATION or following.kind is NotationItemKind.RELATION
    is_single_word = text.text == words and " " not in words
    if last is END:
        return (
            following.kind in (NotationItemKind.RELATION, NotationItemKind.SCRIPT)
            or following.sign in _OPERATORS
            or (is_single_word and following.sign in ("()", "[]"))
        )
    is_unit = (
        words.islower()
        and last.kind is NotationItemKind.NUMBER
        and following.kind is not NotationItemKind.SCRIPT
        and following.sign not in _OPERATORS
    )
    return is_single_word and text.space is not Spacing.WIDE and not is_unit


def _add_remark(segments: list[LineSegment], text: NotationItem, rest: list[NotationItem]) -> None:
    """Add `text` as a remark. It starts a new segment unless the formula continues, as after a unit or a reason."""
    words, before, following = text.text.strip(), segments[-1].items, rest[0] if rest else END
    connective = _infer_connective(words, segments[-1], rest)
    if (
        not connective
        and words[-1] not in ":.,)"
        and before
        and before[-1].ends_operand
        and following.kind is NotationItemKind.NUMBER
    ):
        # As in "5 out of 10 = 0.5", where neither fragment is a valid statement alone.
        before.append(make_error_item(f"Unexpected text {words!r} inside a formula.", text.position))
        return
    starts_negative = following.sign == "-" and (connective or (has_relation(rest) and not words.endswith(")")))
    is_continuation = following.kind is NotationItemKind.RELATION or (
        following.sign in _OPERATORS and not starts_negative
    )
    if connective and rest and not is_continuation:
        segments.append(LineSegment(connective, "" if words in ("and", "or") else words))
        return
    if is_continuation and len(segments) > 1 and segments[-1] == LineSegment():
        segments.pop()
    segments[-1].remark = f"{segments[-1].remark} {words}".strip()
    if segments[-1].items and rest and not is_continuation:
        segments.append(LineSegment())


def _infer_connective(words: str, current: LineSegment, rest: list[NotationItem]) -> str:
    connective = _match_connective(words) or ""
    if words.lower().endswith("as") and has_sign(rest[:3], "→"):
        return "if"
    if connective == "and" and _match_connective(words.split()[0]) == "because":
        return "because"
    return (
        current.connective if connective == "and" and current.connective in ("if", "where", "because") else connective
    )


def _is_implication_arrow(current: LineSegment, rest: list[NotationItem]) -> bool:
    """Return whether an arrow connects two equations, and does not denote a limit."""
    relation = next(
        (
            item
            for item in rest
            if item.kind in (NotationItemKind.RELATION, NotationItemKind.TEXT) or item.sign in (",", "gap")
        ),
        END,
    )
    return relation.sign in ("=", "≈") and (not current.items or has_relation(current.items))


def _is_statement_separator(current: LineSegment, rest: list[NotationItem]) -> bool:
    """Return whether a wide gap ends the statement in `current`, and is not padding around a sign."""
    if not current.items or not rest or rest[0].sign == "gap":
        return False
    if current.items[-1].sign in (",", "."):
        return has_relation(current.items)
    starts_negative = rest[0].sign == "-" and has_relation(current.items) and has_relation(rest)
    return current.items[-1].ends_operand and (rest[0].starts_operand or starts_negative)


def _normalize_segments(segments: list[LineSegment]) -> list[LineSegment]:
    for segment in segments:
        while segment.items and segment.items[-1].sign in _PUNCTUATION:
            if segment.items.pop().sign == "?" and has_relation(segment.items[-1:]):
                segment.items.pop()
    # "By X" without a relation is only a remark.
    for segment in segments[1:]:
        if segment.connective == "because" and segment.items and not has_relation(segment.items):
            segment.connective, segment.remark, segment.items = (
                "",
                f"{segment.remark} {items_to_remark(segment.items)}",
                [],
            )
    return segments


def _unwrap_annotations(items: list[NotationItem]) -> list[NotationItem]:
    """Remove the brackets of trailing remarks and conditions such as (i ≠ j), and drop equation numbers."""
    result: list[NotationItem] = []
    for item, following in pairwise([*items, END]):
        last = result[-1] if result else END
        if (
            item.sign not in ("()", "[]")
            or not item.children
            or not (following is END or following.sign in _PUNCTUATION)
        ):
            result.append(item)
        elif sign := _get_annotation_sign(item, last):
            result += [replace(item, kind=NotationItemKind.SIGN, text=sign), *item.children]
        elif not _NUMBERING.fullmatch(concatenate_text(item.children)):
            result.append(item)
        elif last.sign == "dots" and following is END and not _is_falling_product(result):
            while result and result[-1].sign in ("dots", "gap"):
                result.pop()
        elif not _is_equation_number(result, following):
            result.append(item)
    return result


def _is_falling_product(before: list[NotationItem]) -> bool:
    """Return whether the dots that end `before` belong to n(n - 1)…(1), and are not leaders to an equation number."""
    return len(before) > 1 and before[-2].sign in ("()", "*")


def _get_annotation_sign(group: NotationItem, last: NotationItem) -> str:
    """Return the sign that replaces the brackets of `group`: "gap" for a remark, "for" for a condition, else ""."""
    first = group.children[0]
    is_spaced = group.space is Spacing.WIDE and last.ends_operand and last.text not in PROBABILITIES
    is_separated = is_spaced or last.sign == "gap"
    is_phrase = " " in first.text and last.kind is not NotationItemKind.NAME and last.ends_operand
    if first.sign == "because" or (first.kind is NotationItemKind.TEXT and (is_separated or is_phrase)):
        return "gap"
    return "for" if is_separated and has_relation(group.children) else ""


def _is_equation_number(before: list[NotationItem], following: NotationItem) -> bool:
    """Return whether a bracket is at the start or end of a line, separated from the formula by a gap."""
    last = next((item for item in reversed(before[-5:]) if item.sign != "gap"), END)
    if last is END:
        return following.sign in ("gap", ":")
    return before[-1].sign == "gap" and (last.ends_operand or last.sign in _PUNCTUATION)
