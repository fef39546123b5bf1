"""The panel beside a text: a mention's ranked concepts, or the concepts for a new one.

Each is a fragment for htmx, and else its document's page.
"""

import re
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render

from dictionaries.files import InputError
from dictionaries.sources import concept_links
from portal.accounts.requests import SignedIn
from portal.corrections.deciding import MAX_MENTION_LENGTH, find_mark, like_rows
from portal.corrections.marks import Mark
from portal.jobs import reading, results
from portal.jobs.frame import render_job
from portal.jobs.managing import can_edit, editable_job, visible_job
from portal.jobs.models import DocumentStatus, Job, JobDocument
from portal.overviews.filters import Filters
from portal.overviews.index import index_of
from portal.overviews.selection import Selection
from portal.pages import query_of
from portal.releases import search
from portal.releases.models import Release

_FOUND = 9  # one for each digit key


def annotated_row(job: Job, position: int) -> JobDocument:
    return get_object_or_404(job.documents, position=position, status=DocumentStatus.ANNOTATED)


def mark_or_404(row: JobDocument, kind: str, start: int) -> Mark:
    try:
        return find_mark(results.marked([row])[0], kind, start)
    except InputError as error:
        raise Http404(str(error)) from None


def mention(request: SignedIn, job_id: UUID, position: int, kind: str, start: int) -> HttpResponse:
    job = visible_job(request.user, job_id)
    row = annotated_row(job, position)
    mark = mark_or_404(row, kind, start)
    link, text = mark.mention.link, row.text[mark.start : mark.end]
    release = Release.objects.get(setups__jobs=job, type=kind)
    context = {
        "mark": mark,
        "text": text,
        "long_form": next((p["long"] for p in row.abbreviations if p["short"] == text), ""),
        "candidates": [(c, concept_links(c.id, release.source)) for c in link.candidates],
        "correction": job.corrections.filter(pk=mark.correction).select_related("user").first(),
        "alike": len(like_rows(index_of(job), position, mark)),
        "everywhere": "everywhere" in request.GET,
    }
    return _panel(request, job, row, "corrections/_mention.html", context)


def addition(request: SignedIn, job_id: UUID, position: int) -> HttpResponse:
    job = editable_job(request.user, job_id)
    row, typed = annotated_row(job, position), " ".join(request.GET.get("text", "").split())
    context: dict[str, Any] = {"typed": typed, "types": _releases(job)}
    near = request.GET.get("near", "")[:9]
    if span := _locate(row, typed, int(near) if near.isdecimal() else None):
        text = row.text[slice(*span)]
        context |= {"span": span, "text": text} | _found(_releases(job), text)
    return _panel(request, job, row, "corrections/_addition.html", context)


def search_concepts(request: SignedIn, job_id: UUID) -> HttpResponse:
    releases = _releases(visible_job(request.user, job_id))
    wanted = [own for own in releases if request.GET.get("type", own.type) == own.type]
    return render(request, "corrections/_found.html", _found(wanted, query_of(request)))


def _panel(
    request: SignedIn, job: Job, row: JobDocument, template: str, context: dict[str, Any]
) -> HttpResponse:
    context |= {"job": job, "row": row}
    if "HX-Request" in request.headers:
        return render(request, template, context | {"can_edit": can_edit(request.user, job)})
    context |= reading.documents(job, [row], Filters()) | {"panel": template}
    return render_job(request, Selection(job, Filters()), "jobs/document.html", context)


def _releases(job: Job) -> list[Release]:
    return list(Release.objects.filter(setups__jobs=job).order_by("type"))


def _found(releases: Sequence[Release], query: str) -> dict[str, Any]:
    concepts = [c for own in releases for c in search.search(own, query, _FOUND)] if query else []
    concepts.sort(
        key=lambda concept: (
            not search.is_named(concept, query),
            len(releases) > 1 and len(concept.name),
        )
    )
    types = {release.pk: release.type for release in releases}
    found = [(types[c.release_id], c, search.matched_synonym(c, query)) for c in concepts[:_FOUND]]
    return {"query": query, "found": found}


def _locate(row: JobDocument, typed: str, near: int | None) -> tuple[int, int] | None:
    """The whole words around what was selected near a place, or typed and is not marked yet."""
    if not 0 < len(typed := typed.strip(".,;: ")) <= MAX_MENTION_LENGTH:
        return None
    pattern = re.compile(r"\s+".join(map(re.escape, typed.split())), re.IGNORECASE)
    taken = {mark.start for mark in results.marked([row])[0] if not mark.rejected}

    def whole(start: int, end: int) -> tuple[int, int]:
        before = re.match(r"[^\W_]*", row.text[max(start - 30, 0) : start + 1][::-1])
        after = re.match(r"[^\W_]*", row.text[end - 1 : end + 30])
        left, right = (max(match.end() - 1, 0) if match else 0 for match in (before, after))
        return start - left, end + right

    def misfit(span: tuple[int, int]) -> tuple[int, ...]:
        return (whole(*span) != span, span[0] in taken) if near is None else (abs(span[0] - near),)

    best = min((match.span() for match in pattern.finditer(row.text)), key=misfit, default=None)
    return whole(*best) if best else None
