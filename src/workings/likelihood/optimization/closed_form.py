"""A closed form on data, checked to be the maximum of the likelihood."""

import sympy as sp

from workings.answer.steps import format_list
from workings.errors import WorkingsError
from workings.exact.balls import compute_sign, sympy_to_ball
from workings.inference.arithmetic import make_operand
from workings.likelihood.explanation.notation import LikelihoodNotation
from workings.likelihood.model.observations import LikelihoodData
from workings.likelihood.optimization.objective import NoMaximumError, ParameterValues, compute_rounding_error, to_exact
from workings.likelihood.solver.solution import MleSolution
from workings.notation.text import text
from workings.syntax import equation


def evaluate_closed_form(solution: MleSolution, data: LikelihoodData) -> ParameterValues:
    """The estimators on `data`. Raises NoMaximumError if they are not a maximum in the parameter space."""
    problem, write = solution.problem, LikelihoodNotation(solution.problem)
    for parameter, root in solution.roots.items():
        if not is_finite_real(data.evaluate_exactly(root)):
            raise NoMaximumError(
                f"{text(write(root))} is not a finite real number, so it is no {text(write(parameter))}"
            )
    values = {parameter: data.evaluate_exactly(formula) for parameter, formula in solution.estimators.items()}
    for condition in solution.conditions:
        for constant in sorted(_compute_margin(data, condition, values).free_symbols, key=str):
            raise WorkingsError(
                f"The maximum depends on {problem.density.format_expression(constant)}, so give a number for it too."
            )
    for condition in problem.limits:
        if is_violated(data, condition, values):
            assignments = format_list(
                [equation(write(parameter), make_operand(value)) for parameter, value in values.items()]
            )
            raise NoMaximumError(
                f"the formula gives {assignments}, which breaks {text(write.write_inequality(condition))}"
            )
    is_on_boundary = bool(find_active_ranges(solution, data, values))
    if is_on_boundary or problem.moving_support:
        _validate_finite_likelihood(data, values)
    if not is_on_boundary and solution.hessian and not solution.is_unimodal:
        minors, proof = solution.hessian.unproved_minors, solution.get_concavity()
        if minors is None:
            minors = [] if proof and proof.has_connected_level_sets else [sp.S.Zero]
        for minor in minors:
            if _compute_sign(data.evaluate_exactly(problem.statistics.substitute_values(minor, values))) <= 0:
                raise NoMaximumError("the root of the score is not shown to be a maximum")
    return values


def is_violated(data: LikelihoodData, condition: sp.Basic, values: ParameterValues) -> bool:
    margin, tolerance = _compute_margin(data, condition, values), compute_rounding_error(condition, values)
    if data.problem.is_open(condition):
        return _compute_sign(margin - tolerance) <= 0
    return _compute_sign(margin + tolerance) < 0


def _compute_margin(data: LikelihoodData, condition: sp.Basic, values: ParameterValues) -> sp.Expr:
    exact_values = {parameter: to_exact(value) for parameter, value in values.items()}
    return data.evaluate_exactly(condition.gts - condition.lts).xreplace(exact_values)


def is_finite_real(value: sp.Expr) -> bool:
    return not value.has(sp.zoo, sp.nan, sp.oo, -sp.oo, sp.I) and bool(
        value.free_symbols or sympy_to_ball(value).is_finite()
    )


def find_active_ranges(solution: MleSolution, data: LikelihoodData, values: ParameterValues) -> list[sp.Basic]:
    """The conditions that `values` meet with equality, except the support bounds that a closed form always meets."""
    edges = [edge for edge in data.problem.sample_bounds if not edge.has(*solution.score_parameters)]
    conditions = [condition for condition in data.problem.limits if condition not in edges]
    active = []
    for condition in conditions:
        margin, tolerance = _compute_margin(data, condition, values), compute_rounding_error(condition, values)
        if _compute_sign(margin) == 0 or (tolerance and abs(margin) < tolerance):
            active.append(condition)
    return active


def _compute_sign(value: sp.Expr) -> int:
    """The sign of `value`. A symbolic value counts as positive, and an undefined one as negative."""
    if value.has(sp.zoo, sp.nan):
        return -1
    return 1 if value.free_symbols else compute_sign(value)


def _validate_finite_likelihood(data: LikelihoodData, values: ParameterValues) -> None:
    """Raise unless the log-likelihood is finite at `values`, without the terms whose coefficient is 0."""
    problem, statistics = data.problem, data.problem.statistics
    varying = statistics.sum_over_sample(problem.log, extracted=problem.unknowns).as_independent(*values, as_Add=True)[
        1
    ]
    substituted_sums = {
        t: statistics.substitute_values(t, values)
        for t in statistics.find_sums(varying)
        if statistics.find_symbols(t) & {*values}
    }
    if data.evaluate_exactly(varying.xreplace(substituted_sums)).xreplace(values).has(sp.zoo, sp.nan, sp.oo, -sp.oo):
        raise NoMaximumError("the likelihood grows without bound towards an edge, or is 0 there")
