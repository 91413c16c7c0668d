"""Unicode's mathematical alphabets."""

import unicodedata

# The letters that Unicode encoded before its mathematical alphabets have shorter names.
_EARLIER_STYLE_NAMES = frozendict({"FRAKTUR": "BLACK-LETTER"})


def find_styled_character(character: str, style: str) -> str | None:
    """Return a letter or digit in a MathML `style` such as "double-struck", or None if Unicode lacks it."""
    if len(character) != 1 or not character.isalnum():
        return None
    words = [word for word in unicodedata.name(character, "").split() if word not in ("LATIN", "GREEK", "LETTER")]
    style_name = style.upper()
    for prefix in (f"MATHEMATICAL {style_name}", _EARLIER_STYLE_NAMES.get(style_name, style_name)):
        try:
            return unicodedata.lookup(" ".join([prefix, *words]))
        except KeyError:
            continue
    return None
