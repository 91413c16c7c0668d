"""Matrices that are written out. A step about them becomes one step for each entry, with its decimals as typed."""

from contextlib import suppress
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import sympy as sp

from workings.algebra.budget import UndecidedError
from workings.checker.laws.forms import SIZE, carried, has_dots, is_arithmetic, is_numeric, key_of, listed, stem
from workings.checker.laws.ledger import Ledger
from workings.checker.laws.steps import Step
from workings.errors import WorkingsError
from workings.notation.text import text
from workings.syntax import (
    Add,
    Apply,
    Div,
    Matrix,
    Mul,
    Name,
    Neg,
    Node,
    Number,
    Power,
    Sum,
    Transpose,
    ast_to_sympy,
    find_names,
    make_product,
    make_sum,
    sympy_to_ast,
)

LARGEST_WITH_LETTERS = 3
LARGEST = 40
ZERO, ONE = Number(sp.S.Zero), Number(sp.S.One)


class Misfit(WorkingsError):
    """Matrices whose shapes do not allow what is done with them."""


class Unwritten(UndecidedError):
    """A matrix whose entries the text does not give."""


class Grid(NamedTuple):
    """Rows of entries. A matrix of n "rows", or of n "columns", has only the one for observation i."""

    rows: tuple[tuple[Node, ...], ...]
    long: str = ""

    @property
    def shape(self) -> tuple[int | str, int | str]:
        return "n" if self.long == "rows" else len(self.rows), "n" if self.long == "columns" else len(self.rows[0])

    @property
    def transposed(self) -> Grid:
        return Grid(tuple(zip(*self.rows, strict=True)), {"rows": "columns", "columns": "rows"}.get(self.long, ""))

    def __str__(self) -> str:
        return "{}×{}".format(*self.shape)


def stand_in(step: Step, ledger: Ledger) -> bool:
    parts = [part for side in step.sides for part in ledger.unfolded(side)]
    return any(isinstance(part, Matrix) for part in parts) or (
        bool(ledger.columns) and any(isinstance(part, Transpose) for part in parts)
    )


def vector(name: Name, ledger: Ledger) -> list[Node]:
    """The entries of a vector of estimates, written in bold or not."""
    for each in (name, replace(name, bold=True)):
        if each in ledger.equal and stand_in(Step(each, "=", each), ledger):
            found = Arithmetic(ledger).of(each)
            return [cell for row in found.rows for cell in row] if isinstance(found, Grid) else []
    return []


def entry_of(name: Name, ledger: Ledger) -> Node | None:
    """β̂_1, where the definitions show whether the entries of β̂ are numbered from 0 or from 1."""
    if not "".join(name.subscripts).isdigit() or not (cells := vector(whole := stem(name), ledger)):
        return None
    used = find_names(*ledger.equal, *(known[0] for known in ledger.equal.values() if known))
    start = 0 if whole.with_subscripts(0) in used else 1 if whole.with_subscripts(len(cells)) in used else None
    return None if start is None else dict(enumerate(cells, start)).get(int("".join(name.subscripts)))


def entries(step: Step, ledger: Ledger, slips: set[int] | None = None) -> list[Step]:
    """With `slips`, each matrix is what the writer last made of it, and the lines of its slips are collected."""
    left, right = (Arithmetic(ledger, slips).of(side) for side in step.sides)
    if not isinstance(left, Grid) and not isinstance(right, Grid):
        return [step._replace(left=left, right=right)]
    first, second = _alike(left, right, step.sides)
    pairs = (pair for rows in zip(first.rows, second.rows, strict=True) for pair in zip(*rows, strict=True))
    return [step._replace(left=one, right=other) for one, other in pairs]


def _alike(left: Grid | Node, right: Grid | Node, sides: tuple[Node, Node]) -> tuple[Grid, Grid]:
    """Two matrices of one shape. A list may stand for a column, and a number for that multiple of I."""
    if not isinstance(left, Grid):
        return _alike(right, left, sides[::-1])[::-1]
    if not isinstance(right, Grid):
        if right != ZERO and not any(_is_identity(part) for part in sides[1].walk_tree()):
            raise Unwritten(f"the entries of {text(sides[1])} are not given")
        rows = tuple(tuple(right if i == j else ZERO for j in range(len(row))) for i, row in enumerate(left.rows))
        return left, Grid(rows, left.long)
    if left.shape != right.shape and any(map(listed, sides)):
        right = right.transposed
    if left.shape != right.shape:
        raise Misfit(f"a {left} matrix and a {right} matrix have different shapes")
    return left, right


