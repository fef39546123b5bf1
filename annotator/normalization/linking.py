"""Linking mentions in their document: abbreviations are expanded and composites split."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from msgspec.structs import replace

from annotator.abbreviations import ABBREVIATED_GENUS
from annotator.documents import Link
from annotator.normalization import Normalizer
from annotator.normalization.composites import link_names
from annotator.passages import Passage

_CAPITALIZED = re.compile(r"[A-Z](?<!\w.)[a-z]{2,}")
_MOST_GENERA = 50  # for each initial; it bounds the work in a very long text


def link_spans(
    passages: Sequence[Passage], spans: Sequence[Sequence[tuple[int, int]]], normalizer: Normalizer
) -> list[list[Link]]:
    readers = [_Reader(passage, normalizer) for passage in passages]
    readings = [[r.read(*span) for span in own] for r, own in zip(readers, spans, strict=True)]
    names = [name for own in readings for name, _ in own]
    contexts = [passage.text for passage, own in zip(passages, spans, strict=True) for _ in own]
    links = iter(link_names(names, normalizer, contexts))
    return [[_marked(next(links), expanded) for _, expanded in own] for own in readings]


def _marked(link: Link, expanded: bool) -> Link:
    return replace(link, method="abbreviation") if expanded and link.concepts else link


class _Reader:
    def __init__(self, passage: Passage, normalizer: Normalizer) -> None:
        self._passage, self._knows = passage, normalizer.knows
        self._short_forms = {(use.start, use.end) for use in passage.uses}

    def read(self, start: int, end: int) -> tuple[str, bool]:
        """The name to look up for a span, and whether an abbreviation was expanded for it."""
        written = self._passage.text[start:end]
        name = self._passage.expand(start, end)
        # The text's own definition of a short form beats the dictionary's, but a longer
        # name that the dictionary has, such as "HIV infection", needs no expanding.
        if name != written and (start, end) not in self._short_forms and self._knows(written):
            return written, False
        if short := ABBREVIATED_GENUS.match(name):
            rest = name[short.start(2) :]
            guesses = (f"{genus} {rest}" for genus in self._genera[short[1]][:_MOST_GENERA])
            # Beside "Solenopsis invicta", "S. richteri" is no plant with that epithet.
            shortened = self._shortened.get(short[1])
            name = next(filter(self._knows, guesses), f"{shortened} {rest}" if shortened else name)
        return name, name != written

    @cached_property
    def _shortened(self) -> dict[str, str]:
        """The genera that the text both spells out and abbreviates, by their initials."""
        uses = (use.definition for use in self._passage.uses)
        return {m[1]: d.long.split()[0] for d in uses if (m := ABBREVIATED_GENUS.match(d.short))}

    @cached_property
    def _genera(self) -> dict[str, list[str]]:
        """The text's capitalized words by their first letter, and by their first two."""
        genera = defaultdict(list)
        for word in dict.fromkeys(_CAPITALIZED.findall(self._passage.text)):
            genera[word[:1]].append(word)
            genera[word[:2]].append(word)
        return genera
