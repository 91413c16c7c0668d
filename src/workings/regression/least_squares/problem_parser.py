"""Parsing and validation of the arguments of `minimize`."""

from dataclasses import replace

from workings.algebra.semantics.shapes import is_identity
from workings.errors import LimitError, WorkingsError
from workings.limits import MAX_MINIMIZE_RELATION_COUNT, MAX_MINIMIZE_UNKNOWN_COUNT
from workings.notation.text import text
from workings.regression.least_squares.arguments import (
    INDEX_LETTERS,
    choose_unused_letter,
    find_sums,
    has_any_name,
    is_observed,
    parse_formula,
    rename_index,
    resolve_unknowns,
    unify_sum_indices,
    validate_expansion_degree,
)
from workings.regression.least_squares.objective import QuadraticObjective
from workings.regression.least_squares.relations import parse_relations
from workings.regression.least_squares.shapes import move_scalars_first, size_ones_vectors
from workings.regression.least_squares.sympy_export import get_mean_name
from workings.syntax import (
    Apply,
    Brackets,
    Chain,
    EllipsisNode,
    Moment,
    Name,
    Node,
    Number,
    Power,
    StatementList,
    Sum,
    equation,
    find_names,
    find_nodes,
    get_factors,
    make_sum,
    sympy_to_ast,
)


def parse_problem(objective: object, over: object, assume: object) -> QuadraticObjective:
    name, formula = _split_name(validate_expansion_degree(parse_formula(objective, "The objective", [over, assume])))
    relations = [
        instance
        for relation in parse_relations(assume, [objective, over])
        for instance in _expand_numbered_names(relation, formula)
    ]
    if len(relations) > MAX_MINIMIZE_RELATION_COUNT:
        raise LimitError(f"minimize takes up to {MAX_MINIMIZE_RELATION_COUNT} relations in assume. State fewer.")
    problem = StatementList(
        (formula, *(_match_notation(validate_expansion_degree(relation), formula) for relation in relations))
    )
    keys = resolve_unknowns(over, problem)
    if len(keys) > MAX_MINIMIZE_UNKNOWN_COUNT:
        raise LimitError(
            f"minimize takes up to {MAX_MINIMIZE_UNKNOWN_COUNT} unknowns. For more, write the objective with matrices."
        )
    for unknown in keys.values():
        if any(is_observed(unknown, summation.index) for summation in find_sums(problem)):
            raise WorkingsError(f"The unknown {text(unknown)} has a sum's index. List the unknowns, or use matrices.")
    indices = [summation.index for summation in find_sums(formula) if summation.index]
    for other in indices[1:]:
        statements = (rename_index(statement, other, indices[0]) for statement in problem.items[1:])
        problem = StatementList((unify_sum_indices(problem.items[0], indices[0]), *statements))
    sized_problem, sizes = _name_sample_sizes(_remove_squared_abs(problem))
    formula, *statements_read = sized_problem.iter_children()
    formula = move_scalars_first(formula, keys.values())
    chains = size_ones_vectors(formula, [statement for statement in statements_read if isinstance(statement, Chain)])
    used_names = find_names(sized_problem)
    if not isinstance(name, Name) or name in used_names or name.accent:
        name = Name(choose_unused_letter("SQJ", used_names))
    constraints = tuple(chain for chain in chains if has_any_name(chain, keys.values()))
    result = QuadraticObjective(
        name, formula, keys, (*(x for x in chains if x not in constraints), *sizes), constraints
    )
    if Name("e") in result.unknowns and result.vocabulary.has_euler_constant:
        raise WorkingsError("Here e is Euler's number, so it cannot be an unknown. Use another letter.")
    _validate_constraints(result)
    _validate_relevance(result)
    return result


def _split_name(formula: Node) -> tuple[Node | None, Node]:
    """Split S(b) = formula into S and the formula, and remove a leading min or arg min."""
    name = None
    if isinstance(formula, Chain) and [link.relation for link in formula.links] in (["="], [":="]):
        name, formula = get_factors(formula.first)[0], formula.last
    if isinstance(formula, Apply) and formula.function in ("minimum", "argmin"):
        formula = formula.arguments[0]
    if any(isinstance(node, Chain) for node in formula.walk_tree()):
        raise WorkingsError(
            "The objective must be one formula, without relation signs or cases. State constraints in assume."
        )
    return name, formula


def _expand_numbered_names(relation: Chain, formula: Node) -> list[Node]:
    """Expand Σ wᵢ in `relation` and repeat it for each wᵢ, if `formula` numbers those names from w₁ to wₖ."""
    names = find_names(formula)
    indexed = [name for name in find_names(relation) if not all(map(str.isdigit, name.subscripts))]
    if len({name.subscripts for name in indexed}) != 1 or has_any_name(formula, indexed):
        return [relation]
    index = Name("".join(indexed[0].subscripts))
    labels = {name.subscripts for name in names if replace(name, subscripts=indexed[0].subscripts) in indexed}
    if (
        index.letter not in INDEX_LETTERS
        or not labels
        or labels != {(str(number + 1),) for number in range(len(labels))}
    ):
        return [relation]

    def substitute_index(node: Node, number: int) -> Node:
        numbered: dict[Name, Node] = {name: replace(name, subscripts=(str(number),)) for name in indexed}
        return node.substitute_nodes(numbered | {index: sympy_to_ast(number)})

    numbers = range(1, len(labels) + 1)
    summations = find_sums(relation)
    limits = [sympy_to_ast(len(labels)), *([] if Name("n") in names else [Name("n")])]
    if any(
        summation.lower != sympy_to_ast(1) or summation.upper not in limits or find_sums(summation.body)
        for summation in summations
    ):
        return [relation]
    expanded = relation.substitute_nodes(
        {
            summation: make_sum([substitute_index(summation.body, number) for number in numbers])
            for summation in summations
        }
    )
    return list(dict.fromkeys(substitute_index(expanded, number) for number in numbers))


