from django.urls import include, path

from portal import errors, health

urlpatterns = [
    path("", include("portal.jobs.urls")),
    path("account/", include("portal.accounts.urls")),
    path("dictionaries/", include("portal.releases.urls")),
    path("api/v1/", include("portal.api.urls")),
    path("healthz", health.healthz, name="healthz"),
]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.server_error
