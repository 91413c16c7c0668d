"""What sentences say about variables and events."""

import re

from workings.checker.laws.forms import ORDERS, equated, has_dots, is_numeric, listed, size_of, stem
from workings.checker.laws.ledger import Ledger
from workings.checker.prose import Text, relations
from workings.syntax import Chain, DistributionNode, Name, Node, StatementList, find_names
from workings.syntax.families import FAMILY_NAMES

_DOUBTS = {"not", "whether", "unless", "without", "no", "cannot", "show", "check", "would", "only", "dependent"}
# Words that announce an approximation.
ROUGH = frozenset({"approximately", "approx", "approximation", "approximate", "clt", "central", "roughly"})
_PREDICATE = re.compile(
    r"(?:is|be|has|have|follows?) (?:an? |the )?(?P<name>.+?)(?:[ -]distributed| distribution|(?: random)? variable)?"
    r",? with\b"
)


def words_in(*parts: str | Node) -> frozenset[str]:
    prose = re.sub(r"\$[^$]*\$", " ", " ".join(part for part in parts if isinstance(part, str))).lower()
    prose = re.sub(r"i\.\s?i\.\s?d\.?|random sample", " iid ", prose).replace("n't", " not")
    return frozenset(re.findall(r"[a-z]+|\?", prose))


def hear(sentence: Text, ledger: Ledger) -> None:
    words, formulas = words_in(sentence.words), sentence.formulas
    ledger.words |= words
    for relation, names in relations(sentence) if "?" not in words else ():
        if relation != "uncorrelated":
            ledger.independent.append(frozenset(map(stem, names)) or None)
    if words & {"disjoint", "exclusive", "partition"} and not words & (_DOUBTS | {"?"}):
        events = {name for formula in formulas for name in find_names(formula) if name.letter != "Omega"}
        group = frozenset(name if "".join(name.subscripts).isdigit() else stem(name) for name in events)
        ledger.exclusive.append((group, bool(words & {"partition", "exhaustive"})))
    for formula in formulas:
        note_range(formula, ledger)
        _note_size(formula, ledger)
    numbers = [item for each in formulas if isinstance(each, StatementList) for item in each.items]
    if len(numbers) > 2 and all(map(is_numeric, numbers)):
        ledger.sample = tuple(numbers)


def _note_size(formula: Node, ledger: Ledger) -> None:
    """X_1, …, X_50 gives the size of the sample from X."""
    items = listed(formula) or ()
    if has_dots(items) and isinstance(last := items[-1], Name) and (law := ledger.laws.get(stem(last))):
        law.size = size_of(last)


def names_family(parts: tuple[str | Node, ...]) -> bool:
    if any(isinstance(part, DistributionNode) for part in parts):
        return True
    return bool(find_keyword_families(words_in(*parts)) or find_predicate_family(parts))


def find_keyword_families(words: frozenset[str]) -> set[str]:
    """Return the families that have one of their `prose_keywords` in `words`."""
    return {names.family for names in FAMILY_NAMES.values() if not words.isdisjoint(names.prose_keywords)}


def find_predicate_family(parts: tuple[str | Node, ...]) -> str | None:
    """Return the family in "X is NAME with ...", where X is the first formula of the sentence `parts`."""
    index = next((index for index, part in enumerate(parts[:-1]) if isinstance(part, Node)), None)
    predicate = None if index is None else parts[index + 1]
    if not isinstance(predicate, str) or not (match := _PREDICATE.match(" ".join(predicate.lower().split()))):
        return None
    return next((names.family for names in FAMILY_NAMES.values() if match["name"] in names.prose_names), None)


def note_range(formula: Node, ledger: Ledger) -> bool:
    """Note 0 < x < 1, or x = 0, 1, 2, …, as the range of its letter until another is named."""
    if not isinstance(formula, Chain) or not formula.links:
        return False
    is_list = (pair := equated(formula)) is not None and bool(listed(pair[1])) and not pair[0].subscripts
    if not (is_list or all(link.relation in (*ORDERS, "∈") for link in formula.links)):
        return False
    letters = [side for each in formula.sides for side in listed(each) or (each,) if isinstance(side, Name)]
    for letter in letters:
        if not letter.letter.isupper():
            ledger.ranges[letter] = [formula]
    return bool(letters)
