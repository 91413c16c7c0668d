"""Identifiers such as X̄, β̂₁ and SSR, and their conversion to and from SymPy symbols."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace

import sympy as sp

from workings.syntax.node import Node, define_node, find_nodes

GREEK_LETTERS = frozendict({
    "alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "epsilon": "ϵ", "varepsilon": "ε", "zeta": "ζ",
    "eta": "η", "theta": "θ", "vartheta": "ϑ", "iota": "ι", "kappa": "κ", "lambda": "λ", "mu": "μ", "nu": "ν",
    "xi": "ξ", "pi": "π", "rho": "ρ", "sigma": "σ", "tau": "τ", "upsilon": "υ", "phi": "ϕ", "varphi": "φ",
    "chi": "χ", "psi": "ψ", "omega": "ω", "Gamma": "Γ", "Delta": "Δ", "Theta": "Θ", "Lambda": "Λ", "Xi": "Ξ",
    "Pi": "Π", "Sigma": "Σ", "Phi": "Φ", "Psi": "Ψ", "Omega": "Ω", "ell": "ℓ",
})  # fmt: skip
COMBINING_ACCENTS = frozendict(
    {"hat": "\u0302", "bar": "\u0304", "tilde": "\u0303", "check": "\u030c", "dot": "\u0307", "ddot": "\u0308"}
)
ACCENTS = tuple(COMBINING_ACCENTS)
SUBSCRIPT_CHARACTERS = frozendict(zip("0123456789ijknt", "₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₙₜ", strict=True))
ACCENT_COMMANDS = frozendict({
    **{"\\" + accent: accent for accent in ACCENTS},
    r"\widehat": "hat", r"\overline": "bar", r"\widebar": "bar", r"\widetilde": "tilde", r"\widecheck": "check",
    r"\breve": "check",
})  # fmt: skip
FONT_COMMANDS = frozendict({
    command: font
    for font, commands in {
        "bold": r"\mathbf \boldsymbol \bm \pmb \vec \symbf \mathbfit \bold \overrightarrow \bf",
        "upright": r"\mathrm \operatorname \mathsf \mathit \mathtt \mathup \rm \sf \it",
        "script": r"\mathcal \mathscr \cal",
        "blackboard": r"\mathbb \mathds \mathbbm \Bbb",
    }.items()
    for command in commands.split()
})  # fmt: skip
# The name of the number set that each blackboard-bold letter denotes.
NUMBER_SET_NAMES = frozendict({"R": "Reals", "N": "Naturals", "Z": "Integers", "Q": "Rationals"})

# SymPy's convention for decorated names, as in `betahat_1`, `Xbar` and `b^*`. A word needs a dot: `wage.bar`.
_DECORATED_NAME = re.compile(rf"(?:([A-Za-z]|{'|'.join(GREEK_LETTERS)})|(.+)\.)(bm)?({'|'.join(ACCENTS)})?")
_COMMAND = re.compile(r"\\[A-Za-z]+")
_DECORATION_COMMANDS = frozenset({*ACCENT_COMMANDS, *FONT_COMMANDS, r"\text"})


@define_node
class Name(Node):
    """An identifier: a letter (`X`, `beta`) or a word (`SSR`), with its decorations.

    Each subscript is a label or an index, as a string: X_{i1} has ("i", "1"). `mark` is a superscript that belongs to
    the identifier, such as the star of b*.
    """

    letter: str
    subscripts: tuple[str, ...] = ()
    accent: str = ""
    bold: bool = False
    mark: str = ""

    @staticmethod
    def from_symbol(symbol: sp.Symbol | str) -> Name:
        r"""Parse a SymPy symbol or its name. Both "betahat_1" and r"\hat\beta_1" give β̂₁."""
        spelling = symbol if isinstance(symbol, str) else symbol.name
        if "\\" in spelling or "{" in spelling:
            return _parse_latex_name(spelling)
        body, _, mark = spelling.partition("^")
        head, *subscripts = body.replace("lamda", "lambda").split("_")
        match = _DECORATED_NAME.fullmatch(head)
        letter, word, bold, accent = match.groups("") if match else ("", head, "", "")
        return Name(letter or word.replace("‗", "_"), tuple(subscripts), accent, bool(bold), mark)

    def iter_children(self) -> Iterator[Node]:
        return iter(())

    @property
    def symbol(self) -> sp.Symbol:
        head, decorations = self.letter.replace("_", "‗"), "bm" * self.bold + self.accent
        match = _DECORATED_NAME.fullmatch(head + decorations)
        needs_dot = match[1] != head if match else bool(decorations)
        head += "." * needs_dot + decorations
        return sp.Symbol("_".join((head, *self.subscripts)) + f"^{self.mark}" * bool(self.mark))

    @property
    def is_capital(self) -> bool:
        return self.letter[0].isupper() and (len(self.letter) == 1 or self.letter in GREEK_LETTERS)

    @property
    def is_phrase(self) -> bool:
        """Whether `letter` is free text, such as a column header, and not a letter or an alphanumeric word."""
        return len(self.letter) > 1 and not (self.letter.isascii() and self.letter.isalnum())

    def with_subscripts(self, *subscripts: str | int) -> Name:
        """Return this name with `subscripts` appended."""
        return replace(self, subscripts=(*self.subscripts, *map(str, subscripts)))

    def with_accent(self, accent: str) -> Name:
        return replace(self, accent=accent)


def find_names(*nodes: Node) -> list[Name]:
    """Return the distinct names in `nodes`, in order of first occurrence."""
    return find_nodes(Name, *nodes)


def _parse_latex_name(latex: str) -> Name:
    """Parse a symbol name written in LaTeX. Accent and font commands apply to the letter, but not inside a script."""
    head = re.split("[_^]", latex)[0]
    commands = _COMMAND.findall(head)
    undecorated = _COMMAND.sub(lambda match: "" if match[0] in _DECORATION_COMMANDS else match[0], head)
    scripts = _COMMAND.sub(_spell_script_command, latex.removeprefix(head))
    name = Name.from_symbol(re.sub(r"[\\{}]", "", undecorated).strip() + re.sub(r"[\\{}\s]", "", scripts))
    fonts = {FONT_COMMANDS.get(command) for command in commands}
    accent, *outer_accents = [
        ACCENT_COMMANDS[command] for command in reversed(commands) if command in ACCENT_COMMANDS
    ] or [name.accent]
    letter = get_script_letter(name.letter) if "script" in fonts else name.letter
    return Name(letter, name.subscripts, accent, name.bold or "bold" in fonts, name.mark + "".join(outer_accents))


def _spell_script_command(command: re.Match[str]) -> str:
    return "" if command[0] in _DECORATION_COMMANDS and command[0] not in ACCENT_COMMANDS else command[0]


def get_script_letter(letter: str) -> str:
    """Return the Unicode script form of a Latin capital. Any other `letter` is returned unchanged."""
    if not re.fullmatch("[A-Z]", letter):
        return letter
    prefix = "" if letter in "BEFHILMR" else "MATHEMATICAL "
    return unicodedata.lookup(f"{prefix}SCRIPT CAPITAL {letter}")
