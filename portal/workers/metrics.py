"""The status as Prometheus metrics. Each is a total over all projects."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, get_args

from django.db.models import Count
from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from portal.jobs.models import Job, JobStatus
from portal.queue import Queue
from portal.workers.heartbeats import State
from portal.workers.status import current_status


def exposition() -> bytes:
    return generate_latest(_Portal())


class _Portal(Collector):
    def collect(self) -> Iterator[Metric]:
        status = current_status()
        yield GaugeMetricFamily("nomena_healthy", "1 if a job can run.", int(not status.problems))
        yield CounterMetricFamily(
            "nomena_documents_annotated", "Since the broker started.", status.annotated
        )
        workers = Counter((worker.queue, worker.state) for worker in status.workers)
        yield _gauge(
            "workers",
            "Worker processes.",
            ["queue", "state"],
            [(queue, state, workers[queue, state]) for queue in Queue for state in get_args(State)],
        )
        yield _gauge(
            "queue_waiting",
            "Chunks, operations or calls that no worker holds.",
            ["queue"],
            [(queue.name, queue.waiting) for queue in status.queues],
        )
        yield _gauge(
            "queue_documents",
            "Documents still to be fetched or annotated.",
            ["queue"],
            [(q.name, q.documents) for q in status.queues if q.documents is not None],
        )
        jobs = dict(Job.objects.values_list("status").annotate(Count("pk")))
        yield _gauge("jobs", "Stored jobs.", ["status"], [(s, jobs.get(s, 0)) for s in JobStatus])


def _gauge(name: str, meaning: str, labels: list[str], rows: list[tuple[Any, ...]]) -> Metric:
    gauge = GaugeMetricFamily(f"nomena_{name}", meaning, labels=labels)
    for *values, count in rows:
        gauge.add_metric(list(map(str, values)), count)
    return gauge
