"""The object that `Model` returns, with one method for each query."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from workings.algebra.semantics.definition_statements import find_defined_name
from workings.algebra.semantics.symbol_table import Declarations, SymbolTable
from workings.answer import Answer, Prose, Step
from workings.answer.steps import format_list
from workings.errors import WorkingsError
from workings.inputs.keys import parse_name
from workings.limits import MAX_ESTIMATOR_DEGREE
from workings.notation.text import text
from workings.regression.estimators import population
from workings.regression.estimators.assumption_steps import make_assumption_steps
from workings.regression.estimators.distributions import FamilyVariable
from workings.regression.estimators.estimator import Estimator, MissingMomentError
from workings.regression.estimators.feasibility import Feasibility
from workings.regression.estimators.model_algebra import ModelAlgebra
from workings.regression.estimators.premises import ModelMode, Premises
from workings.regression.estimators.requirements import ParameterAssignment
from workings.regression.estimators.result import find_size_bounds, make_result
from workings.regression.estimators.scalar_estimator import ScalarEstimator
from workings.regression.estimators.statements import EQUALITIES
from workings.regression.estimators.vector_estimator import VectorEstimator
from workings.regression.least_squares.arguments import (
    argument_to_list,
    convert_algebra_errors,
    parse_assumptions,
    parse_formula,
    validate_expansion_degree,
)
from workings.regression.least_squares.derivation import omit_repeated_steps
from workings.syntax import Brackets, Chain, Node, equation, find_names, sympy_to_ast


class StatisticalModel:
    """An estimator is LaTeX, such as r"\\bar Y" or r"T = 2Y_1 - Y_2", or comes from `minimize(...).estimator(...)`.

    `using` lists earlier answers, whose steps are then not repeated.
    """

    def __init__(self, assumptions: Iterable[object], variables: Mapping[str, Any]) -> None:
        self._texts = [item for argument in assumptions for item in argument_to_list(argument)]
        self._statements = parse_assumptions(self._texts)
        self._variables = [
            FamilyVariable(parse_name(name).with_subscripts("i"), variable) for name, variable in variables.items()
        ]
        self._premises: dict[tuple[ModelMode, bool], Premises] = {}
        with convert_algebra_errors("The model"):
            premises = self._get_premises(self._choose_mode())
            if not premises.moments and not premises.statements.independences:
                raise WorkingsError(
                    'A model needs at least one moment, such as "E(u_i) = 0", to identify its random variables.'
                )
            self._algebra = ModelAlgebra(premises)
            Feasibility(self._algebra).validate_assignment(ParameterAssignment())

    def make_given_steps(self) -> list[Step]:
        """Return the assumptions as steps, for the statement of a problem."""
        return make_assumption_steps(self._algebra)

    def expectation(self, estimator: object, using: Iterable[Answer] = ()) -> Answer:
        """Derive the expected value of `estimator`."""
        return self._derive_answer(estimator, lambda derivation: derivation.derive_expectation(), using)

    def variance(self, estimator: object, using: Iterable[Answer] = ()) -> Answer:
        """Derive the variance of `estimator`."""
        return self._derive_answer(estimator, lambda derivation: derivation.derive_variance(), using)

    def bias(self, estimator: object, of: object, using: Iterable[Answer] = ()) -> Answer:
        """Derive the expected value of `estimator` minus the parameter `of`."""
        return self._derive_answer(estimator, partial(_derive_bias, self._read_parameter(of)), using)

    def mse(self, estimator: object, of: object, using: Iterable[Answer] = ()) -> Answer:
        """Derive the mean squared error of `estimator` for the parameter `of`."""
        return self._derive_answer(estimator, partial(_derive_mean_squared_error, self._read_parameter(of)), using)

    def slope(self, of: object, on: object) -> Answer:
        """Derive Cov(`on`, `of`)/Var(`on`), the population slope of the simple regression of `of` on `on`."""
        outcome, regressor = parse_name(of), parse_name(on)
        with convert_algebra_errors("The slope"):
            premises = Premises(self._statements, ModelMode.POPULATION, self._variables, [regressor])
            return population.derive_slope(premises, outcome, regressor)

    def _choose_mode(self, *formulas: Node) -> ModelMode:
        has_matrices = SymbolTable([*formulas, *self._statements], Declarations()).shapes.shapes
        return ModelMode.MATRIX if has_matrices else ModelMode.SAMPLE

    def _get_premises(self, mode: ModelMode, has_higher_moments: bool = False) -> Premises:
        if (key := (mode, has_higher_moments)) not in self._premises:
            self._premises[key] = Premises(self._statements, mode, self._variables, (), has_higher_moments)
        return self._premises[key]

    def _read_parameter(self, parameter: object) -> Node:
        return parse_formula(parameter, "The parameter", self._texts)

    def _derive_answer(
        self, estimator: object, derive_chain: Callable[[Estimator], Chain], using: Iterable[Answer]
    ) -> Answer:
        formula = validate_expansion_degree(
            parse_formula(estimator, "The estimator", self._texts), MAX_ESTIMATOR_DEGREE
        )
        with convert_algebra_errors("The estimator"):
            premises = self._get_premises(mode := self._choose_mode(formula))
            try:
                chain = derive_chain(derivation := _make_estimator(premises, formula))
            except MissingMomentError:
                if not premises.distributed:
                    raise
                chain = derive_chain(derivation := _make_estimator(self._get_premises(mode, True), formula))
            size_bounds = find_size_bounds(derivation.algebra)
            size_steps = [Step(Prose(t"Assume that {format_list(size_bounds)}."))] if size_bounds else []
            *steps, last = [
                *make_assumption_steps(derivation.algebra, derivation.formula),
                *size_steps,
                *derivation.steps,
            ]
            new_steps = omit_repeated_steps([*steps, replace(last, boxed=True)], using)
            bounds = [*size_bounds, *derivation.find_divisor_bounds()]
            return make_result(chain, new_steps, derivation.algebra, derivation.formula, bounds, derivation.matrices)


def _make_estimator(premises: Premises, formula: Node) -> Estimator:
    name, body = (formula.first, formula.last) if isinstance(formula, Chain) else (formula, formula)
    if isinstance(formula, Chain):
        defined = find_defined_name(name, body)
        if defined is None or [link.relation in EQUALITIES for link in formula.links] != [True]:
            raise WorkingsError(
                rf'{text(formula)} is not an estimator. Write a formula, or name one, as in "T = \bar Y".'
            )
        if defined in find_names(*premises.nodes) and premises.equations.get(defined) != body:
            raise WorkingsError(f"The model already uses the name {text(defined)}. Give the estimator another.")
    indexed = premises.index_names(body)
    kind = VectorEstimator if premises.mode == ModelMode.MATRIX else ScalarEstimator
    return kind(premises, indexed if name == body else name, indexed)


def _validate_target(target: Node, derivation: Estimator) -> None:
    if derivation.premises.is_random(target):
        raise WorkingsError(
            f"of= must be a parameter, but {text(target)} is random. Ask for the moments of the difference instead."
        )


def _derive_bias(target: Node, derivation: Estimator) -> Chain:
    _validate_target(target, derivation)
    mean = derivation.derive_expectation()
    chain = derivation.conclude_chain(equation(mean.first - target, mean.last - target))
    verdict = "unbiased" if chain.last == sympy_to_ast(0) else "biased"
    return derivation.record_step(
        chain, Prose(t"The bias is the expected value less {target}. The estimator is {verdict}:")
    )


def _derive_mean_squared_error(target: Node, derivation: Estimator) -> Chain:
    if isinstance(derivation, VectorEstimator):
        raise WorkingsError("A mean squared error requires a scalar estimator. For a vector, use variance().")
    _validate_target(target, derivation)
    mean, variance = derivation.derive_expectation(), derivation.derive_variance()
    error = derivation.make_moment("E", Brackets((derivation.name - target,)) ** 2)
    split = (variance.first + (mean.first - target) ** 2, variance.last + (mean.last - target) ** 2)
    reason = "The mean squared error is the variance plus the squared bias:"
    return derivation.record_step(derivation.conclude_chain(equation(error, *split)), reason)
