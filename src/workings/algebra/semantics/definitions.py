"""The table of the names and functions that a document defines."""

from workings.algebra.normal.atoms import VariableAtom, find_variables
from workings.algebra.normal.forms import Atom, NormalForm
from workings.algebra.normal.functions import is_index
from workings.algebra.normal.rewriting import substitute_atoms, substitute_variables
from workings.syntax import Name, Node

# The letters of a model's parameters.
PARAMETER_LETTERS = frozenset({"a", "b", "alpha", "beta", "gamma", "theta", "mu"})
# A function's parameter, and whether its argument is the square of it, as in ℓ(μ, σ²).
type FunctionParameter = tuple[VariableAtom, bool]


def match_indices(pattern: VariableAtom, variable: VariableAtom) -> dict[Atom, NormalForm] | None:
    """Return the index values at which `pattern` equals `variable` (i = 2 for X_i and X_2), or None."""
    values: dict[Atom, NormalForm] = {}
    for index, value in zip(pattern.parts, variable.parts, strict=True):
        letter = index.atom
        if (values.setdefault(letter, value) if letter and is_index(letter) else index) != value:
            return None
    return values


class DefinitionTable:
    def __init__(self) -> None:
        self.names: dict[Name, dict[VariableAtom, NormalForm]] = {}
        self.functions: dict[Name, tuple[tuple[FunctionParameter, ...], NormalForm]] = {}
        # The right side of each model such as y = βx + u, by outcome. It is substituted only to differentiate the
        # outcome.
        self.models: dict[Name, NormalForm] = {}
        # The same models solved for their errors, so that Σu_i² can be differentiated in β.
        self.errors: dict[VariableAtom, NormalForm] = {}
        # The names that occur in the value of a definition.
        self.used: set[Name] = set()
        # The normal forms under the current definitions, keyed by the name or by the `id` of any other node.
        self.form_cache: dict[Name | int, tuple[Node, NormalForm]] = {}

    def copy(self) -> DefinitionTable:
        other = DefinitionTable()
        other.names = {name: dict(cases) for name, cases in self.names.items()}
        other.functions, other.used = dict(self.functions), set(self.used)
        other.models, other.errors = self.models, self.errors
        return other

    def get_value(self, atom: Atom) -> NormalForm | None:
        if isinstance(atom, VariableAtom):
            cases = self.names.get(atom.name, {})
            if atom in cases:
                return cases[atom]
            for pattern, value in reversed(cases.items()):
                if (indices := match_indices(pattern, atom)) is not None:
                    return substitute_atoms(
                        value, {index: form for index, form in indices.items() if form != index.form}
                    )
        return None

    def define_variable(self, variable: VariableAtom, value: NormalForm) -> None:
        """Define `variable` as `value`, and substitute it into the earlier definitions."""
        self.names.setdefault(variable.name, {})[variable] = value
        self.used |= {used_variable.name for used_variable in find_variables(value)}

        self.form_cache.clear()

        def expand_definition(form: NormalForm) -> NormalForm:
            return substitute_variables(form, {variable.name}, self.get_value)

        for name, cases in self.names.items():
            if name != variable.name and variable.name in self.used:
                cases.update({pattern: expand_definition(form) for pattern, form in cases.items()})
        for name, (parameters, body) in self.functions.items():
            if not any(parameter.name == variable.name for parameter, _ in parameters):
                self.functions[name] = parameters, expand_definition(body)

    def substitute_errors(self, form: NormalForm) -> NormalForm:
        """Return `form` with each error term replaced by its outcome minus the rest of its model."""

        def get_error_value(variable: VariableAtom) -> NormalForm | None:
            cases = (
                (match_indices(error, variable), value)
                for error, value in self.errors.items()
                if error.name == variable.name
            )
            return next((substitute_atoms(value, indices) for indices, value in cases if indices is not None), None)

        return substitute_variables(form, {error.name for error in self.errors}, get_error_value)

    def define_function(self, name: Name, parameters: tuple[FunctionParameter, ...], body: NormalForm) -> None:
        self.functions[name] = parameters, body
        self.form_cache.clear()

    def remove_definition(self, variable: VariableAtom) -> None:
        cases = self.names.get(variable.name, {})
        self.names[variable.name] = {
            pattern: value for pattern, value in cases.items() if match_indices(variable, pattern) is None
        }
        self.form_cache.clear()
