"""The base printer, which inserts brackets and signs. Subclasses supply the LaTeX or plain-text spelling."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from decimal import Decimal

from workings.exact.decimals import round_decimal, round_to_places
from workings.exact.rationals import count_decimal_places
from workings.notation import precedence
from workings.notation.style import DEFAULT_STYLE, Style
from workings.syntax import (
    Add,
    Apply,
    Brackets,
    Call,
    Chain,
    DistributionNode,
    Div,
    ErrorNode,
    Hypothesis,
    Link,
    LogicalOperation,
    Matrix,
    Moment,
    Mul,
    Name,
    Neg,
    Node,
    Number,
    Power,
    Probability,
    Product,
    QualifiedStatement,
    Quantile,
    RoundedNumber,
    StatementList,
    Sum,
    TextNode,
    get_factors,
)
from workings.syntax.families import get_family_names
from workings.syntax.from_sympy import MAX_READABLE_DECIMAL_PLACES, sympy_to_ast

ENCLOSING = frozendict({"abs": "||", "norm": "‖‖", "floor": "⌊⌋", "ceiling": "⌈⌉", "inner": "⟨⟩"})


class Printer(ABC):
    times: str
    bar: str
    gap: str
    colon: str

    def __init__(self, style: Style = DEFAULT_STYLE) -> None:
        self.style = style
        # A child is printed both for inspection and for output. Uncached, the work would double at each level.
        self._cache: dict[int, tuple[Node, str]] = {}

    @abstractmethod
    def format_construct(self, node: Node) -> str:
        """Format a `node` of a type that has no layout in this class."""

    @abstractmethod
    def enclose_text(self, text: str, shape: str) -> str: ...

    @abstractmethod
    def format_fraction(self, numerator: Node, denominator: Node) -> str: ...

    @abstractmethod
    def format_power(self, base: str, exponent: Node) -> str: ...

    @abstractmethod
    def get_factor_separator(self, left: Node, right: Node) -> str:
        """Return the separator of the factors `left` and `right` when they need no multiplication sign."""

    @abstractmethod
    def format_subscript(self, base: str, subscript: str) -> str: ...

    @abstractmethod
    def format_condition_word(self, word: str) -> str:
        """Format the `word` between a statement and its condition."""

    @abstractmethod
    def format_scientific(self, mantissa: str, exponent: int) -> str: ...

    @abstractmethod
    def format_connective(self, name: str) -> str:
        """Format the connective or set operator `name`."""

    @abstractmethod
    def format_operator(self, name: str) -> str: ...

    @abstractmethod
    def format_relation(self, sign: str) -> str: ...

    def print_node(self, node: Node) -> str:
        if id(node) not in self._cache:
            self._cache[id(node)] = node, self._format_node(node)
        return self._cache[id(node)][1]

    def _format_node(self, node: Node) -> str:
        match node:
            case Number():
                return self.format_number(node)
            case RoundedNumber(value, digits):
                return self.format_decimal(
                    _expand_integer_digits(node, round_decimal(value, digits or self.style.digits))
                )
            case Add():
                return " ".join(self.format_signed_terms(node))
            case Neg(body):
                return "-" + self.format_operand(body)
            case Mul(factors):
                return self.format_product(factors)
            case Div(top, bottom):
                return self.format_fraction(top, bottom)
            case Power(base, exponent):
                return self.format_power(self.format_base(base), exponent)
            case Brackets(items, shape, given):
                return self.enclose_text(self.format_arguments(items, given), shape)
            case Call(function, arguments, given):
                return self.print_node(function) + self.enclose_text(self.format_arguments(arguments, given), "()")
            case Moment(operator, arguments, given):
                inside = self.format_arguments(arguments, given)
                is_square = operator == "E" and (self.style.expectation == "E[]" or "(" in inside)
                return self.format_operator(operator) + self.enclose_text(inside, "[]" if is_square else "()")
            case Probability(event, given):
                return self.format_operator("P") + self.enclose_text(self.format_arguments([event], given), "()")
            case DistributionNode(family, parameters) if get_family_names(family).has_degrees_of_freedom:
                return self.format_subscript(
                    self.format_operator(family), self.format_arguments(parameters).replace(", ", ",")
                )
            case DistributionNode(family, parameters):
                return self.format_operator(family) + self.enclose_text(self.format_arguments(parameters), "()")
            case Quantile(DistributionNode("N", ()), level):
                return self.format_normal_quantile(level)
            case Quantile(DistributionNode(family, parameters), level):
                name = self.format_subscript(self.format_operator(family), self.print_node(level))
                return name + self.enclose_text(self.format_arguments(parameters), "()")
            case LogicalOperation():
                return self.format_logic(node)
            case StatementList(items):
                return (self.gap if any(map(precedence.is_statement, items)) else ", ").join(
                    map(self.print_node, items)
                )
            case Hypothesis(label, statement):
                return f"{self.print_node(label)}{self.colon} {self.print_node(statement)}"
            case QualifiedStatement(statement, conditions):
                is_limit = any(
                    isinstance(child, Link) and child.relation == "→" for child in conditions[0].iter_children()
                )
                return (
                    self.print_node(statement)
                    + self.format_condition_word("as" if is_limit else "for")
                    + self.format_arguments(conditions)
                )
            case ErrorNode():
                return self.print_node(TextNode("?"))
            case Chain():
                links = (f"{self.format_relation(link.relation)} {right}" for link, right in self.format_links(node))
                return " ".join([self.format_subject(node), *links])
        return self.format_construct(node)

    def format_subject(self, chain: Chain) -> str:
        """Format the first side of `chain`. Before ~, a conditional variable has no brackets: Y | X ~ N(0, 1)."""
        match chain:
            case Chain(Brackets(items, "()", given), (Link("~" | "~iid" | "~approx"), *_)) if given:
                return self.format_arguments(items, given)
        return self.print_node(chain.first)

    def format_links(self, chain: Chain) -> list[tuple[Link, str]]:
        """Return each link of `chain` with its printed right side, omitting equalities whose sides print alike."""
        sides = [self.print_node(side) for side in chain.sides]
        links = list(zip(chain.links, sides[1:], strict=True))
        distinct_links = [(link, right) for (link, right), left in zip(links, sides, strict=False)
                if right != left or link.relation not in ("=", "≈")]  # fmt: skip
        return distinct_links or links[:1]

    def format_number(self, number: Number) -> str:
        value, places = number.value, self.get_decimal_places(number)
        if places or value.q == 1:
            return self.format_decimal(round_to_places(value, places or 0), exact=True)
        return "-" * (value.p < 0) + self.format_fraction(sympy_to_ast(abs(value.p)), sympy_to_ast(value.q))

    def get_decimal_places(self, number: Number) -> int | None:
        if self.style.numbers == "fractions":
            return None
        if self.style.numbers == "decimals":
            return number.places or count_decimal_places(number.value, MAX_READABLE_DECIMAL_PLACES)
        return number.places

    def format_decimal(self, value: Decimal, exact: bool = False) -> str:
        if exact or (value.adjusted() >= -4 and value.as_tuple().exponent <= 0):  # type: ignore[operator]
            return f"{value:f}"
        mantissa, exponent = f"{value:e}".split("e")
        return self.format_scientific(mantissa, int(exponent))

    def format_signed_terms(self, node: Add) -> list[str]:
        """Format the terms of `node`, each after the first with its sign. A long sum may break between them."""
        first, *rest = node.terms
        return [
            self.format_bracketed(first) if isinstance(first, Add) else self.print_node(first),
            *map(self.format_signed_term, rest),
        ]

    def format_signed_term(self, term: Node) -> str:
        match term:
            case Neg(body):
                return f"- {self.format_operand(body)}"
            case Apply("pm", (body,)):
                return f"{self.format_connective('±')} {self.format_operand(body)}"
        return f"+ {self.format_operand(term)}"

    def format_body(self, operator: Sum | Product) -> str:
        """Format the body of `operator`. A Σ or Π among the later factors of a Π forces brackets."""
        later_factors = get_factors(operator.body)[1:]
        needs_brackets = isinstance(operator, Product) and any(
            isinstance(factor, Sum | Product) for factor in later_factors
        )
        return self.format_bracketed(operator.body) if needs_brackets else self.format_operand(operator.body)

    def format_lower_limit(self, index: Node | None, lower: Node | None) -> str:
        """Format the subscript of a Σ: i=1, or a condition such as i ≠ j."""
        limits = (lower,) if isinstance(lower, Chain | LogicalOperation) else (index, lower)
        return "=".join(self.print_node(limit) for limit in limits if limit)

    def format_normal_quantile(self, level: Node) -> str:
        if isinstance(level, Number) and self.get_decimal_places(level):
            return self.format_subscript("z", self.print_node(level))
        return self.format_power(self.format_operator("Phi"), sympy_to_ast(-1)) + self.enclose_text(
            self.print_node(level), "()"
        )

    def format_operand(self, node: Node) -> str:
        """Format `node` as the operand of a sign or a Σ."""
        if isinstance(node, Mul):
            return self.format_product(node.factors, after_sign=True)
        return self.format_bracketed(node) if precedence.has_top_level_sign(node) else self.print_node(node)

    def format_product(self, factors: tuple[Node, ...], after_sign: bool = False) -> str:
        text = ""
        for index, factor in enumerate(factors):
            is_leading = index == 0 and not after_sign and not isinstance(factor, Add | Chain | LogicalOperation)
            is_open_ended = index < len(factors) - 1 and precedence.is_open_ended(factor)
            printed_factor = (
                self.format_bracketed(factor)
                if is_open_ended or (precedence.has_top_level_sign(factor) and not is_leading)
                else self.print_node(factor)
            )
            if index == 0:
                text = printed_factor
            elif precedence.needs_multiplication_sign(factors[index - 1], factor, printed_factor):
                text += self.times + printed_factor
            elif precedence.has_top_level_sign(factor) or is_open_ended:
                text += printed_factor
            elif isinstance(factor, Number | RoundedNumber) and precedence.is_numeric(factors[index - 1]):
                text += self.enclose_text(printed_factor, "()")
            elif precedence.starts_with_number(factor) or (
                isinstance(factor, Div) and precedence.is_numeric(factors[index - 1])
            ):
                text += self.times + printed_factor
            else:
                text += self.get_factor_separator(factors[index - 1], factor) + printed_factor
        return text

    def format_base(self, node: Node) -> str:
        """Format `node` as the base of an exponent, a transpose or a factorial."""
        text = self.print_node(node)
        match node:
            case Name(mark="") | Brackets() | Call() | Matrix() | Apply("abs" | "norm" | "Phi" | "Gamma"):
                return text
            case Number() | RoundedNumber() if text.isdigit():
                return text
        return self.enclose_text(text, "[]" if text.endswith(")") else "()")

    def format_bracketed(self, node: Node) -> str:
        text = self.print_node(node)
        return self.enclose_text(text, "[]" if "(" in text and isinstance(node, Add) else "()")

    def format_arguments(self, items: Iterable[Node], given: Iterable[Node] = ()) -> str:
        conditions = ", ".join(map(self.print_node, given))
        return ", ".join(map(self.print_node, items)) + (self.bar + conditions if conditions else "")

    def format_logic(self, logic: LogicalOperation) -> str:
        """Format `logic` with words between statements, and with ∩ and ∪ between named events."""
        connective, operands = logic.connective, logic.operands
        if connective == "not":
            if precedence.is_statement(logic):
                return self.format_connective("not") + self.format_bracketed(operands[0])
            return self.format_power(self.format_base(operands[0]), Name("c"))
        sign = connective if precedence.is_statement(logic) else {"and": "∩", "or": "∪"}.get(connective, connective)
        return self.format_connective(sign).join(
            self.format_bracketed(operand)
            if isinstance(operand, LogicalOperation) and operand.connective != "not"
            else self.print_node(operand)
            for operand in operands
        )


def _expand_integer_digits(node: RoundedNumber, value: Decimal) -> Decimal:
    """Return `value` with all the integer digits of `node` if it is below 10⁹: 123457, not 1.235 × 10⁵."""
    return round_to_places(node.value, 0) if len(value.as_tuple().digits) <= value.adjusted() < 9 else value
