"""Classification of the text on a sheet, for calls that do not say where their solution starts.

A question mark counts in any language; the word lists are English, with the commonest German, Spanish and French forms.
The predicates that admit a text to a handout or to a key are allowlists, so unrecognised text stops the build.
"""

import re

_QUESTION_MARKS = "?？؟"
_SENTENCE_END = rf"[.!。{_QUESTION_MARKS}]"
_DRAWING_VERBS = "draw|sketch|plot|graph|shade|illustrate"
_TASK_VERBS = r"""find|compute|calculate|determine|derive|show|prove|verify|confirm|explain|describe|discuss|give
    |write\s+down|work\s+out|obtain|evaluate|construct|compare|interpret|justify|identify|decide|deduce|draw|shade
    |illustrate|tabulate|predict|repeat|redo|summari[sz]e|specify|complete|fill|perform|conduct|carry\s+out|say|tell
    |argue|assess|provide|demonstrate|establish|suggest|classify|investigate|examine|analy[sz]e|quantify|recompute
    |recalculate|do\s+(?:the\s+same|likewise|it|this|so)|true\s+or\s+false"""
# These set a task too, but they also open the steps of a solution: "Choose the three members."
_METHOD_VERBS = r"""write|solve|simplify|express|approximate|regress|minimi[sz]e|maximi[sz]e|standardi[sz]e|define
    |choose|select|set\s+(?:up|out)|convert|count"""
# These are nouns too, as in "Test scores are Normal", so each needs the start of an object after it.
_NOUN_VERBS = r"""(?:test|estimate|plot|graph|sketch|state|fit|check|list|name|report|comment|rank|round|mark|label)
    (?=\s+(?:[$\\]|(?:the|an?|this|these|that|it|its|their|them|your|whether|if|which|how|what|both|each|all|two|three
      |at|for|on|to|and|against|[a-z])\b))(?!\s+\S+\s+(?:is|are|was|were|equals)\b)"""
# The polite imperative is regular in German and French. Spanish has no such marker.
_FOREIGN_VERBS = r"""(?!beachten|erinnern|erhalten|sehen|wenn)\w+n\s(?-i:Sie)
    |\w{3,}ez(?=\s(?:l[ae']|les|une?|que|si)\b)|berechne|bestimme|zeige|calculer
    |déterminer|montrer|calcul[ae]r?|hall[ae]r?|encuentr[ae]|determinar?|demuestr[ae]|obtenga|explique|interpret[ae]
    |ajuste|dibuj[ae]|contraste|estime|justifique"""
_TASK_IMPERATIVE = rf"(?:{_TASK_VERBS}|{_NOUN_VERBS}|{_FOREIGN_VERBS})\b"
_IMPERATIVE = rf"(?:{_TASK_IMPERATIVE}|(?:{_METHOD_VERBS})\b)"
_ENUMERATOR = r"(?:(?:\(?(?:[a-z]|[ivx]+|\d+)\)|(?:[a-z]|\d+)\.\s)\s*)"
_ADVERBS = r"(?:(?:now|then|next|also|hence|and|finally|first|briefly|please|again|similarly|so|ahora|luego),?\s+)*"
_OPENING_CLAUSE = r"(?:(?:using|if|for|at|given|with|without|from|by|in|assuming|under|when)\b[^,]*,\s*)"


def _add_flags(pattern: str) -> str:
    """The patterns stay strings, so that `re` compiles only those that a sheet needs."""
    return f"(?isx){pattern}"


