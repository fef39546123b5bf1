from typing import Any

import msgspec
from django import forms
from django.contrib import messages
from django.db.models import Count, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.documents import Span
from annotator.evaluation.corpora import SPLITS
from annotator.evaluation.mistakes import Kind
from portal.abbreviations.models import Table
from portal.accounts.requests import SignedIn, admin_only
from portal.corpora.models import Corpus
from portal.corpora.reports import Gold
from portal.evaluations import dashboards, evaluating
from portal.evaluations.models import MISTAKE_KINDS, Evaluation
from portal.highlights import highlight
from portal.pages import errors_on, page_of, query_of
from portal.registry.models import StoredModel
from portal.releases.models import Release

_MOST_RUNS = 6


def _model_field(role: str) -> "forms.ModelChoiceField[StoredModel]":
    models = StoredModel.objects.filter(role=role).order_by("type", "-pk")
    return forms.ModelChoiceField(models, required=False, empty_label="The active one")


class EvaluationForm(forms.Form):
    corpus = forms.Field()  # the choices depend on who asks
    split = forms.ChoiceField(
        choices=[(split, split.title()) for split in SPLITS],
        initial="dev",
        help_text="Choose between models on dev. Score test only for the one that is chosen.",
    )
    release = forms.ModelChoiceField(
        Release.objects.order_by("-active", "type"),
        empty_label=None,
        help_text="It also says whether diseases or plants are scored.",
    )
    recognizer = _model_field("recognizer")
    normalizer = _model_field("normalizer")
    abbreviation_table = forms.ModelChoiceField(
        Table.objects.order_by("name"), required=False, empty_label="None"
    )
    predictions = forms.FileField(
        label="Or another tool's predictions",
        required=False,
        help_text="PubTator, BioC, or JSONL as Nomena writes it.",
    )
    name = forms.CharField(max_length=100, required=False)

    def __init__(self, corpora: QuerySet[Corpus], *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["corpus"] = forms.ModelChoiceField(corpora, empty_label=None)


def _visible(request: SignedIn, evaluation_id: int) -> Evaluation:
    return get_object_or_404(Evaluation.objects.visible_to(request.user), pk=evaluation_id)


def evaluations(request: SignedIn) -> HttpResponse:
    visible = Evaluation.objects.visible_to(request.user).select_related("corpus", "operation")
    listed = visible.defer("corpus__tallies", "corpus__findings")
    context = {
        "page": page_of(request, listed.order_by("-pk")),
        "shipped": StoredModel.objects.filter(shipped=True, active=True).order_by("type", "-role"),
    }
    return render(request, "evaluations/list.html", context)


@admin_only
def new_evaluation(request: SignedIn) -> HttpResponse:
    corpora = Corpus.objects.visible_to(request.user).only("name").order_by("name")
    given = request.POST or None, request.FILES or None
    form = EvaluationForm(corpora, *given, initial=request.GET.dict())
    if form.is_valid():
        with errors_on(form):
            return redirect(
                evaluating.start_evaluation(request.user, **form.cleaned_data).operation
            )
    return render(request, "evaluations/new.html", {"form": form, "has_corpora": corpora.exists()})


def dashboard(request: SignedIn) -> HttpResponse:
    ids = [int(id_) for id_ in request.GET.getlist("run") if id_.isdecimal() and len(id_) < 10]
    found = Evaluation.objects.visible_to(request.user).filter(pk__in=ids).exclude(scores={})
    related = "corpus", "release", "setup", "abbreviation_table"
    runs = list(found.select_related(*related).order_by("pk"))
    if not 0 < len(runs) <= _MOST_RUNS:
        messages.error(request, f"Choose from one to {_MOST_RUNS} finished evaluations.")
        return redirect("evaluations")
    context = {
        "runs": runs,
        "charts": dashboards.charts(runs),
        "releases": {run.release for run in runs},
    }
    return render(request, "evaluations/dashboard.html", context)


def mistakes(request: SignedIn, evaluation_id: int) -> HttpResponse:
    shown, query = _visible(request, evaluation_id), query_of(request)
    counts = dict(shown.mistakes.values_list("kind").annotate(Count("pk")))
    kind = request.GET.get("kind", Kind.MISSED)
    context = {
        "evaluation": shown,
        "kinds": [(key, label, counts.get(key, 0)) for key, label in MISTAKE_KINDS],
        "kind": kind,
        "query": query,
        "page": page_of(request, shown.find_mistakes(kind, query), 25),
    }
    return render(request, "evaluations/mistakes.html", context)


def mistake(request: SignedIn, evaluation_id: int, mistake_id: int) -> HttpResponse:
    evaluation = _visible(request, evaluation_id)
    shown = get_object_or_404(evaluation.mistakes, pk=mistake_id)
    document = shown.document.document()
    predicted = evaluation.predictions.get(document=shown.document).spans
    spans = {"Gold": document.spans, "Predicted": msgspec.convert(predicted, tuple[Span, ...])}
    gold = Gold([*spans["Gold"], *spans["Predicted"]])
    sides = []
    for title, own in spans.items():
        mentions = [m for m in map(gold.mention, own) if m.type == evaluation.release.type]
        sides.append((title, highlight(document.text, document.title, mentions)))
    return render(
        request,
        "evaluations/mistake.html",
        {"mistake": shown, "evaluation": evaluation, "sides": sides},
    )


@require_POST
@admin_only
def delete(request: SignedIn, evaluation_id: int) -> HttpResponse:
    evaluating.delete_evaluation(_visible(request, evaluation_id), request.user)
    messages.success(request, "The evaluation is deleted.")
    return redirect("evaluations")
