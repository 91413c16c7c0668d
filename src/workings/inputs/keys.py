"""The keys of `.at({...})`, matched to the names in a formula."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

import sympy as sp

from workings.errors import WorkingsError
from workings.notation.text import text
from workings.syntax import Name
from workings.syntax.names import GREEK_LETTERS
lazy from workings.notation.reader import read

_GREEK_NAMES = frozendict({letter: name for name, letter in GREEK_LETTERS.items()})


def match_keys(
    values: Mapping[object, object], names: Iterable[Name], index: Collection[str] = ()
) -> dict[Name, object]:
    """`values`, keyed by the one of `names` that each key matches. A key omits the font and any subscript `index`."""
    if not isinstance(values, Mapping):
        raise WorkingsError('.at takes a dict from names to values, such as .at({"p": 0.3}).')
    names = list(dict.fromkeys(names))
    values_by_name: dict[Name, object] = {}
    for key, value in values.items():
        key_name = parse_name(key)
        matches = [name for name in names if _strip_font_and_index(name, index) == replace(key_name, bold=False)]
        matches = matches or [name for name in names if replace(name, bold=False) == replace(key_name, bold=False)]
        if len(matches) != 1:
            raise _make_key_error(key, matches, [_strip_font_and_index(name, index) for name in names])
        if matches[0] in values_by_name:
            raise WorkingsError(f"Two keys name {text(matches[0])}. Give it once.")
        values_by_name[matches[0]] = value
    return values_by_name


def parse_name(key: object) -> Name:
    """A name given as a SymPy symbol, in SymPy's spelling ("beta_1") or in LaTeX."""
    if isinstance(key, sp.Symbol | sp.IndexedBase | sp.MatrixSymbol):
        return Name.from_symbol(key.name)
    if isinstance(key, str):
        spelled = "".join(_GREEK_NAMES.get(character, character) for character in key.strip())
        if spelled.replace("_", "").isalnum():
            return Name.from_symbol(spelled)
        if isinstance(name := read(key), Name):
            return name
    raise WorkingsError(rf'{key!r} is not a name. Write one like "X", "b_1" or r"\lambda".')


def _strip_font_and_index(name: Name, index: Collection[str]) -> Name:
    return replace(
        name, bold=False, subscripts=tuple(subscript for subscript in name.subscripts if subscript not in index)
    )


def _make_key_error(key: object, matches: list[Name], names: list[Name]) -> WorkingsError:
    if matches:
        return WorkingsError(
            f"The key {key!r} fits both {text(matches[0])} and {text(matches[1])}. Rename one of them."
        )
    listing = ", ".join(sorted({name.symbol.name for name in names}))
    return WorkingsError(
        f"The key {key!r} names nothing here. " + (f"The names are: {listing}." if listing else "Drop it.")
    )
