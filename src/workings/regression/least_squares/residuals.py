"""Consequences of the first-order conditions: orthogonal residuals, and the decomposition SST = SSE + SSR."""

from collections.abc import Iterable
from dataclasses import replace

import sympy as sp

from workings.algebra.verify import verify
from workings.answer import Answer, Prose, Step
from workings.errors import WorkingsError
from workings.regression.least_squares.arguments import choose_unused_letter
from workings.regression.least_squares.derivation import MinimizeDerivation, RegressionEquation, omit_repeated_steps
from workings.regression.least_squares.sympy_export import get_mean_name
from workings.syntax import (
    Brackets,
    Chain,
    Name,
    Node,
    StatementList,
    Sum,
    equation,
    find_names,
    get_terms,
    make_product,
    make_relation,
    make_sum,
    sympy_to_ast,
)


class _ResidualAlgebra:
    def __init__(self, derivation: MinimizeDerivation) -> None:
        regression = derivation.regression
        if regression is None or regression.is_penalised or not isinstance(regression.response, Name):
            raise WorkingsError(
                "This needs a sum of squared residuals of one observed outcome, written with Σ and without a penalty."
            )
        self.regression: RegressionEquation = regression
        self.response = regression.response
        self.fitted = self.response.with_accent("hat")
        letter = choose_unused_letter("uer", find_names(derivation.objective.formula))
        self.residual = Name(letter, ((regression.summation.index or Name("i")).letter,), "hat")
        self.definitions = StatementList(
            (
                make_relation(self.fitted, ":=", regression.fitted_line),
                make_relation(self.residual, ":=", self.response - self.fitted),
            )
        )
        self.estimates = [equation(*item) for item in derivation.formulas.items()]
        self.expanded_residual = Brackets(
            (make_sum([self.response, *(-term for term in get_terms(regression.fitted_line))]),)
        )

    def make_summation(self, *factors: Node | None) -> Sum:
        return replace(
            self.regression.summation, body=make_product([f for f in (self.regression.weight, *factors) if f])
        )

    def list_conditions(self) -> list[Chain]:
        regressors = self.regression.regressors.values()
        return [
            equation(
                self.make_summation(x, self.residual), self.make_summation(x, self.expanded_residual), sympy_to_ast(0)
            )
            for x in regressors
        ]

    def build_opening_steps(self) -> list[Step]:
        verify(StatementList(tuple(self.list_conditions())), [*self.estimates, self.definitions])
        return [
            Step(StatementList(tuple(self.estimates)), "Least squares gives"),
            Step(self.definitions, "The fitted values and the residuals are"),
            Step(StatementList(tuple(self.list_conditions())), "The estimates satisfy the first-order conditions, so"),
        ]


def derive_orthogonality(derivation: MinimizeDerivation) -> Answer:
    """Derive that the residuals are orthogonal to each regressor. The answer's value is 0."""
    residuals = _ResidualAlgebra(derivation)
    zeros = StatementList(tuple(equation(chain.first, sympy_to_ast(0)) for chain in residuals.list_conditions()))
    regressors = residuals.regression.regressors.values()
    facts = ["sum to zero"] * (None in regressors) + ["are orthogonal to each regressor"] * any(regressors)
    weighted = "weighted " if residuals.regression.weight else ""
    steps = [
        *residuals.build_opening_steps(),
        Step(zeros, f"That is, the {weighted}residuals {' and '.join(facts)}:", boxed=True),
    ]
    return Answer(sp.S.Zero, lambda: steps)


def derive_decomposition(derivation: MinimizeDerivation, using: Iterable[Answer]) -> Answer:
    """Derive SST = SSE + SSR, which is the answer's value. Without an intercept, the sums are uncentred."""
    residuals = _ResidualAlgebra(derivation)
    regression, make_summation, u = residuals.regression, residuals.make_summation, residuals.residual
    mean = None
    if None in regression.regressors.values():
        mean = get_mean_name(residuals.response, regression.summation).with_subscripts(*"w" * bool(regression.weight))
    deviation, explained = (Brackets((y - mean,)) if mean else y for y in (residuals.response, residuals.fitted))
    sst, sse, ssr = map(Name, ("SST", "SSE", "SSR"))
    sums = StatementList(
        tuple(
            make_relation(name, ":=", make_summation(base**2))
            for name, base in ((sst, deviation), (sse, explained), (ssr, u))
        )
    )
    by_regressor = [estimate * make_summation(x, u) for estimate, x in regression.regressors.items()]
    cross = equation(
        make_summation(explained, u),
        make_sum([*by_regressor, *([-(mean * make_summation(u))] if mean else [])]),
        sympy_to_ast(0),
    )
    split = equation(
        sst,
        make_summation((explained + u) ** 2),
        make_summation(explained**2) + 2 * make_summation(explained, u) + make_summation(u**2),
        sse + ssr,
    )
    verify(StatementList((cross, split)), [*residuals.estimates, residuals.definitions, sums])
    centring_note = "" if mean else " Without an intercept they are taken about 0."
    steps = [
        *residuals.build_opening_steps(),
        Step(sums, f"The total, explained and residual sums of squares are as follows.{centring_note}"),
        Step(cross, "By those conditions, a cross term vanishes:"),
        Step(split, Prose(t"Now write {equation(deviation, explained + u)}, and expand the square:")),
        Step(equation(sst, sse + ssr), boxed=True),
    ]
    return Answer(sp.Eq(sst.symbol, sse.symbol + ssr.symbol), lambda: omit_repeated_steps(steps, using))
