"""An opening equation that fixes an unknown constant, such as ∫ cx² dx = 1."""

from workings.algebra.normal.atoms import VariableAtom, find_variables
from workings.algebra.to_ast import atom_to_ast
from workings.checker.claims import Claim
from workings.checker.finding import Finding
from workings.checker.givens.sorts import is_literal, is_quantity, is_zero_or_one, letters_in
from workings.checker.knowledge import Equation, Setting
from workings.checker.scope import Scope
from workings.notation.text import text
from workings.syntax import Moment, Name, StatementList, Sum, find_nodes


def opening(claim: Claim, scope: Scope) -> Finding | None:
    knowledge, optimum = scope.knowledge, scope.optimum
    difference = scope.difference(claim)
    if claim.is_conclusion or optimum.is_identity(claim) or not optimum.aliases.keys().isdisjoint(claim.names):
        return None
    is_result = (
        isinstance(claim.left, Name)
        and claim.left.accent != "bar"
        and knowledge.is_tied(scope.translator.make_variable(claim.left))
    )
    if is_result or any(_is_taken(each, scope) for each in find_variables(difference)):
        return None
    reduced = knowledge.facts.reduce_form(difference)
    alone = find_variables(reduced) if len(find_variables(reduced)) == 1 and not is_quantity(claim.left) else []
    unknowns = _unknowns(claim, scope, optimum.constants_in(reduced) or alone)
    if not unknowns or (
        not set(optimum.fixed).isdisjoint(find_variables(difference)) and not _joins_system(claim, unknowns, scope)
    ):
        return None
    knowledge.learn(Equation(difference, unknowns[0]))
    optimum.fixed += unknowns
    return Finding("given", f"it is an equation for {text(atom_to_ast(unknowns[0]))}")


def _is_taken(variable: VariableAtom, scope: Scope) -> bool:
    """Whether a name is already being solved for. The equations of a system stand before anything is derived."""
    is_sought = variable in scope.optimum.objectives or scope.knowledge.is_unknown(variable)
    return is_sought or (variable in scope.optimum.fixed and not scope.opening)


def _joins_system(claim: Claim, unknowns: list[VariableAtom], scope: Scope) -> bool:
    """A further equation is for an unknown that is later solved for, and is not the one before with a slip in it."""
    if isinstance(claim.statement.formula, StatementList):
        return True
    slip = scope.comparer.with_slip(Finding("wrong", ""), claim.left, claim.right, Setting(scope.knowledge.facts)).slip
    return unknowns[0].name.letter in scope.solved_later and not slip


def _uses_a_definition(claim: Claim, scope: Scope) -> bool:
    defined = [name for name in claim.names if not scope.is_free(name) and name.accent != "bar"]
    return any(find_variables(scope.knowledge.facts.reduce_form(scope.value(name))) for name in defined)


def _unknowns(claim: Claim, scope: Scope, constants: list[VariableAtom]) -> list[VariableAtom]:
    """The constants that the equation is for: those that later lines solve for, or else its only one."""
    is_number = is_literal(claim.right) or not (claim.place or (letters_in(claim.left) and letters_in(claim.right)))
    sought = [each for each in constants if each.name.letter in scope.solved_later]
    if claim.place and not claim.is_last:
        return []
    if sought and (is_number or _is_to_be_solved(claim, sought, scope)):
        return sought
    if any(each.shape for each in constants):
        return []
    if isinstance(claim.left, Sum) and is_zero_or_one(claim.right) and all(each.name.accent for each in constants):
        return constants
    is_apart = scope.opening and not claim.place and letters_in(claim.left).isdisjoint(letters_in(claim.right))
    is_equation = (is_number or (is_apart and not _uses_a_definition(claim, scope))) and (
        isinstance(claim.left, Sum) or not is_quantity(claim.left)
    )
    return constants if is_equation and len(constants) == 1 else []


def _is_to_be_solved(claim: Claim, sought: list[VariableAtom], scope: Scope) -> bool:
    """A constant on both sides may as well make a false identity, or a slip in rearranging what was said of it."""
    sides = (claim.left, claim.right)
    averaged = [bool(find_nodes(Moment, side)) for side in sides]
    if any(averaged) and any(map(scope.knowledge.is_tied, sought)):
        return False
    written = [any(each.name.letter in letters_in(side) for each in sought) for side in sides]
    meant = [not scope.value(side).nested_atoms.isdisjoint(sought) for side in sides]
    if not (all(written) or all(meant)):
        return True
    is_bare = len(claim.chain.links) == 1 and not any(averaged)
    return scope.opening and is_bare and not _uses_a_definition(claim, scope)
