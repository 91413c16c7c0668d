"""Estimation of a formula's typeset width in ems, from Computer Modern metrics. It slightly overestimates."""

import re
from collections import deque
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from workings.syntax.statements import LATEX_BY_RELATION

# TeX's own tokens: one character or command each. `notation.tokens` joins letters, digits and operators for the parser,
# and splitting those again makes the estimate about 60% slower.
TEX_TOKEN = re.compile(
    r"\\(?:begin|end)\{[A-Za-z*]+\}|\\(?:left|right)(?:\\[A-Za-z]+|\\?[^A-Za-z])|\\[A-Za-z]+|\\?.", re.S
)
RELATION_SIGNS = frozenset(
    {*LATEX_BY_RELATION.values(), r"\leq", r"\geq", r"\neq", r"\mid", r"\implies", r"\iff", r"\Rightarrow"}
)
OPERATION_SIGNS = frozenset({"+", "-", r"\pm", r"\cdot", r"\times"})

_SCRIPT_SCALE = 0.83
_CHARACTERS_BY_WIDTH = frozendict({
    0.0: "&$", 0.29: ".!|'[];:", 0.36: "il ", 0.4: "t()", 0.46: ",c", 0.5: "0123456789/eorsabgjqz", 0.56: "dkpvy",
    0.61: "fhnuxIJ", 0.7: "SL", 0.8: "wABCEFGOPQRTUVYZ", 0.92: "mDHKNX", 1.09: "MW",
})  # fmt: skip
_WIDTHS = frozendict({letter: size for size, letters in _CHARACTERS_BY_WIDTH.items() for letter in letters} | {
    r"\,": 0.17, r"\;": 0.28, "\\ ": 0.34, r"\!": 0.0, r"\quad": 1.0, r"\qquad": 2.0, r"\hline": 0.0, r"\cdot": 0.28,
    r"\mid": 0.28, r"\cdots": 1.4, r"\ldots": 1.4, r"\dots": 1.4, r"\infty": 1.0, r"\to": 1.0, r"\int": 1.2,
    r"\implies": 2.3, r"\iff": 2.5, r"\log": 1.5, r"\exp": 1.7, r"\max": 2.1, r"\min": 1.9, r"\lim": 1.6, r"\det": 1.6,
    r"\sin": 1.4, r"\cos": 1.5, r"\tan": 1.6, r"\arcsin": 2.8, r"\arccos": 2.9, r"\arctan": 3.0, r"\sum": 1.1,
    r"\prod": 1.0, r"\Phi": 0.73, r"\Sigma": 0.73, r"\Omega": 0.73, r"\Delta": 0.84, r"\%": 0.84, r"\displaystyle": 0.0,
})  # fmt: skip
# For each command that takes arguments: the argument count, and the width that it adds to its widest argument.
_COMMANDS = frozendict({
    r"\frac": (2, 0.24), r"\dfrac": (2, 0.24), r"\tfrac": (2, 0.24), r"\binom": (2, 1.5), r"\overset": (2, 0.0),
    r"\sqrt": (1, 1.05), r"\boxed": (1, 0.7), r"\operatorname": (1, 0.17), r"\not": (1, 0.0),
} | dict.fromkeys(
    (r"\hat", r"\bar", r"\tilde", r"\check", r"\dot", r"\ddot", r"\widehat", r"\overline", r"\text", r"\mathrm",
     r"\mathbb", r"\mathcal", r"\mathbf", r"\boldsymbol"), (1, 0.0)
))  # fmt: skip


class MathStyle(IntEnum):
    """TeX's math styles, from the largest to the smallest."""

    DISPLAY = 0
    TEXT = 1
    SCRIPT = 2


class TexAtom(NamedTuple):
    """An unbreakable unit of a formula: a symbol or a command (`head`), with its arguments and scripts."""

    head: str
    arguments: tuple[str, ...]
    scripts: tuple[str, ...]
    source: str


@lru_cache(maxsize=4096)
def estimate_width(formula: str, math_style: MathStyle = MathStyle.DISPLAY) -> float:
    return sum(estimate_atom_width(atom, math_style) for atom in split_atoms(formula))


