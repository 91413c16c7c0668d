"""What an accepted equation adds to the ledger: a value, a function, a distribution, data or a condition."""

from dataclasses import replace

from workings.checker.finding import Finding
from workings.checker.laws import prose
from workings.checker.laws.forms import (
    INDICES,
    capital,
    equated,
    has_dots,
    is_name,
    is_numeric,
    is_written_matrix,
    key_of,
    listed,
    outcome_of,
    role_of,
    subjects_of,
)
from workings.checker.laws.ledger import Belief, Function, Ledger
from workings.checker.laws.steps import Step
from workings.syntax import (
    Brackets,
    Call,
    Cases,
    Chain,
    Derivative,
    DistributionNode,
    Moment,
    Name,
    Node,
    Number,
    Probability,
    Sum,
    ast_to_sympy,
    find_names,
    find_nodes,
    make_relation,
)

# The letters that stand for a variable's value, and for a constant that makes probabilities total 1.
_VALUES = "xyztkwuvrs"
_CONSTANTS = "cCkKaA"


def note(first: Node, step: Step, verdict: str, slip: int | None, ledger: Ledger) -> None:
    """`first` is the side that the chain began with, and `slip` the line of a wrong step in it."""
    right = step.right
    is_result = is_numeric(right) or is_written_matrix(right)
    is_rounded = is_result and (verdict != "given" or step.relation == "≈")
    if is_rounded and (step.relation == "≈" or _differ(*step.sides)):
        ledger.rounded.update(number for number in find_nodes(Number, right) if number.places)
    if slip or is_rounded:
        ledger.believe(first, Belief(right, slip))
    if slip or verdict == "unchecked" or isinstance(right, DistributionNode):
        return
    if verdict == "given" and first == step.left:
        _define(step, ledger)
    elif is_result or (is_name(first) and (first != step.left or first not in ledger.equal)):
        ledger.remember(first, right, anew=False)
        ledger.assumed += [key_of(first)] * (verdict == "given")
    if verdict == "given" and first != step.left and (right == Number(0) or not is_name(first)):
        _impose(step, ledger)


def _differ(left: Node, right: Node) -> bool:
    return is_numeric(left) and is_numeric(right) and ast_to_sympy(left) != ast_to_sympy(right)


def _define(step: Step, ledger: Ledger) -> None:
    left, right = step.sides
    is_valued = is_name(left) or (isinstance(left, Moment | Probability) and not ledger.bears_on(left))
    if step.relation == "=:" or (isinstance(right, Name) and not is_valued and not ledger.is_defined(right)):
        left, right = right, left
    if data_in(step, ledger) or (listed(right) and prose.note_range(make_relation(left, "=", right), ledger)):
        return
    if parameters_of(left) and (isinstance(left, Call) or not ledger.bears_on(left)):
        _define_function(step, ledger)
    elif is_name(left) or not _impose(step._replace(left=left, right=right), ledger):
        ledger.remember(left, right, anew=True)
        ledger.assumed.append(key_of(left))
        if step.relation != "≈":
            ledger.believed.pop(key_of(left), None)
        if outcome_of(left) and not ledger.bears_on(left):
            from workings.checker.laws.formulas import add_outcome

            add_outcome(left, right, ledger)


def _impose(step: Step, ledger: Ledger) -> bool:
    """Whether the equation is a condition on letters, and not the value of something unknown. It is then imposed."""
    condition = make_relation(step.left, "=", step.right)
    if ledger.bears_on(step.left):
        from workings.checker.laws.constants import impose

        return impose(condition, ledger)
    if any(
        isinstance(part, Moment | Probability | Sum | Call | Derivative) for part in condition.walk_tree()
    ) or is_written_matrix(step.right):
        return False
    ledger.conditions.append(condition)
    return False


def parameters_of(node: Node) -> tuple[Node, ...]:
    """The letters in f(x; θ) or P(X = x), if there are only letters there. SE(b) is a name and has none."""
    if isinstance(node, Call) and isinstance(node.function, Name) and node.function.letter.lower() != "se":
        points = (*node.arguments, *(pair[1] if (pair := equated(each)) else each for each in node.given))
    else:
        points = tuple((outcome_of(node) or {}).values())
    letters = tuple(x for x in points if is_name(x) and not isinstance(x, Call) and not find_names(x)[0].accent)
    return letters if len(letters) == len(points) else ()


