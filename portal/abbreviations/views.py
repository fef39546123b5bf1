from django import forms
from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.formats.abbreviation_tables import entry_of
from portal.abbreviations import editing
from portal.abbreviations.models import Entry, Table
from portal.accounts.requests import SignedIn, admin_only
from portal.pages import errors_as_messages, errors_on, page_of, query_of


class ImportForm(forms.Form):
    file = forms.FileField(
        help_text="TSV, CSV or Excel. A row is a short and a long form, for all documents, "
        "or a PMID and those two, for that article."
    )
    name = forms.CharField(
        max_length=100,
        required=False,
        help_text="The file's name, if left empty. An existing table's name adds to that table.",
    )


class EntryForm(forms.Form):
    pmid = forms.CharField(label="PMID", required=False, help_text="Empty for all documents.")
    short = forms.CharField(label="Short form")
    long = forms.CharField(label="Long form")


def tables(request: SignedIn, form: ImportForm | None = None) -> HttpResponse:
    sizes = dict(Entry.objects.current().values_list("table").annotate(Count("pk")))
    listed = [(table, sizes.get(table.pk, 0)) for table in Table.objects.order_by("name")]
    return render(
        request, "abbreviations/list.html", {"tables": listed, "form": form or ImportForm()}
    )


@require_POST
@admin_only
def import_table(request: SignedIn) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES)
    if form.is_valid():
        upload, name = form.cleaned_data.values()
        with errors_on(form, "file"):
            table = editing.import_table(name or upload.name[:100], upload.file, request.user)
            messages.success(request, editing.summary(table))
            return redirect(table)
    return tables(request, form)


def table(request: SignedIn, table_id: int) -> HttpResponse:
    shown, query = get_object_or_404(Table, pk=table_id), query_of(request)
    entries = shown.entries.current().matching(query).order_by("short", "pmid")
    context = {"table": shown, "query": query, "page": page_of(request, entries)}
    findings = [(kind.title(), shown.report[kind]) for kind in ("conflicts", "duplicates")]
    context |= {"version": shown.entries.version(), "findings": findings}
    return render(request, "abbreviations/table.html", context)


@admin_only
def edit_entry(request: SignedIn, table_id: int, entry_id: int | None = None) -> HttpResponse:
    shown = get_object_or_404(Table, pk=table_id)
    entry = get_object_or_404(shown.entries.current(), pk=entry_id) if entry_id else None
    form = EntryForm(request.POST or None, initial=vars(entry) if entry else {})
    if entry and "remove" in request.POST:
        editing.remove_entry(entry, request.user)
        messages.success(request, f"{entry.short} is removed.")
        return redirect(shown)
    if form.is_valid():
        with errors_on(form):
            saved = editing.set_entry(shown, entry_of(**form.cleaned_data), request.user, entry)
            messages.success(request, f"{saved.short} now stands for “{saved.long}”.")
            return redirect(shown)
    return render(
        request, "abbreviations/entry.html", {"table": shown, "entry": entry, "form": form}
    )


def export(request: SignedIn, table_id: int, format_name: str) -> StreamingHttpResponse:
    return editing.export_table(get_object_or_404(Table, pk=table_id), format_name)


@require_POST
@admin_only
def delete(request: SignedIn, table_id: int) -> HttpResponse:
    chosen = get_object_or_404(Table, pk=table_id)
    with errors_as_messages(request):
        editing.delete_table(chosen, request.user)
        messages.success(request, f"“{chosen}” is deleted.")
    return redirect("abbreviation-tables")
