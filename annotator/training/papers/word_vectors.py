"""Training Cho et al.'s normalizer, on word2vec's vectors or on GloVe's."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from annotator.evaluation.ranks import gold_names, rank_scores
from annotator.papers.normalizers import CosineScorer
from annotator.papers.ranking import RankingNormalizer, dictionary_names
from annotator.training.materials import Materials, Point, Trained
from annotator.training.papers.glove import train_glove
from annotator.training.papers.sentences import Text, TrainingText
from annotator.training.vectors import VectorSettings, kept_vectors, sentence_file

_KNOWN = Text.CORPUS | Text.DICTIONARY
_MODIFIED = Text.EVIDENCES | Text.MODIFIED_EVIDENCES
REGIMES = {
    "sl-only-training": _KNOWN,
    "ssl-all-abstracts": _KNOWN | Text.ALL_ABSTRACTS,
    "ssl-entity-abstracts": _KNOWN | Text.ENTITY_ABSTRACTS,
    "ssl-evidences": _KNOWN | Text.EVIDENCES,
    "ssl-modified-evidences": _KNOWN | _MODIFIED,
    "ssl-only-modified-evidences": Text.DICTIONARY | _MODIFIED,
}


def _settings(skip_gram: bool, window: int, width: int) -> VectorSettings:
    # Most names occur once, and each must get a vector.
    return VectorSettings(width, window, skip_gram, epochs=5, min_count=1)


DEFAULT = _settings(False, 8, 200)  # what the paper compares its regimes with
FOR_DISEASES = _settings(True, 5, 300)  # what its own search chose
# With its choice for plants, and one more skip-gram.
SEARCH = (DEFAULT, _settings(False, 7, 200), FOR_DISEASES, _settings(True, 3, 100))


def train_word_vectors(
    materials: Materials, parts: Text, search: Sequence[VectorSettings] = (DEFAULT,)
) -> Trained:
    """Of several settings, the one with the best F-score at rank 1 on the dev split is kept."""
    scores, best = {}, None
    for settings in search[:1] if materials.quick else search:
        name = f"{materials.type.name}-{parts.value}-{settings}.bin".replace(" ", "")
        path = materials.work / name
        vectors = kept_vectors(path, lambda: TrainingText(parts, materials), settings, materials)
        scores[str(settings)] = score = _dev_score(vectors.index_to_key, vectors.vectors, materials)
        materials.report(Point("Settings tried", len(scores), score=score))
        if best is None or score > best[0]:
            best = score, settings, vectors
    assert best is not None
    _, settings, vectors = best
    chosen = {"vectors": settings, "dev_f1_by_settings": scores}
    weights = {"vectors": vectors.vectors.astype(np.float16)}
    return Trained("word-vectors", chosen, weights, vectors.index_to_key)


def train_glove_vectors(materials: Materials) -> Trained:
    with sentence_file(TrainingText(REGIMES["ssl-modified-evidences"], materials)) as corpus:
        words, table, settings = train_glove(corpus, materials)
    return Trained(
        "word-vectors", {"glove": settings}, {"vectors": table.astype(np.float16)}, words
    )


def _dev_score(words: list[str], table: NDArray[np.float32], materials: Materials) -> float:
    names = dictionary_names(materials.vocabulary)
    normalizer = RankingNormalizer(
        materials.vocabulary, names, names, CosineScorer(words, table, names)
    )
    return rank_scores(normalizer, gold_names(materials.dev, materials.vocabulary, normalizer))[
        0
    ].f1
