"""Split a display into logical rows.

Layout environments, labels and boxes are removed. A row that continues a long side is joined to the previous one.
"""

from collections.abc import Iterable, Sequence
from itertools import islice, pairwise, takewhile

from workings.notation.reader.vocabulary import RELATION_SIGNS, SIGNS, SIZES, TEXT_COMMANDS, THIN_SPACES, WIDE_SPACES
from workings.notation.source import ReadingError
from workings.notation.tokens import TexToken, TokenStream, get_environment_name, synthesize_tokens, tokens_to_text

_INDENTS = frozenset({r"\quad", r"\qquad"})
_SPACING = frozenset({"&", *_INDENTS, *THIN_SPACES, *WIDE_SPACES})
_RELATIONS = frozenset({*RELATION_SIGNS, r"\xrightarrow"})
_LABELS = (r"\overset", r"\underset", r"\stackrel")
_OPERATORS = ("+", "-", "*", "/", "±")
# The number of trailing tokens that are inspected to classify the end of a row.
_ROW_END_TOKEN_COUNT = 20
DISPLAY_ENVIRONMENTS = (
    "equation", "align", "gather", "multline", "eqnarray", "flalign", "alignat", "displaymath", "dmath", "IEEEeqnarray",
)  # fmt: skip
LAYOUT_ENVIRONMENTS = ("aligned", "split", "gathered", "alignedat", "multlined", "math")
# Starts each later row of a multline, which is one formula regardless of its breaks.
_SAME_FORMULA = r"\allowbreak"

_WITH_COLUMNS = ("alignat", "alignedat", "IEEEeqnarray", "array")
_UNPRINTED = frozenset({r"\label", r"\phantom", r"\hphantom", r"\vspace", r"\color"})
_WRAPPING = frozenset({"{", r"\boxed", r"\{", r"\left", *THIN_SPACES})
# The number of tokens that are inspected to tell a table from rows of a derivation.
_LOOKAHEAD_TOKEN_COUNT = 300


def split_rows(tokens: Sequence[TexToken]) -> list[list[TexToken]]:
    rows: list[list[TexToken]] = []
    has_relation = False
    for row in _split_physical_rows(list(tokens)):
        visible = _list_visible(row)
        if (
            rows
            and visible
            and (has_dangling_sign(rows[-1], row) or _is_row_continuation(rows[-1], has_relation, row, visible))
        ):
            _join_row(rows[-1], row)
            has_relation = has_relation or _has_top_level_relation(visible)
        elif visible:
            rows.append(row)
            has_relation = _has_top_level_relation(visible) or visible[0] in TEXT_COMMANDS
    return rows


def has_dangling_sign(earlier: Sequence[TexToken], row: Sequence[TexToken]) -> bool:
    """Return whether a sign at the end of `earlier` or the start of `row` needs an operand from the other."""
    before, after = _list_visible(earlier[-_ROW_END_TOKEN_COUNT:]), _list_visible(row[: 2 * _ROW_END_TOKEN_COUNT])
    if not (before and after):
        return False
    ends_with_sign = before[-1] in RELATION_SIGNS or (SIGNS.get(before[-1]) in _OPERATORS and before[-2:-1] != ["^"])
    return ends_with_sign or SIGNS.get(after[0]) in ("+", "*", "/", "±")


def _is_row_continuation(
    earlier: list[TexToken], earlier_has_relation: bool, row: list[TexToken], visible: list[str]
) -> bool:
    """Return whether `row` continues `earlier`, although no sign connects them."""
    first = SIGNS.get(visible[0])
    if (
        visible[0] in _RELATIONS
        or visible[0] in (*_LABELS, *TEXT_COMMANDS)
        or first in ("implies", "iff", "because", "for")
    ):
        return False
    indent = {text for text, _ in takewhile(_is_spacing, row)}
    if _SAME_FORMULA in indent:
        return True
    after_comma = _list_visible(earlier[-_ROW_END_TOKEN_COUNT:])[-1:] == [","]
    if _has_top_level_relation(visible):
        is_indented = "&" in indent and bool(indent & _INDENTS)
        return (is_indented or not earlier_has_relation) if first == "-" else is_indented and after_comma
    closes_bracket = sum(map(visible.count, ")]")) > sum(map(visible.count, "(["))
    return first == "-" or after_comma or closes_bracket or ("&" in indent and earlier_has_relation)


def _is_spacing(token: TexToken) -> bool:
    return token.text in _SPACING or token.text.isspace()


def _list_visible(row: Iterable[TexToken]) -> list[str]:
    r"""Return the texts of the tokens in `row` that print, omitting \left. and the {} that spaces a sign."""
    visible: list[str] = []
    for token in row:
        if visible and (
            (token.text == "." and SIZES.fullmatch(visible[-1])) or (token.text, visible[-1]) == ("}", "{")
        ):
            visible.pop()
        elif not _is_spacing(token):
            visible.append(token.text)
    return visible


