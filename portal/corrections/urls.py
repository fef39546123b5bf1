from django.urls import include, path

from portal.corrections import panels, views

_MENTION = "documents/<int:position>/<slug:kind>/<int:start>/"
_job = [
    path(_MENTION, panels.mention, name="mention"),
    path(f"{_MENTION}alike/", views.alike, name="like-mentions"),
    path("documents/<int:position>/add/", panels.addition, name="add-mention"),
    path("search/", panels.search_concepts, name="job-concept-search"),
    path("review/", views.queue, name="job-review"),
    path("corrections/", views.history, name="job-corrections"),
    path("corrections/new/", views.decide, name="correct"),
    path("corrections/<int:correction_id>/undo/", views.undo, name="undo-correction"),
    path("corpus/", views.save_corpus, name="job-corpus"),
]
urlpatterns = [path("jobs/<uuid:job_id>/", include(_job))]
