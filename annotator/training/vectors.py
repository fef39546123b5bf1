"""Word vectors (Mikolov et al. 2013), trained by gensim."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from gensim.models import KeyedVectors, Word2Vec
from gensim.models.callbacks import CallbackAny2Vec
from msgspec import Struct

from annotator.arrays import draft_of
from annotator.training.materials import Materials, Point
from dictionaries.files import InputError

Sentences = Iterable[Iterable[str]]


class VectorSettings(Struct, frozen=True):
    width: int
    window: int
    skip_gram: bool
    epochs: int
    min_count: int = 5
    sample: float = 1e-4
    negative: int = 5

    def __str__(self) -> str:
        return (
            f"{'skip-gram' if self.skip_gram else 'CBOW'}, window {self.window}, width {self.width}"
        )


class _Reporter(CallbackAny2Vec):  # type: ignore[misc]
    def __init__(self, step: str, report: Callable[[Point], None]) -> None:
        self._step, self._report, self._epoch = step, report, 0

    def on_epoch_end(self, model: Word2Vec) -> None:
        self._epoch += 1
        words = model.corpus_total_words
        self._report(Point(self._step, self._epoch, model.get_latest_training_loss() / words))
        model.running_training_loss = 0  # it is a 32-bit sum, which stops growing once it is large


@contextmanager
def sentence_file(sentences: Sentences) -> Iterator[Path]:
    """A stream written out once, since it is read many times and gensim's threads need a file."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.writelines(" ".join(sentence) + "\n" for sentence in sentences)
        file.flush()
        yield Path(file.name)


def train_vectors(corpus: Path, settings: VectorSettings, materials: Materials) -> KeyedVectors:
    """The most frequent words come first."""
    model = Word2Vec(
        sg=int(settings.skip_gram),
        vector_size=settings.width,
        window=settings.window,
        min_count=settings.min_count,
        sample=settings.sample,
        negative=settings.negative,
        workers=torch.get_num_threads(),
    )
    model.build_vocab(corpus_file=str(corpus))
    if not len(model.wv):
        raise InputError("There is too little text to train word vectors. Add unlabeled text.")
    model.train(
        corpus_file=str(corpus),
        total_words=model.corpus_total_words,
        epochs=materials.epochs(settings.epochs),
        compute_loss=True,
        callbacks=[_Reporter(f"Word vectors ({settings})", materials.report)],
    )
    return model.wv


def kept_vectors(
    path: Path, sentences: Callable[[], Sentences], settings: VectorSettings, materials: Materials
) -> KeyedVectors:
    """The vectors at `path`, trained first if they are not there."""
    if not path.exists():
        with sentence_file(sentences()) as corpus, draft_of(path) as draft:
            train_vectors(corpus, settings, materials).save_word2vec_format(draft, binary=True)
    return KeyedVectors.load_word2vec_format(path, binary=True)
