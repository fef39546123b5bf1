"""The spans that a decision covers, and what it says of each. The first is where it was made."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

import numpy as np

from annotator.documents import Candidate
from dictionaries.files import InputError
from portal.corrections.marks import Mark
from portal.jobs import results
from portal.jobs.models import Job, JobDocument
from portal.overviews import words
from portal.overviews.blocks import Entry, sentence_starts
from portal.overviews.index import index_of
from portal.releases.search import resolve

MAX_MENTION_LENGTH = 300
Concepts = Sequence[tuple[str, str]] | None  # ids and names; None for what is rejected


def chosen(mark: Mark) -> Concepts:
    return None if mark.rejected else [(c.id, c.name) for c in mark.mention.link.chosen]


def named(
    job: Job, entity_type: str, ids: Sequence[str], candidates: Sequence[Candidate] = ()
) -> Concepts:
    """A concept is one of the mention's candidates, or of the job's release."""
    if not (releases := job.releases().filter(type=entity_type)):
        raise InputError(f"The job did not look for the type “{entity_type}”.")
    known = {id_: (own.identifier, own.name) for id_, own in resolve(releases, ids).items()}
    known |= {candidate.id: (candidate.id, candidate.name) for candidate in candidates}
    if unknown := [id_ for id_ in ids if id_ not in known]:
        raise InputError(f"The job's {entity_type} dictionary has no concept {unknown[0]}.")
    return list(dict.fromkeys(known[id_] for id_ in ids))


def of_mention(
    job: Job, row: JobDocument, mark: Mark, concepts: Concepts, everywhere: bool
) -> list[Entry]:
    """Like mentions that were decided apart from this one are left alone."""
    [own] = _entries(row, [(mark.start, mark.end, mark.mention.type, concepts)])
    if not everywhere:
        return [own]
    index = index_of(job)
    rows, alike = index.rows, index.alike(mark.like(row.text), mark.correction)
    columns = (c[alike].tolist() for c in (rows.position, rows.start, rows.end, rows.sentence))
    others = (place for place in zip(*columns, strict=True) if place != own[:4])
    return [own, *(Entry._make((*place, *own[4:])) for place in others)]


def of_addition(
    job: Job, row: JobDocument, span: tuple[int, int, str, Concepts], everywhere: bool
) -> list[Entry]:
    start, end, *_ = span
    text = row.text[start:end]
    if end > len(row.text) or not 0 < len(text) <= MAX_MENTION_LENGTH or text != text.strip():
        raise InputError(
            f"A mention is 1 to {MAX_MENTION_LENGTH} characters of its document's text, "
            "with no space at either end."
        )
    [own] = _entries(row, [span])
    others = _unmarked(job, text, *span[2:]) if everywhere else ()
    apart = (e for e in others if e.position != own.position or e.end <= start or e.start >= end)
    return [own, *apart]


def of_document(job: Job, row: JobDocument, marks: Sequence[Mark]) -> list[Entry]:
    """All else is rejected, so that a re-run's new predictions stay out of a reviewed document."""
    rest = [Entry(row.position, 0, len(row.text), 0, r.type, "", None) for r in job.releases()]
    kept = [(m.start, m.end, m.mention.type, chosen(m)) for m in marks if not m.rejected]
    return rest + _entries(row, kept)


def with_any_spacing(text: str) -> str:
    return r"\s+".join(map(re.escape, text.split()))


def _entries(row: JobDocument, spans: Sequence[tuple[int, int, str, Concepts]]) -> list[Entry]:
    starts = sentence_starts(row.text)
    return [
        Entry(row.position, start, end, bisect_right(starts, start), kind, row.text[start:end], ids)
        for start, end, kind, ids in spans
    ]


def _unmarked(job: Job, text: str, entity_type: str, concepts: Concepts) -> Iterator[Entry]:
    """Wherever the words stand whole, unless a person or as long a mention has that place."""
    case = re.NOFLAG if text.isupper() else re.IGNORECASE  # "AIDS" is not "aids"
    pattern = re.compile(rf"(?<!\w){with_any_spacing(text)}(?!\w)", case)
    likely = np.flatnonzero(words.having_all(job, text, job.total + 1)).tolist()
    for page in results.annotated_rows(job, likely):
        rows = [row for row in page if pattern.search(row.text)]
        for row, marks in zip(rows, results.marked(rows), strict=True):
            taken = np.zeros(len(row.text), bool)
            for mark in marks:
                if mark.correction or mark.end - mark.start >= len(text):
                    taken[mark.start : mark.end] |= mark.mention.type == entity_type
            free = (
                m.span() for m in pattern.finditer(row.text) if not taken[slice(*m.span())].any()
            )
            yield from _entries(row, [(*span, entity_type, concepts) for span in free])