_REQUEST = _add_flags(
    rf"""[{_QUESTION_MARKS}] | ^{_ENUMERATOR}?{_ADVERBS}(?:what|which|why|(?:in\s)?how)\b[^.]*$
      | (?:(?:^|[,;:]\s|\b(?:and|should(?=\salso))\s){_ENUMERATOR}?{_ADVERBS}
          | (?:^{_ENUMERATOR}?{_ADVERBS}use|\byour?)\b.*\bto\s){_IMPERATIVE}"""
)
_PURE_REQUEST = _add_flags(
    rf""".*[{_QUESTION_MARKS}]\W*$
      | {_ENUMERATOR}?{_ADVERBS}{_OPENING_CLAUSE}?{_ADVERBS}{_TASK_IMPERATIVE}(?!.*(?:[:;]|,\s(?:so|which)\b))"""
)
_INSTRUCTION = _add_flags(
    rf"""\(?{_ADVERBS}(?:assume|suppose|you\s+(?:may|must|need)|do\s+not|leave|be\s+sure\s+to
        |(?:express|write|simplify)\syour\sanswers?)\b.*{_SENTENCE_END}
      | [(\[]\d+\s(?:marks?|points?)[)\]]$ | \(?(?:data\s)?source:
      | [^=\d]*\b(?:calculators?|(?:no|full|partial)\scredit|at\smost\s\w+\s(?:words|sentences|lines))\b[^=\d]*$
      | use\s(?:an?|the)\s(?:\S+\s){{0,2}}level(?:\sof\s\S+)?\W*$"""
)
_STATED_GOAL = _add_flags(rf".*(?:[{_QUESTION_MARKS}] | \b(?:show|prove|verify|if|when|given|for)\b)")
_NEW_TASK = _add_flags(
    rf"""{_ENUMERATOR} | (?:now|next|also|this\s+time|same|suppose|consider|try|use|what\s+about|how\s+about|your?
      |bonus|extra|question|exercise|problem|part|task|challenge|follow-up|hint)\b | .*\b(?:too\W*$|exercise)
      | [^,]*,\s[a-z]{{4,}}[^sd\W]\s(?:the|an?|your|its)\b"""
)
_SOLUTION_LABEL = _add_flags(
    rf"""(?:^|\n|{_SENTENCE_END}\$*\s)(?P<label>[\s*_(\[\#]{{0,20}}
      (?:(?:(?:model|worked|sample|final|correct|suggested)\s+)?
         (?:solutions?|soln?|answers?|ans|answer\s+key|mark\s+scheme|soluci[oó]n|solução|soluzione|respuesta|resposta
           |r[eé]ponse|corrigé|lösung|antwort|oplossing|решение|ответ)
         (?:\s+(?:to\s+|for\s+)?(?:\w+\s+)?\(?\w\)?)?[*_]*\s*(?:[:：.=—–\n]|-\s|$)(?![\s_.…]*[_…][\s_.…]*$)
        | proof[*_]*[:.]
        | the\s+(?:correct\s+|final\s+)?(?:answer|solution)\s+is\b(?!\s+(?:not|to\s+be|worth)\b)))"""
)
_CONCLUSION = _add_flags(r"(?:so|thus|hence|therefore|because|since|note|notice|(?:this|that|it)\s+(?!time)\w+s)\b")
_ARGUMENT = _add_flags(r"(?:by|we(?!\s(?:have|observe|toss|roll|draw))|yes|no\W)\b")
# It has no number or equation, and either points forward or is unfinished.
_INTRODUCTION = _add_flags(
    r"""(?!.*(?:[=\d]|\b(?:solution|answer)\b))
      (?:.*\b(?:this|these|following|follows|below|here|data|let|suppose|assume)\b | .*[\w:,$]\s*$)"""
)
_HINT_OR_BLANK = _add_flags(r"\W*(?:hint|hinweis|tipp?|pista|sugerencia|indication)\b|\w+:\s*(?:_{3,}|\.{4,})\s*$")
_DISPLAYED_FORMULA = _add_flags(r"\s*(?:\$\$[^$]+\$\$|\\\[(?:(?!\\\]).)+\\\])\W*")
_NUMERIC_RESULT = _add_flags(r"(?:=|≈|\\approx)\s*(?:\\\w?frac)?[-\d.,/{}%\s\\]+[$\]\s.]*$")
_MISSING_OBJECT = _add_flags(r"\bfollowing\b | (?:^\w+|\b(?:that|of|by|density|function|model))[\s:]*$")
_PROOF_REQUEST = _add_flags(r"\b(?:show|prove|verify)\b")
# A request whose object is the next text: "Discuss the following claim."
_FORWARD_REFERENCE = _add_flags(
    r"""\b(?:following|this)\s(?:claim|statement|assertion|argument|quot)\w*\W*$ | ^true\sor\sfalse\W*$"""
)
_CHOICE_REQUEST = _add_flags(r"\bwhich\s(?:of|one)\b|\b(?:choose|select|circle)\b")
_CONJUNCTION = _add_flags(r"\s(?:and|und|y|et)\s")
_DATA_NOUN = _add_flags(r"\b(?:data|sample|observations|values|points|pairs|table|here)\b")
_CONTINUATION = r"(?:and|or|where|when|if|with|given|for|of|in|from|to|at|that|using|under)\b"
_VERB_AND_OBJECT = _add_flags(r"\W*\w+\s(?:\$|(?:the|an?|this|these|its?|your|el|l[aeo]s?|una?|die|den|das)\b)")
# A sentence that opens with a function word, or has a finite verb after its first word, is no imperative.
_DECLARATIVE = _add_flags(
    r"""\W*(?:the|this|that|these|it|its|we|there|here|both|each|so|thus|hence|therefore|because|since|note|notice|yes
           |no|not|as|by|in|on|at|an?|one|der|die|das|es|im|da(?:her|mit|raus)|somit|el|l[aeo]s?|por|así|donc)\b
      | [$\\\d] | \S+\s.*?\b(?:is|are|was|were|has|have|does|can|cannot|may|must|need|will|would|equals|gives|means)\b
      | (?a:[\w-]+(?:\s[\w-]+)?\W*$)"""
)


def find_solution_label(text: str) -> int | None:
    """Return the index in the stripped `text` of a sentence that announces a solution, other than a blank to fill."""
    return match.start("label") if (match := re.search(_SOLUTION_LABEL, text.strip())) else None


def has_request(text: str) -> bool:
    """Whether any clause of `text` is a question or sets a task."""
    return any(re.search(_REQUEST, sentence) for sentence in _split_sentences(text))


