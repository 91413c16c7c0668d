"""Which kind of step this is, and whether it is a claim at all."""

from contextlib import suppress

from workings.checker.finding import Finding
from workings.checker.laws import arbitrary, claims, customs, descriptions, estimates, events, matrices, noting, tables
from workings.checker.laws.deciding import Decider
from workings.checker.laws.families import Named, law_in
from workings.checker.laws.forms import EQUALS, ORDERS, equated, is_name, is_numeric, is_written_matrix, role_of
from workings.checker.laws.functions import STANDARD_NORMAL
from workings.checker.laws.ledger import Ledger
from workings.checker.laws.settling import Outcome
from workings.checker.laws.steps import FAILURES, Compare, Place, Step
from workings.checker.laws.valuing import Valuer
from workings.notation.documents.records import DocumentStatement
from workings.notation.text import text
from workings.probability.model.symbols import is_random
from workings.syntax import (
    Apply,
    Brackets,
    Call,
    Chain,
    Derivative,
    LogicalOperation,
    Matrix,
    Moment,
    Mul,
    Name,
    Node,
    Number,
    Probability,
    TableNode,
    find_names,
    find_nodes,
    make_relation,
)

_Z = Name("Z")
_DISTRIBUTED = ("~", "~iid", "~approx", "→d")
_NO_MASS = "a continuous variable takes each single value with probability 0: a density is not a probability"


class Judge:
    def __init__(self, ledger: Ledger, compare: Compare) -> None:
        self.ledger, self.compare, self.decider = ledger, compare, Decider(ledger, compare)

    def table(self, table: TableNode, statement: DocumentStatement) -> list[Finding]:
        return tables.judged(table, statement, self.decider)

    def described(self, parts: tuple[str | Node, ...]) -> None:
        descriptions.declare(parts, self.ledger)

    def step(self, step: Step, place: Place) -> Finding | None:
        ledger = self.ledger
        if step.relation in _DISTRIBUTED or (step.relation == "≈" and law_in(step.right) and not law_in(step.left)):
            return claims.judged(_with_subject(step, place.first), self.decider, place)
        if isinstance(step.left, Brackets) and step.left.given and step.relation == "=":
            return Finding("given", "it names the value that is conditioned on")
        if step.relation not in (*EQUALS, *ORDERS, "≈", "≠"):
            return None
        if self._is_definition(step):
            return self._same_variable(step) or estimates.judged(step, self.decider)
        self._assume_z(step)
        if found := claims.same_law(step, self.decider):
            return found
        if any(map(ledger.bears_on, step.sides)):
            return self._concrete(step, place)
        if any(customs.meaning(name, ledger) for name in find_names(*step.sides)):
            finding, valuer = self.decider.decide(step)
            if finding.holds or (place.first and not valuer.letters and not valuer.gaps):
                return finding
        found = self._same_variable(step) or events.judged(step, ledger, self.compare)
        return found or arbitrary.judged(step, ledger, self.compare)

    def _is_definition(self, step: Step) -> bool:
        """Whether one side is a name or a function of which nothing is known yet."""
        (left, right), ledger = step.sides, self.ledger
        if step.relation not in (*EQUALS, "≈"):
            return False
        if isinstance(left, Call) and noting.parameters_of(left):
            function = ledger.functions.get(left.function)  # type: ignore[call-overload]
            if function and (step.relation == ":=" or noting.is_further_piece(step, function)):
                return True
            if step.relation == "=" and role_of(left) and _is_about_laws(right):
                return False
        if step.relation == ":=" and isinstance(left, Name):
            return True
        if left in ledger.unfolded(right) and isinstance(left, Name):
            return False
        is_naming = isinstance(right, Name) and not ledger.is_defined(right) and not ledger.is_parameter(right)
        return (is_naming and right not in ledger.unfolded(left)) or not ledger.is_defined(left)

    def _same_variable(self, step: Step) -> Finding | None:
        """X̄ = S/50, where S is the total of a sample of 50."""
        if step.relation == "=" and all(map(self.ledger.is_random, step.sides)):
            with suppress(*FAILURES):
                left, right = map(Valuer(self.ledger).space.random, step.sides)
                if is_random(left) and (left - right).expand() == 0:
                    return Finding("proved", "the two sides are the same variable")
        return None

    def _assume_z(self, step: Step) -> None:
        """Z is standard Normal when it is compared with a decimal, or stands beside Φ or a declared variable."""
        ledger = self.ledger
        chains = [each for each in find_nodes(Chain, *find_nodes(Probability, *step.sides)) if _Z in each.walk_tree()]
        if not chains or ledger.is_random(_Z) or any(link.relation not in ORDERS for x in chains for link in x.links):
            return
        has_decimal = any(number.places for number in find_nodes(Number, *chains))
        has_phi = any(each.function == "Phi" for each in find_nodes(Apply, *step.sides))
        is_tabled = isinstance(step.right, Number) and (step.right.places or 0) >= 3
        if has_decimal or has_phi or is_tabled or ledger.laws or "normal" in ledger.words:
            ledger.laws[_Z] = Named(_Z, STANDARD_NORMAL)

    def _concrete(self, step: Step, place: Place) -> Finding | None:
        try:
            outcome = self.decider.decide(step)
        except matrices.Unwritten as reason:
            if not place.first and is_written_matrix(step.right) and not find_nodes(Matrix, step.left):
                return Finding("given", "it states the entries of a matrix")
            return Finding("unchecked", str(reason)) if find_nodes(Matrix, *step.sides) else None
        finding, valuer = outcome
        if finding.holds or finding.verdict == "carried" or step.relation == "≠":
            return finding
        if place.stands_alone and step.relation == "=" and (letters := self._letters_fixed(step, valuer)):
            return Finding("given", f"it is a condition on {' and '.join(sorted(map(text, letters)))}")
        is_open = any(gap == step.left for gap, _ in valuer.gaps) and not self.ledger.bears_on(step.right)
        if place.stands_alone and step.relation == "=" and is_open and _is_joint(step.left):
            return Finding("given", f"it states a value for {text(step.left)}")
        if valuer.gaps and finding.verdict == "unchecked" and (found := events.judged(step, self.ledger, self.compare)):
            return found
        return None if self._is_for_the_algebra(step, valuer, place) else _as_category_error(step, outcome)

    def _letters_fixed(self, step: Step, valuer: Valuer) -> set[Name]:
        """P(X > c) = 0.05 and E(X) = 5 say what a constant is. P(X ≤ x) = 1 says no such thing."""
        value, letters = valuer.found.get(step.left), valuer.letters
        if not (isinstance(step.left, Probability | Moment | Call) and value and is_numeric(step.right)):
            return set()
        is_trivial = step.right in (Number(0), Number(1)) and valuer.is_pointwise
        is_free = bool(letters - self.ledger.tied) or len(letters) > len(self.ledger.conditions)
        return letters if is_free and not is_numeric(value) and not is_trivial else set()

    def _is_for_the_algebra(self, step: Step, valuer: Valuer, place: Place) -> bool:
        """Whether the step may be a condition or a new definition, which are the algebra's to tell."""
        left, ledger = step.left, self.ledger
        unknowns = valuer.letters - ledger.parameters if valuer.space.owners else valuer.letters
        is_solved = not place.first and unknowns <= set(ledger.roots) and not find_nodes(Derivative, left)
        is_condition = step.right == Number(0) or step.relation in (*ORDERS, "≝")
        if valuer.is_pointwise or find_nodes(Matrix, *step.sides):
            return False
        if is_condition and unknowns and not is_solved:
            return True
        first, second = (set(find_names(*ledger.unfolded(side))) for side in step.sides)
        if (unknowns - ledger.tied - ledger.parameters) & (first ^ second):
            return True
        if valuer.gaps and "undeclared" in valuer.remarks:
            return True
        is_renamed = is_name(left) and not any(map(ledger.is_data, find_names(left))) and not role_of(left)
        return not place.first and is_renamed and not is_numeric(step.right) and not is_written_matrix(step.right)


