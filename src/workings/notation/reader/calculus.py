"""Grammar rules for fractions, derivatives, integrals and evaluation bars."""

from dataclasses import replace

from workings.notation.reader import relations
from workings.notation.reader.items import END, NotationItem, NotationItemKind, concatenate_text
from workings.notation.reader.parser import Parser
from workings.syntax import (
    Brackets,
    Chain,
    Derivative,
    Div,
    EvaluationBar,
    Integral,
    Link,
    Name,
    Node,
    Number,
    Power,
    get_factors,
    make_product,
    make_sum,
    strip_brackets,
    sympy_to_ast,
)


def parse_fraction(parser: Parser, item: NotationItem) -> Node:
    numerator, denominator = map(_split_differential, item.arguments)
    if len(denominator) > 1 and concatenate_text([*numerator[:1], denominator[0]]) == "deltadelta":
        numerator, denominator = ([_delta_to_partial(child) for child in items] for items in (numerator, denominator))
    if (
        len(denominator) > 1
        and numerator
        and _is_differential_sign(numerator[0])
        and _is_differential_sign(denominator[0])
        and denominator[1].starts_operand
    ):
        order, body = (
            (concatenate_text(numerator[1].children), numerator[2:])
            if numerator[1:] and numerator[1].sign == "^"
            else ("1", numerator[1:])
        )
        if order in ("1", "2", "3", "4") and (not body or body[0].starts_operand or numerator[0].sign):
            return _parse_derivative(
                parser, body, _parse_variables(parser, denominator, int(order), item), numerator[0]
            )
    return Div(parser.parse_items(item.arguments[0], item), parser.parse_items(item.arguments[1], item))


def _is_differential_sign(item: NotationItem) -> bool:
    return item.sign == "partial" or (item.text == "d" and item.kind is NotationItemKind.NAME)


def _delta_to_partial(item: NotationItem) -> NotationItem:
    """Replace δ by ∂, for which it is often typed."""
    return replace(item, kind=NotationItemKind.COMMAND, text="partial") if item.text == "delta" else item


def _split_differential(items: list[NotationItem]) -> list[NotationItem]:
    """Split a leading name `df` in `items` into two letters, as in df/dx."""
    if items and items[0].text == "df":
        return [replace(items[0], text="d"), replace(items[0], text="f"), *items[1:]]
    return items


def _parse_variables(
    parser: Parser, denominator: list[NotationItem], order: int, owner: NotationItem
) -> tuple[Node, ...]:
    """Parse the variables in `denominator`. ∂σ² is one variable if `order` is 1, and σ twice if it is 2."""
    starts = [0]
    for index, item in enumerate(denominator):
        # The item directly after d or ∂ is the variable, even if it is named d.
        if item.text == denominator[0].text and index > starts[-1] + 1:
            starts.append(index)
    variable_groups = [
        denominator[start + 1 : end] for start, end in zip(starts, [*starts[1:], len(denominator)], strict=True)
    ]
    variables = [strip_brackets(parser.parse_items(items, owner)) for items in variable_groups]
    match variables:
        case [Power(base, Number(exponent))] if exponent == order > 1:
            variables = [strip_brackets(base)] * order
    if len(variables) != order:
        raise parser.make_error(f"The numerator has order {order}, but the denominator has {len(variables)}.", owner)
    return tuple(variables)


def _parse_derivative(parser: Parser, body: list[NotationItem], variables: tuple[Node, ...], d: NotationItem) -> Node:
    is_partial = d.text != "d"
    if body:
        return Derivative(parser.parse_items(body, d), variables, is_partial)
    if parser.peek_item().sign == "*":
        parser.take_item()
    term = parser.parse_term()
    first, *rest = get_factors(term)
    preferred = Derivative(term, variables, is_partial)
    if rest and isinstance(first, Brackets):
        return parser.make_ambiguous(preferred, make_product([Derivative(first, variables, is_partial), *rest]))
    return preferred


def parse_inline_derivative(parser: Parser, d: NotationItem) -> Node | None:
    """Parse dy/dx, d/dx or ∂S/∂b, or return None."""
    if not _is_differential_sign(d) and d.text != "df":
        return None
    slash = next((offset for offset in range(6) if parser.peek_item(offset).sign in ("/", "+", "-", "*")), 0)
    if (
        parser.peek_item(slash).sign != "/"
        or not _is_differential_sign(parser.peek_item(slash + 1))
        or not parser.peek_item(slash + 2).starts_operand
    ):
        return None
    end = slash + 3
    while (
        parser.peek_item(end).kind is NotationItemKind.SCRIPT
        or parser.peek_item(end).text == parser.peek_item(slash + 1).text
    ):
        end += 1 + _is_differential_sign(parser.peek_item(end))
    items = [d, *parser.items[parser.index : parser.index + end]]
    parser.index = min(parser.index + end, len(parser.items))
    return parse_fraction(parser, replace(d, arguments=(items[: slash + 1], items[slash + 2 :])))


