"""Newton's method, iterated until every coefficient and standard error has `TARGET_ACCURACY_BITS` correct bits."""

from collections.abc import Callable
from typing import NamedTuple

from flint import arb, arb_mat, ctx

from workings.errors import LimitError
from workings.exact.balls import PRECISION_LOCK
from workings.likelihood.generalized.objective import GlmLogLikelihood, QuadraticApproximation
from workings.limits import MAX_GLM_NEWTON_STEP_COUNT
lazy from workings.likelihood.generalized.vectorized import VectorizedLogLikelihood

# 21 digits, so that 20 are correct.
TARGET_ACCURACY_BITS = 70
PRECISIONS = (128, 256, 512, 1024)
# Samples with more rows use the vectorized log-likelihood.
MAX_BALL_ROW_COUNT = 120
# Newton's method almost always converges in this many steps. If it has not, the data are tested for separation.
SEPARATION_TEST_STEP_COUNT = 14
MAX_GLM_HALVING_COUNT = 200


class NewtonIterate(NamedTuple):
    """A point, the derivatives there, the next step, and a bound on the change that step makes to any row's index."""

    point: arb_mat
    approximation: QuadraticApproximation
    step: arb_mat
    index_change: arb
    is_damped: bool

    @property
    def is_near_maximum(self) -> bool:
        """Whether the next step is below 2^-20. That proves that a maximum exists: on separated data it stays large."""
        return bool(self.index_change < 2.0**-20)


class GlmMaximum(NamedTuple):
    path: list[NewtonIterate]
    coefficients: list[arb]
    standard_errors: list[arb]


def maximize_glm(objective: GlmLogLikelihood, start: list[float], validate_overlap: Callable[[], None]) -> GlmMaximum:
    evaluate_fast = evaluate_precise = objective.evaluate_balls
    with PRECISION_LOCK, ctx.workprec(PRECISIONS[0]):
        if len(objective.response) > MAX_BALL_ROW_COUNT:
            vectorized = VectorizedLogLikelihood(objective)
            evaluate_fast, evaluate_precise = vectorized.evaluate_floats, vectorized.evaluate_triples
        path = _run_newton(
            objective,
            evaluate_fast,
            arb_mat([[component] for component in start]),
            2.0**-26,
            SEPARATION_TEST_STEP_COUNT,
        )
        if not path[-1].is_near_maximum:
            validate_overlap()
            path[-1:] = _run_newton(
                objective, evaluate_fast, path[-1].point, 2.0**-26, MAX_GLM_NEWTON_STEP_COUNT, path[-1].is_damped
            )
    last = path[-1]
    stages = [(evaluate_precise, PRECISIONS[0])] * (
        last.is_near_maximum and evaluate_precise != objective.evaluate_balls
    )
    for evaluate, precision in [*stages, *((objective.evaluate_balls, precision) for precision in PRECISIONS)]:
        with PRECISION_LOCK, ctx.workprec(precision):
            start_point = (last.point + last.step).mid() if last.is_near_maximum else last.point
            *steps, last = _run_newton(
                objective, evaluate, start_point, 2.0 ** (24 - precision), MAX_GLM_NEWTON_STEP_COUNT
            )
            if not path[-1].is_near_maximum:
                path[-1:] = [*steps, last]
            if estimates := _extract_estimates(last):
                return GlmMaximum(path, *estimates)
    raise LimitError("Newton's method does not converge on these data. Centre and rescale the regressors.")


def _run_newton(
    objective: GlmLogLikelihood,
    evaluate: Callable[[arb_mat], QuadraticApproximation],
    point: arb_mat,
    tolerance: float,
    max_step_count: int,
    is_damped: bool = False,
) -> list[NewtonIterate]:
    """Iterate from `point` until a step is within `tolerance` or below the rounding error."""
    evaluate = objective.fix_offset(evaluate)
    path, approximation = [], evaluate(point)
    while True:
        step = approximation.information.solve(approximation.score, nonstop=True, algorithm="precond")
        path.append(NewtonIterate(point, approximation, step, objective.bound_index_change(step), is_damped))
        if (
            len(path) > max_step_count
            or not path[-1].index_change > tolerance
            or all(component.contains(0) for component in step.entries())
        ):
            return path
        for halving_count in range(MAX_GLM_HALVING_COUNT):
            trial_point = (point + step / 2**halving_count).mid()
            trial_approximation = evaluate(trial_point)
            if path[-1].is_near_maximum or (
                trial_approximation.value.is_finite() and not trial_approximation.value < approximation.value
            ):
                break
        else:
            return path
        point, approximation, is_damped = trial_point, trial_approximation, halving_count > 0


def _extract_estimates(last: NewtonIterate) -> tuple[list[arb], list[arb]] | None:
    """The coefficients and their standard errors, or None if one has fewer than `TARGET_ACCURACY_BITS` bits."""
    if not last.index_change < 2.0 ** -(TARGET_ACCURACY_BITS + 2):
        return None
    covariance = last.approximation.information.inv(nonstop=True)
    errors = [covariance[j, j].sqrt() for j in range(covariance.nrows())]
    # A coefficient that is exactly 0, as in balanced data, has no digits to find.
    coefficients = [
        arb(0) if abs(value) < error * 2.0 ** (-2 * TARGET_ACCURACY_BITS) else value
        for value, error in zip((last.point + last.step).entries(), errors, strict=True)
    ]
    return (
        (coefficients, errors)
        if min(x.rel_accuracy_bits() for x in coefficients + errors) >= TARGET_ACCURACY_BITS
        else None
    )
