"""Models, their training and their evaluation."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.permissions import IsAdminUser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.evaluation.corpora import SPLITS
from annotator.evaluation.mistakes import Kind
from annotator.methods import METHODS
from portal.accounts.models import User
from portal.api.activity import OperationSerializer, accepted
from portal.api.annotations import table_field
from portal.api.authentication import caller
from portal.api.replies import NumberedPages, paged, validated
from portal.api.shared import QUERY, SharedViewSet
from portal.corpora.models import Corpus
from portal.evaluations import evaluating
from portal.evaluations.models import Evaluation, Mistake
from portal.pages import query_of
from portal.registry import managing
from portal.registry.models import StoredModel
from portal.releases.models import Release
from portal.training.starting import start_training, trainable_corpora
from portal.unlabeled.models import Collection

_Id = serializers.PrimaryKeyRelatedField


class _CorpusId(serializers.PrimaryKeyRelatedField[Corpus]):
    """A corpus that the caller may not use is reported as one that does not exist."""

    def __init__(self, usable: Callable[[User], QuerySet[Corpus]]) -> None:
        super().__init__(queryset=Corpus.objects.none())
        self.usable = usable

    def get_queryset(self) -> QuerySet[Corpus]:
        return self.usable(caller(self.context["request"]))


class StoredModelSerializer(serializers.ModelSerializer[StoredModel]):
    class Meta:
        model = StoredModel
        fields = "__all__"


class ModelUploadSerializer(serializers.Serializer[Any]):
    file = serializers.FileField()
    name = serializers.CharField(max_length=100, default="")


class TrainingSerializer(serializers.Serializer[Any]):
    method = serializers.ChoiceField(list(METHODS))
    release = _Id(queryset=Release.objects.all())
    corpora = serializers.ListField(child=_CorpusId(trainable_corpora), min_length=1)
    collections = _Id(queryset=Collection.objects.all(), many=True, required=False)
    splits = serializers.ListField(
        child=serializers.ChoiceField(SPLITS), min_length=1, required=False
    )
    name = serializers.CharField(max_length=100, default="")
    quick = serializers.BooleanField(default=False)


class StoredModelViewSet(SharedViewSet[StoredModel]):
    """Trained models with their cards."""

    queryset = StoredModel.objects.all()
    serializer_class = StoredModelSerializer

    @extend_schema(request=ModelUploadSerializer, responses={202: OperationSerializer})
    def create(self, request: Request) -> Response:
        """Start to check and add an uploaded model."""
        return accepted(
            managing.start_upload(caller(request), **validated(ModelUploadSerializer, request))
        )

    def perform_destroy(self, instance: StoredModel) -> None:
        managing.delete_model(instance, caller(self.request))

    @extend_schema(request=TrainingSerializer, responses={202: OperationSerializer})
    @action(detail=False, methods=["post"])
    def train(self, request: Request) -> Response:
        """Start to train a model. A test split is refused."""
        return accepted(start_training(caller(request), **validated(TrainingSerializer, request)))

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def promote(self, request: Request, pk: str) -> Response:
        """Use it for new jobs. Promoting the earlier one undoes this."""
        model = self.get_object()
        managing.promote(model, caller(request))
        return Response(StoredModelSerializer(model).data)

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    @action(detail=True, permission_classes=[IsAdminUser])
    def download(self, request: Request, pk: str) -> FileResponse:
        """A zip that another portal can add. For admins."""
        return managing.download_model(self.get_object())


class EvaluationSerializer(serializers.ModelSerializer[Evaluation]):
    recognizer = serializers.IntegerField(source="setup.recognizer_id", allow_null=True)
    normalizer = serializers.IntegerField(source="setup.normalizer_id", allow_null=True)

    class Meta:
        model = Evaluation
        exclude = ("setup",)


class NewEvaluationSerializer(serializers.Serializer[Any]):
    corpus = _CorpusId(Corpus.objects.visible_to)
    split = serializers.ChoiceField(SPLITS)
    release = _Id(queryset=Release.objects.all())
    recognizer = _Id(queryset=StoredModel.objects.all(), required=False)
    normalizer = _Id(queryset=StoredModel.objects.all(), required=False)
    abbreviation_table = table_field()
    predictions = serializers.FileField(required=False)
    name = serializers.CharField(max_length=100, default="")


class MistakeSerializer(serializers.ModelSerializer[Mistake]):
    document = serializers.CharField(source="document.identifier")

    class Meta:
        model = Mistake
        exclude = ("evaluation",)


class EvaluationViewSet(SharedViewSet[Evaluation]):
    """Scores on a split of a gold corpus. They are empty until the operation is done."""

    queryset = Evaluation.objects.none()
    serializer_class = EvaluationSerializer

    def get_queryset(self) -> QuerySet[Evaluation]:
        return Evaluation.objects.visible_to(caller(self.request)).select_related("setup")

    @extend_schema(request=NewEvaluationSerializer, responses={202: OperationSerializer})
    def create(self, request: Request) -> Response:
        """Start to score models, or a file of another tool's predictions."""
        given = validated(NewEvaluationSerializer, request)
        return accepted(evaluating.start_evaluation(caller(request), **given).operation)

    def perform_destroy(self, instance: Evaluation) -> None:
        evaluating.delete_evaluation(instance, caller(self.request))

    @extend_schema(
        parameters=[QUERY, OpenApiParameter("kind", enum=[kind.value for kind in Kind])],
        responses=MistakeSerializer(many=True),
    )
    @action(detail=True, pagination_class=NumberedPages)
    def mistakes(self, request: Request, pk: str) -> Response:
        """Each mistake, with gold beside predicted."""
        found = self.get_object().find_mistakes(request.GET.get("kind", ""), query_of(request))
        return paged(request, found, MistakeSerializer)
