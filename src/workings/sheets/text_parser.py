"""The parser for a sheet's text: plain text, with LaTeX formulas between dollar signs."""

import re
from collections.abc import Iterator
from functools import cache

lazy from latex2mathml.symbols_parser import SYMBOLS

from workings.answer.metrics import TEX_TOKEN
from workings.answer.steps import LatexSource, Paragraph, Prose, Step, join_parts
from workings.errors import WorkingsError
from workings.sheets.math_symbols import rewrite_font_commands, spell_unicode

# As in Pandoc, mathematics starts at a dollar sign with no space after it, and ends at one with no space before it
# and no digit after it, so "$5 or $10" is text. Padding is allowed around a single letter, or a formula with
# a command, a script or a relation.
_MARKUP = re.compile(
    r"""\\(?P<sign>[$%&_\#])
      | \$\$(?P<display>.+?)\$\$ | \\\[(?P<bracketed>.+?)\\\] | \\\((?P<inline>.+?)\\\)
      | \$(?P<tight>(?!\s)(?:\\.|[^$\\])+?)(?<!\s)\$(?!\d)
      | \$[ ](?P<padded>[A-Za-z]|[^$]*?[\\^_=<>][^$]*?)[ ]\$(?!\d)
      | (?P<paragraph>\n\s*\n)""",
    re.VERBOSE | re.DOTALL,
)
# A command such as \beta or \theta in a non-raw string, where Python has read its start as an escape sequence.
_ESCAPED_COMMAND = re.compile(
    r"[\a\b\f\v\r][A-Za-z]+|(?:\t(?:heta|imes|ext|ilde|op|au|o)|\n(?:eq?|u|abla))(?![a-z])(?=[^$]*(?<!\s)\$)"
)
# The commands allowed in a formula, in addition to symbol names. None reads a file, writes one or defines a macro.
_ALLOWED_COMMANDS = """
    frac dfrac tfrac cfrac binom dbinom tbinom choose over sqrt left right middle big Big bigg Bigg bigl bigr Bigl Bigr
    biggl biggr Biggl Biggr text textrm textbf textit texttt textsf textnormal emph mbox mathrm mathbf mathit mathsf
    mathtt mathcal mathbb mathfrak boldsymbol operatorname mathop mathrel mathbin hat widehat bar overline underline
    tilde widetilde vec dot ddot check overset underset stackrel overbrace underbrace substack xrightarrow xleftarrow
    boxed quad qquad hspace phantom displaystyle textstyle scriptstyle limits nolimits hline not colon pmod bmod mod log
    ln lg exp sin cos tan cot sec csc arcsin arccos arctan sinh cosh tanh max min sup inf lim limsup liminf arg det dim
    deg gcd ker Pr dots implies iff
"""
_ALLOWED_ENVIRONMENT = re.compile(r"\\(begin|end)\{(aligned|gathered|array|cases|([pbBvV]|small)?matrix)\}")
# Environments that LaTeX does not allow inside a display, and their nestable equivalents.
_NESTED_ENVIRONMENTS = frozendict(align="aligned", gather="gathered", split="aligned")


def parse_paragraphs(text: str) -> Iterator[Step]:
    """Yield one step for each paragraph and each displayed formula of `text`."""
    segments: list[str] = []
    for segment in [*_split_segments(text.strip()), Step("")]:
        if isinstance(segment, str):
            segments.append(segment)
            continue
        if "".join(segments).strip():
            segments[0] = segments[0].lstrip()
            segments[-1] = segments[-1].rstrip()
            yield Step(Paragraph(join_parts(segments)))
        if segment.statement:
            yield segment
        segments = []


def parse_title(text: str) -> str:
    """Parse `text` and join its paragraphs into one line."""
    if not isinstance(text, str):
        raise WorkingsError(f"A title must be a string, not {text!r}.")
    segments = [step.statement for step in parse_paragraphs(text)]
    return Prose(join_parts(segments, " "))  # type: ignore[arg-type]


