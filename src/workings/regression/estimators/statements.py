"""Classifies the statements of a model by their form, and rejects unsupported forms."""

import re
from dataclasses import dataclass, field, replace
from itertools import pairwise

from workings.algebra.prover.index_ranges import is_index_letter
from workings.algebra.semantics.ellipses import is_ellipsis
from workings.algebra.semantics.samples import get_sample_stem
from workings.errors import LimitError, WorkingsError
from workings.limits import MAX_OBSERVATION_LAG
from workings.notation.text import text
from workings.regression.least_squares.arguments import INDEX_LETTERS
from workings.syntax import (
    Add,
    Apply,
    Brackets,
    Chain,
    DistributionNode,
    Infinity,
    Link,
    LogicalOperation,
    Moment,
    Name,
    Neg,
    Node,
    Number,
    Probability,
    QualifiedStatement,
    StatementList,
    equation,
    find_names,
    find_nodes,
    make_relation,
)

EQUALITIES = ("=", ":=", "≡", "≝")
INEQUALITIES = ("<", "≤", ">", "≥", "≠")
_SHIFTED_INDEX = re.compile(r"([a-z])([+-]\d+)")
_INDEX_EXPRESSION = re.compile(rf"(?<![A-Za-z])[{''.join(INDEX_LETTERS)}](?![A-Za-z])")


@dataclass(frozen=True)
class MomentEquation:
    """`left` = `right`. With `min_lag`, only for two indices that are at least that far apart."""

    source: Node
    left: Node
    right: Node
    min_lag: int | None = None


@dataclass(frozen=True)
class DistributionStatement:
    source: Node
    name: Name
    distribution: DistributionNode
    given: tuple[Node, ...]


@dataclass(frozen=True)
class IndependenceStatement:
    source: Node
    left: tuple[Name, ...]
    right: tuple[Name, ...]


@dataclass
class ModelStatements:
    # Equations without a moment: definitions of random variables, and equations between constants.
    equations: list[Chain] = field(default_factory=list)
    moment_equations: list[MomentEquation] = field(default_factory=list)
    inequalities: list[Chain] = field(default_factory=list)
    distributions: list[DistributionStatement] = field(default_factory=list)
    independences: list[IndependenceStatement] = field(default_factory=list)
    # The statements that a working shows in another form: "for |i - j| = 1" becomes the index i + 1.
    restatements: dict[Node, Node] = field(default_factory=dict)


def classify_statements(sources: tuple[Node, ...]) -> ModelStatements:
    statements = ModelStatements()
    for source in sources:
        _add_statement(statements, source, source, ())
    return statements


def make_statement_error(statement: Node, explanation: str) -> WorkingsError:
    return WorkingsError(f"The assumption {text(statement)} cannot be used. {explanation}")


def find_index_letters(*nodes: Node) -> list[str]:
    """Return the observation indices in the subscripts of `nodes`, without shifts: i for Y_i and for Y_{i+1}."""
    subscripts = (subscript for name in find_names(*nodes) for subscript in name.subscripts)
    letters = dict.fromkeys(match[1] if (match := _SHIFTED_INDEX.fullmatch(s)) else s for s in subscripts)
    indices = [letter for letter in letters if letter in INDEX_LETTERS]
    return [letter for letter in letters if letter in indices or (indices == ["t"] and letter == "s")]


def find_lags(*nodes: Node) -> list[int]:
    """Return the shifts of the observation indices in `nodes`: -1 for u_{i-1}."""
    matches = (_SHIFTED_INDEX.fullmatch(subscript) for name in find_names(*nodes) for subscript in name.subscripts)
    return [int(match[2]) for match in matches if match and match[1] in INDEX_LETTERS]


def _add_statement(statements: ModelStatements, source: Node, node: Node, qualifiers: tuple[Node, ...]) -> None:
    match node:
        case QualifiedStatement(inner, conditions):
            return _add_statement(statements, source, inner, (*qualifiers, *conditions))
        case StatementList(operands) | LogicalOperation("and", operands):
            for operand in operands:
                _add_statement(statements, source, operand, qualifiers)
            return None
        case Chain(_, links) if links and not find_nodes(Probability, node):
            return _add_chain(statements, source, node, qualifiers)
    raise make_statement_error(source, "State an equation, a moment, a distribution or independence.")


