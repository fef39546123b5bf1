"""Storing and listing the mentions that differ between two annotations of the same documents."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import Count, F, Min, Q, QuerySet
from django.db.models.functions import Greatest, Substr

from annotator.documents import AnnotatedDocument, Link
from annotator.evaluation.changes import changes
from portal.jobs.models import JobDocument

_CONTEXT = 70  # characters on each side of an example


def change_rows(
    row: JobDocument, after: AnnotatedDocument, before: AnnotatedDocument
) -> Iterator[dict[str, object]]:
    """The columns of a MentionChange for each difference."""
    for change in changes(before.mentions, after.mentions):
        yield change._asdict() | {
            "document_id": row.pk,
            "text": row.text[change.start : change.end],
            "before": _chosen(change.before),
            "after": _chosen(change.after),
        }


def _chosen(link: Link | None) -> list[dict[str, str]] | None:
    return [{"id": c.id, "name": c.name} for c in link.chosen] if link else None


def count_changes(stored: QuerySet[Any]) -> dict[str, int]:
    return stored.aggregate(
        total=Count("pk"),
        relinked=Count("pk", filter=Q(before__isnull=False, after__isnull=False)),
        found=Count("pk", filter=Q(before__isnull=True)),
        lost=Count("pk", filter=Q(after__isnull=True)),
        documents=Count("document", distinct=True),
    )


def alike_changes(stored: QuerySet[Any]) -> Any:
    """The changes grouped by their text and concepts, the most frequent first."""
    groups = stored.values("type", "text", "before", "after")
    return groups.annotate(count=Count("pk"), first=Min("pk")).order_by("-count", "first")


def with_examples(stored: QuerySet[Any], groups: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    opening = Greatest(F("start") - _CONTEXT, 0)
    examples = stored.filter(pk__in=[group["first"] for group in groups]).values(
        "pk",
        in_job=F("document__job"),
        position=F("document__position"),
        left=Substr("document__text", opening + 1, F("start") - opening),
        right=Substr("document__text", F("end") + 1, _CONTEXT),
    )
    by_id = {e.pop("pk"): {"job": e.pop("in_job")} | e for e in examples}
    return [
        {key: value for key, value in group.items() if key != "first"}
        | {"example": by_id[group["first"]]}
        for group in groups
    ]
