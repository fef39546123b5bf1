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


def pieces(text: str, marks: Sequence[_Mark], start: int, end: int) -> list[Piece[_Mark]]:
    """Where spans overlap, as in "tobacco dependence", the shorter shows within the longer."""
    shown = [(max(m.start, start), min(m.end, end), m) for m in marks]
    shown = [(first, stop, mark) for first, stop, mark in shown if first < stop]
    bounds = sorted({start, end, *(at for first, stop, _ in shown for at in (first, stop))})
    places = {bound: place for place, bound in enumerate(bounds)}
    owners: list[_Mark | None] = [None] * len(bounds)
    for first, stop, mark in sorted(shown, key=lambda span: span[2].start - span[2].end):
        owners[places[first] : places[stop]] = [mark] * (places[stop] - places[first])
    return [Piece(text[a:b], mark) for (a, b), mark in zip(pairwise(bounds), owners, strict=False)]


def highlight(
    text: str, title: str, marks: Sequence[_Mark], limit: int | None = None
) -> Highlighted[_Mark]:
    """The title takes the gap after it, and a limit cuts no span."""
    split = len(text) - len(text[len(title) :].lstrip()) if title else 0
    end = min(len(text), limit or len(text))
    end = max([end, split, *(mark.end for mark in marks if mark.start < end)])
    return Highlighted(
        pieces(text, marks, 0, split), pieces(text, marks, split, end), end < len(text)
    )
