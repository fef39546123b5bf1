"""Whether a job can run."""

from collections.abc import Collection

from django.contrib.auth.decorators import login_not_required
from django.db import Error as DatabaseError
from django.http import HttpRequest, JsonResponse
from redis import RedisError

from annotator.entity_types import ENTITY_TYPES
from portal.queue import Queue, is_served
from portal.releases.models import Release

_FOR_JOBS = (Queue.INTERACTIVE, Queue.BULK, Queue.FETCH)


def problems(queues: Collection[str] = _FOR_JOBS) -> list[str]:
    try:
        active = set(Release.objects.filter(active=True).values_list("type", flat=True))
        found = [f"No {name} release is active." for name in ENTITY_TYPES if name not in active]
        unserved = [queue for queue in _FOR_JOBS if queue in queues and not is_served(queue)]
        return found + [f"No worker serves the {queue} queue." for queue in unserved]
    except DatabaseError:
        return ["The database cannot be reached."]
    except RedisError:
        return ["The broker cannot be reached."]


@login_not_required
def healthz(request: HttpRequest) -> JsonResponse:
    found = problems()
    return JsonResponse({"ok": not found, "problems": found}, status=503 if found else 200)
