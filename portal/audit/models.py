from django.db import models

from portal.accounts.models import User


class Event(models.Model):
    user = models.ForeignKey(User, models.PROTECT, null=True)  # none for the command line
    time = models.DateTimeField(auto_now_add=True)
    action = models.CharField(max_length=30)
    subject = models.TextField()  # in words, so that it outlasts what it names


def record(user: User | None, action: str, subject: object) -> None:
    """Call it in the transaction that makes the change."""
    Event.objects.create(user=user, action=action, subject=str(subject))
