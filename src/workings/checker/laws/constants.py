"""Constants that a condition fixes: the c of a density that has to total 1, or the k in P(X > k) = 0.05."""

from contextlib import suppress

import sympy as sp

from workings.algebra.budget import run_with_call_limit
from workings.checker.laws.formulas import Density, Masses, Tabled
from workings.checker.laws.functions import interior
from workings.checker.laws.ledger import Ledger
from workings.checker.laws.valuing import FAILURES, Valuer
from workings.exact import tails
from workings.exact.normal import Phi
from workings.syntax import Chain, Matrix, Name, Transpose

# Longer conditions are kept, and not solved.
MOST_OPERATIONS = 25


def normalized(law: Tabled | Density | Masses, ledger: Ledger) -> sp.Expr | None:
    """The total probability, once a single unknown constant has been chosen to make it 1."""
    try:
        total = sp.cancel(law.total(Valuer(ledger)))
    except FAILURES:
        return None
    solution = _solution([total - 1])
    ledger.solved |= solution
    return sp.S.One if solution else total


def impose(condition: Chain, ledger: Ledger) -> bool:
    """Whether an equation is a condition on letters. It is then kept, and solved if the conditions settle them."""
    valuer = Valuer(ledger)
    valuer.rewritten(condition.first)
    if valuer.gaps or not valuer.letters or any(isinstance(part, Matrix | Transpose) for part in condition.walk_tree()):
        return False
    conditions = [each for each in (*ledger.conditions, condition) if ledger.bears_on(each)]
    with suppress(*FAILURES):
        solution = _solution([_inverted(_difference(each, ledger)) for each in conditions])
        if solution and valuer.space.owners:
            ledger.solved |= solution
            ledger.conditions = [each for each in ledger.conditions if each not in conditions]
            return True
        ledger.roots |= solution
    ledger.conditions.append(condition)
    ledger.tied |= valuer.letters
    return True


def _difference(condition: Chain, ledger: Ledger) -> sp.Expr:
    return interior(Valuer(ledger).value(condition.first)) - Valuer(ledger).value(condition.last)


def _inverted(difference: sp.Expr) -> sp.Expr:
    """Φ(z) = p as z = Φ⁻¹(p), and likewise for t, χ² and F."""
    for part in list(difference.atoms(Phi)):
        if part.args[0].could_extract_minus_sign():
            difference = difference.xreplace({part: 1 - Phi(-part.args[0])})
    functions = [part for part in difference.atoms(Phi, tails.CertifiedDistributionFunction) if part.free_symbols]
    if len(functions) != 1:
        return difference
    (function,), level = functions, sp.Dummy()
    (chance,) = sp.solve(difference.xreplace({function: level}), level)
    below = 1 - chance if getattr(function, "kind", "") == "tail" else chance
    return function.args[0] - tails.compute_quantile(getattr(function, "family", "N"), below, *function.args[1:])


def _solution(equations: list[sp.Expr]) -> dict[Name, sp.Expr]:
    """The only solution of the equations, or else the only positive one. Without such a one it is empty."""
    unknowns = sorted(set().union(*(each.free_symbols for each in equations)), key=str)
    hidden = {
        part: sp.Dummy(real=True)
        for each in equations
        for part in each.atoms(tails.CertifiedDistributionFunction)
        if part.is_number
    }
    shown = {dummy: part for part, dummy in hidden.items()}
    posed = [each.xreplace(hidden) for each in equations]
    is_small = 0 < len(unknowns) <= len(posed) and sum(map(sp.count_ops, posed)) <= MOST_OPERATIONS
    found = run_with_call_limit(lambda: sp.solve(posed, unknowns, dict=True)) if is_small else []
    found = [{unknown: value.xreplace(shown) for unknown, value in each.items()} for each in found]
    real = [
        each for each in found if len(each) == len(unknowns) and all(v.is_number and v.is_real for v in each.values())
    ]
    if len(real) > 1:
        real = [each for each in real if all(value > 0 for value in each.values())]
    return {Name.from_symbol(unknown): value for unknown, value in real[0].items()} if len(real) == 1 else {}
