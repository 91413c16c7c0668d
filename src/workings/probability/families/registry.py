"""The registry of named families. Each subclass of `Declared` that sets `family` is added when it is defined."""

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

from workings.syntax.families import BUILTIN_FAMILIES, FAMILY_NAMES, FamilyNames


class Parameterization(NamedTuple):
    """One convention for the values in `Family(a, b)`. `constructor` takes them in that order, as SymPy values."""

    constructor: Callable[..., Any]
    # The clause that completes "it holds if ..." in a verdict that depends on this convention.
    description: str = ""
    # Lowercase words that select this convention when they occur near a declaration.
    cue_words: tuple[str, ...] = ()

    @property
    def parameter_names(self) -> tuple[str, ...]:
        return tuple(name for name in inspect.signature(self.constructor).parameters if name != "name")

    def create_variable(self, *values: object) -> Any:
        return self.constructor(**dict(zip(self.parameter_names, values, strict=True)))


FAMILY_CLASSES: dict[str, Any] = {}


def register_family(family_class: Any) -> None:
    """Register `family_class` if it sets `family`. A redefinition replaces any class but a built-in one."""
    attributes = vars(family_class)
    family = attributes.get("family")
    if not family or not isinstance(family, str):
        return
    if family in BUILTIN_FAMILIES:
        FAMILY_CLASSES.setdefault(family, family_class)
        return
    latex_names, prose_names = (attributes.get(key, ()) for key in ("latex_names", "prose_names"))
    if isinstance(latex_names, str) or isinstance(prose_names, str):
        raise TypeError(f"latex_names and prose_names of {family_class.__name__} must be tuples of strings.")
    FAMILY_CLASSES[family] = family_class
    FAMILY_NAMES[family] = FamilyNames(
        family, latex_names=(family, *latex_names), prose_names=tuple(map(str.lower, (family, *prose_names)))
    )


def get_parameterizations(family: str) -> tuple[Parameterization, ...]:
    """Return the conventions of `family`, the usual one first. The default is the signature of its class."""
    if (family_class := FAMILY_CLASSES.get(family)) is None:
        return ()
    return vars(family_class).get("parameterizations") or (Parameterization(family_class),)


def get_parameter_letter(family: str, parameter_name: str) -> str:
    """Return the letter of the `Parameter` called `parameter_name` in `family`, or that name if there is none."""
    return getattr(getattr(FAMILY_CLASSES[family], parameter_name, None), "letter", parameter_name)
