"""Mask comments, code and pictures with characters of equal length, so that positions are preserved."""

import re

from workings.errors import WorkingsError
from workings.notation.source import SourceText
from workings.notation.tokens import MASK_CHARACTER

_SKIPPED = (
    "verbatim|Verbatim|lstlisting|minted|alltt|comment|filecontents|algorithmic|Sinput|Soutput|Highlighting"
    "|tikzpicture|pgfpicture|axis|asy"
)
# If a closing delimiter is missing, one of the groups in _UNCLOSED matches at the end of the text.
_LATEX_REGIONS = rf"""
      \\begin\{{(?P<environment>(?:{_SKIPPED})\*?)\}} .*? (?:\\end\{{(?P=environment)\}}|(?P<unclosed>\Z))
    | \\iffalse\b .*? (?:\\fi\b|(?P<unfinished>\Z))
    | \\(?:verb\*?|lstinline)(?P<mark>[^\sA-Za-z{{]) [^\n]{{0,1000}}? (?P=mark)
    | \\(?:url|href)\{{[^}}\n]{{0,2000}}\}}
    | ^[ \t]*\\end\{{document\}} .*
    | ^<<[^\n]{{0,300}}>>= .*? (?:^@|(?P<unended>\Z))
    | (?P<kept>\\[\\%])
"""
_LATEX = re.compile(rf"{_LATEX_REGIONS} | %[^\n]*", re.VERBOSE | re.DOTALL | re.MULTILINE)
# Outside a LaTeX file, a % after a digit is a percent sign.
_MARKDOWN = re.compile(
    rf"""
      (?P<header>\A---[ \t]*\n [\w-]+: .{{0,20000}}? ^(?:---|\.\.\.)[ \t]*$)
    | ^[ \t]*(?P<fence>`{{3,}}|~{{3,}})(?P<language>[^\n`]*)\n (?P<code>.*?)
      (?:^[ \t]*(?P=fence)[`~]*[ \t]*$|(?P<unfenced>\Z))
    | <!-- .*? (?:-->|(?P<uncommented>\Z))
    | (?P<inline>`[^`\n]{{1,300}}(?<!'')`)
    | ^(?:>[ ])+
    | https?://[^\s$]+ | !\[[^\]\n]{{0,300}}\]\([^)\n]{{0,300}}\)(?:\{{[^}}\n]{{0,300}}\}})?
    | </?(?:div|span|img|p|br|center|a|font|details|summary)(?:[ /][^<>\n$]{{0,300}})?> | ^:::[^\n]*
    | {_LATEX_REGIONS}
    | (?<!\d)(?:(?<!\d[ ])|(?![^\n]{{0,500}}(?:\$|\\[(\[])))%[^\n]*
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_UNCLOSED = ("unclosed", "unfinished", "unended", "unfenced", "uncommented")


def mask_source(source: SourceText, is_latex: bool) -> str:
    """Return the text of `source` with each ignored character replaced by MASK_CHARACTER."""
    return (_LATEX if is_latex else _MARKDOWN).sub(lambda match: _mask_match(match, source), source.text)


def _mask_match(match: re.Match[str], source: SourceText) -> str:
    text, groups = match[0], match.groupdict()
    if any(groups.get(name) is not None for name in _UNCLOSED):
        line = source.find_line_number(source.offset + match.start())
        opening = text.strip().partition("\n")[0][:40]
        raise WorkingsError(f"The {opening} on line {line} is never closed, so the rest cannot be read. Close it.")
    if groups["kept"]:
        return text
    if groups.get("header"):
        return "".join(line if "\\" in line else MASK_CHARACTER * len(line) for line in text.splitlines(keepends=True))
    if groups.get("inline"):
        # Inline code may compute part of a formula. The backtick remains, so that such a formula fails to parse.
        return "`".ljust(len(text), MASK_CHARACTER)
    if (language := (groups.get("language") or "").strip()) in ("math", "{=latex}", "{=tex}"):
        opening, closing = (r"\[", r"\]") if language == "math" else ("", "")
        start, end = match.start("code") - match.start(), match.end("code") - match.start()
        return opening.ljust(start, MASK_CHARACTER) + text[start:end] + closing.ljust(len(text) - end, MASK_CHARACTER)
    return MASK_CHARACTER * len(text)
