from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from portal.accounts.requests import SignedIn
from portal.jobs import chunks, managing, reading, results, submission
from portal.jobs.changes import alike_changes, count_changes, with_examples
from portal.jobs.exports import export_documents
from portal.jobs.frame import UNANNOTATED, of_selection, progress_of, render_job
from portal.jobs.managing import editable_job, visible_job
from portal.jobs.models import Job
from portal.overviews.selection import Selection
from portal.pages import errors_as_messages, page_of, query_of

_DOCUMENTS_A_PAGE = 20
_PREVIEW = 4000  # characters; a longer document has a page of its own


def jobs(request: SignedIn) -> HttpResponse:
    listed, query = Job.objects.visible_to(request.user), query_of(request)
    projects = list(request.user.projects.order_by("name"))
    project = next((p for p in projects if str(p.pk) == request.GET.get("project")), None)
    if project:
        listed = listed.filter(project=project)
    listed = listed.filter(name__icontains=query).select_related("project").order_by("-created")
    context = {"query": query, "projects": projects, "project": project}
    return render(request, "jobs/list.html", context | {"page": page_of(request, listed)})


@of_selection
def job(request: SignedIn, selection: Selection) -> HttpResponse:
    job = selection.job
    if only_problems := "problems" in request.GET:
        unannotated = job.documents.filter(status__in=UNANNOTATED).order_by("position")
        page = page_of(request, unannotated.values_list("position", flat=True), _DOCUMENTS_A_PAGE)
    else:
        page = page_of(request, selection.positions, _DOCUMENTS_A_PAGE)
    context = reading.documents(job, results.rows_at(job, list(page)), selection.filters, _PREVIEW)
    context |= {"page": page, "only_problems": only_problems}
    return render_job(request, selection, "jobs/job.html", context)


def progress(request: SignedIn, job_id: UUID) -> HttpResponse:
    job = visible_job(request.user, job_id)
    response = render(request, "jobs/_progress.html", progress_of(request, job))
    return trigger_client_event(response, "changed") if job.finished else response


@of_selection
def document(request: SignedIn, selection: Selection, position: int) -> HttpResponse:
    row = get_object_or_404(selection.job.documents, position=position)
    context = reading.documents(selection.job, [row], selection.filters)
    return render_job(request, selection, "jobs/document.html", context | {"row": row})


@of_selection
def export(request: SignedIn, selection: Selection, format_name: str) -> StreamingHttpResponse:
    return export_documents(selection, format_name)


@require_POST
def cancel(request: SignedIn, job_id: UUID) -> HttpResponse:
    chunks.cancel(job := editable_job(request.user, job_id))
    return redirect(job)


@require_POST
def retry(request: SignedIn, job_id: UUID) -> HttpResponse:
    chunks.retry(job := editable_job(request.user, job_id))
    return redirect(job)


@require_POST
def rename(request: SignedIn, job_id: UUID) -> HttpResponse:
    job = editable_job(request.user, job_id)
    with errors_as_messages(request):
        managing.rename(job, request.POST.get("name", ""))
    return redirect(job)


@require_POST
def delete(request: SignedIn, job_id: UUID) -> HttpResponse:
    managing.delete_job(job := editable_job(request.user, job_id))
    messages.success(request, f"“{job.name}” is deleted.")
    return redirect("jobs")


@require_POST
def rerun(request: SignedIn, job_id: UUID) -> HttpResponse:
    job = editable_job(request.user, job_id)
    with errors_as_messages(request):
        return redirect("job-changes", submission.rerun(job, request.user).pk)
    return redirect(job)


def changes(request: SignedIn, job_id: UUID) -> HttpResponse:
    job = visible_job(request.user, job_id)
    if not job.rerun_of:
        raise Http404
    stored = job.changes.all()
    page = page_of(request, alike_changes(stored), 25)
    found = {"counts": count_changes(stored), "changes": with_examples(stored, list(page))}
    setups = zip(job.rerun_of.ordered_setups(), job.ordered_setups(), strict=False)
    return render(
        request, "jobs/changes.html", {"job": job, "page": page, "setups": list(setups)} | found
    )
