"""A statement taken apart into its steps."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from workings.algebra.semantics.symbol_table import SymbolTable
from workings.checker.cues import Cues, cues_of
from workings.notation.documents.records import DocumentStatement
from workings.syntax import (
    Brackets,
    Chain,
    EllipsisNode,
    Hypothesis,
    LogicalOperation,
    Moment,
    Mul,
    Name,
    Node,
    QualifiedStatement,
    StatementList,
    find_names,
    make_relation,
    sympy_to_ast,
)

EQUALS = ("=", ":=", "=:", "≡", "≝", "=?")


@dataclass(frozen=True)
class Claim:
    """One link of a chain. In `chain` calls are told from products, and `typed` is the chain as it was read."""

    chain: Chain
    typed: Chain
    place: int
    statement: DocumentStatement
    cues: Cues
    conditions: tuple[Node, ...] = ()
    # A hypothesis, or one of several alternatives: it is put forward, and not claimed.
    supposed: str = ""

    @property
    def left(self) -> Node:
        return self.chain.sides[self.place]

    @property
    def right(self) -> Node:
        return self.chain.links[self.place].right

    @property
    def relation(self) -> str:
        return self.chain.links[self.place].relation

    @property
    def head(self) -> Node:
        return self.chain.first

    @property
    def is_last(self) -> bool:
        return self.place == len(self.chain.links) - 1

    @property
    def is_conclusion(self) -> bool:
        """Whether the link opens a statement after ⇒ or ⇔."""
        return self.statement.connective in ("implies", "iff") and not self.place

    @property
    def line(self) -> int:
        return self.statement.get_link_line(self.chain.links[self.place])

    @property
    def as_typed(self) -> tuple[Node, str, Node]:
        return self.typed.sides[self.place], self.relation, self.typed.links[self.place].right

    @property
    def step(self) -> Chain:
        return make_relation(*self.as_typed)

    @property
    def names(self) -> set[Name]:
        return {*find_names(self.left), *find_names(self.right)}


def claims_of(statement: DocumentStatement, formula: Node, vocabulary: SymbolTable) -> list[Claim]:
    claims = []
    for typed, conditions, supposed in _chains(formula, (), ""):
        chain = vocabulary.resolve_names(typed)
        assert isinstance(chain, Chain)
        for place, link in enumerate(chain.links):
            cues = cues_of(statement, link.reason, place == 0, len(chain.links) == 1)
            claims.append(Claim(chain, typed, place, statement, cues, conditions, supposed))
    return claims


def _chains(node: Node, conditions: tuple[Node, ...], supposed: str) -> Iterator[tuple[Chain, tuple[Node, ...], str]]:
    match node:
        case Chain(Moment() as first, (*links, last)) if any(isinstance(link.right, EllipsisNode) for link in links):
            # E(X_1) = … = E(X_n) = μ says it of every X_i.
            general: dict[Name, Node] = {
                name: replace(name, subscripts=("i",)) for name in find_names(first) if name.subscripts == ("1",)
            }
            yield Chain(first.substitute_nodes(general), (last,)), conditions, supposed
        case Chain():
            yield node, conditions, supposed
        case QualifiedStatement(statement, more):
            yield from _chains(statement, conditions + more, supposed)
        case Hypothesis(_, statement):
            yield from _chains(statement, conditions, "hypothesis")
        case StatementList(parts) | LogicalOperation("and", parts):
            for part in parts:
                yield from _chains(part, conditions, supposed)
        case LogicalOperation("or", parts) if all(
            isinstance(part, Chain) and part.links[0].relation == "=" for part in parts
        ):
            equations = [part for part in parts if isinstance(part, Chain)]
            product = Mul(tuple(Brackets((each.first - Brackets((each.last,)),)) for each in equations))
            yield Chain(product, (replace(equations[0].links[0], right=sympy_to_ast(0)),)), conditions, supposed
        case LogicalOperation(connective, parts):
            for part in parts:
                yield from _chains(part, conditions, supposed or connective)
