"""Celery on Redis. Postgres records what must be done; a message only tells a worker to look."""

import logging
from enum import StrEnum
from functools import cache
from typing import Any

import celery.exceptions
from celery import Celery
from django.conf import settings
from django.db import transaction
from kombu.exceptions import OperationalError
from redis import Redis, RedisError

logger = logging.getLogger(__name__)
PATIENCE = 120  # seconds that a caller waits for a worker's answer
HEARTBEAT_LIFE = 20


class Queue(StrEnum):
    INTERACTIVE = "interactive"
    BULK = "bulk"
    FETCH = "fetch"
    ADMIN = "admin"
    TRAINING = "training"


class NoWorkerError(Exception):
    pass


_url = settings.REDIS_URL.replace("unix://", "redis+socket://").replace("?db=", "?virtual_host=")
app = Celery("nomena", broker=_url, backend=_url)
app.conf.update(
    task_acks_late=True,
    task_ignore_result=True,
    worker_prefetch_multiplier=1,
    worker_hijack_root_logger=False,
    worker_enable_remote_control=False,
    worker_proc_alive_timeout=60,
    result_expires=PATIENCE,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
)


@cache
def redis() -> Redis:
    return Redis.from_url(settings.REDIS_URL, socket_timeout=5)


def nudge(task: str, queue: Queue, *args: object, times: int = 1) -> None:
    """On commit, tell workers to look. Idle workers also look by themselves, so one may be lost."""

    def send() -> None:
        try:
            redis().ping()  # which fails at once, where Celery would try for seconds to connect
            for _ in range(times):
                app.send_task(task, args, queue=queue, expires=60, ignore_result=True, retry=False)
        except (OperationalError, RedisError) as error:
            logger.warning("The broker did not take %s: %s", task, error)

    transaction.on_commit(send)


def wake(queue: Queue, times: int = 1) -> None:
    nudge("work_through", queue, queue, times=times)


def ask(task: str, *args: object) -> Any:
    """Run a short task on a worker and wait for its answer."""
    try:
        if not is_served(Queue.INTERACTIVE):
            raise NoWorkerError
        result = app.send_task(task, args, queue=Queue.INTERACTIVE, expires=PATIENCE)
        answer = result.get(PATIENCE)
        result.forget()
    except (OperationalError, RedisError, celery.exceptions.TimeoutError) as error:
        raise NoWorkerError from error
    return answer


def mark_served(queue: Queue) -> None:
    redis().set(f"nomena:served:{queue}", 1, ex=HEARTBEAT_LIFE)


def is_served(queue: Queue) -> bool:
    return bool(redis().exists(f"nomena:served:{queue}"))
