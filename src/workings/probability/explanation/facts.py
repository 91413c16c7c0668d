"""Supplied facts, such as a tabulated value of Φ: each is verified, and then used in place of the exact value."""

from collections.abc import Iterator

import sympy as sp

from workings.answer.steps import Prose, Step
from workings.errors import WorkingsError
from workings.exact.balls import compute_sign
from workings.exact.decimals import round_decimal, round_to_places
from workings.exact.normal import Phi
from workings.exact.rationals import count_decimal_places
from workings.exact.tails import compute_quantile
from workings.notation.text import text
from workings.probability.explanation.areas import introduce_standard_normal
from workings.probability.explanation.context import ExplanationContext, SuppliedFact, is_reordering
from workings.probability.families.normal import Normal
from workings.probability.model.symbols import RandomSymbol
from workings.probability.model.variables import coerce_event, coerce_variable
from workings.probability.solver.queries import solve_query
from workings.probability.solver.records import Query
from workings.syntax import (
    Chain,
    Link,
    Moment,
    Name,
    Node,
    Number,
    Probability,
    Quantile,
    RoundedNumber,
    ast_to_sympy,
    is_readable,
    make_relation,
    sympy_to_ast,
)
lazy from workings.notation.reader import read


def verify_fact(context: ExplanationContext, supplied: str) -> SuppliedFact:
    """Parse and verify `supplied` with the names of `context`. Z is a standard Normal unless it is one of them."""
    match read(supplied):
        case Chain(left, (Link("=" | "≈", right),)):
            local_names = {context.names.get_name(symbol): symbol for symbol in context.symbols}
            readings = [_interpret_fact(left, right, local_names, supplied)]
            if readings[0].value != ast_to_sympy(right) and Name("Z") in local_names:
                readings.append(
                    _interpret_fact(
                        left, right, {name: local_names[name] for name in local_names if name != Name("Z")}, supplied
                    )
                )
            for fact in readings:
                if fact.is_exact or _is_rounding_of(fact.value, right):
                    return fact
            value = readings[0].value
            actual = value if value.free_symbols else round_decimal(value, max(4, getattr(right, "places", 0) or 0))
            raise WorkingsError(
                f"The supplied fact {supplied} is false: the value is {actual}. Correct it or remove it from using=."
            )
    raise WorkingsError(rf'A supplied fact is one equation, such as r"\Phi(1) = 0.8413", but this is {supplied!r}.')


def _interpret_fact(left: Node, right: Node, local_names: dict[Name, RandomSymbol], supplied: str) -> SuppliedFact:
    standard = Normal(0, sd=1)
    queries: dict[Node, Query] = {}

    def resolve_variable(node: Node) -> sp.Basic | None:
        if not isinstance(node, Name) or (node not in local_names and not node.letter.isupper()):
            return None
        if node not in local_names and node != Name("Z"):
            available = ", ".join(sorted(map(text, local_names)))
            raise WorkingsError(
                f"The supplied fact {supplied} names {text(node)}. The variables here are {available}, and Z."
            )
        return local_names.get(node, standard.symbol)

    def resolve_quantity(node: Node) -> sp.Basic | None:
        if isinstance(node, Quantile):
            return compute_quantile(
                node.distribution.family, ast_to_sympy(node.level), *_evaluate_parameters(node.distribution)
            )
        if not isinstance(node, Probability | Moment):
            return None
        given = (
            coerce_event(sp.And(*(ast_to_sympy(child, resolve_variable) for child in node.given)))
            if node.given
            else None
        )
        if isinstance(node, Probability):
            queries[node] = Query("P", (), coerce_event(ast_to_sympy(node.event, resolve_variable)), given)
        else:
            queries[node] = Query(
                node.operator,
                tuple(coerce_variable(ast_to_sympy(a, resolve_variable)) for a in node.arguments),
                None,
                given,
            )
        return solve_query(queries[node]).value

    value, claimed = ast_to_sympy(left, resolve_quantity), ast_to_sympy(right)
    difference = sp.expand(_normalize_phi(value - claimed))
    return SuppliedFact(
        left,
        value,
        right,
        difference == 0 or (difference.is_number and compute_sign(difference) == 0),
        queries.get(left),
    )


