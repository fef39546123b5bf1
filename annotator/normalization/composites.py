"""Mentions that name several concepts at once, such as "lung and ovarian cancer"."""

import re
from collections.abc import Iterator
from itertools import chain, zip_longest

from annotator.documents import Candidate, Link
from annotator.normalization import MAX_CANDIDATES, Normalizer

_CONJUNCTION = re.compile(r",? (?:and ?/ ?or|and|or) |, |/")
_COORDINATED = re.compile(r" (?:and|or)\b|[a-z]{3}/[a-z]{3}")
_MOST_PARTS = 6
_LONGEST = 200


def _readings(name: str) -> Iterator[list[str]]:
    """The parts on their own, then sharing the last part's head, then the first part's start."""
    parts = [part.split() for part in _CONJUNCTION.split(name)]
    if not 2 <= len(parts) <= _MOST_PARTS or not all(parts):
        return
    first, *middle, last = parts
    for shared in range(1, len(last)):
        yield [" ".join(part + last[shared:]) for part in (first, *middle)] + [" ".join(last)]
    for shared in range(1, len(first)):
        yield [" ".join(first)] + [" ".join(first[:shared] + part) for part in (*middle, last)]
    yield [" ".join(part) for part in parts]


def split_composite(name: str, whole: Link, normalizer: Normalizer) -> Link:
    """The link of the best reading as parts, unless the name fits clearly better as a whole."""
    if whole.method in ("exact", "local") or len(name) > _LONGEST or not _COORDINATED.search(name):
        return whole
    best, best_score = whole, whole.candidates[0].score - 0.05 if whole.concepts else 0.0
    for reading in _readings(" ".join(name.split())):
        links = normalizer.normalize(reading)
        if all(link.concepts for link in links):
            score = sum(link.candidates[0].score for link in links) / len(links)
            if score > best_score:
                best, best_score = _joined(links), score
    return best


def _joined(links: list[Link]) -> Link:
    concepts = tuple(dict.fromkeys(link.concepts[0] for link in links))
    candidates: dict[str, Candidate] = {}
    pooled = filter(None, chain(*zip_longest(*(link.candidates for link in links))))
    for candidate in sorted(pooled, key=lambda c: (c.id not in concepts, -c.score)):
        candidates.setdefault(candidate.id, candidate)
    ranked = sorted(list(candidates.values())[:MAX_CANDIDATES], key=lambda c: -c.score)
    return Link("composite", concepts, tuple(ranked))
