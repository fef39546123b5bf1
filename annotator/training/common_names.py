"""Common names that a taxonomy lacks, read from texts that say "pomegranate (Punica granatum)"."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from annotator.keys import name_key
from annotator.normalization.index import LearnedName
from dictionaries.vocabulary import Concept, Vocabulary

_SPECIES = r"[A-Z][a-z]+ (?:[x\u00d7] )?[a-z]{3,}"
_NAME_FIRST = re.compile(rf" [(\[]({_SPECIES})")
_NAME_LAST = re.compile(rf"({_SPECIES})(?: L\.)? \(([a-z]+(?: [a-z]+)?)\)")
_WORD = re.compile(r"[a-z]+")
_FUNCTION_WORDS = {
    "and",
    "between",
    "both",
    "for",
    "from",
    "including",
    "that",
    "the",
    "two",
    "with",
}
_AGREEMENT = 0.7  # the share of a name's texts that must give one species, or else one genus
# The share of a name's uses that have the Latin beside them, for one word and for two. "Crop" and
# "transgenic rice" come before a species too, but far more often alone.
_GLOSSED = 0.04, 0.2


def mine_common_names(texts: Sequence[str], vocabulary: Vocabulary) -> list[LearnedName]:
    species = {n: c for c in vocabulary.concepts if c.rank == "species" for n in c.names}
    genera = {c.name: c for c in vocabulary.concepts if c.rank == "genus"}
    glosses: dict[str, list[Concept]] = defaultdict(list)
    for text in texts:
        for name, latin in sorted(set(_appositions(text))):
            if latin in species and name not in latin.split():
                glosses[name].append(species[latin])
    # "Glory" is only the end of "morning glory".
    ends = {
        name.split()[1]
        for name, own in glosses.items()
        if " " in name and len(own) >= _AGREEMENT * len(glosses.get(name.split()[1], ()))
    }
    known = {name_key(name) for concept in vocabulary.concepts for name in concept.names}
    names = {
        name: taxon
        for name, own in glosses.items()
        if len(own) > 2 and name not in ends and name_key(name) not in known
        if (taxon := _agreed(own, genera))
    }
    # "Using tomato" says no more than "tomato" does, where "white pine" says more than "pine".
    for name, taxon in list(names.items()):
        head = name.partition(" ")[2]
        if head in glosses and head not in ends and taxon == _agreed(glosses[head], genera):
            del names[name]
    uses: Counter[str] = Counter()
    for words in (_WORD.findall(text.lower()) for text in texts):
        uses.update(names.keys() & {*words, *map(" ".join, pairwise(words))})
    return [
        LearnedName(name, taxon.id, 1)
        for name, taxon in sorted(names.items())
        if len(glosses[name]) >= _GLOSSED[" " in name] * uses[name]
    ]


def _appositions(text: str) -> Iterator[tuple[str, str]]:
    """Each species' name, after what may be its common name."""
    for found in _NAME_LAST.finditer(text):
        yield found[2], found[1]
    for found in _NAME_FIRST.finditer(text):
        words = text[max(0, found.start() - 50) : found.start()].lower().split()
        if "".join(words[-2:-1]).endswith(("'s", "\u2019s")):  # part of "St John's wort"
            continue
        for name in (words[-1:], words[-2:]):
            if name and all(len(w) > 2 and w.isalpha() and w not in _FUNCTION_WORDS for w in name):
                yield " ".join(name), found[1]


def _agreed(species: list[Concept], genera: dict[str, Concept]) -> Concept | None:
    for taxa in (species, [genera.get(own.name.split()[0]) for own in species]):
        [(taxon, count)] = Counter(taxa).most_common(1)
        if count >= _AGREEMENT * len(species):
            return taxon
    return None