def _add_chain(statements: ModelStatements, source: Node, chain: Chain, qualifiers: tuple[Node, ...]) -> None:
    chain, min_lag = _apply_qualifiers(statements, source, chain, qualifiers)
    _validate_subscripts(source, chain)
    chain = _replace_point_conditions(source, chain)
    for (left, right), link in zip(pairwise(chain.sides), chain.links, strict=True):
        has_moments = bool(find_nodes(Moment, left, right))
        if link.relation in EQUALITIES and find_nodes(Infinity, left, right):
            raise make_statement_error(source, "The rules for moments need finite values.")
        if link.relation in EQUALITIES and has_moments:
            # In E(X) = E(Y) = 0 each moment equals the first side that is a value.
            value = next((side for side in chain.sides if not find_nodes(Moment, side)), None)
            is_equality = all(other_link.relation in EQUALITIES for other_link in chain.links)
            pairs = [(left, right)]
            if value is not None and is_equality:
                pairs = [(side, value) for side in (left, right) if find_nodes(Moment, side)]
                if not find_nodes(Moment, right) and right != value:
                    statements.equations.append(equation(value, right))
            equations = [MomentEquation(source, *pair, min_lag) for pair in pairs]
            statements.moment_equations += [
                candidate for candidate in equations if candidate not in statements.moment_equations
            ]
        elif link.relation in EQUALITIES:
            statements.equations.append(make_relation(left, "=", right))
        elif link.relation in INEQUALITIES:
            statements.inequalities.append(make_relation(left, link.relation, right))
        elif link.relation == "∈" and isinstance(right, Brackets) and _is_interval(right):
            statements.inequalities.append(make_relation(right.items[0], "<" if right.shape[0] == "(" else "≤", left))
            statements.inequalities.append(make_relation(left, "<" if right.shape[1] == ")" else "≤", right.items[1]))
        elif link.relation in ("~", "~iid") and isinstance(right, DistributionNode) and len(chain.links) == 1:
            subject, given = (left.items[0], left.given) if isinstance(left, Brackets) and left.given else (left, ())
            for name in _parse_name_list(source, subject):
                statements.distributions.append(DistributionStatement(source, name, right, given))
                if link.relation == "~iid" and (letters := find_index_letters(name)):
                    other = rename_index(name, letters[0], "i" if letters[0] == "j" else "j")
                    statements.independences.append(IndependenceStatement(source, (name,), (other,)))
        elif link.relation == "⊥" and len(chain.links) == 1:
            groups = _parse_name_list(source, left), _parse_name_list(source, right)
            statements.independences.append(IndependenceStatement(source, *groups))
        else:
            raise make_statement_error(source, "State the moments that it implies, such as E(u_i) = 0.")


def _is_interval(brackets: Brackets) -> bool:
    return len(brackets.items) == 2 and brackets.shape in ("()", "[]", "[)", "(]")


def _parse_name_list(source: Node, node: Node) -> tuple[Name, ...]:
    """Return the names in X, in (X, Z), or in Y_1, ..., Y_n, which gives Y_i."""
    items = (
        node.items if isinstance(node, StatementList) or (isinstance(node, Brackets) and not node.given) else (node,)
    )
    match items:
        case (Name(_, ("1",)) as first, *middle, Name(_, ("n",))) if any(map(is_ellipsis, middle)):
            return (get_sample_stem(first).with_subscripts("i"),)
    names = tuple(item for item in items if isinstance(item, Name) and not item.accent)
    if len(names) < len(items):
        raise make_statement_error(source, f"Write a variable's name in place of {text(node)}, or state moments.")
    return names


