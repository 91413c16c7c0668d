"""Print formulas as plain Unicode text, for a terminal."""

import re
import unicodedata

from workings.notation.precedence import EXTREMES
from workings.notation.printer import ENCLOSING, Printer
from workings.notation.style import DEFAULT_STYLE, Style
from workings.syntax import (
    Add,
    Apply,
    Brackets,
    Cases,
    Derivative,
    Div,
    EllipsisNode,
    EvaluationBar,
    Indicator,
    Infinity,
    Integral,
    Limit,
    Matrix,
    Mul,
    Name,
    Neg,
    Node,
    Number,
    Prime,
    Product,
    Sum,
    TableNode,
    TextNode,
    Transpose,
)  # fmt: skip
from workings.syntax.families import get_family_names
from workings.syntax.names import COMBINING_ACCENTS, GREEK_LETTERS, SUBSCRIPT_CHARACTERS

_SIGNS = frozendict(
    {"and": " and ", "or": " or ", "not": "not ", "implies": "  ⟹  ", "iff": "  ⟺  ", "∩": " ∩ ", "∪": " ∪ "}
)
_OPERATORS = frozendict({"Phi": "Φ"})
_RELATIONS = frozendict({"≝": "=", "~approx": "∻", "=?": "≟"})
_SETS = frozendict({"Reals": "ℝ", "Naturals": "ℕ", "Integers": "ℤ", "Rationals": "ℚ", "Empty": "∅"})


def text(node: Node, style: Style = DEFAULT_STYLE) -> str:
    return TextPrinter(style).print_node(node)


def measure_width(line: str) -> int:
    """Return the number of terminal columns of `line`. Combining characters take none."""
    return sum(not unicodedata.combining(character) for character in line)


