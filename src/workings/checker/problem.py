"""One problem of a document: its sentences are heard and its statements judged, in order."""

from contextlib import suppress

from workings.algebra.budget import limit_operations
from workings.algebra.semantics.calls import get_parameter_name
from workings.algebra.semantics.symbol_table import SymbolTable
from workings.checker import categories, hearing
from workings.checker.claims import EQUALS, Claim, claims_of
from workings.checker.equivalences import Equivalences
from workings.checker.finding import Finding
from workings.checker.judging import Judge
from workings.checker.results import CheckedStep
from workings.errors import WorkingsError
from workings.notation.documents.records import (
    DocumentSentence,
    DocumentStatement,
    Passage,
    ProblemBoundary,
    UnparsedFormula,
)
from workings.syntax import Apply, ErrorNode, Name, Node, find_nodes, sympy_to_ast


class Problem:
    def __init__(self, passages: list[Passage]) -> None:
        self.passages = passages
        self.texts = {id(passage): hearing.texts_of(passage) for passage in passages}
        statements = [passage for passage in passages if isinstance(passage, DocumentStatement)]
        declared = hearing.declarations([text for texts in self.texts.values() for text in texts], statements)
        self.vocabulary = SymbolTable([statement.formula for statement in statements], declared)
        self.judge = Judge(self.vocabulary)
        self.scope = self.judge.scope
        self.equivalences = Equivalences(self.scope)
        self.claims = {id(each): claims_of(each, each.formula, self.vocabulary) for each in statements}
        # For each name that a chain opens with, the last step of the last such chain, until that is reached.
        every = [claim for claims in self.claims.values() for claim in claims]
        self.results = {name: claim for claim in every if (name := get_parameter_name(claim.head))}
        self.estimated = {name.with_accent("") for name in self.results if name.accent == "hat"}

    def steps(self) -> list[list[CheckedStep]]:
        """The steps of each passage. What is yet to be shown is judged last, when all has been said."""
        read = [self.read(passage) for passage in self.passages]
        return [[self.step(each) if isinstance(each, Claim) else each for each in steps] for steps in read]

    def read(self, passage: Passage) -> list[CheckedStep | Claim]:
        for text in self.texts[id(passage)]:
            hearing.hear(text, self.scope)
        match passage:
            case ProblemBoundary():
                self.scope.opening = True
            case UnparsedFormula(reason, line, source):
                self.scope.illegible = line
                return [CheckedStep.of(Finding("unchecked", reason), line, source, None)]
            case DocumentSentence():
                self.judge.laws.hear(passage)
            case DocumentStatement(formula, line, source):
                if findings := self.judge.laws.hear(passage):
                    return [CheckedStep.of(finding, line, source, formula) for finding in findings]
                with suppress(WorkingsError), limit_operations():
                    self.scope.optimum.note_problem(self.vocabulary.resolve_names(formula))
                claims = self.claims[id(passage)]
                return [claim if claim.cues.goal else self.step(claim) for claim in claims]
        return []

    def step(self, claim: Claim) -> CheckedStep:
        name = get_parameter_name(claim.head)
        is_final = name is not None and self.results.get(name) is claim
        self.scope.solved_later = {each.letter for each, last in self.results.items() if last.chain is not claim.chain}
        try:
            with limit_operations():
                self.equivalences.note(claim)
                finding = categories.category_error(claim, self.scope.continuous) or self.finding(claim, is_final)
        except WorkingsError as reason:
            finding = Finding("unchecked", str(reason))
        with suppress(WorkingsError), limit_operations():
            self.judge.record(claim, finding)
        if name and is_final:
            del self.results[name]
        return CheckedStep.of(finding, claim.line, claim.statement.source, claim.step)

    def finding(self, claim: Claim, is_final: bool) -> Finding:
        finding = self.judge.finding(claim)
        if finding.verdict == "given" and (unread := find_nodes(ErrorNode, claim.left, claim.right)):
            return Finding("unchecked", unread[0].reason)
        if finding.verdict == "wrong":
            return self.other_reading(claim) or self.loosely(claim) or finding
        # An identity may hold the parameter, as θ̂ = θ + (θ̂ − θ) does.
        is_identity = finding.verdict == "proved" and not self.scope.knowledge.conditions
        if is_final and claim.relation in EQUALS and finding.verdict != "carried" and not is_identity:
            finding = categories.parameter_in_estimator(claim, self.estimated) or finding
        return (finding.holds and self.equivalences.converse_failure(claim)) or finding

    def other_reading(self, claim: Claim) -> Finding | None:
        """1/2 x may be either of two things, and is wrong only if both are."""
        place = [id(each) for each in self.claims[id(claim.statement)]].index(id(claim))
        for formula in claim.statement.alternatives:
            for other in claims_of(claim.statement, formula, self.vocabulary)[place : place + 1]:
                finding = self.judge.laws.judge(*other.as_typed, other.conditions) or self.scope.decided(other)[0]
                if finding.verdict != "wrong":
                    return finding
        return None

    def loosely(self, claim: Claim) -> Finding | None:
        """0.35 × 100 = 35% and n = 96.04 ≈ 97 are what everyone writes."""
        left = claim.left
        readings: dict[str, Node] = {}
        if r"\%" in claim.statement.source.get_line(claim.line) and sympy_to_ast(100) in left.walk_tree():
            readings["as a percentage"] = left / 100
        if claim.relation == "≈" and claim.head == Name("n"):
            readings["once it is rounded up"] = Apply("ceiling", (left,))
        holding = (how for how, each in readings.items() if self.scope.compare(each, claim.relation, claim.right).holds)
        return next((Finding("proved", f"it holds {how}") for how in holding), None)
