"""Infers which names of a model are random.

Treating a constant as random only leaves a result less simplified, but treating a random variable as constant makes it
false. An ambiguous name is therefore random, or the query is rejected.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from workings.algebra.semantics.samples import get_sample_stem
from workings.errors import WorkingsError
from workings.notation.text import text
from workings.syntax import (
    Add,
    Apply,
    Brackets,
    Div,
    Moment,
    Mul,
    Name,
    Neg,
    Node,
    Number,
    Power,
    Sum,
    find_names,
    find_nodes,
    get_terms,
    sympy_to_ast,
)
from workings.syntax.names import GREEK_LETTERS

ERROR_LETTERS = frozenset({"u", "v", "e", "epsilon", "varepsilon", "eta", "nu"})
_COEFFICIENT_LETTERS = frozenset("abcdkmnp")


class NameClass(IntEnum):
    """What a name's spelling suggests. In a product, the name of the highest class is the coefficient."""

    VARIABLE = 0
    NEUTRAL = 1
    LATIN_COEFFICIENT = 2
    GREEK_COEFFICIENT = 3


def classify_name(name: Name) -> NameClass:
    if name.accent in ("hat", "tilde") or name.letter in ERROR_LETTERS or name.letter in ("x", "y", "z"):
        return NameClass.VARIABLE
    if name.letter in GREEK_LETTERS:
        return NameClass.GREEK_COEFFICIENT
    if len(name.letter) > 1 or name.is_capital:
        return NameClass.VARIABLE
    return NameClass.LATIN_COEFFICIENT if name.letter in _COEFFICIENT_LETTERS else NameClass.NEUTRAL


def find_outer_names(*nodes: Node) -> list[Name]:
    """Return the names outside any moment, excluding summation indices and the e of e^x."""
    hidden: dict[Node, Node] = dict.fromkeys(find_nodes(Moment, *nodes), sympy_to_ast(0))
    for power in find_nodes(Power, *nodes):
        if power.base == Name("e") and not isinstance(power.exponent, Number):
            hidden[power] = power.exponent.substitute_nodes(hidden)
    indices = {total.index for total in find_nodes(Sum, *nodes)}
    return [name for name in find_names(*(node.substitute_nodes(hidden) for node in nodes)) if name not in indices]


@dataclass
class NameRoles:
    """`random` holds stems, such as Y for Y_i. `constant` holds names that are declared constant."""

    random: set[Name] = field(default_factory=set)
    constant: set[Name] = field(default_factory=set)
    # The sample size and the indices, which are neither variables nor coefficients.
    counters: frozenset[Name] = frozenset(map(Name, "nij"))

    def is_random(self, node: Node) -> bool:
        return any(get_sample_stem(name) in self.random for name in find_outer_names(node))

    def declare_random(self, names: Iterable[Name]) -> None:
        self.random |= {get_sample_stem(name) for name in names if name not in self.constant}

    def declare_sole_names(self, arguments: Iterable[Node]) -> None:
        """Declare random each name that is the only one in its argument, as x is in E(x) and in E(x²)."""
        name_lists = (find_outer_names(argument) for argument in arguments)
        self.declare_random(names[0] for names in name_lists if len(names) == 1)

    def infer_from_expression(self, node: Node) -> None:
        """Declare the variable of each term of `node` random."""
        self.declare_random(name for name in find_outer_names(node) if classify_name(name) == NameClass.VARIABLE)
        self._infer_from_term(node)

    def infer_from_question(self, arguments: Sequence[Node]) -> None:
        """Declare the random variables in `arguments`, the arguments of the queried moment.

        If X occurs, x is one of its values. If an estimator such as β̂ occurs, x is a data value.
        """
        names = find_outer_names(*arguments)
        capitals = [name for name in names if name.is_capital and name.letter not in GREEK_LETTERS]
        lowered = {name.letter.lower() for name in capitals}
        lowered |= set("xz") if any(name.accent == "hat" for name in names) else set()
        self.constant |= {
            name for name in names if name.letter in lowered and not (name.accent or self.is_random(name))
        }
        self.declare_random(name for name in names if classify_name(name) == NameClass.VARIABLE)
        for argument in arguments:
            match find_outer_names(argument):
                case [name] if classify_name(name) == NameClass.NEUTRAL or (
                    classify_name(name) == NameClass.GREEK_COEFFICIENT and name.letter != "mu"
                ):
                    self.declare_random([name])
                case _ if not self.is_random(argument):
                    self.declare_random(name for name in find_plain_terms(argument) if name.letter in tuple("dmp"))
                    self._infer_from_term(argument)
                case _ if not capitals:
                    self._infer_from_term(argument)
                case _:
                    # In X + t the letter t is a shift, but w in X + w and r in X + br are variables.
                    self.declare_random(name for name in find_plain_terms(argument) if name.letter == "w")
                    for term in get_terms(argument):
                        if len(set(map(classify_name, find_outer_names(term)))) > 1 and not self.is_random(term):
                            self._infer_from_term(term)

    def _infer_from_term(self, node: Node) -> None:
        match node:
            case Add(terms):
                for term in terms:
                    self._infer_from_term(term)
            case Neg(body) | Brackets((body,)) | Sum(body):
                self._infer_from_term(body)
            case _:
                self._infer_from_product(node)

    def _infer_from_product(self, node: Node) -> None:
        factors = _flatten_product(node)
        random_factors = [factor for factor in factors if self.is_random(factor)]
        for factor in random_factors:
            if isinstance(factor, Add):
                self._infer_from_term(factor)
        candidates = [factor for factor in factors if isinstance(factor, Name)] if random_factors else [node]
        names = [name for name in find_outer_names(*candidates) if self._is_undecided(name)]
        classes = {name: classify_name(name) for name in names}
        highest = max(classes.values(), default=NameClass.VARIABLE)
        variables = [name for name in names if classes[name] < highest]
        if not random_factors and not variables and highest == NameClass.NEUTRAL:
            variables = names
        if not random_factors and not variables and len(names) > 1 and not find_nodes(Add, node):
            raise make_role_error(f"It is unclear which factor of {text(node)} is random.", names[-1])
        self.declare_random(variables)

    def _is_undecided(self, name: Name) -> bool:
        return name not in self.constant and name not in self.counters and get_sample_stem(name) not in self.random


def find_plain_terms(formula: Node) -> list[Name]:
    """Return the names that are terms of `formula` without a coefficient."""
    return [term for term in find_unsigned_terms(formula) if isinstance(term, Name)]


def find_unsigned_terms(formula: Node) -> list[Node]:
    return [term.body if isinstance(term, Neg) else term for term in get_terms(formula)]


def make_role_error(cause: str, name: Name) -> WorkingsError:
    return WorkingsError(
        f"{cause} Assume a moment of each random name, such as Var({text(name)}) > 0, and declare a constant by "
        f"Var({text(name)}) = 0."
    )


def _flatten_product(node: Node) -> list[Node]:
    match node:
        case Mul() | Div() | Neg() | Brackets() | Apply():
            return [factor for child in node.iter_children() for factor in _flatten_product(child)]
        case Power(base, exponent):
            return _flatten_product(exponent if base == Name("e") and not isinstance(exponent, Number) else base)
    return [node]
