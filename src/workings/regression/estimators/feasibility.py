"""Validates that some distribution has the moments that a model states."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, combinations_with_replacement

import sympy as sp

from workings.algebra.semantics.indices import substitute_index
from workings.algebra.semantics.samples import get_sample_stem
from workings.answer.steps import format_list
from workings.notation.text import text
from workings.regression.estimators.model_algebra import ModelAlgebra
from workings.regression.estimators.premises import ModelMode, find_higher_powers
from workings.regression.estimators.requirements import (
    SCALE_LETTERS,
    ParameterAssignment,
    Requirement,
    require_nonnegative,
)
from workings.regression.estimators.statements import find_index_letters, find_lags
from workings.syntax import Moment, Name, Node, Sum, find_names, make_relation, sympy_to_ast

# The covariance matrix of dependent observations is tested for this many of them.
MAX_TESTED_OBSERVATION_COUNT = 10

type Covariances = dict[tuple[Node, Node], sp.Expr]


class Feasibility:
    def __init__(self, algebra: ModelAlgebra) -> None:
        self.algebra, self.premises = algebra, algebra.premises

    def validate_assignment(self, assignment: ParameterAssignment) -> None:
        """Raise WorkingsError if the statements are infeasible, by themselves or with the values in `assignment`."""
        assignment.validate_requirements(self.requirements)
        if self.premises.mode == ModelMode.MATRIX:
            return
        size = assignment.evaluate_formula(self.algebra.expand_formula(Name("n")))
        assignment.validate_size(Name("n"), size)
        for given in dict.fromkeys(moment.given and self.premises.conditions for moment in self.premises.moments):
            variables = self._list_variables(int(size) if size.is_Integer else 1, given)
            _validate_covariances(variables, self._evaluate_covariances(variables, given, assignment), assignment)
        if size.is_Integer and size > MAX_TESTED_OBSERVATION_COUNT and self.algebra.structure.covariance_rules:
            assignment.validate_requirements(self._require_nonnegative_totals())

    @cached_property
    def requirements(self) -> list[Requirement]:
        statements, expand = self.premises.statements, self.algebra.expand_formula
        bounds = [bound for variable in self.premises.distributed for bound in variable.find_parameter_bounds()]
        requirements = [
            Requirement(make_relation(expand(chain.first), chain.links[0].relation, expand(chain.last)), text(chain))
            for chain in (*statements.inequalities, *bounds)
        ]
        requirements += [Requirement(chain, text(chain)) for chain in self.premises.constraints]
        for statement in statements.moment_equations:
            for moment, value in ((statement.left, statement.right), (statement.right, statement.left)):
                if isinstance(moment, Moment) and moment.operator in ("Var", "SD", "Corr"):
                    requirements += self._require_range(moment, value)
        return requirements

    def _require_range(self, moment: Moment, stated_value: Node) -> Iterator[Requirement]:
        if self.algebra.compute_normal_form(stated_value).has_words:
            # For a matrix such as -σ²I, the scalar factor is tested.
            shapes = self.algebra.symbol_table.shapes
            matrices = [name for name in find_names(stated_value) if shapes.get_name_shape(name)]
            if len(matrices) > 1 or len(self.algebra.compute_normal_form(stated_value)) > 1:
                return
            stated_value = stated_value.substitute_nodes(dict.fromkeys(matrices, sympy_to_ast(1)))
        value = self.algebra.expand_formula(stated_value)
        if moment.operator == "Corr":
            for relation, bound in (("≥", -1), ("≤", 1)):
                yield Requirement(make_relation(value, relation, sympy_to_ast(bound)), f"-1 ≤ {text(moment)} ≤ 1")
            return
        yield require_nonnegative(value, moment)
        yield from (require_nonnegative(name, name) for name in find_names(value) if name.letter in SCALE_LETTERS)

    def _list_variables(self, size: int, given: tuple[Node, ...]) -> list[Node]:
        """Return the model's variables, with each observation that a statement names or that depends on another."""
        algebra, names = self.algebra, find_names(*self.premises.moments)
        numbers = {int(s) for name in names if algebra.has_observations(name) for s in name.subscripts if s.isdigit()}
        if algebra.structure.covariance_rules:
            span = 1 + max((abs(lag) for lag in find_lags(*self.premises.moments)), default=1)
            numbers |= set(range(1, max(span, min(size, MAX_TESTED_OBSERVATION_COUNT)) + 1))
        sources = algebra.find_source_variables()
        if not given:
            sources += [name for name in names if get_sample_stem(name) in self.premises.condition_stems]
        variables: list[Node] = []
        for name in sources:
            letters = find_index_letters(name)
            variables += (
                [substitute_index(name, Name(letters[0]), k) for k in sorted(numbers or {1})] if letters else [name]
            )
        variables = list(dict.fromkeys(variables))
        return variables + [variable**2 for variable in variables if find_higher_powers(*self.premises.nodes)]

    def _evaluate_covariances(
        self, variables: list[Node], given: tuple[Node, ...], assignment: ParameterAssignment
    ) -> Covariances:
        covariances: Covariances = {}
        for first, second in combinations_with_replacement(variables, 2):
            value = assignment.evaluate_formula(self.algebra.expand_formula(Moment("Cov", (first, second), given)))
            covariances[first, second] = covariances[second, first] = value
        return covariances

    def _require_nonnegative_totals(self) -> Iterator[Requirement]:
        for name in filter(find_index_letters, self.algebra.find_source_variables()):
            total = Sum(name, Name(find_index_letters(name)[0]), sympy_to_ast(1), Name("n"))
            variance = Moment("Var", (total,), self.premises.conditions)
            yield require_nonnegative(self.algebra.expand_formula(variance), variance)


