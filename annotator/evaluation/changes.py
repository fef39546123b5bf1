"""How two annotations of one document differ."""

from collections.abc import Iterable
from typing import NamedTuple

from annotator.documents import Link, Mention


class Change(NamedTuple):
    start: int
    end: int
    type: str
    before: Link | None  # None where there was no mention
    after: Link | None


def changes(before: Iterable[Mention], after: Iterable[Mention]) -> list[Change]:
    """Mentions that came, went or took other concepts. A mere change of score is none."""
    old, new = ({(m.start, m.end, m.type): m.link for m in side} for side in (before, after))
    return [
        Change(*place, old.get(place), new.get(place))
        for place in sorted(old.keys() | new.keys())
        if place not in old or place not in new or {*old[place].concepts} != {*new[place].concepts}
    ]
