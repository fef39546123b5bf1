from django.urls import path

from portal.unlabeled import views

urlpatterns = [
    path("", views.collections, name="collections"),
    path("import/", views.import_collection, name="import-collection"),
    path("<int:collection_id>/delete/", views.delete, name="delete-collection"),
]
