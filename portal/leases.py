"""Work that one worker holds at a time.

A worker may die or stall at any point. Its lease then lapses and another takes the work. What ends
the work is written in a transaction that checks the lease, so only one worker's outcome counts.
"""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Self

from django.conf import settings
from django.db import models, transaction
from django.db.models import F
from django.db.models.functions import Now

LEASE = timedelta(seconds=settings.LEASE_SECONDS)
MAX_ATTEMPTS = 3


class LeaseLostError(Exception):
    """Another worker has the work now."""


class Leased(models.Model):
    attempts = models.PositiveSmallIntegerField(db_default=0)
    lease = models.UUIDField(null=True)
    available = models.DateTimeField(db_default=Now())  # when its lease, if it has one, lapses

    _counted = False  # whether this holder's attempt is among `attempts`

    class Meta:
        abstract = True

    def take(self) -> None:
        """Lock the row first."""
        self.lease, self.available = uuid.uuid4(), Now() + LEASE
        self.save()

    def held(self) -> models.QuerySet[Self]:
        return self._row().filter(lease=self.lease)

    def _row(self) -> models.QuerySet[Self]:
        return type(self)._default_manager.filter(pk=self.pk)

    def count_attempt(self) -> None:
        """Count it before it is made, if it may kill the worker."""
        if not self._counted:
            self._counted = bool(self.held().update(attempts=F("attempts") + 1))

    def renew(self) -> None:
        self.held().update(available=Now() + LEASE)

    def release(self) -> None:
        self.held().update(available=Now(), lease=None)

    def give_back(self) -> None:
        """Release it as if it had not been tried, since what went wrong was no fault of its own."""
        if self._counted:  # even if the lease lapsed during an outage
            self._row().filter(attempts__gt=0).update(attempts=F("attempts") - 1)
            self._counted = False
        self.release()

    @contextmanager
    def still_held(self) -> Iterator[None]:
        """A transaction that runs only if the lease has not passed to another worker."""
        with transaction.atomic():
            if not self.held().select_for_update().first():
                raise LeaseLostError
            yield
