"""What the scalar and the matrix working of a fit share: the model, the fitted line and the residuals."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property

import sympy as sp
from flint import fmpq

from workings.answer import Prose, Step
from workings.answer.steps import format_list, join_parts
from workings.exact.columns import RationalColumn
from workings.inference.arithmetic import OPERAND_DIGITS, append_result
from workings.regression.fitting.number_format import (
    MAX_PRINTED_DATA_ROWS,
    convert_to_sympy,
    make_linear_sum,
    make_rounded_chain,
    select_printed_rows,
    set_operand_digits,
)
from workings.regression.fitting.solution import OlsSolution
from workings.regression.fitting.sums import ROW_INDEX, make_row_sum, make_totals_table
from workings.regression.fitting.vectors import TRANSFORM_DIGITS
from workings.syntax import EllipsisNode, Name, Node, StatementList, equation, get_terms, make_sum

Y = Name("Y")
Y_I, FITTED_I, RESIDUAL_I = Y.with_subscripts("i"), Y.with_accent("hat").with_subscripts("i"), Name("e", ("i",))
SSR, SST = Name("SSR"), Name("SST")
# A difference keeps at least this many digits of the rounded numbers that it comes from.
RESULT_DIGITS = 5

# A formula, and the bindings of its names.
type BoundFormula = tuple[Node, dict[Node, sp.Expr]]


class FitWorking(ABC):
    """The steps of one fit. `regressors` has the letter of each column of X, with None for the intercept."""

    def __init__(self, solution: OlsSolution) -> None:
        self.solution, self.design = solution, solution.design
        first = int(not self.design.intercept)
        numbers = [str(number) for number in range(first, first + solution.k)]
        has_one_slope = solution.k - self.design.intercept == 1
        self.parameters = [Name("beta", (number,) * (solution.k > 1 or not has_one_slope)) for number in numbers]
        self.estimators = [parameter.with_accent("hat") for parameter in self.parameters]
        self.regressors = [None if number == "0" else Name("X", (number,) * (not has_one_slope)) for number in numbers]
        self.values: dict[Node, sp.Expr] = dict(
            zip(self.estimators, map(convert_to_sympy, solution.coefficients), strict=True)
        )

    def generate_givens(self) -> Iterator[Step]:
        """The data, as a problem states them."""
        return map(self.apply_precision, self._generate_raw_givens())

    def generate_steps(self) -> Iterator[Step]:
        """From the data to the fitted line."""
        return map(self.apply_precision, self._generate_raw_steps())

    @abstractmethod
    def _generate_raw_givens(self) -> Iterator[Step]: ...

    @abstractmethod
    def _generate_raw_steps(self) -> Iterator[Step]: ...

    @abstractmethod
    def list_subtractions(self) -> list[tuple[fmpq, fmpq]]:
        """The minuend and the difference of each subtraction that the working does on rounded numbers."""

    @abstractmethod
    def generate_sst_steps(self) -> Iterator[Step]:
        """The total sum of squares."""

    @abstractmethod
    def generate_ssr_shortcut_steps(self) -> Iterator[Step]:
        """The sum of squared residuals, without the residuals."""

    @abstractmethod
    def derive_variance_factor(self, weights: Sequence[fmpq]) -> tuple[list[Step], BoundFormula]:
        """The preparatory steps and the formula for Var(`weights` · β̂)/σ²."""

    def apply_precision(self, step: Step) -> Step:
        """`step` with enough digits that the later steps can be recomputed from the printed values."""
        return set_operand_digits(step, self._digits)

    @cached_property
    def _digits(self) -> int:
        loss = max(
            (abs(minuend / difference) for minuend, difference in self.list_subtractions() if difference),
            default=fmpq(1),
        )
        return min(TRANSFORM_DIGITS, max(OPERAND_DIGITS, RESULT_DIGITS + len(str(loss.floor()))))

    def make_introduction(self, sentence: str) -> Prose:
        """`sentence`, preceded by the column that each symbol denotes and by the notes on the data."""
        letters = [Y, *filter(None, self.regressors)]
        names = [self.design.response_name, *self.solution.names[self.design.intercept :]]
        sentences: list[str] = [*self.generate_notes(), sentence]
        if [name.lower() for name in names] != ["".join([x.letter.lower(), *x.subscripts]) for x in letters]:
            pairs = [
                "so on" if j is None else Prose(t"{letters[j]} is {names[j]}") for j in select_printed_rows(len(names))
            ]
            sentences.insert(0, Prose(t"Here {format_list(pairs[:4] if 'so on' in pairs else pairs)}."))
        return Prose(join_parts(sentences, " "))

    def generate_notes(self) -> Iterator[str]:
        if count := self.design.dropped:
            yield f"{count:,} row{'s' * (count > 1)} with missing values {'were' if count > 1 else 'was'} dropped."
        if self.design.rounded:
            yield (
                f"Each value of {format_list(self.design.rounded)} is rounded once, "
                f"to {TRANSFORM_DIGITS} significant digits. All that follows is exact."
            )
        yield from self.design.list_coding_notes()

    def make_fitted_line_step(self) -> Step:
        line = make_linear_sum(zip(self.solution.coefficients, self.regressors, strict=True))
        if len(terms := get_terms(line)) > 2 * MAX_PRINTED_DATA_ROWS:
            line = make_sum([*terms[:3], EllipsisNode(), terms[-1]])
        kind = "line" if len(list(filter(None, self.regressors))) == 1 else "equation"
        return Step(make_rounded_chain(Y.with_accent("hat"), line), f"The fitted {kind} is", boxed=True)

    def generate_residual_steps(self) -> Iterator[Step]:
        """The table of fitted values and residuals."""
        observed = [x and Name(x.letter, ("i", *x.subscripts)) for x in self.regressors]
        line = make_sum([b * x if x else b for b, x in zip(self.estimators, observed, strict=True)])
        definitions = equation(FITTED_I, line), equation(RESIDUAL_I, Y_I - FITTED_I)
        yield Step(StatementList(definitions), "A residual is an observed value less its fitted value:")
        columns = zip(observed, self.design.columns.values(), strict=True)
        data: dict[Node, RationalColumn] = {x: column for x, column in columns if x and self.solution.k <= 4}

        def evaluate_row(row: int) -> list[sp.Expr]:
            y, fitted = self.design.response[row], self.solution.compute_fitted_values([row])[0]
            return [*(column[row] for column in data.values()), y, fitted, y - fitted, (y - fitted) ** 2]

        headings = [*data, Y_I, FITTED_I, RESIDUAL_I, RESIDUAL_I**2]
        yield Step(
            make_totals_table(
                headings, evaluate_row, self.solution.n, {RESIDUAL_I**2: convert_to_sympy(self.solution.ssr)}, ROW_INDEX
            )
        )

    def generate_ssr_steps(self) -> Iterator[Step]:
        if self.solution.n > MAX_PRINTED_DATA_ROWS:
            yield from self.generate_ssr_shortcut_steps()
            return
        yield from self.generate_residual_steps()
        total = append_result(equation(SSR, make_row_sum(RESIDUAL_I**2)), convert_to_sympy(self.solution.ssr))
        yield Step(total, Prose(t"{SSR} is the sum of squared residuals:"), boxed=True)
