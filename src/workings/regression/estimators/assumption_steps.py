"""Generates the first steps of a working: the model's statements, and each default that applies."""

from collections.abc import Iterator
from itertools import combinations, combinations_with_replacement, islice

from workings.algebra.prover.index_ranges import find_free_indices
from workings.algebra.semantics.samples import get_sample_stem
from workings.answer import Prose, Step
from workings.answer.steps import format_list, join_parts
from workings.regression.estimators.model_algebra import ModelAlgebra
from workings.regression.estimators.premises import ModelMode
from workings.regression.estimators.roles import ERROR_LETTERS, NameClass, classify_name
from workings.regression.estimators.statements import find_index_letters, find_lags, rename_index
from workings.syntax import (
    Brackets,
    Moment,
    Name,
    Node,
    QualifiedStatement,
    StatementList,
    equation,
    find_names,
    make_relation,
    sympy_to_ast,
)

# The maximum number of default covariances that are listed. One sentence covers the rest.
MAX_LISTED_COVARIANCE_COUNT = 15


def make_assumption_steps(algebra: ModelAlgebra, *formulas: Node) -> list[Step]:
    """Return the steps that state the assumptions, including the defaults that `formulas` depend on."""
    restatements = algebra.premises.statements.restatements
    statements = [*(restatements.get(node, node) for node in algebra.premises.nodes), *algebra.default_statements]
    sentences: list[Prose] = []
    if algebra.premises.mode == ModelMode.SAMPLE:
        sources = algebra.find_source_variables()
        observed = [name for name in sources if algebra.has_observations(name)]
        statements += [*_make_zero_covariances(algebra, observed), *_make_named_zero_covariances(algebra, formulas)]
        sentences += [*_describe_observations(algebra, observed), *_describe_independence(algebra, sources)]
        sentences += _describe_fixed_names(algebra, formulas)
    if algebra.premises.mode == ModelMode.MATRIX:
        names = find_names(*algebra.premises.equations.values())
        fixed = [name for name in names if name.is_capital and not algebra.premises.roles.is_random(name)]
        sentences += [Prose(t"Treat {format_list(fixed)} as fixed.")] if fixed else []
    return [Step(StatementList(tuple(statements)), "Assume"), *map(Step, sentences)]


def describe_roles(random: list[Name], fixed: list[Name]) -> list[Step]:
    """Return a step that lists `random` and `fixed`, or no step if the spelling of every name implies its role."""
    is_evident = all(name.is_capital or name.letter in ERROR_LETTERS for name in random)
    if is_evident and all(classify_name(name) >= NameClass.LATIN_COEFFICIENT for name in fixed):
        return []
    clauses = [
        Prose(t"{names[0]} is a {noun}" if len(names) == 1 else t"{format_list(names)} are {noun}s")
        for names, noun in ((random, "random variable"), (fixed, "constant"))
        if names
    ]
    return [Step(Prose(t"Here " + join_parts(clauses, ", while ") + t"."))]


def _make_zero_covariances(algebra: ModelAlgebra, observed: list[Name]) -> Iterator[Node]:
    """Yield Cov(Y_i, Y_j) = 0 for observations that are independent but not identically distributed."""
    structure, i, j = algebra.structure, Name("i"), Name("j")
    if structure.has_independent_observations and not structure.has_identical_observations:
        for name in (name for name in observed if not find_lags(name)):
            first = rename_index(name, find_index_letters(name)[0], "i")
            covariance = Moment("Cov", (first, rename_index(first, "i", "j")), algebra.premises.conditions)
            yield QualifiedStatement(equation(covariance, sympy_to_ast(0)), (make_relation(i, "≠", j),))


def _make_named_zero_covariances(algebra: ModelAlgebra, formulas: tuple[Node, ...]) -> Iterator[Node]:
    """Yield the covariances that default to 0 between the dependent observations in `formulas`."""
    names = [name for name in find_names(*formulas) if algebra.has_observations(name) and not find_index_letters(name)]
    observed = list(filter(algebra.has_observations, algebra.find_source_variables()))
    if algebra.structure.covariance_rules and not _covers_all_pairs(algebra, observed):
        covariances = (Moment("Cov", pair, algebra.premises.conditions) for pair in combinations(names, 2))
        unstated = (covariance for covariance in covariances if covariance not in algebra.premises.moments)
        zeros = (
            equation(covariance, sympy_to_ast(0))
            for covariance in unstated
            if not algebra.compute_normal_form(covariance)
        )
        yield from islice(zeros, MAX_LISTED_COVARIANCE_COUNT)


