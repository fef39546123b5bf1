"""Making corrections, undoing them, and carrying them over to a re-run."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from django.db import transaction
from django.utils import timezone

from annotator.documents import Mention
from dictionaries.files import InputError
from portal.accounts.models import User
from portal.bulk import insert_rows
from portal.corrections.marks import Mark
from portal.corrections.models import CorrectedMention, Correction, Decision
from portal.jobs import results
from portal.jobs.models import DocumentStatus, Job, JobDocument
from portal.overviews import blocks, words
from portal.overviews.arrays import Array
from portal.overviews.blocks import Entry, sentence_starts
from portal.overviews.index import Index, index_of
from portal.overviews.models import Block
from portal.releases.models import Release
from portal.releases.search import resolve

MAX_MENTION_LENGTH = 300
_STORED = Entry._fields[:-1]


@transaction.atomic
def decide(
    job: Job,
    user: User,
    decision: str,
    position: int,
    *,
    type: str = "",
    start: int = 0,
    end: int = 0,
    concepts: Sequence[str] = (),
    everywhere: bool = False,
) -> Correction:
    """`end` is for an added mention, and `concepts` for an added or a linked one."""
    _lock(job)
    row = job.documents.filter(position=position, status=DocumentStatus.ANNOTATED).first()
    if not row:
        raise InputError(f"The job has no annotated document at position {position}.")
    [marks] = results.marked([row])
    correction = Correction(job=job, user=user, decision=decision, position=position)
    if decision == Decision.REVIEW:
        entries = _whole_document(job, row, marks)
    else:
        if decision == Decision.ADD:
            entries = _added(job, row, type, start, end, concepts, everywhere)
        else:
            entries = _decided(
                job, row, find_mark(marks, type, start), decision, concepts, everywhere
            )
        own = next(e for e in entries if (e.position, e.start) == (position, start))
        correction.start, correction.end, correction.type = own.start, own.end, own.type
        correction.text, correction.concepts = own.text, own.concepts or []
    correction.count, correction.created = sum(bool(e.text) for e in entries), timezone.now()
    correction.save()
    _store(job, [(correction, entries)])
    return correction


@transaction.atomic
def undo(correction: Correction, user: User) -> None:
    _lock(job := correction.job)
    correction.refresh_from_db()
    if not correction.undone:
        correction.undone, correction.undone_by = timezone.now(), user
        correction.save()
        positions = correction.mentions.values_list("position", flat=True)
        blocks.of_undoing(job, correction.pk, positions).save()
        correction.mentions.all().delete()
        _touch(job)


@transaction.atomic
def carry_over(original: Job, again: Job) -> None:
    """Copy the corrections in force to a re-run, following ids that its releases have merged."""
    corrections = list(original.corrections.filter(undone=None).order_by("pk"))
    entries = defaultdict(list)
    stored = CorrectedMention.objects.filter(job=original, type__in=_releases(again))
    for correction_id, *columns in stored.values_list("correction", *_STORED):
        entries[correction_id].append(Entry(*columns))
    ids = {id_ for own in entries.values() for entry in own for id_, _ in entry.concepts or ()}
    now = resolve(Release.objects.filter(setups__jobs=again), ids)

    def current(entry: Entry) -> Entry:
        if not entry.concepts:
            return entry
        named = (
            (now[i].identifier, now[i].name) if i in now else (i, n) for i, n in entry.concepts
        )
        return entry._replace(concepts=list(dict.fromkeys(named)))

    copies = [(c, list(map(current, entries[c.pk]))) for c in corrections if c.pk in entries]
    for correction, _ in copies:
        correction.pk, correction.job = None, again
    Correction.objects.bulk_create(correction for correction, _ in copies)
    _store(again, copies)


def find_mark(marks: Sequence[Mark], entity_type: str, start: int) -> Mark:
    for mark in marks:
        if (mark.mention.type, mark.start) == (entity_type, start):
            return mark
    raise InputError("There is no such mention. Someone may have just corrected it.")


def like_rows(index: Index, position: int, mark: Mark) -> Array:
    """The mentions with its type, spelling and concepts, but for those decided apart from it."""
    rows = index.rows
    here = np.flatnonzero(rows.position == position)
    here = here[(rows.start[here] == mark.start) & (rows.correction[here] == mark.correction)]
    here = here[index.terms.of_type(mark.mention.type)[rows.term[here]]]
    alike = np.flatnonzero(rows.like == rows.like[here[0]]) if len(here) else here
    alike = alike[rows.first[alike] & (rows.correction[alike] == mark.correction)]
    return np.compress(index.standing[alike], alike)


def whole_words(text: str) -> re.Pattern[str]:
    """Capitals count in a short form, which may also be a word: "AIDS" is not "aids"."""
    pattern = r"\s+".join(map(re.escape, text.split()))
    return re.compile(rf"(?<!\w){pattern}(?!\w)", 0 if text.isupper() else re.IGNORECASE)


def _lock(job: Job) -> None:
    """Corrections are made one at a time, so that their ids are in the order of their commits."""
    job.refresh_from_db(from_queryset=Job.objects.select_for_update(no_key=True))


def _touch(job: Job) -> None:
    job.save(update_fields=["changed"])


def _releases(job: Job) -> dict[str, int]:
    return dict(job.setups.values_list("release__type", "release"))


def _store(job: Job, made: Sequence[tuple[Correction, Sequence[Entry]]]) -> None:
    rows = (
        {"job_id": job.pk, "correction_id": correction.pk} | dict(zip(_STORED, entry, strict=False))
        for correction, entries in made
        for entry in entries
    )
    insert_rows(CorrectedMention, rows)
    Block.objects.bulk_create(blocks.of_correction(job, c.pk, entries) for c, entries in made)
    _touch(job)


def _chosen(mention: Mention) -> list[tuple[str, str]]:
    return [(candidate.id, candidate.name) for candidate in mention.link.chosen]


def _named(
    job: Job, entity_type: str, ids: Sequence[str], mention: Mention | None = None
) -> list[tuple[str, str]]:
    """A concept is one of the mention's candidates, or of the job's release."""
    if not (release_id := _releases(job).get(entity_type)):
        raise InputError(f"The job's entity types are {' and '.join(_releases(job))}.")
    found = resolve(Release.objects.filter(pk=release_id), ids)
    named = {id_: (concept.identifier, concept.name) for id_, concept in found.items()}
    named |= {c.id: (c.id, c.name) for c in (mention.link.candidates if mention else ())}
    if unknown := [id_ for id_ in ids if id_ not in named]:
        raise InputError(f"The job's {entity_type} dictionary has no concept {unknown[0]}.")
    return list(dict.fromkeys(named[id_] for id_ in ids))


def _entry(row: JobDocument, start: int, end: int, starts: list[int]) -> Entry:
    return Entry(
        row.position, start, end, bisect_right(starts, start), "", row.text[start:end], None
    )


def _decided(
    job: Job, row: JobDocument, mark: Mark, decision: str, ids: Sequence[str], everywhere: bool
) -> list[Entry]:
    mention, concepts = mark.mention, None
    if decision == Decision.LINK:
        concepts = _named(job, mention.type, ids, mention)
    elif decision == Decision.ACCEPT:
        if mark.rejected:
            raise InputError("It was rejected. Undo that, or link it to a concept.")
        concepts = _chosen(mention)
    own = _entry(row, mark.start, mark.end, sentence_starts(row.text))
    own = own._replace(type=mention.type, concepts=concepts)
    if not everywhere:
        return [own]
    index = index_of(job)
    rows, alike = index.rows, like_rows(index, row.position, mark)
    places = (c[alike].tolist() for c in (rows.position, rows.start, rows.end, rows.sentence))
    return [Entry._make((*place, *own[4:])) for place in zip(*places, strict=True)]


def _added(
    job: Job,
    row: JobDocument,
    entity_type: str,
    start: int,
    end: int,
    ids: Sequence[str],
    everywhere: bool,
) -> list[Entry]:
    text = row.text[start:end]
    if end > len(row.text) or not text or text != text.strip() or len(text) > MAX_MENTION_LENGTH:
        raise InputError(
            f"A mention is 1 to {MAX_MENTION_LENGTH} characters of its document's text, "
            "with no space at either end."
        )
    concepts = _named(job, entity_type, ids)
    own = _entry(row, start, end, sentence_starts(row.text))
    others = _unmarked(job, entity_type, text) if everywhere else ()
    apart = (e for e in others if e.position != own.position or e.end <= start or e.start >= end)
    return [entry._replace(type=entity_type, concepts=concepts) for entry in (own, *apart)]


def _unmarked(job: Job, entity_type: str, text: str) -> Iterator[Entry]:
    """Wherever the words stand, unless a person or a longer mention has that place."""
    pattern = whole_words(text)
    candidates = np.flatnonzero(words.having_all(job, text, job.total + 1)).tolist()
    for page in results.annotated_rows(job, candidates):
        rows = [row for row in page if pattern.search(row.text)]
        for row, marks in zip(rows, results.marked(rows), strict=True):
            starts, taken = sentence_starts(row.text), bytearray(len(row.text) + 1)
            for mark in marks:
                is_part = mark.end - mark.start < len(text) and not mark.correction
                if mark.mention.type == entity_type and not is_part:
                    taken[mark.start : mark.end] = b"\1" * (mark.end - mark.start)
            for start, end in (match.span() for match in pattern.finditer(row.text)):
                if not any(taken[start:end]):
                    yield _entry(row, start, end, starts)


def _whole_document(job: Job, row: JobDocument, marks: Sequence[Mark]) -> list[Entry]:
    """All else is rejected, so that a re-run's new predictions stay out of a reviewed document."""
    starts = sentence_starts(row.text)
    rest = [Entry(row.position, 0, len(row.text), 0, name, "", None) for name in _releases(job)]
    return rest + [
        _entry(row, mark.start, mark.end, starts)._replace(
            type=mark.mention.type, concepts=_chosen(mark.mention)
        )
        for mark in marks
        if not mark.rejected
    ]
