"""The base class of declared variables: parameters, their ranges, and the optional formulas of a family."""

from collections.abc import Callable, Mapping
from copy import copy
from typing import Self

import sympy as sp

from workings.errors import WorkingsError
from workings.inputs.numbers import is_decimal, number
from workings.notation.text import text
from workings.probability.families.registry import Parameterization, register_family
from workings.probability.model.conditions import find_sign, make_inequality, make_integer_condition, use_conditions
from workings.probability.model.names import NameRequest
from workings.probability.model.symbols import RandomSource, RandomSymbol, is_random, replace_symbols
from workings.probability.model.variables import RandomVariable
from workings.syntax import DistributionNode, Node, sympy_to_ast


class ParameterRange:
    """The allowed values of a parameter, as a `description` for messages and as `conditions`."""

    def __init__(self, requirement: str, conditions: Callable[[sp.Expr], list[sp.Basic]]) -> None:
        self.description, self.conditions = requirement, conditions


def _make_positivity_conditions(value: sp.Expr) -> list[sp.Basic]:
    """Return conditions that make `value` positive. For a monomial such as σ/√n, they are σ > 0 and n > 0."""
    bases = [factor.as_base_exp()[0] for factor in sp.Mul.make_args(value)]
    is_monomial = value.free_symbols and all(base.is_Symbol or base.is_positive for base in bases)
    return (
        [make_inequality(base, 0) for base in bases if base.is_Symbol] if is_monomial else [make_inequality(value, 0)]
    )


REAL: ParameterRange = ParameterRange("a real number", lambda value: [])
POSITIVE: ParameterRange = ParameterRange("positive", _make_positivity_conditions)
PROBABILITY: ParameterRange = ParameterRange(
    "between 0 and 1", lambda p: [make_inequality(p, 0, strictly=False), sp.Le(p, 1, evaluate=False)]
)
POSITIVE_PROBABILITY: ParameterRange = ParameterRange(
    "above 0 and at most 1", lambda p: [make_inequality(p, 0), sp.Le(p, 1, evaluate=False)]
)
NONNEGATIVE_INTEGER: ParameterRange = ParameterRange(
    "a whole number from 0 up", lambda n: [make_integer_condition(n), make_inequality(n, 0, strictly=False)]
)
POSITIVE_INTEGER: ParameterRange = ParameterRange(
    "a whole number from 1 up", lambda n: [make_integer_condition(n), make_inequality(n, 1, strictly=False)]
)


def parse_nonrandom(argument: object, description: str) -> sp.Expr:
    if isinstance(argument, int | sp.Rational):
        return sp.Rational(argument)
    value = number(argument, description)
    if is_random(value):
        raise WorkingsError(f"{description} cannot be a random variable. Give the joint distribution with Joint.")
    return value


def validate_conditions(conditions: list[sp.Basic], make_message: Callable[[], str]) -> list[sp.Basic]:
    """Return the `conditions` that depend on symbols. Raise with `make_message()` if one is provably false."""
    for condition in conditions:
        with use_conditions(()):
            side = find_sign(condition.lhs - condition.rhs.doit())
        if (
            side is not None
            and not condition.func(side, 0)
            and not (side and condition.free_symbols and condition.is_Equality)
        ):
            raise WorkingsError(make_message())
    return [condition for condition in conditions if condition.free_symbols]


class Parameter:
    """A parameter of a family: its conventional `letter`, and its `allowed` range."""

    def __init__(self, letter: str, allowed: ParameterRange = REAL) -> None:
        self.letter, self.allowed = letter, allowed

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, variable: DeclaredVariable | None, owner: type) -> sp.Expr:
        return self if variable is None else variable.parameters[self.name]


