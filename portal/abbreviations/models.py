from typing import Self

from django.db import models
from django.urls import reverse

from annotator.abbreviation_table import TableEntry
from dictionaries.folding import fold
from portal.versions import Versioned, VersionedQuerySet


class Table(models.Model):
    name = models.CharField(max_length=100, unique=True)
    report = models.JSONField(default=dict)  # of its last import
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("abbreviation-table", args=[self.pk])

    @property
    def entries(self) -> "EntryQuerySet":
        return Entry.objects.filter(table=self)


class EntryQuerySet(VersionedQuerySet["Entry"]):
    def matching(self, query: str) -> Self:
        return self.filter(search__contains=fold(query))

    def plain(self) -> list[TableEntry]:
        return list(map(TableEntry._make, self.order_by("pk").values_list("pmid", "short", "long")))


class Entry(Versioned):
    table = models.ForeignKey(Table, models.CASCADE, related_name="+")
    pmid = models.CharField(max_length=9)  # empty if it holds for all documents
    short = models.TextField()
    long = models.TextField()
    search = models.TextField()

    objects = EntryQuerySet.as_manager()


class PinsTable(models.Model):
    """Work that uses one version of an abbreviation table, or none."""

    abbreviation_table = models.ForeignKey(
        Table, models.PROTECT, null=True, related_name="%(class)ss"
    )
    abbreviation_version = models.PositiveIntegerField(default=0)

    class Meta:
        abstract = True

    @property
    def table_pin(self) -> tuple[int, int] | None:
        table = self.abbreviation_table_id
        return (table, self.abbreviation_version) if table else None
