from typing import Self

from django.conf import settings
from django.db import models
from django.utils import timezone

from portal.accounts.models import Project, Role, User


class InvitationQuerySet(models.QuerySet["Invitation"]):
    def open(self) -> Self:
        """Those that have not expired, and whose maker could still make them."""
        return self.filter(
            expires__gt=timezone.now(),
            inviter__is_active=True,
            project__memberships__user=models.F("inviter"),
            project__memberships__role=Role.OWNER,
        )


class Invitation(models.Model):
    """A link that lets one person into a project. Using it deletes it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=10, choices=Role)
    note = models.CharField(max_length=100, blank=True)  # whom it is for
    inviter = models.ForeignKey(User, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)  # the link itself is never stored
    expires = models.DateTimeField()

    objects = InvitationQuerySet.as_manager()

    @property
    def makes_account(self) -> bool:
        """An account can read the corpora and keep the workers busy, so admins say who has one."""
        return self.inviter.is_staff or settings.OWNERS_ADD_USERS
