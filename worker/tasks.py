"""Thin tasks, which the portal sends by name."""

import logging
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import msgspec
from celery import signals

from annotator.documents import Document
from annotator.formats import jsonl
from dictionaries.files import InputError
from portal.jobs import chunks, results
from portal.jobs.example import EXAMPLE
from portal.jobs.fetching import fetch_chunk
from portal.jobs.models import Chunk
from portal.jobs.setups import current_setups
from portal.leases import LEASE, LeaseLostError
from portal.operations import running
from portal.operations.models import Operation, OperationStatus
from portal.queue import Queue, app, nudge, record_heartbeat
from worker.background import repeat, repeating

if TYPE_CHECKING:
    from annotator.pipeline import Annotator

logger = logging.getLogger(__name__)
_SWEEP_SECONDS = 5
_RENEWAL_SECONDS = LEASE.total_seconds() / 3


def _annotator(setup_ids: Iterable[int], table_pin: Iterable[int] | None = None) -> "Annotator":
    # Imported on first use, so that workers that only fetch or supervise do not load torch.
    from worker.annotators import annotator_for

    return annotator_for(setup_ids, table_pin)


@app.task(name="annotate_text", ignore_result=False)
def annotate_text(setup_ids: list[int], table_pin: list[int] | None, id_: str, text: str) -> Any:
    [annotated] = _annotator(setup_ids, table_pin).annotate([Document(id_, text)])
    return msgspec.to_builtins(jsonl.to_json(annotated))


@app.task(name="normalize_names", ignore_result=False)
def normalize_names(setup_id: int, entity_type: str, names: list[str]) -> Any:
    links = zip(names, _annotator([setup_id]).normalize(names, entity_type), strict=True)
    return msgspec.to_builtins([{"text": name} | jsonl.link_to_json(link) for name, link in links])


@app.task(name="warm_up")
def warm_up() -> None:
    """Load the active models and index the active releases before anyone waits for them."""
    list(_annotator(setup.pk for setup in current_setups()).annotate([EXAMPLE]))


@app.task(name="fetch_chunk")
def fetch_next_chunk() -> None:
    _work_on_next(Chunk.Step.FETCH, fetch_chunk)


@app.task(name="annotate_chunk")
def annotate_next_chunk() -> None:
    _work_on_next(Chunk.Step.ANNOTATE, _annotate)


def _annotate(chunk: Chunk) -> None:
    rows = list(chunk.pending())
    annotator = _annotator(chunk.job.setups.values_list("pk", flat=True), chunk.job.table_pin)
    results.store(chunk, rows, list(annotator.annotate(map(results.as_document, rows))))


def _work_on_next(step: Chunk.Step, work: Callable[[Chunk], None]) -> None:
    if not (chunk := chunks.claim(step)):
        return
    try:
        with repeating(chunk.renew, _RENEWAL_SECONDS):
            work(chunk)
    except Exception:
        if chunk.held().exists():  # else it was cancelled, or another worker has it
            logger.exception(
                "Job %s: documents %d to %d failed.", chunk.job_id, chunk.first, chunk.last
            )
            chunk.release()
    chunks.wake(step)


@app.task(name="run_admin_operation")
def run_admin_operation() -> None:
    _run_next(Queue.ADMIN)


@app.task(name="run_training_operation")
def run_training_operation() -> None:
    _run_next(Queue.TRAINING)


def _run_next(queue: Queue) -> None:
    if operation := running.claim(queue):
        with suppress(LeaseLostError), repeating(operation.renew, _RENEWAL_SECONDS):
            running.end(operation, *_run(operation))
        running.sweep()


def _run(operation: Operation) -> tuple[OperationStatus, running.Outcome]:
    from worker.operations import RUNNERS  # it loads torch

    try:
        with running.local_files(operation) as files:
            return OperationStatus.DONE, RUNNERS[operation.kind](operation, files)
    except LeaseLostError:
        raise
    except (InputError, OSError) as error:
        return OperationStatus.FAILED, running.Outcome(str(error))
    except Exception:
        logger.exception("Operation %d failed.", operation.pk)
        return OperationStatus.FAILED, running.Outcome("It failed. The workers' logs say why.")


@signals.worker_ready.connect
def _start_up(**_: object) -> None:
    queues = list(app.amqp.queues.consume_from)

    def beat() -> None:
        for queue in queues:
            record_heartbeat(queue)

    beat()
    forever = threading.Event()
    repeat(beat, 1, forever)
    for sweep in (chunks.sweep, running.sweep):
        repeat(sweep, _SWEEP_SECONDS, forever)
    for queue in {Queue.INTERACTIVE, Queue.BULK}.intersection(queues):
        nudge("warm_up", queue)
