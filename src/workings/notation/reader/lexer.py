"""Convert tokens to items. Commands take their arguments, and sizes, spaces and colours are dropped."""

import re
from collections.abc import Callable

from workings.limits import MAX_FORMULA_NESTING_DEPTH
from workings.notation.reader import vocabulary
from workings.notation.reader.brackets import group_brackets
from workings.notation.reader.items import (
    END,
    PLAIN_WORD,
    NotationItem,
    NotationItemKind,
    Spacing,
    concatenate_text,
    has_sign,
    items_to_remark,
    make_depth_error,
    split_items,
)
from workings.notation.source import ReadingError
from workings.notation.tokens import (
    RECURSIVE_MACRO,
    VARIABLE,
    TexToken,
    TokenStream,
    get_environment_name,
    tokens_to_text,
)
from workings.syntax.families import FAMILIES_BY_RESERVED_NAME
from workings.syntax.names import ACCENT_COMMANDS, FONT_COMMANDS, GREEK_LETTERS

_ERROR_MESSAGES = frozendict(
    {
        "}": "Unmatched closing brace.",
        "`": "This formula contains inline code, which is not executed.",
        RECURSIVE_MACRO: "A macro expansion does not terminate. Check for a recursive definition.",
    }
)
_NUMBER = re.compile(r"\.?[0-9]")
_SIDED_DELIMITERS = frozendict({
    ("l", "|"): r"\lvert", ("r", "|"): r"\rvert", ("l", "‖"): r"\lVert", ("r", "‖"): r"\rVert",
    ("m", "|"): "∣", ("l", "."): r"\left.", ("r", "."): r"\right.",
})  # fmt: skip
_MATHEMATICS = re.compile(r"[A-Za-z]|s\.[ed]\.|S\.[ED]\.|[A-Za-z]+[(\[][^ ]*[)\]]|[\d.]+|=|\\%")
_WORD_WITH_DIGITS = re.compile(r"[A-Za-z]+\d[A-Za-z\d]*")
_SPACED_WORDS = re.compile(r"[A-Za-z.\s]*((\\[ _;]|~)[A-Za-z\d.\s]*)+")
_UNITS = vocabulary.split_words("mm cm m km mg g kg ml s sec h hr hrs lb lbs ft in USD EUR")
# The relation that each label selects. Any other label is the reason for the step.
_LABELLED_RELATIONS = frozendict(
    {
        "=": {"!": "≝", "set": "≝", "foc": "≝", "def": ":=", "delta": ":=", "?": "=?", "d": "=d", "dot": "≈"},
        "→": {"d": "→d", "l": "→d", "p": "→p", "as": "→p"},
        "~": dict.fromkeys(("iid", "ind", "indep"), "~iid")
        | dict.fromkeys(("a", "approx", "appr", "asy", "dot", "*", "", "≈"), "~approx"),
    }
)
_NEGATED_RELATIONS = frozendict({"=": "≠", "∈": "∉", "≡": "≠", "<": "≥", ">": "≤", "≤": ">", "≥": "<"})


def tokens_to_items(tokens: list[TexToken]) -> list[NotationItem]:
    return group_brackets(NotationLexer(tokens).scan_all())


