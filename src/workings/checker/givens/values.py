"""Statements that give a value to something that nothing has fixed, and that are no false identity."""

from dataclasses import replace

from workings.algebra.budget import UndecidedError
from workings.algebra.normal.atoms import (
    AggregateAtom,
    ExpectationAtom,
    TraceAtom,
    TransposeAtom,
    UndefinedFunctionAtom,
    VariableAtom,
    find_stems,
    find_variables,
)
from workings.algebra.normal.forms import UNIT_MONOMIAL, Atom, NormalForm, make_constant
from workings.algebra.normal.matrices import dimension_to_form
from workings.algebra.normal.powers import is_positive
from workings.algebra.normal.rewriting import make_expectation, substitute_atoms
from workings.algebra.semantics.calls import get_parameter_name
from workings.algebra.semantics.shapes import is_identity, is_inverse
from workings.checker.claims import Claim
from workings.checker.finding import Finding
from workings.checker.givens.sorts import (
    is_literal,
    is_monomial,
    is_parametric,
    is_quantity,
    is_zero_or_one,
    letters_in,
)
from workings.checker.knowledge import Equation
from workings.checker.scope import Scope
from workings.notation.text import text
from workings.syntax import (
    Apply,
    Call,
    EllipsisNode,
    Integral,
    Matrix,
    Moment,
    Name,
    Node,
    Number,
    Power,
    Probability,
    StatementList,
    Sum,
    find_names,
    find_nodes,
)


def stated(claim: Claim, scope: Scope) -> Finding | None:
    """Var(X) = 4, Σx_i = 15, or E(Y_1) = E(Y_2) = μ."""
    left, right = _subject(claim), _common_value(claim, scope)
    is_second = (
        isinstance(left, Moment)
        and _is_spoken_of(left, scope)
        and not isinstance(claim.statement.formula, StatementList)
    )
    concluded = claim.is_conclusion or (claim.cues.concluded and (is_second or not scope.opening))
    if concluded or not (is_quantity(left) or _is_named_result(claim, scope)) or has_a_law(left, scope):
        return None
    if not is_parametric(right) and not _is_over_a_law(claim):
        return None
    found = Finding("given", f"it states a value for {text(claim.as_typed[0] if left is claim.left else left)}")
    try:
        free, value = (
            scope.knowledge.solved().reduce_form(scope.translator.translate_node(side)) for side in (left, right)
        )
    except UndecidedError:
        if claim.place or not scope.opening or not is_literal(right):
            raise
        scope.distrust(left, wholly=not isinstance(left, Moment | Probability))
        return found
    if not _is_free_to_state(claim, left, right, free, value, scope):
        return None
    for side in claim.chain.sides[claim.place : -1] if right is not claim.right else [left]:
        scope.knowledge.learn(Equation(scope.translator.translate_node(side) - scope.translator.translate_node(right)))
    return found


def has_a_law(node: Node, scope: Scope) -> bool:
    """The moments and probabilities of a variable whose distribution is stated are no longer free."""
    return isinstance(node, Moment | Probability) and not find_stems(scope.value(node)).isdisjoint(
        scope.knowledge.unsure | scope.distributed
    )


def _is_spoken_of(node: Node, scope: Scope) -> bool:
    return not find_stems(scope.value(node)).isdisjoint(scope.knowledge.facts.averaged)


def _is_over_a_law(claim: Claim) -> bool:
    """E(X) = ∫ x λe^{−λx} dx, where the distribution is stated only by being used."""
    sums = any(isinstance(part, Sum | Integral) for part in claim.right.walk_tree())
    return (
        sums
        and isinstance(claim.left, Moment | Probability)
        and not claim.place
        and not find_nodes(Moment, claim.right)
    )


