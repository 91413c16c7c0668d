"""Regression with Normal errors, in which maximum likelihood is least squares."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

import sympy as sp

from workings.answer import Answer, Prose, Step
from workings.answer.steps import format_list
from workings.errors import WorkingsError
from workings.inference.arithmetic import append_computation
from workings.inference.samples import make_sample_sum
from workings.likelihood.evaluation.estimates import MleEstimates
from workings.likelihood.explanation.context import DerivationContext
from workings.likelihood.explanation.derivation import explain_maximization
from workings.likelihood.explanation.likelihood_function import explain_likelihood
from workings.likelihood.explanation.notation import LikelihoodNotation
from workings.likelihood.explanation.steps import verify_chain
from workings.likelihood.model.density import DensityModel
from workings.likelihood.model.observations import LikelihoodData
from workings.likelihood.model.problem import LikelihoodProblem
from workings.likelihood.solver.scores import solve_score
from workings.likelihood.solver.solution import MleSolution
from workings.notation.text import text
from workings.regression.least_squares import minimize
from workings.regression.least_squares.arguments import parse_formula, resolve_unknowns
from workings.syntax import (
    Add,
    Apply,
    Brackets,
    DistributionNode,
    Moment,
    Name,
    Neg,
    Node,
    equation,
    find_names,
    get_terms,
    make_relation,
    sympy_to_ast,
)

VARIANCE_KEY = r"\sigma^2"
SIGMA, ERROR = Name("sigma"), Name("varepsilon", ("i",))


class GaussianRegression(Answer):
    r"""Its value has the estimator of each coefficient, and that of the variance under the key "\sigma^2"."""

    _model: _GaussianModel
    _least_squares: Answer
    _variance: MleSolution

    def __init__(self, mean: object, over: object) -> None:
        model = _GaussianModel(mean, over)
        least_squares = minimize(make_sample_sum(model.error**2), over)
        problem = LikelihoodProblem(
            DensityModel(model.density, [*model.coefficients, VARIANCE_KEY], None, None, model.response_letter)
        )
        stage = solve_score(problem, problem.unknowns[-1], problem.unknowns[-1:], [])
        assert stage is not None
        variance = MleSolution(problem, [stage])
        formulas = {name.symbol: least_squares.value[key] for key, name in model.coefficients.items()}
        value = least_squares.value | {
            VARIANCE_KEY: problem.statistics.export_expression(stage.solution).xreplace(formulas)
        }
        super().__init__(value, self._explain_estimator, _model=model, _least_squares=least_squares, _variance=variance)

    @cached_property
    def error(self) -> Answer:
        """The distribution of the error, given the regressors. Its value is the error's mean and variance."""
        return Answer((sp.S.Zero, SIGMA.symbol**2), self._model.explain_error)

    def make_given_steps(self) -> Iterable[Step]:
        return [Step(self._model.statement)]

    def at(self, values: Mapping[Any, object], using: Iterable[Answer] = ()) -> Answer:
        """The estimates on data."""
        fit, problem = self._least_squares.at(values), self._variance.problem
        data, variance = LikelihoodData(problem, values), problem.unknowns[-1]
        coefficients = dict(zip(problem.unknowns, fit.value.values(), strict=False))
        formula = self._variance.roots[variance]
        statistic_values = {
            s: data.evaluate_exactly(problem.statistics.substitute_values(s, coefficients))
            for s in formula.free_symbols
        }
        if (estimate := formula.xreplace(statistic_values)) == 0:
            raise WorkingsError("The fit is perfect, so the likelihood grows without bound as σ² falls to 0.")

        def generate_steps() -> Iterator[Step]:
            write = LikelihoodNotation(self._variance.problem)
            yield from fit.steps
            chain = equation(write(variance, hats=True), write(formula, hats=True))
            numbers = {
                write(symbol, hats=True): statistic_value for symbol, statistic_value in statistic_values.items()
            }
            yield Step(append_computation(chain, numbers, estimate), "The estimate of the variance is", boxed=True)

        return MleEstimates(fit.value | {VARIANCE_KEY: estimate}, generate_steps, _data=data)

    def _explain_estimator(self) -> Iterator[Step]:
        context, problem = DerivationContext(self._variance.problem), self._variance.problem
        yield from explain_likelihood(context)
        (squares,) = problem.statistics.find_sums(log_likelihood := problem.statistics.sum_over_sample(problem.log))
        yield Step(
            Prose(
                t"The coefficients enter only through the sum of squares, which has the negative factor "
                t"{context.write(log_likelihood.diff(squares))}. So whatever {SIGMA**2} is, the likelihood is "
                t"greatest where that sum is least: the estimator is that of least squares."
            )
        )
        yield from self._least_squares.steps
        yield from explain_maximization(context, self._variance)
        yield Step(Prose(t"The divisor is {Name('n')}, so this estimator of the variance is biased downwards."))

    def __repr__(self) -> str:
        write, variance = LikelihoodNotation(self._variance.problem), self._variance.problem.unknowns[-1]
        estimator = equation(write(variance, hats=True), write(self._variance.roots[variance], hats=True))
        return f"{self._least_squares!r},  {text(estimator)}"


