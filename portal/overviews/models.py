"""What a job's index is made from. Both tables are derived, and only ever added to."""

from django.db import models
from django.db.models.functions import Now

from portal.jobs.models import Job


class Block(models.Model):
    """The mentions of one chunk or one correction, packed as `blocks.Packed`.

    Save it while the job's row is locked, so that `created` follows the order of commits.
    """

    job = models.ForeignKey(Job, models.CASCADE, related_name="blocks")
    created = models.DateTimeField(db_default=Now())
    packed = models.BinaryField()


class Postings(models.Model):
    """Which of a chunk's documents have which words, for the words of one hash bucket."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="postings", db_index=False)
    bucket = models.PositiveSmallIntegerField()
    first = models.PositiveIntegerField()  # the position that its documents are counted from
    words = models.JSONField()  # {"garlic": "0 17 18"}

    class Meta:
        indexes = (models.Index(fields=["job", "bucket"], name="postings_by_bucket"),)
