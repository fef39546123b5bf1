from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.evaluation.corpora import PUBLIC_CORPORA, SPLITS
from portal.api.activity import OperationSerializer, accepted
from portal.api.authentication import caller
from portal.api.replies import NumberedPages, paged, validated
from portal.api.shared import QUERY, SharedViewSet
from portal.corpora import importing as corpora
from portal.corpora.models import Corpus, CorpusDocument
from portal.corpora.reports import report
from portal.pages import query_of
from portal.unlabeled import importing as collections
from portal.unlabeled.models import Collection


class CorpusSerializer(serializers.ModelSerializer[Corpus]):
    class Meta:
        model = Corpus
        fields = ("id", "name", "project", "credit", "checksum", "imported")


class CorpusImportSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=100, default="")
    file = serializers.ListField(child=serializers.FileField(), default=list, source="uploads")
    public = serializers.ChoiceField(list(PUBLIC_CORPORA), default="")
    split = serializers.ChoiceField(SPLITS, default="", help_text="Else the files' names say.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if bool(attrs["uploads"]) == bool(attrs["public"]):
            raise serializers.ValidationError('Give one of "file" and "public".')
        return attrs


class CorpusDocumentSerializer(serializers.ModelSerializer[CorpusDocument]):
    id = serializers.CharField(source="identifier")

    class Meta:
        model = CorpusDocument
        fields = ("id", "split", "title", "text", "spans")


class CorpusViewSet(SharedViewSet[Corpus]):
    """Gold corpora."""

    queryset = Corpus.objects.none()
    serializer_class = CorpusSerializer

    def get_queryset(self) -> QuerySet[Corpus]:
        return Corpus.objects.visible_to(caller(self.request)).defer("findings", "tallies")

    def get_permissions(self) -> Sequence[Any]:
        return [IsAuthenticated()] if self.action == "destroy" else super().get_permissions()

    @extend_schema(request=CorpusImportSerializer, responses={202: OperationSerializer})
    def create(self, request: Request) -> Response:
        """Start an import of files, or of a public corpus from its official address."""
        given = validated(CorpusImportSerializer, request)
        return accepted(corpora.start_import(caller(request), **given))

    def perform_destroy(self, instance: Corpus) -> None:
        corpora.delete_corpus(instance, caller(self.request))

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(detail=True)
    def report(self, request: Request, pk: str) -> Response:
        """Counts for each split, and what is wrong with the corpus."""
        return Response(report(self.get_object()))

    @extend_schema(
        parameters=[QUERY, OpenApiParameter("split", enum=SPLITS)],
        responses=CorpusDocumentSerializer(many=True),
    )
    @action(detail=True, pagination_class=NumberedPages)
    def documents(self, request: Request, pk: str) -> Response:
        """The documents, with their spans as the files gave them."""
        found = self.get_object().search(request.GET.get("split", ""), query_of(request))
        return paged(request, found, CorpusDocumentSerializer)


class CollectionSerializer(serializers.ModelSerializer[Collection]):
    class Meta:
        model = Collection
        fields = "__all__"


class CollectionImportSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=100)
    file = serializers.ListField(child=serializers.FileField(), min_length=1, source="uploads")


class CollectionViewSet(SharedViewSet[Collection]):
    """Collections of unlabeled text."""

    queryset = Collection.objects.all()
    serializer_class = CollectionSerializer

    @extend_schema(request=CollectionImportSerializer, responses={202: OperationSerializer})
    def create(self, request: Request) -> Response:
        """Start to make a collection, or add to one, from JSONL or MEDLINE files."""
        given = validated(CollectionImportSerializer, request)
        return accepted(collections.start_import(caller(request), **given))

    def perform_destroy(self, instance: Collection) -> None:
        collections.delete_collection(instance, caller(self.request))
