"""The verdict on one relation between two formulas, under some facts."""

from workings.algebra.budget import UndecidedError
from workings.algebra.normal.atoms import find_variables
from workings.algebra.normal.calculus import INTEGRATION_CONSTANT
from workings.algebra.normal.derivatives import compute_derivative
from workings.algebra.normal.forms import NormalForm
from workings.algebra.normal.matrices import transpose_form
from workings.algebra.prover.comparison import ComparisonResult, decide_equality, decide_inequality
from workings.checker.claims import EQUALS, Claim
from workings.checker.finding import Finding
from workings.checker.knowledge import Knowledge, Setting
from workings.checker.rounding import Rounding
from workings.checker.slips import likely_slip
from workings.checker.wording import described
from workings.syntax import Apply, Brackets, Call, Derivative, Integral, Neg, Node, Number, find_names, sympy_to_ast

_REASONS = {
    "proved": "it follows by exact algebra",
    "tested": "no proof was found, and no counterexample in exact trials",
    "wrong": "the two sides are not equal",
}
ORDERS = ("<", "≤", ">", "≥")


class Comparer:
    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self.rounding = Rounding(knowledge)
        # The numbers that the latest step has rounded.
        self.rounded: list[Number] = []

    def finding(self, left: Node, relation: str, right: Node, setting: Setting) -> Finding:
        try:
            return self._finding(left, relation, right, setting)
        except UndecidedError as reason:
            return Finding("unchecked", str(reason))

    def _finding(self, left: Node, relation: str, right: Node, setting: Setting) -> Finding:
        if relation in (*EQUALS, "≈"):
            return self.equations(left, right, relation == "≈", setting)
        if relation in ORDERS:
            return self.inequality(left, relation, right, setting)
        if relation == "≠":
            return self.difference(*self.forms(left, right, setting), setting)
        if relation == "∈" and isinstance(right, Brackets) and len(right.items) == 2 and right.shape != "{}":
            relations = ("≥" if right.shape[0] == "[" else ">", "≤" if right.shape[1] == "]" else "<")
            return _worst(
                [self.inequality(left, *bound, setting) for bound in zip(relations, right.items, strict=True)]
            )
        raise UndecidedError(f"a statement with {relation} needs a stated distribution or a named theorem")

    def equations(self, left: Node, right: Node, approximately: bool, setting: Setting) -> Finding:
        """Intervals are compared end by end, and x = ±2 says that x is one or the other."""
        lefts, rights = components(left), components(right)
        if len(lefts) == 1 and len(rights) == 2 and not isinstance(right, Brackets) and setting.facts.unsolved:
            return self.equation((left - rights[0]) * (left - rights[1]), sympy_to_ast(0), False, setting)
        if len(lefts) != len(rights):
            raise UndecidedError("its two sides have different numbers of values")
        return _worst([self.equation(*pair, approximately, setting) for pair in zip(lefts, rights, strict=True)])

    def inequality(self, left: Node, relation: str, right: Node, setting: Setting) -> Finding:
        """Under a logarithm, as in a likelihood, the data are taken to be positive."""
        first, second = self.forms(left, right, setting)
        outcome = decide_inequality(first, relation, second, setting.facts, self.knowledge.vocabulary.has_logarithms)
        return _finding(outcome, "the inequality does not hold")

    def equation(self, left: Node, right: Node, approximately: bool, setting: Setting) -> Finding:
        if misfit := self.knowledge.vocabulary.shapes.mismatches.get((left, right)):
            return Finding("wrong", f"the shapes do not fit: {misfit}")
        first, second = self.forms(left, right, setting)
        if setting.facts.proves_zero(first - second) or self.is_other_layout(left, first, second, setting):
            return Finding("proved", _REASONS["proved"])
        if (rounded := self.rounding.holds(left, right, approximately, setting)) is not None:
            self.rounded += rounded
            return Finding("proved", "it holds to the digits shown")
        if approximately and find_variables(setting.facts.reduce_form(first - second)):
            raise UndecidedError("an approximation in letters cannot be checked")
        return _finding(
            decide_equality(first, second, setting.facts, setting.every_root),
            "the left side does not round to the right" if approximately else "",
        )

    def forms(self, left: Node, right: Node, setting: Setting) -> tuple[NormalForm, NormalForm]:
        """An integral without limits is known up to a constant, so the derivatives of the sides are compared."""
        first, second = self.knowledge.form(left, setting), self.knowledge.form(right, setting)
        if INTEGRATION_CONSTANT not in first.nested_atoms | second.nested_atoms:
            return first, second
        name = next(
            part.variable for part in (left - right).walk_tree() if isinstance(part, Integral) and not part.upper
        )
        variable = self.knowledge.translator.make_variable(name)
        if variable not in first.nested_atoms & second.nested_atoms:
            raise UndecidedError("an integral without limits has no single value")
        return compute_derivative(first, variable), compute_derivative(second, variable)

    @staticmethod
    def is_other_layout(left: Node, first: NormalForm, second: NormalForm, setting: Setting) -> bool:
        """Textbooks differ on whether a gradient is a column or a row."""
        return (
            isinstance(left, Derivative)
            and first.has_words
            and setting.facts.proves_zero(transpose_form(first) - second)
        )

    @staticmethod
    def difference(first: NormalForm, second: NormalForm, setting: Setting) -> Finding:
        outcome = decide_equality(first, second, setting.facts)
        if outcome.example:
            if find_variables(setting.facts.reduce_form(first - second)):
                return Finding("tested", f"the two sides differ in general: {described(outcome.example)}")
            return Finding("proved", f"the two sides differ: {described(outcome.example)}")
        if outcome.verdict == "tested":
            raise UndecidedError("no example was found in which the two sides differ")
        return Finding("wrong", "the two sides are equal")

    def proportion(self, claim: Claim) -> Finding:
        """Whether the ratio of the sides is free of the arguments of the function at the head of the chain."""
        if not isinstance(claim.head, Call):
            return Finding("unchecked", "it does not say in which name the sides are proportional")
        parameters = [
            self.knowledge.translator.make_variable(name) for each in claim.head.arguments for name in find_names(each)
        ]
        first, second = self.knowledge.form(claim.left), self.knowledge.form(claim.right)
        for parameter in parameters:
            outcome = decide_equality(
                compute_derivative(first, parameter) * second,
                compute_derivative(second, parameter) * first,
                self.knowledge.facts,
            )
            if outcome.example:
                return Finding("wrong", f"the ratio of the two sides depends on {parameter.name.symbol}")
        return Finding("proved", "the ratio of the two sides is free of the parameters")

    def with_slip(self, finding: Finding, left: Node, right: Node, setting: Setting) -> Finding:
        vocabulary = self.knowledge.vocabulary

        side, kept = (left, right) if right == Number(0) else (right, left)

        def mends(edited: Node) -> bool:
            return setting.facts.proves_zero(self.knowledge.form(kept, setting) - self.knowledge.form(edited, setting))

        return finding._replace(slip=likely_slip(side, mends, vocabulary.size, bool(vocabulary.shapes.shapes)))


def _worst(findings: list[Finding]) -> Finding:
    return next((finding for finding in findings if not finding.holds), findings[-1])


def _finding(outcome: ComparisonResult, complaint: str) -> Finding:
    if outcome.example:
        return Finding("wrong", complaint or _REASONS["wrong"], described(outcome.example))
    return Finding(outcome.verdict, _REASONS[outcome.verdict])


def components(node: Node) -> list[Node]:
    """The values that a side lists: the ends of an interval or of a ± b, or the entries of a tuple."""
    if isinstance(node, Brackets) and len(node.items) > 1:
        return list(node.items)
    signs = [part for part in node.walk_tree() if isinstance(part, Apply) and part.function == "pm"]
    if len(signs) != 1:
        return [node]
    margin = signs[0].arguments[0]
    return [node.substitute_nodes({signs[0]: Neg(margin)}), node.substitute_nodes({signs[0]: Brackets((margin,))})]
