from django.db import models
from django.urls import reverse

from portal.accounts.models import User
from portal.jobs.models import Job

MAX_PLACE = 2**31 - 1  # of a position or an offset, in its column


class Decision(models.TextChoices):
    ACCEPT = "accept", "Accepted"
    REJECT = "reject", "Rejected"
    LINK = "link", "Linked"
    ADD = "add", "Added"
    REVIEW = "review", "Reviewed"  # a whole document: its mentions are right, and none is missing


class Correction(models.Model):
    """One decision, about one mention or many. Undoing it keeps the record."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="corrections")
    decision = models.CharField(max_length=10, choices=Decision)
    position = models.PositiveIntegerField()  # of the document where it was made
    start = models.PositiveIntegerField(default=0)
    end = models.PositiveIntegerField(default=0)
    type = models.CharField(max_length=30, default="")
    text = models.TextField(default="")
    concepts = models.JSONField(default=list)  # [id, name]
    count = models.PositiveIntegerField()  # of the mentions that it decided
    user = models.ForeignKey(User, models.PROTECT, related_name="corrections")
    created = models.DateTimeField()
    undone_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    undone = models.DateTimeField(null=True)

    def get_absolute_url(self) -> str:
        if self.decision == Decision.REVIEW:
            return reverse("document", args=[self.job_id, self.position])
        return reverse("mention", args=[self.job_id, self.position, self.type, self.start])


class CorrectedMention(models.Model):
    """What a correction that is in force says of one span. See `layers` for which one counts."""

    correction = models.ForeignKey(Correction, models.CASCADE, related_name="mentions")
    job = models.ForeignKey(Job, models.CASCADE, related_name="+", db_index=False)
    position = models.PositiveIntegerField()
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    sentence = models.PositiveIntegerField()
    type = models.CharField(max_length=30)
    text = models.TextField()  # empty where a review rejects all that it does not accept
    concepts = models.JSONField(null=True)  # [id, name]; null if it is rejected

    class Meta:
        indexes = (models.Index(fields=["job", "position"], name="corrected_by_position"),)


def reviews(job: Job) -> models.QuerySet[Correction]:
    return job.corrections.filter(decision=Decision.REVIEW, undone=None)


def reviewed_positions(job: Job) -> list[int]:
    return list(reviews(job).order_by("position").values_list("position", flat=True).distinct())
