"""Work that one worker holds at a time.

A worker may die or stall at any point. Its lease then lapses and another takes the work. What ends
the work is written in a transaction that checks the lease, so only one worker's outcome counts.
"""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Self

from django.db import models, transaction
from django.db.models.functions import Now

LEASE = timedelta(seconds=30)
MAX_ATTEMPTS = 3


class LeaseLostError(Exception):
    """Another worker has the work now."""


class Leased(models.Model):
    attempts = models.PositiveSmallIntegerField(db_default=0)
    lease = models.UUIDField(null=True)
    available = models.DateTimeField(db_default=Now())  # when its lease, if it has one, lapses

    class Meta:
        abstract = True

    def take(self) -> None:
        """Count the attempt before it is made, since it may kill the worker. Lock the row first."""
        self.attempts, self.lease, self.available = self.attempts + 1, uuid.uuid4(), Now() + LEASE
        self.save()

    def held(self) -> models.QuerySet[Self]:
        return type(self)._default_manager.filter(pk=self.pk, lease=self.lease)

    def renew(self) -> None:
        self.held().update(available=Now() + LEASE)

    def release(self) -> None:
        self.held().update(available=Now(), lease=None)

    @contextmanager
    def still_held(self) -> Iterator[None]:
        """A transaction that runs only if the lease has not passed to another worker."""
        with transaction.atomic():
            if not self.held().select_for_update().first():
                raise LeaseLostError
            yield
