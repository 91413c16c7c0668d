"""Analyzes a model's statements: which names are random, their definitions, and the conditioning variables."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from enum import Enum, auto

from workings.algebra.semantics.samples import get_sample_stem
from workings.errors import WorkingsError
from workings.notation.text import text
from workings.regression.estimators.distributions import DistributedVariable, resolve_distributions
from workings.regression.estimators.equations import is_same_variable, orient_equation, sort_definitions
from workings.regression.estimators.roles import (
    ERROR_LETTERS,
    NameClass,
    NameRoles,
    classify_name,
    find_outer_names,
    find_plain_terms,
    find_unsigned_terms,
    make_role_error,
)
from workings.regression.estimators.statements import (
    classify_statements,
    find_index_letters,
    find_lags,
    make_statement_error,
)
from workings.syntax import (
    Chain,
    EllipsisNode,
    Moment,
    Mul,
    Name,
    Node,
    Number,
    Power,
    equation,
    find_names,
    find_nodes,
    sympy_to_ast,
)


class ModelMode(Enum):
    """The type of query, which determines the defaults."""

    # An estimator of scalars. Regressors with an index are fixed, and observations are independent.
    SAMPLE = auto()
    # An estimator in matrices. Only names with a stated moment are random.
    MATRIX = auto()
    # A population slope. Every regressor is random, and nothing is independent by default.
    POPULATION = auto()
    # A rule for a moment. Nothing is independent by default.
    RULE = auto()


class Premises:
    """`declared` are the keyword variables of a `Model`. `arguments` are further expressions that must be random."""

    def __init__(
        self,
        stated: Sequence[Node],
        mode: ModelMode,
        declared: Sequence[DistributedVariable] = (),
        arguments: Sequence[Node] = (),
        has_higher_moments: bool = False,
    ) -> None:
        self.mode = mode
        self.distributed = [*resolve_distributions(classify_statements(tuple(stated)).distributions), *declared]
        nodes = [*stated, *(chain for variable in self.distributed for chain in variable.derive_mean_and_variance())]
        if has_higher_moments or mode in (ModelMode.POPULATION, ModelMode.RULE) or find_higher_powers(*stated):
            nodes += [chain for variable in self.distributed for chain in variable.derive_higher_moments()]
        self._observed = {
            get_sample_stem(name): name
            for name in find_outer_names(*_find_arguments(nodes))
            if len(name.subscripts) == 1 and find_index_letters(name) and not find_lags(name)
        }
        self.nodes = tuple(dict.fromkeys(map(self._index_moments, nodes)))
        self.statements = classify_statements(self.nodes)
        self.moments = find_nodes(Moment, *(side for chain in self._get_relations() for side in chain))
        self.stated_conditions = max((moment.given for moment in self.moments), key=_count_stems, default=())
        has_counters = mode != ModelMode.POPULATION or bool(find_index_letters(*self.nodes))
        self.roles = NameRoles() if has_counters else NameRoles(counters=frozenset())
        self._declare_roles(arguments)
        equations = [orient_equation(chain, self.roles) for chain in self.statements.equations]
        self._infer_roles(equations)
        self.equations = sort_definitions([chain for chain in equations if self.roles.is_random(chain)])
        self.constraints = [chain for chain in equations if not self.roles.is_random(chain)]
        self.stated_conditions = self.stated_conditions or self._find_independent_regressors()
        self.condition_stems = {get_sample_stem(name) for name in find_names(*self.stated_conditions)}
        self.conditions = _expand_conditions(self.stated_conditions)
        self._varying_stems = self.roles.random - self.condition_stems - set(map(get_sample_stem, self.equations))
        self._varying_stems |= {get_sample_stem(name) for name in self.find_sources()}
        for name, formula in self.equations.items():
            self._varying_stems |= {get_sample_stem(name)} if self.is_random(formula) else set()
        self._validate_statements()

    def is_random(self, node: Node) -> bool:
        """Return whether `node` is random, given the conditioning variables."""
        return any(get_sample_stem(name) in self._varying_stems for name in find_names(node))

    def index_names(self, node: Node) -> Node:
        """Return `node` with Y_i in place of each plain Y for which the model states moments of Y_i."""
        plain = [name for name in find_outer_names(node) if name in self._observed]
        for name in plain:
            if any(other != name and get_sample_stem(other) == name for other in find_outer_names(node)):
                raise WorkingsError(f"{text(node)} has {text(name)} with and without an index. Rename one of them.")
        return node.substitute_nodes({name: self._observed[name] for name in plain})

    def find_sources(self) -> list[Name]:
        """Return the random names that no equation defines and that are not conditioning variables."""
        stems = self.roles.random - self.condition_stems
        names = [name for name in find_names(*self.nodes) if get_sample_stem(name) in stems and name.accent != "bar"]
        return [name for name in names if not any(is_same_variable(built, name) for built in self.equations)]

    def _get_relations(self) -> list[tuple[Node, ...]]:
        equations = [(statement.left, statement.right) for statement in self.statements.moment_equations]
        return [*equations, *(chain.sides for chain in self.statements.inequalities)]

    def _index_moments(self, node: Node) -> Node:
        if isinstance(node, Moment):
            return replace(node, arguments=tuple(map(self.index_names, node.arguments)))
        return node.map_children(self._index_moments)

    def _declare_roles(self, arguments: Sequence[Node]) -> None:
        """Declare the roles that the moments, the distributions and the independence statements imply."""
        roles, zero = self.roles, sympy_to_ast(0)
        degenerate = {
            statement.left
            for statement in self.statements.moment_equations
            if isinstance(statement.left, Moment) and statement.left.operator == "Var" and statement.right == zero
        }
        stated_arguments = _find_arguments(moment for moment in self.moments if moment not in degenerate)
        roles.declare_sole_names(stated_arguments)
        if self.mode != ModelMode.RULE:
            roles.declare_sole_names(arguments)
        roles.declare_random(find_names(*(condition for moment in self.moments for condition in moment.given)))
        roles.declare_random(
            name for statement in self.statements.independences for name in (*statement.left, *statement.right)
        )
        values = [side for statement in self.statements.moment_equations for side in (statement.left, statement.right)]
        constants: list[Node] = [*find_outer_names(*values), *_find_arguments(degenerate)]
        constants += [chain.first for chain in self.statements.equations if _defines_constant(chain)]
        roles.constant = {name for name in constants if isinstance(name, Name) and not roles.is_random(name)}
        for argument in _find_arguments(self.moments):
            observed = (name for name in find_outer_names(argument) if find_index_letters(name))
            roles.declare_random(name for name in observed if classify_name(name) != NameClass.GREEK_COEFFICIENT)
            if self.mode != ModelMode.MATRIX or not roles.is_random(argument):
                roles.infer_from_expression(argument)
        if self.mode == ModelMode.RULE:
            roles.infer_from_question(arguments)

    def _infer_roles(self, equations: list[Chain]) -> None:
        """Infer the random names of each of `equations`, repeating until a fixed point is reached."""
        roles, random_count = self.roles, -1
        while random_count < len(roles.random):
            random_count = len(roles.random)
            for chain in equations:
                roles.declare_random(name for name in find_plain_terms(chain.last) if name.letter in ERROR_LETTERS)
                if roles.is_random(chain) and self._describes_population(chain):
                    roles.declare_random(_find_regressors(chain.last) if self.mode == ModelMode.POPULATION else ())
                    roles.infer_from_expression(chain.last)
                if roles.is_random(chain.last) and isinstance(chain.first, Name):
                    roles.random.add(get_sample_stem(chain.first))

    def _describes_population(self, chain: Chain) -> bool:
        if self.mode == ModelMode.SAMPLE:
            return not find_index_letters(chain) and all(name.accent != "bar" for name in find_names(chain))
        return self.mode != ModelMode.MATRIX

    def _find_independent_regressors(self) -> tuple[Node, ...]:
        """Return X for each statement X ⊥ u without a stated moment of X. Moments are then conditional on X."""
        with_moments = {get_sample_stem(name) for name in find_names(*self.moments)}
        groups = (group for statement in self.statements.independences for group in (statement.left, statement.right))
        regressors = [
            name
            for group in groups
            if all(get_sample_stem(name) not in with_moments and name.letter not in ERROR_LETTERS for name in group)
            for name in group
        ]
        return tuple(dict.fromkeys(regressors)) if self.mode in (ModelMode.SAMPLE, ModelMode.MATRIX) else ()

    def _validate_statements(self) -> None:
        for name in find_names(*self.nodes):
            if self.roles.is_random(name) and len(find_index_letters(name)) > 1:
                raise WorkingsError(f"{text(name)} has two indices. A random variable can have one, as Y_i has.")
        observed = list(filter(find_index_letters, find_names(*self.nodes)))
        for name, formula in self.equations.items():
            if not self.roles.is_random(formula):
                raise make_role_error(f"{text(name)} is random, but nothing in {text(formula)} is.", Name("u"))
            if not find_index_letters(name) and any(is_same_variable(name, other) for other in observed):
                cause = "An equation cannot single out one observation. State a covariance such as Cov(Y_1, Y_2)."
                raise make_statement_error(equation(name, formula), cause)
            if self.mode == ModelMode.POPULATION:
                self._validate_intercept(formula)
        for chain in self.constraints:
            if find_lags(chain):
                raise make_statement_error(chain, "Give each fixed value by a formula in its index, as in X_i = i.")
        for chain in self.statements.inequalities:
            if any(map(self.is_random, find_outer_names(chain))):
                raise make_statement_error(chain, "State a bound on a parameter or on a moment, such as E(X) > 0.")
        for statement in self.statements.independences:
            if any(
                get_sample_stem(name) in map(get_sample_stem, self.equations)
                for name in (*statement.left, *statement.right)
            ):
                raise make_statement_error(statement.source, "State independence for the errors and the regressors.")
        for moment in self.moments:
            self._validate_conditions(moment)

    def _validate_intercept(self, formula: Node) -> None:
        """Raise if `formula` has a second term without a random name, which could be an omitted variable."""
        terms = [term for term in find_unsigned_terms(formula) if not self.roles.is_random(term)]
        undeclared: list[Name] = []
        intercept_count = int(any(not find_names(term) for term in terms))
        for term in terms:
            names = find_outer_names(term)
            if not self.roles.constant.isdisjoint(names):
                continue
            if not isinstance(term, Name):
                names = [name for name in names if classify_name(name) != NameClass.GREEK_COEFFICIENT]
            intercept_count += bool(names)
            undeclared += names
        if undeclared and intercept_count > 1:
            name = min(reversed(undeclared), key=classify_name)
            raise make_role_error(f"It is unclear whether {text(name)} in {text(formula)} is random.", name)

    def _validate_conditions(self, moment: Moment) -> None:
        """Validate the conditions of `moment`. A condition on X_i fixes every name with the letter X."""
        for condition in (name for name in find_names(*moment.given) if find_index_letters(name)):
            labels = {
                _get_labels(name)
                for name in find_names(*moment.given)
                if get_sample_stem(name) == get_sample_stem(condition)
            }
            for name in find_names(*self.nodes):
                is_other = get_sample_stem(name) == get_sample_stem(condition) and len(name.subscripts) > 1
                if is_other and _get_labels(name) not in labels:
                    raise make_statement_error(moment, f"Condition on {text(name)} as well.")
            if get_sample_stem(condition) in map(get_sample_stem, find_names(*moment.arguments)) and not any(
                map(self.is_random, moment.arguments)
            ):
                raise make_statement_error(moment, "A variable cannot be conditioned on its own observations.")


def find_higher_powers(*nodes: Node) -> list[Power]:
    """Return the powers with an exponent above 2 inside the moments in `nodes`."""
    powers = find_nodes(Power, *_find_arguments(nodes))
    return [power for power in powers if isinstance(power.exponent, Number) and power.exponent.value > 2]


def _find_arguments(nodes: Iterable[Node]) -> list[Node]:
    return [argument for moment in find_nodes(Moment, *nodes) for argument in moment.arguments]


def _find_regressors(formula: Node) -> list[Name]:
    """Return the further random names of a population equation: indexed names, and Latin letters times a number."""
    products = [term for term in find_unsigned_terms(formula) if isinstance(term, Mul) and len(find_names(term)) == 1]
    scaled = [name for name in find_outer_names(*products) if classify_name(name) != NameClass.GREEK_COEFFICIENT]
    return scaled + [name for name in find_outer_names(formula) if {"i", "t"} & set(name.subscripts)]


def _defines_constant(chain: Chain) -> bool:
    """Return whether `chain` defines a constant, as B = 2 and w = 1 - p do."""
    classes = [classify_name(name) for name in find_names(chain.last)]
    is_variable = isinstance(chain.first, Name) and classify_name(chain.first) == NameClass.VARIABLE
    return not classes or (not is_variable and min(classes) >= NameClass.LATIN_COEFFICIENT)


def _count_stems(conditions: tuple[Node, ...]) -> int:
    names = find_names(*conditions)
    return (
        len(set(map(get_sample_stem, names)))
        if EllipsisNode() in conditions or find_index_letters(*names)
        else len(names)
    )


def _get_labels(name: Name) -> tuple[str, ...]:
    return tuple(subscript for subscript in name.subscripts if not find_index_letters(Name("", (subscript,))))


def _expand_conditions(conditions: tuple[Node, ...]) -> tuple[Node, ...]:
    """Expand `conditions` to all observations: X_i to X_1, ..., X_n, or X_i and Z_i to X and Z."""
    if not find_index_letters(*conditions):
        return conditions
    names = find_names(*conditions)
    stems = tuple(dict.fromkeys(get_sample_stem(name) if find_index_letters(name) else name for name in names))
    if len(stems) == 1 and all(name.subscripts in (("i",), ("j",)) for name in names):
        return stems[0].with_subscripts(1), EllipsisNode(), stems[0].with_subscripts("n")
    return stems
