"""Correcting a job."""

from typing import Any

from django.db.models import Q
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.entity_types import ENTITY_TYPES
from annotator.evaluation.corpora import SPLITS
from portal.api.authentication import caller
from portal.api.corpora import CorpusSerializer
from portal.api.job_calls import JobCalls
from portal.api.replies import NumberedPages, Pages, validated
from portal.corrections import deciding, saving
from portal.corrections.models import MAX_PLACE, Correction, Decision
from portal.corrections.queue import OrderSerializer, Queue
from portal.jobs import results
from portal.overviews.filters import FiltersSerializer, parameters


class CorrectionSerializer(serializers.ModelSerializer[Correction]):
    concepts = serializers.SerializerMethodField()
    user = serializers.CharField()
    undone_by = serializers.CharField(allow_null=True)

    class Meta:
        model = Correction
        exclude = ("job",)

    def get_concepts(self, correction: Correction) -> list[str]:
        return [id_ for id_, _ in correction.concepts]


class DecisionSerializer(serializers.Serializer[Any]):
    decision = serializers.ChoiceField(
        Decision.choices,
        help_text="`review` accepts a whole document, and says that it is complete.",
    )
    position = serializers.IntegerField(
        min_value=1, max_value=MAX_PLACE, help_text="The document's."
    )
    type = serializers.ChoiceField(list(ENTITY_TYPES), required=False)
    start = serializers.IntegerField(min_value=0, max_value=MAX_PLACE, required=False)
    end = serializers.IntegerField(
        min_value=0, max_value=MAX_PLACE, required=False, help_text="To add."
    )
    concepts = serializers.ListField(
        child=serializers.CharField(max_length=100),
        max_length=10,
        required=False,
        help_text="To link or add. Empty if no concept fits.",
    )
    everywhere = serializers.BooleanField(
        default=False, help_text="Apply it to every like mention."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        needed = {
            Decision.REVIEW: (),
            Decision.LINK: ("type", "start", "concepts"),
            Decision.ADD: ("type", "start", "end", "concepts"),
        }.get(attrs["decision"], ("type", "start"))
        if missing := [name for name in needed if name not in attrs]:
            raise serializers.ValidationError(dict.fromkeys(missing, "This decision needs it."))
        return attrs


class SinceSerializer(serializers.Serializer[Any]):
    changed_since = serializers.DateTimeField(default=None, help_text="Made or undone since.")


class QueueItemSerializer(serializers.Serializer[Any]):
    position = serializers.IntegerField()
    type = serializers.CharField()
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    text = serializers.CharField()
    score = serializers.FloatField()
    mentions = serializers.IntegerField(help_text="How many are like it.")


class CorpusSavingSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=100)
    split = serializers.ChoiceField(SPLITS, default="", help_text="Else 60%, 20% and 20%.")
    shared = serializers.BooleanField(default=False, help_text="Let everyone on the portal see it.")


class CorrectionCalls(JobCalls):
    @extend_schema(
        parameters=[FiltersSerializer, OrderSerializer], responses=QueueItemSerializer(many=True)
    )
    @action(detail=True, pagination_class=NumberedPages)
    def queue(self, request: Request, pk: str) -> Response:
        """The mentions that nobody has checked, one for each group of like mentions."""
        selection = self.selection()
        waiting: Any = Queue(selection, parameters(OrderSerializer, request.query_params)["order"])
        items: Any = self.paginate_queryset(waiting)
        rows = results.rows_at(selection.job, [item.position for item in items])
        texts = {row.position: row.text for row in rows}
        return self.get_paginated_response(
            [i._asdict() | {"text": texts[i.position][i.start : i.end]} for i in items]
        )

    @extend_schema(parameters=[SinceSerializer], responses=CorrectionSerializer(many=True))
    @action(detail=True, pagination_class=Pages)
    def corrections(self, request: Request, pk: str) -> Response:
        """Who decided what and when, the latest first."""
        made = self.visible().corrections.select_related("user", "undone_by")
        if since := parameters(SinceSerializer, request.query_params)["changed_since"]:
            made = made.filter(Q(created__gte=since) | Q(undone__gte=since))
        page: Any = self.paginate_queryset(made)  # type: ignore[arg-type]
        return self.get_paginated_response(CorrectionSerializer(page, many=True).data)

    @extend_schema(request=DecisionSerializer, responses={201: CorrectionSerializer})
    @corrections.mapping.post
    def correct(self, request: Request, pk: str) -> Response:
        """Accept, reject, link or add a mention, or mark a document as reviewed."""
        job = self.editable()
        made = deciding.decide(job, caller(request), **validated(DecisionSerializer, request))
        return Response(CorrectionSerializer(made).data, status.HTTP_201_CREATED)

    @extend_schema(
        parameters=[OpenApiParameter("correction_id", int, "path")],
        request=None,
        responses=CorrectionSerializer,
    )
    @action(detail=True, methods=["post"], url_path=r"corrections/(?P<correction_id>\d{1,18})/undo")
    def undo(self, request: Request, pk: str, correction_id: str) -> Response:
        """Undo a correction. Its record stays."""
        correction = get_object_or_404(self.editable().corrections, pk=correction_id)
        deciding.undo(correction, caller(request))
        return Response(CorrectionSerializer(correction).data)

    @extend_schema(request=CorpusSavingSerializer, responses={201: CorpusSerializer})
    @action(detail=True, methods=["post"])
    def corpus(self, request: Request, pk: str) -> Response:
        """Save the reviewed documents as a corpus, which only the project sees unless shared."""
        job = self.editable()
        saved = saving.save_corpus(
            job, caller(request), **validated(CorpusSavingSerializer, request)
        )
        return Response(CorpusSerializer(saved).data, status.HTTP_201_CREATED)
