"""Where one concept appears across jobs, and in which spellings."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from django.db.models import Q, QuerySet

from portal.jobs.models import Job, JobDocument
from portal.overviews.arrays import distinct
from portal.overviews.blocks import Term
from portal.overviews.hierarchy import hierarchy_of
from portal.overviews.index import Index, indexes_of

_MOST_JOBS, _MOST_DOCUMENTS = 100, 500_000  # about what a process keeps of indexes
_MOST_SPELLINGS = 30


class Appearance(NamedTuple):
    job: Job
    documents: int
    mentions: int


class Spelling(NamedTuple):
    text: str
    mentions: int
    like: int
    job: Job  # the first that has it


class Appearances(NamedTuple):
    jobs: list[Appearance]  # with the concept or a descendant
    spellings: list[Spelling]  # of the concept itself
    unsearched: int  # older jobs


def in_project(concept: Term, job: Job) -> Appearances:
    return appearances(concept, job.project.jobs.exclude(pk=job.pk), [job])


def appearances(concept: Term, among: QuerySet[Job], first: Sequence[Job] = ()) -> Appearances:
    among = among.filter(annotated__gt=0)
    latest = [*first, *among.order_by("-created")[:_MOST_JOBS]]
    sizes = accumulate(job.annotated for job in latest)
    jobs = [job for job, size in zip(latest, sizes, strict=True) if size <= _MOST_DOCUMENTS]
    indexes = indexes_of(jobs)
    _learn_at_once(indexes)

    found, counts, examples = [], Counter[int](), dict[int, tuple[Job, int, slice]]()
    for job, index in zip(jobs, indexes, strict=True):
        columns = index.rows
        rows = np.flatnonzero(index.live & index.terms.below(concept).take(columns.term))
        if len(rows):
            found.append(Appearance(job, len(distinct(columns.position[rows])), len(rows)))
            is_own = np.array([term.id == concept.id for term in index.terms.listed])
            rows = rows[is_own[columns.term[rows]]]
            likes, firsts, times = np.unique(columns.like[rows], True, return_counts=True)
            for like, at, count in zip(likes.tolist(), rows[firsts], times.tolist(), strict=True):
                counts[like] += count
                span = slice(columns.start[at], columns.end[at])
                examples.setdefault(like, (job, int(columns.position[at]), span))

    commonest = [(*own, *examples[own[0]]) for own in counts.most_common(_MOST_SPELLINGS)]
    places = (Q(job=job, position=at) for _, _, job, at, _ in commonest)
    documents = JobDocument.objects.filter(Q(Q(pk__in=[]), *places, _connector=Q.OR))
    texts = {(job, at): text for job, at, text in documents.values_list("job", "position", "text")}
    spellings = [
        Spelling(texts[job.pk, at][span], count, like, job)
        for like, count, job, at, span in commonest
    ]
    return Appearances(found, spellings, len(first) + among.count() - len(jobs))


def _learn_at_once(indexes: Sequence[Index]) -> None:
    """Else each job would ask the database for its own part of the hierarchy."""
    used = defaultdict(set)
    for index in indexes:
        for name, release_id in index.terms.releases.items():
            used[release_id].update(index.terms.ids(name))
    for release_id, ids in used.items():
        hierarchy_of(release_id).learn(ids)
