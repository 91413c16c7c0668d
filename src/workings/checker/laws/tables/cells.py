"""Each derived cell against its heading, and each total against its cells."""

from collections.abc import Iterator, Sequence

from workings.checker.finding import Finding
from workings.checker.laws.deciding import Decider
from workings.checker.laws.forms import has_dots, is_numeric, key_of
from workings.checker.laws.ledger import Belief
from workings.checker.laws.steps import Step, believed, weakest
from workings.checker.laws.tables.layout import EMPTY, Column
from workings.notation.text import text
from workings.syntax import Name, Node, Sum, make_sum

_UNKNOWN_TOTAL = Finding("unchecked", "it is not that of the cells as printed, and their exact values are not known")


def placed(finding: Finding, place: str, line: int) -> Finding:
    return finding._replace(reason=finding.reason if finding.holds else f"{place}: {finding.reason}", line=line)


def together(findings: list[Finding]) -> list[Finding]:
    """One finding for many cells, unless some of them are wrong."""
    return [finding for finding in findings if finding.verdict == "wrong"] or [weakest(findings)] if findings else []


def checked(column: Column, decider: Decider, keys: Sequence[tuple[Name, Column]] = ()) -> list[Finding]:
    """In each row, a letter in `keys` has the value in its column. Without keys, the rows are those of the data."""
    findings = []
    for row, (content, line) in enumerate(column.cells):
        letters = tuple((letter, key.contents[row]) for letter, key in keys)
        used = (content, *(value for _, value in letters))
        if EMPTY not in used and not has_dots(used):
            finding, valuer = decider.decide(Step(column.header, "=", content, (), None if keys else row + 1, letters))
            if finding.verdict == "wrong" and valuer.letters:
                finding = Finding("unchecked", f"the text gives no value for {min(map(text, valuer.letters))}")
            findings.append(placed(finding, f"under {text(column.header)}, in place {row + 1}", line))
    return together(findings)


def footers(column: Column, cells: list[Finding], decider: Decider) -> Iterator[Finding]:
    """A total is that of the cells as they are printed, or else that of their exact values."""
    slip = next((finding.line for finding in cells if finding.verdict in ("wrong", "carried")), None)
    for label, (content, line) in column.footers:
        total: Node = getattr(content, "last", content)
        if not (is_numeric(total) and column.is_filled):
            continue
        divisor = len(column.cells) if label == "mean" else 1
        finding = decider.compare(make_sum(list(column.contents)) / divisor, "=", total)
        if finding.verdict == "wrong" and cells:
            exact, valuer = decider.decide(Step(Sum(column.header) / divisor, "=", total))
            finding = exact if exact.holds else _UNKNOWN_TOTAL if valuer.letters or valuer.gaps else finding
        elif finding.holds and slip:
            finding = believed({slip})
        if label == "total":
            belief = Belief(total, line if finding.verdict == "wrong" else slip)
            decider.ledger.believed[key_of(Sum(column.header))] = belief
        yield placed(finding, f"the {label} of {text(column.header)}", line)
