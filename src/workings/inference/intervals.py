"""The result of an interval estimate: its two bounds, and the checks that end its working."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import sympy as sp

from workings.answer import Answer, Prose, Step
from workings.answer.steps import format_list
from workings.exact.decimals import round_decimal
from workings.inference.arithmetic import format_percentage
from workings.notation.text import text
from workings.syntax import Brackets, Name, Node, RoundedNumber, TableNode, TextNode, make_relation, sympy_to_ast

LOWER, UPPER = Name("L"), Name("U")


def choose_bound_names(parameter: Name) -> tuple[Name, Name]:
    """Return names for the lower and upper bounds that differ from `parameter`."""
    return (Name("A"), Name("B")) if parameter in (LOWER, UPPER) else (LOWER, UPPER)


class ConfidenceInterval(Answer):
    """A confidence interval for a parameter. Its value is the pair of exact bounds."""

    level: sp.Expr

    def __init__(
        self,
        parameter: Name,
        lower: sp.Expr,
        upper: sp.Expr,
        level: sp.Expr,
        work: Callable[[], Iterable[Step]],
        checks: Callable[[], Iterable[Step]],
    ) -> None:
        """`work` yields the steps up to the two bounds, and `checks` the steps after the result."""

        def generate_steps() -> Iterator[Step]:
            yield from work()
            result = make_relation(Brackets(choose_bound_names(parameter), "[]"), "≈", self._round_bounds())
            yield Step(
                result, Prose(t"The {format_percentage(level)} confidence interval for {parameter} is"), boxed=True
            )
            yield from checks()

        super().__init__((lower, upper), generate_steps, TextNode(f"{format_percentage(level)} interval"), level=level)

    @property
    def lower(self) -> sp.Expr:
        return self.value[0]

    @property
    def upper(self) -> sp.Expr:
        return self.value[1]

    def __iter__(self) -> Iterator[sp.Expr]:
        return iter(self.value)

    def __repr__(self) -> str:
        return f"≈ {text(self._round_bounds())}  ({format_percentage(self.level)} confidence)"

    def _round_bounds(self) -> Node:
        """Round the bounds to enough digits to give the width two significant digits."""
        width = round_decimal(self.upper - self.lower, 2).adjusted()
        digits = [round_decimal(end, 2).adjusted() - width + 2 for end in self.value]
        bounds = (
            RoundedNumber(end, digit_count if digit_count > 4 else None)
            for end, digit_count in zip(self.value, digits, strict=True)
        )
        return Brackets(tuple(bounds), "[]")


def explain_interval_checks(
    parameter: Name, statistics: Sequence[Node], n: sp.Integer, interval: Callable[[sp.Integer], ConfidenceInterval]
) -> Iterator[Step]:
    """Yield the checks that the bounds are statistics and that the width decreases with `n`.

    `interval` computes the interval at another sample size.
    """
    yield Step(
        Prose(
            t"Two checks. First, the ends are statistics: they depend on the data, through "
            t"{format_list(statistics)}, and not on {parameter}."
        )
    )
    sizes = [n, 4 * n, 16 * n]
    widths = [RoundedNumber(upper - lower) for lower, upper in map(interval, sizes)]
    yield Step(
        TableNode(((TextNode("sample size"), *map(sympy_to_ast, sizes)), (TextNode("width"), *widths))),
        Prose(t"Second, the interval narrows as the sample grows. With the same {format_list(statistics)}:"),
    )
