"""Print formulas as LaTeX that requires amsmath and amssymb."""

import re
import unicodedata

from workings.notation.escaping import escape_text
from workings.notation.precedence import EXTREMES
from workings.notation.printer import ENCLOSING, Printer
from workings.notation.style import DEFAULT_STYLE, Style
from workings.syntax import (
    Apply,
    Brackets,
    Cases,
    Derivative,
    EllipsisNode,
    EvaluationBar,
    Indicator,
    Infinity,
    Integral,
    Limit,
    Matrix,
    Name,
    Node,
    Number,
    Power,
    Prime,
    Product,
    Sum,
    TableNode,
    TextNode,
    Transpose,
    sympy_to_ast,
)  # fmt: skip
from workings.syntax.families import get_family_names
from workings.syntax.names import COMBINING_ACCENTS, GREEK_LETTERS, NUMBER_SET_NAMES, SUBSCRIPT_CHARACTERS
from workings.syntax.statements import LATEX_BY_RELATION

_TALL = re.compile(r"\\(frac|sum|prod|int|binom|begin)(?![a-z])")
_WORD_PREFIXES = (r"\mathrm", r"\widehat{\mathrm", r"\overline{\mathrm")
_DELIMITERS = frozendict({
    "{": r"\{", "}": r"\}", "‖": r"\|", "⌊": r"\lfloor ", "⌋": r"\rfloor ", "⌈": r"\lceil ", "⌉": r"\rceil ",
    "⟨": r"\langle ", "⟩": r"\rangle ",
})  # fmt: skip
_SIGNS = frozendict({
    "and": r",\ ", "or": r" \text{ or } ", "not": r"\text{not } ", "implies": r" \implies ", "iff": r" \iff ",
    "∩": r" \cap ", "∪": r" \cup ", "±": r"\pm",
})  # fmt: skip
_OPERATORS = frozendict({
    "P": "P", "Phi": r"\Phi", "log": r"\log", "exp": r"\exp",
    "max": r"\max", "min": r"\min", "det": r"\det", "sin": r"\sin", "cos": r"\cos", "tan": r"\tan",
    "asin": r"\arcsin", "acos": r"\arccos", "atan": r"\arctan",
})  # fmt: skip
_COMMANDS = frozendict(
    {
        **{name: "\\" + name for name in GREEK_LETTERS},
        **{name: rf"\mathbb{{{letter}}}" for letter, name in NUMBER_SET_NAMES.items()},
        "Empty": r"\emptyset",
    }
)
# The characters of a compound label such as "α/2" or "β̂₁".
_LABEL_CHARACTERS = frozendict(
    {
        **{letter: rf"\{name} " for name, letter in GREEK_LETTERS.items()},
        **{lowered: f"{{}}_{plain}" for plain, lowered in SUBSCRIPT_CHARACTERS.items()},
        "∞": r"\infty ",
        "…": r"\dots ",
    }
)
_ACCENTS = frozendict({mark: accent for accent, mark in COMBINING_ACCENTS.items()})
_ACCENTED = re.compile(f"(.)([{''.join(_ACCENTS)}])")
_LABEL = re.compile(rf"(?:[-+*/|()0-9.{''.join(_LABEL_CHARACTERS)}{''.join(_ACCENTS)}]|[A-Za-z](?![A-Za-z]{{2}}))+")


def format_latex(node: Node, style: Style = DEFAULT_STYLE) -> str:
    return LatexPrinter(style).print_node(node)


