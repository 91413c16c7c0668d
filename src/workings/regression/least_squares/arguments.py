"""Parsing of the arguments of a symbolic question (formula, unknowns, assumptions), and queries on its indices."""

import re
import string
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import sympy as sp

from workings.algebra.budget import UndecidedError
from workings.algebra.prover.facts import ContradictionError
from workings.errors import LimitError, WorkingsError
from workings.inputs.keys import parse_name
from workings.inputs.numbers import number
from workings.limits import MAX_EXPANSION_DEGREE
from workings.notation.reader import read
from workings.notation.text import text
from workings.syntax import (
    Add,
    Chain,
    EllipsisNode,
    Mul,
    Name,
    Node,
    Number,
    Power,
    Prime,
    Product,
    StatementList,
    Sum,
    Transpose,
    find_names,
    find_nodes,
    sympy_to_ast,
)

INDEX_LETTERS = ("i", "j", "t", "k")

# The reader keeps words as a comment on a relation. These change what the relation states.
_QUALIFIER = re.compile(
    r"\b(?:unless|except|excluding|otherwise|else|until|neither|nor|never|false|not(?! necessarily))\b", re.IGNORECASE
)
_ZERO_OUTSIDE_SUPPORT = re.compile(r"\b(?:0|zero)\W*(?:text\W*)?(otherwise|else)\W*$")


def parse_formula(argument: object, label: str, context: Iterable[object] = ()) -> Node:
    """Parse LaTeX or convert a SymPy expression. A prime becomes a transpose, and each sum gets its index and limits.

    `label` names the argument in error messages. `context` holds the question's other arguments as they were passed,
    which distinguish a name such as `inc` from a product.
    """
    if isinstance(argument, sp.Basic):
        argument = sympy_to_ast(argument.xreplace({x: number(x) for x in argument.atoms(sp.Float)}))
    if not isinstance(argument, str | Node):
        raise WorkingsError(
            f"{label} must be LaTeX in a string, or a SymPy expression, not a {type(argument).__name__}."
        )
    items = (item for context_argument in context for item in argument_to_list(context_argument))
    texts = [str(item) for item in items if isinstance(item, str | sp.Symbol)]
    if isinstance(argument, Node):
        return _complete_notation(argument)
    formula = read(argument, texts)
    qualifiers = set(_QUALIFIER.findall(collect_words(formula))) - set(_ZERO_OUTSIDE_SUPPORT.findall(argument))
    if qualifiers:
        raise WorkingsError(
            f'{label} has the qualifier "{min(qualifiers)}", which is not supported. State relations that all hold.'
        )
    return _complete_notation(formula)


def collect_words(formula: Node) -> str:
    """Return the comments on the relations of `formula`, and its names: a word outside a text command parses as one."""
    comments = [link.reason for chain in formula.walk_tree() if isinstance(chain, Chain) for link in chain.links]
    return " ".join([*comments, *(name.letter for name in find_names(formula))])


def validate_expansion_degree(formula: Node, max_degree: int = MAX_EXPANSION_DEGREE) -> Node:
    """Return `formula`, or raise LimitError if expanding it multiplies more than `max_degree` sums."""
    if _compute_degree(formula) > max_degree:
        raise LimitError(
            f"A formula can multiply at most {max_degree} sums or brackets. Define names for subexpressions."
        )
    return formula


@contextmanager
def convert_algebra_errors(label: str) -> Iterator[None]:
    """Convert an undecided or contradictory result of the algebra to a WorkingsError about `label`."""
    try:
        yield
    except (UndecidedError, ContradictionError) as error:
        raise WorkingsError(f"{label} cannot be worked out: {error}. Check it and the assumptions.") from None


def resolve_unknowns(over: object, formula: Node) -> dict[object, Name]:
    """Map each item of `over` to its name in `formula`. An item may omit the bold font."""
    keys = argument_to_list(over)
    if not keys:
        raise WorkingsError('over= must name the unknowns, as in over=["b_0", "b_1"].')
    names = find_names(formula)
    unknowns = {}
    for key in keys:
        requested_name = parse_name(key)
        matches = [name for name in names if replace(name, bold=requested_name.bold) == requested_name]
        if not matches:
            available_names = ", ".join(map(text, names)) or "none"
            raise WorkingsError(
                f"The unknown {text(requested_name)} does not occur in the formula. Its names are: {available_names}."
            )
        unknowns[key] = requested_name if requested_name in matches else matches[0]
    if len(set(unknowns.values())) < len(keys):
        raise WorkingsError("over= names an unknown twice. List each once.")
    return unknowns