def parse_partial(parser: Parser, item: NotationItem) -> Node:
    if parser.peek_item().sign == "_":
        return parse_gradient(parser, item)
    if quotient := parse_inline_derivative(parser, item):
        return quotient
    raise parser.make_error("A ∂ needs a variable: write it as a fraction.", item)


def parse_gradient(parser: Parser, item: NotationItem) -> Node:
    """Parse ∇_b S. Without a subscript, the Derivative has no variables."""
    subscript, superscript = parser.take_scripts()
    if superscript and not (subscript and concatenate_text(superscript.children) == "2"):
        raise parser.make_error("Write this derivative as a fraction.", item)
    variables = (parser.parse_items(subscript.children, subscript),) * (2 if superscript else 1) if subscript else ()
    return Derivative(parser.parse_term(), variables)


def parse_integral(parser: Parser, item: NotationItem) -> Node:
    """Parse an integral. The integrand extends to the matching differential."""
    lower, upper = (parser.parse_items(script.children, script) if script else None for script in parser.take_scripts())
    if (lower is None) != (upper is None):
        raise parser.make_error("A definite integral needs both limits.", item)
    _extract_differential(parser)
    length = _count_integrand_items(parser, item)
    body = parser.items[parser.index : parser.index + length]
    parser.index += length + 1
    letter = [parser.take_item(), *([parser.take_item()] if parser.peek_item().sign == "_" else [])]
    variable = parser.parse_items(letter, item)
    if not isinstance(variable, Name) or (parser.peek_item().is_bracket and variable.letter.isupper()):
        raise parser.make_error("Only a letter can follow the d of an integral.", letter[0])
    body = body[:-1] if body and body[-1].sign == "*" else body
    return Integral(parser.parse_items(body, item) if body else sympy_to_ast(1), variable, lower, upper)


def _extract_differential(parser: Parser) -> None:
    """Rewrite ∫ dx/x as ∫ 1/x dx in `parser.items`."""
    first = parser.peek_item()
    if (
        first.sign == "frac"
        and concatenate_text(first.children[-2:-1]) == "d"
        and not _is_differential_sign((first.arguments[1] or [END])[0])
    ):
        numerator = first.children[:-2] or [NotationItem(NotationItemKind.NUMBER, "1", first.position)]
        parser.items[parser.index : parser.index + 1] = [
            replace(first, arguments=(numerator, first.arguments[1])),
            *first.children[-2:],
        ]


def _count_integrand_items(parser: Parser, integral: NotationItem) -> int:
    open_integrals = 1
    for offset in range(len(parser.items) - parser.index):
        item = parser.peek_item(offset)
        is_differential = (
            _is_differential_sign(item)
            and parser.peek_item(offset + 1).kind is NotationItemKind.NAME
            and not _is_differential_sign(parser.peek_item(offset + 1))
        )
        open_integrals += (item.sign == "int") - is_differential
        if not open_integrals:
            return offset
    raise parser.make_error("This integral has no dx.", integral)


def apply_evaluation_bar(parser: Parser, terms: list[Node]) -> list[Node]:
    """Apply the next evaluation bar to all `terms` since the previous one, or alternatively to the last term."""
    start = len(terms) - 1
    while start and not any(isinstance(node, EvaluationBar | Integral) for node in terms[start - 1].walk_tree()):
        start -= 1
    preferred = parse_evaluation(parser, make_sum(terms[start:]), parser.take_item())
    last_alone = make_sum([*terms[start:-1], replace(preferred, body=terms[-1])])
    return [*terms[:start], parser.make_ambiguous(preferred, last_alone) if len(terms) - start > 1 else preferred]


def parse_evaluation(parser: Parser, body: Node, bar: NotationItem) -> EvaluationBar:
    subscript, superscript = parser.take_scripts()
    if subscript is None:
        raise parser.make_error("An evaluation bar needs a lower limit.", bar)
    return build_evaluation(parser, body, subscript, superscript)


def build_evaluation(
    parser: Parser, body: Node, subscript: NotationItem, superscript: NotationItem | None
) -> EvaluationBar:
    variable, lower = _parse_evaluation_limit(parser, subscript)
    return EvaluationBar(
        strip_brackets(body), variable, lower, _parse_evaluation_limit(parser, superscript)[1] if superscript else None
    )


def _parse_evaluation_limit(parser: Parser, script: NotationItem) -> tuple[Name | None, Node]:
    match limit := relations.parse_statement(parser, script.children, script):
        case Chain(Name() as variable, (Link("=" | "→", value),)):
            return variable, value
        case Chain():
            raise parser.make_error("Write this limit as a value, or as x = a.", script)
    return None, limit