def _validate_covariances(variables: list[Node], covariances: Covariances, assignment: ParameterAssignment) -> None:
    """Raise WorkingsError if the known entries of `covariances` show that it is not positive semidefinite."""
    for variable in variables:
        if sp.factor_terms(covariances[variable, variable]).is_negative:
            second_moment, mean = Moment("E", (variable**2,)), Moment("E", (variable,))
            raise assignment.make_error(
                f"{text(Moment('Var', (variable,)))} ≥ 0, or {text(make_relation(second_moment, '≥', mean**2))}"
            )
    for first, second in combinations(variables, 2):
        covariance = covariances[first, second]
        minor = covariances[first, first] * covariances[second, second] - covariance**2
        if covariance != 0 and sp.factor_terms(sp.expand(minor)).is_negative:
            bound = Moment("SD", (first,)) * Moment("SD", (second,))
            raise assignment.make_error(f"|{text(Moment('Cov', (first, second)))}| ≤ {text(bound)}")
    for block, matrix in _find_numeric_blocks(variables, covariances).items():
        coefficients = [] if matrix.is_diagonal() else (-matrix).charpoly().all_coeffs()
        if any(coefficient.is_negative for coefficient in coefficients):
            raise assignment.make_error(f"a positive semidefinite covariance matrix of {format_list(block)}")


def _find_numeric_blocks(variables: list[Node], covariances: Covariances) -> dict[tuple[Node, ...], sp.Matrix]:
    """Return the sets of three or more variables with covariances proportional to a numeric matrix, and that matrix."""
    blocks: dict[tuple[Node, ...], sp.Matrix] = {}
    for seed in variables:
        scale = covariances[seed, seed]
        if scale == 0 or any(seed in block for block in blocks):
            continue
        members = [seed]
        for variable in variables:
            if variable != seed and all((covariances[variable, x] / scale).is_number for x in (*members, variable)):
                members.append(variable)
        if len(members) > 2:
            blocks[tuple(members)] = sp.Matrix([[covariances[a, b] / scale for b in members] for a in members])
    return blocks