def _match_notation(relation: Node, formula: Node) -> Node:
    """Return `relation` with the fonts, the index and the sample size that `formula` uses for the same names."""
    names, summations = find_names(formula), find_sums(formula)
    for index in map(Name, INDEX_LETTERS):
        is_foreign = index not in [*names, *(summation.index for summation in summations)]
        if (
            summations
            and summations[0].index
            and is_foreign
            and any(index.letter in x.subscripts for x in find_names(relation))
        ):
            relation = rename_index(relation, index, summations[0].index)
    fonts = {replace(name, bold=not name.bold): name for name in names if name.letter != "1"}
    relation = relation.substitute_nodes({other: name for other, name in fonts.items() if other not in names})
    sizes: dict[Node, Node] = {
        inner_sum: replace(inner_sum, upper=summation.upper)
        for inner_sum in find_sums(relation)
        for summation in summations
        if inner_sum.upper == Name("n")
        and any(is_observed(x, summation.index) and x in summation.walk_tree() for x in find_names(inner_sum.body))
    }
    return relation.substitute_nodes(sizes)


def _validate_constraints(objective: QuadraticObjective) -> None:
    variables = list(filter(objective.is_random, find_names(*find_nodes(Moment, objective.formula))))
    for constraint in objective.constraints:
        outside_moments = constraint.substitute_nodes(dict.fromkeys(find_nodes(Moment, constraint), EllipsisNode()))
        varying = objective.find_observations(constraint) + [
            name for name in variables if name in outside_moments.walk_tree()
        ]
        if varying := [name for name in varying if name not in objective.unknowns]:
            raise WorkingsError(
                f"The constraint {text(constraint)} varies with {text(varying[0])}. A constraint on the unknowns can "
                "hold constants, sums and moments."
            )


def _validate_relevance(objective: QuadraticObjective) -> None:
    """Reject an assumption that no chain of shared names connects to the objective or to a constraint."""
    connected_names = set(find_names(objective.formula, *objective.constraints))
    pending = list(objective.assumptions)
    has_moments = bool(find_nodes(Moment, objective.formula, *objective.constraints))
    while pending:
        connected_names |= {
            get_mean_name(name, summation) for name in connected_names for summation in find_sums(objective.problem)
        }
        linked = [relation for relation in pending if _has_connected_name(relation, connected_names, objective)]
        if moments := [relation for relation in pending if find_nodes(Moment, relation) and not has_moments]:
            raise WorkingsError(
                f"The assumption {text(moments[0])} is about moments, and the objective has none. Remove it, or "
                "state it in a Model."
            )
        if not linked:
            names = ", ".join(map(text, find_names(objective.formula)))
            raise WorkingsError(
                f"The assumption {text(pending[0])} is about nothing in the objective, whose names are {names}. "
                "Correct its names, or remove it."
            )
        connected_names.update(find_names(*linked))
        pending = [relation for relation in pending if relation not in linked]


def _has_connected_name(relation: Chain, connected_names: set[Name], objective: QuadraticObjective) -> bool:
    """Return whether `relation` has a name in `connected_names`, other than the index and limits of its sums."""
    bodies = relation.substitute_nodes({summation: summation.body for summation in find_sums(relation)})
    return any(
        name in connected_names and name not in objective.indices and not is_identity(name)
        for name in find_names(bodies)
    )


def _remove_squared_abs(formula: Node) -> Node:
    """Replace each |r|² by (r)²."""
    squares = (power for power in find_nodes(Power, formula) if power.exponent == sympy_to_ast(2))
    absolute_values = {
        power: power.base for power in squares if isinstance(power.base, Apply) and power.base.function == "abs"
    }
    return formula.substitute_nodes({power: Brackets(base.arguments) ** 2 for power, base in absolute_values.items()})


def _name_sample_sizes(formula: Node) -> tuple[Node, tuple[Chain, ...]]:
    """Return `formula` with a letter for each numeric sample size, and the equations that define those letters."""
    sizes: dict[Node, Name] = {}
    for summation in find_sums(formula):
        if summation.lower != sympy_to_ast(1):
            raise WorkingsError(f"The sum {text(summation)} must start at 1. Number the observations from there.")
        if any(
            is_observed(name, summation.index)
            for inner_sum in find_sums(summation.body)
            if inner_sum.index != summation.index
            for name in find_names(inner_sum)
        ):
            raise WorkingsError("minimize takes one index for each observation. Write the double sum as a single one.")
        if isinstance(summation.upper, Number) and summation.upper not in sizes:
            sizes[summation.upper] = Name(choose_unused_letter("nmN", [*find_names(formula), *sizes.values()]))

    def name_sizes(node: Node) -> Node:
        node = node.map_children(name_sizes)
        return replace(node, upper=sizes[node.upper]) if isinstance(node, Sum) and node.upper in sizes else node

    return name_sizes(formula), tuple(equation(name, size) for size, name in sizes.items())
