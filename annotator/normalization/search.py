"""Finding the concepts whose names' vectors are nearest to a query's, on any device."""

import numpy as np
import torch
from numpy.typing import NDArray

from annotator.devices import fastest_float

DEPTH = 20  # concepts
# Names are searched in blocks. Only the blocks with the best names are then looked at closely.
_BLOCK, _BLOCKS = 32, 32
_QUERIES = 32  # at a time, padded to a multiple of 8, since each shape has its own kernel


class Search:
    def __init__(
        self, vectors: NDArray[np.int8], concepts: NDArray[np.int32], device: torch.device
    ) -> None:
        """`concepts` has each name's, in rising order."""
        padding = max(-len(vectors) % _BLOCK, _BLOCK * _BLOCKS - len(vectors))
        self._concepts = np.pad(concepts, (0, padding), constant_values=-1)
        padded = torch.from_numpy(np.pad(vectors, ((0, padding), (0, 0))))
        blocks = padded.unflatten(0, (-1, _BLOCK))
        # A block's names are stored far apart, so that its maximum is taken across whole rows.
        self._vectors = blocks.transpose(0, 1).flatten(0, 1).to(device, fastest_float(device))

    def nearest(self, queries: NDArray[np.int8]) -> NDArray[np.int64]:
        """For each query, the closest name of each of the closest concepts, or -1 past the last."""
        padded = np.pad(queries, ((0, -len(queries) % 8), (0, 0)))
        parts = np.split(padded, range(_QUERIES, len(padded), _QUERIES))
        return np.vstack(list(map(self._nearest, parts)))[: len(queries)]

    def _nearest(self, queries: NDArray[np.int8]) -> NDArray[np.int64]:
        products = self._vectors @ torch.from_numpy(queries).to(self._vectors).T
        grid = products.bfloat16().unflatten(0, (_BLOCK, -1))  # rounded alike on every device
        # Positive floats have the order of their bits, whose maximum is five times as fast.
        maxima = grid.view(torch.int16).amax(0).T.contiguous()
        blocks = maxima.topk(_BLOCKS, sorted=False).indices.sort().values
        scores = grid.permute(2, 1, 0)[torch.arange(len(queries))[:, None], blocks].flatten(1)
        names = (blocks.cpu().numpy()[..., None] * _BLOCK + np.arange(_BLOCK)).reshape(scores.shape)

        concepts = self._concepts[names]
        # With the name in a score's low bits, a maximum says whose it is.
        ranks = np.where(concepts < 0, -1, (scores.long().cpu().numpy() + 2**16) << 32 | names)
        runs = np.flatnonzero(np.diff(concepts, prepend=-2))
        best = np.full(names.shape, -1)
        best.flat[runs] = np.maximum.reduceat(ranks.ravel(), runs)
        best = np.sort(best)[:, : -DEPTH - 1 : -1]
        return np.where(best < 0, -1, best & 2**32 - 1)
