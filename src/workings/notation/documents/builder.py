"""Accumulate passages, and extend a chain when a later row starts with a relation sign."""

from dataclasses import dataclass, field, replace
from typing import cast

from workings.notation.documents import tables
from workings.notation.documents.files import DocumentFiles
from workings.notation.documents.records import Connective, DocumentStatement, Passage, UnparsedFormula
from workings.notation.documents.recovery import CONTINUED
from workings.notation.reader.ambiguity import list_document_readings
from workings.notation.reader.clauses import Clause
from workings.syntax import (
    Chain,
    ErrorNode,
    Hypothesis,
    Link,
    LogicalOperation,
    Node,
    QualifiedStatement,
    StatementList,
    TableNode,
)


@dataclass
class StatementDraft:
    """A statement under construction, with the links and conditions that later rows add."""

    statement: DocumentStatement
    is_ambiguous: bool
    # The position of the row's `&`, which selects the chain to continue if the row has several.
    alignment_position: int | None = None
    links: list[Link] = field(default_factory=list)
    conditions: list[Node] = field(default_factory=list)

    @property
    def formula(self) -> Node:
        formula = self._append_links(self.statement.formula) if self.links else self.statement.formula
        return QualifiedStatement(formula, tuple(self.conditions)) if self.conditions else formula

    @property
    def last_side(self) -> Node:
        if self.links:
            return self.links[-1].right
        chain = self._find_open_chain(self.statement.formula)
        return chain.last if isinstance(chain, Chain) else chain

    def extend_chain(self, formula: Node, lead_in: str) -> None:
        """Append `formula`, which starts with a relation sign. `lead_in` is the prose before it."""
        if chain := get_continuation(formula):
            self.links += [_append_reason(chain.links[0], lead_in), *chain.links[1:]]
            self.conditions += formula.conditions if isinstance(formula, QualifiedStatement) else ()

    def add_reason(self, words: str) -> None:
        """Append `words`, from a row without a formula, to the reason of the last step."""
        if self.links:
            self.links[-1] = _append_reason(self.links[-1], words)
            return
        formula = self.statement.formula
        if isinstance(formula, Chain):
            formula = replace(formula, links=tuple(_append_reason(link, words) for link in formula.links))
        self.statement = replace(self.statement, formula=formula, remark=f"{self.statement.remark} {words}".strip())

    def build_passage(self) -> DocumentStatement | UnparsedFormula:
        formula, *others = list_document_readings(self.formula) if self.is_ambiguous else [self.formula]
        sides = formula.sides if isinstance(formula, Chain) else (formula,)
        if isinstance(sides[-1], ErrorNode) and all(isinstance(side, ErrorNode) for side in sides):
            return UnparsedFormula(sides[-1].reason, self.statement.line, self.statement.source)
        return replace(self.statement, formula=formula, alternatives=tuple(others))

    def _find_open_chain(self, formula: Node) -> Node:
        """Return the chain or bare expression in `formula` that a later row continues."""
        match formula:
            case QualifiedStatement(inner) | Hypothesis(_, inner):
                return self._find_open_chain(inner)
            case StatementList(statements) | LogicalOperation(_, statements):
                chains = [chain for chain in map(self._find_open_chain, statements) if isinstance(chain, Chain)]
                chains.sort(key=lambda chain: chain.links[0].position or 0)
                aligned = (
                    chain
                    for chain in chains
                    if self.alignment_position is not None and (chain.links[-1].position or 0) > self.alignment_position
                )
                return next(aligned, chains[-1] if chains else formula)
        return formula

    def _append_links(self, formula: Node) -> Node:
        open_chain = self._find_open_chain(formula)
        extended = (
            Chain(open_chain.first, (*open_chain.links, *self.links))
            if isinstance(open_chain, Chain)
            else Chain(open_chain, tuple(self.links))
        )
        return _replace_statement(formula, open_chain, extended)


def _replace_statement(formula: Node, old: Node, new: Node) -> Node:
    if formula is old:
        return new
    return (
        formula.map_children(lambda child: _replace_statement(child, old, new))
        if isinstance(formula, QualifiedStatement | Hypothesis | StatementList | LogicalOperation)
        else formula
    )


