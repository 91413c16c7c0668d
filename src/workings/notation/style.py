"""The notation options of a sheet."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Style:
    transpose: Literal["'", "top"] = "'"
    expectation: Literal["E()", "E[]"] = "E()"
    numbers: Literal["as given", "fractions", "decimals"] = "as given"
    digits: int = 4


DEFAULT_STYLE = Style()