class NotationLexer:
    def __init__(self, tokens: list[TexToken], font: str = "", depth: int = 0) -> None:
        if depth > MAX_FORMULA_NESTING_DEPTH:
            raise make_depth_error(tokens[0].position if tokens else 0)
        self.stream = TokenStream(tokens)
        self.font = font
        self.depth = depth
        self.items: list[NotationItem] = []
        self.space = Spacing.NONE
        # Set after an empty {}, to which a script attaches instead of the previous item.
        self.after_braces = False

    def scan_all(self) -> list[NotationItem]:
        while self.stream:
            self.scan_token(self.stream.take_token())
        return self.items

    def add_item(
        self, kind: NotationItemKind, text: str, token: TexToken, *arguments: list[NotationItem], note: str = ""
    ) -> None:
        self.items.append(NotationItem(kind, text, token.position, arguments, self.font, self.space, note))
        self.space, self.after_braces = Spacing.NONE, False

    def add_items(self, items: list[NotationItem]) -> None:
        if items:
            items[0].space, self.space = max(self.space, items[0].space), Spacing.NONE
        self.items += items
        self.after_braces = not items

    @property
    def last_item(self) -> NotationItem:
        return self.items[-1] if self.items else END

    def scan_nested(self, tokens: list[TexToken], font: str | None = None) -> list[NotationItem]:
        return NotationLexer(tokens, self.font if font is None else font, self.depth + 1).scan_all()

    def scan_token(self, token: TexToken) -> None:
        text = token.text
        if text.isspace() or text in vocabulary.THIN_SPACES:
            self.space = max(self.space, Spacing.THIN)
        elif text.isascii() and text.isalpha():
            self.scan_letters(token)
        elif text[1:2] == "-" and text[0].isalpha():
            self.add_item(NotationItemKind.NAME, text, token)
        elif _NUMBER.match(text):
            self.add_item(NotationItemKind.NUMBER, text, token)
        elif text in vocabulary.SIGNS:
            self.add_item(NotationItemKind.SIGN, vocabulary.SIGNS[text], token)
            if self.last_item.text == "\\\\" and self.stream.is_at_length():
                self.stream.take_optional_argument()
        elif text in vocabulary.RELATION_SIGNS:
            self.add_relation(vocabulary.RELATION_SIGNS[text], token)
        elif text in ("^", "_"):
            self.scan_script(token)
        elif text == "{":
            self.scan_braces(self.stream.take_until("}", token), token)
        elif text in vocabulary.WIDE_SPACES:
            self.scan_wide_space(token)
        else:
            self.scan_command(token)

    def scan_wide_space(self, token: TexToken) -> None:
        """Scan a wide space. A tilde before the name of a distribution is the relation ~ instead."""
        name = self.stream.peek_nonspace()
        family = name in FAMILIES_BY_RESERVED_NAME or name in ("N", "U", "iid")
        if token.text == "~" and family and self.last_item.ends_operand:
            self.add_relation("~", token)
        else:
            self.space = Spacing.WIDE

    def scan_letters(self, token: TexToken) -> None:
        if self.last_item.text + token.text in ("Var", "Cov", "Corr") and self.last_item.kind is NotationItemKind.NAME:
            self.last_item.set_text(
                self.last_item.text + token.text
            )  # The first letter was set apart, as in \mathbb{V}ar.
            return
        if (
            token.text == "x"
            and self.last_item.kind is NotationItemKind.NUMBER
            and self.space
            and self.is_before_number()
        ):
            self.add_item(NotationItemKind.SIGN, "*", token)  # As in 2 x 3.
            return
        is_one_name = self.font == "upright" and not re.fullmatch("d[a-eg-z]", token.text)
        position = token.position
        for name in (token.text,) if is_one_name else vocabulary.split_names(token.text):
            self.add_name(name, TexToken(name, position))
            position += len(name)

    def is_before_number(self) -> bool:
        return self.stream.peek_text().isspace() and bool(_NUMBER.match(self.stream.peek_nonspace()))

    def add_name(self, name: str, token: TexToken) -> None:
        accented = re.fullmatch("(.+)(bar|hat|tilde)", name) if len(name) > 3 else None
        if accented and (len(accented[1]) == 1 or accented[1] in GREEK_LETTERS):
            self.add_item(
                NotationItemKind.COMMAND,
                accented[2],
                token,
                [NotationItem(NotationItemKind.NAME, accented[1], token.position)],
            )
        elif name == "sum":
            self.add_item(NotationItemKind.COMMAND, name, token, note=PLAIN_WORD)
        elif name == "iid" and self.last_item.sign == "~":
            self.last_item.set_text("~iid")
        elif self.last_item.text == "arg" and name in ("min", "max"):
            self.last_item.set_text("arg" + name)
        else:
            self.add_item(NotationItemKind.TEXT if name == "iid" else NotationItemKind.NAME, name, token)

    def add_relation(self, sign: str, token: TexToken) -> None:
        is_doubled = self.last_item.sign == sign and sign in ("=", "⊥") and (sign == "⊥" or not self.space)
        if self.last_item.sign == ":" and sign == "=":
            self.items[-1] = NotationItem(NotationItemKind.RELATION, ":=", token.position)
        elif not is_doubled:
            self.add_item(NotationItemKind.RELATION, sign, token)

    def scan_script(self, token: TexToken) -> None:
        if self.stream.peek_nonspace() in ("bar", "hat", "tilde") and self.last_item.kind is NotationItemKind.NAME:
            self.add_item(NotationItemKind.COMMAND, self.stream.take_token().text, token, [self.items.pop()])
            return
        is_sum_of_squares = self.last_item.text in ("S", "s", "SS") and self.stream.peek_text().lower() in (
            "xx",
            "xy",
            "yy",
        )
        children = (
            self.scan_nested([self.stream.take_token()])
            if is_sum_of_squares
            else self.scan_plain_argument(token, font="")
        )
        if self.stream.peek_nonspace() == "C" and (self.after_braces or not self.last_item.ends_operand):
            self.stream.take_argument(token)
            if not self.stream.accept_token("_"):
                raise ReadingError("A script before C needs a subscript after it.", token.position)
            self.add_item(
                NotationItemKind.COMMAND,
                "binom",
                token,
                group_brackets(children),
                group_brackets(self.scan_plain_argument(token)),
            )
        elif self.last_item.sign in ("→", "~", "=") and children and not self.after_braces:
            _label_relation(self.last_item, children)
        else:
            self.add_script(token.text, children, token)

    def add_script(self, sign: str, children: list[NotationItem], token: TexToken) -> None:
        if script := group_brackets(children, is_list=sign == "_"):
            self.add_item(NotationItemKind.SCRIPT, sign, token, script)

    def scan_argument(self, command: TexToken, font: str | None = None) -> list[NotationItem]:
        self.stream.skip_spaces()
        if not self.stream.peek_text().startswith("\\"):
            return self.scan_nested(self.stream.take_argument(command), font)
        # An unbraced command takes its own arguments: \hat\mathbf{b}.
        inner = NotationLexer([command], self.font if font is None else font, self.depth + 1)
        inner.stream = self.stream
        while self.stream and not inner.items:
            inner.scan_token(self.stream.take_token())
        return inner.items

    def scan_plain_argument(
        self, command: TexToken, font: str | None = None, has_minus: bool = False
    ) -> list[NotationItem]:
        """Scan a plain-text argument, of which TeX would take only one character: 2^10, e^-x, x^(n-1)."""
        self.stream.skip_spaces()
        text = self.stream.peek_text()
        if text == "(":
            return self.scan_nested(self.stream.take_until(")", self.stream.take_token()), font)
        if text == "-" and not has_minus:
            return self.scan_nested([self.stream.take_token()]) + self.scan_plain_argument(
                command, font, has_minus=True
            )
        if text[:1].isdigit() and not self.stream.peek_text(1)[:1].isalpha():
            return self.scan_nested([self.stream.take_token()])
        return self.scan_argument(command, font)

    def scan_braces(self, tokens: list[TexToken], opening: TexToken) -> None:
        """Scan braced `tokens`. Braces are invisible in print, so they group only as a base, an argument or a set."""
        children = self.scan_nested(tokens)
        base = next((item for item in reversed(self.items[-3:]) if item.kind is not NotationItemKind.SCRIPT), END)
        is_argument = (
            base.text in vocabulary.FUNCTIONS or base.text in vocabulary.MOMENTS or base.sign in ("sum", "prod", "/")
        )
        is_argument = is_argument or base.sign in vocabulary.ELEMENTARY_FUNCTIONS
        is_base = self.stream.peek_nonspace() in ("^", "'")
        if has_sign(children, "over", "choose"):
            self.add_items(group_brackets(children))
        elif has_sign(children, ",") and self.last_item.kind is NotationItemKind.RELATION:
            self.add_item(NotationItemKind.GROUP, "{}", opening, group_brackets(children))
        elif len(children) > 1 and (is_argument or is_base) and children[0].sign not in ("(", "["):
            self.add_item(NotationItemKind.GROUP, "", opening, group_brackets(children))
        else:
            self.add_items(children)

    def scan_command(self, token: TexToken) -> None:
        text = token.text
        if text in _COMMAND_HANDLERS:
            _COMMAND_HANDLERS[text](self, token)
        elif text[0] == "\\" and (text[1:] in GREEK_LETTERS or text[1:] in vocabulary.WORDS):
            self.add_name(text[1:], token)
        elif text[0] == "\\" and text[1:] in vocabulary.ELEMENTARY_FUNCTIONS:
            self.add_item(NotationItemKind.COMMAND, vocabulary.ELEMENTARY_FUNCTIONS[text[1:]], token)
        elif text in (r"\bmod", r"\mod"):
            self.add_modulo(token)
        elif text in vocabulary.SYMBOLS:
            self.add_item(NotationItemKind.COMMAND, vocabulary.SYMBOLS[text], token)
        elif size := vocabulary.SIZES.fullmatch(text):
            self.scan_delimiter((size[size.lastindex or 0] or " ")[0], token)
        elif text.startswith(r"\begin") and get_environment_name(text):
            self.scan_environment(token)
        elif macro := vocabulary.find_builtin_macro(text):
            if text in (r"\tag", r"\hspace"):
                self.stream.accept_token("*")
            self.stream.push_tokens(macro.expand_call(token, self.stream))
        else:
            default_message = (
                rf"Unknown command {text}. Define it with \newcommand."
                if text[0] == "\\"
                else f"Unknown symbol {text!r}."
            )
            raise ReadingError(_ERROR_MESSAGES.get(text, default_message), token.position)

    def add_modulo(self, command: TexToken) -> None:
        """Add the binary operator. Without a left operand, as in `\\quad (\\mod 5)`, it qualifies a congruence."""
        if (
            not self.last_item.ends_operand and self.last_item.sign != ")"
        ) or self.last_item.kind is NotationItemKind.TEXT:
            raise ReadingError(f"{command.text} needs an operand on its left.", command.position)
        self.add_item(NotationItemKind.SIGN, "mod", command)

    def add_variable(self, command: TexToken) -> None:
        self.add_item(NotationItemKind.NAME, self.stream.take_token().text, command, note=VARIABLE)

    def scan_binary_command(self, command: TexToken) -> None:
        self.add_item(
            NotationItemKind.COMMAND,
            command.text[1:],
            command,
            group_brackets(self.scan_argument(command)),
            group_brackets(self.scan_argument(command)),
        )

    def scan_root(self, command: TexToken) -> None:
        degree = self.scan_nested(self.stream.take_optional_argument() or [])
        self.add_item(
            NotationItemKind.COMMAND,
            "sqrt",
            command,
            group_brackets(self.scan_plain_argument(command)),
            group_brackets(degree),
        )

    def scan_multicolumn(self, command: TexToken) -> None:
        span, _, cell = (self.stream.take_argument(command) for _ in range(3))
        self.stream.push_tokens(cell + [TexToken("&", command.position)] * count_extra_columns(span))

    def scan_delimiter(self, side: str, size: TexToken) -> None:
        """Scan a sized delimiter. `side` tells an opening bar from a closing one, and the size is ignored."""
        sign = vocabulary.SIGNS.get(self.stream.peek_nonspace(), "")
        if (side, sign) in _SIDED_DELIMITERS:
            self.stream.take_argument(size)
            self.add_item(NotationItemKind.SIGN, _SIDED_DELIMITERS[side, sign], size)
        elif sign == ".":
            self.stream.take_argument(size)

    def scan_environment(self, begin: TexToken) -> None:
        name = get_environment_name(begin.text)
        if name not in (*vocabulary.MATRICES, "vmatrix", "array", "cases", "dcases"):
            raise ReadingError(f"The environment {name} is not allowed inside a formula.", begin.position)
        if name == "array" or "*" in begin.text:
            self.stream.take_optional_argument()
        columns = tokens_to_text(self.stream.take_argument(begin)) if name == "array" else ""
        children = self.scan_nested(self.stream.take_until(begin.text.replace("begin", "end", 1), begin))
        kind = "matrix" if name in vocabulary.MATRICES else name.removeprefix("d")
        self.add_item(NotationItemKind.COMMAND, kind, begin, group_brackets(children), note=columns)


