"""Submitting a job, and the calls that check its input beforehand."""

from typing import Any

from django.conf import settings
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import api_view
from rest_framework.exceptions import APIException, NotFound
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.entity_types import ENTITY_TYPES
from annotator.eutils import MAX_QUERY, PubMedError
from portal.api.annotations import export_linked_names, table_field
from portal.api.authentication import caller
from portal.api.replies import Unavailable, validated
from portal.jobs.models import Job
from portal.jobs.setups import Choices
from portal.submissions.submitting import (
    KeyReusedError,
    Submission,
    check_pmids,
    count_hits,
    submit_once,
)

_INPUTS = ("pmids", "documents", "query", "file")
_KEY = OpenApiParameter(
    "Idempotency-Key",
    location="header",
    description="Any text. A repeat of a call with the same key gives its job again, with 200.",
)


def _ids(help_text: str) -> serializers.ListField:
    child = serializers.IntegerField(min_value=1, max_value=2**31)
    return serializers.ListField(child=child, default=list, max_length=20, help_text=help_text)


def _records(help_text: str) -> serializers.ListField:
    limit = settings.MAX_JOB_DOCUMENTS
    return serializers.ListField(required=False, max_length=limit, help_text=help_text)


class SubmissionSerializer(serializers.Serializer[Any]):
    pmids = _records("Numbers, or strings as people paste them.")
    documents = _records("Objects, as in a JSONL file.")
    query = serializers.CharField(required=False, max_length=MAX_QUERY, help_text="For PubMed.")
    file = serializers.ListField(child=serializers.FileField(), required=False)

    name = serializers.CharField(max_length=200, default="", allow_blank=True)
    project = serializers.IntegerField(allow_null=True, default=None, help_text="Else your own.")
    types = serializers.ListField(
        child=serializers.ChoiceField(list(ENTITY_TYPES)), default=list, help_text="Else all."
    )
    releases = _ids("To use in place of the active release of their type.")
    models = _ids("To use in place of the active model of their type and role.")
    abbreviation_table = table_field()

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if len(attrs.keys() & _INPUTS) != 1:
            raise serializers.ValidationError(
                'Give one of "pmids", "documents", "query" and "file".'
            )
        return attrs


class KeyReused(APIException):
    status_code = status.HTTP_422_UNPROCESSABLE_ENTITY
    default_detail = "This Idempotency-Key was used for a different submission."


class CreatesJobs(GenericAPIView[Job]):
    @extend_schema(request=SubmissionSerializer, parameters=[_KEY])
    def create(self, request: Request) -> Response:
        """Submit PMIDs, documents, a PubMed query or files."""
        user, given = caller(request), validated(SubmissionSerializer, request)
        project = given["project"]
        if project is not None and not (project := user.projects.filter(pk=project).first()):
            raise NotFound("You are in no project with this id.")
        submission = Submission(
            pmids=given.get("pmids", ()),
            documents=given.get("documents", ()),
            files=given.get("file", ()),
            query=given.get("query", ""),
            name=given["name"],
            project=project,
            table=given["abbreviation_table"],
            choices=Choices(
                types=given["types"], releases=given["releases"], models=given["models"]
            ),
        )
        try:
            job, tally = submit_once(user, submission, request.headers.get(_KEY.name, ""))
        except KeyReusedError:
            raise KeyReused from None
        return Response(self.get_serializer(job).data, 201 if tally else 200)


class QuerySerializer(serializers.Serializer[Any]):
    query = serializers.CharField(max_length=MAX_QUERY)


class HitsSerializer(serializers.Serializer[Any]):
    count = serializers.IntegerField(source="total")
    translation = serializers.CharField(allow_blank=True, help_text="As PubMed understood it.")
    not_found = serializers.ListField(child=serializers.CharField(), help_text="Its phrases.")


@extend_schema(request=QuerySerializer, responses=HitsSerializer)
@api_view(["POST"])
def count(request: Request) -> Response:
    """How many articles a PubMed query finds."""
    try:
        hits = count_hits(validated(QuerySerializer, request)["query"])
    except PubMedError as error:
        raise Unavailable(str(error)) from error
    return Response(HitsSerializer(hits).data)


class PastedSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(help_text="PMIDs, as people paste them.")


class BadRecordSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    reason = serializers.CharField()


class TallySerializer(serializers.Serializer[Any]):
    pmids = serializers.ListField(child=serializers.CharField(), help_text="Each once.")
    repeats = serializers.IntegerField()
    unreadable = serializers.IntegerField()
    examples = BadRecordSerializer(many=True, help_text="The first 100 of the unreadable.")


@extend_schema(request=PastedSerializer, responses=TallySerializer)
@api_view(["POST"])
def pmids(request: Request) -> Response:
    """What is understood of a pasted list, and what is not."""
    return Response(TallySerializer(check_pmids(validated(PastedSerializer, request)["text"])).data)


urlpatterns = [
    path("pubmed/count/", count, name="pubmed-count"),
    path("pubmed/pmids/", pmids, name="pubmed-pmids"),
    path("normalize/export/<slug:format_name>/", export_linked_names, name="normalize-export"),
]
