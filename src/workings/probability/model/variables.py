"""Random variables, and the expressions and events that Python's operators build from them."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import cached_property, reduce
from operator import or_
from typing import Any, ClassVar, NoReturn

import sympy as sp

from workings.errors import WorkingsError
from workings.inputs.numbers import is_decimal, number
from workings.probability.model.conditions import compare_values, find_sign
from workings.probability.model.domains import (
    DomainViolation,
    find_logarithm_violations,
    find_power_violations,
    find_violations,
)
from workings.probability.model.names import DERIVED_LETTERS, NameRequest
from workings.probability.model.pointwise import UndefinedExpressionError, make_evaluator
from workings.probability.model.symbols import (
    RandomSymbol,
    SamplePoint,
    find_random_symbols,
    is_random,
    resolve_definitions,
)
from workings.syntax import Apply, LogicalOperation, Name, Node, make_relation, sympy_to_ast
from workings.syntax.to_sympy import evaluate_power
lazy from workings.answer import Step

# The signs of left - right at which each relation holds.
RELATION_SIGNS = frozendict({"=": (0,), "≠": (-1, 1), "<": (-1,), "≤": (-1, 0), ">": (1,), "≥": (0, 1)})
NEGATED_RELATIONS = frozendict({"=": "≠", "≠": "=", "<": "≥", "≤": ">", ">": "≤", "≥": "<"})
REVERSED_RELATIONS = frozendict({"=": "=", "≠": "≠", "<": ">", "≤": "≥", ">": "<", "≥": "≤"})


class DescriptionHooks:
    """The callbacks that print a variable or an event. `workings.probability` sets them when it is imported."""

    describe_subject: ClassVar[Callable[[RandomVariable | Event], str]]
    state_givens: ClassVar[Callable[[RandomVariable], Iterator[Step]]]


class RandomVariable:
    """A random variable. `form` is its SymPy expression, and `node` is that expression as it was typed."""

    # These make NumPy and SymPy numbers defer mixed arithmetic to this class.
    __array_ufunc__ = None
    _op_priority = 100.0

    def __init__(self, form: sp.Expr, node: Node | None = None, decimals: bool = False) -> None:
        self.form, self._node, self.decimals = form, node, decimals

    @cached_property
    def expr(self) -> sp.Expr:
        """`form` with its named expressions expanded."""
        return resolve_definitions(self.form)

    @property
    def node(self) -> Node:
        return self._node or sympy_to_ast(self.form, self.decimals)

    @cached_property
    def mentions(self) -> frozenset[sp.Symbol]:
        """Every symbol in the source expression, including those that cancel."""
        return frozenset(self.form.free_symbols)

    @cached_property
    def violations(self) -> tuple[DomainViolation, ...]:
        """The domain violations of the source expression, including those that SymPy cancels, as in X/X."""
        named = find_definitions(self.form).values()
        return (
            *(violation for definition in named for violation in definition.violations),
            *find_violations(self.form),
        )

    def named(self, name: str) -> RandomVariable:
        """Return this expression as a variable with the display name `name`: `(2*X + 10).named("Y")`."""
        return RandomVariable(RandomSymbol.create_symbol(NameRequest(name), definition=self))

    def between(self, lower: object, upper: object) -> Event:
        """Return the event lower ≤ X ≤ upper, with both bounds included."""
        if _is_infinite(lower, -math.inf):
            return self <= upper
        if _is_infinite(upper, math.inf):
            return self >= lower
        low, high = coerce_variable(lower), coerce_variable(upper)
        if not is_random(high.form - low.form) and find_sign(high.form - low.form) == -1:
            raise WorkingsError(f"between({lower}, {upper}) has its bounds in the wrong order. Pass lower first.")
        return CompoundEvent(
            "and", (self >= low, self <= high), make_relation(low.node, "≤", self.node).with_link("≤", high.node)
        )

    def isin(self, values: Iterable[object]) -> Event:
        """Return the event that the variable equals one of `values`."""
        if not isinstance(values, Iterable) or isinstance(values, str) or not (events := [self == v for v in values]):
            raise WorkingsError("isin takes a list of one or more values, such as X.isin([2, 4, 6]).")
        return reduce(or_, events)

    def exp(self) -> RandomVariable:
        return _make_derived_variable(sp.exp(self.form), Apply("exp", (self.node,)), self)

    def log(self) -> RandomVariable:
        """The natural logarithm."""
        violations = find_logarithm_violations(self.form)
        return _make_derived_variable(sp.log(self.form), Apply("log", (self.node,)), self, violations=violations)

    def sqrt(self) -> RandomVariable:
        violations = find_power_violations(self.form, sp.S.Half)
        return _make_derived_variable(sp.sqrt(self.form), Apply("sqrt", (self.node,)), self, violations=violations)

    def make_given_steps(self) -> Iterator[Step]:
        """Yield the statements of this variable for a problem's text: its table, distribution or definition."""
        return DescriptionHooks.state_givens(self)

    def __add__(self, other: object) -> RandomVariable:
        term = coerce_variable(other)
        return _make_derived_variable(self.form + term.form, self.node + term.node, self, term)

    def __radd__(self, other: object) -> RandomVariable:
        term = coerce_variable(other)
        return self if term.form == 0 else term + self

    def __sub__(self, other: object) -> RandomVariable:
        term = coerce_variable(other)
        return _make_derived_variable(self.form - term.form, self.node - term.node, self, term)

    def __rsub__(self, other: object) -> RandomVariable:
        return coerce_variable(other) - self

    def __mul__(self, other: object) -> RandomVariable:
        factor = coerce_variable(other)
        first, second = (self, factor) if is_random(factor.form) else (factor, self)
        if first.form == 1 and not first.violations:
            return second
        node = second.node**2 if first.node == second.node else first.node * second.node
        return _make_derived_variable(self.form * factor.form, node, self, factor)

    __rmul__ = __mul__

    def __truediv__(self, other: object) -> RandomVariable:
        divisor = coerce_variable(other)
        form = self.form * evaluate_power(divisor.form, sp.S.NegativeOne)
        violations = find_power_violations(divisor.form, sp.S.NegativeOne)
        return _make_derived_variable(form, self.node / divisor.node, self, divisor, violations=violations)

    def __rtruediv__(self, other: object) -> RandomVariable:
        return coerce_variable(other) / self

    def __pow__(self, other: object) -> RandomVariable:
        exponent = coerce_variable(other)
        form = self.form**exponent.form if self.form.is_Symbol else evaluate_power(self.form, exponent.form)
        violations = find_power_violations(self.form, exponent.form)
        return _make_derived_variable(form, self.node**exponent.node, self, exponent, violations=violations)

    def __rpow__(self, other: object) -> RandomVariable:
        return coerce_variable(other) ** self

    def __mod__(self, other: object) -> RandomVariable:
        divisor = coerce_variable(other)
        multiple = RandomVariable(sp.floor((self / divisor).form, evaluate=False))
        return self - divisor * multiple

    def __neg__(self) -> RandomVariable:
        return _make_derived_variable(-self.form, -self.node, self)

    def __pos__(self) -> RandomVariable:
        return self

    def __abs__(self) -> RandomVariable:
        return _make_derived_variable(sp.Abs(self.form), Apply("abs", (self.node,)), self)

    def __eq__(self, other: object) -> Event:  # type: ignore[override]
        return Comparison(self, "=", coerce_variable(other))

    def __ne__(self, other: object) -> Event:  # type: ignore[override]
        return Comparison(self, "≠", coerce_variable(other))

    def __lt__(self, other: object) -> Event:
        return Comparison(self, "<", coerce_variable(other))

    def __le__(self, other: object) -> Event:
        return Comparison(self, "≤", coerce_variable(other))

    def __gt__(self, other: object) -> Event:
        return Comparison(self, ">", coerce_variable(other))

    def __ge__(self, other: object) -> Event:
        return Comparison(self, "≥", coerce_variable(other))

    __hash__ = object.__hash__

    def __and__(self, other: object) -> NoReturn:
        raise WorkingsError("& and | join events, each in brackets: (X > 1) & (Y < 2). For a condition, use given=.")

    __rand__ = __or__ = __ror__ = __and__

    def __float__(self) -> NoReturn:
        raise WorkingsError("A random variable is not one number. Use E(X), or X.exp(), X.log() and X.sqrt().")

    def __deepcopy__(self, memo: object) -> RandomVariable:
        return self

    def _sympy_(self) -> sp.Expr:
        return self.form

    def __repr__(self) -> str:
        return DescriptionHooks.describe_subject(self)


