"""Linking names to a vocabulary's concepts."""

from collections.abc import Sequence
from typing import Protocol

from annotator.documents import Link

MAX_CANDIDATES = 10
NO_CONCEPT = Link("none", (), ())


class Normalizer(Protocol):
    def knows(self, name: str) -> bool:
        """Whether the name has an exact match."""

    def normalize(self, names: Sequence[str], contexts: Sequence[str] = ()) -> list[Link]:
        """Link each name. `contexts` has the text that each was found in, and may stop early."""
