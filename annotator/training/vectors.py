"""Skip-gram word vectors (Mikolov et al. 2013), trained by gensim."""

import tempfile
from collections.abc import Iterable
from functools import cache

from gensim.models import KeyedVectors, Word2Vec

from annotator.tokens import split_words, vector_key


def train_vectors(texts: Iterable[str], *, width: int, epochs: int, threads: int) -> KeyedVectors:
    """Learn a vector for each word that occurs five times. The most frequent come first."""
    key = cache(vector_key)
    # gensim's threads scale only when they read from a file.
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as corpus:
        corpus.writelines(" ".join(map(key, split_words(text))) + "\n" for text in texts)
        corpus.flush()
        # A narrow window groups words by their role in a phrase, which is what a tagger needs.
        return Word2Vec(
            corpus_file=corpus.name,
            sg=1,
            vector_size=width,
            window=3,
            min_count=5,
            sample=1e-4,
            negative=8,
            epochs=epochs,
            workers=threads,
        ).wv
