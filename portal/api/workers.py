"""What an admin, or their monitoring, needs to know of the workers."""

from typing import Any, get_args

from django.http import HttpResponse
from django.urls import path
from drf_spectacular.utils import extend_schema
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from rest_framework import serializers
from rest_framework.decorators import api_view, permission_classes
from rest_framework.permissions import IsAdminUser
from rest_framework.request import Request
from rest_framework.response import Response

from portal.workers.heartbeats import State
from portal.workers.metrics import exposition
from portal.workers.status import current_status


class WorkerSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    host = serializers.CharField()
    queue = serializers.CharField()
    device = serializers.CharField()
    state = serializers.ChoiceField(get_args(State))
    annotated = serializers.IntegerField(help_text="Documents, since it started.")
    problem = serializers.CharField(allow_blank=True, help_text="What keeps it from working.")


class QueueSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    workers = serializers.IntegerField()
    waiting = serializers.IntegerField(help_text="Chunks, operations or calls that nobody holds.")
    documents = serializers.IntegerField(allow_null=True, help_text="Those still to be done.")


class WorkersSerializer(serializers.Serializer[Any]):
    problems = serializers.ListField(child=serializers.CharField(), help_text="As in /healthz.")
    workers = WorkerSerializer(many=True)
    queues = QueueSerializer(many=True)
    documents_per_second = serializers.FloatField(help_text="Over the last 15 seconds.")
    annotated_by_minute = serializers.ListField(
        child=serializers.IntegerField(), help_text="For half an hour, the latest last."
    )


@extend_schema(responses=WorkersSerializer)
@api_view(["GET"])
@permission_classes([IsAdminUser])
def workers(request: Request) -> Response:
    """The workers, their devices, the queues' depths and the throughput."""
    return Response(WorkersSerializer(current_status()).data)


@extend_schema(responses={(200, "text/plain"): str})
@api_view(["GET"])
@permission_classes([IsAdminUser])
def metrics(request: Request) -> HttpResponse:
    """The same, and the number of jobs, for Prometheus."""
    return HttpResponse(exposition(), content_type=CONTENT_TYPE_PLAIN_0_0_4)


urlpatterns = [path("workers/", workers, name="workers"), path("metrics/", metrics, name="metrics")]
