"""Rules about a variable whose distribution is not given, such as F_Y(y) = F_X(y/2). They are tried on several."""

from copy import copy

import sympy as sp

from workings.checker.finding import Finding
from workings.checker.laws.declarations import Declaration
from workings.checker.laws.families import Named
from workings.checker.laws.forms import capital, is_capital, is_numeric, outcome_of, role_of, subjects_of
from workings.checker.laws.formulas import Density, Tabled
from workings.checker.laws.ledger import Function, Ledger
from workings.checker.laws.settling import settled
from workings.checker.laws.steps import Compare, Step
from workings.checker.laws.valuing import Reading
from workings.notation.text import text
from workings.syntax import (
    Apply,
    Call,
    Chain,
    DistributionNode,
    Integral,
    Moment,
    Name,
    Node,
    Number,
    Probability,
    Sum,
    find_names,
    find_nodes,
    make_relation,
    sympy_to_ast,
)

_X, _Y = Name("x"), Name("y")
_DENSITIES = (
    DistributionNode("N", (sympy_to_ast(1), sympy_to_ast(9))),
    DistributionNode("Exponential", (sympy_to_ast(1) / 3,)),
)
_COUNT = DistributionNode("Poisson", (sympy_to_ast(3),))
# Outcomes with their weights.
_TABLE = {(-1,): 1, (sp.S.Half,): 2, (1,): 3, (3,): 4}
_JOINT_TABLE = {(0, 0): 1, (0, 1): 2, (1, 0): 5, (1, 1): 3, (2, 1): 6}
_JOINT_DENSITY = Function(
    (_X, _Y), ((2 * Apply("exp", (-_X - _Y,)), (make_relation(sympy_to_ast(0), "<", _X).with_link("<", _Y),)),)
)


def judged(step: Step, ledger: Ledger, compare: Compare) -> Finding | None:
    parts = [part for side in step.sides for part in ledger.unfolded(side)]
    names = _variables(parts, ledger)
    if not 0 < len(names) <= 2 or (is_numeric(step.right) and step.right not in (Number(0), Number(1))):
        return None
    roles = {role_of(part) for part in parts if isinstance(part, Call)}
    is_counted = "mass" in roles or any(isinstance(part, Sum) for part in parts)
    is_smooth = not is_counted and ("density" in roles or any(isinstance(part, Integral) for part in parts))
    if not (is_counted or is_smooth):
        is_counted, is_smooth = ("discrete" in ledger.words, bool({"continuous", "density"} & ledger.words))
        is_counted, is_smooth = (is_counted and not is_smooth, is_smooth and not is_counted)
    if step.right == Number(0) and outcome_of(step.left) and "continuous" in ledger.words:
        is_counted, is_smooth = False, True
    kinds = ["continuous"] * (not is_counted) + ["discrete"] * (not is_smooth)
    results = {kind: [_under(laws, step, ledger, compare) for laws in _examples(names, kind, ledger)] for kind in kinds}
    findings = [finding for found in results.values() for finding in found]
    subject = " and ".join(map(text, names))
    if all(finding.holds for finding in findings):
        return Finding("tested", f"it holds exactly for each of {len(findings)} distributions of {subject}")
    if is_numeric(step.right) and isinstance(step.left, Probability | Call):
        return None
    is_whole = all(number.value.is_Integer for number in find_nodes(Number, *step.sides)) and names == tuple(
        find_names(*step.sides)
    )
    if is_whole and len(names) == 1 and "discrete" in results and results["discrete"][0].holds:
        return Finding("tested", f"it holds if {subject} is a count")
    if holding := [kind for kind, found in results.items() if any(each.holds for each in found)]:
        return Finding(
            "unchecked", f"it holds for some {holding[0]} distributions of {subject}, and the text gives none"
        )
    is_open = not any(
        isinstance(key, Probability | Moment | Call) and set(names) & set(key.walk_tree()) for key in ledger.assumed
    )
    is_symmetry = all(isinstance(side, Call) for side in step.sides) and len(set(find_names(*step.sides))) <= 2
    if roles - {""} and not is_symmetry and is_open and all(finding.verdict == "wrong" for finding in findings):
        return findings[0]._replace(reason=f"it fails for each distribution of {subject} that was tried", slip="")
    return None


def _variables(parts: list[Node], ledger: Ledger) -> tuple[Name, ...]:
    """The variables that have no law, if the step is about their probabilities or densities."""
    subjects: list[Node] = []
    for part in parts:
        if isinstance(part, Probability):
            subjects += [each for each in part.walk_tree() if isinstance(each, Chain)]
        elif (
            isinstance(part, Call)
            and role_of(part)
            and isinstance(name := getattr(part.function, "body", part.function), Name)
        ):
            if name in ledger.functions and not any(isinstance(p, Probability) for p in ledger.unfolded(name)):
                return ()
            letters = [capital(each) for each in part.arguments if isinstance(each, Name) and each.letter in "xy"]
            subjects += [each for group in subjects_of(name) for each in group] or letters
    found = {
        each
        for subject in subjects
        for each in ledger.unfolded(subject)
        if is_capital(each) and each not in ledger.equal
    }
    names = sorted((name for name in found if isinstance(name, Name) and name.letter not in "EPFH"), key=text)
    return () if any(name.accent or name.subscripts for name in names) else tuple(names)


def _examples(names: tuple[Name, ...], kind: str, ledger: Ledger) -> list[list[Declaration]]:
    if len(names) == 2 and not ledger.are_independent(*names):
        if kind == "discrete":
            return [[_table(names, _JOINT_TABLE)]]
        return [[Density(names, Name("ξ"), _JOINT_DENSITY)]]
    first, *rest = (_examples_of(name, kind) for name in names)
    return [[first[place], *(other[1 - place] for other in rest)] for place in range(2)]


def _examples_of(name: Name, kind: str) -> list[Declaration]:
    if kind == "discrete":
        return [Named(name, _COUNT), _table((name,), _TABLE)]
    return [Named(name, law) for law in _DENSITIES]


def _table(names: tuple[Name, ...], rows: dict) -> Tabled:
    return Tabled(
        names,
        [
            (tuple(map(sympy_to_ast, outcome)), sympy_to_ast(weight) / sum(rows.values()))
            for outcome, weight in rows.items()
        ],
    )


def _under(laws: list[Declaration], step: Step, ledger: Ledger, compare: Compare) -> Finding:
    example = copy(ledger)
    example.laws = ledger.laws | {name: law for law in laws for name in law.names}
    example.is_example = True
    return settled(step, example, compare, Reading()).finding
