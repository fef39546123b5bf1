from django.db import models

from dictionaries.differences import Kind
from portal.jobs.models import MentionChange
from portal.operations.models import Operation
from portal.releases.models import Release


class Preview(models.Model):
    """How `release` differs from `base`, the active one, and would change stored results."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="previews")
    base = models.ForeignKey(Release, models.CASCADE, related_name="+")
    operation = models.OneToOneField(Operation, models.PROTECT)
    stored_documents = models.PositiveIntegerField(default=0)
    checked_documents = models.PositiveIntegerField(default=0)
    checked_mentions = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["release", "base"], name="one_preview_a_pair"),
        )


class Difference(models.Model):
    preview = models.ForeignKey(Preview, models.CASCADE, related_name="differences")
    kind = models.CharField(max_length=10, choices=[(kind.value, kind.title()) for kind in Kind])
    name = models.TextField()  # the name that moved
    old_id = models.TextField()
    old_name = models.TextField()
    new_id = models.TextField()
    new_name = models.TextField()


class Impact(MentionChange):
    preview = models.ForeignKey(Preview, models.CASCADE, related_name="impacts")
