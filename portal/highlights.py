"""A text cut into the pieces that a page shows, each plain or part of one marked span."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Generic, NamedTuple, Protocol, TypeVar


class Placed(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


_Mark = TypeVar("_Mark", bound=Placed)


class Piece(NamedTuple, Generic[_Mark]):
    text: str
    mark: _Mark | None


class Highlighted(NamedTuple, Generic[_Mark]):
    title: list[Piece[_Mark]]
    body: list[Piece[_Mark]]
    is_cut: bool


def highlight(
    text: str, title: str, marks: Sequence[_Mark], limit: int | None = None
) -> Highlighted[_Mark]:
    """Where spans overlap, as in "tobacco dependence", the shorter shows within the longer."""
    end = min(len(text), limit or len(text))
    shown = [mark for mark in marks if mark.start < end]
    title_end = (
        len(text) - len(text[len(title) :].lstrip()) if title else 0
    )  # with the gap after it
    bounds = sorted({0, title_end, end, *(at for m in shown for at in (m.start, m.end))})
    places = {bound: place for place, bound in enumerate(bounds)}
    owners: list[_Mark | None] = [None] * len(bounds)
    for mark in sorted(shown, key=lambda mark: mark.start - mark.end):
        first, stop = places[mark.start], places[mark.end]
        owners[first:stop] = [mark] * (stop - first)
    pieces = [
        Piece(text[a:b], mark) for (a, b), mark in zip(pairwise(bounds), owners, strict=False)
    ]
    split = places[title_end]
    return Highlighted(pieces[:split], pieces[split:], bounds[-1] < len(text))
