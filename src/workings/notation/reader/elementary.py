"""Elementary functions outside the statistical grammar, such as sec, arsinh, gcd and mod, parsed by latex2sympy2.

The library receives only the templates of this module, in which the arguments are placeholders. It never receives
user text, where it would drop a transpose silently.

A call has two readings: its definition in functions that the algebra knows, and an opaque function. The checker can
verify a step under the first. It finds no counterexample under the second, so it does not report a step as wrong that
relies on degrees, on a restricted domain (√(1 + tan²θ) = sec θ) or on another convention.
"""

from functools import cache, reduce
from itertools import islice

import sympy as sp
lazy from latex2sympy2 import LatexCalculator

from workings.limits import MAX_ELEMENTARY_ARGUMENT_NODES
from workings.notation.reader.ambiguity import ElementaryCall
from workings.notation.reader.items import END, NotationItem
from workings.notation.reader.parser import Parser
from workings.syntax import Apply, Brackets, Name, Node, Number, Power, sympy_to_ast

_PLACEHOLDERS = ("u", "v")
# latex2sympy2 parses \coth as cot applied to h, so the reciprocal hyperbolic functions are spelled as quotients.
_TEMPLATES = frozendict({
    "sec": r"\sec(#1)", "csc": r"\csc(#1)", "cot": r"\cot(#1)",
    "sech": r"\frac{1}{\cosh(#1)}", "csch": r"\frac{1}{\sinh(#1)}", "coth": r"\frac{\cosh(#1)}{\sinh(#1)}",
    "arcsec": r"\arcsec(#1)", "arccsc": r"\arccsc(#1)", "arccot": r"\arccot(#1)",
    "arsinh": r"\arsinh(#1)", "arcosh": r"\arcosh(#1)", "artanh": r"\artanh(#1)",
    "gcd": r"\gcd(#1, #2)", "lcm": r"\lcm(#1, #2)", "mod": r"#1 \mod #2",
})  # fmt: skip
# The function in terms of which SymPy rewrites each function that the algebra lacks.
_REWRITE_TARGETS = frozendict({
    sp.sec: sp.cos, sp.csc: sp.sin, sp.cot: "sincos", sp.sinh: sp.exp, sp.cosh: sp.exp,
    sp.asec: sp.acos, sp.acsc: sp.asin, sp.acot: sp.atan, sp.asinh: sp.log, sp.acosh: sp.log, sp.atanh: sp.log,
    sp.Mod: sp.floor,
})  # fmt: skip


def apply_elementary(parser: Parser, item: NotationItem, name: str, arguments: tuple[Node, ...]) -> Node:
    """Return both readings of the function `name` at `arguments`, or only the opaque one if it has no definition."""
    if name in ("gcd", "lcm"):
        definition = _evaluate_on_integers(name, arguments)
    elif len(arguments) == 1:
        definition = _instantiate_definition(name, arguments)
    else:
        raise parser.make_error(f"{name} takes one argument, but has {len(arguments)}.", item)
    return _make_call(parser, definition, Apply(name, arguments))


def parse_modulo(parser: Parser, dividend: Node) -> Node:
    """Parse `mod n` after `dividend`. Each operand must be one factor, since the precedence of mod varies by author."""
    sign = parser.take_item()
    operands = (dividend, parser.parse_factor())
    if not isinstance(dividend, Number | Name | Brackets | Power) or parser.peek_item() is not END:
        raise parser.make_error("The operands of mod are ambiguous. Enclose each of them in brackets.", sign)
    if parser.owner.sign == "≡":
        raise parser.make_error(r"Congruences are not supported. Compare remainders: a \bmod n = b \bmod n.", sign)
    return _make_call(parser, _instantiate_definition("mod", operands), Apply("mod", operands))


def _make_call(parser: Parser, definition: Node | None, opaque: Apply) -> Node:
    if definition is None:
        return opaque
    parser.context.is_ambiguous = True
    return ElementaryCall(definition, opaque)


def _parse_template(name: str, values: list[sp.Expr]) -> sp.Expr:
    latex = _TEMPLATES[name]
    for number, placeholder in enumerate(_PLACEHOLDERS, 1):
        latex = latex.replace(f"#{number}", rf"\variable{{{placeholder}}}")
    return LatexCalculator().parse(latex, dict(zip(_PLACEHOLDERS, values, strict=True))).doit()


@cache
def _build_definition(name: str) -> Node:
    expression = _parse_template(name, list(map(sp.Symbol, _PLACEHOLDERS)))
    for function, target in _REWRITE_TARGETS.items():
        expression = expression.rewrite(function, target)
    return sympy_to_ast(expression)


def _instantiate_definition(name: str, arguments: tuple[Node, ...]) -> Node | None:
    if any(list(islice(argument.walk_tree(), MAX_ELEMENTARY_ARGUMENT_NODES, None)) for argument in arguments):
        return None
    return _build_definition(name).substitute_nodes(dict(zip(map(Name, _PLACEHOLDERS), arguments, strict=False)))


def _evaluate_on_integers(name: str, arguments: tuple[Node, ...]) -> Node | None:
    """Evaluate gcd or lcm of integer literals. For symbols, latex2sympy2 would return the polynomial gcd, 1."""
    integers = [argument.value for argument in arguments if isinstance(argument, Number) and argument.value.is_Integer]
    if len(integers) != len(arguments) or not 2 <= len(integers) <= MAX_ELEMENTARY_ARGUMENT_NODES:
        return None
    return sympy_to_ast(reduce(lambda left, right: _parse_template(name, [left, right]), integers))