def _describe_observations(algebra: ModelAlgebra, observed: list[Name]) -> Iterator[Prose]:
    premises, structure = algebra.premises, algebra.structure
    if not observed:
        return
    regressors = [name for name in find_names(*premises.stated_conditions) if find_index_letters(name)]
    conditions = StatementList(premises.conditions)
    if not structure.has_independent_observations:
        if regressors:
            yield Prose(t"Assume that these moments are the same given {conditions}.")
        if structure.has_zero_default and not _covers_all_pairs(algebra, observed):
            yield Prose(t"Assume that any other two different observations have covariance 0.")
        return
    is_grouped = bool(regressors) or (len(observed) > 1 and not structure.isolated)
    subject = Prose(t"observations {Brackets((*regressors, *observed))}") if is_grouped else format_list(observed)
    opening = Prose(t"Given {conditions}, assume") if premises.conditions and not regressors else "Assume"
    if structure.has_identical_observations and (regressors or not premises.conditions):
        claim = "a random sample" if is_grouped else "independent and identically distributed"
        yield Prose(t"{opening} that the {subject} are {claim}.")
    elif is_grouped:
        yield Prose(t"{opening} that none of the {subject} depends on the others.")
    else:
        yield Prose(t"{opening} that the {subject} are independent.")
    if regressors:
        yield Prose(t"So their moments are the same given all of {_describe_conditions(algebra)}.")


def _describe_conditions(algebra: ModelAlgebra) -> Prose:
    conditions = algebra.premises.conditions
    if all(isinstance(condition, Name) for condition in conditions):
        return Prose(t"the regressors' observations, written {StatementList(conditions)}")
    return Prose(t"{StatementList(conditions)}")


def _covers_all_pairs(algebra: ModelAlgebra, observed: list[Name]) -> bool:
    structure = algebra.structure
    covered = {
        frozenset(map(structure.get_series, (rule.first, rule.second)))
        for rule in structure.covariance_rules
        if len(find_free_indices(rule.first) | find_free_indices(rule.second)) == 2
    }
    pairs = map(frozenset, combinations_with_replacement(map(algebra.get_series, observed), 2))
    return all(pair in covered or (len(pair) == 2 and pair <= structure.isolated) for pair in pairs)


def _describe_independence(algebra: ModelAlgebra, sources: list[Name]) -> Iterator[Prose]:
    observed = [name for name in sources if algebra.has_observations(name)]
    if not algebra.structure.isolated or not observed:
        return
    conditions = algebra.premises.conditions
    opening = Prose(t"Given {StatementList(conditions)}, assume") if conditions else "Assume"
    if len(observed) > 1:
        yield Prose(t"{opening} that {format_list(observed)} are independent of each other.")
    if shared := [name for name in sources if name not in observed]:
        verb = "is" if len(shared) == 1 else "are"
        yield Prose(t"{opening} that {format_list(shared)} {verb} independent of the {format_list(observed)}.")


def _describe_fixed_names(algebra: ModelAlgebra, formulas: tuple[Node, ...]) -> Iterator[Prose]:
    premises = algebra.premises
    in_model = find_names(*premises.equations.values())
    for names in (in_model, [name for name in find_names(*formulas) if name not in in_model]):
        fixed = [name for name in names if not premises.roles.is_random(name)]
        if indexed := [name for name in fixed if find_index_letters(name)]:
            yield Prose(t"The {format_list(indexed)} are fixed numbers.")
        stems = {get_sample_stem(name) for name in (*in_model, *names) if find_index_letters(name)}
        others = [
            name
            for name in fixed
            if get_sample_stem(name) not in stems and name.letter not in algebra.symbol_table.integer_letters
        ]
        if constants := [name for name in others if classify_name(name) == NameClass.VARIABLE]:
            yield Prose(t"Treat {format_list(constants)} as fixed.")
