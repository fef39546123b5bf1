from collections import defaultdict
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.methods import METHODS
from portal.accounts.requests import SignedIn, admin_only
from portal.charts import line_chart
from portal.corpora.models import Corpus
from portal.operations.models import Operation
from portal.pages import errors_as_messages, errors_on
from portal.releases.models import Release
from portal.training.starting import cancel_training, start_training, trainable_corpora
from portal.unlabeled.models import Collection


class TrainingForm(forms.Form):
    method = forms.ChoiceField(
        choices=[
            (f"{role.title()}s", [(m.name, m.title) for m in METHODS.values() if m.role == role])
            for role in ("recognizer", "normalizer")
        ]
    )
    release = forms.ModelChoiceField(
        Release.objects.order_by("-active", "type"),
        empty_label=None,
        help_text="It also says whether diseases or plants are learned.",
    )
    corpora = forms.Field()  # the choices depend on who asks
    collections = forms.ModelMultipleChoiceField(
        Collection.objects.order_by("name"),
        label="Unlabeled text",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="For word vectors. A recognizer is much weaker without it.",
    )
    name = forms.CharField(max_length=100, required=False)
    quick = forms.BooleanField(label="Only a quick trial", required=False)

    def __init__(self, corpora: QuerySet[Corpus], data: QueryDict | None) -> None:
        super().__init__(data)
        self.fields["corpora"] = forms.ModelMultipleChoiceField(
            corpora,
            widget=forms.CheckboxSelectMultiple,
            help_text="Train splits teach and dev splits score. No test split's document is used.",
        )


@admin_only
def new_training(request: SignedIn) -> HttpResponse:
    corpora = trainable_corpora(request.user).only("name", "project").order_by("pk")
    form = TrainingForm(corpora, request.POST or None)
    if form.is_valid():
        with errors_on(form):
            return redirect(start_training(request.user, **form.cleaned_data))
    context = {"form": form, "corpora": corpora, "has_private": any(c.project_id for c in corpora)}
    return render(request, "training/new.html", context)


@admin_only
def training(request: SignedIn, operation_id: int) -> HttpResponse:
    shown = get_object_or_404(Operation, pk=operation_id, kind=Operation.Kind.TRAINING)
    curves: dict[str, Any] = {"loss": defaultdict(dict), "score": defaultdict(dict)}
    for point in shown.curve.order_by("pk"):
        for name, by_step in curves.items():
            if (value := getattr(point, name)) is not None:
                by_step[point.step][point.epoch] = round(value, 4)
    # Steps have losses of different kinds, so only the latest is drawn.
    latest = dict(list(curves["loss"].items())[-1:])
    charts = line_chart("Loss", "Epoch", latest), line_chart("Dev score", "Epoch", curves["score"])
    return render(request, "training/training.html", {"operation": shown, "charts": charts})


@require_POST
@admin_only
def cancel(request: SignedIn, operation_id: int) -> HttpResponse:
    chosen = get_object_or_404(Operation, pk=operation_id)
    with errors_as_messages(request):
        cancel_training(chosen, request.user)
    return redirect(chosen)
