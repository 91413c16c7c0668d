"""Frequency tables, against the sample that they count."""

from itertools import accumulate

from workings.checker.finding import Finding
from workings.checker.laws.deciding import Decider
from workings.checker.laws.forms import exact, is_numeric
from workings.checker.laws.tables.cells import placed, together
from workings.checker.laws.tables.layout import Column, mentions
from workings.checker.laws.valuing import Valuer
from workings.notation.text import text
from workings.syntax import Brackets, Node, make_relation, sympy_to_ast


def judged(columns: list[Column], decider: Decider) -> list[Finding]:
    """The findings of a table of intervals and their counts. Any other table has none."""
    ledger = decider.ledger
    samples = [ledger.sample] if ledger.sample else list(ledger.columns.values())
    if len(samples) != 1 or not columns or not all(map(_is_interval, intervals := columns[0].contents)):
        return []
    valuer, (sample,) = Valuer(ledger), samples
    counts = [sum(valuer.holds(make_relation(x, "∈", interval)) for x in sample) for interval in intervals]
    findings = []
    for column in columns[1:]:
        if not (mentions(column.header, ("freq", "count", "number")) and column.is_filled):
            continue
        shown = accumulate(counts) if mentions(column.header, ("cum",)) else counts
        divisor = len(sample) if mentions(column.header, ("rel",)) else 1
        for interval, count, cell in zip(intervals, shown, column.cells, strict=True):
            finding = decider.compare(exact(sympy_to_ast(count)) / divisor, "=", cell.content)
            reason = "the counts are those of the sample" if finding.holds else f"the sample gives a count of {count}"
            findings.append(placed(Finding(finding.verdict, reason), text(interval), cell.line))
    return together(findings)


def _is_interval(cell: Node) -> bool:
    return isinstance(cell, Brackets) and len(cell.items) == 2 and all(map(is_numeric, cell.items))
