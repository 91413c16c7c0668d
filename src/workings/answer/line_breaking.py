"""Line breaking of LaTeX formulas, at the conventional breakpoints."""

from collections.abc import Iterator
from itertools import accumulate, pairwise

from workings.answer.metrics import (
    OPERATION_SIGNS,
    RELATION_SIGNS,
    TexAtom,
    estimate_atom_width,
    estimate_width,
    split_atoms,
)

# The width in ems that a continuation line reserves for its \qquad and a possible multiplication sign.
_CONTINUATION_WIDTH = 2.8


def break_formula(formula: str, max_width: float) -> list[str]:
    """Break `formula` into lines of at most `max_width` ems. A line without a breakpoint may be wider."""
    if estimate_width(formula) <= max_width:
        return [formula]
    atoms = [
        expanded
        for atom in split_atoms(formula)
        for expanded in _expand_wide_atom(atom, max_width - _CONTINUATION_WIDTH - 1.5)
    ]
    if any(atom.head in (r"\over", r"\choose") for atom in atoms):
        return [f"{{{formula}}}"]  # These primitives take the entire enclosing group as operands.
    break_indices = list(_find_breaks(atoms, max_width))
    sources = _fix_bracket_sizes(atoms, break_indices)
    for break_index in break_indices:
        if _is_product(atoms[break_index - 1], atoms[break_index]):
            sources[break_index] = r"\cdot " + sources[break_index]
    return ["".join(sources[start:end]).strip() for start, end in pairwise([0, *break_indices, len(atoms)])]


def _expand_wide_atom(atom: TexAtom, max_width: float) -> list[TexAtom]:
    """Rewrite a fraction, root or exponential that is wider than `max_width` with brackets, so that it can break."""
    if estimate_atom_width(atom) <= max_width:
        return [atom]
    match atom.head, atom.arguments, atom.scripts:
        case r"\frac", (numerator, denominator), () if estimate_width(denominator) < max_width / 2:
            formula = rf"\frac{{1}}{{{denominator}}} \left[{numerator}\right] "
        case r"\frac", (numerator, denominator), ():
            formula = rf"\left[{numerator}\right] \left[{denominator}\right]^{{-1}} "
        case r"\sqrt", (radicand,), ():
            formula = rf"\left[{radicand}\right]^{{1/2}} "
        case "e", (), (exponent,):
            formula = rf"\exp\left[{exponent}\right] "
        case _:
            return [atom]
    return [expanded for inner in split_atoms(formula) for expanded in _expand_wide_atom(inner, max_width)]


def _find_breaks(atoms: list[TexAtom], max_width: float) -> Iterator[int]:
    """Yield the index of each atom that starts a line: the lowest-penalty breakpoint in the line's last two thirds."""
    offsets = [0.0, *accumulate(map(estimate_atom_width, atoms))]
    depths = [0, *accumulate(_is_opening_bracket(atom) - _is_closing_bracket(atom) for atom in atoms)]
    start, limit = 0, max_width
    breakpoints: list[tuple[int, float]] = []
    for index in range(1, len(atoms)):
        if (penalty := _get_break_penalty(atoms[index - 1], atoms[index])) is not None:
            breakpoints.append((index, depths[index] + penalty))
        while breakpoints and offsets[index + 1] - offsets[start] > limit:
            late_breakpoints = [
                candidate for candidate in breakpoints if offsets[candidate[0]] - offsets[start] > limit / 3
            ] or breakpoints[-1:]
            start, limit = (
                min(reversed(late_breakpoints), key=lambda candidate: candidate[1])[0],
                max_width - _CONTINUATION_WIDTH,
            )
            breakpoints = [candidate for candidate in breakpoints if candidate[0] > start]
            yield start


def _get_break_penalty(before: TexAtom, after: TexAtom) -> float | None:
    """Return the penalty for a line break between `before` and `after`, or None if a break is forbidden."""
    if before.head in RELATION_SIGNS or before.head in OPERATION_SIGNS or _is_opening_bracket(before):
        return None
    if before.head in (":", r"\not"):
        return None
    if after.head in RELATION_SIGNS or before.head == ",":
        return 0.0
    if after.head in ("+", "-", r"\pm"):
        return None if before.head in (r"\quad", r"\qquad") else 0.3
    return 0.6 if after.head in OPERATION_SIGNS or _is_product(before, after) else None


def _is_product(before: TexAtom, after: TexAtom) -> bool:
    ends_factor = _is_closing_bracket(before) or before.head.startswith(r"\begin") or before.head == r"\frac"
    return ends_factor and (
        _is_opening_bracket(after) or after.head.startswith(r"\begin") or after.head in (r"\frac", "P", "E")
    )


def _is_opening_bracket(atom: TexAtom) -> bool:
    return atom.head in ("(", "[", r"\{") or atom.head.startswith(r"\left")


def _is_closing_bracket(atom: TexAtom) -> bool:
    return atom.head in (")", "]", r"\}") or atom.head.startswith(r"\right")


def _fix_bracket_sizes(atoms: list[TexAtom], break_indices: list[int]) -> list[str]:
    r"""Return each atom's source. A \left and \right pair cannot span lines, so such a pair gets a fixed size."""
    sources, open_indices = [atom.source for atom in atoms], []
    for index, atom in enumerate(atoms):
        if _is_opening_bracket(atom) and atom.head.startswith(r"\left"):
            open_indices.append(index)
        elif _is_closing_bracket(atom) and atom.head.startswith(r"\right") and open_indices:
            start = open_indices.pop()
            if any(start < break_index <= index for break_index in break_indices):
                sources[start] = sources[start].replace(r"\left", r"\biggl", 1)
                sources[index] = sources[index].replace(r"\right", r"\biggr", 1)
    return sources