def _is_named_result(claim: Claim, scope: Scope) -> bool:
    """s = 2.5, where s is defined from data that are not shown, or the end of E(X) = μ = 5."""
    name = get_parameter_name(claim.left)
    if name is None or not is_literal(claim.right):
        return False
    if claim.place:
        return scope.opening and scope.is_free(name)
    if name != claim.left or is_zero_or_one(claim.right):
        return False
    variable = scope.translator.make_variable(name)
    sought = {*scope.optimum.fixed, *scope.optimum.objectives}
    return (
        claim.left not in scope.optimum.aliases and variable not in sought and not scope.knowledge.is_unknown(variable)
    )


def _subject(claim: Claim) -> Node:
    """Σx_i = n x̄ = 20 gives a value to the sum."""
    is_end = claim.is_last and is_literal(claim.right) and not is_zero_or_one(claim.right)
    is_general = find_names(claim.left) and not is_quantity(claim.left)
    return claim.head if is_end and is_general and isinstance(claim.head, Sum) else claim.left


def _common_value(claim: Claim, scope: Scope) -> Node:
    """The last side of a chain of moments that are new, or alike and of different variables. Else the link's own."""
    *sides, last = claim.chain.sides
    moments = [side for side in sides if isinstance(side, Moment)]
    is_alike = len({each.operator for each in moments}) == 1
    are_different = len({frozenset(find_names(each)) for each in moments}) == len(moments)
    are_new = scope.opening and all(
        is_monomial(each.arguments[0]) and not _is_spoken_of(each, scope) for each in moments
    )
    return last if len(moments) == len(sides) and ((is_alike and are_different) or are_new) else claim.right


def equal_moments(claim: Claim, scope: Scope) -> Finding | None:
    """Var(X) = Var(Y), before anything else is said of either."""
    match claim.chain.sides:
        case Moment(first, (Name() as x,)), Moment(second, (Name() as y,)) if first == second and x != y:
            if not claim.cues.concluded and scope.is_new(x) and scope.is_new(y):
                scope.knowledge.learn(Equation(scope.difference(claim)))
                return Finding("given", "it states that two moments are equal")
    return None


def _is_free_to_state(claim: Claim, left: Node, right: Node, free: NormalForm, value: NormalForm, scope: Scope) -> bool:
    if not any(
        isinstance(atom, ExpectationAtom | AggregateAtom | TraceAtom | UndefinedFunctionAtom)
        for atom in free.nested_atoms - value.nested_atoms
    ):
        is_open = any(not each.kind.integer for each in find_variables(free))
        return isinstance(left, Name | Power | Apply) and is_open and not find_variables(value)
    match left:
        case Name():
            return left.accent == "bar" or is_literal(right)
        case Moment():
            return _is_moment_value(claim, left, right, scope)
        case Sum():
            return _is_sum_value(left, right, free, scope)
        case Probability():
            if not is_literal(right) and _holds_if_independent(claim, scope):
                return False
            return scope.opening or not find_variables(value) or not _is_spoken_of(left, scope)
        case Call():
            return isinstance(scope.translator.translate_node(left).atom, UndefinedFunctionAtom)
    return letters_in(left).isdisjoint(letters_in(right))


def _is_moment_value(claim: Claim, left: Moment, right: Node, scope: Scope) -> bool:
    facts, value = scope.knowledge.facts, scope.translator.translate_node(right)
    arguments = [scope.translator.translate_node(argument) for argument in left.arguments]
    if (value.random and not left.given) or not scope.optimum.aliases.keys().isdisjoint(find_names(left)):
        return False
    if len(set(arguments)) < len(arguments) and not value:
        return False
    if not all(map(_is_plain, arguments)):
        return scope.opening and not claim.place and _is_combination_value(claim, arguments, scope)
    if left.operator != "E" or arguments[0].atom or not value:
        return True
    means: dict[Atom, NormalForm] = {
        each: make_expectation(each.form) for each in find_variables(arguments[0]) if each.random
    }
    return not facts.proves_zero(substitute_atoms(arguments[0], means) - value)


def _is_plain(form: NormalForm) -> bool:
    """Whether the form is a product of random variables, with no constant in it."""
    letters = [atom.letter if isinstance(atom, TransposeAtom) else atom for atom in form.atoms]
    return list(form.terms.values()) == [1] and all(isinstance(each, VariableAtom) and each.random for each in letters)


