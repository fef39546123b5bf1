"""What each shipped model is trained on, and with which settings."""

from dataclasses import dataclass

from msgspec.structs import replace

from annotator.recognition.network import Shape
from annotator.training.examples import Noise
from annotator.training.names import EncoderSettings
from annotator.training.ranker import RankerSettings
from annotator.training.tagger import TaggerSettings
from annotator.training.vectors import VectorSettings

# A narrow window groups words by their role in a phrase, which is what a tagger needs.
VECTORS = VectorSettings(width=128, window=3, skip_gram=True, epochs=10, negative=8)


@dataclass(frozen=True, slots=True)
class Recipe:
    corpora: tuple[str, ...]  # in a data folder
    with_medic: bool
    words: int  # how many of the most frequent words keep their vectors
    teachers: tuple[TaggerSettings, ...]
    tagger: TaggerSettings
    encoder: EncoderSettings
    ranker: RankerSettings
    threshold: float  # the probability below which the answer is "no concept"
    distant: int  # unlabeled abstracts that rules label, as one more corpus


_TEACHER = TaggerSettings(
    Shape(128, 128, conventions=3, recurrent=True), 40, Noise(0.25, 0.5, 0.25)
)
# Every number here was chosen on the corpora's tuning splits.
RECIPES = {
    "disease": Recipe(
        corpora=("ncbi", "cdr", "biored"),
        with_medic=True,
        words=90_000,
        teachers=(_TEACHER, replace(_TEACHER, seed=2)),
        tagger=TaggerSettings(
            Shape(128, 128, conventions=3),
            45,
            Noise(0.25, 0.5, 0.2),
            unlabeled=8,
            sequence_epochs=12,
        ),
        encoder=EncoderSettings(40_000, 128, steps=4000, synonyms=True, tuning_steps=300),
        ranker=RankerSettings(),
        threshold=0.5,
        distant=500,
    ),
    "plant": Recipe(
        corpora=("s1000", "ppr"),
        with_medic=False,
        words=90_000,
        teachers=(),
        tagger=TaggerSettings(
            Shape(64, 64, character_channels=48, sieve=-3.5),
            18,
            Noise(0.6, 0.7, 0.2, false_matches=0.01),
        ),
        encoder=EncoderSettings(16_000, 64, steps=1000, synonyms=False),
        ranker=RankerSettings(folds=2, listed=1500, unlisted=1500, withheld=0.03),
        threshold=0.7,
        distant=4000,
    ),
}
