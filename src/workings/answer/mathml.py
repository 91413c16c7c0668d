"""Conversion of LaTeX formulas to MathML Core. The input is untrusted, and none of it is emitted as markup."""

import html
import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import pairwise
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from latex2mathml.symbols_parser import convert_symbol

from workings.answer.metrics import TEX_TOKEN, split_tex_units
from workings.notation.alphabets import find_styled_character
from workings.notation.escaping import unescape_text

# A longer formula is shown as its source.
MAX_MATHML_FORMULA_LENGTH = 20_000

CSS = """
math { font-family: "Latin Modern Math", "STIX Two Math", "Cambria Math", math; }
math [mathvariant^="bold"] { font-weight: bold; }
math mi { padding-right: 0.03em; }
math .boxed { border: 1px solid; padding: 0.25em 0.35em; }
math .barred { border-top: max(1px, 0.05em) solid; padding-top: 0.1em; margin-inline: 0.06em; }
math .underlined { border-bottom: max(1px, 0.05em) solid; padding-bottom: 0.1em; }
math .italic { font-style: italic; }
math .word { padding-inline: 0.08em; }
math mtd { padding: 0.2em 0.5em; }
math mtd[columnalign="left"] { text-align: left; text-align: -webkit-left; }
math mtd[columnalign="right"] { text-align: right; text-align: -webkit-right; }
math .aligned > mtr > mtd { padding-inline: 0; }
math .ruled-right { border-right: 1px solid; }
math .ruled-below > mtd { border-bottom: 1px solid; }
"""

_ALLOWED_ATTRIBUTES = frozenset({
    "accent", "class", "columnalign", "displaystyle", "fence", "form", "linethickness", "lspace", "mathvariant",
    "maxsize", "minsize", "movablelimits", "rspace", "stretchy", "width",
})  # fmt: skip
_ZERO_SPACING = frozendict({"lspace": "0", "rspace": "0"})
_ACCENTS = frozendict({"^": "ˆ", "~": "˜"})
_NEGATION_SLASH, _NEGATION_MARK = "\N{BIG SOLIDUS}", "\N{COMBINING LONG SOLIDUS OVERLAY}"
# Chromium ignores these values of mathvariant, so their letters are replaced with Unicode's.
_ALPHABETS = ("double-struck", "script", "fraktur", "sans-serif", "monospace")
# Latin Modern Math draws these as blanks. Each is replaced with a sign of the same meaning.
_EQUIVALENT_SIGNS = str.maketrans({"⫫": "⟂⟂", "⧵": "∖", "⫅": "⊆", "⫆": "⊇", "⫋": "⊊", "⫌": "⊋", "⨝": "⋈"})
_TEXT_COMMAND = re.compile(r"\\(?:text(rm|normal|bf|it|tt|sf)?|mbox|(emph))\s*(?=\{)")
# TeX takes one digit as an argument without braces, and latex2mathml takes the whole number.
_ARGUMENT_COUNTS = frozendict(
    {
        command: argument_count
        for argument_count, commands in {
            1: r"""^ _ \sqrt \hat \widehat \bar \overline \underline \tilde \widetilde \vec \dot \ddot \check \boxed
            \pmod \phantom \mathrm \mathbf \mathit \mathsf \mathtt \mathcal \mathbb \mathfrak \boldsymbol""",
            2: r"\frac \dfrac \tfrac \cfrac \binom \dbinom \tbinom \overset \underset \stackrel",
        }.items()
        for command in commands.split()
    }
)
# Patterns that latex2mathml rejects or converts incorrectly, each with an equivalent that it handles.
_REWRITE_RULES: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (r"\\(begin|end)\{(aligned|alignat\*?|gathered|gather\*?|eqnarray\*?|multline\*?|align)\}", r"\\\1{align*}"),
    (r"\\\\\s*\[[\d.]+[a-z]{2}\]", r"\\\\"),
    (r"\\begin\{.matrix\}", r"{\g<0>"),
    (r"\\end\{.matrix\}", r"\g<0>}"),
    (r"\\sim(?![A-Za-z])", "∼"),
    (r"\\(?:perp|bot)\s*(?:\\!\s*)+\\(?:perp|bot)(?![A-Za-z])", "⫫"),
    (r"\\not\s*\|", r"\\nmid "),
    (r"\\not(?![A-Za-z])(?:\s|\\[!,])*(\\(?!math)[A-Za-z]+|\\[|{}]|[^\\{}\s])?", r"\\not{\1}"),
    (r"\\not\{\}", r"\\not "),
    (r"\\(Dot|Vec)(?![A-Za-z])", lambda command: command[0].lower()),
    (r"\\arg(?![A-Za-z])", r"\\operatorname{arg}"),
    (r"\\operatorname\s*\{([A-Za-z]+)\\[,; ]\s*([A-Za-z]+)\}", r"\\operatorname{\1}\\operatorname{\2}"),
    (r"(\\(?:left|right|middle|[bB]igg?[lr]?))\s*<", r"\1\\langle "),
    (r"(\\(?:left|right|middle|[bB]igg?[lr]?))\s*>", r"\1\\rangle "),
    (r"(\\sqrt\s*\[[^]]*\])\s*(\d)", r"\1{\2}"),
    (r"(\\begin\{array\}\{[^}]*\})\s*\\hline", r"\1"),
    (r"\\centerdot(?![A-Za-z])", r"\\cdot"),
    (r"\\mathrm\{([A-Za-z])\}", r"\\mathrm{{\1}}"),
    (r"\\colon(?![A-Za-z])", r":\\;"),
    (r"\\(lim|max|min)\s*(?=_)", r"\\\1\\limits"),
    (r"\\(?:label|class)\s*\{[^}]*\}", ""),
    (r"(?<=\d)(?=\s*(in|mm|cm|pt|em|ex|pc|bp|dd|cc|sp|mu)(?!\s*\}))", "{}"),
    (r"\\(?:newcommand|newenvironment|def|DeclareMathOperator)(?![A-Za-z])", ""),
)


