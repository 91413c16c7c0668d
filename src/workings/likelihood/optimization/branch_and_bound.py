"""Every peak of a profile that could be the highest, by interval branch and bound over its whole range."""

from functools import cache, reduce

import numpy as np
import sympy as sp
from flint import arb

from workings.exact.balls import ARB_FUNCTIONS, sympy_to_ball
from workings.likelihood.optimization import intervals
from workings.likelihood.optimization.intervals import IntervalArray
from workings.likelihood.optimization.objective import MaximumCandidate, NoMaximumError, UnprovedMaximumError, to_exact
from workings.likelihood.optimization.profile import ProfileLikelihood
from workings.limits import MAX_BISECTION_DEPTH, MAX_BOX_COUNT, MAX_BOX_EVALUATION_COUNT

MAX_INTERVAL_ARRAY_SIZE = 200_000
MAX_REFINEMENT_STEP_COUNT = 400
ROOT_TOLERANCE = 2.0**-130


class BoxEvaluator:
    """Formulas on a column of boxes of the parameter. The rows of the data run along the second axis."""

    def __init__(self, profile: ProfileLikelihood) -> None:
        self.profile, self.statistics = profile, profile.problem.statistics
        self.weights = np.array([profile.objective.data.rows[1]], dtype=float)
        self.is_variable = cache(lambda formula: profile.parameter in self.statistics.find_symbols(formula))
        self.constants: dict[sp.Expr, IntervalArray] = {}
        self.cache: dict[sp.Expr, IntervalArray] = {}

    def evaluate_boxes(self, formulas: list[sp.Expr], lower: np.ndarray, upper: np.ndarray) -> list[IntervalArray]:
        chunk_size, chunks = max(1, MAX_INTERVAL_ARRAY_SIZE // self.weights.size), []
        for start in range(0, len(lower), chunk_size):
            box = IntervalArray(lower[start : start + chunk_size, None], upper[start : start + chunk_size, None])
            self.cache = self.constants | {self.profile.parameter: box}
            chunks.append(
                [[np.broadcast_to(end, box.lower.shape)[:, 0] for end in self._get_enclosure(f)] for f in formulas]
            )
        return [IntervalArray(*ends) for ends in np.concatenate(chunks, axis=2)]

    def _get_enclosure(self, formula: sp.Expr) -> IntervalArray:
        if formula not in self.cache:
            self.cache[formula] = self._compute_enclosure(formula)
        return self.cache[formula]

    def _compute_enclosure(self, formula: sp.Expr) -> IntervalArray:
        objective = self.profile.objective
        if not self.is_variable(formula):
            is_column = formula.has(*objective.columns)
            balls = objective.evaluate_rows(formula, {}) if is_column else objective.evaluate_formulas([formula], {})
            return self.constants.setdefault(formula, intervals.enclose_balls(balls))
        match formula:
            case sp.Dummy():
                return intervals.sum_rows(self._get_enclosure(self.statistics.summands[formula]), self.weights)
            case sp.Add() | sp.Mul():
                return reduce(
                    intervals.add_intervals if formula.is_Add else intervals.multiply_intervals,
                    map(self._get_enclosure, formula.args),
                )
            case sp.Pow(args=(base, sp.Integer() as exponent)):
                return intervals.raise_to_integer(self._get_enclosure(base), int(exponent))
            case sp.Pow(args=(base, exponent)):
                return intervals.apply_exp(
                    intervals.multiply_intervals(
                        self._get_enclosure(exponent), intervals.apply_log(self._get_enclosure(base))
                    )
                )
            case sp.exp(args=(argument,)):
                return intervals.apply_exp(self._get_enclosure(argument))
            case sp.log(args=(sp.gamma(args=(argument,)),)):
                return intervals.apply_log_gamma(self._get_enclosure(argument))
            case sp.log(args=(argument,)):
                return intervals.apply_log(self._get_enclosure(argument))
            case sp.polygamma(args=(order, argument)):
                return intervals.apply_polygamma(int(order), self._get_enclosure(argument))
            case sp.Function(args=(argument,)) if type(formula) in ARB_FUNCTIONS:
                return intervals.apply_function(type(formula), self._get_enclosure(argument))
        raise UnprovedMaximumError(f"the function {type(formula).__name__} cannot be bounded over a range")


@np.errstate(all="ignore")
def find_interval_candidates(profile: ProfileLikelihood) -> list[MaximumCandidate]:
    """The attained endpoints and the peaks. No other point of the parameter space exceeds the best of them.

    A box is discarded if the profile on it is below a value that is attained, is monotone or convex, or is concave with
    its peak found. Only the first applies to a box at an endpoint that is not attained, unless the profile falls to it.
    """
    endpoints = {value: profile.make_candidate(value) for value in profile.breakpoints}
    candidates = list(filter(None, endpoints.values()))
    rows = [
        (_get_float_bound(lower, 0), _get_float_bound(upper, 1), endpoints[lower] is None, endpoints[upper] is None)
        for lower, upper in profile.find_intervals()
    ]
    # The columns are the bounds of a box, and whether each is an endpoint of the space that is not attained.
    boxes, evaluator, box_count = np.array(rows, dtype=float).reshape(-1, 4), BoxEvaluator(profile), 0
    best = max((float(candidate.log_likelihood.lower()) for candidate in candidates), default=-np.inf)
    is_rising_to_endpoint = np.zeros(len(boxes), dtype=bool)
    for _ in range(MAX_BISECTION_DEPTH):
        box_count += len(boxes)
        if not 0 < len(boxes) <= MAX_BOX_COUNT or box_count * evaluator.weights.size > MAX_BOX_EVALUATION_COUNT:
            break
        lower, upper, is_lower_open, is_upper_open = *boxes.T[:2], *boxes.T[2:].astype(bool)
        centers = _find_split_points(lower, upper)
        center_value, center_score = evaluator.evaluate_boxes([profile.value, profile.score], centers, centers)
        value, score, curvature = evaluator.evaluate_boxes(
            [profile.value, profile.score, profile.curvature], lower, upper
        )
        offsets = intervals.round_outward(lower - centers, upper - centers)
        score = _intersect_intervals(
            score, intervals.add_intervals(center_score, intervals.multiply_intervals(curvature, offsets))
        )
        value = _intersect_intervals(
            value, intervals.add_intervals(center_value, intervals.multiply_intervals(score, offsets))
        )
        is_splittable = (lower < centers) & (centers < upper)
        best = max(best, center_value.lower.max(initial=-np.inf, where=is_splittable))
        rises, falls = _find_slopes(evaluator, score, lower, upper)
        is_interior = ~is_lower_open & ~is_upper_open
        is_kept = ~(value.upper < best - abs(best) * 2.0**-40) & ~(rises & ~is_upper_open) & ~(falls & ~is_lower_open)
        is_kept &= ~(is_interior & (curvature.lower > 0))
        is_concave = is_interior & (curvature.upper < 0) & np.isfinite(score.lower) & np.isfinite(score.upper)
        for index in np.flatnonzero(is_kept & is_concave):
            peak = _find_peak(profile, arb(lower[index]), arb(upper[index]))
            if peak is not None and not any(_is_same_point(profile, peak, other) for other in candidates):
                candidates += filter(None, [profile.make_candidate(peak)])
        is_kept &= ~is_concave
        is_rising_to_endpoint = (rises | falls)[is_kept]
        if not is_splittable[is_kept].all():
            break
        zeros = np.zeros(len(boxes))
        left_halves = np.column_stack([lower, centers, is_lower_open, zeros])[is_kept]
        boxes = np.concatenate([left_halves, np.column_stack([centers, upper, zeros, is_upper_open])[is_kept]])
    if len(boxes) == 0:
        return candidates
    name = profile.problem.density.format_expression(profile.parameter)
    if is_rising_to_endpoint.all() and all(candidate.log_likelihood < best for candidate in candidates):
        raise NoMaximumError(f"it keeps rising as {name} tends to an end of its range")
    raise UnprovedMaximumError(f"it may have no maximum, since it could not be bounded over the whole range of {name}")


def _find_slopes(
    evaluator: BoxEvaluator, score: IntervalArray, lower: np.ndarray, upper: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each box, whether the profile rises throughout it, and whether it falls throughout it."""
    rises, falls = score.lower > 0, score.upper < 0
    is_one_sided = (lower >= 0) | (upper <= 0)
    (indices,) = np.nonzero(is_one_sided & ~rises & ~falls & ((lower * upper == 0) | np.isinf(upper - lower)))
    for formula, is_odd in evaluator.profile.scaled_scores if len(indices) else ():
        (scaled,) = evaluator.evaluate_boxes([formula], lower[indices], upper[indices])
        is_reversed = is_odd & (upper[indices] <= 0)
        rises[indices] |= np.where(is_reversed, scaled.upper < 0, scaled.lower > 0)
        falls[indices] |= np.where(is_reversed, scaled.lower > 0, scaled.upper < 0)
    return rises, falls


def _get_float_bound(endpoint: sp.Expr, index: int) -> float:
    """A float at or below `endpoint` for index 0, and at or above it for index 1."""
    if endpoint.is_infinite or sp.Rational(float(endpoint)) == endpoint:
        return float(endpoint)
    return intervals.enclose_balls([sympy_to_ball(endpoint)])[index].item()


def _intersect_intervals(first: IntervalArray, second: IntervalArray) -> IntervalArray:
    return IntervalArray(np.maximum(first.lower, second.lower), np.minimum(first.upper, second.upper))


def _find_split_points(lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    """A point inside each box. Boxes that span orders of magnitude are cut by magnitude."""
    side = np.where(upper <= 0, -1.0, 1.0)
    near, far = np.minimum(abs(lower), abs(upper)), np.maximum(abs(lower), abs(upper))
    centers = np.where(far > 4 * near, np.sqrt(near * far), (near + far) / 2)
    centers = np.where(near == 0, far / 4, centers)
    centers = np.where(np.isinf(far), np.maximum(4 * near, 1), centers)
    return np.where((lower < 0) & (upper > 0), 0.0, side * centers)


def _find_peak(profile: ProfileLikelihood, lower: arb, upper: arb) -> arb | None:
    """The root of a decreasing score between `lower` and `upper`, by Newton's method with bisection as a safeguard."""
    if profile.evaluate_formula(profile.score, lower) < 0 or profile.evaluate_formula(profile.score, upper) > 0:
        return None
    point, tolerance = ((lower + upper) / 2).mid(), (upper - lower) * ROOT_TOLERANCE
    for _ in range(MAX_REFINEMENT_STEP_COUNT):
        score, curvature = profile.objective.evaluate_formulas(
            [profile.score, profile.curvature], {profile.parameter: point}
        )
        if abs(score / curvature) < tolerance:
            return arb(0) if abs(point) < 4 * tolerance else point
        lower, upper = (point, upper) if score > 0 else (lower, point)
        step = (point - score / curvature).mid()
        point = step if lower <= step <= upper else ((lower + upper) / 2).mid()
    raise UnprovedMaximumError("Newton's method does not converge to a root of the score")


def _is_same_point(profile: ProfileLikelihood, peak: arb, candidate: MaximumCandidate) -> bool:
    value = candidate.values[profile.parameter]
    return bool(abs(peak - sympy_to_ball(to_exact(value))) <= abs(peak) * 2.0**-60)