class Event:
    """An event. It has a probability and no truth value."""

    @property
    def node(self) -> Node:
        raise NotImplementedError

    @property
    def key(self) -> Hashable:
        """A hashable value that is equal for equivalent spellings of the event."""
        raise NotImplementedError

    def iterate_comparisons(self) -> Iterator[Comparison]:
        raise NotImplementedError

    def make_predicate(self) -> Callable[[SamplePoint], bool]:
        """Return a function that tests whether the event occurs at a point of the declared variables."""
        raise NotImplementedError

    def map_comparisons(self, transform: Callable[[Comparison], Event]) -> Event:
        """Return this event with `transform` applied to each comparison."""
        raise NotImplementedError

    def make_complement(self) -> Event:
        """Return the complement, with the negation pushed down to the comparisons."""
        raise NotImplementedError

    @property
    def sides(self) -> list[RandomVariable]:
        return [side for comparison in self.iterate_comparisons() for side in (comparison.left, comparison.right)]

    @property
    def differences(self) -> list[sp.Expr]:
        return [comparison.difference for comparison in self.iterate_comparisons()]

    def flatten_operands(self, connective: str) -> tuple[Event, ...]:
        """Return the events that `connective` joins into this one, flattening nested uses of it."""
        return (self,)

    def __and__(self, other: object) -> Event:
        return self._join_with("and", other)

    def __or__(self, other: object) -> Event:
        return self._join_with("or", other)

    __rand__, __ror__ = __and__, __or__

    def __invert__(self) -> Event:
        return CompoundEvent("not", (self,))

    def __bool__(self) -> NoReturn:
        raise WorkingsError(
            "An event has no truth value. Write X.between(a, b) for a <= X <= b, join events with & and | "
            "(and ~ for not), and use maximum(X, Y) or minimum(X, Y) for max and min."
        )

    def __repr__(self) -> str:
        return DescriptionHooks.describe_subject(self)

    def _join_with(self, connective: str, other: object) -> Event:
        return CompoundEvent(
            connective, (*_get_chain_operands(self, connective), *_get_chain_operands(coerce_event(other), connective))
        )


