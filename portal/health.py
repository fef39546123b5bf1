"""Whether a job can run."""

import shutil

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error as DatabaseError
from django.http import HttpRequest, JsonResponse
from redis import RedisError

from annotator.entity_types import ENTITY_TYPES
from portal.queue import Queue, is_served
from portal.releases.models import Release

_FOR_JOBS = (Queue.INTERACTIVE, Queue.BULK, Queue.FETCH)
_LEAST_ROOM = 16 * 2**20  # one file of Postgres's write-ahead log


def problems() -> list[str]:
    try:
        active = set(Release.objects.filter(active=True).values_list("type", flat=True))
        found = [f"No {name} release is active." for name in ENTITY_TYPES if name not in active]
        if shutil.disk_usage(settings.HOME.path).free < _LEAST_ROOM:
            found.append("The disk is full.")
        return found + [f"No worker serves the {q} queue." for q in _FOR_JOBS if not is_served(q)]
    except DatabaseError:
        return ["The database cannot be reached."]
    except RedisError:
        return ["The broker cannot be reached."]


@login_not_required
def healthz(request: HttpRequest) -> JsonResponse:
    found = problems()
    return JsonResponse({"ok": not found, "problems": found}, status=503 if found else 200)
