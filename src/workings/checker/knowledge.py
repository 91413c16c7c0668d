"""What one problem has established: definitions, facts, and the conditions that its unknowns satisfy."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from workings.algebra.budget import UndecidedError
from workings.algebra.normal.atoms import VariableAtom, find_variables
from workings.algebra.normal.factoring import factor_form
from workings.algebra.normal.forms import ONE, NormalForm
from workings.algebra.normal.rewriting import substitute_variables
from workings.algebra.prover.facts import FactSet
from workings.algebra.prover.independence import DependenceStructure
from workings.algebra.semantics.definitions import match_indices
from workings.algebra.semantics.symbol_table import SymbolTable
from workings.algebra.semantics.translator import Translator
from workings.algebra.to_ast import SOLUTION_MARK
from workings.syntax import Name, Node


class Equation(NamedTuple):
    """`difference` = 0, which is solved for the `subject` if it has one. No factor of `nonzero` is 0."""

    difference: NormalForm
    subject: VariableAtom | None = None
    nonzero: NormalForm = ONE


@dataclass(frozen=True)
class Setting:
    """The facts under which a step is judged, and whether its unknowns stand for their solutions.

    With `every_root`, a step has to hold at each root of an earlier equation that has several.
    """

    facts: FactSet
    at_solution: bool = False
    every_root: bool = False


def solution_of(unknown: VariableAtom) -> VariableAtom:
    """The name of an unknown's solution, which is apart from the unknown even when that is written with a hat."""
    name = replace(unknown.name, mark=SOLUTION_MARK) if unknown.name.accent else unknown.name.with_accent("hat")
    return VariableAtom(name, unknown.kind._replace(random=True), *unknown.parts)


class Knowledge:
    def __init__(self, vocabulary: SymbolTable) -> None:
        self.vocabulary = vocabulary
        self.translator = Translator(vocabulary)
        self.equations: list[Equation] = []
        self.facts = FactSet()
        # First-order conditions, in the unknowns themselves. They hold of the solutions only.
        self.conditions: dict[VariableAtom, Equation] = {}
        self.unknowns: list[VariableAtom] = []
        # Names that are tied down by something that the algebra does not have, so that no example may choose them.
        self.unsure: set[Name] = set()
        self._solved: tuple[object, FactSet] | None = None

    def form(self, node: Node, setting: Setting | None = None) -> NormalForm:
        form = self.translator.translate_node(node)
        return self.at_solution(form) if setting and setting.at_solution else form

    def is_unknown(self, variable: VariableAtom) -> bool:
        return any(each.name == variable.name and match_indices(each, variable) is not None for each in self.unknowns)

    def at_solution(self, form: NormalForm) -> NormalForm:
        names = {unknown.name for unknown in self.unknowns}
        return substitute_variables(form, names, lambda each: solution_of(each).form if self.is_unknown(each) else None)

    def add_unknown(self, unknown: VariableAtom) -> None:
        if not self.is_unknown(unknown):
            self.unknowns.append(unknown)

    def learn(self, equation: Equation) -> None:
        self.facts = _assuming(self.facts, equation)
        self.equations.append(equation)

    def learn_positive(self, form: NormalForm) -> None:
        self.facts = replace(self.facts, positive=(*self.facts.positive, form))

    def learn_dependence(self, dependence: DependenceStructure) -> None:
        """Facts about moments are reduced again, since they may now split or share an index."""
        if dependence != self.facts.dependence:
            self.facts = self.built(self.equations, replace(self.facts, dependence=dependence))

    def forget(self, variable: VariableAtom) -> None:
        """Discard what is known of a name that is declared again."""
        self.translator.definitions.remove_definition(variable)

        self.keep([equation for equation in self.equations if not _mentions(equation.difference, variable)])
        bounds = tuple(form for form in self.facts.positive if not _mentions(form, variable))
        self.facts = replace(self.facts, positive=bounds)
        self.conditions = {each: condition for each, condition in self.conditions.items() if each != variable}
        self.unsure.discard(variable.stem)

    def keep(self, equations: list[Equation]) -> None:
        if len(equations) < len(self.equations):
            self.equations, self.facts = equations, self.built(equations, self.facts)

    @staticmethod
    def built(equations: Iterable[Equation], like: FactSet) -> FactSet:
        """Facts from as many of the equations as agree, the earlier ones first."""
        facts = replace(like, rules=(), unsolved=())
        for equation in equations:
            with suppress(UndecidedError):
                facts = _assuming(facts, equation)
        return facts

    def solved(self) -> FactSet:
        """The facts, with every condition."""
        state = self.facts, tuple(self.conditions.values()), len(self.unknowns)
        if self._solved is None or self._solved[0] != state:
            self._solved = state, self.imposing(self.facts, self.conditions.values())
        return self._solved[1]

    def imposing(self, facts: FactSet, conditions: Iterable[Equation], sparingly: bool = False) -> FactSet:
        """The facts with some conditions. `sparingly` leaves out any that finds every unknown taken already."""
        solutions = [solution_of(unknown) for unknown in self.unknowns]
        for difference, subject, nonzero in conditions:
            reduced = facts.reduce_form(self.at_solution(difference))
            present = [each for each in find_variables(reduced) if each in solutions]
            if present or not sparingly:
                own = solution_of(subject) if subject else None
                facts = facts.with_equation(reduced, present, factor_form(self.at_solution(nonzero))[1], own)
        return facts

    def is_settled(self, variable: VariableAtom) -> bool:
        """Whether a name is defined, or has a value."""
        defined = self.translator.definitions.get_value(variable) is not None
        return defined or self.facts.reduce_form(variable.form) != variable.form

    def is_tied(self, variable: VariableAtom) -> bool:
        """Whether some fact or condition mentions a name."""
        return any(_mentions(each.difference, variable) for each in (*self.equations, *self.conditions.values()))


def _mentions(form: NormalForm, variable: VariableAtom) -> bool:
    """Whether the variable stands in the form, if only as a case of X_i."""
    alike = [each for each in form.nested_atoms if isinstance(each, VariableAtom) and each.name == variable.name]
    return any(match_indices(variable, each) is not None or match_indices(each, variable) is not None for each in alike)


def _assuming(facts: FactSet, equation: Equation) -> FactSet:
    return facts.with_equation(equation.difference, [equation.subject] if equation.subject else [])
