"""What a worker keeps doing beside its tasks."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import close_old_connections, connections

from portal.outages import is_outage

logger = logging.getLogger(__name__)


def repeat(action: Callable[[], object], seconds: float, stop: threading.Event) -> None:
    """Act every so often on a thread of its own, until `stop` is set. A failure is only logged."""

    def loop() -> None:
        failing = False
        while not stop.wait(seconds):
            try:
                close_old_connections()
                action()
                failing = False
            except Exception as error:
                if not failing:
                    trace = not is_outage(error)
                    logger.warning("Trying again in the background: %s", error, exc_info=trace)
                failing = True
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
