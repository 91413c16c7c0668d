"""A formula followed by the same formula with something put in for its names, which says what they are."""

from workings.algebra.normal.atoms import find_stems, find_variables
from workings.algebra.semantics.definition_statements import find_defined_name
from workings.algebra.semantics.symbol_table import ERROR_TERMS
from workings.checker.claims import Claim
from workings.checker.finding import Finding
from workings.checker.givens import definitions
from workings.checker.givens.sorts import (
    is_literal,
    is_quantity,
    is_zero_or_one,
    letters_in,
)
from workings.checker.givens.values import has_a_law
from workings.checker.knowledge import Equation
from workings.checker.scope import Scope
from workings.notation.text import text
from workings.syntax import Moment, Name, Node, Probability, find_names, strip_brackets


def put_in(claim: Claim, scope: Scope) -> Finding | None:
    """A formula followed by the same formula in numbers states the values of its names."""
    formula = claim.left if claim.place else scope.latest.get(claim.left)
    values = _replacements(formula, claim.right) if formula else None
    knowledge = scope.knowledge
    if not values or formula in values or find_names(*values.values()):
        return None
    is_partial = not letters_in(claim.right) <= {"e", "pi"}
    if is_partial and not all(isinstance(name, Name) and not is_zero_or_one(each) for name, each in values.items()):
        return None
    if any(map(knowledge.is_unknown, find_variables(scope.value(claim.left)))):
        return None
    facts = knowledge.facts
    differences = {quantity: scope.translator.translate_node(quantity - number) for quantity, number in values.items()}
    for quantity, difference in differences.items():
        moments = [part for part in quantity.walk_tree() if isinstance(part, Moment | Probability)]
        is_spoken_of = bool(moments) and find_stems(difference) <= facts.averaged
        if (is_spoken_of or any(has_a_law(each, scope) for each in moments)) and not facts.proves_zero(difference):
            return None
        facts = facts.with_equation(difference)
    if not facts.proves_zero(scope.difference(claim)):
        return None
    for difference in differences.values():
        knowledge.learn(Equation(difference))
    return Finding("given", "it states values for " + ", ".join(map(text, values)))


def spelled_out(claim: Claim, scope: Scope) -> Finding | None:
    """Σe_i² = Σ(y_i − b x_i)², where e_i has had no meaning, defines it."""
    values = _replacements(claim.left, claim.right) if claim.place else None
    if not values or len(values) > 1:
        return None
    ((name, body),) = values.items()
    is_residual = isinstance(name, Name) and name.letter in ERROR_TERMS and name != claim.left
    if (
        not is_residual
        or not find_defined_name(name, body)
        or not scope.is_free(name)
        or not any(map(scope.is_new, find_names(body)))
    ):
        return None
    definitions.enter(name, body, scope)
    return Finding("given", f"it defines {text(name)}")


def _replacements(left: Node, right: Node) -> dict[Node, Node] | None:
    """What stands on the right where names and quantities stand on the left, if nothing else differs."""
    left, right = strip_brackets(left), strip_brackets(right)
    if left == right:
        return {}
    if isinstance(left, Name) or (is_quantity(left) and not find_names(right)):
        return {left: right}
    lefts, rights = list(left.iter_children()), list(right.iter_children())
    if (
        not lefts
        or len(lefts) != len(rights)
        or left.map_children(lambda part: Name("")) != right.map_children(lambda part: Name(""))
    ):
        return {left: right} if find_names(left) and is_literal(right) else None
    values: dict[Node, Node] = {}
    for found in map(_replacements, lefts, rights, strict=False):
        if found is None or any(values.get(key, value) != value for key, value in found.items()):
            return None
        values |= found
    return values
