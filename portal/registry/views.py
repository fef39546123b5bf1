import json

from django import forms
from django.contrib import messages
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from portal.accounts.requests import SignedIn, admin_only
from portal.operations.models import Operation
from portal.pages import errors_as_messages
from portal.registry import managing
from portal.registry.models import StoredModel
from portal.releases.models import Release

_MEASURES = {
    "mention_p": "Mention precision",
    "mention_r": "Mention recall",
    "mention_f1": "Mention F1",
    "top1": "Top 1",
    "top5": "Top 5",
}


class UploadForm(forms.Form):
    file = forms.FileField(help_text="A zip as downloaded from a portal, or of a model's folder.")
    name = forms.CharField(max_length=100, required=False, help_text="Else the file's name.")


def models(request: SignedIn, form: UploadForm | None = None) -> HttpResponse:
    context = {
        "models": StoredModel.objects.order_by("type", "-role", "-active", "-pk"),
        "trainings": Operation.objects.filter(kind=Operation.Kind.TRAINING).order_by("-pk")[:5],
        "form": form or UploadForm(),
    }
    return render(request, "registry/list.html", context)


def model(request: SignedIn, model_id: int) -> HttpResponse:
    shown = get_object_or_404(StoredModel, pk=model_id)
    active = StoredModel.objects.get(type=shown.type, role=shown.role, active=True)
    rows = [
        (
            split,
            _MEASURES.get(metric, metric),
            score,
            active.card["scores"].get(split, {}).get(metric),
        )
        for split, scores in shown.card["scores"].items()
        for metric, score in scores.items()
    ]
    context = {
        "model": shown,
        "active": active,
        "rows": rows,
        "settings": json.dumps(shown.card["settings"]),
        "release": Release.objects.get(type=shown.type, active=True),
    }
    return render(request, "registry/model.html", context)


@require_POST
@admin_only
def upload(request: SignedIn) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES)
    if form.is_valid():
        return redirect(managing.start_upload(request.user, **form.cleaned_data))
    return models(request, form)


@admin_only
def download(request: SignedIn, model_id: int) -> FileResponse:
    return managing.download_model(get_object_or_404(StoredModel, pk=model_id))


@require_POST
@admin_only
def promote(request: SignedIn, model_id: int) -> HttpResponse:
    chosen = get_object_or_404(StoredModel, pk=model_id)
    managing.promote(chosen, request.user)
    messages.success(request, f"New jobs now use {chosen}. To go back, promote the earlier model.")
    return redirect("models")


@require_POST
@admin_only
def delete(request: SignedIn, model_id: int) -> HttpResponse:
    chosen = get_object_or_404(StoredModel, pk=model_id)
    with errors_as_messages(request):
        managing.delete_model(chosen, request.user)
        messages.success(request, f"{chosen} is deleted.")
    return redirect("models")
