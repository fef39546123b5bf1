"""What a worker keeps doing beside its tasks."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import close_old_connections, connections

logger = logging.getLogger(__name__)


def repeat(action: Callable[[], object], seconds: float, stop: threading.Event) -> None:
    """Act every so often on a thread of its own, until `stop` is set. A failure is only logged."""

    def loop() -> None:
        while not stop.wait(seconds):
            try:
                close_old_connections()
                action()
            except Exception:
                logger.exception("Background work failed, and will be tried again.")
        connections.close_all()

    threading.Thread(target=loop, daemon=True).start()


@contextmanager
def repeating(action: Callable[[], object], seconds: float) -> Iterator[None]:
    stop = threading.Event()
    repeat(action, seconds, stop)
    try:
        yield
    finally:
        stop.set()
