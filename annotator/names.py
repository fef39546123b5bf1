"""A vocabulary's names as the models see them."""

import hashlib
import re
from collections.abc import Iterator

from dictionaries.vocabulary import Vocabulary

_SPECIES = re.compile(r"([A-Z])[a-z]+ ((?:x )?[a-z]{3,}(?:-[a-z]+)?(?: (?:var|subsp|f)\. [a-z]+)?)")
_TAXON_RANKS = {"species", "subspecies", "varietas", "forma"}


def stable_hash(key: str) -> int:
    """64 bits that are the same in every process, unlike `hash`."""
    return int.from_bytes(hashlib.blake2b(key.encode(errors="replace"), digest_size=8).digest())


def abbreviated_names(vocabulary: Vocabulary) -> Iterator[tuple[int, int, str]]:
    """For each name like "Allium sativum": its concept's row, its place there, and "A. sativum"."""
    for row, concept in enumerate(vocabulary.concepts):
        if concept.rank in _TAXON_RANKS:
            for place, name in enumerate(concept.names):
                if species := _SPECIES.fullmatch(name):
                    yield row, place, f"{species[1]}. {species[2]}"
