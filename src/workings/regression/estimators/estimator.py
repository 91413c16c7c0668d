"""The base class of the derivations for scalar and vector estimators."""

from abc import ABC, abstractmethod

import sympy as sp

from workings.algebra.semantics.samples import get_sample_stem
from workings.answer import Step
from workings.errors import WorkingsError
from workings.notation.text import text
from workings.regression.estimators.model_algebra import ModelAlgebra
from workings.regression.estimators.premises import Premises
from workings.regression.estimators.roles import ERROR_LETTERS
from workings.syntax import (
    Chain,
    Div,
    Moment,
    Name,
    Node,
    StatementList,
    equation,
    find_names,
    find_nodes,
    make_relation,
    sympy_to_ast,
)


class MissingMomentError(WorkingsError):
    """The result depends on a moment that the model does not specify."""


class Estimator(ABC):
    """`name` is the estimator's name, or `formula` if it has none. Each derivation appends to `steps`."""

    def __init__(self, premises: Premises, name: Node, formula: Node) -> None:
        if not premises.is_random(formula):
            raise WorkingsError(f"{text(formula)} contains none of the model's random variables. Check its names.")
        self.premises, self.name, self.formula = premises, name, formula
        self.context = StatementList((formula, *premises.nodes))
        self.definition = [equation(name, formula)] if name != formula else []
        self.algebra = ModelAlgebra(premises, formula, definitions=self.definition)
        self.matrices: dict[Name, sp.Basic] = {}
        self.steps: list[Step] = []

    def make_moment(self, operator: str, *arguments: Node) -> Moment:
        return Moment(operator, arguments, self.premises.conditions)

    @abstractmethod
    def derive_expectation(self) -> Chain: ...

    @abstractmethod
    def derive_variance(self) -> Chain: ...

    @abstractmethod
    def simplify_formula(self, node: Node) -> Node: ...

    def conclude_chain(self, chain: Chain) -> Chain:
        """Extend `chain` to its simplest form and verify it. Raise MissingMomentError if a moment remains."""
        chain = chain.with_equality(self.simplify_formula(chain.last))
        self.require_moments(chain.last)
        self.algebra.verify_statement(chain)
        return chain

    def require_moments(self, result: Node) -> None:
        if unknown := next((node for node in result.walk_tree() if isinstance(node, Moment)), None):
            cause = f"The result depends on {text(unknown)}, which the model does not give."
            raise MissingMomentError(f"{cause} Assume its value{self._suggest_conditioning(unknown)}.")

    def find_divisor_bounds(self) -> list[Chain]:
        """Return the conditions that each fixed divisor in the formula is nonzero, even one that cancels."""
        divisors = [] if self.matrices else [quotient.denominator for quotient in find_nodes(Div, self.formula)]
        return [
            make_relation(divisor, "≠", sympy_to_ast(0)) for divisor in divisors if not self.premises.is_random(divisor)
        ]

    def _suggest_conditioning(self, unknown: Moment) -> str:
        """Return the hint to condition on a regressor that is random only because it is in a population equation."""
        with_moments = set(map(get_sample_stem, find_names(*self.premises.moments)))
        names = [name for name in find_names(*unknown.arguments) if get_sample_stem(name) not in with_moments]
        regressors = [name for name in names if self.premises.is_random(name) and name.letter not in ERROR_LETTERS]
        return f", or condition on {text(regressors[0])}, as in E(u | {text(regressors[0])}) = 0" if regressors else ""

    def record_step(self, chain: Chain, reason: str) -> Chain:
        if chain.links and all(step.statement != chain for step in self.steps):
            self.steps.append(Step(chain, reason))
        return chain
