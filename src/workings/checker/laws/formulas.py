"""Distributions that are given by a table, or by a formula for their probabilities, density or CDF."""

import itertools
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import sympy as sp

from workings.algebra.budget import UndecidedError, run_with_call_limit
from workings.checker.laws.calculus import integrated, summed
from workings.checker.laws.declarations import Declaration
from workings.checker.laws.families import MOST_VALUES
from workings.checker.laws.forms import equated, has_dots, listed, outcome_of
from workings.checker.laws.ledger import Function, Ledger
from workings.checker.laws.valuing import Valuer
from workings.errors import WorkingsError
from workings.probability import Continuous, Discrete, Joint
from workings.probability.calculus.budget import try_within_budget
from workings.syntax import Cases, Chain, Link, Name, Node, find_names

# A longer density is used only at numbers for its parameters. Seeing that it is one may take this many calls.
MOST_WITH_LETTERS = 6
MOST_CALLS = 600_000
_USUAL_SUPPORTS = ((-sp.oo, sp.oo), (0, sp.oo), (0, 1), (1, sp.oo))


class Tabled(Declaration):
    """Outcomes with their probabilities."""

    # Whether the rows are equally likely outcomes, from which a table of probabilities can be derived.
    is_of_outcomes = False

    def __init__(
        self, names: tuple[Name, ...], rows: list[tuple[tuple[Node, ...], Node]], is_data: bool = False
    ) -> None:
        super().__init__(*names)
        self.rows, self.is_data = rows, is_data
        self.parts = tuple(part for outcome, chance in rows for part in (*outcome, chance))

    def values(self, valuer: Valuer) -> tuple[Hashable, ...]:
        return tuple((tuple(map(valuer.value, outcome)), valuer.value(chance)) for outcome, chance in self.rows)

    def total(self, valuer: Valuer) -> sp.Expr:
        return sp.Add(*(valuer.value(chance) for _, chance in self.rows))

    def build(self, *values: sp.Basic) -> tuple[sp.Expr, ...]:
        return _from_table(values)


def add_outcome(mass: Node, chance: Node, ledger: Ledger) -> None:
    """P(X = 1) = 0.2. Once such probabilities add up to 1, they are the law of X."""
    outcome = outcome_of(mass) or {}
    rows = ledger.outcomes.setdefault(tuple(outcome), {})
    rows[tuple(outcome.values())] = chance
    law = Tabled(tuple(outcome), list(rows.items()))
    if law.total(Valuer(ledger)).expand() == 1:
        ledger.declare(law, *outcome)
        rows.clear()


def _from_table(rows: tuple[tuple[tuple[sp.Expr, ...], sp.Expr], ...]) -> tuple[sp.Expr, ...]:
    table: dict[tuple[sp.Expr, ...], sp.Expr] = {}
    for outcome, chance in rows:
        table[outcome] = table.get(outcome, 0) + chance
    if len(rows[0][0]) > 1:
        return tuple(variable.form for variable in Joint(table))
    return (Discrete({value: chance for (value,), chance in table.items()}).form,)


class Formula(Declaration):
    """A function of one letter for each variable. Its further parameters are those of the distribution."""

    def __init__(self, names: tuple[Node, ...], function: Name, definition: Function) -> None:
        super().__init__(*names)
        self.function, self.definition = function, definition
        self.parts = tuple(part for body, conditions in definition.pieces for part in (body, *conditions))
        self.letters = find_names(*definition.parameters[: len(names)])
        self.symbols = tuple(letter.symbol for letter in self.letters)

    def pieces(self, ranges: dict[Name, list[Node]]) -> Iterator[tuple[Node, tuple[Node, ...]]]:
        """Each formula with its conditions. Where it has none, the text may give the range of its letters nearby."""
        for body, conditions in self.definition.pieces:
            nearby = [each for letter in self.letters for each in ranges.get(letter, [])]
            own = tuple(each for each in conditions if set(find_names(each)) & set(self.letters))
            yield body, own if own or isinstance(body, Cases) else tuple(nearby)

    def formula(self, valuer: Valuer) -> sp.Expr:
        with valuer.binding(dict(zip(self.letters, self.symbols, strict=True))):
            pieces = [(valuer.value(body), valuer.truth(*where)) for body, where in self.pieces(valuer.ledger.ranges)]
        return _by_cases(tuple(pieces))

    def _verified(self, formula: sp.Expr, build: Callable[[], tuple[sp.Expr, ...]]) -> tuple[sp.Expr, ...]:
        bodies = [body for body, _ in formula.args] if isinstance(formula, sp.Piecewise) else [formula]
        if formula.free_symbols - set(self.symbols) and max(map(sp.count_ops, bodies)) > MOST_WITH_LETTERS:
            raise UndecidedError("its distribution is too intricate to use with letters for its parameters")
        if (variables := try_within_budget(build, MOST_CALLS)) is None:
            raise UndecidedError("its formula was not found to be a distribution, on the range that the text gives")
        return variables


@lru_cache(maxsize=64)
def _by_cases(pieces: tuple[tuple[sp.Expr, sp.Basic], ...]) -> sp.Expr:
    cases = sp.Piecewise(*pieces, (0, True))
    return sp.piecewise_fold(cases) if len(cases.atoms(sp.Piecewise)) > 1 else cases


