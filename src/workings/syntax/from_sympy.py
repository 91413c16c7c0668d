"""Conversion of a SymPy expression to an AST, with terms and factors in textbook order."""

from dataclasses import replace

import sympy as sp

from workings.exact.decimals import round_decimal
from workings.exact.rationals import count_bits, count_decimal_places
from workings.exact.tails import CertifiedDistributionFunction, FunctionKind
from workings.syntax.names import Name
from workings.syntax.node import Div, Neg, Node, Number, Power, RoundedNumber, get_factors, make_product, make_sum
from workings.syntax.operators import (
    Apply,
    Cases,
    Derivative,
    DistributionNode,
    Infinity,
    Integral,
    Matrix,
    Probability,
    Product,
    Quantile,
    Sum,
    Transpose,
)
from workings.syntax.statements import Chain, LogicalOperation, make_relation

# Limits on an exact value that is printed in full: the size of each rational (24 digits), and the node count.
MAX_READABLE_BITS = 80
MAX_READABLE_NODE_COUNT = 60
# A decimal that terminates within this many places is printed in full, after "=".
MAX_READABLE_DECIMAL_PLACES = 6

_RELATIONS = frozendict({"==": "=", "!=": "≠", "<": "<", "<=": "≤", ">": ">", ">=": "≥"})
_FUNCTION_NAMES = frozendict({"Abs": "abs", "gamma": "Gamma", "Max": "max", "Min": "min"})


def sympy_to_ast(value: sp.Basic | int, decimals: bool = False) -> Node:
    """Convert `value` to an AST. If `decimals` is true, a fraction with a short terminating decimal becomes that."""
    return _SympyConverter(decimals).convert_value(sp.Integer(value) if isinstance(value, int) else value)


def is_readable(value: sp.Basic) -> bool:
    """Return whether the exact form of `value` is within the `MAX_READABLE_*` limits."""
    if any(count_bits(number) > MAX_READABLE_BITS for number in value.atoms(sp.Rational)):
        return False
    return bool(value.free_symbols) or sum(1 for _ in sp.preorder_traversal(value)) <= MAX_READABLE_NODE_COUNT


def concluded(chain: Chain, value: sp.Expr, decimals: bool = False) -> Chain:
    """Return `chain` extended with the exact form of `value`, if that is readable, and then with its decimal."""
    if value.free_symbols or value.is_infinite or not isinstance(value, sp.Expr) or value.is_Matrix:
        return chain.with_equality(sympy_to_ast(value, decimals))
    if is_readable(value):
        chain = chain.with_equality(sympy_to_ast(value, decimals))
        if (places := count_decimal_places(value, MAX_READABLE_DECIMAL_PLACES)) is not None:
            return chain.with_equality(Number(value, places or None))
        if isinstance(chain.last, Number) and chain.last.places:
            return chain
    return (
        chain.with_link("≈", RoundedNumber(value)) if round_decimal(value, 1) else chain.with_equality(sympy_to_ast(0))
    )


