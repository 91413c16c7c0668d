"""Tests and intervals whose figures are far outside the float range."""

import mpmath
import pytest

from workings import WorkingsError, binomial_test, f_test, t_interval, t_test, z_test


@pytest.mark.parametrize(
    ("compute", "expected"),
    [
        (lambda: t_test("1e400", 1, 1), 2 / mpmath.pi / mpmath.mpf("1e400")),
        (lambda: f_test("1e400", restrictions=2, df=20), mpmath.mpf("1e-3990")),
        (lambda: binomial_test(1, 10, p="1e-400"), mpmath.mpf("1e-399")),
        (lambda: z_test(1e7, 1), mpmath.erfc(mpmath.sqrt(5e13, dps=40))),
        (lambda: z_test(1e5, 1), mpmath.erfc(1e5 / mpmath.sqrt(2))),
    ],
)
def test_tiny_p_value_is_printed_with_its_working(compute, expected):
    result = compute()
    assert float(mpmath.mpf(result.decimal(6)) / expected) == pytest.approx(1, rel=1e-4)
    assert "reject H₀" in repr(result)
    assert "reject" in result.latex()


def test_extreme_level_is_not_rounded_to_zero_or_one_hundred_percent():
    assert repr(z_test(1, 1, alpha="1e-400")).endswith("at 1e-398%")
    assert "(99.9999999999999% confidence)" in repr(t_interval(1, 1, 3, level="0.999999999999999"))


def test_degrees_of_freedom_below_the_limit_are_refused():
    with pytest.raises(WorkingsError, match="at least 1e-100"):
        t_test(1, 1, "1e-400")
