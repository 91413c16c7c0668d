"""Reasons not to call a step wrong, although there is a counterexample to it as it stands."""

import re

from workings.algebra.budget import UndecidedError
from workings.algebra.normal.atoms import ExpectationAtom, find_stems, find_variables
from workings.algebra.normal.factoring import cancel_common_factors
from workings.algebra.semantics.ellipses import is_ellipsis
from workings.algebra.semantics.samples import get_sample_stem
from workings.answer.steps import format_list
from workings.checker.claims import Claim
from workings.checker.comparing import ORDERS, components
from workings.checker.customs import customary
from workings.checker.givens.sorts import is_zero_or_one, letters_in
from workings.checker.knowledge import Setting
from workings.checker.scope import Scope
from workings.notation.reader.vocabulary import split_names
from workings.notation.text import text
from workings.syntax import Derivative, Moment, Name, Number, Power, find_names, find_nodes

QUOTED = "it does not hold, and the text seems to quote it as a mistake"
# Words for assumptions that are not turned into facts. Those of the first group bear only on moments.
UNREAD = re.compile(
    r"(homos[ck]edastic|exogen\w+|gauss\W+markov|classical|stationary|spherical|symmetric (?:about|around|distribution)"
    r"|standard normal|(?:normal|exponential|uniform)(?:ly)? (?:distribut\w+|random|sample|population))"
    r"|standardi[sz]ed|demeaned|\bcent(?:e?red)\b|orthonormal|orthogonal",
    re.I,
)

_CAPITALS = r"(?<![\\A-Za-z])[A-Z]{3,}"
_DEFINED_AS = r"[\s&]*(?::=|=[\s&]*\\(?:sum|Sigma_))"


def doubt(claim: Claim, scope: Scope, setting: Setting) -> str:
    """Why the step may be right after all, or nothing."""
    if claim.cues.mistake:
        return QUOTED
    if (claim.left, claim.right) in scope.vocabulary.shapes.mismatches and r"\cdot" in claim.statement.source.get_line(
        claim.line
    ):
        return "its shapes fit only if the dot is an inner product. Write that with a transpose"
    if claim.right == Number(0) and isinstance(claim.head, Derivative) and not claim.head.variables:
        return "it does not say in which name the gradient is zero"
    if isinstance(claim.head, Power) and letters_in(claim.head.exponent) in ({*"new"}, {*"old"}):
        return r"its superscript is read as a power. Write it with \text"
    if word := _word_read_as_product(claim):
        return rf"{word} is read as a product of letters. If it is one name, write \mathrm{{{word}}}"
    is_like_an_identity = letters_in(claim.left) - {"n"} == letters_in(claim.right) - {"n"}
    if scope.illegible and (claim.right == Number(0) or not (claim.place or is_like_an_identity)):
        return f"it may rest on line {scope.illegible}, which could not be read"
    try:
        return _Failure(claim, scope, setting).doubt()
    except UndecidedError:
        return ""


def _word_read_as_product(claim: Claim) -> str | None:
    """A run of capitals in the step's line that the text defines, as in STT := Σ t_i², but that is no known name."""
    source = claim.statement.source
    words = set(re.findall(rf"{_CAPITALS}(?![A-Za-z])", source.get_line(claim.line)))
    defined = (word for word in sorted(words) if len(split_names(word)) > 1)
    return next((word for word in defined if re.search(rf"\b{word}{_DEFINED_AS}", source.text)), None)


def _has_equal_terms(claim: Claim) -> bool:
    """μ + … + μ, which is taken to have n terms."""
    for part in (*claim.left.walk_tree(), *claim.right.walk_tree()):
        items = [*part.iter_children()]
        if any(is_ellipsis(item) and items[place] == items[place + 2] for place, item in enumerate(items[1:-1])):
            return True
    return False


class _Failure:
    """A step that has a counterexample, and the names that the counterexample was free to choose."""

    def __init__(self, claim: Claim, scope: Scope, setting: Setting) -> None:
        self.claim, self.scope, self.setting = claim, scope, setting
        forms = (scope.knowledge.form(components(side)[0], setting) for side in (claim.left, claim.right))
        self.left, self.right = (cancel_common_factors(setting.facts.reduce_form(form)) for form in forms)
        difference = self.left - self.right
        self.free = find_stems(difference)
        self.averaged = {
            stem for atom in difference.nested_atoms if isinstance(atom, ExpectationAtom) for stem in find_stems(atom)
        }

    def doubt(self) -> str:
        scope = self.scope
        if unsure := sorted(self.free & scope.knowledge.unsure | self.averaged & scope.distributed, key=repr):
            return f"it depends on what was said of {text(unsure[0])}, which could not be used"
        if name := self.taken_as_constant():
            return f"it rests on {text(name)} being a constant, which is not clear"
        if name := self.undefined() or self.mean_in_other_case():
            return f"{text(name)} is not defined"
        if Name("n") in self.free and Name("n") not in self.claim.names and _has_equal_terms(self.claim):
            return "it does not say how many terms the dots stand for"
        if self.puts_in_numbers():
            return "it puts in numbers for names whose values are not stated"
        if scope.unread and (self.averaged if scope.unread[1] else self.free):
            return f"it may rest on the assumption “{scope.unread[0]}”, which has to be written as a formula to be used"
        if names := customary(self.claim, scope, self.setting):
            return f"it holds with the usual meaning of {format_list([*names])}, which is not stated"
        return ""

    def taken_as_constant(self) -> Name | None:
        """A name of which a whole side takes a moment, although nothing in it is known to be random."""
        constants = {*"abck", *self.scope.vocabulary.integer_letters}
        for side in (self.claim.left, self.claim.right):
            for argument in side.arguments if isinstance(side, Moment) else ():
                names = [name for name in find_names(argument) if name.letter not in constants]
                if names and not self.scope.value(argument).random:
                    return names[-1]
        return None

    def undefined(self) -> Name | None:
        """A name that comes from nowhere on the right."""
        claim, scope = self.claim, self.scope
        conditions = [each for moment in find_nodes(Moment, claim.right) for each in moment.given]
        known = {*map(get_sample_stem, find_names(claim.left, *conditions))}
        for name in find_names(claim.right):
            is_mean = name.accent == "bar" and any(each.letter == name.letter for each in scope.seen)
            is_new = scope.is_new(name) and not is_mean and name.letter not in scope.vocabulary.integer_letters
            if is_new and get_sample_stem(name) in self.free - known:
                return name
        return None

    def mean_in_other_case(self) -> Name | None:
        """X̄ beside x_i, where there is no X_i."""
        observed = {name.letter for name in self.scope.vocabulary.observed}
        means = (name for name in find_names(self.claim.left, self.claim.right) if name.accent == "bar")
        return next(
            (name for name in means if name.letter not in observed and name.letter.swapcase() in observed), None
        )

    def puts_in_numbers(self) -> bool:
        """Moments that the givens speak of, and do not fix, cannot be had from elsewhere."""
        claim, facts = self.claim, self.setting.facts
        if (
            not self.free
            or find_names(claim.right)
            or is_zero_or_one(claim.right)
            or isinstance(claim.left, Derivative)
        ):
            return False
        random = {each.stem for each in find_variables(self.left) if each.random}
        is_spoken_of = bool(self.averaged) and random <= facts.averaged
        return claim.relation not in ORDERS and not facts.unsolved and not is_spoken_of
