"""The size, mean and standard deviation of a sample, with the steps that compute them."""

from collections.abc import Iterator

import sympy as sp

from workings.answer import Prose, Step
from workings.errors import WorkingsError
from workings.exact.rationals import compute_square_root, flint_to_rational
from workings.inference.arithmetic import append_computation, append_result, make_given_step, make_operand
from workings.syntax import Apply, Chain, Name, Node, Sum, TableNode, equation, sympy_to_ast
lazy from workings.exact.columns import compute_gram_matrix
lazy from workings.inputs.frames import parse_sample

X, N, S = Name("x"), Name("n"), Name("s")
MEAN = X.with_accent("bar")
OBSERVATION = X.with_subscripts("i")
# A working states only the sums of a sample that is larger than this.
MAX_LISTED_OBSERVATION_COUNT = 12


def make_sample_sum(body: Node) -> Sum:
    return Sum(body, Name("i"), sympy_to_ast(1), N)


class SampleStatistics:
    def __init__(self, observations: object, min_size: int) -> None:
        self.column = parse_sample(observations, "The sample")
        self.n, self.sum, _, squares = map(
            flint_to_rational, compute_gram_matrix([self.column.make_constant(1), self.column]).entries()
        )
        if self.n < min_size:
            raise WorkingsError("One observation has no standard deviation. Give at least two.")
        self.mean = self.sum / self.n
        self.squares = squares - self.sum * self.mean

    @property
    def variance(self) -> sp.Expr:
        return self.squares / (self.n - 1)

    @property
    def minimum(self) -> sp.Expr:
        return flint_to_rational(self.column.find_distinct()[0][0])

    def explain_mean(self, opening: str) -> Iterator[Step]:
        quantities: dict[Node, sp.Expr] = {N: self.n, make_sample_sum(OBSERVATION): self.sum}
        if self.n <= MAX_LISTED_OBSERVATION_COUNT:
            data = TableNode(((OBSERVATION, *map(make_operand, self.column)),), row_rules=())
            yield Step(data, Prose(t"{opening} The {equation(N, sympy_to_ast(self.n))} observations are"))
        else:
            yield make_given_step(quantities, Prose(t"{opening} The sample has"))
        yield Step(
            append_computation(equation(MEAN, make_sample_sum(OBSERVATION) / N), quantities, self.mean),
            "The sample mean is",
        )

    def make_sd_step(self) -> Step:
        squares = make_sample_sum((OBSERVATION - MEAN) ** 2)
        formula = equation(S, Apply("sqrt", (squares / (N - 1),)))
        reason = Prose(t"The sample SD, with the divisor {N - 1}, is")
        if self.n > MAX_LISTED_OBSERVATION_COUNT:
            reason = Prose(t"Here {append_result(Chain(squares), self.squares)}. {reason}")
        return Step(
            append_computation(formula, {squares: self.squares, N: self.n}, compute_square_root(self.variance)), reason
        )