def _append_reason(link: Link, words: str) -> Link:
    return replace(link, reason=f"{link.reason} {words}".strip())


def get_continuation(formula: Node) -> Chain | None:
    """Return the chain of `formula` if it starts with a relation sign, else None."""
    chain = formula.statement if isinstance(formula, QualifiedStatement) else formula
    return chain if isinstance(chain, Chain) and chain.first is CONTINUED else None


@dataclass
class FormulaContext:
    """The layout and the surrounding prose of a formula."""

    is_displayed: bool
    before: str = ""
    after: str = ""
    # The prose directly before the row. It is the step's reason if the row continues a chain.
    lead_in: str = ""
    # The position of the row's `&`.
    alignment_position: int | None = None


class PassageBuilder:
    def __init__(self, files: DocumentFiles) -> None:
        self.files = files
        # Each group is one passage, preceded by the statements that it cites as reasons.
        self.groups: list[list[Passage | StatementDraft]] = []
        self.latest_group: list[Passage | StatementDraft] = []
        self.latest: StatementDraft | None = None
        self.latest_display: StatementDraft | None = None

    def build_passages(self) -> list[Passage]:
        return [
            entry.build_passage() if isinstance(entry, StatementDraft) else entry
            for group in self.groups
            for entry in group
        ]

    def add_passage(self, passage: Passage) -> None:
        self.groups.append([passage])

    def close_chains(self) -> None:
        self.latest = self.latest_display = None

    def add_formula(self, formula: Node, clause: Clause, context: FormulaContext) -> StatementDraft | None:
        """Add `formula` as a new statement or as a continuation, and return the latest draft."""
        for calculation in tables.find_arithmetic(formula) if isinstance(formula, TableNode) else ():
            self._start_statement(calculation, replace(clause, is_auxiliary=True), context)
        if self._merge_table(formula):
            return self.latest
        statements = formula.items if isinstance(formula, StatementList) else (formula,)
        index = next((index for index, statement in enumerate(statements) if get_continuation(statement)), None)
        earlier = (context.is_displayed and self.latest_display) or self.latest
        if index is None or earlier is None:
            self._start_statement(formula, clause, context)
            return self.latest
        for statement in statements[:index]:
            self._start_statement(statement, replace(clause, connective="because"), context)
        self._continue_chain(earlier, statements[index], clause, context)
        for statement in statements[index + 1 :]:
            self._start_statement(statement, replace(clause, connective="", is_auxiliary=True), context)
        return self.latest

    def _merge_table(self, formula: Node) -> bool:
        if self.latest is None or self.groups[-1] is not self.latest_group:
            return False
        earlier = self.latest.statement.formula
        merged = (
            isinstance(earlier, TableNode) and isinstance(formula, TableNode) and tables.merge_tables(earlier, formula)
        )
        if merged:
            self.latest.statement = replace(self.latest.statement, formula=merged)
        return bool(merged)

    def _continue_chain(self, draft: StatementDraft, formula: Node, clause: Clause, context: FormulaContext) -> None:
        is_ambiguous = clause.is_ambiguous or draft.is_ambiguous
        if draft is not self.latest or draft.statement.source is not self.files.find_source(clause.position):
            # The step may depend on an intervening statement, so start a new chain after that.
            draft = self._start_statement(draft.last_side, replace(clause, connective=""), context)
        draft.extend_chain(formula, context.lead_in)
        draft.is_ambiguous = is_ambiguous

    def _start_statement(self, formula: Node, clause: Clause, context: FormulaContext) -> StatementDraft:
        source = self.files.find_source(clause.position)
        statement = DocumentStatement(
            formula, source.find_line_number(clause.position), source, context.is_displayed, context.before,
            context.after, clause.remark, cast(Connective, clause.connective),
        )  # fmt: skip
        draft = StatementDraft(statement, clause.is_ambiguous, context.alignment_position)
        if clause.connective == "because" and self.latest:
            self.latest_group.insert(-1, draft)
            return draft
        self.groups.append([draft])
        if not clause.is_auxiliary:
            self.latest, self.latest_group = draft, self.groups[-1]
            self.latest_display = draft if context.is_displayed else self.latest_display
        return draft
