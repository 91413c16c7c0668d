"""Tables of probabilities. One declares its variables, unless their distribution is known: then it is checked."""

from collections.abc import Iterator

import sympy as sp

from workings.checker.finding import Finding
from workings.checker.laws import constants
from workings.checker.laws.deciding import Decider
from workings.checker.laws.forms import INDICES, capital, is_numeric, outcome_of
from workings.checker.laws.formulas import Tabled
from workings.checker.laws.ledger import Ledger
from workings.checker.laws.tables.cells import checked, footers
from workings.checker.laws.tables.layout import EMPTY, Column
from workings.notation.text import text
from workings.syntax import (
    Call,
    LogicalOperation,
    Name,
    Node,
    Number,
    Probability,
    TextNode,
    ast_to_sympy,
    make_relation,
    sympy_to_ast,
)


def judged(columns: list[Column], chances: Column, decider: Decider) -> Iterator[Finding]:
    lettered = {x: column for column in columns if isinstance(x := column.header, Name) and column is not chances}
    mass = chances.header if outcome_of(chances.header) else _mass_of(list(lettered))
    letters = {name: x for name, x in (outcome_of(mass) or {}).items() if isinstance(x, Name)}
    by_variable = {capital(letter): column for letter, column in lettered.items()}
    keys = [by_variable.get(name, by_variable.get(capital(letter), columns[0])) for name, letter in letters.items()]
    if not keys or chances in keys or _is_other_function(chances):
        return
    outcomes = list(zip(*(key.contents for key in keys), strict=True))
    is_derived = _is_derived(tuple(letters), keys[0], decider.ledger)
    if not is_derived:
        if any(column.is_shortened or EMPTY in column.contents for column in (*keys, chances)):
            return
        yield declared(Tabled(tuple(letters), list(zip(outcomes, chances.contents, strict=True))), mass, decider.ledger)
    values = [*zip(letters.values(), keys, strict=True), *(pair for pair in lettered.items() if pair[1] in keys)]
    for column in columns if len(set(outcomes)) == len(outcomes) else ():
        worked = column._replace(header=column.header.substitute_nodes({chances.header: mass}))
        if column not in keys and not isinstance(worked.header, TextNode):
            cells = checked(worked, decider, values) if is_derived or column is not chances else []
            yield from (*cells, *footers(worked, cells, decider))


def _is_other_function(column: Column) -> bool:
    """Whether a column under a plain f(x) or p is far from being probabilities."""
    is_plain = column.header == Name("p") or (isinstance(column.header, Call) and column.header.function == Name("f"))
    return is_plain and column.is_filled and bool(abs(sum(map(ast_to_sympy, column.contents)) - 1) > sp.Rational(1, 4))


def _mass_of(headings: list[Name]) -> Node:
    """P(X = x), for a column that is only headed "Probability"."""
    letters = [each for each in headings if len(each.letter) == 1 and each.letter not in INDICES]
    events = tuple(make_relation(capital(each), "=", Name(each.letter.lower(), each.subscripts)) for each in letters)
    return Probability(events[0] if len(events) == 1 else LogicalOperation("and", events))


def _is_derived(names: tuple[Name, ...], values: Column, ledger: Ledger) -> bool:
    """Whether the probabilities follow from what was stated before. A second table for a name replaces the first."""
    if not all(map(ledger.is_random, names)):
        return False
    law = ledger.laws.get(names[0])
    if isinstance(law, Tabled) and law.names == names:
        return law.is_of_outcomes and {value for (value, *_), _ in law.rows} == set(values.contents)
    return len({ledger.laws.get(name) for name in names}) == 1 or bool(ledger.independent)


def declared(law: Tabled, heading: Node, ledger: Ledger) -> Finding:
    """Declare the variables of a table, and say whether its probabilities are sound."""
    law.function = heading.function if isinstance(heading, Call) and isinstance(heading.function, Name) else None
    ledger.declare(law, *law.names)
    total, chances = constants.normalized(law, ledger), [chance for _, chance in law.rows]
    if any(is_numeric(chance) and ast_to_sympy(chance) < 0 for chance in chances):
        return Finding("wrong", "a probability in the table is negative")
    if total is None or not total.is_Rational or total == 1:
        return Finding("given", "it gives a distribution")
    places = [each.places for each in chances if isinstance(each, Number) and each.places]
    reason = f"its probabilities add up to {text(sympy_to_ast(total, decimals=bool(places)))}"
    if abs(total - 1) <= sum(sp.Rational(1, 2 * 10**count) for count in places if count > 1):
        return Finding("unchecked", f"{reason}, so they are rounded")
    return Finding("wrong", f"{reason}, not to 1")
