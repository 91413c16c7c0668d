"""The definitions that a working has made, from which each new symbolic step is verified."""

from dataclasses import replace

import sympy as sp

from workings.algebra.verify import verify
from workings.errors import WorkingsError
from workings.likelihood.explanation.notation import LikelihoodNotation
from workings.likelihood.explanation.verification import holds_on_trial_samples
from workings.likelihood.model.problem import LikelihoodProblem
from workings.likelihood.solver.simplification import factor_exponentials
from workings.syntax import Chain, Name, equation, make_relation, sympy_to_ast


class DerivationContext:
    def __init__(self, problem: LikelihoodProblem) -> None:
        self.problem, self.write = problem, LikelihoodNotation(problem)
        self.definitions: list[Chain] = []
        positive_symbols = [p for p in (*problem.unknowns, *problem.density.constants) if problem.find_sign(p) == 1]
        self.positive = [
            replace(Name.from_symbol(p), accent=accent, mark="") for p in positive_symbols for accent in ("", "hat")
        ]

    def add_definition(self, definition: Chain) -> Chain:
        self.definitions.append(definition)
        return definition

    def define_estimator(self, parameter: sp.Symbol, solution: sp.Expr) -> Chain:
        return self.add_definition(equation(self.write(parameter, hats=True), self.write(solution, hats=True)))

    def verify_statement(self, statement: Chain) -> Chain:
        """Verify and return `statement`. A form that the algebra has no rule for is tested on trial samples."""
        try:
            verify(statement, self.definitions, positive=self.positive)
        except WorkingsError:
            if not holds_on_trial_samples(self.problem, statement, self.definitions):
                raise WorkingsError(
                    "A step of this derivation could not be verified, so the working is withheld. Write the density "
                    "in a simpler form, or give numbers for its constants."
                ) from None
        return statement

    def verify_root(self, parameter: sp.Symbol, root: sp.Expr, statement: Chain) -> None:
        """Verify that the score is 0, and that `statement` holds, if the estimator of `parameter` is `root`."""
        self.define_estimator(parameter, root)
        score = self.problem.statistics.sum_over_sample(self.problem.differentiate_log(parameter))
        self.verify_statement(equation(self.write(score, hats=True), sympy_to_ast(0)))
        self.verify_statement(statement)
        self.definitions.pop()

    def derive_derivative(self, *parameters: sp.Symbol) -> Chain:
        value = self.problem.statistics.sum_over_sample(
            factor_exponentials(self.problem.differentiate_log(*parameters))
        )
        return self.verify_statement(
            make_relation(self.write.write_derivative(*parameters), "=", self.write.write_score(value, parameters[0]))
        )
