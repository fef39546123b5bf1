"""Training a model from the portal's corpora and collections, and checking an uploaded one."""

import math
import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from django.conf import settings

from annotator.devices import choose_device
from annotator.entity_types import ENTITY_TYPES
from annotator.methods import METHODS
from annotator.models import Model
from annotator.pipeline import Annotator
from annotator.stages import stage_with
from annotator.training.materials import NON_COMMERCIAL, Gold, Materials, Point
from annotator.training.run import train_model
from dictionaries.files import InputError
from portal.corpora.models import Corpus, CorpusDocument, fingerprint
from portal.jobs.example import EXAMPLE
from portal.leases import LeaseLostError
from portal.operations.models import Operation
from portal.operations.running import Outcome
from portal.outages import is_disk_full, is_outage
from portal.registry.managing import add_model, unpack_model
from portal.releases.models import Release
from portal.unlabeled.models import Collection


def train(operation: Operation, _: list[Path]) -> Outcome:
    """Its folder outlives a crash, so the next attempt on this machine resumes."""
    work, asked = settings.HOME.cache / "training" / str(operation.pk), operation.arguments
    work.mkdir(parents=True, exist_ok=True)
    try:
        method = METHODS[asked["method"]]
        command = f"{method.name}, trained in the portal{', as a quick trial' * asked['quick']}"
        model = train_model(method, _materials(operation, work), work / "model", command)
        with operation.still_held():
            stored = add_model(model, asked["name"], operation.user)
    except Exception as error:
        ours = operation.held().exists() or Operation.objects.get(pk=operation.pk).finished
        if ours and (is_disk_full(error) or not is_outage(error)):
            shutil.rmtree(work)  # it failed or was cancelled, and no other worker has taken it up
        raise
    shutil.rmtree(work)
    return Outcome(f"{stored} is trained.", stored.pk, stored.get_absolute_url())


def _materials(operation: Operation, work: Path) -> Materials:
    asked = operation.arguments
    try:
        release = Release.objects.get(pk=asked["release"])
        corpora = [Corpus.objects.get(pk=id_) for id_ in asked["corpora"]]
        collections = [Collection.objects.get(pk=id_) for id_ in asked["collections"]]
    except (Release.DoesNotExist, Corpus.DoesNotExist, Collection.DoesNotExist):
        raise InputError("Its release, a corpus or a collection was deleted.") from None
    entity_type, vocabulary = ENTITY_TYPES[release.type], release.vocabulary()
    held_out = CorpusDocument.held_out()
    dev = [] if "dev" in asked["splits"] else ["dev"]

    def gold(corpus: Corpus) -> Gold:
        splits = (corpus.gold(own, entity_type, vocabulary) for own in (asked["splits"], dev))
        train, tuning = (
            [d for d in split if not {d.id, fingerprint(d.text)} & held_out] for split in splits
        )
        return Gold(corpus.name, train, tuning)

    def texts(collection: Collection) -> Iterator[str]:
        rows = collection.texts.exclude(source__in=NON_COMMERCIAL).order_by("key")
        for key, text in rows.values_list("key", "text").iterator(2000):
            if not {key, fingerprint(text)} & held_out:
                yield text

    return Materials(
        entity_type,
        list(map(gold, corpora)),
        {collection.name: partial(texts, collection) for collection in collections},
        [vocabulary],
        choose_device(settings.DEVICE),
        work,
        partial(_report, operation),
        asked["quick"],
    )


def _report(operation: Operation, point: Point) -> None:
    """This is also where a cancelled run finds out."""
    # A run that makes headway is not one that crashes its worker, however often it is restarted.
    held = operation.held()
    if not (held.update(attempts=1) if point.epoch else held.exists()):
        raise LeaseLostError
    if point.loss is not None and not math.isfinite(point.loss):
        raise InputError(f"{point.step}: the loss is no longer a number.")
    operation.report(f"{point.step}, epoch {point.epoch}" if point.epoch else point.step)
    if point.epoch:
        figures = {"loss": point.loss, "score": point.score}
        operation.curve.update_or_create(defaults=figures, step=point.step, epoch=point.epoch)


def add_upload(operation: Operation, files: list[Path]) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        model = unpack_model(files[0], Path(folder))
        operation.report("Trying the model")
        _try(model)
        stored = add_model(model, operation.arguments["name"], operation.user)
    return Outcome(f"{stored} is added.", stored.pk, stored.get_absolute_url())


def _try(model: Model) -> None:
    try:
        vocabulary = Release.objects.get(type=model.card.type, active=True).vocabulary()
        stage = stage_with(model, vocabulary, choose_device(settings.DEVICE), settings.HOME.cache)
        stage.normalizer.normalize(["an unknown name"])
        list(Annotator([stage]).annotate([EXAMPLE]))
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"This is not a model that Nomena can run ({type(error).__name__})."
        ) from error
