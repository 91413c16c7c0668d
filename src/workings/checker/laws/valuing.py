"""A step with each probability, moment, density and sum over data replaced by its value."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import sympy as sp

from workings.algebra.budget import UndecidedError, charge_operations
from workings.checker.laws import calculus, customs, data, functions, matrices
from workings.checker.laws.chance import Space
from workings.checker.laws.forms import INDICES, carried, exact, has_dots, is_arithmetic, is_numeric, key_of, listed
from workings.checker.laws.ledger import Ledger
from workings.checker.laws.steps import FAILURES, reason_of
from workings.probability.model.symbols import is_random
from workings.syntax import (
    Add,
    Apply,
    Brackets,
    Call,
    Cases,
    Chain,
    Derivative,
    EvaluationBar,
    Indicator,
    Integral,
    Limit,
    Link,
    LogicalOperation,
    Moment,
    Mul,
    Name,
    Node,
    Number,
    Probability,
    Product,
    Quantile,
    StatementList,
    Sum,
    ast_to_sympy,
    make_relation,
)

if TYPE_CHECKING:
    from workings.checker.laws.families import Named
    from workings.checker.laws.trials import Trial


class Reading(NamedTuple):
    """One way to understand a step. The first that is tried has none of these."""

    # A variance of data divides by n - 1.
    unusual: bool = False
    # The index of the parameterization for each convention group, in the laws whose text does not select one.
    parameterizations: frozendict[str, int] = frozendict()
    # Variables are independent, although the text does not say so.
    independent: bool = False
    # The null hypothesis holds, or the first-order conditions do.
    null: bool = False
    optimal: bool = False
    # Each quantity has the value that the writer last gave it, rounded or wrong as that may be.
    believed: bool = False
    # Φ is read from a printed table.
    tabled: bool = False
    # The level of a quantile is the probability to its right.
    from_right: bool = False
    # A sum over a small sample is written out term by term.
    written_out: bool = False
    # A variable is replaced by its "normal", "corrected" (for continuity) or "poisson" approximation.
    approximation: str = ""


class Valuer:
    """Values under one reading. Letters stay symbols, unless a `trial` draws numbers for them."""

    def __init__(self, ledger: Ledger, reading: Reading = Reading(), trial: Trial | None = None) -> None:  # noqa: B008
        self.ledger, self.reading, self.trial = ledger, reading, trial
        self.space = Space(self)
        self.bound: dict[Node, sp.Expr] = {}
        # Decimals that are taken at an end of their rounding.
        self.shifted: dict[Number, sp.Expr] = {}
        self.row: int | None = None
        self._unfolding: list[Node] = []
        # What the values have turned out to rest on.
        self.letters: set[Name] = set()
        self.conventions: set[Named] = set()
        self.slips: set[int] = set()
        self.is_pointwise = False
        self.found: dict[Node, Node] = {}
        # The parts that were left as they are, each with the reason.
        self.gaps: list[tuple[Node, str]] = []
        # Why: a variable is "undeclared" or "opaque", its "dependence" is not stated, or a sample is "entangled".
        self.remarks: set[str] = set()

    def rewritten(self, node: Node) -> Node:
        """`node` with values in place of its parts. Its arithmetic stays, and so do the decimals that were typed."""
        if is_numeric(node):
            return node
        if (belief := self._belief(node)) is not None:
            return self._inside(node, lambda: self.rewritten(belief))
        if self.trial and isinstance(node, Cases):
            return self.rewritten(next((body for body, where in node.branches if self.holds(where)), Number(0)))
        if _is_plain(node) and not self._is_stated(node):
            return node.map_children(self.rewritten)
        if not (
            self.trial or self.bound or self.row is not None or self.ledger.bears_on(node) or self._is_customary(node)
        ):
            self.letters.update(self.ledger.letters_in(node))
            return node
        try:
            self.found[node] = carried(self._as_read(functions.interior(self.value(node))))
        except FAILURES as failure:
            return self._opened(node, failure)
        return exact(self.found[node])

    def _is_customary(self, node: Node) -> bool:
        is_null = self.reading.null and node in self.ledger.hypotheses.get(Name("H", ("0",)), {})
        return is_null or (isinstance(node, Name) and customs.meaning(node, self.ledger) is not None)

    def _is_stated(self, node: Node) -> bool:
        """Whether this is a name such as s², whose parts have no value of their own."""
        stated = isinstance(getattr(node, "base", None), Name) and node in self.ledger.equal
        return stated and self.ledger.bears_on(node)

    def _as_read(self, value: sp.Basic) -> sp.Basic:
        if value.has(sp.nan, sp.zoo, sp.I):
            raise UndecidedError("it has no real value here")
        if self.trial and value.free_symbols:
            raise UndecidedError("a letter in it has no value")
        return functions.from_table(value) if self.reading.tabled else value

    def _opened(self, node: Node, failure: Exception) -> Node:
        """A part that has no value as a whole, with values for what stands in it."""
        if not self.trial and node not in self._unfolding:
            if (definition := functions.definition_of(node, self.ledger)) is not None:
                return self._inside(node, lambda: self.rewritten(definition))
            if isinstance(node, Sum | Product | Derivative | Integral | Limit) and not data.is_over_data(node, self):
                return replace(node, body=self.rewritten(node.body))
        self.gaps.append((node, reason_of(failure)))
        return node

    def value(self, node: Node) -> sp.Basic:
        return ast_to_sympy(node, self._meaning)

    def truth(self, *conditions: Node | None) -> sp.Basic:
        return sp.And(*(self.value(condition) for condition in conditions if condition is not None))

    def holds(self, *conditions: Node | None) -> bool:
        return bool(self.truth(*conditions))

    @contextmanager
    def binding(self, values: Mapping[Any, sp.Expr], row: int | None = None) -> Iterator[None]:
        """Give letters values for a while, and perhaps move to a row of the data."""
        before = self.bound, self.row
        self.bound, self.row = {**self.bound, **values}, self.row if row is None else row
        try:
            yield
        finally:
            self.bound, self.row = before

    def unfolded(self, quantity: Node, meanings: list[Node]) -> sp.Basic | None:
        """The value of the first of the meanings that has one. One without letters is preferred."""
        values, failure = [], None
        for meaning in meanings if quantity not in self._unfolding else ():
            try:
                values.append(self._inside(quantity, lambda: self.value(meaning)))  # noqa: B023
            except FAILURES as error:
                failure = failure or error
                continue
            if not values[-1].free_symbols or is_random(values[-1]):
                return values[-1]
        if failure and not values:
            raise failure
        return values[0] if values else None

    def _inside[Result](self, quantity: Node, find: Callable[[], Result]) -> Result:
        self._unfolding.append(quantity)
        try:
            return find()
        finally:
            self._unfolding.pop()

    def _belief(self, node: Node) -> Node | None:
        if not self.reading.believed or node in self._unfolding or node in self.bound:
            return None
        belief = self.ledger.believed.get(key_of(node))
        if belief is None or (self.space.is_open and self.ledger.is_random(node) and is_numeric(belief.value)):
            return None
        self.slips.update([belief.slip] if belief.slip else [])
        return belief.value

    def _meaning(self, node: Node) -> sp.Basic | None:
        if isinstance(node, Number):
            return self.shifted.get(node)
        charge_operations(1)
        if node in self.bound:
            return self.bound[node]
        if (belief := self._belief(node)) is not None:
            return self._inside(node, lambda: self.value(belief))
        if self.space.is_open and (variable := self.space.variable(node)) is not None:
            return variable
        if isinstance(node, Name):
            return self._name(node)
        stated = [] if self.space.is_open else self.ledger.equal.get(key_of(node), [])
        if isinstance(getattr(node, "base", None), Name) and stated:
            return self.unfolded(node, stated)
        try:
            return self._operator(node)
        except FAILURES:
            if (value := self.unfolded(node, stated)) is None:
                raise
            return value

    def _operator(self, node: Node) -> sp.Basic | None:
        match node:
            case Probability() | Moment():
                return self.space.value(node)
            case Call():
                return functions.value(node, self)
            case Quantile():
                return self.space.quantile(node.distribution, 1 - node.level if self.reading.from_right else node.level)
            case Sum() | Product() | Integral() | Derivative() | EvaluationBar() | Limit():
                return calculus.value(node, self)
            case Add(items) | Mul(items) if has_dots(items):
                return self.value(calculus.without_dots(node))
            case Apply("max" | "min" | "mean" | "median" | "maximum" | "minimum"):
                return data.summary(node, self)
            case Indicator(event):
                return sp.Piecewise((1, self.value(event)), (0, True))
            case Chain(first, (Link("∈" | "∉" | "=" as relation, values),)) if relation != "=" or listed(values):
                inside = self.value(_membership(first, values))
                return ~inside if relation == "∉" else inside
            case Chain(StatementList(items), links):
                return self.truth(*(Chain(item, links) for item in items))
            case StatementList(items):
                return self.truth(*items)
        return None

    def _name(self, name: Name) -> sp.Basic | None:
        ledger = self.ledger
        if self.reading.null and name in (null := ledger.hypotheses.get(Name("H", ("0",)), {})):
            return self.value(null[name])
        if self.reading.optimal and name in ledger.roots:
            return ledger.roots[name]
        if name in ledger.solved:
            return ledger.solved[name]
        if (value := data.value(name, self)) is not None:
            return value
        if (value := self.unfolded(name, ledger.equal.get(name, []))) is not None:
            return value
        if (square := name**2) in ledger.equal and (value := self.unfolded(square, ledger.equal[square])) is not None:
            return sp.sqrt(value)
        if name.accent == "hat" and (entry := matrices.entry_of(name, ledger)) is not None:
            return self.value(entry)
        if (custom := customs.meaning(name, ledger)) is not None and name not in self._unfolding:
            with suppress(*FAILURES):
                return self._inside(name, lambda: self.space.closed(lambda: self.value(custom)))
        if name in (Name("e"), Name("pi")):
            return None
        self.space.require_constant(name)
        if self.row is not None or any(Name(each) in self.bound for each in name.subscripts):
            places = [self.bound.get(Name(each), self.row if each in INDICES else None) for each in name.subscripts]
            numbers = [str(at) if str(at).isdigit() else each for at, each in zip(places, name.subscripts, strict=True)]
            name = replace(name, subscripts=tuple(numbers))
        self.letters.add(name)
        return self.trial.draw(name, self) if self.trial else name.symbol


def _is_plain(node: Node) -> bool:
    if isinstance(node, Add | Mul):
        return not has_dots(tuple(node.iter_children()))
    is_summary = isinstance(node, Apply) and node.function in ("max", "min", "mean", "median", "maximum", "minimum")
    return is_arithmetic(node) and not is_summary


def _membership(member: Node, values: Node) -> Node:
    """x ∈ (0, 1] and x ∈ {1, 2, …, n}, as comparisons."""
    items = listed(values) or (values.items if isinstance(values, Brackets) else ())
    if values == Name("Reals"):
        return make_relation(Number(0), "=", Number(0))
    if isinstance(values, Brackets) and values.shape != "{}" and len(items) == 2:
        lower, upper = ("≤" if end in "[]" else "<" for end in values.shape)
        return make_relation(items[0], lower, member).with_link(upper, items[1])
    if not items:
        raise UndecidedError("it is not clear which values the set holds")
    if not has_dots(items):
        return LogicalOperation("or", tuple(make_relation(member, "=", item) for item in items))
    if not has_dots(items[1:2]) and ast_to_sympy(items[1] - items[0]) != 1:
        raise UndecidedError("the pattern that the dots continue is not clear")
    start = make_relation(items[0], "≤", member)
    return start if has_dots(items[-1:]) else start.with_link("≤", items[-1])
