"""Arithmetic and Gram matrices of limb columns, compared with Python integers and fractions."""

from fractions import Fraction

import numpy as np
import pytest
import sympy as sp
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from workings.errors import LimitError
from workings.exact import products
from workings.exact.columns import RationalColumn, combine_columns, compute_cross_product, compute_gram_matrix
from workings.exact.gram import MIN_MODULAR_DIMENSION, GramMatrix
from workings.exact.limbs import BLOCK_SIZE, HALF_BASE, LimbArray
from workings.exact.products import UNSPLIT_BOUND

# Boundary values at which an integer's dtype or limb count changes, or a limb carries.
BOUNDARY_VALUES = sorted(
    {
        sign * (2**power + step)
        for power in (0, 7, 20, 21, 31, 40, 41, 42, 53, 61, 62, 63, 64, 82, 83, 84, 104, 125)
        for step in (-1, 0, 1)
        for sign in (1, -1)
    }
)
integers = st.sampled_from(BOUNDARY_VALUES) | st.integers(-(2**130), 2**130)


@st.composite
def generate_tables(draw, width=3):
    """Generate `width` columns of equal length, each with its own bound on magnitude."""
    length = draw(st.integers(1, 6))
    bounds = [abs(draw(integers)) for _ in range(width)]
    return [[max(-b, min(b, draw(integers))) for _ in range(length)] for b in bounds]


def make_limb_column(values, scale=1):
    return RationalColumn(LimbArray.from_integers(values), scale)


def column_to_fractions(column):
    return [Fraction(value.p, value.q) for value in column]


def compute_inner_product(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


@given(generate_tables(), st.lists(st.integers(1, 10**6), min_size=3, max_size=3))
def test_gram_matrix_matches_fractions(table, denominators):
    exact = [[Fraction(value, q) for value in column] for column, q in zip(table, denominators, strict=True)]
    expected = [[str(compute_inner_product(a, b)) for b in exact] for a in exact]
    for columns in (
        [make_limb_column(c, fmpq(1, q)) for c, q in zip(table, denominators, strict=True)],
        [*map(RationalColumn.from_rationals, exact)],
    ):
        assert [list(map(str, row)) for row in compute_gram_matrix(columns).tolist()] == expected


@given(generate_tables(2), integers, integers)
def test_arithmetic_matches_python_integers(table, u, v):
    (a, b), (x, y) = table, map(make_limb_column, table)
    assert column_to_fractions(x * y) == [p * q for p, q in zip(a, b, strict=True)]
    assert column_to_fractions(x**3 - y) == [p**3 - q for p, q in zip(a, b, strict=True)]
    assert column_to_fractions(combine_columns([x, y], [u, v])) == [u * p + v * q for p, q in zip(a, b, strict=True)]
    assert column_to_fractions((x - y).compute_signs()) == [(p > q) - (p < q) for p, q in zip(a, b, strict=True)]
    assert int(compute_cross_product([x * y], [x + u])[0, 0]) == sum(p * q * (p + u) for p, q in zip(a, b, strict=True))


def test_arithmetic_on_pairs_of_boundary_values():
    for a in BOUNDARY_VALUES:
        x = make_limb_column([a, -a, a - 1])
        assert column_to_fractions(x) == [a, -a, a - 1]
        for b in BOUNDARY_VALUES[::5]:
            y = make_limb_column([b, b, 1])
            assert column_to_fractions(x * y + x) == [a * b + a, -a * b - a, 2 * a - 2]
            assert int(compute_cross_product([x], [y])[0, 0]) == a - 1


@pytest.mark.parametrize("length", [BLOCK_SIZE - 1, BLOCK_SIZE, BLOCK_SIZE + 1, 3 * BLOCK_SIZE + 5])
@pytest.mark.parametrize(
    "value",
    [
        HALF_BASE,
        HALF_BASE - 1,
        HALF_BASE + 1,
        UNSPLIT_BOUND - 1,
        -UNSPLIT_BOUND,
        UNSPLIT_BOUND + 1,
        2**31 - 1,
        2**41 + HALF_BASE - 1,
        2**62 - 1,
        -(2**83) - 2**62,
    ],
)
@pytest.mark.parametrize("limb_threshold", [0, 64], ids=["long runs", "short runs"])
def test_full_blocks_of_the_largest_limbs(length, value, limb_threshold, monkeypatch):
    monkeypatch.setattr(products, "SHORT_RUN_LIMB_THRESHOLD", limb_threshold)
    values = [value] * (length - 1) + [1]
    assert int(compute_gram_matrix([make_limb_column(values)])[0, 0]) == value**2 * (length - 1) + 1


@pytest.mark.parametrize(("limb_threshold", "value"), [(0, HALF_BASE - 1), (64, UNSPLIT_BOUND)])
def test_sum_of_products_exceeding_int64_is_exact(limb_threshold, value, monkeypatch):
    monkeypatch.setattr(products, "SHORT_RUN_LIMB_THRESHOLD", limb_threshold)
    length = 2**63 // value**2 + 3
    column = RationalColumn(LimbArray(np.broadcast_to(np.int32(value), (1, length)), value))
    assert int(compute_gram_matrix([column])[0, 0]) == length * value**2 > 2**63


def test_input_above_size_limits_raises(monkeypatch):
    monkeypatch.setattr(products, "MAX_LIMB_PRODUCT_COUNT", 100)
    with pytest.raises(LimitError, match="Round them"):
        compute_gram_matrix([make_limb_column([2**200] * 5)])
    with pytest.raises(LimitError, match="common denominator"):
        RationalColumn.from_rationals(Fraction(1, q) for q in range(1, 40_000))


def test_modular_inverse_diagonal_matches_full_inverse():
    table = np.random.default_rng(0).integers(-(10**9), 10**9, (MIN_MODULAR_DIMENSION + 2, 40))
    *columns, last = (make_limb_column(values, fmpq(3, 10**j)) for j, values in enumerate(table))
    matrix, _ = GramMatrix.with_products(columns, last)
    inverse = compute_gram_matrix(columns).inv()
    assert matrix.inverse_diagonal == [inverse[j, j] for j in range(len(columns))]


def test_a_column_is_a_sequence_of_rationals():
    column = RationalColumn.from_rationals([Fraction(1, 3), 2, sp.Rational(-5, 2)])
    assert (len(column), column[2], list(column)[0]) == (3, sp.Rational(-5, 2), sp.Rational(1, 3))  # noqa: RUF015
