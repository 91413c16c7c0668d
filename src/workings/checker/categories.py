"""Category errors: statements that are wrong by their very form, whatever the numbers."""

from collections.abc import Collection, Iterator

from workings.algebra.semantics.indices import find_free_subscripts
from workings.algebra.semantics.symbol_table import ERROR_TERMS
from workings.checker.claims import Claim
from workings.checker.finding import Finding
from workings.checker.givens.sorts import is_literal
from workings.notation.text import text
from workings.syntax import (
    Add,
    Apply,
    Brackets,
    Chain,
    Derivative,
    DistributionNode,
    Div,
    Infinity,
    Integral,
    Limit,
    Moment,
    Mul,
    Name,
    Neg,
    Node,
    Number,
    Power,
    Probability,
    Product,
    Sum,
    find_names,
)
lazy from workings.probability.families.registry import FAMILY_CLASSES

_ARITHMETIC = (Name, Number, Add, Neg, Mul, Div, Power, Brackets)


def category_error(claim: Claim, continuous: Collection[Name]) -> Finding | None:
    reason = (
        _unbound_start(claim)
        or _left_after_limit(claim)
        or _point_as_density(claim, continuous)
        or _out_of_range(claim)
    )
    return Finding("wrong", reason) if reason else None


def _unbound_start(claim: Claim) -> str:
    sides = [claim.right] + [claim.left] * (claim.place == 0)
    free = {*find_free_subscripts(claim.head), *(name.letter for each in claim.conditions for name in find_names(each))}
    free |= {name.letter for name in find_names(claim.head)} if not isinstance(claim.head, Sum | Product) else set()
    starts = (start for side in sides for start in _starts(side, frozenset(free if _is_simple(claim.head) else ())))
    return next(
        (f"a sum starts at {start}, an index that nothing binds. It should probably start at 1" for start in starts), ""
    )


def _is_simple(node: Node) -> bool:
    return not any(isinstance(part, Sum | Product) for part in node.walk_tree())


def _starts(node: Node, bound: frozenset[str]) -> Iterator[str]:
    if isinstance(node, Sum | Product):
        if isinstance(node.lower, Name) and node.lower.letter in "ij" and node.lower.letter not in bound:
            yield f"{text(node.index)} = {text(node.lower)}" if node.index else text(node.lower)
        bound |= {node.index.letter} if node.index else {"i", "j"}
    for child in node.iter_children():
        yield from _starts(child, bound)


def _out_of_range(claim: Claim) -> str:
    is_negative = isinstance(claim.right, Neg) and is_literal(claim.right) and claim.right.body != Number(0)
    is_large = isinstance(claim.right, Number) and claim.right.value > 1
    match claim.left, claim.relation:
        case Moment("Var" | "SD"), "=" if is_negative:
            return "a variance or a standard deviation cannot be negative"
        case Probability(), "=" if is_negative or is_large:
            return "a probability lies between 0 and 1"
    return ""


def _left_after_limit(claim: Claim) -> str:
    n = _limit_variable(claim)
    if n is None or n not in _outside_limits(claim.right):
        return ""
    return f"{text(n)} is still there after the limit in {text(n)} is taken, but a limit cannot depend on it"


def _limit_variable(claim: Claim) -> Name | None:
    """The name in which the link takes a limit. One that only rewrites what is under the sign takes none."""
    match claim.left, claim.relation:
        case Limit(_, variable), "=":
            return variable
        case (Apply("plim"), "=") | (_, "→d" | "→p"):
            return next(
                (limit.first for limit in _find_limit_conditions(claim) if isinstance(limit.first, Name)), Name("n")
            )
    return Name("n") if claim.relation == "→" and claim.left != Name("n") and _grows(claim) else None


def _find_limit_conditions(claim: Claim) -> list[Chain]:
    return [item for item in claim.conditions if isinstance(item, Chain) and isinstance(item.last, Infinity)]


def _grows(claim: Claim) -> bool:
    limits = _find_limit_conditions(claim)
    return (
        any(each.first == Name("n") for each in limits)
        or r"\infty" in claim.statement.after + claim.statement.before[-40:]
    )


def _outside_limits(node: Node) -> list[Name]:
    if isinstance(node, Limit) or (isinstance(node, Apply) and node.function == "plim"):
        return []
    return (
        [node]
        if isinstance(node, Name)
        else [name for child in node.iter_children() for name in _outside_limits(child)]
    )


def continuous_after(claim: Claim, continuous: set[Name]) -> set[Name]:
    """The continuous variables, once a given has declared one or made one from another by arithmetic."""
    subject = {Name(name.letter) for name in find_names(claim.left)[:1]}
    if isinstance(claim.right, DistributionNode):
        family_class = FAMILY_CLASSES.get(claim.right.family)
        return continuous | subject if family_class and family_class.continuous else continuous - subject
    is_smooth = all(isinstance(part, _ARITHMETIC) for part in claim.right.walk_tree())
    is_function = isinstance(claim.left, Name) and not continuous.isdisjoint(find_names(claim.right))
    return continuous | subject if is_function and is_smooth else continuous


def _point_as_density(claim: Claim, continuous: Collection[Name]) -> str:
    for side, other in ((claim.left, claim.right), (claim.right, claim.left)):
        match side:
            case Probability(Chain(first, (link,)), ()) if link.relation == "=" and claim.relation == "=":
                names = [name for name in find_names(first) if Name(name.letter) in continuous]
                is_zero = other == Number(0) or any(
                    isinstance(part, Probability | Integral) for part in other.walk_tree()
                )
                has_atom = any(
                    isinstance(part, Apply) and part.function in ("min", "max") for part in first.walk_tree()
                )
                if names and not is_zero and not has_atom:
                    return f"{text(names[0])} is continuous, so {text(side)} is 0: a probability is used as a density"
    return ""


def parameter_in_estimator(claim: Claim, parameters: Collection[Name]) -> Finding | None:
    """An estimator's final formula may hold the data, and not the parameters that are being estimated."""
    head = claim.head.base if isinstance(claim.head, Power) else claim.head
    names = find_names(claim.right)
    if (
        not isinstance(head, Name)
        or head.accent != "hat"
        or head.letter in {*ERROR_TERMS, "y", "Y"}
        or "i" in head.subscripts
    ):
        return None
    of_data = any(isinstance(part, Sum) for part in claim.right.walk_tree()) or any(
        name.accent == "bar" for name in names
    )
    analysed = any(isinstance(part, Moment | Derivative) for part in claim.right.walk_tree()) or any(
        n.letter in ERROR_TERMS for n in names
    )
    unknown = [
        name for name in names if name.letter not in "xyXYeu" and (name in parameters or name == head.with_accent(""))
    ]
    if not unknown or analysed or not of_data:
        return None
    holds = f"the estimator {text(claim.head)} holds the unknown parameter {text(unknown[0])}"
    return Finding("wrong", f"{holds}, but an estimator is a function of the data alone")
