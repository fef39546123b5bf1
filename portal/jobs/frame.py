"""What the pages of a job share: its filters, its heading and its tabs."""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse, QueryDict
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render

from annotator.formats.writers import TABLE_WRITERS, WRITERS
from dictionaries.files import InputError
from portal.accounts.requests import SignedIn
from portal.errors import error_response
from portal.jobs.managing import can_edit, visible_job
from portal.jobs.models import DocumentStatus, Job
from portal.jobs.setups import is_outdated
from portal.overviews.filters import filled, filters_from
from portal.overviews.selection import Selection
from portal.pages import query_of

UNANNOTATED = (DocumentStatus.NOT_FOUND, DocumentStatus.INVALID, DocumentStatus.FAILED)
_View = Callable[..., HttpResponseBase]
_CHIPS = {
    "type": "Only {}s",
    "min_score": "Score at least {}",
    "year_from": "From {}",
    "year_to": "Until {}",
    "q": "“{}”",
    "reviewed": "Reviewed",
    "changed_since": "Changed since {:%Y-%m-%d %H:%M}",
}


def of_selection(view: _View) -> _View:
    """Give a view the selection that its address asks for, in place of a job's id."""

    @wraps(view)
    def selecting(request: SignedIn, job_id: UUID, **arguments: Any) -> HttpResponseBase:
        job = visible_job(request.user, job_id)
        try:
            selection = Selection(job, filters_from(request.GET))
            if "find" in request.GET:
                return redirect(_tidy_address(request, selection))
            return view(request, selection, **arguments)
        except InputError as error:
            return error_response(request, 400, str(error))

    return selecting


def _tidy_address(request: SignedIn, selection: Selection) -> str:
    """What the filter form sent, without its blanks and with an id for the concept typed."""
    query = filled(request.GET)
    query.pop("find", None)
    if typed := query_of(request, "find"):
        if found := selection.suggestions(typed, 1):
            query.appendlist("concept", found[0].identifier)
        else:
            messages.error(request, f"This job has no concept named “{typed}”. Try it as words.")
    return f"{request.path}?{query.urlencode(safe=':')}".removesuffix("?")


def progress_of(request: SignedIn, job: Job) -> dict[str, Any]:
    unannotated = job.documents.filter(status__in=UNANNOTATED)
    counts = dict(unannotated.values_list("status").annotate(Count("pk")))
    editable = can_edit(request.user, job)
    return {
        "job": job,
        "can_edit": editable,
        "outcomes": [(status.label, counts[status]) for status in UNANNOTATED if status in counts],
        "retriable": counts.get(DocumentStatus.FAILED, 0),
        "is_outdated": editable and job.finished and is_outdated(job),
    }


def render_job(
    request: SignedIn, selection: Selection, template: str, context: dict[str, Any]
) -> HttpResponse:
    filters = selection.filters
    frame = {
        "setups": list(selection.job.ordered_setups()),
        "filters": filters,
        "filter_query": filters.query and f"?{filters.query}",
        "chips": list(_chips(request.GET, selection)),
        "kept": [
            (name, value)
            for name in ("concept", "changed_since", *context.get("options", ()))
            for value in request.GET.getlist(name)
        ],
        "writers": WRITERS.values(),
        "table_writers": TABLE_WRITERS.values(),
    }
    return render(request, template, progress_of(request, selection.job) | frame | context)


def _chips(query: QueryDict, selection: Selection) -> Iterator[tuple[str, str]]:
    """Each filter in words, and the query string without it."""

    def without(name: str, left: list[str]) -> str:
        other = query.copy()
        other.pop("page", None)
        other.setlist(name, left)
        return other.urlencode(safe=":")

    ids = selection.filters.concept
    for id_, concept in zip(ids, selection.concepts, strict=True):
        yield concept.name, without("concept", [other for other in ids if other != id_])
    for name, value in selection.filters.given.items():
        if name in _CHIPS:
            yield _CHIPS[name].format(value), without(name, [])
