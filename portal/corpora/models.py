import msgspec
from django.db import models
from django.urls import reverse

from annotator.documents import Document, Span
from annotator.evaluation.corpora import SPLITS


class Corpus(models.Model):
    name = models.CharField(max_length=100, unique=True)
    credit = models.TextField()
    checksum = models.CharField(max_length=64)  # of its documents
    findings = models.JSONField()  # what the import found wrong: [kind, document, detail]
    tallies = models.JSONField()  # its spans, counted: [split, label, ids, how many]
    imported = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("corpus", args=[self.pk])

    def search(self, split: str, query: str) -> models.QuerySet["CorpusDocument"]:
        """The documents of a split, or of all, that have the query as their id or in their text."""
        found = self.documents.filter(models.Q(identifier=query) | models.Q(text__icontains=query))
        return (found.filter(split=split) if split in SPLITS else found).order_by("pk")


class CorpusDocument(models.Model):
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="documents")
    split = models.CharField(max_length=10)
    identifier = models.TextField(db_index=True)
    fingerprint = models.CharField(max_length=32, db_index=True)  # of its letters and digits
    title = models.TextField()
    text = models.TextField()
    spans = models.JSONField()  # every label is kept, also those of types that Nomena lacks

    def document(self) -> Document:
        spans = msgspec.convert(self.spans, tuple[Span, ...])
        return Document(self.identifier, self.text, self.title, spans)
