"""Distributions that are given by name, under each usual convention for their parameters."""

from collections.abc import Hashable
from contextlib import suppress
from typing import TYPE_CHECKING

import sympy as sp

from workings import probability as laws
from workings.algebra.budget import UndecidedError
from workings.checker.laws.declarations import Declaration
from workings.checker.laws.forms import has_dots, is_numeric
from workings.errors import WorkingsError
from workings.probability.families.registry import (
    FAMILY_CLASSES,
    Parameterization,
    get_parameter_letter,
    get_parameterizations,
)
from workings.syntax import Brackets, Chain, DistributionNode, Mul, Name, Node, Power
from workings.syntax.families import BUILTIN_FAMILIES, find_family

if TYPE_CHECKING:
    from workings.checker.laws.valuing import Reading, Valuer

MOST_VALUES = 10_000


def _whole_numbers(least: sp.Expr, greatest: sp.Expr) -> sp.Expr:
    if not (least.is_Integer and greatest.is_Integer and greatest - least < MOST_VALUES):
        raise UndecidedError("the values of the variable cannot be listed")
    return laws.Discrete(list(range(least, greatest + 1)))


# Notations that are not families of the registry: N(μ, σ = 2) and U{1, …, 6}.
_SPECIAL_NOTATIONS = frozendict({
    "N by SD": (Parameterization(lambda mean, sd: laws.Normal(mean, sd=sd)),),
    "Whole": (Parameterization(_whole_numbers),),
})  # fmt: skip


def law_in(node: Node) -> DistributionNode | None:
    """The distribution that follows "~"."""
    match node:
        case DistributionNode():
            return node
        case Mul((Name("U" | "Unif" | "Uniform" | "DU"), Brackets((first, *between, last), "{}"))):
            return DistributionNode("Whole", (first, last)) if has_dots(tuple(between)) else None
        case Mul((Name(letter), Brackets(parameters))) if find_family(letter) == "NegativeBinomial":
            return DistributionNode("NegativeBinomial", parameters)
    return None


def _find_parameterizations(family: str, parameter_count: int) -> list[Parameterization]:
    candidates = _SPECIAL_NOTATIONS.get(family) or get_parameterizations(family)
    return [candidate for candidate in candidates if len(candidate.parameter_names) == parameter_count]


def _has_matching_labels(law: DistributionNode, parameterization: Parameterization) -> bool:
    """Return whether each label in `law`, as in `σ = 2`, is the name or the letter of the parameter at its index."""
    return all(
        isinstance(value.first, Name) and value.first.letter in (name, get_parameter_letter(law.family, name))
        for value, name in zip(law.parameters, parameterization.parameter_names, strict=True)
        if isinstance(value, Chain)
    )


class Named(Declaration):
    def __init__(self, name: Node, law: DistributionNode, words: frozenset[str] = frozenset()) -> None:
        """`words` stand near the declaration, and may say what its parameters are."""
        super().__init__(name)
        labels = [each.first for each in law.parameters if isinstance(each, Chain)]
        self.parameters = tuple(each.last if isinstance(each, Chain) else each for each in law.parameters)
        self.parts = self.parameters
        by_sd = law.family == "N" and labels[-1:] in ([Name("sigma")], [Name("sd")], [Name("SD")])
        self.family = "N by SD" if by_sd else law.family
        said = {label.letter for label in labels if isinstance(label, Name)}
        said |= {"scale"} if said & {"mean", "mu"} else {"rate"} if "lambda" in said else words
        self.parameterizations = _find_parameterizations(self.family, len(self.parameters))
        family_class = FAMILY_CLASSES.get(self.family)
        if family_class and self.family not in BUILTIN_FAMILIES:
            self.parameterizations = [option for option in self.parameterizations if _has_matching_labels(law, option)]
        self.convention_group: str = (family_class and family_class.convention_group) or self.family
        cued_indices = (index for index, option in enumerate(self.parameterizations) if said & set(option.cue_words))
        # The index in `parameterizations` that the text selects, or None while several are possible.
        self.selected_index = next(cued_indices, None) if len(self.parameterizations) > 1 else 0

    @property
    def has_many_conventions(self) -> bool:
        """Whether the family has more than two parameterizations, so that none of them counts as the usual one."""
        return len(self.parameterizations) > 2

    @property
    def is_either_way(self) -> bool:
        """Whether textbooks are evenly split over the parameters that are written this way."""
        if self.has_many_conventions:
            return True
        last = self.parameters[-1]
        is_mean = isinstance(last, Name) and last.letter in ("theta", "beta", "mu", "tau")
        return last != Name("lambda") if self.family == "Gamma" else self.family == "Exponential" and is_mean

    def select_parameterization(self, reading: Reading) -> int:
        """Return the index of the parameterization that the text selects, or else the one that `reading` does."""
        if self.selected_index is not None:
            return self.selected_index
        return min(reading.parameterizations.get(self.convention_group, 0), len(self.parameterizations) - 1)

    def describe_parameterization(self, index: int) -> str:
        option = self.parameterizations[index]
        return option.description or f"the parameters of {self.family} are ({', '.join(option.parameter_names)})"

    def values(self, valuer: Valuer) -> tuple[Hashable, ...]:
        if self.selected_index is None:
            valuer.conventions.add(self)
        match self.family, self.parameters:
            case "N", (mean, Power(Name() as sd, two)) if valuer.value(two) == 2:
                return _SPECIAL_NOTATIONS["N by SD"], valuer.value(mean), valuer.value(sd)
        values = tuple(map(valuer.value, self.parameters))
        if not self.parameterizations:
            raise UndecidedError(f"{self.family} with {len(values)} parameters is no distribution that is known here")
        candidates = [self.parameterizations[self.select_parameterization(valuer.reading)]]
        # Stated numbers can be out of range under a convention, which rules it out. Random trial values cannot.
        are_stated = all(map(is_numeric, self.parameters)) or not (valuer.trial or sp.Tuple(*values).free_symbols)
        if self.has_many_conventions and self.selected_index is None and are_stated:
            candidates += self.parameterizations
        return tuple(candidates), *values

    def build(self, *values: sp.Basic) -> tuple[sp.Expr, ...]:
        """Create the variable under the first of the candidate parameterizations that accepts the parameters."""
        candidates, *parameters = values
        for candidate in candidates[:-1]:
            with suppress(WorkingsError):
                return (sp.sympify(candidate.create_variable(*parameters), strict=True),)
        return (sp.sympify(candidates[-1].create_variable(*parameters), strict=True),)
