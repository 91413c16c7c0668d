"""The grammar of a model formula, which is that of R's expressions. The text is parsed, and never run."""

import re
from collections.abc import Iterator
from decimal import Context, Decimal
from typing import NamedTuple

from workings.errors import LimitError, WorkingsError
from workings.inputs.cells import normalize_text
from workings.limits import MAX_MODEL_FORMULA_CHARACTERS, MAX_MODEL_FORMULA_DEPTH

_TOKEN = re.compile(
    r"""(?P<number>([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,3})?L?(?![\w.]))
      | (?P<name>([^\W\d]|\.)[\w.]*) | (?P<quoted>`[^`]+`) | (?P<text>"[^"]*"|'[^']*') | (?P<level>\[[^\]]*\])
      | (?P<sign>\*\*|[<>=!]=|%(in|/)?%|(?!&&|\|\||::|\|>)[-+*/^:~(),<>=&|!−×])
      | (?P<unsupported>%[^%\s]+%|&&|\|\||::|\|>|[$@]) | (?P<other>\S)""",
    re.VERBOSE,
)
_SPELLINGS = frozendict({"**": "^", "−": "-", "×": "*"})
ORDER_COMPARISONS = ("<", "<=", ">", ">=")
COMPARISONS = (*ORDER_COMPARISONS, "==", "!=")
# R's operator precedence. A higher number binds more tightly.
_PRECEDENCE = frozendict(
    {"~": 1, "=": 1, "|": 2, "&": 3, "+": 6, "-": 6, "*": 7, "/": 7, ":": 9, "^": 11}
    | dict.fromkeys(COMPARISONS, 5)
    | dict.fromkeys(("%in%", "%%", "%/%"), 8)
)
# The kind and the precedence of each unary operator.
_UNARY_OPERATORS = frozendict({"!": ("!", 4), "-": ("negative", 10), "+": ("group", 10)})
_UNSUPPORTED_OPERATOR_REMEDIES = frozendict(
    {
        "&&": "Write &, which applies to every row.",
        "||": "Write |, which applies to every row.",
        "$": "Write the column's name alone, and put backticks around a name that contains $.",
        "::": "Write the function's name without its package.",
    }
)


class FormulaNode(NamedTuple):
    """A node of a formula's syntax tree, which spans `start` to `stop` of its `source`.

    Its kind is an operator, "number", "name", "text", "call", "group", "negative" or "level". `word` is what a number,
    a name or a text says, or the function that is called. "+" has any number of operands, and in a - b the second is
    a "subtrahend" that holds b. `resolve_names` adds the kinds "constant" and "option".
    """

    kind: str
    word: str
    operands: tuple[FormulaNode, ...]
    source: str
    start: int
    stop: int
    depth: int = 0

    @property
    def source_text(self) -> str:
        return self.source[self.start : self.stop]

    def walk_nodes(self) -> Iterator[FormulaNode]:
        yield self
        for operand in self.operands:
            yield from operand.walk_nodes()

    def make_error(self, message: str) -> WorkingsError:
        """An error with `message` and carets under this node's source."""
        left = max(0, self.start - 60)
        line = re.sub(r"\s", " ", self.source[left : self.start + 60])
        return WorkingsError(
            f"{message}\n    {line}\n    {' ' * (self.start - left)}{'^' * min(60, len(self.source_text) or 1)}"
        )


def parse_expression(source: str, allow_commas: bool = False) -> FormulaNode:
    """One expression, or with `allow_commas` a "," node of the comma-separated expressions."""
    if len(source) > MAX_MODEL_FORMULA_CHARACTERS:
        raise LimitError(
            f"A formula can have at most {MAX_MODEL_FORMULA_CHARACTERS:,} characters. Use `.` for all other columns."
        )
    parser = _FormulaParser(source)
    root = FormulaNode(",", "", parser.parse_list(), source, 0, len(source)) if allow_commas else parser.parse_binary()
    if parser.lookahead.kind != "end":
        raise parser.make_token_error()
    return root


def normalize_source(node: FormulaNode) -> str:
    """The source of `node` without whitespace, with its numbers, strings and names each in one canonical spelling."""
    if node.kind == "name":
        return f"`{node.word}`"
    formats = {"name": "`{}`".format, "text": '"{}"'.format, "level": "[{}]".format, "number": _format_like_r}
    return "".join(
        formats[token.kind](token.word) if token.kind in formats else _SPELLINGS.get(token.word, token.word)
        for token in _tokenize_formula(node.source_text)
    )


def _format_like_r(numeral: str) -> str:
    """Fixed notation, unless scientific notation is shorter."""
    if numeral.endswith("L"):
        return numeral
    value = Decimal(numeral).normalize(Context(len(numeral)))
    mantissa, exponent = f"{value:e}".split("e")
    return min(f"{value:f}", f"{mantissa}e{int(exponent):+03}", key=len)