def _is_identity(node: Node) -> bool:
    return isinstance(node, Name) and node.letter == "I"


class Arithmetic:
    def __init__(self, ledger: Ledger, slips: set[int] | None = None) -> None:
        self.ledger, self.slips = ledger, slips
        self._unfolding: list[Node] = []

    def of(self, node: Node) -> Grid | Node:
        """The entries of a matrix, or a scalar that is free of matrices."""
        key = key_of(node)
        belief = self.ledger.believed.get(key) if self.slips is not None else None
        if belief and key not in self._unfolding and self.slips is not None:
            self.slips.update([belief.slip] if belief.slip else [])
            return self._stated(key, [belief.value])
        try:
            found = self._worked(node)
        except Unwritten:
            if key in self._unfolding or key not in self.ledger.equal:
                raise
            return self._stated(key, self.ledger.equal[key])
        return found.rows[0][0] if isinstance(found, Grid) and found.shape == (1, 1) else found

    def _stated(self, key: Node, meanings: list[Node]) -> Grid | Node:
        self._unfolding.append(key)
        try:
            for meaning in meanings[:-1]:
                with suppress(Unwritten):
                    return self.of(meaning)
            return self.of(meanings[-1])
        finally:
            self._unfolding.pop()

    def _worked(self, node: Node) -> Grid | Node:
        match node:
            case Matrix(rows):
                return _grid(rows)
            case Name():
                return self._named(node)
            case Transpose(body):
                if not isinstance(inner := self.of(body), Grid) and not is_numeric(inner):
                    raise Unwritten(f"the entries of {text(body)} are not given")
                return inner.transposed if isinstance(inner, Grid) else inner
            case Mul(factors):
                return self._product(factors)
            case Neg(body):
                return _times(Neg(ONE), self.of(body))
            case Add(terms):
                return reduce(_plus, ((self.of(term), term) for term in terms))[0]
            case Div(top, bottom) if not isinstance(divisor := self.of(bottom), Grid):
                return _times(Div(ONE, divisor), found) if isinstance(found := self.of(top), Grid) else found / divisor
            case Power(base, exponent) if isinstance(found := self.of(base), Grid):
                return _power(found, ast_to_sympy(exponent))
            case Apply(function, (argument,)) if isinstance(found := self.of(argument), Grid):
                return _function(function, found)
            case _ if items := listed(node):
                return Grid((items,))
        return node.map_children(self._scalar) if is_arithmetic(node) else node

    def _scalar(self, node: Node) -> Node:
        if isinstance(found := self.of(node), Grid):
            raise UndecidedError("a matrix stands where a number is needed")
        return found

    def _named(self, name: Name) -> Grid | Node:
        ledger = self.ledger
        if _is_identity(name):
            return ONE
        meanings = ledger.equal.get(name, []) if name not in self._unfolding else []
        if any(isinstance(part, Matrix | Transpose) for each in meanings for part in ledger.unfolded(each)):
            return self._stated(name, meanings)
        if column := ledger.columns.get(replace(name, bold=False)):
            return Grid(tuple((cell,) for cell in column))
        heights = {len(x.rows) for known in ledger.equal.values() for x in known[:1] if isinstance(x, Matrix)}
        if name.letter == "1" and len(heights) == 1:
            return Grid(((ONE,),) * heights.pop())
        if name.bold:
            raise Unwritten(f"the entries of {text(name)} are not given")
        return name

    def _product(self, factors: tuple[Node, ...]) -> Grid | Node:
        """Where a factor is not written out, a run of factors such as X′y may be."""
        found: list[Grid | Node] = []
        start = 0
        while start < len(factors):
            try:
                part, start = self.of(factors[start]), start + 1
            except Unwritten:
                runs = {end: Mul(factors[start:end]) for end in range(start + 2, len(factors) + (start > 0))}
                end = max((end for end, run in runs.items() if run in self.ledger.equal), default=None)
                if end is None:
                    raise
                part, start = self.of(runs[end]), end
            found.append(part)
        return reduce(_times, found)


def _grid(rows: tuple[tuple[Node, ...], ...]) -> Grid:
    if len({len(row) for row in rows}) > 1:
        raise Misfit("the rows of a matrix differ in length")
    if not any(map(has_dots, rows)):
        return Grid(rows)
    for long, lines in (("rows", rows), ("columns", tuple(zip(*rows, strict=True)))):
        first, last = (tuple(_at(entry, old) for entry in line) for line, old in ((lines[0], "1"), (lines[-1], "n")))
        if first == last != lines[-1] and not has_dots(last):
            return Grid((last,), "rows") if long == "rows" else Grid((last,), "rows").transposed
    raise Unwritten("some entries of a matrix are left out")


