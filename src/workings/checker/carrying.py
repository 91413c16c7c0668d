"""Steps that follow from an earlier line that is wrong, or that could not be checked."""

from contextlib import suppress
from typing import NamedTuple

from workings.algebra.budget import UndecidedError, limit_operations
from workings.algebra.normal.atoms import VariableAtom, find_variables
from workings.algebra.semantics.definition_statements import add_definition, find_defined_name
from workings.checker.claims import EQUALS, Claim
from workings.checker.comparing import Comparer
from workings.checker.finding import Finding
from workings.checker.knowledge import Equation, Knowledge, Setting, solution_of
from workings.syntax import Node, Number

# A step is tried against this many of the latest slips, within this many operations for each.
MOST_SLIPS = 4
MOST_OPERATIONS = 20_000


class Slip(NamedTuple):
    """What the writer believes since `line`: that `head` is `value`. If that is a derivative, it is 0 at `unknown`."""

    line: int
    verdict: str
    head: Node
    value: Node
    unknown: VariableAtom | None = None


class Beliefs:
    def __init__(self, knowledge: Knowledge, comparer: Comparer) -> None:
        self.knowledge, self.comparer = knowledge, comparer
        self.slips: list[Slip] = []
        # The slip from which the latest carried step follows, and the one that the chain at hand has made.
        self.origin: Slip | None = None
        self.current: Slip | None = None

    def note(self, claim: Claim, finding: Finding, unknown: VariableAtom | None) -> None:
        """A chain that has gone wrong says that its head is its latest side."""
        if claim.place == 0:
            self.current = None
        if claim.relation not in (*EQUALS, "≈") or (unknown and claim.right == Number(0)):
            return
        if finding.verdict in ("wrong", "carried", "unchecked") and not self.current:
            line, verdict = self.origin[:2] if self.origin else (claim.line, finding.verdict)
            self.current = Slip(line, verdict, claim.head, claim.right, unknown)
            self.slips.append(self.current)
            if claim.place:
                self.slips.insert(-1, Slip(line, verdict, claim.left, claim.right))
        elif self.current:
            self.slips[-1] = self.current = self.current._replace(value=claim.right)

    def carried(self, claim: Claim, at_solution: bool) -> Finding | None:
        latest = self.slips[: -MOST_SLIPS - 1 : -1]
        for slips in [*([slip] for slip in latest), *([latest] if len(latest) > 1 else [])]:
            with suppress(UndecidedError), limit_operations(MOST_OPERATIONS):
                if self.follows_by_name(claim, slips, at_solution) or self.follows(claim, slips, at_solution):
                    self.origin = slip = slips[0]
                    if slip.verdict == "unchecked":
                        return Finding("unchecked", f"it follows from line {slip.line}, which is unchecked")
                    return Finding("carried", f"it follows from line {slip.line}, which is wrong")
        return None

    def follows_by_name(self, claim: Claim, slips: list[Slip], at_solution: bool) -> bool:
        """Whether the step holds with each head read as the value that the writer found for it."""
        translator = self.knowledge.translator
        true, translator.definitions = translator.definitions, translator.definitions.copy()
        try:
            for slip in reversed(slips):
                if find_defined_name(slip.head, slip.value):
                    add_definition(translator, slip.head, slip.value)
            values = {slip.head: slip.value for slip in reversed(slips) if not isinstance(slip.head, Number)}
            left, right = claim.left.substitute_nodes(values), claim.right.substitute_nodes(values)
            setting = Setting(self.knowledge.solved() if at_solution else self.knowledge.facts, at_solution)
            return self.comparer.finding(left, claim.relation, right, setting).holds
        finally:
            translator.definitions = true

    def follows(self, claim: Claim, slips: list[Slip], at_solution: bool) -> bool:
        """Whether the step holds when the slips are assumed, with as much of the truth as agrees with them."""
        knowledge = self.knowledge
        believed = []
        for slip in slips:
            value = knowledge.form(slip.value)
            if slip.unknown and at_solution:
                knowledge.add_unknown(slip.unknown)
                believed.append(Equation(value, slip.unknown))
            else:
                believed.append(Equation(knowledge.form(slip.head) - value))
        solutions = set(map(solution_of, knowledge.unknowns))
        about_unknowns = [
            each
            for each in believed
            if at_solution and solutions & set(find_variables(knowledge.at_solution(each.difference)))
        ]
        others = [each for each in believed if each not in about_unknowns]
        facts = knowledge.built([*others, *knowledge.equations], knowledge.facts) if others else knowledge.facts
        if at_solution:
            replaced = {each.subject for each in about_unknowns}
            kept = [each for unknown, each in knowledge.conditions.items() if unknown not in replaced]
            orders = [kept, kept[::-1]] if len(kept) > 1 else [kept]
            settings = [
                Setting(knowledge.imposing(facts, about_unknowns + order, sparingly=True), True) for order in orders
            ]
        else:
            settings = [Setting(facts)]
        return any(self.comparer.finding(claim.left, claim.relation, claim.right, each).holds for each in settings)
