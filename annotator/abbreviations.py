"""The abbreviations that a text defines, and the places where it uses them.

Bracketed definitions follow Schwartz and Hearst 2003, except that of the long forms that hold the
short form's letters, the one whose initials spell it best is taken, not the shortest.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from annotator.tokens import Tokens, first_come, split_words
from dictionaries.folding import fold

# Brackets may hold a subscript of their own, as in "(FEV(1))", and go on after the short form.
_BRACKETED = re.compile(r"[(\[]\s?((?:[^()\[\];]|(?<=\S)\(\w{1,4}\)){1,150}?)\s?(?:[)\];]|[,:]\s)")
_AFTER_COMMA = re.compile(r", ([A-Z][A-Za-z\d-]{0,8}[A-Z]s?)\)")  # "(blood-brain barrier, BBB)"
_SHORT_FORM = re.compile(r"(?=.*[^\W\d_])\w[\w+&.,/()'\u2010-\u2013-]*(?: [\w+/-]+){0,2}")
# What a chemical's or a gene's name starts with, and its short form leaves out: "2,4-", "c-".
_LOCANTS = re.compile(r"(?<!\S)(?:(?:\d+'?|[^\W\d_]|alpha|beta|gamma|[Dd]elta|cis|trans)[,-])+$")
_CLAUSE_END = re.compile(
    r".*(?:[a-z\d)]{3}[.?!]\s(?=[A-Z])|[;:]\s|[(\[](?![^()\[\]]*[)\]]))", re.DOTALL
)
_PART = re.compile(r"[^\W_]+")
_MINOR_WORDS = {"a", "and", "by", "for", "from", "in", "of", "on", "or", "s", "the", "to", "with"}
_LONGEST_SHORT = 14
_LONGEST_LONG = 150

# A pattern that starts with its capital, and only then looks behind, is found five times as fast.
ABBREVIATED_GENUS = re.compile(r"([A-Z](?<!\w.)[a-z]?)\.\s?([a-z]{3,})")
BINOMIAL = re.compile(r"([A-Z](?<!\w.)[a-z]{2,})\s+([a-z]{3,})")


class Definition(NamedTuple):
    """`short` stands for `long`, which the text has at `start:end`, unless it is a table's."""

    short: str
    long: str
    start: int = 0
    end: int = 0

    @property
    def in_text(self) -> bool:
        return self.end > 0


class Use(NamedTuple):
    """A short form at `start:end`."""

    start: int
    end: int
    definition: Definition


def find_definitions(text: str) -> list[Definition]:
    """Each short form's first definition, written "long form (LF)" or "LF (long form)"."""
    found = [_bracketed(text, brackets) for brackets in _BRACKETED.finditer(text)]
    found += [_long_form_before(m[1], text, m.start()) for m in _AFTER_COMMA.finditer(text)]
    definitions: dict[str, Definition] = {}
    for definition in sorted(filter(None, found), key=lambda definition: definition.end):
        definitions.setdefault(definition.short, definition)
    return list(definitions.values())


def _bracketed(text: str, brackets: re.Match[str]) -> Definition | None:
    inside, opening = brackets[1], brackets.start()
    attached = text[opening - 1 : opening].isalnum()
    if _is_short_form(inside) and not (attached and (len(inside) < 3 or inside.islower())):
        return _long_form_before(inside, text, opening)
    before = "".join(text[max(0, opening - 2 * _LONGEST_SHORT) : opening].split()[-1:])
    if _has_inner_capital(before) and _is_short_form(before):
        found = _long_form(before, text, *brackets.span(1))
        return found if found and found.start == brackets.start(1) else None
    return None


def _long_form_before(short: str, text: str, end: int) -> Definition | None:
    reach = max(0, end - _LONGEST_LONG)
    boundary = _CLAUSE_END.match(text, reach, end)
    return _long_form(short, text, boundary.end() if boundary else reach, end)


def _is_short_form(text: str) -> bool:
    if len(text) > _LONGEST_SHORT or not _SHORT_FORM.fullmatch(text):
        return False
    if len(text) == 1:
        return text.isupper()
    return _has_inner_capital(text) or (len(text) <= 5 and text.isalnum() and text[0].isalpha())


def _has_inner_capital(text: str) -> bool:
    return text[1:] != text[1:].lower()


