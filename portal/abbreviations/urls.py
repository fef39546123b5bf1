from django.urls import path

from portal.abbreviations import views

urlpatterns = [
    path("", views.tables, name="abbreviation-tables"),
    path("import/", views.import_table, name="import-abbreviations"),
    path("<int:table_id>/", views.table, name="abbreviation-table"),
    path("<int:table_id>/entries/new/", views.edit_entry, name="add-abbreviation"),
    path("<int:table_id>/entries/<int:entry_id>/", views.edit_entry, name="edit-abbreviation"),
    path("<int:table_id>/export/<slug:format_name>/", views.export, name="export-abbreviations"),
    path("<int:table_id>/delete/", views.delete, name="delete-abbreviation-table"),
]
