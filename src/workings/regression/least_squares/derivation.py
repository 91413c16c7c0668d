"""The state of a derivation: its steps, formulas and preconditions. A deduced step is verified before it is added."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

from workings.algebra.verify import Algebra
from workings.answer import Answer, Prose, Step
from workings.notation.text import text
from workings.regression.least_squares.objective import QuadraticObjective
from workings.regression.least_squares.scalar_converter import ScalarConverter
from workings.regression.least_squares.sympy_export import expand_defined_means
from workings.syntax import Chain, Name, Node, StatementList, Sum, equation, make_relation, make_sum, sympy_to_ast
lazy from workings.regression.least_squares.quadratic_program import QuadraticProgram


class RequiredProperty(StrEnum):
    """A property of a scalar or a matrix. The value is its wording in a working."""

    POSITIVE = "positive"
    NONNEGATIVE = "not negative"
    NONZERO = "not zero"
    SYMMETRIC = "symmetric"
    POSITIVE_SEMIDEFINITE = "symmetric and positive semidefinite"
    POSITIVE_DEFINITE = "positive definite"
    INVERTIBLE = "invertible"


_OPERATORS = frozendict(
    {RequiredProperty.POSITIVE: ">", RequiredProperty.NONNEGATIVE: "≥", RequiredProperty.NONZERO: "≠"}
)


@dataclass(frozen=True)
class Precondition:
    """A property that `subject` must have for the solution to exist."""

    subject: Node
    required_property: RequiredProperty

    @property
    def operator(self) -> str | None:
        """The operator that compares a scalar `subject` with 0, or None for a property of a matrix."""
        return _OPERATORS.get(self.required_property)

    @property
    def sentence(self) -> Prose:
        if self.operator:
            return Prose(t"{make_relation(self.subject, self.operator, sympy_to_ast(0))}")
        return Prose(t"{self.subject} is {self.required_property.value}")


@dataclass(frozen=True)
class RegressionEquation:
    """An objective as a regression. `regressors` maps each estimate to its regressor, or to None for the intercept."""

    summation: Sum
    weight: Node | None
    response: Node
    regressors: dict[Name, Node | None]
    is_penalised: bool

    @property
    def fitted_line(self) -> Node:
        return make_sum([estimate if x is None else estimate * x for estimate, x in self.regressors.items()])


@dataclass(frozen=True)
class InequalityStage:
    """The state that solves a problem with inequalities on data. `program` is in the symbols of `converter`.

    `objective` is in the unknowns that the equalities leave free, `eliminated` maps the others to their formulas, and
    `preconditions` are those of the elimination.
    """

    objective: QuadraticObjective
    program: QuadraticProgram
    converter: ScalarConverter
    preconditions: tuple[Precondition, ...]
    eliminated: dict[Name, Node]


@dataclass(frozen=True)
class MultiplierStage:
    """The objective b′ `curvature` b - 2b′ `target`. Each of `constraints` is a coefficient of b and a right side."""

    curvature: Node
    target: Node
    constraints: tuple[tuple[Node, Node], ...]


class MinimizeDerivation:
    """A derivation in progress. `formulas` maps each defined name and estimate to its formula, in evaluation order.

    `original` is the problem as stated, `defined` is that without the names that its assumptions define, and
    `objective` is the problem at the current step. `normal_equations` hold at the solution.
    """

    def __init__(self, objective: QuadraticObjective) -> None:
        self.original = self.defined = self.objective = objective
        self.steps: list[Step] = []
        self.formulas: dict[Name, Node] = {}
        self.preconditions: list[Precondition] = []
        self.normal_equations: list[Chain] = []
        self.symmetric: list[Name] = []
        self.vectors = [estimate for unknown, estimate in objective.estimates.items() if unknown in objective.matrices]
        self.multipliers: list[Name] = []
        self.positive: set[Node] = set()
        self.nonpositive: set[Node] = set()
        self.regression: RegressionEquation | None = None
        self.inequality_stage: InequalityStage | None = None
        self.multiplier_stage: MultiplierStage | None = None
        self.add_step(objective.definition, "The objective is")
        if objective.constraints:
            self.add_constraints("It is minimized subject to")
        if objective.assumptions:
            self.add_step(StatementList(objective.assumptions), "We assume")

    @property
    def used_names(self) -> list[Name]:
        return [*self.objective.used_names, *self.formulas]

    def add_constraints(self, reason: str) -> None:
        """Add the constraints, with definitions of an unknown first, because the checker applies them in order."""
        constraints = sorted(
            self.objective.constraints, key=lambda x: x != equation(x.first, x.last) or not isinstance(x.first, Name)
        )
        self.add_step(StatementList(tuple(constraints)), reason)

    def state_estimate(self, solution: Chain, reason: str) -> None:
        """Record and box `solution`, which the caller has verified."""
        assert isinstance(solution.first, Name), text(solution)
        self.formulas[solution.first] = solution.last
        self.add_step(solution, reason, boxed=True)

    def remove_boxes(self, names: Collection[Name]) -> None:
        """Unbox the formulas for `names`, which have become intermediate results."""
        self.steps = [
            replace(step, boxed=False) if isinstance(step.statement, Chain) and step.statement.first in names else step
            for step in self.steps
        ]

    def expand_definitions(self, node: Node) -> Node:
        """Return `node` with each defined name and each estimate replaced by its formula in the data."""
        formulas: dict[Name, Node] = {}
        for name, formula in self.formulas.items():
            formulas[name] = formula.substitute_nodes(formulas)
        return expand_defined_means(node.substitute_nodes(formulas), self.objective.formula, formulas)

    def make_algebra(self, formula: Node, given: Iterable[Node] = ()) -> Algebra:
        return Algebra(
            formula,
            self.original.coefficients,
            given=given,
            matrices=[*self.objective.matrices, *self.vectors],
            symmetric=self.symmetric,
            unknowns=[*self.objective.estimates.values(), *self.multipliers],
            **self.original.declarations,
        )

    def add_step(self, statement: Node | str, reason: str = "", boxed: bool = False) -> None:
        """Add a step without verification: a definition, an imposed condition or a verified result."""
        self.steps.append(Step(statement, reason, boxed))

    def add_definitions(self, definitions: dict[Name, Node], reason: str) -> list[Chain]:
        chains = [make_relation(name, ":=", formula) for name, formula in definitions.items()]
        if chains:
            self.formulas.update(definitions)
            self.add_step(StatementList(tuple(chains)), reason)
        return chains

    def verify_statement(self, statement: Node, given: Iterable[Node] = ()) -> None:
        self.make_algebra(statement, given).verify_statement(statement)

    def add_deduction(self, statement: Node, given: Iterable[Node] = (), reason: str = "") -> None:
        self.verify_statement(statement, given)
        self.add_step(statement, reason)

    def add_deductions(self, statements: list[Chain], sources: list[Chain], given: list[Chain], reason: str) -> None:
        """Verify each of `statements` from its item of `sources` and from `given`, and add them as one step."""
        for statement, source in zip(statements, sources, strict=True):
            self.verify_statement(statement, [*given, source])
        self.add_step(StatementList(tuple(statements)), reason)

    def deduce_estimate(self, solution: Chain, given: Iterable[Node], reason: str) -> None:
        """Verify an estimate's formula `solution` from `given`, and box it."""
        self.verify_statement(solution, given)
        if self.steps[-1].statement in (solution, StatementList((solution,))):
            reason = self.steps.pop().reason
        self.state_estimate(solution, reason)

    def add_precondition(self, subject: Node, required_property: RequiredProperty) -> Prose:
        precondition = Precondition(subject, required_property)
        self.preconditions.append(precondition)
        return precondition.sentence

    def add_first_order_condition(self, derivative: Chain, reason: str) -> Chain:
        """Verify `derivative` and set it to zero. Return that condition with the estimates for the unknowns."""
        self.verify_statement(derivative, [self.objective.definition])
        self.add_step(derivative.with_link("=", sympy_to_ast(0)), reason)
        return equation(derivative.last.substitute_nodes(dict(self.objective.estimates)), sympy_to_ast(0))


def omit_repeated_steps(steps: list[Step], using: Iterable[Answer]) -> list[Step]:
    """Return the `steps` that no answer in `using` has, and always the last step."""
    earlier_statements = {step.statement for answer in using for step in answer.steps}
    return [step for step in steps[:-1] if step.statement not in earlier_statements] + steps[-1:]
