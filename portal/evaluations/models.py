from typing import Self

from django.db import models
from django.urls import reverse

from annotator.evaluation.mistakes import Kind
from portal.abbreviations.models import PinsTable
from portal.accounts.models import User
from portal.corpora.models import Corpus, CorpusDocument
from portal.jobs.models import Setup
from portal.operations.models import Operation
from portal.releases.models import Release

MISTAKE_KINDS = [(kind.value, kind.replace("_", " ")) for kind in Kind]


class EvaluationQuerySet(models.QuerySet["Evaluation"]):
    def visible_to(self, user: User) -> Self:
        return self.filter(corpus__in=Corpus.objects.visible_to(user))


class Evaluation(PinsTable):
    name = models.CharField(max_length=100)
    corpus = models.ForeignKey(Corpus, models.PROTECT, related_name="evaluations")
    split = models.CharField(max_length=10)
    release = models.ForeignKey(Release, models.PROTECT, related_name="evaluations")
    # None for another tool's predictions.
    setup = models.ForeignKey(Setup, models.PROTECT, null=True, related_name="evaluations")
    operation = models.OneToOneField(Operation, models.PROTECT)
    scores = models.JSONField(default=dict)  # by metric; empty until it is done
    intervals = models.JSONField(default=dict)  # by metric: the ends of a 95% bootstrap interval
    curves = models.JSONField(default=dict)  # by name: a value for each rank from 1

    objects = EvaluationQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"{reverse('dashboard')}?run={self.pk}"

    def find_mistakes(self, kind: str, query: str) -> models.QuerySet["Mistake"]:
        """Those of a kind, or of all, with the query in their text. Like ones come together."""
        found = self.mistakes.filter(kind=kind) if kind in set(Kind) else self.mistakes.all()
        worded = models.Q(gold_text__icontains=query) | models.Q(predicted_text__icontains=query)
        return (
            found.filter(worded)
            .select_related("document")
            .order_by("gold_text", "predicted_text", "pk")
        )


class Prediction(models.Model):
    evaluation = models.ForeignKey(Evaluation, models.CASCADE, related_name="predictions")
    document = models.ForeignKey(CorpusDocument, models.CASCADE, related_name="+")
    spans = models.JSONField()


class Mistake(models.Model):
    evaluation = models.ForeignKey(Evaluation, models.CASCADE, related_name="mistakes")
    document = models.ForeignKey(CorpusDocument, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=20, choices=MISTAKE_KINDS)
    start = models.PositiveIntegerField()
    gold_text = models.TextField()
    gold_concepts = models.JSONField()  # their ids and names
    predicted_text = models.TextField()
    predicted_concepts = models.JSONField()