class TextPrinter(Printer):
    times = "·"
    bar = " | "
    gap = ",   "
    colon = ":"

    def format_construct(self, node: Node) -> str:
        match node:
            case Name():
                return _name_to_text(node)
            case Infinity():
                return "∞"
            case EllipsisNode(vertical):
                return "⋮" if vertical else "…"
            case TextNode(words):
                return words
            case Apply(function, arguments):
                return self.format_function(function, arguments)
            case Sum(_, index, lower, upper) | Product(_, index, lower, upper):
                over_sample = lower == Number(1) and upper == Name("n")
                limits = "" if over_sample else self.format_limits(index, lower, upper)
                return f"{'Σ' if isinstance(node, Sum) else 'Π'}{limits} {self.format_body(node)}"
            case Integral(body, variable, lower, upper):
                limits = self.format_limits(None, lower, upper)
                return f"∫{limits} {self.format_operand(body)} d{self.print_node(variable)}"
            case EvaluationBar(body, variable, lower, upper):
                return f"[{self.print_node(body)}]{self.format_limits(variable, lower, upper)}"
            case Derivative(body, ()):
                return "∇" + self.format_operand(body)
            case Derivative(body, variables, partial):
                d = "∂" if partial else "d"
                above = d + {1: "", 2: "²"}.get(len(variables), f"^{len(variables)}")
                repeated = len(variables) == 2 and variables[0] == variables[1]
                below = (
                    f"{d}{self.format_base(variables[0])}²"
                    if repeated
                    else "".join(d + self.print_node(variable) for variable in variables)
                )
                if isinstance(body, Name):
                    return f"{above}{self.print_node(body)}/{below}"
                return f"{above}/{below} {self.format_operand(body)}"
            case Limit(body, variable, target):
                return f"lim[{self.print_node(variable)} → {self.print_node(target)}] {self.format_operand(body)}"
            case Indicator(event):
                return f"1{{{self.print_node(event)}}}"
            case Transpose(body) | Prime(body):
                return (self.print_node(body) if isinstance(body, Prime) else self.format_base(body)) + "′"
            case Matrix(rows):
                return "[" + "; ".join(self.format_arguments(row) for row in rows) + "]"
            case Cases(branches):
                cases = (
                    f"{self.print_node(body)} {f'if {self.print_node(condition)}' if condition else 'otherwise'}"
                    for body, condition in branches
                )
                return "{" + "; ".join(cases) + "}"
            case TableNode():
                return self.format_table(node)
        raise TypeError(f"no text for {node!r}")

    def enclose_text(self, text: str, shape: str) -> str:
        return shape[0] + text + shape[1]

    def is_fraction(self, node: Node) -> bool:
        return isinstance(node, Div) or (isinstance(node, Number) and "/" in self.format_number(node))

    def format_fraction(self, numerator: Node, denominator: Node) -> str:
        open_ended = any(isinstance(node, Sum | Product | Integral) for node in (numerator, *numerator.iter_children()))
        above = (
            self.format_bracketed(numerator)
            if isinstance(numerator, Add) or open_ended or self.is_fraction(numerator)
            else self.print_node(numerator)
        )
        compound = isinstance(denominator, Add | Neg | Mul | Sum | Product | Integral) or self.is_fraction(denominator)
        return f"{above}/{self.format_bracketed(denominator) if compound else self.print_node(denominator)}"

    def format_product(self, factors: tuple[Node, ...], after_sign: bool = False) -> str:
        guarded = tuple(Brackets((factor,)) if self.is_fraction(factor) else factor for factor in factors)
        return super().format_product(guarded, after_sign)

    def get_factor_separator(self, left: Node, right: Node) -> str:
        after = self.print_node(right)
        if isinstance(left, Number) and after[0].isdigit():
            return self.times  # The vector of ones has no bold form in plain text.
        if after[0] in "([" or (isinstance(left, Number) and not re.match("[A-Za-z]{2}|Σ|Π", after)):
            return ""
        return "" if isinstance(left, Transpose | Prime) else " "

    def format_power(self, base: str, exponent: Node) -> str:
        power = self.print_node(exponent)
        return f"{base}^{power}" if re.fullmatch(r"-?\d+|[^\W\d]", power) else f"{base}^({power})"

    def format_subscript(self, base: str, subscript: str) -> str:
        return _append_subscript(base, subscript)

    def format_condition_word(self, word: str) -> str:
        return f"  {word} "

    def format_connective(self, name: str) -> str:
        return _SIGNS.get(name, name)

    def format_scientific(self, mantissa: str, exponent: int) -> str:
        return f"{mantissa}e{exponent}"

    def format_operator(self, name: str) -> str:
        return _OPERATORS.get(name) or get_family_names(name).text_symbol or name

    def format_relation(self, sign: str) -> str:
        return _RELATIONS.get(sign, sign)

    def format_limits(self, variable: Node | None, lower: Node | None, upper: Node | None) -> str:
        inside = self.format_lower_limit(variable, lower) + (f"..{self.print_node(upper)}" if upper else "")
        return f"[{inside}]" if inside else ""

    def format_function(self, function: str, arguments: tuple[Node, ...]) -> str:
        inside = self.format_arguments(arguments)
        match function, arguments:
            case "exp", (exponent,):
                return "e" if exponent == Number(1) else self.format_power("e", exponent)
            case "sqrt", (radicand,):
                return "√" + self.format_base(radicand)
            case "factorial", (count,):
                return self.format_base(count) + "!"
            case "pm", (body,):
                return "±" + self.format_operand(body)
            case "entry", (matrix, TextNode(index)):
                return _append_subscript(self.format_base(matrix), index)
            case _, (body, *variables) if function in EXTREMES:
                under = f"[{self.format_arguments(variables)}]" if variables else ""
                return f"{EXTREMES[function]}{under} {self.format_operand(body)}"
        if function in ENCLOSING:
            return self.enclose_text(inside, ENCLOSING[function])
        return f"{ {'binomial': 'C', 'Gamma': 'Γ'}.get(function) or self.format_operator(function) }({inside})"

    def format_table(self, table: TableNode) -> str:
        cells = [["" if cell is None else self.print_node(cell) for cell in row] for row in table.rows]
        widths = [max(map(measure_width, column)) for column in zip(*cells, strict=True)]
        gaps = [" │ " if index in table.column_rules else "  " for index in range(1, len(widths))]
        rule = "".join("─" * column_width + gap for column_width, gap in zip(widths, [*gaps, ""], strict=True))
        lines = []
        for index, row in enumerate(cells):
            if index in table.row_rules:
                lines.append(rule.replace(" ", "─").replace("│", "┼"))
            padded = (
                " " * (column_width - measure_width(cell)) + cell
                for cell, column_width in zip(row, widths, strict=True)
            )
            lines.append("".join(cell + gap for cell, gap in zip(padded, [*gaps, ""], strict=True)).rstrip())
        return "\n".join(lines)


def _name_to_text(name: Name) -> str:
    subscripts = [GREEK_LETTERS.get(subscript, subscript) for subscript in name.subscripts]
    letter = GREEK_LETTERS.get(name.letter) or _SETS.get(name.letter, name.letter)
    accented = (
        letter + COMBINING_ACCENTS.get(name.accent, "")
        if len(letter) == 1 or not name.accent
        else f"{name.accent}({letter})"
    )
    mark = name.mark if name.mark in ("", "*") else f"^{name.mark}"
    return (
        _append_subscript(
            accented, ("," if any(len(subscript) > 1 for subscript in subscripts) else "").join(subscripts)
        )
        + mark
    )


def _append_subscript(base: str, subscript: str) -> str:
    if all(character in SUBSCRIPT_CHARACTERS for character in subscript):
        return base + "".join(SUBSCRIPT_CHARACTERS[character] for character in subscript)
    return f"{base}_{subscript}" if re.fullmatch(r"[^-+/ ]+", subscript) else f"{base}_({subscript})"
