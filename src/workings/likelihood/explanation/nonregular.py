"""Steps for estimators that are no root of the score."""

from collections.abc import Iterator

from workings.answer import Prose, Step
from workings.likelihood.explanation.context import DerivationContext
from workings.likelihood.explanation.steps import introduce_steps
from workings.likelihood.solver.stages import SolverStage, StageKind

_TRENDS = frozendict(
    {StageKind.INCREASING: ("positive", "rises", "largest"), StageKind.DECREASING: ("negative", "falls", "smallest")}
)


def explain_nonregular(context: DerivationContext, stages: list[SolverStage]) -> Iterator[Step]:
    yield from introduce_steps(
        "The likelihood rises as either end of the support moves in, so at the maximum the ends are the least and "
        "the greatest observation. Solving for the parameters:",
        (
            context.define_estimator(stage.parameter, stage.solution)
            for stage in stages
            if stage.kind == StageKind.JOINT_BOUNDS
        ),
        boxed=True,
    )
    for stage in stages:
        if stage.kind in (StageKind.FLAT, *_TRENDS):
            yield Step(
                context.derive_derivative(stage.parameter), Prose(t"Its slope in {context.write(stage.parameter)} is")
            )
        if stage.kind in (StageKind.FLAT, StageKind.MEDIAN, *_TRENDS):
            yield Step(
                context.define_estimator(stage.parameter, stage.solution), _describe_maximum(context, stage), boxed=True
            )


def _describe_maximum(context: DerivationContext, stage: SolverStage) -> Prose:
    write, problem = context.write, context.problem
    is_constrained = any(constraint.has(stage.parameter) for constraint in problem.constraints)
    if stage.kind == StageKind.MEDIAN:
        parameter, median, n = map(write, (stage.parameter, stage.solution, problem.statistics.n))
        return Prose(
            t"Raising {parameter} brings it nearer to each observation above it, and takes it as much further from "
            t"each one below. So the likelihood rises while more lie above than below, and peaks at the sample median "
            t"{median}. If {n} is even, any value between the two middle observations does as well: we take their "
            t"midpoint."
        )
    if stage.kind == StageKind.FLAT:
        is_integer = stage.parameter in problem.integer_parameters
        noun = "allowed " * is_constrained + ("integer" if is_integer else "value")
        lower, upper = map(write, stage.flat_interval)
        choice = "the integer nearest to " * is_integer + "their midpoint"
        return Prose(
            t"So the likelihood is flat, and the maximum is not unique: every {noun} from {lower} to {upper} attains "
            t"it. One choice is {choice},"
        )
    sign, trend, extreme = _TRENDS[stage.kind]
    return Prose(
        t"That is {sign}, so no root of it marks the maximum. The likelihood {trend} as {write(stage.parameter)} "
        t"grows, and is highest at the {extreme} value that the data {'and its range ' * is_constrained}allow:"
    )
