"""Translates a syntax tree into its normal form."""

from dataclasses import replace

from flint import fmpq

from workings.algebra.budget import UndecidedError, charge_operations
from workings.algebra.normal.atoms import ConstantAtom, UndefinedFunctionAtom, VariableAtom
from workings.algebra.normal.derivatives import compute_derivative
from workings.algebra.normal.forms import ONE, NormalForm, make_constant, multiply_forms, sum_forms
from workings.algebra.normal.functions import apply_function
from workings.algebra.normal.matrices import (
    invert_matrix,
    make_determinant,
    make_trace,
    require_scalar,
    simplify_words,
    transpose_form,
)
from workings.algebra.normal.powers import HALF, PI, make_exp, make_power, make_rational_power, make_reciprocal
from workings.algebra.normal.rewriting import substitute_atoms
from workings.algebra.normal.sympy_conversion import INFINITY
from workings.algebra.semantics import calculus, moments, sums
from workings.algebra.semantics.calls import strip_primes
from workings.algebra.semantics.context import TranslationContext
from workings.algebra.semantics.ellipses import IMPLICIT_INDEX, expand_ellipsis, is_ellipsis
from workings.algebra.semantics.samples import get_sample_stem
from workings.algebra.semantics.shapes import is_identity
from workings.algebra.semantics.usage import EULER
from workings.exact.balls import CertifiedFunction
from workings.exact.normal import Phi
from workings.syntax import (
    Add,
    Apply,
    Brackets,
    Call,
    Cases,
    Derivative,
    Div,
    ErrorNode,
    EvaluationBar,
    Indicator,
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
    Prime,
    Probability,
    Product,
    RoundedNumber,
    Sum,
    Transpose,
    is_readable,
    make_product,
    make_sum,
    sympy_to_ast,
)

_BUILTIN_FUNCTIONS = frozendict({"logit": "logit", "expit": "expit", "sigmoid": "expit", "phi": "phi", "varphi": "phi"})


