"""Every working is true as it is printed, and says all that it relies on."""

import pytest

from workings import binomial_test, check, f_test, rate_interval, t_interval, t_test, z_interval, z_test

NEAR_A_THOUSAND = [1000.123457, 1000.123981, 1000.124302, 1000.122875, 1000.123599, 1000.124111, 1000.123002]


@pytest.mark.parametrize(
    "answer",
    [
        lambda: binomial_test(48, 50, alternative="greater"),
        lambda: binomial_test(14, 20, p="1/3"),
        lambda: t_test(NEAR_A_THOUSAND, null=1000.123),
        lambda: t_test(0.0541, 0.0136, 520, alternative="less"),
        lambda: z_test(mean=5.2, sd=1.1, n=25, null=5),
        lambda: f_test(ssr=(198.311, 183.186), restrictions=3, df=347),
        lambda: t_interval([k * k % 17 + 0.123 for k in range(30)]),
        lambda: z_interval([1, 2, 6], sd=2),
        lambda: rate_interval([1, 2, 3.5], shape=2),
    ],
)
def test_the_checker_finds_nothing_wrong_or_unchecked(answer):
    assert check(answer().latex()).status == 0
