"""What admins have started and done."""

from typing import Any

from rest_framework import serializers, status
from rest_framework.mixins import ListModelMixin
from rest_framework.permissions import IsAdminUser
from rest_framework.response import Response
from rest_framework.viewsets import GenericViewSet, ReadOnlyModelViewSet

from portal.audit.models import Event
from portal.operations.models import Operation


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


def accepted(operation: Operation) -> Response:
    return Response(OperationSerializer(operation).data, status.HTTP_202_ACCEPTED)


class OperationViewSet(ReadOnlyModelViewSet[Operation]):
    """Imports and previews. Poll one until its status is done or failed."""

    queryset = Operation.objects.all()
    serializer_class = OperationSerializer
    permission_classes = (IsAdminUser,)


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
