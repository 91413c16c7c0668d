"""Putting what the sentences and the remarks of a problem say into its scope."""

from contextlib import suppress

from workings.algebra.budget import UndecidedError, limit_operations
from workings.algebra.semantics.samples import get_sample_stem
from workings.algebra.semantics.symbol_table import Declarations
from workings.checker import prose
from workings.checker.doubts import UNREAD
from workings.checker.knowledge import Equation
from workings.checker.scope import Scope
from workings.notation.documents.records import DocumentSentence, DocumentStatement, Passage
from workings.syntax import Brackets, Chain, DistributionNode, Link, Name, StatementList, find_names, sympy_to_ast

_BINARY = Brackets((sympy_to_ast(0), sympy_to_ast(1)), "{}")


def texts_of(passage: Passage) -> list[prose.Text]:
    if isinstance(passage, DocumentSentence):
        return [prose.Text(passage.parts)]
    if not isinstance(passage, DocumentStatement):
        return []
    reasons = [part.reason for part in passage.formula.walk_tree() if isinstance(part, Link)]
    return [prose.Text.of(words) for words in dict.fromkeys([passage.remark, *reasons]) if words]


def declarations(texts: list[prose.Text], statements: list[DocumentStatement]) -> Declarations:
    declared = Declarations()
    for text in texts:
        prose.declare(text, declared)
    for chain in (
        part for each in statements for part in each.formula.walk_tree() if isinstance(part, Chain) and part.links
    ):
        declared.shapes |= prose.declared_shape(chain)
        declared.binary += find_names(chain.first) if _is_binary(chain) else []
        if chain.links[0].relation in ("~", "~iid") and isinstance(chain.first, Name | StatementList):
            declared.random += find_names(chain.first)[:1]
    return declared


def _is_binary(chain: Chain) -> bool:
    is_bernoulli = isinstance(chain.last, DistributionNode) and chain.last.family == "Bernoulli"
    return isinstance(chain.first, Name | StatementList) and (is_bernoulli or chain.last == _BINARY)


def hear(text: prose.Text, scope: Scope) -> None:
    if unread := UNREAD.search(text.words):
        scope.unread = unread
    if "continuous" in text.words and "discrete" not in text.words.lower():
        scope.continuous |= {Name(name.letter) for name in text.names(text.words) if name.is_capital}
    with suppress(UndecidedError), limit_operations():
        for relation, names in prose.relations(text):
            _relate(relation, [name for name in names if scope.vocabulary.is_random(name)] or _all_random(scope), scope)
        for fact in (*prose.stated_moments(text), *prose.stated_properties(text)):
            scope.see(find_names(fact))
            if all(map(scope.is_free, find_names(fact.first))):
                scope.knowledge.learn(
                    Equation(scope.translator.translate_node(scope.vocabulary.resolve_names(fact.first - fact.last)))
                )


def _all_random(scope: Scope) -> list[Name]:
    """Words that name no variable are about all of them."""
    names = [name for name in find_names(*scope.vocabulary.formulas) if name.accent in ("", "bar")]
    observed = (
        get_sample_stem(name).with_subscripts("i") if name.subscripts or name.accent else name for name in names
    )
    return [name for name in dict.fromkeys(observed) if scope.vocabulary.is_random(name)]


def _relate(relation: str, names: list[Name], scope: Scope) -> None:
    """Of names with subscripts it is said of their observations. A random sample of pairs ties X_i to Y_i."""
    dependence = scope.knowledge.facts.dependence
    samples = [name for name in names if name.subscripts]
    kind = "uncorrelated" if relation == "uncorrelated" else "independent"
    if relation == "sampled":
        dependence = dependence.with_iid(samples or names)
    if relation != "sampled" or not samples:
        for related in (list(dict.fromkeys(map(get_sample_stem, names))), *([name] for name in samples)):
            dependence = dependence.with_relation(related, kind)
    scope.knowledge.learn_dependence(dependence)
