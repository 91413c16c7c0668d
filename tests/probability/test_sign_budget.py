from itertools import pairwise

import sympy as sp

from workings.probability.model.conditions import find_sign


def test_sign_of_an_expression_too_large_to_expand_is_undetermined():
    letters = sp.symbols("a:z")
    assert find_sign(sp.Mul(*(x + y + 1 for x, y in pairwise(letters))) - 1) is None
