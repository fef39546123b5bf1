"""The base of the calls under one job."""

from collections.abc import Callable
from typing import Any, TypeVar

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.viewsets import GenericViewSet

from portal.api.authentication import caller
from portal.jobs.managing import editable_job, visible_job
from portal.jobs.models import Job
from portal.overviews.filters import FiltersSerializer, filters_from
from portal.overviews.selection import Selection

_Call = TypeVar("_Call", bound=Callable[..., Any])
FORMAT = r"(?P<format_name>[\w-]+)"


def export_schema(writers: Any, *parameters: Any) -> Callable[[_Call], _Call]:
    named = OpenApiParameter("format_name", location="path", enum=list(writers))
    return extend_schema(
        parameters=[named, FiltersSerializer, *parameters],
        responses={(200, writer.media_type): OpenApiTypes.BINARY for writer in writers.values()},
    )


class JobCalls(GenericViewSet[Job]):
    queryset = Job.objects.none()
    lookup_value_regex = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"

    def visible(self) -> Job:
        return visible_job(caller(self.request), self.kwargs["pk"])

    def editable(self) -> Job:
        return editable_job(caller(self.request), self.kwargs["pk"])

    def selection(self) -> Selection:
        return Selection(self.visible(), filters_from(self.request.query_params))
