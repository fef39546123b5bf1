from django.urls import include, path

from portal.corrections import panels, views

_job = [
    path("documents/<int:position>/<slug:kind>/<int:start>/", panels.mention, name="mention"),
    path("documents/<int:position>/add/", panels.addition, name="add-mention"),
    path("search/", panels.search_concepts, name="job-concept-search"),
    path("alike/<int:like>/", views.alike, name="like-mentions"),
    path("review/", views.queue, name="job-review"),
    path("corrections/", views.history, name="job-corrections"),
    path("corrections/new/", views.decide, name="correct"),
    path("corrections/<int:correction_id>/undo/", views.undo, name="undo-correction"),
    path("corpus/", views.save_corpus, name="job-corpus"),
]
urlpatterns = [path("jobs/<uuid:job_id>/", include(_job))]
