"""Grammar rules for postfix operators: subscripts, powers, primes, transposes and factorials."""

import re
from dataclasses import replace

from workings.limits import MAX_FORMULA_NESTING_DEPTH
from workings.notation.reader import calculus, names, numerals
from workings.notation.reader.items import (
    NotationItem,
    NotationItemKind,
    concatenate_text,
    has_relation,
    has_sign,
    make_depth_error,
)
from workings.notation.reader.parser import Parser
from workings.notation.source import ReadingError
from workings.syntax import (
    Apply,
    Brackets,
    EllipsisNode,
    Matrix,
    Mul,
    Name,
    Node,
    Number,
    Power,
    Prime,
    TextNode,
    Transpose,
    get_terms,
    make_relation,
    strip_brackets,
)

_POSTFIX = frozenset({"^", "_", "'", "!", "%"})

# Parameters that a likelihood over T periods raises to the power T.
_LIKELIHOOD_PARAMETERS = (Name("lambda"), Name("p"), Name("sigma"))


def parse_scripts(parser: Parser, base: Node) -> Node:
    """Apply the next scripts to `base`. The subscript of a name applies first, and that of a matrix entry last."""
    if parser.peek_item().sign not in _POSTFIX:
        return base
    scripts = []
    while parser.peek_item().sign in _POSTFIX:
        scripts.append(parser.take_item())
    if len(scripts) > MAX_FORMULA_NESTING_DEPTH // 5:
        raise make_depth_error(scripts[0].position)
    lower, upper = ([script for script in scripts if script.text == sign] for sign in "_^")
    if isinstance(base, Brackets) and lower and _has_evaluation_limits(base, lower[0], upper):
        scripts = [script for script in scripts if script is not lower[0] and all(script is not s for s in upper[:1])]
        base = calculus.build_evaluation(parser, base.items[0], lower[0], upper[0] if upper else None)
    if len(upper) > 1 and not any(_is_decoration(script.children) for script in upper):
        raise ReadingError("Double superscript. Enclose one power in braces.", upper[1].position)
    for script in sorted(scripts, key=lambda script: (script.text == "_") != isinstance(base, Name | Number | Apply)):
        base = _apply_script(parser, base, script)
    return base


def _has_evaluation_limits(base: Brackets, lower: NotationItem, upper: list[NotationItem]) -> bool:
    """Distinguish the evaluation [F(x)]_a^b from the matrix entry (X′X)^{-1}_{jj}."""
    is_entry = (
        upper
        and concatenate_text(upper[0].children) == "-1"
        and re.fullmatch(r"\w,?\w", concatenate_text(lower.children))
    )
    return len(base.items) == 1 and (has_relation(lower.children) or (bool(upper) and not is_entry))


def _apply_script(parser: Parser, base: Node, script: NotationItem) -> Node:
    match script.text:
        case "'":
            return Prime(base)
        case "!":
            return Apply("factorial", (base,))
        case "%":
            return numerals.apply_percent(parser, base)
        case "_":
            return _apply_subscript(parser, base, script)
    return apply_superscript(parser, base, script.children, script)


def _apply_subscript(parser: Parser, base: Node, script: NotationItem) -> Node:
    inner = script.children[0] if concatenate_text(script.children) == "()" else script
    if has_sign(inner.children, "*") and len(inner.children) > 2:
        return _apply_shape(parser, base, inner)
    if isinstance(base, Name):
        return base.with_subscripts(*names.parse_subscripts(script.children))
    label = names.items_to_label(script.children)
    if isinstance(base, Apply) and base.function == "norm" and label == "2":
        return base
    if isinstance(base, Number) and base.value == 0 and label.isalpha():
        return base
    return Apply("entry", (base, TextNode(label)))


def _apply_shape(parser: Parser, base: Node, script: NotationItem) -> Node:
    """Validate or declare the shape in `script`, as in X_{n×k}, and return `base`."""
    shape = parser.parse_items(script.children, script)
    match base, shape:
        case Matrix(rows), Mul((Number(height), Number(width))):
            is_complete = not any(isinstance(node, EllipsisNode) for node in base.walk_tree())
            if is_complete and (len(rows), len(rows[0])) != (height, width):
                raise ReadingError(
                    f"The matrix is {len(rows)} × {len(rows[0])}, not {height} × {width}.", script.position
                )
        case Name(letter), _ if letter != "I":
            parser.context.declarations.append(make_relation(base, "∈", Power(Name("Reals"), shape)))
    return base


def _is_decoration(items: list[NotationItem]) -> bool:
    return concatenate_text(items) in ("*", "'", "⊤", "T") or _is_label(items)


def _is_label(items: list[NotationItem]) -> bool:
    """Return whether the superscript `items` is a label such as OLS."""
    text = concatenate_text(items)
    if len(items) == 1:
        return (
            items[0].kind is NotationItemKind.TEXT
            or (items[0].font == "upright" and len(text) > 1)
            or text in ("MLE", "OLS")
        )
    return len(items) > 2 and len(text) == len(items) and text.isalpha() and text.isupper()


def apply_superscript(parser: Parser, base: Node, items: list[NotationItem], script: NotationItem) -> Node:
    first, text = items[0], concatenate_text(items)
    if first.sign in ("'", "⊤", "*") and len(items) <= MAX_FORMULA_NESTING_DEPTH // 5:
        if first.sign == "*" and not isinstance(base, Name):
            raise ReadingError("A star can mark only a name.", first.position)
        marked = Prime(base) if first.sign == "'" else Transpose(base)
        base = replace(base, mark=base.mark + "*") if isinstance(base, Name) and first.sign == "*" else marked
        return apply_superscript(parser, base, items[1:], script) if items[1:] else base
    # A number, or a sum with a numeric term such as 1 + r, cannot be a vector.
    is_scalar = any(isinstance(term, Number) for term in get_terms(strip_brackets(base)))
    if text == "T" and not first.font and base in _LIKELIHOOD_PARAMETERS:
        return parser.make_ambiguous(Transpose(base), Power(base, Name("T")))
    if text in ("-T", "-⊤") and not is_scalar and base != Name("e"):
        return Transpose(base**-1)
    if not is_scalar and (text == "T" or (text == "t" and (first.font or (isinstance(base, Name) and base.bold)))):
        return Transpose(base)
    if isinstance(base, Name) and base != Name("e"):
        is_numbered = text == "()" and len(first.children) == 1 and not first.children[0].arguments
        # Greene's centring matrix is M⁰.
        if is_numbered or (text == "0" and base.letter == "M") or text in ("+", "-") or _is_label(items):
            return replace(base, mark=base.mark + names.items_to_label(items))
    return Power(base, parser.parse_items(items, script))
