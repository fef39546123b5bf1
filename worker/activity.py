"""What this process is doing, for its heartbeat and its shutdown to see."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from portal.leases import LEASE, Leased
from worker.background import repeating


@dataclass(slots=True)
class Activity:
    tasks: set[str] = field(default_factory=set)
    held: list[Leased] = field(default_factory=list)
    last_worked: float = field(default_factory=time.monotonic)
    annotated: int = 0
    problem: str = ""
    stopping: threading.Event = field(default_factory=threading.Event)

    @contextmanager
    def holding(self, work: Leased) -> Iterator[None]:
        self.held.append(work)
        try:
            with repeating(work.renew, LEASE.total_seconds() / 4):
                yield
        finally:
            self.held.remove(work)
            self.last_worked = time.monotonic()


activity = Activity()
