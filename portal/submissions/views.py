from itertools import islice
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST

from annotator.eutils import PubMedError, too_many
from annotator.formats import tables
from annotator.formats.name_lists import NameList
from annotator.formats.writers import TABLE_WRITERS
from dictionaries.files import InputError
from portal.accounts.models import Role
from portal.accounts.requests import SignedIn
from portal.jobs.example import EXAMPLE
from portal.jobs.models import Job
from portal.jobs.submission import submit
from portal.pages import errors_on
from portal.queue import NoWorkerError
from portal.releases.models import Concept, Release, active_releases
from portal.submissions.forms import NamesForm, SubmissionForm
from portal.submissions.naming import export_names, link_names
from portal.submissions.submitting import check_pmids, count_hits, submit_once

_NAMES_SHOWN = 200


def home(request: SignedIn) -> HttpResponse:
    context: dict[str, Any] = {}
    if request.method != "POST":
        projects = request.user.projects_as(Role.EDITOR)
        asked = [p.pk for p in projects if str(p.pk) == request.GET.get("project")]
        form = SubmissionForm(request.user, initial={"project": asked[0]} if asked else {})
    elif (form := SubmissionForm(request.user, request.POST, request.FILES)).is_valid():
        kind, query = form.cleaned_data["kind"], form.cleaned_data["query"]
        with errors_on(form, kind):
            if kind != "query" or request.POST.get("counted") == query:
                return redirect(_submit(request, form))
            context = _counted(query)
    context |= {
        "form": form,
        "jobs": Job.objects.visible_to(request.user).order_by("-created")[:5],
        "releases": active_releases(),
    }
    return render(request, "submissions/home.html", context)


def _submit(request: SignedIn, form: SubmissionForm) -> Job:
    submission, key = form.submission(), form.cleaned_data["key"]
    # The same page may be sent again with other content, after the browser's Back.
    job, tally = submit_once(request.user, submission, key and key + submission.fingerprint)
    if tally and (tally.repeats or tally.unreadable):
        messages.info(request, render_to_string("submissions/_tally.txt", {"tally": tally}))
    return job


def _counted(query: str) -> dict[str, Any]:
    try:
        hits = count_hits(query)
    except PubMedError as error:
        raise InputError(str(error)) from error
    if hits.total > settings.MAX_JOB_DOCUMENTS:
        raise InputError(too_many(hits.total, settings.MAX_JOB_DOCUMENTS))
    return {"hits": hits, "counted": query}


@require_POST
def example(request: SignedIn) -> HttpResponse:
    return redirect(submit(request.user, [EXAMPLE], "Example"))


@require_POST
def understood(request: SignedIn) -> HttpResponse:
    """What the PMIDs typed so far come to."""
    try:
        context: dict[str, object] = {"tally": check_pmids(request.POST.get("pmids", ""))}
    except InputError as error:
        context = {"error": error}
    return render(request, "submissions/_understood.html", context)


def names(request: SignedIn) -> HttpResponseBase:
    form = NamesForm(request.POST, request.FILES) if request.method == "POST" else NamesForm()
    context: dict[str, Any] = {"form": form, "releases": active_releases()}
    if form.is_valid():
        with errors_on(form):
            listed, types = form.name_list(), form.cleaned_data["types"]
            try:
                if format_name := request.POST.get("format"):
                    return export_names(listed, types, format_name)
                context |= _linked(listed, types, context["releases"])
            except NoWorkerError:
                form.add_error(None, "No worker answered. Try again shortly.")
    return render(request, "submissions/names.html", context)


def _linked(listed: NameList, types: list[str], releases: list[Release]) -> dict[str, Any]:
    """The first names with their links, and the whole table for the downloads to send again."""
    first = NameList(listed.header, listed.rows[:_NAMES_SHOWN], listed.column)
    by_type = {release.type: release for release in releases}
    linked = list(first.linked(link_names(first.names, types)))
    ids = {candidate.id for name in linked for candidate in name.link.candidates}
    known = Concept.objects.filter(release__in=releases, identifier__in=ids)
    return {
        "linked": [(*n, by_type[n.type]) for n in linked],
        "in_release": set(known.values_list("identifier", flat=True)),
        "listed": listed,
        "table": "".join(islice(tables.lines([listed.header, *listed.rows], "\t"), 1, None)),
        "types": types,
        "writers": TABLE_WRITERS.values(),
    }
