"""Steps that hold to the digits shown. A rounded number stands for the interval of values that round to it."""

from contextlib import suppress
from functools import partial
from itertools import islice

from flint import arb, ctx, fmpq

from workings.algebra.budget import UndecidedError
from workings.algebra.normal.atoms import find_variables, is_function
from workings.algebra.normal.forms import UNIT_MONOMIAL, Atom, NormalForm
from workings.algebra.prover.assignment import Assignment, UndefinedValueError, Value, differs_from_zero
from workings.algebra.prover.facts import FactSet
from workings.algebra.prover.trials import TRIAL_PRECISION_BITS
from workings.checker.knowledge import Knowledge, Setting
from workings.exact.balls import PRECISION_LOCK
from workings.exact.normal import Phi
from workings.syntax import Brackets, Mul, Name, Neg, Node, Number, Power

# A printed table gives Φ to this many places, at arguments with this many, up to this one.
TABLE_PLACES, ARGUMENT_PLACES, TABLE_END = 4, 2, 3.5
# An argument with this many places is as good as exact.
PRECISE = 20
# A step with letters in it has to hold at this many values of them.
TRIALS = 8
# The values of this many parts of the left side are looked at for what a decimal on the right may stand for.
MOST_PARTS = 200


def lone_number(node: Node) -> Number | None:
    """The digits of a result such as −0.25 or 1.13 × 10⁻¹²."""
    match node:
        case Number():
            return node
        case Neg(body) | Brackets((body,)) | Mul((body, Power(Number(10)))):
            return lone_number(body)
    return None


def decimals_in(node: Node) -> list[Number]:
    return [part for part in node.walk_tree() if isinstance(part, Number) and part.places]


