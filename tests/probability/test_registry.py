"""The registry of families: each built-in one against SciPy and the checker, and a family that a script defines."""

import subprocess
import sys

import pytest
import sympy as sp
from scipy import stats

from workings import E, P, Var, check
from workings.probability.families.declared import POSITIVE, Parameter
from workings.probability.families.density import Density
from workings.probability.families.registry import FAMILY_CLASSES, Parameterization, get_parameterizations
from workings.syntax.families import BUILTIN_FAMILIES, FAMILY_NAMES

# The parameters under the usual convention, and the same distribution in SciPy.
REFERENCES = {
    "N": ("1, 4", stats.norm(1, 2)),
    "Bernoulli": ("1/4", stats.bernoulli(0.25)),
    "Binomial": ("5, 1/4", stats.binom(5, 0.25)),
    "Poisson": ("3", stats.poisson(3)),
    "Geometric": ("1/4", stats.geom(0.25)),
    "NegativeBinomial": ("2, 1/4", stats.nbinom(2, 0.25, loc=2)),
    "Hypergeometric": ("20, 7, 5", stats.hypergeom(20, 7, 5)),
    "Uniform": ("1, 4", stats.uniform(1, 3)),
    "Exponential": ("2", stats.expon(scale=0.5)),
    "Gamma": ("3, 2", stats.gamma(3, scale=0.5)),
    "Beta": ("2, 3", stats.beta(2, 3)),
    "Logistic": ("1, 2", stats.logistic(1, 2)),
    "t": ("5", stats.t(5)),
    "ChiSquared": ("4", stats.chi2(4)),
    "F": ("4, 10", stats.f(4, 10)),
}


def list_verdicts(document):
    return [str(step.verdict) for step in check(document).steps]


def test_each_builtin_class_has_names_and_a_reference():
    builtin_classes = {family for family, cls in FAMILY_CLASSES.items() if cls.__module__.startswith("workings.")}
    assert builtin_classes == BUILTIN_FAMILIES == set(REFERENCES)


@pytest.mark.parametrize("family", sorted(BUILTIN_FAMILIES))
def test_family_agrees_with_scipy_and_the_checker(family):
    parameters, reference = REFERENCES[family]
    X = get_parameterizations(family)[0].create_variable(*map(sp.Rational, parameters.split(",")))
    threshold = sp.Rational(round(10 * reference.mean()) + 1, 10)
    probability = reference.sf(int(threshold) if isinstance(reference.dist, stats.rv_discrete) else float(threshold))
    for answer, expected in [(E(X), reference.mean()), (Var(X), reference.var()), (P(threshold < X), probability)]:
        assert float(answer) == pytest.approx(expected)
    working_verdicts = list_verdicts(P(threshold < X).latex())
    assert "proved" in working_verdicts
    assert not {"wrong", "carried"} & set(working_verdicts)
    names = FAMILY_NAMES[family]
    for name in names.reserved_names + names.latex_names:
        claims = [rf"$P(X > {threshold}) \approx {value:.4f}$." for value in (probability, probability + 0.0123)]
        verdicts = list_verdicts(rf"Let $X \sim \mathrm{{{name}}}({parameters})$. " + " ".join(claims))
        assert verdicts == ["given", "proved", "wrong"], name


@pytest.mark.parametrize(
    "parameters", ["20, 7, 5", "20, 5, 7", "5, 7, 20", "7, 20, 5", "7, 13, 5", "5, 7, 13", "20, 5, 0.35", "5, 0.35, 20"]
)
def test_each_hypergeometric_convention_is_tried(parameters):
    document = rf"$X \sim \text{{HGeom}}({parameters})$. $E(X) = 1.75$. $P(X = 2) \approx 0.387$. $P(X = 1) = 0.9$."
    assert list_verdicts(document) == ["given", "proved", "proved", "wrong"]


def test_conventions_of_unrelated_families_are_independent():
    document = r"$Y \sim \mathrm{Exp}(2)$. $E(Y) = 0.5$. $X \sim \mathrm{HGeom}(7, 13, 5)$. $E(X) = 1.75$."
    assert list_verdicts(document) == ["given", "proved", "given", "proved"]


@pytest.fixture
def define_family():
    """Return a function that defines a family, which is unregistered after the test."""

    def define():
        class Lomax(Density):
            family = "Lomax"
            latex_names = ("ParetoII",)
            prose_names = ("Pareto type II",)
            parameterizations = (
                Parameterization(lambda scale: Lomax(scale), cue_words=("scale",)),
                Parameterization(lambda rate: Lomax(1 / rate), "the parameter is a rate", ("rate",)),
            )
            support = (sp.S.Zero, sp.oo)
            scale = Parameter("sigma", POSITIVE)

            def __init__(self, scale, *, name=None):
                super().__init__(name, scale=scale)

            def density(self, x):
                return self.scale / (self.scale + x) ** 2

    yield define
    del FAMILY_CLASSES["Lomax"], FAMILY_NAMES["Lomax"]


@pytest.mark.parametrize(
    "declaration",
    [
        r"Let $X \sim \mathrm{Lomax}(2)$.",
        r"Let $X \sim \text{ParetoII}(\sigma = 2)$.",
        "Let $X$ be Lomax with scale 2.",
        "Let $X$ be Lomax with rate 0.5.",
        r"$X$ has a Pareto type II distribution with $\sigma = 2$.",
    ],
)
def test_class_is_known_to_the_checker_once_defined(define_family, declaration):
    document = declaration + " Then $P(X > 4) = 1/3$. Also $P(X > 2) = 0.7$."
    assert not {"proved", "wrong"} & set(list_verdicts(document))
    define_family()
    assert list_verdicts(document)[-2:] == ["proved", "wrong"]


@pytest.mark.parametrize(
    "declaration",
    [
        r"Let $X \sim \mathrm{Lomax}(1/2)$.",
        r"Let $X \sim \mathrm{Lomax}(\sigma^2 = 4)$.",
        "Let $X$ be Lomax with scale 4/2.",
        "The square of $X$ is Lomax with scale 3.",
    ],
)
def test_ambiguous_declaration_does_not_make_a_correct_step_wrong(define_family, declaration):
    define_family()
    assert "wrong" not in list_verdicts(declaration + " Then $P(X > 4) = 1/3$.")


def test_reader_does_not_import_the_probability_layer():
    code = (
        "import sys; from workings.notation.reader import read;"
        r"assert read(r'X \sim \mathrm{HGeom}(7, 13, 5)').last.family == 'Hypergeometric';"
        "assert 'workings.probability' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True, timeout=60)
