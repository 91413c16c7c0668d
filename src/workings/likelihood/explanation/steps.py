"""Step construction that `mle` and the regressions share."""

from collections.abc import Iterable, Iterator

from workings.answer import Step
from workings.syntax import Chain, Name, Node
lazy from workings.algebra.verify import verify


def introduce_steps(reason: str, statements: Iterable[Node], boxed: bool = False) -> Iterator[Step]:
    """One step for each of `statements`. Only the first has `reason`."""
    return (Step(statement, "" if index else reason, boxed) for index, statement in enumerate(statements))


def verify_chain(statement: Chain, premises: Iterable[Chain], **kinds: Iterable[Name]) -> Chain:
    """Return `statement` if the algebra derives it from the given equations, and raise WorkingsError otherwise."""
    verify(statement, given=list(premises), **kinds)
    return statement
