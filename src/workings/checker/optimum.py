"""Objectives, their first-order conditions, and the decorated names that stand for their solutions."""

from contextlib import suppress

from workings.algebra.budget import UndecidedError
from workings.algebra.normal.atoms import (
    UNIT_DIMENSION,
    AggregateAtom,
    ExpectationAtom,
    IndicatorAtom,
    TraceAtom,
    VariableAtom,
    find_variables,
    is_function,
)
from workings.algebra.normal.derivatives import compute_derivative
from workings.algebra.normal.factoring import factor_form
from workings.algebra.normal.forms import ONE, UNIT_MONOMIAL, NormalForm
from workings.algebra.normal.matrices import ONES_VECTOR_LETTERS
from workings.algebra.semantics.calculus import get_sole_argument
from workings.algebra.semantics.calls import get_parameter_name, strip_primes
from workings.algebra.to_ast import variable_to_name
from workings.checker.claims import Claim
from workings.checker.estimates import are_rivals, is_decorated, unknown_named_by
from workings.checker.knowledge import Equation, Knowledge, solution_of
from workings.syntax import (
    Apply,
    Brackets,
    Call,
    Derivative,
    EvaluationBar,
    Mul,
    Name,
    Neg,
    Node,
    Number,
    Prime,
    Transpose,
    find_names,
    get_factors,
)

OBJECTIVES = {"S", "Q", "J", "L", "l", "ell", "SSR", "SSE", "RSS", "MSE", "LL", "WSS", "loss"}
_COEFFICIENTS = {"a", "b", "w", "beta", "theta"}
# An objective with fewer terms than this is factored, to see whether it is a likelihood.
MOST_TERMS = 50


