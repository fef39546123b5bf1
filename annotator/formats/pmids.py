"""Lists of PMIDs, as people paste them."""

import re
from collections.abc import Iterable, Iterator

from annotator.formats.records import BadRecord, Reference

_LABEL = re.compile(r"\b(?:pmids?|pubmed ?ids?)(?![a-z])\s?[:#=]?", re.IGNORECASE)
_OTHER_LABEL = re.compile(r"\b(pmc(?:id)?|doi)\b[:\s]+", re.IGNORECASE)
_ADDRESS = r"(?:https?://)?(?:pubmed\.ncbi\.nlm\.nih\.gov|(?:www\.)?ncbi\.nlm\.nih\.gov/pubmed)/"
_PMID = re.compile(rf"{_ADDRESS}(\d{{1,9}})(?:[/?#].*)?|0*([1-9]\d{{0,8}})(?:\.0*)?", re.ASCII)


def from_word(word: str) -> Reference | BadRecord:
    if found := _PMID.fullmatch(word.strip("\"'[]()\u200b\ufeff")):
        return Reference(found[1] or found[2])
    return BadRecord(word[:60], "This is not a PMID. A PMID is a number, such as 23220749.")


def read(lines: Iterable[str]) -> Iterator[Reference | BadRecord]:
    for line in lines:
        unlabelled = _LABEL.sub(" ", _OTHER_LABEL.sub(r"\1:", line))
        for cell in re.split(r"[,;|\t]", unlabelled):
            words = [word for word in cell.split() if any(map(str.isalnum, word))]
            if 2 * sum(map(str.isalpha, words)) < len(words):
                yield from map(from_word, words)
            elif words:
                yield from _from_phrase(words)


def _from_phrase(words: list[str]) -> Iterator[Reference | BadRecord]:
    """Among words, as in "Papers of 2020", only a long number is a PMID."""
    rest = []
    for word in words:
        if isinstance(record := from_word(word), Reference) and len(record.id) >= 7:
            yield record
        else:
            rest.append(word)
    yield from_word(" ".join(rest))


def is_list(lines: list[str]) -> bool:
    """Whether the lines are mostly PMIDs, and so not a text to annotate."""
    records = list(read(lines))
    pmids = [record.id for record in records if isinstance(record, Reference)]
    digits = sum(map(len, pmids))
    return 2 * len(pmids) >= len(records) > 0 and 3 * digits > sum(len(r.id) for r in records)
