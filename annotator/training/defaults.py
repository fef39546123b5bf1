"""Training the default recognizer and normalizer."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from annotator.arrays import to_int8
from annotator.documents import Document
from annotator.keys import name_key
from annotator.normalization.index import LearnedName
from annotator.recognition.words import WordVectors
from annotator.tokens import split_words, vector_key
from annotator.training.common_names import mine_common_names
from annotator.training.distant import label_plants, pure_botany
from annotator.training.examples import Examples
from annotator.training.materials import Materials, Trained
from annotator.training.names import learn_names, train_encoder
from annotator.training.ranker import set_exam, train_ranker
from annotator.training.recipes import RECIPES, VECTORS, Recipe
from annotator.training.tagger import Learner, Lessons, TaggerSettings, train_tagger
from annotator.training.vectors import kept_vectors


def train_recognizer(materials: Materials) -> Trained:
    """Teachers learn from the gold, and then the small tagger from the gold and from them."""
    recipe = RECIPES[materials.type.name]
    common = [learned.name for learned in _common_names(materials)]
    conventions = min(recipe.tagger.shape.conventions, len(materials.corpora))
    gold = [
        (document, min(place, conventions - 1))
        for place, corpus in enumerate(materials.corpora)
        for document in corpus.train
    ] + [(document, 0) for document in _distant(recipe, materials, common)]
    examples = Examples(_word_vectors(recipe, materials), materials, common)

    def trained(name: str, settings: TaggerSettings, lessons: Lessons) -> Learner:
        settings = replace(settings, shape=replace(settings.shape, conventions=conventions))
        return train_tagger(name, lessons, examples, settings, materials)

    texts = list(materials.texts()) if recipe.teachers else []
    teachers = [
        trained(f"Teacher {number}", settings, Lessons(gold))
        for number, settings in enumerate(recipe.teachers if texts else (), 1)
    ]
    student = trained("Tagger", recipe.tagger, Lessons(gold, texts, teachers))
    weights = {name: values.numpy() for name, values in student.finished().state_dict().items()}
    weights["vectors"], words = examples.vectors.table, examples.vectors.words
    return Trained("convolutional", student.settings, weights, {"vectors": words, "names": common})


def train_normalizer(materials: Materials) -> Trained:
    recipe = RECIPES[materials.type.name]
    encoder = replace(recipe.encoder, steps=materials.epochs(recipe.encoder.steps))
    tuning = replace(encoder, steps=materials.epochs(encoder.tuning_steps), learning_rate=0.01)
    start, common = train_encoder([], encoder, materials), _common_names(materials)

    def learning(names: list[LearnedName]) -> tuple[list[LearnedName], NDArray[np.float32]]:
        table = train_encoder(names, tuning, materials, start) if encoder.tuning_steps else start
        taught = {name_key(learned.name) for learned in names}
        others = [learned for learned in common if name_key(learned.name) not in taught]
        return names + others, to_int8(table).astype(np.float32)

    ranker = train_ranker(set_exam(learning, recipe.ranker, materials), recipe.ranker)
    learned, table = learning(learn_names(materials.train))
    settings = {"encoder": encoder, "ranker": recipe.ranker, "threshold": recipe.threshold}
    weights = ranker._asdict() | {"pieces": table.astype(np.int8)}
    return Trained("similarity", settings, weights, learned)


def _common_names(materials: Materials) -> list[LearnedName]:
    if materials.type.name != "plant":
        return []
    return mine_common_names(list(materials.texts("plants")), materials.vocabularies[0])


def _distant(recipe: Recipe, materials: Materials, common: list[str]) -> list[Document]:
    botany = list(materials.texts("plants"))
    if materials.type.name != "plant":
        return pure_botany(botany, recipe.distant)
    medicine, starter = list(materials.texts("medicine")), materials.vocabularies[0]
    return label_plants(medicine, botany, starter, common, materials.train, recipe.distant)


def _word_vectors(recipe: Recipe, materials: Materials) -> WordVectors:
    """The vectors that both types share, cut to the recipe's words and principal components."""

    def sentences() -> Iterator[Iterator[str]]:
        texts = materials.texts() if materials.unlabeled else (d.text for d in materials.train)
        return (map(vector_key, split_words(text)) for text in texts)

    vectors = kept_vectors(materials.work / "vectors.bin", sentences, VECTORS, materials)
    table = vectors.get_normed_vectors()[: recipe.words]
    table -= table.mean(0)
    components = np.linalg.eigh(table.T @ table).eigenvectors
    narrowed = table @ components[:, -recipe.tagger.shape.vector_width :]
    # Half-way to white, so that the strongest components neither clip nor drown the others.
    whitened = narrowed / np.sqrt(narrowed.std(0).clip(1e-6))
    return WordVectors(vectors.index_to_key[: recipe.words], to_int8(whitened))
