from django.urls import include, path

from portal.jobs import views

_job = [
    path("", views.job, name="job"),
    path("progress/", views.progress, name="job-progress"),
    path("retry/", views.retry, name="job-retry"),
    path("rerun/", views.rerun, name="job-rerun"),
    path("changes/", views.changes, name="job-changes"),
    path("export/<slug:format_name>/", views.export, name="job-export"),
    path("documents/<int:position>/", views.document, name="document"),
    path("documents/<int:position>/<slug:kind>/<int:start>/", views.mention, name="mention"),
]
urlpatterns = [
    path("", views.home, name="home"),
    path("example/", views.example, name="example"),
    path("jobs/", views.jobs, name="jobs"),
    path("jobs/<uuid:job_id>/", include(_job)),
]
