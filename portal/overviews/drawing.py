"""The lengths and shades of the overview's charts."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from portal.overviews.blocks import Term
from portal.overviews.pairs import Pair

_SHADES = 6
_MOST_YEARS = 80
_YEAR_LABELS = 6


def year_bars(counts: Mapping[int, int]) -> list[dict[str, Any]]:
    if len(counts) < 2:
        return []
    years = range(max(min(counts), max(counts) - _MOST_YEARS), max(counts) + 1)
    most = max(counts.values())
    step = next(step for step in (1, 2, 5, 10, 20) if len(years) <= step * _YEAR_LABELS)
    return [
        {
            "year": year,
            "documents": counts.get(year, 0),
            "height": math.ceil(100 * counts.get(year, 0) / most),
            "labelled": year % step == 0,
        }
        for year in years
    ]


def heat_map(
    plants: Sequence[Term], diseases: Sequence[Term], pairs: Sequence[Pair]
) -> dict[str, Any]:
    """Shades follow the logarithm, or one large count would leave all the others pale."""
    counts = [pair.documents for pair in pairs] or [1]
    least, base = min(counts), max(max(counts) / min(counts), _SHADES)
    cells = {
        (p.plant, p.disease): (p, 1 + round((_SHADES - 1) * math.log(p.documents / least, base)))
        for p in pairs
    }
    rows = [(p, [cells.get((p.id, d.id), (None, 0)) for d in diseases]) for p in plants]
    return {"diseases": diseases, "rows": rows, "shades": range(1, _SHADES + 1)}
