"""Finding the spans that name an entity."""

from collections.abc import Sequence
from typing import Protocol

from annotator.passages import Passage


class Recognizer(Protocol):
    def recognize(self, passages: Sequence[Passage]) -> list[list[tuple[int, int]]]:
        """For each passage, the start and end of its mentions, in order and not overlapping."""
