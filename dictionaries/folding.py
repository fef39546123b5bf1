"""The spelling differences that never separate two names: case, accents, dashes, Greek letters."""

import unicodedata

_GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξοπρστυφχψω"
}
_PLAIN = str.maketrans(
    _GREEK
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-")
    | dict.fromkeys("\u2018\u2019\u02bc\u2032`", "'")
    | dict.fromkeys("\u201c\u201d", '"')
    | {"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "\u0131": "i", "\u00d7": "x"}
)
_UNSEEN = {"Mn", "Cf"}  # Unicode's combining accents and invisible format characters


def fold(text: str) -> str:
    """Return `text` as look-up keys spell it. Offsets into the result mean nothing."""
    if text.isascii():
        return text.lower().replace("`", "'")
    # The acute accent, typed for an apostrophe, would otherwise decompose into a space.
    letters = unicodedata.normalize("NFKD", text.replace("\u00b4", "'")).casefold()
    visible = "".join(c for c in letters if unicodedata.category(c) not in _UNSEEN)
    return visible.translate(_PLAIN)