class Rounding:
    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        # The decimals that are known to be rounded, and the quantities that were shown as one.
        self.rounded: set[Number] = set()
        self.shown: dict[Node, Node] = {}
        # For each fact that was given as an approximation, the same fact with an interval for its number.
        self.loose: dict[NormalForm, NormalForm] = {}
        self.intervals: dict[Number, Name] = {}

    def holds(self, left: Node, right: Node, approximately: bool, setting: Setting) -> list[Number] | None:
        """The rounded numbers on the right, if the step holds once they and earlier roundings are allowed for."""
        if not (approximately or decimals_in(right) or decimals_in(left) or self.shown or self.loose):
            return None
        new = self.roundable(left, right, approximately, setting)
        numbers = [*new, *(each for each in decimals_in(left) + decimals_in(right) if each in self.rounded)]
        for sides in dict.fromkeys([(left, right), (left.substitute_nodes(self.shown), right)]):
            numbers += [each for each in decimals_in(sides[0]) if each in self.rounded]
            if (numbers or self.loose) and self.overlap(*sides, numbers, new, setting):
                return new
        return None

    def roundable(self, left: Node, right: Node, approximately: bool, setting: Setting) -> list[Number]:
        """The numbers on the right that may be roundings. Data that are only copied, and exact results, are not."""
        whole = self.constant(left, setting)
        if lone := lone_number(right):
            coarse = not lone.places or (len(str(abs(lone.value) * 10**lone.places)) == 1 and _ends(whole))
            return [lone] if approximately or not coarse else []
        candidates = [each for each in decimals_in(right) if each not in decimals_in(left)]
        parts = islice(
            (part for part in left.walk_tree() if not isinstance(part, Number)), MOST_PARTS if candidates else 0
        )
        values = [abs(value) for part in parts if (value := self.constant(part, setting)) is not None]
        candidates = [each for each in candidates if not any(value == _exact(each) for value in values)]
        if approximately or not all(map(_ends, values)) or whole is None:
            return [each for each in candidates if approximately or _digits(each) > 1]
        return [
            each for each in candidates if _digits(each) > 1 and any(_interval(each).overlaps(arb(v)) for v in values)
        ]

    def constant(self, node: Node, setting: Setting) -> Value | None:
        with suppress(UndecidedError, UndefinedValueError), PRECISION_LOCK, ctx.workprec(TRIAL_PRECISION_BITS):
            form = setting.facts.reduce_form(self.knowledge.form(node, setting))
            return None if find_variables(form) else Assignment(0, [form]).evaluate_form(form)
        return None

    def overlap(self, left: Node, right: Node, numbers: list[Number], new: list[Number], setting: Setting) -> bool:
        names: dict[Node, Node] = {number: self.name_for(number) for number in numbers}
        on_left = {number: name for number, name in names.items() if number in self.rounded}
        lone = lone_number(right)
        right = _with_lone(right, self.name_for(lone)) if lone and lone in names else right.substitute_nodes(names)
        difference = self.loosened(setting).reduce_form(
            self.knowledge.form(left.substitute_nodes(on_left) - right, setting)
        )
        from_table = all((number.places or 0) <= TABLE_PLACES for number in new)
        has_table = from_table and any(is_function(atom, "Phi") for atom in difference.nested_atoms)
        return any(self.may_vanish(difference, places) for places in (None, *[PRECISE, ARGUMENT_PLACES] * has_table))

    def may_vanish(self, difference: NormalForm, argument_places: int | None) -> bool:
        """Whether 0 is within the intervals, with Φ exact or as a table has it at arguments of so many places."""
        seen = 0
        for trial in range(TRIALS if any(each.name.letter != "≈" for each in find_variables(difference)) else 1):
            with suppress(UndefinedValueError), PRECISION_LOCK, ctx.workprec(TRIAL_PRECISION_BITS):
                world = Assignment(trial, [difference])
                world.entries |= {(name, (), None): _interval(number) for number, name in self.intervals.items()}
                if argument_places:
                    world.adjust_value = partial(_as_in_a_table, world, argument_places)
                if differs_from_zero(world.evaluate_form(difference)):
                    return False
                seen += 1
        return seen > 0

    def name_for(self, number: Number) -> Name:
        return self.intervals.setdefault(number, Name("≈", (f"({len(self.intervals)})",)))

    def loosen(self, value: Node) -> None:
        """Note that the latest fact gave a quantity this value only approximately."""
        if (number := lone_number(value)) and self.knowledge.equations:
            difference, form = self.knowledge.equations[-1].difference, self.knowledge.form
            if UNIT_MONOMIAL in difference.terms and UNIT_MONOMIAL not in (difference + form(value)).terms:
                self.loose[difference] = difference + form(value) - form(_with_lone(value, self.name_for(number)))

    def loosened(self, setting: Setting) -> FactSet:
        knowledge = self.knowledge
        if not self.loose:
            return setting.facts
        loose = (
            each._replace(difference=self.loose.get(each.difference, each.difference)) for each in knowledge.equations
        )
        facts = knowledge.built(loose, knowledge.facts)
        return facts if setting.facts is knowledge.facts else knowledge.imposing(facts, knowledge.conditions.values())

    def note(self, head: Node, right: Node, numbers: set[Number], continued: bool) -> None:
        """Remember what a step has rounded. A result that is worked out from rounded numbers is rounded too."""
        self.rounded.update(number for number in numbers if number.places)
        if (numbers or (continued and self.rounded)) and lone_number(right) and not lone_number(head):
            self.shown[head] = right


def _with_lone(node: Node, name: Name) -> Node:
    match node:
        case Number():
            return name
        case Mul((first, scale)):
            return Mul((_with_lone(first, name), scale))
    return node.map_children(lambda part: _with_lone(part, name))


def _exact(number: Number) -> fmpq:
    return fmpq(number.value.p, number.value.q)


def _digits(number: Number) -> int:
    return len(str(abs(number.value * 10 ** (number.places or 0)))[:9])


def _ends(value: Value | None) -> bool:
    """Whether the value is a decimal that soon ends."""
    return isinstance(value, fmpq) and 10**6 % value.q == 0


def _interval(number: Number) -> arb:
    """The values that round to a number. The zeros that end a whole number of three digits or more may be padding."""
    digits = str(number.value) if not number.places and abs(number.value) < 10**30 else ""
    padding = min(len(digits) - len(digits.rstrip("0")), max(0, len(digits) - 2))
    return arb(_exact(number), fmpq(10) ** (padding - (number.places or 0)) / 2)


def _as_in_a_table(world: Assignment, argument_places: int, atom: Atom, value: Value) -> Value:
    if not is_function(atom, "Phi"):
        return value
    argument = _rounded(arb(world.evaluate_form(atom.parts[0])), argument_places)
    return _rounded(Phi.compute_ball(argument), TABLE_PLACES) if abs(argument) < TABLE_END else value


def _rounded(value: arb, places: int) -> arb:
    return (value.mid() * 10**places + 0.5).floor() / 10**places
