import hashlib
import re
from collections.abc import Sequence
from typing import Self

import msgspec
from django.db import models
from django.urls import reverse
from msgspec.structs import replace

from annotator.documents import Document, Span
from annotator.entity_types import EntityType
from annotator.evaluation.corpora import SPLITS
from dictionaries.folding import fold
from dictionaries.vocabulary import Vocabulary
from portal.accounts.models import Project, Role, User

PMID = r"^\d{5,9}$"  # a shorter number is more likely a corpus's own numbering


def fingerprint(text: str) -> str:
    """Corpora space their punctuation differently, so only letters and digits count."""
    return hashlib.blake2b(re.sub(r"\W+", "", fold(text)).encode(), digest_size=16).hexdigest()


class CorpusQuerySet(models.QuerySet["Corpus"]):
    def visible_to(self, user: User) -> Self:
        return self.filter(models.Q(project=None) | models.Q(project__in=user.projects.all()))


class Corpus(models.Model):
    """Everyone's, unless it was saved from a project's documents and kept to that project."""

    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="corpora")
    name = models.CharField(max_length=100)
    public_name = models.CharField(max_length=100)  # if it is one of the public corpora
    credit = models.TextField()
    checksum = models.CharField(max_length=64)  # of its documents
    findings = models.JSONField()  # what the import found wrong: [kind, document, detail]
    tallies = models.JSONField()  # its spans, counted: [split, label, ids, how many]
    imported = models.DateTimeField(auto_now_add=True)

    objects = CorpusQuerySet.as_manager()

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["project", "name"], name="one_corpus_a_name"),
            models.UniqueConstraint(
                fields=["name"], condition=models.Q(project=None), name="one_shared_corpus_a_name"
            ),
        )

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("corpus", args=[self.pk])

    def deletable_by(self, user: User) -> bool:
        editors = user.projects_as(Role.EDITOR).filter(pk=self.project_id or 0)
        return editors.exists() if self.project_id else user.is_staff

    def search(self, split: str, query: str) -> models.QuerySet["CorpusDocument"]:
        """The documents of a split, or of all, that have the query as their id or in their text."""
        found = self.documents.filter(models.Q(identifier=query) | models.Q(text__icontains=query))
        return (found.filter(split=split) if split in SPLITS else found).order_by("pk")

    def gold(
        self, splits: Sequence[str], entity_type: EntityType, vocabulary: Vocabulary
    ) -> list[Document]:
        """The documents of some splits, with the spans of one type."""
        documents = (
            row.document() for row in self.documents.filter(split__in=splits).order_by("pk")
        )
        return [replace(d, spans=tuple(entity_type.spans(d, vocabulary.rows))) for d in documents]


class CorpusDocument(models.Model):
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="documents")
    split = models.CharField(max_length=10)
    identifier = models.TextField(db_index=True)
    fingerprint = models.CharField(max_length=32, db_index=True)
    title = models.TextField()
    text = models.TextField()
    spans = models.JSONField()  # every label is kept, also those of types that Nomena lacks

    @classmethod
    def held_out(cls) -> set[str]:
        """The fingerprints and PMIDs of every corpus's test documents."""
        test = cls.objects.filter(split="test")
        pmids = test.filter(identifier__regex=PMID).values_list("identifier", flat=True)
        return {*pmids, *test.values_list("fingerprint", flat=True)}

    def document(self) -> Document:
        spans = msgspec.convert(self.spans, tuple[Span, ...])
        return Document(self.identifier, self.text, self.title, spans)
