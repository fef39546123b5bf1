"""The base of the calls under one job."""

from rest_framework.viewsets import GenericViewSet

from portal.api.authentication import caller
from portal.jobs.managing import editable_job, visible_job
from portal.jobs.models import Job
from portal.overviews.filters import filters_from
from portal.overviews.selection import Selection


class JobCalls(GenericViewSet[Job]):
    queryset = Job.objects.none()
    lookup_value_regex = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"

    def visible(self) -> Job:
        return visible_job(caller(self.request), self.kwargs["pk"])

    def editable(self) -> Job:
        return editable_job(caller(self.request), self.kwargs["pk"])

    def selection(self) -> Selection:
        return Selection(self.visible(), filters_from(self.request.query_params))
