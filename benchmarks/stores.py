"""Filling a portal's database with copies of one job's real results. Django must be set up."""

from itertools import count

import msgspec
import numpy as np
from django.db import connection, transaction
from django.utils import timezone

from portal.jobs.models import Job, JobDocument, JobStatus
from portal.overviews.blocks import ROW, Packed
from portal.overviews.models import Block, Postings


class Copier:
    """It keeps its own copy of the results, so that the job can be deleted."""

    def __init__(self, job: Job) -> None:
        self._job, self._setups = job, list(job.setups.all())
        decoded = (msgspec.msgpack.decode(block.packed, type=Packed) for block in job.blocks.all())
        self._blocks = sorted(decoded, key=lambda packed: packed.positions[0])
        with connection.cursor() as cursor:
            for model in (JobDocument, Postings):
                table = model._meta.db_table
                copy = f"CREATE TEMP TABLE kept_{table} AS SELECT * FROM {table} WHERE job_id = %s"
                cursor.execute(copy, [job.pk])

    @transaction.atomic
    def new_job(self, size: int) -> Job:
        """Of whole chunks, so its size may be up to 200 over."""
        source = self._job
        job = Job.objects.create(project=source.project, owner=source.owner, name=f"{size} copies")
        job.setups.set(self._setups)
        for shift in count(0, source.total):
            blocks = [packed for packed in self._blocks if shift + packed.positions[0] <= size]
            if not blocks:
                break
            Block.objects.bulk_create(Block(job=job, packed=_shifted(p, shift)) for p in blocks)
            last = blocks[-1].positions[-1]
            _copy(JobDocument, "position", job, last, shift)
            _copy(Postings, "first", job, last, shift)
            job.total = job.annotated = shift + last
        job.status, job.finished = JobStatus.DONE, timezone.now()
        job.save()
        return job


def _shifted(packed: Packed, shift: int) -> bytes:
    rows = np.frombuffer(packed.rows, ROW).copy()
    rows["position"] += shift
    positions = [position + shift for position in packed.positions]
    return msgspec.msgpack.encode(
        msgspec.structs.replace(packed, positions=positions, rows=rows.tobytes())
    )


def _copy(model: type[JobDocument | Postings], place: str, job: Job, last: int, shift: int) -> None:
    table = model._meta.db_table
    own = [f'"{f.column}"' for f in model._meta.fields if f.column not in ("id", "job_id", place)]
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {table} (job_id, {place}, {', '.join(own)}) "
            f"SELECT %s, {place} + %s, {', '.join(own)} FROM kept_{table} "
            f"WHERE {place} <= %s ORDER BY {place}",
            [job.pk, shift, last],
        )


def settle() -> int:
    """Do now what Postgres would do in the background, and give the bytes that documents take."""
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")
        cursor.execute("CHECKPOINT")
        cursor.execute(
            "SELECT sum(pg_total_relation_size(oid)) FROM pg_class WHERE relname = ANY(%s)",
            [[model._meta.db_table for model in (JobDocument, Block, Postings)]],
        )
        return int(cursor.fetchone()[0])
