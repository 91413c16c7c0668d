"""The names of the distribution families, for the reader, the printers and the checker.

The built-in names are declared here so that reading a formula does not import the probability layer. Any other family
adds its record when its class is defined: see `probability.families.registry`.
"""

from typing import NamedTuple


class FamilyNames(NamedTuple):
    """The names of one family. `family` is the key that `Law.family` and the family's class share."""

    family: str
    # Names that denote the family in any position. The lexer compiles them once, so only built-in families have them.
    reserved_names: tuple[str, ...] = ()
    # Names that denote the family where a distribution is expected, as after "~".
    latex_names: tuple[str, ...] = ()
    # Lowercase names that denote the family in a sentence of the form "X is NAME with ...".
    prose_names: tuple[str, ...] = ()
    # Lowercase words that denote the family anywhere in a sentence.
    prose_keywords: tuple[str, ...] = ()
    # The letters that stand for the parameters in a text that does not define them.
    parameter_letters: tuple[str, ...] = ()
    # The printed symbol in LaTeX and in text, if it is not `family` as an operator name.
    latex_symbol: str = ""
    text_symbol: str = ""
    # Whether the parameters are degrees of freedom, which are written as a subscript.
    has_degrees_of_freedom: bool = False


_BUILTIN_NAMES = (
    FamilyNames(
        "N", ("Normal", "Norm", "Gaussian"), ("N",), prose_keywords=("normal", "normally", "gaussian"), latex_symbol="N"
    ),
    FamilyNames("Bernoulli", ("Bernoulli", "Bern", "Ber"), prose_names=("bernoulli",), parameter_letters=("p",)),
    FamilyNames(
        "Binomial", ("Binomial", "Binom", "Bin"), ("B",), prose_keywords=("binomial",), parameter_letters=("n", "p")
    ),
    FamilyNames(
        "Poisson",
        ("Poisson", "Pois", "Poiss", "Poi", "Po"),
        ("P",),
        prose_keywords=("poisson",),
        parameter_letters=("lambda",),
    ),
    FamilyNames("Geometric", ("Geometric", "Geom", "Geo"), prose_names=("geometric",), parameter_letters=("p",)),
    FamilyNames(
        "NegativeBinomial", latex_names=("NegativeBinomial", "NegBin", "NBin", "NB"), parameter_letters=("r", "p")
    ),
    FamilyNames(
        "Hypergeometric",
        latex_names=("Hypergeometric", "HyperGeometric", "Hypergeom", "HyperGeom", "Hypergeo", "HGeom", "Hyp", "HG"),
        prose_names=("hypergeometric",),
    ),
    FamilyNames("Uniform", ("Uniform", "Unif"), ("U",), parameter_letters=("a", "b")),
    FamilyNames(
        "Exponential",
        ("Exponential", "Expo", "Expon", "Exp"),
        ("exp",),
        prose_keywords=("exponential", "exponentially"),
        parameter_letters=("lambda",),
    ),
    FamilyNames("Gamma", ("Gam",), ("Gamma",), prose_names=("gamma",), parameter_letters=("alpha", "lambda")),
    FamilyNames("Beta", ("Beta",), prose_names=("beta",), parameter_letters=("alpha", "beta")),
    FamilyNames("Logistic", ("Logistic",), prose_names=("logistic",)),
    FamilyNames("t", ("StudentT",), ("t", "T"), latex_symbol="t", has_degrees_of_freedom=True),
    FamilyNames(
        "ChiSquared", ("ChiSquared",), ("chi",), latex_symbol=r"\chi^2", text_symbol="χ²", has_degrees_of_freedom=True
    ),
    FamilyNames("F", latex_names=("F",), latex_symbol="F", has_degrees_of_freedom=True),
)
BUILTIN_FAMILIES = frozenset(names.family for names in _BUILTIN_NAMES)
FAMILIES_BY_RESERVED_NAME = frozendict(
    {name: names.family for names in _BUILTIN_NAMES for name in names.reserved_names}
)
# Every registered family, the built-in ones first. It grows at run time, so no result derived from it may be cached.
FAMILY_NAMES = {names.family: names for names in _BUILTIN_NAMES}


def get_family_names(family: str) -> FamilyNames:
    """Return the record of `family`, or an empty record if it is not registered."""
    return FAMILY_NAMES.get(family) or FamilyNames(family)


def find_family(latex_name: str) -> str | None:
    """Return the family that `latex_name` denotes where a distribution is expected. The first registration wins."""
    return (
        FAMILIES_BY_RESERVED_NAME.get(latex_name)
        or FAMILIES_BY_RESERVED_NAME.get(latex_name.capitalize())
        or next((names.family for names in FAMILY_NAMES.values() if latex_name in names.latex_names), None)
    )
