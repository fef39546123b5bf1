from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from portal.accounts.requests import SignedIn, admin_only
from portal.pages import FilesField
from portal.unlabeled import importing
from portal.unlabeled.models import Collection


class ImportForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="An existing collection's name adds to it.")
    uploads = FilesField(
        label="Files",
        help_text="JSON Lines, or MEDLINE baseline and update files; plain, gzip or xz. "
        "Articles from MEDLINE files also answer PMIDs, with no call to PubMed.",
    )


def collections(request: SignedIn, form: ImportForm | None = None) -> HttpResponse:
    context = {"collections": Collection.objects.order_by("name"), "form": form or ImportForm()}
    return render(request, "unlabeled/list.html", context)


@require_POST
@admin_only
def import_collection(request: SignedIn) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES)
    if form.is_valid():
        return redirect(importing.start_import(request.user, **form.cleaned_data))
    return collections(request, form)


@require_POST
@admin_only
def delete(request: SignedIn, collection_id: int) -> HttpResponse:
    chosen = get_object_or_404(Collection, pk=collection_id)
    importing.delete_collection(chosen, request.user)
    messages.success(request, f"“{chosen}” is deleted. Its articles stay in the article store.")
    return redirect("collections")
