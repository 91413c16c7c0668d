"""Tables: of probabilities, of outcomes and of data. What a table derives from its first columns is checked."""

from workings.checker.finding import Finding
from workings.checker.laws.deciding import Decider
from workings.checker.laws.tables import frequencies, joint, masses, observations
from workings.checker.laws.tables.layout import columns_of, is_mass, rows_of
from workings.notation.documents.records import DocumentStatement
from workings.syntax import TableNode


def judged(table: TableNode, statement: DocumentStatement, decider: Decider) -> list[Finding]:
    rows = rows_of(table, statement)
    if found := joint.judged(rows, decider):
        return found
    columns = columns_of(rows)
    if chances := next((column for column in columns if is_mass(column.header)), None):
        found = list(masses.judged(columns, chances, decider))
    else:
        found = frequencies.judged(columns, decider) or list(observations.judged(columns, decider))
    return found or [observations.DATA]