class DeclaredVariable(RandomVariable, RandomSource):
    """A variable with its own distribution. Each formula method is optional: None selects summation or integration."""

    family = ""
    # Whether a working quotes the mean and variance instead of deriving them.
    has_quoted_moments = False
    # The parametrization that the working states, if textbooks differ on the family.
    convention = ""
    # Further names of the family in formulas and in sentences. Those of built-in families are in `syntax.families`.
    latex_names: tuple[str, ...] = ()
    prose_names: tuple[str, ...] = ()
    # The conventions for `Family(a, b)` in a text, the usual one first. The default is the constructor's signature.
    parameterizations: tuple[Parameterization, ...] = ()
    # A text follows the convention at the same index in all families of a group. The default group is `family`.
    convention_group = ""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        register_family(cls)

    def __init__(self, name: str | None = None, **parameters: object) -> None:
        self.symbol = RandomSymbol.create_symbol(NameRequest(name, position=(0, 1)), source=self)
        super().__init__(self.symbol, decimals=any(map(is_decimal, parameters.values())))
        self.symbols = (self.symbol,)
        self.parameters = {
            key: parse_nonrandom(argument, self._describe_parameter(key)) for key, argument in parameters.items()
        }
        for key, value in self.parameters.items():
            allowed = getattr(type(self), key).allowed
            self.add_conditions(allowed.conditions(value), key, allowed.description)

    def add_conditions(self, conditions: list[sp.Basic], key: str, requirement: str) -> None:
        def make_message() -> str:
            actual = text(sympy_to_ast(self.parameters[key], self.decimals))
            return f"{self._describe_parameter(key)} must be {requirement}, but it is {actual}."

        self.conditions += tuple(validate_conditions(conditions, make_message))

    @property
    def support(self) -> tuple[sp.Expr, sp.Expr]:
        """The lower and the upper bound of the values."""
        return -sp.oo, sp.oo

    def get_parameter_symbols(self) -> set[sp.Symbol]:
        return sp.Tuple(*self.parameters.values()).free_symbols

    def substitute_parameters(self, replacements: Mapping[sp.Expr, sp.Expr]) -> None:
        super().substitute_parameters(replacements)
        self.form = self.expr = self.symbol = self.symbols[0]
        self.mentions = frozenset(self.symbols)
        self.parameters = {key: replace_symbols(value, replacements) for key, value in self.parameters.items()}

    @property
    def canonical_parameters(self) -> tuple[sp.Expr, ...]:
        return tuple(self.parameters.values())

    def make_distribution_node(self, decimals: bool) -> Node:
        """Return the node of the distribution, the right-hand side of "~"."""
        return DistributionNode(
            self.family, tuple(sympy_to_ast(value, decimals) for value in self.canonical_parameters)
        )

    def make_generic(self) -> Self:
        """Return a copy whose parameters are their conventional letters, to show a formula before substitution."""
        generic = copy(self)
        generic.parameters = {key: sp.Symbol(getattr(type(self), key).letter) for key in self.parameters}
        return generic

    def moment(self, k: int) -> sp.Expr | None:
        """E(X^k)."""
        return None

    def compute_variance(self) -> sp.Expr:
        """Var(X). Required if `has_quoted_moments`."""
        raise NotImplementedError

    def mgf(self, t: sp.Expr) -> sp.Expr | None:
        """E(e^(tX))."""
        return None

    def modes(self) -> list[sp.Expr] | None:
        return None

    def affine(self, a: sp.Expr, b: sp.Expr) -> DeclaredVariable | None:
        """A variable of a named family that is distributed as a + bX."""
        return None

    def plus(self, other: DeclaredVariable) -> DeclaredVariable | None:
        """A variable of a named family that is distributed as the sum with the independent `other`."""
        return None

    def repeated(self, n: sp.Expr) -> DeclaredVariable | None:
        """A variable of a named family that is distributed as the sum of `n` independent copies."""
        return None

    def derive_minimum(self, other: DeclaredVariable) -> DeclaredVariable | None:
        """A variable of a named family that is distributed as the minimum with the independent `other`."""
        return None

    def derive_square(self) -> DeclaredVariable | None:
        """A variable of a named family that is distributed as X²."""
        return None

    def _describe_parameter(self, key: str) -> str:
        return f"The {key} of {type(self).__name__}"


def select_keyword(family: str, unnamed: tuple[object, ...], **choices: object) -> tuple[str, object]:
    """Return the keyword and value of the one entry of `choices` that is not None. Raise if `unnamed` is not empty."""
    supplied = [(key, value) for key, value in choices.items() if value is not None]
    if unnamed or len(supplied) != 1:
        keywords = " or ".join(f"{key}=" for key in choices)
        raise WorkingsError(
            f"Textbooks differ on the parameters of {family}, so give exactly one of {keywords} by name."
        )
    return supplied[0]
