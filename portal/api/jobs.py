import re
from bisect import bisect
from typing import Any

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.pagination import Cursor
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.formats import jsonl
from annotator.formats.writers import WRITERS
from portal.api.annotations import AnnotatedDocumentSerializer
from portal.api.authentication import caller
from portal.api.changes import ChangeSerializer, changes_reply
from portal.api.corrections import CorrectionCalls
from portal.api.exports import FORMAT, export_schema
from portal.api.overviews import OverviewCalls
from portal.api.replies import NumberedPages, Pages, validated
from portal.api.submissions import CreatesJobs
from portal.jobs import chunks, managing, results
from portal.jobs.exports import export_documents
from portal.jobs.models import DocumentStatus, Job, JobDocument, JobStatus, Setup
from portal.jobs.submission import rerun
from portal.overviews.filters import FiltersSerializer, parameters
from portal.overviews.selection import Selection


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
            "project",
            "query",
            "status",
            "counts",
            "problem",
            "created",
            "finished",
            "changed",
            "setups",
            "abbreviation_table",
            "abbreviation_version",
            "rerun_of",
        )


class JobDocumentSerializer(AnnotatedDocumentSerializer):
    position = serializers.IntegerField()
    status = serializers.ChoiceField(DocumentStatus.choices)
    reason = serializers.CharField(allow_blank=True, help_text="Why it was not annotated.")


class RenamingSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=200)


class JobFiltersSerializer(serializers.Serializer[Any]):
    project = serializers.IntegerField(min_value=1, required=False)
    status = serializers.ChoiceField(JobStatus.choices, required=False)
    changed_since = serializers.DateTimeField(
        required=False,
        source="changed__gte",
        help_text="Jobs that progressed, or were renamed or corrected, at this time or later.",
    )


class OutcomeSerializer(serializers.Serializer[Any]):
    status = serializers.ChoiceField(DocumentStatus.choices, required=False)


class _JobPages(Pages):
    ordering = "-created"


class _DocumentPages(Pages):
    ordering = "position"

    def paginate(self, selection: Selection, request: Request) -> list[JobDocument]:
        """Only the positions next to the cursor go into the query."""
        rows = selection.job.documents.filter(**parameters(OutcomeSerializer, request.query_params))
        cursor = self.decode_cursor(request) or Cursor(0, False, None)
        if not re.fullmatch(r"\d{1,9}", at := str(cursor.position or 0)):
            raise NotFound(self.invalid_cursor_message)
        if selection.filters.given:
            middle = bisect(selection.positions, int(at))
            reach = (self.get_page_size(request) or 0) + cursor.offset + 2
            near = selection.positions[max(middle - reach, 0) : middle + reach]
            rows = rows.filter(position__any=near)
        return self.paginate_queryset(rows, request) or []


@extend_schema_view(list=extend_schema(parameters=[JobFiltersSerializer]))
class JobViewSet(CreatesJobs, ListModelMixin, RetrieveModelMixin, OverviewCalls, CorrectionCalls):
    """The jobs of the caller's projects."""

    serializer_class = JobSerializer
    pagination_class = _JobPages

    def get_queryset(self) -> QuerySet[Job]:
        related = (f"setups__{name}" for name in ("release", "recognizer", "normalizer"))
        jobs = Job.objects.visible_to(caller(self.request)).prefetch_related(*related)
        if self.action == "list":
            return jobs.filter(**parameters(JobFiltersSerializer, self.request.query_params))
        return jobs

    @extend_schema(request=RenamingSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Rename a job."""
        managing.rename(self.editable(), validated(RenamingSerializer, request)["name"])
        return self.retrieve(request)

    def destroy(self, request: Request, pk: str) -> Response:
        """Delete a job, with its results and corrections."""
        managing.delete_job(self.editable())
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(
        parameters=[FiltersSerializer, OutcomeSerializer],
        responses=JobDocumentSerializer(many=True),
    )
    @action(detail=True, pagination_class=_DocumentPages)
    def documents(self, request: Request, pk: str) -> Response:
        """Each document's outcome and corrected mentions, in the order submitted."""
        pages, selection = _DocumentPages(), self.selection()
        rows = pages.paginate(selection, request)
        return pages.get_paginated_response(
            [
                jsonl.to_json(selection.filters.narrowed(result))
                | {"position": row.position, "status": row.status, "reason": row.reason}
                for row, result in zip(rows, results.corrected(rows), strict=True)
            ]
        )

    @export_schema(WRITERS, FiltersSerializer)
    @action(detail=True, url_path=f"export/{FORMAT}")
    def export(self, request: Request, pk: str, format_name: str) -> StreamingHttpResponse:
        """The annotated documents with their corrections, streamed."""
        return export_documents(self.selection(), format_name)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        """Stop a job. What it has annotated is kept."""
        chunks.cancel(self.editable())
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: str) -> Response:
        """Run a finished job's failed documents again, or resume a cancelled job."""
        chunks.retry(self.editable())
        return self.retrieve(request)

    @extend_schema(request=None, responses={201: JobSerializer})
    @action(detail=True, methods=["post"])
    def rerun(self, request: Request, pk: str) -> Response:
        """Start a new job on the same texts, with today's releases and local names."""
        again = rerun(self.editable(), caller(request))
        return Response(JobSerializer(again).data, status.HTTP_201_CREATED)

    @extend_schema(responses=ChangeSerializer(many=True))
    @action(detail=True, pagination_class=NumberedPages)
    def changes(self, request: Request, pk: str) -> Response:
        """How a re-run differs from its original so far, the most frequent changes first."""
        return changes_reply(request, self.visible().changes.all())