def _at(entry: Node, old: str) -> Node:
    """The entry for observation i, from that for the first or the last."""
    if isinstance(entry, Name):
        return replace(entry, subscripts=("i",)) if entry.subscripts == (old,) else entry
    return entry.map_children(lambda part: _at(part, old))


def _folded(node: Node) -> Node:
    """Exact arithmetic is done at once, so that entries stay short. Decimals may be rounded, so theirs is left."""
    is_exact = is_numeric(node) and not any(getattr(part, "places", None) for part in node.walk_tree())
    return carried(ast_to_sympy(node)) if is_exact else node


def _plus(first: tuple[Grid | Node, Node], second: tuple[Grid | Node, Node]) -> tuple[Grid | Node, Node]:
    (left, one), (right, other) = first, second
    if not isinstance(left, Grid) and not isinstance(right, Grid):
        return Add((left, right)), one + other
    a, b = _alike(left, right, (one, other))
    rows = zip(a.rows, b.rows, strict=True)
    return Grid(
        tuple(tuple(_folded(Add(pair)) for pair in zip(*both, strict=True)) for both in rows), a.long
    ), one + other


def _times(left: Grid | Node, right: Grid | Node) -> Grid | Node:
    if not isinstance(right, Grid):
        return _times(right, left) if isinstance(left, Grid) else Mul((left, right))
    if not isinstance(left, Grid):
        return right._replace(rows=tuple(tuple(_folded(Mul((left, cell))) for cell in row) for row in right.rows))
    if left.shape[1] != right.shape[0]:
        if (1, 1) in (left.shape, right.shape):
            return _times(left.rows[0][0], right) if left.shape == (1, 1) else _times(right.rows[0][0], left)
        raise Misfit(f"a {left} matrix cannot be multiplied by a {right} matrix")
    if (left.long, right.long) == ("rows", "columns"):
        raise Unwritten("an n×n matrix cannot be written out")

    def entry(row: tuple[Node, ...], column: tuple[Node, ...]) -> Node:
        total = _folded(make_sum([make_product([a, b]) for a, b in zip(row, column, strict=True)]))
        return Sum(total, Name("i"), ONE, SIZE) if left.long == "columns" else total

    long = "" if left.long == "columns" else left.long or right.long
    return Grid(tuple(tuple(entry(row, column) for column in right.transposed.rows) for row in left.rows), long)


def _square(grid: Grid) -> tuple[sp.Matrix, dict[Node, Node]]:
    """A square matrix in SymPy, and what its letters stand for. Its decimals are data."""
    if grid.shape[0] != grid.shape[1]:
        raise Misfit(f"a {grid} matrix is not square")
    letters = {
        cell: Name("ξ", (str(k),)) for k, cell in enumerate(c for row in grid.rows for c in row) if not is_numeric(cell)
    }
    if len(grid.rows) > (LARGEST_WITH_LETTERS if letters else LARGEST):
        raise UndecidedError("the matrix is too large to work out")
    matrix = sp.Matrix([[ast_to_sympy(letters.get(cell, cell)) for cell in row] for row in grid.rows])
    return matrix, {letter: cell for cell, letter in letters.items()}


def _power(grid: Grid, exponent: sp.Expr) -> Grid:
    matrix, letters = _square(grid)
    if not exponent.is_Integer or abs(exponent) > LARGEST:
        raise UndecidedError("that power of a matrix is not worked out")
    if exponent < 0 and matrix.det() == 0:
        raise Misfit("the matrix has determinant 0, so it has no inverse")
    return Grid(
        tuple(
            tuple(sympy_to_ast(cell).substitute_nodes(letters) for cell in row) for row in (matrix**exponent).tolist()
        )
    )


def _function(function: str, grid: Grid) -> Node:
    if function == "norm" and 1 in grid.shape and not grid.long:
        return Apply("sqrt", (make_sum([cell**2 for row in grid.rows for cell in row]),))
    if function not in ("det", "abs", "tr", "rank"):
        raise UndecidedError(f"{function} of a matrix is not worked out")
    if function == "rank" and all(is_numeric(cell) for row in grid.rows for cell in row):
        return sympy_to_ast(sp.Matrix([list(map(ast_to_sympy, row)) for row in grid.rows]).rank())
    matrix, letters = _square(grid)
    return sympy_to_ast(matrix.trace() if function == "tr" else matrix.det()).substitute_nodes(letters)
