"""The terms that a model formula stands for, by R's rules."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from workings.errors import LimitError, WorkingsError
from workings.limits import MAX_MODEL_COEFFICIENTS
from workings.regression.fitting.expressions import COMPARISONS, FormulaNode, normalize_source, parse_expression
from workings.regression.fitting.signatures import list_column_names

# A term is a product of variables, each under its normalized source.
type Term = dict[str, FormulaNode]


class ModelFormula(NamedTuple):
    """`terms` are in the order in which they were typed, which is that of the coefficients.

    `ordered_terms` are the same terms as R orders them, which decides how categories are coded: by degree, and with
    the variables of each in the order of their first appearance.
    """

    response: FormulaNode
    terms: list[Term]
    ordered_terms: list[tuple[str, ...]]
    intercept: bool
    offsets: list[FormulaNode]

    @property
    def variables(self) -> dict[str, FormulaNode]:
        return {key: node for term in self.terms for key, node in term.items()}


def parse_sides(formula: object) -> tuple[FormulaNode, FormulaNode]:
    if not isinstance(formula, str) or "~" not in formula:
        raise WorkingsError('A formula is text with the response before a ~, such as "y ~ x1 + x2".')
    root = parse_expression(formula)
    if root.kind != "~" or root.operands[0].kind == "~":
        raise root.make_error(
            'A formula has one ~, with the response before it and the regressors after: "y ~ x1 + x2".'
        )
    return root.operands[0], root.operands[1]


def expand_formula(response: FormulaNode, right: FormulaNode, column_names: list[str]) -> ModelFormula:
    """The formula of two resolved sides. A dot stands for all of `column_names` that the response does not use."""
    response_columns = list_column_names([response])
    dot_columns = [name for name in column_names if name not in response_columns]
    expander = _TermExpander(dot_columns, sorts_powers=False)
    r_terms = expander.expand_terms(right)
    for key, node in expander.variables.items():
        if key not in expander.added_keys:
            raise node.make_error(
                f"{get_variable_label(node)} is not in the model, so it cannot be removed. To subtract, use I(a - b)."
            )
    has_power = any(node.kind == "^" for node in right.walk_nodes())
    typed_terms = _TermExpander(dot_columns, sorts_powers=True).expand_terms(right) if has_power else r_terms
    terms = [term for term in typed_terms if not any(map(_is_offset, term.values()))]
    offsets = [node for node in expander.variables.values() if _is_offset(node)]
    indexes = {key: index for index, key in enumerate(expander.variables)}
    ordered_terms = [
        tuple(sorted(term, key=indexes.__getitem__))
        for term in sorted(r_terms, key=len)
        if not any(map(_is_offset, term.values()))
    ]
    formula = ModelFormula(response, terms, ordered_terms, expander.has_intercept, offsets)
    if regressor := formula.variables.get(normalize_source(response)):
        raise regressor.make_error("The response cannot be a regressor as well. Remove it from the right side.")
    if not terms and not formula.intercept:
        raise right.make_error("This leaves nothing to estimate. Add a regressor or keep the intercept.")
    return formula


def get_variable_label(node: FormulaNode) -> str:
    """A variable's name: as it was typed, or a column's without its quotes."""
    return node.word if node.kind == "name" else node.source_text


def validate_column_count(count: int, cause: str = "Use fewer terms.") -> None:
    if count > MAX_MODEL_COEFFICIENTS:
        raise LimitError(f"The model has more coefficients than the limit of {MAX_MODEL_COEFFICIENTS:,}. {cause}")


class _TermExpander:
    """Expands the formula operators from left to right. With `sorts_powers`, the terms of a power go by degree."""

    def __init__(self, dot_columns: list[str], sorts_powers: bool) -> None:
        self.dot_columns = dot_columns
        self.sorts_powers = sorts_powers
        self.has_intercept = True
        self.variables: dict[str, FormulaNode] = {}
        self.added_keys: set[str] = set()
        self.occurrence_count = 0

    def expand_terms(self, node: FormulaNode, is_removed: bool = False) -> list[Term]:
        """The terms of `node`, which `is_removed` if an odd number of minus signs apply to it."""
        match node.kind:
            case "number" if node.word in ("0", "1"):
                self.has_intercept = (node.word == "1") != is_removed
                return []
            case "number":
                raise node.make_error("A number here can only keep the intercept (+ 1) or drop it (- 1). Use I(...).")
            case "group":
                return self.expand_terms(node.operands[0], is_removed)
            case "+" | "negative":
                return self._expand_sum(node.operands if node.kind == "+" else (node,), is_removed)
            case "^":
                return self._expand_power(node, is_removed)
            case "name" if node.source_text == ".":
                return [self._make_term(node._replace(word=name), is_removed) for name in self.dot_columns]
            case _ if _is_variable(node):
                return [self._make_term(node, is_removed)]
            case ":" | "*" | "/" | "%in%" if all(operand.kind != "number" for operand in node.operands):
                return self._expand_product(node, is_removed)
            case "constant":
                raise node.make_error(
                    f"The data have no column named {node.source_text}, and a constant is not a term."
                )
            case "|":
                raise node.make_error(
                    "Random effects and instruments after | are not supported. For a logical or, write I(a | b)."
                )
            case "level":
                raise node.make_error('Indexing is not supported in a formula. For one level, write I(g == "a").')
        raise _make_arithmetic_error(node)

    def _make_term(self, variable: FormulaNode, is_removed: bool) -> Term:
        if is_removed and _is_offset(variable):
            raise variable.make_error(
                "An offset cannot be removed or subtracted. To change its sign, write + offset(-x)."
            )
        key = normalize_source(variable)
        self.variables.setdefault(key, variable)
        self.occurrence_count += 1
        if not is_removed:
            self.added_keys.add(key)
        return {key: variable}

    def _expand_sum(self, operands: tuple[FormulaNode, ...], is_removed: bool) -> list[Term]:
        """A binary minus removes terms from those on its left. A unary minus has none on its left."""
        terms: list[Term] = []
        for operand in operands:
            if operand.kind in ("subtrahend", "negative"):
                removed_terms = set(map(frozenset, self.expand_terms(operand.operands[0], not is_removed)))
                if operand.kind == "subtrahend":
                    terms = [term for term in terms if frozenset(term) not in removed_terms]
            else:
                terms += self.expand_terms(operand, is_removed)
                validate_column_count(len(terms) // 2)
        return _deduplicate_terms(terms)

    def _expand_product(self, node: FormulaNode, is_removed: bool) -> list[Term]:
        left, right = (self._expand_factor(operand, node, is_removed) for operand in node.operands)
        match node.kind:
            case "*":
                terms = chain(left, right, _cross_terms(left, right))
            case "/":
                terms = chain(left, _cross_terms([_merge_terms(left)], right))
            case _:
                terms = chain(_cross_terms(left, right if node.kind == ":" else [_merge_terms(right)]))
        return _deduplicate_terms(terms)

    def _expand_factor(self, operand: FormulaNode, product: FormulaNode, is_removed: bool) -> list[Term]:
        """The terms of one operand of `product`."""
        if not (terms := self.expand_terms(operand, is_removed)):
            raise _make_arithmetic_error(product)
        for offset in filter(_is_offset, _merge_terms(terms).values()):
            raise offset.make_error("An offset cannot be part of an interaction. Add it as a term of its own.")
        return terms

    def _expand_power(self, node: FormulaNode, is_removed: bool) -> list[Term]:
        """(a + b + c)^2 is every term and every interaction of two."""
        base, exponent = node.operands
        earlier_count = self.occurrence_count
        base_terms = self._expand_factor(base, node, is_removed)
        if self.occurrence_count - earlier_count < 2 or not re.fullmatch("[1-9][0-9]{0,2}", exponent.source_text):
            raise node.make_error(
                f"In a formula, ^ crosses terms and raises nothing to a power. Write I({node.source_text})."
            )
        terms = base_terms
        for _ in range(int(exponent.word) - 1):
            previous_terms, terms = terms, _deduplicate_terms(_cross_terms(base_terms, terms))
            if terms == previous_terms:
                break
        return sorted(_deduplicate_terms(base_terms + terms), key=len) if self.sorts_powers else terms


def _is_variable(node: FormulaNode) -> bool:
    """Whether `node` is evaluated on the data, and not expanded."""
    if node.kind == "%in%":
        return node.operands[1].kind == "text" or (node.operands[1].kind, node.operands[1].word) == ("call", "c")
    return node.kind in ("name", "call", "!", "&", "%%", "%/%", *COMPARISONS)


def _is_offset(node: FormulaNode) -> bool:
    return node.kind == "call" and node.word == "offset"


def _make_arithmetic_error(node: FormulaNode) -> WorkingsError:
    return node.make_error(f"This is not a term of a model. For arithmetic on columns, write I({node.source_text}).")


def _merge_terms(terms: list[Term]) -> Term:
    return {key: node for term in terms for key, node in term.items()}


def _cross_terms(left: list[Term], right: list[Term]) -> Iterator[Term]:
    validate_column_count(max(len(left), len(right), len(left) * len(right) // 20))
    return (first | second for first in left for second in right)


def _deduplicate_terms(terms: Iterable[Term]) -> list[Term]:
    distinct_terms: dict[frozenset[str], Term] = {}
    for term in terms:
        distinct_terms.setdefault(frozenset(term), term)
    validate_column_count(len(distinct_terms))
    return list(distinct_terms.values())
