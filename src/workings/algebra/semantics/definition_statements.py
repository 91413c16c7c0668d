"""Recognizes and records statements that define a name or a function."""

from workings.algebra.normal.forms import NormalForm
from workings.algebra.normal.powers import HALF, make_rational_power
from workings.algebra.semantics.calls import get_parameter_name
from workings.algebra.semantics.context import TranslationContext
from workings.algebra.semantics.definitions import PARAMETER_LETTERS
from workings.algebra.semantics.indices import INDEX_LETTERS, find_free_subscripts
from workings.syntax import Call, Name, Node, Number, Power, find_names

# The letters that can be defined through their squares, as in s² = ...
_SCALE_LETTERS = frozenset({"sigma", "s", "S", "R", "chi", "tau"})


def find_defined_name(head: Node, body: Node) -> Name | None:
    """Return the name that `head` = `body` defines, or None. `head` is a name, its square or a call, not in `body`."""
    match head:
        case Call(Name() as name, arguments, given) if all(map(get_parameter_name, (*arguments, *given))):
            return None if name in find_names(body) else name
        case Power(Name(letter), Number(2)) if letter not in _SCALE_LETTERS:
            return None
        case (Name() as name) | Power(Name() as name, Number(2)):
            free_indices = set(find_free_subscripts(body)) & set(INDEX_LETTERS) - set(name.subscripts)
            return None if free_indices or name in find_names(body) else name
    return None


def add_definition(translator: TranslationContext, head: Node, body: Node) -> NormalForm:
    """Record `head` = `body`, which `find_defined_name` must accept, and return the defined value."""
    if isinstance(head, Call):
        assert isinstance(head.function, Name)
        arguments = {
            name: argument for argument in (*head.arguments, *head.given) if (name := get_parameter_name(argument))
        }
        variables = {name: translator.make_variable(name) for name in arguments}
        value = translator.translate_with_bindings({name: variable.form for name, variable in variables.items()}, body)
        if any(name.letter in PARAMETER_LETTERS for name in variables):
            value = translator.definitions.substitute_errors(value)
        parameters = tuple((variables[name], isinstance(argument, Power)) for name, argument in arguments.items())
        translator.definitions.define_function(head.function, parameters, value)
        return value
    name = get_parameter_name(head) or find_names(head)[0]
    value = (
        make_rational_power(translator.translate_scalar(body), HALF)
        if isinstance(head, Power)
        else translator.translate_node(body)
    )
    translator.definitions.define_variable(translator.make_variable(name), value)
    return value
