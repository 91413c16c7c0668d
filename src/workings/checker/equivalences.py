"""The backward half of ⇔."""

from workings.algebra.normal.atoms import find_variables
from workings.checker.claims import EQUALS, Claim
from workings.checker.finding import Finding
from workings.checker.knowledge import Equation, Setting
from workings.checker.scope import Scope


class Equivalences:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        # The latest two steps, and what was known before the run of equivalences that they belong to.
        self.steps: list[Claim] = []
        self.facts = scope.knowledge.facts
        self.conditions: list[Equation] = []

    def note(self, claim: Claim) -> None:
        self.steps = [*self.steps[-1:], claim]
        if not claim.place and claim.statement.connective != "iff":
            self.facts, self.conditions = self.scope.knowledge.facts, list(self.scope.knowledge.conditions.values())

    def converse_failure(self, claim: Claim) -> Finding | None:
        """The statement before ⇔ has to follow from this one, without the help of itself."""
        scope, earlier = self.scope, self.steps[0]
        if claim.statement.connective != "iff" or claim.place or not {earlier.relation, claim.relation} <= set(EQUALS):
            return None
        difference, at_solution = scope.difference(claim), bool(scope.knowledge.conditions)
        if at_solution:
            facts = scope.knowledge.imposing(self.facts, [*self.conditions, Equation(difference)])
        else:
            facts = self.facts.with_equation(difference, set(find_variables(difference)) & set(scope.optimum.fixed))
        setting = Setting(facts, at_solution, scope.vocabulary.is_elementary)
        finding = scope.comparer.finding(earlier.left, "=", earlier.right, setting)
        if finding.verdict == "wrong":
            return finding._replace(reason="it follows from the statement before it, which does not follow from it")
        return None if finding.holds else finding
