"""Mentions that name several concepts at once, such as "lung and ovarian cancer"."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest

from annotator.documents import Candidate, Link
from annotator.normalization import MAX_CANDIDATES, Normalizer

_CONJUNCTION = re.compile(r",? (?:and ?/ ?or|and|or) |, |/")
_COORDINATED = re.compile(r" (?:and|or)\b|[a-z]{3}/[a-z]{3}")
_MOST_PARTS = 6
_LONGEST = 200
_LEEWAY = 0.1  # how much less probable than the whole its parts may be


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


def link_names(
    names: Sequence[str], normalizer: Normalizer, contexts: Sequence[str] = ()
) -> list[Link]:
    """A coordinated name gets the link of its best reading as parts, unless the whole is better."""
    readings = {
        name: list(_readings(" ".join(name.split())))
        for name in dict.fromkeys(names)
        if len(name) <= _LONGEST and _COORDINATED.search(name) and not normalizer.knows(name)
    }
    parts = [part for own in readings.values() for reading in own for part in reading]
    links = normalizer.normalize([*names, *parts], contexts)  # one search is faster than two
    linked = dict(zip(parts, links[len(names) :], strict=True))
    return [
        _best(whole, ([linked[part] for part in reading] for reading in readings[name]))
        if name in readings and whole.method != "exact"
        else whole
        for name, whole in zip(names, links, strict=False)
    ]


def _best(whole: Link, readings: Iterable[list[Link]]) -> Link:
    best, best_score = whole, whole.candidates[0].score - _LEEWAY if whole.concepts else 0.0
    for links in readings:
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
