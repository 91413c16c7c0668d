"""The statistics of a sample of symbolic size. Each is one symbol, which SymPy's solvers treat as a constant."""

from collections.abc import Iterable, Mapping

import sympy as sp

from workings.likelihood.model.density import DensityModel, make_real_symbol
from workings.probability.model.conditions import find_sign, make_inequality
from workings.syntax import Name


class SampleStatistics:
    def __init__(self, density: DensityModel) -> None:
        self.density = density
        self.used_names = {symbol.name for symbol in (*density.observed, *density.unknowns, *density.constants)}
        self.n = sp.Symbol(self.pick_unused_name("n", "m", "N", "M"), real=True)
        self.index = sp.Symbol(self.pick_unused_name("i", "j", "k", "l"))
        self.summands: dict[sp.Dummy, sp.Expr] = {}
        columns = (density.variable, *density.regressors)
        self.means = {x: make_real_symbol(Name.from_symbol(x).with_accent("bar")) for x in columns}
        x = Name.from_symbol(density.variable)
        self.minimum, self.maximum = (make_real_symbol(x.with_subscripts(f"({rank})")) for rank in (1, self.n))
        self.median = make_real_symbol(x.with_accent("tilde"))
        self.estimator_symbols = {
            parameter: make_real_symbol(Name.from_symbol(parameter).with_accent("hat"))
            for parameter in density.unknowns
        }

    def pick_unused_name(self, *letters: str) -> str:
        """The first of `letters` that the density does not use."""
        return next((letter for letter in letters if letter not in self.used_names), letters[-1])

    def intern_sum(self, summand: sp.Expr) -> sp.Dummy:
        """The symbol for the sum of `summand` over the sample."""
        existing = next((symbol for symbol, other in self.summands.items() if other == summand), None)
        if existing is None:
            existing = sp.Dummy(f"S{len(self.summands)}", real=True)
            self.summands[existing] = summand
        return existing

    def find_sums(self, value: sp.Basic) -> list[sp.Dummy]:
        symbols = value.free_symbols
        return [symbol for symbol in self.summands if symbol in symbols]

    def find_symbols(self, value: sp.Basic) -> set[sp.Symbol]:
        """The symbols in `value`, with those inside its sums."""
        return value.free_symbols.union(*(self.find_symbols(self.summands[total]) for total in self.find_sums(value)))

    def sum_over_sample(self, value: sp.Expr, extracted: Iterable[sp.Symbol] = ()) -> sp.Expr:
        """Sum `value` over the sample by term. The parameters in `extracted` are moved out of sums if possible."""
        extracted, terms = list(extracted), []
        for term in sp.Add.make_args(value):
            coefficient, summand = self._split_coefficient(term)
            if summand.has(*extracted) and (pairs := self._extract_parameters(summand, extracted)):
                terms += [
                    coefficient * factor * (self.n if inner_summand == 1 else self.intern_sum(inner_summand))
                    for factor, inner_summand in pairs
                ]
            elif summand.is_Add and not summand.has(*self.density.unknowns):
                terms.append(coefficient * self.sum_over_sample(summand))
            else:
                terms.append(coefficient * (self.n if summand == 1 else self.intern_sum(summand)))
        return sp.Add(*terms)

    def substitute_values(self, value: sp.Expr, values: Mapping[sp.Symbol, sp.Expr]) -> sp.Expr:
        """Substitute `values` into `value`, and into the summands of its sums."""
        substituted_sums = {
            total: self.intern_sum(self.substitute_values(self.summands[total], values))
            for total in self.find_sums(value)
        }
        return value.xreplace({**substituted_sums, **values})

    def differentiate_sums(self, value: sp.Expr, parameter: sp.Symbol) -> sp.Expr:
        """The derivative of `value`, through its sums too."""
        totals = [total for total in self.find_sums(value) if parameter in self.find_symbols(total)]
        inner = (
            value.diff(total) * self.intern_sum(self.differentiate_sums(self.summands[total], parameter))
            for total in totals
        )
        return sp.Add(value.diff(parameter), *inner)

    def count_operations(self, value: sp.Expr) -> int:
        """The operation count of `value`, including its summands."""
        return int(sp.count_ops(value)) + sum(
            2 + self.count_operations(self.summands[total]) for total in self.find_sums(value)
        )

    def sums_to_means(self, value: sp.Expr) -> sp.Expr:
        """Replace Σx by n x̄, and the total of the case counts by n."""
        means = {self.intern_sum(x): self.n * mean for x, mean in self.means.items()}
        counts = sp.Add(*(self.sum_over_sample(piece.weight) for piece in self.density.pieces))
        return self.substitute_values(value.subs(counts, self.n), means)

    def merge_sums(self, value: sp.Expr) -> sp.Expr:
        """`value` with added sums merged where their terms cancel: Σ y for Σ x y + Σ (1 - x) y."""

        def merge_terms(addition: sp.Expr) -> sp.Expr:
            terms = [term for term in addition.args if term.as_coeff_Mul()[1] in self.summands]
            if len(terms) < 2:
                return addition
            merged = self.sum_over_sample(sp.expand_mul(sp.Add(*terms).xreplace(self.summands)))
            has_cancelled = len(self.find_sums(merged)) < len(terms)
            return addition - sp.Add(*terms) + merged if has_cancelled else addition

        return value.replace(lambda node: node.is_Add, merge_terms)

    def means_to_sums(self, value: sp.Expr) -> sp.Expr:
        return self.substitute_values(value, {mean: self.intern_sum(x) / self.n for x, mean in self.means.items()})

    def find_sign_conditions(self, value: sp.Basic) -> list[sp.Basic]:
        """A sign condition for each sum in `value` whose summand has one sign under the current assumptions."""
        sides = ((total, find_sign(self.summands[total])) for total in self.find_sums(value))
        return [make_inequality(side * total, 0) for total, side in sides if side]

    def to_indexed(self, value: sp.Expr) -> sp.Expr:
        """`value` in terms of SymPy's `Sum` and `Indexed`."""
        indexed = {x: sp.IndexedBase(x.name)[self.index] for x in self.density.observed}
        limits = self.index, 1, self.n
        sums = {total: sp.Sum(self.to_indexed(self.summands[total]), limits) for total in self.find_sums(value)}
        return value.xreplace(indexed | sums)

    def export_expression(self, value: sp.Basic) -> sp.Basic:
        """`value` for the caller: in sums instead of means, and in the caller's symbols or else plain ones."""
        expression = self.to_indexed(self.means_to_sums(value))
        indexed = {self.density.variable: self.to_indexed(self.density.variable)}
        for case, (_, conditions) in self.density.cases.items():
            event = sp.And(*map(_to_relational, conditions)).xreplace(indexed)
            expression = expression.xreplace({self.to_indexed(case): sp.Piecewise((1, event), (0, True))})
        caller_symbols = {symbol.name: symbol for symbol in self.density.given_symbols}
        expression = expression.xreplace(self.density.powers)
        return expression.xreplace(
            {s: caller_symbols.get(s.name, sp.Symbol(s.name)) for s in expression.atoms(sp.Symbol) if s.is_real}
        )

    def _split_coefficient(self, term: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
        """Split `term` into a constant coefficient and a summand, normalized to x - μ rather than 2μ - 2x."""
        coefficient, factors = sp.S.One, []
        for factor in sp.Mul.make_args(term):
            base, exponent = factor.as_base_exp()
            if base.is_Add and exponent.is_Integer and base.has(*self.density.observed):
                scale, base = sp.factor_terms(base).as_independent(*self.density.observed, as_Add=False)
                leading = next((addend for addend in sp.Add.make_args(base) if addend.has(self.density.variable)), base)
                if base.has(*self.density.unknowns) and base.is_Add and leading.could_extract_minus_sign():
                    scale, base = -scale, -base
                coefficient, factor = coefficient * scale**exponent, base**exponent
            factors.append(factor)
        constant_factor, summand = sp.Mul(*factors).as_independent(*self.density.observed, as_Add=False)
        return coefficient * constant_factor, summand

    def _extract_parameters(self, summand: sp.Expr, extracted: list[sp.Symbol]) -> list[tuple[sp.Expr, sp.Expr]] | None:
        """Expand `summand` into pairs of a coefficient and a summand free of `extracted`. None if impossible."""
        pairs = [self._split_coefficient(term) for term in sp.Add.make_args(sp.expand(summand, force=True))]
        return None if any(inner_summand.has(*extracted) for _, inner_summand in pairs) else pairs


def _to_relational(condition: sp.Basic) -> sp.Basic:
    return condition.args[1].as_relational(condition.args[0]) if isinstance(condition, sp.Contains) else condition
