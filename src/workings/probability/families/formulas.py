"""User-defined densities of one or several variables."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import sympy as sp

from workings.errors import WorkingsError
from workings.inputs.keys import parse_name
from workings.inputs.numbers import is_decimal
from workings.notation.text import text
from workings.probability.calculus.integrals import (
    DivergenceError,
    NoClosedFormError,
    integrate_iterated,
    limits_to_conditions,
)
from workings.probability.calculus.positivity import find_negative_point, list_corners
from workings.probability.calculus.regions import Region, decompose_regions
from workings.probability.calculus.simplification import simplify_value
from workings.probability.families.declared import parse_nonrandom
from workings.probability.families.density import Density, DensitySpan, make_interval_constraints
from workings.probability.families.unit_total import require_unit_total
from workings.probability.model.conditions import (
    assume_condition,
    compare_values,
    extend_conditions,
    find_sign,
    make_inequality,
    use_conditions,
)
from workings.probability.model.names import NameRequest
from workings.probability.model.pointwise import UndefinedExpressionError
from workings.probability.model.symbols import DensityPiece, RandomSource, RandomSymbol, replace_symbols
from workings.syntax import Name, StatementList, ast_to_sympy, sympy_to_ast
lazy from workings.notation.reader import read


class DensityFormula:
    """A parsed density in the user's symbols: formulas, each with the domain on which it applies."""

    def __init__(self, density: Any, support: Any, variables: Sequence[object] | None, count: int | None) -> None:
        cases = _parse_cases(density, support)
        symbols = sorted({s for case in cases for s in _collect_symbols(case)}, key=lambda symbol: symbol.name)
        bounded = [
            s
            for s in symbols
            if any(s in _collect_symbols(domain) for _, domain in cases if isinstance(domain, sp.Basic))
        ]
        declared_names = list(support) if isinstance(support, Mapping) else variables
        self.names = (
            [parse_name(key) for key in declared_names]
            if declared_names
            else _infer_variable_names(symbols, bounded, count)
        )
        self.cases = cases
        self.decimals = any(
            is_decimal(argument) for argument in (density, support) if isinstance(argument, str | float)
        )

    def make_pieces(self, symbols: Sequence[RandomSymbol]) -> list[DensityPiece]:
        symbols_by_name = dict(zip(self.names, symbols, strict=True))

        def rename_symbols(value: sp.Basic) -> sp.Basic:
            return value.xreplace(
                {
                    s: symbols_by_name[Name.from_symbol(s)]
                    for s in value.free_symbols
                    if Name.from_symbol(s) in symbols_by_name
                }
            )

        return [
            (rename_symbols(body), tuple(map(rename_symbols, constraints)))
            for body, domain in self.cases
            for constraints in _support_to_constraints(domain, symbols)
        ]


class Continuous(Density):
    """A variable with a user-defined density: a formula and its `support`, or `{(a, b): formula, ...}`."""

    def __init__(self, density: Any, support: Any = None, *, variable: object = None, name: str | None = None) -> None:
        super().__init__(name)
        formula = DensityFormula(density, support, None if variable is None else [variable], count=1)
        self.decimals = formula.decimals
        self.symbol.name_request.letters = formula.names[0].letter[0].upper() + self.symbol.name_request.letters
        with use_conditions(()) as conditions:
            density_regions = validate_density(self.symbols, formula.make_pieces(self.symbols))
            self.has_unproved_sign = any(map(_has_unproved_sign, density_regions))
        self._spans = [(region.density, *region.limits[0][1:]) for region in density_regions]
        self.conditions = tuple(conditions)

    @classmethod
    def from_spans(cls, spans: list[DensitySpan], letter: sp.Expr) -> Continuous:
        """Create a variable from `spans` in the symbol `letter`, without validation."""
        instance = cls.__new__(cls)
        Density.__init__(instance)
        instance._spans = [(body.xreplace({letter: instance.symbol}), lower, upper) for body, lower, upper in spans]
        return instance

    def get_parameter_symbols(self) -> set[sp.Symbol]:
        return sp.Tuple(*self._spans).free_symbols

    def substitute_parameters(self, replacements: Mapping[sp.Expr, sp.Expr]) -> None:
        super().substitute_parameters(replacements)
        self._spans = [
            span for span in replace_symbols(self._spans, replacements) if span[0] != 0 and span[1] != span[2]
        ]
        _validate_density_sign(
            [Region(((self.symbol, lower, upper),), sp.S.One, body) for body, lower, upper in self._spans]
        )

    @property
    def spans(self) -> list[DensitySpan]:
        return self._spans

    @property
    def support(self) -> tuple[sp.Expr, sp.Expr]:
        return self._spans[0][1], self._spans[-1][2]


