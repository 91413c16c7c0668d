"""The plot of a one-parameter likelihood."""

from flint import arb, ctx

from workings.answer import Curve, Figure, Stems
from workings.exact.balls import PRECISION_LOCK
from workings.likelihood.explanation.notation import LikelihoodNotation
from workings.likelihood.model.observations import LikelihoodData
from workings.likelihood.model.trial_points import ColumnEvaluator
from workings.likelihood.optimization.objective import PRECISION_BITS, LogLikelihood, ParameterValues, to_balls
from workings.likelihood.solver.solution import MleSolution
from workings.syntax import TextNode

MAX_PLOTTED_LIKELIHOOD_ROW_COUNT = 500
# The plot extends to where the log-likelihood is this far below its maximum.
PLOTTED_LOG_LIKELIHOOD_DROP = 4


def plot_likelihood(solution: MleSolution, data: LikelihoodData, values: ParameterValues) -> Figure:
    """Plot the likelihood relative to its maximum."""
    with PRECISION_LOCK, ctx.workprec(PRECISION_BITS):
        objective, ((parameter, estimate),) = LogLikelihood(data), to_balls(values).items()
        maximizer = float(estimate)
        epsilon = max(abs(maximizer), 2.0**-20) * 2.0**-30

        def compute_log_likelihood(position: float) -> arb:
            return objective.compute_value({parameter: arb(position)})

        peak = max(
            (
                h.mid()
                for h in map(compute_log_likelihood, (maximizer - epsilon, maximizer, maximizer + epsilon))
                if h.is_finite()
            ),
            default=arb(0),
        )
        extents = [
            next(
                (
                    2**k * epsilon
                    for k in range(80)
                    if not compute_log_likelihood(maximizer + side * 2**k * epsilon)
                    > peak - PLOTTED_LOG_LIKELIHOOD_DROP
                ),
                epsilon,
            )
            for side in (-1, 1)
        ]
        left, right = (max(extent, max(extents) / 4) for extent in extents)
        grid = sorted(
            {
                maximizer - epsilon,
                maximizer + epsilon,
                *(maximizer - left + (left + right) * k / 100 for k in range(101)),
            }
        )
        relative_points = [
            (position, float((h - peak).exp()) if (h := compute_log_likelihood(position)).is_finite() else 0.0)
            for position in grid
        ]
    allowed = [c for c in solution.problem.ranges if c.has(parameter)]
    known = to_balls(data.known)
    curve = tuple(
        point
        for point in relative_points
        if ColumnEvaluator(known | {parameter: arb(point[0])}).satisfies_conditions(allowed)
    )
    marks = Curve(curve), Stems(((maximizer, 1.0),), highlighted=True)
    description = "The likelihood on these data, as a share of its greatest value. The estimate is marked."
    return Figure(marks, LikelihoodNotation(solution.problem)(parameter), TextNode("relative likelihood"), description)
