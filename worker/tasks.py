"""Thin tasks, which the portal sends by name."""

from collections.abc import Callable
from typing import Any

import msgspec
from celery import signals
from django.db.models import Q

from annotator.documents import Document
from annotator.formats import jsonl
from portal.jobs.example import EXAMPLE
from portal.jobs.fetching import fetch_chunk
from portal.jobs.models import Chunk
from portal.jobs.setups import current_setups
from portal.queue import Queue, app
from worker.activity import activity
from worker.chunks import annotate, annotator_for, work_on_next
from worker.life import Life
from worker.running import run_next


@app.task(name="annotate_text", ignore_result=False)
def annotate_text(setup_ids: list[int], table_pin: list[int] | None, id_: str, text: str) -> Any:
    [annotated] = annotator_for(setup_ids, table_pin).annotate([Document(id_, text)])
    return msgspec.to_builtins(jsonl.to_json(annotated))


@app.task(name="normalize_names", ignore_result=False)
def normalize_names(setup_id: int, entity_type: str, names: list[str]) -> Any:
    links = zip(names, annotator_for([setup_id]).normalize(names, entity_type), strict=True)
    return msgspec.to_builtins([{"text": name} | jsonl.link_to_json(link) for name, link in links])


@app.task(name="warm_up")
def warm_up() -> None:
    """Load the active models and index the active releases before anyone waits for them."""
    list(annotator_for(setup.pk for setup in current_setups()).annotate([EXAMPLE]))


@app.task(name="annotate_small_job")
def annotate_small_job(job_id: str) -> None:
    work_on_next(Chunk.Step.ANNOTATE, annotate, Q(job=job_id))


def fetch_next_chunk() -> bool:
    return work_on_next(Chunk.Step.FETCH, fetch_chunk)


def annotate_next_chunk() -> bool:
    return work_on_next(Chunk.Step.ANNOTATE, annotate)


def run_admin_operation() -> bool:
    return run_next(Queue.ADMIN)


def run_training_operation() -> bool:
    return run_next(Queue.TRAINING)


_NEXT: dict[str, Callable[[], bool]] = {
    Queue.FETCH: fetch_next_chunk,
    Queue.BULK: annotate_next_chunk,
    Queue.ADMIN: run_admin_operation,
    Queue.TRAINING: run_training_operation,
}


@app.task(name="work_through")
def work_through(queue: str) -> None:
    """One message sets a worker going, and it needs no other while there is work."""
    while not activity.stopping.is_set() and _NEXT[queue]():
        pass


@signals.worker_ready.connect
def _start_up(sender: Any, **_: object) -> None:
    queues = [Queue(name) for name in app.amqp.queues.consume_from]
    Life(sender.hostname.partition("@")[0], queues).begin()
    # Here, and not by a message, so that it takes no work that a warm worker could do sooner.
    if {Queue.INTERACTIVE, Queue.BULK}.intersection(queues):
        warm_up.apply()
