"""Training the default recognizer and normalizer."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from msgspec.structs import replace

from annotator.arrays import to_int8
from annotator.documents import Document
from annotator.recognition.features import WordVectors
from annotator.tokens import split_words, vector_key
from annotator.training.distant import label_plants, pure_botany
from annotator.training.materials import Materials, Trained
from annotator.training.names import learn_names, train_encoder
from annotator.training.recipes import RECIPES, VECTORS, Recipe
from annotator.training.tagger import train_tagger
from annotator.training.vectors import kept_vectors


def train_recognizer(materials: Materials) -> Trained:
    recipe = RECIPES[materials.type.name]
    corpora = [corpus.train for corpus in materials.corpora]
    last = len(recipe.tagger.heads) - 1
    heads = [recipe.tagger.heads[min(place, last)] for place in range(len(corpora))]
    settings = replace(
        recipe.tagger,
        epochs=materials.epochs(recipe.tagger.epochs),
        heads=(*heads, 0),
        shape=replace(
            recipe.tagger.shape, conventions=min(recipe.tagger.shape.conventions, len(corpora))
        ),
    )
    vectors = _word_vectors(recipe, materials)
    tagger = train_tagger([*corpora, _distant(recipe, materials)], vectors, settings, materials)
    weights = {name: values.numpy() for name, values in tagger.state_dict().items()}
    return Trained("convolutional", settings, weights | {"vectors": vectors.table}, vectors.words)


def train_normalizer(materials: Materials) -> Trained:
    recipe = RECIPES[materials.type.name]
    learned = learn_names(materials.train)
    encoder = replace(recipe.encoder, steps=materials.epochs(recipe.encoder.steps))
    table = train_encoder(learned, encoder, materials)
    settings = {"encoder": encoder, "ranking": recipe.ranking}
    return Trained("similarity", settings, {"pieces": to_int8(table)}, learned)


def _distant(recipe: Recipe, materials: Materials) -> list[Document]:
    botany = list(materials.texts("plants"))
    if materials.type.name != "plant":
        return pure_botany(botany, recipe.distant)
    medicine, starter = list(materials.texts("medicine")), materials.vocabularies[0]
    return label_plants(medicine, botany, starter, materials.train, recipe.distant)


def _word_vectors(recipe: Recipe, materials: Materials) -> WordVectors:
    """The vectors that both types share, cut to the recipe's words and principal components."""

    def sentences() -> Iterator[Iterator[str]]:
        key = cache(vector_key)
        texts = materials.texts() if materials.unlabeled else (d.text for d in materials.train)
        return (map(key, split_words(text)) for text in texts)

    vectors = kept_vectors(materials.work / "vectors.bin", sentences, VECTORS, materials)
    table = vectors.get_normed_vectors()[: recipe.words]
    table -= table.mean(0)
    components = np.linalg.eigh(table.T @ table).eigenvectors
    narrowed = table @ components[:, -recipe.tagger.shape.vector_width :]
    # Half-way to white, so that the strongest components neither clip nor drown the others.
    whitened = narrowed / np.sqrt(narrowed.std(0).clip(1e-6))
    return WordVectors(vectors.index_to_key[: recipe.words], to_int8(whitened))
