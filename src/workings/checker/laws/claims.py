"""Statements with "~": a declaration of a new variable, or a claim about one whose distribution is known."""

from contextlib import suppress
from functools import partial

import sympy as sp

from workings.algebra.budget import run_with_call_limit
from workings.checker.finding import Finding
from workings.checker.laws import customs
from workings.checker.laws.deciding import Decider
from workings.checker.laws.families import Named, law_in
from workings.checker.laws.forms import INDICES, SIZE, carried, equated, has_dots, is_numeric, listed, size_of, stem
from workings.checker.laws.ledger import Ledger
from workings.checker.laws.pivots import pivots
from workings.checker.laws.prose import ROUGH
from workings.checker.laws.settling import degree_of
from workings.checker.laws.steps import Place, Step, weakest
from workings.checker.laws.valuing import FAILURES, Valuer
from workings.notation.text import text
from workings.syntax import (
    Brackets,
    Chain,
    DistributionNode,
    Moment,
    Name,
    Node,
    Probability,
    find_names,
    find_nodes,
    make_relation,
)

_POINT = Name("v")
_DECLARED = Finding("given", "it declares a distribution")
_NAMES = {"E": "mean", "Var": "variance"}


def judged(step: Step, decider: Decider, place: Place) -> Finding | None:
    ledger, law, words = decider.ledger, law_in(step.right), place.words
    if law is None or any(isinstance(part, Name) and part.bold for side in step.sides for part in side.walk_tree()):
        return _of_unknown_law(step, ledger)
    subject, given = (step.left.items[0], step.left.given) if _is_conditional(step.left) else (step.left, ())  # type: ignore[attr-defined]
    is_limit, is_rough = step.relation == "→d", step.relation in ("~approx", "≈") or bool(words & ROUGH)
    is_named = isinstance(subject, Name) and isinstance(ledger.laws.get(subject), Named)
    is_claim = _is_claim(subject, given, ledger) or (is_rough and is_named and not ledger.laws[subject].is_rough)
    if not is_claim or _has_new_letters(law, subject, ledger):
        if is_limit:
            return None
        finding = _against_stated_moments(subject, given, law, decider) or _DECLARED
    elif is_limit:
        return _of_limit(subject, law, decider)
    else:
        finding = _of_claim(subject, given, law, decider, is_rough)
    ledger.approximated |= is_rough and finding.verdict != "wrong"
    if finding.verdict in ("wrong", "carried"):
        ledger.slipped_laws[subject] = Named(subject, law, words), place.line
    elif finding is _DECLARED or finding.verdict == "unchecked":
        if is_claim and finding is _DECLARED:
            ledger.equal.pop(subject, None)
        declare(step, law, ledger, words)
    return finding


def _is_conditional(node: Node) -> bool:
    return isinstance(node, Brackets) and len(node.items) == 1 and bool(node.given)


def _of_unknown_law(step: Step, ledger: Ledger) -> Finding | None:
    """A family that is not known here. Nothing that rests on it can be checked."""
    if isinstance(step.left, Name) and step.relation != "→d" and not step.left.bold and not ledger.is_random(step.left):
        declare(step, DistributionNode(text(step.right), ()), ledger, frozenset())
        return _DECLARED
    return None


def _is_claim(subject: Node, given: tuple[Node, ...], ledger: Ledger) -> bool:
    """Whether the distribution of the subject follows from those that were declared before."""
    if listed(subject) or not ledger.is_random(subject):
        return False
    if not isinstance(subject, Name):
        return subject not in ledger.laws
    if ledger.equal.get(subject) and ledger.is_random(ledger.equal[subject][0]):
        return True
    if subject.accent == "bar":
        return stem(subject) in ledger.laws
    law = ledger.laws.get(subject)
    return law is not None and (
        len(law.names) > 1 or (not given and not isinstance(law, Named) and law.function is not None)
    )


def _has_new_letters(law: DistributionNode, subject: Node, ledger: Ledger) -> bool:
    """Whether the parameters have letters that nothing has given a meaning, as those of a new model do."""
    known = {*ledger.parameters, *find_names(*ledger.unfolded(subject)), *find_names(*ledger.equal), SIZE}
    letters = [name for name in find_names(law) if not is_numeric(name) and not name.is_capital]
    return any(name not in known and not customs.meaning(name, ledger) for name in letters)


