"""Steps that apply the parameter constraints to a closed form."""

from collections.abc import Iterator

from workings.answer import Prose, Step
from workings.answer.steps import format_list
from workings.likelihood.explanation.context import DerivationContext
from workings.likelihood.explanation.notation import LikelihoodNotation
from workings.likelihood.model.ranges import is_strict
from workings.likelihood.solver.solution import MleSolution
from workings.syntax import Node, equation, make_relation


def explain_constraints(context: DerivationContext, solution: MleSolution) -> Iterator[Step]:
    write = context.write
    for parameter, value in solution.clipped.items():
        estimator = equation(write.write_estimator(parameter, is_clipped=True), write(value))
        if parameter in solution.bounded:
            peak = "root" if parameter in solution.score_parameters else "median"
            reason = (
                t"The {peak} may lie outside the range of {write(parameter)}. The nearest value inside is then best:"
            )
        else:
            reason = t"With that in place of the root, the likelihood peaks in {write(parameter)} at"
        yield Step(estimator, Prose(reason), boxed=True)
    if solution.conditions:
        if solution.has_boundary_case:
            outcome = "the maximum can only be on the boundary of the range, where it is sought once there are data"
        else:
            outcome = "the likelihood has no maximum in the range"
        conditions = format_list(write_estimator_conditions(write, solution))
        yield Step(Prose(t"This is the estimator for data on which {conditions}. For other data, {outcome}."))


def write_estimator_conditions(write: LikelihoodNotation, solution: MleSolution) -> list[Node]:
    """The conditions under which the closed form is the maximum, in terms of the estimators."""
    names = {write(p, hats=True): write.write_estimator(p, is_clipped=True) for p in solution.clipped}
    return [
        make_relation(write(c.gts, hats=True), ">" if is_strict(c) else "≥", write(c.lts, hats=True)).substitute_nodes(
            names
        )
        for c in solution.conditions
    ]
