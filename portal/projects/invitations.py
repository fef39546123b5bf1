from datetime import timedelta

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import Http404
from django.urls import reverse
from django.utils import timezone

from portal.accounts.digests import digest_of, new_secret
from portal.accounts.managing import create_user
from portal.accounts.models import Membership, Project, User
from portal.projects.models import Invitation

GONE = "This invitation was used or withdrawn, or has expired. Ask for a new one."
_LIFE = timedelta(days=7)


def invite(by: User, project: Project, role: str, note: str = "") -> tuple[Invitation, str]:
    """An invitation and its link, which cannot be shown again."""
    secret = new_secret()
    invitation = project.invitations.create(
        inviter=by, role=role, note=note, digest=digest_of(secret), expires=timezone.now() + _LIFE
    )
    return invitation, settings.PUBLIC_URL + reverse("invitation", args=[secret])


def find_invitation(secret: str) -> Invitation | None:
    return Invitation.objects.open().select_related().filter(digest=digest_of(secret)).first()


@transaction.atomic
def accept(invitation: Invitation, user: User) -> Membership:
    """One who is a member already keeps their role, and the link stays unused."""
    member, joined = invitation.project.memberships.get_or_create(
        user=user, defaults={"role": invitation.role}
    )
    if joined and not invitation.delete()[0]:
        raise Http404  # someone else has just used it
    return member


@transaction.atomic
def sign_up(invitation: Invitation, username: str, password: str) -> User:
    if not invitation.makes_account:
        raise PermissionDenied("This invitation is for someone who has an account.")
    user = create_user(invitation.inviter, username)
    user.set_password(password)
    user.save()
    accept(invitation, user)
    return user
