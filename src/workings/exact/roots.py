"""Certified root finding for an increasing function."""

from collections.abc import Callable

from flint import arb, ctx

MAX_SECANT_ITERATIONS = 200


def find_root(function: Callable[[arb], arb]) -> arb:
    """Return a ball around the root of `function`, to 2/3 of FLINT's precision, or NaN if that precision is too low."""
    low, high = _find_bracket(function)
    tolerance = arb(2) ** -(2 * ctx.prec // 3) * abs(low).max(abs(high))
    guess = _run_secant(function, low, high, tolerance)
    low, high = (guess - tolerance).mid(), (guess + tolerance).mid()
    return low.union(high) if function(low) < 0 < function(high) else arb.nan()


def _find_bracket(function: Callable[[arb], arb]) -> tuple[arb, arb]:
    """Return a lower and an upper bound on the root, by doubling the step away from 0."""
    direction = 1 if function(arb(0)) < 0 else -1
    near, far = arb(0), arb(direction)
    while direction * function(far) < 0:
        near, far = far, 2 * far
    return (near, far)[::direction]


def _run_secant(function: Callable[[arb], arb], low: arb, high: arb, tolerance: arb) -> arb:
    """Run the secant method, with a bisection step whenever the secant step leaves the bracket."""
    previous, previous_value, guess = low, function(low), high
    for _ in range(MAX_SECANT_ITERATIONS):
        value = function(guess)
        if not (value < 0 or value > 0):
            break
        low, high = (guess, high) if value < 0 else (low, guess)
        step = (value * (guess - previous) / (value - previous_value)).mid()
        previous, previous_value, guess = guess, value, (guess - step).mid()
        if abs(step) < tolerance / 4:
            break
        if not low < guess < high:
            guess = ((low + high) / 2).mid()
    return guess
