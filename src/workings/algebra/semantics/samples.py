"""Infers the index letters and the sample sizes of a problem."""

from collections import Counter
from dataclasses import replace

from workings.algebra.normal.atoms import get_stem
from workings.algebra.semantics.ellipses import IMPLICIT_INDEX
from workings.algebra.semantics.indices import INDEX_LETTERS, SIZE_LETTERS, find_summation_index, make_name_pattern
from workings.syntax import Infinity, Name, Node, Number, Product, Sum, find_names, sympy_to_ast

# These letters are indices on a name that elsewhere has a primary index: ε_s beside ε_t.
SECONDARY_INDEX_LETTERS = ("s", "r", "h")


def get_sample_stem(name: Name) -> Name:
    """Return the stem X of X, X_i or X̄."""
    return get_stem(replace(name, accent="") if name.accent == "bar" else name)


class SampleIndexTable:
    def __init__(self, names: set[Name], sums: list[Sum | Product], averaged: set[Name]) -> None:
        """N and T are sample sizes, unless they are in `averaged` and are not the limit of a sum."""
        limits = [(total, total.upper) for total in sums if total.upper and not isinstance(total.upper, Infinity)]
        sizes = {letter for letter in SIZE_LETTERS if letter == "n" or all(name.letter != letter for name in averaged)}
        sizes |= {name.letter for _, upper in limits for name in find_names(upper)}
        indices = {
            *INDEX_LETTERS,
            IMPLICIT_INDEX.letter,
            *sizes,
            *(total.index.letter for total in sums if total.index and total.lower),
        }
        indexed = {name.letter for name in names if not indices.isdisjoint(name.subscripts)}
        indices |= {
            subscript
            for name in names
            if name.letter in indexed
            for subscript in name.subscripts
            if subscript in SECONDARY_INDEX_LETTERS
        }
        # `indices` are the letters that are indices in a subscript. `integer_letters` are integers everywhere.
        self.indices = frozenset(indices)
        self.integer_letters = {
            IMPLICIT_INDEX.letter,
            "i",
            "j",
            *sizes,
            *(subscript for name in names for subscript in name.subscripts if subscript in indices),
        }
        self.observed = {
            make_name_pattern(name, self.indices) for name in names if not indices.isdisjoint(name.subscripts)
        }
        self.sizes: dict[Name | None, Node] = {}
        for total, upper in limits:
            if total.lower == Number(1) and (index := find_summation_index(total)):
                self._record_size(total.body, index, upper)
        if Name("n") not in names:
            self._record_enumerated_sizes(names)
        default_size = Name("N") if Name("N") in names and Name("n") not in names and "N" in sizes else Name("n")
        self.size = next((size for size, _ in Counter(self.sizes.values()).most_common(1)), default_size)

    def _record_size(self, body: Node, index: Name, upper: Node) -> None:
        """Record `upper` as the size of the samples in `body`. A letter such as n takes precedence over n + 1 or 5."""
        for name in (*(candidate for candidate in find_names(body) if index.letter in candidate.subscripts), index):
            if not isinstance(self.sizes.get(get_sample_stem(name)), Name):
                self.sizes[get_sample_stem(name)] = upper

    def _record_enumerated_sizes(self, names: set[Name]) -> None:
        """Record the size 3 for Ȳ if `names` has exactly Y_1, Y_2 and Y_3. The problem must not contain n."""
        for stem in sorted(
            {get_sample_stem(name) for name in names if name.accent == "bar"} - self.sizes.keys(), key=repr
        ):
            listed = {name.subscripts[0] for name in names if get_stem(name) == stem and name.subscripts} - {"i", "j"}
            if len(listed) > 1 and listed == {str(number + 1) for number in range(len(listed))}:
                self.sizes[stem] = sympy_to_ast(len(listed))

    def get_sample_size(self, node: Node, index: Name | None = None) -> Node:
        """Return the term count of a sum over `node`: the size of its data, or else the range of `index` elsewhere."""
        names = [name for name in find_names(node) if index is None or name.subscripts == (index.letter,)]
        sizes = [self.sizes[stem] for stem in (*map(get_sample_stem, names), index) if stem in self.sizes]
        return sizes[0] if sizes else self.size
