"""The LaTeX parser. It is purely syntactic, and either consumes the whole formula or raises with a position.

tokens → lexer → brackets → segments → clauses → relations → expressions and their grammar rules
"""

import re
from collections.abc import Sequence

from workings.errors import LimitError
from workings.limits import MAX_FORMULA_CHARACTERS, MAX_FORMULA_NESTING_DEPTH
from workings.notation.reader.ambiguity import list_readings
from workings.notation.reader.clauses import parse_clauses
from workings.notation.reader.items import NotationItemKind, make_depth_error
from workings.notation.reader.letter_runs import resolve_letter_runs
from workings.notation.reader.lexer import tokens_to_items
from workings.notation.source import ReadingError, SourceText
from workings.notation.tokens import tokenize_latex
from workings.syntax import Chain, LogicalOperation, Name, Node

__all__ = ["ReadingError", "read"]


# The control characters that \frac, \beta and \theta become in a Python string that is not raw.
_ESCAPE = re.compile(r"[\0\a\b\f\v]|\t(?=heta|imes|ext|au|ilde|op)|\r(?=ho|ight)")


def read(latex: str, context: Sequence[str] | None = None) -> Node:
    r"""Parse `latex` and return its preferred reading.

    `context` holds the other formulas and the unknowns of a question. With it, a short run of letters may be one name.

    >>> from workings.notation.text import text
    >>> text(read(r"\hat\beta_1 = \dfrac{S_{xy}}{S_{xx}}"))
    'β̂₁ = S_xy/S_xx'
    """
    if len(latex) > MAX_FORMULA_CHARACTERS:
        raise LimitError(f"The formula has {len(latex):,} characters. The limit is {MAX_FORMULA_CHARACTERS:,}.")
    try:
        return _parse_formula(latex, context)
    except ReadingError as error:
        raise ReadingError(
            error.reason, error.position, SourceText(_ESCAPE.sub("?", latex)).format_excerpt(error.position)
        ) from None


def _parse_formula(latex: str, context: Sequence[str] | None) -> Node:
    if escape := _ESCAPE.search(latex):
        raise ReadingError('Python parsed this backslash as an escape. Use a raw string, r"...".', escape.start())
    tokens = [token for token in tokenize_latex(latex) if token.text not in (r"\(", r"\)", r"\[", r"\]")]
    items = tokens_to_items(tokens if context is None else resolve_letter_runs(tokens, context))
    if [item.kind for item in items] == [NotationItemKind.TEXT]:
        return Name(items[0].text.strip())
    main_clauses = [clause for clause in parse_clauses(items) if not clause.is_auxiliary]
    if len(main_clauses) > MAX_FORMULA_NESTING_DEPTH:
        raise make_depth_error(main_clauses[MAX_FORMULA_NESTING_DEPTH].position)
    if not main_clauses or not main_clauses[0].formula:
        raise ReadingError("The input contains no formula.", max(len(latex) - 1, 0))
    formula = main_clauses[0].formula
    for clause in main_clauses[1:]:
        if clause.formula is None:
            raise ReadingError("Expected a statement after this.", len(latex.rstrip()) - 1)
        operands = (formula, clause.formula)
        formula = (
            LogicalOperation("implies", operands[::-1])
            if clause.connective == "because"
            else LogicalOperation(clause.connective, operands)
        )
    if (words := main_clauses[0].remark) and not any(isinstance(node, Chain) for node in formula.walk_tree()):
        raise ReadingError(f"The text {words!r} is not part of a formula.", max(latex.find(words), 0))
    return list_readings(formula)[0] if any(clause.is_ambiguous for clause in main_clauses) else formula
