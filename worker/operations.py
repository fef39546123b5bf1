"""What each kind of operation does."""

from collections.abc import Callable, Iterable
from pathlib import Path

from django.urls import reverse

from annotator.documents import AnnotatedDocument, Document
from dictionaries.sources import SOURCES
from portal.corpora.importing import import_corpus
from portal.jobs.example import EXAMPLE
from portal.jobs.models import Job
from portal.jobs.setups import setup_with
from portal.operations.models import Operation
from portal.operations.running import Outcome
from portal.previews.models import Preview
from portal.previews.previewing import work_out
from portal.releases.importing import import_release
from portal.unlabeled.importing import import_collection
from worker import evaluations, training
from worker.annotators import annotator_for


def _release(operation: Operation, files: list[Path]) -> Outcome:
    source = SOURCES[operation.arguments["source"]]
    release, message = import_release(source, files[0], operation.user, operation.report)
    operation.report("Indexing the names")
    annotator = annotator_for([setup_with(release).pk])
    annotator.normalize(["name"], release.type)
    list(annotator.annotate([EXAMPLE]))
    return Outcome(message, release.pk, reverse("preview", args=[release.pk]))


def _corpus(operation: Operation, files: list[Path]) -> Outcome:
    operation.report("Reading the documents")
    corpus, message = import_corpus(files, **operation.arguments, user=operation.user)
    return Outcome(message, corpus.pk, corpus.get_absolute_url())


def _collection(operation: Operation, files: list[Path]) -> Outcome:
    name = operation.arguments["name"]
    collection, message = import_collection(name, files, operation.user, operation.report)
    return Outcome(message, collection.pk, reverse("collections"))


def _preview(operation: Operation, _: list[Path]) -> Outcome:
    if not (preview := Preview.objects.filter(operation=operation).first()):
        return Outcome("One of the releases was deleted.")
    preview.operation, setup = operation, setup_with(preview.release)

    def annotate(job: Job, documents: Iterable[Document]) -> Iterable[AnnotatedDocument]:
        return annotator_for([setup.pk], job.table_pin).annotate(documents)

    work_out(preview, annotate, operation.report)
    release = preview.release
    return Outcome("", release.pk, reverse("preview", args=[release.pk]))


RUNNERS: dict[str, Callable[[Operation, list[Path]], Outcome]] = {
    Operation.Kind.RELEASE: _release,
    Operation.Kind.CORPUS: _corpus,
    Operation.Kind.COLLECTION: _collection,
    Operation.Kind.MODEL: training.add_upload,
    Operation.Kind.PREVIEW: _preview,
    Operation.Kind.TRAINING: training.train,
    Operation.Kind.EVALUATION: evaluations.evaluate,
}