def _apply_qualifiers(
    statements: ModelStatements, source: Node, chain: Chain, qualifiers: tuple[Node, ...]
) -> tuple[Chain, int | None]:
    """Return `chain` under `qualifiers` such as "for i ≠ j", and the minimum distance between its two indices."""
    letters, min_lag = set(find_index_letters(chain)), None
    for qualifier in qualifiers:
        is_about_pair = len(letters) == 2 and {name.letter for name in find_names(qualifier)} == letters
        match qualifier:
            case Name() if is_index_letter(qualifier):
                continue
            case Chain(Name() as index, (Link("=", StatementList((Number(1), *_, Name() | Number()))),)) if (
                is_index_letter(index) and isinstance(qualifier.last, StatementList) and _is_full_range(qualifier.last)
            ):
                continue
            case Chain(Name(), (Link("≠", Name()),)) if is_about_pair:
                min_lag = 1
            case Chain(Name(), (Link("<" | ">", Name()),)) if is_about_pair and _is_symmetric(chain):
                min_lag = 1
            case Chain(Apply("abs", (Add((Name(), Neg(Name()))),)), (Link(relation, Number(lag)),)) if (
                is_about_pair and lag.is_Integer and 0 < lag <= MAX_OBSERVATION_LAG and relation in (">", "≥", "=")
            ):
                if relation != "=":
                    min_lag = int(lag) + (relation == ">")
                    continue
                first, second = sorted(letters)
                if not _is_symmetric(chain):
                    raise make_statement_error(source, f"Write the lag in the subscript, as {first}+{lag}.")
                chain = rename_index(chain, second, f"{first}+{lag}")
                statements.restatements[source] = chain
            case Chain() if not any(map(is_index_letter, find_names(qualifier))) and "=" not in _get_relations(
                qualifier
            ):
                _add_statement(statements, source, qualifier, ())
            case _:
                raise make_statement_error(
                    source,
                    f"The condition {text(qualifier)} is not supported. A statement holds for all i, for i ≠ j or for "
                    r"|i - j| > k. For moments that differ between observations, write Var(Y_i) = \sigma_i^2.",
                )
    return chain, min_lag


def _get_relations(chain: Chain) -> set[str]:
    return {link.relation for link in chain.links}


def _is_full_range(values: StatementList) -> bool:
    """Return whether `values` is 1, ..., n or 1, 2, ..., n."""
    leading = [item for item in values.items[:-1] if not is_ellipsis(item)]
    return leading == [Number(value) for value in range(1, len(leading) + 1)] and isinstance(values.items[-1], Name)


def _is_symmetric(chain: Chain) -> bool:
    """Return whether `chain` relates two observations of one variable to a value without an index."""
    has_index_values = any(map(is_index_letter, find_names(chain)))
    return (
        len({get_sample_stem(name) for name in find_names(chain) if find_index_letters(name)}) == 1
        and not has_index_values
    )


def rename_index[Kind: Node](node: Kind, old_letter: str, new_subscript: str) -> Kind:
    """Return `node` with `new_subscript` for `old_letter`, keeping any shift: u_{i-1} becomes u_{j-1}."""

    def rename_subscript(subscript: str) -> str:
        match = _SHIFTED_INDEX.fullmatch(subscript)
        letter, shift = match.groups() if match else (subscript, "")
        return new_subscript + shift if letter == old_letter else subscript

    names = {name: replace(name, subscripts=tuple(map(rename_subscript, name.subscripts))) for name in find_names(node)}
    renamed = node.substitute_nodes(names | {Name(old_letter): Name(new_subscript)})
    assert isinstance(renamed, type(node))
    return renamed


def _validate_subscripts(source: Node, chain: Chain) -> None:
    if any(abs(lag) > MAX_OBSERVATION_LAG for lag in find_lags(chain)):
        raise LimitError(f"A lag in {text(source)} is above the limit of {MAX_OBSERVATION_LAG}. Use a shorter lag.")
    for name in find_names(chain):
        for subscript in name.subscripts:
            if len(subscript) > 1 and _INDEX_EXPRESSION.search(subscript) and not _SHIFTED_INDEX.fullmatch(subscript):
                raise make_statement_error(source, f"The index {subscript} must be a letter plus or minus a number.")


def _replace_point_conditions(source: Node, chain: Chain) -> Chain:
    """Rewrite E(Y | X = x) = a + bx as E(Y | X) = a + bX."""
    values: dict[Node, Node] = {}
    for condition in (condition for moment in find_nodes(Moment, chain) for condition in moment.given):
        match condition:
            case Chain(Name() as variable, (Link("=", Name() as value),)) if value.letter == variable.letter.lower():
                values |= {condition: variable, value: variable}
            case Name() if condition.accent != "bar" and not find_lags(condition):
                continue
            case _ if not is_ellipsis(condition):
                raise make_statement_error(
                    source, f"Condition on a regressor, as in E(u_i | X_i), in place of {text(condition)}."
                )
    replaced = chain.substitute_nodes(values)
    assert isinstance(replaced, Chain)
    return replaced