class Optimum:
    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge, self.translator = knowledge, knowledge.translator
        # The latest objective in which each name is free to vary, and the names of the objectives.
        self.objectives: dict[VariableAtom, NormalForm] = {}
        self.heads: set[Name] = set()
        self.differentiated: set[VariableAtom] = set()
        self.aliases: dict[Name, VariableAtom] = {}
        # Functions that are defined as a derivative, and the name that each is in.
        self.scores: dict[Name, VariableAtom] = {}
        # Constants that an opening equation has fixed.
        self.fixed: list[VariableAtom] = []

    def note_definition(self, head: Node, value: NormalForm) -> None:
        """A function of sums, or one with an objective's usual name, is an objective."""
        name = head.function if isinstance(head, Call) else head
        if not isinstance(name, Name) or value.has_words or name.accent or name in self.scores:
            return
        summed = any(isinstance(atom, AggregateAtom | TraceAtom | ExpectationAtom) for atom in value.nested_atoms)
        if isinstance(head, Call) and (name.letter in OBJECTIVES or (summed and name.letter not in "fpFMI")):
            parameters = [variable for variable, _ in self.translator.definitions.functions[name][0]]
            free = [each for each in parameters if name.letter in OBJECTIVES or each not in self.objectives]
            self.add(value, [each for each in free if each.name.letter not in "xyXYn"])
        elif name.letter in OBJECTIVES and summed and not name.subscripts:
            self.add(value, [each for each in self.constants_in(value) if each.name.accent != "hat"])
        else:
            return
        self.heads.add(name)

    def constants_in(self, form: NormalForm) -> list[VariableAtom]:
        """The names in a form that are neither data nor sizes."""
        return [each for each in find_variables(form) if not each.kind.integer and not self.is_data(each)]

    def is_data(self, variable: VariableAtom) -> bool:
        name, shape = variable.name, variable.shape
        is_summary = name.letter in "Ss" and len(name.subscripts) > 1
        if is_summary or any(index.number is None for index in variable.parts) or (variable.random and not name.accent):
            return True
        if shape:
            return shape[1] != UNIT_DIMENSION or name.letter in ("x", *ONES_VECTOR_LETTERS)
        return name in self.knowledge.vocabulary.observed and name.letter not in _COEFFICIENTS

    def add(self, objective: NormalForm, unknowns: list[VariableAtom]) -> None:
        for unknown in unknowns:
            if self.objectives.get(unknown, objective) != objective:
                self.knowledge.conditions.pop(unknown, None)
            self.objectives[unknown] = objective

    def note_problem(self, node: Node) -> bool:
        """Take in min_b S(b), or its argmin."""
        if not isinstance(node, Apply) or node.function not in ("argmin", "argmax", "minimum", "maximum"):
            return False
        with suppress(UndecidedError):
            body, *variables = node.arguments
            arguments = body.arguments if isinstance(body, Call) else ()
            names = [name for name in map(get_parameter_name, variables or arguments) if name]
            unknowns = [variable for variable in map(self.translator.make_variable, names) if not variable.kind.integer]
            self.add(self.translator.translate_scalar(body), unknowns)
            return bool(unknowns)
        return False

    def variable_of(self, node: Node) -> VariableAtom | None:
        """b, if the formula is a first derivative in b, or a multiple of one."""
        match node:
            case Derivative(body, variables) if len(variables) < 2 and not isinstance(body, Derivative):
                with suppress(UndecidedError):
                    names = find_names(variables[0] if variables else get_sole_argument(self.translator, body))
                    return next(map(self.translator.make_variable, names), None)
                return None
            case Call(Prime(Name() as function)) | Prime(Name() as function):
                parameters = self.translator.definitions.functions.get(function, ((),))[0]
                if parameters or not isinstance(node, Call) or function.letter not in OBJECTIVES:
                    return parameters[0][0] if parameters else None
                return next(map(self.translator.make_variable, find_names(*node.arguments)), None)
            case Call(Name() as function) if function in self.scores:
                return self.scores[function]
            case EvaluationBar(body, _, _, None) | Neg(body) | Brackets((body,)):
                return self.variable_of(body)
        return (
            next(filter(None, map(self.variable_of, get_factors(node))), None) if len(get_factors(node)) == 2 else None
        )

    def variable_in(self, claim: Claim) -> VariableAtom | None:
        """b, if the link's chain has so far worked out a first derivative in b."""
        return next(filter(None, map(self.variable_of, claim.chain.sides[: claim.place + 1])), None)

    @staticmethod
    def is_second_derivative(node: Node) -> bool:
        node = node.body if isinstance(node, EvaluationBar) else node
        if isinstance(node, Derivative):
            return len(node.variables) == 2
        return isinstance(node, Call) and strip_primes(node.function)[1] == 2

    def note_derivatives(self, claim: Claim) -> None:
        """What is differentiated in a parameter is an objective, unless the parameter has one."""
        for side in (claim.left, claim.right):
            if isinstance(side, Mul | Neg) or (variable := self.variable_of(side)) is None:
                continue
            self.differentiated.add(variable)
            if isinstance(claim.head, Call) and isinstance(claim.head.function, Name):
                self.scores[claim.head.function] = variable
            if isinstance(side, Derivative) and variable not in self.objectives and variable.name.letter not in "xytzu":
                with suppress(UndecidedError):
                    self.objectives[variable] = self.translator.translate_scalar(side.body)

    def name_solutions(self, claim: Claim, defining: bool = True) -> None:
        """Let each new decorated name stand for the solution that it names."""
        is_defined = defining and (claim.chain.links[0].relation == ":=" or claim.cues.declared)
        for name in sorted(filter(is_decorated, claim.names - self.aliases.keys()), key=repr):
            variable = self.translator.make_variable(name)
            is_other = name == claim.head and (is_defined or any(are_rivals(name, each) for each in self.aliases))
            if is_other or variable in self.objectives or self.knowledge.is_settled(variable):
                continue
            if unknown := _unknown_for(name, [*self.objectives, *self.knowledge.conditions]):
                self.knowledge.add_unknown(unknown)
                self.aliases[name] = unknown
                if variable != (solution := solution_of(unknown)):
                    self.translator.definitions.define_variable(variable, solution.form)
            elif (unknown := _unknown_for(name, self.fixed)) and not unknown.name.accent:
                self.translator.definitions.define_variable(variable, unknown.form)

    def zero_derivative(self, claim: Claim) -> Node | None:
        """The first derivative that this link sets to zero, as each link of ∂S/∂a = ∂S/∂b = 0 does."""
        *others, last = claim.chain.sides
        if _is_zero(last) and all(map(self.variable_of, others)):
            return claim.left
        sides = claim.chain.sides[: claim.place + 1] if _is_zero(claim.right) else [claim.right] * _is_zero(claim.left)
        return next(filter(self.variable_of, sides), None)

    def impose(self, unknown: VariableAtom, slope: NormalForm) -> None:
        """A likelihood is a product of powers, and is least, not greatest, where one of them is 0."""
        objective = self.objectives.get(unknown) or ONE
        is_product = len(objective) < MOST_TERMS and len(factor_form(objective)[1]) > 1
        self.knowledge.add_unknown(unknown)
        self.knowledge.conditions[unknown] = Equation(slope, unknown, objective if is_product else ONE)

    def has_root(self, unknown: VariableAtom) -> bool:
        """Whether the objective is smooth in the unknown, and its derivative can be zero."""
        if unknown in self.knowledge.conditions or (objective := self.objectives.get(unknown)) is None:
            return True
        if any(
            unknown in a.nested_atoms
            for a in objective.nested_atoms
            if isinstance(a, IndicatorAtom) or is_function(a, "abs")
        ):
            return False
        slope = compute_derivative(objective, unknown)
        rising = [
            atom
            for atom, exponent in next(iter(slope.terms), UNIT_MONOMIAL).powers
            if exponent > 0 and unknown in atom.nested_atoms
        ]
        is_monotone = len(slope) == 1 and not slope.has_words and all(is_function(atom, "exp") for atom in rising)
        return unknown in slope.nested_atoms and not is_monotone

    def missing(self, form: NormalForm) -> list[VariableAtom]:
        """The unknowns without a condition, of the objectives that a form has to do with."""
        present = set(find_variables(form))
        objectives = [
            value for each, value in self.objectives.items() if each in present or solution_of(each) in present
        ]
        named = {*self.differentiated, *self.aliases.values()}
        return [
            each
            for each, value in self.objectives.items()
            if value in objectives and each not in self.knowledge.conditions and each in find_variables(value)
            if each in named or each.name.letter not in ("lambda", "sigma") or len(self.objectives) == 1
        ]

    def impose_missing(self, form: NormalForm) -> bool:
        missing = self.missing(form)
        for unknown in missing:
            self.impose(unknown, compute_derivative(self.objectives[unknown], unknown))
        return bool(missing)

    def is_identity(self, claim: Claim) -> bool:
        """Whether the link works out an objective or a derivative, so that it has to hold for all values."""
        if not claim.place and _is_zero(claim.right) and not self.aliases.keys().isdisjoint(claim.names):
            return False
        for side in reversed(claim.chain.sides[: claim.place + 1]):
            if _is_zero(side) and claim.place:
                return False
            if any(map(_is_derivative, side.walk_tree())):
                return not isinstance(side, EvaluationBar) or bool(self.variable_of(side))
        head = claim.head.function if isinstance(claim.head, Call) else claim.head
        return head in self.heads and not any(name in self.aliases for name in find_names(claim.head))


def _unknown_for(name: Name, unknowns: list[VariableAtom]) -> VariableAtom | None:
    named = {variable_to_name(unknown): unknown for unknown in unknowns}
    return named[found] if (found := unknown_named_by(name, named)) else None


def _is_derivative(node: Node) -> bool:
    return isinstance(node, Derivative) or (isinstance(node, Call) and isinstance(node.function, Prime))


def _is_zero(node: Node) -> bool:
    return _is_zero(node.body) if isinstance(node, Transpose | Prime) else isinstance(node, Number) and node.value == 0
