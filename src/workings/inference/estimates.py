"""An estimate with its standard error, and the resulting t or z test and confidence interval."""

from collections.abc import Callable, Iterable, Iterator

import sympy as sp

from workings.answer import Prose, Step
from workings.errors import LimitError, WorkingsError
from workings.exact.balls import compute_sign
from workings.exact.tails import compute_quantile, compute_tail
from workings.inference.arguments import parse_alpha, parse_alternative, parse_confidence_level, parse_constant
from workings.inference.arithmetic import append_computation, append_result, is_short, make_operand
from workings.inference.decisions import NULL, HypothesisTest, make_hypotheses_step
from workings.inference.figures import make_tails_figure
from workings.inference.intervals import ConfidenceInterval, choose_bound_names
from workings.inputs.numbers import number
from workings.limits import MAX_Z_STATISTIC
from workings.probability.model.names import choose_unused_name
from workings.syntax import (
    Apply,
    Call,
    Chain,
    DistributionNode,
    Name,
    Node,
    Probability,
    equation,
    make_relation,
    sympy_to_ast,
)

type StepGenerator = Callable[[], Iterable[Step]]


class Estimate:
    """An estimate whose standardized error has a t distribution on `df` degrees of freedom, or N(0, 1) if `df` is None.

    `opening` yields the steps that state or derive the estimate and the standard error.
    """

    def __init__(
        self,
        value: sp.Expr,
        se: sp.Expr,
        df: sp.Expr | int | None,
        *,
        parameter: Name,
        estimator: Node | None = None,
        error: Node | None = None,
        opening: StepGenerator = tuple,
        decimals: bool = True,
    ) -> None:
        if compute_sign(se) == 0:
            raise WorkingsError("The standard error is 0, so no test or interval exists: the data do not vary.")
        self.value, self.se, self.parameter, self.opening, self.decimals = value, se, parameter, opening, decimals
        self.estimator = estimator or parameter.with_accent("hat")
        self.error = error or Call(Name("SE"), (self.estimator,))
        self.df: tuple[sp.Expr, ...] = () if df is None else (number(df),)
        self.family = "t" if df else "N"
        self.variable = choose_unused_name("TW" if df else "ZW", [parameter])
        self.observed = choose_unused_name("tw" if df else "zw", [parameter])

    @property
    def reference_distribution(self) -> DistributionNode:
        return DistributionNode(self.family, tuple(map(make_operand, self.df or (sp.S.Zero, sp.S.One))))

    def test_hypothesis(
        self, null: object = 0, alternative: object = "two-sided", alpha: object = 0.05
    ) -> HypothesisTest:
        hypothesized, relation = parse_constant(null, "The null value"), parse_alternative(alternative)
        statistic = (self.value - hypothesized) / self.se
        if not self.df and compute_sign(statistic**2 - MAX_Z_STATISTIC**2) > 0:
            raise LimitError(
                f"|z| is above {MAX_Z_STATISTIC:,}, so the p-value is too small to write. Check the estimate and se."
            )
        tail_start = {"≠": compute_sign(statistic), ">": 1, "<": -1}[relation] * statistic
        p_value = (2 if relation == "≠" else 1) * compute_tail(self.family, tail_start, *self.df)

        def generate_steps() -> Iterator[Step]:
            null_value = sympy_to_ast(hypothesized, self.decimals)
            yield from self.opening()
            yield make_hypotheses_step(self.parameter, relation, null_value)
            yield Step(
                make_relation(self.variable, "~", self.reference_distribution),
                Prose(t"Under {NULL}, the standardized estimate has the reference distribution"),
            )
            ratio = equation(self.observed, (self.estimator - null_value) / self.error)
            yield Step(
                append_computation(ratio, self._get_substitutions(), statistic, self.decimals), "Its observed value is"
            )
            yield self._make_p_value_step(relation, statistic, p_value)
            yield make_tails_figure(self.reference_distribution, self.observed, statistic, relation)

        return HypothesisTest(self.observed, statistic, p_value, parse_alpha(alpha), generate_steps)

    def compute_interval(self, level: object = 0.95) -> ConfidenceInterval:
        coverage = parse_confidence_level(level)
        critical = compute_quantile(self.family, (1 + coverage) / 2, *self.df)
        bounds = self.value - critical * self.se, self.value + critical * self.se

        def generate_steps() -> Iterator[Step]:
            c = choose_unused_name("ck", [self.parameter])
            lower_name, upper_name = choose_bound_names(self.parameter)
            yield from self.opening()
            yield Step(
                make_relation(self.variable, "~", self.reference_distribution),
                Prose(
                    t"Whatever {self.parameter} is, the ratio {(self.estimator - self.parameter) / self.error} "
                    t"has the distribution"
                ),
            )
            yield Step(
                equation(c, sympy_to_ast(critical, True)).with_link("≈", make_operand(critical)),
                Prose(t"It falls between {-c} and {c} with probability {make_operand(coverage)}, for the quantile"),
            )
            values = self._get_substitutions() | {c: critical}
            lower, upper = self.estimator - c * self.error, self.estimator + c * self.error
            reason = Prose(t"Solving for {self.parameter} gives the ends of the interval:")
            yield Step(append_computation(equation(lower_name, lower), values, bounds[0], self.decimals), reason)
            yield Step(append_computation(equation(upper_name, upper), values, bounds[1], self.decimals))

        return ConfidenceInterval(
            self.parameter, *bounds, coverage, generate_steps, lambda: self.explain_checks(coverage)
        )

    def explain_checks(self, level: sp.Expr) -> Iterable[Step]:
        """Return the steps that follow the interval in its working."""
        return ()

    def _get_substitutions(self) -> dict[Node, sp.Expr]:
        return {self.estimator: self.value, self.error: self.se}

    def _make_p_value_step(self, relation: str, statistic: sp.Expr, p_value: sp.Expr) -> Step:
        def make_tail(side: str, name: Node, value: sp.Expr) -> Node:
            return Probability(
                make_relation(self.variable, side, make_operand(value, self.decimals) if is_short(value) else name)
            )

        if relation == "≠":
            size = Apply("abs", (self.observed,))
            two_tails = Probability(make_relation(Apply("abs", (self.variable,)), "≥", size))
            chain = Chain(two_tails).with_equality(
                2 * make_tail("≥", size, compute_sign(statistic) * statistic), "by symmetry"
            )
            reason = Prose(t"Values far from 0 on either side speak against {NULL}, so the p-value takes both tails:")
        else:
            side, name = ("≥", "upper") if relation == ">" else ("≤", "lower")
            chain = Chain(make_tail(side, self.observed, statistic))
            reason = Prose(t"The alternative is one-sided, so the p-value is the {name} tail:")
        return Step(append_result(chain, p_value, decimals=False), reason, boxed=True)
