"""The steps of a working."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from string.templatelib import Interpolation, Template, convert

from workings.answer.figures import FigureData
from workings.notation.escaping import escape_text
from workings.notation.latex import format_latex
from workings.notation.style import Style
from workings.notation.text import text
from workings.syntax import Node
lazy from workings.answer.svg import render_png_bundle

# Matches text up to the next permitted break inside a very long word, such as a URL.
_LONG_RUN = re.compile(r".*?\S{30}(?=\S)|.+", re.S)
_RAGGED_BREAK = r"\hfil\allowbreak\hfilneg{}"


class LatexSource(str):
    """LaTeX source of a formula from a sheet's author, which is rendered verbatim."""


class Prose(str):
    """A sentence with formulas in it: `Prose(t"Divide by {n}.")`. As a string it is its plain text."""

    parts: tuple[str | Node, ...]

    def __new__(cls, template: Template) -> Prose:
        parts = tuple(chain.from_iterable(map(_expand_template_item, template)))
        prose = super().__new__(cls, "".join(part if isinstance(part, str) else text(part) for part in parts))
        prose.parts = parts
        return prose


def _expand_template_item(item: str | Interpolation) -> tuple[str | Node, ...]:
    """Return the parts of one item of a t-string. A value that is neither text nor a formula is formatted."""
    match item:
        case str():
            return (item,)
        case Interpolation(Node() as formula):
            return (formula,)
        case Interpolation(str() as sentence, _, None, ""):
            return get_prose_parts(sentence)
    return (format(convert(item.value, item.conversion), item.format_spec),)


def join_parts(parts: Iterable[str | Node], separator: str = "") -> Template:
    """Return the t-string that has `parts` as its values, with `separator` between them."""
    return Template(*[item for part in parts for item in (separator, Interpolation(part))][1:])


class Paragraph(Prose):
    """Prose that starts a new paragraph, as an author's text does. Other prose continues the previous paragraph."""


def get_prose_parts(sentence: str) -> tuple[str | Node, ...]:
    return sentence.parts if isinstance(sentence, Prose) else (sentence,)


def sentence_to_latex(sentence: str, style: Style) -> str:
    def render_part(fragment: str | Node) -> str:
        if isinstance(fragment, Node):
            return f"${format_latex(fragment, style)}$"
        return (
            f"${fragment}$"
            if isinstance(fragment, LatexSource)
            else _RAGGED_BREAK.join(map(escape_text, _LONG_RUN.findall(fragment)))
        )

    return "".join(map(render_part, get_prose_parts(sentence)))


def format_list(items: Sequence[Node | str]) -> Prose:
    """Join `items` as an English list: a, b and c."""
    return Prose(join_parts(items[:-1], ", ") + t" and {items[-1]}" if len(items) > 1 else join_parts(items))


class Figure(FigureData):
    """A figure as the statement of a step. A notebook displays it as an image."""

    def _repr_mimebundle_(self, **options: object) -> tuple[dict[str, str], dict[str, object]]:
        data, metadata = render_png_bundle(self)
        return data | {"text/plain": self.description}, metadata


@dataclass(frozen=True)
class Step:
    """A `statement` and the `reason` that introduces it. `boxed` marks a result.

    The links of a chain may have short reasons of their own. A `statement` that is a string is a prose remark.
    """

    statement: Node | Figure | str
    reason: str = ""
    boxed: bool = False
