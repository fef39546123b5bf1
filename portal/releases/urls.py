from django.urls import path

from portal.releases import views

urlpatterns = [
    path("", views.releases, name="releases"),
    path("import/<slug:source_name>/", views.import_release, name="import-release"),
    path("<int:release_id>/", views.release, name="release"),
    path("<int:release_id>/concepts/<concept_id>/", views.concept, name="concept"),
    path("<int:release_id>/activate/", views.activate, name="activate-release"),
    path("<int:release_id>/delete/", views.delete, name="delete-release"),
]
