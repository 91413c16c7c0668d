"""Parse a line into clauses: statements with their connectives, remarks and conditions."""

from collections.abc import Container
from dataclasses import dataclass, field, replace

from workings.notation.reader import arrays, relations
from workings.notation.reader.expressions import ExpressionParser
from workings.notation.reader.items import NotationItem, NotationItemKind, has_relation, has_sign, split_items
from workings.notation.reader.parser import ParseContext, Parser
from workings.notation.reader.segments import LineSegment, split_segments
from workings.syntax import (
    Chain,
    Hypothesis,
    LogicalOperation,
    Name,
    Node,
    QualifiedStatement,
    StatementList,
    find_names,
)

_CLAUSE_CONNECTIVES = ("implies", "iff", "because")
_RANGE_RELATIONS = frozenset({"<", "≤", ">", "≥", "≠", "∈"})


@dataclass
class Clause:
    """A statement, or only a remark if `formula` is None. `connective` relates it to the previous clause."""

    formula: Node | None
    position: int
    connective: str = ""
    remark: str = ""
    is_ambiguous: bool = False
    # A later row never continues an auxiliary clause.
    is_auxiliary: bool = False


def parse_clauses(
    items: list[NotationItem], side_parser: relations.SideParser = relations.parse_side, matrices: Container[str] = ()
) -> list[Clause]:
    """Parse the `items` of one line, calling `side_parser` for each side of a chain."""
    runs: list[list[LineSegment]] = []
    for segment in split_segments(items):
        if not runs or (segment.connective in _CLAUSE_CONNECTIVES and any(earlier.items for earlier in runs[-1])):
            runs.append([])
        runs[-1].append(segment)
    return [clause for run in runs for clause in _parse_clause(run, side_parser, ParseContext(matrices))]


def _parse_clause(run: list[LineSegment], side_parser: relations.SideParser, context: ParseContext) -> list[Clause]:
    remark = " ".join(segment.remark for segment in run if segment.remark)
    connective = next((segment.connective for segment in run if segment.connective in _CLAUSE_CONNECTIVES), "")
    run = [segment for segment in run if segment.items]
    if not run:
        return [Clause(None, 0, connective, remark)]
    owner = run[0].items[0]
    formula = _ClauseParser(ExpressionParser([], owner, context), side_parser, remark).parse_formula(run)
    declarations = [
        Clause(declaration, owner.position, is_ambiguous=context.is_ambiguous, is_auxiliary=True)
        for declaration in context.declarations
    ]
    return [*declarations, Clause(formula, owner.position, connective, remark, context.is_ambiguous)]


@dataclass
class _ClauseParser:
    parser: Parser
    side_parser: relations.SideParser
    remark: str
    statements: list[Node] = field(default_factory=list)

    def parse_formula(self, run: list[LineSegment]) -> Node:
        for segment in run:
            statements = [
                self.parse_statement(element, segment.items[0])
                for element in relations.merge_enumerations(split_items(segment.items, (",",)))
            ]
            if segment.connective == "if" and self.statements:
                self.attach_conditions(statements)
            elif segment.connective == "where":
                self.statements[:0] = [element for element in statements if not self.attach_range(element)]
            elif segment.connective == "or" and self.statements:
                self.statements[-1] = _join_statements("or", self.statements[-1], *statements)
            else:
                for element in statements:
                    self.add_statement(element)
        return self.statements[0] if len(self.statements) == 1 else StatementList(tuple(self.statements))

    def parse_statement(self, items: list[NotationItem], owner: NotationItem) -> Node:
        if has_sign(items, ":"):
            return self.parse_labelled(items)
        if has_sign(items, "and", "or", "∩", "∪"):
            return relations.parse_statement(self.parser, items, owner, self.side_parser)
        return arrays.cases_to_table(relations.parse_chain(self.parser, items, owner, self.side_parser, self.remark))

    def parse_labelled(self, items: list[NotationItem]) -> Node:
        """Parse `items` with a colon: a hypothesis after H₀, a labelled statement, or data such as `y: 1, 2, 3`."""
        label, rest, *extra_fields = split_items(items, (":",))
        colon = items[len(label)]
        is_ratio = bool(label and rest) and label[0].kind is label[-1].kind is rest[0].kind is NotationItemKind.NUMBER
        if extra_fields or is_ratio or has_relation(label) or not (has_relation(rest) or has_sign(rest, ",")):
            raise self.parser.make_error("A colon can follow only a label, such as H_0.", colon)
        if not has_relation(rest):
            return self.parse_statement(
                [*label, replace(colon, kind=NotationItemKind.RELATION, text="="), *rest], colon
            )
        name, statement = self.parser.parse_items(label, colon), self.parse_statement(rest, colon)
        is_hypothesis = isinstance(name, Name) and (name.letter == "H" or has_sign(rest, "→"))
        return Hypothesis(name, statement) if is_hypothesis else statement

    def add_statement(self, statement: Node) -> None:
        last = self.statements[-1] if self.statements else None
        if (
            isinstance(last, Hypothesis)
            and isinstance(statement, Chain)
            and _has_same_subject(last.statement, statement)
        ):
            self.statements[-1] = Hypothesis(last.label, _join_statements("and", last.statement, statement))
        elif not self.attach_range(statement):
            self.statements.append(statement)

    def attach_conditions(self, conditions: list[Node]) -> None:
        last = self.statements[-1]
        statement, earlier = (last.statement, last.conditions) if isinstance(last, QualifiedStatement) else (last, ())
        self.statements[-1] = QualifiedStatement(statement, (*earlier, *conditions))

    def attach_range(self, statement: Node) -> bool:
        """Attach `statement` as a condition if it is a range, as in `f(x) = 2x, 0 < x < 1`. Return whether it is."""
        is_condition = bool(self.statements) and _is_range_of(statement, self.statements[-1])
        if is_condition:
            self.attach_conditions([statement])
        return is_condition


def _join_statements(connective: str, first: Node, *others: Node) -> LogicalOperation:
    earlier = first.operands if isinstance(first, LogicalOperation) and first.connective == connective else (first,)
    return LogicalOperation(connective, earlier + others)


def _has_same_subject(first: Node, second: Chain) -> bool:
    """Return whether `first` and `second` start with the same letter, as statements about β₁ and β₂ do."""
    return len({name.letter for node in (first, second) for name in find_names(node)[:1]}) == 1


def _is_range_of(condition: Node, statement: Node) -> bool:
    claim = statement.statement if isinstance(statement, QualifiedStatement) else statement
    if not isinstance(condition, Chain) or not isinstance(claim, Chain) or _is_range(claim) or not _is_range(condition):
        return False
    variables = {side.letter for side in condition.sides if isinstance(side, Name) and not side.accent}
    mentioned = {text for name in find_names(claim) for text in (name.letter, *name.subscripts)}
    return bool(variables & mentioned) and claim.first not in condition.sides


def _is_range(chain: Chain) -> bool:
    return all(link.relation in _RANGE_RELATIONS for link in chain.links) or isinstance(chain.last, StatementList)
