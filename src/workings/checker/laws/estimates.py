"""Statistics that the text gives a value without a formula: S_xy, r, an entry of β̂, or a fitted line."""

from dataclasses import replace

from workings.checker.finding import Finding
from workings.checker.laws import matrices
from workings.checker.laws.deciding import Decider
from workings.checker.laws.forms import SIZE, is_fitted, is_numeric
from workings.checker.laws.ledger import Ledger
from workings.checker.laws.steps import Step, weakest
from workings.notation.text import text
from workings.syntax import Apply, Name, Neg, Node, Number, Power, Sum, get_factors, get_terms, make_product

_HAT = {letter: Name(letter, accent="hat") for letter in ("beta", "theta", "alpha", "a", "b")}
_COEFFICIENTS = (_HAT["beta"], _HAT["theta"], _HAT["b"], Name("b"))


def judged(step: Step, decider: Decider) -> Finding | None:
    left, ledger = step.left, decider.ledger
    if is_fitted(left) and not is_numeric(step.right):
        return _of_fitted_line(step, decider)
    if not is_numeric(step.right) or step.relation == ":=":
        return None
    entries = _entries(left, ledger)
    findings = [decider.decide(step._replace(left=each)).finding for each in entries or _usual_formulas(left, ledger)]
    if held := next((finding for finding in findings if finding.holds or finding.verdict == "carried"), None):
        return held
    if findings and not entries:
        return Finding("wrong", f"no usual formula for {text(left)} gives that: {findings[0].reason}")
    return next(iter(findings), None)


def _entries(name: Node, ledger: Ledger) -> list[Node]:
    """What β̂_1 may be: the entries of β̂ are numbered from 0 in some books and from 1 in others."""
    if not (isinstance(name, Name) and "".join(name.subscripts).isdigit()):
        return []
    place = int("".join(name.subscripts))
    return matrices.vector(replace(name, subscripts=()), ledger)[max(place - 1, 0) : place + 1][::-1]


def _usual_formulas(name: Node, ledger: Ledger) -> list[Node]:
    """The formulas that books give this name, for data on x and y."""
    columns = {column.letter.lower(): column for column in ledger.columns if not column.accent}
    letter = name.base if isinstance(name, Power) and name.exponent == Number(2) else name
    if not isinstance(letter, Name) or not ledger.size:
        return []
    label = "".join(letter.subscripts).lower()

    def product(pair: str, centred: bool = True) -> Node:
        terms = [columns[each].with_subscripts("i") for each in pair]
        return Sum(make_product([x - replace(x, subscripts=(), accent="bar") if centred else x for x in terms]))

    if letter.letter in ("S", "s", "SS") and len(label) in (1, 2) and set(label) <= set(columns):
        total = product(label * (3 - len(label)))
        formulas = [total / (SIZE - 1), total / SIZE, total, product(label * (3 - len(label)), centred=False)]
        return formulas + [Apply("sqrt", (each,)) for each in formulas[:2] if letter is name and len(label) == 1]
    if set(columns) != {"x", "y"} or letter is not name:
        return []
    slope, x_bar, y_bar = (
        product("xy") / product("xx"),
        columns["x"].with_accent("bar"),
        columns["y"].with_accent("bar"),
    )
    if replace(letter, subscripts=()) in _COEFFICIENTS and label in ("0", "1"):
        intercept = y_bar - slope * x_bar
        return [intercept] if label == "0" else [slope, intercept, product("xy", False) / product("xx", False)]
    return [product("xy") / Apply("sqrt", (product("xx") * product("yy"),))] if letter == Name("r") else []


def _of_fitted_line(step: Step, decider: Decider) -> Finding | None:
    """Ŷ = 50.5 + 1.4X, against the estimates that were found before."""
    terms = sorted(get_terms(step.right), key=lambda term: not is_numeric(term))
    coefficients = list(map(_coefficient, terms))
    estimates = _estimates(decider.ledger)
    if (
        len(estimates) != len(terms)
        or any(name in step.right.walk_tree() for name in estimates)
        or None in coefficients
    ):
        return None
    steps = [Step(estimate, step.relation, shown) for estimate, shown in zip(estimates, coefficients, strict=True)]  # type: ignore[arg-type]
    outcomes = list(map(decider.decide, steps))
    if any(valuer.letters or valuer.gaps for _, valuer in outcomes):
        return None
    finding = weakest([each.finding for each in outcomes])
    return finding._replace(reason="its coefficients are the estimates") if finding.holds else finding


def _coefficient(term: Node) -> Node | None:
    if isinstance(term, Neg):
        return Neg(found) if (found := _coefficient(term.body)) else None
    numbers = [factor for factor in get_factors(term) if is_numeric(factor)]
    return make_product(numbers) if numbers or isinstance(term, Name) else None


def _estimates(ledger: Ledger) -> list[Node]:
    known = {*ledger.equal, *ledger.believed}
    for name in _COEFFICIENTS:
        numbered = [name.with_subscripts(place) for place in range(10) if name.with_subscripts(place) in known]
        if found := matrices.vector(name, ledger) or numbered:
            return list(found)
    pairs = ([_HAT["alpha"], _HAT["beta"]], [_HAT["a"], _HAT["b"]], [_HAT["beta"]])
    return next((list(names) for names in pairs if known.issuperset(names)), [])
