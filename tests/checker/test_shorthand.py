import pytest

from workings import check


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("$$LR = 3$$ $$LR^2 = 9$$", 0),
        (r"$$L(p) := p^2$$ $$LR = L(1)/L(0.5)$$ $$2LR = 8$$", 0),
        ("$$LR = 3$$ $$LR^2 = 6$$", 1),
    ],
)
def test_a_run_of_letters_that_is_defined_is_one_name(text, status):
    assert check(text).status == status


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (r"10 + 9 + \dots + 1 = 55", 0),
        (r"10 \cdot 9 \cdots 1 = 10!", 0),
        (r"1 + 3 + 5 + \dots + 19 = 100", 0),
        (r"1 + 3 + 5 + \dots + 19 = 190", 1),
        (r"\frac12 + \frac14 + \dots + \frac1{32} = \frac{31}{32}", 3),
        (r"1 + q + \dots + q^5 = \frac{1 - q^6}{1 - q}", 0),
        (r"\underbrace{c + \dots + c}_{10 \text{ times}} = 10c", 0),
        (r"\underbrace{p \cdot p \cdots p}_{k} = p^k", 0),
    ],
)
def test_dots_continue_only_a_pattern_that_is_clear(text, status):
    assert check(f"$${text}$$").status == status
