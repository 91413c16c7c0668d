"""The result of a hypothesis test: hypotheses, p-value and decision."""

from collections.abc import Callable, Iterable, Iterator

import sympy as sp

from workings.answer import Answer, Prose, Step
from workings.exact.balls import compute_sign
from workings.inference.arithmetic import append_result, format_percentage
from workings.notation.text import text
from workings.syntax import Chain, Hypothesis, Name, Node, StatementList, TextNode, make_relation

NULL = Name("H", ("0",))
ALTERNATIVE = Name("H", ("1",))


class HypothesisTest(Answer):
    """A hypothesis test. Its value is the p-value, and it rejects if that is at most `alpha`."""

    statistic: sp.Expr
    alpha: sp.Expr
    _statistic_name: Node

    def __init__(
        self, name: Node, statistic: sp.Expr, p_value: sp.Expr, alpha: sp.Expr, work: Callable[[], Iterable[Step]]
    ) -> None:
        """`work` yields the steps up to and including the p-value."""

        def generate_steps() -> Iterator[Step]:
            yield from work()
            yield Step(self._describe_decision())

        super().__init__(
            p_value, generate_steps, TextNode("p-value"), statistic=statistic, alpha=alpha, _statistic_name=name
        )

    @property
    def p_value(self) -> sp.Expr:
        return self.value

    @property
    def reject(self) -> bool:
        # Compare rationals directly: subtraction would compute the gcd of a very large fraction.
        return bool(self.value <= self.alpha) if self.value.is_Rational else compute_sign(self.value - self.alpha) <= 0

    def _describe_decision(self) -> Prose:
        if self.reject:
            return Prose(t"The p-value is at most {format_percentage(self.alpha)}, so we reject {NULL} at that level.")
        return Prose(
            t"The p-value is above {format_percentage(self.alpha)}, so we do not reject {NULL} at that level. "
            t"That is no proof that it is true."
        )

    def __repr__(self) -> str:
        statistic = text(append_result(Chain(self._statistic_name), self.statistic))
        p_value = text(append_result(Chain(Name("p")), self.value, decimals=False))
        decision = "reject" if self.reject else "do not reject"
        return f"{statistic},  {p_value}:  {decision} H₀ at {format_percentage(self.alpha)}"


def make_hypotheses_step(parameter: Node, relation: str, null: Node) -> Step:
    """Return the step that states H₀: `parameter` = `null`, and the alternative with `relation`."""
    pair = (
        Hypothesis(NULL, make_relation(parameter, "=", null)),
        Hypothesis(ALTERNATIVE, make_relation(parameter, relation, null)),
    )
    return Step(StatementList(pair), "The hypotheses are")
