from django.urls import path

from portal.localnames import views

urlpatterns = [
    path("", views.local_names, name="local-names"),
    path("add/", views.add, name="add-local-name"),
    path("import/", views.upload, name="import-local-names"),
    path("export/", views.export, name="export-local-names"),
    path("<int:name_id>/remove/", views.remove, name="remove-local-name"),
]
