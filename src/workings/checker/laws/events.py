"""Named events. Their probabilities are linear in those of the cells of their Venn diagram, so givens can be solved."""

from collections.abc import Iterator
from itertools import combinations, product

import sympy as sp

from workings.algebra.budget import UndecidedError
from workings.checker.finding import Finding
from workings.checker.laws.forms import carried, exact, is_numeric, stem
from workings.checker.laws.ledger import Ledger
from workings.checker.laws.steps import Compare, Step, believed
from workings.errors import WorkingsError
from workings.notation.text import text
from workings.syntax import Chain, LogicalOperation, Mul, Name, Node, Probability, Sum, ast_to_sympy, make_sum

MOST_EVENTS = 7
_WHOLE, _EMPTY = Name("Omega"), Name("Empty")
_OPPOSITES = {Name("-"): Name("+")}


def judged(step: Step, ledger: Ledger, compare: Compare) -> Finding | None:
    """The verdict, if the stated probabilities settle the step."""
    step = step._replace(left=_written_out(step.left, ledger), right=_written_out(step.right, ledger))
    asked = [part for side in step.sides for part in side.walk_tree() if isinstance(part, Probability)]
    if not asked or not all(map(_is_of_events, asked)):
        return None
    diagram = Diagram(ledger, asked)
    values = {each: sp.cancel(diagram.chance(each)) for each in asked}
    if any(value.has(sp.nan, sp.zoo) for value in values.values()):
        return None
    if any(value.free_symbols & diagram.unknowns for value in values.values()):
        return _in_general(step, values, diagram)
    sides = [
        side.substitute_nodes({each: exact(carried(value)) for each, value in values.items()}) for side in step.sides
    ]
    finding = compare(sides[0], step.relation, sides[1])
    if finding.verdict != "wrong":
        return finding
    if carried_on := _carried(step, asked, values, ledger, compare):
        return carried_on
    found = ", ".join(f"{text(each)} = {text(carried(value))}" for each, value in list(values.items())[:3])
    return finding._replace(reason=f"by the given probabilities, {found}")


def _in_general(step: Step, values: dict[Probability, sp.Expr], diagram: Diagram) -> Finding | None:
    try:
        left, right = (ast_to_sympy(side, values.get) for side in step.sides)  # type: ignore[arg-type]
    except WorkingsError:
        return None
    if step.relation == "=" and sp.cancel(left - right) == 0:
        return Finding("proved", "it follows from the rules of probability and what is given")
    if isinstance(step.left, Probability) and is_numeric(step.right) and not 0 <= right <= 1:
        return Finding("wrong", "a probability lies between 0 and 1")
    return None


def _carried(step: Step, asked: list[Probability], values: dict, ledger: Ledger, compare: Compare) -> Finding | None:
    """The step with the values that the writer found before, which may be rounded or wrong."""
    beliefs = {each: ledger.believed[each] for each in asked if each in ledger.believed}
    known = {each: exact(carried(value)) for each, value in values.items()} | {
        each: b.value for each, b in beliefs.items()
    }
    if beliefs and compare(step.left.substitute_nodes(known), step.relation, step.right.substitute_nodes(known)).holds:
        return believed({belief.slip for belief in beliefs.values() if belief.slip})
    return None


def _written_out(node: Node, ledger: Ledger) -> Node:
    """Σ P(A | B_i) P(B_i), term by term, over the events B_1, B_2, … that have been named."""
    if not isinstance(node, Sum):
        return node.map_children(lambda part: _written_out(part, ledger)) if not isinstance(node, Name) else node
    indexed = {
        name for name in node.body.walk_tree() if isinstance(name, Name) and name.subscripts in (("i",), ("j",), ("k",))
    }
    stated = {name for key in ledger.equal if _is_of_events(key) for name in _basic(key)}
    labels = sorted({name.subscripts for name in stated if isinstance(name, Name) and stem(name) in map(stem, indexed)})
    if not labels or (node.upper and is_numeric(node.upper) and ast_to_sympy(node.upper) != len(labels)):
        return node
    return make_sum(
        [node.body.substitute_nodes({name: stem(name).with_subscripts(*label) for name in indexed}) for label in labels]
    )


def _basic(node: Node) -> Iterator[Node]:
    if isinstance(node, Probability | LogicalOperation | Mul):
        for child in node.iter_children():
            yield from _basic(child)
    elif node != _EMPTY and node != _WHOLE:
        yield _OPPOSITES.get(node, node)  # type: ignore[call-overload]


def _is_of_events(node: Node) -> bool:
    def is_event(part: Node) -> bool:
        is_outcome = isinstance(part, Chain) and len(part.links) == 1 and part.links[0].relation == "="
        return isinstance(part, Name) or (is_outcome and isinstance(part.first, Name) and is_numeric(part.last))  # type: ignore[attr-defined]

    return isinstance(node, Probability) and all(map(is_event, _basic(node)))


