"""Detect mathematics that has no math delimiters."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from workings.notation.reader.vocabulary import RELATION_SIGNS, SIGNS, WORDS, split_names, split_words
from workings.notation.tokens import TexToken, synthesize_tokens, tokens_to_text
from workings.syntax.names import GREEK_LETTERS

_ENGLISH = split_words(
    """let so then thus hence therefore since because and or where with if when for given get is are be as by now but
    the of to we in on an at it its not all any one two per was you our can use out has vs see"""
)
# A formula next to one of these words is incomplete, as in "2 times 3 = 6".
_ARITHMETIC_WORDS = split_words(
    "times plus minus over of divided multiplied squared cubed out to twice half root percent million"
)
_RELATIONS = frozenset(
    {sign for sign, meaning in RELATION_SIGNS.items() if meaning in ("=", ":=", "≈", "≠", "≤", "≥", "<", ">", "~")}
)
_OPERATORS = frozenset(
    {*_RELATIONS, "^", "_", *(sign for sign, meaning in SIGNS.items() if meaning in ("+", "-", "*", "/"))}
)
_BULLET = re.compile(r"([-*•]|\d+[.)]|\(?[a-z]\))\s+")


def is_english(text: str) -> bool:
    if (
        not (text.isascii() and text.isalpha())
        or text in WORDS
        or text in GREEK_LETTERS
        or text.endswith(("bar", "hat"))
    ):
        return False
    return text.lower() in _ENGLISH or (len(text) > 3 and split_names(text) == (text,))


def extract_display(line: list[TexToken]) -> list[TexToken]:
    """Return the formula that fills `line`, with a trailing bracketed remark as text. Return [] for prose."""
    bullet_length = next((length for length in range(2, 5) if _BULLET.fullmatch(tokens_to_text(line[:length]))), 0)
    is_negative = line[0].text == "-" and tokens_to_text(line[bullet_length : bullet_length + 1])[:1].isdigit()
    if line[bullet_length:] and line[bullet_length].text not in _OPERATORS and not is_negative:
        line = line[bullet_length:]
    texts = [token.text for token in line]
    if not _has_relation(texts):
        return []
    start = next(
        (index for index, is_word in enumerate(_mark_prose_words(texts, allow_word_names=True)) if is_word), None
    )
    if start is None:
        return line
    if start > 2 and texts[start - 1] == "(" and texts[start - 2].isspace() and _has_relation(texts[:start]):
        position = line[start].position
        return [
            *line[: start - 1],
            *synthesize_tokens(r"\quad\text{", position),
            *line[start - 1 :],
            *synthesize_tokens("}", position),
        ]
    return []


def _has_relation(texts: Sequence[str]) -> bool:
    has_operand = any(text[-1:].isalnum() or text == "$" for text in texts)
    return has_operand and any(text in _RELATIONS or text == "~" for text in texts)


def _mark_prose_words(texts: Sequence[str], allow_word_names: bool) -> list[bool]:
    """Return whether each of `texts` is prose. With `allow_word_names`, a word beside a sign is a name: `wage = 3`."""
    nonspace_indices = [index for index, text in enumerate(texts) if text.strip()]
    marks, depth = [False] * len(texts), 0
    for rank, index in enumerate(nonspace_indices):
        text = texts[index]
        before, after = (
            texts[nonspace_indices[near]] if 0 <= near < len(nonspace_indices) else "" for near in (rank - 1, rank + 1)
        )
        depth += (text == "{") - (text == "}")
        beside_sign = bool({before, after} & _OPERATORS) and text.lower() not in _ENGLISH
        if (
            depth > 0
            or not text.isalpha()
            or text in WORDS
            or text in GREEK_LETTERS
            or text.endswith(("bar", "hat", "sum"))
        ):
            continue
        if len(text) == 1:
            marks[index] = text in "aAI" and not beside_sign and is_english(after)
        elif is_english(text):
            marks[index] = not (beside_sign and allow_word_names)
        else:
            marks[index] = not beside_sign and texts[index + 1 : index + 2] != ["("]
    return marks


def find_formula_spans(texts: Sequence[str], allow_word_names: bool) -> Iterator[tuple[slice, bool]]:
    """Yield the span of each relation outside math delimiters, as in `$x$ = 2`, and whether it is complete.

    Each of `texts` is a token, or "$" for an inline formula.
    """
    words = _mark_prose_words(texts, allow_word_names)
    breaks, depth = [], 0
    for index, text in enumerate(texts):
        depth = 0 if words[index] else max(0, depth + (text in ("(", "[", "{")) - (text in (")", "]", "}")))
        in_number = text == "," and "".join(texts[index + 1 : index + 2]).isdigit()
        is_punctuation = not depth and not in_number and text in (",", ";", ".", "?", '"', "“", "”", "`")
        breaks.append(words[index] or is_punctuation or "\n" in text)
    for is_break, run in groupby(range(len(texts)), breaks.__getitem__):
        indices = list(run)
        span = slice(0, 0) if is_break else _trim_span(texts, indices[0], indices[-1] + 1)
        span_texts = texts[span]
        # An option such as [arc=2mm] has no spaces around its sign.
        is_formula = allow_word_names or "$" in span_texts or " " in span_texts
        if (_has_relation(span_texts) and is_formula) or ("+" in span_texts and span_texts.count("$") > 1):
            neighbours = (*texts[max(0, indices[0] - 1) : indices[0]], *texts[indices[-1] + 1 : indices[-1] + 2])
            is_complete = not any(word.lower() in _ARITHMETIC_WORDS for word in neighbours)
            yield span, is_complete and not {span_texts[0], span_texts[-1]} & (_OPERATORS - {"-"})


def _trim_span(texts: Sequence[str], start: int, end: int) -> slice:
    """Return the span from `start` to `end` without outer spaces, emphasis and unmatched brackets."""
    open_indices: list[int] = []
    for index in range(start, end):
        if texts[index] in ("(", "[", "{"):
            open_indices.append(index)
        elif texts[index] in (")", "]", "}") and not (open_indices and open_indices.pop() >= 0):
            start, end = (start, index) if _has_relation(texts[start:index]) else (index + 1, end)
            break
    if open_indices:
        start, end = (
            (start, open_indices[0]) if _has_relation(texts[start : open_indices[0]]) else (open_indices[0] + 1, end)
        )
    while start < end and texts[start].strip() in ("", "*", "**", ":", "•", "#", "~"):
        start += 1
    if start < end and _BULLET.fullmatch("".join(texts[start : start + 4])):
        start += 4
    while start < end and texts[end - 1].strip() in ("", "*", "**", ":", "~"):
        end -= 1
    return slice(start, end)
