"""Working on chunks, so that only a document's own faults count against it."""

import faulthandler
import logging
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING
from uuid import UUID

from django.db.models import Q

from portal.jobs import chunks, results
from portal.jobs.example import EXAMPLE
from portal.jobs.models import Chunk
from portal.leases import LEASE
from portal.outages import is_outage, once_the_database_answers
from worker.activity import activity

if TYPE_CHECKING:
    from annotator.pipeline import Annotator

logger = logging.getLogger(__name__)
_LONGEST = 600  # seconds for a chunk, which usually takes less than one
_PAUSE = LEASE.total_seconds() / 3
_paused: dict[UUID, float] = {}  # jobs that this worker could not work on, and until when it waits


class UnfitError(Exception):
    """This worker cannot annotate even the example with a job's models."""


def annotator_for(setup_ids: Iterable[int], table_pin: Iterable[int] | None = None) -> "Annotator":
    # Imported on first use, so that workers that do not annotate never load torch.
    from worker import annotators

    return annotators.annotator_for(setup_ids, table_pin)


def work_on_next(step: Chunk.Step, work: Callable[[Chunk], None], *conditions: Q) -> bool:
    """Whether there was a chunk to work on."""
    started = time.monotonic()
    paused = [job for job, end in _paused.copy().items() if end > started]
    if not (chunk := chunks.claim(step, ~Q(job__in=paused), *conditions)):
        return False
    with activity.holding(chunk):
        try:
            work(chunk)
        except Exception as error:
            _recover(chunk, error)
        else:
            activity.problem = ""
            logger.info("%s: done in %.2f s.", chunks.describe(chunk), time.monotonic() - started)
    return True


def _recover(chunk: Chunk, error: Exception) -> None:
    def settle() -> None:
        if held := chunk.held().exists():
            logger.error("%s: failed.", chunks.describe(chunk), exc_info=error)
        else:
            logger.info("%s: dropped, as it was cancelled or taken over.", chunks.describe(chunk))
        if not isinstance(error, UnfitError) and not is_outage(error):
            chunk.count_attempt()
            chunk.release()
            return
        if held:
            activity.problem = str(error).partition("\n")[0][:200]
            _paused[chunk.job_id] = time.monotonic() + _PAUSE
        chunk.give_back()

    once_the_database_answers(settle)


def annotate(chunk: Chunk) -> None:
    rows = list(chunk.pending())
    try:
        setups = chunk.job.setups.values_list("pk", flat=True)
        annotator = annotator_for(setups, chunk.job.table_pin)
        list(annotator.annotate([EXAMPLE]))
    except Exception as error:
        raise UnfitError(f"A job's models cannot be run: {error}") from error
    chunk.count_attempt()
    with _dying_after(_LONGEST):
        annotated = list(annotator.annotate(map(results.as_document, rows)))
    results.store(chunk, rows, annotated)
    activity.annotated += len(rows)


@contextmanager
def _dying_after(seconds: float) -> Iterator[None]:
    """A document that hangs the worker then counts as one that crashed it."""
    faulthandler.dump_traceback_later(seconds, exit=True, file=2)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()