class Diagram:
    """A cell says which of the events happen. Its probability is a symbol, unless the givens settle it."""

    def __init__(self, ledger: Ledger, asked: list[Probability]) -> None:
        self.ledger = ledger
        self.stated = _stated(ledger)
        self.events = self._connected(asked)
        self.stated = {key: value for key, value in self.stated.items() if set(_basic(key)) <= set(self.events)}
        groups = list(self._exclusive())
        if len(self.events) - sum(len(group) - 2 for group, _ in groups) > MOST_EVENTS:
            raise UndecidedError(f"it is about more than {MOST_EVENTS} events")
        cells = [
            frozenset(e for e, on in zip(self.events, ons, strict=True) if on)
            for ons in product((0, 1), repeat=len(self.events))
        ]
        cells = [
            cell for cell in cells if all(len(cell & group) in ((1,) if is_all else (0, 1)) for group, is_all in groups)
        ]
        self.masses: dict[frozenset[Node], sp.Expr] = {cell: sp.Dummy() for cell in cells}
        self.unknowns = set(self.masses.values())
        self._solve([sp.Add(*self.masses.values()) - 1, *(self._equation(*pair) for pair in self.stated.items())])
        self._use_independence()

    def _connected(self, asked: list[Probability]) -> list[Node]:
        events = dict.fromkeys(event for each in asked for event in _basic(each))
        for _ in self.stated:
            for key in self.stated:
                if any(_is_related(one, other) for one in _basic(key) for other in events):
                    events |= dict.fromkeys(_basic(key))
        if len(events) > 2 * MOST_EVENTS:
            raise UndecidedError(f"it is about more than {MOST_EVENTS} events")
        return list(events)

    def _exclusive(self) -> Iterator[tuple[frozenset[Node], bool]]:
        """Groups of events that exclude each other, and whether one of each group has to happen."""
        for variable in {event.first for event in self.events if isinstance(event, Chain)}:
            yield frozenset(e for e in self.events if isinstance(e, Chain) and e.first == variable), False
        for names, is_all in self.ledger.exclusive:
            group = frozenset(
                e for e in self.events if isinstance(e, Name) and (not names or e in names or stem(e) in names)
            )
            yield group, is_all and len(group) >= len(names)
        for outcome in dict.fromkeys(key.event for key in self.stated if key.given):
            causes = [key.given[0] for key in self.stated if key.event == outcome and len(key.given) == 1]
            priors = [self.stated.get(Probability(cause), sp.nan) for cause in causes]
            if len(causes) > 1 and all(cause in self.events for cause in causes) and sp.Add(*priors) == 1:
                yield frozenset(causes), True

    def _mass(self, *events: Node) -> sp.Expr:
        return sp.Add(*(mass for cell, mass in self.masses.items() if all(_happens(each, cell) for each in events)))

    def chance(self, node: Probability) -> sp.Expr:
        return self._mass(node.event, *node.given) / self._mass(*node.given)

    def _equation(self, key: Probability, value: sp.Expr) -> sp.Expr:
        if value in (0, 1):
            for cell in self.masses:
                if all(_happens(each, cell) for each in key.given) and _happens(key.event, cell) != bool(value):
                    self.masses[cell] = sp.S.Zero
        return self._mass(key.event, *key.given) - value * self._mass(*key.given)

    def _solve(self, equations: list[sp.Expr]) -> None:
        alive = sorted(
            {s for mass in self.masses.values() for s in mass.free_symbols} & self.unknowns, key=lambda s: s.dummy_index
        )
        equations = [each.xreplace(dict.fromkeys(self.unknowns - set(alive), sp.S.Zero)) for each in equations]
        solutions = sp.linsolve(equations, alive) if alive else [()]
        if not solutions:
            raise UndecidedError("the given probabilities contradict each other")
        found = dict(zip(alive, next(iter(solutions)), strict=True))
        self.masses = {cell: sp.expand(mass.xreplace(found)) for cell, mass in self.masses.items()}
        if any(mass.is_negative for mass in self.masses.values()):
            raise UndecidedError("the given probabilities contradict each other")

    def _use_independence(self) -> None:
        """P(A ∩ B) = P(A) P(B) is linear once all factors but one are known."""
        names = [event for event in self.events if isinstance(event, Name)]
        groups = [group for size in range(2, len(names) + 1) for group in combinations(names, size)]
        if any(
            (key.given and len(set(_basic(key))) > 2) or "conditionally" in self.ledger.words for key in self.stated
        ):
            return
        for group in groups:
            if all(self.ledger.are_independent(*pair) for pair in combinations(group, 2)):
                chances = [self._mass(event) for event in group]
                if sum(bool(chance.free_symbols & self.unknowns) for chance in chances) <= 1:
                    self._solve([self._mass(*group) - sp.Mul(*chances)])


def _stated(ledger: Ledger) -> dict[Probability, sp.Expr]:
    """The probabilities that were given, each as the first plain value that it was said to equal."""
    stated = {}
    for key in ledger.assumed:
        values = [
            each for each in ledger.equal.get(key, []) if not any(isinstance(p, Probability) for p in each.walk_tree())
        ]
        if isinstance(key, Probability) and _is_of_events(key) and values:
            stated[key] = ast_to_sympy(next(filter(is_numeric, values), values[0]))
    return stated


def _is_related(one: Node, other: Node) -> bool:
    return one == other or (isinstance(one, Chain) and isinstance(other, Chain) and one.first == other.first)


def _happens(event: Node, cell: frozenset[Node]) -> bool:
    match event:
        case LogicalOperation("not", (inner,)):
            return not _happens(inner, cell)
        case LogicalOperation("or", parts):
            return any(_happens(part, cell) for part in parts)
        case LogicalOperation(_, parts) | Mul(parts):
            return all(_happens(part, cell) for part in parts)
    if event in _OPPOSITES:
        return _OPPOSITES[event] not in cell  # type: ignore[index]
    return event == _WHOLE or event in cell
