"""Documents and excerpts, as the reading pages show them."""

from collections.abc import Sequence
from typing import Any

from portal.corrections.models import reviews
from portal.highlights import highlight, pieces
from portal.jobs import results
from portal.jobs.models import DocumentStatus, Job, JobDocument
from portal.overviews.evidence import Evidence, passages
from portal.overviews.filters import Filters


def documents(
    job: Job, rows: Sequence[JobDocument], filters: Filters, limit: int | None = None
) -> dict[str, Any]:
    made = reviews(job).filter(position__in=[row.position for row in rows])
    reviewed = {review.position: review for review in made.select_related("user").order_by("pk")}
    cards = []
    for row, marks in zip(rows, results.marked(rows), strict=True):
        kept = [mark for mark in marks if filters.keeps(mark.mention)]
        cards.append(
            {
                "row": row,
                "address": row.get_absolute_url(),
                "mentions": sum(not mark.rejected for mark in kept),
                "shown": highlight(row.text, row.title, kept, limit),
                "review": reviewed.get(row.position),
            }
        )
    pending = not job.total or any(row.status == DocumentStatus.PENDING for row in rows)
    return {"cards": cards, "waiting": pending and not job.finished}


def excerpts(job: Job, found: Sequence[Evidence]) -> list[dict[str, Any]]:
    """Each document's sentences that have the places, in which only those are highlighted."""
    rows = results.rows_at(job, [evidence.position for evidence in found])
    loaded = {row.position: (row, own) for row, own in zip(rows, results.marked(rows), strict=True)}
    cards = []
    for position, places in found:
        row, marks = loaded[position]
        wanted = set(places)
        focus = [m for m in marks if (m.mention.type, m.start, m.end) in wanted]
        shown = [(span[0], pieces(row.text, focus, *span)) for span in passages(row.text, places)]
        card = {"row": row, "address": row.get_absolute_url(), "passages": shown}
        for mark in focus[:1]:
            names = " and ".join(concept.name for concept in mark.mention.link.chosen)
            card |= {"text": row.text[mark.start : mark.end], "concepts": names}
        cards.append(card)
    return cards
