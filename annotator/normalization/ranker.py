"""Weighing the evidence for candidates, into the probability that each is the right one."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Ranker(NamedTuple):
    """A network with one hidden layer. Its weights are arrays, or tensors while it learns."""

    hidden: Any
    hidden_bias: Any
    output: Any
    output_bias: Any
    context: Any  # what each clue in the document adds to a score

    def scores(self, evidence: Any) -> Any:
        """Log odds against "none of these"."""
        return (evidence @ self.hidden + self.hidden_bias).clip(0) @ self.output + self.output_bias


def probabilities(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """What they leave to 1 is the probability that no candidate is right."""
    odds = np.exp(scores.clip(max=50))
    return np.asarray(odds / (odds.sum(-1, keepdims=True) + 1))
