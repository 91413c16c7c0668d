"""The quantities derived from a fit, as a dependency graph of stages."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import sympy as sp
from flint import fmpq

from workings.answer import Answer, Figure, Prose, Step
from workings.exact.rationals import compute_square_root
from workings.inference.arithmetic import append_computation, append_result
from workings.regression.fitting.coding import INTERCEPT
from workings.regression.fitting.number_format import convert_to_sympy, make_linear_sum, make_value_chain
from workings.regression.fitting.solution import OlsSolution, compute_dot_product
from workings.regression.fitting.sums import SAMPLE_SIZE, make_row_sum
from workings.regression.fitting.supplied import list_facts
from workings.regression.fitting.working import RESIDUAL_I, SSR, SST, Y_I, FitWorking
from workings.syntax import Apply, Call, Chain, Div, Name, Node, StatementList, equation, sympy_to_ast

SSE, R2, ADJUSTED_R2, S2, K = Name("SSE"), Name("R") ** 2, Name("R", ("adj",)) ** 2, Name("s") ** 2, Name("k")
THETA, FORECAST_ERROR = Name("theta"), Name("e", ("new",))


class FitStage(NamedTuple):
    """`steps` derive that `name` has `value` from the `dependencies`. The stage of the fit itself has no name."""

    name: Node | None
    value: sp.Expr
    steps: Callable[[], Iterable[Step]]
    dependencies: tuple[FitStage, ...] = ()

    def walk_stages(self) -> Iterator[FitStage]:
        yield self
        for dependency in self.dependencies:
            yield from dependency.walk_stages()


class LinearEstimate(NamedTuple):
    """An estimate that is a linear combination of the coefficients, and the stage that finds it."""

    name: Name
    weights: Sequence[fmpq]
    stage: FitStage


class StageAnswer(Answer):
    """An answer about `_solution`. `_reached` has the name and value of each stage that its working derives."""

    _solution: OlsSolution
    _reached: set[tuple[Node | None, sp.Expr]]


class StageBuilder:
    """The stages of one fit. Those that the answers in `using` have reached are cited, and not derived again."""

    def __init__(self, working: FitWorking, using: object) -> None:
        self.working, self.solution = working, working.solution
        earlier = [
            fact for fact in list_facts(using) if isinstance(fact, StageAnswer) and fact._solution is self.solution
        ]
        self.reached = {key for fact in earlier for key in fact._reached}
        self.fit = FitStage(None, sp.S.Zero, working.generate_steps)
        self.counts: dict[Node, sp.Expr] = {
            SAMPLE_SIZE: convert_to_sympy(self.solution.n),
            K: convert_to_sympy(self.solution.k),
        }

    def make_answer(self, stage: FitStage) -> Answer:
        def generate_steps() -> Iterator[Step]:
            yield from self.generate_opening_steps(*stage.dependencies)
            yield from map(self.working.apply_precision, stage.steps())

        reached = {(derived.name, derived.value) for derived in stage.walk_stages()}
        return StageAnswer(stage.value, generate_steps, stage.name, _solution=self.solution, _reached=reached)

    def generate_opening_steps(self, *dependencies: FitStage) -> Iterator[Step]:
        """The steps up to and including `dependencies`, without boxes or figures, each of them once."""
        seen: list[object] = []
        for step in self._generate_dependency_steps(dependencies, set()):
            if step.statement not in seen and not isinstance(step.statement, Figure):
                seen.append(step.statement)
                yield self.working.apply_precision(Step(step.statement, step.reason))

    def _generate_dependency_steps(self, dependencies: Sequence[FitStage], visited: set[object]) -> Iterator[Step]:
        cited = []
        for dependency in dependencies:
            if (key := (dependency.name, dependency.value)) in visited:
                continue
            visited.add(key)
            if key not in self.reached:
                yield from self._generate_dependency_steps(dependency.dependencies, visited)
                yield from dependency.steps()
            elif dependency.name:
                cited.append(make_value_chain(dependency.name, dependency.value))
        if cited:
            yield Step(StatementList(tuple(cited)), "We already have")

    def make_ssr_stage(self) -> FitStage:
        return FitStage(SSR, convert_to_sympy(self.solution.ssr), self.working.generate_ssr_steps, (self.fit,))

    def make_sst_stage(self) -> FitStage:
        return FitStage(SST, convert_to_sympy(self.solution.sst), self.working.generate_sst_steps, (self.fit,))

    def make_sse_stage(self) -> FitStage:
        reason = Prose(t"{SSE}, the explained sum of squares, is the rest of the total:")
        return self._make_formula_stage(
            SSE, SST - SSR, self.solution.sst - self.solution.ssr, reason, self.make_ssr_stage(), self.make_sst_stage()
        )

    def make_r2_stage(self) -> FitStage:
        reason = "The share of the total that the fit explains is"
        if not self.working.design.intercept:
            reason = Prose(t"Without an intercept the total is taken about 0, so this is the uncentred {R2}:")
        return self._make_formula_stage(
            R2, 1 - SSR / SST, self.solution.r2, reason, self.make_ssr_stage(), self.make_sst_stage()
        )

    def make_adjusted_r2_stage(self) -> FitStage:
        formula = 1 - (1 - R2) * (SAMPLE_SIZE - 1 if self.working.design.intercept else SAMPLE_SIZE) / (SAMPLE_SIZE - K)
        reason = Prose(t"Adjust for {self._describe_dimensions()}:")
        return self._make_formula_stage(ADJUSTED_R2, formula, self.solution.adjusted_r2, reason, self.make_r2_stage())

    def make_variance_stage(self) -> FitStage:
        reason = Prose(t"With {self._describe_dimensions()}, the estimate of the error variance is")
        return self._make_formula_stage(S2, SSR / (SAMPLE_SIZE - K), self.solution.s2, reason, self.make_ssr_stage())

    def make_linear_estimate(self, weights: Sequence[fmpq]) -> LinearEstimate:
        """One coefficient, or θ for a combination of them."""
        working, value = self.working, convert_to_sympy(compute_dot_product(weights, self.solution.coefficients))
        estimator = make_linear_sum(zip(weights, working.estimators, strict=True))
        name = estimator if isinstance(estimator, Name) else THETA.with_accent("hat")

        def generate_coefficient_steps() -> Iterator[Step]:
            column = self.solution.names[working.estimators.index(name)]
            reason = "The intercept is" if column == INTERCEPT else f"The coefficient of {column} is"
            yield Step(append_result(Chain(name), value), reason, boxed=True)

        def generate_combination_steps() -> Iterator[Step]:
            used = (b for b, weight in zip(working.estimators, weights, strict=True) if weight)
            yield Step(StatementList(tuple(make_value_chain(b, working.values[b]) for b in used)), "The fit has")
            parameter = equation(THETA, make_linear_sum(zip(weights, working.parameters, strict=True)))
            chain = append_computation(equation(name, estimator), working.values, value)
            yield Step(chain, Prose(t"Let {parameter}. Its estimate is"), boxed=True)

        return LinearEstimate(
            name,
            weights,
            FitStage(
                name,
                value,
                generate_coefficient_steps if name is estimator else generate_combination_steps,
                (self.fit,),
            ),
        )

    def make_standard_error_stage(self, point: LinearEstimate, is_forecast: bool = False) -> FitStage:
        """The classical standard error. If it `is_forecast`, it includes the error of the new observation."""
        name, s2 = Call(Name("SE"), (FORECAST_ERROR if is_forecast else point.name,)), self.make_variance_stage()
        value = compute_square_root(
            convert_to_sympy(
                self.solution.s2 * (self.solution.compute_unscaled_covariance([point.weights])[0, 0] + int(is_forecast))
            )
        )

        def generate_steps() -> Iterator[Step]:
            before, (factor, bindings) = self.working.derive_variance_factor(point.weights)
            yield from before
            root = Apply("sqrt", (_multiply_nodes(S2, 1 + factor if is_forecast else factor),))
            chain = append_computation(equation(name, root), bindings | {S2: s2.value}, value)
            forecast = Prose(t"The error {FORECAST_ERROR} of the forecast has the new observation's in it too:")
            yield Step(chain, forecast if is_forecast else "The standard error is", boxed=True)

        return FitStage(name, value, generate_steps, (*self._list_defining_stages(point), s2))

    def make_robust_error_stage(self, point: LinearEstimate) -> FitStage:
        name, weight = Call(Name("SE", ("r",)), (point.name,)), Name("w", ("i",))
        variance, weighted_squares = (
            self.solution.compute_robust_covariance([point.weights])[0, 0],
            make_row_sum(weight**2 * RESIDUAL_I**2),
        )
        value = compute_square_root(convert_to_sympy(variance))
        bindings = self.counts | {weighted_squares: convert_to_sympy(variance * self.solution.df / self.solution.n)}

        def generate_steps() -> Iterator[Step]:
            reason = Prose(t"The estimate is a sum of the {Y_I}, with weights {weight} that the regressors fix.")
            reason = Prose(t"{reason} With the residuals {RESIDUAL_I}, the data give")
            yield Step(make_value_chain(weighted_squares, bindings[weighted_squares]), reason)
            chain = append_computation(
                equation(name, Apply("sqrt", (SAMPLE_SIZE / (SAMPLE_SIZE - K) * weighted_squares,))), bindings, value
            )
            yield Step(
                chain, Prose(t"With {self._describe_dimensions()}, the robust (HC1) standard error is"), boxed=True
            )

        return FitStage(name, value, generate_steps, (self.fit, *self._list_defining_stages(point)))

    def _list_defining_stages(self, point: LinearEstimate) -> list[FitStage]:
        """The stage that defines `point`, unless it is a single coefficient."""
        return [] if point.name in self.working.estimators else [point.stage]

    def _make_formula_stage(
        self, name: Node, formula: Node, value: fmpq, reason: str, *dependencies: FitStage
    ) -> FitStage:
        bindings = self.counts | {dependency.name: dependency.value for dependency in dependencies if dependency.name}
        result = convert_to_sympy(value)

        def generate_steps() -> Iterator[Step]:
            yield Step(append_computation(equation(name, formula), bindings, result), reason, boxed=True)

        return FitStage(name, result, generate_steps, dependencies)

    def _describe_dimensions(self) -> Prose:
        n, k = (equation(name, sympy_to_ast(count)) for name, count in self.counts.items())
        return Prose(t"{n} rows and {k} {'coefficients' if self.solution.k > 1 else 'coefficient'}")


def _multiply_nodes(left: Node, right: Node) -> Node:
    return left / right.denominator if isinstance(right, Div) and right.numerator == sympy_to_ast(1) else left * right
