"""Whether a step holds under one reading: by its values, by trials of its letters, or by the moments of its laws."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from workings.checker.finding import Finding
from workings.checker.laws.forms import carried, is_capital, is_numeric, stem
from workings.checker.laws.ledger import Ledger
from workings.checker.laws.steps import Compare, Step
from workings.checker.laws.trials import Trial
from workings.checker.laws.valuing import FAILURES, Reading, Valuer
from workings.notation.text import text
from workings.syntax import (
    Add,
    Brackets,
    Cases,
    Chain,
    Derivative,
    Div,
    Moment,
    Mul,
    Name,
    Neg,
    Node,
    Number,
    Power,
    Sum,
    find_names,
    make_relation,
)

# A step is tried until this many trials have told something, and that may take this many attempts.
TRIALS = 5
ATTEMPTS = 36
HIGHEST_MOMENT = 4


class Outcome(NamedTuple):
    finding: Finding
    # What the step rested on while its letters were symbols.
    valuer: Valuer


def settled(step: Step, ledger: Ledger, compare: Compare, reading: Reading) -> Outcome:
    valuer = Valuer(ledger, reading)
    left, right = _sides(step, valuer)
    if not valuer.gaps:
        valuer.remarks.clear()
    if "entangled" in valuer.remarks and not reading.written_out:
        outcome = settled(step, ledger, compare, reading._replace(written_out=True))
        if not outcome.valuer.gaps:
            return outcome
    finding = _explained(compare(left, step.relation, right, _facts(step, valuer)), valuer)
    has_ranges = valuer.is_pointwise or step.conditions or _ranges_in(step)
    is_triable = valuer.letters and not valuer.remarks & {"undeclared", "dependence"}
    if is_triable and (has_ranges or not finding.holds) and (tried := _tried(step, valuer, compare)):
        return Outcome(finding if finding.holds and tried.holds else tried, valuer)
    if valuer.gaps and not finding.holds and not _is_told_by_moments(valuer):
        return Outcome(Finding("unchecked", valuer.gaps[0][1]), valuer)
    return Outcome(finding, valuer)


def _sides(step: Step, valuer: Valuer) -> tuple[Node, Node]:
    """Both sides with their values. The side with a distribution goes first, so that a trial draws from its support."""
    with valuer.binding({name: valuer.value(value) for name, value in step.letters}, step.row):
        if valuer.trial and not valuer.ledger.bears_on(step.left):
            right = valuer.rewritten(step.right)
            return valuer.rewritten(step.left), right
        return valuer.rewritten(step.left), valuer.rewritten(step.right)


def _explained(finding: Finding, valuer: Valuer) -> Finding:
    """A wrong step's finding, with the values that it was judged by."""
    found = [(node, value) for node, value in valuer.found.items() if valuer.ledger.bears_on(node)][:3]
    if finding.verdict != "wrong" or not found:
        return finding
    values = ", ".join(
        f"{text(node)} {'=' if isinstance(v, Number) or not is_numeric(v) else '≈'} {text(v)}" for node, v in found
    )
    return finding._replace(reason=f"by what was stated, {values}")


def _ranges_in(step: Step) -> list[Node]:
    cases = [part for side in step.sides for part in side.walk_tree() if isinstance(part, Cases)]
    return [where for each in cases for _, where in each.branches if where is not None]


