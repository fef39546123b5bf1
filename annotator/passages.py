"""A text with what every entity type needs to know about it, worked out once."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from annotator.abbreviations import Definition, ShortForms, Use, find_definitions, find_uses
from annotator.tokens import Tokens, tokenize


@dataclass(frozen=True, slots=True)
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

    def expand(self, start: int, end: int, depth: int = 2) -> str:
        """`text[start:end]` with long forms for its short forms, and for those inside them."""
        pieces, done = [], start
        first, stop = (bisect_left(self.uses, at, key=lambda use: use.start) for at in (start, end))
        for use in self.uses[first:stop] if depth else ():
            if use.end <= end:
                long = use.definition
                pieces.append(self.text[done : use.start])
                if not long.in_text:
                    pieces.append(long.long)
                elif not start <= long.start < end:  # else the span spells it out already
                    pieces.append(self.expand(long.start, long.end, depth - 1))
                done = use.end
        return "".join(pieces) + self.text[done:end]
