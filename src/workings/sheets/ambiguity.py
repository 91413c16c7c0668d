"""Detection of positional items that could belong either to the handout or to the key.

The error for such an item quotes the explicit call for each interpretation.
"""

import textwrap
from collections.abc import Iterator, Sequence
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from workings.errors import WorkingsError
from workings.sheets import sentences
from workings.sheets.arguments import PositionalItem, TaskArguments
from workings.sheets.call_sites import CallSource
from workings.sheets.items import ItemKind

_RESULT_KINDS = frozenset({ItemKind.ANSWER, ItemKind.EMBEDDED_RESULT})


class CallKind(Enum):
    PROBLEM = auto()
    PROBLEM_WITH_PARTS = auto()
    REMARK = auto()
    PART = auto()


class AmbiguityReason(Enum):
    """Why an item is ambiguous. The value completes a sentence whose subject is the item."""

    SOLUTION_LABEL = "announces a solution, but would be on the handout"
    SOLUTION_TITLE = "has a title that announces a solution, but would be on the handout"
    RESULT = "is a result, and a result reaches students only through given="
    AFTER_QUESTION = "follows a complete question, so it could be more of the question or the start of the solution"
    FURTHER_QUESTION = "could be a further question, but only the key would have it"


class _Destination(StrEnum):
    """The argument of the explicit call that receives an item. `GIVEN` and `SOLUTION` equal their keywords."""

    STATEMENT = auto()
    GIVEN = auto()
    SOLUTION = auto()


class Ambiguity(NamedTuple):
    item: PositionalItem
    reason: AmbiguityReason


def find_ambiguity(arguments: TaskArguments, call_kind: CallKind, title: str) -> Ambiguity | None:
    """Return the first positional item that could belong to the handout or to the key, or None."""
    items, is_explicit = arguments.items, arguments.solution is not None
    if is_explicit or call_kind is CallKind.PROBLEM_WITH_PARTS:
        statement_length = len(items)
    else:
        statement_length = 1 if call_kind is CallKind.PART else arguments.first_answer_index
    ambiguities = list(_find_results(items[:statement_length]))
    if call_kind is CallKind.REMARK and sentences.find_solution_label(title) is not None:
        ambiguities += (
            Ambiguity(item, AmbiguityReason.SOLUTION_TITLE) for item in items[:statement_length] if item.text
        )
    if call_kind is CallKind.PART and is_explicit:
        unsafe_items = (item for item in items[1:] if item.kind not in (ItemKind.DATA, ItemKind.DATA_ANSWER))
        ambiguities += (Ambiguity(item, AmbiguityReason.AFTER_QUESTION) for item in unsafe_items)
    elif call_kind is CallKind.PART:
        ambiguities += _find_questions_in_part(items)
    elif not is_explicit:
        # Without an answer, a remark is not an exercise, so it has no solution to expose.
        if call_kind is not CallKind.REMARK or statement_length < len(items):
            ambiguities += _find_solutions(items, statement_length, call_kind)
        if call_kind is CallKind.PROBLEM and sentences.has_request(title):
            ambiguities += _find_replies_to_title(items[:statement_length])
        ambiguities += _find_questions(items[:statement_length], items[statement_length:])
    return min(ambiguities, key=lambda ambiguity: ambiguity.item.argument_index, default=None)


def _find_results(statement: Sequence[PositionalItem]) -> Iterator[Ambiguity]:
    for item in statement:
        if item.kind in _RESULT_KINDS:
            yield Ambiguity(item, AmbiguityReason.RESULT)
        elif sentences.find_solution_label(item.text) is not None:
            yield Ambiguity(item, AmbiguityReason.SOLUTION_LABEL)


