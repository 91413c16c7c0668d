"""Convert blocks to passages, attaching the surrounding prose to each formula."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

from workings.notation.documents.builder import FormulaContext, PassageBuilder, StatementDraft, get_continuation
from workings.notation.documents.files import DocumentFiles
from workings.notation.documents.prose import SentenceBlocks, group_sentences
from workings.notation.documents.records import (
    BlockKind,
    DocumentBlock,
    DocumentSentence,
    Passage,
    ProblemBoundary,
    UnparsedFormula,
)
from workings.notation.documents.recovery import parse_row
from workings.notation.documents.rows import split_rows
from workings.notation.reader.ambiguity import list_document_readings
from workings.notation.reader.clauses import Clause
from workings.notation.reader.vocabulary import RELATION_SIGNS
from workings.syntax import Chain, ErrorNode, Hypothesis, LogicalOperation, Node, QualifiedStatement, StatementList

# The length of a statement's `before` and `after`.
_MAX_CONTEXT_CHARACTERS = 400


def assemble_passages(blocks: Iterable[DocumentBlock], files: DocumentFiles, is_plain: bool) -> list[Passage]:
    assembler = _PassageAssembler(files)
    for group in group_sentences(blocks, is_plain):
        if isinstance(group, SentenceBlocks):
            assembler.add_sentence(group)
        elif group.kind == BlockKind.DISPLAY:
            assembler.add_display(group)
        else:
            assembler.add_marker(group)
    return assembler.builder.build_passages()


class _PassageAssembler:
    def __init__(self, files: DocumentFiles) -> None:
        self.files = files
        self.builder = PassageBuilder(files)
        self.matrices: set[str] = set()
        self.last_sentence = ""
        # The statements of the latest display. The next sentence may become their `after`.
        self.display_drafts: list[StatementDraft] = []

    def add_marker(self, block: DocumentBlock) -> None:
        source = self.files.find_source(block.position)
        line = source.find_line_number(block.position)
        is_error = block.kind == BlockKind.ERROR
        self.builder.add_passage(
            UnparsedFormula(block.text, line, source)
            if is_error
            else ProblemBoundary(block.text, line, block.kind == BlockKind.CERTAIN_BOUNDARY)
        )
        self.last_sentence, self.display_drafts = "", []
        if block.kind != BlockKind.POSSIBLE_BOUNDARY:
            self.builder.close_chains()
        if block.kind == BlockKind.CERTAIN_BOUNDARY:
            self.matrices.clear()

    def add_sentence(self, sentence: SentenceBlocks) -> None:
        sentence_text = "".join(sentence.texts)
        if sentence_text[:1].islower() or sentence_text[:1] in "(,":
            for draft in self.display_drafts:
                draft.statement = replace(draft.statement, after=sentence_text[:_MAX_CONTEXT_CHARACTERS].strip())
        self.last_sentence, self.display_drafts = sentence_text[-_MAX_CONTEXT_CHARACTERS:].strip(), []
        block_clauses = [
            _parse_inline(block, self.matrices) if block.kind == BlockKind.INLINE else [] for block in sentence.blocks
        ]
        parts = [
            _get_single_formula(clauses) or text for clauses, text in zip(block_clauses, sentence.texts, strict=True)
        ]
        position = sentence.blocks[0].position
        self.builder.add_passage(
            DocumentSentence(_merge_words(parts), self.files.find_source(position).find_line_number(position))
        )
        start = 0
        for block, text, clauses in zip(sentence.blocks, sentence.texts, block_clauses, strict=True):
            end = start + len(text)
            if clauses:
                before, after = (
                    sentence_text[max(0, start - _MAX_CONTEXT_CHARACTERS) : start].strip(),
                    sentence_text[end : end + _MAX_CONTEXT_CHARACTERS].strip(),
                )
                self.add_inline(block, clauses, FormulaContext(False, before, after))
            start = end

    def add_inline(self, block: DocumentBlock, clauses: list[Clause], context: FormulaContext) -> None:
        """Add the `clauses` that are claims. A continuation such as `$= 5$` counts only directly after a formula."""
        has_relation = any(token.text in RELATION_SIGNS for token in block.tokens)
        follows_formula = self.builder.latest is not None and context.before[-1:] in ("", "$")
        for index, clause in enumerate(clauses):
            formula = clause.formula
            is_claim = formula and (_is_claim(formula) or (has_relation and isinstance(formula, ErrorNode)))
            if formula and is_claim and (index or follows_formula or not get_continuation(formula)):
                self.builder.add_formula(formula, clause, context)

    def add_display(self, block: DocumentBlock) -> None:
        context = FormulaContext(True, self.last_sentence, lead_in=self.last_sentence)
        self.last_sentence, self.display_drafts = "", []
        connective, open_brackets = "", 0
        for row in split_rows(block.tokens):
            context.alignment_position = next((token.position for token in row if token.text == "&"), None)
            for clause in parse_row(row, self.matrices):
                words = clause.remark
                if clause.formula:
                    clause.connective = clause.connective or connective
                    self.display_drafts += filter(None, [self.builder.add_formula(clause.formula, clause, context)])
                    connective = context.lead_in = ""
                elif self.builder.latest and words and (open_brackets > 0 or words.startswith("(")):
                    self.builder.latest.add_reason(words)
                    open_brackets += words.count("(") - words.count(")")
                elif words:
                    context.before = context.lead_in = words
                else:
                    connective = clause.connective


def _parse_inline(block: DocumentBlock, matrices: set[str]) -> list[Clause]:
    return [clause for row in split_rows(block.tokens) for clause in parse_row(row, matrices) if clause.formula]


def _get_single_formula(clauses: list[Clause]) -> Node | None:
    formula = clauses[0].formula if len(clauses) == 1 else None
    if formula is None or any(isinstance(node, ErrorNode) for node in formula.walk_tree()):
        return None
    return list_document_readings(formula)[0] if clauses[0].is_ambiguous else formula


def _merge_words(parts: list[str | Node]) -> tuple[str | Node, ...]:
    runs = groupby(parts, lambda element: isinstance(element, str))
    return tuple(element for are_words, run in runs for element in (["".join(map(str, run))] if are_words else run))


def _is_claim(formula: Node) -> bool:
    if isinstance(formula, StatementList | LogicalOperation):
        return any(map(_is_claim, formula.iter_children()))
    return isinstance(formula, Chain | QualifiedStatement | Hypothesis)
