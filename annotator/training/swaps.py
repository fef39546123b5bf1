"""More training text from the same sentences: mentions swapped for dictionary names."""

import random
import re
from collections.abc import Sequence

from annotator.abbreviations import ABBREVIATED_GENUS
from annotator.documents import Document, Span
from annotator.passages import Passage
from annotator.recognition.labels import UNSURE
from dictionaries.vocabulary import Vocabulary

_RUNNING_TEXT = re.compile(r"[\w' -]{4,45}")  # not "Cancer, Breast" or "Rosa sp. 17 (clone)"
_LATIN = re.compile(r"[A-Z][a-z]+( (x )?[a-z-]{3,}( (var|subsp)\. [a-z]+)?)?")


class NameSwapper:
    """Swaps a mention for a name of the same look: a species for a species, and so on."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._latin: dict[bool, list[str]] = {False: [], True: []}  # by "has an epithet"
        self._plain: list[list[str]] = []  # by concept, lest those with many names crowd the rest
        for concept in vocabulary.concepts:
            if concept.rank:
                if concept.rank in {"genus", "species", "subspecies", "varietas"}:
                    if _LATIN.fullmatch(concept.name):
                        self._latin[" " in concept.name].append(concept.name)
                    names = [name for name in concept.synonyms if name.islower()]
                else:
                    names = []
            else:
                names = [_in_running_text(name) for name in concept.names if not name.isupper()]
            if names := list(filter(_RUNNING_TEXT.fullmatch, names)):
                self._plain.append(names)

    def swap(self, document: Document, share: float, rng: random.Random) -> Document:
        """Swap a share of the distinct mentions, each the same way throughout the document."""
        passage = Passage.of(document.text)
        defining = {d.long.lower() for d in passage.definitions}
        swaps: dict[str, str | None] = {}
        pieces, spans, done, length = [], [], 0, 0
        for span in sorted(document.spans, key=lambda span: span.start):
            if span.start < done:
                continue
            old = document.text[span.start : span.end]
            abbreviated = ABBREVIATED_GENUS.match(old)
            full = passage.expand(span.start, span.end) if abbreviated else old
            if full.lower() not in swaps:
                # A long form stays with its short form, which would no longer fit a new one.
                keep = full.lower() in defining or _has_acronym(full) or rng.random() > share
                swaps[full.lower()] = None if keep else self._like(full, rng)
            new = (span.label != UNSURE and swaps[full.lower()]) or old
            if abbreviated and new != old:
                new = f"{new[0]}. {new.partition(' ')[2]}"
            elif old[0].isupper() and document.text[: span.start][-2:] in {"", ". ", ": "}:
                new = new[0].upper() + new[1:]
            pieces += [document.text[done : span.start], new]
            length += span.start - done + len(new)
            spans.append(Span(length - len(new), length, span.label))
            done = span.end
        return Document(document.id, "".join(pieces) + document.text[done:], spans=tuple(spans))

    def _like(self, mention: str, rng: random.Random) -> str:
        latin = self._latin[" " in mention or "." in mention]
        if not (latin and (_LATIN.fullmatch(mention) or ABBREVIATED_GENUS.match(mention))):
            return rng.choice(rng.choice(self._plain))
        if rng.random() < 0.04 and self._latin[False]:
            return _as_drug(rng.choice(self._latin[False]), rng)
        return _with_new_epithet(latin, rng) if rng.random() < 0.2 else rng.choice(latin)


def _with_new_epithet(names: Sequence[str], rng: random.Random) -> str:
    """A species that the dictionary lacks, as it lacks any described since its release."""
    return " ".join(rng.choice(names).split()[:1] + rng.choice(names).split()[1:])


def _as_drug(genus: str, rng: random.Random) -> str:
    """As a pharmacopoeia names it: "Radix Astragali", or "Astragali Radix"."""
    part = rng.choice(("Radix", "Rhizoma", "Fructus", "Herba", "Cortex", "Semen", "Folium", "Flos"))
    genitive = re.sub("a$", "ae", re.sub("(us|um|on)$", "i", genus))
    return " ".join(rng.sample((part, genitive), 2))


def _has_acronym(mention: str) -> bool:
    return sum(map(str.isupper, mention.split()[0])) > 1


def _in_running_text(name: str) -> str:
    """Dictionaries capitalize every word. Text does so for eponyms, which are guessed at here."""
    words = name.split()
    eponym = len(words) <= 3 and (words[-1].lower() == "syndrome" or "'" in name)
    kept = words[:-1] if eponym and not words[0].endswith(("ic", "al", "ary")) else []
    return " ".join(kept + [w.lower() if w[1:].islower() else w for w in words[len(kept) :]])
