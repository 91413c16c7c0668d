"""The names of the random variables in one problem."""

from collections.abc import Iterable, Sequence

from workings.probability.explanation.context import ExplanationContext, collect_described_symbols
from workings.probability.model.symbols import RandomSymbol
from workings.probability.model.variables import Event, RandomVariable
from workings.probability.results import ProbabilityAnswer
from workings.syntax import Name


class NameScope:
    """Binds each variable of a problem to one name, so that its statement and all its workings agree.

    A variable keeps the name that its author gave it, unless another has that name in the same statement or working.
    An unnamed variable gets a letter that no other in the problem has.
    """

    def __init__(self) -> None:
        self._expressions: list[RandomVariable | Event] = []
        self._names: dict[RandomSymbol, Name] = {}

    def bind_names(self, statement: Sequence[object], solution: Sequence[object]) -> None:
        """Name the variables of one task, before its steps are written."""
        groups = [_collect_expressions(statement), *(_collect_expressions([item]) for item in solution)]
        self._expressions += (expression for group in groups for expression in group)
        symbols = collect_described_symbols(self._expressions)
        for symbol in symbols:
            symbol.name_request.release_name()
            symbol.name_request.bound_name = self._names.get(symbol)
        for group in groups:
            self._bind_authored_names(group)
        if unnamed_symbols := [symbol for symbol in symbols if symbol not in self._names]:
            names = ExplanationContext(self._expressions).names
            for symbol in unnamed_symbols:
                self._bind_name(symbol, names.get_name(symbol))

    def _bind_authored_names(self, group: list[RandomVariable | Event]) -> None:
        page = ExplanationContext(group)
        for symbol in page.symbols:
            name = page.names.get_name(symbol)
            if symbol not in self._names and (symbol.name_request.name or symbol.name_request.assigned_name == name):
                self._bind_name(symbol, name)

    def _bind_name(self, symbol: RandomSymbol, name: Name) -> None:
        symbol.name_request.bound_name = self._names[symbol] = name


def _collect_expressions(items: Iterable[object]) -> list[RandomVariable | Event]:
    subjects = (
        subject
        for item in items
        for subject in (item.question.subjects if isinstance(item, ProbabilityAnswer) else [item])
    )
    return [subject for subject in subjects if isinstance(subject, RandomVariable | Event)]
