"""How often concepts, spellings and years occur in a selection."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from django.db.models import Q

from portal.jobs.models import Job, JobDocument
from portal.overviews.arrays import Array, distinct, paired, tallied
from portal.overviews.blocks import Term
from portal.overviews.hierarchy import hierarchy_of
from portal.overviews.index import Index, indexes_of
from portal.overviews.listing import Listing
from portal.overviews.selection import Selection
from portal.overviews.terms import Grouping

MOST_JOBS = 100


class ConceptCount(NamedTuple):
    type: str
    id: str
    name: str
    documents: int
    mentions: int


class Spelling(NamedTuple):
    """Like mentions, and the place of one."""

    mentions: int
    job: Job
    position: int
    start: int
    end: int
    text: str = ""


class Appearance(NamedTuple):
    job: Job
    documents: int
    mentions: int


def document_counts(index: Index, rows: Array, grouping: Grouping) -> Array:
    """In how many documents the rows have each group."""
    positions, groups = grouping.beside(index.rows.position.take(rows), index.rows.term.take(rows))
    return np.bincount(distinct(paired(groups, positions)) >> 32, minlength=len(grouping.groups))


def concept_counts(
    selection: Selection, entity_type: str, level: str = ""
) -> Listing[ConceptCount]:
    """The concepts of a type, or their groups, with those in the most documents first."""
    index = selection.index
    grouping = index.terms.grouping(entity_type, level)
    rows = selection.within(selection.naming(selection.counted(entity_type)))
    documents = document_counts(index, rows, grouping)
    of_terms = np.bincount(index.rows.term.take(rows), minlength=len(index.terms.listed))
    mentions = np.bincount(
        grouping.members, of_terms.repeat(np.diff(grouping.bounds)), len(documents)
    )
    order = np.lexsort((-mentions, -documents))[: np.count_nonzero(documents)]
    return Listing(
        order, lambda at: ConceptCount(*grouping.groups[at], int(documents[at]), int(mentions[at]))
    )


def all_concept_counts(selection: Selection, levels: Mapping[str, str]) -> Listing[ConceptCount]:
    """One type after another."""
    each = [concept_counts(selection, name, levels[name]) for name in selection.types]
    count = len(each)
    order = np.concatenate([own.order * count + at for at, own in enumerate(each)] or [[]])
    return Listing(order, lambda at: each[at % count].row(at // count))


def year_counts(selection: Selection) -> dict[int, int]:
    counts = np.bincount(selection.index.years[selection.documents])
    return {year: int(counts[year]) for year in np.flatnonzero(counts).tolist() if year}


def project_jobs(job: Job) -> list[Job]:
    """The job, and then the latest others of its project."""
    others = job.project.jobs.exclude(pk=job.pk).filter(annotated__gt=0).order_by("-created")
    return [job, *others[:MOST_JOBS]]


def appearances(
    jobs: Sequence[Job], concept: Term, most_spellings: int = 30
) -> tuple[list[Appearance], list[Spelling]]:
    """The jobs that name the concept or a descendant, and its own commonest spellings in them."""
    indexes = indexes_of(jobs)
    used: dict[int, set[str]] = {}
    for index in indexes:
        if "hierarchies" not in vars(index.terms):
            for name, release_id in index.terms.releases.items():
                used.setdefault(release_id, set()).update(index.terms.ids(name))
    for release_id, ids in used.items():  # at once, where each job would ask for its own
        hierarchy_of(release_id).learn(ids)

    found, spellings = [], dict[int, Spelling]()
    for job, index in zip(jobs, indexes, strict=True):
        columns = index.rows
        rows = np.flatnonzero(index.live & index.terms.below(concept).take(columns.term))
        if len(rows):
            found.append(Appearance(job, len(distinct(columns.position[rows])), len(rows)))
            is_own = np.array([term.id == concept.id for term in index.terms.listed])
            own = rows[is_own.take(columns.term.take(rows))]
            own = own[np.argsort(columns.like[own], kind="stable")]
            likes, counts = tallied(columns.like[own])
            firsts = own[np.cumsum(counts) - counts]
            for like, count, at in zip(likes.tolist(), counts.tolist(), firsts, strict=True):
                place = int(columns.position[at]), int(columns.start[at]), int(columns.end[at])
                seen = spellings.get(like) or Spelling(0, job, *place)
                spellings[like] = seen._replace(mentions=seen.mentions + count)
    commonest = sorted(spellings.values(), key=lambda own: -own.mentions)[:most_spellings]
    return found, _with_texts(commonest)


def _with_texts(spellings: Sequence[Spelling]) -> list[Spelling]:
    places = [Q(job=own.job, position=own.position) for own in spellings]
    documents = JobDocument.objects.filter(Q(*places, _connector=Q.OR) if places else Q(pk=None))
    texts = {(job, at): text for job, at, text in documents.values_list("job", "position", "text")}
    return [s._replace(text=texts[s.job.pk, s.position][s.start : s.end]) for s in spellings]
