"""What is in a job: its concepts, and the plants and diseases that co-occur."""

from typing import Any

from django.http import StreamingHttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.formats.writers import TABLE_WRITERS
from portal.api.exports import FORMAT, export_schema
from portal.api.job_calls import JobCalls
from portal.api.replies import NumberedPages, paged
from portal.jobs import exports, results
from portal.overviews import appearances, counts
from portal.overviews.evidence import by_document, passages
from portal.overviews.filters import FiltersSerializer, LevelsSerializer, levels_from, parameters
from portal.overviews.pairs import (
    Cooccurrence,
    PairSerializer,
    ScopeSerializer,
    SortSerializer,
    asked_pair,
)

_PAIRING = (LevelsSerializer, ScopeSerializer)


class TermSerializer(serializers.Serializer[Any]):
    type = serializers.CharField()
    id = serializers.CharField()
    name = serializers.CharField()


class ConceptCountSerializer(TermSerializer):
    documents = serializers.IntegerField()
    mentions = serializers.IntegerField()


class AppearanceSerializer(serializers.Serializer[Any]):
    job = serializers.UUIDField(source="job.pk")
    documents = serializers.IntegerField()
    mentions = serializers.IntegerField()


class SpellingSerializer(serializers.Serializer[Any]):
    text = serializers.CharField()
    mentions = serializers.IntegerField()


class ConceptUseSerializer(TermSerializer):
    jobs = AppearanceSerializer(many=True, help_text="With the concept or a descendant.")
    spellings = SpellingSerializer(many=True, help_text="The commonest, of the concept itself.")
    unsearched = serializers.IntegerField(help_text="How many older jobs were left out.")


class PairCountSerializer(serializers.Serializer[Any]):
    plant = serializers.CharField()
    plant_name = serializers.CharField()
    disease = serializers.CharField()
    disease_name = serializers.CharField()
    documents = serializers.IntegerField(help_text="Those in which the two co-occur.")
    plant_documents = serializers.IntegerField(help_text="Those where it is with any disease.")
    disease_documents = serializers.IntegerField(help_text="Those where it is with any plant.")
    association = serializers.FloatField(help_text="About log2 of `documents` over chance.")


class PassageSerializer(serializers.Serializer[Any]):
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    text = serializers.CharField()


class EvidenceSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    position = serializers.IntegerField()
    sentences = PassageSerializer(many=True, help_text="The first four that have the pair.")


class OverviewCalls(JobCalls):
    @extend_schema(
        operation_id="jobs_concepts_list",
        parameters=[FiltersSerializer, LevelsSerializer],
        responses=ConceptCountSerializer(many=True),
    )
    @action(detail=True, pagination_class=NumberedPages)
    def concepts(self, request: Request, pk: str) -> Response:
        """Each type's concepts, with those in the most documents first."""
        found = counts.all_concept_counts(self.selection(), levels_from(request.query_params))
        return paged(request, found, ConceptCountSerializer)

    @export_schema(TABLE_WRITERS, FiltersSerializer, LevelsSerializer)
    @action(detail=True, url_path=f"concepts/export/{FORMAT}")
    def concepts_export(self, request: Request, pk: str, format_name: str) -> StreamingHttpResponse:
        """The table of concepts, as a spreadsheet."""
        levels = levels_from(request.query_params)
        return exports.export_concepts(self.selection(), levels, format_name)

    @extend_schema(
        parameters=[OpenApiParameter("concept_id", location="path")], responses=ConceptUseSerializer
    )
    @action(detail=True, url_path="concepts/(?P<concept_id>[^/]+)")
    def concept(self, request: Request, pk: str, concept_id: str) -> Response:
        """Where a concept appears in the job and its project, and in which spellings."""
        selection = self.selection()
        term = selection.concept_or_404(concept_id)
        found = term._asdict() | appearances.in_project(term, selection.job)._asdict()
        return Response(ConceptUseSerializer(found).data)

    @extend_schema(
        parameters=[FiltersSerializer, *_PAIRING, SortSerializer],
        responses=PairCountSerializer(many=True),
    )
    @action(detail=True, pagination_class=NumberedPages)
    def pairs(self, request: Request, pk: str) -> Response:
        """The plants and diseases that co-occur. That says nothing of an effect."""
        found = Cooccurrence.asked(self.selection(), request.query_params)
        sort = parameters(SortSerializer, request.query_params)["sort"]
        return paged(request, found.pairs(sort), PairCountSerializer)

    @export_schema(TABLE_WRITERS, FiltersSerializer, *_PAIRING, SortSerializer)
    @action(detail=True, url_path=f"pairs/export/{FORMAT}")
    def pairs_export(self, request: Request, pk: str, format_name: str) -> StreamingHttpResponse:
        """The table of pairs, as a spreadsheet."""
        found = Cooccurrence.asked(self.selection(), request.query_params)
        sort = parameters(SortSerializer, request.query_params)["sort"]
        return exports.export_pairs(found, sort, format_name)

    @extend_schema(
        parameters=[PairSerializer, FiltersSerializer, *_PAIRING],
        responses=EvidenceSerializer(many=True),
    )
    @action(detail=True, pagination_class=NumberedPages)
    def evidence(self, request: Request, pk: str) -> Response:
        """The documents in which a plant and a disease co-occur, with their sentences."""
        selection, query = self.selection(), request.query_params
        rows = Cooccurrence.asked(selection, query).evidence(*asked_pair(selection, query))
        listed: Any = by_document(selection.index, rows)
        found: Any = self.paginate_queryset(listed)
        documents = results.rows_at(selection.job, [own.position for own in found])
        return self.get_paginated_response(
            [
                {
                    "id": row.identifier,
                    "position": row.position,
                    "sentences": [
                        {"start": start, "end": end, "text": row.text[start:end]}
                        for start, end in passages(row.text, own.places)
                    ],
                }
                for row, own in zip(documents, found, strict=True)
            ]
        )