class Comparison(Event):
    def __init__(self, left: RandomVariable, relation: str, right: RandomVariable) -> None:
        self.left, self.relation, self.right = left, relation, right

    @cached_property
    def difference(self) -> sp.Expr:
        """left - right, with named expressions unexpanded."""
        return self.left.form - self.right.form

    @property
    def node(self) -> Node:
        return make_relation(self.left.node, self.relation, self.right.node)

    @property
    def key(self) -> Hashable:
        return self.difference, self.relation

    def iterate_comparisons(self) -> Iterator[Comparison]:
        yield self

    def make_predicate(self) -> Callable[[SamplePoint], bool]:
        sides = self.left.expr, self.right.expr
        if sides[0].free_symbols & sides[1].free_symbols:
            # A variable that cancels between the sides is not enumerated, so a point has no value for it.
            sides = sides[0] - sides[1], sp.S.Zero
        left, right = map(make_evaluator, sides)
        signs = RELATION_SIGNS[self.relation]
        return lambda point: compare_values(left(point), right(point)) in signs

    def map_comparisons(self, transform: Callable[[Comparison], Event]) -> Event:
        return transform(self)

    def make_complement(self) -> Event:
        return Comparison(self.left, NEGATED_RELATIONS[self.relation], self.right)


class CompoundEvent(Event):
    def __init__(self, connective: str, operands: tuple[Event, ...], node: Node | None = None) -> None:
        self.connective, self.operands, self._node = connective, operands, node

    @property
    def node(self) -> Node:
        return (
            self._node
            or _make_interval_node(self)
            or LogicalOperation(self.connective, tuple(operand.node for operand in self.operands))
        )

    @property
    def key(self) -> Hashable:
        return self.connective, frozenset(operand.key for operand in self.flatten_operands(self.connective))

    def iterate_comparisons(self) -> Iterator[Comparison]:
        for operand in self.operands:
            yield from operand.iterate_comparisons()

    def make_predicate(self) -> Callable[[SamplePoint], bool]:
        tests = [operand.make_predicate() for operand in self.operands]
        if self.connective == "not":
            return lambda point: not tests[0](point)
        decisive = self.connective == "or"

        def evaluate_at(point: SamplePoint) -> bool:
            """An operand may be undefined where another decides the result, as in X ≠ 0 and 1/X > 1."""
            undefined = None
            for test in tests:
                try:
                    if test(point) == decisive:
                        return decisive
                except UndefinedExpressionError as error:
                    undefined = error
            if undefined:
                raise undefined
            return not decisive

        return evaluate_at

    def map_comparisons(self, transform: Callable[[Comparison], Event]) -> Event:
        return CompoundEvent(self.connective, tuple(operand.map_comparisons(transform) for operand in self.operands))

    def make_complement(self) -> Event:
        if self.connective == "not":
            return self.operands[0]
        return CompoundEvent(
            "or" if self.connective == "and" else "and", tuple(operand.make_complement() for operand in self.operands)
        )

    def flatten_operands(self, connective: str) -> tuple[Event, ...]:
        if connective != self.connective:
            return (self,)
        return (
            self.operands
            if connective == "not"
            else tuple(p for operand in self.operands for p in operand.flatten_operands(connective))
        )


