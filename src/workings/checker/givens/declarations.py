"""Statements that are not equations, and that declare a distribution, a shape, a range or independence."""

from contextlib import suppress

from workings.algebra.budget import UndecidedError
from workings.algebra.normal.atoms import find_variables
from workings.checker.claims import Claim
from workings.checker.comparing import ORDERS
from workings.checker.finding import Finding
from workings.checker.givens import assumptions
from workings.checker.givens.sorts import is_parametric
from workings.checker.scope import Scope
from workings.syntax import (
    Apply,
    Brackets,
    EllipsisNode,
    Infinity,
    Name,
    Number,
    Power,
    StatementList,
    find_names,
    find_nodes,
)


def note_independence(claim: Claim, scope: Scope) -> None:
    dependence, first = scope.knowledge.facts.dependence, find_names(claim.left)[:1]
    if claim.relation == "⊥":
        scope.knowledge.learn_dependence(dependence.with_relation(first + find_names(claim.right)[:1], "independent"))
    elif claim.relation == "~iid":
        scope.knowledge.learn_dependence(dependence.with_iid(first))


def declared(claim: Claim, scope: Scope, finding: Finding) -> Finding | None:
    """The reason, if there is one, to accept a relation that is not proved."""
    found = _bound(claim, scope, finding) if claim.relation in (*ORDERS, "≠") else _kind(claim, scope, finding)
    if found or finding.holds:
        return found
    return (assumptions.cited(claim) if finding.verdict == "unchecked" else None) or assumptions.marked(claim, scope)


def _kind(claim: Claim, scope: Scope, finding: Finding) -> Finding | None:
    subject = claim.left.items[0] if isinstance(claim.left, StatementList | Brackets) else claim.left
    if claim.relation == "⊥" and not claim.cues.concluded:
        return Finding("given", "it declares independence")
    if not scope.is_free(subject) or finding.verdict == "wrong" or claim.is_conclusion:
        return None
    if claim.relation == "→":
        return None if find_names(subject)[0].accent else Finding("given", "it says which limit is taken")
    if claim.relation == "∈" and Name("Reals") in find_names(claim.right):
        return Finding("given", "it declares a shape or range")
    if claim.relation not in ("=", "~", "~iid", "∈", "∉", "⊂"):
        return None
    if isinstance(claim.right, Brackets) and len(claim.right.items) == 2 and claim.right.shape != "{}":
        low, high = claim.right.items
        for gap in (subject - low, high - subject):
            if not find_nodes(Infinity, gap):
                scope.knowledge.learn_positive(scope.translator.translate_node(gap))
    elif not scope.translator.make_variable(find_names(subject)[0]).kind.event:
        scope.distrust(subject, wholly=claim.relation == "=" and not find_nodes(EllipsisNode, claim.right))
    return Finding("given", "it declares a distribution" if claim.relation[0] == "~" else "it declares a range")


def _bound(claim: Claim, scope: Scope, finding: Finding) -> Finding | None:
    """θ > 0 is a range. Σ(x_i − x̄)² > 0 is a condition where it opens a problem, or follows "if"."""
    undecided = finding.verdict == "unchecked" and not claim.cues.concluded
    opens = scope.opening and undecided and is_parametric(claim.right)
    is_second_order = undecided and claim.right == Number(0) and scope.optimum.is_second_derivative(claim.head)
    is_condition = (claim.cues.assumed or claim.cues.provided or opens or is_second_order) and (
        claim.relation == "≠" or not finding.holds
    )
    is_range = _is_range(claim, scope)
    if not is_condition and not is_range:
        return None
    with suppress(UndecidedError):
        difference = scope.difference(claim)
        variables = find_variables(difference)
        of_indices = len(variables) > 1 and all(each.kind.integer for each in variables)
        if claim.relation in ORDERS and not difference.has_words and not of_indices and not is_second_order:
            scope.knowledge.learn_positive(difference if claim.relation in ">≥" else -difference)
            scope.bounded |= set() if is_range else claim.names
    return Finding("given", "it declares a range" if is_range else "it is a condition")


def _is_range(claim: Claim, scope: Scope) -> bool:
    """A name that an earlier inequality is about is being solved for."""
    sides = (claim.left, claim.right)
    bare = [side.arguments[0] if isinstance(side, Apply) and side.function == "abs" else side for side in sides]
    bare = [side.base if isinstance(side, Power) and side.exponent == Number(2) else side for side in bare]
    free = any(scope.is_free(side) and side not in scope.bounded for side in bare)
    return free and all(map(is_parametric, sides)) and not claim.is_conclusion
