from django.urls import path

from portal.registry import views

urlpatterns = [
    path("", views.models, name="models"),
    path("upload/", views.upload, name="upload-model"),
    path("<int:model_id>/", views.model, name="model"),
    path("<int:model_id>/download/", views.download, name="download-model"),
    path("<int:model_id>/promote/", views.promote, name="promote-model"),
    path("<int:model_id>/delete/", views.delete, name="delete-model"),
]
