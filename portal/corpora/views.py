from django import forms
from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.evaluation.corpora import PUBLIC_CORPORA, SPLITS
from portal.accounts.requests import SignedIn, admin_only
from portal.corpora import importing
from portal.corpora.models import Corpus
from portal.corpora.reports import Gold, report
from portal.highlights import highlight
from portal.pages import FilesField, errors_as_messages, page_of, query_of
from portal.releases.models import active_releases


class ImportForm(forms.Form):
    uploads = FilesField(
        label="Files", help_text="PubTator, BioC XML or JSON, or brat, loose or in a zip or tar."
    )
    name = forms.CharField(max_length=100, required=False, help_text="Else the first file's name.")
    split = forms.ChoiceField(
        choices=[
            ("", "As the names of files or folders say"),
            *((s, f"All are {s}") for s in SPLITS),
        ],
        required=False,
    )


def corpora(request: SignedIn, form: ImportForm | None = None) -> HttpResponse:
    sizes = {split: Count("documents", filter=Q(documents__split=split)) for split in SPLITS}
    visible = Corpus.objects.visible_to(request.user).select_related("project")
    listed = visible.defer("findings", "tallies").annotate(**sizes).order_by("name")
    context = {"corpora": listed, "public": PUBLIC_CORPORA, "form": form or ImportForm()}
    return render(request, "corpora/list.html", context)


@require_POST
@admin_only
def import_corpus(request: SignedIn) -> HttpResponse:
    if (public := request.POST.get("public", "")) in PUBLIC_CORPORA:
        return redirect(importing.start_import(request.user, public=public))
    form = ImportForm(request.POST, request.FILES)
    if form.is_valid():
        return redirect(importing.start_import(request.user, **form.cleaned_data))
    return corpora(request, form)


def corpus(request: SignedIn, corpus_id: int) -> HttpResponse:
    shown = get_object_or_404(Corpus.objects.visible_to(request.user), pk=corpus_id)
    context = {"corpus": shown, "report": report(shown), "releases": active_releases()}
    deletable = shown.deletable_by(request.user)
    return render(request, "corpora/corpus.html", context | {"deletable": deletable})


def documents(request: SignedIn, corpus_id: int) -> HttpResponse:
    shown = get_object_or_404(Corpus.objects.visible_to(request.user).only("name"), pk=corpus_id)
    split, query = request.GET.get("split", ""), query_of(request)
    page = page_of(request, shown.search(split, query), 10)
    rows = [(row, row.document()) for row in page]
    gold = Gold(span for _, document in rows for span in document.spans)
    listed = []
    for row, document in rows:
        mentions = list(map(gold.mention, document.spans))
        concepts = {id_: c for m in mentions if m.type for id_, c in m.concepts}
        listed.append((row, highlight(row.text, row.title, mentions), concepts.items()))
    context = {"corpus": shown, "query": query, "split": split, "splits": SPLITS, "page": page}
    return render(
        request,
        "corpora/documents.html",
        context | {"documents": listed, "releases": active_releases()},
    )


@require_POST
def delete(request: SignedIn, corpus_id: int) -> HttpResponse:
    chosen = get_object_or_404(Corpus.objects.visible_to(request.user), pk=corpus_id)
    with errors_as_messages(request):
        importing.delete_corpus(chosen, request.user)
        messages.success(request, f"“{chosen}” is deleted.")
    return redirect("corpora")
