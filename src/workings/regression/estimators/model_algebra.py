"""An algebra that assumes every statement of a model, and then the defaults for what they do not specify."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations, product

from workings.algebra.budget import limit_operations
from workings.algebra.normal.atoms import VariableAtom, find_variables
from workings.algebra.normal.forms import ONE, ZERO, Atom, NormalForm
from workings.algebra.normal.rewriting import find_conditioning_variables
from workings.algebra.prover.facts import is_identically_zero
from workings.algebra.prover.index_ranges import IndexSolver, find_free_indices
from workings.algebra.prover.sample_facts import SampleFacts, SampleStructure, Series
from workings.algebra.semantics.samples import get_sample_stem
from workings.algebra.verify import DERIVATION_BUDGET_FACTOR, Algebra
from workings.errors import WorkingsError
from workings.limits import MAX_ALGEBRA_OPERATION_COUNT
from workings.notation.text import text
from workings.regression.estimators.moment_solving import (
    add_moment_rule,
    find_means,
    relates_observations,
    relates_variables,
)
from workings.regression.estimators.premises import ModelMode, Premises
from workings.regression.estimators.sample_sizes import make_size_hints
from workings.regression.estimators.statements import (
    MomentEquation,
    find_index_letters,
    find_lags,
    make_statement_error,
)
from workings.regression.least_squares.arguments import INDEX_LETTERS
from workings.regression.least_squares.scalar_converter import ScalarConverter
from workings.syntax import Chain, EllipsisNode, Moment, Name, Node, equation, find_names, find_nodes, sympy_to_ast


class ModelAlgebra(Algebra):
    """`definitions` name the `formulas`. If `with_model` is false, the model's equations are not substituted."""

    facts: SampleFacts

    def __init__(
        self, premises: Premises, *formulas: Node, definitions: Iterable[Chain] = (), with_model: bool = True
    ) -> None:
        self.premises, definitions = premises, list(definitions)
        defined = [chain.first for chain in definitions]
        names = [name for name in find_names(*premises.nodes, *formulas) if name not in defined]
        names = [name for name in names if name.letter not in INDEX_LETTERS[:2] or premises.roles.is_random(name)]
        equations = [equation(name, formula) for name, formula in premises.equations.items()] if with_model else []
        super().__init__(
            *premises.nodes,
            *formulas,
            *make_size_hints(premises, formulas),
            given=[*premises.constraints, *equations, *definitions],
            random=[name for name in names if premises.roles.is_random(name)],
            fixed=[name for name in names if not premises.roles.is_random(name)],
        )
        # The defaults that are formulas, for the working to state.
        self.default_statements: list[Node] = []
        if with_model:
            with limit_operations(DERIVATION_BUDGET_FACTOR * MAX_ALGEBRA_OPERATION_COUNT):
                self._assume_statements()

    @property
    def structure(self) -> SampleStructure:
        return self.facts.structure

    def get_series(self, name: Name) -> Series:
        return self.structure.get_series(self.translator.make_variable(name))

    def has_observations(self, name: Name) -> bool:
        return self.translator.make_variable(name).name in self.structure.index_positions

    def find_source_variables(self) -> list[Name]:
        """Return one name for each source variable, with an index letter if it has observations."""
        sources = sorted(self.premises.find_sources(), key=lambda name: not _is_generic(name))
        return list({self.get_series(name): name for name in reversed(sources)}.values())[::-1]

    def _assume_equation(self, left: Node, right: Node) -> None:
        """Assume `left` = `right`, as a fact rather than a definition if `left` occurs in the expansion of `right`."""
        if (
            isinstance(left, Name)
            and self.translator.make_variable(left) in self.translator.translate_node(right).nested_atoms
        ):
            self.facts = self.facts.with_equation(self.translator.translate_node(left - right))  # type: ignore[assignment]
        else:
            super()._assume_equation(left, right)

    def _assume_statements(self) -> None:
        self.facts = SampleFacts(self.facts.rules, self.facts.unsolved, structure=self._make_structure())
        equations = sorted(
            map(_convert_to_covariance, self.premises.statements.moment_equations), key=self._rank_equation
        )
        unsolved = [statement for statement in equations if not self._assume_moment(statement)]
        self._apply_defaults()
        unsolved += [statement for statement in self._derive_zero_covariances() if not self._assume_moment(statement)]
        rules = self.structure.covariance_rules
        is_exchangeable = not find_lags(*self.premises.equations.values()) and all(
            len(find_free_indices(rule.first.form * rule.second.form)) == 2 and rule.min_lag == 1 for rule in rules
        )
        self.facts = replace(self.facts, index_solver=IndexSolver(self._find_nonnegative_forms(), is_exchangeable))
        for statement in unsolved:
            if not self.is_provably_equal(statement.left, statement.right):
                raise make_statement_error(
                    statement.source,
                    "It does not follow from the others, and cannot be solved for one moment. State moments of one "
                    "observation, or a covariance such as Cov(Y_1, Y_2), Cov(Y_i, Y_{i+1}) or Cov(Y_i, Y_j).",
                )

    def _make_structure(self) -> SampleStructure:
        positions: dict[Name, int] = {}
        for name in filter(self.premises.roles.is_random, find_names(*self.premises.nodes)):
            variable = self.translator.make_variable(name)
            for position in (index for index, part in enumerate(variable.parts) if find_free_indices(part)):
                if positions.setdefault(variable.name, position) != position:
                    raise WorkingsError(f"The subscripts of {text(name)} are in two orders. Write them in one.")
        conditions = [condition for condition in self.premises.conditions if condition != EllipsisNode()]
        if EllipsisNode() in self.premises.conditions:
            conditions = [get_sample_stem(name) for name in find_names(*conditions)]
        structure = SampleStructure(
            positions, find_conditioning_variables(map(self.translator.translate_node, conditions))
        )
        groups = []
        for statement in self.premises.statements.independences:
            left, right = (
                [self._get_variable(name, positions) for name in side] for side in (statement.left, statement.right)
            )
            series = [frozenset(map(structure.get_series, side)) for side in (left, right)]
            indices = [structure.get_index(variable) for variable in (*left, *right)]
            is_generic = all(index is None or (index.atom and find_free_indices(index)) for index in indices)
            if series[0].isdisjoint(series[1]) and is_generic:
                groups += [(series[0], series[1]), (series[1], series[0])]
            elif not set(left).isdisjoint(right):
                raise make_statement_error(statement.source, "A variable is not independent of itself.")
        return replace(structure, independent_groups=tuple(groups))

    def _get_variable(self, name: Name, positions: dict[Name, int]) -> VariableAtom:
        """Return the variable for `name` in an independence statement, where a plain X denotes each X_i."""
        observed = self.translator.make_variable(name.with_subscripts("i"))
        return observed if not name.subscripts and observed.name in positions else self.translator.make_variable(name)

    def _rank_equation(self, statement: MomentEquation) -> tuple[object, ...]:
        """Return a sort key that puts general statements before the special cases that must agree with them."""
        form = self._translate_formula(statement.left - statement.right)
        means = find_means(form)
        return (
            relates_observations(form, self.structure),
            -max((len(atom.given) for atom in means), default=0),
            -len(find_free_indices(form)),
            statement.min_lag or 1,
            max((len(find_variables(atom.body)) for atom in means), default=0),
            max((atom.body.degree for atom in means), default=0),
        )

    def _translate_formula(self, node: Node) -> NormalForm:
        return self.translator.translate_node(self.symbol_table.resolve_names(node))

    def _assume_moment(self, statement: MomentEquation) -> bool:
        """Add `statement` to the facts and return whether it now holds. Raise WorkingsError on a contradiction."""
        difference = self.compute_normal_form(statement.left - statement.right)
        if is_identically_zero(difference):
            return True
        if not find_means(difference):
            raise make_statement_error(statement.source, self._describe_contradiction(statement))
        facts = self.facts.with_equation(difference) if difference.has_words else None
        facts = facts or add_moment_rule(self.facts, difference, statement.min_lag)
        if isinstance(facts, SampleFacts):
            self.facts = facts
        return facts is not None

    def _describe_contradiction(self, statement: MomentEquation) -> str:
        moment = find_nodes(Moment, statement.left, statement.right)[0]
        known = text(equation(moment, self.expand_formula(moment)))
        names = [name for name in find_names(moment) if self.has_observations(name) and not find_index_letters(name)]
        remedy = r" For moments that differ between observations, write Var(Y_i) = \sigma_i^2." if names else ""
        return f"It contradicts the other assumptions, by which {known}. State each moment once.{remedy}"

    def _apply_defaults(self) -> None:
        structure = self.structure
        bounds = [self._translate_formula(chain.first - chain.last) for chain in self.premises.statements.inequalities]
        stated = [form for rule in self.facts.rules for form in (rule.left, rule.right)]
        stated += [form for form in bounds if find_means(form)]
        rules = structure.covariance_rules
        is_joint = any(relates_variables(form, structure) for form in stated) or any(
            structure.get_series(rule.first) != structure.get_series(rule.second) for rule in rules
        )
        has_open_covariances = any(rule.min_lag > 1 for rule in rules) or any(
            relates_observations(form, structure) for form in bounds
        )
        if self.premises.mode != ModelMode.SAMPLE:
            return
        is_independent = not has_open_covariances and (
            not rules or (self._has_stated_independence() and not any(rule.value for rule in rules))
        )
        sources = self.find_source_variables()
        structure = replace(
            structure,
            isolated=frozenset(() if is_joint else map(self.get_series, sources)),
            has_independent_observations=is_independent,
            has_identical_observations=is_independent and not any(map(self._varies_by_observation, stated)),
            has_zero_default=not has_open_covariances,
        )
        self.facts = replace(self.facts, structure=structure)
        with_moments = find_names(*self.premises.moments)
        numbered = [x for x in sources if x.subscripts and x in with_moments and not self.has_observations(x)]
        for pair in () if is_joint else combinations(numbered, 2):
            covariance = Moment("Cov", pair, self.premises.conditions)
            self.default_statements.append(statement := equation(covariance, sympy_to_ast(0)))
            self._assume_moment(MomentEquation(statement, covariance, sympy_to_ast(0)))

    def _has_stated_independence(self) -> bool:
        """Return whether every variable with observations has a statement such as Y_i ⊥ Y_j."""
        pairs = (
            pair
            for statement in self.premises.statements.independences
            for pair in product(statement.left, statement.right)
        )
        stated = {self.get_series(first) for first, second in pairs if len(find_index_letters(first, second)) == 2}
        return stated >= {self.get_series(x) for x in self.find_source_variables() if self.has_observations(x)}

    def _varies_by_observation(self, form: NormalForm) -> bool:
        """Return whether `form` contains a specific observation, or a fixed value with an index."""
        variables = [variable for variable in find_variables(form) if variable.random]
        indices = {self.structure.get_index(variable) for variable in variables} - {None}
        is_particular = len(indices) > 1 or any(not find_free_indices(index or ZERO) for index in indices)
        return is_particular or any(_has_fixed_index(atom) for atom in form.atoms)

    def _derive_zero_covariances(self) -> list[MomentEquation]:
        """Return the zero covariances between observations that the independence statements imply."""
        return [
            MomentEquation(statement.source, Moment("Cov", pair, self._get_conditions(pair)), sympy_to_ast(0))
            for statement in self.premises.statements.independences
            for pair in product(statement.left, statement.right)
            if all(map(self.has_observations, pair))
        ]

    def _get_conditions(self, names: Iterable[Name]) -> tuple[Node, ...]:
        return self.premises.conditions if all(map(self.premises.is_random, names)) else ()

    def _find_nonnegative_forms(self) -> list[NormalForm]:
        signs = {">": ONE, "≥": ONE, "<": -ONE, "≤": -ONE}
        chains = [chain for chain in self.premises.statements.inequalities if chain.links[0].relation in signs]
        return [self.compute_normal_form(chain.first - chain.last) * signs[chain.links[0].relation] for chain in chains]