def _find_solutions(items: Sequence[PositionalItem], statement_length: int, call_kind: CallKind) -> Iterator[Ambiguity]:
    """Yield the items of the statement that follow its question and are not evidently part of it.

    If a problem without parts has no text that is recognised as a question, that may be its first complete text.
    """
    has_question = call_kind is CallKind.PROBLEM
    texts = {index: item.text for index, item in enumerate(items[:statement_length]) if item.text.strip()}
    question_indices = [index for index, text in texts.items() if sentences.has_request(text)]
    # Text before the data is part of the statement if the task is only set after the data.
    data_index = next((index for index, item in enumerate(items) if item.kind is ItemKind.DATA), len(items))
    has_later_task = call_kind is CallKind.PROBLEM_WITH_PARTS or any(
        index > data_index and sentences.is_pure_request(texts[index]) for index in question_indices
    )
    setup_length = data_index if has_later_task and data_index < statement_length else 0
    if has_question and not question_indices:
        question_indices = [index for index, text in texts.items() if not text.rstrip().endswith((":", ","))]
    if not question_indices:
        return
    question = previous_text = texts[question_indices[0]]
    asks_for_figure = any(map(sentences.has_drawing_request, texts.values()))
    for index in range(question_indices[0] + 1, statement_length):
        item = items[index]
        if index in texts:
            next_kind = items[index + 1].kind if index + 1 < len(items) else None
            precedes_data = next_kind is ItemKind.DATA or (
                next_kind is ItemKind.DATA_ANSWER and sentences.mentions_data(item.text)
            )
            next_text = texts.get(index + 1, "")
            is_safe = (
                (index < setup_length and sentences.is_scenario(question, item.text))
                or sentences.is_pure_request(item.text)
                or sentences.is_choice(question, item.text)
                or (index - 1 in question_indices and sentences.is_request_object(previous_text, item.text, next_text))
                or sentences.is_continuation(previous_text, item.text)
                or (precedes_data and sentences.is_introduction(item.text))
            )
            previous_text = item.text
        elif item.kind is ItemKind.VALUE:
            # A value that ends a problem with no other solution may be that solution, however it is introduced.
            is_last = has_question and index == len(items) - 1
            is_safe = not is_last and sentences.is_introduction(items[index - 1].text)
        else:
            is_safe = not (item.kind is ItemKind.FIGURE and asks_for_figure)
        if not is_safe:
            yield Ambiguity(item, AmbiguityReason.AFTER_QUESTION)


def _find_replies_to_title(statement: Sequence[PositionalItem]) -> Iterator[Ambiguity]:
    """Yield the texts that read as reasoning, in a problem whose title is its only question."""
    if not any(sentences.has_request(item.text) for item in statement):
        yield from (
            Ambiguity(item, AmbiguityReason.AFTER_QUESTION) for item in statement if sentences.is_argument(item.text)
        )


def _find_questions(statement: Sequence[PositionalItem], solution: Sequence[PositionalItem]) -> Iterator[Ambiguity]:
    """Yield the texts of `solution` that may ask for something that `statement` does not."""
    request = "\n\n".join(item.text for item in statement if sentences.has_request(item.text))
    requests_every_answer = sum(item.kind.is_answer for item in solution) <= sentences.count_requests(request)
    for index, item in enumerate(solution):
        if not item.text.strip():
            continue
        if _has_answer(solution[index:]):
            is_transition = requests_every_answer and sentences.is_transition(request, item.text)
            is_safe = is_transition or sentences.is_conclusion(item.text)
        else:
            is_safe = sentences.is_comment(item.text, request)
        if not is_safe:
            yield Ambiguity(item, AmbiguityReason.FURTHER_QUESTION)


def _find_questions_in_part(items: Sequence[PositionalItem]) -> Iterator[Ambiguity]:
    """Yield the requests that follow an answer, or that precede one when the part's own text asks nothing."""
    for index, item in enumerate(items[1:], 1):
        if sentences.has_request(item.text) and (
            _has_answer(items[:index]) or (_has_answer(items[index:]) and not sentences.has_request(items[0].text))
        ):
            yield Ambiguity(item, AmbiguityReason.FURTHER_QUESTION)


def _has_answer(items: Sequence[PositionalItem]) -> bool:
    return any(item.kind.is_answer for item in items)


def validate_arguments(arguments: TaskArguments, call_kind: CallKind, title: str = "") -> None:
    """Raise if an item of the call could belong either to the handout or to the key."""
    if (ambiguity := find_ambiguity(arguments, call_kind, title)) is None:
        return
    source = arguments.call_site.read_source() or _make_placeholder_source(arguments, call_kind)
    item_source = source.arguments[ambiguity.item.argument_index - arguments.argument_count]
    key_call, handout_call = (
        _rewrite_call(source, arguments, call_kind, ambiguity, is_on_handout) for is_on_handout in (False, True)
    )
    raise WorkingsError(
        f"{arguments.call_site}: {textwrap.shorten(item_source, 70, placeholder=' ...')} {ambiguity.reason.value}.\n"
        f"If only the key should have it, write:\n    {key_call}\n"
        f"If students should see it, write:\n    {handout_call}"
    )