def join_events(connective: str, events: list[Event]) -> Event:
    return CompoundEvent(connective, tuple(events)) if len(events) > 1 else events[0]


def _get_chain_operands(event: Event, connective: str) -> tuple[Event, ...]:
    """Return the operands to which a further `connective` appends, as in A & B & C. An interval is not split."""
    if isinstance(event, CompoundEvent) and event.connective == connective and isinstance(event.node, LogicalOperation):
        return event.operands
    return (event,)


def _make_interval_node(event: CompoundEvent) -> Node | None:
    """Return the node a < X < b if `event` is X > a and X < b, and otherwise None."""
    match event.connective, event.operands:
        case "and", (Comparison(relation=">" | "≥") as low, Comparison(relation="<" | "≤") as high):
            if low.left.form == high.left.form:
                start = make_relation(low.right.node, REVERSED_RELATIONS[low.relation], low.left.node)
                return start.with_link(high.relation, high.right.node)
    return None


def find_definitions(*exprs: sp.Basic) -> dict[RandomSymbol, RandomVariable]:
    """Map each named expression in `exprs` to its definition."""
    return {s: s.definition for s in find_random_symbols(*exprs) if isinstance(s.definition, RandomVariable)}


def coerce_variable(argument: object) -> RandomVariable:
    """Convert a variable, a number or a SymPy expression in variables to a variable."""
    if isinstance(argument, RandomVariable):
        return argument
    if isinstance(argument, Event):
        raise WorkingsError("This is an event, where a random variable is needed. Its probability is P(event).")
    return RandomVariable(number(argument, "A value used with a random variable"), decimals=is_decimal(argument))


def ensure_named(argument: RandomVariable) -> RandomVariable:
    """Return `argument` as a named variable, so that it can have a table or a density."""
    if isinstance(argument.form, RandomSymbol) and isinstance(argument.node, Name):
        return argument
    return RandomVariable(RandomSymbol.create_symbol(NameRequest(letters=DERIVED_LETTERS), definition=argument))


def _make_derived_variable(
    form: sp.Expr, node: Node, *operands: RandomVariable, violations: Iterable[DomainViolation] = ()
) -> RandomVariable:
    if form.is_number and (form is sp.nan or form.is_real is False):
        raise WorkingsError(
            "The expression is a constant that is not a real number, such as log(0) or √(-1). Correct it."
        )
    result = RandomVariable(form, node, any(operand.decimals for operand in operands))
    result.mentions = frozenset().union(*(operand.mentions for operand in operands))
    result.violations = tuple(
        dict.fromkeys([*(item for operand in operands for item in operand.violations), *violations])
    )
    return result


