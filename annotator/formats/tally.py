"""What was understood of some input, and what was not."""

from collections.abc import Iterable, Iterator

from annotator.formats.records import BadRecord, Record, Reference, checked
from dictionaries.files import InputError

_EXAMPLES = 100
_REPEATS_A_RECORD = 5


class Tally:
    def __init__(self, limit: int) -> None:
        self._limit = limit
        self.pmids: dict[str, None] = {}  # in the order given
        self.documents = self.repeats = self.unreadable = 0
        self.examples: list[BadRecord] = []  # the first of the unreadable

    @property
    def total(self) -> int:
        return self.documents + len(self.pmids) + self.unreadable

    def of(self, records: Iterable[Record]) -> Iterator[Record]:
        """The records, checked and counted, with each PMID only once."""
        for record in map(checked, records):
            if isinstance(record, Reference) and record.id in self.pmids:
                self.repeats += 1
                if self.repeats > (most := _REPEATS_A_RECORD * self._limit):
                    raise InputError(f"A list holds at most {most:,} repeats.")
                continue
            if self.total == self._limit:
                raise InputError(f"A job holds at most {self._limit:,} documents.")
            if isinstance(record, Reference):
                self.pmids[record.id] = None
            elif isinstance(record, BadRecord):
                self.unreadable += 1
                if len(self.examples) < _EXAMPLES:
                    self.examples.append(record)
            else:
                self.documents += 1
            yield record
