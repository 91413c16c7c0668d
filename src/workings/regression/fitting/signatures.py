"""The functions that a formula may call, and the pass that binds their arguments and tells columns from constants."""

import difflib
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from workings.inputs.dates import is_date
from workings.regression.fitting.expressions import ORDER_COMPARISONS, FormulaNode


class FormulaFunctionSignature(NamedTuple):
    """Parameter names, in R's order. A variadic function takes any number of unnamed arguments."""

    required: tuple[str, ...] = ("x",)
    optional: tuple[str, ...] = ()
    is_variadic: bool = False


IRRATIONAL_FUNCTIONS = ("log", "log10", "log2", "log1p", "exp", "sqrt", "sin", "cos", "asinh")
ROUNDING_FUNCTIONS = ("floor", "ceiling", "round", "trunc", "sign")
SUMMARY_FUNCTIONS = ("mean", "median", "sd", "var", "min", "max", "sum")
FACTOR_FUNCTIONS = ("factor", "C", "relevel")

SIGNATURES = frozendict(
    dict.fromkeys((*IRRATIONAL_FUNCTIONS, *ROUNDING_FUNCTIONS), FormulaFunctionSignature())
    | dict.fromkeys(("I", "abs", "as.numeric", "as.integer", "as.logical", "is.na"), FormulaFunctionSignature())
    | dict.fromkeys(SUMMARY_FUNCTIONS, FormulaFunctionSignature(optional=("na.rm",)))
    | dict.fromkeys(("c", "pmin", "pmax"), FormulaFunctionSignature((), is_variadic=True))
    | {
        "log": FormulaFunctionSignature(optional=("base",)),
        "factor": FormulaFunctionSignature(optional=("levels", "labels", "ref")),
        "C": FormulaFunctionSignature(optional=("ref", "levels")),
        "relevel": FormulaFunctionSignature(optional=("ref",)),
        "Treatment": FormulaFunctionSignature(("reference",)),
        "cut": FormulaFunctionSignature(("x", "breaks"), ("labels", "include.lowest", "right")),
        "ifelse": FormulaFunctionSignature(("test", "yes", "no")),
        "poly": FormulaFunctionSignature(optional=("degree", "raw")),
        "scale": FormulaFunctionSignature(optional=("center", "scale")),
        "offset": FormulaFunctionSignature(("object",)),
    }
)
_FUNCTION_ALIASES = frozendict(
    {"ln": "log", "arcsinh": "asinh", "as.factor": "factor", "as.double": "as.numeric", "where": "ifelse"}
)
# The canonical name of each constant. A column of the same name takes precedence.
_CONSTANTS = frozendict(
    dict.fromkeys(("TRUE", "T", "True"), "TRUE")
    | dict.fromkeys(("FALSE", "F", "False"), "FALSE")
    | {name: name for name in ("NA", "Inf", "pi")}
)


def resolve_names(node: FormulaNode, column_names: Collection[str], is_label: bool = False) -> FormulaNode:
    """`node` with every column as a "name", and with the arguments of each call in the order of its signature.

    Quoted text names a column, unless its position `is_label`. An optional argument is wrapped in an "option".
    log(x, base) becomes I(log(x)/log(base)).
    """
    if node.kind == "text":
        return node if is_label else node._replace(kind="name")
    if node.kind == "name" and node.source_text in _CONSTANTS and node.word not in column_names:
        return node._replace(kind="constant", word=_CONSTANTS[node.word])
    if node.kind == "call":
        return _resolve_call(node, column_names)
    are_labels = [is_label and node.kind == "group"] * len(node.operands)
    if node.kind in ("==", "!=", "%in%"):
        are_labels = [node.operands[1].kind != "text", True]
    elif node.kind in ORDER_COMPARISONS:
        are_labels = [operand.kind == "text" and is_date(operand.word) for operand in node.operands]
    operands = zip(node.operands, are_labels, strict=True)
    return node._replace(operands=tuple(resolve_names(operand, column_names, flag) for operand, flag in operands))


def get_option(call: FormulaNode, name: str) -> FormulaNode | None:
    """The optional argument `name` of a resolved call."""
    return next(
        (option.operands[0] for option in call.operands if option.kind == "option" and option.word == name), None
    )


