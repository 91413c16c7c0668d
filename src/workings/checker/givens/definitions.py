"""Statements that give a name its meaning."""

from contextlib import suppress

from workings.algebra.budget import UndecidedError
from workings.algebra.normal.atoms import UndefinedFunctionAtom, VariableAtom, find_variables, get_stem
from workings.algebra.normal.derivatives import compute_derivative
from workings.algebra.normal.factoring import cancel_common_factors, factor_form
from workings.algebra.normal.forms import ONE, NormalForm
from workings.algebra.normal.powers import make_reciprocal
from workings.algebra.semantics.definition_statements import add_definition, find_defined_name
from workings.algebra.semantics.symbol_table import ERROR_TERMS
from workings.checker.claims import Claim
from workings.checker.finding import Finding
from workings.checker.givens.sorts import is_literal, letters_in
from workings.checker.knowledge import Equation
from workings.checker.scope import Scope
from workings.notation.text import text
from workings.syntax import Apply, Brackets, Call, Name, Node, Power, find_names, sympy_to_ast


def opening(claim: Claim, scope: Scope) -> Finding | None:
    """The finding for a link that defines the head of its chain. What it stands for may be spelled out only later."""
    head, body = (claim.right, claim.left) if claim.relation == "=:" else _without_logarithm(claim.head, claim.right)
    name = find_defined_name(head, body)
    explicit = claim.relation in (":=", "=:")
    if name is None or (
        claim.place
        and claim.relation != "=:"
        and not (name in scope.vague and isinstance(head, Call) and _has_unspecified(scope.value(claim.left)))
    ):
        return None
    if not explicit and name not in scope.vague and not _may_define(claim, head, name, body, scope):
        return None
    enter(head, body, scope)
    if claim.is_conclusion and not explicit and find_variables(scope.value(body)):
        return Finding("unchecked", f"{text(name)} is not defined, so nothing about it can be concluded")
    return Finding("given", f"it defines {text(claim.as_typed[2] if claim.relation == '=:' else claim.typed.first)}")


def settle(claim: Claim, scope: Scope) -> bool:
    """A name that was defined by something without a form takes a later side of its chain that has been found right."""
    name = find_defined_name(claim.head, claim.right) if claim.place and claim.relation in "=≈" else None
    if name is None or name not in scope.vague:
        return False
    enter(claim.head, claim.right, scope)
    return name not in scope.vague


def closing(claim: Claim, scope: Scope) -> Finding | None:
    """The finding for a link that ends in a new name, as Σ(x_i − x̄)² = S_xx does."""
    name = find_defined_name(claim.right, claim.left)
    if name is None or isinstance(claim.right, Call) or not scope.is_new(name) or name in scope.optimum.aliases:
        return None
    if _has_a_meaning(name, scope) or name.letter in scope.vocabulary.integer_letters:
        return None
    enter(claim.right, claim.left, scope)
    return Finding("given", f"it defines {text(claim.as_typed[2])}")


def _without_logarithm(head: Node, body: Node) -> tuple[Node, Node]:
    """log L(θ) = ... defines L."""
    match head:
        case Apply("log", (Brackets((inner,)),)) | Apply("log", (inner,)):
            return inner, Apply("exp", (body,))
    return head, body


def _has_a_meaning(name: Name, scope: Scope) -> bool:
    """Whether the name stands for something even without a statement of its own, as x̄ and π do."""
    return scope.translator.translate_node(name) != scope.translator.make_variable(name).form


def _may_define(claim: Claim, head: Node, name: Name, body: Node, scope: Scope) -> bool:
    knowledge, optimum = scope.knowledge, scope.optimum
    functions = scope.translator.definitions.functions
    anew = (claim.cues.declared or (claim.cues.provided and is_literal(body))) and not _repeats(head, body, scope)
    if isinstance(head, Call):
        return anew or (
            _has_other_parameters(head, scope) if name in functions else not _misstates_likelihood(head, body, scope)
        )
    variable, value = scope.translator.make_variable(name), scope.value(body)
    if name in functions or name in optimum.aliases or variable in find_variables(value):
        return False
    is_new_model = _is_model(name, body) and any(scope.is_new(each) for each in find_names(body) if not each.accent)
    if knowledge.is_settled(variable):
        return anew or (is_new_model and variable.name in scope.translator.definitions.models)
    if is_new_model:
        return True
    if name.accent == "bar" and find_variables(value):
        is_of_data = any(each.letter == name.letter and not each.accent for each in scope.vocabulary.names)
        is_weighted = not letters_in(body) <= {name.letter, *scope.vocabulary.integer_letters}
        is_other = not (is_of_data and _has_a_meaning(name, scope)) or (is_weighted and _is_a_mean(body, name, scope))
        return anew or (scope.is_new(name) and is_other)
    if _has_a_meaning(name, scope):
        return False
    is_value = not find_variables(value) and not claim.cues.concluded
    if knowledge.is_unknown(variable) or variable in optimum.objectives:
        is_sought = knowledge.is_unknown(variable) or variable in optimum.differentiated
        return anew or (not is_sought and (is_value or claim.cues.provided))
    if variable in optimum.fixed:
        return anew
    return anew or scope.is_new(name) or (not claim.is_conclusion and (is_value or not knowledge.is_tied(variable)))


