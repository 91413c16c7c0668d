"""AST nodes for statements: chains of relations, logical connectives and tables."""

from workings.syntax.node import Node, define_node

# The LaTeX of each relation. The key is also its plain-text form.
LATEX_BY_RELATION = frozendict(
    {
        "=": "=",
        ":=": ":=",
        "=:": "=:",
        "≡": r"\equiv",
        "=?": r"\overset{?}{=}",
        "=d": r"\overset{d}{=}",
        "≝": r"\overset{!}{=}",
        "≈": r"\approx",
        "≠": r"\ne",
        "<": "<",
        "≤": r"\le",
        ">": ">",
        "≥": r"\ge",
        "∝": r"\propto",
        "∈": r"\in",
        "∉": r"\notin",
        "⊂": r"\subseteq",
        "⊥": r"\perp",
        "→": r"\to",
        "→d": r"\overset{d}{\to}",
        "→p": r"\overset{p}{\to}",
        "~": r"\sim",
        "~iid": r"\overset{\text{iid}}{\sim}",
        "~approx": r"\overset{\cdot}{\sim}",
    }
)


@define_node
class Link(Node):
    """A relation and its right operand. `position` is the relation's offset in the source, if it was parsed."""

    relation: str
    right: Node
    reason: str = ""
    position: int | None = None

    def _get_comparison_key(self) -> tuple[object, ...]:
        return self.relation, self.right


@define_node
class Chain(Node):
    """A chain of relations, such as a = b ≈ c or 0 ≤ X < 1. Each link's left operand is the previous side."""

    first: Node
    links: tuple[Link, ...] = ()

    @property
    def sides(self) -> tuple[Node, ...]:
        return (self.first, *(link.right for link in self.links))

    @property
    def last(self) -> Node:
        return self.sides[-1]

    def with_link(self, relation: str, right: Node, reason: str = "") -> Chain:
        """Return this chain with a link appended. An "=" link whose `right` equals the last side is skipped."""
        if relation == "=" and right == self.last:
            return self
        return Chain(self.first, (*self.links, Link(relation, right, reason)))

    def with_equality(self, right: Node, reason: str = "") -> Chain:
        return self.with_link("=", right, reason)


def make_relation(left: Node, relation: str, right: Node) -> Chain:
    return Chain(left, (Link(relation, right),))


def equation(first: Node, *sides: Node) -> Chain:
    """Return the chain of equalities from `first` through `sides`, without consecutive duplicates."""
    chain = Chain(first)
    for side in sides:
        chain = chain.with_equality(side)
    return chain


@define_node
class LogicalOperation(Node):
    """Events or statements joined by "and", "or", "implies" or "iff", or a single operand negated by "not"."""

    connective: str
    operands: tuple[Node, ...]


@define_node
class StatementList(Node):
    """Independent statements on one line."""

    items: tuple[Node, ...]


@define_node
class Hypothesis(Node):
    """A labelled statistical hypothesis, which asserts nothing: H₀: p = 0.5."""

    label: Node
    statement: Node


@define_node
class QualifiedStatement(Node):
    """A statement with the conditions that qualify it: "for i ≠ j", "as n → ∞"."""

    statement: Node
    conditions: tuple[Node, ...]


@define_node
class ErrorNode(Node):
    """A placeholder for a side of a chain that failed to parse, so that the other sides can still be used."""

    reason: str


@define_node
class TableNode(Node):
    """Rows of cells, with None for an empty cell.

    `row_rules` and `column_rules` hold the counts of rows and of columns after which a rule is drawn.
    """

    rows: tuple[tuple[Node | None, ...], ...]
    row_rules: tuple[int, ...] = (1,)
    column_rules: tuple[int, ...] = (1,)
    # The source offset of each row, if the table was parsed.
    positions: tuple[int, ...] = ()

    def _get_comparison_key(self) -> tuple[object, ...]:
        return self.rows, self.row_rules, self.column_rules
