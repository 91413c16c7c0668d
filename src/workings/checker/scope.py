"""All that is in force at one place in a problem, and the finding for a step under it."""

import re
from collections.abc import Collection
from contextlib import suppress

from workings.algebra.budget import UndecidedError
from workings.algebra.normal.forms import ZERO, NormalForm
from workings.algebra.semantics.samples import get_sample_stem
from workings.algebra.semantics.symbol_table import SymbolTable
from workings.checker.claims import EQUALS, Claim
from workings.checker.comparing import Comparer
from workings.checker.finding import Finding
from workings.checker.knowledge import Knowledge, Setting
from workings.checker.optimum import Optimum
from workings.syntax import Chain, Moment, Name, Node, find_names


class Scope:
    def __init__(self, vocabulary: SymbolTable) -> None:
        self.vocabulary = vocabulary
        self.knowledge = Knowledge(vocabulary)
        self.translator = self.knowledge.translator
        self.optimum = Optimum(self.knowledge)
        self.comparer = Comparer(self.knowledge)
        # Nothing has been derived yet, so a statement may still be part of the problem.
        self.opening = True
        # The names that earlier steps have used, and those that were defined by something without a value.
        self.seen: set[Name] = set()
        self.vague: set[Name] = set()
        # The names in inequalities that were given, and that later lines may solve.
        self.bounded: set[Name] = set()
        # The variables whose distribution or range of values is stated, and those of them that are continuous.
        self.distributed: set[Name] = set()
        self.continuous: set[Name] = set()
        # For the head of each chain, the side that it was last found equal to.
        self.latest: dict[Node, Node] = {}
        # The letters that later statements solve for, and a word for an assumption that could not be used.
        self.solved_later: Collection[str] = ()
        self.unread: re.Match[str] | None = None
        # The latest line that could not be read, if there is one.
        self.illegible = 0

    def see(self, names: Collection[Name]) -> None:
        self.seen.update(map(self.vocabulary.get_array_key, names))

    def is_new(self, name: Name) -> bool:
        return self.vocabulary.get_array_key(name) not in self.seen

    def is_free(self, node: Node) -> bool:
        """Whether the formula is a name that is neither defined nor has a value."""
        if not isinstance(node, Name) or node.accent == "bar":
            return False
        return not self.knowledge.is_settled(self.translator.make_variable(node))

    def value(self, node: Node) -> NormalForm:
        """The form of a formula, or 0 if it has none."""
        with suppress(UndecidedError):
            return self.translator.translate_node(node)
        return ZERO

    def difference(self, claim: Claim) -> NormalForm:
        return self.translator.translate_node(claim.left) - self.translator.translate_node(claim.right)

    def distrust(self, node: Node, wholly: bool = False) -> None:
        """Something is said of these names that no example heeds: of their moments, or `wholly` of their values."""
        names = {
            get_sample_stem(name) for name in find_names(node) if name.letter not in self.vocabulary.integer_letters
        }
        (self.knowledge.unsure if wholly else self.distributed).update(names)

    def compare(self, left: Node, relation: str, right: Node, facts: Collection[Chain] = ()) -> Finding:
        """The finding for a step under the givens and some further facts. Nothing is learned from it."""
        resolved, known = self.vocabulary.resolve_names, self.knowledge.solved()
        left, right = resolved(left), resolved(right)
        for fact in facts:
            with suppress(UndecidedError):
                known = known.with_equation(self.translator.translate_node(resolved(fact.first - fact.last)))
        setting = Setting(known, bool(self.knowledge.conditions))
        finding = self.comparer.finding(left, relation, right, setting)
        is_equation = finding.verdict == "wrong" and relation in EQUALS
        return self.comparer.with_slip(finding, left, right, setting) if is_equation else finding

    def decided(self, claim: Claim) -> tuple[Finding, Setting]:
        """The finding under the first setting in which the step holds, or else under the last."""
        for setting in self.settings(claim):
            finding = self.comparer.finding(claim.left, claim.relation, claim.right, setting)
            if finding.holds:
                break
        return finding, setting

    def settings(self, claim: Claim) -> list[Setting]:
        """A derivative has to hold before its own condition applies. Other equations are about the solution."""
        knowledge, aliases = self.knowledge, self.optimum.aliases
        if not knowledge.unknowns:
            return [Setting(knowledge.facts, every_root=claim.is_conclusion and self.vocabulary.is_elementary)]
        named = {aliases[name] for name in claim.names if name in aliases}
        if self.optimum.is_identity(claim):
            own = self.optimum.variable_in(claim)
            others = [each for unknown, each in knowledge.conditions.items() if unknown != own and (own or named)]
            later = [Setting(knowledge.imposing(knowledge.facts, others), bool(own))] if others else []
            return [Setting(knowledge.facts), *later, Setting(knowledge.facts, bool(named and own))]
        names_both = any(self.translator.make_variable(name) in named for name in claim.names)
        moments = [part for part in claim.chain.walk_tree() if isinstance(part, Moment)]
        solved = knowledge.solved()
        if names_both or any(name in aliases for moment in moments for name in find_names(moment)):
            return [Setting(solved)]
        return [Setting(solved), Setting(solved, True)]