def _tokenize_formula(source: str) -> Iterator[FormulaNode]:
    for match in _TOKEN.finditer(source):
        kind, word = str(match.lastgroup), match[0]
        if kind in ("quoted", "text", "level"):
            kind, word = "name" if kind == "quoted" else kind, word[1:-1]
        yield FormulaNode(
            _SPELLINGS.get(word, word) if kind == "sign" else kind, normalize_text(word), (), source, *match.span()
        )
    yield FormulaNode("end", "", (), source, len(source), len(source))


class _FormulaParser:
    def __init__(self, source: str) -> None:
        self.tokens = _tokenize_formula(source)
        self.lookahead = next(self.tokens)
        self.depth = 0

    def consume_token(self) -> FormulaNode:
        token, self.lookahead = self.lookahead, next(self.tokens)
        return token

    def parse_binary(self, min_precedence: int = 0) -> FormulaNode:
        """The longest expression whose operators bind more tightly than `min_precedence`."""
        self.depth += 1
        _validate_depth(self.depth)
        left = self.parse_operand()
        while (precedence := _PRECEDENCE.get(self.lookahead.kind, 0)) > min_precedence:
            operator = self.consume_token()
            right = self.parse_binary(precedence - (operator.kind == "^"))
            if operator.kind == "-":
                right = _make_node("subtrahend", (right,), operator, right)
            kind = "+" if operator.kind == "-" else operator.kind
            left = _make_node(kind, (*left.operands, right) if kind == left.kind == "+" else (left, right), left, right)
        self.depth -= 1
        return left

    def parse_list(self) -> tuple[FormulaNode, ...]:
        nodes = [self.parse_binary()]
        while self.lookahead.kind == ",":
            self.consume_token()
            nodes.append(self.parse_binary())
        return tuple(nodes)

    def parse_operand(self) -> FormulaNode:
        if self.lookahead.kind not in ("number", "name", "text", "(", *_UNARY_OPERATORS):
            raise self.make_token_error(expects_operand=True)
        token = self.consume_token()
        if token.kind in _UNARY_OPERATORS:
            kind, precedence = _UNARY_OPERATORS[token.kind]
            body = self.parse_binary(precedence)
            return _make_node(kind, (body,), token, body)
        if token.kind == "(":
            token = _make_node("group", (self.parse_binary(),), token, self.consume_closing_parenthesis(token))
        elif token.kind == "name" and self.lookahead.kind == "(":
            token = self.parse_call(token)
        # R appends a level to a call without brackets, as in factor(year)2001.
        has_suffix = (
            token.kind == "call" and self.lookahead.kind in ("name", "number") and self.lookahead.start == token.stop
        )
        return (
            _make_node("level", (token,), token, self.consume_token())
            if has_suffix or self.lookahead.kind == "level"
            else token
        )

    def parse_call(self, function: FormulaNode) -> FormulaNode:
        opening = self.consume_token()
        arguments = self.parse_list()
        word = re.sub(r"^(np|numpy|math)\.", "", function.word)
        call = _make_node("call", arguments, function, self.consume_closing_parenthesis(opening))._replace(word=word)
        is_quotation = word == "Q" and [argument.kind for argument in arguments] == ["text"]
        return call._replace(kind="name", word=arguments[0].word, operands=()) if is_quotation else call

    def consume_closing_parenthesis(self, opening: FormulaNode) -> FormulaNode:
        if self.lookahead.kind == "end":
            raise opening.make_error("This bracket is never closed. Add its `)`.")
        if self.lookahead.kind != ")":
            raise self.make_token_error()
        return self.consume_token()

    def make_token_error(self, expects_operand: bool = False) -> WorkingsError:
        token = self.lookahead
        if token.kind == "other" and token.word in "`'\"":
            return token.make_error("This quotation mark is never closed.")
        if token.kind == "unsupported":
            remedy = _UNSUPPORTED_OPERATOR_REMEDIES.get(token.word, "Compute the value as a column of the data.")
            return token.make_error(f"The operator {token.word} is not supported in a formula. {remedy}")
        if token.kind == "other":
            return token.make_error(
                "This cannot be read. Write a product as 2*x, and quote an unusual name: `price ($)`."
            )
        if expects_operand:
            return token.make_error("A name or a number is missing here.")
        if token.kind == ")":
            return token.make_error("This bracket closes nothing. Remove it.")
        return token.make_error(
            "An operator is missing here. Join terms with +, and quote a name with spaces: `test score`."
        )


def _make_node(kind: str, operands: tuple[FormulaNode, ...], first: FormulaNode, last: FormulaNode) -> FormulaNode:
    depth = 1 + max(operand.depth for operand in operands)
    _validate_depth(depth)
    return FormulaNode(kind, "", operands, first.source, first.start, last.stop, depth)


def _validate_depth(depth: int) -> None:
    if depth > MAX_MODEL_FORMULA_DEPTH:
        raise LimitError(
            f"A formula can nest at most {MAX_MODEL_FORMULA_DEPTH} levels deep. Compute part of it as a column first."
        )
