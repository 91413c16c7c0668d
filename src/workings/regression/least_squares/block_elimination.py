"""Normal equations in matrices, solved by inversion. Several unknown vectors are solved by block elimination."""

from dataclasses import dataclass

import sympy as sp

from workings.answer import Prose
from workings.regression.least_squares.derivation import MinimizeDerivation, RequiredProperty
from workings.regression.least_squares.matrix_terms import (
    MatrixExpander,
    MatrixTerm,
    collect_terms,
    multiply_terms,
    scale_terms,
)
from workings.regression.least_squares.objective import make_no_minimum_error
from workings.syntax import Chain, Mul, Name, Node, Power, equation, get_terms, make_product, make_sum, sympy_to_ast


@dataclass(frozen=True)
class BlockSystem:
    """The system `left` × `unknowns` = `right`. Each entry is a list of matrix terms."""

    unknowns: list[Name]
    left: list[list[list[MatrixTerm]]]
    right: list[list[MatrixTerm]]

    def write_equations(self, expander: MatrixExpander) -> list[Chain]:
        return [
            equation(
                make_sum(
                    [
                        term
                        for a, b in zip(row, self.unknowns, strict=True)
                        if a
                        for term in get_terms(multiply_unknown(expander, a, b))
                    ]
                ),
                expander.terms_to_node(right),
            )
            for row, right in zip(self.left, self.right, strict=True)
        ]

    def eliminate_first(self, inverse: list[MatrixTerm]) -> BlockSystem:
        """Return the Schur complement system, given the `inverse` of the first pivot."""

        def subtract_product(
            entry: list[MatrixTerm], row: list[list[MatrixTerm]], pivot_row_entry: list[MatrixTerm]
        ) -> list[MatrixTerm]:
            return collect_terms(
                [*entry, *scale_terms(multiply_terms(row[0], inverse, pivot_row_entry), sp.S.NegativeOne)]
            )

        left = [
            [
                subtract_product(entry, row, pivot_row_entry)
                for entry, pivot_row_entry in zip(row[1:], self.left[0][1:], strict=True)
            ]
            for row in self.left[1:]
        ]
        right = [
            subtract_product(entry, row, self.right[0])
            for entry, row in zip(self.right[1:], self.left[1:], strict=True)
        ]
        return BlockSystem(self.unknowns[1:], left, right)


def solve_block_system(
    derivation: MinimizeDerivation, expander: MatrixExpander, system: BlockSystem, required_property: RequiredProperty
) -> None:
    """Add a boxed formula for each unknown. Each inverted matrix must have `required_property`."""
    first, *others = system.unknowns
    equations = system.write_equations(expander)
    if not (pivot := system.left[0][0]):
        raise make_no_minimum_error("its normal equations do not fix the unknowns separately, whatever the data")
    other_terms = [
        term
        for a, b in zip(system.left[0][1:], others, strict=True)
        for term in multiply_terms(a, expander.expand_node(b))
    ]
    right = [*system.right[0], *scale_terms(other_terms, sp.S.NegativeOne)]
    inverse, reason = invert_terms(derivation, expander, pivot, required_property)
    formula = multiply_inverse(expander, inverse, right)
    if inverse[0].word and right:
        # The pivot stays one factor, so that its value on data is reused.
        derivation.normal_equations.append(
            equation(Mul((expander.terms_to_node(pivot), first)), expander.terms_to_node(right))
        )
    isolated = equation(first, formula)
    if others:
        derivation.add_deduction(isolated, equations[:1], Prose(t"Take the first equation. {reason}"))
        reduced = system.eliminate_first(inverse)
        derivation.add_deductions(
            reduced.write_equations(expander), equations[1:], [isolated], "Substitute this into the rest:"
        )
        solve_block_system(derivation, expander, reduced, required_property)
        reason = Prose(t"The first unknown then follows:")
    derivation.deduce_estimate(isolated, equations[:1], reason)


def invert_terms(
    derivation: MinimizeDerivation,
    expander: MatrixExpander,
    matrix: list[MatrixTerm],
    required_property: RequiredProperty,
    punctuation: str = ":",
) -> tuple[list[MatrixTerm], Prose]:
    """Return the inverse of `matrix` and the step's reason, which ends in `punctuation`.

    `required_property` of `matrix` is recorded as a precondition.
    """
    if len(matrix) == 1 and not matrix[0].word:
        reason = Prose(t"Divide through{punctuation}")
        if matrix[0].scalar.is_negative:
            raise make_no_minimum_error("it does not curve upwards in every direction")
        if not matrix[0].scalar.is_number:
            reason = Prose(
                t"If {derivation.add_precondition(sympy_to_ast(matrix[0].scalar), RequiredProperty.POSITIVE)}, "
                t"divide by it{punctuation}"
            )
        return [MatrixTerm(1 / matrix[0].scalar, ())], reason
    reason = Prose(
        t"If {derivation.add_precondition(expander.terms_to_node(matrix), required_property)}, multiply by its "
        t"inverse{punctuation}"
    )
    match matrix:
        case [MatrixTerm(scalar, (Power(base),))]:
            return scale_terms(expander.expand_node(base), 1 / scalar), reason
        case [MatrixTerm(scalar, word)]:
            return [MatrixTerm(1 / scalar, (make_product([*word]) ** -1,))], reason
    return [MatrixTerm(sp.S.One, (expander.terms_to_node(matrix) ** -1,))], reason


def multiply_inverse(expander: MatrixExpander, inverse: list[MatrixTerm], right: list[MatrixTerm]) -> Node:
    """Return `inverse` × `right`, without distributing over a sum in `right`."""
    if len(right) < 2 or len(inverse) > 1 or not inverse[0].word:
        return expander.terms_to_node(multiply_terms(inverse, right))
    scalar, word = inverse[0]
    return make_product([*word]) * expander.terms_to_node(scale_terms(right, scalar))


def multiply_unknown(expander: MatrixExpander, coefficient: list[MatrixTerm], unknown: Name) -> Node:
    if len(coefficient) > 1:
        return expander.terms_to_node(coefficient) * unknown
    return expander.terms_to_node(multiply_terms(coefficient, expander.expand_node(unknown)))
