"""Short forms that a table defines, for texts that do not define them themselves."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from annotator.abbreviations import Definition, ShortForms


class TableEntry(NamedTuple):
    pmid: str  # empty if it holds for all documents
    short: str
    long: str


class AbbreviationTable:
    def __init__(self, entries: Iterable[TableEntry] = ()) -> None:
        self._by_pmid: dict[str, list[Definition]] = defaultdict(list)
        for pmid, short, long in entries:
            self._by_pmid[pmid].append(Definition(short, long))
        self._general = ShortForms(self._by_pmid.pop("", []))

    def for_document(self, document_id: str) -> list[ShortForms]:
        """The document's own entries, and then those for all documents."""
        return [ShortForms(self._by_pmid.get(document_id, [])), self._general]
