from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db.models import Count, QuerySet
from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.formats.writers import WRITERS
from dictionaries.sources import concept_links
from portal.abbreviations.models import Table
from portal.accounts.requests import SignedIn
from portal.highlights import highlight
from portal.jobs import chunks, results, submission
from portal.jobs.changes import alike_changes, count_changes, with_examples
from portal.jobs.example import EXAMPLE
from portal.jobs.exports import export_response
from portal.jobs.forms import FORMS
from portal.jobs.models import DocumentStatus, Job, JobDocument, Setup, StoredMention
from portal.jobs.setups import is_outdated
from portal.jobs.submission import submit
from portal.pages import errors_as_messages, errors_on, page_of
from portal.releases.models import Release

_DOCUMENTS_A_PAGE = 20
_PREVIEW = 4000  # characters; a longer document has a page of its own
_UNANNOTATED = (DocumentStatus.NOT_FOUND, DocumentStatus.INVALID, DocumentStatus.FAILED)


def _visible(request: SignedIn, job_id: UUID) -> Job:
    return get_object_or_404(Job.objects.visible_to(request.user), pk=job_id)


def home(request: SignedIn) -> HttpResponse:
    forms = {name: form(auto_id=f"{name}_%s") for name, form in FORMS.items()}
    if (kind := request.POST.get("kind")) in FORMS:
        form = forms[kind] = FORMS[kind](request.POST, request.FILES, auto_id=f"{kind}_%s")
        if form.is_valid():
            with errors_on(form, kind):
                table = form.cleaned_data["table"]
                return redirect(submit(request.user, form.records(), form.job_name(), table))
    context = {
        "forms": forms,
        "has_tables": Table.objects.exists(),
        "jobs": Job.objects.visible_to(request.user).order_by("-created")[:5],
        "releases": Release.objects.filter(active=True).order_by("type"),
    }
    return render(request, "jobs/home.html", context)


@require_POST
def example(request: SignedIn) -> HttpResponse:
    return redirect(submit(request.user, [EXAMPLE], "Example"))


def jobs(request: SignedIn) -> HttpResponse:
    listed = Job.objects.visible_to(request.user).order_by("-created")
    return render(request, "jobs/list.html", {"page": page_of(request, listed)})


def job(request: SignedIn, job_id: UUID) -> HttpResponse:
    job = _visible(request, job_id)
    rows = job.documents.order_by("position")
    if only_problems := "problems" in request.GET:
        page = page_of(request, rows.filter(status__in=_UNANNOTATED), _DOCUMENTS_A_PAGE)
        shown = list(page)
    else:  # positions have no gaps, so a late page needs no scan of the earlier ones
        page = page_of(request, range(job.total), _DOCUMENTS_A_PAGE)
        shown = list(rows.filter(position__range=(page.start_index(), page.end_index())))
    context = _progress(job) | _reading(job, shown, _PREVIEW)
    return render(
        request, "jobs/job.html", context | {"page": page, "only_problems": only_problems}
    )


def progress(request: SignedIn, job_id: UUID) -> HttpResponse:
    return render(request, "jobs/_progress.html", _progress(_visible(request, job_id)))


def document(request: SignedIn, job_id: UUID, position: int) -> HttpResponse:
    job = _visible(request, job_id)
    row = get_object_or_404(job.documents, position=position)
    return render(request, "jobs/document.html", _reading(job, [row]) | {"row": row})


def mention(request: SignedIn, job_id: UUID, position: int, kind: str, start: int) -> HttpResponse:
    """The ranked concepts of a mention: a fragment for htmx, and else its document's page."""
    job = _visible(request, job_id)
    chosen = get_object_or_404(
        StoredMention.objects.select_related("document", "link__release"),
        document__job=job,
        document__position=position,
        type=kind,
        start=start,
    )
    row, link = chosen.document, chosen.link
    text = row.text[chosen.start : chosen.end]
    context = {
        "chosen": chosen,
        "text": text,
        "in_release": link.release.concepts.filter(
            identifier__in=[c["id"] for c in link.candidates]
        ).values_list("identifier", flat=True),
        "long_form": next(
            (pair["long"] for pair in row.abbreviations if pair["short"] == text), ""
        ),
        "candidates": [
            c | {"links": concept_links(c["id"], link.release.source)} for c in link.candidates
        ],
    }
    if "HX-Request" in request.headers:
        return render(request, "jobs/_mention.html", context)
    return render(request, "jobs/document.html", _reading(job, [row]) | context | {"row": row})


@require_POST
def retry(request: SignedIn, job_id: UUID) -> HttpResponse:
    job = _visible(request, job_id)
    chunks.retry(job)
    return redirect(job)


@require_POST
def rerun(request: SignedIn, job_id: UUID) -> HttpResponse:
    job = _visible(request, job_id)
    with errors_as_messages(request):
        return redirect("job-changes", submission.rerun(job, request.user).pk)
    return redirect(job)


def changes(request: SignedIn, job_id: UUID) -> HttpResponse:
    job = _visible(request, job_id)
    if not job.rerun_of:
        raise Http404
    stored = job.changes.all()
    page = page_of(request, alike_changes(stored), 25)
    found = {"counts": count_changes(stored), "changes": with_examples(stored, list(page))}
    setups = zip(_setups(job.rerun_of), _setups(job), strict=False)
    return render(
        request, "jobs/changes.html", {"job": job, "page": page, "setups": list(setups)} | found
    )


def export(request: SignedIn, job_id: UUID, format_name: str) -> StreamingHttpResponse:
    return export_response(_visible(request, job_id), format_name)


def _progress(job: Job) -> dict[str, Any]:
    unannotated = job.documents.filter(status__in=_UNANNOTATED)
    counts = dict(unannotated.values_list("status").annotate(Count("pk")))
    return {
        "job": job,
        "outcomes": [(status.label, counts[status]) for status in _UNANNOTATED if status in counts],
        "retriable": counts.get(DocumentStatus.FAILED, 0),
        "writers": WRITERS.values(),
        "is_outdated": job.finished and is_outdated(job),
    }


def _reading(job: Job, rows: Sequence[JobDocument], limit: int | None = None) -> dict[str, Any]:
    documents = [
        (row, result.mentions, highlight(row.text, row.title, result.mentions, limit))
        for row, result in zip(rows, results.load(rows), strict=True)
    ]
    return {
        "job": job,
        "documents": documents,
        "waiting": any(row.status == DocumentStatus.PENDING for row in rows),
        "setups": _setups(job),
    }


def _setups(job: Job) -> QuerySet[Setup]:
    return job.setups.select_related("release").order_by("release__type")