@lru_cache(maxsize=4096)
def latex_to_mathml(formula: str, display: bool = False) -> str:
    """Convert `formula` to an inline `<math>` element, or to `<code>` on failure. `display` selects display style."""
    source = f"<code>{html.escape(formula)}</code>"
    if len(formula) > MAX_MATHML_FORMULA_LENGTH:
        return source
    texts: list[str] = []
    try:
        prepared = _brace_digit_arguments("".join(_extract_text(formula, texts)))
        for pattern, replacement in _REWRITE_RULES:
            prepared = re.sub(pattern, replacement, prepared)
        body = "".join(_serialize_element(element, texts) for element in convert_to_element(prepared, display="block"))
    except Exception:  # latex2mathml's errors share no base class.
        return source
    return f'<math displaystyle="{str(display).lower()}">{body}</math>'


def _extract_text(formula: str, texts: list[str]) -> Iterator[str]:
    r"""Yield `formula` with the content of each \text moved to `texts`: latex2mathml parses no commands there."""
    while command := _TEXT_COMMAND.search(formula):
        text_command = "textit" if command[2] else "text" + (command[1] or "")
        group = next(split_tex_units(formula[command.end() :])).rstrip()
        yield formula[: command.start()] + "{"
        for index, segment in enumerate(re.split(r"(?<!\\)\$", group[1:-1])):
            if index % 2:
                yield from ("{", *_extract_text(segment, texts), "}")
            elif segment:
                yield rf"\{text_command}{{@{len(texts)}}}"
                texts.append(_decode_text(segment))
        yield "}"
        formula = formula[command.end() + len(group) :]
    yield formula


def _decode_text(source: str) -> str:
    return unescape_text(source).replace(" ", "\N{NO-BREAK SPACE}")


def _brace_digit_arguments(formula: str) -> str:
    r"""Return `formula` with braces round each digit that is an argument by itself: \binom52 is \binom{5}{2}."""
    pieces = []
    # For each open group, the number of arguments that its last command still takes.
    pending_counts = [0]
    for token in TEX_TOKEN.findall(formula):
        is_argument = pending_counts[-1] > 0 and not token.isspace()
        pieces.append(f"{{{token}}}" if is_argument and token.isdigit() else token)
        pending_counts[-1] = _ARGUMENT_COUNTS.get(token, pending_counts[-1] - is_argument)
        if token == "{":
            pending_counts.append(0)
        elif token == "}" and len(pending_counts) > 1:
            pending_counts.pop()
    return "".join(pieces)


