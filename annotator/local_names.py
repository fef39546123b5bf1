"""An installation's own names, laid over a recognizer and a normalizer.

They match by look-up key only, so a change needs no new index and holds at once.
"""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from annotator.documents import Candidate, Link
from annotator.keys import name_key, word_key
from annotator.normalization import MAX_CANDIDATES, NO_CONCEPT, Normalizer
from annotator.passages import Passage
from annotator.recognition import Recognizer
from annotator.tokens import first_come
from dictionaries.vocabulary import Concept, Vocabulary

_INSIDE_A_NAME = {"", ",", ".", "/", "(", ")", "+"}


class Action(StrEnum):
    SYNONYM = "synonym"
    CONCEPT = "concept"
    BLOCK = "block"


class LocalName(NamedTuple):
    action: str
    name: str
    concept_id: str = ""


class LocalNames:
    def __init__(self, names: Iterable[LocalName], vocabulary: Vocabulary) -> None:
        """A synonym follows a merged id, and lies idle while the release lacks its concept."""
        names = list(names)
        own = {id_: Concept(id_, name) for action, name, id_ in names if action == Action.CONCEPT}
        self._blocked = {name_key(name) for action, name, _ in names if action == Action.BLOCK}
        self._added = {
            name_key(name): Candidate(concept.id, concept.name, name, 1.0)
            for action, name, id_ in names
            if action != Action.BLOCK and (concept := vocabulary.get(id_) or own.get(id_))
        }
        self._starts = {key[:at] for key in self._added for at in _word_ends(key)}

    def is_blocked(self, name: str) -> bool:
        return name_key(name) in self._blocked

    def candidate(self, name: str) -> Candidate | None:
        return self._added.get(name_key(name))

    def matches(self, passage: Passage) -> Iterator[tuple[int, int]]:
        """Every place where an added name stands, overlapping or not."""
        tokens = passage.tokens
        keys = list(map(word_key, tokens.words))
        for first in (place for place, key in enumerate(keys) if key in self._starts):
            key = ""
            for last in range(first, len(keys)):
                if keys[last] in _INSIDE_A_NAME:
                    continue
                if (key := f"{key} {keys[last]}".lstrip()) not in self._starts:
                    break
                span = int(tokens.starts[first]), int(tokens.ends[last])
                if key in self._added and _fits(
                    self._added[key].matched, passage.text[slice(*span)]
                ):
                    yield span


def _word_ends(key: str) -> list[int]:
    return [at for at, character in enumerate(key + " ") if character == " "]


def _fits(name: str, written: str) -> bool:
    """Keys ignore case and punctuation, but in a text "AS" is not "as" and a stop ends a name."""
    if name.isupper() and not written.isupper():
        return False
    return all(mark in name for mark in ",.()" if mark in written)


class LocalRecognizer(NamedTuple):
    base: Recognizer
    normalizer: Normalizer
    names: LocalNames

    def recognize(self, passages: Sequence[Passage]) -> list[list[tuple[int, int]]]:
        found = zip(passages, self.base.recognize(passages), strict=True)
        return [self._amended(passage, spans) for passage, spans in found]

    def _amended(self, passage: Passage, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
        names = self.names
        added = list(names.matches(passage))
        added += [use[:2] for use in passage.uses if names.candidate(use.definition.long)]
        # A longer name of the dictionary's beats an added one, and that beats any other span.
        known = [span for span in spans if added and self.normalizer.knows(passage.expand(*span))]
        certain = sorted(added + known, key=lambda span: span[0] - span[1])
        return [
            span
            for span in first_come(certain + spans, len(passage.text))
            if not names.is_blocked(passage.text[slice(*span)])
            and not names.is_blocked(passage.expand(*span))
        ]


class LocalNormalizer(NamedTuple):
    base: Normalizer
    names: LocalNames

    def knows(self, name: str) -> bool:
        local = self.names
        return not local.is_blocked(name) and (bool(local.candidate(name)) or self.base.knows(name))

    def normalize(self, names: Sequence[str], contexts: Sequence[str] = ()) -> list[Link]:
        return list(map(self._amended, names, self.base.normalize(names, contexts)))

    def _amended(self, name: str, link: Link) -> Link:
        if self.names.is_blocked(name):
            return NO_CONCEPT
        if not (local := self.names.candidate(name)):
            return link
        others = [candidate for candidate in link.candidates if candidate.id != local.id]
        return Link("local", (local.id,), (local, *others[: MAX_CANDIDATES - 1]))
