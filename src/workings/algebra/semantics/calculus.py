"""Translates derivatives, integrals, evaluation bars and limits into normal forms."""

from workings.algebra.budget import UndecidedError
from workings.algebra.normal import calculus
from workings.algebra.normal.atoms import VariableAtom, find_variables
from workings.algebra.normal.derivatives import compute_derivative
from workings.algebra.normal.forms import NormalForm
from workings.algebra.normal.matrices import transpose_form
from workings.algebra.normal.powers import make_reciprocal
from workings.algebra.normal.rewriting import substitute_atoms
from workings.algebra.normal.sympy_conversion import INFINITY
from workings.algebra.semantics.calls import get_parameter_name
from workings.algebra.semantics.context import TranslationContext
from workings.algebra.semantics.definitions import PARAMETER_LETTERS
from workings.algebra.to_ast import variable_to_name
from workings.syntax import (
    Apply,
    Brackets,
    Call,
    Derivative,
    EvaluationBar,
    Integral,
    Limit,
    Name,
    Node,
    Power,
    Prime,
    Transpose,
    find_names,
)


def translate_derivative(translator: TranslationContext, node: Derivative) -> NormalForm:
    if not node.variables:
        return translate_derivative(translator, Derivative(node.body, (get_sole_argument(translator, node.body),)))
    variables = {operand: _get_differentiation_variable(translator, operand) for operand in node.variables}
    bindings = {name: variable.form for operand, variable in variables.items() for name in find_names(operand)}
    if isinstance(node.body, Call) and (defined := translator.definitions.functions.get(node.body.function)):  # type: ignore[call-overload]
        bindings |= {
            name: variable.form
            for variable, _ in defined[0]
            for name in find_names(node.body)
            if translator.make_variable(name) == variable
        }
    form = translator.translate_with_bindings(bindings, node.body)
    if all(variable.name.letter in PARAMETER_LETTERS for variable in variables.values()):
        form = translator.definitions.substitute_errors(form)
    if (
        isinstance(node.body, Name | Apply)
        and len(named := find_variables(form)) == 1
        and named[0] not in variables.values()
    ):
        if named[0].name not in translator.definitions.models:
            raise UndecidedError("it differentiates a name that is not defined")
        form = substitute_atoms(form, {named[0]: translator.definitions.models[named[0].name]})
    for operand in node.variables:
        form = compute_derivative(form, variables[operand])
        if isinstance(operand, Power):
            form = form * make_reciprocal(
                compute_derivative(translator.translate_with_bindings(bindings, operand), variables[operand])
            )
        elif isinstance(operand, Transpose | Prime) and len(node.variables) == 1 and _is_column(form):
            form = transpose_form(form)
    return form


def translate_prime(translator: TranslationContext, body: Node) -> NormalForm:
    """Differentiate the scalar `body`, as in (x² e^x)′, with respect to x or to its only variable."""
    form = translator.translate_scalar(body)
    variables = find_variables(form)
    variables = [variable for variable in variables if variable.name == Name("x")] or variables
    if len(variables) != 1 or form.atom == variables[0]:
        raise UndecidedError("the variable of the prime's derivative is ambiguous")
    return compute_derivative(form, variables[0])


def get_sole_argument(translator: TranslationContext, function: Node) -> Node:
    """Return b for the gradient ∇S(b), or for ∇S if S is defined as a function of b alone."""
    if isinstance(function, Call) and len(function.arguments) == 1:
        return function.arguments[0]
    defined = translator.definitions.functions.get(function) if isinstance(function, Name) else None
    if defined is None or len(defined[0]) != 1:
        raise UndecidedError("the variable of the gradient is not specified")
    return variable_to_name(defined[0][0][0])


def _is_column(form: NormalForm) -> bool:
    return all(term.word and term.word[-1].shape and term.word[-1].shape[1] == "1" for term in form.terms)


def _get_differentiation_variable(translator: TranslationContext, node: Node) -> VariableAtom:
    while isinstance(node, Transpose | Prime | Brackets):
        node = next(node.iter_children())
    name = get_parameter_name(node)
    if name is None:
        raise UndecidedError("it differentiates with respect to something that is not a name")
    variable = translator.make_variable(name)
    if translator.definitions.get_value(variable) is not None:
        raise UndecidedError("it differentiates with respect to a name that is defined by others")
    return variable


def translate_calculus_operator(translator: TranslationContext, node: Integral | EvaluationBar | Limit) -> NormalForm:
    name = node.variable or _infer_bar_variable(translator, node)
    variable = translator.make_dummy_variable(name)
    body = translator.translate_with_bindings({name: variable.form}, node.body)
    if isinstance(node, Limit):
        return calculus.compute_limit(body, variable, translator.translate_node(node.target))
    lower, upper = (None if bound is None else translator.translate_node(bound) for bound in (node.lower, node.upper))
    if isinstance(node, EvaluationBar):
        assert lower is not None
        at_lower = calculus.compute_limit(body, variable, lower)
        return at_lower if upper is None else calculus.compute_limit(body, variable, upper) - at_lower
    if calculus.has_density(body, variable) and (upper is None or (lower, upper) == (-INFINITY, INFINITY)):
        return calculus.sum_over_support(body, variable)
    if lower is None or upper is None:
        return calculus.compute_antiderivative(body, variable) + calculus.INTEGRATION_CONSTANT.form
    return calculus.compute_integral(body, variable, lower, upper)


def _infer_bar_variable(translator: TranslationContext, node: Integral | EvaluationBar | Limit) -> Name:
    """Infer the variable of an evaluation bar: an integration variable that occurs in the body but in neither limit."""
    bound_names = {name for bound in list(node.iter_children())[1:] for name in find_names(bound)}
    present = [name for name in find_names(node.body) if name not in bound_names and name.letter not in ("e", "pi")]
    candidates = {name for name in present if name in translator.symbol_table.integrated} or set(present)
    if len(candidates) > 1:
        candidates = (candidates - set(translator.bound)) or candidates
    if len(candidates) > 1 and not translator.symbol_table.integrated:
        candidates &= {Name("x")}
    if len(candidates) != 1:
        raise UndecidedError("the variable of the evaluation bar is ambiguous")
    return candidates.pop()