def _serialize_element(element: Element, texts: list[str]) -> str:
    text = html.unescape(element.text or "")
    if element.tag == "mtext" and (placeholder := re.fullmatch(r"@(\d+)", text)):
        text = texts[int(placeholder[1])]
    elif element.tag in ("mo", "mtext") and (code_point := convert_symbol(text)) and text.startswith("\\"):
        element.tag, text = "mo", chr(int(code_point, 16))  # The delimiter of \big arrives as its command.
    _apply_negations(element)
    _convert_to_core(element, text)
    if (alphabet := element.get("mathvariant")) in _ALPHABETS:
        text = "".join(find_styled_character(character, alphabet) or character for character in text)
    attributes = "".join(
        f' {name}="{html.escape(value)}"' for name, value in element.items() if name in _ALLOWED_ATTRIBUTES
    )
    content = html.escape(text.translate(_EQUIVALENT_SIGNS)) + "".join(
        _serialize_element(child, texts) for child in element
    )
    return f"<{element.tag}{attributes}>{content}</{element.tag}>"


def _apply_negations(parent: Element) -> None:
    r"""Merge the slash of each \not into the symbol after it, since browsers draw it beside the symbol."""
    for slash, operand in list(pairwise(parent)):
        if slash.tag == "mpadded" and html.unescape("".join(slash.itertext())) == _NEGATION_SLASH:
            symbol = next((element for element in operand.iter() if element.text), operand)
            character = html.unescape(symbol.text or "")
            negated = unicodedata.normalize("NFC", character + _NEGATION_MARK)
            if not character.isalnum():
                symbol.tag = "mo"
            symbol.text = negated
            parent.remove(slash)


def _convert_to_core(element: Element, text: str) -> None:
    """Rewrite `element` from latex2mathml's full MathML to MathML Core, the only subset that Chromium renders."""
    children = [html.unescape(child.text or "") for child in element]
    match element.tag:
        case "menclose":
            element.tag = "mrow"
            element.set("class", "boxed" * (element.get("notation") == "box"))
        case "mi" | "mo" if len(text) > 1 and text.isalpha() and not element.get("movablelimits"):
            element.tag = "mi"
            element.set("class", "word")
        case "mi" | "mo" if text in ("/", "!", "."):
            element.tag, element.attrib = "mi", {}
        case "mo" if len(element):
            element.tag = "mrow"
        case "mtext" if element.get("mathvariant") == "italic":
            element.set("class", "italic")
        case "munder" if children[-1] == "―":
            element.tag, element.attrib = "mrow", {"class": "underlined"}
            element[-1].tag, element[-1].text = "mrow", ""
        case "mi" if text in ("∼", "⟂", "⫫", "⟹", "⟸", "⟺", "⟶", "⟵", "⩽", "⩾"):
            element.tag = "mo"
        case "mi" if "Α" <= text <= "Ω":
            element.attrib.setdefault("mathvariant", "normal")
        case "mo" if text in ("|", "‖"):
            element.attrib.update(_ZERO_SPACING)
        case "msup" if len(children) == 2 and children[1] in ("′", "″", "‴"):
            element.tag = "mrow"
        case "mover" if children[-1] in ("¯", "―"):
            element.tag, element.attrib = "mrow", {"class": "barred"}
            element[-1].tag, element[-1].text = "mrow", ""
        case "mover" if children[-1] in _ACCENTS:
            element.set("accent", "true")
            element[-1].text, element[-1].attrib = _ACCENTS[children[-1]], {"stretchy": "false"}
        case "mtable":
            _add_table_rules(element)
    for (before, sign), child in zip(pairwise(children), element[1:], strict=True):
        if sign in ("−", "+") and before in tuple("([{,=<>≤≥≈≠∼"):
            child.attrib.update(_ZERO_SPACING)
    if element.tag in ("msub", "msup", "msubsup", "munder", "munderover"):
        for operator in (operator for script in element[1:] for operator in script.iter("mo")):
            operator.attrib.update(_ZERO_SPACING)


def _add_table_rules(table: Element) -> None:
    if table.get("displaystyle"):
        table.set("class", "aligned")
    for row, line in zip(table, table.get("rowlines", "").split(), strict=False):
        if line != "none":
            row.set("class", "ruled-below")
    for row in table:
        for cell, line in zip(row, table.get("columnlines", "").split(), strict=False):
            if line != "none":
                cell.set("class", "ruled-right")