class LatexPrinter(Printer):
    times = r" \cdot "
    bar = r" \mid "
    gap = r", \qquad "
    colon = r"\colon"

    def format_construct(self, node: Node) -> str:
        match node:
            case Name():
                return name_to_latex(node)
            case Infinity():
                return r"\infty"
            case EllipsisNode(vertical):
                return r"\vdots" if vertical else r"\cdots"
            case TextNode(text):
                return rf"\text{{{escape_text(text)}}}"
            case Apply(function, arguments):
                return self.format_function(function, arguments)
            case Sum(_, index, lower, upper) | Product(_, index, lower, upper):
                start = self.format_lower_limit(index, lower)
                sign = r"\sum" if isinstance(node, Sum) else r"\prod"
                return (
                    f"{sign}{f'_{{{start}}}' if start else ''}{self.format_script('^', upper)} {self.format_body(node)}"
                )
            case Integral(body, variable, lower, upper):
                limits = self.format_script("_", lower) + self.format_script("^", upper)
                return rf"\int{limits} {self.format_operand(body)}\,d{name_to_latex(variable)}"
            case EvaluationBar(body, variable, lower, upper):
                start = self.format_lower_limit(variable, lower)
                opening, closing = ("[", "]") if upper else (".", "|")
                return (
                    rf"\left{opening}{self.print_node(body)}\right{closing}_{{{start}}}{self.format_script('^', upper)}"
                )
            case Derivative():
                return self.format_derivative(node)
            case Limit(body, variable, target):
                return rf"\lim_{{{name_to_latex(variable)} \to {self.print_node(target)}}} {self.format_operand(body)}"
            case Indicator(event):
                return r"\mathbf{1}" + self.enclose_text(self.print_node(event), "{}")
            case Transpose(body):
                return self.format_base(body) + ("'" if self.style.transpose == "'" else r"^{\top}")
            case Prime(body):
                return (self.print_node(body) if isinstance(body, Prime) else self.format_base(body)) + "'"
            case Matrix(rows):
                return self.format_environment("bmatrix", [[self.print_node(cell) for cell in row] for row in rows])
            case Cases(branches):
                lines = [
                    [self.print_node(body) + ",", self.print_node(condition or TextNode("otherwise"))]
                    for body, condition in branches
                ]
                return self.format_environment("cases", lines)
            case TableNode():
                return self.format_table(node)
        raise TypeError(f"no LaTeX for {node!r}")

    def enclose_text(self, text: str, shape: str) -> str:
        opening, closing = (_DELIMITERS.get(sign, sign) for sign in shape)
        return rf"\left{opening}{text}\right{closing}" if _TALL.search(text) else opening + text + closing

    def format_fraction(self, numerator: Node, denominator: Node) -> str:
        return rf"\frac{{{self.print_node(numerator)}}}{{{self.print_node(denominator)}}}"

    def format_power(self, base: str, exponent: Node) -> str:
        power = self.print_node(exponent)
        # Without brackets, these exponents would parse as a transpose or a label.
        is_ambiguous = re.fullmatch(r"-?T|\((\w+|\\[a-z]+)\)|\\(mathrm|text)\{[^{}]*\}|([A-Z] ){2,}[A-Z]", power)
        return f"{base}^{{[{power}]}}" if is_ambiguous else f"{base}^{{{power}}}"

    def format_subscript(self, base: str, subscript: str) -> str:
        return f"{base}_{{{subscript}}}"

    def format_condition_word(self, word: str) -> str:
        return rf" \quad \text{{{word} }} "

    def get_factor_separator(self, left: Node, right: Node) -> str:
        is_word = self.print_node(right).startswith(_WORD_PREFIXES) or (
            self.print_node(left).startswith(_WORD_PREFIXES) and isinstance(left, Name)
        )
        return "" if isinstance(right, Brackets) else r"\," if is_word else " "

    def format_connective(self, name: str) -> str:
        return _SIGNS[name]

    def format_scientific(self, mantissa: str, exponent: int) -> str:
        return rf"{mantissa} \times 10^{{{exponent}}}"

    def format_operator(self, name: str) -> str:
        if name == "E":
            return "E" if self.style.expectation == "E()" else r"\mathbb{E}"
        return _OPERATORS.get(name) or get_family_names(name).latex_symbol or rf"\operatorname{{{escape_text(name)}}}"

    def format_relation(self, sign: str) -> str:
        return LATEX_BY_RELATION[sign]

    def format_script(self, sign: str, node: Node | None) -> str:
        return "" if node is None else f"{sign}{{{self.print_node(node)}}}"

    def format_function(self, function: str, arguments: tuple[Node, ...]) -> str:
        inside = self.format_arguments(arguments)
        match function, arguments:
            case "exp", (Number(1),):
                return "e"
            case "exp", (exponent,) if not re.search(r"\\(sum|prod|int|left)", inside):
                return self.format_power("e", exponent)
            case "sqrt", _:
                return rf"\sqrt{{{inside}}}"
            case "factorial", (count,):
                return self.format_base(count) + "!"
            case "binomial", (numerator, denominator):
                return rf"\binom{{{self.print_node(numerator)}}}{{{self.print_node(denominator)}}}"
            case "mean", _:
                return rf"\overline{{{inside}}}"
            case "hat" | "tilde", _:
                return rf"\wide{function}{{{inside}}}"
            case "pm", (body,):
                return r"\pm " + self.format_operand(body)
            case "entry", (matrix, TextNode(index)):
                printed_matrix = self.print_node(matrix) if isinstance(matrix, Power) else self.format_base(matrix)
                return self.format_subscript(printed_matrix, label_to_latex(index))
            case _, (body, *variables) if function in EXTREMES:
                name = {"argmax": r"\arg\max", "argmin": r"\arg\min"}.get(function) or self.format_operator(
                    EXTREMES[function]
                )
                operator = self.format_subscript(name, self.format_arguments(variables)) if variables else name
                return f"{operator} {self.format_operand(body)}"
            case "Gamma", _:
                return r"\Gamma" + self.enclose_text(inside, "()")
        if function in ENCLOSING:
            return self.enclose_text(inside, ENCLOSING[function])
        return self.format_operator(function) + self.enclose_text(inside, "()")

    def format_derivative(self, node: Derivative) -> str:
        d = r"\partial " if node.partial else "d"
        order = len(node.variables)
        if not order:
            return rf"\nabla {self.format_operand(node.body)}"
        printed_numerator = self.format_power(d.strip(), sympy_to_ast(order)) + " " if order > 1 else d
        if order > 1 and len(set(node.variables)) == 1:
            printed_denominator = d + self.print_node(node.variables[0] ** order)
        else:
            printed_denominator = r"\,".join(d + self.print_node(variable) for variable in node.variables)
        if isinstance(node.body, Name):
            return rf"\frac{{{printed_numerator}{self.print_node(node.body)}}}{{{printed_denominator}}}"
        return rf"\frac{{{printed_numerator.strip()}}}{{{printed_denominator}}} {self.format_operand(node.body)}"

    def format_environment(self, name: str, rows: list[list[str]]) -> str:
        row_end = r" \\[2pt] " if any(_TALL.search(cell) for row in rows for cell in row) else r" \\ "
        return rf"\begin{{{name}}} {row_end.join(' & '.join(row) for row in rows)} \end{{{name}}}"

    def format_table(self, table: TableNode) -> str:
        width = max(map(len, table.rows))
        columns = "".join("c" + "|" * (index in table.column_rules and index < width) for index in range(1, width + 1))
        lines = [
            r"\hline " * (index in table.row_rules) + "{}" * (row[0] is not None and self.print_node(row[0])[0] == "[")
            + " & ".join("" if cell is None else self.print_node(cell) for cell in row)
            for index, row in enumerate(table.rows)
        ]  # fmt: skip
        return f"\\begin{{array}}{{{columns}}}\n" + " \\\\\n".join(lines) + "\n\\end{array}"