def _define_function(step: Step, ledger: Ledger) -> None:
    """f(x) = …, as a function, and as the law of its variable if its letter says that it is one."""
    left, parameters = step.left, parameters_of(step.left)
    name = left.function if isinstance(left, Call) else Name("p", tuple(x.letter for x in outcome_of(left) or ()))
    assert isinstance(name, Name)
    earlier = ledger.functions.get(name)
    before = earlier.pieces if earlier and is_further_piece(step, earlier) else ()
    ledger.functions[name] = Function(parameters, (*before, (step.right, step.conditions)))
    role = role_of(left) if isinstance(left, Call) else "mass"
    is_conditional = isinstance(left, Call) and any(each.letter in "xyXY" for each in find_names(*left.given))
    if role in ("density", "mass", "cdf") and not (is_conditional or find_nodes(Probability, step.right)):
        _declare(name, role, left.arguments if isinstance(left, Call) else parameters, ledger)


def is_further_piece(step: Step, function: Function) -> bool:
    """Whether a formula for one more range follows those for other ranges."""
    ranges = [where for _, where in function.pieces]
    return bool(step.conditions) and all(ranges) and step.conditions not in ranges


def _declare(function: Name, role: str, arguments: tuple[Node, ...], ledger: Ledger) -> None:
    from workings.checker.laws import constants, formulas

    definition = ledger.functions[function]
    is_labelled = bool(subjects_of(function)[0])
    letters = [each for each in arguments if isinstance(each, Name) and (is_labelled or each.letter in _VALUES)]
    names = subjects_of(function)[0] or tuple(capital(Name("x") if x == Name("k") else x) for x in letters)
    if (
        not names
        or letters[: len(names)] != list(definition.parameters[: len(names)])
        or (role == "cdf" and len(names) > 1)
    ):
        return
    if any(ledger.is_random(x) and (x not in ledger.laws or ledger.laws[x].function != function) for x in names):
        return
    conditions = find_nodes(Chain, *(each for body, where in definition.pieces for each in (body, *where)))
    is_counted = role == "mass" or any(map(_lists_values, conditions))
    kind = formulas.Cumulative if role == "cdf" else formulas.Masses if is_counted else formulas.Density
    law = kind(names, function, definition)
    ledger.declare(law, *names)
    has_constant = any(
        x.letter in _CONSTANTS and x not in find_names(*definition.parameters) for x in find_names(*law.parts)
    )
    is_bounded = all(where or isinstance(body, Cases) for body, where in law.pieces(ledger.ranges))
    if role != "cdf" and has_constant and is_bounded:
        constants.normalized(law, ledger)


def _lists_values(condition: Chain) -> bool:
    relation, values = condition.links[0].relation if condition.links else "", condition.last
    return relation == "=" or (relation == "∈" and isinstance(values, Brackets) and values.shape == "{}")


def column_of(name: Name) -> Name:
    """The column that X, X_i or a bold x stands for."""
    return replace(name, bold=False, subscripts=tuple(each for each in name.subscripts if each not in INDICES))


def data_in(step: Step, ledger: Ledger) -> Finding | None:
    """X = (1, 2, 3)."""
    name, cells = step.left, listed(step.right)
    if not (isinstance(name, Name) and cells and all(map(is_numeric, cells)) and step.relation in ("=", ":=")):
        return None
    is_support = not isinstance(step.right, Brackets) and not name.subscripts and (ledger.laws or ledger.functions)
    is_interval = len(cells) == 2 and name.letter not in "xyXY"
    if is_support or is_interval or name.letter in INDICES or name.accent or has_dots(cells) or ledger.is_derived(name):
        return None
    ledger.record(column_of(name), cells)
    ledger.is_grouped |= name.letter in ("f", "n")
    return Finding("given", "it states data")
