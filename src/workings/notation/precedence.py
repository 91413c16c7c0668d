"""Predicates that determine the brackets and multiplication signs that a printed node needs."""

from workings.exact.decimals import round_decimal
from workings.syntax import (
    Add,
    Apply,
    Chain,
    Derivative,
    EvaluationBar,
    Hypothesis,
    Indicator,
    Integral,
    Limit,
    LogicalOperation,
    Matrix,
    Mul,
    Name,
    Neg,
    Node,
    Number,
    Power,
    Prime,
    Product,
    QualifiedStatement,
    RoundedNumber,
    Sum,
    TextNode,
    Transpose,
    get_factors,
)

# Operators whose body extends to the right, so that it would absorb a following factor.
_OPEN_ENDED = (Sum, Product, Integral, Limit, Derivative)
# Functions whose arguments are a body and the variables in their subscript.
EXTREMES = frozendict({"maximum": "max", "minimum": "min", "argmax": "argmax", "argmin": "argmin"})


def has_top_level_sign(node: Node) -> bool:
    """Return whether `node` prints with a sign outside all brackets."""
    if isinstance(node, Number | RoundedNumber):
        return bool(node.value.is_negative if node.value.is_Rational else round_decimal(node.value, 1) < 0)
    if isinstance(node, Apply):
        return node.function == "pm"
    return isinstance(node, Add | Neg | Chain | LogicalOperation) or (
        isinstance(node, Mul) and has_top_level_sign(node.factors[0])
    )


def is_open_ended(node: Node) -> bool:
    last = get_factors(node)[-1]
    if isinstance(last, Derivative):
        return not isinstance(last.body, Name)
    return isinstance(last, (*_OPEN_ENDED, EvaluationBar)) or (isinstance(last, Apply) and last.function in EXTREMES)


def needs_multiplication_sign(left: Node, right: Node, printed: str) -> bool:
    """Return whether juxtaposing `left` and `right` would parse as E(x), a differential or a remark."""
    left = get_factors(left)[-1]
    if any(
        isinstance(name, Name) and name.is_phrase
        for name in (left, right, *_get_power_base(left), *_get_power_base(right))
    ):
        return True
    if not isinstance(left, Name) or left.bold or left.accent:
        return False
    takes_bracket = left.letter in ("V", "Phi", "Gamma") and printed.startswith(("(", "[", r"\left"))
    return takes_bracket or (left.letter in ("E", "d", "Sigma", "Pi", "Delta") and not left.subscripts)


def _get_power_base(node: Node) -> tuple[Node, ...]:
    return (node.base,) if isinstance(node, Power) else ()


def is_statement(node: Node) -> bool:
    if isinstance(node, LogicalOperation):
        return any(map(is_statement, node.operands))
    return isinstance(node, Chain | QualifiedStatement | Hypothesis | Matrix | TextNode)


def is_numeric(node: Node) -> bool:
    return not any(isinstance(descendant, Name | Apply | Matrix) for descendant in node.walk_tree())


def starts_with_number(node: Node) -> bool:
    match node:
        case Power(Number(value, None)) | Apply("factorial", (Number(value, None),)):
            return bool(value.is_Integer and value >= 0)
        case Mul((first, *_)) | Transpose(first) | Prime(first):
            return starts_with_number(first)
    return isinstance(node, Number | RoundedNumber | Indicator)
