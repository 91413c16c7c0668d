"""Group words and inline formulas into sentences."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from workings.notation.documents import plain_text
from workings.notation.documents.records import BlockKind, DocumentBlock
from workings.notation.documents.rows import has_dangling_sign
from workings.notation.tokens import TexToken, tokens_to_text

_MIXED = "Words and mathematics are mixed here. Put the mathematics between $ signs."
_ABBREVIATION = re.compile(r"(?:\b(?:[a-z]\.[a-z]|eqs?|cf|vs|resp|approx|indep)|\.)\.$", re.IGNORECASE)


class SentenceBlocks(NamedTuple):
    """The `blocks` of a sentence and their `texts`, in which inline formulas are enclosed in $."""

    blocks: list[DocumentBlock]
    texts: list[str]


def group_sentences(blocks: Iterable[DocumentBlock], is_plain: bool) -> Iterator[SentenceBlocks | DocumentBlock]:
    """Group `blocks` into sentences, and merge the displays of a formula that is split across them."""
    pending: list[DocumentBlock] = []
    for block in blocks:
        is_blank = block.kind == BlockKind.WORDS and not block.text.strip()
        in_display = bool(pending) and pending[0].kind == BlockKind.DISPLAY
        if (is_blank or block.kind == BlockKind.BREAK) and (in_display or not pending):
            continue
        if pending and not (_is_same_display(pending[-1], block) if in_display else _is_same_sentence(pending, block)):
            yield from _finish_group(pending, is_plain)
            pending = []
        if block.kind in (BlockKind.WORDS, BlockKind.INLINE, BlockKind.DISPLAY):
            pending += [block] * (bool(pending) or not is_blank)
        elif block.kind != BlockKind.BREAK:
            yield block
    if pending:
        yield from _finish_group(pending, is_plain)


def _is_same_display(display: DocumentBlock, block: DocumentBlock) -> bool:
    return block.kind == BlockKind.DISPLAY and has_dangling_sign(display.tokens, block.tokens)


def _is_same_sentence(sentence: list[DocumentBlock], block: DocumentBlock) -> bool:
    if block.kind != BlockKind.WORDS or not block.text.isspace():
        return block.kind in (BlockKind.WORDS, BlockKind.INLINE)
    last = sentence[-1]
    if last.kind == BlockKind.INLINE:
        return not tokens_to_text(last.tokens).rstrip().endswith(".")
    ending = "".join(earlier.text for earlier in sentence[-5:])
    return not last.text.rstrip().endswith((".", "?", "!")) or bool(_ABBREVIATION.search(ending))


def _finish_group(blocks: list[DocumentBlock], is_plain: bool) -> Iterator[SentenceBlocks | DocumentBlock]:
    if blocks[0].kind == BlockKind.DISPLAY:
        tokens = [token for block in blocks for token in (TexToken("\\\\", block.position), *block.tokens)]
        yield blocks[0]._replace(tokens=tuple(tokens[1:]))
        return
    source_texts = ["$" if block.kind == BlockKind.INLINE else _get_source_text(block, is_plain) for block in blocks]
    for span, is_complete in reversed(list(plain_text.find_formula_spans(source_texts, allow_word_names=is_plain))):
        position = blocks[span.start].position
        if is_complete:
            blocks[span] = [
                DocumentBlock(
                    BlockKind.INLINE, position, tokens=tuple(token for block in blocks[span] for token in block.tokens)
                )
            ]
        elif is_plain:
            yield DocumentBlock(BlockKind.ERROR, position, _MIXED)
    texts = (block.text if block.kind == BlockKind.WORDS else f"${tokens_to_text(block.tokens)}$" for block in blocks)
    yield SentenceBlocks(blocks, [text if text.isalnum() else re.sub(r"\s+", " ", text) for text in texts])


def _get_source_text(block: DocumentBlock, is_plain: bool) -> str:
    """Return the source text of `block`. Unless `is_plain`, commands and ~ in prose become separators."""
    text = tokens_to_text(block.tokens)
    is_markup = text[:1] in ("\\", "{", "}") and text != r"\%"
    return text if is_plain or not (is_markup or text in ("~", "<", ">", "")) else " " if text == "~" else ";"
