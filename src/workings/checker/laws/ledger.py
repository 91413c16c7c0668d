"""Everything that one problem has stated so far, as it was written."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import sympy as sp

from workings.algebra.semantics.calls import strip_primes
from workings.checker.laws.forms import (
    INDICES,
    SIZE,
    capital,
    is_fitted,
    is_name,
    is_numeric,
    key_of,
    listed,
    outside_sums,
    role_of,
    stem,
    subjects_of,
)
from workings.checker.laws.steps import Step
from workings.syntax import (
    Brackets,
    Call,
    Chain,
    DistributionNode,
    Matrix,
    Moment,
    Name,
    Node,
    Number,
    Power,
    Probability,
    Quantile,
    Sum,
    find_names,
)
from workings.syntax.families import get_family_names

if TYPE_CHECKING:
    from workings.checker.laws.declarations import Declaration


def _is_standard(law: object) -> bool:
    return getattr(law, "family", "") == "N" and getattr(law, "parameters", ()) == (Number(0), Number(1))


class Function(NamedTuple):
    """A function that the text defines. Each of its formulas comes with the conditions under which it holds."""

    parameters: tuple[Node, ...]
    pieces: tuple[tuple[Node, tuple[Node, ...]], ...]


class Belief(NamedTuple):
    """The last thing that the writer made of a quantity, and the line of the slip that it rests on, if any."""

    value: Node
    slip: int | None = None


class Ledger:
    def __init__(self) -> None:
        # A law is listed under its variable: X for the sample X_i, and Brackets for Y | X.
        self.laws: dict[Node, Declaration] = {}
        self.slipped_laws: dict[Node, tuple[Declaration, int]] = {}
        self.approximated = False
        self.independent: list[frozenset[Name] | None] = []
        # Events that exclude each other, and whether one of them has to happen. No names means all events.
        self.exclusive: list[tuple[frozenset[Name], bool]] = []
        # The quantities whose values were given and not derived.
        self.assumed: list[Node] = []
        # Whether the laws are only examples that a general rule is tried on.
        self.is_example = False
        # Each quantity with what it has been said to equal, its definition first.
        self.equal: dict[Node, list[Node]] = {}
        self.functions: dict[Name, Function] = {}
        self.believed: dict[Node, Belief] = {}
        self.rounded: set[Number] = set()
        # Constants that a condition has fixed, and the conditions that have not been solved.
        self.solved: dict[Name, sp.Expr] = {}
        self.conditions: list[Chain] = []
        # The solution of the first-order conditions on data.
        self.roots: dict[Name, sp.Expr] = {}
        self.tied: set[Name] = set()
        self.ranges: dict[Name, list[Node]] = {}
        self.hypotheses: dict[Node, dict[Name, Node]] = {}
        self.outcomes: dict[tuple[Name, ...], dict[tuple[Node, ...], Node]] = {}
        self.columns: dict[Name, tuple[Node, ...]] = {}
        # Whether a row of the data stands for several observations, so that n and means are not those of the rows.
        self.is_grouped = False
        self.sample: tuple[Node, ...] = ()
        self.words: set[str] = set()

    @property
    def size(self) -> int | None:
        """The number of rows of the data, if all columns have the same."""
        sizes = {len(column) for column in self.columns.values()}
        return sizes.pop() if len(sizes) == 1 else None

    def declare(self, law: Declaration, *keys: Node) -> None:
        """Declaring a variable again discards what was known of it."""
        for key in keys:
            if (earlier := self.laws.get(key)) is not None:
                if earlier.function and earlier.function != law.function:
                    self.functions.pop(earlier.function, None)
                self._forget(key)
            self.laws[key] = law

    def record(self, name: Name, cells: tuple[Node, ...]) -> None:
        """A column of data. Its decimals are exact."""
        if self.columns.get(name, cells) != cells:
            self._forget(name)
        self.columns[name] = cells
        for key in (name, *(name.with_subscripts(index) for index in INDICES)):
            self.equal.pop(key, None)

    def _forget(self, name: Node) -> None:
        def is_about(node: Node) -> bool:
            return any(isinstance(part, Name) and name in (part, stem(part)) for part in self.unfolded(node))

        self.believed = {key: belief for key, belief in self.believed.items() if not is_about(key)}
        self.equal = {
            key: known[:1] if is_about(known[0]) else known
            for key, known in self.equal.items()
            if known and not (isinstance(key, Moment | Probability | Sum) and is_about(key))
        }
        self.slipped_laws.clear()

    def are_independent(self, first: Name, second: Name) -> bool:
        """A variable is independent of itself when the observations of its sample are."""
        return any(group is None or {stem(first), stem(second)} <= group for group in self.independent)

    def definitions_of(self, name: Name) -> list[Node]:
        """What a name equals, or else what each observation of it equals."""
        keys = [*(name.with_subscripts(index) for index in INDICES), name]
        return next((self.equal[key] for key in keys if key in self.equal), [])

    def observed(self, name: Name) -> Iterator[tuple[Name, str]]:
        """Each way to take a name as an observation: its column and its subscript."""
        for place, subscript in enumerate(name.subscripts):
            yield replace(name, subscripts=name.subscripts[:place] + name.subscripts[place + 1 :]), subscript

    def unfolded(self, node: Node) -> Iterator[Node]:
        """The parts of `node`, and those of the definitions of the names in it."""
        seen: set[Node] = set()
        pending = [node]
        while pending:
            for part in pending.pop().walk_tree():
                yield part
                if isinstance(part, Name | Call | Sum) or key_of(part) in self.equal:
                    fresh = [each for each in self._meanings(part) if each not in seen]
                    seen.update(fresh)
                    pending += fresh

    def _meanings(self, part: Node) -> list[Node]:
        if not isinstance(part, Name):
            return self.equal.get(key_of(part), [])[:1]
        if part in self.functions:
            return [body for body, _ in self.functions[part].pieces]
        if part in self.equal or not (part.subscripts or part.accent == "bar"):
            return (self.equal.get(part) or self.definitions_of(part))[:1]
        columns = (
            [stem(part)] if part.accent == "bar" else [column for column, at in self.observed(part) if self._is_row(at)]
        )
        return next((self.definitions_of(column)[:1] for column in columns if self.is_rowwise(column)), [])

    def letters_in(self, node: Node) -> set[Name]:
        """The names that `node` comes down to, which have no value."""
        if any(map(is_numeric, self.equal.get(key_of(node), []))):
            return set()
        names = find_names(*self.unfolded(node))
        return {name for name in names if name not in self.equal and name**2 not in self.equal}

    def _is_row(self, subscript: str) -> bool:
        return subscript in (*INDICES, "n") or (subscript.isdigit() and 0 < int(subscript) <= (self.size or 0))

    def is_rowwise(self, column: Name) -> bool:
        """Whether a name is defined for each observation, as e_i is, or from whole columns, as Ŷ is."""
        if any(column.with_subscripts(index) in self.equal for index in INDICES):
            return True
        return any(name in self.columns for each in self.equal.get(column, [])[:1] for name in outside_sums(each))

    def is_derived(self, name: Name) -> bool:
        return any(not listed(each) and not is_numeric(each) for each in self._meanings(name))

    def believe(self, quantity: Node, belief: Belief) -> None:
        if not is_numeric(quantity):
            self.believed[key_of(quantity)] = belief

    @property
    def parameters(self) -> set[Name]:
        """The letters that the laws are written with."""
        return {name for law in set(self.laws.values()) for part in law.parts for name in find_names(part)}

    def is_parameter(self, name: Name) -> bool:
        return name in self.parameters

    def may_bear_on(self, step: Step) -> bool:
        """A quick test that spares most steps of plain algebra any further look."""
        if self.laws or self.columns or self.tied or "~" in step.relation or is_fitted(step.left):
            return True
        kinds = (DistributionNode, Quantile, Matrix, Probability)
        parts = (part for side in step.sides for part in self.unfolded(side))
        return any(isinstance(part, kinds) or (isinstance(part, Call) and role_of(part)) for part in parts)

    def bears_on(self, node: Node) -> bool:
        """Whether a distribution or a data set is needed to give `node` its value."""
        return any(map(self._is_concrete, self.unfolded(node)))

    def _is_concrete(self, part: Node) -> bool:
        match part:
            case DistributionNode() | Quantile() | Matrix():
                return True
            case Name():
                return part in self.solved or part in self.tied or self.is_data(part)
            case Probability() | Moment():
                return bool(self.laws) and any(map(self.is_declared, self.unfolded_inside(part)))
            case Call(function, arguments) if isinstance(name := strip_primes(function)[0], Name) and role_of(part):
                subjects = subjects_of(name)[0] or [capital(each) for each in arguments if isinstance(each, Name)]
                declared = any(name == law.function for law in self.laws.values())
                return declared or any(self.is_declared(each) for one in subjects for each in self.unfolded(one))
            case Call(Name("phi" | "varphi")):
                return Name("phi") not in self.functions
            case Call():
                return bool(self.laws) and bool(role_of(part))
        return False

    def unfolded_inside(self, node: Node) -> Iterator[Node]:
        return (part for child in node.iter_children() for part in self.unfolded(child))

    def is_declared(self, part: Node) -> bool:
        if part in self.laws or (isinstance(part, Name) and stem(part) in self.laws):
            return True
        if isinstance(part, Name) and len(part.subscripts) > (part.accent != "bar"):
            kept = part.subscripts[: None if part.accent == "bar" else -1]
            if Name(part.letter, kept) in self.laws:
                return True
        conditional = [key.items[0] for key in self.laws if isinstance(key, Brackets)]
        return isinstance(part, Name) and (part in conditional or stem(part) in conditional)

    def is_score(self, event: Node) -> bool:
        """Whether an event is about Z, or about a variable with a t, χ² or F distribution."""
        found = [self.laws.get(part, part) for part in event.walk_tree()]
        return Name("Z") in event.walk_tree() or any(
            get_family_names(getattr(law, "family", "")).has_degrees_of_freedom or _is_standard(law) for law in found
        )

    def is_data(self, name: Name) -> bool:
        if not self.columns:
            return False
        plain = replace(name, accent="") if name.accent == "bar" else name
        if self.is_grouped and (name == SIZE or name.accent == "bar"):
            return False
        if name == SIZE:
            is_sample = any(column.letter in "xyXY" for column in self.columns)
            return is_sample and name not in self.equal and not self.is_parameter(name)
        return plain in self.columns or any(column in self.columns for column, _ in self.observed(plain))

    def is_defined(self, node: Node) -> bool:
        """Whether anything has been said of the name or the function that stands alone on one side of a step."""
        if isinstance(node, Call):
            return node.function in self.functions or node in self.equal or self.bears_on(node)
        if is_name(node) and not is_numeric(node):
            return (
                (node in self.believed and bool(self.believed[node].slip))
                or bool(self._meanings(node))
                or self.bears_on(node)
                or (isinstance(node, Power) and node.base in self.equal)
            )
        return True

    def remember(self, quantity: Node, value: Node, anew: bool) -> None:
        """Note that `quantity` equals `value`. Stated `anew`, it loses what it equalled before."""
        if is_numeric(quantity):
            return
        known = self.equal.setdefault(key_of(quantity), [])
        is_outcome = is_numeric(value) and known and self.is_random(known[0])
        if anew and not is_outcome:
            known.clear()
        if value not in known and value != quantity:
            known.append(value)

    def is_random(self, node: Node) -> bool:
        """Whether a declared variable stands in `node`, outside any probability or moment."""
        return any(map(self.is_declared, self.outside_moments(node, frozenset())))

    def outside_moments(self, node: Node, within: frozenset[Node] = frozenset()) -> Iterator[Node]:
        yield node
        if node not in within and not isinstance(node, Probability | Moment):
            for part in self._meanings(node) if isinstance(node, Name) else node.iter_children():
                yield from self.outside_moments(part, within | {node})
