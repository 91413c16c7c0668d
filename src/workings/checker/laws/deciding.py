"""The verdict on a step: each usual way to read it is tried before it is called wrong."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from workings.checker.finding import Finding
from workings.checker.laws import approximating, data, matrices
from workings.checker.laws.families import Named
from workings.checker.laws.forms import is_capital, is_numeric, outcome_of, role_of
from workings.checker.laws.ledger import Ledger
from workings.checker.laws.prose import ROUGH
from workings.checker.laws.settling import Outcome, settled
from workings.checker.laws.steps import Compare, Step, believed, weakest
from workings.checker.laws.tolerance import is_within_rounding
from workings.checker.laws.valuing import FAILURES, Reading, Valuer
from workings.exact.normal import Phi
from workings.exact.tails import NormalQuantile
from workings.syntax import (
    Call,
    Derivative,
    Name,
    Prime,
    Probability,
    Quantile,
    RoundedNumber,
    find_names,
    find_nodes,
)

_EXACT = Reading()


class Decider:
    def __init__(self, ledger: Ledger, compare: Compare) -> None:
        self.ledger, self.compare = ledger, compare
        # The steps that have held for laws with several conventions, each with the convention groups of those laws.
        self.precedents: list[tuple[Step, set[str]]] = []

    def decide(self, step: Step) -> Outcome:
        """A step about matrices is one for each entry, and a step about x_i is one for each row."""
        if matrices.stand_in(step, self.ledger):
            return self._of_matrices(step)
        rows = (
            None if step.row else next(filter(None, (data.free_rows(side, self.ledger) for side in step.sides)), None)
        )
        return self._of_all([step._replace(row=row) for row in range(1, rows + 1)] if rows else [step])

    def _of_matrices(self, step: Step) -> Outcome:
        try:
            outcome = self._of_all(matrices.entries(step, self.ledger))
        except matrices.Misfit as misfit:
            return Outcome(Finding("wrong", str(misfit)), Valuer(self.ledger))
        if outcome.finding.verdict == "wrong":
            slips: set[int] = set()
            with suppress(*FAILURES):
                if self._of_all(matrices.entries(step, self.ledger, slips)).finding.holds:
                    return outcome._replace(finding=believed(slips))
        return outcome

    def _of_all(self, steps: list[Step]) -> Outcome:
        outcomes = []
        for step in steps:
            outcomes.append(self._decided(step))
            if outcomes[-1].finding.verdict == "wrong":
                break
        finding = weakest([outcome.finding for outcome in outcomes])
        return next(outcome for outcome in outcomes if outcome.finding is finding)

    def under(self, step: Step, reading: Reading = _EXACT) -> Outcome:
        return settled(step, self.ledger, self.compare, reading)

    def _decided(self, step: Step) -> Outcome:
        first = self.under(step)
        if first.finding.holds:
            self._add_precedent(step, first.valuer.conventions)
            return first
        return first._replace(finding=next(self._excuses(step, first), first.finding))

    def _add_precedent(self, step: Step, laws: set[Named]) -> None:
        if laws:
            self.precedents.append((step, {law.convention_group for law in laws}))

    def _holds(self, step: Step, reading: Reading) -> bool:
        return self.under(step, reading).finding.holds

    def _excuses(self, step: Step, first: Outcome) -> Iterator[Finding]:
        """What the step comes to under each other reading that it holds in."""
        ledger, valuer = self.ledger, first.valuer
        if "undeclared" in valuer.remarks:
            return
        for reading, reason in _plain_readings(step, valuer):
            if self._holds(step, reading):
                yield Finding("proved", reason)
        if is_within_rounding(step, ledger, _EXACT):
            yield believed(set())
        yield from self._as_approximation(step, valuer)
        yield from self._by_other_convention(step, valuer)
        for tabled in (False, True)[: 1 + _has_phi(valuer)] if ledger.believed or ledger.slipped_laws else ():
            finding, believer = self.under(step, reading := Reading(believed=True, tabled=tabled))
            if finding.holds or is_within_rounding(step, ledger, reading):
                yield believed(believer.slips)
        # Independent variables are a counterexample, unless something was said of how they vary together.
        is_free = all(sum(map(is_capital, find_names(key))) < 2 for key in ledger.assumed)
        if "dependence" in valuer.remarks and first.finding.verdict == "unchecked" and is_free:
            finding = self.under(step, Reading(independent=True)).finding
            yield from [finding] * (finding.verdict == "wrong")

    def _as_approximation(self, step: Step, valuer: Valuer) -> Iterator[Finding]:
        is_announced = self.ledger.approximated or bool(self.ledger.words & ROUGH)
        is_worked = not is_numeric(step.right) or (step.relation == "≈" and valuer.gaps)
        if not (valuer.space.owners and find_nodes(Probability, *step.sides) and (is_announced or is_worked)):
            return
        for kind, name in (
            approximating.KINDS.items() if step.relation == "≈" or is_announced or _has_phi(valuer) else ()
        ):
            reading = Reading(approximation=kind)
            readings = (reading, reading._replace(tabled=True))
            if any(self._holds(step, each) for each in readings) or is_within_rounding(step, self.ledger, reading):
                if step.relation == "≈" or is_announced:
                    yield Finding("proved", f"it is {name}")
                yield Finding("unchecked", f"it is {name}, but is not written as an approximation")

    def _by_other_convention(self, step: Step, valuer: Valuer) -> Iterator[Finding]:
        of_data = any(getattr(law, "is_data", False) for _, law, _ in valuer.space.owners.values())
        laws = valuer.conventions
        if not laws:
            if of_data and self._holds(step, Reading(unusual=True)):
                yield Finding("proved", "it holds for the data, with n − 1 as the divisor")
            return
        has_many_conventions = any(law.has_many_conventions for law in laws)
        is_refuted = True
        for reading in _list_convention_readings(laws):
            finding = self.under(step, reading).finding
            if not finding.holds:
                if has_many_conventions and is_refuted:
                    is_refuted = finding.verdict == "wrong" and not is_within_rounding(step, self.ledger, reading)
            elif self._fits_precedents(reading):
                yield self._accept_convention(step, laws, reading)
        if not is_refuted and self.under(step).finding.verdict == "wrong":
            yield Finding("unchecked", "it depends on the order of the parameters, which the text does not state")

    def _fits_precedents(self, reading: Reading) -> bool:
        """Return whether `reading` satisfies each earlier step that depends on its convention groups and no other."""
        return all(
            self._holds(earlier, reading)
            for earlier, groups in self.precedents
            if groups <= set(reading.parameterizations)
        )

    def _accept_convention(self, step: Step, laws: set[Named], reading: Reading) -> Finding:
        """Return the finding for a `step` that holds under `reading`, and hold later steps to that convention."""
        indices = {law: index for law in laws if (index := law.select_parameterization(reading))}
        convention = " and ".join(sorted({law.describe_parameterization(index) for law, index in indices.items()}))
        if not (_states_law(step) or all(law.is_either_way for law in indices)):
            return Finding("unchecked", f"it holds only if {convention}, which the text does not say")
        for law, index in indices.items():
            if law.has_many_conventions:
                # Several conventions may satisfy this step, so it constrains the later ones without selecting one.
                self._add_precedent(step, laws)
            else:
                law.selected_index = index
        return Finding("proved", f"it holds if {convention}, as in many books")


def _list_convention_readings(laws: set[Named]) -> list[Reading]:
    """Return one reading for each combination of the parameterizations of `laws`, except the usual one."""
    counts = dict(sorted((law.convention_group, len(law.parameterizations)) for law in laws))
    return [
        Reading(unusual=True, parameterizations=frozendict(zip(counts, indices, strict=True)))
        for indices in product(*map(range, counts.values()))
        if any(indices)
    ]


def _plain_readings(step: Step, valuer: Valuer) -> Iterator[tuple[Reading, str]]:
    """The readings that the text itself allows, each with its reason."""
    ledger = valuer.ledger
    if Name("H", ("0",)) in ledger.hypotheses:
        yield Reading(null=True), "it holds under H₀"
    is_identity = any(isinstance(part, Derivative | Prime) for side in step.sides for part in side.walk_tree())
    if valuer.letters & set(ledger.roots) and not is_identity:
        yield Reading(optimal=True), "it follows from the first-order conditions on the data"
    is_defined_by_quantile = any(isinstance(part, Quantile) for side in step.sides for part in ledger.unfolded(side))
    if is_defined_by_quantile and not find_nodes(Quantile, *step.sides):
        yield Reading(from_right=True), "it holds with the level of the critical value in the upper tail"
    if _has_phi(valuer):
        yield Reading(tabled=True), "it is the value in a table of Φ, which has z to two places"


def _has_phi(valuer: Valuer) -> bool:
    return any(
        isinstance(value, RoundedNumber) and value.value.has(Phi, NormalQuantile) for value in valuer.found.values()
    )


def _states_law(step: Step) -> bool:
    """Whether the step writes out the density or the mass function, which says what the parameters mean."""
    points = (
        step.left.arguments
        if isinstance(step.left, Call) and role_of(step.left)
        else (outcome_of(step.left) or {}).values()
    )
    return any(isinstance(point, Name) for point in points)