def _has_top_level_relation(texts: list[str]) -> bool:
    r"""Return whether `texts` has a relation sign outside brackets, or alone in braces as in \overset{!}{=}."""
    depth = 0
    for before, text in pairwise(["", *texts]):
        depth += (text in "([{") - (text in ")]}")
        if text in _RELATIONS and depth <= (before == "{"):
            return True
    return False


def _join_row(earlier: list[TexToken], row: list[TexToken]) -> None:
    """Append `row` to `earlier`, dropping a sign that is repeated across the break."""
    while _is_spacing(earlier[-1]):
        earlier.pop()
    first, *rest = row[len(list(takewhile(_is_spacing, row))) :]
    is_sign = first.text in RELATION_SIGNS or SIGNS.get(first.text) in _OPERATORS
    earlier += [TexToken(r"\;", first.position), *[first] * (not is_sign or first.text != earlier[-1].text), *rest]


def _split_physical_rows(tokens: list[TexToken]) -> list[list[TexToken]]:
    splitter = _RowSplitter(tokens)
    while splitter.stream:
        token = splitter.stream.take_token()
        try:
            splitter.add_token(token)
        except ReadingError:
            # The reader raises and reports the same error later.
            splitter.rows[-1] += [token, *splitter.stream.list_remaining()]
            break
    return splitter.rows


class _RowSplitter:
    def __init__(self, tokens: list[TexToken]) -> None:
        self.stream = TokenStream(tokens)
        self.rows: list[list[TexToken]] = [[]]
        self.open_layouts = 0
        self.open_braces = 0
        self.is_one_formula = False

    def add_token(self, token: TexToken) -> None:
        text, position = token
        if text[0] != "\\":
            self.rows[-1].append(token)
        elif text.startswith(r"\begin{"):
            self.begin_environment(token)
        elif text.startswith(r"\end{") and self.open_layouts:
            self.end_environment()
        elif text in ("\\\\", r"\cr", r"\newline"):
            self.start_row(token)
        elif text in (r"\intertext", r"\shortintertext"):
            self.rows += [self.wrap_argument(r"\text{", token, "}"), []]
        elif text == r"\substack" or text in TEXT_COMMANDS:
            words = self.wrap_argument(text + "{", token, "}")
            self.rows[-1] += words if tokens_to_text(words[2:-1]).strip() else []
        elif text == r"\tag":
            tag = self.wrap_argument(r"\quad\text{(", token, ")}")
            self.rows[-1] += tag if any(len(word) > 3 and word.isalpha() for word, _ in tag) else []
        elif text in _UNPRINTED or text == r"\hspace":
            self.wrap_argument("", token, "")
            self.rows[-1] += [TexToken(r"\quad", position)] * (text == r"\hspace")
        else:
            self.rows[-1].append(token)

    def wrap_argument(self, before: str, command: TexToken, after: str) -> list[TexToken]:
        self.stream.accept_token("*")
        return [
            *synthesize_tokens(before, command.position),
            *self.stream.take_argument(command),
            *synthesize_tokens(after, command.position),
        ]

    def start_row(self, token: TexToken) -> None:
        self.rows.append([TexToken(_SAME_FORMULA, token.position)] * self.is_one_formula)
        if self.stream.peek_text() == "*":
            self.stream.take_token()
        if self.stream.is_at_length():
            self.stream.take_optional_argument()

    def begin_environment(self, token: TexToken) -> None:
        row, closing = self.rows[-1], token.text.replace("begin", "end", 1)
        if not self.is_layout(get_environment_name(token.text), closing):
            row += [token, *self.stream.take_until(closing, token), TexToken(closing, token.position)]
            return
        self.open_layouts += 1
        self.is_one_formula = get_environment_name(token.text).startswith("multline")
        while row and (row[-1].text in _WRAPPING or row[-1].text.isspace()):
            self.open_braces += row.pop().text == "{"
        if self.stream.peek_text() == "[" and self.stream.peek_text(1) in ("t", "b", "c"):
            self.stream.take_optional_argument()
        if get_environment_name(token.text) in _WITH_COLUMNS:
            self.stream.take_argument(token)

    def end_environment(self) -> None:
        self.open_layouts -= 1
        while self.open_braces and self.stream.accept_token("}"):
            self.open_braces -= 1
        self.rows.append([])

    def is_layout(self, name: str, closing: str) -> bool:
        """Return whether the environment `name` holds rows of a derivation: an array of `a &=& b`, or a system."""
        if name not in ("array", "cases"):
            return name in DISPLAY_ENVIRONMENTS or name in LAYOUT_ENVIRONMENTS
        earlier = (text for text, _ in reversed(self.rows[-1]) if text not in (*_WRAPPING, "&") and text.strip())
        if SIGNS.get(next(earlier, r"\implies")) not in ("implies", "iff"):
            return False
        body = [
            text
            for text in islice(self.stream.iterate_texts_before(closing), _LOOKAHEAD_TOKEN_COUNT)
            if not text.isspace()
        ]
        is_aligned = any("&" in pair and RELATION_SIGNS.keys() & pair for pair in pairwise(body))
        return r"\hline" not in body and (is_aligned or ("&" not in body and bool(RELATION_SIGNS.keys() & body)))
