import itertools

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from annotator.documents import Span
from annotator.recognition import labels
from annotator.recognition.labels import BEGINS, ENDS, INSIDE, LABELS, OUTSIDE, SINGLE
from annotator.recognition.lexicon import Lexicon, word_hash
from annotator.tokens import split_words, tokenize
from annotator.training.sequences import sequence_loss
from dictionaries.medic import read_medic


def is_legal(sequence):
    steps = itertools.pairwise((OUTSIDE, *sequence, OUTSIDE))
    return all((a in (BEGINS, INSIDE)) == (b in (INSIDE, ENDS)) for a, b in steps)


@given(arrays(np.float32, st.tuples(st.integers(1, 5), st.just(5)), elements=st.integers(-3, 3)))
def test_decoding_finds_the_best_legal_sequence(scores):
    def total(sequence):
        return scores[np.arange(len(scores)), sequence].sum()

    spans = [Span(2 * first, 2 * last + 1, "") for first, last in labels.decode(scores)]
    decoded = labels.encode(tokenize("a " * len(scores)), spans)
    legal = filter(is_legal, itertools.product(LABELS, repeat=len(scores)))
    assert total(decoded) == max(map(total, legal))


def test_a_span_that_cuts_a_token_takes_all_of_it():
    encoded = labels.encode(
        tokenize("mild gouty joint pain now"), [Span(5, 9, ""), Span(11, 21, "")]
    )
    assert encoded.tolist() == [OUTSIDE, SINGLE, BEGINS, ENDS, OUTSIDE]


def test_the_lexicon_marks_every_match_across_hyphens_and_plurals(medic_file):
    words = split_words("No lung-cancers and no lung")
    hashes = np.array(list(map(word_hash, words)), np.uint64)
    features = Lexicon.of(read_medic(medic_file)).features(hashes).reshape(len(words), 4, -1)
    places = [np.flatnonzero(token.any(1)).tolist() for token in features]
    assert places == [[], [0], [], [2, 3], [], [], []]


def test_the_sequence_loss_counts_only_legal_sequences():
    scores, gold = torch.zeros(64, 5), torch.full((64,), OUTSIDE)
    scores[:, OUTSIDE] = 50
    scores[1:4] = torch.randn(3, 5, generator=torch.Generator().manual_seed(1))
    gold[1:3] = torch.tensor([BEGINS, ENDS])
    legal = filter(is_legal, itertools.product(LABELS, repeat=3))
    totals = torch.stack([scores[[1, 2, 3], list(sequence)].sum() for sequence in legal])
    expected = totals.logsumexp(0) - scores[[1, 2, 3], gold[1:4]].sum()
    assert torch.isclose(sequence_loss(scores, gold) * 64, expected)
