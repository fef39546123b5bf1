import msgspec
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.urls import reverse

from dictionaries import vocabulary
from dictionaries.sources import SOURCES, Source


class Release(models.Model):
    """One import of one dictionary file. Nothing but `active` ever changes."""

    type = models.CharField(max_length=30)
    source_name = models.CharField(max_length=30)
    checksum = models.CharField(max_length=64, unique=True)
    file_name = models.TextField()
    date = models.DateField(null=True)  # the file's own, if it states one
    terms = models.TextField()
    concept_count = models.PositiveIntegerField()
    imported = models.DateTimeField(auto_now_add=True)
    active = models.BooleanField(default=False)

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=["type"], condition=models.Q(active=True), name="one_active_release_a_type"
            ),
        )

    def __str__(self) -> str:
        return f"{self.source.title} ({self.date or self.file_name})"

    def get_absolute_url(self) -> str:
        return reverse("release", args=[self.pk])

    @property
    def source(self) -> Source:
        return SOURCES[self.source_name]

    def vocabulary(self) -> vocabulary.Vocabulary:
        columns = ("identifier", *vocabulary.Concept.__struct_fields__[1:])
        rows = list(self.concepts.order_by("pk").values_list(*columns))
        concepts = msgspec.convert(rows, list[vocabulary.Concept])
        return vocabulary.Vocabulary(self.source_name, self.checksum, self.date, concepts)


class Concept(models.Model):
    release = models.ForeignKey(Release, models.CASCADE, related_name="concepts", db_index=False)
    identifier = models.TextField(db_collation="C")
    name = models.TextField()
    synonyms = ArrayField(models.TextField())
    parents = ArrayField(models.TextField())
    alternative_ids = ArrayField(models.TextField())
    definition = models.TextField()
    rank = models.TextField()
    search = models.TextField()  # its names, as `search.searchable` writes them

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["release", "identifier"], name="one_concept_an_id"),
        )
        indexes = (
            GinIndex(fields=["parents"], name="concepts_by_parent"),
            GinIndex(fields=["alternative_ids"], name="concepts_by_old_id"),
        )

    def get_absolute_url(self) -> str:
        return reverse("concept", args=[self.release_id, self.identifier])


def active_releases() -> list[Release]:
    return list(Release.objects.filter(active=True).order_by("type"))
