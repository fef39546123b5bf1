"""The work that each queue has before it."""

from django.db.models import F, Sum

from portal.jobs import chunks
from portal.jobs.models import Chunk
from portal.operations import running
from portal.queue import Queue, redis

_STEPS = {queue: step for step, queue in chunks.QUEUES.items()}


def waiting(queue: Queue) -> int:
    """The chunks, operations or calls that no worker holds."""
    if queue == Queue.INTERACTIVE:
        return redis().llen(queue)
    if queue in _STEPS:
        return chunks.available(_STEPS[queue]).count()
    return running.available(queue).count()


def documents(queue: Queue) -> int | None:
    """How many are in its chunks, held or not."""
    if queue not in _STEPS:
        return None
    remaining = Chunk.objects.filter(step=_STEPS[queue], first__gt=0)  # a search has none yet
    return int(remaining.aggregate(count=Sum(F("last") - F("first") + 1, default=0))["count"])