class _SympyConverter:
    def __init__(self, decimals: bool) -> None:
        self.decimals = decimals

    def convert_value(self, value: sp.Basic) -> Node:
        match value:
            case sp.Rational():
                return Number(value, self.get_decimal_places(value))
            case sp.Float():
                return RoundedNumber(sp.Rational(value))
            case sp.Symbol() | sp.MatrixSymbol():
                return Name.from_symbol(value)
            case sp.Indexed():
                return Name.from_symbol(value.base.label).with_subscripts(*map(str, value.indices))
            case sp.MatrixBase():
                return Matrix(tuple(self.convert_all(row) for row in value.tolist()))
            case sp.MatMul():
                return self.convert_matrix_product(*value.as_coeff_matrices())
            case sp.Identity():
                return Name("I")
            case sp.Transpose():
                return Transpose(self.convert_value(value.arg))
            case sp.MatPow():
                return Power(*self.convert_all(value.args))
            case sp.Add():
                return self.convert_sum(value)
            case sp.Mul() | sp.Pow():
                return self.convert_product(value)
            case sp.Sum() | sp.Product() | sp.Integral():
                node_type = {sp.Sum: Sum, sp.Product: Product, sp.Integral: Integral}[type(value)]
                body = self.convert_value(value.function)
                for variable, *limits in value.limits:
                    body = node_type(body, Name.from_symbol(variable), *self.convert_all(limits))
                return body
            case CertifiedDistributionFunction():
                return self.convert_distribution_function(value)
            case sp.Derivative():
                return Derivative(self.convert_value(value.expr), self.convert_all(value.variables))
            case sp.Piecewise():
                return Cases(
                    tuple(
                        (self.convert_value(branch), None if condition is sp.true else self.convert_value(condition))
                        for branch, condition in value.args
                    )
                )
            case sp.Rel():
                return make_relation(
                    self.convert_value(value.lhs), _RELATIONS[value.rel_op], self.convert_value(value.rhs)
                )
            case sp.And() | sp.Or() | sp.Not():
                return LogicalOperation(type(value).__name__.lower(), self.convert_all(value.args))
        constants = {sp.pi: Name("pi"), sp.E: Apply("exp", (sympy_to_ast(1),)), sp.oo: Infinity(), -sp.oo: -Infinity()}
        function = type(value).__name__
        return constants.get(value) or Apply(_FUNCTION_NAMES.get(function, function), self.convert_all(value.args))

    def convert_all(self, values: list[sp.Basic] | tuple[sp.Basic, ...]) -> tuple[Node, ...]:
        return tuple(map(self.convert_value, values))

    def convert_matrix_product(self, scalar: sp.Expr, matrices: list[sp.Expr]) -> Node:
        if scalar.could_extract_minus_sign():
            return Neg(self.convert_matrix_product(-scalar, matrices))
        return make_product([*get_factors(self.convert_value(scalar)) * (scalar != 1), *self.convert_all(matrices)])

    def convert_distribution_function(self, value: CertifiedDistributionFunction) -> Node:
        point, *parameters = value.args
        distribution = DistributionNode(value.family, self.convert_all(parameters))
        if value.kind is FunctionKind.QUANTILE:
            return Quantile(distribution, sympy_to_ast(point, decimals=True))
        return Probability(
            make_relation(distribution, "≤" if value.kind is FunctionKind.CDF else ">", self.convert_value(point))
        )

    def get_decimal_places(self, value: sp.Rational) -> int | None:
        return (count_decimal_places(value, 2 * MAX_READABLE_DECIMAL_PLACES) or None) if self.decimals else None

    def convert_sum(self, value: sp.Add) -> Node:
        """Convert a sum in SymPy's term order, but with a positive term first (1 - p), and 1 first in 1 + eˣ."""
        ordered = value.as_ordered_terms()
        if len(ordered) == 2 and ordered[1] == 1 and ordered[0].has(sp.exp, sp.log):
            ordered.reverse()
        terms = [self.convert_term(term) for term in ordered]
        first_positive_index = next((index for index, term in enumerate(terms) if not isinstance(term, Neg)), 0)
        return make_sum([terms.pop(first_positive_index), *terms])

    def convert_term(self, term: sp.Expr) -> Node:
        return Neg(self.convert_value(-term)) if term.is_Number and term.is_negative else self.convert_value(term)

    def convert_product(self, value: sp.Expr) -> Node:
        coefficient, factors = _merge_square_roots(*value.as_coeff_mul(rational=True))
        numerator: list[Node] = []
        denominator: list[Node] = []
        magnitude = abs(coefficient)
        if self.get_decimal_places(magnitude):
            numerator.append(self.convert_value(magnitude))
        else:
            numerator += [sympy_to_ast(magnitude.p)] * (magnitude.p != 1)
            denominator += [sympy_to_ast(magnitude.q)] * (magnitude.q != 1)
        for factor in sorted(factors, key=_make_factor_sort_key):
            base, exponent = factor.args if factor.is_Pow else (factor, sp.S.One)
            if exponent.is_Rational and exponent.is_negative:
                denominator += get_factors(self.convert_power(base, -exponent))
            else:
                numerator += get_factors(self.convert_power(base, exponent))
        product = Div(make_product(numerator), make_product(denominator)) if denominator else make_product(numerator)
        return Neg(product) if coefficient.is_negative else product

    def convert_power(self, base: sp.Expr, exponent: sp.Expr) -> Node:
        if exponent == 1:
            return self.convert_value(base)
        if exponent == sp.S.Half:
            return Apply("sqrt", (self.convert_value(base),))
        exponent_node = self.convert_value(exponent)
        return Power(
            self.convert_value(base),
            replace(exponent_node, places=None) if isinstance(exponent_node, Number) else exponent_node,
        )


def _merge_square_roots(
    coefficient: sp.Rational, factors: tuple[sp.Expr, ...]
) -> tuple[sp.Rational, tuple[sp.Expr, ...]]:
    """Merge an integer's square root into a square root in the denominator: √2/(2√π) becomes 1/√(2π)."""
    numerator_root = next(
        (root for root in factors if root.is_Pow and root.exp == sp.S.Half and root.base.is_Integer), None
    )
    denominator_root = next((root for root in factors if root.is_Pow and root.exp == -sp.S.Half), None)
    if numerator_root is None or denominator_root is None or coefficient.q % numerator_root.base:
        return coefficient, factors
    merged = sp.Pow(sp.Mul(numerator_root.base, denominator_root.base, evaluate=False), -sp.S.Half, evaluate=False)
    return coefficient * numerator_root.base, (
        *(factor for factor in factors if factor not in (numerator_root, denominator_root)),
        merged,
    )


def _make_factor_sort_key(factor: sp.Expr) -> tuple[int, object]:
    """Order factors as binomial coefficients, constants, symbols, brackets, functions, sums: n p (1 - p) e^x."""
    base = factor.base if factor.is_Pow else factor
    if isinstance(base, sp.binomial):
        rank = 0
    elif base.is_Atom or isinstance(base, sp.Indexed):
        rank = 1 if base.is_number else 3 if isinstance(base, sp.Indexed) else 2
    else:
        rank = 4 if base.is_Add else 6 if isinstance(base, sp.Sum | sp.Integral) else 5
    return rank, sp.default_sort_key(base)
