"""Scalar normal equations, solved by substituting each equation into the remaining ones."""

from dataclasses import dataclass

import sympy as sp

from workings.answer import Prose
from workings.regression.least_squares.arguments import choose_unused_letter, find_sums
from workings.regression.least_squares.derivation import MinimizeDerivation, RequiredProperty
from workings.regression.least_squares.objective import make_no_minimum_error
from workings.regression.least_squares.scalar_converter import ScalarConverter
from workings.syntax import Add, Chain, Div, Name, Node, Sum, equation


@dataclass(frozen=True)
class NormalEquations:
    """The system `left` × `unknowns` = `right` with a symmetric `left`. Positive pivots imply a unique minimum."""

    unknowns: list[sp.Symbol]
    left: sp.Matrix
    right: sp.Matrix

    def write_equations(self, converter: ScalarConverter) -> list[Chain]:
        return [
            equation(
                converter.write_sum(a * b for a, b in zip(row, self.unknowns, strict=True)),
                converter.sympy_to_node(right),
            )
            for row, right in zip(self.left.tolist(), self.right, strict=True)
        ]

    def eliminate_first(self) -> NormalEquations:
        """Return the remaining equations after the substitution of the first, multiplied by its pivot."""
        pivot, row = self.left[0, 0], self.left[0, 1:]
        if row.is_zero_matrix:
            return NormalEquations(self.unknowns[1:], self.left[1:, 1:], self.right[1:, :])
        left = pivot * self.left[1:, 1:] - row.T * row
        right = pivot * self.right[1:, :] - row.T * self.right[0]
        return NormalEquations(
            self.unknowns[1:], left.applyfunc(_expand_if_shorter), right.applyfunc(_expand_if_shorter)
        )


def _expand_if_shorter(value: sp.Expr) -> sp.Expr:
    return min(value, sp.expand(value), key=sp.count_ops)


def solve_normal_equations(
    derivation: MinimizeDerivation, converter: ScalarConverter, system: NormalEquations
) -> sp.Expr:
    """Add a boxed formula for each unknown. For one or two unknowns, return the determinant of `system`."""
    # Assumed moments can cancel between two equations, which names for the coefficients would hide.
    may_cancel = derivation.original.assumptions and not find_sums(derivation.original.formula)
    if len(system.unknowns) > (2 if may_cancel else 1):
        system = _abbreviate_coefficients(derivation, converter, system)
    first, *others = system.unknowns
    equations = system.write_equations(converter)
    derivation.normal_equations.append(equations[0])
    pivot = system.left[0, 0]
    numerator_node = converter.write_sum(
        [system.right[0], *(-a * b for a, b in zip(system.left[0, 1:], others, strict=True))]
    )
    isolated = equation(Name.from_symbol(first), _make_quotient(converter, numerator_node, pivot))
    division_reason = _explain_division(derivation, converter, pivot)
    if not others or system.left[0, 1:].is_zero_matrix:
        derivation.deduce_estimate(isolated, equations[:1], division_reason)
        return pivot * solve_normal_equations(derivation, converter, system.eliminate_first()) if others else pivot

    derivation.add_deduction(isolated, equations[:1], Prose(t"Take the first equation. {division_reason}"))
    reduced = system.eliminate_first()
    reason = Prose(t"Substitute this into the {'others' if others[1:] else 'second'}, and collect the terms:")
    derivation.add_deductions(reduced.write_equations(converter), equations[1:], equations[:1], reason)
    determinant = solve_normal_equations(derivation, converter, reduced)
    if len(others) == 1:
        by_symmetry = system.left[1, 1] * system.right[0] - system.left[0, 1] * system.right[1]
        isolated = equation(
            Name.from_symbol(first),
            _make_quotient(converter, converter.sympy_to_node(sp.expand(by_symmetry)), determinant),
        )
    derivation.deduce_estimate(isolated, equations[: 1 if others[1:] else 2], "Put this back into the first equation:")
    return determinant


def _make_quotient(converter: ScalarConverter, numerator_node: Node, pivot: sp.Expr) -> Node:
    """Return `numerator_node`/`pivot`, reduced only if a factor cancels."""
    numerator = converter.node_to_sympy(numerator_node)
    reduced_fraction = sp.cancel(numerator / pivot)
    if (
        pivot.is_number
        or sp.gcd(numerator, pivot) != 1
        or sp.denom(sp.together(numerator)) * sp.denom(sp.together(pivot)) != 1
    ):
        return converter.sympy_to_node(reduced_fraction)
    return Div(numerator_node, converter.sympy_to_node(pivot))


def _explain_division(derivation: MinimizeDerivation, converter: ScalarConverter, pivot: sp.Expr) -> Prose:
    signed = converter.attach_signs(sp.factor(pivot))
    if signed.is_nonpositive:
        raise make_no_minimum_error("it does not curve upwards in every direction")
    if signed.is_positive:
        if not pivot.is_number:
            # The working omits the proviso for n and σ, but values must still satisfy it.
            derivation.add_precondition(converter.sympy_to_node(pivot), RequiredProperty.POSITIVE)
        return Prose(t"Solve for the unknown:") if pivot == 1 else Prose(t"Divide by {converter.sympy_to_node(pivot)}:")
    return Prose(
        t"Provided that {derivation.add_precondition(converter.sympy_to_node(pivot), RequiredProperty.POSITIVE)}, "
        t"divide by it:"
    )


def _abbreviate_coefficients(
    derivation: MinimizeDerivation, converter: ScalarConverter, system: NormalEquations
) -> NormalEquations:
    """Return `system` with a name for each long coefficient: S₁₂ on the left, and S₁y on the right."""
    size = len(system.unknowns)
    letter = choose_unused_letter("STUVW", derivation.used_names[2:])
    entries = {(str(j + 1), str(k + 1)): system.left[j, k] for j in range(size) for k in range(j, size)}
    entries |= {(str(j + 1), "y"): system.right[j] for j in range(size)}
    names: dict[sp.Expr, Name] = {}
    for subscripts, entry in entries.items():
        if (subexpression := _find_long_subexpression(converter, entry)) is not None:
            names.setdefault(subexpression, Name(letter, subscripts))
    derivation.add_definitions(
        {name: converter.sympy_to_node(subexpression) for subexpression, name in names.items()},
        "Name the coefficients:",
    )
    symbols = {subexpression: name.symbol for subexpression, name in names.items()}
    shorter = NormalEquations(system.unknowns, system.left.xreplace(symbols), system.right.xreplace(symbols))
    if names:
        definitions = [equation(name, derivation.formulas[name]) for name in names.values()]
        derivation.add_deductions(
            shorter.write_equations(converter), system.write_equations(converter), definitions, "The equations become"
        )
    return shorter


def _find_long_subexpression(converter: ScalarConverter, entry: sp.Expr) -> sp.Expr | None:
    """Return `entry` if it has several products, or else a sum of deviations in it, or None."""
    if sum(term.is_Mul or term.is_Pow for term in sp.Add.make_args(entry)) > 1:
        return entry
    sums = {
        symbol: node
        for symbol in sorted(entry.free_symbols, key=str)
        if isinstance(node := converter.opaque_nodes.get(symbol), Sum)
    }
    return next((symbol for symbol, node in sums.items() if any(isinstance(x, Add) for x in node.walk_tree())), None)