def has_drawing_request(text: str) -> bool:
    return bool(re.search(rf"(?i)(?:^|[.,;:?]\s+|\b(?:and|then|now|also)\s+)(?:{_DRAWING_VERBS})\b", text.strip()))


def is_pure_request(text: str) -> bool:
    """Whether `text` is a hint or a blank to fill, or only asks and instructs without leading into a result."""
    if re.match(_HINT_OR_BLANK, text):
        return True
    return not text.rstrip().endswith(":") and all(
        re.match(_INSTRUCTION, sentence)
        or (re.match(_PURE_REQUEST, sentence) and (re.match(_STATED_GOAL, sentence) or not _has_equation(sentence)))
        for sentence in _split_sentences(text)
    )


def is_argument(text: str) -> bool:
    """Whether `text` opens as a step of reasoning does: "By symmetry", "So", "It is"."""
    return bool(re.match(_CONCLUSION, text.strip()) or re.match(_ARGUMENT, text.strip()))


def is_introduction(text: str) -> bool:
    """Whether `text` points to the item after it, and states nothing of its own."""
    return bool(re.match(_INTRODUCTION, text)) and not re.match(_ARGUMENT, text.strip())


def mentions_data(text: str) -> bool:
    return bool(re.search(_DATA_NOUN, text))


def is_continuation(previous_text: str, text: str) -> bool:
    """Whether `text` continues a sentence that `previous_text` left unfinished."""
    return not re.search(rf"{_SENTENCE_END}\W*$", previous_text) and bool(re.match(_CONTINUATION, text.lstrip(" ,")))


def is_request_object(request: str, text: str, next_text: str) -> bool:
    """Whether `text` is the claim or the displayed formula that `request` is about, rather than a reply to it."""
    if re.search(_FORWARD_REFERENCE, request):
        return not is_argument(text) and not re.match(r"(?i)\W*(?:true|false)\b", text)
    if not re.fullmatch(_DISPLAYED_FORMULA, text):
        return False
    if is_continuation(request, next_text):
        return True
    last_sentence = _split_sentences(request)[-1]
    lacks_object = re.search(_MISSING_OBJECT, last_sentence)
    return bool(lacks_object and (re.search(_PROOF_REQUEST, last_sentence) or not re.search(_NUMERIC_RESULT, text)))


def is_choice(request: str, text: str) -> bool:
    """Whether `text` is an option of the multiple-choice question `request`, which has no enumerated parts."""
    has_parts = re.search(rf"(?:^|\s){_ENUMERATOR}", request)
    return bool(re.search(_CHOICE_REQUEST, request) and not has_parts and re.match(_ENUMERATOR, text, re.IGNORECASE))


def count_requests(text: str) -> int:
    """Return how many results `text` asks for: one for each request, and one for each conjunction in it."""
    return sum(
        1 + len(re.findall(_CONJUNCTION, sentence)) for sentence in _split_sentences(text) if has_request(sentence)
    )


def is_scenario(question: str, text: str) -> bool:
    """Whether `text` may describe the setting of a problem that opens with the motivating `question`."""
    return bool(re.search(f"[{_QUESTION_MARKS}]", question)) and not is_argument(text) and not _has_equation(text)


def is_transition(request: str, text: str) -> bool:
    """Whether `text` has no request or formula, and is a connective or repeats a term of `request`."""
    request_terms, terms = (set(re.findall(r"\w{5,}", source.casefold())) for source in (request, text))
    is_connective = len(text.split()) == 1 and text.rstrip().endswith(",")
    return not has_request(text) and "$" not in text and (is_connective or not terms.isdisjoint(request_terms))


def is_comment(text: str, request: str = "") -> bool:
    """Whether no sentence of `text` sets a task.

    Each must be recognisably declarative, unless the words of `request` show that the lists cover its language.
    """
    is_known_language = has_request(re.sub(f"[{_QUESTION_MARKS}]", "", request))
    return not has_request(text) and all(
        not re.match(_NEW_TASK, sentence)
        and (re.match(_DECLARATIVE, sentence) or (is_known_language and not re.match(_VERB_AND_OBJECT, sentence)))
        for sentence in _split_sentences(text)
    )


def is_conclusion(text: str) -> bool:
    """Whether `text` is a comment that refers back to the item before it."""
    return is_comment(text) and bool(re.match(_CONCLUSION, text.strip()))


def _split_sentences(text: str) -> list[str]:
    boundary = rf"(?<={_SENTENCE_END})(?<!\b\w\.\w\.)(?<!^\w\.)\s+|(?<=\$\$)\s+(?=[A-Z])|\n\s*\n\s*"
    return [sentence for sentence in re.split(boundary, text.strip()) if sentence]


def _has_equation(sentence: str) -> bool:
    """An equals sign inside brackets, as in P(X = 1), states nothing."""
    return bool(re.search(r"=|≈|\\approx", re.sub(r"(?<!\\)\([^()]*\)", "", sentence)))
