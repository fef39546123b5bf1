from django.db import models

from annotator.documents import Document


class Article(models.Model):
    """PubMed's own text, shared by all projects. What users supply never reaches this table."""

    pmid = models.PositiveIntegerField(primary_key=True)
    title = models.TextField()
    text = models.TextField()

    def document(self) -> Document:
        return Document(str(self.pmid), self.text, self.title)
