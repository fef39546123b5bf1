"""Look-up keys: two spellings of one name get the same key."""

import re
from functools import lru_cache

from annotator.tokens import split_words
from dictionaries.folding import fold

_ROMAN = dict(
    zip(["i", "ii", "iii", "iv", "vi", "vii", "viii", "ix"], "12346789", strict=True)
)  # V and X are more often letters, as in "X-linked"
_PLURAL = re.compile(r"(?<=\w{3})(?:(?<=o|x)es|(?<=ch|sh|ss)es|(?<=ch)e|(?<![sui])s)$")
_BRITISH = re.compile(r"[ao](?=e.)|(?<=\w{2}o)u(?=r)")  # anaemia, oedema, tumour
_JOINERS = {"-", "'", "s"}  # a lone "s" is nearly always a possessive's


@lru_cache(maxsize=30_000)
def word_key(word: str) -> str:
    """A token's part of a key; empty for one that names may have or leave out."""
    key = fold(word)
    if word != "S" and key in _JOINERS:
        return ""
    if key in _ROMAN or (word.isupper() and len(word) < 6):
        return _ROMAN.get(key, key)
    singular = key[:-3] + "y" if key.endswith("ies") and len(key) > 5 else _PLURAL.sub("", key)
    return _BRITISH.sub("", singular)


@lru_cache(maxsize=30_000)
def name_key(name: str) -> str:
    """The keys of a name's words and numbers, without its punctuation."""
    return " ".join(filter(str.isalnum, map(word_key, split_words(name))))
