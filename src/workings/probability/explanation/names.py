"""The display names of variables, which are distinct within one working."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace

from workings.probability.model.names import choose_unused_name, iterate_numbered_names
from workings.probability.model.symbols import DerivedNameRequest, RandomSymbol, sort_by_declaration
from workings.syntax import Name


class NameTable:
    """The display names of the variables in one working."""

    def __init__(self, symbols: Iterable[RandomSymbol], parameters: Iterable[Name] = ()) -> None:
        self._names: dict[RandomSymbol, Name] = {}
        self._value_names: dict[Name, Name] = {}
        self._parameters = set(parameters)
        self._taken = set(self._parameters)
        ordered = sort_by_declaration(symbols)
        for symbol in ordered:
            if symbol.name_request.bound_name is not None:
                self._assign_name(symbol, iterate_numbered_names(symbol.name_request.bound_name))
        for symbol in ordered:
            if symbol not in self._names and symbol.name_request.name is not None:
                self._assign_name(symbol, iterate_numbered_names(symbol.name_request.name))
        for symbol in ordered:
            if symbol not in self._names and (name := symbol.name_request.assigned_name) and name not in self._taken:
                self._assign_name(symbol, [name])
        for symbol in ordered:
            self.get_name(symbol)

    def get_name(self, symbol: RandomSymbol) -> Name:
        if symbol not in self._names:
            name_request = symbol.name_request
            if isinstance(name_request, DerivedNameRequest):
                self._assign_name(
                    symbol,
                    iterate_numbered_names(self.get_name(name_request.original).with_accent(name_request.accent)),
                )
            else:
                self._assign_name(
                    symbol,
                    iterate_numbered_names(name_request.name)
                    if name_request.name
                    else self._iterate_free_names(name_request.letters),
                )
        return self._names[symbol]

    def get_value_name(self, symbol: RandomSymbol) -> Name:
        """Return the name for a value of `symbol`: x for X."""
        name = self.get_name(symbol)
        lowercase = replace(name, letter="m" if name.accent else name.letter[0].lower(), accent="")
        if name not in self._value_names:
            taken = {*self._taken, *self._value_names.values()}
            if lowercase in taken or lowercase.letter in "defilop":
                used = {other.letter.lower() for other in taken}
                free = (Name(letter) for letter in "xuvwtsjkqr" if letter not in used)
                lowercase = next(
                    itertools.chain(
                        free, (n for n in iterate_numbered_names(lowercase.with_accent("tilde")) if n not in taken)
                    )
                )
            self._value_names[name] = lowercase
        return self._value_names[name]

    def choose_auxiliary(self, letters: str) -> Name:
        """A name for an index or an unknown that no parameter, variable or value of a variable has."""
        value_names = [self.get_value_name(symbol) for symbol in self._names]
        return choose_unused_name(letters, [*self._taken, *value_names])

    def share_name(self, symbol: RandomSymbol, original: RandomSymbol) -> None:
        """Display `symbol`, which has the same distribution as `original`, under the name of `original`."""
        self._names[symbol] = self.get_name(original)

    def _iterate_free_names(self, letters: str) -> Iterator[Name]:
        names = (Name(letter) for letter in letters if Name(letter.lower()) not in self._parameters)
        return itertools.chain(names, itertools.islice(iterate_numbered_names(Name(letters[0])), 1, None))

    def _assign_name(self, symbol: RandomSymbol, choices: Iterable[Name]) -> None:
        self._names[symbol] = next(name for name in choices if name not in self._taken)
        self._taken.add(self._names[symbol])