def parse_assumptions(assume: object, context: Iterable[object] = ()) -> tuple[Node, ...]:
    """Parse `assume` into single statements. `context` is as for `parse_formula`."""
    arguments = [assume, *context]
    parsed = (parse_formula(item, "An assumption", arguments) for item in argument_to_list(assume))
    statements = tuple(
        child for node in parsed for child in (node.items if isinstance(node, StatementList) else [node])
    )
    for statement in statements:
        if not any(isinstance(child, Chain) for child in statement.walk_tree()):
            raise WorkingsError(f'{text(statement)} states nothing. An assumption is a relation, such as "w_i > 0".')
    return statements


def has_any_name(node: Node, names: Iterable[Name]) -> bool:
    return not set(names).isdisjoint(node.walk_tree())


def find_sums(*nodes: Node) -> list[Sum]:
    return find_nodes(Sum, *nodes)


def is_observed(name: Name, index: Name | None) -> bool:
    """Return whether `name` is `index` or has it as a subscript."""
    return index is not None and (name == index or index.letter in name.subscripts)


def unify_sum_indices(node: Node, index: Name) -> Node:
    """Return `node` with `index` as the index of each sum whose summand does not use it already."""
    node = node.map_children(lambda child: unify_sum_indices(child, index))
    if not isinstance(node, Sum) or not node.index:
        return node
    outer_names = find_names(node.body.substitute_nodes(dict.fromkeys(find_sums(node.body), EllipsisNode())))
    return node if any(is_observed(name, index) for name in outer_names) else rename_index(node, node.index, index)


def rename_index(node: Node, old: Name, new: Name) -> Node:
    """Return `node` with the index `old` replaced by `new`, in subscripts too."""
    replacements = {
        name: replace(
            name,
            subscripts=tuple(new.letter if subscript == old.letter else subscript for subscript in name.subscripts),
        )
        for name in find_names(node)
    }
    return node.substitute_nodes(replacements | {old: new})


def choose_unused_letter(letters: Iterable[str], used_names: Iterable[Name]) -> str:
    """Return the first of `letters` that no name in `used_names` has, or else an unused Latin letter."""
    used_letters = {name.letter for name in used_names}
    return next(letter for letter in (*letters, *reversed(string.ascii_letters)) if letter not in used_letters)


def argument_to_list(argument: object) -> list[object]:
    return (
        list(argument)
        if isinstance(argument, list | tuple | set | frozenset)
        else []
        if argument is None
        else [argument]
    )


def _compute_degree(node: Node) -> int:
    """Return the maximum number of sums in a product of `node`, counted with their exponents."""
    child_degrees = list(map(_compute_degree, node.iter_children()))
    match node:
        case Power(_, Number(exponent)):
            return int(child_degrees[0] * abs(exponent))
        case Mul():
            return sum(child_degrees)
        case Add() | Sum() | Name(accent="bar"):
            return max([*child_degrees, 1])
    return max(child_degrees, default=0)


def _complete_notation(node: Node) -> Node:
    node = node.map_children(_complete_notation)
    if isinstance(node, Prime):
        return Transpose(node.body)
    if not isinstance(node, Sum | Product):
        return node
    subscripts = [subscript for name in find_names(node.body) for subscript in name.subscripts]
    index = node.index or next((Name(letter) for letter in INDEX_LETTERS if letter in subscripts), None)
    if index is None or (not any(is_observed(name, index) for name in find_names(node.body)) and node.upper is None):
        raise WorkingsError(f"Nothing in {text(node)} has an index. Write the observations as X_i and Y_i.")
    if isinstance(node.lower, Chain):
        raise WorkingsError(f"The sum {text(node)} must run over a range, such as i = 1 to n.")
    for subscript in subscripts:
        if re.search(rf"\b{index.letter}\b", subscript) and subscript != index.letter:
            raise WorkingsError(
                f"The index {subscript} is shifted. Give that series a name of its own, such as Z_{index.letter}."
            )
    return replace(node, index=index, lower=node.lower or sympy_to_ast(1), upper=node.upper or Name("n"))
