"""Two-way tables: one variable down the side, the other along the top, and perhaps their margins."""

from workings.checker.finding import Finding
from workings.checker.laws.deciding import Decider
from workings.checker.laws.forms import capital, equated, is_numeric, outcome_of
from workings.checker.laws.formulas import Tabled
from workings.checker.laws.tables.cells import placed, together
from workings.checker.laws.tables.layout import EMPTY, Cell, Rows, turned
from workings.checker.laws.tables.masses import declared
from workings.syntax import Name, Node, TextNode, find_names, make_sum


def judged(rows: Rows, decider: Decider) -> list[Finding]:
    """The findings of a joint table. A table of any other kind has none."""
    if not rows:
        return []
    rows, down = _unlabelled(turned(rows))
    rows, along = _unlabelled(turned(rows))
    (along, top), (down, side) = _heads(rows[0], along), _heads(turned(rows)[0], down)
    names = (capital(down), capital(along)) if down and along else _named_in(rows[0][0].content)
    if len(top) < 2 or len(side) < 2 or len(names) != 2:
        return []
    cells: list[tuple[tuple[Node, ...], Node]] = [((side[i], top[j]), rows[i][j].content) for i in side for j in top]
    if any(chance == EMPTY for _, chance in cells):
        return [Finding("unchecked", "some cells of the joint table are empty")]
    margins = [([rows[i][j] for j in top], rows[i][-1]) for i in side if len(rows[0]) - 1 not in top]
    margins += [([rows[i][j] for i in side], rows[-1][j]) for j in top if len(rows) - 1 not in side]
    totals = [
        placed(
            decider.compare(make_sum([cell.content for cell in line]), "=", total.content), "in a margin", total.line
        )
        for line, total in margins
        if total.content != EMPTY
    ]
    return [declared(Tabled(names, cells), rows[0][0].content, decider.ledger), *together(totals)]


def _unlabelled(rows: Rows) -> tuple[Rows, Name | None]:
    """The rows without a first one that only names a variable, and that name."""
    filled = [cell.content for cell in rows[0][1:] if cell.content != EMPTY]
    if len(rows) > 3 and len(filled) == 1 and isinstance(label := filled[0], Name):
        return rows[1:], label
    return rows, None


def _heads(cells: list[Cell], name: Name | None) -> tuple[Name | None, dict[int, Node]]:
    """The variable that heads such as "Y = 1" name, and the value at each place."""
    values = {}
    for place, (content, _) in enumerate(cells[1:], 1):
        named, value = equated(content) or (name, content)
        if is_numeric(value):
            name, values[place] = named, value
    return name, values


def _named_in(corner: Node) -> tuple[Name, ...]:
    """The variable of the rows and that of the columns, from a corner such as X\\Y or p(x, y)."""
    if isinstance(corner, TextNode):
        return tuple(Name(letter.upper()) for letter in corner.text if letter.isalpha())
    return tuple(outcome_of(corner) or map(capital, find_names(corner)))
