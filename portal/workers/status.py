"""The state of the work, for a page, the API and Prometheus. It names no project or job."""

from contextlib import suppress
from dataclasses import dataclass, field

from redis import RedisError

from portal import health
from portal.queue import Queue
from portal.workers import backlog, heartbeats, throughput
from portal.workers.heartbeats import Heartbeat

_PURPOSES = {
    Queue.INTERACTIVE: "Calls that are answered at once",
    Queue.BULK: "Annotating jobs",
    Queue.FETCH: "Fetching from PubMed",
    Queue.ADMIN: "Imports, previews and evaluations",
    Queue.TRAINING: "Training models",
}


@dataclass(frozen=True, slots=True)
class QueueStatus:
    name: Queue
    purpose: str
    workers: int
    waiting: int
    documents: int | None


@dataclass(slots=True)
class Status:
    problems: list[str]
    workers: list[Heartbeat] = field(default_factory=list)
    queues: list[QueueStatus] = field(default_factory=list)
    annotated: int = 0
    annotated_by_minute: list[int] = field(default_factory=list)
    documents_per_second: float = 0


def current_status() -> Status:
    status = Status(health.problems())
    with suppress(RedisError):  # which is among the problems
        status.workers = heartbeats.heard()
        status.queues = [
            QueueStatus(
                queue,
                _PURPOSES[queue],
                sum(worker.queue == queue for worker in status.workers),
                backlog.waiting(queue),
                backlog.documents(queue),
            )
            for queue in Queue
        ]
        status.annotated = throughput.in_all()
        status.annotated_by_minute = throughput.by_minute()
        status.documents_per_second = throughput.per_second()
    return status