class Density(Formula):
    def values(self, valuer: Valuer) -> tuple[Hashable, ...]:
        return (self.formula(valuer),)

    def total(self, valuer: Valuer) -> sp.Expr:
        return integrated(self.formula(valuer), [(symbol, -sp.oo, sp.oo) for symbol in self.symbols])

    def build(self, *values: sp.Basic) -> tuple[sp.Expr, ...]:
        (density,) = values
        return self._verified(density, lambda: self._variables(density))

    def _variables(self, density: sp.Expr) -> tuple[sp.Expr, ...]:
        if len(self.symbols) > 1:
            return tuple(variable.form for variable in Joint(density, sp.true, variables=self.symbols))
        if density.has(sp.Piecewise):
            return (Continuous(density, variable=self.symbols[0]).form,)
        for support in _USUAL_SUPPORTS:
            with suppress(WorkingsError):
                return (Continuous(density, support, variable=self.symbols[0]).form,)
        raise UndecidedError("the text does not say where its density holds")


class Cumulative(Density):
    """A CDF, whose derivative is the density. One that only jumps has a table."""

    def build(self, *values: sp.Basic) -> tuple[sp.Expr, ...]:
        (cdf,), (x,) = values, self.symbols
        if (density := sp.piecewise_fold(cdf.diff(x))) != 0:
            (variable,) = super().build(density)
            start = variable.source.support[0]
            if not cdf.has(sp.Piecewise) and run_with_call_limit(lambda: sp.limit(cdf, x, start)) != 0:
                raise UndecidedError("the text does not say where its CDF starts")
            return (variable,)
        edges = sorted({side for edge in cdf.atoms(sp.Rel) for side in edge.args if side.is_Rational})
        levels = [sp.S.Zero, *(cdf.subs(x, edge) for edge in edges)]
        return _from_table(tuple(((e,), b - a) for e, (a, b) in zip(edges, itertools.pairwise(levels), strict=True)))


class Masses(Formula):
    """A formula for P(X = x), on listed values or on a run of whole numbers."""

    def values(self, valuer: Valuer) -> tuple[Hashable, ...]:
        runs = []
        for body, conditions in self.pieces(valuer.ledger.ranges):
            branches = body.branches if isinstance(body, Cases) else ((body, None),)
            for formula, condition in branches:
                with valuer.binding(dict(zip(self.letters, self.symbols, strict=True))):
                    mass = valuer.value(formula)
                where = [*conditions, *(getattr(condition, "operands", None) or [condition] if condition else [])]
                if mass != 0:
                    runs.append((mass, tuple(values_of(letter, where, valuer) for letter in self.letters)))
        return tuple(runs)

    def total(self, valuer: Valuer) -> sp.Expr:
        runs = self.values(valuer)
        if (rows := self._rows(runs)) is not None:
            return sp.Add(*(chance for _, chance in rows))
        return self._total_of_run(runs)

    def _total_of_run(self, runs: tuple) -> sp.Expr:
        if len(runs) > 1 or len(self.symbols) > 1:
            raise UndecidedError("the values of the variables cannot be listed")
        ((mass, (run,)),) = runs
        return summed(mass, self.symbols[0], run.start, run.stop)

    def _rows(self, runs: tuple) -> tuple | None:
        if any(isinstance(values, _Run) for _, supports in runs for values in supports):
            return None
        return tuple(
            (outcome, mass.subs(dict(zip(self.symbols, outcome, strict=True))))
            for mass, supports in runs
            for outcome in itertools.product(*supports)
        )

    def build(self, *values: sp.Basic) -> tuple[sp.Expr, ...]:
        if (rows := self._rows(values)) is not None:
            return _from_table(rows)
        if len(values) > 1 or len(self.symbols) > 1:
            raise UndecidedError("the values of the variables cannot be listed")
        ((mass, (run,)),) = values
        return self._verified(mass, lambda: (Discrete.from_formula(mass, tuple(run), variable=self.symbols[0]).form,))


class _Run(NamedTuple):
    """The whole numbers between two ends, when they are too many to list."""

    start: sp.Expr
    stop: sp.Expr


def values_of(letter: Name, conditions: list[Node], valuer: Valuer) -> tuple[sp.Expr, ...] | _Run:
    """The values that conditions such as "x = 1, 2, …" or "0 ≤ x ≤ n" give to a letter that counts."""
    for condition in conditions:
        match condition:
            case Chain(first, (Link("=" | "∈", values),)) if letter in (listed(first) or (first,)):
                if items := listed(values):
                    return _continued(items, valuer)
                if equated(condition):
                    return (valuer.value(values),)
            case Chain(low, (Link("≤", middle), Link("≤", high))) if middle == letter:
                return _between(valuer.value(low), valuer.value(high))
            case Chain(first, (Link("≥", low),)) if first == letter:
                return _Run(valuer.value(low), sp.oo)
    raise UndecidedError("the text does not say which values the variable takes")


def _continued(items: tuple[Node, ...], valuer: Valuer) -> tuple[sp.Expr, ...] | _Run:
    if not has_dots(items):
        return tuple(map(valuer.value, items))
    first = valuer.value(items[0])
    if not has_dots(items[1:2]) and valuer.value(items[1]) != first + 1:
        raise UndecidedError("the pattern that the dots continue is not clear")
    return _between(first, sp.oo if has_dots(items[-1:]) else valuer.value(items[-1]))


def _between(first: sp.Expr, last: sp.Expr) -> tuple[sp.Expr, ...] | _Run:
    if (last - first).is_Integer and last - first < MOST_VALUES:
        return tuple(first + step for step in range(last - first + 1))
    return _Run(first, last)
