import pytest

from workings import check


@pytest.mark.parametrize(
    ("step", "is_wrong"),
    [
        (r"\prod_{t=1}^T (1 + r) = (1 + r)^T", False),
        (r"\prod_{t=1}^T \lambda e^{-\lambda x_t} = \lambda^T e^{-\lambda \sum_{t=1}^T x_t}", False),
        (r"\prod_{t=1}^T \lambda e^{-\lambda x_t} = \lambda^T e^{\lambda \sum_{t=1}^T x_t}", True),
    ],
)
def test_a_scalar_to_the_power_t_is_no_transpose(step, is_wrong):
    assert check(f"$${step}$$").status == is_wrong