def count_extra_columns(span: list[TexToken]) -> int:
    r"""Return the number of columns after the first in \multicolumn{span}."""
    count = tokens_to_text(span).strip()
    return int(count) - 1 if re.fullmatch("[1-9][0-9]?", count) else 0


def _scan_font(lexer: NotationLexer, command: TexToken) -> None:
    name = FONT_COMMANDS[command.text]
    if command.text in vocabulary.FONT_SWITCHES:
        lexer.font = name
        return
    lexer.stream.accept_token("*")
    if name != "upright" or lexer.stream.peek_nonspace() != "{":
        lexer.add_items(lexer.scan_argument(command, name))
        return
    tokens = lexer.stream.take_argument(command)
    argument_text = tokens_to_text(tokens)
    if command.text == r"\operatorname" and argument_text in vocabulary.ELEMENTARY_FUNCTIONS:
        lexer.add_item(NotationItemKind.COMMAND, vocabulary.ELEMENTARY_FUNCTIONS[argument_text], command)
    elif _WORD_WITH_DIGITS.fullmatch(argument_text):
        lexer.add_item(NotationItemKind.NAME, argument_text, command)
    elif _SPACED_WORDS.fullmatch(argument_text) or _is_unit(lexer, argument_text):
        _add_text(lexer, tokens, command)
    else:
        lexer.add_items(lexer.scan_nested(tokens, name))


