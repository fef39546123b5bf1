from django.urls import include, path

from portal import errors, health
from portal.api.reference import reference
from portal.audit.views import audit
from portal.operations.views import operation
from portal.previews.views import preview

urlpatterns = [
    path("", include("portal.jobs.urls")),
    path("", include("portal.projects.urls")),
    path("", include("portal.submissions.urls")),
    path("", include("portal.overviews.urls")),
    path("", include("portal.corrections.urls")),
    path("", include("portal.workers.urls")),
    path("", include("portal.accounts.urls")),
    path("dictionaries/", include("portal.releases.urls")),
    path("dictionaries/<int:release_id>/preview/", preview, name="preview"),
    path("dictionaries/local/<slug:entity_type>/", include("portal.localnames.urls")),
    path("corpora/", include("portal.corpora.urls")),
    path("corpora/unlabeled/", include("portal.unlabeled.urls")),
    path("abbreviations/", include("portal.abbreviations.urls")),
    path("models/", include("portal.registry.urls")),
    path("models/training/", include("portal.training.urls")),
    path("evaluations/", include("portal.evaluations.urls")),
    path("audit/", audit, name="audit"),
    path("operations/<int:operation_id>/", operation, name="operation"),
    path("api/docs/", reference, name="api-docs"),
    path("api/v1/", include("portal.api.urls")),
    path("healthz", health.healthz, name="healthz"),
]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.server_error