def split_atoms(formula: str) -> list[TexAtom]:
    """Split `formula` into atoms. The concatenation of their `source` fields is the formula."""
    remaining, atoms = deque(split_tex_units(formula.strip())), []
    while remaining:
        head = source = remaining.popleft()
        arguments: list[str] = []
        scripts: list[str] = []
        while remaining and len(arguments) < _COMMANDS.get(head.strip(), (0,))[0]:
            arguments.append(remaining.popleft())
            source += arguments[-1]
        while len(remaining) > 1 and remaining[0].strip() in ("^", "_"):
            sign, script = remaining.popleft(), remaining.popleft()
            scripts.append(script)
            source += sign + script
        atoms.append(
            TexAtom(head.strip(), tuple(map(_strip_braces, arguments)), tuple(map(_strip_braces, scripts)), source)
        )
    return atoms


def estimate_atom_width(atom: TexAtom, math_style: MathStyle = MathStyle.DISPLAY) -> float:
    script_width = max(
        (_SCRIPT_SCALE * estimate_width(script, MathStyle.SCRIPT) + 0.05 for script in atom.scripts), default=0.0
    )
    if atom.head in (r"\sum", r"\prod", r"\lim") and math_style == MathStyle.DISPLAY:
        return max(1.45, script_width) + 0.34
    return _estimate_nucleus_width(atom, math_style) + script_width


def estimate_text_width(text: str) -> float:
    """Return the width in ems of `text`, which may contain inline formulas between dollar signs."""
    words, formulas = text.split("$")[::2], text.split("$")[1::2]
    letter_width = sum(_WIDTHS.get(token, 0.6) for token in TEX_TOKEN.findall("".join(words)))
    return letter_width + sum(estimate_width(formula, MathStyle.TEXT) for formula in formulas)


def _estimate_nucleus_width(atom: TexAtom, math_style: MathStyle) -> float:
    head = atom.head
    if head == r"\text" and atom.arguments:
        return estimate_text_width(atom.arguments[0])
    if atom.arguments:
        argument_style = max(math_style, MathStyle.TEXT) if head in (r"\frac", r"\binom") else math_style
        scale = 1.15 if head in (r"\mathbf", r"\boldsymbol") else 1.0
        return scale * max(estimate_width(argument, argument_style) for argument in atom.arguments) + _COMMANDS[head][1]
    if head.startswith("{"):
        return estimate_width(_strip_braces(head), math_style)
    if head.startswith(r"\begin{"):
        return _estimate_environment_width(head)
    if head.startswith((r"\left", r"\right", r"\bigg")):
        return 0.9 if math_style == MathStyle.DISPLAY else 0.6
    if head in RELATION_SIGNS or head in OPERATION_SIGNS:
        return _WIDTHS.get(head, 0.78) + (
            0 if math_style == MathStyle.SCRIPT else 0.56 if head in RELATION_SIGNS else 0.45
        )
    return _WIDTHS.get(head, 0.62)


def _estimate_environment_width(source: str) -> float:
    name, _, body = source.removeprefix(r"\begin{").rpartition(r"\end{")[0].partition("}")
    rows: list[list[float]] = [[0.0]]
    for atom in split_atoms(re.sub(r"\\\\\[[^]]*\]", r"\\\\", body))[name == "array" :]:
        if atom.head == r"\\":
            rows.append([0.0])
        elif atom.head == "&":
            rows[-1].append(0.0)
        else:
            rows[-1][-1] += estimate_atom_width(atom, MathStyle.DISPLAY if name == "aligned" else MathStyle.TEXT)
    return sum(max(column) + 1.0 for column in zip_longest(*rows, fillvalue=0.0)) + 0.5


def split_tex_units(formula: str) -> Iterator[str]:
    """Yield each top-level token, brace group or environment of `formula`, with its trailing whitespace."""
    unit, depth = "", 0
    for token in (match[0] for match in TEX_TOKEN.finditer(formula)):
        if unit and depth <= 0 and not token.isspace():
            yield unit
            unit = ""
        unit += token
        depth += (token == "{" or token.startswith(r"\begin{")) - (token == "}" or token.startswith(r"\end{"))
    if unit:
        yield unit


def _strip_braces(unit: str) -> str:
    return unit.strip()[1:-1] if unit.startswith("{") else unit
