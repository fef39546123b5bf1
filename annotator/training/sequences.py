"""A conditional random field (Lafferty et al. 2001) whose only rule is that labels be legal."""

import torch
from torch import Tensor

from annotator.recognition.labels import BEGINS, ENDS, IGNORED, INSIDE, LABELS, OUTSIDE, SINGLE
from annotator.recognition.packing import ROUND


def sequence_loss(scores: Tensor, gold: Tensor) -> Tensor:
    """For each labelled token, how unlikely the gold is among the legal sequences."""
    weights, labelled = scores.double().softmax(1), gold != IGNORED
    allowed = (gold[:, None] == gold.new_tensor(LABELS)) | ~labelled[:, None]
    return ((_log_total(weights) - _log_total(weights * allowed)) / labelled.sum()).float()


def _log_total(weights: Tensor) -> Tensor:
    """Of all legal sequences, in runs of 64 tokens. A token is a step from or into a span."""
    closed = weights[:, OUTSIDE] + weights[:, SINGLE]
    steps = torch.stack([closed, weights[:, BEGINS], weights[:, ENDS], weights[:, INSIDE]], 1)
    runs = steps.view(-1, ROUND, 2, 2)
    while runs.shape[1] > 1:
        runs = runs[:, ::2] @ runs[:, 1::2]
    return runs.sum((1, 2, 3)).log().sum()
