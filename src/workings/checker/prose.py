"""What sentences declare: that names are matrices or fixed numbers, that variables are independent, their moments."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from workings.algebra.semantics.symbol_table import Declarations
from workings.notation.reader import ReadingError, read
from workings.syntax import Brackets, Chain, Moment, Mul, Name, Node, Power, StatementList, equation, sympy_to_ast

_FORMULA = "§"
_NAMES = rf"{_FORMULA}\d+(?:'?s)?(?:(?:\s*,\s*and|\s*,|\s+and|\s+or)\s+(?:the\s+)?{_FORMULA}\d+(?:'?s)?)*"
_FOLLOWING = re.compile(
    r"(?:[\s,]+(?:random|variables?|vectors?|matri\w+|numbers?|errors?|weights?|regressors?|observations|sample|square"
    rf"|of))*\s+({_NAMES})"
)
_ADJACENT = re.compile(rf"({_NAMES})\s+(?:(?!and|with)\w+\s+)?$")
_SUBJECT = re.compile(rf"({_NAMES})(?:\s+\w+)?\s+(?:is|are|be|as|being|form|denotes?)\b")
# In "independent of U, and V is ...", V opens a clause of its own.
_PARTNERS = re.compile(rf"\s+(?:of|from|with|between)\s+(?:the\s+)?({_NAMES})(?!\d|\s+(?:is|has)\b)")
_LIST = re.compile(f"({_NAMES})")
_DENIED = re.compile(r"\b(?:not|no|without|nor|whether|never|neither|unless)\b|n't", re.I)
_KINDS = {
    "matrices": r"matri(?:x|ces)|vectors?|invertible|nonsingular|idempotent",
    "symmetric": r"symmetric|positive.(?:semi.?)?definite|diagonal|covariance matrix",
    "fixed": r"fixed|non.?random|non.?stochastic|deterministic|constants?(?! variance)|known numbers",
    "random": r"(?<!non-)(?<!non )\brandom (?:variables?|vectors?|sample)|r\.v\.|\bi\.?i\.?d",
    "square": r"\bsquare(?= matri)|invertible|nonsingular",
    "binary": r"\bbinary|dummy|indicator",
    "positive": r"positive(?!.(?:semi.?)?definite)",
}
_RELATED = {
    "sampled": re.compile(
        r"\bi\.?\s?i\.?\s?d\b|random sample|identically distributed|independent (?:draws|copies)", re.I
    ),
    "independent": re.compile(r"\bindependen(?:t(?:ly)?|ce)\b(?! variables?\b)", re.I),
    "uncorrelated": re.compile(r"\buncorrelated\b|zero covariance", re.I),
}
_MOMENTS = re.compile(
    r"\b(?:(zero|unit).)?(mean|expectation|expected value|variance|standard deviation)s?\b"
    rf"(?:\s+(?:of\s+(?!{_FORMULA})|is\s+|equal to\s+)?({_FORMULA}\d+|zero|one|-?\d+(?:\.\d+)?))?"
)
_OPERATORS = {"variance": "Var", "standard deviation": "SD"}


class Text:
    """A sentence, with a numbered mark in place of each formula."""

    def __init__(self, parts: tuple[str | Node, ...]) -> None:
        self.formulas = [part for part in parts if isinstance(part, Node)]
        numbers = iter(range(len(self.formulas)))
        self.words = "".join(part if isinstance(part, str) else f"{_FORMULA}{next(numbers)}" for part in parts)

    @staticmethod
    def of(words: str) -> Text:
        """Words whose formulas stand between dollar signs."""
        return Text(
            tuple(
                _formula(part) if place % 2 else part.replace(_FORMULA, "")
                for place, part in enumerate(words.split("$"))
            )
        )

    def names(self, words: str) -> list[Name]:
        numbers = [int(number) for number in re.findall(rf"{_FORMULA}(\d{{1,4}})", words)]
        return [name for number in numbers if number < len(self.formulas) for name in _subjects(self.formulas[number])]

    def described(self, match: re.Match[str]) -> list[Name]:
        """The names that a word describes: those just after it, as in "constants a and b", or else before it."""
        before = self.words[: match.start()]
        after = _FOLLOWING.match(self.words, match.end())
        if after and not re.search(r"\b(?:is|are|be)\s+(?:\w+\s+|[\w\s,-]+\sand\s+)?$", before):
            return self.names(after[1])
        for pattern in (_ADJACENT, _SUBJECT, _LIST):
            if (found := list(pattern.finditer(before))) and (names := self.listed(found[-1])):
                return names
        return self.names(after[1]) if after else []

    def listed(self, match: re.Match[str]) -> list[Name]:
        """The names of a list. In "y = Xβ + u, X fixed" the equation is no part of it."""
        marks = re.findall(rf"{_FORMULA}\d+", match[1])
        is_equation = [any(map(_is_equation, self.formulas[int(mark[1:5]) :][:1])) for mark in marks]
        if re.match(r"\s+is\b", match.string[match.end(1) :]):
            return self.names(marks[-1])
        return self.names(
            " ".join(mark for mark, flag in zip(marks, is_equation, strict=True) if flag == is_equation[-1])
        )

    def affirms(self, match: re.Match[str]) -> bool:
        clause = re.split(r"[,;:(]|\bbut\b", self.words[: match.start()])[-1]
        return not _DENIED.search(clause) and not re.match(r"\s+(?:is not|isn't|or not)", self.words[match.end() :])


def _formula(latex: str) -> str | Node:
    try:
        return read(latex)
    except ReadingError:
        return ""


def _is_equation(node: Node) -> bool:
    return isinstance(node, Chain) and node.links[0].relation == "="


def _subjects(node: Node) -> list[Name]:
    """The names that a formula in a sentence is about: X_1, ..., X_n is about X_i."""
    match node:
        case Name():
            return [node]
        case Chain(first):
            return _subjects(first)
        case StatementList(items) | Brackets(items):
            names = [name for item in items for name in _subjects(item)]
            several = [
                name for name in names if sum(other.letter == name.letter for other in names) > 1 and name.subscripts
            ]
            return list(dict.fromkeys(replace(name, subscripts=("i",)) if name in several else name for name in names))
    return []


def declare(text: Text, declared: Declarations) -> None:
    """Add what the sentence says of the kinds and shapes of its names."""
    for kind, pattern in _KINDS.items():
        for match in filter(text.affirms, re.finditer(pattern, text.words, re.I)):
            names = text.described(match)
            if (
                kind == "fixed"
                and not names
                and re.search(r"regressor|design|covariate|(?-i:\b[xX]\b)", text.words, re.I)
            ):
                names = [Name(letter, bold=bold) for letter in "xX" for bold in (False, True)]
            getattr(declared, kind).extend(names)
    for match in re.finditer(rf"{_FORMULA}(\d{{1,4}})(?=(.?))", text.words):
        if int(match[1]) < len(text.formulas) and (shape := shape_in(text.formulas[int(match[1])])):
            before = re.search(rf"({_NAMES})\s+(?:is|are|be)\s+(?:[\w-]+\s+){{0,4}}$", text.words[: match.start()])
            after = re.match(rf"\s+(?:\w+\s+){{0,2}}(?:matri\w+|vectors?)\s+({_NAMES})", text.words[match.end() :])
            if subject := before or after:
                declared.shapes |= dict.fromkeys(text.names(subject[1]), shape)


def shape_in(node: Node) -> tuple[str, str] | None:
    """The rows and columns of n × k."""
    if isinstance(node, Mul) and len(node.factors) == 2:
        sizes = [str(getattr(each, "letter", getattr(each, "value", "?"))) for each in node.factors]
        if all(size.isdigit() or size in "nNkKmpqrTd" for size in sizes):
            return sizes[0], sizes[1]
    return None


def declared_shape(chain: Chain) -> dict[Name, tuple[str, str]]:
    """The shape in X ∈ ℝ^{n×k}, or in b ∈ ℝ^k."""
    last = chain.last
    if isinstance(last, Power) and last.base == Name("Reals"):
        shape = shape_in(last.exponent) or shape_in(Mul((last.exponent, sympy_to_ast(1))))
        return dict.fromkeys(_subjects(chain.first), shape) if shape else {}
    return {}


class Relation(NamedTuple):
    """That variables are "independent", "uncorrelated" or "sampled". Without names it is said of those at hand."""

    relation: str
    names: list[Name]


def relations(text: Text) -> Iterator[Relation]:
    for relation, pattern in _RELATED.items():
        for match in filter(text.affirms, pattern.finditer(text.words)):
            other = _PARTNERS.match(text.words, match.end())
            partners = text.names(other[1]) if other and relation != "sampled" else []
            yield Relation(relation, list(dict.fromkeys(text.described(match) + partners)))


def stated_moments(text: Text) -> Iterator[Chain]:
    """E(X) = μ, from "X has mean μ"."""
    for match in _MOMENTS.finditer(text.words):
        word, before = match[1] or match[3], text.words[: match.start()]
        holder = list(re.finditer(rf"({_NAMES})(?:\s+\w+)?\s+(?:is|are|be|has|have|having|with|each|form)\b", before))
        if (
            not word
            or not holder
            or not re.search(r"\b(?:with|has|have|having)\b", before)
            or "sample " + match[2] in text.words
        ):
            continue
        number = {"zero": "0", "unit": "1", "one": "1"}.get(word, word)
        value = text.formulas[int(word[1:])] if word[0] == _FORMULA else read(number)
        value = value.last if isinstance(value, Chain) else value
        for name in text.names(holder[-1][1]) if not shape_in(value) else ():
            yield equation(Moment(_OPERATORS.get(match[2], "E"), (name,)), value)


def stated_properties(text: Text) -> Iterator[Chain]:
    """P² = P, from "P is idempotent"."""
    for match in filter(text.affirms, re.finditer(r"idempotent", text.words)):
        if re.search(r"\b(?:let|suppose|assume|if|for|given)\b", text.words[: match.start()], re.I):
            yield from (equation(name * name, name) for name in text.described(match))