def _scan_text(lexer: NotationLexer, command: TexToken) -> None:
    _add_text(lexer, lexer.stream.take_argument(command), command)


def _is_unit(lexer: NotationLexer, word: str) -> bool:
    return word in _UNITS and lexer.last_item.kind is NotationItemKind.NUMBER


def _add_text(lexer: NotationLexer, tokens: list[TexToken], command: TexToken) -> None:
    words = re.sub(r"(?:\\[ ,;]|~|\s)+", " ", tokens_to_text(tokens))
    stripped = words.strip()
    if stripped.replace(".", "").lower() == "iid":
        lexer.add_name("iid", command)
    elif (stripped in vocabulary.WORDS or _MATHEMATICS.fullmatch(stripped)) and not _is_unit(lexer, stripped):
        lexer.add_items(lexer.scan_nested(tokens, "bold" if command.text == r"\textbf" else ""))
    elif re.fullmatch(r"-[a-z]+", stripped) and lexer.last_item.kind is NotationItemKind.NAME:
        lexer.last_item.set_text(lexer.last_item.text + stripped)
    elif stripped in ("ar", "ov", "orr"):
        lexer.scan_letters(TexToken(stripped, command.position))
    elif stripped in (",", ";", ".", "(", ")", "not"):
        lexer.add_item(NotationItemKind.SIGN, stripped, command)
    elif stripped:
        lexer.add_item(NotationItemKind.TEXT, re.sub(r"\\([%&_#$])", r"\1", words), command)


