from django.urls import include, path

from portal.overviews import views

_job = [
    path("overview/", views.overview, name="job-overview"),
    path("overview/export/<slug:format_name>/", views.export_concepts, name="job-concepts-export"),
    path("suggestions/", views.suggestions, name="job-suggestions"),
    path("concepts/<path:concept_id>/", views.concept, name="job-concept"),
    path("map/", views.pair_map, name="job-map"),
    path("map/evidence/", views.evidence, name="job-evidence"),
    path("map/export/<slug:format_name>/", views.export_pairs, name="job-pairs-export"),
]
urlpatterns = [path("jobs/<uuid:job_id>/", include(_job))]
