"""Whether the data are separated, decided exactly. If they are, the likelihood has no maximum."""

from collections.abc import Collection

from flint import fmpq, fmpq_mat, fmpz_mat

from workings.answer.steps import format_list
from workings.errors import WorkingsError
from workings.likelihood.generalized.objective import GlmLogLikelihood
from workings.regression.fitting.coding import INTERCEPT
from workings.regression.fitting.design import Design

type IntegerRow = tuple[int, ...]


def validate_overlap(design: Design, objective: GlmLogLikelihood) -> None:
    """Raise if there is a direction of the coefficients in which no row's likelihood decreases and one increases."""
    rows = _collect_constraint_rows(objective)
    if (direction := find_separating_direction(rows)) is None:
        return
    names = list(design.columns)
    involved = [name for name, weight in zip(names, direction, strict=True) if weight and name != INTERCEPT]
    for name in involved if len(involved) > 1 else ():
        column_indices = [index for index, other in enumerate(names) if other in (name, INTERCEPT)]
        if find_separating_direction({tuple(row[index] for index in column_indices) for row in rows}):
            involved = [name]
            break
    y = design.response_name
    cause = involved[0] if len(involved) == 1 else f"a combination of {format_list(involved)}"
    if len(design.response.find_distinct()[0]) == 1:
        fact = f"{y} is {design.response[0]} in every row"
    elif objective.model.is_binary:
        fact = f"a cut in {cause} has {y} = 1 in every row on one side of it, and {y} = 0 in every row on the other"
    else:
        fact = f"{cause} takes one value in all rows with {y} > 0, and the rows off that value lie to one side"
    raise WorkingsError(
        f"The data are separated, so no maximum likelihood estimate exists: {fact}. The likelihood keeps rising as "
        "a coefficient goes to infinity. Add rows that overlap, or drop a regressor."
    )


def _collect_constraint_rows(objective: GlmLogLikelihood) -> Collection[IntegerRow]:
    """Rows a such that a direction b lowers no term of the likelihood just when every a′b ≥ 0."""
    if objective.model.is_binary:
        return objective.rows.keys()
    rows = zip(*(column.integers.tolist() for column in objective.columns), strict=True)
    positive_count_rows = {row for row, count in zip(rows, objective.response.integers.tolist(), strict=True) if count}
    return positive_count_rows | {tuple(-entry for entry in row) for row in objective.rows}


def find_separating_direction(rows: Collection[IntegerRow]) -> list[int] | None:
    """A b with a′b ≥ 0 for every row a and a′b > 0 for some, or None if there is none.

    Minimize the norm of b = Σ (1 + w)a over weights w ≥ 0, by Lawson and Hanson's active-set method. At the minimum no
    increase of a weight reduces the norm, so every a′b ≥ 0, and Σ a′b = b′b. If b is 0 instead, a combination of the
    rows with positive weights is 0.
    """
    matrix = fmpz_mat(list(rows))
    total = fmpq_mat(fmpz_mat([[1] * len(rows)]) * matrix)
    shortest = total
    weights: dict[IntegerRow, fmpq] = {}
    row_list = list(rows)
    while True:
        direction = shortest.numer_denom()[0]
        products = (matrix * direction.transpose()).entries()
        entering_index = min(range(len(products)), key=products.__getitem__)
        if products[entering_index] >= 0:
            return [int(component) for component in direction.entries()] if any(direction.entries()) else None
        weights = _optimize_weights(weights | {row_list[entering_index]: fmpq(0)}, total)
        shortest = total + fmpq_mat([list(weights.values())]) * fmpq_mat(list(weights))


def _optimize_weights(weights: dict[IntegerRow, fmpq], total: fmpq_mat) -> dict[IntegerRow, fmpq]:
    """Move towards the least-squares weights of the active rows, and drop each row whose weight reaches 0."""
    while True:
        active = fmpq_mat(list(weights))
        best = (active * active.transpose()).solve(-active * total.transpose()).entries()
        pairs = list(zip(weights.values(), best, strict=True))
        step_length = min([current / (current - target) for current, target in pairs if target < 0], default=1)
        moved = (current + step_length * (target - current) for current, target in pairs)
        weights = {row: weight for row, weight in zip(weights, moved, strict=True) if weight > 0}
        if step_length == 1:
            return weights
