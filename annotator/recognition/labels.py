"""Spans as BIOES labels, and scores for labels back to spans."""

import math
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
    best_gains = np.ascontiguousarray(gains.T).max(0)
    runs = np.cumsum(hopeless := best_gains <= _HOPELESS)
    tokens = np.flatnonzero(~hopeless & np.isin(runs, runs[best_gains > 0], kind="table"))
    closed, opened, opened_at, previous = 0.0, -math.inf, 0, -2
    choices = []  # each span that improved on the best sequence up to its last token
    for token, begins, inside, ends, single in zip(
        tokens.tolist(), *gains[tokens].T.tolist(), strict=True
    ):
        if token != previous + 1:
            opened = -math.inf
        before, previous = closed, token
        if single > 0 or opened + ends > before:
            alone = before + single >= opened + ends
            closed = before + single if alone else opened + ends
            choices.append((token if alone else opened_at, token))
        if before + begins >= opened + inside:
            opened, opened_at = before + begins, token
        else:
            opened += inside

    spans: list[tuple[int, int]] = []
    for first, last in reversed(choices):
        if not spans or last < spans[-1][0]:
            spans.append((first, last))
    return spans[::-1]
