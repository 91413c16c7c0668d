"""The constraints on a model's parameters, and their validation for symbols or for values."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import sympy as sp

from workings.algebra.semantics.indices import substitute_index
from workings.errors import WorkingsError
from workings.notation.text import text
from workings.regression.estimators.statements import find_index_letters
from workings.regression.least_squares.evaluation.rows import ObservedValues
from workings.syntax import (
    Chain,
    Moment,
    Name,
    Node,
    Product,
    Sum,
    ast_to_sympy,
    find_names,
    make_relation,
    sympy_to_ast,
)

_VIOLATIONS: frozendict[str, Callable[[sp.Expr], bool | None]] = frozendict({
    "=": lambda difference: difference.is_number and difference.is_nonzero,
    "≠": lambda difference: difference.is_zero,
    "<": lambda difference: difference.is_extended_nonnegative,
    "≤": lambda difference: difference.is_extended_positive,
    ">": lambda difference: difference.is_extended_nonpositive,
    "≥": lambda difference: difference.is_extended_negative,
})  # fmt: skip
# The letters of standard deviations.
SCALE_LETTERS = ("sigma", "tau", "s")


class Requirement(NamedTuple):
    """`relation` is in terms of the model's parameters. `description` is its text in an error message."""

    relation: Chain
    description: str


def require_nonnegative(value: Node, subject: Node) -> Requirement:
    return Requirement(make_relation(value, "≥", sympy_to_ast(0)), f"{text(subject)} ≥ 0")


@dataclass
class ParameterAssignment:
    """Values for some names. `evaluate_total` returns a sum or a mean of `columns`, or None if it has no data."""

    values: Mapping[Name, sp.Expr] = frozendict()
    columns: Mapping[Name, ObservedValues] = frozendict()
    evaluate_total: Callable[[Node], sp.Expr | None] = lambda node: None
    _unknowns: dict[Node, sp.Symbol] = field(default_factory=dict)

    def evaluate_formula(self, node: Node) -> sp.Expr:
        """Return the value of `node`, with a real symbol for each subexpression that has no value."""
        return ast_to_sympy(node, self._evaluate_node)

    def validate_requirements(self, requirements: Iterable[Requirement]) -> None:
        # The undecided bounds on each parameter, which may exclude one another.
        bounds: dict[sp.Symbol, dict[sp.Basic, str]] = {}
        for relation, description in requirements:
            sign = relation.links[0].relation
            for row, instance in self._generate_instances(relation):
                difference = sp.factor_terms(
                    self.evaluate_formula(instance.first) - self.evaluate_formula(instance.last)
                )
                if _VIOLATIONS[sign](difference):
                    raise self.make_error(f"{description} for observation {row}" if row else description)
                match list(difference.free_symbols):
                    case [symbol] if not row and difference.is_finite and difference.diff(symbol).is_number:
                        bounds.setdefault(symbol, {})[self.evaluate_formula(instance)] = description
        for descriptions in bounds.values():
            if len(descriptions) > 1 and sp.Intersection(*(bound.as_set() for bound in descriptions)).is_empty:
                raise self.make_error(" and ".join(dict.fromkeys(descriptions.values())))

    def validate_size(self, name: Name, size: sp.Expr) -> None:
        if size.is_number and not (size.is_Integer and size > 0):
            raise self.make_error(f"a positive integer for the sample size {text(name)}")

    def make_error(self, requirement: str) -> WorkingsError:
        if not self.values and not self.columns:
            return WorkingsError(f"The assumptions are impossible: they rule out {requirement}. Correct one of them.")
        descriptions = [f"{text(name)} = {text(sympy_to_ast(value))}" for name, value in self.values.items()]
        descriptions += ["these data"] if self.columns else []
        return WorkingsError(f"This answer needs {requirement}, which fails with {', '.join(descriptions)}.")

    def _generate_instances(self, relation: Chain) -> Iterable[tuple[int, Chain]]:
        """Yield (row, instance) for each observation if `relation` is about the data, and (0, `relation`) otherwise."""
        outer = relation.substitute_nodes(
            {total: sympy_to_ast(1) for total in relation.walk_tree() if isinstance(total, Sum)}
        )
        letters = find_index_letters(outer)
        lengths = [
            len(self.columns[name])
            for name in self.columns
            for occurrence in find_names(outer)
            if _is_row(occurrence, name)
        ]
        if len(letters) != 1 or not lengths:
            yield 0, relation
            return
        for row in range(1, min(lengths) + 1):
            instance = substitute_index(relation, Name(letters[0]), row)
            assert isinstance(instance, Chain)
            yield row, instance

    def _evaluate_node(self, node: Node) -> sp.Expr | None:
        if not isinstance(node, Name | Sum | Product | Moment):
            return None
        if isinstance(node, Name) and node in self.values:
            return self.values[node]
        if isinstance(node, Name) and (value := self.look_up_observation(node)) is not None:
            return value
        if (value := self.evaluate_total(node)) is not None:
            return value
        is_positive = isinstance(node, Name) and (node.letter in SCALE_LETTERS[:2] or node == Name("n"))
        # Reusing symbol names between queries lets SymPy reuse its cached sign assumptions.
        symbol = sp.Symbol(f"unknown{len(self._unknowns)}", real=True, positive=is_positive or None)
        return self._unknowns.setdefault(node, symbol)

    def look_up_observation(self, name: Name) -> sp.Expr | None:
        for column_name, column in self.columns.items():
            if _is_row(name, column_name):
                pairs = zip(name.subscripts, column_name.subscripts, strict=True)
                row = next((subscript for subscript, index in pairs if subscript != index), "")
                if match := re.fullmatch(r"(\d+)|n(-\d+)?", row):
                    position = int(match[1]) if match[1] else len(column) + int(match[2] or 0)
                    return column[position - 1] if 1 <= position <= len(column) else None
        return None


def _is_row(name: Name, column_name: Name) -> bool:
    """Return whether `name`, such as X_2 or X_j, is an entry of the column `column_name`, such as X_i."""
    if (name.letter, name.accent, len(name.subscripts)) != (column_name.letter, "", len(column_name.subscripts)):
        return False
    letters = find_index_letters(column_name)
    return all(
        one == other or other in letters for one, other in zip(name.subscripts, column_name.subscripts, strict=True)
    )
