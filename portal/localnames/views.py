from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.entity_types import ENTITY_TYPES
from annotator.local_names import Action, LocalName
from portal.accounts.requests import SignedIn, admin_only
from portal.localnames import editing
from portal.localnames.models import StoredLocalName
from portal.pages import errors_as_messages, errors_on, page_of, query_of
from portal.releases.models import Release
from portal.releases.search import resolve


class NameForm(forms.Form):
    action = forms.ChoiceField(
        choices=[
            (Action.SYNONYM.value, "Add a synonym"),
            (Action.CONCEPT.value, "Add a concept"),
            (Action.BLOCK.value, "Block a name"),
        ]
    )
    name = forms.CharField()
    concept = forms.CharField(
        label="Concept id",
        required=False,
        help_text="A synonym needs one. A new concept gets a LOCAL: id unless you give it one.",
    )


class SpreadsheetForm(forms.Form):
    file = forms.FileField(
        label="Spreadsheet",
        help_text="Excel, CSV or TSV, with the columns Action, Name and Concept.",
    )


def local_names(request: SignedIn, entity_type: str, **shown: object) -> HttpResponse:
    release = get_object_or_404(Release, type=entity_type, active=True)
    stored, query = StoredLocalName.objects.filter(type=entity_type), query_of(request)
    history = "history" in request.GET
    listed = (stored if history else stored.current()).matching(query).order_by("-pk")
    page = page_of(request, listed)
    concepts = resolve(Release.objects.filter(pk=release.pk), {row.concept_id for row in page})
    own = dict(stored.current().filter(action=Action.CONCEPT).values_list("concept_id", "name"))
    context = {
        "release": release,
        "version": stored.version(),
        "query": query,
        "history": history,
        "page": page,
        "rows": [(row, concepts.get(row.concept_id), own.get(row.concept_id)) for row in page],
        "name_form": NameForm(initial={"concept": request.GET.get("concept", "")}),
        "file_form": SpreadsheetForm(),
    }
    return render(request, "localnames/list.html", context | shown)


def _known(entity_type: str) -> str:
    if entity_type not in ENTITY_TYPES:
        raise Http404
    return entity_type


@require_POST
@admin_only
def add(request: SignedIn, entity_type: str) -> HttpResponse:
    form = NameForm(request.POST)
    if form.is_valid():
        with errors_on(form):
            name = LocalName(*form.cleaned_data.values())
            messages.success(
                request, editing.add_names(_known(entity_type), [(0, name)], request.user)
            )
            return redirect("local-names", entity_type)
    return local_names(request, entity_type, name_form=form)


@require_POST
@admin_only
def upload(request: SignedIn, entity_type: str) -> HttpResponse:
    form = SpreadsheetForm(request.POST, request.FILES)
    if form.is_valid():
        with errors_on(form, "file"):
            file = form.cleaned_data["file"].file
            messages.success(request, editing.import_names(_known(entity_type), file, request.user))
            return redirect("local-names", entity_type)
    return local_names(request, entity_type, file_form=form)


@require_POST
@admin_only
def remove(request: SignedIn, entity_type: str, name_id: int) -> HttpResponse:
    row = get_object_or_404(StoredLocalName, type=entity_type, pk=name_id)
    with errors_as_messages(request):
        editing.remove_name(row, request.user)
        messages.success(request, f"“{row.name}” is removed.")
    return redirect("local-names", entity_type)


def export(request: SignedIn, entity_type: str) -> StreamingHttpResponse:
    return editing.export_names(_known(entity_type))
