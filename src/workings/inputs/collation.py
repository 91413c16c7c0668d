"""Dictionary order, as R sorts the levels of a factor in an en_US locale, whatever the locale of the process."""

import unicodedata
from collections.abc import Iterable

# The orders of the Unicode root collation.
_PUNCTUATION_ORDER = " _-‐–—,;:!¡?¿.·'‘’\"“”«»()[]{}§¶@*/\\&#%‰•`^°©®+±÷×<=>¬|~−≤≥¤¢$£¥€"
_ACCENT_ORDER = "\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0338\u0327\u0328\u0304\u0335\u036f"

# Letters that sort as accented base letters, but have no Unicode decomposition. U+036F stands for a ligature.
_DECOMPOSITIONS = str.maketrans(
    {
        "ø": "o\u0338",
        "ł": "l\u0335",
        "đ": "d\u0335",
        "ħ": "h\u0335",
        "ð": "d\u036f",
        "æ": "a\u036fe",
        "œ": "o\u036fe",
        "ß": "s\u036fs",
        "ς": "σ",
        "ґ": "г\u036f",
    }
)
# Letters that sort directly after another letter, and not at their code points.
_PREDECESSORS = frozendict({"ı": "i", "ŋ": "n", "ə": "e", "ђ": "д", "є": "е", "і": "и", "љ": "л", "њ": "н", "ћ": "т"})


def sort_labels(labels: Iterable[str]) -> list[str]:
    """The distinct labels, ordered by base letters, then by accents, then with lower case first."""
    return sorted(set(labels), key=make_collation_key)


def make_collation_key(label: str) -> tuple[object, ...]:
    decomposed = unicodedata.normalize("NFKD", label)
    base_weights, accent_weights = [], []
    for character in decomposed.lower().translate(_DECOMPOSITIONS).replace("и\u0306", "й"):
        if unicodedata.combining(character):
            accent_weights.append(_ACCENT_ORDER.find(character) + 1 or ord(character))
        else:
            base_weights.append(_get_base_weight(character))
            accent_weights.append(0)
    return base_weights, accent_weights, [character.isupper() for character in decomposed], label


def _get_base_weight(character: str) -> tuple[int, int]:
    """Punctuation sorts before digits, and digits before letters."""
    if character in _PREDECESSORS:
        return 1, 2 * ord(_PREDECESSORS[character]) + 1
    if character.isalnum():
        return 1, 2 * ord(character)
    return 0, _PUNCTUATION_ORDER.find(character) + 1 or ord(character) + len(_PUNCTUATION_ORDER)
