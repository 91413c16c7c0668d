"""Grammar rules for names: a letter or a word with its font, accent and subscripts."""

from dataclasses import replace

from workings.notation.reader.items import NotationItem, NotationItemKind, split_items
from workings.notation.reader.parser import Parser
from workings.notation.reader.vocabulary import WORDS
from workings.notation.source import ReadingError
from workings.syntax import Apply, Mul, Name, Node, Power, Prime, Transpose
from workings.syntax.names import (
    COMBINING_ACCENTS,
    GREEK_LETTERS,
    NUMBER_SET_NAMES,
    SUBSCRIPT_CHARACTERS,
    get_script_letter,
)


def parse_name(parser: Parser, item: NotationItem) -> Node:
    letter = item.text.strip()
    if item.font == "blackboard" and letter in NUMBER_SET_NAMES:
        return Name(NUMBER_SET_NAMES[letter])
    if item.font == "script":
        letter = get_script_letter(letter)
    name = Name(letter, bold=item.font == "bold")
    digits = parser.peek_item()
    # In plain text, b0 and x1 have subscripts.
    if (
        digits.kind is NotationItemKind.NUMBER
        and digits.position == item.position + len(letter)
        and digits.text.isdigit()
    ):
        return name if letter == "n" else name.with_subscripts(parser.take_item().text)
    return name


def parse_delta(parser: Parser, item: NotationItem) -> Node | None:
    """Parse Δx as one name, Δ with the subscript x."""
    if item.text != "Delta" or parser.peek_item().kind is not NotationItemKind.NAME or parser.peek_item().text in WORDS:
        return None
    return Name("Delta", (parser.take_item().text,))


def parse_accent(parser: Parser, item: NotationItem) -> Node:
    r"""Parse an accent. \hat{\beta_1} is β̂₁ and \hat{\sigma^2} is σ̂², but a bar over an expression is a mean."""
    if len(item.children) == 1 and item.children[0].kind is NotationItemKind.NAME:
        return replace(parse_name(parser, item.children[0]), accent=item.text)  # type: ignore[type-var]
    body = parser.parse_items(item.children, item)
    match body:
        case Name(accent=""):
            return body.with_accent(item.text)
        case Prime(Name(accent="") as base) | Transpose(Name(accent="") as base):
            return replace(body, body=base.with_accent(item.text))
        case _ if item.text == "bar":
            return Apply("mean", (body,))
        case Power(Name(accent="") as base, exponent):
            return Power(base.with_accent(item.text), exponent)
        case Name():
            return replace(body, mark=body.mark + item.text)
        case Mul() if all(child.kind is NotationItemKind.NAME for child in item.children):
            return Name("".join(child.text for child in item.children), accent=item.text)
    return Apply(item.text, (body,))


def parse_subscripts(items: list[NotationItem]) -> tuple[str, ...]:
    """Split a subscript into labels: ("i", "1") in X_{i1}, ("i", "k-1") in X_{i,k-1}, ("OLS",) in b_{OLS}."""
    return tuple(label for subscript_items in split_items(items, (",", ";")) for label in _list_labels(subscript_items))


def _list_labels(items: list[NotationItem]) -> list[str]:
    if not all(item.kind in (NotationItemKind.NAME, NotationItemKind.NUMBER, NotationItemKind.TEXT) for item in items):
        return [items_to_label(items)]
    labels = [item.text.strip() for item in items]
    word = "".join(labels)
    is_word = len(labels) > 2 and word.isalpha() and not set(labels) <= {*"ijklt", *GREEK_LETTERS}
    return [word] if is_word else labels


def items_to_label(items: list[NotationItem]) -> str:
    """Convert `items` to a plain-text label: "α/2", "(n)", "X̄"."""
    return "".join(map(_item_to_label, items))


def _item_to_label(item: NotationItem) -> str:
    contents = items_to_label(item.children)
    if item.kind is NotationItemKind.GROUP:
        return item.text[:1] + contents + item.text[1:]
    if item.kind is NotationItemKind.SCRIPT:
        return (
            "".join(SUBSCRIPT_CHARACTERS.get(sign, sign) for sign in contents) if item.text == "_" else "^" + contents
        )
    if item.sign in COMBINING_ACCENTS:
        return contents[:1] + COMBINING_ACCENTS[item.text] + contents[1:]
    if item.sign == "frac":
        return f"{contents}/{items_to_label(item.arguments[1])}"
    if item.kind is NotationItemKind.COMMAND and item.text not in ("infinity", "dots"):
        raise ReadingError("This cannot be part of a name.", item.position)
    return {"infinity": "∞", "dots": "…"}.get(item.sign) or GREEK_LETTERS.get(item.text, item.text.strip())
