"""Following a problem passage by passage. The probability layer is loaded only when a step needs it."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from workings.algebra.budget import limit_operations
from workings.checker.finding import Finding
from workings.checker.laws import noting, prose
from workings.checker.laws.forms import EQUALS, equated, is_numeric, stem, tidied
from workings.checker.laws.ledger import Ledger
from workings.checker.laws.steps import FAILURES, Compare, Place, Step, reason_of
from workings.checker.prose import Text
from workings.notation.documents.records import DocumentSentence, DocumentStatement
from workings.syntax import (
    Brackets,
    Chain,
    Hypothesis,
    Link,
    Mul,
    Name,
    Node,
    Power,
    StatementList,
    TableNode,
    find_names,
    find_nodes,
)

if TYPE_CHECKING:
    from workings.checker.laws.judging import Judge

# A table may take as much work as this many operations of the algebra.
TABLE_OPERATIONS = 4_000_000
_E = Name("e")


class Laws:
    """The distributions and data that one problem has stated so far."""

    def __init__(self, compare: Compare) -> None:
        self.compare, self.ledger = compare, Ledger()
        self._statement: DocumentStatement | None = None
        self._functions: set[Name] = set()
        # The letter e is Euler's number, until it is defined as a vector of residuals.
        self._renamed: dict[Node, Node] = {}
        # The steps so far of the chain in hand, and the line of a slip among them.
        self._chain: list[Step] = []
        self._slip: int | None = None
        # The findings since the last step was noted. A step may be asked about more than once.
        self._judged: dict[Step, Finding | None] = {}

    @cached_property
    def _judge(self) -> Judge:
        from workings.checker.laws.judging import Judge

        return Judge(self.ledger, self.compare)

    def hear(self, passage: DocumentSentence | DocumentStatement) -> list[Finding]:
        """Take in a passage before its steps are judged. A table, and a bare sample, have findings of their own."""
        if isinstance(passage, DocumentSentence):
            prose.hear(Text(passage.parts), self.ledger)
            if prose.names_family(passage.parts):
                _bounded(lambda: self._judge.described(passage.parts))
            return []
        self._statement, self._chain, formula = passage, [], passage.formula
        for reason in filter(None, _reasons(passage)):
            prose.hear(Text.of(reason), self.ledger)
        for hypothesis in find_nodes(Hypothesis, formula):
            self.ledger.hypotheses[hypothesis.label] = dict(
                filter(None, map(equated, hypothesis.statement.walk_tree()))
            )
        for chain in find_nodes(Chain, formula):
            self._functions.update(_called(chain.first) if _defines_function(chain) else ())
            self._renamed |= {_E: Name("e", bold=True)} if chain.first == _E and find_names(chain.sides[-1]) else {}
        if isinstance(formula, TableNode):
            found = _bounded(lambda: self._table(formula, passage))
            return found if isinstance(found, list) else [found]
        if isinstance(formula, StatementList) and len(formula.items) > 2 and all(map(is_numeric, formula.items)):
            self.ledger.sample = formula.items
            return [Finding("given", "it states data")]
        return []

    def _table(self, table: TableNode, statement: DocumentStatement) -> list[Finding]:
        self._functions.update(name for name in _called(table) if name.letter in "pF")
        with limit_operations(TABLE_OPERATIONS):
            return self._judge.table(table.map_children(self._tidied), statement)  # type: ignore[arg-type]

    def _tidied(self, node: Node) -> Node:
        return tidied(node.substitute_nodes(self._renamed) if self._renamed else node, self._functions)

    def _step(self, left: Node, relation: str, right: Node, conditions: tuple[Node, ...]) -> Step:
        return Step(self._tidied(left), relation, self._tidied(right), tuple(map(self._tidied, conditions)))

    def _continues(self, step: Step) -> bool:
        return bool(self._chain) and self._chain[-1].right == step.left

    def judge(self, left: Node, relation: str, right: Node, conditions: tuple[Node, ...] = ()) -> Finding | None:
        """The verdict on a step, or None if no stated distribution or data set bears on it."""
        step = self._step(left, relation, right, conditions)
        if step not in self._judged:
            found = noting.data_in(step, self.ledger)
            if not found and self.ledger.may_bear_on(step):
                found = _bounded(lambda: self._judge.step(step, self._place(step, left)))
            self._judged[step] = found
        return self._judged[step]

    def _place(self, step: Step, typed: Node) -> Place:
        statement = self._statement
        assert statement is not None
        first = self._chain[0].left if self._continues(step) else None
        is_whole = any(chain.first == typed and len(chain.links) == 1 for chain in find_nodes(Chain, statement.formula))
        words = prose.words_in(statement.before, statement.after, *_reasons(statement))
        return Place(first, is_whole and not statement.connective, words, statement.line)

    def note(
        self, left: Node, relation: str, right: Node, verdict: str, line: int, conditions: tuple[Node, ...] = ()
    ) -> None:
        """Remember a step that has been judged."""
        step, ledger = self._step(left, relation, right, conditions), self.ledger
        self._judged.clear()
        if not self._continues(step):
            self._chain, self._slip = [], None
        self._chain.append(step)
        first = self._chain[0].left
        if verdict in ("wrong", "carried"):
            self._slip = self._slip or line
        if relation == "⊥":
            ledger.independent.append(frozenset(map(stem, find_names(*step.sides))))
        elif relation not in (*EQUALS, "≈", "=:"):
            if verdict == "given":
                prose.note_range(Chain(first, tuple(Link(each.relation, each.right) for each in self._chain)), ledger)
        elif all(each.relation in (*EQUALS, "≈", "=:") for each in self._chain):
            with suppress(*FAILURES):
                noting.note(first, step, verdict, self._slip, ledger)


def _bounded[Result](work: Callable[[], Result]) -> Result | Finding:
    try:
        return work()
    except FAILURES as failure:
        return Finding("unchecked", reason_of(failure))


def _reasons(statement: DocumentStatement) -> list[str]:
    return [statement.remark, *(part.reason for part in statement.formula.walk_tree() if isinstance(part, Link))]


def _called(node: Node) -> list[Name]:
    """The names that are followed by brackets with only letters or a number in them."""
    return [
        name
        for product in find_nodes(Mul, node)
        for name, brackets in zip(product.factors, product.factors[1:], strict=False)
        if isinstance(name, Name) and isinstance(brackets, Brackets) and brackets.shape == "()"
        if all(isinstance(each, Name | Power) or (name.letter in "pF" and is_numeric(each)) for each in brackets.items)
    ]


def _defines_function(chain: Chain) -> bool:
    match chain:
        case Chain(Mul((Name() as name, Brackets())), (link, *_)):
            return link.relation in EQUALS and name.letter != "n" and name not in link.right.walk_tree()
    return False
