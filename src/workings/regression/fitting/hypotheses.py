"""Tests and intervals from a fit, set up for the general procedures of `inference`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from flint import fmpq, fmpq_mat

from workings.answer import Prose, Step
from workings.errors import WorkingsError
from workings.inference.arithmetic import append_result
from workings.inference.decisions import HypothesisTest
from workings.inference.estimates import Estimate
from workings.inference.f_tests import SSR_R, SSR_UR, F, run_f_ratio_test, run_ssr_test
from workings.regression.fitting.matrices import make_matrix_node
from workings.regression.fitting.matrix_working import BETA
from workings.regression.fitting.number_format import (
    convert_to_sympy,
    make_linear_sum,
    make_rounded_chain,
    make_value_chain,
    value_to_node,
)
from workings.regression.fitting.restrictions import AffineCombination
from workings.regression.fitting.solution import OlsSolution, compute_dot_product
from workings.regression.fitting.stages import LinearEstimate, StageBuilder
from workings.regression.fitting.working import SSR, SST
from workings.syntax import Name, Node, StatementList, Transpose, equation

WEIGHTS, NULL_VALUES, DISCREPANCIES, COVARIANCE = (Name(letter, bold=True) for letter in "AcdV")


def make_estimate(
    stages: StageBuilder, point: LinearEstimate, robust: bool, parameter: Name | None = None, is_forecast: bool = False
) -> Estimate:
    """A combination of the coefficients with its standard error, ready for a test or an interval."""
    _validate_nonzero_residuals(stages.solution)
    error = stages.make_robust_error_stage(point) if robust else stages.make_standard_error_stage(point, is_forecast)
    return Estimate(
        point.stage.value,
        error.value,
        stages.solution.df,
        parameter=parameter or replace(point.name, accent=""),
        estimator=point.name,
        error=error.name,
        opening=lambda: stages.generate_opening_steps(point.stage, error),
    )


class LinearHypothesis:
    """The null hypothesis Aβ = c, with its classical and robust F-tests."""

    def __init__(self, stages: StageBuilder, restrictions: Sequence[AffineCombination]) -> None:
        self.stages, self.solution, self.q = stages, stages.solution, len(restrictions)
        _validate_nonzero_residuals(self.solution)
        self.weights = [restriction.weights for restriction in restrictions]
        if not self.q or fmpq_mat(self.weights).rank() < self.q:
            raise WorkingsError(
                "The restrictions must be linearly independent: one repeats or contradicts the "
                'others, or there is none. Give independent ones, such as "x1 = 0", "x2 = x3".'
            )
        self.null_values = fmpq_mat([[-restriction.offset] for restriction in restrictions])
        self.discrepancies = (
            fmpq_mat([[compute_dot_product(row, self.solution.coefficients)] for row in self.weights])
            - self.null_values
        )
        sides = ((zip(row, stages.working.parameters, strict=True), -offset) for row, offset in restrictions)
        self.null = StatementList(
            tuple(make_rounded_chain(make_linear_sum(terms), value_to_node(target)) for terms, target in sides)
        )

    def run_classical_test(self, alpha: object) -> HypothesisTest:
        solution, stages = self.solution, self.stages
        restricted = solution.ssr + self._compute_quadratic_form(solution.compute_unscaled_covariance(self.weights))
        only_mean = solution.design.intercept and restricted == solution.sst and self.q == solution.k - 1

        def generate_opening_steps() -> Iterator[Step]:
            yield from stages.generate_opening_steps(stages.make_ssr_stage(), *[stages.make_sst_stage()] * only_mean)
            yield Step(make_rounded_chain(SSR_UR, SSR, value_to_node(solution.ssr)), "The unrestricted model has")
            if only_mean:
                yield Step(
                    make_rounded_chain(SSR_R, SST, value_to_node(restricted)),
                    "The restricted model has only an intercept, so",
                )
            else:
                yield Step(make_value_chain(SSR_R, restricted), "Fitted again under the restrictions, the data give")

        sums = convert_to_sympy(restricted), convert_to_sympy(solution.ssr)
        return run_ssr_test(*sums, self.q, solution.df, alpha, null=self.null, opening=generate_opening_steps)

    def run_robust_test(self, alpha: object) -> HypothesisTest:
        covariance = self.solution.compute_robust_covariance(self.weights)
        if covariance.rank() < self.q:
            raise WorkingsError("The robust covariance of these restrictions is singular. Remove robust=True.")
        statistic = convert_to_sympy(self._compute_quadratic_form(covariance) / self.q)

        def generate_steps() -> Iterator[Step]:
            yield from self.stages.generate_opening_steps(self.stages.fit)
            yield Step(
                StatementList(
                    (
                        make_rounded_chain(WEIGHTS, _flint_matrix_to_node(fmpq_mat(self.weights))),
                        make_rounded_chain(NULL_VALUES, _flint_matrix_to_node(self.null_values)),
                    )
                ),
                "In matrices, the restrictions have the weights and the values",
            )
            yield Step(
                make_rounded_chain(
                    DISCREPANCIES, WEIGHTS * BETA - NULL_VALUES, _flint_matrix_to_node(self.discrepancies)
                ),
                "The estimates miss them by",
            )
            yield Step(
                make_rounded_chain(COVARIANCE, _flint_matrix_to_node(covariance)),
                Prose(t"The data give {DISCREPANCIES} the robust (HC1) covariance"),
            )
            wald = Transpose(DISCREPANCIES) * COVARIANCE**-1 * DISCREPANCIES
            chain = equation(F, wald / self.q if self.q > 1 else wald)
            yield Step(append_result(chain, statistic), "The Wald statistic, per restriction, is")

        return run_f_ratio_test(statistic, self.q, self.solution.df, alpha, null=self.null, working=generate_steps)

    def _compute_quadratic_form(self, covariance: fmpq_mat) -> fmpq:
        return (self.discrepancies.transpose() * covariance.solve(self.discrepancies))[0, 0]


def _flint_matrix_to_node(matrix: fmpq_mat) -> Node:
    return make_matrix_node(lambda i, j: matrix[i, j], matrix.nrows(), matrix.ncols())


def _validate_nonzero_residuals(solution: OlsSolution) -> None:
    if solution.positive_df and solution.is_perfect:
        raise WorkingsError(
            f"The fit is perfect{' but for rounding' * (solution.ssr != 0)}: every residual is 0, so SSR and the "
            "standard errors are 0, and a test statistic would divide by 0. Tests and intervals need "
            "nonzero residuals."
        )