def substitute_variable(original: RandomVariable, replacements: Mapping[sp.Expr, RandomVariable]) -> RandomVariable:
    """Return `original` with `replacements`, from symbols to variables or numbers, applied."""
    if not (present := {symbol: replacements[symbol] for symbol in original.mentions & replacements.keys()}):
        return original
    forms = {symbol: replacement.form for symbol, replacement in present.items()}
    nodes = {Name.from_symbol(symbol): replacement.node for symbol, replacement in present.items()}
    result = _make_derived_variable(
        original.form.xreplace(forms), original.node.substitute_nodes(nodes), original, *present.values()
    )
    result.mentions = (original.mentions - present.keys()).union(*(new.mentions for new in present.values()))
    result.violations = tuple(item._replace(operand=item.operand.xreplace(forms)) for item in result.violations)
    return result


def substitute_forms(original: RandomVariable, forms: Mapping[sp.Expr, sp.Expr]) -> RandomVariable:
    """Return `original` with `forms`, from symbols to SymPy expressions, applied."""
    return substitute_variable(original, {s: RandomVariable(forms[s]) for s in original.mentions & forms.keys()})


def substitute_event(original: Event, replacements: Mapping[sp.Expr, RandomVariable]) -> Event:
    return original.map_comparisons(
        lambda c: Comparison(
            substitute_variable(c.left, replacements), c.relation, substitute_variable(c.right, replacements)
        )
    )


def coerce_event(argument: object) -> Event:
    """Convert an event, or a SymPy relation in variables, to an `Event`."""
    relations = {sp.Eq: "=", sp.Ne: "≠", sp.Lt: "<", sp.Le: "≤", sp.Gt: ">", sp.Ge: "≥"}
    match argument:
        case Event():
            return argument
        case sp.Rel():
            return Comparison(coerce_variable(argument.lhs), relations[type(argument)], coerce_variable(argument.rhs))
        case sp.And() | sp.Or() | sp.Not():
            return CompoundEvent(type(argument).__name__.lower(), tuple(map(coerce_event, argument.args)))
        case sp.logic.boolalg.BooleanAtom():
            return Comparison(coerce_variable(0), "=" if argument else "≠", coerce_variable(0))
    description = "a random variable" if isinstance(argument, RandomVariable) else repr(argument)
    hint = " Put the random variable first: X == value, or X.sqrt() == 2." if isinstance(argument, bool) else ""
    raise WorkingsError(f"An event such as X >= 1 is needed here, but this is {description}.{hint}")


def coerce_condition(given: object) -> Event | None:
    """Convert `given` to an event or None. A list of events means their conjunction."""
    if isinstance(given, list | tuple) and given:
        return join_events("and", [coerce_event(operand) for operand in given])
    return None if given is None else coerce_event(given)


def maximum(*variables: object) -> RandomVariable:
    """Return the maximum of `variables`, which may include numbers."""
    return _make_extremum(sp.Max, "max", variables)


def minimum(*variables: object) -> RandomVariable:
    """Return the minimum of `variables`, which may include numbers."""
    return _make_extremum(sp.Min, "min", variables)


def _make_extremum(function: Any, name: str, argument: tuple[Any, ...]) -> RandomVariable:
    operands = [
        coerce_variable(operand)
        for operand in (argument[0] if len(argument) == 1 and isinstance(argument[0], Iterable) else argument)
    ]
    if len(operands) < 2:
        raise WorkingsError(f"{name}imum takes two or more variables or numbers.")
    form = function(*(operand.form for operand in operands), evaluate=False)
    return _make_derived_variable(form, Apply(name, tuple(operand.node for operand in operands)), *operands)


def _is_infinite(end: object, infinity: float) -> bool:
    return isinstance(end, float | sp.Number) and float(end) == infinity