class Translator(TranslationContext):
    """Translates each node type. The operators that bind names or take moments have their own modules."""

    def translate_node(self, node: Node) -> NormalForm:
        charge_operations(1)
        if isinstance(node, Name) and node in self.bound:
            return self.bound[node]
        if self.bound and not (isinstance(node, Name) and not node.subscripts):
            return self._translate_uncached(node)
        cache, key = self.definitions.form_cache, node if isinstance(node, Name) else id(node)
        if key not in cache:
            cache[key] = node, self._translate_uncached(node)
        return cache[key][1]

    def _translate_uncached(self, node: Node) -> NormalForm:
        match node:
            case Number(value):
                return make_constant(fmpq(value.p, value.q))
            case RoundedNumber(value):
                is_expandable = is_readable(value) and all(
                    isinstance(function, Phi) for function in value.atoms(CertifiedFunction)
                )
                return (
                    self.translate_node(sympy_to_ast(value))
                    if is_expandable or value.is_Rational
                    else ConstantAtom(value).form
                )
            case Name():
                return self.translate_name(node)
            case Infinity():
                return INFINITY
            case Brackets((inner,), _, ()):
                return self.translate_node(inner)
            case Neg(body):
                return -self.translate_node(body)
            case Add(terms) if any(map(is_ellipsis, terms)):
                return self.translate_node(make_sum(expand_ellipsis(terms, Sum, self.symbol_table.size)))
            case Add(terms):
                return sum_forms(map(self.translate_node, terms))
            case Mul(factors) if any(map(is_ellipsis, factors)):
                return self.translate_node(make_product(expand_ellipsis(factors, Product, self.symbol_table.size)))
            case Mul(factors):
                return simplify_words(multiply_forms(map(self.translate_node, factors)))
            case Div(dividend, divisor):
                return self.translate_node(dividend) * self.translate_power(divisor, -ONE, scalar=True)
            case Power(base, exponent):
                return self.translate_power(base, self.translate_node(exponent), scalar=False)
            case Prime() if strip_primes(node)[0] in self.definitions.functions:
                return self.translate_call(Call(node, ()))
            case Prime(body) if not self.symbol_table.shapes.shapes:
                return calculus.translate_prime(self, body)
            case Transpose(body) | Prime(body):
                return transpose_form(self.translate_node(body))
            case Call():
                return self.translate_call(node)
            case Apply():
                return self.translate_function(node)
            case Moment():
                return moments.translate_moment(self, node)
            case Probability(event, given):
                return moments.translate_moment(self, Moment("E", (Indicator(event),), given))
            case Indicator(event):
                return moments.translate_event(self, event)
            case Cases(branches):
                return moments.translate_cases(self, branches)
            case Sum() | Product():
                return sums.translate_sum(self, node)
            case Derivative():
                return calculus.translate_derivative(self, node)
            case Integral() | EvaluationBar() | Limit():
                return calculus.translate_calculus_operator(self, node)
            case ErrorNode(reason):
                raise UndecidedError(reason)
        raise UndecidedError(f"it contains notation of type {type(node).__name__}, which has no value here")

    def translate_name(self, name: Name) -> NormalForm:
        if name in self.definitions.functions:
            return self.definitions.functions[name][1]
        variable = self.make_variable(name)
        if (value := self.definitions.get_value(variable)) is not None:
            return value
        if name == EULER and self.symbol_table.has_euler_constant:
            return make_exp(ONE)
        if name == Name("pi") and self.symbol_table.has_pi_constant:
            return PI
        if is_identity(name) and self.symbol_table.get_array_key(name) in self.symbol_table.shapes.shapes:
            return ONE
        if variable.shape and name in self.symbol_table.rooted:
            return self.make_matrix_root(name) ** 2
        if name.accent == "bar" and (observation := self.find_averaged_observation(name)):
            size = self.symbol_table.get_sample_size(name)
            size = Name(name.subscripts[0]) if name.subscripts and name.subscripts[0] in "nNT" else size
            return self.translate_node(Sum(observation, IMPLICIT_INDEX, sympy_to_ast(1), size) / size)
        return variable.form

    def make_matrix_root(self, name: Name) -> NormalForm:
        """Return the symmetric square root of the matrix `name`. The matrix is represented as its square."""
        return VariableAtom(replace(name, mark="½"), self.symbol_table.get_kind(name)._replace(symmetric=True)).form

    def find_averaged_observation(self, name: Name) -> Name | None:
        """Return X_i for X̄, or X_{i1} for X̄_1 if the document contains that name."""
        labels = tuple(item for item in name.subscripts if item not in ("n", "N", "T"))
        if not labels:
            # R̄² is an adjusted R², unless there are observations R_i.
            if name.letter == "R" and not any(item.letter == "R" for item in self.symbol_table.observed):
                return None
            return get_sample_stem(name).with_subscripts(IMPLICIT_INDEX.letter)
        for other in sorted(self.symbol_table.names, key=repr):
            rest = tuple(item for item in other.subscripts if item not in ("i", "t"))
            if (
                get_sample_stem(other) == get_sample_stem(name)
                and rest == labels
                and len(other.subscripts) == len(labels) + 1
            ):
                return replace(
                    other,
                    subscripts=tuple(item if item in labels else IMPLICIT_INDEX.letter for item in other.subscripts),
                )
        return None

    def translate_power(self, base: Node, exponent: NormalForm, scalar: bool) -> NormalForm:
        """Return `base` to the power `exponent`. A denominator is inverted before it is raised, to avoid expansion."""
        match base:
            case Brackets((inner,), _, ()):
                return self.translate_power(inner, exponent, scalar)
            case Power(inner, outer) if (
                scalar and isinstance(outer, Number) and outer.value.is_Integer and inner != EULER
            ):
                return self.translate_power(inner, exponent * self.translate_node(outer), scalar)
        form = self.translate_node(base)
        if not form.has_words and not exponent.has_words:
            return make_power(form, exponent)
        if (
            isinstance(base, Name)
            and base in self.symbol_table.rooted
            and self.definitions.get_value(self.make_variable(base)) is None
        ):
            form, exponent = self.make_matrix_root(base), exponent.scale_by(2)
        if scalar or (count := exponent.integer) is None:
            raise UndecidedError("it divides by a matrix, or takes a root of one")
        return simplify_words((invert_matrix(form) if count < 0 else form) ** abs(count))

    def translate_call(self, node: Call) -> NormalForm:
        name, order = strip_primes(node.function)
        if not isinstance(name, Name):
            raise UndecidedError("it calls something that is not a function")
        arguments = (*node.arguments, *node.given)
        if name not in self.definitions.functions:
            forms = [self.translate_node(argument) for argument in arguments]
            if name.letter in _BUILTIN_FUNCTIONS and not name.subscripts and not order:
                return apply_function(_BUILTIN_FUNCTIONS[name.letter], *forms)
            if name == Name("B") and len(forms) == 2 and not order:
                return apply_function("Beta", *forms)
            return UndefinedFunctionAtom(name, (order, *[0] * (len(forms) - 1)), *forms).form
        parameters, body = self.definitions.functions[name]
        if len(node.arguments) > len(parameters) or (order and not parameters):
            raise UndecidedError(f"{name.letter} is defined with other arguments")
        values = {
            variable: make_rational_power(self.translate_node(argument), HALF)
            if squared
            else self.translate_node(argument)
            for (variable, squared), argument in zip(parameters, arguments, strict=False)
        }
        for variable, squared in parameters[:1] * order:
            body = compute_derivative(body, variable) * (make_reciprocal(variable.form.scale_by(2)) if squared else ONE)
        return substitute_atoms(body, {variable: value for variable, value in values.items() if value != variable.form})

    def translate_function(self, node: Apply) -> NormalForm:
        function, arguments = node.function, node.arguments
        match function, arguments:
            case "mean", (body,):
                size = self.symbol_table.get_sample_size(body)
                return self.translate_node(Sum(body) / size)
            case "tr", (body,):
                shape = self.symbol_table.shapes.infer_shape(body)
                return make_trace(
                    self.translate_node(body), self.symbol_table.shapes.find_root(shape[0]) if shape else "?"
                )
            case "det" | "abs", (body,) if (form := self.translate_node(body)).has_words:
                return make_determinant(form)
            case "norm", (body,):
                form = self.translate_node(body)
                return make_rational_power(require_scalar(simplify_words(transpose_form(form) * form)), HALF)
            case "max" | "min" | "maximum" | "minimum", _ if extreme := sums.translate_extremum(self, node):
                return extreme
        if function in ("pm", "argmin", "argmax", "minimum", "maximum", "rank", "diag"):
            raise UndecidedError(f"it contains {'±' if function == 'pm' else function}, which has no single value here")
        return apply_function(function, *map(self.translate_scalar, arguments))