def _has_other_parameters(head: Call, scope: Scope) -> bool:
    """S(b) for a vector b is not the S(b) or the S(a, b) of before."""
    assert isinstance(head.function, Name)
    before = [bool(each.shape) for each, _ in scope.translator.definitions.functions[head.function][0]]
    now = [bool(scope.translator.make_variable(name).shape) for name in find_names(*head.arguments)]
    return now != before[: len(now)]


def _is_a_mean(body: Node, mean: Name, scope: Scope) -> bool:
    """Whether the formula is 1 when every observation is, as a weighted mean is."""
    ones = {name: sympy_to_ast(1) for name in find_names(body) if name.letter == mean.letter}
    return cancel_common_factors(scope.value(body.substitute_nodes(ones))) == ONE


def _is_model(name: Name, body: Node) -> bool:
    return name.letter in "yY" and not name.accent and not letters_in(body).isdisjoint(ERROR_TERMS)


def _repeats(head: Node, body: Node, scope: Scope) -> bool:
    with suppress(UndecidedError):
        return scope.knowledge.facts.proves_zero(scope.translator.translate_node(head - body))
    return False


def _misstates_likelihood(head: Call, body: Node, scope: Scope) -> bool:
    """After a likelihood L, ℓ is log L up to a constant and a factor. If it is not, ℓ is defined as log L instead."""
    parameters, likelihood = scope.translator.definitions.functions.get(Name("L"), ((), None))
    if head.function not in (Name("ell"), Name("l")) or not likelihood or len(parameters) != len(head.arguments):
        return False
    logarithm, unknown = Apply("log", (Call(Name("L"), head.arguments),)), parameters[0][0]
    with suppress(UndecidedError):
        slope, true = (compute_derivative(scope.translator.translate_node(each), unknown) for each in (body, logarithm))
        if slope and len(factor_form(likelihood)[1]) > 1 and find_variables(slope) == find_variables(true):
            if all(each.kind.integer for each in find_variables(cancel_common_factors(slope * make_reciprocal(true)))):
                return False
            enter(head, logarithm, scope)
            return True
    return False


def enter(head: Node, body: Node, scope: Scope) -> None:
    name = find_defined_name(head, body)
    assert name
    if name in scope.vague:
        scope.vague.remove(name)
        scope.knowledge.unsure.discard(get_stem(name))
    scope.optimum.aliases.pop(name, None)
    variable = scope.translator.make_variable(name)
    if not isinstance(head, Call) and scope.knowledge.is_settled(variable):
        scope.knowledge.forget(variable)
    try:
        _enter_function(head, body, name, scope) if isinstance(head, Call) else _enter_name(head, body, variable, scope)
    except UndecidedError:
        scope.translator.definitions.functions.pop(name, None)
        scope.knowledge.unsure.add(get_stem(name))
        scope.vague.add(name)


def _enter_function(head: Call, body: Node, name: Name, scope: Scope) -> None:
    """A density ties down the moments of its variable. L(θ) = Π f(x_i; θ), with f not defined, is still vague."""
    if name.letter in "fFpM":
        described = [*"".join(name.subscripts)] or [each.letter.upper() for each in find_names(head)[1:]]
        scope.distributed |= set(map(Name, described))
    value = add_definition(scope.translator, head, body)
    scope.optimum.note_definition(head, value)
    if _has_unspecified(value):
        scope.vague.add(name)


def _has_unspecified(value: NormalForm) -> bool:
    return any(isinstance(atom, UndefinedFunctionAtom) and atom.name.letter in "fpLl" for atom in value.nested_atoms)


def _enter_name(head: Node, body: Node, variable: VariableAtom, scope: Scope) -> None:
    """A value and a model are facts, so that a formula may still be differentiated as it is written."""
    value = scope.translator.translate_node(body)
    if any(each.name == variable.name and each.parts[0].number is None for each in find_variables(value) if each.parts):
        # A recursion, such as Y_t = ρY_{t−1} + ε_t, is solved for something else.
        scope.knowledge.learn(Equation(scope.translator.translate_node(head) - value))
        return
    is_model = _is_model(variable.name, body)

    if is_model:
        definitions = scope.translator.definitions
        definitions.models[variable.name] = value
        for error in (each for each in find_variables(value) if each.name.letter in ERROR_TERMS):
            if error not in (rest := value - error.form).nested_atoms:
                definitions.errors[error] = variable.form - rest
    is_fact = is_model or not (find_variables(value) or isinstance(head, Power))
    if is_fact or scope.knowledge.is_tied(variable):
        scope.knowledge.learn(Equation(scope.translator.translate_node(head) - value, variable))
    if not is_fact:
        scope.optimum.note_definition(head, add_definition(scope.translator, head, body))
