"""Packing mentions into the blocks that a job's index is read from."""

import hashlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from annotator.documents import AnnotatedDocument, Link
from annotator.sentences import sentence_spans
from dictionaries.folding import fold
from portal.jobs.models import Job, JobDocument
from portal.overviews.models import Block

LIKE_BITS = 48
# A mention has a row for each of its concepts, or one if it has none.
ROW = np.dtype(
    [
        ("position", "<i4"),
        ("term", "<i4"),
        ("sentence", "<i4"),
        ("start", "<i4"),
        ("end", "<i4"),
        ("like", "<i8"),
        ("score", "<f4"),
        ("first", "?"),  # of its mention's rows
        ("rejected", "?"),
    ]
)


class Term(NamedTuple):
    """A concept, or with an empty id a type's mentions that have none."""

    type: str
    id: str
    name: str


class Entry(NamedTuple):
    """A mention, as the index knows it."""

    position: int
    start: int
    end: int
    sentence: int
    type: str
    text: str
    concepts: Sequence[Sequence[str]] | None  # ids and names; None if it is rejected
    score: float = 1.0


class Packed(msgspec.Struct, array_like=True):
    positions: list[int]  # of the documents that it changes
    years: list[int] = []  # of those documents, if it annotates them; 0 where there is none
    terms: list[tuple[str, str, str]] = []
    rows: bytes = b""
    correction: int = 0
    undoes: bool = False


def certainty(link: Link) -> float:
    """How likely the link is to be right, also when it says that no concept fits."""
    best = link.candidates[0].score if link.candidates else 0
    return min((candidate.score for candidate in link.chosen), default=1 - best)


def like_key(entity_type: str, text: str, concept_ids: Iterable[str]) -> int:
    """The same for mentions of one type, spelling and concepts."""
    key = "\0".join((entity_type, fold(text), *concept_ids)).encode()
    return int.from_bytes(hashlib.blake2b(key, digest_size=LIKE_BITS // 8).digest())


def sentence_starts(text: str) -> list[int]:
    """`bisect_right` of a place in these is the number of its sentence."""
    return [start for start, _ in sentence_spans(text)[1:]]


def of_predictions(
    job: Job, rows: Sequence[JobDocument], results: Sequence[AnnotatedDocument]
) -> Block:
    def entries() -> Iterator[Entry]:
        for row, result in zip(rows, results, strict=True):
            starts = sentence_starts(row.text) if result.mentions else []
            for m in result.mentions:
                place = row.position, m.start, m.end, bisect_right(starts, m.start)
                concepts = [(candidate.id, candidate.name) for candidate in m.link.chosen]
                yield Entry(*place, m.type, row.text[m.start : m.end], concepts, certainty(m.link))

    positions, years = [row.position for row in rows], [row.year or 0 for row in rows]
    return _block(job, Packed(positions, years, *_pack(entries())))


def of_correction(job: Job, correction_id: int, entries: Sequence[Entry]) -> Block:
    positions = sorted({entry.position for entry in entries})
    return _block(job, Packed(positions, [], *_pack(entries), correction_id))


def of_undoing(job: Job, correction_id: int, positions: Iterable[int]) -> Block:
    return _block(job, Packed(sorted(set(positions)), correction=correction_id, undoes=True))


def _block(job: Job, packed: Packed) -> Block:
    return Block(job=job, packed=msgspec.msgpack.encode(packed))


def _pack(entries: Iterable[Entry]) -> tuple[list[tuple[str, str, str]], bytes]:
    terms: dict[tuple[str, str, str], int] = {}
    rows = []
    for position, start, end, sentence, type_, text, concepts, score in entries:
        like = like_key(type_, text, (id_ for id_, _ in concepts or ()))
        for part, (id_, name) in enumerate(concepts or [("", "")]):
            term = terms.setdefault((type_, id_, name), len(terms))
            rows.append(
                (position, term, sentence, start, end, like, score, not part, concepts is None)
            )
    # Sorted, so that repeats stand together and most can be dropped before any later sort.
    return list(terms), np.array(sorted(rows), ROW).tobytes()
