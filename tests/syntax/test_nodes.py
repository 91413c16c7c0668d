import pytest
import sympy as sp

from workings.syntax import (
    Add,
    Brackets,
    Chain,
    Div,
    Mul,
    Name,
    Neg,
    Power,
    equation,
    find_names,
    find_nodes,
    make_product,
    make_sum,
    strip_brackets,
    sympy_to_ast,
)

a, b, x = map(Name, "abx")


def test_operators_build_trees_without_simplifying():
    assert a + b - a == Add((a, b, Neg(a)))
    assert 2 * a * b / a**1 == Div(Mul((sympy_to_ast(2), a, b)), Power(a, sympy_to_ast(1)))
    assert a * b != b * a


def test_an_empty_sum_is_zero_and_an_empty_product_one():
    assert (make_sum([]), make_product([]), make_sum([a])) == (sympy_to_ast(0), sympy_to_ast(1), a)


def test_substitution_replaces_every_occurrence_once():
    assert equation(a**a, x).substitute_nodes({a: a + 1}) == equation((a + 1) ** (a + 1), x)


def test_find_nodes_returns_distinct_nodes_in_preorder():
    assert find_names(a / (b + a), x) == [a, b, x]
    assert find_nodes(Power, (a**b) ** x) == [(a**b) ** x, a**b]


def test_strip_brackets_removes_only_grouping_brackets():
    assert strip_brackets(Brackets((Brackets((a,), "[]"),))) == a
    assert strip_brackets(Brackets((a, b))) == Brackets((a, b))


def test_chain_skips_duplicate_equalities():
    assert equation(a, a, b, b).sides == (a, b)
    assert Chain(a).with_link("≈", a).sides == (a, a)


@pytest.mark.parametrize(
    "name",
    [
        x,
        Name("SSR"),
        Name("beta", ("1",), "hat"),
        Name("X", ("i", "k-1"), "bar", True),
        Name("b", mark="*"),
        Name("lambda"),
        Name("wage", ("i",), "bar"),
        Name("that"),
        Name("log_wage"),
        Name("1", bold=True),
    ],
)
def test_name_round_trips_through_its_symbol(name):
    assert Name.from_symbol(name.symbol) == name


def test_lamda_symbol_parses_as_lambda():
    assert Name.from_symbol(sp.Symbol("lamda")) == Name("lambda")
