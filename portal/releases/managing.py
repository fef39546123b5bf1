"""Activating and deleting releases."""

from django.db import transaction

from dictionaries.files import InputError
from portal.accounts.models import User
from portal.audit.models import record
from portal.queue import Queue, nudge
from portal.releases.models import Release


def lock_type(entity_type: str) -> None:
    """Until the transaction ends, nobody else changes what new jobs of this type will pin."""
    list(Release.objects.filter(type=entity_type).order_by("pk").select_for_update(no_key=True))


@transaction.atomic
def activate(release: Release, user: User | None = None) -> None:
    """New jobs will pin this release. Those that exist keep theirs."""
    lock_type(release.type)
    release.refresh_from_db()
    if not release.active:
        Release.objects.filter(type=release.type, active=True).update(active=False)
        release.active = True
        release.save(update_fields=["active"])
        record(user, "activated", release)
        nudge("warm_up", Queue.INTERACTIVE)


def reason_to_keep(release: Release) -> str:
    if release.active:
        return "It is the active release."
    if release.source.is_starter:
        return "It is built in."
    if release.setups.filter(jobs__isnull=False).exists():
        return "The results of jobs refer to it."
    if release.evaluations.exists():
        return "Evaluations refer to it."
    return ""


@transaction.atomic
def delete(release: Release, user: User) -> None:
    lock_type(release.type)
    release.refresh_from_db()
    if reason := reason_to_keep(release):
        raise InputError(f"{release} cannot be deleted. {reason}")
    record(user, "deleted", release)
    release.setups.all().delete()
    release.delete()
