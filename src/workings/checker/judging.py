"""The verdict on one step: it is given, it follows, a stated distribution decides it, or it is at fault."""

from contextlib import suppress
from dataclasses import replace

from workings.algebra.budget import UndecidedError
from workings.algebra.normal.atoms import find_variables
from workings.algebra.semantics.definition_statements import find_defined_name
from workings.algebra.semantics.symbol_table import SymbolTable
from workings.checker import givens
from workings.checker.carrying import Beliefs
from workings.checker.categories import continuous_after
from workings.checker.claims import EQUALS, Claim
from workings.checker.doubts import QUOTED, doubt
from workings.checker.finding import Finding
from workings.checker.givens import assumptions, conditions, declarations, definitions
from workings.checker.givens.sorts import is_literal
from workings.checker.knowledge import Setting
from workings.checker.laws import Laws
from workings.checker.rounding import decimals_in
from workings.checker.scope import Scope
from workings.syntax import (
    Call,
    Chain,
    Derivative,
    ErrorNode,
    Infinity,
    Limit,
    Name,
    StatementList,
    find_names,
    find_nodes,
)

_OBSERVED = Finding("given", "it states an observed outcome")


class Judge:
    def __init__(self, vocabulary: SymbolTable) -> None:
        self.scope = Scope(vocabulary)
        self.beliefs = Beliefs(self.scope.knowledge, self.scope.comparer)
        self.laws = Laws(self.scope.compare)

    def finding(self, claim: Claim) -> Finding:
        scope = self.scope
        scope.comparer.rounded, self.beliefs.origin = [], None
        scope.optimum.note_derivatives(claim)
        scope.optimum.name_solutions(claim)
        if claim.supposed == "hypothesis":
            return Finding("given", "it is a hypothesis")
        if claim.left in scope.vocabulary.observable and claim.relation == "=" and is_literal(claim.right):
            return _OBSERVED
        is_equation = claim.relation in (*EQUALS, "≈") and not isinstance(claim.right, StatementList)
        return (
            self.equation(claim) if is_equation and not isinstance(claim.left, StatementList) else self.relation(claim)
        )

    def equation(self, claim: Claim) -> Finding:
        scope = self.scope
        fits = (claim.left, claim.right) not in scope.vocabulary.shapes.mismatches
        if fits and not claim.supposed and (found := self.known_already(claim) or givens.introduced(claim, scope)):
            return found
        finding, setting = scope.decided(claim)
        if finding.verdict == "proved":
            return finding
        by_law = self.by_law(claim, setting)
        if by_law and not (
            by_law.verdict == "unchecked" and find_nodes(Derivative, claim.left) and finding.verdict != "unchecked"
        ):
            return by_law
        if finding.holds:
            return finding
        if fits and (given := givens.given(claim, scope, finding)):
            return given
        if fits and (imposed := conditions.unwritten(claim, scope)):
            finding, setting = imposed
        return finding if finding.holds or finding.verdict == "given" else self.failed(claim, finding, setting)

    def relation(self, claim: Claim) -> Finding:
        scope = self.scope
        declarations.note_independence(claim, scope)
        if claim.relation == "∝":
            return definitions.opening(claim, scope) or scope.comparer.proportion(claim)
        finding, setting = scope.decided(self.as_limit(claim))
        is_about_any_function = claim.relation == "≠" and finding.holds and find_nodes(Call, claim.left, claim.right)
        if finding.verdict == "proved" or is_about_any_function:
            return finding
        found = self.by_law(claim, setting) or declarations.declared(claim, scope, finding)
        return found or (finding if finding.holds else self.failed(claim, finding, setting))

    def as_limit(self, claim: Claim) -> Claim:
        """a → b as the equation lim a = b, for a sequence that is not random."""
        if claim.relation != "→" or Name("n") not in find_names(claim.left) or self.scope.value(claim.left).random:
            return claim
        limit = Limit(claim.left, Name("n"), Infinity())
        return (
            claim if claim.left == Name("n") else replace(claim, chain=Chain(limit).with_equality(claim.right), place=0)
        )

    def known_already(self, claim: Claim) -> Finding | None:
        """f_X(x) = ... or n = 4 is a claim, and no definition, once a distribution or the data are stated."""
        if claim.place or not (name := find_defined_name(claim.left, claim.right)):
            return None
        is_call, is_fitted = isinstance(claim.left, Call), name.accent == "hat" and name.letter in "yY"
        if self.scope.is_new(name) and find_names(claim.right) and not (is_call or is_fitted):
            return None
        finding = self.laws.judge(*claim.as_typed, claim.conditions)
        if finding is None or finding.verdict == "given" or (finding.verdict == "unchecked" and not is_call):
            return None
        if finding.holds:
            with suppress(UndecidedError):
                definitions.opening(claim, self.scope)
        return self.by_law(claim, Setting(self.scope.knowledge.facts))

    def by_law(self, claim: Claim, setting: Setting) -> Finding | None:
        finding = self.laws.judge(*claim.as_typed, claim.conditions)
        match finding:
            case Finding("wrong") if claim.cues.mistake:
                return Finding("unchecked", QUOTED)
            case Finding("wrong"):
                return self.beliefs.carried(claim, setting.at_solution) or finding
            case Finding("unchecked"):
                return assumptions.cited(claim) or assumptions.marked(claim, self.scope) or finding
            case Finding("given") if claim.relation in EQUALS:
                givens.learn(claim, self.scope)
            case Finding("given") if claim.relation.startswith("~"):
                self.scope.distrust(claim.left)
        return finding

    def failed(self, claim: Claim, finding: Finding, setting: Setting) -> Finding:
        scope = self.scope
        if carried := self.beliefs.carried(claim, setting.at_solution):
            return carried
        if finding.verdict != "wrong":
            return finding
        if reason := doubt(claim, scope, setting):
            return Finding("unchecked", reason)
        if claim.relation not in EQUALS:
            return finding
        solves = any(each in scope.optimum.fixed for each in find_variables(scope.value(claim.left - claim.right)))
        if finding.counterexample and not claim.place and (setting.at_solution or solves):
            finding = finding._replace(reason="it does not follow from the earlier equations")
        return scope.comparer.with_slip(finding, claim.left, claim.right, setting)

    def record(self, claim: Claim, finding: Finding) -> None:
        scope = self.scope
        scope.see(claim.names)
        if claim.relation in EQUALS and finding.verdict not in ("wrong", "unchecked"):
            scope.latest[claim.head] = claim.right
        if finding.verdict == "given":
            scope.continuous = continuous_after(claim, scope.continuous)
        if isinstance(claim.head, ErrorNode):
            scope.illegible = claim.line
        scope.opening &= finding.verdict == "given"
        if finding.verdict != "wrong":
            new = set(decimals_in(claim.right)) - set(decimals_in(claim.left)) if claim.relation == "≈" else set()
            scope.comparer.rounding.note(claim.head, claim.right, {*scope.comparer.rounded, *new}, bool(claim.place))
        is_learned = finding.verdict == "given" or (finding.holds and definitions.settle(claim, scope))
        if is_learned and (claim.relation == "≈" or scope.comparer.rounded):
            scope.comparer.rounding.loosen(claim.right)
        if not claim.supposed and finding is not _OBSERVED:
            self.laws.note(*claim.as_typed, finding.verdict, claim.line, claim.conditions)
            self.beliefs.note(claim, finding, scope.optimum.variable_in(claim))