class JointDensity(RandomSource):
    """Several variables with one density."""

    continuous = True

    def __init__(self, formula: DensityFormula, name_requests: Sequence[NameRequest]) -> None:
        for name_request, name in zip(name_requests, formula.names, strict=True):
            name_request.letters = name.letter[0].upper() + name_request.letters
        self.symbols = tuple(RandomSymbol.create_symbol(name_request, source=self) for name_request in name_requests)
        self.decimals = formula.decimals
        self._pieces = formula.make_pieces(self.symbols)
        with use_conditions(()) as conditions:
            self.regions = validate_density(self.symbols, self._pieces)
            self.has_unproved_sign = any(map(_has_unproved_sign, self.regions))
        self.conditions = tuple(conditions)

    def get_pieces(self) -> list[DensityPiece]:
        return self._pieces

    def get_parameter_symbols(self) -> set[sp.Symbol]:
        return sp.Tuple(*self._pieces).free_symbols

    def substitute_parameters(self, replacements: Mapping[sp.Expr, sp.Expr]) -> None:
        super().substitute_parameters(replacements)
        self._pieces, self.regions = replace_symbols((self._pieces, self.regions), replacements)
        _validate_density_sign(self.regions)


def validate_density(symbols: Sequence[RandomSymbol], pieces: list[DensityPiece]) -> list[Region]:
    """Validate that `pieces` are nonnegative and integrate to 1, and return their regions."""
    density_regions, total = integrate_density(symbols, pieces)
    _validate_density_sign(density_regions)
    for region in density_regions:
        for value in (
            region.density.xreplace(corner) for corner in list_corners(region) if region.density.is_polynomial(*symbols)
        ):
            if find_sign(value) is None:
                assume_condition(make_inequality(simplify_value(value), 0, strictly=False))
    require_unit_total(total, "The density integrates to", "Divide it by that, or check its support.")
    return density_regions


def _validate_density_sign(density_regions: list[Region]) -> None:
    for region in density_regions:
        if (point := find_negative_point(region)) is not None:
            coordinates = ", ".join(text(sympy_to_ast(value, decimals=True)) for value in point.values())
            raise WorkingsError(f"The density is negative at {coordinates}. Check its sign and its support.")


def _has_unproved_sign(region: Region) -> bool:
    """Whether the density of `region` has parameters, and the active conditions do not make it positive."""
    if sp.Tuple(region.density, *region.limits).free_symbols <= {variable for variable, _, _ in region.limits}:
        return False
    with extend_conditions(limits_to_conditions(region.limits)):
        return find_sign(region.density) != 1


def integrate_density(symbols: Sequence[RandomSymbol], pieces: list[DensityPiece]) -> tuple[list[Region], sp.Expr]:
    """Return the regions of `pieces`, and the total integral over them."""
    try:
        density_regions = decompose_regions(symbols, [pieces], None)
        return density_regions, simplify_value(
            sp.Add(*(integrate_iterated(region.density, region.limits)[-1].value for region in density_regions))
        )
    except UndefinedExpressionError:
        raise WorkingsError("The density is not defined on all of its support. Narrow the support.") from None
    except DivergenceError:
        raise WorkingsError("The density does not integrate to 1: its integral diverges. Check its support.") from None
    except NoClosedFormError:
        raise WorkingsError("No closed form was found for the integral of the density, so it cannot be used.") from None


def _parse_cases(density: Any, support: Any) -> list[tuple[sp.Expr, Any]]:
    """Return each formula with its domain: a condition, a pair of bounds, or a pair of bounds for each variable."""
    if isinstance(density, Mapping):
        cases = [case for domain, body in density.items() for case in _parse_cases(body, domain)]
        _validate_disjoint([domain for _, domain in cases if isinstance(domain, tuple)])
        return cases
    body, domain = parse_nonrandom(density, "The density"), _parse_support(support)
    if not body.has(sp.Piecewise):
        if support is None:
            raise WorkingsError(r'A density needs its support, such as support=(0, 2) or support=r"x > 0".')
        return [(body, domain)]
    cases, otherwise = [], sp.true
    for formula, condition in sp.piecewise_fold(body).args:
        cases += [(formula, (condition & otherwise, domain))] if formula != 0 else []
        otherwise &= ~condition
    return [(formula, [*pair]) for formula, pair in cases]


