from django.db import models

from portal.accounts.models import User
from portal.jobs.models import Job


class Receipt(models.Model):
    """The job that a user's key stands for, so that a submission sent twice makes one job."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=64)  # a hash of what the client sent
    fingerprint = models.CharField(max_length=64)
    job = models.OneToOneField(Job, models.CASCADE, null=True, related_name="+")

    class Meta:
        constraints = (models.UniqueConstraint(fields=["user", "key"], name="one_receipt_a_key"),)