def _evaluate_parameters(distribution: Node) -> list[sp.Basic]:
    return [] if distribution.family == "N" else [ast_to_sympy(parameter) for parameter in distribution.parameters]  # type: ignore[attr-defined]


def _is_rounding_of(value: sp.Expr, supplied_value: Node) -> bool:
    """Whether `supplied_value` has at least two decimal places and `value` rounds to it."""
    decimal_counts = [
        child.places for child in supplied_value.walk_tree() if isinstance(child, Number) and child.places
    ]
    if value.free_symbols or not decimal_counts or max(decimal_counts) < 2:
        return False
    return bool(sp.Rational(str(round_to_places(value, max(decimal_counts)))) == ast_to_sympy(supplied_value))


def state_facts(context: ExplanationContext, facts: list[SuppliedFact]) -> Iterator[Step]:
    local_names = set(map(context.names.get_name, context.symbols))
    for fact in facts:
        left = fact.left
        if Name("Z") in set(left.walk_tree()) - local_names:
            yield from introduce_standard_normal(context)
            left = left.substitute_nodes({Name("Z"): context.names.get_name(context.standard_normal)})
        context.facts.append(fact._replace(left=left))
        if fact.is_exact and fact.query is not None:
            context.visit_once(fact.query.key)
        yield Step(Prose(t"We are given that {make_relation(left, '=' if fact.is_exact else '≈', fact.right)}."))


def conclude_with_facts(context: ExplanationContext, chain: Chain, value: sp.Expr, boxed: bool) -> Chain:
    """Extend `chain` to `value`: through the supplied values of Φ if they determine it, and otherwise exactly."""
    unknowns = {
        sp.Dummy(f"fact{index}"): fact
        for index, fact in enumerate(context.facts)
        if fact.value.has(Phi) and not fact.is_exact
    }
    formula = _normalize_phi(value) if unknowns else value
    for unknown, fact in unknowns.items():
        fact_value = sp.expand(_normalize_phi(fact.value))
        if (
            (phi := min(fact_value.atoms(Phi), key=str, default=None)) is not None
            and (slope := fact_value.coeff(phi)).is_Rational
            and slope
        ):
            formula = sp.expand(formula.xreplace({phi: (unknown - fact_value + slope * phi) / slope}))
    if formula.has(Phi) or not formula.has(*unknowns) or value.free_symbols:
        if value.free_symbols and chain.links and is_reordering(chain.last, context.make_number(value)):
            return chain
        omits_decimal = not boxed and is_readable(value) and not value.has(sp.Function)
        return (
            chain.with_equality(context.make_number(value)) if omits_decimal else context.conclude_chain(chain, value)
        )
    shape = sympy_to_ast(formula)
    chain = chain.with_equality(
        shape.substitute_nodes({Name.from_symbol(unknown): fact.left for unknown, fact in unknowns.items()})
    )
    chain = chain.with_link(
        "≈", shape.substitute_nodes({Name.from_symbol(unknown): fact.right for unknown, fact in unknowns.items()})
    )
    result = formula.xreplace({unknown: ast_to_sympy(fact.right) for unknown, fact in unknowns.items()})
    if formula.is_Symbol:
        return chain
    decimal_count = count_decimal_places(result, 8)
    return (
        chain.with_link("≈", RoundedNumber(result))
        if decimal_count is None
        else chain.with_equality(Number(result, decimal_count))
    )


def _normalize_phi(value: sp.Expr) -> sp.Expr:
    """Rewrite `value` with Φ at positive arguments only, as in a printed table."""
    return value.replace(Phi, lambda z: 1 - Phi(-z) if z.could_extract_minus_sign() else Phi(z))