def _make_placeholder_source(arguments: TaskArguments, call_kind: CallKind) -> CallSource:
    function_name = {CallKind.PART: "problem.part", CallKind.REMARK: "sheet.remark"}.get(call_kind, "sheet.problem")
    texts = {item.argument_index: repr(item.text) for item in arguments.items if item.text}
    items = [texts.get(index, f"item_{index + 1}") for index in range(arguments.argument_count)]
    return CallSource(function_name, ["title"] * (function_name == "sheet.problem") + items, {})


def _rewrite_call(
    source: CallSource, arguments: TaskArguments, call_kind: CallKind, ambiguity: Ambiguity, is_on_handout: bool
) -> str:
    """Return the call in explicit form, with the ambiguous item on the handout if `is_on_handout`."""
    title_count = len(source.arguments) - arguments.argument_count
    sources: dict[_Destination, list[str]] = {destination: [] for destination in _Destination}
    sources[_Destination.STATEMENT] += source.arguments[:title_count]
    for argument_index, argument_source in enumerate(source.arguments[title_count:]):
        for destination in _choose_destinations(arguments, argument_index, call_kind, ambiguity, is_on_handout):
            sources[destination].append(argument_source)
    statement_sources, item = sources[_Destination.STATEMENT], ambiguity.item
    if ambiguity.reason is AmbiguityReason.SOLUTION_LABEL and (label_index := sentences.find_solution_label(item.text)):
        # The question and the label share one string, which is split at the label.
        text, item_index = item.text.strip(), title_count + item.argument_index
        label_sources = sources[_Destination.GIVEN if is_on_handout else _Destination.SOLUTION]
        label_sources[label_sources.index(source.arguments[item_index])] = repr(text[label_index:].strip())
        statement_sources.insert(item_index, repr(text[:label_index].strip()))
    elif call_kind is CallKind.PART and not statement_sources:
        statement_sources.append('""')
    keywords = dict(source.keywords)
    for keyword in (_Destination.GIVEN, _Destination.SOLUTION):
        if sources[keyword] or (keyword is _Destination.SOLUTION and keyword not in keywords):
            item_sources = sources[keyword] + ([keywords[keyword]] if keyword in keywords else [])
            keywords[keyword] = f"[{', '.join(item_sources)}]"
    keyword_sources = [f"{name}={value}" if name else f"**{value}" for name, value in keywords.items()]
    return f"{source.function}({', '.join(statement_sources + keyword_sources)})"


def _choose_destinations(
    arguments: TaskArguments, argument_index: int, call_kind: CallKind, ambiguity: Ambiguity, is_on_handout: bool
) -> list[_Destination]:
    """Return the destination of the positional argument at `argument_index`. A fit may have two."""
    kinds = {item.kind for item in arguments.items if item.argument_index == argument_index}
    ambiguous_index = ambiguity.item.argument_index
    is_part = call_kind is CallKind.PART
    is_all_statement = call_kind is CallKind.PROBLEM_WITH_PARTS or arguments.solution is not None
    follows_answer = not is_all_statement and any(
        item.kind.is_answer for item in arguments.items if item.argument_index <= argument_index
    )
    statement, given, solution = _Destination.STATEMENT, _Destination.GIVEN, _Destination.SOLUTION
    if argument_index == ambiguous_index:
        may_be_question = ambiguity.reason in (AmbiguityReason.AFTER_QUESTION, AmbiguityReason.FURTHER_QUESTION)
        return [statement if may_be_question and not is_part else given] if is_on_handout else [solution]
    if is_part and not is_all_statement:
        is_setup = is_on_handout and argument_index < ambiguous_index and not follows_answer
        return [statement if argument_index == 0 else given if is_setup else solution]
    if kinds & _RESULT_KINDS:
        return [given if is_on_handout and is_all_statement else solution]
    if ItemKind.DATA_ANSWER in kinds:
        return [statement] if is_all_statement else [statement, solution]
    if kinds == {ItemKind.DATA}:
        return [solution if follows_answer and not is_on_handout else statement]
    return [solution if follows_answer or (argument_index > ambiguous_index and not is_on_handout) else statement]
