"""What the rest of a document says about a name's candidates."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache

from annotator.keys import name_key
from dictionaries.vocabulary import Concept

_STEM = re.compile(r"\b([a-z]{4,6})[a-z]*")
Clues = tuple[bool, bool, bool]


@lru_cache(maxsize=10_000)
def _stems(name: str) -> frozenset[str]:
    return frozenset(_STEM.findall(name.lower()))


class Context:
    def __init__(self, text: str, chosen: Iterable[str | None]) -> None:
        """`chosen` has the concept that each of the text's distinct names has on its own."""
        self.has, self._chosen = cache(text.lower().__contains__), Counter(chosen)

    def clues(self, name: str, chosen: str | None, concept: Concept) -> Clues:
        """Has another name this concept? Has the text all the words that it adds, or none?"""
        found = set(map(self.has, _stems(concept.name) - _stems(name)))
        return self._chosen[concept.id] > (concept.id == chosen), found == {True}, found == {False}


def telling_words(name: str, reading: Concept, plain: Concept) -> frozenset[str]:
    """The words that set a reading of a name apart from the concept whose preferred name it is.

    A corpus on side effects reads "hepatitis" as "toxic hepatitis". That reading should beat
    the dictionary's Hepatitis only in a text that says "toxic". A broader reading needs none.
    """
    words = set(name_key(name).split())
    theirs, ours = ([set(name_key(n).split()) for n in c.names] for c in (reading, plain))
    if words in theirs or reading.id in plain.parents:
        return frozenset()
    telling = [name for name in theirs if words < name] or theirs[:1]
    return frozenset(word for word in set().union(*telling).difference(*ours) if len(word) > 3)
