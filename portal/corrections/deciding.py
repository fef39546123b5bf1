"""Making corrections, undoing them, and carrying them over to a re-run."""

from collections import defaultdict
from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone

from dictionaries.files import InputError
from portal.accounts.models import User
from portal.bulk import insert_rows
from portal.corrections import spans
from portal.corrections.marks import find_mark
from portal.corrections.models import CorrectedMention, Correction, Decision
from portal.jobs import results
from portal.jobs.models import DocumentStatus, Job
from portal.overviews import blocks
from portal.overviews.blocks import Entry
from portal.overviews.models import Block
from portal.releases.search import resolve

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
    if decision == Decision.REVIEW:
        entries = spans.of_document(job, row, marks)
    elif decision == Decision.ADD:
        span = start, end, type, spans.named(job, type, concepts)
        entries = spans.of_addition(job, row, span, everywhere)
    else:
        mark, named = find_mark(marks, type, start), None
        if decision == Decision.LINK:
            named = spans.named(job, type, concepts, mark.mention.link.candidates)
        elif decision == Decision.ACCEPT and (named := spans.chosen(mark)) is None:
            raise InputError("It was rejected. Undo that, or link it to a concept.")
        entries = spans.of_mention(job, row, mark, named, everywhere)
    own = entries[0]
    correction = job.corrections.create(
        decision=decision,
        position=position,
        start=own.start,
        end=own.end,
        type=own.type if own.text else "",
        text=own.text,
        concepts=own.concepts or [],
        count=sum(bool(entry.text) for entry in entries),
        user=user,
        created=timezone.now(),
    )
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
        job.save(update_fields=["changed"])


@transaction.atomic
def carry_over(original: Job, again: Job) -> None:
    """Copy the corrections in force to a re-run, following ids that its releases have merged."""
    entries = defaultdict(list)
    stored = CorrectedMention.objects.filter(job=original).values_list("correction", *_STORED)
    for correction_id, *columns in stored:
        entries[correction_id].append(Entry(*columns))
    ids = {id_ for own in entries.values() for entry in own for id_, _ in entry.concepts or ()}
    now = {id_: (c.identifier, c.name) for id_, c in resolve(again.releases(), ids).items()}

    def current(entry: Entry) -> Entry:
        named = dict.fromkeys(now.get(id_, (id_, name)) for id_, name in entry.concepts or ())
        return entry._replace(concepts=entry.concepts and list(named))

    corrections = list(original.corrections.filter(pk__any=list(entries)).order_by("pk"))
    copies = [(own, list(map(current, entries[own.pk]))) for own in corrections]
    for correction in corrections:
        correction.pk, correction.job = None, again
    Correction.objects.bulk_create(corrections)
    _store(again, copies)


def _lock(job: Job) -> None:
    """Corrections are made one at a time, so that their ids are in the order of their commits."""
    job.refresh_from_db(from_queryset=Job.objects.select_for_update(no_key=True))


def _store(job: Job, made: Sequence[tuple[Correction, Sequence[Entry]]]) -> None:
    rows = (
        {"job_id": job.pk, "correction_id": correction.pk} | dict(zip(_STORED, entry, strict=False))
        for correction, entries in made
        for entry in entries
    )
    insert_rows(CorrectedMention, rows)
    Block.objects.bulk_create(blocks.of_correction(job, c.pk, entries) for c, entries in made)
    job.save(update_fields=["changed"])
