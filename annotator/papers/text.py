"""Text as the papers prepare it: sentences, Zhao et al.'s tokens, and exact dictionary matches."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import Stemmer

from annotator.sentences import sentence_spans
from annotator.tokens import Tokens, tokenize

# The paper's separators, and the stop, comma and quote that it must have split off too.
_TOKEN = re.compile(r"(\d+\.\d+|[^\s/<>;:?\[\]{}()!@#$%^&*+.,\"-]+|\S)")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_PORTER = Stemmer.Stemmer("porter")


def paper_tokens(text: str) -> Tokens:
    return tokenize(text, _TOKEN)


@lru_cache(maxsize=200_000)
def folded(word: str) -> str:
    """MCNN's spelling of a word: lower case, and "num" for any number."""
    return "num" if _NUMBER.fullmatch(word) else word.lower()


def name_words(name: str) -> list[str]:
    """Lower-case words with no punctuation. Numbers stay, since they tell subtypes apart."""
    return [word for word in _TOKEN.findall(name.lower()) if word[0].isalnum()]


def stems(name: str) -> list[str]:
    return list(_PORTER.stemWords(name_words(name)))


def sentence_bounds(text: str, tokens: Tokens) -> list[int]:
    """The first token of each sentence, and then the number of tokens."""
    starts = [start for start, _ in sentence_spans(text)[1:]]
    return [0, *tokens.starts.searchsorted(starts).tolist(), len(tokens.words)]


class ExactMatcher:
    """The longest dictionary name at each place, from left to right, ignoring case."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = {tuple(_TOKEN.findall(name.lower())) for name in names}
        self._longest: dict[str, int] = {}
        for name in filter(None, self._names):
            self._longest[name[0]] = max(len(name), self._longest.get(name[0], 0))

    def matches(self, words: Sequence[str]) -> Iterator[tuple[int, int]]:
        """Each match's first token, and the token after its last."""
        lower, done = tuple(word.lower() for word in words), 0
        for first, word in enumerate(lower):
            if first >= done and word in self._longest:
                stops = range(min(first + self._longest[word], len(lower)), first, -1)
                if stop := next((at for at in stops if lower[first:at] in self._names), 0):
                    yield first, (done := stop)
