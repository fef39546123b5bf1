from django.urls import path

from portal.corpora import views

urlpatterns = [
    path("", views.corpora, name="corpora"),
    path("import/", views.import_corpus, name="import-corpus"),
    path("<int:corpus_id>/", views.corpus, name="corpus"),
    path("<int:corpus_id>/documents/", views.documents, name="corpus-documents"),
    path("<int:corpus_id>/delete/", views.delete, name="delete-corpus"),
]
