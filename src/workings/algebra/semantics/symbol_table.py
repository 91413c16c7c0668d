"""The kind and shape of each name in a problem, inferred from declarations, usage and conventions."""

from dataclasses import dataclass, field
from functools import cache

from workings.algebra.normal.atoms import UNIT_DIMENSION, VariableKind, get_stem
from workings.algebra.normal.forms import Shape
from workings.algebra.normal.matrices import ONES_VECTOR_LETTERS
from workings.algebra.semantics import usage
from workings.algebra.semantics.arrays import ArrayInference
from workings.algebra.semantics.calls import (
    find_function_names,
    find_multiletter_names,
    join_multiletter_names,
    resolve_calls,
)
from workings.algebra.semantics.indices import make_name_pattern
from workings.algebra.semantics.samples import SampleIndexTable, get_sample_stem
from workings.algebra.semantics.shapes import ShapeInference, is_identity
from workings.syntax import Apply, Chain, Integral, Moment, Name, Node, Power, Probability, Product, Sum, find_names
from workings.syntax.names import GREEK_LETTERS

ERROR_TERMS = frozenset({"u", "U", "e", "v", "epsilon", "varepsilon", "eta"})
_RANDOM_MATRICES = frozenset({"X", "Y", "Z", "U", "E"})
# In a moment without another random name, `_DATA_LETTERS` are random, or in a variance every name except `_CONSTANTS`.
# `_STATISTICS` are random when one is the whole argument.
_DATA_LETTERS = frozenset({"x", "z", "r"})
_CONSTANTS = frozenset({*"abckmpq", "alpha", "beta", "gamma", "delta", "theta", "lambda", "mu", "pi", "rho", "sigma"})
_STATISTICS = frozenset({"w", "s", "t", "d", "g"})


@dataclass
class Declarations:
    """The properties that a document declares for its names. Subscripts are ignored, except on matrices."""

    matrices: list[Name] = field(default_factory=list)
    symmetric: list[Name] = field(default_factory=list)
    square: list[Name] = field(default_factory=list)
    shapes: dict[Name, Shape] = field(default_factory=dict)
    random: list[Name] = field(default_factory=list)
    fixed: list[Name] = field(default_factory=list)
    positive: list[Name] = field(default_factory=list)
    binary: list[Name] = field(default_factory=list)


