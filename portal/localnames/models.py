from typing import Self

from django.db import models

from annotator.keys import name_key
from annotator.local_names import Action, LocalName
from portal.versions import Versioned, VersionedQuerySet


class LocalNameQuerySet(VersionedQuerySet["StoredLocalName"]):
    def matching(self, query: str) -> Self:
        return self.filter(
            models.Q(key__contains=name_key(query)) | models.Q(concept_id__iexact=query)
        )

    def names(self) -> list[LocalName]:
        rows = self.order_by("pk").values_list("action", "name", "concept_id")
        return list(map(LocalName._make, rows))


class StoredLocalName(Versioned):
    """It belongs to an entity type, not a release, and so carries over to each new one."""

    type = models.CharField(max_length=30)
    action = models.CharField(max_length=20, choices=[(a.value, a.title()) for a in Action])
    name = models.TextField()
    key = models.TextField()
    concept_id = models.TextField()  # empty for a blocked name

    objects = LocalNameQuerySet.as_manager()
