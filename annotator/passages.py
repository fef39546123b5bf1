"""A text with what every entity type needs to know about it, worked out once."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import Self

from annotator.abbreviations import Definition, ShortForms, Use, find_definitions, find_uses
from annotator.tokens import Tokens, tokenize

_START = attrgetter("start")


@dataclass(frozen=True, slots=True, eq=False)
class Passage:
    text: str
    tokens: Tokens
    definitions: list[Definition]
    uses: list[Use]

    @classmethod
    def of(cls, text: str, tables: Iterable[ShortForms] = ()) -> Self:
        """The text's own definitions win over those of `tables`."""
        tokens, definitions = tokenize(text), find_definitions(text)
        return cls(
            text, tokens, definitions, find_uses(text, tokens, [ShortForms(definitions), *tables])
        )

    def parts(self, size: int) -> Iterator["Passage"]:
        """Runs of at most `size` tokens, cut after a stop where there is one. Offsets stay."""
        tokens, first = self.tokens, 0
        while words := tokens.words[first : first + size]:
            if first + size < len(tokens.words) and "." in words[size // 2 :]:
                del words[size - words[::-1].index(".") :]
            own = slice(first, first := first + len(words))
            start, end = tokens.starts[own][0], tokens.ends[own][-1]
            uses = [u for u in self._uses(start, end) if start <= u.definition.start < end]
            yield Passage(self.text, Tokens(words, tokens.starts[own], tokens.ends[own]), [], uses)

    def _uses(self, start: int, end: int) -> list[Use]:
        first, stop = (bisect_left(self.uses, at, key=_START) for at in (start, end))
        return [use for use in self.uses[first:stop] if use.end <= end]

    def expand(self, start: int, end: int, depth: int = 2) -> str:
        """`text[start:end]` with long forms for its short forms, and for those inside them."""
        pieces, done = [], start
        for use in self._uses(start, end) if depth and self.uses else ():
            long = use.definition
            pieces.append(self.text[done : use.start])
            if not long.in_text:
                pieces.append(long.long)
            elif not start <= long.start < end:  # else the span spells it out already
                pieces.append(self.expand(long.start, long.end, depth - 1))
            done = use.end
        return "".join(pieces) + self.text[done:end]
