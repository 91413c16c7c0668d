"""The values of f_X, F_X, p_X and M_X, and of the functions that the text defines."""

from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

import sympy as sp

from workings.algebra.budget import UndecidedError
from workings.algebra.semantics.calls import strip_primes
from workings.checker.laws.forms import capital, equated, role_of, subjects_of
from workings.checker.laws.ledger import Ledger
from workings.errors import WorkingsError
from workings.exact.decimals import round_to_places
from workings.exact.normal import Phi
from workings.exact.tails import NormalQuantile
from workings.notation.text import text
from workings.probability import E
from workings.probability.families.declared import DeclaredVariable
from workings.probability.model.conditions import use_conditions
from workings.probability.model.symbols import find_random_symbols, find_sources, is_random
from workings.probability.model.variables import RandomVariable
from workings.probability.solver.distributions import derive_distribution
from workings.probability.solver.transforms import compute_cdf_spans
from workings.syntax import (
    Call,
    Chain,
    Derivative,
    DistributionNode,
    LogicalOperation,
    Name,
    Node,
    Number,
    Power,
    Probability,
    find_names,
    make_relation,
)

if TYPE_CHECKING:
    from workings.checker.laws.valuing import Valuer

STANDARD_NORMAL = DistributionNode("N", (Number(sp.S.Zero), Number(sp.S.One)))
_POINT = sp.Symbol("ξ")


def value(call: Call, valuer: Valuer) -> sp.Expr:
    name, primes = strip_primes(call.function)
    if isinstance(name, Power) and isinstance(name.base, Name):
        return valuer.space.quantile(_subjects(name.base, call, valuer.ledger)[0][0], call.arguments[0])
    if not isinstance(name, Name):
        raise UndecidedError("a function in it has no definition")
    if primes:
        inner = Call(name, (Name("ξ"), *call.arguments[1:]), call.given)
        with valuer.binding({Name("ξ"): _POINT}):
            formula = sp.piecewise_fold(value(inner, valuer)).diff(_POINT, primes)
        return _at(formula, _POINT, _argument(name, call, valuer))
    if name.letter in ("phi", "varphi") and name not in valuer.ledger.functions:
        return Phi(_POINT).diff(_POINT).subs(_POINT, valuer.value(call.arguments[0]))
    is_declared = any(law.function == name for law in valuer.ledger.laws.values())
    if name not in valuer.ledger.functions:
        return _of_law(name, call, valuer)
    if is_declared:
        with suppress(WorkingsError):
            return _of_law(name, call, valuer)
    return _as_defined(name, call, valuer)


def _argument(name: Name, call: Call, valuer: Valuer) -> sp.Expr:
    with suppress(WorkingsError):
        return valuer.space.point(valuer.space.random(_subjects(name, call, valuer.ledger)[0][0]), call.arguments[0])
    return valuer.value(call.arguments[0])


def _passed(parameters: tuple[Node, ...], arguments: tuple[Node, ...], valuer: Valuer) -> dict[Name, sp.Expr]:
    """The value of each parameter's letter. A parameter that is written σ² gives σ its root."""
    pairs = [pair for pair in zip(parameters, map(_value_in, arguments), strict=False) if pair[0] != pair[1]]
    return {
        find_names(parameter)[0]: valuer.value(argument)
        ** (1 / valuer.value(getattr(parameter, "exponent", Number(sp.S.One))))
        for parameter, argument in pairs
    }


def _as_defined(name: Name, call: Call, valuer: Valuer) -> sp.Expr:
    parameters, pieces = valuer.ledger.functions[name]
    arguments = (*call.arguments, *call.given)
    if len(arguments) > len(parameters):
        raise UndecidedError(f"{text(name)} was defined with fewer arguments")
    with valuer.binding(_passed(parameters, arguments, valuer)):
        values = [(valuer.unfolded(name, [body]), valuer.truth(*where)) for body, where in pieces]
    if any(body is None for body, _ in values):
        raise UndecidedError(f"{text(name)} is defined in terms of itself")
    found = sp.Piecewise(*values, (0, True)) if role_of(call) else values[-1][0]
    return _seen(found, role_of(call), valuer)


def definition_of(node: Node, ledger: Ledger) -> Node | None:
    """What a name or a call stands for, by its definition."""
    name, primes = strip_primes(node.function if isinstance(node, Call) else node)
    if name not in ledger.functions or len(ledger.functions[name].pieces) > 1:  # type: ignore[index]
        return next(iter(ledger.equal.get(node, [])), None) if isinstance(node, Name | Call | Power) else None
    parameters, ((body, _),) = ledger.functions[name]  # type: ignore[index]
    arguments = (*node.arguments, *node.given) if isinstance(node, Call) else ()
    if primes:
        return Derivative(body, parameters[:1] * primes) if arguments[:1] == parameters[:1] else None
    return body.substitute_nodes(dict(zip(parameters, arguments, strict=False)))