class _GaussianModel:
    """The response of row i is Normal with mean `mean`. Every name in it that is no coefficient is a regressor."""

    def __init__(self, mean: object, over: object) -> None:
        formula = parse_formula(mean, "The mean", [over])
        self.coefficients = resolve_unknowns(over, formula)
        regressor_names = [
            name for name in find_names(formula) if name not in (*self.coefficients.values(), Name("e"), Name("pi"))
        ]
        if any(name.letter in ("y", "Y", "sigma") for name in find_names(formula)):
            raise WorkingsError(r'Give the mean alone, without Y or σ, as in r"\theta_0 + \theta_1 X".')
        indexed: dict[Any, Any] = {
            name: name if "i" in name.subscripts else name.with_subscripts("i") for name in regressor_names
        }
        self.regressors, self.mean = tuple(indexed.values()), formula.substitute_nodes(indexed)
        self.response_letter = "y" if regressor_names and regressor_names[0].letter.islower() else "Y"
        self.response = Name(self.response_letter, ("i",))
        negated = (term.body if isinstance(term, Neg) else Neg(term) for term in get_terms(self.mean))
        self.error = Add((self.response, *negated))

    @property
    def statement(self) -> Node:
        return make_relation(
            self._condition_on_regressors(self.response), "~", DistributionNode("N", (self.mean, SIGMA**2))
        )

    @property
    def density(self) -> Node:
        kernel = Apply("exp", (Neg(self.error**2 / (2 * SIGMA**2)),))
        return 1 / Apply("sqrt", (2 * Name("pi") * SIGMA**2,)) * kernel

    def explain_error(self) -> Iterator[Step]:
        def make_moment(operator: str, argument: Node) -> Node:
            return Moment(operator, (argument,), self.regressors)

        definition = equation(ERROR, self.error)
        premises = [
            definition,
            equation(make_moment("E", self.response), self.mean),
            equation(make_moment("Var", self.response), SIGMA**2),
        ]
        random = [self.response, *self.regressors]
        mean = equation(
            make_moment("E", ERROR),
            self.error.substitute_nodes({self.response: make_moment("E", self.response)}),
            sympy_to_ast(0),
        )
        variance = equation(make_moment("Var", ERROR), make_moment("Var", self.response), SIGMA**2)
        prefix = Prose(t"Given {format_list(self.regressors)}, the") if self.regressors else "The"
        yield Step(self.statement, "The model is")
        yield Step(definition, "The error is the distance of the response from its mean:")
        yield Step(
            verify_chain(mean, premises, random=random),
            Prose(t"{prefix} mean is a constant. Subtracting it moves the centre"),
        )
        yield Step(verify_chain(variance, premises, random=random), "and leaves the spread alone:")
        distribution = make_relation(
            self._condition_on_regressors(ERROR), "~", DistributionNode("N", (mean.last, variance.last))
        )
        yield Step(distribution, "A shifted Normal is Normal, so", boxed=True)
        if self.regressors:
            yield Step(
                Prose(
                    t"This is the same whatever {format_list(self.regressors)} may be, so the error is "
                    t"independent of it."
                )
            )

    def _condition_on_regressors(self, name: Name) -> Node:
        return Brackets((name,), given=self.regressors) if self.regressors else name
