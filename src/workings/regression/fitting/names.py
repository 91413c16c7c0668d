"""The names of coefficients, and their look-up under the spellings of R and statsmodels."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from workings.regression.fitting.expressions import FormulaNode, normalize_source
from workings.regression.fitting.formulas import get_variable_label
from workings.regression.fitting.signatures import FACTOR_FUNCTIONS


class NameComponent(NamedTuple):
    """One variable's share of a name: its `level`, and the `suffix` that shows the level in the name, if any does."""

    variable: FormulaNode
    level: str = ""
    suffix: str = ""


class CoefficientName(str):
    """A name that also holds the other `spellings` of itself and of its term, and its `levels`.

    `aliased_names` are the columns that its design left out, which a failed look-up has to mention.
    """

    spellings: tuple[str, ...]
    term_spellings: tuple[str, ...]
    levels: tuple[str, ...]
    aliased_names: list[str]


def make_coefficient_name(components: Sequence[NameComponent], aliased_names: list[str]) -> CoefficientName:
    variables, levels, suffixes = zip(*components, strict=True)
    labels = [
        get_variable_label(variable.operands[0] if _is_factor_call(variable) else variable) for variable in variables
    ]
    label_styles = labels, list(map(get_variable_label, variables)), list(map(normalize_source, variables))
    python_levels = [level.title() if level in ("FALSE", "TRUE") else level for level in levels]
    name = CoefficientName(":".join(map(str.__add__, labels, suffixes, strict=True)))
    name.spellings = tuple(
        ":".join(map(str.__add__, style, endings, strict=True))
        for style in label_styles
        for endings in (levels, python_levels, suffixes)
    )
    name.term_spellings = tuple(map(":".join, label_styles))
    name.levels, name.aliased_names = levels, aliased_names
    return name


def find_coefficient_index(spelling: object, names: list[str]) -> int | None:
    """The index of the one name that has this `spelling`. A literal match wins over a match after normalization."""
    if spelling in names:
        return names.index(str(spelling))
    candidates = [{name, *name.spellings} if isinstance(name, CoefficientName) else {name} for name in names]
    indexes = [index for index, spellings in enumerate(candidates) if str(spelling) in spellings]
    if not indexes:
        normalized = _normalize_name(str(spelling))
        indexes = [index for index, spellings in enumerate(candidates) if normalized in map(_normalize_name, spellings)]
    if len(indexes) > 1:  # Normalization merges levels that differ only in spaces or brackets.
        counts = {index: _count_literal_levels(str(spelling), names[index]) for index in indexes}
        indexes = [index for index in indexes if counts[index] == max(counts.values())]
    return indexes[0] if len(indexes) == 1 else None


def find_term_indexes(spelling: str, names: list[str]) -> list[int]:
    """The indexes of all coefficients of a term, such as the levels of a category."""
    normalized = _normalize_name(spelling)
    return [
        index
        for index, name in enumerate(names)
        if normalized in map(_normalize_name, name.term_spellings if isinstance(name, CoefficientName) else [name])
    ]


def is_aliased(spelling: str, names: list[str]) -> bool:
    """Whether `spelling` names a column that was left out of the design that has these `names`."""
    name = names[-1]
    return isinstance(name, CoefficientName) and find_coefficient_index(spelling, name.aliased_names) is not None


def _count_literal_levels(spelling: str, name: str) -> int:
    levels = filter(None, name.levels if isinstance(name, CoefficientName) else ())
    return sum(bool(re.search(rf"{re.escape(level)}\]?(:|$)", spelling)) for level in levels)


def _is_factor_call(node: FormulaNode) -> bool:
    return node.kind == "call" and node.word in FACTOR_FUNCTIONS


def _normalize_name(name: str) -> str:
    """`name` without whitespace, quotes, brackets around levels, or the order of an interaction's variables."""
    name = name.replace("**", "^").replace("(Intercept)", "Intercept").replace("`", "")
    name = re.sub(r"\b(?:as\.)?(?:C|factor)\(([^()]*)\)", r"\1", name)
    return ":".join(sorted(re.sub(r"""\[T\.|\bnp\.|[\s\[\]]""", "", name.replace("'", '"')).split(":")))
