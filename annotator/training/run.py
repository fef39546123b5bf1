"""From a method and its materials to a model folder with its card."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import msgspec
from msgspec.structs import replace

from annotator.documents import Document
from annotator.evaluation.metrics import Comparison
from annotator.methods import Method
from annotator.models import Card, Model
from annotator.pipeline import Annotator
from annotator.stages import Stage, stage_with
from annotator.training import defaults
from annotator.training.materials import Materials, Point, Trained
from annotator.training.papers import baselines, word_vectors
from annotator.training.papers.mcnn import train_mcnn
from dictionaries.files import InputError

_TRAINERS: dict[str, Callable[[Materials], Trained]] = {
    "default-recognizer": defaults.train_recognizer,
    "default-normalizer": defaults.train_normalizer,
    "mcnn": train_mcnn,
    "mcnn-star": partial(train_mcnn, lexicon=False, postprocessing=False),
    "mcnn-no-char": partial(train_mcnn, characters=False),
    "mcnn-no-lexicon": partial(train_mcnn, lexicon=False),
    "mcnn-no-mls": partial(train_mcnn, neighbour_weight=0.0),
    "mcnn-no-postprocessing": partial(train_mcnn, postprocessing=False),
    **{
        n: partial(word_vectors.train_word_vectors, parts=p)
        for n, p in word_vectors.REGIMES.items()
    },
    "ssl-modified-evidences": partial(
        word_vectors.train_word_vectors,
        parts=word_vectors.REGIMES["ssl-modified-evidences"],
        search=word_vectors.SEARCH,
    ),
    "glove": word_vectors.train_glove_vectors,
    "dnorm": baselines.train_dnorm,
    "priority-lookup": baselines.train_priority_lookup,
}


def train_model(
    method: Method, materials: Materials, folder: Path, command: str, *, score: bool = True
) -> Model:
    """Train a model and put its dev scores on its card, unless the folder has it already."""
    if not (folder / "card.json").exists():
        if not any(document.spans for document in materials.train):
            raise InputError(f"The training split has no {materials.type.name} mentions.")
        if method.needs_text and not materials.unlabeled:
            raise InputError(f"{method.title} needs unlabeled text.")
        trained = _TRAINERS[method.name](materials)
        uses_text = method.needs_text or method.role == "recognizer"
        card = Card(
            type=materials.type.name,
            role=method.role,
            method=trained.implementation,
            settings=msgspec.to_builtins(trained.settings),
            trained_on=[
                f"{corpus.name}, {len(corpus.train)} documents" for corpus in materials.corpora
            ]
            + [f"{v.source} of {v.date or 'no date'}" for v in materials.vocabularies]
            + [f"unlabeled text: {name}" for name in materials.unlabeled if uses_text],
            command=command,
        )
        Model.save(folder, card, trained.weights, trained.words)
    model = Model(folder)
    materials.report(Point("Scoring"))
    dev = {f"{corpus.name} tuning": corpus.dev for corpus in materials.corpora if corpus.dev}
    return with_scores(model, dev, materials) if score and not model.card.scores else model


def with_scores(model: Model, splits: dict[str, list[Document]], materials: Materials) -> Model:
    scores = {
        name: own for name, split in splits.items() if (own := _scores(model, split, materials))
    }
    return model.with_card(replace(model.card, scores=model.card.scores | scores))


def stage_of(model: Model, materials: Materials) -> Stage:
    return stage_with(model, materials.vocabulary, materials.device, materials.work / "cache")


def _scores(model: Model, documents: Sequence[Document], materials: Materials) -> dict[str, float]:
    annotator = Annotator([stage_of(model, materials)])
    if model.card.role == "recognizer":
        found = Comparison(
            list(annotator.annotate(documents)), materials.type, materials.vocabulary
        )
        return found.counts()["mention"].scores("mention")
    linked = Comparison(list(annotator.link(documents)), materials.type, materials.vocabulary)
    return {"top1": linked.top(1), "top5": linked.top(5)} if any(linked.gold.values()) else {}
