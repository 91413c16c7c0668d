"""Conversion of an AST to a SymPy expression."""

from collections.abc import Callable

import sympy as sp

from workings.errors import LimitError, WorkingsError
from workings.exact import tails
from workings.exact.normal import Phi
from workings.exact.rationals import compute_square_root, count_bits
from workings.limits import MAX_EVALUATION_BITS
from workings.syntax.names import Name
from workings.syntax.node import Add, Div, Mul, Neg, Node, Number, Power, RoundedNumber, describe_node_type
from workings.syntax.operators import Apply, Brackets, Cases, DistributionNode, Infinity, Matrix, Probability, Quantile
from workings.syntax.statements import Chain, Link, LogicalOperation

SYMPY_FUNCTIONS: frozendict[str, Callable[..., sp.Expr]] = frozendict(
    {
        "exp": sp.exp,
        "log": sp.log,
        "sqrt": compute_square_root,
        "abs": sp.Abs,
        "factorial": sp.factorial,
        "binomial": sp.binomial,
        "Gamma": sp.gamma,
        "Phi": Phi,
        "max": sp.Max,
        "min": sp.Min,
        "floor": sp.floor,
        "ceiling": sp.ceiling,
        "sin": sp.sin,
        "cos": sp.cos,
        "tan": sp.tan,
        "asin": sp.asin,
        "acos": sp.acos,
        "atan": sp.atan,
    }
)
_RELATIONS = frozendict({"=": sp.Eq, "≠": sp.Ne, "<": sp.Lt, "≤": sp.Le, ">": sp.Gt, "≥": sp.Ge})
_CONNECTIVES = frozendict({"and": sp.And, "or": sp.Or, "not": sp.Not})
_PARAMETER_COUNTS = frozendict({"N": 0, "t": 1, "ChiSquared": 1, "F": 2, "Gamma": 2, "Beta": 2})
_CONSTANTS = frozendict({Name("e"): sp.E, Name("pi"): sp.pi})


def ast_to_sympy(node: Node, resolve: Callable[[Node], sp.Basic | None] = lambda node: None) -> sp.Basic:
    """Convert `node` to a SymPy expression.

    `resolve` is called first on every subtree, and returns its value, or None for the default conversion. By default a
    name is a commutative symbol, except for e and π.
    """

    def convert_node(subtree: Node) -> sp.Basic:
        resolved = resolve(subtree)
        return _convert_default(subtree, convert_node) if resolved is None else resolved

    return convert_node(node)


def _convert_default(node: Node, convert: Callable[[Node], sp.Basic]) -> sp.Basic:
    match node:
        case Number(number) | RoundedNumber(number):
            return number
        case Name():
            return _CONSTANTS.get(node, node.symbol)
        case Infinity():
            return sp.oo
        case Brackets((inner,), _, ()):
            return convert(inner)
        case Neg(body):
            return -convert(body)
        case Add(terms):
            return sp.Add(*map(convert, terms))
        case Mul(factors):
            return sp.Mul(*map(convert, factors))
        case Div(numerator, denominator):
            return convert(numerator) * evaluate_power(convert(denominator), sp.S.NegativeOne)
        case Power(base, exponent):
            return evaluate_power(convert(base), convert(exponent))
        case Apply(function, arguments) if function in SYMPY_FUNCTIONS:
            return evaluate_function(function, *map(convert, arguments))
        case Quantile(DistributionNode(family, parameters), level) if _has_certified_tails(family, parameters):
            return tails.compute_quantile(family, convert(level), *map(convert, parameters))
        case Probability(
            Chain(DistributionNode(family, parameters), (Link("<" | "≤" | ">" | "≥" as relation, point),)), ()
        ) if _has_certified_tails(family, parameters):
            return (tails.compute_cdf if relation in "<≤" else tails.compute_tail)(
                family, convert(point), *map(convert, parameters)
            )
        case Matrix(rows):
            return sp.ImmutableMatrix([[convert(cell) for cell in row] for row in rows])
        case Cases(branches):
            return sp.Piecewise(
                *((convert(body), True if condition is None else convert(condition)) for body, condition in branches)
            )
        case Chain(_, links) if all(link.relation in _RELATIONS for link in links):
            pairs = zip(node.sides, links, strict=False)
            return sp.And(*(_RELATIONS[link.relation](convert(left), convert(link.right)) for left, link in pairs))
        case LogicalOperation(connective, operands) if connective in _CONNECTIVES:
            return _CONNECTIVES[connective](*map(convert, operands))
    notation = node.function if isinstance(node, Apply) else describe_node_type(node)
    raise WorkingsError(
        f"Cannot evaluate {notation} notation here. Use only numbers, symbols and elementary functions."
    )


def _has_certified_tails(family: str, parameters: tuple[Node, ...]) -> bool:
    return _PARAMETER_COUNTS.get(family) == len(parameters)


def evaluate_power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    """Return `base ** exponent`. Raise on division by 0, or if the result would exceed `MAX_EVALUATION_BITS`."""
    if base == 0 and exponent.is_negative:
        raise WorkingsError("The formula divides by 0.")
    if exponent.is_Rational and base not in (0, 1, -1):
        bit_count = max(map(count_bits, base.atoms(sp.Rational)), default=1)
        if abs(exponent) > 1 and bit_count * abs(exponent) > MAX_EVALUATION_BITS:
            raise LimitError(f"A power is too large to evaluate: the limit is {MAX_EVALUATION_BITS:,} bits.")
    return base**exponent


def evaluate_function(function: str, *arguments: sp.Expr) -> sp.Expr:
    """Evaluate `SYMPY_FUNCTIONS[function]`. Raise `LimitError` if the result would exceed `MAX_EVALUATION_BITS`."""
    if function in ("factorial", "Gamma", "binomial") and arguments[-1].is_Rational:
        bit_count = count_bits(arguments[0]) if arguments[0].is_Rational else 1000
        if abs(arguments[-1]) * bit_count > MAX_EVALUATION_BITS:
            raise LimitError(f"A {function} is too large to evaluate: the limit is {MAX_EVALUATION_BITS:,} bits.")
    return SYMPY_FUNCTIONS[function](*arguments)