def make_shorthand(algebra: Algebra, positive: Iterable[Node] = (), random: Iterable[Name] = ()) -> ScalarConverter:
    """Return a Shorthand in which e and π are symbols, unless they are the constants in `algebra`."""
    is_number = {Name("e"): algebra.symbol_table.has_euler_constant, Name("pi"): algebra.symbol_table.has_pi_constant}
    symbols = [name for name in is_number if name in algebra.symbol_table.names and not is_number[name]]
    return ScalarConverter(positive, symbols, random)


def _is_generic(name: Name) -> bool:
    return bool(find_index_letters(name)) and not find_lags(name)


def _has_fixed_index(atom: Atom) -> bool:
    """Return whether `atom` contains an index other than as the subscript of a random variable."""
    if isinstance(atom, VariableAtom):
        return not atom.random and bool(find_free_indices(atom))
    return any(_has_fixed_index(inner) for part in atom.parts for inner in part.atoms)


def _convert_to_covariance(statement: MomentEquation) -> MomentEquation:
    """Rewrite SD(X) = s as Var(X) = s², and Corr(X, Y) = r as Cov(X, Y) = r SD(X) SD(Y)."""
    for moment, value in ((statement.left, statement.right), (statement.right, statement.left)):
        match moment:
            case Moment("SD"):
                return replace(statement, left=replace(moment, operator="Var"), right=value**2)
            case Moment("Corr", (first, second), given):
                standard_deviations = Moment("SD", (first,), given) * Moment("SD", (second,), given)
                return replace(statement, left=replace(moment, operator="Cov"), right=value * standard_deviations)
    return statement
