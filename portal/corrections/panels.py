"""The panel beside a text: a mention's ranked concepts, or the concepts for a new one.

Each is a fragment for htmx, and else its document's page.
"""

import re
from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render

from dictionaries.files import InputError
from dictionaries.sources import concept_links
from portal.accounts.requests import SignedIn
from portal.corrections.marks import find_mark
from portal.corrections.spans import MAX_MENTION_LENGTH, with_any_spacing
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


def _annotated_row(job: Job, position: int) -> JobDocument:
    return get_object_or_404(job.documents, position=position, status=DocumentStatus.ANNOTATED)


def mention(request: SignedIn, job_id: UUID, position: int, kind: str, start: int) -> HttpResponse:
    job = visible_job(request.user, job_id)
    row = _annotated_row(job, position)
    try:
        mark = find_mark(results.marked([row])[0], kind, start)
    except InputError as error:
        raise Http404(str(error)) from None
    link, text = mark.mention.link, row.text[mark.start : mark.end]
    release = job.releases().get(type=kind)
    context = {
        "mark": mark,
        "text": text,
        "long_form": next((p["long"] for p in row.abbreviations if p["short"] == text), ""),
        "candidates": [(c, concept_links(c.id, release.source)) for c in link.candidates],
        "correction": job.corrections.filter(pk=mark.correction).select_related("user").first(),
        "like": mark.like(row.text),
        "alike": len(index_of(job).alike(mark.like(row.text), mark.correction)),
        "everywhere": "everywhere" in request.GET,
    }
    return _panel(request, job, row, "corrections/_mention.html", context)


def addition(request: SignedIn, job_id: UUID, position: int) -> HttpResponse:
    job = editable_job(request.user, job_id)
    row, typed = _annotated_row(job, position), " ".join(request.GET.get("text", "").split())
    context: dict[str, Any] = {"typed": typed, "releases": job.releases()}
    near = request.GET.get("near", "")[:9]
    if span := _locate(row, typed, int(near) if near.isdecimal() else None):
        text = row.text[slice(*span)]
        context |= {"span": span, "text": text} | _found(context["releases"], text)
    return _panel(request, job, row, "corrections/_addition.html", context)


def search_concepts(request: SignedIn, job_id: UUID) -> HttpResponse:
    releases = visible_job(request.user, job_id).releases()
    wanted = (own for own in releases if request.GET.get("type", own.type) == own.type)
    return render(request, "corrections/_found.html", _found(wanted, query_of(request)))


def _panel(
    request: SignedIn, job: Job, row: JobDocument, template: str, context: dict[str, Any]
) -> HttpResponse:
    context |= {"job": job, "row": row}
    if "HX-Request" in request.headers:
        return render(request, template, context | {"can_edit": can_edit(request.user, job)})
    context |= reading.documents(job, [row], Filters()) | {"panel": template}
    return render_job(request, Selection(job, Filters()), "jobs/document.html", context)


def _found(releases: Iterable[Release], query: str) -> dict[str, Any]:
    concepts = search.search_all(releases, query, _FOUND)[:_FOUND] if query else []
    return {"query": query, "found": [(c, search.matched_synonym(c, query)) for c in concepts]}


def _locate(row: JobDocument, typed: str, near: int | None) -> tuple[int, int] | None:
    """The whole words around what was selected near a place, or typed and is not marked yet."""
    if not 0 < len(typed := typed.strip(".,;: ")) <= MAX_MENTION_LENGTH:
        return None
    pattern = re.compile(with_any_spacing(typed), re.IGNORECASE)
    taken = {mark.start for mark in results.marked([row])[0] if not mark.rejected}

    def whole(start: int, end: int) -> tuple[int, int]:
        while start and row.text[start - 1 : start + 1].isalnum():
            start -= 1
        while end < len(row.text) and row.text[end - 1 : end + 1].isalnum():
            end += 1
        return start, end

    def misfit(span: tuple[int, int]) -> tuple[int, ...]:
        if near is not None:
            return (abs(span[0] - near),)
        return any(at and row.text[at - 1 : at + 1].isalnum() for at in span), span[0] in taken

    best = min((match.span() for match in pattern.finditer(row.text)), key=misfit, default=None)
    span = best and whole(*best)
    return span if span and span[1] - span[0] <= MAX_MENTION_LENGTH else best
