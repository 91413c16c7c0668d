"""F-tests of linear restrictions on a regression."""

from collections.abc import Iterator

import sympy as sp

from workings.answer import Prose, Step
from workings.answer.answer import format_summary
from workings.answer.steps import format_list
from workings.errors import WorkingsError
from workings.exact.balls import compute_sign
from workings.exact.tails import compute_tail
from workings.inference.arguments import parse_alpha, parse_constant, parse_integer, parse_positive
from workings.inference.arithmetic import append_computation, append_result, is_short, make_given_step, make_operand
from workings.inference.decisions import NULL, HypothesisTest
from workings.inference.estimates import StepGenerator
from workings.inference.figures import make_tails_figure
from workings.syntax import (
    Chain,
    DistributionNode,
    Hypothesis,
    Name,
    Node,
    Probability,
    TextNode,
    equation,
    make_relation,
)

F, RESTRICTIONS, DF = Name("F"), Name("q"), Name("df")
SSR_R, SSR_UR = Name("SSR", ("r",)), Name("SSR", ("ur",))
R2_R, R2_UR = Name("R", ("r",)) ** 2, Name("R", ("ur",)) ** 2
_UNNAMED = TextNode("the restrictions hold")


def f_test(
    statistic: object = None,
    *,
    restrictions: object,
    df: object,
    ssr: object = None,
    r2: object = None,
    alpha: object = 0.05,
) -> HypothesisTest:
    """An F-test from its statistic, or from `ssr=` or `r2=`, each a pair: (restricted, unrestricted).

    `df` is that of the unrestricted model. A single `r2` tests that all its slopes are 0.
    """
    if sum(argument is not None for argument in (statistic, ssr, r2)) != 1:
        raise WorkingsError("Pass exactly one of statistic, ssr= and r2=. ssr and r2 are (restricted, unrestricted).")
    q, residual_df = parse_integer(restrictions, "The number of restrictions", 1), parse_integer(df, "df", 1)
    if ssr is not None:
        restricted, unrestricted = _parse_pair(ssr, "ssr")
        quantities: dict[Node, sp.Expr] = {
            SSR_R: restricted,
            SSR_UR: parse_positive(unrestricted, "The unrestricted SSR"),
        }
        return run_ssr_test(
            restricted, unrestricted, q, residual_df, alpha, opening=lambda: [make_given_step(quantities)]
        )
    if r2 is not None:
        return _run_r2_test(*_parse_pair(r2 if isinstance(r2, tuple | list) else (0, r2), "r2"), q, residual_df, alpha)
    value = parse_constant(statistic, "The statistic")
    return run_f_ratio_test(value, q, residual_df, alpha, working=lambda: [make_given_step({F: value})])


def run_ssr_test(
    restricted: sp.Expr,
    unrestricted: sp.Expr,
    q: sp.Expr | int,
    df: sp.Expr | int,
    alpha: object,
    *,
    null: Node = _UNNAMED,
    opening: StepGenerator = tuple,
) -> HypothesisTest:
    """Run the F-test from the two sums of squared residuals, which `opening` states or derives."""
    statistic = (restricted - unrestricted) / q / (unrestricted / df)
    formula = (SSR_R - SSR_UR) / RESTRICTIONS / (SSR_UR / DF)

    def generate_steps() -> Iterator[Step]:
        yield from opening()
        yield _make_ratio_step(formula, {SSR_R: restricted, SSR_UR: unrestricted}, q, df, statistic)

    return run_f_ratio_test(statistic, q, df, alpha, null=null, working=generate_steps)


def run_f_ratio_test(
    statistic: sp.Expr,
    q: sp.Expr | int,
    df: sp.Expr | int,
    alpha: object,
    *,
    null: Node = _UNNAMED,
    working: StepGenerator,
) -> HypothesisTest:
    """Run the F-test of `q` restrictions. `working` yields the steps that end in `statistic`."""
    if compute_sign(statistic) < 0:
        raise WorkingsError(
            f"F would be {format_summary(statistic)}, but a restricted model never fits better. "
            "Pass its ssr or r2 first."
        )
    p_value = compute_tail("F", statistic, q, df)

    def generate_steps() -> Iterator[Step]:
        variable, distribution = (
            Name("W"),
            DistributionNode("F", (make_operand(sp.Integer(q)), make_operand(sp.Integer(df)))),
        )
        yield Step(Hypothesis(NULL, null), "The alternative is that some restriction fails, and the null hypothesis is")
        yield from working()
        yield Step(
            make_relation(variable, "~", distribution),
            Prose(t"Under {NULL}, the statistic has the reference distribution"),
        )
        upper_tail = Probability(make_relation(variable, "≥", make_operand(statistic) if is_short(statistic) else F))
        reason = Prose(t"Only large values speak against {NULL}, so the p-value is the upper tail:")
        yield Step(append_result(Chain(upper_tail), p_value, decimals=False), reason, boxed=True)
        yield make_tails_figure(distribution, F, statistic, ">")

    return HypothesisTest(F, statistic, p_value, parse_alpha(alpha), generate_steps)


def _run_r2_test(restricted: sp.Expr, unrestricted: sp.Expr, q: sp.Expr, df: sp.Expr, alpha: object) -> HypothesisTest:
    if compute_sign(restricted) < 0 or compute_sign(1 - unrestricted) <= 0:
        raise WorkingsError("Each R² must be at least 0 and below 1. Write 45% as 0.45.")
    statistic = (unrestricted - restricted) / q / ((1 - unrestricted) / df)
    quantities = {R2_R: restricted, R2_UR: unrestricted}
    formula = (R2_UR - R2_R) / RESTRICTIONS / ((1 - R2_UR) / DF)
    return run_f_ratio_test(
        statistic,
        q,
        df,
        alpha,
        working=lambda: [make_given_step(quantities), _make_ratio_step(formula, quantities, q, df, statistic)],
    )


def _make_ratio_step(
    formula: Node, quantities: dict[Node, sp.Expr], q: sp.Expr | int, df: sp.Expr | int, value: sp.Expr
) -> Step:
    counts: dict[Node, sp.Expr] = {RESTRICTIONS: sp.Integer(q), DF: sp.Integer(df)}
    count_list = format_list([equation(name, make_operand(count)) for name, count in counts.items()])
    reason = Prose(t"Compare the fit that is lost per restriction with the error variance, where {count_list}:")
    return Step(append_computation(equation(F, formula), quantities | counts, value), reason)


def _parse_pair(argument: object, description: str) -> tuple[sp.Expr, sp.Expr]:
    if not isinstance(argument, tuple | list) or len(argument) != 2:
        raise WorkingsError(f"{description} takes a pair: {description}=(restricted, unrestricted).")
    return parse_constant(argument[0], f"The restricted {description}"), parse_constant(
        argument[1], f"The unrestricted {description}"
    )