def _parse_support(support: Any) -> Any:
    match support:
        case None:
            return sp.true
        case str():
            node = read(support)
            return sp.And(
                *(
                    _validate_support_condition(ast_to_sympy(item))
                    for item in (node.items if isinstance(node, StatementList) else [node])
                )
            )
        case sp.Interval():
            return support.start, support.end
        case sp.Basic():
            return _validate_support_condition(support)
        case Mapping():
            return {parse_name(key): _parse_support(bounds) for key, bounds in support.items()}
        case (lower, upper):
            bounds = _parse_bound(lower, -sp.oo), _parse_bound(upper, sp.oo)
            if not (bounds[1] - bounds[0]).free_symbols and compare_values(*bounds) >= 0:
                raise WorkingsError(f"The support ({lower}, {upper}) is empty. Put its lower bound first.")
            return bounds
    raise WorkingsError(r'support must be a pair of bounds, such as (0, 2), or a condition such as r"0 < x < y < 1".')


def _validate_support_condition(value: sp.Basic) -> sp.Basic:
    if not isinstance(value, sp.logic.boolalg.Boolean) or value.is_Symbol or value.has(sp.Eq, sp.Ne):
        raise WorkingsError(r'A support is made of inequalities, such as r"0 < x < y < 1".')
    return value


def _parse_bound(argument: object, default: sp.Expr) -> sp.Expr:
    infinity_spellings = {"oo": sp.oo, "inf": sp.oo, r"\infty": sp.oo, "∞": sp.oo}
    if isinstance(argument, str) and (word := argument.strip()).lstrip("+-") in infinity_spellings:
        return -sp.oo if word.startswith("-") else sp.oo
    if isinstance(argument, float | sp.Number) and math.isinf(argument):
        return sp.oo if argument > 0 else -sp.oo
    return default if argument is None else parse_nonrandom(argument, "A bound of the support")


def _support_to_constraints(domain: Any, symbols: Sequence[RandomSymbol]) -> list[tuple[sp.Expr, ...]]:
    """Convert `domain` to a union of sets, each given by the expressions that are positive on it."""
    match domain:
        case tuple():
            return [tuple(side for symbol in symbols for side in make_interval_constraints(symbol, *domain))]
        case dict():
            return _intersect_supports(
                _support_to_constraints(bounds, [symbol])
                for bounds, symbol in zip(domain.values(), symbols, strict=True)
            )
        case list() | sp.And():
            return _intersect_supports(
                _support_to_constraints(operand, symbols) for operand in getattr(domain, "args", domain)
            )
        case sp.Or():
            return [constraints for operand in domain.args for constraints in _support_to_constraints(operand, symbols)]
        case sp.Not():
            return _support_to_constraints(domain.to_nnf(), symbols)
        case sp.Eq() | sp.false:
            return []
        case sp.Ne() | sp.true:
            return [()]
    return [() if domain.gts == sp.oo or domain.lts == -sp.oo else (domain.gts - domain.lts,)]


def _intersect_supports(supports: Iterable[list[tuple[sp.Expr, ...]]]) -> list[tuple[sp.Expr, ...]]:
    return [sum(choice, ()) for choice in itertools.product(*supports)]


def _collect_symbols(value: Any) -> set[sp.Symbol]:
    if isinstance(value, sp.Basic):
        return value.free_symbols
    return {
        symbol
        for element in (value.values() if isinstance(value, dict) else value)
        for symbol in _collect_symbols(element)
    }


def _infer_variable_names(symbols: list[sp.Symbol], bounded: list[sp.Symbol], count: int | None) -> list[Name]:
    """Return the names that are variables rather than parameters: x, y and z, or else the only candidates."""
    names = list(dict.fromkeys(map(Name.from_symbol, symbols)))
    for letters in ("x", "y", "t", "z", "w", "u", "v") if count else ("xyz", "uvw", "st"):
        candidates = [name for name in names if name.letter in letters]
        if len(candidates) == count or (count is None and len(candidates) > 1):
            return candidates
    if count is None and len(bounded) > 1:
        return [Name.from_symbol(symbol) for symbol in bounded]
    if count and len(names) <= 1:
        return names or [Name("x")]
    remedy = 'variable="r"' if count else 'support={"x": (0, 1), "y": (0, "x")}'
    raise WorkingsError(f"Cannot infer which symbols of the density are its variables. Name them, as in {remedy}.")


def _validate_disjoint(intervals: list[tuple[sp.Expr, sp.Expr]]) -> None:
    numeric = [bounds for bounds in intervals if not sp.Tuple(*bounds).free_symbols]
    for first, second in itertools.combinations(numeric, 2):
        if compare_values(first[0], second[1]) < 0 and compare_values(second[0], first[1]) < 0:
            raise WorkingsError(f"The pieces on {first} and {second} overlap. Give each value one formula.")
