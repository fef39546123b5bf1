"""Charts, laid out here and drawn as SVG by `_chart.html`. Each comes with its table and a CSV."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import quote

from annotator.formats import tables

WIDTH, _LEFT, _RIGHT, _TOP, _LINES_HEIGHT, _BAR_LABELS, _BAR_ROW = 520, 44, 504, 12, 200, 215, 24


class Bar(NamedTuple):
    label: str
    value: float
    interval: Sequence[float] | None = None
    published: bool = False


def _ticks(values: Sequence[float]) -> list[float]:
    """About five round numbers that span the values."""
    low, high = min(values), max(values)
    rough = (high - low) / 4 or abs(high) / 4 or 1
    magnitude = 10 ** math.floor(math.log10(rough))
    step = next(magnitude * m for m in (1, 2, 5, 10) if magnitude * m >= rough)
    first = math.floor(low / step)
    return [round(n * step, 10) for n in range(first, max(math.ceil(high / step), first + 1) + 1)]


def _place(value: float, ticks: Sequence[float], start: float, end: float) -> float:
    return round(start + (value - ticks[0]) / (ticks[-1] - ticks[0]) * (end - start), 1)


def _chart(
    title: str, header: Sequence[str], rows: Sequence[Sequence[object]], **drawn: Any
) -> dict[str, Any]:
    csv = quote("".join(tables.lines([header, *rows], ",")))
    return {"title": title, "header": header, "rows": rows, "csv": csv, "width": WIDTH} | drawn


def line_chart(
    title: str, x_label: str, series: Mapping[str, Mapping[int, float]]
) -> dict[str, Any] | None:
    if not (series := {name: points for name, points in series.items() if points}):
        return None
    xs = sorted({x for points in series.values() for x in points})
    across, bottom = (xs[0], max(xs[-1], xs[0] + 1)), _TOP + _LINES_HEIGHT
    x_ticks = [int(x) for x in _ticks(xs) if xs[0] <= x <= xs[-1]] if xs[-1] > 10 else xs
    ticks = _ticks([y for points in series.values() for y in points.values()])
    lines = {
        name: [
            (_place(x, across, _LEFT, _RIGHT), _place(y, ticks, bottom, _TOP))
            for x, y in points.items()
        ]
        for name, points in series.items()
    }
    return _chart(
        title,
        [x_label, *series],
        [[x, *(points.get(x, "") for points in series.values())] for x in xs],
        height=bottom + 40,
        x_label=x_label,
        x_ticks=[(x, _place(x, across, _LEFT, _RIGHT)) for x in x_ticks],
        y_ticks=[(f"{y:g}", _place(y, ticks, bottom, _TOP)) for y in ticks],
        lines=lines,
    )


def bar_chart(title: str, bars: Sequence[Bar]) -> dict[str, Any] | None:
    """Percentages, with their 95% intervals where they have one."""
    if not bars:
        return None

    def x(value: float) -> float:
        return _place(value, (0, 100), _BAR_LABELS, _RIGHT - 24)

    return _chart(
        title,
        ["System", "Score", "95% from", "to"],
        [[bar.label, bar.value, *(bar.interval or ("", ""))] for bar in bars],
        height=_BAR_ROW * len(bars) + 8,
        bars=[
            {
                "bar": bar,
                "y": _BAR_ROW * row + 4,
                "left": _BAR_LABELS,
                "length": round(x(bar.value) - _BAR_LABELS, 1),
                "whisker": [x(end) for end in bar.interval or ()],
            }
            for row, bar in enumerate(bars)
        ],
    )