def declare(step: Step, law: DistributionNode, ledger: Ledger, words: frozenset[str]) -> None:
    subject, given = (step.left.items[0], step.left.given) if _is_conditional(step.left) else (step.left, ())  # type: ignore[attr-defined]
    items = listed(subject) or (subject,)
    names = [item for item in items if isinstance(item, Name)]
    is_sample = bool(names) and (has_dots(items) or bool(set(names[0].subscripts) & set(INDICES)))
    if step.relation == "~iid" or (
        words & {"iid", "independent", "independently", "sample"} and (is_sample or len(items) > 1)
    ):
        ledger.independent.append(frozenset(map(stem, names)))
    for name in [stem(names[0])] if is_sample else items:
        declared = Named(name, law, words)
        declared.is_rough = step.relation in ("~approx", "≈") or bool(words & ROUGH)
        declared.is_sample, declared.size = is_sample, _size(items, step.conditions) if is_sample else None
        declared.conditioning = tuple(pair for each in given if (pair := _conditioning(each)))
        ledger.declare(
            declared,
            Brackets((name,), given=tuple(n for n, _ in declared.conditioning)) if declared.conditioning else name,
        )


def _conditioning(condition: Node) -> tuple[Name, Node] | None:
    pair = (condition, condition) if isinstance(condition, Name) else equated(condition)
    return pair if pair and pair[0].letter.isupper() and pair[0].letter != "H" and isinstance(pair[1], Name) else None


def _size(items: tuple[Node, ...], conditions: tuple[Node, ...]) -> Node | None:
    for condition in conditions:
        if (pair := equated(condition)) and (values := listed(pair[1])) and not has_dots(values[-1:]):
            return values[-1]
    return size_of(items[-1]) if len(items) > 1 and isinstance(items[-1], Name) else None


def _of_moments(subject: Node, given: tuple[Node, ...], law: DistributionNode, decider: Decider) -> list[Finding]:
    findings = []
    for operator, word in _NAMES.items():
        moment = Moment(operator, (subject,), given)
        is_plain = law.family == "N" and len(law.parameters) == 2 and not find_nodes(Chain, law)
        claimed = law.parameters[operator == "Var"] if is_plain else Moment(operator, (law,))
        finding = decider.decide(Step(moment, "=", claimed)).finding
        if finding.verdict == "wrong":
            finding = finding._replace(reason=f"its {word} is not that of {text(law)}: {finding.reason}", slip="")
        findings.append(finding)
    return findings


def _of_claim(
    subject: Node, given: tuple[Node, ...], law: DistributionNode, decider: Decider, is_rough: bool
) -> Finding:
    moments = _of_moments(subject, given, law, decider)
    if is_rough and law.family == "Poisson":
        moments = moments[:1]
    if (worst := weakest(moments)).verdict in ("wrong", "carried"):
        return worst
    events = (Probability(make_relation(subject, "≤", _POINT), given), Probability(make_relation(law, "≤", _POINT)))
    shape = decider.decide(Step(events[0], "=", events[1])).finding
    if shape.holds:
        return shape._replace(reason="it has the CDF of that distribution")
    if is_rough and worst.holds:
        return Finding("given", f"it is the {text(law)} approximation, and it has the right mean and variance")
    if shape.verdict == "wrong":
        return Finding("wrong", f"its CDF is not that of {text(law)}", shape.counterexample)
    if law.family == "N" and worst.holds and _is_linear_in_normals(subject, decider.ledger):
        return Finding("proved", "a linear function of independent Normals is Normal, and its moments are these")
    return _by_theorem(subject, law, decider) or Finding("unchecked", shape.reason)


def _is_linear_in_normals(subject: Node, ledger: Ledger) -> bool:
    names = {
        stem(part) for part in ledger.outside_moments(subject) if isinstance(part, Name) and ledger.is_declared(part)
    }
    laws = [law for law in ledger.laws.values() if {stem(n) for n in law.names if isinstance(n, Name)} & names]
    pairs = [(a, b) for a in names for b in names if a != b or any(law.is_sample for law in laws)]
    is_normal = all(isinstance(law, Named) and law.family in ("N", "N by SD") for law in laws)
    return is_normal and degree_of(subject, ledger) == 1 and all(ledger.are_independent(a, b) for a, b in pairs)


