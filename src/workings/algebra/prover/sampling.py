"""Generates the small exact values of a trial, deterministically from the trial number."""

from enum import Enum, auto
from random import Random

from flint import fmpq, fmpq_mat

from workings.algebra.normal.atoms import VariableAtom
from workings.algebra.normal.matrices import ONES_VECTOR_LETTERS


class _Domain(Enum):
    COUNT = auto()
    PROPORTION = auto()
    SIGNED = auto()
    NEGATIVE = auto()
    LARGE = auto()
    # One of COUNT, PROPORTION, SIGNED and LARGE, chosen for each value.
    MIXED = auto()


# Most reported counterexamples come from trial 0, so it uses the smallest values that distinguish the names.
_FIRST_DATA = ((1, 2, 4), (2, 5, 3), (3, 1, 6), (4, 7, 2), (5, 3, 8))
_FIRST_CONSTANTS = (2, 3, 5, 7, 4, 6)
# Later trials cycle through these pairs of domains for constants and for data, to cover every domain.
_VALUE_DOMAINS = (
    (_Domain.COUNT, _Domain.COUNT),
    (_Domain.COUNT, _Domain.COUNT),
    (_Domain.PROPORTION, _Domain.COUNT),
    (_Domain.SIGNED, _Domain.SIGNED),
    (_Domain.PROPORTION, _Domain.PROPORTION),
    (_Domain.LARGE, _Domain.COUNT),
    (_Domain.NEGATIVE, _Domain.SIGNED),
    (_Domain.MIXED, _Domain.MIXED),
)
_POSITIVE_TRIALS = [
    trial
    for trial, (constants, _) in enumerate(_VALUE_DOMAINS)
    if constants in (_Domain.COUNT, _Domain.PROPORTION, _Domain.LARGE)
]


def is_positive_trial(trial: int) -> bool:
    return trial % len(_VALUE_DOMAINS) in _POSITIVE_TRIALS


def draw_scalar(variable: VariableAtom, trial: int, ordinal: int, positions: tuple[int, ...]) -> fmpq:
    """Return a value for the `ordinal`-th name at `positions` (observations or outcomes; empty for a constant)."""
    rng = Random(f"{trial} {ordinal} {positions}")
    if variable.kind.event:
        return fmpq(rng.randrange(2))
    if variable.kind.integer:
        return fmpq(choose_integer(variable.name.letter, trial))
    if trial == 0 and not positions:
        return fmpq(_FIRST_CONSTANTS[ordinal % len(_FIRST_CONSTANTS)])
    if trial == 0 and len(positions) == 1 and 0 <= positions[0] < 3:
        return fmpq(_FIRST_DATA[ordinal % len(_FIRST_DATA)][positions[0]])
    domain = _VALUE_DOMAINS[trial % len(_VALUE_DOMAINS)][bool(positions)]
    value = _draw_from_domain(
        rng.choice([_Domain.COUNT, _Domain.PROPORTION, _Domain.SIGNED, _Domain.LARGE])
        if domain == _Domain.MIXED
        else domain,
        rng,
        trial,
    )
    return abs(value) if variable.kind.positive else value


def choose_integer(letter: str, trial: int) -> int:
    """Return 1 or 2 for an index, 3 for a sample size (up to 5 in later trials), and 2 to 4 for another dimension."""
    if letter in "ijtl":
        return 1 + "ijtl".index(letter) % 2
    if letter[0] == "?":
        return 2 + (trial > 0) * Random(f"{trial} {letter}").randrange(2)
    if letter in "nNT":
        return 3 + (trial > 3) * (trial % 3)
    return 2 if letter in "kKp" or trial % 2 else 4


def _draw_from_domain(domain: _Domain, rng: Random, trial: int) -> fmpq:
    count = rng.randint(1, 6 + trial)
    match domain:
        case _Domain.PROPORTION:
            return fmpq(rng.randint(1, 9), 10)
        case _Domain.SIGNED:
            return fmpq(rng.choice((-1, 1)) * count)
        case _Domain.NEGATIVE:
            return fmpq(-count)
        case _Domain.LARGE:
            return fmpq(10 + trial + count)
    return fmpq(count)


def draw_matrix(
    variable: VariableAtom, trial: int, label: str, rows: int, columns: int, is_constrained: bool
) -> fmpq_mat:
    """Return a matrix of small integers. A constrained square matrix alternates between a projection and a rotation."""
    rng = Random(f"{trial} {label}")

    def draw_entries(height: int, width: int) -> fmpq_mat:
        return fmpq_mat(height, width, [rng.randint(-2 * (trial > 2), 3 + trial // 2) for _ in range(height * width)])

    if variable.name.letter in ONES_VECTOR_LETTERS:
        return fmpq_mat(rows, columns, [1] * (rows * columns))
    matrix = draw_entries(rows, columns)
    if rows != columns:
        return matrix
    if is_constrained and trial % 2 == 0:
        column = draw_entries(rows, 1)
        row = (column if variable.kind.symmetric or trial % 4 else draw_entries(rows, 1)).transpose()
        projection = column * (row * column).inv() * row
        return make_identity(rows) - projection if trial % 3 else projection
    if is_constrained:
        skew = matrix - matrix.transpose()
        return (make_identity(rows) - skew) * (make_identity(rows) + skew).inv()
    return matrix.transpose() * matrix + make_identity(rows) if variable.kind.symmetric else matrix


def make_identity(size: int) -> fmpq_mat:
    return fmpq_mat(size, size, [int(row == column) for row in range(size) for column in range(size)])