def name_to_latex(name: Name) -> str:
    is_word = len(name.letter) > 1 and name.letter not in GREEK_LETTERS
    text = _word_to_latex(name.letter) if is_word else label_to_latex(name.letter)
    if name.bold:
        text = rf"\boldsymbol{{{text}}}" if name.letter in GREEK_LETTERS else rf"\mathbf{{{text}}}"
    if name.accent:
        wide = {"hat": "widehat", "bar": "overline", "tilde": "widetilde"} if is_word else {}
        text = rf"\{wide.get(name.accent, name.accent)}{{{text}}}"
    if name.subscripts:
        separator = "," if len(name.subscripts) > 2 or any(len(subscript) > 1 for subscript in name.subscripts) else ""
        text += f"_{{{separator.join(map(label_to_latex, name.subscripts))}}}"
    return text + (f"^{{{label_to_latex(name.mark)}}}" if name.mark else "")


def label_to_latex(text: str) -> str:
    """Convert `text`, which is a letter, an index or a compound subscript such as "α/2", to LaTeX."""
    if len(text) == 1 and "SCRIPT CAPITAL" in unicodedata.name(text, ""):
        return rf"\mathcal{{{unicodedata.normalize('NFKC', text)}}}"
    if text in _COMMANDS or (text.isalpha() and len(text) > 2) or not _LABEL.fullmatch(text):
        return _word_to_latex(text)
    accented = _ACCENTED.sub(lambda match: rf"\{_ACCENTS[match[2]]}{{{match[1]}}}", text)
    return "".join(_LABEL_CHARACTERS.get(character, character) for character in accented)


def _word_to_latex(word: str) -> str:
    if word in _COMMANDS:
        return _COMMANDS[word]
    return rf"\mathrm{{{word}}}" if word.isascii() and word.isalnum() else rf"\text{{{escape_text(word)}}}"
