"""A worker process from start to stop: its heartbeat, its look-out for work, and its leaving."""

import os
import threading
import time
from contextlib import suppress

from celery import signals
from django.conf import settings
from django.db import Error as DatabaseError
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from redis import RedisError

from portal.leases import LEASE
from portal.queue import Queue, wake
from portal.workers import backlog, heartbeats, throughput
from worker.activity import activity
from worker.background import repeat

_LINGER = 2 * LEASE.total_seconds()  # seconds that a worker on call stays without work


def _keep_alive(connection: BaseDatabaseWrapper, **_: object) -> None:
    """If this host vanishes in a transaction, Postgres frees its locks in 25 s, not in hours."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5;"
            "SET tcp_keepalives_count = 3; SET tcp_user_timeout = 25000"
        )


class Life:
    def __init__(self, name: str, queues: list[Queue]) -> None:
        self._name, self._queues = name, queues
        self._counted = 0

    def begin(self) -> None:
        connection_created.connect(_keep_alive)
        signals.task_prerun.connect(lambda task_id, **_: activity.tasks.add(task_id), weak=False)
        signals.task_postrun.connect(
            lambda task_id, **_: activity.tasks.discard(task_id), weak=False
        )
        # The signal may arrive inside a transaction, so another thread sees to it.
        signals.worker_shutting_down.connect(
            lambda **_: threading.Thread(target=self._leave).start(), weak=False
        )
        with suppress(RedisError):
            self._beat()
        repeat(self._beat, 1, activity.stopping)
        repeat(self._look_out, 1, activity.stopping)

    def _heartbeats(self) -> list[heartbeats.Heartbeat]:
        gpu = os.environ.get("CUDA_VISIBLE_DEVICES") if settings.DEVICE == "cuda" else None
        return [
            heartbeats.Heartbeat(
                self._name,
                queue,
                f"cuda:{gpu}" if gpu else settings.DEVICE,
                "busy" if activity.tasks else "idle",
                annotated=activity.annotated,
                problem=activity.problem,
            )
            for queue in self._queues
        ]

    def _beat(self) -> None:
        for beat in self._heartbeats():
            heartbeats.record(beat)
        if new := activity.annotated - self._counted:
            throughput.count(new)
            self._counted += new

    def _look_out(self) -> None:
        """This makes up for lost messages and dead workers."""
        if activity.tasks:
            return
        waiting = [q for q in self._queues if q != Queue.INTERACTIVE and backlog.waiting(q)]
        for queue in waiting:
            wake(queue)
        if waiting:
            return
        activity.problem = ""
        if os.environ.get("NOMENA_ON_CALL") and time.monotonic() - activity.last_worked > _LINGER:
            self._leave()

    def _leave(self) -> None:
        """At once, even from hours of training. Its work goes to the next worker, uncounted."""
        activity.stopping.set()
        with suppress(DatabaseError, RedisError):
            for work in activity.held.copy():
                work.give_back()
            self._beat()
            for beat in self._heartbeats():
                heartbeats.erase(beat)
        os._exit(0)
