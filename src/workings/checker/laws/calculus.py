"""Sums, integrals and derivatives in which a distribution or data stand."""

from typing import TYPE_CHECKING

import sympy as sp

from workings.algebra.budget import UndecidedError, run_with_call_limit
from workings.algebra.semantics import ellipses
from workings.checker.laws import data, functions
from workings.checker.laws.forms import INDICES, ORDERS, SIZE, capital, outcome_of
from workings.probability import E
from workings.probability.calculus.integrals import evaluate_endpoint, integrate_iterated
from workings.probability.calculus.regions import decompose_regions
from workings.probability.model.conditions import make_inequality, use_conditions
from workings.probability.model.names import NameRequest
from workings.probability.model.symbols import RandomSymbol
from workings.probability.model.variables import coerce_event
from workings.syntax import (
    Add,
    Chain,
    Derivative,
    EvaluationBar,
    Integral,
    Limit,
    Mul,
    Name,
    Node,
    Number,
    Product,
    Sum,
    find_names,
    make_product,
    make_sum,
)

if TYPE_CHECKING:
    from workings.checker.laws.valuing import Valuer

MOST_TERMS = 5_000
# A sum of observations that have no values is written out up to this many terms.
MOST_WITH_LETTERS = 12


def value(node: Sum | Product | Integral | Derivative | EvaluationBar | Limit, valuer: Valuer) -> sp.Expr:
    match node:
        case Sum() | Product():
            terms = data.terms(node, valuer)
            if terms is None and (terms := _terms(node, valuer)) is None:
                return _series(node, valuer)
            return sp.Add(*terms) if isinstance(node, Sum) else sp.Mul(*terms)
        case Integral():
            return _integral(node, valuer)
        case Derivative(body, variables) if all(isinstance(each, Name) for each in variables):
            letters = {each: each.symbol for each in variables if isinstance(each, Name)}
            body = functions.definition_of(body, valuer.ledger) or body if isinstance(body, Name) else body
            with valuer.binding(letters):
                slope = sp.piecewise_fold(valuer.value(body)).diff(*(letters[each] for each in variables))  # type: ignore[index]
            valuer.is_pointwise = True
            return slope.subs({symbol: valuer.value(name) for name, symbol in letters.items()})
        case EvaluationBar(body, letter, lower, upper):
            letter = letter or _varying(body, valuer)
            ends = [_near(body, letter, end, valuer) for end in (upper, lower) if end is not None]
            return ends[0] - ends[1] if upper else ends[0]
        case Limit(body, letter, target):
            return _near(body, letter, target, valuer)
    raise UndecidedError("it differentiates with respect to an expression")


def without_dots(node: Add | Mul) -> Node:
    if isinstance(node, Add):
        return make_sum(ellipses.expand_ellipsis(node.terms, Sum, SIZE))
    return make_product(ellipses.expand_ellipsis(node.factors, Product, SIZE))


def _varying(body: Node, valuer: Valuer) -> Name:
    """The letter that an evaluation bar does not name."""
    letters = {name for name in find_names(body) if name.letter in ("x", "y", "z", "t", "u")} - set(valuer.bound)
    if len(letters) != 1:
        raise UndecidedError("it is not clear which letter the evaluation bar is for")
    return letters.pop()


def _near(body: Node, letter: Name, end: Node, valuer: Valuer) -> sp.Expr:
    x, point = RandomSymbol.create_symbol(NameRequest()), valuer.value(end)
    with valuer.binding({letter: letter.symbol}):
        formula = valuer.value(body)
    if not point.is_infinite and not (direct := formula.subs(letter.symbol, point)).has(sp.nan, sp.zoo, sp.oo, -sp.oo):
        return direct
    with use_conditions(()):
        found = evaluate_endpoint(formula.xreplace({letter.symbol: x}), x, point, "-" if point == sp.oo else "+")
    if found is None:
        raise UndecidedError("a limit in it was not found")
    return found


def _integral(node: Integral, valuer: Valuer) -> sp.Expr:
    nested, body = [], node
    while isinstance(body, Integral):
        nested.append(body)
        body = body.body  # type: ignore[assignment]
    limits, letters = [], {}
    for each in nested:
        if each.lower is None and not valuer.ledger.bears_on(body):
            raise UndecidedError("an integral in it has no limits")
        with valuer.binding(letters):
            ends = (
                (valuer.value(each.lower), valuer.value(each.upper)) if each.lower and each.upper else (-sp.oo, sp.oo)
            )
        letters[each.variable] = sp.Dummy(each.variable.letter)
        limits.append((letters[each.variable], *ends))
    with valuer.binding(letters):
        return integrated(valuer.value(body), limits)


