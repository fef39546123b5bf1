"""A job's mentions as columns in memory, which every filter and count is worked out from.

Each process keeps the indexes that it used last, and reads only the blocks that are new to it.
"""

import threading
from collections import OrderedDict, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import NamedTuple
from uuid import UUID

import msgspec
import numpy as np

from portal.corrections import layers
from portal.jobs.models import Job
from portal.overviews.arrays import Array, flags
from portal.overviews.blocks import ROW, Packed, Term
from portal.overviews.models import Block
from portal.overviews.terms import Terms

_KEPT_ROWS = 5_000_000  # about 200 MB
_KEPT_JOBS = 500
_DECODER = msgspec.msgpack.Decoder(Packed)


class Columns(NamedTuple):
    """Those of `blocks.ROW`, and the correction that a row is from, or 0."""

    position: Array
    term: Array
    sentence: Array
    start: Array
    end: Array
    like: Array
    score: Array
    first: Array
    rejected: Array
    correction: Array


def _no_rows() -> Columns:
    return Columns._make(np.zeros(0, t) for t in (*(ROW[n] for n in ROW.names or ()), np.int32))


@dataclass(frozen=True)
class Index:
    terms: Terms
    version: datetime | None = None
    blocks: frozenset[int] = frozenset()
    undone: frozenset[int] = frozenset()
    rows: Columns = field(default_factory=_no_rows)
    # By position:
    years: Array = field(default_factory=lambda: np.zeros(0, np.int16))  # -1 until annotated
    changed: Array = field(default_factory=lambda: np.zeros(0))

    @property
    def size(self) -> int:
        return len(self.years)

    @cached_property
    def annotated(self) -> Array:
        return self.years >= 0

    @cached_property
    def sentences(self) -> Array:
        """Each row's sentence, numbered through the whole job."""
        lengths = np.zeros(self.size + 1, np.int32)
        np.maximum.at(lengths[1:], self.rows.position, self.rows.sentence + 1)
        return np.asarray(lengths.cumsum(dtype=np.int32)[self.rows.position] + self.rows.sentence)

    @cached_property
    def standing(self) -> Array:
        """For each row, whether it is in force and no later correction has replaced it."""
        rows = self.rows
        stands = np.ones(len(rows.term), bool)
        if len(corrected := np.flatnonzero(rows.correction != 0)):
            undone = np.isin(rows.correction[corrected], list(self.undone))
            # A re-run has its corrections before it has its documents.
            stands[corrected] = ~undone & self.annotated[rows.position[corrected]]
            touched = flags(rows.position[corrected[~undone]], self.size).take(rows.position)
            at = np.flatnonzero(touched & stands)
            types = self.terms.types[rows.term[at]]
            stands[at] = layers.standing(
                rows.position[at], types, rows.start[at], rows.end[at], rows.correction[at]
            )
        return stands

    @cached_property
    def live(self) -> Array:
        """For each row, whether it is a mention now."""
        return np.asarray(self.standing & ~self.rows.rejected)

    def alike(self, like: int, correction: int | None = None) -> Array:
        """A row for each standing mention with a key, or only for those of one correction."""
        rows = np.flatnonzero(self.rows.like == like)
        wanted = self.standing[rows] & self.rows.first[rows]
        if correction is not None:
            wanted &= self.rows.correction[rows] == correction
        return np.compress(wanted, rows)

    def extended(self, version: datetime, blocks: Sequence[Block]) -> "Index":
        unpacked = [_DECODER.decode(block.packed) for block in blocks]
        size = max((max(packed.positions, default=0) + 1 for packed in unpacked), default=0)
        room = 0, max(size - self.size, 0)
        years, changed = np.pad(self.years, room, constant_values=-1), np.pad(self.changed, room)
        codes: dict[tuple[str, str, str], int] = {t: n for n, t in enumerate(self.terms.listed)}
        parts = [self.rows]
        for block, packed in zip(blocks, unpacked, strict=True):
            changed[packed.positions] = block.created.timestamp()
            if packed.years:
                years[packed.positions] = packed.years
            own = np.array([codes.setdefault(t, len(codes)) for t in packed.terms], np.int32)
            rows = np.frombuffer(packed.rows, ROW)
            correction = np.full(len(rows), packed.correction, np.int32)
            part = Columns._make((*(rows[name] for name in ROW.names or ()), correction))
            parts.append(part._replace(term=own[part.term]))
        grew = len(codes) > len(self.terms.listed)
        return replace(
            self,
            terms=Terms(self.terms.releases, map(Term._make, codes)) if grew else self.terms,
            version=version,
            blocks=self.blocks | {block.pk for block in blocks},
            undone=self.undone | {packed.correction for packed in unpacked if packed.undoes},
            rows=Columns._make(map(np.concatenate, zip(*parts, strict=True))),
            years=years,
            changed=changed,
        )


_kept: OrderedDict[UUID, Index] = OrderedDict()
_lock = threading.Lock()


def index_of(job: Job) -> Index:
    return indexes_of([job])[0]


def indexes_of(jobs: Sequence[Job]) -> list[Index]:
    """Each is as new as its job's `changed`, or newer. At most two queries serve them all."""
    found = {job.pk: index for job in jobs if (index := _kept.get(job.pk))}
    releases: dict[UUID, dict[str, int]] = {job.pk: {} for job in jobs if job.pk not in found}
    pinned = Job.setups.through.objects.filter(job__in=releases).order_by("setup__release__type")
    for job_id, name, release in pinned.values_list(
        "job", "setup__release__type", "setup__release"
    ):
        releases[job_id][name] = release
    found |= {job_id: Index(Terms(own)) for job_id, own in releases.items()}

    stale = [job for job in jobs if found[job.pk].version != job.changed]
    known = [block_id for job in stale for block_id in found[job.pk].blocks]
    new = defaultdict(list)
    for block in Block.objects.filter(job__in=stale).exclude(pk__any=known).order_by("pk"):
        new[block.job_id].append(block)
    for job in stale:
        found[job.pk] = found[job.pk].extended(job.changed, new[job.pk])
    _keep(found)
    return [found[job.pk] for job in jobs]


def _keep(indexes: dict[UUID, Index]) -> None:
    with _lock:
        for job_id, index in indexes.items():
            _kept[job_id] = index
            _kept.move_to_end(job_id)
        rows = sum(len(index.rows.term) for index in _kept.values())
        while len(_kept) > 1 and (rows > _KEPT_ROWS or len(_kept) > _KEPT_JOBS):
            rows -= len(_kept.popitem(last=False)[1].rows.term)
