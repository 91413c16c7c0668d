"""The JSON representation of a fit's results."""

from collections.abc import Callable
from typing import Any

import sympy as sp
from flint import fmpq

from workings.errors import WorkingsError
from workings.exact.decimals import round_decimal
from workings.regression.fitting.fit import Fit

JSON_DIGITS = 20


def fit_to_record(fit: Fit, robust: bool) -> dict[str, Any]:
    """Rationals are exact, as "7/5". A standard error is a decimal, beside its exact square. None is "not defined"."""
    variances = _compute_if_defined(lambda: fit.compute_variances(robust=robust))
    return {
        "n": fit.n,
        "dropped": fit.dropped,
        "df": fit.df,
        "coef": {name: _format_fraction(value) for name, value in fit.coef.items()},
        "se": variances
        and {name: _format_decimal(value) for name, value in (fit.robust_se if robust else fit.se).items()},
        "variance": variances and {name: _format_fraction(value) for name, value in variances.items()},
        "covariance": "HC1" if robust else "classical",
        **{name: _format_fraction(getattr(fit, name)) for name in ("ssr", "sse", "sst")},
        "r2": _compute_if_defined(lambda: _format_fraction(fit.r2)),
        "adjusted_r2": _compute_if_defined(lambda: _format_fraction(fit.adjusted_r2)),
        "centred": fit.has_intercept,
        "notes": fit.notes,
    }


def _compute_if_defined(compute: Callable[[], Any]) -> Any:
    try:
        return compute()
    except WorkingsError:
        return None


def _format_fraction(value: sp.Rational) -> str:
    """FLINT prints integers of any length, where Python stops at 4,300 digits."""
    return str(fmpq(value.p, value.q))


def _format_decimal(value: sp.Expr) -> str:
    return str(round_decimal(value, JSON_DIGITS))
