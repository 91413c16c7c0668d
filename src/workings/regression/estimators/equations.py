"""Solves each equation of a model for the variable that it defines, and orders the definitions."""

from graphlib import CycleError, TopologicalSorter

from workings.algebra.semantics.samples import get_sample_stem
from workings.regression.estimators.roles import ERROR_LETTERS, NameClass, NameRoles, classify_name, find_outer_names
from workings.regression.estimators.statements import find_index_letters, find_lags, make_statement_error
from workings.syntax import Chain, Name, Neg, Node, equation, find_names, get_terms, make_sum


def orient_equation(chain: Chain, roles: NameRoles) -> Chain:
    """Rewrite a + u = Y, Y - a = u or u = Y - a as Y = a + u. Return any other `chain` unchanged."""
    left, right = chain.sides

    def is_source(name: Name) -> bool:
        return roles.is_random(name) or name.letter in ERROR_LETTERS

    has_source = any(map(is_source, find_outer_names(right)))
    if not any(map(is_source, find_outer_names(chain))) or (isinstance(left, Name) and has_source):
        return chain
    terms = [*get_terms(left), *map(_negate_term, get_terms(right))]
    names = [name for term in terms if isinstance(name := term.body if isinstance(term, Neg) else term, Name)]
    outcomes = [name for name in names if classify_name(name) == NameClass.VARIABLE and not is_source(name)]
    if isinstance(right, Name) and not isinstance(left, Name) and not outcomes:
        return equation(right, left)
    if len(outcomes) != 1:
        return chain
    (outcome,) = outcomes
    others = [term for term in terms if term not in (outcome, Neg(outcome))]
    if len(others) < len(terms) - 1:
        return chain
    return equation(outcome, make_sum(others if Neg(outcome) in terms else list(map(_negate_term, others))))


def sort_definitions(chains: list[Chain]) -> dict[Name, Node]:
    """Return the definitions of random variables in `chains`, in topological order."""
    definitions: dict[Name, Chain] = {}
    for chain in dict.fromkeys(chains):
        name = chain.first
        if not isinstance(name, Name) or name.accent == "bar" or find_lags(name):
            raise make_statement_error(chain, "Write one variable on the left, as in Y_i = a + bX_i + u_i.")
        if not set(find_index_letters(chain.last)) <= set(find_index_letters(name)):
            raise make_statement_error(chain, "Each index on the right must also be on the left.")
        if any(is_same_variable(name, other) for other in definitions):
            raise make_statement_error(chain, "Another equation defines the same variable. Keep one of them.")
        definitions[name] = chain
    dependencies = {
        name: [other for other in definitions if any(is_same_variable(other, used) for used in find_names(chain.last))]
        for name, chain in definitions.items()
    }
    try:
        return {name: definitions[name].last for name in TopologicalSorter(dependencies).static_order()}
    except CycleError as error:
        raise make_statement_error(
            definitions[error.args[1][0]],
            "It defines a variable from itself or from its own lags. Write the variable in terms of the errors alone, "
            "or state its moments, such as Cov(Y_i, Y_{i+1}).",
        ) from None


def is_same_variable(first: Name, second: Name) -> bool:
    """Return whether `first` and `second` can denote one variable: Y_i and Y_{i-1} can, but Y_1 and Y_2 cannot."""
    if get_sample_stem(first) != get_sample_stem(second) or second.accent == "bar":
        return get_sample_stem(first) == get_sample_stem(second)
    return len(first.subscripts) == len(second.subscripts) and all(
        one == other or find_index_letters(Name("", (one, other)))
        for one, other in zip(first.subscripts, second.subscripts, strict=True)
    )


def _negate_term(term: Node) -> Node:
    return term.body if isinstance(term, Neg) else Neg(term)