def _tried(step: Step, symbolic: Valuer, compare: Compare) -> Finding | None:
    """The verdict of trials. Where the step names no range for its letters, it is about the inside of the support."""
    is_ranged = bool(step.conditions or _ranges_in(step))
    nearby = tuple(dict.fromkeys(each for name in symbolic.letters for each in symbolic.ledger.ranges.get(name, [])))
    if nearby and not step.conditions:
        near = _tried(step._replace(conditions=tuple(sorted(nearby, key=text))), symbolic, compare)
        if near and (near.holds or is_ranged):
            return near
    else:
        near = None
    telling: list[tuple[Trial, Finding]] = []
    idle: list[tuple[Trial, Finding]] = []
    for trial, finding in _trials(step, symbolic, compare):
        (telling if trial.is_telling or is_ranged else idle).append((trial, finding))
        is_final = is_ranged or (trial.is_telling and (not symbolic.is_pointwise or symbolic.reading != Reading()))
        if len(telling) >= (ATTEMPTS // 2 if _ranges_in(step) else TRIALS) or (is_final and not finding.holds):
            break
        if len(idle) >= 2 * TRIALS and not telling:
            break
    if not (results := telling or idle):
        return near
    failed = [(trial, finding) for trial, finding in results if not finding.holds]
    if not failed:
        return Finding("tested", f"it holds exactly at {len(results)} choices of {_spelled(results[0][0])}")
    trial, finding = failed[0]
    if near:
        return near
    if not is_ranged and symbolic.is_pointwise and len(results) > 2 and 3 * len(failed) <= 2 * len(results):
        return Finding(
            "unchecked", f"it holds for some values of {_spelled(trial)}, but not with {trial}, and names no range"
        )
    return (
        finding._replace(
            reason=f"it fails with {trial}", counterexample=f"with {trial} {finding.counterexample}".strip(), slip=""
        )
        if finding.verdict == "wrong"
        else finding
    )


def _spelled(trial: Trial) -> str:
    return " and ".join(map(text, trial.values))


def _trials(step: Step, symbolic: Valuer, compare: Compare) -> Iterator[tuple[Trial, Finding]]:
    ledger, seen, failures = symbolic.ledger, list[object](), 0
    for number in range(ATTEMPTS):
        trial = Trial(number, [*step.conditions, *_ranges_in(step)])
        valuer = Valuer(ledger, symbolic.reading, trial)
        left, right = _sides(step, valuer)
        if valuer.gaps or not trial.values:
            failures += not seen
            is_hopeless = any(gap in symbolic.gaps for gap in valuer.gaps) and not seen
            if failures > (1 if is_hopeless else TRIALS if symbolic.gaps else ATTEMPTS // 2) or not trial.values:
                return
        elif trial.values not in seen and _is_allowed(step, valuer, trial):
            seen.append(trial.values)
            yield trial, compare(left, step.relation, right)


def _is_allowed(step: Step, valuer: Valuer, trial: Trial) -> bool:
    """Whether the numbers satisfy the conditions of the step, and those that the text has imposed on their letters."""
    drawn = set(trial.values)
    imposed = [each for each in valuer.ledger.conditions if drawn & set(find_names(each))]
    try:
        return valuer.holds(*imposed, *(each for each in step.conditions if drawn & set(find_names(each))))
    except FAILURES:
        return False


def _facts(step: Step, valuer: Valuer) -> tuple[Chain, ...]:
    """What the algebra needs to know of the letters that are left: conditions on them, and moments."""
    ledger, facts = valuer.ledger, []
    if valuer.letters and not any(isinstance(part, Derivative) for side in step.sides for part in side.walk_tree()):
        for condition in ledger.conditions:
            if ledger.bears_on(condition):
                other = Valuer(ledger, valuer.reading)
                facts.append(make_relation(other.rewritten(condition.first), "=", other.rewritten(condition.last)))
    moments = [gap for gap, _ in valuer.gaps if isinstance(gap, Moment)]
    names = [part for gap in moments for part in ledger.unfolded(gap) if isinstance(part, Name)]
    highest = min(HIGHEST_MOMENT, max((degree_of(gap, ledger) for gap in moments), default=0))
    for subject, given in dict.fromkeys(pair for name in names for pair in _subjects(name, ledger)):
        asked = [Moment("E", (subject,), given), Moment("Var", (subject,), given)]
        asked += [Moment("E", (subject**power,), given) for power in range(3, int(highest) + 1)]
        for moment in asked:
            try:
                facts.append(make_relation(moment, "=", carried(Valuer(ledger, valuer.reading).value(moment))))
            except FAILURES:
                valuer.remarks.add("opaque")
    return tuple(facts)


def _subjects(name: Name, ledger: Ledger) -> Iterator[tuple[Name, tuple[Node, ...]]]:
    """The declared variable that a name is about, with what its law is conditional on."""
    observation = stem(name).with_subscripts("i") if name != stem(name) else name
    if name in ledger.laws or stem(name) in ledger.laws:
        yield name if name in ledger.laws or "".join(name.subscripts).isdigit() else observation, ()
    for key, law in ledger.laws.items():
        if isinstance(key, Brackets) and key.items[0] in (name, stem(name)):
            yield observation, tuple(given for given, _ in law.conditioning)


def _is_told_by_moments(valuer: Valuer) -> bool:
    """Whether the algebra, with the moments of the laws, knows all that bears on the parts without a value."""
    ledger = valuer.ledger
    if valuer.remarks & {"undeclared", "opaque"}:
        return False
    if "dependence" in valuer.remarks and not any(
        getattr(key, "operator", "") in ("Cov", "Corr") for key in ledger.equal
    ):
        return False
    return all(isinstance(gap, Moment) and degree_of(gap, ledger) <= HIGHEST_MOMENT for gap, _ in valuer.gaps)


def degree_of(node: Node, ledger: Ledger, within: frozenset[Node] = frozenset()) -> float:
    """The highest power of a declared variable that `node` depends on. It is infinite unless in a polynomial."""

    def degree(part: Node) -> float:
        return degree_of(part, ledger, within | {node})

    match node:
        case Name() if ledger.is_declared(node) and node not in ledger.equal:
            return 1 if any(_subjects(node, ledger)) and "(" not in "".join(node.subscripts) else math.inf
        case Name() | Power(Name()) if node not in within and (meanings := ledger.equal.get(node)):
            return degree(meanings[0])
        case Name():
            return (
                0
                if node in within or not is_capital(node)
                else max(map(degree, ledger.definitions_of(stem(node))[:1]), default=0)
            )
        case Add() | Neg() | Brackets():
            return max(map(degree, node.iter_children()))
        case Sum(body):
            return degree(body)
        case Mul(factors):
            return sum(map(degree, factors))
        case Power(base, Number(power)) if power == int(power):
            return degree(base) * int(power)
        case Div(top, bottom) if not degree(bottom):
            return degree(top)
        case Moment(operator, arguments, given) if all(isinstance(each, Name) for each in given):
            return sum(map(degree, arguments)) * (2 if operator in ("Var", "SD", "Corr") else 1)
    is_condition = isinstance(node, Moment)
    return math.inf if is_condition or any(map(degree, node.iter_children())) else 0
