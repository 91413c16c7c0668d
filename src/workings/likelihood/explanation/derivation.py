"""The order of the derivation: likelihood, logarithm, maximum, second-order check, information."""

from collections.abc import Iterator

from workings.answer import Step
from workings.likelihood.explanation.constraints import explain_constraints
from workings.likelihood.explanation.context import DerivationContext
from workings.likelihood.explanation.hessian import explain_information, explain_second_order
from workings.likelihood.explanation.likelihood_function import explain_likelihood
from workings.likelihood.explanation.nonregular import explain_nonregular
from workings.likelihood.explanation.scores import explain_scores
from workings.likelihood.solver.solution import MleSolution


def explain_estimator(solution: MleSolution) -> Iterator[Step]:
    context = DerivationContext(solution.problem)
    yield from explain_likelihood(context)
    yield from explain_maximization(context, solution)


def explain_maximization(context: DerivationContext, solution: MleSolution) -> Iterator[Step]:
    yield from explain_nonregular(context, solution.stages)
    if solution.hessian:
        yield from explain_scores(context, solution)
        yield from explain_second_order(context, solution) if solution.has_closed_form else ()
    yield from explain_constraints(context, solution)
    if solution.problem.moving_support:
        yield Step("The usual Fisher information does not apply, since the support moves with the parameter.")
    elif solution.hessian:
        yield from explain_information(context, solution.hessian)
