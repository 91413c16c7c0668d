"""The link and its inverse, the likelihood, the score and the Hessian, derived from a model's mass function."""

from collections.abc import Generator, Iterator
from functools import cached_property
from itertools import combinations_with_replacement

import sympy as sp

from workings.answer import Prose, Step
from workings.answer.steps import format_list
from workings.inference.samples import N, make_sample_sum
from workings.likelihood.explanation.steps import introduce_steps, verify_chain
from workings.likelihood.generalized.links import INDEX, GlmFamily, Y
from workings.probability.calculus.roots import find_zeros
from workings.regression.fitting.coding import INTERCEPT
from workings.regression.fitting.design import Design
from workings.regression.fitting.formulas import get_variable_label
from workings.syntax import (
    Apply,
    Call,
    Chain,
    Derivative,
    Name,
    Node,
    Product,
    equation,
    make_product,
    make_sum,
    sympy_to_ast,
)

# The slope of the mean, where the mean itself does not determine it by a formula.
DENSITY = sp.Symbol("phi")
WEIGHT = sp.Symbol("w")
# With more coefficients than this, only one derivative of each order is shown.
MAX_EXPANDED_COEFFICIENT_COUNT = 2


class GlmDerivation:
    def __init__(self, model: GlmFamily, design: Design) -> None:
        self.model, self.response = model, design.response_name
        self.names = [name for name in design.columns if name != INTERCEPT]
        numbers = range(1, len(self.names) + 1)
        self.regressors = [Name("x", (str(j),) * (len(self.names) > 1)) for j in numbers]
        subscripts = [0] * design.intercept + list(numbers)
        self.coefficients = [Name("beta", (str(j),) * (len(subscripts) > 1)) for j in subscripts]
        self.observed = [Name("x", ("i", *x.subscripts)) for x in self.regressors]
        factors: list[list[Name]] = [*[[]] * design.intercept, *([x] for x in self.observed)]
        self.factors = dict(zip(self.coefficients, factors, strict=True))
        # The letter of the offset and what it stands for, if the formula has one.
        self.offsets = (
            {Name("a"): " + ".join(map(get_variable_label, design.formula.offsets))} if design.formula.offsets else {}
        )

    @cached_property
    def inverse(self) -> sp.Expr:
        if self.model.link is None:
            return self.model.inverse
        (mean,) = find_zeros(self.model.link - INDEX, self.model.mean)
        return sp.together(mean)

    @cached_property
    def index_derivatives(self) -> dict[sp.Symbol, sp.Expr]:
        """The derivatives in the index of the symbols that depend on it."""
        mean, slope = self.model.mean, self.inverse.diff(INDEX)
        if self.model.link is None:
            return {INDEX: sp.S.One, mean: DENSITY, DENSITY: sp.cancel(slope.diff(INDEX) / slope) * DENSITY}
        return {mean: self._factor_expression(1 / self.model.link.diff(mean))}

    @cached_property
    def log_mass(self) -> sp.Expr:
        return sp.expand_log(sp.log(self.model.mass), force=True)

    @cached_property
    def residual(self) -> sp.Expr:
        """The derivative of one row's term in its index."""
        return self._factor_expression(self._differentiate_in_index(self.log_mass))

    def explain_link(self) -> Iterator[Step]:
        mean, index, inverse = Name.from_symbol(self.model.mean), Name.from_symbol(INDEX), sympy_to_ast(self.inverse)
        bounds = "a probability lies between 0 and 1" if self.model.is_binary else "the mean of a count is positive"
        motivation = Prose(t"A linear index {index} can be any number, but {bounds}.")
        if self.model.link is None:
            reason = Prose(t"{motivation} Any CDF maps the one into the other. The probit takes the standard Normal's:")
            yield Step(equation(mean, inverse), reason, boxed=True)
            return
        link = equation(index, sympy_to_ast(self.model.link))
        yield Step(link, Prose(t"{motivation} The link of the {self.model.name} model maps the one onto the other:"))
        exponential = equation(Apply("exp", (index,)), sympy_to_ast(sp.exp(self.model.link)))
        if exponential.last != mean:
            yield Step(verify_chain(exponential, [link]), "Take the exponential of both sides:")
        yield Step(verify_chain(equation(mean, inverse), [link]), Prose(t"Solve for {mean}:"), boxed=True)

    def explain_likelihood(self) -> Iterator[Step]:
        definitions = yield from self._explain_model()
        likelihood, log_likelihood = (Call(Name(letter), tuple(self.coefficients)) for letter in ("L", "ell"))
        product = equation(likelihood, Product(self._write_for_row(self.model.mass), Name("i"), sympy_to_ast(1), N))
        yield Step(product, "The rows are independent, so the likelihood is a product:")
        logarithm = equation(log_likelihood, Apply("log", (likelihood,)))
        premises = [*definitions, product, logarithm]
        yield Step(
            verify_chain(logarithm.with_equality(make_sample_sum(self._write_for_row(self.log_mass))), premises),
            "Its logarithm is a sum:",
        )
        yield from self._explain_derivatives(log_likelihood, premises)
        yield Step(
            "Every row has a positive weight, so the Hessian is negative definite and a root of the score is the "
            "maximum. The score is not linear in the coefficients, and in general that root has no closed form."
        )

    def _explain_model(self) -> Generator[Step, None, list[Chain]]:
        index, mean = self._write_for_row(INDEX), self._write_for_row(self.model.mean)
        terms = [make_product([coefficient, *x]) for coefficient, x in self.factors.items()]
        linear = make_sum([*terms, *(offset.with_subscripts("i") for offset in self.offsets)])
        definitions = [equation(index, linear), equation(mean, self._write_for_row(self.inverse))]
        yield from self.explain_symbols()
        yield Step(definitions[0], Prose(t"Row {Name('i')} has the index"))
        yield Step(
            definitions[1], Prose(t"Given the regressors, its response is {self.model.distribution_name} with mean")
        )
        if DENSITY in self.index_derivatives:
            definitions.append(equation(self._write_for_row(DENSITY), self._write_for_row(self.inverse.diff(INDEX))))
            yield Step(definitions[2], "The slope of that mean in the index is the density")
        return definitions

    def explain_symbols(self) -> list[Step]:
        """The step that maps each symbol to its column, if any name differs."""
        pairs = [*zip([Name("y"), *self.regressors], [self.response, *self.names], strict=True), *self.offsets.items()]
        renamed = [Prose(t"{letter} for {name}") for letter, name in pairs if letter != Name(name)]
        return [Step(Prose(t"Write {format_list(renamed)}."))] if renamed else []

    def _explain_derivatives(self, log_likelihood: Call, premises: list[Chain]) -> Iterator[Step]:
        def derive_derivative(factor: sp.Expr, *coefficients: Name) -> Chain:
            regressors = sp.Mul(*(x.symbol for coefficient in coefficients for x in self.factors[coefficient]))
            right = make_sample_sum(
                make_product([self._write_for_row(factor), *[sympy_to_ast(regressors)] * (regressors != 1)])
            )
            left = Derivative(log_likelihood.function, coefficients, partial=len(self.coefficients) > 1)
            return verify_chain(equation(left, right if len(coefficients) == 1 else -right), premises)

        shows_all = len(self.coefficients) <= MAX_EXPANDED_COEFFICIENT_COUNT
        firsts = self.coefficients if shows_all else self.coefficients[-1:]
        pairs = combinations_with_replacement(firsts, 2) if shows_all else [self.coefficients[-2:]]
        slope = self._write_for_row(self.index_derivatives[self.model.mean])
        reason = Prose(t"The mean changes with the index at the rate {slope}, so the chain rule gives the score:")
        yield from introduce_steps(
            reason, (derive_derivative(self.residual, coefficient) for coefficient in firsts), boxed=True
        )
        weight = sp.Add(
            *(self._factor_expression(-self._differentiate_in_index(term)) for term in self._split_residual())
        )
        if weight.is_Add:
            premises.append(equation(self._write_for_row(WEIGHT), self._write_for_row(weight)))
            yield Step(premises[-1], "Differentiating again gives each row the weight")
            weight = WEIGHT
        yield from introduce_steps("The Hessian has the entries", (derive_derivative(weight, *pair) for pair in pairs))
        if not shows_all:
            yield Step("The other first and second derivatives have their own regressors in place of these.")

    def _split_residual(self) -> list[sp.Expr]:
        """The residual as one term if it is a polynomial, and otherwise by term of the log-likelihood."""
        if self.residual.is_polynomial():
            return [self.residual]
        return [self._differentiate_in_index(term) for term in sp.Add.make_args(self.log_mass)]

    def _differentiate_in_index(self, value: sp.Expr) -> sp.Expr:
        return sp.Add(*(value.diff(symbol) * rate for symbol, rate in self.index_derivatives.items()))

    def _factor_expression(self, value: sp.Expr) -> sp.Expr:
        """Factor `value`, with 1 - p and 1 - y instead of p - 1 and y - 1."""
        negated = {self.model.mean - 1: sp.Dummy(), Y - 1: sp.Dummy()}
        factored = sp.factor(value).xreplace({term: -dummy for term, dummy in negated.items()})
        return factored.xreplace({dummy: -term for term, dummy in negated.items()})

    def _write_for_row(self, value: sp.Expr) -> Node:
        """`value` for row i."""
        names = map(Name.from_symbol, (Y, INDEX, DENSITY, WEIGHT, self.model.mean))
        return sympy_to_ast(value).substitute_nodes({name: name.with_subscripts("i") for name in names})