def _is_combination_value(claim: Claim, arguments: list[NormalForm], scope: Scope) -> bool:
    """Var(X + Y) = 19 may be data. It is a slip if it is just what independence, which is not given, would make it."""
    variables = [each for form in arguments for each in find_variables(form) if not each.kind.integer]
    if not all(each.random for each in variables):
        return claim.right == Number(0) and all(map(is_monomial, claim.left.iter_children()))
    if not is_literal(claim.right):
        return claim.is_last and any(scope.is_new(name) and name.letter != "n" for name in find_names(claim.right))
    is_listed = isinstance(claim.statement.formula, StatementList)
    return is_listed or (len(claim.chain.links) == 1 and not _holds_if_independent(claim, scope))


def _holds_if_independent(claim: Claim, scope: Scope) -> bool:
    facts, difference = scope.knowledge.facts, scope.difference(claim)
    names = [each.stem for each in find_variables(difference) if each.random]
    return replace(facts, dependence=facts.dependence.with_relation(names, "independent")).proves_zero(difference)


def _is_sum_value(left: Sum, right: Node, free: NormalForm, scope: Scope) -> bool:
    """A sum of deviations or of defined weights is not 0 or 1 by decree."""
    if any(not each.parts and not each.kind.integer for each in find_variables(free)) and is_zero_or_one(right):
        return False
    if is_literal(right) and not is_zero_or_one(right):
        return not any(
            not each.parts and not each.kind.integer and not each.name.accent for each in find_variables(free)
        )
    is_plain = isinstance(scope.translator.translate_node(left).atom, AggregateAtom) and is_monomial(left.body)
    return (
        is_plain
        and (is_literal(right) or isinstance(right, Name))
        and letters_in(left.body).isdisjoint(letters_in(right))
    )


def matrix_property(claim: Claim, scope: Scope) -> Finding | None:
    """A′ = A, P² = P, Q′Q = I or X′e = 0, of matrices that are not defined."""
    left, right = claim.left, claim.right
    names = find_names(left)
    if (
        claim.cues.concluded
        or isinstance(left, Name)
        or not is_monomial(left)
        or any(map(is_inverse, left.walk_tree()))
    ):
        return None
    if not all(
        each.shape and not scope.knowledge.is_settled(each) for each in map(scope.translator.make_variable, names)
    ):
        return None
    is_data = is_literal(right) and not scope.translator.translate_node(left).has_words
    if not (is_data or right == Number(0) or is_identity(right) or (set(names) == {right} and len(names) <= 2)):
        return None
    scope.knowledge.learn(Equation(scope.difference(claim)))
    return Finding("given", f"it states a value for {text(claim.as_typed[0])}")


def entries(claim: Claim, scope: Scope) -> Finding | None:
    """β = (β_0, ..., β_k)′, written as a matrix with dots."""
    if (
        claim.place
        or not scope.is_free(claim.left)
        or not isinstance(claim.right, Matrix)
        or not find_nodes(EllipsisNode, claim.right)
    ):
        return None
    return Finding("given", "it names the entries of a matrix")


def dimension(claim: Claim, scope: Scope) -> Finding | None:
    """tr(H) = k, where the number of columns has had no name."""
    facts = scope.knowledge.facts
    difference = facts.reduce_form(scope.difference(claim))
    unnamed = [each for each in find_variables(difference) if each.name.letter.startswith("?")]
    if len(unnamed) != 1:
        return None
    size = facts.with_equation(difference, unnamed).reduce_form(unnamed[0].form)
    letter = size - make_constant(size.terms.get(UNIT_MONOMIAL, 0))
    if letter == dimension_to_form("n") or not (
        isinstance(letter.atom, VariableAtom) or (is_positive(size) and not letter)
    ):
        return None
    scope.knowledge.learn(Equation(difference, unnamed[0]))
    return Finding("given", "it declares a shape")