class SymbolTable(SampleIndexTable):
    def __init__(self, formulas: list[Node], declared: Declarations) -> None:
        self.words = set() if declared.matrices else find_multiletter_names(formulas)
        self.functions = find_function_names(join_multiletter_names(child, self.words) for child in formulas)
        self.formulas = [self.resolve_names(formula) for formula in formulas]
        nodes = [node for formula in self.formulas for node in formula.walk_tree()]
        moments = [node for node in nodes if isinstance(node, Moment | Probability)]
        self.names = {node for node in nodes if isinstance(node, Name)}
        averaged = {name for name in find_names(*moments) if name.subscripts} | {
            child for node in moments for child in node.iter_children() if isinstance(child, Name)
        }
        super().__init__(self.names, [node for node in nodes if isinstance(node, Sum | Product)], averaged)
        self.fixed = set(map(get_sample_stem, declared.fixed))
        self.random = set(map(get_sample_stem, declared.random)) - self.fixed
        self.binary = set(map(get_sample_stem, declared.binary))
        self.positive = set(map(self.get_pattern, [*declared.positive, *usage.find_positive_names(nodes)]))
        self.symmetric = set(map(self.get_array_key, [*declared.symmetric, *usage.find_symmetric_names(nodes)]))
        self.events = set(usage.find_event_names(nodes))
        self.observable = set(usage.find_outcome_names(nodes))
        self.integrated = {node.variable for node in nodes if isinstance(node, Integral)}
        self.has_logarithms = any(isinstance(node, Apply) and node.function == "log" for node in nodes)
        # True if the problem has no likelihood or density, which would imply a domain for the unknowns.
        self.is_elementary = not (self.has_logarithms or self.integrated or self.functions)
        self.shapes = self._infer_shapes(declared, nodes)
        self.has_euler_constant = usage.EULER not in self.shapes.shapes and usage.has_euler(nodes)
        self.rooted = set(usage.find_rooted_names(nodes))
        self.has_pi_constant = usage.has_pi(nodes)
        for moment in moments:
            self.random |= self._infer_random_names(moment) - self.fixed
        self.get_kind = cache(self._infer_kind)

    def resolve_names(self, formula: Node) -> Node:
        """Return `formula` with its multi-letter names and function calls distinguished from products."""
        return resolve_calls(join_multiletter_names(formula, self.words), self.functions)

    def get_pattern(self, name: Name) -> Name:
        return make_name_pattern(name, self.indices)

    def get_array_key(self, name: Name) -> Name:
        """Return the key that all vectors x_i share. X_1 and X_2 have separate keys, as their shapes may differ."""
        pattern = self.get_pattern(name)
        return pattern if pattern in self.observed else name

    def _infer_shapes(self, declared: Declarations, nodes: list[Node]) -> ShapeInference:
        named = [*declared.matrices, *declared.shapes, *declared.symmetric]
        arrays = ArrayInference(self.formulas, named, self.functions, self.get_array_key)
        shapes = ShapeInference(arrays.array_names, arrays.rows, self.get_array_key)
        if not arrays.array_names:
            return shapes
        square = {*self.symmetric, *declared.square, *(name for name in arrays.array_names if name.letter == "Sigma")}
        for name, shape in declared.shapes.items():
            shapes.declare_shape(self.get_array_key(name), shape)
        for name in arrays.array_names:
            if name in square:
                shapes.declare_shape(name, shapes.shapes[name][::-1])
            elif name.letter in ONES_VECTOR_LETTERS:
                shapes.declare_shape(name, (name.subscripts[0] if name.subscripts else "n", UNIT_DIMENSION))
        for name in map(self.get_array_key, usage.find_design_matrices(nodes)):
            if name in arrays.array_names and name not in square and name not in declared.shapes:
                shapes.distinct_pairs.append(shapes.shapes[name])
                if name.letter in "XZ":
                    shapes.declare_shape(name, ("n", shapes.shapes[name][1]))
        for node in [node for node in nodes if isinstance(node, Chain)] + [
            formula for formula in self.formulas if not isinstance(formula, Chain)
        ]:
            shapes.add_constraints(node)
        return shapes

    def _infer_random_names(self, moment: Moment | Probability) -> set[Name]:
        """Return the conditioning names, and names such as x in Var(ax + b) if no other name there is random."""
        conditions = [condition.first if isinstance(condition, Chain) else condition for condition in moment.given]
        random = {get_sample_stem(condition) for condition in conditions if isinstance(condition, Name)}
        if isinstance(moment, Probability):
            return random
        for argument in moment.arguments:
            names, base = find_names(argument), argument.base if isinstance(argument, Power) else argument
            others = [
                name
                for name in names
                if self.is_random(name) and (name.letter != "y" or name.subscripts or name.accent)
            ]
            if not others:
                data = [name for name in names if name.letter in _DATA_LETTERS]
                unusual = [
                    name for name in names if name.letter not in _CONSTANTS and name.letter not in self.integer_letters
                ]
                is_second_moment = moment.operator != "E" and not any(name.letter == "y" for name in names)
                random |= set(map(get_sample_stem, data or unusual * is_second_moment))
            if isinstance(base, Name) and (base.letter in _STATISTICS or (base.letter == "b" and base.subscripts)):
                random.add(get_sample_stem(base))
        return random

    def is_random(self, name: Name) -> bool:
        stem = get_sample_stem(name)
        if stem in self.fixed or stem in self.random:
            return stem in self.random
        is_sum_of_squares = name.letter in "Ss" and len("".join(name.subscripts)) > 1
        if name.letter in self.integer_letters or is_identity(name) or is_sum_of_squares:
            return False
        if name.accent in ("hat", "tilde") or name.letter in ERROR_TERMS or name.letter == "y":
            return True
        shape = self.shapes.get_name_shape(self.get_array_key(name))
        if shape and UNIT_DIMENSION not in shape:
            return name.letter in _RANDOM_MATRICES
        return name.letter[0].isupper() and name.letter not in GREEK_LETTERS

    def _infer_kind(self, name: Name) -> VariableKind:
        shape = self.shapes.get_name_shape(self.get_array_key(name))
        is_plain = not (name.accent or shape or name in self.events)
        is_integer = is_plain and name.letter in self.integer_letters and (name.letter in "nN" or not name.subscripts)
        is_scale = name.letter == "lambda" or (name.letter in ("sigma", "s") and len("".join(name.subscripts)) < 2)
        return VariableKind(
            random=name in self.events or self.is_random(name),
            positive=not shape and (is_integer or is_scale or self.get_pattern(name) in self.positive),
            integer=is_integer,
            event=name in self.events or get_stem(name) in self.binary,
            symmetric=self.get_array_key(name) in self.symmetric or name.letter == "Sigma",
            shape=shape,
        )
