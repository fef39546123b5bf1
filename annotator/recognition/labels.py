"""Spans as BIOES labels, and scores for labels back to spans."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from annotator.documents import Span
from annotator.tokens import Tokens

OUTSIDE, BEGINS, INSIDE, ENDS, SINGLE = LABELS = range(5)
IGNORED = -100  # torch's label for a token that carries no loss
UNSURE = "unsure"  # the label of a training span whose tokens carry none
_HOPELESS = -7.0  # log odds against OUTSIDE below which a token is in no span


def encode(tokens: Tokens, spans: Iterable[Span]) -> NDArray[np.int64]:
    """A span that cuts through a token takes all of it."""
    labels = np.full(len(tokens.words), OUTSIDE)
    for span in spans:
        first = int(tokens.ends.searchsorted(span.start, "right"))
        stop = int(tokens.starts.searchsorted(span.end))
        if span.label == UNSURE:
            labels[first:stop] = IGNORED
        elif first < stop and not labels[first:stop].any():
            inside = [INSIDE] * (stop - first - 2)
            labels[first:stop] = SINGLE if stop - first == 1 else [BEGINS, *inside, ENDS]
    return labels


def decode(scores: NDArray[np.float32]) -> list[tuple[int, int]]:
    """The first and last token of each span in the best legal sequence of labels.

    This is Viterbi's algorithm with two states, in a span or not, run over the few tokens
    that have a chance of being in one.
    """
    gains = scores[:, 1:] - scores[:, :1]
    tokens = np.flatnonzero(gains.max(1) > _HOPELESS)
    closed, opened, opened_at, previous = 0.0, -np.inf, 0, -2
    choices = []  # each span that improved on the best sequence up to its last token
    for token, (begins, inside, ends, single) in zip(
        tokens.tolist(), gains[tokens].tolist(), strict=True
    ):
        if token != previous + 1:
            opened = -np.inf
        best, first = max((closed + single, token), (opened + ends, opened_at))
        opened, opened_at = max((closed + begins, token), (opened + inside, opened_at))
        if best > closed:
            closed = best
            choices.append((first, token))
        previous = token

    spans: list[tuple[int, int]] = []
    for first, last in reversed(choices):
        if not spans or last < spans[-1][0]:
            spans.append((first, last))
    return spans[::-1]