def _long_form(short: str, text: str, start: int, end: int) -> Definition | None:
    """The best long form for `short` that ends at `end` and starts no earlier than `start`."""
    letters = "".join(filter(str.isalpha, folded := fold(short)))
    end = start + len(text[start:end].rstrip(' \t\r\n\u00a0"\u201d,'))
    parts = list(_PART.finditer(text, start, end))[-min(len(short) + 5, 2 * len(short) + 1) :]
    words = [fold(part[0]) for part in parts]
    if len(short) == 1:
        parts, words = parts[-1:], words[-1:]
    best, best_fit = None, -2.0
    for first in reversed(range(len(parts))):
        if parts[first][0] == short:
            break
        if words[first][:1] not in folded:
            continue
        long = text[parts[first].start() : end]
        if len(long) > len(short) + 1 and long.count("(") == long.count(")"):
            fit = _fit(short, letters, words[first:]) - long.count(", ")
            if fit > best_fit:
                best, best_fit = parts[first].start(), fit
    if best is None or (short[0].isdecimal() and short[0] not in text[start:end]):
        return None
    if text[best - 1] in ",-" and (locants := _LOCANTS.search(text, start, best)):
        best = locants.start()
    return Definition(short, text[best:end], best, end)


def _fit(short: str, letters: str, words: list[str]) -> float:
    """The words whose initials the short form uses, less those that it passes over."""
    if not letters or words[0] in _MINOR_WORDS:
        return -math.inf
    initials = "".join(w[:1] for w in words if w not in _MINOR_WORDS and not w.isdecimal())
    numbered = words[0].isdecimal() and short.startswith(words[0])  # 5-fluorouracil (5-FU)
    opens = numbered or words[0].startswith(letters[0])
    if opens and LCSseq.similarity(letters, "".join(words)) == len(letters):
        return 2 * LCSseq.similarity(letters, initials) - len(initials) + numbered / 2
    # Some acronyms keep another language's word order, as in myotonic dystrophy (DM), and some
    # keep the letter of a word that the text leaves out: insulin-dependent diabetes (IDDM).
    clipped = len(initials) > 2 and LCSseq.similarity(letters, initials) == len(initials)
    reordered = sorted(letters) == sorted(initials)
    fits = reordered or (clipped and opens and len(letters) == len(initials) + 1)
    return 0 if fits and _has_inner_capital(short) else -math.inf


class ShortForms:
    def __init__(self, definitions: Sequence[Definition]) -> None:
        # A form defined in the plural is used in the singular too, and the other way round.
        others = [
            (d.short[:-1] if d.short.endswith("s") else d.short + "s", d) for d in definitions
        ]
        spellings = [(short, d) for short, d in others if _has_inner_capital(short)]
        # A lone letter has too many other uses: after "Angus (A)", there is still hepatitis A.
        spellings += [(d.short, d) for d in definitions if len(d.short) > 1 or not d.in_text]
        self._forms = {form: d for short, d in spellings if (form := tuple(split_words(short)))}
        self._first_words = {form[0] for form in self._forms}
        self._lengths = sorted(set(map(len, self._forms)), reverse=True)

    def uses(self, tokens: Tokens) -> Iterator[Use]:
        words = tokens.words if self._forms else []
        for first in [place for place, word in enumerate(words) if word in self._first_words]:
            for length in self._lengths:
                if (form := tuple(words[first : first + length])) in self._forms:
                    last = first + len(form) - 1
                    yield Use(int(tokens.starts[first]), int(tokens.ends[last]), self._forms[form])
                    break


def find_uses(text: str, tokens: Tokens, sources: Iterable[ShortForms]) -> list[Use]:
    """Every "A. thaliana" whose genus is spelled out, and every short form. Earlier sources win."""
    return first_come(
        chain(_abbreviated_genera(text), *(s.uses(tokens) for s in sources)), len(text)
    )


def _abbreviated_genera(text: str) -> Iterator[Use]:
    if not (abbreviated := list(ABBREVIATED_GENUS.finditer(text))):
        return
    spelled_out: dict[tuple[str, str], re.Match[str]] = {}
    for binomial in BINOMIAL.finditer(text):
        for initials in (binomial[1][:1], binomial[1][:2]):
            spelled_out.setdefault((initials, binomial[2]), binomial)
    for short in abbreviated:
        if long := spelled_out.get((short[1], short[2])):
            yield Use(*short.span(), Definition(short[0], long[0], *long.span()))
