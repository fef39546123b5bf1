"""What each shipped model is trained on, and with which settings."""

from dataclasses import dataclass

from annotator.normalization.similarity import Ranking
from annotator.recognition.network import Shape
from annotator.training.names import EncoderSettings
from annotator.training.tagger import TaggerSettings
from annotator.training.vectors import VectorSettings

# A narrow window groups words by their role in a phrase, which is what a tagger needs.
VECTORS = VectorSettings(width=128, window=3, skip_gram=True, epochs=10, negative=8)


@dataclass(frozen=True, slots=True)
class Recipe:
    corpora: tuple[str, ...]  # in a data folder
    with_medic: bool
    words: int  # how many of the most frequent words keep their vectors
    tagger: TaggerSettings
    encoder: EncoderSettings
    ranking: Ranking
    distant: int  # unlabeled abstracts that rules label, as one more corpus


# Every number here was chosen on the corpora's tuning splits.
RECIPES = {
    "disease": Recipe(
        corpora=("ncbi", "cdr", "biored"),
        with_medic=True,
        words=90_000,
        tagger=TaggerSettings(
            Shape(128, channels=128, conventions=2),
            epochs=60,
            heads=(0, 1, 2),
            swapped_documents=0.25,
            dropout=0.25,
            caution=1.0,
        ),
        encoder=EncoderSettings(buckets=40_000, width=128, steps=4000, synonyms=True),
        ranking=Ranking(spelling=0.1, popularity=0.06, threshold=0.68),
        distant=500,
    ),
    "plant": Recipe(
        corpora=("s1000", "ppr"),
        with_medic=False,
        words=90_000,
        tagger=TaggerSettings(
            Shape(64, channels=64, character_channels=48),
            epochs=20,
            heads=(0, 0),
            lexicon_noise=0.01,
            swapped_documents=0.6,
            swapped_mentions=0.7,
        ),
        encoder=EncoderSettings(buckets=16_000, width=64, steps=1000, synonyms=False),
        ranking=Ranking(spelling=0.6, popularity=0.0, threshold=0.85),
        distant=3000,
    ),
}
