"""The answer of `minimize`: a formula for each unknown, which `.at` evaluates on data."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import sympy as sp

from workings.answer import Answer
from workings.errors import WorkingsError
from workings.inputs.keys import match_keys
from workings.notation.text import text
from workings.regression.least_squares import residuals
from workings.regression.least_squares.arguments import convert_algebra_errors
from workings.regression.least_squares.derivation import MinimizeDerivation
from workings.regression.least_squares.objective import QuadraticObjective
from workings.regression.least_squares.relations import get_operator
from workings.regression.least_squares.solver import derive_solution
from workings.regression.least_squares.sympy_export import export_to_sympy
from workings.syntax import Chain, Moment, StatementList, equation, find_names, find_nodes
lazy from workings.regression.fitting.supplied import find_supplied_matrices
lazy from workings.regression.least_squares.evaluation.estimates import MinimizeEstimates


class MinimizeSolution(Answer):
    """The symbolic minimizer. `.value` maps each item of `over` to its formula."""

    derivation: MinimizeDerivation

    def __init__(self, objective: QuadraticObjective) -> None:
        with convert_algebra_errors("The objective"):
            derivation = derive_solution(objective)
        sizes = derivation.defined.find_sample_counts()
        context = StatementList((derivation.objective.formula, derivation.defined.problem))
        value = {
            key: export_to_sympy(objective.estimates[unknown], context, derivation.formulas | sizes, objective.matrices)
            for key, unknown in objective.keys.items()
        }
        for key, unknown in objective.keys.items():
            if unknown in objective.matrices and value[key] == 0:
                value[key] = sp.ZeroMatrix(*objective.matrices[unknown].shape)
        super().__init__(value, lambda: derivation.steps, derivation=derivation)

    def at(self, values: Mapping[Any, object], using: object = ()) -> Answer:
        """Return the estimates for `values`. `using` may supply the inverse of a matrix, which is verified first."""
        objective = self.derivation.original
        names = [
            name
            for name in find_names(objective.problem)
            if name not in (*objective.unknowns, *objective.indices)
            and not (name.accent == "bar" and objective.indices)
        ]
        inputs = match_keys(values, names, [index.letter for index in objective.indices])
        data_names = [name for name in names if name in objective.matrices or objective.is_observed(name)]
        data = {name: value for name, value in inputs.items() if name in data_names}
        constants = {name: value for name, value in inputs.items() if name not in data}
        # A value can change a constraint's pivot or what an equation defines, so such a problem is solved again.
        is_conditional = objective.constraints or any(
            get_operator(relation) == "=" and relation.first not in objective.sample_sizes
            for relation in objective.assumptions
        )
        moments = find_nodes(Moment, objective.formula)
        if not data and (data_names or is_conditional or moments):
            if find_supplied_matrices(using):
                raise WorkingsError("using= supplies an inverse for data. Give .at the data as well.")
            return MinimizeSolution(objective.with_constants(constants))
        if constants and is_conditional:
            return MinimizeEstimates(MinimizeSolution(objective.with_constants(constants)).derivation, data, using)
        return MinimizeEstimates(self.derivation, inputs, using)

    def estimator(self, unknown: object) -> Chain:
        """Return the equation of the estimate of `unknown` with its formula in the data, for use in a `Model`."""
        objective = self.derivation.original
        (name,) = match_keys({unknown: None}, objective.unknowns)
        return equation(objective.estimates[name], self.derivation.expand_definitions(objective.estimates[name]))

    def residuals(self) -> Answer:
        """Derive that the residuals are orthogonal to each regressor, and so sum to 0 if there is an intercept."""
        return residuals.derive_orthogonality(self._derive_regression())

    def decomposition(self, using: Iterable[Answer] = ()) -> Answer:
        """Derive SST = SSE + SSR, without the steps that the answers in `using` have."""
        return residuals.derive_decomposition(self._derive_regression(), using)

    def _derive_regression(self) -> MinimizeDerivation:
        """Return the derivation from the sum of squares, without the substitution of assumed sums."""
        defined = self.derivation.defined
        if defined.constraints:
            raise WorkingsError(
                "Under a constraint, the residuals need not be orthogonal to the regressors, and the sums of squares "
                "need not add up. Substitute the constraint into the objective, and minimize that."
            )
        if self.derivation.objective is defined:
            return self.derivation
        return MinimizeSolution(replace(defined, assumptions=())).derivation

    def __repr__(self) -> str:
        objective = self.derivation.original
        estimates = list(objective.estimates.values())
        if objective.constraints:
            estimates += [name for name in self.derivation.formulas if name not in estimates]
        return ",  ".join(text(equation(name, self.derivation.formulas[name])) for name in estimates)
