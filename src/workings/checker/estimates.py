"""Decorated names, such as β̂_1, b* and θ̂_MLE, and the unknowns whose solutions they name."""

from collections.abc import Collection
from dataclasses import replace

from workings.syntax import Name

_METHODS = {"mle", "ml", "ols", "ls", "wls", "gls", "ridge", "min", "max", "opt", "map"}
_ESTIMATED_BY = {"beta": "b", "b": "beta", "alpha": "a", "a": "alpha", "gamma": "c"}
_INTERCEPT_AND_SLOPE = {Name("beta", ("0",)): Name("a"), Name("beta", ("1",)): Name("b")}


def is_decorated(name: Name) -> bool:
    return name.accent in ("hat", "tilde", "check") or bool(name.mark or method_of(name))


def method_of(name: Name) -> str:
    return next((each.lower() for each in name.subscripts if each.lower() in _METHODS), "")


def undecorated(name: Name) -> Name:
    """The name without its accent, mark, method or font."""
    return Name(name.letter, tuple(each for each in name.subscripts if each.lower() not in _METHODS))


def unknown_named_by(name: Name, unknowns: Collection[Name]) -> Name | None:
    """β̂_1 names the solution for β_1, or else for b_1, or else for the b of a + bx."""
    plain, by_plain = undecorated(name), {undecorated(unknown): unknown for unknown in unknowns}
    others = [replace(plain, letter=_ESTIMATED_BY.get(plain.letter, plain.letter))]
    others += [_INTERCEPT_AND_SLOPE[plain]] if plain in _INTERCEPT_AND_SLOPE and len(by_plain) == 2 else []
    return next((by_plain[each] for each in (plain, *others) if each in by_plain), None)


def are_rivals(name: Name, earlier: Name) -> bool:
    """Whether a second name is that of another estimator: β̃ beside β̂, or β̂_OLS beside β̂_ridge."""
    methods = {method_of(name), method_of(earlier)}
    return (name.accent, earlier.accent) == ("tilde", "hat") or (len(methods) == 2 and not methods & {"", "mle", "ml"})
