from django.urls import path
from drf_spectacular.views import SpectacularJSONAPIView
from rest_framework.routers import SimpleRouter

from portal.api import annotations, jobs

_router = SimpleRouter()
_router.register("jobs", jobs.JobViewSet, "job")

app_name = "api"
urlpatterns = [
    path("annotate/", annotations.annotate, name="annotate"),
    path("normalize/", annotations.normalize, name="normalize"),
    path("schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    *_router.urls,
]
