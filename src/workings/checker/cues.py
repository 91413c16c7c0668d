"""What the words around a formula say about it: that it is assumed, cited, yet to be shown, or a mistake."""

import re
from typing import NamedTuple

from workings.notation.documents.records import DocumentStatement

# In the words before a formula, "¤" stands for a statement and "$" for any other mathematics.
_STATEMENT = re.compile(r"\$([^$]*)\$")
_RELATION = re.compile(r"[=<>]|\\(?:sim|[lg]eq?|ne|perp)\b")
_SENTENCE_END = re.compile(r"[.!?](?:\s+(?=[A-Z$¤])|\s*$)|\n\s*\n")
_CONCLUDES = "then|so|thus|hence|therefore|gives?|giving|yields?|get|obtain|follows|implies|becomes|find|shows?|means"
# A word of supposing counts when only a few words, and other formulas, stand between it and this formula.
_NEAR = rf"\b(?:(?!\b(?:{_CONCLUDES})\b)(?:[^,;$¤]|[$¤]\s*[,;]?)){{0,90}}$"
_ASSUMES = re.compile(
    r"\b(?:assum(?:e|ing)|suppos\w+|(?:are|is|were|be) (?:given|told)|given(?! (?:the|this|these|our|by))|impos\w+"
    rf"|subject to|requir\w+|known that){_NEAR}|\b(?:assumptions?|constraint)\s*:?\s*$",
    re.I,
)
# Only other statements may stand between the next three and the formula.
_NEXT = r"(?: that| all| any| every| each)?\s*:?\s*(?:¤\s*,?\s*(?:and)?\s*)*$"
_IF = re.compile(rf"\b(?:if|provided|whenever|when|unless|as long as|such that|satisf\w+){_NEXT}", re.I)
_PROVIDES = re.compile(rf"\b(?:where|with|under|for|at){_NEXT}", re.I)
_DECLARES = re.compile(
    r"\b(?:(?:let|put|set|take|denote)|(?:defin(?:e|ing)|consider|introduce)(?: (?:[\w-]+|\$)){0,5})"
    rf"(?: now| instead)?,?{_NEXT}",
    re.I,
)
_MARKED = re.compile(r"^\W*(?:given|assum\w+|known|data|constraint|hypothesis)\b|\(given|\bwe assume|\bassumed", re.I)
_APPEALS = re.compile(r"\bby (?:the )?(?:assumption|hypothesis|construction)|\bunbiased|\bhomos[ck]ed|\bexogen", re.I)
_CONCLUDED = re.compile(r"\b(?:so|thus|hence|therefore|it follows|which gives|we get|we obtain)\b(?: that)?\W*$", re.I)
_GOAL = re.compile(r"\b(?:show|prove|verify|claim|check)\b(?: that)?\s*:?\s*$", re.I)
_MISTAKE = re.compile(
    r"mistak|\bwrong|incorrect|\bfalse(?! (?:pos|neg|alarm))|tempting|fallac|invalid|contradiction|absurd|nonsense"
    r"|\bnot (?:\w+ )?(?:valid|true|correct|hold|write|follow)|n['’]t write|common error|never write|\bnot a probab",
    re.I,
)
_THEOREM = re.compile(
    r"central limit(?: theorem)?|(?-i:\bCLT\b|\b[WS]?LLN\b|\bCMT\b)|law of large numbers|slutsky|continuous mapping"
    r"|delta method|gauss\W+markov|cram[eé]r\W+rao|cauchy\W+schwarz|jensen|chebyshev|markov['’]s|invariance|wilks"
    r"|cochran|frisch\W+waugh|(?:normal|poisson) approximation|taylor|stirling|asymptotic normality"
    r"|(?-i:\b[A-Z][a-z]+(?:['’]s?)? )(?:theorem|lemma|inequality)",
    re.I,
)
_FIRST_ORDER = re.compile(r"first.order|\bFOCs?\b|\bto (?:zero|\$?0)|normal equation|score equation", re.I)


class Cues(NamedTuple):
    # It is marked as an assumption, or stands in a clause such as "where ..." or "because ...".
    assumed: bool = False
    provided: bool = False
    # It is said to hold "by assumption", which may be one that was stated before.
    appealed: bool = False
    # It follows "let", so it may give a name a new meaning.
    declared: bool = False
    concluded: bool = False
    goal: bool = False
    mistake: bool = False
    first_order: bool = False
    theorem: str = ""


def cues_of(statement: DocumentStatement, reason: str, first: bool, single: bool) -> Cues:
    """The cues for a link that has `reason` beside it. It may be the `first` of its chain, or a `single` one."""
    concludes = statement.connective in ("implies", "iff")
    beside = reason or (statement.remark if first else "")
    if not (statement.before or beside or statement.after):
        return Cues(concluded=concludes, provided=statement.connective == "because")
    before = _last_sentence(statement.before)
    around = " ".join((before, beside, statement.after))
    concluded = concludes or bool(_CONCLUDED.search(before))
    # In "Given a = 1, [display]" it is the inline statement that is given.
    leads = not concluded and not (statement.displayed and re.search(r"¤\W*$", before))
    supposes = leads and bool(_ASSUMES.search(before) or _IF.search(before))
    theorem = _THEOREM.search(around)
    return Cues(
        assumed=bool(_MARKED.search(beside)) or (supposes and single),
        provided=statement.connective == "because" or (leads and bool(_PROVIDES.search(before))),
        appealed=bool(_APPEALS.search(beside) or (first and single and _APPEALS.search(before[-40:]))),
        declared=supposes or (leads and bool(_DECLARES.search(before))),
        concluded=concluded,
        goal=bool(_GOAL.search(before)),
        mistake=bool(_MISTAKE.search(around)),
        first_order=bool(_FIRST_ORDER.search(around)),
        theorem=theorem[0] if theorem else "",
    )


def _last_sentence(words: str) -> str:
    marked = _STATEMENT.sub(lambda formula: "¤" if _RELATION.search(formula[1]) else "$", words)
    return _SENTENCE_END.split(marked[-300:])[-1]