def _label_relation(relation: NotationItem, items: list[NotationItem]) -> None:
    words = re.sub(r"[. ]", "", concatenate_text(items)).lower()
    if words in _LABELLED_RELATIONS.get(relation.text, ()):
        relation.set_text(_LABELLED_RELATIONS[relation.text][words])
    else:
        relation.note = items_to_remark(items)


def _is_relation(items: list[NotationItem]) -> bool:
    return len(items) == 1 and items[0].kind is NotationItemKind.RELATION


def _scan_accent(lexer: NotationLexer, command: TexToken) -> None:
    name, children = ACCENT_COMMANDS[command.text], lexer.scan_argument(command)
    if _is_relation(children):
        _label_relation(children[0], [NotationItem(NotationItemKind.NAME, name, command.position)])
        lexer.add_items(children)
    else:
        lexer.add_item(NotationItemKind.COMMAND, name, command, group_brackets(children))


def _scan_stacked(lexer: NotationLexer, command: TexToken) -> None:
    label, base = _scan_label(lexer, command), lexer.scan_argument(command)
    lexer.add_items(base)
    if _is_relation(base):
        _label_relation(base[0], label)
    elif lexer.last_item.text in (*vocabulary.EXTREMES, "lim") or lexer.last_item.sign in ("sum", "prod"):
        lexer.add_script("^" if command.text == r"\overset" else "_", label, command)
    else:
        _add_shape(lexer, base, label, command)


