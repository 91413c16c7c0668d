"""Runs generated questions through the engine and compares each result with an independent oracle.

WORKINGS_DIFFERENTIAL_SCALE multiplies the number of cases, and WORKINGS_DIFFERENTIAL_START is the first case index.
"""

import os
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any

from workings import WorkingsError

SCALE = float(os.environ.get("WORKINGS_DIFFERENTIAL_SCALE", "1"))
START_INDEX = int(os.environ.get("WORKINGS_DIFFERENTIAL_START", "0"))


class Outcome(StrEnum):
    RIGHT = auto()
    REFUSED = auto()
    WRONG = auto()
    CRASHED = auto()
    INCONCLUSIVE = auto()


class InconclusiveOracleError(Exception):
    """The oracle has no reliable value for this case, as when quadrature does not converge."""


@dataclass(frozen=True)
class Case:
    """`compute` calls the engine. `find_mismatch` takes its result and returns None, or how the oracle differs."""

    description: str
    compute: Callable[[], Any]
    find_mismatch: Callable[[Any], str | None]


def make_generators(area, case_count):
    """One random generator for each case, so that a case does not depend on the scale or on the cases before it."""
    return [random.Random(f"{area}:{START_INDEX + index}") for index in range(round(case_count * SCALE))]


def run_case(case):
    """The outcome of `case` and its detail. Only a WorkingsError is a refusal."""
    try:
        result = case.compute()
    except WorkingsError as error:
        return Outcome.REFUSED, str(error)
    except Exception as error:
        return Outcome.CRASHED, repr(error)
    try:
        mismatch = case.find_mismatch(result)
    except InconclusiveOracleError as error:
        return Outcome.INCONCLUSIVE, str(error)
    return (Outcome.WRONG, mismatch) if mismatch else (Outcome.RIGHT, "")


def assert_cases_agree(area, cases, min_right_share):
    """Fail on any wrong result or crash, and on a share of right results below `min_right_share`. Print the counts."""
    counts = Counter()
    failures = []
    for index, case in enumerate(cases, START_INDEX):
        outcome, detail = run_case(case)
        counts[outcome] += 1
        if outcome in (Outcome.WRONG, Outcome.CRASHED):
            failures.append(f"case {index} {outcome}: {case.description}: {detail}")
            print(failures[-1], flush=True)
    print(f"\n{area}: " + ", ".join(f"{counts[outcome]} {outcome}" for outcome in Outcome))
    assert failures == []
    assert counts[Outcome.RIGHT] >= min_right_share * counts.total() > 0