def _is_about_laws(node: Node) -> bool:
    """Whether a density or a CDF is given in terms of others, which makes it a claim: f_Y(y) = f_X(y/2)/2."""
    return bool(find_nodes(Probability, node)) or any(map(role_of, find_nodes(Call, node)))


def _with_subject(step: Step, first: Node | None) -> Step:
    """In Y | X = x ~ N, the link that has "~" starts at x. In Z = (X - μ)/σ ~ N it is about Z."""
    if isinstance(first, Brackets) and first.given and isinstance(first.given[-1], Name):
        given = (*first.given[:-1], make_relation(first.given[-1], "=", step.left))
        return step._replace(left=Brackets(first.items, given=given))
    return step._replace(left=first) if isinstance(first, Name) and not is_numeric(step.left) else step


def _is_joint(node: Node) -> bool:
    """Whether this is the kind of fact that says how two variables depend on each other."""
    if isinstance(node, Probability):
        return bool(node.given) or isinstance(node.event, LogicalOperation)
    if not isinstance(node, Moment):
        return False
    return len(node.arguments) == 2 or isinstance(node.arguments[0], Mul) or bool(node.given)


def _as_category_error(step: Step, outcome: Outcome) -> Finding:
    finding, valuer = outcome
    points = [side for side in step.sides if isinstance(side, Probability) and equated(side.event)]
    is_continuous = all(symbol.source.continuous for symbol in valuer.space.owners)
    if finding.verdict == "wrong" and is_continuous and any(valuer.found.get(side) == Number(0) for side in points):
        return finding._replace(reason=_NO_MASS, slip="")
    return finding
