"""What admins have started and done."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin
from rest_framework.permissions import IsAdminUser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import GenericViewSet, ReadOnlyModelViewSet

from portal.api.authentication import caller
from portal.api.replies import NumberedPages, paged
from portal.audit.models import Event
from portal.operations.models import Operation
from portal.training.models import CurvePoint
from portal.training.starting import cancel_training


class ProgressSerializer(serializers.Serializer[Any]):
    step = serializers.CharField()
    share = serializers.FloatField(allow_null=True)


class OperationSerializer(serializers.ModelSerializer[Operation]):
    progress = ProgressSerializer(allow_null=True)

    class Meta:
        model = Operation
        fields = (
            "id",
            "kind",
            "title",
            "status",
            "progress",
            "message",
            "result_id",
            "created",
            "finished",
        )


class CurvePointSerializer(serializers.ModelSerializer[CurvePoint]):
    class Meta:
        model = CurvePoint
        fields = ("step", "epoch", "loss", "score")


def accepted(operation: Operation) -> Response:
    return Response(OperationSerializer(operation).data, status.HTTP_202_ACCEPTED)


class OperationViewSet(ReadOnlyModelViewSet[Operation]):
    """Imports, previews, training runs and evaluations. Poll one until it has finished."""

    queryset = Operation.objects.all()
    serializer_class = OperationSerializer
    permission_classes = (IsAdminUser,)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        """Stop a training run."""
        operation = self.get_object()
        cancel_training(operation, caller(request))
        return Response(OperationSerializer(operation).data)

    @extend_schema(responses=CurvePointSerializer(many=True))
    @action(detail=True, pagination_class=NumberedPages)
    def curve(self, request: Request, pk: str) -> Response:
        """A training run's loss and dev score after each epoch."""
        return paged(request, self.get_object().curve.order_by("pk"), CurvePointSerializer)


class EventSerializer(serializers.ModelSerializer[Event]):
    user = serializers.CharField(allow_null=True, help_text="Null for the command line.")

    class Meta:
        model = Event
        fields = ("id", "time", "user", "action", "subject")


class EventViewSet(ListModelMixin, GenericViewSet[Event]):
    """Who imported, activated or changed what, the latest first."""

    queryset = Event.objects.select_related("user")
    serializer_class = EventSerializer
    permission_classes = (IsAdminUser,)
