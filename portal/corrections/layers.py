"""The one rule of corrections: each hides what came before it, where they overlap in one type."""

import numpy as np

from portal.overviews.arrays import Array, distinct, flags, paired, spread


def standing(positions: Array, types: Array, starts: Array, ends: Array, layers: Array) -> Array:
    """Whether each span still counts. Its layer is its correction's id, or 0 for a prediction."""
    texts = positions.astype(np.int64) << 8 | types
    starts, ends, over = paired(texts, starts), paired(texts, ends), layers > 0
    # The corrections' ends cut the texts into stretches, and a span covers a run of those.
    cuts = distinct(np.concatenate((starts[over], ends[over])))
    spans, stretches = spread(
        np.searchsorted(cuts, starts, "right"), np.searchsorted(cuts, ends) + 1
    )
    top = np.zeros(len(cuts) + 1, layers.dtype)
    np.maximum.at(top, stretches, layers[spans])
    return ~flags(spans[top[stretches] > layers[spans]], len(layers))
