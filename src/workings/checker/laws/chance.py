"""Probabilities and moments of declared variables, without supposing an independence that the text does not state."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from itertools import combinations
from typing import TYPE_CHECKING

import sympy as sp

from workings import probability as laws
from workings.algebra.budget import UndecidedError, charge_operations
from workings.answer import Answer
from workings.checker.laws import approximating, functions, samples
from workings.checker.laws.declarations import Declaration
from workings.checker.laws.families import Named
from workings.checker.laws.forms import ORDERS, capital, equated, is_capital, stem
from workings.notation.text import text
from workings.probability.calculus.integrals import NoClosedFormError
from workings.probability.model.symbols import find_random_symbols, is_random
from workings.syntax import (
    Brackets,
    Chain,
    DistributionNode,
    LogicalOperation,
    Moment,
    Name,
    Node,
    Probability,
    make_relation,
)

if TYPE_CHECKING:
    from workings.checker.laws.valuing import Valuer

# A vain search for a closed form counts as this many operations, so that a step makes few of them.
_FAILED_SEARCH = 200_000
_MOMENTS: dict[str, Callable[..., Answer]] = {
    "E": laws.E,
    "Var": laws.Var,
    "SD": laws.SD,
    "Cov": laws.Cov,
    "Corr": laws.Corr,
}
_RELATIONS = {"=": sp.Eq, "≠": sp.Ne, "<": sp.Lt, "≤": sp.Le, ">": sp.Gt, "≥": sp.Ge}
_CONNECTIVES = {"and": sp.And, "or": sp.Or, "not": sp.Not}
_ERRORS = ("epsilon", "varepsilon", "u")


class Space:
    """The random variables of one valuation. While it `is_open`, a name stands for a variable and not for a value."""

    def __init__(self, valuer: Valuer) -> None:
        self.valuer, self.ledger = valuer, valuer.ledger
        self.is_open = False
        # For each variable that has been drawn: its name, its declaration and which copy of that it is.
        self.owners: dict[sp.Expr, tuple[Node, Declaration, Hashable]] = {}
        # The variables that are conditioned on, with their values.
        self.fixed: dict[Node, sp.Expr] = {}
        # The letters as they stand outside the moment in hand. A function inside it does not change a law's parameters.
        self._outer: dict[Node, sp.Expr] | None = None

    def random(self, node: Node) -> sp.Expr:
        return self._while(True, lambda: self.valuer.value(node))

    def closed[Result](self, find: Callable[[], Result]) -> Result:
        return self._while(False, find)

    def _while[Result](self, is_open: bool, find: Callable[[], Result]) -> Result:
        before, self.is_open = self.is_open, is_open
        try:
            return find()
        finally:
            self.is_open = before

    def require_constant(self, name: Name) -> None:
        is_error = name.letter in _ERRORS and not self.ledger.is_declared(capital(name))
        if self.is_open and (is_capital(name) or name.accent in ("hat", "tilde") or is_error):
            self.valuer.remarks.update(["undeclared"] * (not self.ledger.is_declared(name)))
            raise UndecidedError(f"the text gives no distribution for {text(name)}")

    def variable(self, node: Node) -> sp.Expr | None:
        """The variable that `node` is, if it is declared, or is an observation or a total of a sample."""
        ledger = self.ledger
        if isinstance(node, DistributionNode):
            return self.drawn(node, Named(node, node))
        if isinstance(node, Name) and (fixed := self.fixed.get(node, self.fixed.get(stem(node)))) is not None:
            return fixed if node in self.fixed else node.symbol
        if self.valuer.reading.believed and node in ledger.slipped_laws:
            law, line = ledger.slipped_laws[node]
            self.valuer.slips.add(line)
            return self.drawn(node, law)
        if isinstance(node, Name) and (conditional := self._conditional_law(node)):
            return self.drawn(node, conditional)
        if node in ledger.laws and not self._is_derived(node):
            return self.drawn(node, ledger.laws[node])
        return samples.variable(node, self)

    def _is_derived(self, node: Node) -> bool:
        """Whether a name that has a law is also defined from other variables that have one, as Z often is."""
        definitions = self.ledger.equal.get(node, [])[:1] if isinstance(node, Name) else []
        parts = [part for each in definitions for part in self.ledger.outside_moments(each, frozenset([node]))]
        capitals = [part for part in parts if is_capital(part) and part not in self.ledger.equal]
        return node not in parts and bool(capitals) and all(map(self.ledger.is_declared, capitals))

    def _conditional_law(self, name: Name) -> Declaration | None:
        own = (law for law in self.ledger.laws.values() if law.conditioning and law.names[0] in (name, stem(name)))
        return next((law for law in own if all(each in self.fixed for each, _ in law.conditioning)), None)

    def drawn(self, name: Node, law: Declaration, copy: Hashable = None, member: Node | None = None) -> sp.Expr:
        """The variable behind one of the names of a declaration."""
        inner, given = self.valuer.bound, {letter: self.fixed[each] for each, letter in law.conditioning}
        self.valuer.bound = (inner if self._outer is None else self._outer) | given
        try:
            variables = self.closed(lambda: law.variables(self.valuer, copy))
        finally:
            self.valuer.bound = inner
        variable = variables[law.names.index(member or name) if len(variables) > 1 else 0]
        return self.owned(variable, name, law, copy)

    def owned(self, variable: sp.Expr, name: Node, law: Declaration, copy: Hashable) -> sp.Expr:
        if self.valuer.reading.approximation:
            variable = approximating.stand_in(variable, self.valuer.reading.approximation)
        self.owners |= dict.fromkeys(find_random_symbols(variable), (name, law, copy))
        return variable

    def require_independent(self, *exprs: sp.Basic) -> None:
        """The probability layer takes separate declarations as independent, so the text has to say that they are."""
        owners = [self.owners[symbol] for symbol in find_random_symbols(*exprs)]
        for (first, law, copy), (second, other_law, other_copy) in combinations(owners, 2):
            if law is other_law and copy != other_copy:
                samples.require_separate(copy, other_copy, self)
            if (
                (law is other_law and (copy == other_copy or not law.is_sample))
                or isinstance(first, DistributionNode)
                or isinstance(second, DistributionNode)
            ):
                continue
            self.require_stated(first, second)

    def require_stated(self, first: Node, second: Node) -> None:
        names = isinstance(first, Name) and isinstance(second, Name)
        if not (self.valuer.reading.independent or (names and self.ledger.are_independent(first, second))):  # type: ignore[arg-type]
            self.valuer.remarks.add("dependence")
            subject = f"the observations of {text(first)}" if first == second else f"{text(first)} and {text(second)}"
            raise UndecidedError(f"the text does not say that {subject} are independent")

    def value(self, node: Probability | Moment) -> sp.Expr:
        settings, events, bare = self._sorted_conditions(node.given)
        before, outer = self.fixed, self._outer
        with self.valuer.binding(settings):
            try:
                self._outer = self.valuer.bound
                self.fixed = before | self._fixed_by(node, events, bare)
                events = [each for each in events if (equated(each) or (None,))[0] not in self.fixed]
                unfixed = [name for name in bare if name not in self.fixed]
                value = self._given_variable(node, events, unfixed) if unfixed else self._found(node, events)
            finally:
                standing, self.fixed, self._outer = self.fixed, before, outer
        named = {symbol: name for name, symbol in standing.items() if name in bare and name not in before}
        return value.xreplace({symbol: self.valuer.value(name) for symbol, name in named.items() if value.has(symbol)})

    def _sorted_conditions(self, given: tuple[Node, ...]) -> tuple[dict[Name, sp.Expr], list[Node], list[Name]]:
        """What follows a bar: values of parameters, events, and variables."""
        settings: dict[Name, Node] = {}
        events, bare = [], []
        for condition in given:
            pair = equated(condition)
            if condition in self.ledger.hypotheses or (isinstance(condition, Name) and condition.letter == "H"):
                settings |= self.ledger.hypotheses.get(condition, {})
            elif pair and not is_capital(pair[0]) and not self.ledger.is_random(pair[0]):
                settings[pair[0]] = pair[1]
            elif isinstance(condition, Name):
                bare += [condition] * (is_capital(condition) or self.ledger.is_random(condition))
            else:
                events.append(condition)
        values = {name: self.closed(lambda: self.valuer.value(value)) for name, value in settings.items()}  # noqa: B023
        return values, events, bare

    def _fixed_by(self, node: Probability | Moment, events: list[Node], bare: list[Name]) -> dict[Name, sp.Expr]:
        """The conditioning variables that act as constants: all else is independent of them, or declared given them."""
        settings = dict(filter(None, map(equated, events))) | dict.fromkeys(bare)
        parts = [part for part in self.ledger.unfolded_inside(replace(node, given=())) if isinstance(part, Name)]
        conditional = {key.items[0] for key in self.ledger.laws if isinstance(key, Brackets)}
        fixed = {}
        for name, value in settings.items():
            others = [part for part in parts if stem(part) != stem(name) and self.ledger.is_declared(part)]
            apart = all({part, stem(part)} & conditional or self.ledger.are_independent(part, name) for part in others)
            joint = any(name in law.names and len(law.names) > 1 for law in self.ledger.laws.values())
            if others and apart and not joint and not self.ledger.equal.get(name):
                fixed[name] = name.symbol if value is None else self.closed(lambda: self.valuer.value(value))  # noqa: B023
        return fixed

    def _given_variable(self, node: Probability | Moment, events: list[Node], names: list[Name]) -> sp.Expr:
        """E(Y | X) is the function E(Y | X = x), taken at X."""
        if len(names) > 1:
            raise UndecidedError("it conditions on several variables at once")
        letter, variable = Name("ξ"), self.random(names[0])

        def at(value: sp.Expr) -> sp.Expr:
            with self.valuer.binding({letter: value}):
                return self._found(node, [*events, make_relation(names[0], "=", letter)])

        point = variable if self.is_open else self.point(variable, names[0])
        if point.is_number:
            return at(point)
        if (support := functions.listed_values(variable)) is not None:
            return sp.Piecewise(*((at(value), sp.Eq(point, value)) for value in support), (0, True))
        return at(letter.symbol).xreplace({letter.symbol: point})

    def point(self, variable: sp.Expr, node: Node) -> sp.Expr:
        """The value of `node`, which is a value that `variable` might take."""
        if trial := self.valuer.trial:
            with trial.near(variable):
                return self.valuer.value(node)
        value = self.valuer.value(node)
        self.valuer.is_pointwise |= bool(value.free_symbols) and not is_random(value)
        return value

    def _found(self, node: Probability | Moment, events: list[Node]) -> sp.Expr:
        given = [self.event(each) for each in events]
        options = {"given": sp.And(*given)} if given else {}
        if isinstance(node, Probability):
            return self.probability(self.event(node.event), **options)
        arguments = list(map(self.random, node.arguments))
        self.require_independent(*arguments, *given)
        try:
            value = _MOMENTS[node.operator](*arguments, **options).value
        except NoClosedFormError:
            charge_operations(_FAILED_SEARCH)
            raise
        return samples.with_divisor(value, node.operator, arguments, self)

    def probability(self, event: sp.Basic, **options: sp.Basic) -> sp.Expr:
        if event in (sp.true, sp.false):
            return sp.Integer(bool(event))
        self.require_independent(event, *options.values())
        if self.valuer.reading.approximation == "corrected":
            event = approximating.corrected(event)
        varying = {value for value in self.valuer.bound.values() if value.is_Symbol}
        if event.free_symbols & varying and not options:
            return functions.by_formula(event)
        value = laws.P(event, **options).value
        if self.valuer.trial:
            self.valuer.trial.saw(value, (0, 1))
        return value

    def event(self, node: Node) -> sp.Basic:
        match node:
            case LogicalOperation(connective, parts) if connective in _CONNECTIVES:
                return _CONNECTIVES[connective](*map(self.event, parts))
            case Chain(_, links) if all(link.relation in (*ORDERS, "=", "≠") for link in links):
                pairs = zip(node.sides, links, strict=False)
                return sp.And(*(self._comparison(left, link.relation, link.right) for left, link in pairs))
            case Name() if node in self.ledger.equal:
                definition = self.ledger.equal[node][0]
                return self.event(definition.items[0] if isinstance(definition, Brackets) else definition)
        event = self.random(node)
        if event.is_Symbol or not isinstance(event, sp.logic.boolalg.Boolean):
            raise UndecidedError(f"the event {text(node)} is not a statement about a variable")
        return event

    def _comparison(self, left: Node, relation: str, right: Node) -> sp.Basic:
        if not (self.ledger.is_random(left) or any(isinstance(part, DistributionNode) for part in left.walk_tree())):
            second = self.random(right)
            first = self._while(True, lambda: self.point(second, left))
        else:
            first = self.random(left)
            second = self._while(True, lambda: self.point(first, right))
        return _RELATIONS[relation](first, second, evaluate=not is_random(first - second))

    def quantile(self, subject: Node, level: Node) -> sp.Expr:
        if subject == DistributionNode("N", ()):
            subject = functions.STANDARD_NORMAL
        variable = self.random(subject)
        self.require_independent(variable)
        return laws.quantile(variable, self.valuer.value(level)).value
