"""Newton's method for a root of the score. Whether the root is the global maximum is decided elsewhere."""

import itertools
import operator
from collections.abc import Iterator

from flint import arb, arb_mat

from workings.likelihood.model.trial_points import Point, generate_points
from workings.likelihood.optimization.objective import LogLikelihood
from workings.likelihood.solver.solution import MleSolution
from workings.likelihood.solver.stages import StageKind

MAX_MLE_NEWTON_STEP_COUNT = 100
MAX_MLE_HALVING_COUNT = 24
# Starting values are searched on about this many distinct rows. Newton's method runs from the best `START_COUNT`.
SEARCHED_ROW_COUNT = 100
START_COUNT = 3
MAX_START_TRIAL_POINT_COUNT = 50
# Steps in a row that leave the domain of the log-likelihood, after which a start is abandoned.
MAX_BLOCKED_STEP_COUNT = 25


def find_local_maximum(solution: MleSolution, objective: LogLikelihood) -> Point | None:
    """A root of the score at which the Hessian is negative definite. It may violate the constraints."""
    stride = len(objective.weights) // SEARCHED_ROW_COUNT + 1
    objective = objective.relax_constraints()
    subsample = LogLikelihood(objective.data, stride).relax_constraints() if stride > 1 else objective
    for start in _find_starts(solution, subsample):
        if stride > 1:
            start = _run_newton(solution, subsample, start) or start
        if peak := _run_newton(solution, objective, start):
            return peak
    return None


def _find_starts(solution: MleSolution, objective: LogLikelihood) -> list[Point]:
    """The best points of a coarse search, which moves one open parameter at a time over a wide choice of values."""
    problem = solution.problem
    searched = [stage.parameter for stage in solution.stages if stage.kind == StageKind.UNSOLVED] or problem.unknowns
    profiled = {parameter: root for parameter, root in solution.roots.items() if parameter not in searched}
    choices = list(_generate_choices(objective))
    trial_points = list(
        itertools.islice(generate_points(problem.unknowns, problem.natural_ranges), MAX_START_TRIAL_POINT_COUNT)
    )
    feasible = (point for point in trial_points if objective.compute_value(point).is_finite())
    best = next(itertools.chain(feasible, trial_points), dict.fromkeys(problem.unknowns, arb(1)))
    trials: list[tuple[arb, Point]] = []
    for parameter in searched * len(searched):
        for choice in [best[parameter], *choices]:
            point = best | {parameter: choice}
            roots = objective.evaluate_formulas(list(profiled.values()), point)
            point |= {symbol: root.mid() for symbol, root in zip(profiled, roots, strict=True)}
            if (value := objective.compute_value(point)).is_finite():
                trials.append((value.mid(), point))
        trials.sort(key=operator.itemgetter(0), reverse=True)
        best = trials[0][1] if trials else best
    distinct = {tuple(map(float, point.values())): point for _, point in trials}
    return list(distinct.values())[:START_COUNT]


def _generate_choices(objective: LogLikelihood) -> Iterator[arb]:
    """Values among the data and beyond them, and values of every size."""
    xs = sorted(x.mid() for x in objective.columns[objective.problem.variable])
    yield from xs[:: len(xs) // 12 + 1]
    spread = (xs[-1] - xs[0]).max(abs(xs[0]) / 2**20)
    yield from (value.mid() for value in (xs[0] - spread / 2, xs[-1] + spread / 2, spread / 4))
    yield from (side * arb(4) ** power * 0.75 for power in range(-4, 8) for side in (1, -1))


def _run_newton(solution: MleSolution, objective: LogLikelihood, point: Point) -> Point | None:
    """Steps are halved until the value rises. Where the Hessian is not negative definite, they follow the gradient."""
    assert solution.hessian is not None
    parameters, k = solution.score_parameters, len(solution.score_parameters)
    scores = [
        objective.statistics.sum_over_sample(objective.problem.differentiate_log(parameter)) for parameter in parameters
    ]
    value, blocked_count = objective.compute_value(point), 0
    for _ in range(MAX_MLE_NEWTON_STEP_COUNT):
        derivatives = objective.evaluate_formulas([*scores, *solution.hessian.matrix], point)
        score, information = arb_mat(k, 1, derivatives[:k]), -arb_mat(k, k, derivatives[k:])
        rows = information.tolist()
        spreads = [1 / abs(rows[j][j]).sqrt() for j in range(k)]
        if all(arb_mat([row[:size] for row in rows[:size]]).det() > 0 for size in range(1, k + 1)):
            step = information.solve(score, nonstop=True).entries()
            if all(abs(component) < spread.min(1) * 2.0**-100 for component, spread in zip(step, spreads, strict=True)):
                return point | {
                    p: arb(0) for p, s in zip(parameters, spreads, strict=True) if abs(point[p]) < s * 2.0**-90
                }
        else:
            step = [slope * spread**2 for slope, spread in zip(derivatives, spreads, strict=False)]
        is_blocked = False
        for halving_count in range(MAX_MLE_HALVING_COUNT):
            trial = point | {
                p: (point[p] + component / 2**halving_count).mid()
                for p, component in zip(parameters, step, strict=True)
            }
            if (trial_value := objective.compute_value(trial)).is_finite() and not trial_value < value:
                break
            is_blocked |= not trial_value.is_finite()
        else:
            return None
        point, value, blocked_count = trial, trial_value, (blocked_count + 1) * is_blocked
        if blocked_count > MAX_BLOCKED_STEP_COUNT:
            return None
    return None
