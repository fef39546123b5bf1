from uuid import UUID

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from dictionaries.files import InputError
from portal.accounts.requests import SignedIn
from portal.corrections import deciding, saving
from portal.corrections.forms import CorpusForm, DecisionForm
from portal.corrections.models import Correction, reviewed_positions
from portal.corrections.queue import OrderSerializer, Queue
from portal.jobs import reading
from portal.jobs.frame import of_selection, render_job
from portal.jobs.managing import editable_job
from portal.jobs.models import Job
from portal.overviews.blocks import LIKE_BITS
from portal.overviews.evidence import Evidence, Place, by_document
from portal.overviews.filters import Filters, parameters
from portal.overviews.selection import Selection
from portal.pages import errors_on, page_of


@require_POST
def decide(request: SignedIn, job_id: UUID) -> HttpResponse:
    job, form = editable_job(request.user, job_id), DecisionForm(request.POST)
    if not form.is_valid():
        raise BadRequest
    try:
        return _outcome(request, job, deciding.decide(job, request.user, **form.arguments()))
    except InputError as error:
        return _outcome(request, job, problem=str(error))


@require_POST
def undo(request: SignedIn, job_id: UUID, correction_id: int) -> HttpResponse:
    job = editable_job(request.user, job_id)
    deciding.undo(correction := get_object_or_404(job.corrections, pk=correction_id), request.user)
    return _outcome(request, job, correction)


def _outcome(
    request: SignedIn, job: Job, correction: Correction | None = None, problem: str = ""
) -> HttpResponse:
    """A line on what was done. The event has the page read its text again."""
    if "HX-Request" not in request.headers:
        if problem:
            messages.error(request, problem)
        return redirect("job-corrections", job.pk)
    context = {"job": job, "correction": correction, "problem": problem}
    where = {"address": correction.get_absolute_url() if correction else ""}
    response = render(request, "corrections/_outcome.html", context)
    return trigger_client_event(response, "changed", where)


@of_selection
def queue(request: SignedIn, selection: Selection) -> HttpResponse:
    order = parameters(OrderSerializer, request.GET)["order"]
    page = page_of(request, waiting := Queue(selection, order), 15)
    found = [Evidence(i.position, [Place(i.type, i.start, i.end)]) for i in page]
    cards = reading.excerpts(selection.job, found)
    context = {
        "options": ("order",),
        "order": order,
        "page": page,
        "mentions": waiting.mentions,
        "cards": [card | {"item": item} for card, item in zip(cards, page, strict=True)],
    }
    return render_job(request, selection, "corrections/queue.html", context)


@of_selection
def alike(request: SignedIn, selection: Selection, like: int) -> HttpResponse:
    rows = selection.index.alike(like % 2**LIKE_BITS)
    page = page_of(request, by_document(selection.index, rows), 20)
    cards = reading.excerpts(selection.job, list(page))
    context = {"mentions": len(rows), "page": page, "cards": cards}
    return render_job(request, selection, "corrections/alike.html", context)


@of_selection
def history(request: SignedIn, selection: Selection) -> HttpResponse:
    return _history(request, selection, CorpusForm(initial={"name": selection.job.name[:100]}))


def _history(request: SignedIn, selection: Selection, form: CorpusForm) -> HttpResponse:
    job = selection.job
    if not saving.can_share(request.user, job):
        del form.fields["shared"]
    made = job.corrections.select_related("user", "undone_by").order_by("-pk")
    context = {
        "page": page_of(request, made),
        "reviewed": len(reviewed_positions(job)),
        "form": form,
    }
    return render_job(request, selection, "corrections/history.html", context)


@require_POST
def save_corpus(request: SignedIn, job_id: UUID) -> HttpResponse:
    job, form = editable_job(request.user, job_id), CorpusForm(request.POST)
    if form.is_valid():
        with errors_on(form):
            return redirect(saving.save_corpus(job, request.user, **form.cleaned_data))
    return _history(request, Selection(job, Filters()), form)
