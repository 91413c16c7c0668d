"""Distributions that a sentence describes: "X is Normal with mean 50 and standard deviation 5"."""

import re

from workings.checker.laws import claims
from workings.checker.laws.forms import equated, is_capital, listed
from workings.checker.laws.ledger import Ledger
from workings.checker.laws.prose import find_keyword_families, find_predicate_family, words_in
from workings.checker.laws.steps import Step
from workings.notation.reader import read
from workings.probability.families.registry import get_parameter_letter, get_parameterizations
from workings.syntax import Chain, DistributionNode, Name, Node
from workings.syntax.families import get_family_names

_FIGURE = r"\s*(?:of |is |equal to )?\s*(-?\d+(?:\.\d+)?|@\d+)"
# Numbers of which `_FIGURE` would match only the first digits: 1/2, 1,000, 20%, 1e3.
_COMPOUND_NUMBER = re.compile(r"\d(?:[,e^]\d|\s*(?:/|\\?%|percent))")
_LABELS = {"mean": "mean", "variance": "variance", "sd": r"(?:standard deviation|\bsd\b)", "rate": "(?:rate|parameter)"}


def declare(parts: tuple[str | Node, ...], ledger: Ledger) -> None:
    words = words_in(*parts)
    subject = next((part for part in parts if isinstance(part, Node) and _is_subject(part)), None)
    if subject is None or words & {"not", "?", "show", "approximately"} or ledger.is_random(subject):
        return
    laws = [part for part in parts if isinstance(part, DistributionNode)]
    if law := laws[0] if len(laws) == 1 else _described(parts, words):
        claims.declare(Step(subject, "~", law), law, ledger, words if laws else frozenset({"rate"}) | words - {"scale"})
    elif not laws and (family := find_predicate_family(parts)) and (law := _read_parameters(family, parts, words)):
        claims.declare(Step(subject, "~", law), law, ledger, words)


def _read_parameters(family: str, parts: tuple[str | Node, ...], words: frozenset[str]) -> DistributionNode | None:
    """Return the law of `family` if `parts` give each parameter by its name ("scale 2") or its letter ("σ = 2")."""
    subject_index, subject = next((index, part) for index, part in enumerate(parts) if isinstance(part, Node))
    # In "the logarithm of X is ...", the distribution is not that of X.
    is_operand = any(str(part).split()[-1:] in (["of"], ["given"]) for part in parts[:subject_index])
    has_compound_number = any(isinstance(part, str) and _COMPOUND_NUMBER.search(part) for part in parts)
    if is_operand or has_compound_number or not _is_subject(subject):
        return None
    for index, parameterization in enumerate(get_parameterizations(family)):
        if index and words.isdisjoint(parameterization.cue_words):
            continue
        names = parameterization.parameter_names
        letters = get_family_names(family).parameter_letters or [get_parameter_letter(family, name) for name in names]
        patterns = {name: rf"\b{name.lower().replace('_', ' ')}(?: parameter)?" for name in names}
        figures = _figures(parts, patterns | {"parameter": "with parameter"})
        if len(names) == 1 and "parameter" in figures:
            figures.setdefault(names[0], figures["parameter"])
        values = [figures.get(name, figures.get(letter)) for name, letter in zip(names, letters, strict=False)]
        if None not in values:
            return DistributionNode(family, tuple(value for value in values if value is not None))
    return None


def _is_subject(node: Node) -> bool:
    first = (listed(node) or (node,))[0]
    return is_capital(first) or (isinstance(first, Name) and "epsilon" in first.letter)


def _described(parts: tuple[str | Node, ...], words: frozenset[str]) -> DistributionNode | None:
    families = find_keyword_families(words)
    if len(families) != 1 or any(
        isinstance(part, Chain) and part.links and "~" in part.links[0].relation for part in parts
    ):
        return None
    family, figures = families.pop(), _figures(parts, _LABELS)
    match family, figures:
        case "N", {"mean": mean, "sd": sd}:
            return DistributionNode("N", (mean, sd**2))
        case "N", {"mean": mean, "variance": variance}:
            return DistributionNode("N", (mean, variance))
        case "N", _ if "standard" in words and "deviation" not in words:
            return DistributionNode("N", (read("0"), read("1")))
        case ("Poisson", {"mean": rate}) | ("Poisson" | "Exponential", {"rate": rate}):
            return DistributionNode(family, (rate,))
        case "Exponential", {"mean": mean}:
            return DistributionNode(family, (1 / mean,))
        case "Binomial", {"n": n, "p": p}:
            return DistributionNode(family, (n, p))
    return None


def _figures(parts: tuple[str | Node, ...], labels: dict[str, str]) -> dict[str, Node]:
    """The value that follows each label, and that of each letter."""
    sentence = "".join(part.lower() if isinstance(part, str) else f"@{place}" for place, part in enumerate(parts))
    figures = {pair[0].letter: pair[1] for part in parts if isinstance(part, Node) and (pair := equated(part))}
    for label, spelled in labels.items():
        if found := re.search(spelled + _FIGURE, sentence):
            figure = parts[int(found[1][1:])] if found[1].startswith("@") else read(found[1])
            figures[label] = figure.last if isinstance(figure, Chain) else figure  # type: ignore[assignment]
    return figures
