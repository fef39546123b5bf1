"""Running the web server and the workers until Ctrl-C."""

import os
import signal
import socket
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from types import FrameType
from typing import Any, NoReturn

from django.db import Error as DatabaseError
from django.db import connections
from redis import RedisError

from nomena.launcher.children import Child
from nomena.launcher.workers import Worker
from portal.home import Home

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextmanager
def until_interrupted() -> Iterator[ExitStack]:
    def interrupt(_signal: int, _frame: FrameType | None) -> None:
        for stop in _STOP_SIGNALS:
            signal.signal(stop, signal.SIG_IGN)  # a second Ctrl-C must not cut the shutdown short
        raise KeyboardInterrupt

    for stop in _STOP_SIGNALS:
        # Under nohup, a closed terminal is no reason to stop.
        if stop != signal.SIGHUP or signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, interrupt)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        yield stack
    print("Nomena has stopped.")


def start_together(stack: ExitStack, children: list[Child]) -> list[Child]:
    for child in children:
        stack.enter_context(child)
    for child in children:  # asked together, they stop together
        stack.callback(child.ask_to_stop)
    return children


def keep_running(children: Sequence[Child]) -> NoReturn:
    while True:
        time.sleep(0.5)
        for child in children:
            child.tend()


def web_server(home: Home, listener: socket.socket) -> Child:
    options = "--workers 2 --threads 8 --preload --graceful-timeout 3 --no-control-socket"
    arguments = f"gunicorn portal.wsgi --bind fd://{listener.fileno()} {options}".split()
    return _python(home, "web", arguments, pass_fds=[listener.fileno()])


def worker_process(home: Home, worker: Worker) -> Child:
    pool = "threads --concurrency 2" if worker.queue == "fetch" else "solo"
    options = f"--queues {worker.queue} --hostname {worker.name}@%h --pool {pool}"
    quiet = "--without-mingle --without-gossip --without-heartbeat"
    environment = os.environ | {
        "C_FORCE_ROOT": "1",
        "CELERY_SKIP_CHECKS": "1",  # they would load every view
        "OMP_NUM_THREADS": str(worker.threads),
        "NOMENA_DEVICE": "cpu" if worker.gpu is None else "cuda",
        "CUDA_VISIBLE_DEVICES": worker.gpu or "",
        "NOMENA_ON_CALL": "1" if worker.called_at else "",
    }
    return _python(
        home,
        f"worker-{worker.name}",
        f"celery --quiet --app worker.tasks worker {options} {quiet}".split(),
        wanted=partial(_is_called, worker) if worker.called_at else None,
        env=environment,
    )


def _python(home: Home, name: str, arguments: list[str], **options: Any) -> Child:
    # -P keeps the current folder, which may hold a user's own `portal` or `worker`, off the path.
    command = [sys.executable, "-P", "-X", "faulthandler", "-m", *arguments]
    return Child(name, command, home, cwd=home.path, **options)


def _is_called(worker: Worker) -> bool:
    # These need Django to be set up, which needs the servers.
    from portal.queue import Queue
    from portal.workers import backlog, heartbeats

    queue = Queue(worker.queue)
    try:
        heartbeats.record(heartbeats.Heartbeat(worker.name, queue, worker.device, "on call"))
        return backlog.waiting(queue) >= worker.called_at
    except (DatabaseError, RedisError):
        connections.close_all()
        return False
