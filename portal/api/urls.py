from django.urls import path
from rest_framework.routers import SimpleRouter

from portal.api import (
    abbreviations,
    accounts,
    activity,
    annotations,
    corpora,
    jobs,
    local_names,
    models,
    projects,
    reference,
    releases,
    submissions,
    workers,
)

_router = SimpleRouter()
_router.register("jobs", jobs.JobViewSet, "job")
_router.register("releases", releases.ReleaseViewSet, "release")
_router.register("local-names", local_names.LocalNameViewSet, "local-name")
_router.register("corpora", corpora.CorpusViewSet, "corpus")
_router.register("collections", corpora.CollectionViewSet, "collection")
_router.register("abbreviation-tables", abbreviations.TableViewSet, "abbreviation-table")
_router.register(
    r"abbreviation-tables/(?P<table_id>\d{1,9})/entries", abbreviations.EntryViewSet, "abbreviation"
)
_router.register("models", models.StoredModelViewSet, "model")
_router.register("evaluations", models.EvaluationViewSet, "evaluation")
_router.register("operations", activity.OperationViewSet, "operation")
_router.register("audit", activity.EventViewSet, "event")

app_name = "api"
urlpatterns = [
    path("annotate/", annotations.annotate, name="annotate"),
    path("normalize/", annotations.normalize, name="normalize"),
    path("schema/", reference.schema, name="schema"),
    *accounts.urlpatterns,
    *projects.urlpatterns,
    *submissions.urlpatterns,
    *workers.urlpatterns,
    *_router.urls,
]
