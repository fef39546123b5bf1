"""brat's standoff format: a text file, and beside it an .ann file that marks it."""

import re
from collections import defaultdict

from annotator.documents import Document, Span
from annotator.formats.records import BadRecord

_MARK = re.compile(r"(T\w+)\t(\S+) ((?:\d{1,9} \d{1,9};?)+)\t(.*)")
_REFERENCE = re.compile(r"N\w+\tReference (T\w+) ([^:\s]+):(\S+)")
_PREFIXES = {"taxonomy": "NCBITaxon", "ncbi_taxonomy": "NCBITaxon", "mesh": "MESH", "omim": "OMIM"}


def read(id_: str, text: str, standoff: str) -> Document | BadRecord:
    """A discontinuous mention covers all its pieces. Relations and notes are passed over."""
    lines = standoff.splitlines()
    ids = defaultdict(list)
    for mark, database, key in (found.groups() for found in map(_REFERENCE.match, lines) if found):
        ids[mark].append(f"{_PREFIXES.get(database.lower(), database)}:{key}")
    spans = []
    for number, line in enumerate(lines, 1):
        if found := _MARK.match(line):
            bounds = list(map(int, re.findall(r"\d+", found[3])))
            stated = found[4] if len(bounds) == 2 else ""
            spans.append(Span(min(bounds), max(bounds), found[2], (*ids[found[1]],), stated))
        elif line.startswith("T"):
            return BadRecord(id_, f"Line {number} of its .ann file cannot be read.")
    title, paragraph_break, _ = text.partition("\n\n")
    return Document(id_, text, title if paragraph_break and "\n" not in title else "", (*spans,))