def _by_theorem(subject: Node, law: DistributionNode, decider: Decider) -> Finding | None:
    """The χ² and t pivots of a Normal sample."""
    for pivot, family, df in pivots(decider.ledger):
        if (
            family == law.family
            and decider.compare(subject.substitute_nodes(pivot.spellings), "=", pivot.formula).holds
        ):
            finding = decider.compare(law.parameters[0], "=", df)
            if finding.verdict == "wrong":
                return Finding("wrong", f"this pivot of a Normal sample has {text(df)} degrees of freedom")
            return finding._replace(reason="it is the usual pivot of a Normal sample")
    return None


def _against_stated_moments(
    subject: Node, given: tuple[Node, ...], law: DistributionNode, decider: Decider
) -> Finding | None:
    """X̄ ~ N(μ, σ²) is wrong where the text has given the moments of the X_i, though not their law."""
    ledger = decider.ledger
    stated = {
        stem(name)
        for key in ledger.equal
        if isinstance(key, Moment) and key.operator == "Var"
        for name in key.arguments
        if isinstance(name, Name)
    }
    names = {stem(part) for part in ledger.outside_moments(subject) if isinstance(part, Name)}
    if (
        law.family != "N"
        or ledger.is_random(subject)
        or listed(subject)
        or not stated & names
        or len(law.parameters) != 2
    ):
        return None
    for operator, parameter in zip(_NAMES, law.parameters, strict=True):
        moment = Moment(operator, (subject,), given)
        is_known = (
            moment in ledger.equal or (operator == "Var" and stem(subject) != subject and ledger.independent)
            if isinstance(subject, Name)
            else False
        )
        if is_known and (finding := decider.compare(moment, "=", parameter)).verdict == "wrong":
            return finding._replace(reason=f"its {_NAMES[operator]} is not {text(parameter)}")
    return None


def _of_limit(subject: Node, law: DistributionNode, decider: Decider) -> Finding | None:
    """The central limit theorem: the mean and the variance have to tend to those of the Normal."""
    if law.family != "N" or SIZE in law.walk_tree():
        return None
    findings = []
    for operator, word in _NAMES.items():
        with suppress(*FAILURES):
            valuer, n = Valuer(decider.ledger), sp.Symbol("n", positive=True)
            with valuer.binding({SIZE: SIZE.symbol}):
                moment = valuer.value(Moment(operator, (subject,))).xreplace({SIZE.symbol: n})
            limit = run_with_call_limit(partial(sp.limit, moment, n, sp.oo))
            if limit.has(sp.oo, -sp.oo):
                return Finding("wrong", f"its {word} grows without bound as n does")
            finding = decider.decide(Step(carried(limit), "=", Moment(operator, (law,)))).finding
            findings.append(finding._replace(reason=f"its {word} tends to {text(carried(limit))}", slip=""))
    if len(findings) < 2:
        return None
    worst = weakest(findings)
    return (
        Finding("given", "it is the central limit theorem, with the right mean and variance") if worst.holds else worst
    )


def same_law(step: Step, decider: Decider) -> Finding | None:
    """N(2·50 + 10, 4·25) = N(110, 100), and Gamma(1, λ) = Exponential(λ)."""
    first, second = map(law_in, step.sides)
    if not (first and second):
        return None
    is_comparable = first.family == second.family and not Named(first, first).has_many_conventions
    if is_comparable and len(first.parameters) == len(second.parameters):
        pairs = zip(first.parameters, second.parameters, strict=True)
        steps = [Step(one, step.relation, other) for one, other in pairs]
        plain = [is_numeric(each.left) and is_numeric(each.right) for each in steps]
        return weakest(
            [
                decider.compare(*each[:3]) if is_plain else decider.decide(each).finding
                for each, is_plain in zip(steps, plain, strict=True)
            ]
        )
    return _of_claim(first, (), second, decider, step.relation == "≈")