def list_column_names(roots: Iterable[FormulaNode]) -> list[str]:
    """The columns that the resolved `roots` use."""
    return list(dict.fromkeys(node.word for root in roots for node in root.walk_nodes() if node.kind == "name"))


def _resolve_call(call: FormulaNode, column_names: Collection[str]) -> FormulaNode:
    call = call._replace(word=_FUNCTION_ALIASES.get(call.word, call.word))
    if call.word not in SIGNATURES:
        matches = difflib.get_close_matches(call.word, SIGNATURES, 1, 0.75)
        hint = f"Did you mean {matches[0]}? " if matches else ""
        raise call.make_error(
            f"The function {call.word} is not supported in a formula. {hint}"
            f"Compute the value as a column of the data, or use one of: {', '.join(sorted(SIGNATURES, key=str.lower))}."
        )
    operands = []
    for parameter, argument in _bind_arguments(call):
        if parameter in ("ref", "reference") and argument.kind == "name":
            argument = argument._replace(kind="text")
        is_label = call.word == "c" or parameter not in ("", "x", "test", "object")
        argument = resolve_names(argument, column_names, is_label)
        if parameter in SIGNATURES[call.word].optional:
            argument = argument._replace(kind="option", word=parameter, operands=(argument,))
        operands.append(argument)
    call = call._replace(operands=tuple(operands))
    if (base := get_option(call, "base")) is None:
        return call
    logarithms = tuple(call._replace(operands=(argument,)) for argument in (operands[0], base))
    return call._replace(word="I", operands=(call._replace(kind="/", word="", operands=logarithms),))


def _bind_arguments(call: FormulaNode) -> Iterator[tuple[str, FormulaNode]]:
    """Each argument with its parameter. As in R, named arguments are matched first, and the rest by position."""
    signature = SIGNATURES[call.word]
    parameters = [*signature.required, *signature.optional]
    arguments: dict[str, FormulaNode] = {}
    for keyword, value in (argument.operands for argument in call.operands if argument.kind == "="):
        parameter = _match_parameter(call, keyword, parameters)
        if arguments.setdefault(parameter, value) is not value:
            raise keyword.make_error(f"The argument {parameter} of {call.word} is given twice. Remove one.")
    unbound = [parameter for parameter in parameters if parameter not in arguments and parameter != "na.rm"]
    for argument in (argument for argument in call.operands if argument.kind != "="):
        if signature.is_variadic:
            yield "", argument
        elif not unbound:
            raise argument.make_error(f"This argument of {call.word} is not supported. {_describe_parameters(call)}")
        elif call.word == "C" and argument.kind == "name" and "x" in arguments:
            raise argument.make_error('Only treatment contrasts are supported. Choose their reference with ref="b".')
        else:
            is_reference = argument.kind == "text" or (argument.kind, argument.word) == ("call", "Treatment")
            arguments[unbound.pop(unbound.index("ref") if is_reference and "ref" in unbound else 0)] = argument
    if absent := [parameter for parameter in signature.required if parameter not in arguments]:
        raise call.make_error(f"The argument {absent[0]} of {call.word} is missing. {_describe_parameters(call)}")
    yield from ((parameter, arguments[parameter]) for parameter in parameters if parameter in arguments)


def _match_parameter(call: FormulaNode, keyword: FormulaNode, parameters: list[str]) -> str:
    """The parameter that `keyword` names, or abbreviates unambiguously."""
    name = "ref" if keyword.word == "reference" else keyword.word
    matches = [parameter for parameter in parameters if parameter.startswith(name)]
    if keyword.kind != "name" or len(matches) != 1:
        raise keyword.make_error(
            f"The argument {keyword.source_text} of {call.word} is not supported. {_describe_parameters(call)}"
        )
    return matches[0]


def _describe_parameters(call: FormulaNode) -> str:
    signature = SIGNATURES[call.word]
    parameters = (
        ["..."] if signature.is_variadic else [*signature.required, *(f"{name}=" for name in signature.optional)]
    )
    return f"In a formula, its arguments are {call.word}({', '.join(parameters)})."