def _scan_underbrace(lexer: NotationLexer, command: TexToken) -> None:
    base = lexer.scan_argument(command)
    label = _scan_label(lexer, command) if lexer.stream.accept_token("_") or lexer.stream.accept_token("^") else []
    lexer.add_items(_expand_repetition(base, label, command.position) or base)
    _add_shape(lexer, base, label, command)


def _expand_repetition(base: list[NotationItem], label: list[NotationItem], position: int) -> list[NotationItem]:
    """Convert p ⋯ p with a count in `label` to a power, and c + ⋯ + c to a multiple. Otherwise return []."""
    count = [item for item in label if item.kind is not NotationItemKind.TEXT]
    before, *after = split_items(base, ("dots",))
    if len(after) != 1 or not count or not count[0].starts_operand:
        return []
    is_sum = bool(after[0]) and after[0][0].sign == "+"
    term = after[0][has_sign(after[0][:1], "+", "*") :]
    if not term or not items_to_remark(before).startswith(items_to_remark(term)):
        return []
    body, times = (
        NotationItem(NotationItemKind.GROUP, "()", position, (group_brackets(items),)) for items in (term, count)
    )
    return (
        [times, body]
        if is_sum
        else [body, NotationItem(NotationItemKind.SCRIPT, "^", position, (group_brackets(count),))]
    )


def _scan_label(lexer: NotationLexer, command: TexToken) -> list[NotationItem]:
    """Scan a label. It is not part of the formula, so an invalid braced label is ignored."""
    if lexer.stream.peek_nonspace() != "{":
        return lexer.scan_argument(command)
    tokens = lexer.stream.take_argument(command)
    try:
        return lexer.scan_nested(tokens)
    except ReadingError:
        return []


def _add_shape(lexer: NotationLexer, base: list[NotationItem], label: list[NotationItem], command: TexToken) -> None:
    """Add `label` as a subscript of `base` if it is a shape such as n × k."""
    if len(base) == 1 and len(label) == 3 and has_sign(label, "*"):
        lexer.add_script("_", label, command)


def _scan_negation(lexer: NotationLexer, command: TexToken) -> None:
    sign = vocabulary.RELATION_SIGNS.get(lexer.stream.peek_nonspace(), "")
    if sign not in _NEGATED_RELATIONS:
        raise ReadingError(r"\not is allowed only before =, ∈ or an inequality.", command.position)
    lexer.stream.take_argument(command)
    lexer.add_relation(_NEGATED_RELATIONS[sign], command)


_COMMAND_HANDLERS: frozendict[str, Callable[[NotationLexer, TexToken], None]] = frozendict(
    {
        VARIABLE: NotationLexer.add_variable,
        r"\frac": NotationLexer.scan_binary_command,
        r"\binom": NotationLexer.scan_binary_command,
        r"\sqrt": NotationLexer.scan_root,
        r"\multicolumn": NotationLexer.scan_multicolumn,
        r"\overset": _scan_stacked,
        r"\underset": _scan_stacked,
        r"\underbrace": _scan_underbrace,
        r"\not": _scan_negation,
        **dict.fromkeys(ACCENT_COMMANDS, _scan_accent),
        **dict.fromkeys(FONT_COMMANDS, _scan_font),
        **dict.fromkeys(vocabulary.TEXT_COMMANDS, _scan_text),
    }
)