def _subjects(name: Name, call: Call, ledger: Ledger) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
    """The variables that a function is about, and those that it conditions on."""
    letters = [capital(each) for each in call.arguments if isinstance(each, Name)]
    given = [pair[0] if (pair := equated(each)) else each for each in call.given]
    conditions = tuple(capital(x) for x in given if isinstance(x, Name) and ledger.is_random(capital(x)))
    if (named := subjects_of(name))[0]:
        return named[0], named[1] or conditions
    own = [law.names for law in ledger.laws.values() if law.function == name and len(law.names) == len(call.arguments)]
    if len(letters) == len(call.arguments) and all(map(ledger.is_random, letters)):
        return tuple(letters), conditions
    if own or len(ledger.laws) == len(call.arguments):
        return own[-1] if own else tuple(ledger.laws), conditions
    raise UndecidedError(f"it is not clear which variable {text(name)} belongs to")


def _of_law(name: Name, call: Call, valuer: Valuer) -> sp.Expr:
    if not (role := role_of(call)):
        raise UndecidedError(f"{text(name)} has no definition")
    subjects, given = _subjects(name, call, valuer.ledger)
    if any(isinstance(each, Chain) and not equated(each) for each in call.given):
        return _given_event(subjects[0], role, call, valuer)
    points = (*call.arguments[: len(subjects)], *(_value_in(each) for each in call.given[: len(given)]))
    if len(points) != len(subjects) + len(given):
        raise UndecidedError(f"{text(name)} does not have one argument for each variable")
    parameters = valuer.ledger.functions[name].parameters[len(points) :] if name in valuer.ledger.functions else ()
    settings = (*call.arguments[len(subjects) :], *call.given[len(given) :])
    with valuer.binding(_passed(parameters, settings, valuer)):
        if given and (conditional := _declared_conditional(subjects, given, points, role, valuer)) is not None:
            return conditional
        both = _joint((*subjects, *given), points, role, valuer)
        if given and role in ("cdf", "mgf"):
            raise UndecidedError("a conditional CDF is not worked out")
        return (
            both / interior(_joint(given, points[len(subjects) :], role, valuer), valuer.trial is None)
            if given
            else both
        )


def _given_event(subject: Node, role: str, call: Call, valuer: Valuer) -> sp.Expr:
    """F(x | X > 1) and f(x | X > 1)."""
    (point,), variable = call.arguments, valuer.space.random(subject)
    if role == "cdf" or not distribution_of(variable).continuous:
        return valuer.value(Probability(make_relation(subject, "≤" if role == "cdf" else "=", point), call.given))
    if any(name.is_capital and name != subject for name in find_names(*call.given)):
        raise UndecidedError("a density given an event about another variable is not worked out")
    density = _joint((subject,), (point,), role, valuer) / valuer.value(
        Probability(LogicalOperation("and", call.given))
    )
    inside = valuer.truth(*(each.substitute_nodes({subject: point}) for each in call.given))
    return _seen(sp.Piecewise((density, inside), (0, True)), role, valuer)


def _value_in(condition: Node) -> Node:
    return pair[1] if (pair := equated(condition)) else condition


def _declared_conditional(
    subjects: tuple[Node, ...], given: tuple[Node, ...], points: tuple[Node, ...], role: str, valuer: Valuer
) -> sp.Expr | None:
    if not any(law.conditioning and law.names == subjects for law in valuer.ledger.laws.values()):
        return None
    space, before = valuer.space, valuer.space.fixed
    space.fixed = before | dict(zip(given, map(valuer.value, points[len(subjects) :]), strict=True))
    try:
        return _joint(subjects, points[: len(subjects)], role, valuer)
    finally:
        space.fixed = before


def _joint(subjects: tuple[Node, ...], arguments: tuple[Node, ...], role: str, valuer: Valuer) -> sp.Expr:
    space = valuer.space
    variables = list(map(space.random, subjects))
    space.require_independent(*variables)
    if role == "mgf":
        return E(sp.exp(sp.Add(*(valuer.value(t) * x for t, x in zip(arguments, variables, strict=True))))).value
    pairs = [(x, space.point(x, argument)) for x, argument in zip(variables, arguments, strict=True)]
    sources = find_sources(*variables)
    if role == "cdf" or not all(source.continuous for source in sources):
        relation = sp.Le if role == "cdf" else sp.Eq
        if len(pairs) == 1 and is_random(pairs[0][1]):
            return formula_of(pairs[0][0], role, pairs[0][1])
        return space.probability(sp.And(*(relation(x, point, evaluate=False) for x, point in pairs)))
    if len(pairs) == len(sources) or len(pairs) == 1:
        return _seen(sp.Mul(*(formula_of(x, role, point) for x, point in pairs)), role, valuer)
    if len(sources) > 1 or set(variables) != set(sources[0].symbols):
        raise UndecidedError("the joint density of functions of variables is not worked out")
    at = dict(pairs)
    pieces = [(body, sp.And(*(side.xreplace(at) >= 0 for side in sides))) for body, sides in sources[0].get_pieces()]
    inside = [(body.xreplace(at), where) for body, where in pieces if where is not sp.false]
    return _seen(sp.Piecewise(*inside, (0, True)), role, valuer)


