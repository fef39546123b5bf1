"""Working out a preview, and reading one."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from msgspec.structs import replace

from annotator.documents import AnnotatedDocument, Document
from dictionaries.differences import Kind, differences
from dictionaries.files import InputError
from dictionaries.vocabulary import Concept
from portal.accounts.models import User
from portal.bulk import insert_rows
from portal.jobs import results
from portal.jobs.changes import change_rows, count_changes
from portal.jobs.models import Job
from portal.operations import running
from portal.operations.models import Operation, Progress
from portal.previews.models import Difference, Impact, Preview
from portal.releases.managing import lock_type
from portal.releases.models import Release

MAX_DOCUMENTS = 50_000  # the latest; annotating them again takes a few minutes
Annotate = Callable[[Job, Iterable[Document]], Iterable[AnnotatedDocument]]


def current_preview(release: Release) -> Preview | None:
    return release.previews.filter(base__active=True).select_related("operation", "base").first()


@transaction.atomic
def start_preview(release: Release, user: User) -> Preview:
    """Compare the release with the active one afresh, unless that is being done."""
    lock_type(release.type)
    base = Release.objects.get(type=release.type, active=True)
    if base == release:
        raise InputError(f"{release} is the active release.")
    if preview := current_preview(release):
        if not preview.operation.finished:
            return preview
        preview.delete()
    operation = running.start(Operation.Kind.PREVIEW, f"Compare {release} with {base}", user, {})
    return Preview.objects.create(release=release, base=base, operation=operation)


def work_out(preview: Preview, annotate: Annotate, progress: Progress) -> None:
    """`annotate` finds the mentions of the release's type, with that release and a job's table."""
    progress("Comparing the concepts")
    found = differences(preview.base.vocabulary(), preview.release.vocabulary())
    rows = [
        {"preview_id": preview.pk, "kind": d.kind, "name": d.name}
        | _columns("old", d.old)
        | _columns("new", d.new)
        for d in found
    ]
    impacts = list(_impacts(preview, annotate, progress))
    with preview.operation.still_held():
        for earlier in (preview.differences, preview.impacts):  # from an attempt that was cut short
            earlier.all().delete()
        insert_rows(Difference, rows)
        insert_rows(Impact, (impact | {"preview_id": preview.pk} for impact in impacts))
        preview.save(force_update=True)


def _columns(side: str, concept: Concept | None) -> dict[str, str]:
    id_, name = (concept.id, concept.name) if concept else ("", "")
    return {f"{side}_id": id_, f"{side}_name": name}


def _impacts(
    preview: Preview, annotate: Annotate, progress: Progress
) -> Iterator[dict[str, object]]:
    """Annotating again finds the mentions that come and go, as well as those that are relinked."""
    release = preview.release
    jobs = Job.objects.filter(setups__release__type=release.type).exclude(setups__release=release)
    preview.stored_documents = sum(job.annotated for job in jobs)
    preview.checked_documents = preview.checked_mentions = 0
    due = min(preview.stored_documents, MAX_DOCUMENTS)
    for job in jobs.order_by("-created"):
        for rows in results.annotated_rows(job):
            if not (rows := rows[: due - preview.checked_documents]):
                return
            progress("Annotating stored documents again", preview.checked_documents / due)
            before = [
                replace(old, mentions=tuple(m for m in old.mentions if m.type == release.type))
                for old in results.load(rows)
            ]
            after = annotate(job, (old.document for old in before))
            for row, new, old in zip(rows, after, before, strict=True):
                yield from change_rows(row, new, before=old)
            preview.checked_documents += len(rows)
            preview.checked_mentions += sum(len(old.mentions) for old in before)


def visible_impacts(preview: Preview, user: User) -> QuerySet[Impact]:
    """Other projects' changes count in the totals, but their text and concepts stay private."""
    return preview.impacts.filter(document__job__in=Job.objects.visible_to(user))


def summary(preview: Preview, user: User) -> dict[str, Any]:
    kinds = dict(preview.differences.values_list("kind").annotate(Count("pk")))
    return {
        "differences": {kind.value: kinds.get(kind, 0) for kind in Kind},
        "impact": count_changes(preview.impacts.all())
        | {
            "in_your_projects": visible_impacts(preview, user).count(),
            "checked_mentions": preview.checked_mentions,
            "checked_documents": preview.checked_documents,
            "stored_documents": preview.stored_documents,
        },
    }


def find_differences(preview: Preview, kind: str, query: str) -> QuerySet[Difference]:
    found = (
        preview.differences.filter(kind=kind) if kind in set(Kind) else preview.differences.all()
    )
    columns = ("name", "old_id", "old_name", "new_id", "new_name") if query else ()
    anywhere = Q(*((f"{column}__icontains", query) for column in columns), _connector=Q.OR)
    return found.filter(anywhere).order_by("pk")
