"""Tables of data, with any columns that are worked out from them."""

from collections.abc import Iterator

from workings.checker.finding import Finding
from workings.checker.laws.deciding import Decider
from workings.checker.laws.forms import INDICES, is_capital, is_numeric
from workings.checker.laws.formulas import Tabled
from workings.checker.laws.ledger import Ledger
from workings.checker.laws.noting import column_of
from workings.checker.laws.tables.cells import checked, footers
from workings.checker.laws.tables.layout import Column, mentions
from workings.syntax import Brackets, Name, Node, TextNode, find_names, sympy_to_ast
from workings.syntax.names import GREEK_LETTERS

DATA = Finding("given", "it is a table of data")


def judged(columns: list[Column], decider: Decider) -> Iterator[Finding]:
    ledger = decider.ledger
    usable = [column for column in columns if _is_quantity(column.header)]
    data = {x: column for column in usable if isinstance(x := column.header, Name) and _is_observed(x, ledger)}
    yield from [DATA] * bool(data)
    ledger.is_grouped = any(_is_frequency(column.header) for column in columns)
    is_shortened = any(column.is_shortened for column in columns)
    if not is_shortened:
        filled = {name: column.contents for name, column in data.items() if column.is_filled}
        for name, contents in filled.items():
            ledger.record(column_of(name), contents)
        _as_outcomes(filled, bool(filled) and columns[0].is_filled, ledger)
    for column in usable:
        is_known = any(name in data or ledger.is_defined(name) for name in find_names(column.header))
        is_worked = is_known and column.header not in data
        cells = checked(column, decider, list(data.items()) * is_shortened) if is_worked else []
        yield from (*cells, *footers(column, cells, decider))


def _is_quantity(heading: Node) -> bool:
    if isinstance(heading, Name):
        return not heading.is_phrase and bool(heading.letter not in INDICES or heading.subscripts)
    return not isinstance(heading, TextNode | Brackets) and not is_numeric(heading)


def _is_frequency(heading: Node) -> bool:
    is_letter = isinstance(heading, Name) and heading.letter in ("f", "n") and not heading.accent
    return is_letter or mentions(heading, ("freq", "count", "number of"))


def _is_observed(name: Name, ledger: Ledger) -> bool:
    """Whether a column is data: it has no definition, or only a model such as Y_i = β X_i + u_i."""
    has_parameter = any(each.letter in GREEK_LETTERS and not each.accent for each in find_names(*ledger.unfolded(name)))
    return not ledger.is_derived(column_of(name)) or (name.letter in "xyXY" and not name.accent and has_parameter)


def _as_outcomes(data: dict[Name, tuple[Node, ...]], is_numbered: bool, ledger: Ledger) -> None:
    """Rows of capitals without an index are equally likely outcomes, as they are in E(X) for a column X."""
    variables = {name: contents for name, contents in data.items() if is_capital(name) and not name.subscripts}
    is_stated = bool(ledger.words & {"equally", "fair"})
    if variables and not ledger.is_grouped and (is_stated or is_numbered):
        outcomes = list(zip(*variables.values(), strict=True))
        law = Tabled(
            tuple(variables), [(each, sympy_to_ast(1) / len(outcomes)) for each in outcomes], is_data=not is_stated
        )
        law.is_of_outcomes = is_stated
        ledger.declare(law, *variables)
