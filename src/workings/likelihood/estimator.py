"""The result of `mle`."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import sympy as sp

from workings.answer import Answer, Step
from workings.inference.arguments import parse_positive
from workings.inputs.keys import match_keys
from workings.inputs.numbers import numeral
from workings.likelihood.explanation.constraints import write_estimator_conditions
from workings.likelihood.explanation.notation import LikelihoodNotation
from workings.likelihood.model.density import DensityModel
from workings.likelihood.model.input_forms import parse_power
from workings.likelihood.model.problem import LikelihoodProblem
from workings.likelihood.model.ranges import is_strict
from workings.likelihood.solver.solution import MleSolution, solve_problem
from workings.likelihood.solver.stages import StageKind
from workings.notation.text import text
from workings.probability.model.conditions import make_inequality
from workings.syntax import Name, Node, equation, sympy_to_ast
lazy from workings.likelihood.evaluation.estimates import evaluate_estimator
lazy from workings.likelihood.explanation.derivation import explain_estimator


class MleEstimator(Answer):
    """`value` maps each parameter to its estimator, or without a closed form to the solution set of its score."""

    _solution: MleSolution
    _read_density: Callable[..., DensityModel]

    def __init__(
        self, read_density: Callable[..., DensityModel], constants: Mapping[Node, Node] = frozendict()
    ) -> None:
        """`read_density` builds the density with numbers substituted for the given constants."""
        density = read_density(constants)
        if assumed_constants := density.get_assumed_constants():
            density = read_density(constants := {**constants, **assumed_constants})
        solution = solve_problem(LikelihoodProblem(density))
        value = {key: _export_estimator(solution, parameter) for key, parameter in density.parameters.items()}
        super().__init__(
            value,
            self._explain_estimator,
            _solution=solution,
            _read_density=lambda extra_constants: read_density({**constants, **extra_constants}),
        )

    @property
    def closed_form(self) -> bool:
        return self._solution.has_closed_form or bool(self._solution.stages[-1].candidates)

    @property
    def information(self) -> sp.Basic | None:
        """The Fisher information of the whole sample, a matrix for several parameters, or None if none was found."""
        if self._solution.hessian is None or (matrix := self._solution.hessian.information) is None:
            return None
        return self._solution.problem.statistics.export_expression(matrix[0, 0] if len(matrix) == 1 else matrix)

    def make_given_steps(self) -> Iterable[Step]:
        return [Step(LikelihoodNotation(self._solution.problem).write_model())]

    def at(self, values: Mapping[Any, object], using: Iterable[Answer] = ()) -> Answer:
        """The estimates on data, or the estimator for given constants.

        With this answer in `using`, the working does not derive it again.
        """
        problem = self._solution.problem
        values = dict(map(_remove_power, values.items())) if isinstance(values, Mapping) else values
        columns = [Name.from_symbol(x) for x in problem.statistics.means]
        constants = [Name.from_symbol(symbol) for symbol in problem.density.constants]
        supplied = match_keys(values, [*columns, *constants, Name.from_symbol(problem.statistics.n)], ["i"])
        if supplied and supplied.keys() <= {*constants}:
            return MleEstimator(
                self._read_density, {name: numeral(value, text(name)) for name, value in supplied.items()}
            )
        is_cited = any(answer is self for answer in using)
        return evaluate_estimator(self._solution, values, None if is_cited else lambda: self.steps)

    def _explain_estimator(self) -> Iterable[Step]:
        return explain_estimator(self._solution)

    def __repr__(self) -> str:
        solution, write = self._solution, LikelihoodNotation(self._solution.problem)
        clauses = []
        for stage in sorted(solution.stages, key=lambda stage: solution.problem.unknowns.index(stage.parameter)):
            hat = write(stage.parameter, hats=True)
            if stage.candidates:
                roots = " and ".join(text(write(candidate)) for candidate in stage.candidates)
                clauses.append(f"{text(hat)} is whichever of {roots} has the greater likelihood")
            elif stage.kind == StageKind.UNSOLVED:
                clauses.append(
                    f"{text(hat)} has no closed form, and solves {text(write.write_unsolved_equation(stage))}"
                )
            else:
                clauses.append(text(equation(hat, write(solution.display_forms[stage.parameter], hats=True))))
        if solution.has_boundary_case and not solution.has_closed_form:
            clauses.append("unless the maximum is on the boundary")
        elif solution.has_boundary_case:
            conditions = " and ".join(map(text, write_estimator_conditions(write, solution)))
            clauses.append(f"if {conditions}, and otherwise on the boundary")
        return ",  ".join(clauses)


def _remove_power(item: tuple[object, object]) -> tuple[object, object]:
    """Convert a key and value for a power such as σ² to those for σ."""
    if (power := parse_power(item[0])) is None:
        return item
    return power[0].symbol, parse_positive(item[1], text(power[0] ** sympy_to_ast(power[1]))) ** (1 / power[1])


def _export_estimator(solution: MleSolution, parameter: sp.Symbol) -> sp.Basic:
    """The estimator of `parameter` as a SymPy expression in `Sum` and `Indexed`."""
    problem, export = solution.problem, solution.problem.statistics.export_expression
    stage = next(stage for stage in solution.stages if stage.parameter == parameter)
    if stage.candidates:
        log_likelihood = problem.statistics.sum_over_sample(problem.log, extracted=[parameter])
        first, second = (
            export(problem.statistics.substitute_values(log_likelihood, {parameter: c})) for c in stage.candidates
        )
        positive, negative = map(export, stage.candidates)
        return sp.Piecewise(
            (positive, make_inequality(first, second, strictly=False)), (negative, True), evaluate=False
        )
    if stage.kind == StageKind.UNSOLVED:
        (symbol,) = export(parameter).free_symbols
        return sp.ConditionSet(symbol, sp.Eq(export(stage.equation), 0, evaluate=False), sp.Reals)
    estimator = export(solution.estimators[parameter])
    if not (solution.has_closed_form and solution.has_boundary_case):
        return estimator
    margins = [export((c.gts - c.lts).xreplace(solution.estimators)) for c in solution.conditions]
    is_valid = sp.And(*(make_inequality(m, 0, is_strict(c)) for m, c in zip(margins, solution.conditions, strict=True)))
    return sp.Piecewise((estimator, is_valid), (sp.nan, True), evaluate=False)
