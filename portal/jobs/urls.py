from django.urls import include, path

from portal.jobs import views

_job = [
    path("", views.job, name="job"),
    path("progress/", views.progress, name="job-progress"),
    path("cancel/", views.cancel, name="job-cancel"),
    path("rename/", views.rename, name="job-rename"),
    path("delete/", views.delete, name="job-delete"),
    path("retry/", views.retry, name="job-retry"),
    path("rerun/", views.rerun, name="job-rerun"),
    path("changes/", views.changes, name="job-changes"),
    path("export/<slug:format_name>/", views.export, name="job-export"),
    path("documents/<int:position>/", views.document, name="document"),
]
urlpatterns = [
    path("jobs/", views.jobs, name="jobs"),
    path("jobs/<uuid:job_id>/", include(_job)),
]
