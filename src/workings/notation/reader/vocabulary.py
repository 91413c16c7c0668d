"""Tables that map each spelling of a piece of notation to its canonical text."""

import re
import unicodedata
from functools import cache

from workings.notation.tokens import Macro, tokenize_latex
from workings.syntax.families import FAMILIES_BY_RESERVED_NAME
from workings.syntax.names import COMBINING_ACCENTS, GREEK_LETTERS


def split_words(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _index_spellings(table: dict[str, str]) -> frozendict[str, str]:
    return frozendict({spelling: meaning for meaning, spellings in table.items() for spelling in spellings.split()})


RELATION_SIGNS = _index_spellings({
    "=": "= ＝",
    ":=": r":= \coloneqq \coloneq \triangleq \defeq ≔ ≜",
    "=:": r"=: \eqqcolon",
    "≡": r"≡ \equiv",
    "≈": r"≈ \approx \simeq \cong \doteq \approxeq \thickapprox \fallingdotseq ≃ ≅ ≐",
    "≠": r"≠ \ne \neq !=",
    "<": r"< \lt \ll",
    ">": r"> \gt \gg",
    "≤": r"≤ \le \leq \leqslant \leqq <= ⩽",
    "≥": r"≥ \ge \geq \geqslant \geqq >= ⩾",
    "∝": r"∝ \propto",
    "∈": r"∈ \in",
    "∉": r"∉ \notin",
    "⊂": r"⊂ \subset \subseteq ⊆",
    "⊥": r"⊥ \perp \bot \indep \independent \Perp ⫫",
    "→": r"→ \to \rightarrow \longrightarrow -> ⟶",
    "→d": r"\rightsquigarrow \leadsto",
    "~": r"\sim \thicksim ∼",
})  # fmt: skip
SIGNS = _index_spellings({
    "+": "+",
    "-": "- − – —",
    "±": r"± \pm",
    "∓": r"∓ \mp",
    "*": r"* \cdot \times \ast \star \bullet \cdotp · × ⋅ ∗ ∙",
    "/": r"/ \div \slash ÷ ∕ ⁄",
    "'": r"' \prime ′ ’",
    "⊤": r"⊤ \top \intercal",
    "%": r"% \%",
    "|": r"| \vert",
    "‖": r"‖ \| \Vert",
    "∣": r"∣ \mid",
    ":": r": \colon",
    "∩": r"∩ \cap",
    "∪": r"∪ \cup",
    "∖": r"∖ \setminus \backslash",
    "and": r"\land \wedge \& ∧",
    "or": r"\lor \vee ∨",
    "not": r"\neg \lnot ¬",
    "implies": r"\implies \Rightarrow \Longrightarrow \therefore => ==> ⇒ ⟹ ∴",
    "iff": r"\iff \Leftrightarrow \Longleftrightarrow \leftrightarrow \longleftrightarrow <=> ⇔ ⟺",
    "because": r"\because \impliedby \Leftarrow \Longleftarrow ∵",
    "for": r"\forall ∀",
    "gap": r"\quad \qquad \hfill \leftarrow \longleftarrow \gets \triangleright \vartriangleright \# ←",
    "\\\\": r"\\ \cr \newline \tabularnewline",
    "rule": r"\hline \midrule \hdashline",
    "over": r"\over",
    "choose": r"\choose",
    "{": r"\{ \lbrace",
    "}": r"\} \rbrace",
    "[": r"[ \lbrack",
    "]": r"] \rbrack",
    "⌊": r"⌊ \lfloor", "⌋": r"⌋ \rfloor", "⌈": r"⌈ \lceil", "⌉": r"⌉ \rceil", "⟨": r"⟨ \langle", "⟩": r"⟩ \rangle",
    **{sign: sign for sign in split_words(r"( ) , ; . ! & ? \lvert \rvert \lVert \rVert")},
})  # fmt: skip
# Symbols that are, or start, an operand.
SYMBOLS = _index_spellings({
    "sum": r"\sum ∑", "prod": r"\prod ∏", "int": r"\int ∫", "partial": r"\partial ∂", "nabla": r"\nabla ∇",
    "infinity": r"\infty ∞",
    "dots": r"\dots \ldots \cdots \dotsc \dotsb \dotsm \ddots \hdots ... .... … ⋯ ⋱",
    "vdots": r"\vdots ⋮",
})  # fmt: skip
FONT_SWITCHES = frozenset({r"\bf", r"\rm", r"\sf", r"\it", r"\cal"})
TEXT_COMMANDS = split_words(
    r"\text \textrm \textnormal \textit \textsf \texttt \textup \textsc \textbf \emph \mbox \hbox"
)
SIZES = re.compile(r"\\(?:(left)|(right)|(middle)|[bB]igg?([lrm]?))")
THIN_SPACES = frozenset(
    {"\u200b", "\ufeff"}
    | split_words(
        r"""\, \! \/ \thinspace \negthinspace \displaystyle \textstyle \scriptstyle \limits \nolimits \nonumber \notag
    \allowbreak \displaybreak \small \footnotesize \scriptsize \tiny \large \Large \normalsize \strut \mathstrut \relax
    \qed \qedhere \square \blacksquare \Box \checkmark \toprule \bottomrule \xspace \protect \$ \pounds \euro £ € ✓ ∎
    $"""
    )
)
WIDE_SPACES = frozenset({r"\;", r"\:", r"\>", "\\ ", "\\\n", "~", r"\enspace", r"\space"})
MATRICES = frozenset({"matrix", "bmatrix", "pmatrix", "Bmatrix", "smallmatrix", "psmallmatrix", "bsmallmatrix"})

FUNCTIONS = _index_spellings({
    "log": "log ln Log", "exp": "exp", "sqrt": "sqrt", "abs": "abs", "det": "det", "tr": "tr Tr trace", "rank": "rank",
    "diag": "diag", "sin": "sin", "cos": "cos", "tan": "tan", "asin": "arcsin", "acos": "arccos", "atan": "arctan",
    "sinh": "sinh", "cosh": "cosh", "tanh": "tanh", "erf": "erf", "erfc": "erfc", "sign": "sgn sign", "plim": "plim",
})  # fmt: skip
# Functions of `elementary`. They are recognized only as commands and in \operatorname, since `sec` is also a unit.
ELEMENTARY_FUNCTIONS = _index_spellings({
    "sec": "sec", "csc": "csc cosec", "cot": "cot", "sech": "sech", "csch": "csch", "coth": "coth",
    "arcsec": "arcsec", "arccsc": "arccsc", "arccot": "arccot", "arsinh": "arsinh arcsinh asinh",
    "arcosh": "arcosh arccosh acosh", "artanh": "artanh arctanh atanh", "gcd": "gcd", "lcm": "lcm",
})  # fmt: skip
EXTREMES = _index_spellings({"max": "max sup", "min": "min inf", "argmax": "argmax", "argmin": "argmin"})
MOMENTS = _index_spellings({
    "E": "E", "Var": "Var var VAR V", "SD": "SD sd Sd Std std", "Cov": "Cov cov COV", "Corr": "Corr corr Cor cor",
})  # fmt: skip
PROBABILITIES = frozenset({"P", "Pr", "Prob", "pr"})
WORDS = frozenset({
    *FUNCTIONS, *EXTREMES, *MOMENTS, *PROBABILITIES, *FAMILIES_BY_RESERVED_NAME,
    *split_words("lim arg logit expit Bias bias SE se MSE MSR MST RMSE MLE OLS CI IQR VIF AIC BIC GPA df iid age"),
    *split_words("mse sse ssr sst rss tss LL NLL"),
})  # fmt: skip

# Built-in macros, which expand to canonical notation or remove formatting.
_MACRO_BODIES_BY_ARITY = frozendict({
    0: {
        r"\iint": r"\int\int", r"\dd": "d", r"\eps": r"\varepsilon", r"\R": r"\mathbb{R}", r"\Q": r"\mathbb{Q}",
        r"\N": "N", r"\T": r"\top", r"\complement": "c", r"\emptyset": r"\mathrm{Empty}", r"\varnothing": r"\emptyset",
        "∅": r"\emptyset", "√": r"\sqrt", "**": "^", "µ": r"\mu", "ℝ": r"\R", r"\varrho": r"\rho",
        r"\varSigma": r"\Sigma", r"\dagger": r"\mathrm{dagger}", r"\dfrac": r"\frac", r"\tfrac": r"\frac",
        r"\cfrac": r"\frac", r"\nicefrac": r"\frac", r"\sfrac": r"\frac", r"\dbinom": r"\binom", r"\tbinom": r"\binom",
        **dict.fromkeys(split_words("s.e. S.E."), r"\SE"), **dict.fromkeys(split_words("s.d. S.D."), r"\SD"),
        r"\*": "*", r"\_": "_", r"\stackrel": r"\overset",
        r"\overbrace": r"\underbrace", r"\underbracket": r"\underbrace",
        **{letter: "\\" + name for name, letter in GREEK_LETTERS.items()},
    },
    1: {
        **dict.fromkeys(split_words(r"\label \tag \color \phantom \vphantom \hphantom \vspace \cline \noalign"), ""),
        **dict.fromkeys(split_words(r"\hspace \mspace"), r"\;"),
        **dict.fromkeys(split_words(
            r"""\boxed \fbox \Aboxed \cancel \bcancel \xcancel \underline \mathop \mathrel \mathbin \mathord \smash
            \ensuremath \mathclap \mathnormal \lefteqn \shoveleft \shoveright \num \substack"""
        ), "{#1}"),
        r"\abs": r"\left|#1\right|", r"\norm": r"\left\|#1\right\|", r"\eqref": r"\text{(#1)}", r"\ref": r"\text{(#1)}",
    },
    2: {
        **dict.fromkeys([r"\textcolor", r"\colorbox", r"\cancelto"], "{#2}"),
        r"\pdv": r"\frac{\partial #1}{\partial #2}", r"\dv": r"\frac{d #1}{d #2}",
    },
})  # fmt: skip
_BUILTIN_MACROS = frozendict(
    {command: (body, arity) for arity, bodies in _MACRO_BODIES_BY_ARITY.items() for command, body in bodies.items()}
    | {r"\xrightarrow": (r"\overset{#2}{\to}", 2)}
)
_MARKS = frozendict({mark: accent for accent, mark in COMBINING_ACCENTS.items()} | {"\u0305": "bar"})


@cache
def find_builtin_macro(text: str) -> Macro | None:
    """Return the macro that expands the command or Unicode character `text` to canonical LaTeX, or None."""
    if text in _BUILTIN_MACROS:
        body, arity = _BUILTIN_MACROS[text]
        return Macro(tokenize_latex(body), arity, [] if text == r"\xrightarrow" else None)
    latex = None if text.isascii() else _unicode_to_latex(text)
    return Macro(tokenize_latex(latex)) if latex else None


def _unicode_to_latex(text: str) -> str | None:
    plain, form = unicodedata.normalize("NFKD", text), unicodedata.decomposition(text[0])
    if form.startswith(("<super>", "<sub>")):
        return ("^" if form.startswith("<super>") else "_") + f"{{{plain}}}"
    if form.startswith("<fraction>"):
        return r"\frac{" + plain.replace("⁄", "}{") + "}"
    if plain[-1] in _MARKS:
        return rf"\{_MARKS[plain[-1]]}{{{plain[:-1]}}}"
    name = unicodedata.name(text[0], "")
    for word, font in (("BOLD", r"\mathbf"), ("DOUBLE-STRUCK", r"\mathbb"), ("SCRIPT", r"\mathcal")):
        if word in name and plain != text:
            return f"{font}{{{plain}}}"
    return plain if form.startswith("<") else None


_SPELLED_GREEK = sorted(set(GREEK_LETTERS) - {"xi", "nu", "eta", "ell", "Xi", "Pi"}, key=len, reverse=True)
_MULTILETTER_WORDS = sorted((word for word in WORDS if len(word) > 1), key=len, reverse=True)
_NAME = re.compile(
    rf"(?:{'|'.join(_SPELLED_GREEK)}|[A-Za-z])(?:bar|hat|tilde)|{'|'.join(_SPELLED_GREEK)}|S(?:xx|xy|yy|XX|XY|YY)|SS[A-Z]|[A-Z]SS|SS"
    rf"|{'|'.join(_MULTILETTER_WORDS)}|sum|[A-Za-z]"
)
_ENGLISH = re.compile(r"(?=.*[aeiou])(?!abcd)[A-Za-z][a-z]{3,}")


@cache
def split_names(letters: str) -> tuple[str, ...]:
    """Split `letters` into names: `nxy` is three, `aVar` is two, and `SSR` and `wage` are one each."""
    names = tuple(_NAME.findall(letters))
    ends_with_known_word = (
        len(names) <= 3 and len(names[-1]) > 1 and all(len(name) == 1 or name in GREEK_LETTERS for name in names[:-1])
    )
    return (letters,) if _ENGLISH.fullmatch(letters) and not (ends_with_known_word and names[-1] != "age") else names