def _split_segments(text: str) -> Iterator[str | Step]:
    if control := _ESCAPED_COMMAND.search(text):
        command = "\\" + "abtnvfr"[ord(control[0][0]) - 7] + control[0][1:]
        raise WorkingsError(f'Python has read the start of {command} as a control character. Write r"...", not "...".')
    end = 0
    for match in _MARKUP.finditer(text):
        yield _normalize_text(text[end : match.start()])
        end, group_name = match.end(), match.lastgroup or ""
        if group_name == "sign":
            yield match[group_name]
        elif group_name == "paragraph":
            yield Step("")
        else:
            formula = _sanitize_formula(match[group_name])
            yield Step(formula) if group_name in ("display", "bracketed") else formula
    yield _normalize_text(text[end:])


def _normalize_text(text: str) -> str:
    """Collapse the whitespace of `text`, and convert straight quotation marks to opening and closing ones."""
    normalized_text = re.sub(r'(?<![^\s(\[])"(?=\w)', "“", re.sub(r"\s+", " ", text))
    return normalized_text.replace('"', "”")


def _sanitize_formula(source: str) -> LatexSource:
    """Return `source` as LaTeX that is safe to compile. Raise at a disallowed command or an unmatched delimiter."""
    source = re.sub(r"\s+", " ", source.strip())
    source = re.sub(
        r"(\\begin|\\end) ?\{(\w+)\*?\}",
        lambda match: f"{match[1]}{{{_NESTED_ENVIRONMENTS.get(match[2], match[2])}}}",
        source,
    )
    if "^^" in source:
        raise WorkingsError(f"The formula ${source}$ has ^^, which TeX reads as a character code. Remove it.")
    open_delimiters: list[str] = []
    sanitized_source = "".join(_sanitize_token(token, open_delimiters, source) for token in TEX_TOKEN.findall(source))
    if open_delimiters:
        raise WorkingsError(
            f"The formula ${source}$ never closes its {open_delimiters[-1]}. Add the closing delimiter."
        )
    return LatexSource(rewrite_font_commands(spell_unicode(sanitized_source)))


def _sanitize_token(token: str, open_delimiters: list[str], source: str) -> str:
    """Validate and escape one `token` of `source`. `open_delimiters` is the stack of open groups and environments."""
    commands = re.findall(r"\\([A-Za-z]+)", token)
    if not _ALLOWED_ENVIRONMENT.fullmatch(token) and not _get_allowed_commands().issuperset(commands):
        raise WorkingsError(
            f"The formula ${source}$ has {token}, which is not a command for mathematics in amsmath or amssymb. "
            "A sheet's text may not read files, write them or define commands."
        )
    _match_delimiter(token, open_delimiters, source)
    if token in ("%", "#") or (token == "&" and not any(name.startswith(r"\begin") for name in open_delimiters)):
        return "\\" + token
    return " " if token == "\\" else token


def _match_delimiter(token: str, open_delimiters: list[str], source: str) -> None:
    delimiter = re.sub(r"^(\\left|\\right)(?![A-Za-z]).*", r"\1", token)
    if delimiter in ("{", r"\left") or delimiter.startswith(r"\begin{"):
        open_delimiters.append(delimiter)
    elif delimiter in ("}", r"\right") or delimiter.startswith(r"\end{"):
        opening = {"}": "{", r"\right": r"\left"}.get(delimiter) or delimiter.replace("end", "begin", 1)
        if not open_delimiters or open_delimiters.pop() != opening:
            raise WorkingsError(f"The formula ${source}$ has {delimiter} with no {opening} to match it.")


@cache
def _get_allowed_commands() -> frozenset[str]:
    return frozenset([*_ALLOWED_COMMANDS.split(), *(name[1:] for name in SYMBOLS if name.startswith("\\"))])
