"""The declaration of several variables with a joint distribution."""

from collections.abc import Mapping, Sequence
from typing import Any

from workings.errors import WorkingsError
from workings.probability.families.formulas import DensityFormula, JointDensity
from workings.probability.families.tables import JointTable
from workings.probability.model.names import NameRequest
from workings.probability.model.symbols import RandomSource
from workings.probability.model.variables import RandomVariable


def Joint(
    distribution: Any,
    support: Any = None,
    *,
    variables: Sequence[object] | None = None,
    names: Any = None,
    name: Any = None,
) -> tuple[RandomVariable, ...]:
    """Declare several variables by a table `{(x, y): probability}`, or by a density and its `support`."""
    name_argument = names if name is None else name
    requested_names = name_argument.replace(",", " ").split() if isinstance(name_argument, str) else name_argument

    def make_name_requests(count: int) -> list[NameRequest]:
        if requested_names is not None and len(requested_names) != count:
            raise WorkingsError(f'There are {count} variables, so give {count} names, such as names=["X", "Y"].')
        return [
            NameRequest(requested_names[index] if requested_names else None, position=(index, count))
            for index in range(count)
        ]

    source: RandomSource
    if isinstance(distribution, Mapping) and all(not isinstance(key, str) for key in distribution) and support is None:
        source = JointTable(distribution, make_name_requests)
    else:
        formula = DensityFormula(distribution, support, variables, count=None)
        source = JointDensity(formula, make_name_requests(len(formula.names)))
    return tuple(RandomVariable(symbol) for symbol in source.symbols)
