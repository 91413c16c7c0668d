"""A student's final formula, tested against the engine's own answer."""

from dataclasses import replace

import sympy as sp

from workings.algebra.budget import limit_operations
from workings.algebra.semantics.calls import get_parameter_name
from workings.algebra.semantics.samples import get_sample_stem
from workings.algebra.semantics.symbol_table import Declarations, SymbolTable
from workings.answer import Answer
from workings.checker.estimates import unknown_named_by
from workings.checker.finding import Finding
from workings.checker.results import CheckedStep, Report
from workings.checker.scope import Scope
from workings.errors import WorkingsError
from workings.notation.reader import read
from workings.notation.source import SourceText
from workings.notation.text import text
from workings.syntax import (
    Chain,
    Name,
    Node,
    Power,
    RoundedNumber,
    StatementList,
    find_names,
    make_relation,
    sympy_to_ast,
)

# The formula for each unknown of an answer. A single value stands under an empty name.
Results = dict[Node, Node]
_ALWAYS_KNOWN = {Name(letter) for letter in ("n", "e", "pi", "I")}


def checked_against(typed: str, answer: Answer) -> Report:
    value = getattr(answer, "value", None)
    values = {read(key): each for key, each in value.items()} if isinstance(value, dict) else {Name(""): value}
    results: Results = {key: _formula(each) for key, each in values.items()}
    formula = read(typed)
    claims = formula.items if isinstance(formula, StatementList) else [formula]
    return Report(tuple(_step(claim, results, SourceText(typed)) for claim in claims))


def _formula(value: object) -> Node:
    if not isinstance(value, sp.Basic | sp.MatrixBase):
        raise WorkingsError("against= takes an Answer whose value is a number or a formula, as that of minimize is.")
    return RoundedNumber(value) if isinstance(value, sp.Expr) and value.is_number else sympy_to_ast(value)


def _step(claim: Node, results: Results, source: SourceText) -> CheckedStep:
    """A formula that does not say which unknown it is for may be that of any."""
    relation, body, keys = "=", claim, list(results)
    if isinstance(claim, Chain):
        relation, body, key = claim.links[-1].relation, claim.last, _key_for(claim.first, results)
        if key is None and len(results) > 1:
            raise WorkingsError(f"The answer has no {text(claim.first)}. It has {', '.join(map(text, results))}.")
        if key and isinstance(key, Power) != isinstance(claim.first, Power):
            body = body**2 if isinstance(key, Power) else body ** sympy_to_ast(sp.S.Half)
        keys = [key] if key else keys
    findings = {key: _finding(key, relation, body, results) for key in keys}
    key = next((key for key in keys if findings[key].holds), keys[-1])
    return CheckedStep.of(findings[key], 1, source, make_relation(results[key], relation, body))


def _key_for(head: Node, results: Results) -> Node | None:
    """The unknown that a name such as β̂_1 stands for."""
    if (name := get_parameter_name(head)) is None:
        return None
    keys = {unknown: key for key in results if (unknown := get_parameter_name(key))}
    return keys[found] if (found := unknown_named_by(name, keys)) else None


def _finding(key: Node, relation: str, body: Node, results: Results) -> Finding:
    """The other estimates may stand in the formula, and fonts do not matter."""
    result = results[key]
    estimates = {name: _key_for(name, results) for name in find_names(body)}
    body = body.substitute_nodes(
        {name: results[other] for name, other in estimates.items() if isinstance(other, Name) and other != key}
    )
    fonts = {name.letter: name.bold for name in find_names(result)}
    body = body.substitute_nodes(
        {name: replace(name, bold=fonts.get(name.letter, name.bold)) for name in find_names(body)}
    )
    vocabulary = SymbolTable([make_relation(result, "=", body)], Declarations())
    try:
        with limit_operations():
            finding = Scope(vocabulary).compare(result, relation, body)
    except WorkingsError as reason:
        return Finding("unchecked", str(reason))
    if finding.verdict != "wrong":
        return finding
    known = {*map(get_sample_stem, find_names(*results, *results.values())), *_ALWAYS_KNOWN}
    if strange := [
        name
        for name in find_names(body)
        if get_sample_stem(name) not in known and name.letter not in vocabulary.integer_letters
    ]:
        return Finding("unchecked", f"{text(strange[0])} does not stand in the answer, which is {text(result)}")
    return finding._replace(reason=f"the answer is {text(result)}")
