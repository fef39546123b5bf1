"""Lists of PMIDs, as people paste them."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, islice

from annotator.formats.records import BadRecord, Reference

_LABEL = r"\b(?:pmids?|pubmed(?: ?ids?)?)(?![a-z./])\s?[:#=]?"
# A label, PubMed's search syntax, or the number of an item in a list.
_NOISE = re.compile(
    rf"{_LABEL}|\[(?:pmid|uid)\](?: OR\b)?|^\s*+\d{{1,6}}[.):]\s++(?=\D|\d{{5}})", re.IGNORECASE
)
_OTHER_LABEL = re.compile(r"\b(pmc(?:id)?|doi)\b[:\s]+", re.IGNORECASE)
_ADDRESS = (
    r"(?:https?://)?(?:www\.)?(?:pubmed\.ncbi\.nlm\.nih\.gov|ncbi\.nlm\.nih\.gov/(?:m/)?pubmed"
    r"|pubmed\.gov|europepmc\.org/(?:article|abstract)/med)/(?:\?term=)?"
)
_PMID = re.compile(
    rf"{_ADDRESS}([1-9]\d{{0,8}})(?:[/?#&].*)?|0*+([1-9]\d{{0,8}})(?:\.0*)?",
    re.ASCII | re.IGNORECASE,
)
_GROUPED = re.compile(r"[1-9]\d?([,.'\s])\d{3}\1\d{3}")  # as a spreadsheet may show 23220749
_OTHER_IDS = {
    re.compile(r"(?i)\S{0,60}\bpmc(?:id)?:?\d\S*"): "This is a PMCID, not a PMID.",
    re.compile(r"\S{0,60}\b10\.\d{4,9}/\S*"): "This is a DOI, not a PMID.",
}
_EXPONENT = re.compile(r"([1-9])\.([0-9]{1,8})[eE]\+?0?([1-8])")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_HEADING_WITHIN = 10  # lines
_CELL = re.compile(r"[^,;|\t\u3001]+")
_AMONG_WORDS = "A short number among words is not taken for a PMID. Put it on a line of its own."
_WRAPPING = "\"'[](){}<>\u200b\ufeff\u201c\u201d\u2018\u2019 \r\n"


def from_word(word: str) -> Reference | BadRecord:
    if found := _PMID.fullmatch(word.strip(_WRAPPING)):
        return Reference(found[1] or found[2])
    if found := _EXPONENT.fullmatch(word.strip(_WRAPPING)):
        if len(digits := found[1] + found[2]) == int(found[3]) + 1:
            return Reference(digits)
        return BadRecord(word[:60], "A spreadsheet has rounded this. Format its column as text.")
    for pattern, reason in _OTHER_IDS.items():
        if pattern.fullmatch(word):
            return BadRecord(word[:60], reason)
    return BadRecord(word[:60], "This is not a PMID. A PMID is a number, such as 23220749.")


def from_cell(cell: str) -> Reference | BadRecord:
    """The one PMID of a table's cell."""
    return from_word(_bare(cell).strip().replace(",", "."))


def _bare(line: str) -> str:
    """Without labels, and without the separators of thousands."""
    line = _NOISE.sub(" ", _OTHER_LABEL.sub(r"\1:", line.translate(_FULL_WIDTH)))
    grouped = _GROUPED.fullmatch(line.strip(_WRAPPING))
    return grouped[0].replace(grouped[1], "") if grouped else line


def _below_heading(lines: Iterable[str]) -> Iterator[str]:
    """A heading has no digits, or stands above a line that says "PMID" and has no long number."""
    lines = iter(lines)
    first = list(islice(lines, _HEADING_WITHIN))
    labels = (at for at, line in enumerate(first) if re.fullmatch(rf"(?i)\W*+{_LABEL}\W*+", line))
    label = next(labels, 0)
    kept = [line for line in first[:label] if re.fullmatch(r"[\d\W]*|.*\d{7}.*\s*", line)]
    return chain(dropwhile(lambda line: not re.search(r"\d", line), kept + first[label:]), lines)


def read_list(lines: Iterable[str]) -> Iterator[Reference | BadRecord]:
    return read(_below_heading(lines))


def read(lines: Iterable[str]) -> Iterator[Reference | BadRecord]:
    for line in lines:
        unlabelled = _bare(line)
        cells = (found[0].split() for found in _CELL.finditer(unlabelled))
        is_citation = re.search(r"\b[^\W\d]{2,}+ [^\W\d]", unlabelled)
        for words in ([word for word in cell if any(map(str.isalnum, word))] for cell in cells):
            if not is_citation and 2 * sum(map(str.isalpha, words)) < len(words):
                yield from map(from_word, words)
            elif words:
                yield from _from_phrase(words)


def _from_phrase(words: list[str]) -> Iterator[Reference | BadRecord]:
    """Among words, as in "Papers of 2020" or a citation, only a long number is a PMID."""
    rest = []
    for word in words:
        if isinstance(record := from_word(word), Reference) and len(record.id) >= 7:
            yield record
        else:
            rest.append(word)
    if rest:
        record = from_word(phrase := " ".join(rest))
        yield record if isinstance(record, BadRecord) else BadRecord(phrase[:60], _AMONG_WORDS)


def is_list(lines: list[str]) -> bool:
    """Whether the lines are mostly PMIDs or the like, and so not a text to annotate."""
    text = "".join(lines).translate(_FULL_WIDTH)
    if 15 * sum(map(text.count, "0123456789")) < len(text.replace(" ", "")):
        return False
    entries = list(read(lines))
    ids = [e.id for e in entries if isinstance(e, Reference) or e.reason in _OTHER_IDS.values()]
    most = 2 * len(ids) >= len(entries) > 0
    return most and 3 * sum(map(len, ids)) > sum(len(entry.id) for entry in entries)
