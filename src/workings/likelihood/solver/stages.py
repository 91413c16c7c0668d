"""The stages of a symbolic maximization. Each solves for one parameter."""

from enum import Enum, auto
from typing import NamedTuple

import sympy as sp

from workings.errors import WorkingsError
from workings.likelihood.model.problem import LikelihoodProblem


class StageKind(Enum):
    """What determines the estimator of a parameter."""

    # The parameter bounds the support, and the likelihood is increasing, decreasing or constant in it.
    INCREASING = auto()
    DECREASING = auto()
    FLAT = auto()
    # Two parameters determine both bounds of the support jointly.
    JOINT_BOUNDS = auto()
    # The log-likelihood decreases with Σ|xᵢ - θ|.
    MEDIAN = auto()
    # The score equation has one closed-form root, or has no single closed form.
    ROOT = auto()
    UNSOLVED = auto()


class SolverStage(NamedTuple):
    """The `solution` for `parameter`. It may contain other parameters, but not the `eliminated` ones.

    A ROOT solves `equation` = 0. It `has_rejected_roots` if other roots lie out of range, and `is_unimodal` if the
    score is proved positive below it and negative above it. An UNSOLVED stage may have `candidates`: one peak on each
    side of 0, of which the data select the higher. A FLAT likelihood is maximal on `flat_interval`.
    """

    kind: StageKind
    parameter: sp.Symbol
    solution: sp.Expr
    equation: sp.Expr = sp.S.Zero
    has_rejected_roots: bool = False
    eliminated: tuple[sp.Symbol, ...] = ()
    is_unimodal: bool = True
    candidates: tuple[sp.Expr, ...] = ()
    flat_interval: tuple[sp.Expr, ...] = ()


def substitute_solutions(problem: LikelihoodProblem, value: sp.Expr, stages: list[SolverStage]) -> sp.Expr:
    """Substitute the solutions of `stages` into `value` until no solved parameter remains."""
    solutions = {stage.parameter: stage.solution for stage in stages if stage.kind != StageKind.UNSOLVED}
    while solutions.keys() & problem.statistics.find_symbols(value):
        value = problem.statistics.substitute_values(value, solutions)
    return value


def make_unidentified_error(problem: LikelihoodProblem, parameter: sp.Symbol) -> WorkingsError:
    name = problem.density.format_expression(parameter)
    return WorkingsError(f"The parameter {name} is not identified. Replace a parameter by a number.")


def make_no_maximum_error(problem: LikelihoodProblem, parameter: sp.Symbol, slope: int | None) -> WorkingsError:
    name = problem.density.format_expression(parameter)
    trend = f"only {'rises' if slope > 0 else 'falls'} as {name} grows" if slope else f"has no peak in {name}"
    return WorkingsError(
        f"The likelihood {trend}, so it has no maximum. Check the formula, and give support= if the range of the "
        f"observation depends on {name}."
    )
