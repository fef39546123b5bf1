from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from dictionaries.sources import IMPORTABLE, concept_links
from portal.accounts.requests import SignedIn, admin_only
from portal.jobs.models import Job
from portal.localnames.models import StoredLocalName
from portal.overviews.appearances import appearances
from portal.overviews.blocks import Term
from portal.pages import errors_as_messages, errors_on, page_of, query_of
from portal.releases import importing, managing, search
from portal.releases.models import Release


class ImportForm(forms.Form):
    file = forms.FileField(required=False)


def releases(request: HttpRequest) -> HttpResponse:
    listed = list(Release.objects.order_by("-active", "-imported"))
    sections = [(s, [r for r in listed if r.type == s.type]) for s in IMPORTABLE.values()]
    return render(request, "releases/list.html", {"sections": sections})


@admin_only
def import_release(request: SignedIn, source_name: str) -> HttpResponse:
    if not (source := IMPORTABLE.get(source_name)):
        raise Http404
    official = "official" in request.POST
    form = ImportForm(request.POST or None, None if official else request.FILES or None)
    form.fields["file"].required = not official
    if form.is_valid():
        with errors_on(form):
            upload, accepted = form.cleaned_data["file"], "accept_terms" in request.POST
            return redirect(
                importing.start_import(request.user, source, upload, accept_terms=accepted)
            )
    return render(request, "releases/import.html", {"source": source, "form": form})


def release(request: HttpRequest, release_id: int) -> HttpResponse:
    shown, query = get_object_or_404(Release, pk=release_id), query_of(request)
    concepts = search.search(shown, query) if query else search.top_level(shown)
    local = StoredLocalName.objects.filter(type=shown.type).current()
    context = {
        "release": shown,
        "query": query,
        "found": [(concept, search.matched_synonym(concept, query)) for concept in concepts],
        "local_names": local.matching(query).order_by("name")[:10] if query else [],
        "reason_to_keep": managing.reason_to_keep(shown),
    }
    return render(request, "releases/release.html", context)


def concept(request: SignedIn, release_id: int, concept_id: str) -> HttpResponse:
    shown = search.concept_or_404(release_id, concept_id)
    local = StoredLocalName.objects.filter(type=shown.release.type).current()
    term = Term(shown.release.type, shown.identifier, shown.name)
    context = {
        "concept": shown,
        "term": term,
        "appearances": appearances(term, Job.objects.visible_to(request.user)),
        "release": shown.release,
        "old_id": concept_id if concept_id != shown.identifier else "",
        "links": concept_links(shown.identifier, shown.release.source),
        "local_names": local.filter(concept_id__in=[shown.identifier, *shown.alternative_ids]),
        "parents": search.parents(shown),
        "page": page_of(request, search.children(shown), 100),
    }
    return render(request, "releases/concept.html", context)


@require_POST
@admin_only
def activate(request: SignedIn, release_id: int) -> HttpResponse:
    chosen = get_object_or_404(Release, pk=release_id)
    managing.activate(chosen, request.user)
    messages.success(request, f"New jobs now use {chosen}. Earlier jobs keep their results.")
    return redirect("releases")


@require_POST
@admin_only
def delete(request: SignedIn, release_id: int) -> HttpResponse:
    chosen = get_object_or_404(Release, pk=release_id)
    with errors_as_messages(request):
        managing.delete(chosen, request.user)
        messages.success(request, f"{chosen} is deleted.")
    return redirect("releases")
