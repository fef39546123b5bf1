"""Lists that admins edit and jobs pin. Rows are never changed, only added and ended."""

from typing import Self, TypeVar

from django.db import models
from django.db.models.functions import Greatest

_Row = TypeVar("_Row", bound="Versioned", covariant=True)


class VersionedQuerySet(models.QuerySet[_Row]):
    def current(self) -> Self:
        return self.filter(removed_in=None)

    def at(self, version: int) -> Self:
        return self.filter(added_in__lte=version).exclude(removed_in__lte=version)

    def version(self) -> int:
        """The latest version; 0 before any edit. An edit holds a lock and adds one."""
        return self.aggregate(last=models.Max(Greatest("added_in", "removed_in")))["last"] or 0


class Versioned(models.Model):
    added_in = models.PositiveIntegerField()
    removed_in = models.PositiveIntegerField(null=True)

    class Meta:
        abstract = True
