"""Grammar rules for built-in functions and the extent of their arguments."""

import re
from collections.abc import Callable

from workings.notation.reader import relations, scripts
from workings.notation.reader.elementary import apply_elementary
from workings.notation.reader.items import NotationItem, NotationItemKind, concatenate_text, has_sign
from workings.notation.reader.parser import Parser
from workings.notation.reader.vocabulary import ELEMENTARY_FUNCTIONS, FUNCTIONS, MOMENTS
from workings.syntax import (
    Apply,
    Brackets,
    DistributionNode,
    Name,
    Node,
    Power,
    Quantile,
    get_factors,
    make_product,
    sympy_to_ast,
)

_INVERSES = frozendict({
    "sin": "asin", "cos": "acos", "tan": "atan", "sec": "arcsec", "csc": "arccsc", "cot": "arccot",
    "sinh": "arsinh", "cosh": "arcosh", "tanh": "artanh", "sech": "arsech", "csch": "arcsch", "coth": "arcoth",
})  # fmt: skip


def parse_root(parser: Parser, item: NotationItem) -> Node:
    radicand, degree = item.arguments
    body = parser.parse_items(radicand, item)
    return Power(body, 1 / parser.parse_items(degree, item)) if degree else Apply("sqrt", (body,))


def parse_function(parser: Parser, item: NotationItem) -> Node | None:
    if item.text in ("Phi", "Gamma") and not item.font:
        return _parse_special_function(parser, item)
    if item.text == "C":
        return _parse_combinations(parser)
    if item.text not in FUNCTIONS or not (
        parser.peek_after_scripts().starts_operand or parser.peek_after_scripts().sign == "-"
    ):
        return None
    return _parse_call(parser, item, FUNCTIONS[item.text])


def parse_elementary(parser: Parser, item: NotationItem) -> Node:
    return _parse_call(parser, item, item.text)


def _parse_call(parser: Parser, item: NotationItem, name: str) -> Node:
    """Parse the scripts and the argument of the function `name`."""
    base, power = parser.take_scripts()
    if power and name in _INVERSES and concatenate_text(power.children) == "-1":
        name, power = _INVERSES[name], None

    def apply_function(*arguments: Node) -> Node:
        is_elementary = name in ELEMENTARY_FUNCTIONS
        value = apply_elementary(parser, item, name, arguments) if is_elementary else Apply(name, arguments)
        if base and concatenate_text(base.children) != "e":
            value /= Apply(name, (parser.parse_items(base.children, base),))
        return Power(value, parser.parse_items(power.children, power)) if power else value

    if base and name != "log":
        raise parser.make_error("Only a logarithm has a base.", base)
    if parser.peek_item().is_bracket:
        return _parse_bracketed_argument(parser, apply_function)
    factors = get_factors(parser.parse_term(_is_argument_end))
    preferred = apply_function(make_product(list(factors)))
    return (
        parser.make_ambiguous(preferred, make_product([apply_function(factors[0]), *factors[1:]]))
        if _is_extent_ambiguous(factors)
        else preferred
    )


def _parse_bracketed_argument(parser: Parser, apply_function: Callable[..., Node]) -> Node:
    """Parse a bracketed argument. log(x)² is preferably (log x)², but log(x)! is the logarithm of x!."""
    if parser.peek_item(1).sign == "!":
        return apply_function(parser.parse_factor())
    arguments = relations.parse_arguments(parser, parser.take_item())
    if parser.peek_item().sign != "^" or len(arguments) > 1:
        return apply_function(*arguments)
    script = parser.take_item()
    outside, inside = (
        scripts.apply_superscript(parser, base, script.children, script)
        for base in (apply_function(*arguments), arguments[0])
    )
    return parser.make_ambiguous(outside, apply_function(inside))


def _is_argument_end(parser: Parser) -> bool:
    """Return whether an unbracketed argument ends here: at an operator, another function or a Σ."""
    item = parser.peek_item()
    is_function = item.sign in ELEMENTARY_FUNCTIONS or item.text in FUNCTIONS or item.text in MOMENTS
    return is_function or item.sign in ("*", "/", "sum", "prod", "int")


def _is_extent_ambiguous(factors: tuple[Node, ...]) -> bool:
    """Return whether the argument may be only the first of `factors`: true for `log a b`, not for `log L(θ)`."""
    match factors:
        case (_,) | (Name(), Brackets((Name(), *_))):
            return False
    return True


def _parse_combinations(parser: Parser) -> Node | None:
    """Parse C(10, 3), C(n, k) or C_{10}^3, or return None."""
    first, second = parser.peek_item(), parser.peek_item(1)
    if first.sign == "()" and re.fullmatch(r"(\d+|n),(\d+|[krx])", concatenate_text(first.children)):
        return Apply("binomial", relations.parse_arguments(parser, parser.take_item()))
    counts = [concatenate_text(script.children) for script in (first, second) if script.kind is NotationItemKind.SCRIPT]
    if len(counts) < 2 or not all(count.isdigit() and len(count) < 10 for count in counts):
        return None
    parser.index += 2
    return Apply("binomial", tuple(map(sympy_to_ast, sorted(map(int, counts), reverse=True))))


def _parse_special_function(parser: Parser, item: NotationItem) -> Node | None:
    """Parse Φ(z), Φ⁻¹(p) or Γ(a). Return None for the letter without an argument."""
    is_inverse = (
        item.text == "Phi" and parser.peek_item().sign == "^" and concatenate_text(parser.peek_item().children) == "-1"
    )
    bracket = parser.peek_item(is_inverse)
    if not bracket.is_bracket or has_sign(bracket.children, ",", ";"):
        return None
    parser.index += 1 + is_inverse
    argument = parser.parse_items(bracket.children, bracket)
    return Quantile(DistributionNode("N", ()), argument) if is_inverse else Apply(item.text, (argument,))