def integrated(body: sp.Expr, limits: list[tuple[sp.Expr, sp.Expr, sp.Expr]]) -> sp.Expr:
    """An iterated integral, outermost limits first, of a formula that may go by cases."""
    symbols = {x: RandomSymbol.create_symbol(NameRequest()) for x, _, _ in limits}
    body, bounds = body.xreplace(symbols), tuple(tuple(sp.Tuple(*limit).xreplace(symbols)) for limit in limits)
    letters = sp.Tuple(body, *bounds).free_symbols - set(symbols.values())
    with use_conditions(
        make_inequality(letter, 0) for letter in letters if letter.name in ("lambda", "sigma", "theta", "n")
    ):
        if not body.has(sp.Piecewise, sp.Abs, sp.Max, sp.Min):
            return integrate_iterated(body, bounds)[-1].value
        if letters & {symbol for edge in body.atoms(sp.Rel) for symbol in edge.free_symbols if symbol.is_Dummy}:
            raise UndecidedError("an inner integral takes a different form from one range to the next")
        if any((upper - lower).is_extended_negative for _, lower, upper in bounds):
            raise UndecidedError("the limits of an integral are not in order")
        left = sp.And(*(side for x, lower, upper in bounds for side in (x > lower, x < upper)))
        total, cases = sp.S.Zero, sp.piecewise_fold(body)
        for formula, where in cases.args if isinstance(cases, sp.Piecewise) else [(cases, sp.true)]:
            parts = (
                decompose_regions(list(symbols.values()), [], coerce_event((left & where).to_nnf()), formula)
                if formula != 0
                else []
            )
            total += sp.Add(*(integrate_iterated(part.function, part.limits)[-1].value for part in parts))
            left &= ~where
        return total


def summed(term: sp.Expr, index: sp.Expr, lower: sp.Expr, upper: sp.Expr) -> sp.Expr:
    """A series, where it converges."""
    count = sp.Dummy(integer=True, nonnegative=True)
    found = run_with_call_limit(lambda: sp.summation(term.xreplace({index: count}), (count, lower, upper)))
    found = found.replace(sp.Piecewise, lambda *branches: branches[0][0]) if found.free_symbols else found
    if found.has(sp.Sum, sp.hyper):
        raise UndecidedError("no closed form was found for a series in it")
    return run_with_call_limit(lambda: sp.simplify(found))


def _mass_in(body: Node, index: Name | None) -> tuple[Node, Name, Name] | None:
    """The probability that a sum runs over, with its variable and the letter for that variable's values."""
    for part in body.walk_tree():
        for name, letter in (outcome_of(part) or {}).items():
            if isinstance(letter, Name) and (index is None or letter == index or index.letter in letter.subscripts):
                return part, name, letter
    return None


def _terms(node: Sum | Product, valuer: Valuer) -> list[sp.Expr] | None:
    """The terms, if they can be listed: between the limits, or for each value of a variable."""
    index, mass = node.index, _mass_in(node.body, node.index)
    is_numbered = mass is not None and bool(set(mass[2].subscripts) & set(INDICES))
    if node.lower and node.upper and index and not is_numbered:
        lower, upper = valuer.value(node.lower), valuer.value(node.upper)
        if not (lower.is_Integer and upper.is_Integer):
            return None
        if upper - lower > MOST_TERMS:
            raise UndecidedError("a sum in it has too many terms")
        points = [{index: sp.Integer(k)} for k in range(lower, upper + 1)]
    elif mass or (index and valuer.ledger.is_random(capital(index))):
        name, letter = mass[1:] if mass else (capital(index), index)  # type: ignore[arg-type]
        if (values := functions.listed_values(valuer.space.random(name))) is None:
            return None
        points = [{letter: each} for each in values]  # type: ignore[dict-item]
    else:
        raise UndecidedError("it is not clear what a sum in it runs over")
    terms = []
    for point in points:
        with valuer.binding(point):
            if not isinstance(node.lower, Chain) or valuer.holds(node.lower):
                terms.append(valuer.value(node.body))
        if len(terms) > MOST_WITH_LETTERS and terms[-1].free_symbols - terms[0].free_symbols:
            raise UndecidedError("the text does not give the terms of a sum in it")
    return terms


def _series(node: Sum | Product, valuer: Valuer) -> sp.Expr:
    """A sum with no last term. One that is weighted by P(X = x) over all values is an expectation."""
    mass = _mass_in(node.body, node.index)
    letter = mass[2] if mass else node.index
    if letter is None or isinstance(node, Product) or any(letter.letter in n.subscripts for n in find_names(node.body)):
        raise UndecidedError("the number of terms is not known")
    start = node.lower
    if isinstance(start, Chain):
        if start.first != letter or start.links[0].relation not in ORDERS[2:] or len(start.links) > 1:
            raise UndecidedError("it is not clear what a sum in it runs over")
        start = start.last + 1 if start.links[0].relation == ">" else start.last
    lower, upper = (None if end is None else valuer.value(end) for end in (start, node.upper))
    if mass:
        variable = valuer.space.random(mass[1])
        least, greatest = functions.distribution_of(variable).support
        factors = [each for each in getattr(node.body, "factors", (node.body,)) if each != mass[0]]
        if (
            mass[0] not in make_product(factors).walk_tree()
            and lower in (None, least)
            and upper in (None, sp.oo, greatest)
        ):
            with valuer.binding({letter: variable}):
                return E(valuer.value(make_product(factors) if factors else Number(sp.S.One))).value
        lower, upper = least if lower is None else lower, greatest if upper is None else upper
    if lower is None:
        raise UndecidedError("it is not clear what a sum in it runs over")
    count = sp.Dummy(integer=True, nonnegative=True)
    with valuer.binding({letter: count + lower}):
        term = valuer.value(node.body) if not mass else _term_with_formula(node.body, mass, valuer)
    return summed(term, count, sp.S.Zero, (sp.oo if upper is None else upper) - lower)


def _term_with_formula(body: Node, mass: tuple[Node, Name, Name], valuer: Valuer) -> sp.Expr:
    formula = functions.formula_of(valuer.space.random(mass[1]), "mass", valuer.value(mass[2]))
    with valuer.binding({mass[0]: functions.interior(formula)}):
        return valuer.value(body)
