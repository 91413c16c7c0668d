"""Distributions given as a table of values and probabilities."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cmp_to_key
from itertools import islice
from typing import Any

import sympy as sp

from workings.errors import LimitError, WorkingsError
from workings.inputs.numbers import is_decimal
from workings.limits import MAX_TABLE_OUTCOME_COUNT
from workings.notation.text import text
from workings.probability.families.declared import DeclaredVariable, parse_nonrandom, validate_conditions
from workings.probability.families.unit_total import require_unit_total
from workings.probability.model.conditions import compare_values, make_inequality
from workings.probability.model.names import NameRequest
from workings.probability.model.pointwise import sum_values
from workings.probability.model.symbols import RandomSource, RandomSymbol, replace_symbols
from workings.syntax import sympy_to_ast
lazy from workings.probability.families.masses import declare_from_formula


class Discrete(DeclaredVariable):
    """A variable with a table: `{value: probability}`, the same as two lists, or equally likely values."""

    # For a variable created by `from_outcomes`: the label, value and probability of each outcome.
    experiment: tuple[tuple[str, sp.Expr, sp.Expr], ...] = ()

    def __init__(self, values: Any, probabilities: Any = None, *, name: str | None = None) -> None:
        super().__init__(name)
        pairs = pair_probabilities(values, probabilities)
        rows, self.conditions = parse_table(
            [((value,), p) for value, p in pairs], merge=not isinstance(values, Mapping)
        )
        self.table = {value: p for (value,), p in rows.items()}
        self.decimals = any(is_decimal(entry) for pair in pairs for entry in pair)

    @classmethod
    def from_outcomes(
        cls,
        outcomes: Any,
        rule: Callable[[Any], object] | None = None,
        *,
        probabilities: Any = None,
        name: str | None = None,
    ) -> Discrete:
        """Create a variable that maps outcomes to numbers: `{"TT": 0, "HT": 1, ...}`, or `outcomes` and a `rule`.

        The outcomes are equally likely unless `probabilities` is passed.
        """
        if rule is None and not isinstance(outcomes, Mapping):
            raise WorkingsError(
                'Give each outcome its number, as in {"T": 0, "H": 1}, or pass a rule after the outcomes.'
            )
        labels = _parse_entries(outcomes, "The outcomes")
        if isinstance(probabilities, Mapping):
            probabilities = [probabilities[label] for label in labels if label in probabilities]
        pairs = pair_probabilities(
            [outcomes[label] if rule is None else rule(label) for label in labels], probabilities
        )
        instance = cls([value for value, _ in pairs], [p for _, p in pairs], name=name)
        instance.experiment = tuple(
            (str(label), parse_nonrandom(value, "A value"), parse_nonrandom(p, "A probability"))
            for label, (value, p) in zip(labels, pairs, strict=True)
        )
        return instance

    @staticmethod
    def from_formula(
        mass: object, support: Any, *, variable: object = None, name: str | None = None
    ) -> DeclaredVariable:
        """Create a variable with the PMF `mass` on the integers of `support`, such as (1, 4) or (0, oo)."""
        distribution = declare_from_formula(mass, support, variable, name)
        return Discrete(distribution, name=name) if isinstance(distribution, dict) else distribution

    @classmethod
    def from_rows(cls, weighted: Iterable[tuple[sp.Expr, sp.Expr]]) -> Discrete:
        """Create a table from unvalidated (value, probability) rows, adding the probabilities of equal values."""
        instance = cls([0])
        instance.table = {value: p for (value,), p in merge_rows(((value,), p) for value, p in weighted).items()}
        return instance

    @property
    def size(self) -> int:
        return len(self.table)

    def get_outcomes(self) -> dict[tuple[sp.Expr, ...], sp.Expr]:
        return {(value,): p for value, p in self.table.items()}

    def get_parameter_symbols(self) -> set[sp.Symbol]:
        return _find_table_symbols(self.get_outcomes())

    def substitute_parameters(self, replacements: Mapping[sp.Expr, sp.Expr]) -> None:
        super().substitute_parameters(replacements)
        self.table = Discrete.from_rows(replace_symbols(list(self.table.items()), replacements)).table
        self.experiment = tuple(
            (label, replace_symbols(x, replacements), replace_symbols(p, replacements))
            for label, x, p in self.experiment
        )


class JointTable(RandomSource):
    """Several variables with one table of their joint probabilities."""

    def __init__(self, table: Mapping[Any, object], make_name_requests: Callable[[int], Sequence[NameRequest]]) -> None:
        pairs = pair_probabilities(table, None)
        widths = {len(key) if isinstance(key, tuple) else 1 for key, _ in pairs}
        if len(widths) > 1 or widths == {1}:
            raise WorkingsError(
                "The keys of a joint table are tuples of one length, such as (1, 2): a value for each variable."
                + " Their lengths differ here." * (len(widths) > 1)
            )
        self.table, self.conditions = parse_table(pairs, merge=False)
        self.decimals = any(is_decimal(entry) for key, p in pairs for entry in (*key, p))
        self.symbols = tuple(
            RandomSymbol.create_symbol(name_request, source=self) for name_request in make_name_requests(*widths)
        )

    @property
    def size(self) -> int:
        return len(self.table)

    def get_outcomes(self) -> dict[tuple[sp.Expr, ...], sp.Expr]:
        return self.table

    def get_parameter_symbols(self) -> set[sp.Symbol]:
        return _find_table_symbols(self.table)

    def substitute_parameters(self, replacements: Mapping[sp.Expr, sp.Expr]) -> None:
        super().substitute_parameters(replacements)
        self.table = merge_rows(replace_symbols(list(self.table.items()), replacements))


def _find_table_symbols(table: Mapping[tuple[sp.Expr, ...], sp.Expr]) -> set[sp.Symbol]:
    entries = (entry for key, p in table.items() for entry in (*key, p) if not entry.is_Rational)
    return {symbol for entry in entries for symbol in entry.free_symbols}


def pair_probabilities(values: Any, probabilities: Any) -> list[tuple[Any, Any]]:
    """Pair each of `values` with its probability, without converting either."""
    keys = _parse_entries(values, "The values")
    if probabilities is not None:
        weights = _parse_entries(probabilities, "The probabilities")
    else:
        weights = list(values.values()) if isinstance(values, Mapping) else [sp.Rational(1, len(keys))] * len(keys)
    if len(keys) != len(weights):
        raise WorkingsError(
            f"The lengths differ: {len(keys)} values and {len(weights)} probabilities. Give one for each."
        )
    return list(zip(keys, weights, strict=True))


def parse_table(
    pairs: list[tuple[Any, Any]], merge: bool
) -> tuple[dict[tuple[sp.Expr, ...], sp.Expr], tuple[sp.Basic, ...]]:
    """Return the exact table of `pairs`, and the conditions on its symbols that make it a distribution."""
    rows = [
        (tuple(parse_nonrandom(coordinate, "A value") for coordinate in key), parse_nonrandom(p, "A probability"))
        for key, p in pairs
    ]
    conditions = []
    for (key, p), (_, original) in zip(rows, pairs, strict=True):
        if not (p.is_Rational and p.p >= 0):
            message = (
                f"The probability of {_format_key(key)} is {original}, which is negative. Each must be from 0 to 1."
            )
            conditions += validate_conditions([make_inequality(p, 0, strictly=False)], message.__str__)
    table = merge_rows(rows)
    if len(table) < len(rows) and not merge:
        ((duplicate, _),) = Counter(key for key, _ in rows).most_common(1)
        raise WorkingsError(
            f"The value {_format_key(duplicate)} is listed twice. Add its probabilities and list it once."
        )
    require_unit_total(
        sum_values(table.values()), "The probabilities sum to", 'Give them exactly, such as "1/3" for 0.333.'
    )
    return table, tuple(dict.fromkeys(conditions))


def merge_rows(rows: Iterable[tuple[tuple[sp.Expr, ...], sp.Expr]]) -> dict[tuple[sp.Expr, ...], sp.Expr]:
    """Add the `rows` with equal keys, and sort them by key unless a key contains symbols."""
    table: dict[tuple[sp.Expr, ...], sp.Expr] = {}
    for key, p in rows:
        table[key] = table[key] + p if key in table else p
    if all(coordinate.is_Integer for key in table for coordinate in key):
        return dict(sorted(table.items(), key=lambda row: [coordinate.p for coordinate in row[0]]))
    if any(coordinate.free_symbols for key in table for coordinate in key):
        return table
    return dict(sorted(table.items(), key=lambda row: list(map(cmp_to_key(compare_values), row[0]))))


def _parse_entries(items: Any, description: str) -> list[Any]:
    if (
        isinstance(items, str)
        or not isinstance(items, Iterable)
        or not (entries := list(islice(items, MAX_TABLE_OUTCOME_COUNT + 1)))
    ):
        raise WorkingsError(
            f"{description} must be a dict or a list with at least one entry, such as {{0: 0.5, 1: 0.5}}."
        )
    if len(entries) > MAX_TABLE_OUTCOME_COUNT:
        raise LimitError(f"A table can have at most {MAX_TABLE_OUTCOME_COUNT:,} entries. Use a named distribution.")
    return entries


def _format_key(key: tuple[sp.Expr, ...]) -> str:
    inner = ", ".join(text(sympy_to_ast(coordinate)) for coordinate in key)
    return f"({inner})" if len(key) > 1 else inner
