"""Rounded numbers that the algebra does not see: a score in an event, or an estimate in a definition."""

from contextlib import suppress

import sympy as sp

from workings.checker.laws.forms import is_arithmetic, is_name, is_numeric
from workings.checker.laws.ledger import Ledger
from workings.checker.laws.steps import FAILURES, Step
from workings.checker.laws.valuing import Reading, Valuer
from workings.exact.balls import compute_sign
from workings.syntax import Node, Number, Probability, find_nodes

MOST_ROUNDED = 8


def is_within_rounding(step: Step, ledger: Ledger, reading: Reading) -> bool:
    """Whether the sides are no further apart than those numbers allow. They are then known to be rounded."""
    decimals = [each for pair in (step.sides, step.sides[::-1]) for each in _hidden(*pair, ledger, reading)]
    shown = [number for number in find_nodes(Number, step.right) if number.places and is_numeric(step.right)][:1]
    if not 0 < len(decimals) <= MOST_ROUNDED or step.relation not in ("=", "≈"):
        return False

    def gap(shifted: dict[Number, sp.Expr]) -> sp.Expr:
        valuer = Valuer(ledger, reading)
        valuer.shifted = shifted
        with valuer.binding({name: valuer.value(value) for name, value in step.letters}, step.row):
            return valuer.value(step.left) - valuer.value(step.right)

    with suppress(*FAILURES):
        middle, slack = gap({}), sp.S.Zero
        for number in dict.fromkeys(decimals + shown):
            half = sp.Rational(1, 2 * 10 ** (number.places or 0))
            changes = [gap({number: number.value + side * half}) - middle for side in (-1, 1)]
            slack += max((compute_sign(change) * change for change in changes), key=lambda size: size.evalf())
        if compute_sign(slack - compute_sign(middle) * middle) > 0:
            ledger.rounded.update(decimals)
            return True
    return False


def _hidden(side: Node, other: Node, ledger: Ledger, reading: Reading) -> list[Number]:
    """A score of two places or more may be rounded, unless its own probability is what the step gives."""
    beliefs = {key: belief.value for key, belief in ledger.believed.items() if reading.believed and is_name(key)}
    events = find_nodes(Probability, side)
    operands = [part.substitute_nodes(beliefs) for part in side.walk_tree() if not is_arithmetic(part)]
    seen = set(find_nodes(Number, side)) - set(find_nodes(Number, *events))
    scores = [] if is_numeric(other) else find_nodes(Number, *filter(ledger.is_score, events))
    numbers = find_nodes(Number, *(part for operand in operands for part in ledger.unfolded(operand)))
    return [x for x in numbers if x not in seen and (x in ledger.rounded or (x in scores and (x.places or 0) > 1))]
