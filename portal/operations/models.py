import json
from contextlib import suppress
from typing import Protocol

from django.db import models
from django.urls import reverse
from redis import RedisError

from portal.accounts.models import User
from portal.leases import Leased
from portal.queue import redis


class Progress(Protocol):
    def __call__(self, step: str, share: float | None = None) -> None:
        """Say what is being done and, if it is known, how much of that is."""


def silent(step: str, share: float | None = None) -> None:
    """The Progress of work that nobody watches."""


class OperationStatus(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Operation(Leased):
    """Each kind is safe to run again, which is what happens if its worker dies."""

    class Kind(models.TextChoices):
        RELEASE = "import_release"
        CORPUS = "import_corpus"
        COLLECTION = "import_collection"
        MODEL = "import_model"
        PREVIEW = "preview"
        TRAINING = "training"
        EVALUATION = "evaluation"

    kind = models.CharField(max_length=30, choices=Kind)
    title = models.TextField()
    user = models.ForeignKey(User, models.PROTECT)
    arguments = models.JSONField()
    uploads = models.JSONField(default=list)  # pairs of a file's name and its name in the store
    downloads = models.JSONField(default=list)  # addresses
    status = models.CharField(
        max_length=20, choices=OperationStatus, default=OperationStatus.QUEUED
    )
    message = models.TextField(default="")  # what it did, or why it failed
    result_id = models.BigIntegerField(null=True)  # of what it made
    result_url = models.TextField(default="")
    created = models.DateTimeField(auto_now_add=True)
    finished = models.DateTimeField(null=True)

    def get_absolute_url(self) -> str:
        return reverse(
            "training" if self.kind == self.Kind.TRAINING else "operation", args=[self.pk]
        )

    # Progress goes through Redis, since an import's own transaction hides what it writes.
    def report(self, step: str, share: float | None = None) -> None:
        with suppress(RedisError):
            redis().set(self._progress_key, json.dumps({"step": step, "share": share}), ex=3600)

    def progress(self) -> dict[str, str | float | None] | None:
        with suppress(RedisError):
            if not self.finished and (reported := redis().get(self._progress_key)):
                return dict(json.loads(reported))
        return None

    @property
    def _progress_key(self) -> str:
        return f"nomena:progress:{self.pk}"
