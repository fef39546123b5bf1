from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ReadOnlyModelViewSet

from annotator.formats import jsonl, pmids
from annotator.formats.records import Record
from annotator.formats.writers import WRITERS
from portal.api.annotations import AnnotatedDocumentSerializer, table_field
from portal.api.authentication import caller
from portal.api.changes import ChangeSerializer, changes_reply
from portal.api.replies import NumberedPages, Pages, validated
from portal.jobs import chunks, results
from portal.jobs.exports import export_response
from portal.jobs.models import DocumentStatus, Job, Setup
from portal.jobs.submission import rerun, submit, uploaded_records

_INPUTS = {"pmids", "documents", "file"}


class CountsSerializer(serializers.Serializer[Job]):
    total = serializers.IntegerField()
    annotated = serializers.IntegerField()
    failed = serializers.IntegerField(help_text="Every document that ended without annotation.")


class SetupSerializer(serializers.Serializer[Setup]):
    type = serializers.CharField(source="release.type")
    release = serializers.IntegerField(source="release_id")
    release_name = serializers.CharField(source="release")
    recognizer = serializers.CharField()
    normalizer = serializers.CharField()
    local_names = serializers.IntegerField(help_text="Their version.")


class JobSerializer(serializers.ModelSerializer[Job]):
    counts = CountsSerializer(source="*")
    setups = SetupSerializer(many=True)

    class Meta:
        model = Job
        fields = (
            "id",
            "name",
            "query",
            "status",
            "counts",
            "problem",
            "created",
            "finished",
            "setups",
            "abbreviation_table",
            "abbreviation_version",
            "rerun_of",
        )


class SubmissionSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=200, default="", allow_blank=True)
    pmids = serializers.ListField(required=False, help_text="Numbers or strings.")
    documents = serializers.ListField(required=False, help_text="Objects, as in a JSONL file.")
    file = serializers.FileField(required=False)
    abbreviation_table = table_field()

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if len(_INPUTS & attrs.keys()) != 1:
            raise serializers.ValidationError('Give one of "pmids", "documents" and "file".')
        return attrs


class JobDocumentSerializer(AnnotatedDocumentSerializer):
    position = serializers.IntegerField()
    status = serializers.ChoiceField(DocumentStatus.choices)
    reason = serializers.CharField(allow_blank=True, help_text="Why it was not annotated.")


class _JobPages(Pages):
    ordering = "-created"


class _DocumentPages(Pages):
    ordering = "position"


def _records(given: dict[str, Any]) -> Iterable[Record]:
    if "file" in given:
        return uploaded_records(given["file"])
    if "pmids" in given:
        return pmids.read(map(str, given["pmids"]))
    return (jsonl.from_json(d, place, "Document") for place, d in enumerate(given["documents"], 1))


class JobViewSet(ReadOnlyModelViewSet[Job]):
    """The jobs of the caller's projects."""

    queryset = Job.objects.none()
    serializer_class = JobSerializer
    pagination_class = _JobPages

    def get_queryset(self) -> QuerySet[Job]:
        related = (f"setups__{name}" for name in ("release", "recognizer", "normalizer"))
        return Job.objects.visible_to(caller(self.request)).prefetch_related(*related)

    @extend_schema(request=SubmissionSerializer, responses={201: JobSerializer})
    def create(self, request: Request) -> Response:
        """Submit PMIDs, documents or a file."""
        given = validated(SubmissionSerializer, request)
        name = given["name"] or (given["file"].name if "file" in given else "")
        job = submit(caller(request), _records(given), name, given["abbreviation_table"])
        return Response(JobSerializer(job).data, status.HTTP_201_CREATED)

    @extend_schema(responses=JobDocumentSerializer(many=True))
    @action(detail=True, pagination_class=_DocumentPages)
    def documents(self, request: Request, pk: str) -> Response:
        """Each document's outcome and mentions, in the order submitted."""
        pages = _DocumentPages()
        rows = pages.paginate_queryset(self.get_object().documents.all(), request) or []
        return pages.get_paginated_response(
            [
                jsonl.to_json(result)
                | {"position": row.position, "status": row.status, "reason": row.reason}
                for row, result in zip(rows, results.load(rows), strict=True)
            ]
        )

    @extend_schema(
        parameters=[OpenApiParameter("format_name", location="path", enum=list(WRITERS))],
        responses={(200, writer.media_type): OpenApiTypes.STR for writer in WRITERS.values()},
    )
    @action(detail=True, url_path=r"export/(?P<format_name>[\w-]+)")
    def export(self, request: Request, pk: str, format_name: str) -> StreamingHttpResponse:
        """The annotated documents, streamed."""
        return export_response(self.get_object(), format_name)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: str) -> Response:
        """Run a finished job's failed documents again."""
        job = self.get_object()
        chunks.retry(job)
        return Response(JobSerializer(job).data)

    @extend_schema(request=None, responses={201: JobSerializer})
    @action(detail=True, methods=["post"])
    def rerun(self, request: Request, pk: str) -> Response:
        """Start a new job on the same texts, with today's releases and local names."""
        again = rerun(self.get_object(), caller(request))
        return Response(JobSerializer(again).data, status.HTTP_201_CREATED)

    @extend_schema(responses=ChangeSerializer(many=True))
    @action(detail=True, pagination_class=NumberedPages)
    def changes(self, request: Request, pk: str) -> Response:
        """How a re-run differs from its original so far, the most frequent changes first."""
        return changes_reply(request, self.get_object().changes.all())