def _seen(value: sp.Expr, role: str, valuer: Valuer) -> sp.Expr:
    if valuer.trial and role:
        valuer.trial.saw(value, (0, 1) if role == "cdf" else (0,))
    return value


@lru_cache(maxsize=256)
def distribution_of(variable: sp.Expr) -> DeclaredVariable:
    with use_conditions(condition for source in find_sources(variable) for condition in source.conditions):
        return derive_distribution(RandomVariable(variable)).distribution


def listed_values(variable: sp.Expr) -> list[sp.Expr] | None:
    """The values of a variable, if they can be listed."""
    law = distribution_of(variable)
    return [value for (value,) in law.get_outcomes()] if law.size else None


def formula_of(variable: sp.Expr, role: str, point: sp.Expr) -> sp.Expr:
    """The density, mass or CDF of a variable at a point that may be any real number."""
    law = distribution_of(variable)
    if law.continuous:
        with use_conditions(law.conditions):
            spans = compute_cdf_spans(law) if role == "cdf" else law.spans  # type: ignore[arg-type, attr-defined]
        x, pieces, level = law.symbol, [], sp.S.Zero
        for body, lower, upper in spans:
            pieces += [(level, x < lower), (body, x <= upper)]
            level = body.xreplace({x: upper}) if role == "cdf" and upper.is_finite else sp.S.Zero
        return _at(sp.Piecewise(*pieces, (int(role == "cdf"), True)), x, point)
    if role != "cdf" and hasattr(law, "mass"):
        return sp.Piecewise((law.mass(point), (point >= law.support[0]) & (point <= law.support[1])), (0, True))
    if not law.size:
        raise UndecidedError("no formula was found for its CDF")
    relation = sp.Ge if role == "cdf" else sp.Eq
    return sp.Add(*(sp.Piecewise((p, relation(point, x)), (0, True)) for (x,), p in law.get_outcomes().items()))


def _at(formula: sp.Expr, x: sp.Expr, point: sp.Expr) -> sp.Expr:
    """A formula at a point. Of a formula by cases, only the case that holds there is worked out."""
    if isinstance(formula, sp.Piecewise):
        for body, where in formula.args:
            if (holds := where.subs(x, point)) is not sp.false:
                return body.subs(x, point) if holds is sp.true else formula.subs(x, point)
    return formula.subs(x, point)


def by_formula(event: sp.Basic) -> sp.Expr:
    """The probability of an event whose edge runs over all values, as it does under an integral."""
    if isinstance(event, sp.Rel) and is_random(event.lhs) != is_random(event.rhs):
        event = event if is_random(event.lhs) else event.reversed
        is_continuous = find_random_symbols(event.lhs)[0].source.continuous
        if isinstance(event, sp.Eq):
            return sp.S.Zero if is_continuous else formula_of(event.lhs, "mass", event.rhs)
        if isinstance(event, sp.Le | sp.Gt) or (is_continuous and not isinstance(event, sp.Ne)):
            below = formula_of(event.lhs, "cdf", event.rhs)
            return below if isinstance(event, sp.Le | sp.Lt) else 1 - below
    raise UndecidedError("no formula was found for a probability in it")


def interior(value: sp.Expr, wanted: bool = True) -> sp.Expr:
    """A formula by cases, inside the support: where it is not just 0 or 1."""
    if not wanted or not value.has(sp.Piecewise):
        return value
    bodies = list(dict.fromkeys(body for body, _ in sp.piecewise_fold(value).args if body != 0))
    if len(inside := [body for body in bodies if body != 1] or bodies) != 1:
        raise UndecidedError("its formula differs from one range to the next")
    return inside[0]


def from_table(value: sp.Expr) -> sp.Expr:
    """`value` as a printed table gives it: z to two places, and Φ(z) to four."""

    def printed(number: sp.Expr, places: int) -> sp.Expr:
        return sp.Rational(str(round_to_places(number, places))) if number.is_number else number

    value = value.replace(NormalQuantile, lambda level: printed(NormalQuantile(level), 2))
    return value.replace(Phi, lambda z: printed(Phi(printed(z, 2)), 4))
