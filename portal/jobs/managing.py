"""Finding the job that someone asks for, renaming it and deleting it."""

from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db import connection, transaction
from django.shortcuts import get_object_or_404

from dictionaries.files import InputError
from portal.accounts.models import User
from portal.jobs import chunks
from portal.jobs.models import Job, JobDocument
from portal.previews.models import Impact


def visible_job(user: User, job_id: UUID | str) -> Job:
    return get_object_or_404(Job.objects.visible_to(user).select_related("project"), pk=job_id)


def can_edit(user: User, job: Job) -> bool:
    return Job.objects.editable_by(user).filter(pk=job.pk).exists()


def editable_job(user: User, job_id: UUID | str) -> Job:
    job = visible_job(user, job_id)
    if not can_edit(user, job):
        raise PermissionDenied("Only the project's editors can do this.")
    return job


def rename(job: Job, name: str) -> None:
    name = " ".join(name.split())
    if not 0 < len(name) <= 200 or "\0" in name:
        raise InputError("A job's name has 1 to 200 characters.")
    job.name = name
    job.save(update_fields=["name", "changed"])


@transaction.atomic
def delete_job(job: Job) -> None:
    chunks.cancel(job)
    job.changes.all().delete()
    Impact.objects.filter(document__job=job).delete()
    with connection.cursor() as cursor:  # Django would first read every document
        cursor.execute(f"DELETE FROM {JobDocument._meta.db_table} WHERE job_id = %s", [job.pk])
    job.delete()
